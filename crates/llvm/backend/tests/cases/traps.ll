; A trap two calls deep ends the invocation, and a result still comes back where there is none.
; RUN: 1 => 10 11
; RUN: 5 => 0xaaaaaaaaaaaaaaaa 0xaaaaaaaaaaaaaaaa
define internal void @check(i64 %i) {
  %ok = icmp ult i64 %i, 2
  br i1 %ok, label %fine, label %fail
fail:
  call void @llvm.trap()
  unreachable
fine:
  ret void
}
define i64 @scaled(i64 %i) {
  call void @check(i64 %i)
  %r = mul i64 %i, 10
  ret i64 %r
}
define spir_kernel void @k(ptr addrspace(1) %out, i64 %i) {
  %r = call i64 @scaled(i64 %i)
  store i64 %r, ptr addrspace(1) %out
  %next = getelementptr i64, ptr addrspace(1) %out, i64 1
  store i64 11, ptr addrspace(1) %next
  ret void
}
; ---
; An exported function that may trap keeps its signature.
; HAS: %scaled = OpFunction %ulong
; HAS: "scaled" Export
define i64 @scaled(i64 %i) {
  call void @llvm.trap()
  ret i64 %i
}
define spir_kernel void @k() {
  call i64 @scaled(i64 1)
  ret void
}
; ---
; Every way to say that it does not return: a bare trap, `noreturn`, a call before `unreachable`, and `loop {}`.
; RUN: 0 => 1
; RUN: 1 => 1
; RUN: 2 => 1
; RUN: 3 => 1
; RUN: 4 => 2
; LACKS: " Import
declare void @panic(ptr) noreturn
declare void @assertion_failed()
define internal void @fail(i64 %way) {
entry:
  switch i64 %way, label %end [ i64 0, label %a  i64 1, label %b  i64 2, label %c  i64 3, label %d ]
a:
  call void @llvm.ubsantrap(i8 0)
  br label %end
b:
  call void @panic(ptr null)
  br label %end
c:
  call void @assertion_failed()
  unreachable
d:
  br label %d
end:
  %unused = phi i64 [ 0, %entry ], [ 1, %a ], [ 2, %b ]
  ret void
}
define spir_kernel void @k(ptr addrspace(1) %out, i64 %way) {
  store i64 1, ptr addrspace(1) %out
  call void @fail(i64 %way)
  store i64 2, ptr addrspace(1) %out
  ret void
}
; ---
; A panic handler that formats its message through a vtable is only a trap. Its caller is kept whole.
; KERNEL: k
; RUN: 0 => 2
; RUN: 1 => 3
; WARNING: only the trap is kept of `panic`
@writer = internal constant ptr @write
define internal void @write() {
  ret void
}
define internal void @format(ptr %vtable) {
  %method = load ptr, ptr %vtable
  call void %method()
  ret void
}
define internal void @panic() noreturn {
  call void @format(ptr @writer)
  call void @llvm.trap()
  unreachable
}
define internal void @fail(ptr %out) noreturn {
  store i64 3, ptr %out
  call void @panic()
  unreachable
}
define void @k(ptr %out, i1 %is_bad) {
  br i1 %is_bad, label %bad, label %good
bad:
  call void @fail(ptr %out)
  unreachable
good:
  store i64 2, ptr %out
  ret void
}
