spirv.module Logical GLSL450 {
  spirv.func @main(%x: f32) -> f32 "None" attributes {
    linkage_attributes = #spirv.linkage_attributes<linkage_name = "halve", linkage_type = <Export>>
  } {
    %half = spirv.Constant 0.5 : f32
    %0 = spirv.FMul %x, %half : f32
    spirv.ReturnValue %0 : f32
  }
}
