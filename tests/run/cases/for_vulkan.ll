; Two invocations store to the halves of one 64-bit element of local memory, which an atomic made of that type.
target triple = "spirv64"

; BOTH: --target-env vulkan1.3 --local-size 4 --arg u32x4:0 --arg u64x3:0 => arg0 out = [13, 12, 11, 10]
define spir_kernel void @halves(ptr addrspace(1) %out, ptr addrspace(3) %scratch) {
  %i = call i64 @_Z12get_local_idj(i32 0)
  %old = atomicrmw xchg ptr addrspace(3) %scratch, i64 %i monotonic
  %words = getelementptr i64, ptr addrspace(3) %scratch, i64 1
  %own = getelementptr i32, ptr addrspace(3) %words, i64 %i
  %narrow = trunc i64 %i to i32
  %value = add i32 %narrow, 10
  store i32 %value, ptr addrspace(3) %own
  call void @_Z7barrierj(i32 1)
  %j = sub i64 3, %i
  %other = getelementptr i32, ptr addrspace(3) %words, i64 %j
  %read = load i32, ptr addrspace(3) %other
  %slot = getelementptr i32, ptr addrspace(1) %out, i64 %i
  store i32 %read, ptr addrspace(1) %slot
  ret void
}

declare i64 @_Z12get_local_idj(i32)
declare void @_Z7barrierj(i32)
