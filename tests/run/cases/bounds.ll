; Accesses outside their buffers, variables and arrays.
target triple = "spirv64"
%Record = type { i32, [4 x i32], i32 }

; RUN: --entry fill --local-size 3 --arg i32x3:0 => arg0 out = [-1, -1, -1]
; RUN: --entry fill --local-size 4 --arg i32x3:0 --no-checks => arg0 out = [-1, -1, -1]
; REFUSED: --entry fill => `out` (argument 0) needs a buffer
; REFUSED: --entry fill --arg i32:0 --arg i32:0 => too many arguments
; REFUSED: --entry fil => there is no entry point `fil`
; REFUSED: --arg i32:0 => there are several entry points
define spir_kernel void @fill(ptr addrspace(1) %out) {
  %i = call i64 @_Z13get_global_idj(i32 0)
  %at = getelementptr i32, ptr addrspace(1) %out, i64 %i
  ; FAULT: --entry fill --groups 2 --local-size 2 --arg i32x3:0 => out of bounds: invocation 1 of group 1 writes bytes 12 to 15 of `out` (argument 0), which has 12 bytes
  ; FAULT: --entry fill --arg null => out of bounds: invocation 0 writes through a null pointer
  store i32 -1, ptr addrspace(1) %at
  ret void
}

; BOTH: --entry member --arg i32:0,1,2,3,4,5 --arg i32:3 --arg i32:0 => arg2 out = [4]
; RUN: --entry member --arg i32:0,1,2,3,4,5 --arg i32:4 --arg i32:9 --no-checks => arg2 out = [0]
; REFUSED: --entry member --arg i32x6:0 --arg u8:3 --arg i32:0 => `i` (argument 1) needs u32, but 1 of its 4 bytes are given
define spir_kernel void @member(ptr addrspace(1) %record, i32 %i, ptr addrspace(1) %out) {
  %at = getelementptr %Record, ptr addrspace(1) %record, i32 0, i32 1, i32 %i
  ; FAULT: --entry member --arg i32x6:0 --arg i32:4 --arg i32:0 => reads element 4 of an array of 4
  ; FAULT: --entry member --arg i32x6:0 --arg i32:-1 --arg i32:0 => reads element -1 of an array of 4
  %value = load i32, ptr addrspace(1) %at
  store i32 %value, ptr addrspace(1) %out
  ret void
}

; RUN: --entry row --arg i32:0,1,2,3,4 --arg i32:1 --arg i32:0 => arg2 out = [3]
define spir_kernel void @row(ptr addrspace(1) %record, i32 %i, ptr addrspace(1) %out) {
  %at = getelementptr { [2 x [2 x i32]], i32 }, ptr addrspace(1) %record, i32 0, i32 0, i32 1, i32 %i
  ; FAULT: --entry row --arg i32x5:0 --arg i32:2 --arg i32:0 => reads element 2 of an array of 2
  %value = load i32, ptr addrspace(1) %at
  store i32 %value, ptr addrspace(1) %out
  ret void
}

@pairs = addrspace(2) constant { [2 x i32], i32 } { [2 x i32] [i32 1, i32 2], i32 3 }
; RUN: --entry first --arg i32:1 --arg i32:0 => arg1 out = [2]
define spir_kernel void @first(i32 %i, ptr addrspace(1) %out) {
  %at = getelementptr [2 x i32], ptr addrspace(2) @pairs, i32 0, i32 %i
  ; FAULT: --entry first --arg i32:2 --arg i32:0 => reads element 2 of an array of 2, in `pairs`
  call void @llvm.memcpy.p1.p2.i32(ptr addrspace(1) %out, ptr addrspace(2) %at, i32 4, i1 false)
  ret void
}
declare void @llvm.memcpy.p1.p2.i32(ptr addrspace(1), ptr addrspace(2), i32, i1)

; A pointer may go past an array and come back.
; RUN: --entry back --arg i32:0,1,2,3,4,5 --arg i32:0 => arg1 out = [4]
define spir_kernel void @back(ptr addrspace(1) %record, ptr addrspace(1) %out) {
  %end = getelementptr %Record, ptr addrspace(1) %record, i32 0, i32 1, i32 4
  %last = getelementptr i32, ptr addrspace(1) %end, i32 -1
  %value = load i32, ptr addrspace(1) %last
  store i32 %value, ptr addrspace(1) %out
  ret void
}

; A pointer keeps its buffer by way of an integer, and of memory.
; RUN: --entry number --arg u8x6:0 --arg i64:4 => arg0 bytes = [0, 0, 0, 0, 1, 2]
; RUN: --entry number --arg u8x6:0 --arg i64:4 --mtriple spirv32 => arg0 bytes = [0, 0, 0, 0, 1, 2]
define spir_kernel void @number(ptr addrspace(1) %bytes, i64 %offset) {
  %cell = alloca [1 x ptr addrspace(1)]
  %address = ptrtoint ptr addrspace(1) %bytes to i64
  %moved = add i64 %address, %offset
  %pointer = inttoptr i64 %moved to ptr addrspace(1)
  %zero = sub i64 %offset, %offset
  %place = getelementptr ptr addrspace(1), ptr %cell, i64 %zero
  store ptr addrspace(1) %pointer, ptr %place
  %at = load ptr addrspace(1), ptr %cell
  ; FAULT: --entry number --arg u8x6:0 --arg i64:3 => misaligned pointer, which needs a multiple of 2
  ; FAULT: --entry number --arg u8x6:0 --arg i64:-2 => writes bytes -2 to -1 of `bytes` (argument 0)
  store i16 513, ptr addrspace(1) %at, align 2
  ret void
}
declare i64 @_Z13get_global_idj(i32)

; An address that is passed as a number leads to its buffer, and not to the argument that held it.
; RUN: --entry passed --bind 5.0=u32:0 --arg u32:7 --arg address:5.0 => 5.0 = [7]
; BOTH: --entry passed --kernel passed --target-env vulkan1.3 --bind 5.0=u32:0 --arg u32:7 --arg address:5.0 => 5.0 = [7]
define spir_kernel void @passed(i32 %value, i64 %address) {
  %at = inttoptr i64 %address to ptr addrspace(1)
  store i32 %value, ptr addrspace(1) %at
  ret void
}
