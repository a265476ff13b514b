// In memory of vectors, `leadDimension` counts vectors. The matrix is transposed.
// NOT ON: Words OpenCl Driver
// ARGUMENT: f32x8:0,1,2,3,4,5,6,7
// ARGUMENT: f32x64:0 -> 0,0,0,0,0,0,0,0,1,1,1,1,1,1,1,1,2,2,2,2,2,2,2,2,3,3,3,3,3,3,3,3,4,4,4,4,4,4,4,4,5,5,5,5,5,5,5,5,6,6,6,6,6,6,6,6,7,7,7,7,7,7,7,7
!matrix = !gpu.mma_matrix<8x8xf32, "COp">
!rows = memref<8x2xvector<4xf32>>
gpu.module @kernels {
  gpu.func @main(%m: !rows, %out: !rows) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    %c0 = arith.constant 0 : index
    %x = gpu.subgroup_mma_load_matrix %m[%c0, %c0] {leadDimension = 2 : index} : !rows -> !matrix
    gpu.subgroup_mma_store_matrix %x, %out[%c0, %c0] {leadDimension = 2 : index, transpose} : !matrix, !rows
    gpu.return
  }
}
