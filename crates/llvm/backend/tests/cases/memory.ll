; An odd integer touches exactly its own bytes.
; RUN: 0x1122334455667788 => 0xaaaaaaaa667788aa 0xaaaaaa4455667788 0xaaaaaaaaaaaaaa01
define spir_kernel void @k(ptr addrspace(1) %out, i64 %x) {
  %three = trunc i64 %x to i24
  %second = getelementptr i8, ptr addrspace(1) %out, i64 1
  store i24 %three, ptr addrspace(1) %second, align 1
  %five = trunc i64 %x to i40
  %next = getelementptr i40, ptr addrspace(1) %out, i64 1
  store i40 %five, ptr addrspace(1) %next
  %flag = getelementptr i1, ptr addrspace(1) %out, i64 16
  store i1 true, ptr addrspace(1) %flag
  ret void
}
; ---
; The lanes of a vector have no padding, not even to whole bytes.
; RUN: 0xa5 => 0xaaaa000002000001 0xaaaaaaaaaaaaaa5a
define spir_kernel void @k(ptr addrspace(1) %out, i8 %x) {
  store <2 x i24> <i24 1, i24 2>, ptr addrspace(1) %out
  %bits = bitcast i8 %x to <8 x i1>
  %flipped = xor <8 x i1> %bits, splat (i1 true)
  %next = getelementptr i64, ptr addrspace(1) %out, i64 1
  store <8 x i1> %flipped, ptr addrspace(1) %next
  ret void
}
; ---
; An initializer keeps LLVM's offsets, whatever its members are.
; RUN: 4 => 0xfffffe
; RUN: 8 => 7
; RUN: 16 => 9
@table = addrspace(2) constant { i1, i24, [0 x i16], i128 } { i1 true, i24 -2, [0 x i16] zeroinitializer, i128 166020696663385964551 }
define spir_kernel void @k(ptr addrspace(1) %out, i64 %offset) {
  %address = getelementptr i8, ptr addrspace(2) @table, i64 %offset
  %word = load i32, ptr addrspace(2) %address
  %wide = zext i32 %word to i64
  store i64 %wide, ptr addrspace(1) %out
  ret void
}
; ---
; A constant in address space 0 goes to constant storage.
; RUN: 2 => 30
; HAS: UniformConstant
; LACKS: Generic
@tens = private constant [3 x i64] [i64 10, i64 20, i64 30]
define spir_kernel void @k(ptr addrspace(1) %out, i64 %at) {
  %address = getelementptr [3 x i64], ptr @tens, i64 0, i64 %at
  %ten = load i64, ptr %address
  store i64 %ten, ptr addrspace(1) %out
  ret void
}
; ---
; Once its address meets a function's own, address space 0 is generic.
; RUN: 1 => 5
; RUN: 0 => 6
; HAS: OpPtrCastToGeneric
@five = private constant i64 5
define spir_kernel void @k(ptr addrspace(1) %out, i1 %is_global) {
  %six = alloca i64
  store i64 6, ptr %six
  %address = select i1 %is_global, ptr @five, ptr %six
  %value = load i64, ptr %address
  store i64 %value, ptr addrspace(1) %out
  ret void
}
; ---
; So it is where a global pointer is cast into it.
; RUN: => 3
; LACKS: OpGenericCastToPtr
define spir_kernel void @k(ptr addrspace(1) %out) {
  %flat = addrspacecast ptr addrspace(1) %out to ptr
  store i64 3, ptr %flat
  ret void
}
; ---
; Initializers hold addresses, and aliases stand for them.
; RUN: => 22
@second = addrspace(1) global ptr addrspace(1) getelementptr (i64, ptr addrspace(1) @numbers, i64 1)
@numbers = addrspace(1) global [2 x i64] [i64 11, i64 22]
@also = internal alias ptr addrspace(1), ptr addrspace(1) @second
define spir_kernel void @k(ptr addrspace(1) %out) {
  %address = load ptr addrspace(1), ptr addrspace(1) @also
  %value = load i64, ptr addrspace(1) %address
  store i64 %value, ptr addrspace(1) %out
  ret void
}
; ---
; A move may overlap in either direction, and a fill may be empty.
; RUN: 1 0 0 => 0x0807060403020101
; RUN: 0 1 2 => 0x080706050504ffff
define spir_kernel void @k(ptr addrspace(1) %out, i64 %to, i64 %from, i64 %filled) {
  store i64 u0x0807060504030201, ptr addrspace(1) %out
  %target = getelementptr i8, ptr addrspace(1) %out, i64 %to
  %source = getelementptr i8, ptr addrspace(1) %out, i64 %from
  call void @llvm.memmove.p1.p1.i64(ptr addrspace(1) %target, ptr addrspace(1) %source, i64 4, i1 false)
  call void @llvm.memset.p1.i64(ptr addrspace(1) %out, i8 -1, i64 %filled, i1 false)
  call void @llvm.prefetch.p1(ptr addrspace(1) %out, i32 0, i32 3, i32 1)
  ret void
}
; ---
; A scatter through a vector of pointers writes only the lanes of its mask.
; RUN: 5 => 3 0xaaaaaaaaaaaaaaaa 1
; LACKS: OpExtension
define spir_kernel void @k(ptr addrspace(1) %out, i8 %bits) {
  %addresses = getelementptr i64, ptr addrspace(1) %out, <3 x i32> <i32 2, i32 1, i32 0>
  %three = trunc i8 %bits to i3
  %mask = bitcast i3 %three to <3 x i1>
  call void @llvm.masked.scatter.v3i64.v3p1(<3 x i64> <i64 1, i64 2, i64 3>, <3 x ptr addrspace(1)> %addresses, <3 x i1> %mask)
  ret void
}
; ---
; An atomic that SPIR-V lacks is a loop, and gives the old value.
; RUN: 6 => -5 12
define spir_kernel void @k(ptr addrspace(1) %out, i64 %x) {
  store i64 12, ptr addrspace(1) %out
  %old = atomicrmw nand ptr addrspace(1) %out, i64 %x seq_cst
  %next = getelementptr i64, ptr addrspace(1) %out, i64 1
  store i64 %old, ptr addrspace(1) %next
  ret void
}
; ---
; One variable serves an `alloca` in a loop, if no address outlives its turn.
; RUN: 3 => 2
define spir_kernel void @k(ptr addrspace(1) %out, i64 %count) {
entry:
  br label %loop
loop:
  %turn = phi i64 [ 0, %entry ], [ %next, %loop ]
  %slot = alloca i64
  store i64 %turn, ptr %slot
  call void @llvm.memcpy.p1.p0.i64(ptr addrspace(1) %out, ptr %slot, i64 8, i1 false)
  %next = add i64 %turn, 1
  %again = icmp ult i64 %next, %count
  br i1 %again, label %loop, label %end
end:
  ret void
}
; ---
; An atomic on less than a word leaves its neighbours alone.
; RUN: 0xaa => 0xaaaaaaaa0102aaa9 1
; RUN: 0 => 0xaaaaaaaa0102aaaa 0
; LACKS: OpAtomicStore
define spir_kernel void @k(ptr addrspace(1) %out, i8 %expected) {
  %upper = getelementptr i16, ptr addrspace(1) %out, i64 1
  store atomic i16 -1, ptr addrspace(1) %upper release, align 2
  atomicrmw add ptr addrspace(1) %upper, i16 259 monotonic
  %pair = cmpxchg ptr addrspace(1) %out, i8 %expected, i8 -87 seq_cst acquire
  %succeeded = extractvalue { i8, i1 } %pair, 1
  %number = zext i1 %succeeded to i64
  %next = getelementptr i64, ptr addrspace(1) %out, i64 1
  store i64 %number, ptr addrspace(1) %next
  ret void
}
; ---
; A pattern is repeated.
; RUN: 3 => 0xaaaa010201020102
define spir_kernel void @k(ptr addrspace(1) %out, i64 %count) {
  call void @llvm.experimental.memset.pattern.p1.i16.i64(ptr addrspace(1) %out, i16 258, i64 %count, i1 false)
  ret void
}
; ---
; A cast makes address space 0 flat, so a move between it and global memory may overlap.
; RUN: => 1 1 2
; LACKS: OpCopyMemory
define spir_kernel void @k(ptr addrspace(1) %out) {
  store [3 x i64] [i64 1, i64 2, i64 3], ptr addrspace(1) %out
  %second = getelementptr i64, ptr addrspace(1) %out, i64 1
  %flat = addrspacecast ptr addrspace(1) %second to ptr
  call void @llvm.memmove.p0.p1.i64(ptr align 8 %flat, ptr addrspace(1) align 8 %out, i64 16, i1 false)
  ret void
}
