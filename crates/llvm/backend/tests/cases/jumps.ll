; A computed goto, through a table, with a destination that is listed twice
; RUN: 0 => 30
; RUN: 1 => 10
; RUN: 2 => 20
@table = private constant [3 x ptr] [ptr blockaddress(@k, %done), ptr blockaddress(@k, %a), ptr blockaddress(@k, %b)]
define spir_kernel void @k(ptr addrspace(1) %out, i64 %index) {
entry:
  %slot = getelementptr ptr, ptr @table, i64 %index
  %target = load ptr, ptr %slot
  indirectbr ptr %target, [label %a, label %done, label %b, label %done]
a:
  br label %done
b:
  br label %done
done:
  %result = phi i64 [ 10, %a ], [ 20, %b ], [ 30, %entry ], [ 30, %entry ]
  store i64 %result, ptr addrspace(1) %out
  ret void
}
