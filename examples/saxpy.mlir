// y = a * x + y, with one invocation for each element.
//
//   spiracle compile examples/saxpy.mlir -o saxpy.spv
//
// The module declares no version, capabilities or interface variables: `compile` deduces them.

!floats = !spirv.ptr<!spirv.struct<(!spirv.rtarray<f32, stride=4> [0]), Block>, StorageBuffer>
!parameters = !spirv.ptr<!spirv.struct<(f32 [0], i32 [4]), Block>, PushConstant>

spirv.module Logical GLSL450 {
  spirv.GlobalVariable @invocation built_in("GlobalInvocationId") : !spirv.ptr<vector<3xi32>, Input>
  spirv.GlobalVariable @x bind(0, 0) {non_writable} : !floats
  spirv.GlobalVariable @y bind(0, 1) : !floats
  // The factor `a`, and the number of elements.
  spirv.GlobalVariable @parameters : !parameters

  spirv.func @main() "None" {
    %c0 = spirv.Constant 0 : i32
    %c1 = spirv.Constant 1 : i32
    %invocation = spirv.mlir.addressof @invocation : !spirv.ptr<vector<3xi32>, Input>
    %xyz = spirv.Load "Input" %invocation : vector<3xi32>
    %i = spirv.CompositeExtract %xyz[0 : i32] : vector<3xi32>

    %parameters = spirv.mlir.addressof @parameters : !parameters
    %count_ptr = spirv.AccessChain %parameters[%c1] : !parameters, i32 -> !spirv.ptr<i32, PushConstant>
    %count = spirv.Load "PushConstant" %count_ptr : i32
    %in_range = spirv.ULessThan %i, %count : i32
    spirv.mlir.selection {
      spirv.BranchConditional %in_range, ^update, ^done
    ^update:
      %x = spirv.mlir.addressof @x : !floats
      %y = spirv.mlir.addressof @y : !floats
      %a_ptr = spirv.AccessChain %parameters[%c0] : !parameters, i32 -> !spirv.ptr<f32, PushConstant>
      %x_ptr = spirv.AccessChain %x[%c0, %i] : !floats, i32, i32 -> !spirv.ptr<f32, StorageBuffer>
      %y_ptr = spirv.AccessChain %y[%c0, %i] : !floats, i32, i32 -> !spirv.ptr<f32, StorageBuffer>
      %a = spirv.Load "PushConstant" %a_ptr : f32
      %x_i = spirv.Load "StorageBuffer" %x_ptr : f32
      %y_i = spirv.Load "StorageBuffer" %y_ptr : f32
      %sum = spirv.GL.Fma %a, %x_i, %y_i : f32
      spirv.Store "StorageBuffer" %y_ptr, %sum : f32
      spirv.Branch ^done
    ^done:
      spirv.mlir.merge
    }
    spirv.Return
  }

  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 64, 1, 1
}
