; Splices, by their whole names
; RUN: 0x40130012c0110000 0x4023002240120021 10 4 => 0x2140130012c011 0x22401200214013 0x40130012c0110000 0x2140130012c011 0xc01100124013 0x4013c01100120000
; RUN: 0x3f04800300027001 0xc0000002fff10003 13 3 => 0x33f0480030002 0x2fff100033f04 0x3f04800300027001 0x33f0480030002 0x7001000280033f04 0x3f04000280037001
define spir_kernel void @k(ptr addrspace(1) %out, i64 %a, i64 %b, i32 %k, i32 %n) {
  %x = bitcast i64 %a to <4 x i16>
  %y = bitcast i64 %b to <4 x i16>
  %at0 = getelementptr i64, ptr addrspace(1) %out, i32 0
  %r0 = call <4 x i16> @llvm.vector.splice.left.v4i16(<4 x i16> %x, <4 x i16> %y, i32 1)
  store <4 x i16> %r0, ptr addrspace(1) %at0
  %at1 = getelementptr i64, ptr addrspace(1) %out, i32 1
  %r1 = call <4 x i16> @llvm.vector.splice.right.v4i16(<4 x i16> %x, <4 x i16> %y, i32 1)
  store <4 x i16> %r1, ptr addrspace(1) %at1
  %at2 = getelementptr i64, ptr addrspace(1) %out, i32 2
  %r2 = call <4 x i16> @llvm.vector.splice.right.v4i16(<4 x i16> %x, <4 x i16> %y, i32 4)
  store <4 x i16> %r2, ptr addrspace(1) %at2
  %at3 = getelementptr i64, ptr addrspace(1) %out, i32 3
  %r3 = call <4 x i16> @llvm.vector.splice.v4i16(<4 x i16> %x, <4 x i16> %y, i32 -3)
  store <4 x i16> %r3, ptr addrspace(1) %at3
  %at4 = getelementptr i64, ptr addrspace(1) %out, i32 4
  %r4 = call <4 x i16> @llvm.vector.reverse.v4i16(<4 x i16> %x)
  store <4 x i16> %r4, ptr addrspace(1) %at4
  %at5 = getelementptr i64, ptr addrspace(1) %out, i32 5
  %r5 = call <4 x i16> @llvm.matrix.transpose.v4i16(<4 x i16> %x, i32 2, i32 2)
  store <4 x i16> %r5, ptr addrspace(1) %at5
  ret void
}
; ---
; Interleaving three vectors
; RUN: 0x40130012c0110000 0x4023002240120021 10 4 => 0x22001200074012 0x7401300000007
; RUN: 0x3f04800300027001 0xc0000002fff10003 13 3 => 0x280030007fff1 0x73f0470010007
define spir_kernel void @k(ptr addrspace(1) %out, i64 %a, i64 %b, i32 %k, i32 %n) {
  %x = bitcast i64 %a to <4 x i16>
  %y = bitcast i64 %b to <4 x i16>
  %at0 = getelementptr i64, ptr addrspace(1) %out, i32 0
  %w0 = call <12 x i16> @llvm.vector.interleave3.v12i16(<4 x i16> %x, <4 x i16> %y, <4 x i16> splat (i16 7))
  %r0 = call <4 x i16> @llvm.vector.extract.v4i16.v12i16(<12 x i16> %w0, i64 4)
  store <4 x i16> %r0, ptr addrspace(1) %at0
  %at1 = getelementptr i64, ptr addrspace(1) %out, i32 1
  %v1 = call <12 x i16> @llvm.vector.insert.v12i16.v4i16(<12 x i16> splat (i16 7), <4 x i16> %x, i64 4)
  %w1 = call { <4 x i16>, <4 x i16>, <4 x i16> } @llvm.vector.deinterleave3.v12i16(<12 x i16> %v1)
  %r1 = extractvalue { <4 x i16>, <4 x i16>, <4 x i16> } %w1, 1
  store <4 x i16> %r1, ptr addrspace(1) %at1
  ret void
}
; ---
; Searching and packing lanes
; RUN: 0x40130012c0110000 0x4023002240120021 10 4 => 0x1 0x1 0x4013 0x402300224013c011 0x0 0x80e4
; RUN: 0x3f04800300027001 0xc0000002fff10003 13 3 => 0x0 0x0 0x3f04 0xc0003f0480037001 0x0 0x1e0a
; RUN: 0x40130012c0110010 0x4023002240120021 0 0 => 0x4 0x0 0x9 0x4023002240120021 0x0 0x8104
define spir_kernel void @k(ptr addrspace(1) %out, i64 %a, i64 %b, i32 %k, i32 %n) {
  %x = bitcast i64 %a to <4 x i16>
  %y = bitcast i64 %b to <4 x i16>
  %bits = trunc i32 %k to i4
  %m = bitcast i4 %bits to <4 x i1>
  %at0 = getelementptr i64, ptr addrspace(1) %out, i32 0
  %r0 = call i64 @llvm.experimental.cttz.elts.i64.v4i1(<4 x i1> %m, i1 false)
  store i64 %r0, ptr addrspace(1) %at0
  %at1 = getelementptr i64, ptr addrspace(1) %out, i32 1
  %r1 = call i64 @llvm.experimental.cttz.elts.i64.v4i16(<4 x i16> %x, i1 false)
  store i64 %r1, ptr addrspace(1) %at1
  %at2 = getelementptr i64, ptr addrspace(1) %out, i32 2
  %r2 = call i16 @llvm.experimental.vector.extract.last.active.v4i16(<4 x i16> %x, <4 x i1> %m, i16 9)
  %z2 = zext i16 %r2 to i64
  store i64 %z2, ptr addrspace(1) %at2
  %at3 = getelementptr i64, ptr addrspace(1) %out, i32 3
  %r3 = call <4 x i16> @llvm.experimental.vector.compress.v4i16(<4 x i16> %x, <4 x i1> %m, <4 x i16> %y)
  store <4 x i16> %r3, ptr addrspace(1) %at3
  %at4 = getelementptr i64, ptr addrspace(1) %out, i32 4
  %r4 = call <4 x i1> @llvm.experimental.vector.match.v4i16.v4i16(<4 x i16> %x, <4 x i16> %y, <4 x i1> %m)
  %z4 = zext <4 x i1> %r4 to <4 x i16>
  store <4 x i16> %z4, ptr addrspace(1) %at4
  %at5 = getelementptr i64, ptr addrspace(1) %out, i32 5
  %w5 = shufflevector <4 x i16> %x, <4 x i16> %y, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t5 = call <4 x i16> @llvm.vector.partial.reduce.add.v4i16.v8i16(<4 x i16> %x, <8 x i16> %w5)
  %r5 = call i16 @llvm.vector.reduce.add.v4i16(<4 x i16> %t5)
  %z5 = zext i16 %r5 to i64
  store i64 %z5, ptr addrspace(1) %at5
  ret void
}
; ---
; Masks for vector loops
; RUN: 0x40130012c0110000 0x4023002240120021 10 4 => 0x100010001 0x2 0x10001 0x10001
; RUN: 0x3f04800300027001 0xc0000002fff10003 13 3 => 0x10001 0x2 0x100010001 0x100010001
; RUN: 0x40130012c0110010 0x4023002240120021 0 0 => 0x0 0x0 0x1000100010001 0x1000100010001
define spir_kernel void @k(ptr addrspace(1) %out, i64 %a, i64 %b, i32 %k, i32 %n) {
  %at0 = getelementptr i64, ptr addrspace(1) %out, i32 0
  %r0 = call <4 x i1> @llvm.get.active.lane.mask.v4i1.i32(i32 1, i32 %n)
  %z0 = zext <4 x i1> %r0 to <4 x i16>
  store <4 x i16> %z0, ptr addrspace(1) %at0
  %at1 = getelementptr i64, ptr addrspace(1) %out, i32 1
  %r1 = call i32 @llvm.experimental.get.vector.length.i32(i32 %n, i32 2, i1 false)
  %z1 = zext i32 %r1 to i64
  store i64 %z1, ptr addrspace(1) %at1
  %at2 = getelementptr i64, ptr addrspace(1) %out, i32 2
  %d2 = sub i32 %k, 7
  %s2 = inttoptr i64 4096 to ptr
  %p2 = getelementptr i8, ptr %s2, i32 %d2
  %r2 = call <4 x i1> @llvm.loop.dependence.war.mask.v4i1(ptr %s2, ptr %p2, i64 2)
  %z2 = zext <4 x i1> %r2 to <4 x i16>
  store <4 x i16> %z2, ptr addrspace(1) %at2
  %at3 = getelementptr i64, ptr addrspace(1) %out, i32 3
  %d3 = sub i32 %k, 7
  %s3 = inttoptr i64 4096 to ptr
  %p3 = getelementptr i8, ptr %s3, i32 %d3
  %r3 = call <4 x i1> @llvm.loop.dependence.raw.mask.v4i1(ptr %s3, ptr %p3, i64 2)
  %z3 = zext <4 x i1> %r3 to <4 x i16>
  store <4 x i16> %z3, ptr addrspace(1) %at3
  ret void
}
; ---
; Fixed-point quotients
; RUN: 0x40130012c0110000 0x4023002240120021 10 4 => 0xf0008fff00000 0xffc083a8ffff0000 0xffff0000 0x20000 0x7fe01157
; RUN: 0x3f04800300027001 0xc0000002fff10003 13 3 => 0xfff08000fffd7fff 0x5404ffff0002ffff 0xffffd556ffff2555 0x2aab00002555 0xffffffff81f6fff4
define spir_kernel void @k(ptr addrspace(1) %out, i64 %a, i64 %b, i32 %k, i32 %n) {
  %x = bitcast i64 %a to <4 x i16>
  %y = bitcast i64 %b to <4 x i16>
  %at0 = getelementptr i64, ptr addrspace(1) %out, i32 0
  %d0 = or <4 x i16> %y, splat (i16 1)
  %r0 = call <4 x i16> @llvm.sdiv.fix.sat.v4i16(<4 x i16> %x, <4 x i16> %d0, i32 4)
  store <4 x i16> %r0, ptr addrspace(1) %at0
  %at1 = getelementptr i64, ptr addrspace(1) %out, i32 1
  %d1 = or <4 x i16> %y, splat (i16 1)
  %r1 = call <4 x i16> @llvm.udiv.fix.sat.v4i16(<4 x i16> %x, <4 x i16> %d1, i32 16)
  store <4 x i16> %r1, ptr addrspace(1) %at1
  %at2 = getelementptr i64, ptr addrspace(1) %out, i32 2
  %d2 = or <4 x i16> %y, splat (i16 1)
  %r2 = call <4 x i16> @llvm.sdiv.fix.v4i16(<4 x i16> %x, <4 x i16> %d2, i32 0)
  store <4 x i16> %r2, ptr addrspace(1) %at2
  %at3 = getelementptr i64, ptr addrspace(1) %out, i32 3
  %d3 = or <4 x i16> %y, splat (i16 1)
  %r3 = call <4 x i16> @llvm.udiv.fix.v4i16(<4 x i16> %x, <4 x i16> %d3, i32 0)
  store <4 x i16> %r3, ptr addrspace(1) %at3
  %at4 = getelementptr i64, ptr addrspace(1) %out, i32 4
  %d4 = or i64 %b, 1
  %r4 = call i64 @llvm.sdiv.fix.sat.i64(i64 %a, i64 %d4, i32 31)
  store i64 %r4, ptr addrspace(1) %at4
  ret void
}
; ---
; Predicated operations work in the enabled lanes, and a disabled lane may divide by zero
; RUN: 0x40130012c0110000 0x4023002240120021 10 4 => 0x8036000000230000 0x9a000000450000 0x1000000000000 0x1000000010000 0x20000 0x40130000c0110000 0x40130022c0110021 0x29 0x4013 0x1
; RUN: 0x3f04800300027001 0xc0000002fff10003 13 3 => 0x800500007004 0xc00008008 0x1 0x100000000 0x400100002555 0xffff00000002 0xc0008003fff17001 0xf009 0x7001 0x0
; RUN: 0x40130012c0110010 0x4023002240120021 0 0 => 0x0 0x0 0x0 0x0 0x0 0x0 0x4023002240120021 0x5 0xfffe 0x0
define spir_kernel void @k(ptr addrspace(1) %out, i64 %a, i64 %b, i32 %k, i32 %n) {
  %x = bitcast i64 %a to <4 x i16>
  %y = bitcast i64 %b to <4 x i16>
  %bits = trunc i32 %k to i4
  %m = bitcast i4 %bits to <4 x i1>
  %first = call <4 x i1> @llvm.get.active.lane.mask.v4i1.i32(i32 0, i32 %n)
  %on = and <4 x i1> %m, %first
  %at0 = getelementptr i64, ptr addrspace(1) %out, i32 0
  %t0 = call <4 x i16> @llvm.vp.add.v4i16(<4 x i16> %x, <4 x i16> %y, <4 x i1> %m, i32 %n)
  %r0 = select <4 x i1> %on, <4 x i16> %t0, <4 x i16> zeroinitializer
  store <4 x i16> %r0, ptr addrspace(1) %at0
  %at1 = getelementptr i64, ptr addrspace(1) %out, i32 1
  %t1 = call <4 x i16> @llvm.vp.fshl.v4i16(<4 x i16> %x, <4 x i16> %y, <4 x i16> %y, <4 x i1> %m, i32 %n)
  %r1 = select <4 x i1> %on, <4 x i16> %t1, <4 x i16> zeroinitializer
  store <4 x i16> %r1, ptr addrspace(1) %at1
  %at2 = getelementptr i64, ptr addrspace(1) %out, i32 2
  %t2 = call <4 x i16> @llvm.vp.ctlz.v4i16(<4 x i16> %x, i1 false, <4 x i1> %m, i32 %n)
  %r2 = select <4 x i1> %on, <4 x i16> %t2, <4 x i16> zeroinitializer
  store <4 x i16> %r2, ptr addrspace(1) %at2
  %at3 = getelementptr i64, ptr addrspace(1) %out, i32 3
  %t3 = call <4 x i1> @llvm.vp.icmp.v4i16(<4 x i16> %x, <4 x i16> %y, metadata !"slt", <4 x i1> %m, i32 %n)
  %r3 = select <4 x i1> %on, <4 x i1> %t3, <4 x i1> zeroinitializer
  %z3 = zext <4 x i1> %r3 to <4 x i16>
  store <4 x i16> %z3, ptr addrspace(1) %at3
  %at4 = getelementptr i64, ptr addrspace(1) %out, i32 4
  %o4 = or <4 x i16> %y, splat (i16 2)
  %d4 = select <4 x i1> %on, <4 x i16> %o4, <4 x i16> zeroinitializer
  %t4 = call <4 x i16> @llvm.vp.udiv.v4i16(<4 x i16> %x, <4 x i16> %d4, <4 x i1> %m, i32 %n)
  %r4 = select <4 x i1> %on, <4 x i16> %t4, <4 x i16> zeroinitializer
  store <4 x i16> %r4, ptr addrspace(1) %at4
  %at5 = getelementptr i64, ptr addrspace(1) %out, i32 5
  %o5 = or <4 x i16> %y, splat (i16 2)
  %d5 = select <4 x i1> %on, <4 x i16> %o5, <4 x i16> zeroinitializer
  %t5 = call <4 x i16> @llvm.vp.srem.v4i16(<4 x i16> %x, <4 x i16> %d5, <4 x i1> %m, i32 %n)
  %r5 = select <4 x i1> %on, <4 x i16> %t5, <4 x i16> zeroinitializer
  store <4 x i16> %r5, ptr addrspace(1) %at5
  %at6 = getelementptr i64, ptr addrspace(1) %out, i32 6
  %r6 = call <4 x i16> @llvm.vp.merge.v4i16(<4 x i1> %m, <4 x i16> %x, <4 x i16> %y, i32 %n)
  store <4 x i16> %r6, ptr addrspace(1) %at6
  %at7 = getelementptr i64, ptr addrspace(1) %out, i32 7
  %r7 = call i16 @llvm.vp.reduce.add.v4i16(i16 5, <4 x i16> %x, <4 x i1> %m, i32 %n)
  %z7 = zext i16 %r7 to i64
  store i64 %z7, ptr addrspace(1) %at7
  %at8 = getelementptr i64, ptr addrspace(1) %out, i32 8
  %r8 = call i16 @llvm.vp.reduce.umin.v4i16(i16 -2, <4 x i16> %x, <4 x i1> %m, i32 %n)
  %z8 = zext i16 %r8 to i64
  store i64 %z8, ptr addrspace(1) %at8
  %at9 = getelementptr i64, ptr addrspace(1) %out, i32 9
  %r9 = call i64 @llvm.vp.cttz.elts.i64.v4i16(<4 x i16> %x, i1 false, <4 x i1> %m, i32 %n)
  store i64 %r9, ptr addrspace(1) %at9
  ret void
}
; ---
; Predicated rearrangements
; RUN: 0x40130012c0110000 0x4023002240120021 10 4 => 0x120000 0x22000000210000
; RUN: 0x3f04800300027001 0xc0000002fff10003 13 3 => 0x700100008003 0xfff100008003
; RUN: 0x40130012c0110010 0x4023002240120021 0 0 => 0x0 0x0
define spir_kernel void @k(ptr addrspace(1) %out, i64 %a, i64 %b, i32 %k, i32 %n) {
  %x = bitcast i64 %a to <4 x i16>
  %y = bitcast i64 %b to <4 x i16>
  %bits = trunc i32 %k to i4
  %m = bitcast i4 %bits to <4 x i1>
  %first = call <4 x i1> @llvm.get.active.lane.mask.v4i1.i32(i32 0, i32 %n)
  %on = and <4 x i1> %m, %first
  %at0 = getelementptr i64, ptr addrspace(1) %out, i32 0
  %t0 = call <4 x i16> @llvm.experimental.vp.reverse.v4i16(<4 x i16> %x, <4 x i1> %m, i32 %n)
  %r0 = select <4 x i1> %on, <4 x i16> %t0, <4 x i16> zeroinitializer
  store <4 x i16> %r0, ptr addrspace(1) %at0
  %at1 = getelementptr i64, ptr addrspace(1) %out, i32 1
  %t1 = call <4 x i16> @llvm.experimental.vp.splice.v4i16(<4 x i16> %x, <4 x i16> %y, i32 -1, <4 x i1> %m, i32 3, i32 %n)
  %r1 = select <4 x i1> %on, <4 x i16> %t1, <4 x i16> zeroinitializer
  store <4 x i16> %r1, ptr addrspace(1) %at1
  ret void
}
; ---
; Stores of some lanes
; RUN: 0x40130012c0110000 0x4023002240120021 10 4 => 0x4023001240120000 0x4013001240234012 0x4023001240120000 0x40234012c0110000 0x40134012c0114023 0x40120012c0110021 0x8e334e32c0110000 0x8e334e32c0110000 0x40130012c0110000
; RUN: 0x3f04800300027001 0xc0000002fff10003 13 3 => 0xc000000200020003 0x3f04c00000020003 0x3f04000200020003 0x3000200027001 0x3800300027001 0xfff1800300020003 0x8d24ce230002be21 0x8d24ce230002be21 0x3f044e2000024e20
; RUN: 0x40130012c0110010 0x4023002240120021 0 0 => 0x40130012c0110010 0x40130012c0110010 0x40130012c0110010 0x40130012c0110010 0x40130012c0110010 0x40120012c0110021 0x40130012c0110010 0x40130012c0110010 0x40130012c0110010
define spir_kernel void @k(ptr addrspace(1) %out, i64 %a, i64 %b, i32 %k, i32 %n) {
  %x = bitcast i64 %a to <4 x i16>
  %y = bitcast i64 %b to <4 x i16>
  %bits = trunc i32 %k to i4
  %m = bitcast i4 %bits to <4 x i1>
  %at0 = getelementptr i64, ptr addrspace(1) %out, i32 0
  store <4 x i16> %x, ptr addrspace(1) %at0
  call void @llvm.masked.store.v4i16.p1(<4 x i16> %y, ptr addrspace(1) align 2 %at0, <4 x i1> %m)
  %r0 = load <4 x i16>, ptr addrspace(1) %at0
  store <4 x i16> %r0, ptr addrspace(1) %at0
  %at1 = getelementptr i64, ptr addrspace(1) %out, i32 1
  store <4 x i16> %x, ptr addrspace(1) %at1
  call void @llvm.masked.compressstore.v4i16(<4 x i16> %y, ptr addrspace(1) %at1, <4 x i1> %m)
  %r1 = load <4 x i16>, ptr addrspace(1) %at1
  store <4 x i16> %r1, ptr addrspace(1) %at1
  %at2 = getelementptr i64, ptr addrspace(1) %out, i32 2
  store <4 x i16> %x, ptr addrspace(1) %at2
  call void @llvm.vp.store.v4i16.p1(<4 x i16> %y, ptr addrspace(1) %at2, <4 x i1> %m, i32 %n)
  %r2 = load <4 x i16>, ptr addrspace(1) %at2
  store <4 x i16> %r2, ptr addrspace(1) %at2
  %at3 = getelementptr i64, ptr addrspace(1) %out, i32 3
  store <4 x i16> %x, ptr addrspace(1) %at3
  %i3 = and <4 x i16> %y, splat (i16 3)
  %p3 = getelementptr i16, ptr addrspace(1) %at3, <4 x i16> %i3
  call void @llvm.vp.scatter.v4i16.v4p1(<4 x i16> %y, <4 x ptr addrspace(1)> %p3, <4 x i1> %m, i32 %n)
  %r3 = load <4 x i16>, ptr addrspace(1) %at3
  store <4 x i16> %r3, ptr addrspace(1) %at3
  %at4 = getelementptr i64, ptr addrspace(1) %out, i32 4
  store <4 x i16> %x, ptr addrspace(1) %at4
  %e4 = getelementptr i16, ptr addrspace(1) %at4, i32 3
  call void @llvm.experimental.vp.strided.store.v4i16.p1.i8(<4 x i16> %y, ptr addrspace(1) %e4, i8 -2, <4 x i1> %m, i32 %n)
  %r4 = load <4 x i16>, ptr addrspace(1) %at4
  store <4 x i16> %r4, ptr addrspace(1) %at4
  %at5 = getelementptr i64, ptr addrspace(1) %out, i32 5
  store <4 x i16> %x, ptr addrspace(1) %at5
  %h5 = shufflevector <4 x i16> %y, <4 x i16> %y, <2 x i32> <i32 0, i32 1>
  call void @llvm.matrix.column.major.store.v2i16.i32(<2 x i16> %h5, ptr addrspace(1) %at5, i32 3, i1 false, i32 1, i32 2)
  %r5 = load <4 x i16>, ptr addrspace(1) %at5
  store <4 x i16> %r5, ptr addrspace(1) %at5
  %at6 = getelementptr i64, ptr addrspace(1) %out, i32 6
  store <4 x i16> %x, ptr addrspace(1) %at6
  %i6 = and <4 x i16> %y, splat (i16 3)
  %p6 = getelementptr i16, ptr addrspace(1) %at6, <4 x i16> %i6
  call void @llvm.experimental.vector.histogram.add.v4p1.i16(<4 x ptr addrspace(1)> %p6, i16 20000, <4 x i1> %m)
  %r6 = load <4 x i16>, ptr addrspace(1) %at6
  store <4 x i16> %r6, ptr addrspace(1) %at6
  %at7 = getelementptr i64, ptr addrspace(1) %out, i32 7
  store <4 x i16> %x, ptr addrspace(1) %at7
  %i7 = and <4 x i16> %y, splat (i16 3)
  %p7 = getelementptr i16, ptr addrspace(1) %at7, <4 x i16> %i7
  call void @llvm.experimental.vector.histogram.uadd.sat.v4p1.i16(<4 x ptr addrspace(1)> %p7, i16 20000, <4 x i1> %m)
  %r7 = load <4 x i16>, ptr addrspace(1) %at7
  store <4 x i16> %r7, ptr addrspace(1) %at7
  %at8 = getelementptr i64, ptr addrspace(1) %out, i32 8
  store <4 x i16> %x, ptr addrspace(1) %at8
  %i8 = and <4 x i16> %y, splat (i16 3)
  %p8 = getelementptr i16, ptr addrspace(1) %at8, <4 x i16> %i8
  call void @llvm.experimental.vector.histogram.umin.v4p1.i16(<4 x ptr addrspace(1)> %p8, i16 20000, <4 x i1> %m)
  %r8 = load <4 x i16>, ptr addrspace(1) %at8
  store <4 x i16> %r8, ptr addrspace(1) %at8
  ret void
}
; ---
; Loads of some lanes
; RUN: 0x40130012c0110000 0x4023002240120021 10 4 => 0xc011002200000021 0x4013002200120021 0x40130000c0110000 0x120000
; RUN: 0x3f04800300027001 0xc0000002fff10003 13 3 => 0x80030002fff17001 0x70018003fff13f04 0x800300007001 0x200003f04
; RUN: 0x40130012c0110010 0x4023002240120021 0 0 => 0x4023002240120021 0x4023002240120021 0x0 0x0
define spir_kernel void @k(ptr addrspace(1) %out, i64 %a, i64 %b, i32 %k, i32 %n) {
  %x = bitcast i64 %a to <4 x i16>
  %y = bitcast i64 %b to <4 x i16>
  %bits = trunc i32 %k to i4
  %m = bitcast i4 %bits to <4 x i1>
  %first = call <4 x i1> @llvm.get.active.lane.mask.v4i1.i32(i32 0, i32 %n)
  %on = and <4 x i1> %m, %first
  %at0 = getelementptr i64, ptr addrspace(1) %out, i32 0
  store <4 x i16> %x, ptr addrspace(1) %at0
  %r0 = call <4 x i16> @llvm.masked.expandload.v4i16(ptr addrspace(1) %at0, <4 x i1> %m, <4 x i16> %y)
  store <4 x i16> %r0, ptr addrspace(1) %at0
  %at1 = getelementptr i64, ptr addrspace(1) %out, i32 1
  store <4 x i16> %x, ptr addrspace(1) %at1
  %i1 = and <4 x i16> %y, splat (i16 3)
  %p1 = getelementptr i16, ptr addrspace(1) %at1, <4 x i16> %i1
  %r1 = call <4 x i16> @llvm.masked.gather.v4i16.v4p1(<4 x ptr addrspace(1)> %p1, i32 2, <4 x i1> %m, <4 x i16> %y)
  store <4 x i16> %r1, ptr addrspace(1) %at1
  %at2 = getelementptr i64, ptr addrspace(1) %out, i32 2
  store <4 x i16> %x, ptr addrspace(1) %at2
  %t2 = call <4 x i16> @llvm.vp.load.v4i16.p1(ptr addrspace(1) %at2, <4 x i1> %m, i32 %n)
  %r2 = select <4 x i1> %on, <4 x i16> %t2, <4 x i16> zeroinitializer
  store <4 x i16> %r2, ptr addrspace(1) %at2
  %at3 = getelementptr i64, ptr addrspace(1) %out, i32 3
  store <4 x i16> %x, ptr addrspace(1) %at3
  %e3 = getelementptr i16, ptr addrspace(1) %at3, i32 3
  %t3 = call <4 x i16> @llvm.experimental.vp.strided.load.v4i16.p1.i64(ptr addrspace(1) %e3, i64 -2, <4 x i1> %m, i32 %n)
  %r3 = select <4 x i1> %on, <4 x i16> %t3, <4 x i16> zeroinitializer
  store <4 x i16> %r3, ptr addrspace(1) %at3
  ret void
}
; ---
; Atomic and inline transfers
; RUN: 0x40130012c0110000 0x4023002240120021 10 4 => 0x12c01100000000 0x4013001205050505 0x40130012c0050505
; RUN: 0x3f04800300027001 0xc0000002fff10003 13 3 => 0x8003000270017001 0x3f04800305050505 0x3f04800300050505
define spir_kernel void @k(ptr addrspace(1) %out, i64 %a, i64 %b, i32 %k, i32 %n) {
  %x = bitcast i64 %a to <4 x i16>
  %at0 = getelementptr i64, ptr addrspace(1) %out, i32 0
  store <4 x i16> %x, ptr addrspace(1) %at0
  %e0 = getelementptr i16, ptr addrspace(1) %at0, i32 1
  call void @llvm.memmove.element.unordered.atomic.p1.p1.i32(ptr addrspace(1) align 2 %e0, ptr addrspace(1) align 2 %at0, i32 6, i32 2)
  %r0 = load <4 x i16>, ptr addrspace(1) %at0
  store <4 x i16> %r0, ptr addrspace(1) %at0
  %at1 = getelementptr i64, ptr addrspace(1) %out, i32 1
  store <4 x i16> %x, ptr addrspace(1) %at1
  call void @llvm.memset.element.unordered.atomic.p1.i32(ptr addrspace(1) align 4 %at1, i8 5, i32 4, i32 4)
  %r1 = load <4 x i16>, ptr addrspace(1) %at1
  store <4 x i16> %r1, ptr addrspace(1) %at1
  %at2 = getelementptr i64, ptr addrspace(1) %out, i32 2
  store <4 x i16> %x, ptr addrspace(1) %at2
  call void @llvm.memset.inline.p1.i32(ptr addrspace(1) %at2, i8 5, i32 3, i1 false)
  %r2 = load <4 x i16>, ptr addrspace(1) %at2
  store <4 x i16> %r2, ptr addrspace(1) %at2
  ret void
}
; ---
; Constrained operations are the plain ones
; RUN: 0x40130012c0110000 0x4023002240120021 10 4 => 0x409b001a3c801080 0x100000001 0x462004c004b00440 0x1
; RUN: 0x40130012c0110010 0x4023002240120021 0 0 => 0x409b001a3c800880 0x100000001 0x462004c004b00440 0x1
define spir_kernel void @k(ptr addrspace(1) %out, i64 %a, i64 %b, i32 %k, i32 %n) {
  %at0 = getelementptr i64, ptr addrspace(1) %out, i32 0
  %f0 = bitcast i64 %a to <2 x float>
  %g0 = bitcast i64 %b to <2 x float>
  %r0 = call <2 x float> @llvm.experimental.constrained.fadd.v2f32(<2 x float> %f0, <2 x float> %g0, metadata !"round.dynamic", metadata !"fpexcept.strict")
  store <2 x float> %r0, ptr addrspace(1) %at0
  %at1 = getelementptr i64, ptr addrspace(1) %out, i32 1
  %f1 = bitcast i64 %a to <2 x float>
  %g1 = bitcast i64 %b to <2 x float>
  %r1 = call <2 x i1> @llvm.experimental.constrained.fcmps.v2f32(<2 x float> %f1, <2 x float> %g1, metadata !"ole", metadata !"fpexcept.strict")
  %z1 = zext <2 x i1> %r1 to <2 x i32>
  store <2 x i32> %z1, ptr addrspace(1) %at1
  %at2 = getelementptr i64, ptr addrspace(1) %out, i32 2
  %w2 = sext i64 %a to i128
  %s2 = shl i128 %w2, 37
  %r2 = call double @llvm.experimental.constrained.sitofp.f64.i128(i128 %s2, metadata !"round.tonearest", metadata !"fpexcept.ignore")
  store double %r2, ptr addrspace(1) %at2
  %at3 = getelementptr i64, ptr addrspace(1) %out, i32 3
  %r3 = call i32 @llvm.get.rounding()
  %z3 = zext i32 %r3 to i64
  store i64 %z3, ptr addrspace(1) %at3
  ret void
}
; ---
; A load that may fault reads only the first lane
; RUN: 4 => 5 5 1
define spir_kernel void @k(ptr addrspace(1) %out, i32 %n) {
  store i64 5, ptr addrspace(1) %out
  %pair = call { <2 x i64>, i32 } @llvm.vp.load.ff.v2i64.p1(ptr addrspace(1) %out, <2 x i1> splat (i1 true), i32 %n)
  %lanes = extractvalue { <2 x i64>, i32 } %pair, 0
  %first = extractelement <2 x i64> %lanes, i32 0
  %count = extractvalue { <2 x i64>, i32 } %pair, 1
  %wide = zext i32 %count to i64
  %second = getelementptr i64, ptr addrspace(1) %out, i32 1
  %third = getelementptr i64, ptr addrspace(1) %out, i32 2
  store i64 %first, ptr addrspace(1) %second
  store i64 %wide, ptr addrspace(1) %third
  ret void
}
; ---
; minnum and maxnum order the zeros
; RUN: 0 0x8000000000000000 => 0x8000000000000000 0
; RUN: 0x8000000000000000 0 => 0x8000000000000000 0
; RUN: 0x7ff8000000000000 0x4000000000000000 => 0x4000000000000000 0x4000000000000000
define spir_kernel void @k(ptr addrspace(1) %out, double %x, double %y) {
  %least = call double @llvm.minnum.f64(double %x, double %y)
  %most = call double @llvm.maxnum.f64(double %x, double %y)
  %second = getelementptr i64, ptr addrspace(1) %out, i32 1
  store double %least, ptr addrspace(1) %out
  store double %most, ptr addrspace(1) %second
  ret void
}
; ---
; They are one instruction where the sign of a zero cannot matter
; HAS: fmin
; LACKS: OpSelect
define float @f(float %x, float %y) {
  %least = call nsz float @llvm.minnum.f32(float %x, float %y)
  %most = call float @llvm.maxnum.f32(float %least, float 1.0)
  ret float %most
}
; ---
; Conversions round as they are told, from integers of any width. 2^24 + 1 and 2^127 + 1 are no floats.
; RUN: 0x1000001 0 => 0x4b8000014b800000 0x4b8000014b800000
; RUN: 1 0x8000000000000000 => 0x3f8000003f800000 0x7f000001ff000000
; RUN: -1 -1 => 0xbf800000bf800000 0x7f800000bf800000
define spir_kernel void @k(ptr addrspace(1) %out, i64 %low, i64 %high) {
  %odd = trunc i64 %low to i26
  %half = insertelement <2 x i64> poison, i64 %low, i32 0
  %both = insertelement <2 x i64> %half, i64 %high, i32 1
  %wide = bitcast <2 x i64> %both to i128
  %a = call float @llvm.experimental.constrained.sitofp.f32.i26(i26 %odd, metadata !"round.towardzero", metadata !"fpexcept.strict")
  %b = call float @llvm.experimental.constrained.sitofp.f32.i26(i26 %odd, metadata !"round.upward", metadata !"fpexcept.strict")
  %c = call float @llvm.experimental.constrained.sitofp.f32.i128(i128 %wide, metadata !"round.downward", metadata !"fpexcept.strict")
  %d = call float @llvm.experimental.constrained.uitofp.f32.i128(i128 %wide, metadata !"round.upward", metadata !"fpexcept.strict")
  %one = insertelement <4 x float> poison, float %a, i32 0
  %two = insertelement <4 x float> %one, float %b, i32 1
  %three = insertelement <4 x float> %two, float %c, i32 2
  %all = insertelement <4 x float> %three, float %d, i32 3
  store <4 x float> %all, ptr addrspace(1) %out
  ret void
}
; ---
; So do narrowing and rounding to a whole number
; HAS: FPRoundingMode RTN
; HAS: ceil
; HAS: round
; LACKS: rint
define i32 @f(double %x) {
  %narrow = call float @llvm.fptrunc.round.f32.f64(double %x, metadata !"round.downward")
  %up = call float @llvm.experimental.constrained.nearbyint.f32(float %narrow, metadata !"round.upward", metadata !"fpexcept.ignore")
  %whole = call i32 @llvm.experimental.constrained.lrint.i32.f32(float %up, metadata !"round.tonearestaway", metadata !"fpexcept.ignore")
  ret i32 %whole
}
; ---
; A sum cannot round up
define float @f(float %x) {
  ; ERROR: `llvm.experimental.constrained.fadd.f32` asks for a rounding mode that SPIR-V lacks
  %r = call float @llvm.experimental.constrained.fadd.f32(float %x, float %x, metadata !"round.upward", metadata !"fpexcept.ignore")
  ret float %r
}
; ---
; No conversion rounds ties away
define float @f(i32 %x) {
  ; ERROR: asks for a rounding mode that SPIR-V lacks
  %r = call float @llvm.experimental.constrained.sitofp.f32.i32(i32 %x, metadata !"round.tonearestaway", metadata !"fpexcept.ignore")
  ret float %r
}
; ---
; The rounding mode can be set only to what it is
define void @f() {
  call void @llvm.set.rounding(i32 1)
  ; ERROR: SPIR-V cannot change how arithmetic rounds
  call void @llvm.set.rounding(i32 2)
  ret void
}
; ---
; A name that only starts as a known one is unknown
define i32 @f(i32 %x) {
  ; ERROR: `llvm.ctpop.twice.i32` is not supported
  %r = call i32 @llvm.ctpop.twice.i32(i32 %x)
  ret i32 %r
}
; ---
; A table of relative offsets, as the optimizer makes of a switch
; RUN: 0 => 11
; RUN: 4 => 23
@a = private constant i64 11
@b = private constant [2 x i64] [i64 22, i64 23]
@table = private constant [2 x i32] [
  i32 trunc (i64 sub (i64 ptrtoint (ptr @a to i64), i64 ptrtoint (ptr @table to i64)) to i32),
  i32 trunc (i64 sub (i64 ptrtoint (ptr getelementptr (i8, ptr @b, i64 8) to i64), i64 ptrtoint (ptr @table to i64)) to i32)]
define spir_kernel void @k(ptr addrspace(1) %out, i32 %offset) {
  %entry = call ptr @llvm.load.relative.i32(ptr @table, i32 %offset)
  %value = load i64, ptr %entry
  store i64 %value, ptr addrspace(1) %out
  ret void
}
; ---
; A relative offset that is stored at run time
; RUN: => 7
define spir_kernel void @k(ptr addrspace(1) %out) {
  %slot = alloca [2 x i32]
  store [2 x i32] [i32 7, i32 -4], ptr %slot
  %base = getelementptr i8, ptr %slot, i32 4
  %target = call ptr @llvm.load.relative.i32(ptr %base, i32 0)
  %value = load i32, ptr %target
  %wide = zext i32 %value to i64
  store i64 %wide, ptr addrspace(1) %out
  ret void
}
