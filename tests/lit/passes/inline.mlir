// RUN: opt --split-input-file --inline=default-pipeline= %s

spirv.module Physical64 OpenCL {
  spirv.func @twice(%x: i32, %y: i32) -> i32 "None" {
    %0 = spirv.FunctionCall @larger(%x, %y) : (i32, i32) -> i32
    %1 = spirv.FunctionCall @larger(%0, %x) : (i32, i32) -> i32
    spirv.ReturnValue %1 : i32
  }
  spirv.func @larger(%a: i32, %b: i32) -> i32 "None" attributes {sym_visibility = "private"} {
    %less = spirv.SLessThan %a, %b : i32
    spirv.BranchConditional %less, ^second, ^first
  ^first:
    spirv.ReturnValue %a : i32
  ^second:
    spirv.ReturnValue %b : i32
  }
}

// -----

// Each run of the body starts from the initializer, and a loop's header stays one block.
spirv.module Logical GLSL450 {
  spirv.func @counter() "None" {
    %zero = spirv.Constant 0 : i32
    %count = spirv.Variable init(%zero) : !spirv.ptr<i32, Function>
    spirv.Return
  }
  spirv.func @branching() "None" {
    spirv.Branch ^next
  ^next:
    spirv.Return
  }
  spirv.func @looping(%c: i1) "None" {
    spirv.mlir.loop {
      spirv.Branch ^header
    ^header:
      spirv.FunctionCall @branching() : () -> ()
      spirv.BranchConditional %c, ^body, ^merge
    ^body:
      spirv.FunctionCall @counter() : () -> ()
      spirv.FunctionCall @branching() : () -> ()
      spirv.Branch ^continue
    ^continue:
      spirv.FunctionCall @branching() : () -> ()
      spirv.Branch ^header
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 {
  spirv.func @every_call_stays(%c: i1) "None" {
    spirv.FunctionCall @recursive() : () -> ()
    spirv.FunctionCall @unwilling() : () -> ()
    spirv.FunctionCall @discarding() : () -> ()
    spirv.FunctionCall @returning_early(%c) : (i1) -> ()
    spirv.Return
  }
  spirv.func @recursive() "None" {
    spirv.FunctionCall @recursive() : () -> ()
    spirv.Return
  }
  spirv.func @unwilling() "DontInline" {
    spirv.Return
  }
  spirv.func @discarding() "None" {
    spirv.Kill
  }
  spirv.func @returning_early(%c: i1) "None" {
    spirv.SelectionMerge ^end
    spirv.BranchConditional %c, ^early, ^end
  ^early:
    spirv.Return
  ^end:
    spirv.Return
  }
}

// -----

!image = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>
!sampler = !spirv.op<OpTypeSampler>

// A sampled image must be made in the block that uses it.
spirv.module Logical GLSL450 {
  spirv.func @branching() "None" attributes {sym_visibility = "private"} {
    spirv.Branch ^next
  ^next:
    spirv.Return
  }
  spirv.func @sample(%image: !image, %sampler: !sampler, %uv: vector<2xf32>) -> vector<4xf32> "None" {
    %both = spirv.Op OpSampledImage(%image, %sampler) : (!image, !sampler) -> !spirv.sampled_image<!image>
    spirv.FunctionCall @branching() : () -> ()
    %texel = spirv.ImageSampleImplicitLod %both, %uv : !spirv.sampled_image<!image>, vector<2xf32> -> vector<4xf32>
    spirv.ReturnValue %texel : vector<4xf32>
  }
}

// -----

// A callee that gets a copy stays a call, however the attribute is spelled.
spirv.module Physical64 OpenCL {
  spirv.func @caller(%p: !spirv.ptr<i32, Function>) "None" {
    spirv.FunctionCall @decorated(%p) : (!spirv.ptr<i32, Function>) -> ()
    spirv.FunctionCall @listed(%p) : (!spirv.ptr<i32, Function>) -> ()
    spirv.Return
  }
  spirv.func @decorated(%p: !spirv.ptr<i32, Function> {spirv.decorations = {func_param_attr = [["NoAlias"], ["ByVal"]]}}) "None" {
    spirv.Return
  }
  spirv.func @listed(%p: !spirv.ptr<i32, Function> {spirv.func_param_attr = [#spirv.function_parameter_attribute<ByVal>]}) "None" {
    spirv.Return
  }
}
