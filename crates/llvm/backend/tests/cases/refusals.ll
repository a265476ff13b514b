; A reserved name is never a silent import.
declare void @__spirv_NoSuchThing()
define void @f() {
  ; ERROR: in function `f`: the builtin `__spirv_NoSuchThing` is not supported
  call void @__spirv_NoSuchThing()
  ret void
}
; ---
; Nor is an unknown intrinsic.
define void @f() {
  ; ERROR: in function `f`: the builtin `llvm.x86.sse2.pause` is not supported
  call void @llvm.x86.sse2.pause()
  ret void
}
; ---
; An extension must be allowed.
declare i32 @_Z23intel_sub_group_shufflejj(i32, i32)
define void @f() {
  ; ERROR: in function `f`: OpSubgroupShuffleINTEL needs the extension SPV_INTEL_subgroups
  call i32 @_Z23intel_sub_group_shufflejj(i32 1, i32 2)
  ret void
}
; ---
; A checked cast has three targets.
declare ptr addrspace(2) @__to_global(ptr addrspace(4))
define void @f(ptr addrspace(4) %p) {
  ; ERROR: only CrossWorkgroup, Workgroup and Function are allowed
  call ptr addrspace(2) @__to_global(ptr addrspace(4) %p)
  ret void
}
; ---
; An indirect call.
define void @f(ptr %callee) {
  ; ERROR: in function `f`: an indirect call needs the extension SPV_INTEL_function_pointers
  call void %callee()
  ret void
}
; ---
; A float that SPIR-V lacks.
define void @f(double %x) {
  ; ERROR: in function `f`: SPIR-V has no type `fp128`
  fpext double %x to fp128
  ret void
}
; ---
; Each turn of this loop needs memory of its own.
define void @f(i1 %again) {
entry:
  br label %loop
loop:
  %previous = phi ptr [ null, %entry ], [ %node, %loop ]
  ; ERROR: outlives a turn of its loop
  %node = alloca ptr
  store ptr %previous, ptr %node
  br i1 %again, label %loop, label %end
end:
  ret void
}
; ---
; The validator's errors point into the source too.
declare i32 @__spirv_IAdd(i32, float)
define void @f() {
  ; ERROR: in function `f`
  call i32 @__spirv_IAdd(i32 1, float 1.0)
  ret void
}
; ---
; A built-in variable is not in global memory, whatever its address space says.
@__spirv_BuiltInWorkgroupId = external addrspace(1) constant <3 x i64>
declare void @g(ptr addrspace(1))
define void @f() {
  ; ERROR: in function `f`: SPIR-V cannot cast a pointer from Function to CrossWorkgroup storage
  call void @g(ptr addrspace(1) @__spirv_BuiltInWorkgroupId)
  ret void
}
