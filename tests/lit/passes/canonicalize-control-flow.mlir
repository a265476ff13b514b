// RUN: opt --split-input-file --canonicalize %s

// Before SPIR-V 1.4 a scalar cannot select a vector.
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.func @stores(%c: i1, %p: !spirv.ptr<f32, Private>, %a: f32, %b: f32,
                     %q: !spirv.ptr<vector<2xf32>, Private>, %u: vector<2xf32>, %v: vector<2xf32>) "None" {
    spirv.mlir.selection {
      spirv.BranchConditional %c, ^yes, ^no
    ^no:
      spirv.Store "Private" %p, %b : f32
      spirv.Branch ^merge
    ^yes:
      spirv.Store "Private" %p, %a : f32
      spirv.Branch ^merge
    ^merge:
      spirv.mlir.merge
    }
    spirv.mlir.selection {
      spirv.BranchConditional %c, ^yes, ^no
    ^yes:
      spirv.Store "Private" %q, %u : vector<2xf32>
      spirv.Branch ^merge
    ^no:
      spirv.Store "Private" %q, %v : vector<2xf32>
      spirv.Branch ^merge
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }
}

// -----

spirv.func @dead_cycle(%c: i1, %x: i32) "None" {
  spirv.mlir.loop {
    spirv.Branch ^header(%x : i32)
  ^header(%count: i32):
    spirv.BranchConditional %c, ^continue, ^merge
  ^continue:
    %next = spirv.IAdd %count, %x : i32
    spirv.Branch ^header(%next : i32)
  ^merge:
    spirv.mlir.merge
  }
  spirv.Return
}

// -----

// Nothing reaches the continue and merge blocks, but the constructs need them.
spirv.func @unreachable(%c: i1) "None" {
  spirv.mlir.loop {
    spirv.Branch ^header
  ^header:
    spirv.Branch ^body
  ^body:
    spirv.Return
  ^stray:
    spirv.Branch ^merge
  ^continue:
    spirv.Branch ^header
  ^merge:
    spirv.mlir.merge
  }
  spirv.SelectionMerge ^end
  spirv.BranchConditional %c, ^yes, ^no
^yes:
  spirv.Return
^no:
  spirv.Return
^stray:
  spirv.Return
^end:
  spirv.Unreachable
}
