// RUN: opt --canonicalize='region-simplify=aggressive' %s

spirv.module Logical GLSL450 {
  spirv.func @values_become_arguments(%c: i1, %p: !spirv.ptr<i32, Private>, %a: i32, %b: i32) "None" {
    spirv.mlir.selection {
      spirv.BranchConditional %c, ^yes, ^no
    ^yes:
      %0 = spirv.IMul %a, %a : i32
      spirv.Store "Private" %p, %0 : i32
      spirv.Branch ^merge
    ^no:
      %1 = spirv.IMul %b, %b : i32
      spirv.Store "Private" %p, %1 : i32
      spirv.Branch ^merge
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }

  spirv.func @logical_pointers_do_not(%c: i1, %p: !spirv.ptr<i32, Private>, %q: !spirv.ptr<i32, Private>, %a: i32) "None" {
    spirv.mlir.selection {
      spirv.BranchConditional %c, ^yes, ^no
    ^yes:
      spirv.Store "Private" %p, %a : i32
      spirv.Branch ^merge
    ^no:
      spirv.Store "Private" %q, %a : i32
      spirv.Branch ^merge
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }

  spirv.func @invocations_stay_apart(%c: i1) "None" {
    spirv.mlir.selection {
      spirv.BranchConditional %c, ^yes, ^no
    ^yes:
      %0 = spirv.GroupNonUniformElect <Subgroup> : i1
      spirv.Branch ^merge
    ^no:
      %1 = spirv.GroupNonUniformElect <Subgroup> : i1
      spirv.Branch ^merge
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }
}
