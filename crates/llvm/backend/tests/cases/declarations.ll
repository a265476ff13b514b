; Modes, attributes and flags.
; HAS: OpMemoryModel Physical32 OpenCL
; HAS: LocalSize 8 4 1
; HAS: FuncParamAttr NoAlias
; HAS: Alignment 16
; HAS: FPFastMathMode NotNaN|NSZ
; HAS: NoSignedWrap
; HAS: Version: 1.4
; HAS: Restrict
target triple = "spir"
define spir_kernel void @k(ptr addrspace(1) noalias align 16 %p, float %x, i32 %n) !reqd_work_group_size !{i32 8, i32 4, i32 1} {
  fmul nnan nsz float %x, %x
  add nsw i32 %n, %n
  alloca i8, !spirv.Decorations !{!{i32 19}}
  ret void
}
; ---
; A triple fixes the version, and what is optional gives way to it.
; HAS: Version: 1.2
; LACKS: NoSignedWrap
target triple = "spirv64v1.2-unknown-unknown"
define spir_kernel void @k(i32 %n) {
  add nsw i32 %n, %n
  ret void
}
; ---
; A kernel can also be called.
; RUN: => 4
; HAS: "inner"
define spir_kernel void @outer(ptr addrspace(1) %out) {
  call spir_kernel void @inner(ptr addrspace(1) %out)
  ret void
}
define spir_kernel void @inner(ptr addrspace(1) %out) {
  store i64 4, ptr addrspace(1) %out
  ret void
}
; ---
; Debug locations become lines.
; HAS: OpString "/source/k.cl"
; HAS: OpLine
define spir_kernel void @k() {
  ret void, !dbg !DILocation(line: 3, column: 1, scope: !0)
}
!0 = distinct !DISubprogram(name: "k", file: !DIFile(filename: "k.cl", directory: "/source"))
; ---
; SPIR-V computes with no `bfloat`, so it is widened first.
; EXTENSIONS: +SPV_KHR_bfloat16
; HAS: OpFAdd %float
define bfloat @f(bfloat %x) {
  %sum = fadd bfloat %x, %x
  ret bfloat %sum
}
; ---
; So it is for the functions that have two results.
; EXTENSIONS: +SPV_KHR_bfloat16
; HAS: frexp
; HAS: OpFConvert %v2float
define void @f(bfloat %x, <2 x bfloat> %y) {
  call { bfloat, i32 } @llvm.frexp(bfloat %x)
  call { <2 x bfloat>, <2 x bfloat> } @llvm.modf(<2 x bfloat> %y)
  call { bfloat, bfloat } @llvm.sincos(bfloat %x)
  call { bfloat, bfloat } @llvm.sincospi(bfloat %x)
  ret void
}
; ---
; Only the parameters of a kernel keep their names, also when its body moves. Those in metadata come first.
; HAS: OpName %first "first"
; HAS: OpName %stated "stated"
; LACKS: "inner"
; LACKS: "spelled"
define spir_kernel void @k(i32 %0, i32 %first) {
  call void @helper(i32 %first)
  ret void
}
define void @helper(i32 %inner) {
  ret void
}
define spir_kernel void @other(i32 %spelled) !kernel_arg_name !{!"stated"} {
  call spir_kernel void @k(i32 0, i32 %spelled)
  ret void
}
