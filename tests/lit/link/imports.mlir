// RUN: link %s inputs/library.mlir --target-env vulkan1.1 --emit mlir
// RUN: link %s inputs/library.mlir --create-library -q --emit mlir
// RUN: not link %s inputs/library.mlir inputs/library.mlir -o %t
// RUN: not link %s inputs/other-type.mlir -o %t
// RUN: not link %s inputs/kernel.mlir -o %t
// RUN: not link %s inputs/library.mlir

spirv.module Logical GLSL450 {
  spirv.func @halve(f32) -> f32 "None" attributes {
    linkage_attributes = #spirv.linkage_attributes<linkage_name = "halve", linkage_type = <Import>>
  }
  spirv.func @main() "None" {
    %one = spirv.Constant 1.0 : f32
    %half = spirv.FunctionCall @halve(%one) : (f32) -> f32
    spirv.Return
  }
  spirv.EntryPoint "Vertex" @main
}
