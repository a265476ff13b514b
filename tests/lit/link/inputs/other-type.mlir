spirv.module Logical GLSL450 {
  spirv.func @halve(%x: i32) -> i32 "None" attributes {
    linkage_attributes = #spirv.linkage_attributes<linkage_name = "halve", linkage_type = <Export>>
  } {
    spirv.ReturnValue %x : i32
  }
}
