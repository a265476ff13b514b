; Only the bits of its width choose the case of a switch.
; RUN: 0x1e => 1
; RUN: 0xfe => 1
; RUN: 0x23 => 2
; RUN: 0x0e => 0
define spir_kernel void @k(ptr addrspace(1) %out, i8 %x) {
entry:
  %five = trunc i8 %x to i5
  switch i5 %five, label %end [ i5 -2, label %first
                                i5 3, label %second ]
first:
  br label %end
second:
  br label %end
end:
  %case = phi i64 [ 0, %entry ], [ 1, %first ], [ 2, %second ]
  store i64 %case, ptr addrspace(1) %out
  ret void
}
; ---
; All the bits of a wide one do.
; RUN: 1 => 1
; RUN: 2 => 0
define spir_kernel void @k(ptr addrspace(1) %out, i64 %x) {
entry:
  %low = zext i64 %x to i100
  %high = shl i100 %low, 64
  switch i100 %high, label %end [ i100 18446744073709551616, label %found ]
found:
  br label %end
end:
  %case = phi i64 [ 0, %entry ], [ 1, %found ]
  store i64 %case, ptr addrspace(1) %out
  ret void
}
; ---
; Aggregates pass through `select`, `phi` and calls, in blocks that are out of order.
; RUN: 1 => 7 -3
; RUN: 0 => 8 2
define internal { i64, [1 x i3] } @choose(i1 %is_first) {
entry:
  br label %choice
end:
  %same = phi { i64, [1 x i3] } [ %chosen, %choice ]
  ret { i64, [1 x i3] } %same
choice:
  %chosen = select i1 %is_first, { i64, [1 x i3] } { i64 7, [1 x i3] [i3 -3] }, { i64, [1 x i3] } { i64 8, [1 x i3] [i3 2] }
  br label %end
}
define spir_kernel void @k(ptr addrspace(1) %out, i1 %is_first) {
  %pair = call { i64, [1 x i3] } @choose(i1 %is_first)
  %first = extractvalue { i64, [1 x i3] } %pair, 0
  %narrow = extractvalue { i64, [1 x i3] } %pair, 1, 0
  %second = sext i3 %narrow to i64
  %one = insertvalue [2 x i64] poison, i64 %first, 0
  %both = insertvalue [2 x i64] %one, i64 %second, 1
  store [2 x i64] %both, ptr addrspace(1) %out
  ret void
}
; ---
; Pointers to different types meet in a `phi`.
; RUN: 1 => 0xaaaaaaaa01aaaaaa
; RUN: 0 => 0xaa01aaaaaaaaaaaa
define spir_kernel void @k(ptr addrspace(1) %out, i1 %is_first) {
entry:
  %in_bytes = getelementptr [3 x i8], ptr addrspace(1) %out, i64 1
  br i1 %is_first, label %end, label %other
other:
  %in_halves = getelementptr i16, ptr addrspace(1) %out, i64 3
  br label %end
end:
  %address = phi ptr addrspace(1) [ %in_bytes, %entry ], [ %in_halves, %other ]
  store i8 1, ptr addrspace(1) %address
  ret void
}
; ---
; Vectors of one lane and of five.
; RUN: 100 4 => 110 100
define spir_kernel void @k(ptr addrspace(1) %out, i64 %x, i32 %at) {
  %five = insertelement <5 x i64> <i64 1, i64 2, i64 3, i64 4, i64 5>, i64 %x, i32 %at
  %sum = call i64 @llvm.vector.reduce.add.v5i64(<5 x i64> %five)
  store i64 %sum, ptr addrspace(1) %out
  %last = shufflevector <5 x i64> %five, <5 x i64> poison, <1 x i32> <i32 4>
  %next = getelementptr i64, ptr addrspace(1) %out, i64 1
  store <1 x i64> %last, ptr addrspace(1) %next
  ret void
}
; ---
; Lanes are rearranged.
; RUN: 0x0807060504030201 => 0x0804070306020501 0x0605040302010807 0x0806040207050301 0x0807080704030201
define spir_kernel void @k(ptr addrspace(1) %out, i64 %x) {
  %all = bitcast i64 %x to <8 x i8>
  %transposed = call <8 x i8> @llvm.matrix.transpose.v8i8(<8 x i8> %all, i32 4, i32 2)
  store <8 x i8> %transposed, ptr addrspace(1) %out
  %spliced = call <8 x i8> @llvm.vector.splice.v8i8(<8 x i8> %all, <8 x i8> %all, i32 -2)
  %second = getelementptr i64, ptr addrspace(1) %out, i64 1
  store <8 x i8> %spliced, ptr addrspace(1) %second
  %halves = call { <4 x i8>, <4 x i8> } @llvm.vector.deinterleave2.v8i8(<8 x i8> %all)
  %third = getelementptr i64, ptr addrspace(1) %out, i64 2
  store { <4 x i8>, <4 x i8> } %halves, ptr addrspace(1) %third
  %top = call <2 x i8> @llvm.vector.extract.v2i8.v8i8(<8 x i8> %all, i64 6)
  %changed = call <8 x i8> @llvm.vector.insert.v8i8.v2i8(<8 x i8> %all, <2 x i8> %top, i64 4)
  %fourth = getelementptr i64, ptr addrspace(1) %out, i64 3
  store <8 x i8> %changed, ptr addrspace(1) %fourth
  ret void
}
; ---
; A matrix of two columns times a column.
; RUN: 10 => 31 42
define spir_kernel void @k(ptr addrspace(1) %out, i64 %x) {
  %column = insertelement <2 x i64> splat (i64 1), i64 %x, i32 1
  %product = call <2 x i64> @llvm.matrix.multiply(<4 x i64> <i64 1, i64 2, i64 3, i64 4>, <2 x i64> %column, i32 2, i32 2, i32 1)
  store <2 x i64> %product, ptr addrspace(1) %out
  ret void
}
; ---
; `minimum` orders the zeros and lets a NaN through, and a NaN saturates to zero.
; RUN: 0x8000000000000000 => 0x8000000000000000 0
; RUN: 0x7ff8000000000000 => 0x7ff8000000000000 0
; RUN: 0xfff0000000000000 => 0xfff0000000000000 0x8000000000000000
define spir_kernel void @k(ptr addrspace(1) %out, double %x) {
  %least = call double @llvm.minimum.f64(double 0.0, double %x)
  store double %least, ptr addrspace(1) %out
  %whole = call i64 @llvm.fptosi.sat.i64.f64(double %x)
  %next = getelementptr i64, ptr addrspace(1) %out, i64 1
  store i64 %whole, ptr addrspace(1) %next
  ret void
}
; ---
; What is frozen has one value, and promises nothing.
; RUN: => 0
; LACKS: OpUndef
; LACKS: NoSignedWrap
define spir_kernel void @k(ptr addrspace(1) %out) {
  %any = add nsw i64 undef, 1
  %frozen = freeze i64 %any
  %nothing = sub i64 %frozen, %frozen
  store i64 %nothing, ptr addrspace(1) %out
  ret void
}
; ---
; A trap leaves the function, so that the check before it stays.
; RUN: 0 => 0xaaaaaaaaaaaaaaaa
; LACKS: OpUnreachable
define spir_kernel void @k(ptr addrspace(1) %out, i1 %is_safe) {
  br i1 %is_safe, label %write, label %fail
write:
  store i64 1, ptr addrspace(1) %out
  ret void
fail:
  call void @llvm.trap()
  unreachable
}
; ---
; Images and samplers meet in a variable, not in an `OpPhi`.
; HAS: OpPhi %uint
; HAS: OpImageSampleExplicitLod
%image = type target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0)
%sampler = type target("spirv.Sampler")
declare <4 x float> @_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_f(%image, %sampler, <2 x float>)
define spir_kernel void @k(%image %a, %image %b, %sampler %near, %sampler %far, i1 %again) {
entry:
  br label %loop
loop:
  %front = phi %image [ %a, %entry ], [ %back, %loop ]
  %turn = phi i32 [ 0, %entry ], [ 1, %loop ]
  %back = phi %image [ %b, %entry ], [ %front, %loop ]
  %sampler = select i1 %again, %sampler %near, %sampler %far
  call <4 x float> @_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_f(%image %front, %sampler %sampler, <2 x float> zeroinitializer)
  br i1 %again, label %loop, label %end
end:
  ret void
}
; ---
; A bitcast between lanes that straddle each other.
; RUN: 0xba9876543210 => 0x0ba9087605430210
define spir_kernel void @k(ptr addrspace(1) %out, i64 %x) {
  %bits = trunc i64 %x to i48
  %three = bitcast i48 %bits to <3 x i16>
  %four = bitcast <3 x i16> %three to <4 x i12>
  %wide = zext <4 x i12> %four to <4 x i16>
  store <4 x i16> %wide, ptr addrspace(1) %out
  ret void
}
; ---
; The absolute value of the least integer does not depend on the driver.
; RUN: 0x8000000000000000 => 0x8000000000000000
; RUN: -5 => 5
; LACKS: s_abs
define spir_kernel void @k(ptr addrspace(1) %out, i64 %x) {
  %size = call i64 @llvm.abs.i64(i64 %x, i1 false)
  store i64 %size, ptr addrspace(1) %out
  ret void
}
