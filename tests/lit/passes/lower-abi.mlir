// RUN: opt --split-input-file --verify-diagnostics --spirv-lower-abi-attrs %s

!buffer = !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0])>, StorageBuffer>

spirv.module Logical GLSL450 attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>
} {
  spirv.GlobalVariable @index built_in("LocalInvocationIndex") : !spirv.ptr<i32, Input>
  spirv.func @read_index() -> i32 "None" {
    %address = spirv.mlir.addressof @index : !spirv.ptr<i32, Input>
    %index = spirv.Load "Input" %address : i32
    spirv.ReturnValue %index : i32
  }
  spirv.func @fill(%value: i32 {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0), StorageBuffer>},
                   %out: !buffer {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 1)>}) "None"
      attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8, 1, 1], subgroup_size = 32>} {
    %zero = spirv.Constant 0 : i32
    %index = spirv.FunctionCall @read_index() : () -> i32
    %slot = spirv.AccessChain %out[%zero, %index] : !buffer, i32, i32 -> !spirv.ptr<i32, StorageBuffer>
    spirv.Store "StorageBuffer" %slot, %value : i32
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>
} {
  // expected-error @+1 {{argument #1 has no 'spirv.interface_var_abi'}}
  spirv.func @half_bound(%a: i32 {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0), Uniform>}, %b: i32) "None"
      attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
    spirv.Return
  }
}

// -----

// expected-error @+1 {{missing SPIR-V target env attribute}}
spirv.module Logical GLSL450 {}
