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
