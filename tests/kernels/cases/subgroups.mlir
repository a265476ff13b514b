// Clusters with and without a stride, a rotation, a broadcast, and a NaN in a reduction, in four lanes.
// Not every driver has clustered operations.
// OPTIONAL ON: Driver
// ARGUMENT: f16:1,2,4,nan
// ARGUMENT: f16x24:0 -> 3,5,2,4,nan,4,3,nan,4,4,nan,4,nan,5,nan,4,nan,4,nan,nan,1,4,nan,4
gpu.module @kernels {
  gpu.func @main(%m: memref<4xf16>, %out: memref<4x6xf16>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>} {
    %c0 = arith.constant 0 : index
    %id = gpu.thread_id x
    %x = memref.load %m[%id] : memref<4xf16>
    %two = arith.constant 2 : i32
    %0 = gpu.subgroup_reduce add %x cluster(size = 2) : (f16) -> f16
    %1 = gpu.subgroup_reduce add %x cluster(size = 2, stride = 2) : (f16) -> f16
    %2, %valid = gpu.rotate %x, 1, 4 : f16
    %3 = gpu.subgroup_broadcast %x, specific_lane %two : f16
    %4 = gpu.subgroup_reduce maximumf %x : (f16) -> f16
    %5 = gpu.subgroup_reduce maxnumf %x : (f16) -> f16
    %all = vector.from_elements %0, %1, %2, %3, %4, %5 : vector<6xf16>
    vector.store %all, %out[%id, %c0] : memref<4x6xf16>, vector<6xf16>
    gpu.return
  }
}
