// The ops that MLIR gained after its release 22 are printed as it prints them, and each is its instruction.
// RUN: opt %s
// RUN: compile --no-validate -q --emit spvasm %s

!image = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>
spirv.module Physical64 OpenCL {
  spirv.SpecConstant @size = 8 : i32
  spirv.func @memory(%array: !spirv.ptr<!spirv.array<4 x i32>, CrossWorkgroup> {spirv.alignment = 16 : i32},
                     %byte: i8 {spirv.func_param_attr = [#spirv.function_parameter_attribute<Zext>]}, %i: i32) "None" {
    %p = spirv.InBoundsAccessChain %array[%i] : !spirv.ptr<!spirv.array<4 x i32>, CrossWorkgroup>, i32 -> !spirv.ptr<i32, CrossWorkgroup>
    %old = spirv.AtomicLoad <Device> <Acquire> %p : !spirv.ptr<i32, CrossWorkgroup>
    %likely = spirv.KHR.Expect %old, %i : i32
    spirv.AtomicStore <Workgroup> <Release> %p, %likely : !spirv.ptr<i32, CrossWorkgroup>
    %narrow = spirv.SatConvertSToU %old : i32 to i8
    %barrier = spirv.NamedBarrierInitialize %i : i32 -> !spirv.named_barrier
    spirv.MemoryNamedBarrier %barrier, <Workgroup>, <None> : !spirv.named_barrier
    spirv.Return
  }
  spirv.func @math(%lanes: vector<4xi1>, %column: vector<3xf32>, %row: vector<2xf32>, %x: f32, %n: i32) "None" {
    %cosine = spirv.Variable : !spirv.ptr<f32, Function>
    spirv.LifetimeStart %cosine, 0 : !spirv.ptr<f32, Function>
    %all = spirv.All %lanes : vector<4xi1>
    %any = spirv.Any %lanes : vector<4xi1>
    %product = spirv.OuterProduct %column, %row : vector<3xf32>, vector<2xf32> -> !spirv.matrix<2 x vector<3xf32>>
    %normal = spirv.IsNormal %x : f32
    %scaled = spirv.CL.ldexp %x, %n : f32, i32 -> f32
    %older = spirv.CL.pown %x, %n : (f32, i32) -> f32
    %sine = spirv.CL.sincos %x, %cosine : f32, !spirv.ptr<f32, Function> -> f32
    %first = spirv.GroupNonUniformBroadcastFirst <Subgroup> %x : f32
    %swapped = spirv.GroupNonUniformQuadSwap <Subgroup> <Diagonal> %x : f32
    spirv.Return
  }
  spirv.func @sample(%image: !image, %sampler: !spirv.sampler) "None" {
    %both = spirv.SampledImage %image, %sampler : !image, !spirv.sampler -> !spirv.sampled_image<!image>
    spirv.Return
  }
  spirv.EntryPoint "Kernel" @memory
  spirv.ExecutionModeId @memory "LocalSizeId" @size, @size, @size
}
