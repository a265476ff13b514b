// (1 + 2i)(3 - 4i), that divided by 3 - 4i again, the magnitude of 3 - 4i, and an exponential that overflows.
// ARGUMENT: f32:1,2,3,-4,0,0,0,0,100,0 -> 1,2,11,2,1,2,5,-4,inf,0
gpu.module @kernels {
  gpu.func @main(%m: memref<5xcomplex<f32>>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    %a = affine.load %m[0] : memref<5xcomplex<f32>>
    %b = affine.load %m[1] : memref<5xcomplex<f32>>
    %product = complex.mul %a, %b : complex<f32>
    %quotient = complex.div %product, %b : complex<f32>
    %length = complex.abs %b : complex<f32>
    %imaginary = complex.im %b : complex<f32>
    %mixed = complex.create %length, %imaginary : complex<f32>
    affine.store %product, %m[1] : memref<5xcomplex<f32>>
    affine.store %quotient, %m[2] : memref<5xcomplex<f32>>
    affine.store %mixed, %m[3] : memref<5xcomplex<f32>>
    %large = affine.load %m[4] : memref<5xcomplex<f32>>
    %power = complex.exp %large : complex<f32>
    affine.store %power, %m[4] : memref<5xcomplex<f32>>
    gpu.return
  }
}
