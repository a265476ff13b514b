// The extremes of 64 bits bound no index, in a table as in a constant.
// ARGUMENT: i32:1,1 -> 5,-5
gpu.module @kernels {
  memref.global constant @bounds : memref<2xindex> = dense<[9223372036854775807, -9223372036854775808]>
  gpu.func @main(%m: memref<2xi32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %bounds = memref.get_global @bounds : memref<2xindex>
    %most = affine.load %bounds[0] : memref<2xindex>
    %least = affine.load %bounds[1] : memref<2xindex>
    %five = arith.constant 5 : index
    %minus_five = arith.constant -5 : index
    %low = arith.minsi %five, %most : index
    %high = arith.maxsi %minus_five, %least : index
    %both = vector.from_elements %low, %high : vector<2xindex>
    %words = arith.index_cast %both : vector<2xindex> to vector<2xi32>
    affine.vector_store %words, %m[0] : memref<2xi32>, vector<2xi32>
    gpu.return
  }
}
