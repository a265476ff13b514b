// RUN: opt %s
// RUN: opt --mlir-print-local-scope %s

func.func private @arrays(!spirv.array<4xf32, stride=4>, !spirv.rtarray<vector<3xi16>>, !spirv.array<2 x vector<1xi32>>)
func.func private @structs(!spirv.struct<()>, !spirv.struct<(f32 [0, NonWritable], !spirv.matrix<2 x vector<2xf32>> [16, ColMajor, MatrixStride=8]), Block>)
func.func private @recursive(!spirv.struct<node, (i32, !spirv.ptr<!spirv.struct<node>, PhysicalStorageBuffer>)>)
func.func private @opaque(!spirv.arm.tensor<?x?xi8>, !spirv.arm.tensor<*xf32>, !spirv.op<OpTypeSampler>, !other.thing<1>)
func.func private @builtin(tensor<?x4xf32>, memref<4xf32, affine_map<(d0) -> (d0 * 2)>>, index, bf16)

func.func private @attributes() attributes {
  spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8, 4, 1]>,
  spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.5, [Shader, LongConstantCompositeINTEL], [SPV_INTEL_long_constant_composite]>, api=Vulkan, AMD:DiscreteGPU:7,
    #spirv.resource_limits<max_compute_workgroup_invocations = 128, subgroup_size = 64>>,
  floats = [0.1 : f32, 0x7FC00001 : f32, -0.0 : f16, 1.0e300],
  maps = [affine_map<(d0) -> (d0 + 1)>, affine_set<(d0) : (d0 >= 0)>],
  table = dense<[[1, 2], [3, 4]]> : tensor<2x2xi8>
}
