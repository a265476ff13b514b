// RUN: compile -q %s --emit mlir
// `compile` lowers the ABI attributes, and ignores those of other dialects.
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {
  spirv.module Logical GLSL450 {
    spirv.func @kernel(%n: i32 {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 1), StorageBuffer>}) "None"
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [4, 1, 1]>, tuning = #other.plan<fast>} {
      spirv.Return
    }
  }
}
