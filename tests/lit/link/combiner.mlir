// RUN: opt --split-input-file --verify-diagnostics --test-spirv-module-combiner %s

// Each module keeps its own private variable, and the types that name a constant follow it.
spirv.module @first Logical GLSL450 {
  spirv.SpecConstant @length spec_id(0) = 4 : i32
  spirv.GlobalVariable @table : !spirv.ptr<!spirv.op<OpTypeArray(f32, @length)>, Private>
  spirv.GlobalVariable @state : !spirv.ptr<i32, Private>
  spirv.GlobalVariable @id built_in("GlobalInvocationId") : !spirv.ptr<vector<3xi32>, Input>
  spirv.func @main() "None" {
    spirv.Return
  }
}
spirv.module @second Logical GLSL450 {
  spirv.SpecConstant @length spec_id(1) = 8 : i32
  spirv.GlobalVariable @state : !spirv.ptr<i32, Private>
  spirv.GlobalVariable @thread built_in("GlobalInvocationId") : !spirv.ptr<vector<3xi32>, Input>
  spirv.func @main() "None" {
    %thread = spirv.mlir.addressof @thread : !spirv.ptr<vector<3xi32>, Input>
    %state = spirv.mlir.addressof @state : !spirv.ptr<i32, Private>
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main, @thread
}

// -----

spirv.module Logical GLSL450 {}
// expected-error @+1 {{input modules differ in addressing model, memory model, and/or VCE triple}}
spirv.module Logical Vulkan {}
