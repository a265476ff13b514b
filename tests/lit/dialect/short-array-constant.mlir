// RUN: opt %s -o %t
// RUN: not compile %s -o %t

// As in MLIR the verifier does not count the elements, so export must.
spirv.module Logical GLSL450 {
  spirv.func @table() -> !spirv.array<3 x i32> "None" {
    %0 = spirv.Constant [1 : i32, 2 : i32] : !spirv.array<3 x i32>
    spirv.ReturnValue %0 : !spirv.array<3 x i32>
  }
}
