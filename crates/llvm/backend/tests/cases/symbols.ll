; Aliases keep their names, also those of aliases and of kernels, and a hidden function is exported.
; RUN: => 8
; HAS: "twice" Export
; HAS: "double" Export
; HAS: "doubled" Export
; HAS: OpEntryPoint Kernel %other "other"
; HAS: OpExecutionMode %other LocalSize 4 1 1
; HAS: "counter" Export
@double = alias i64 (i64), ptr @twice
@doubled = weak_odr alias i64 (i64), ptr @double
@other = alias void (ptr addrspace(1)), ptr @k
@storage = internal addrspace(1) global i64 2
@counter = alias i64, ptr addrspace(1) @storage
define hidden i64 @twice(i64 %x) {
  %sum = add i64 %x, %x
  ret i64 %sum
}
define spir_kernel void @k(ptr addrspace(1) %out) !reqd_work_group_size !{i32 4, i32 1, i32 1} {
  %x = load i64, ptr addrspace(1) @counter
  %a = call i64 @double(i64 %x)
  %b = call i64 @doubled(i64 %a)
  store i64 %b, ptr addrspace(1) %out
  ret void
}
; ---
; An alias of an alias takes no function's address.
; HAS: "third" Export
@second = alias void (), ptr @first
@third = alias void (), ptr @second
define void @first() {
  ret void
}
; ---
; An alias can be the kernel.
; KERNEL: entry
; RUN: => 3
@entry = internal alias void (ptr), ptr @f
define internal void @f(ptr %out) {
  store i64 3, ptr %out
  ret void
}
; ---
; A variable has one name.
; HAS: "first" Export
; WARNING: `second`: this alias is not exported
@first = addrspace(1) global i64 2
@second = alias i64, ptr addrspace(1) @first
; ---
; What is available externally is imported.
; HAS: "count" Import
; HAS: "step" Import
@count = available_externally addrspace(1) global i32 5
define available_externally i32 @step() {
  ret i32 1
}
define spir_kernel void @k() {
  %x = call i32 @step()
  store i32 %x, ptr addrspace(1) @count
  ret void
}
; ---
; The host runs constructors and destructors that are kernels.
; HAS: OpExecutionMode %up Initializer
; HAS: OpExecutionMode %down Finalizer
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @up, ptr null }]
@llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @down, ptr null }]
define internal spir_kernel void @up() {
  ret void
}
define internal spir_kernel void @down() {
  ret void
}
; ---
; Another constructor is dropped, unless a kernel sees what it sets up.
; KERNEL: k
@unseen = global i64 0
; ERROR: in global `seen`: a constructor sets it up
@seen = global i64 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @up, ptr null }]
define internal void @up() {
  store i64 1, ptr @unseen
  store i64 1, ptr @seen
  ret void
}
define void @k(ptr %out) {
  %x = load i64, ptr @seen
  store i64 %x, ptr %out
  ret void
}
; ---
; Only a kernel that reaches strict arithmetic forbids contraction.
; HAS: OpExecutionMode %strict ContractionOff
; LACKS: OpExecutionMode %relaxed
define internal float @square(float %x) {
  %y = fmul float %x, %x
  ret float %y
}
define spir_kernel void @strict(float %x) {
  call float @square(float %x)
  ret void
}
define spir_kernel void @relaxed(float %x) {
  fmul contract float %x, %x
  ret void
}
