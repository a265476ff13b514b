// RUN: opt %s

!array = !spirv.ptr<!spirv.array<4 x f32>, CrossWorkgroup>
!depth = !spirv.sampled_image<!spirv.image<f32, Dim2D, IsDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>
!storage = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, Rgba8>

func.func @upgraded(%p: !array, %i: i32, %x: f32, %format: !spirv.ptr<i8, UniformConstant>,
                    %words: !spirv.ptr<i32, StorageBuffer>, %depth: !depth, %storage: !storage, %uv: vector<2xf32>) {
  %four = spirv.Constant 4 : i32
  %0 = spirv.AccessChain %p[%i] : !array, i32
  %1 = spirv.InBoundsPtrAccessChain %p[%i, %i] : !array, i32, i32
  %2 = spirv.GroupNonUniformFAdd "Subgroup" "ClusteredReduce" %x cluster_size(%four) : f32
  %3 = spirv.CL.printf %format, %i, %x : (!spirv.ptr<i8, UniformConstant>, (i32, f32)) -> i32
  %4 = spirv.INTEL.SubgroupBlockRead "StorageBuffer" %words : vector<2xi32>
  %5 = spirv.ImageDrefGather %depth : !depth, %uv : vector<2xf32>, %x : f32 -> vector<4xf32>
  %6 = spirv.Image {non_uniform} %depth : !depth
  %7 = spirv.ImageQuerySize {relaxed_precision} %storage : !storage -> vector<2xi32>
  return
}
