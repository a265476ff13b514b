; A buffer is shown by its type only if that covers all of it.
; RUN: --local-size 1 --arg f32x8:0 => arg0 data = [[1.0, 1.0, 1.0, 1.0], [0.0, 9.0, 0.0, 0.0]]
; RUN: --local-size 1 --arg f32x6:0 => arg0 data = [1.0, 1.0, 1.0, 1.0, 0.0, 9.0]
target triple = "spirv64-unknown-unknown"

define spir_kernel void @tail(ptr addrspace(1) %data) {
  store <4 x float> splat (float 1.0), ptr addrspace(1) %data
  %last = getelementptr i8, ptr addrspace(1) %data, i64 20
  store float 9.0, ptr addrspace(1) %last
  ret void
}
