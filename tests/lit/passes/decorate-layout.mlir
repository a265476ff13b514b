// RUN: opt --split-input-file --verify-diagnostics --decorate-spirv-composite-type-layout %s

!points = !spirv.array<2 x vector<3xf32>>
!buffer = !spirv.struct<(i8, !points, !spirv.matrix<2 x vector<3xf32>>, !spirv.struct<(f64, i8)>, !spirv.rtarray<i16>)>

spirv.module Logical GLSL450 {
  spirv.GlobalVariable @buffer : !spirv.ptr<!buffer, StorageBuffer>
  spirv.GlobalVariable @laid_out : !spirv.ptr<!spirv.struct<(f32 [64])>, Uniform>
  spirv.GlobalVariable @private : !spirv.ptr<!spirv.struct<(f32, f32)>, Private>
  spirv.func @first_point() -> vector<3xf32> "None" {
    %one = spirv.Constant 1 : i32
    %buffer = spirv.mlir.addressof @buffer : !spirv.ptr<!buffer, StorageBuffer>
    %member = spirv.AccessChain %buffer[%one] : !spirv.ptr<!buffer, StorageBuffer>, i32 -> !spirv.ptr<!points, StorageBuffer>
    %points = spirv.Load "StorageBuffer" %member : !points
    %first = spirv.CompositeExtract %points[0 : i32] : !points
    spirv.ReturnValue %first : vector<3xf32>
  }
}

// -----

spirv.module Logical GLSL450 {
  // expected-error @+2 {{failed to decorate}}
  // expected-error @+1 {{failed to legalize operation 'spirv.GlobalVariable'}}
  spirv.GlobalVariable @past_4_gib : !spirv.ptr<!spirv.struct<(!spirv.array<2000000000 x f32>)>, StorageBuffer>
}
