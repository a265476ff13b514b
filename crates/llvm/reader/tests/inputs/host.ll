; host.bc is this, through LLVM 22's llvm-as.
target datalayout = "e-p3(shared):32:32-i64:64-i128:128-A5"

@first = global i32 111
@slot = thread_local(localexec) global i32 s0x0F
@signed = global { i16, i16, i128, i128 } { i16 s0x8000, i16 u0x8000, i128 s0x01FFFFFFFFFFFFFFF0, i128 s0x0 }
@long = global { fp128, x86_fp80 } { fp128 0xL00000000000000013FFF000000000000, x86_fp80 0xK3FFF8000000000000001 }
@named = addrspace("shared") global ptr dso_local_equivalent @resolver
@chosen = ifunc void (), ptr @resolver

define ptr @resolver() !dbg !3 {
  %variable = alloca i32, align 4, addrspace("A"), !dbg !4
  store <2 x i8> splat (i8 3), ptr addrspace(5) %variable, align 4, !nontemporal !5
  ret ptr null
}

define <2 x float> @families(<2 x float> %x, <2 x i1> %mask, i32 %length) {
  %sum = call <2 x float> @llvm.vp.fadd.v2f32(<2 x float> %x, <2 x float> splat (float 1.5), <2 x i1> %mask, i32 %length)
  %less = call <2 x i1> @llvm.vp.fcmp.v2f32(<2 x float> %x, <2 x float> %sum, metadata !"olt", <2 x i1> %mask, i32 %length)
  %half = call <2 x half> @llvm.fptrunc.round.v2f16.v2f32(<2 x float> %sum, metadata !"round.tonearest")
  ret <2 x float> %sum
}

define i32 @variadic(ptr %list) !dbg !6 {
  %next = va_arg ptr %list, i32, !dbg !7
  store <2 x i8> splat (i8 3), ptr %list, align 2, !nontemporal !5
  store i40 222, ptr @first, align 4
  ret i32 %next
}

define i32 @jump(ptr %target) {
entry:
  indirectbr ptr %target, [label %only]
only:
  ret i32 1
}

declare <2 x float> @llvm.vp.fadd.v2f32(<2 x float>, <2 x float>, <2 x i1>, i32)
declare <2 x i1> @llvm.vp.fcmp.v2f32(<2 x float>, <2 x float>, metadata, <2 x i1>, i32)
declare <2 x half> @llvm.fptrunc.round.v2f16.v2f32(<2 x float>, metadata)

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "host.c", directory: "/source")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "resolver", file: !1, type: !8, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocation(line: 2, column: 3, scope: !3)
!5 = !{i32 1}
!6 = distinct !DISubprogram(name: "variadic", file: !1, type: !8, spFlags: DISPFlagDefinition, unit: !0)
!7 = !DILocation(line: 7, column: 5, scope: !6)
!8 = !DISubroutineType(types: !{})
