; x86-64 aligns an i128 to 16 bytes, so a pair has 32 and its second member starts at 16
; RUN: => 32 16 9
target datalayout = "e-m:e-p270:32:32-i64:64-i128:128-f80:128-n8:16:32:64-S128"
%pair = type { i64, i128 }
@pairs = addrspace(1) global [2 x %pair] [%pair { i64 6, i128 7 }, %pair { i64 8, i128 9 }]
define spir_kernel void @k(ptr addrspace(1) %out) {
  store ptr addrspace(1) getelementptr (%pair, ptr addrspace(1) null, i32 1), ptr addrspace(1) %out
  %second = getelementptr i64, ptr addrspace(1) %out, i32 1
  store ptr addrspace(1) getelementptr (%pair, ptr addrspace(1) null, i32 0, i32 1), ptr addrspace(1) %second
  %last = load i64, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @pairs, i32 48)
  %third = getelementptr i64, ptr addrspace(1) %out, i32 2
  store i64 %last, ptr addrspace(1) %third
  ret void
}
; ---
; A layout may pack standard types more tightly than OpenCL does
; RUN: => 0x200000001 0xaaaaaaaa00000000 0xaaaaaaaaaaaaaaaa 0x400000003 0xaaaaaaaa00000005
target datalayout = "e-i64:32-v96:32"
define spir_kernel void @k(ptr addrspace(1) %out) {
  store { i32, i64 } { i32 1, i64 2 }, ptr addrspace(1) %out
  %third = getelementptr <3 x i32>, ptr addrspace(1) %out, i32 2
  store <3 x i32> <i32 3, i32 4, i32 5>, ptr addrspace(1) %third
  ret void
}
; ---
; A narrower pointer is fine as a value, and alone in a variable
; RUN: 7 => 7
target datalayout = "e-p3:32:32-i64:64"
@shared = addrspace(3) global i64 poison
define spir_kernel void @k(ptr addrspace(1) %out, i64 %x) {
  %slot = alloca ptr addrspace(3), align 4
  store ptr addrspace(3) @shared, ptr %slot, align 4
  %pointer = load ptr addrspace(3), ptr %slot, align 4
  store i64 %x, ptr addrspace(3) %pointer
  %y = load i64, ptr addrspace(3) @shared
  store i64 %y, ptr addrspace(1) %out
  ret void
}
; ---
; It would overrun its four bytes anywhere else
target datalayout = "e-p3:32:32-i64:64"
define void @f(ptr %record, ptr addrspace(3) %pointer) {
  ; ERROR: it has 32 bits in the data layout and 64 on the target
  store ptr addrspace(3) %pointer, ptr %record
  ret void
}
; ---
; Nor can it be made from an integer
target datalayout = "e-p3:32:32-i64:64"
define ptr addrspace(3) @f(i32 %address) {
  ; ERROR: it has 32 bits in the data layout and 64 on the target
  %pointer = inttoptr i32 %address to ptr addrspace(3)
  ret ptr addrspace(3) %pointer
}
