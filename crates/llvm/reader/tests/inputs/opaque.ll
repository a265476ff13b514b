; opaque.bc is this file through `llvm-as` of LLVM 22.
target triple = "spirv64-unknown-unknown"

%pair = type { i24, <3 x float> }
%packed = type <{ i8, i64 }>

define spir_kernel void @kernel(ptr addrspace(1) noalias align 16 captures(none) %out, i32 %n,
    target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) %image, ptr byval(%pair) %pair) #0 !reqd_work_group_size !0 !dbg !4 {
entry:
  %slots = alloca [4 x %packed], align 32
  %wide = zext i32 %n to i128, !dbg !7
    #dbg_value(i32 %n, !8, !DIExpression(), !7)
  %product = mul nuw nsw i128 %wide, -170141183460469231731687303715884105727
  switch i32 %n, label %"the end" [ i32 1, label %loop
                                    i32 -2, label %loop ]

loop:
  %sum = phi <2 x double> [ splat (double 1.5), %entry ], [ splat (double 1.5), %entry ], [ %next, %loop ]
  %next = fadd nnan arcp <2 x double> %sum, <double 0x7FF0000000000000, double poison>
  %turned = shufflevector <2 x double> %next, <2 x double> zeroinitializer, <3 x i32> <i32 1, i32 poison, i32 3>
  %lane = extractelement <3 x double> %turned, i32 %n
  %with = insertelement <2 x double> %sum, double %lane, i64 0
  %negated = fneg double %lane
  %again = fcmp ult double %negated, -2.5e-3
  br i1 %again, label %loop, label %"the end"

"the end":
  %member = getelementptr inbounds [4 x %packed], ptr %slots, i64 0, i32 %n, i32 1
  %old = atomicrmw volatile umax ptr addrspace(1) %out, i32 %n syncscope("workgroup") acquire
  %swapped = cmpxchg ptr addrspace(1) %out, i32 %old, i32 7 acq_rel monotonic
  %succeeded = extractvalue { i32, i1 } %swapped, 1
  %changed = insertvalue { i32, i1 } %swapped, i32 3, 0
  %chosen = select i1 %succeeded, half 0xH3C00, half undef
  %frozen = freeze half %chosen
  fence syncscope("singlethread") seq_cst
  %seen = load atomic i64, ptr %member monotonic, align 8
  store volatile i64 %seen, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @same, i64 8), align 4, !nontemporal !1
  %turns = tail call i32 @llvm.fshl.i32(i32 %n, i32 %old, i32 5)
  %printed = call spir_func i32 (ptr addrspace(2), ...) @printf(ptr addrspace(2) @text, i32 %turns, float 0x3FB99999A0000000)
  ret void
}

@same = internal alias %pair, ptr addrspace(1) @table
@text = private unnamed_addr addrspace(2) constant [4 x i8] c"%d\0A\00"
@table = hidden addrspace(1) global %pair { i24 -1, <3 x float> <float 1.0, float -0.0, float 0x7FF8000000000000> }, align 64
@address = addrspace(1) global i64 ptrtoint (ptr addrspace(1) @table to i64)
@shared = external addrspace(3) global [0 x i32]

declare spir_func signext i32 @printf(ptr addrspace(2) readonly, ...)
declare i32 @llvm.fshl.i32(i32, i32, i32)

attributes #0 = { noinline nounwind "uniform-work-group-size"="true" }

!llvm.dbg.cu = !{!2}
!llvm.module.flags = !{!9}
!0 = !{i32 8, i32 4, i32 1}
!1 = !{i32 1}
!2 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !3, emissionKind: FullDebug)
!3 = !DIFile(filename: "kernel.cl", directory: "/source")
!4 = distinct !DISubprogram(name: "kernel", file: !3, line: 1, type: !5, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !2)
!5 = !DISubroutineType(types: !{null})
!6 = distinct !DILexicalBlock(scope: !4, file: !3, line: 2)
!7 = !DILocation(line: 3, column: 9, scope: !6)
!8 = !DILocalVariable(name: "n", scope: !6, file: !3)
!9 = !{i32 2, !"Debug Info Version", i32 3}
