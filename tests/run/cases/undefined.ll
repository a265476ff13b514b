; Values that are uninitialized or undefined, and loops that do not end.
target triple = "spirv64"
%Padded = type { i8, i32 }

; Only the components and bits that are used count, and a select or a false `and` hides the rest.
; RUN: --entry partly --arg i32x3:0 --arg i32:0 => arg0 out = [7, 5, 9]
define spir_kernel void @partly(ptr addrspace(1) %out, i32 %which) {
  %cells = alloca [2 x i32]
  store i32 7, ptr %cells
  %vector = load <2 x i32>, ptr %cells, align 4
  %unset = extractelement <2 x i32> %vector, i32 1
  %cleared = and i32 %unset, -256
  %low = or i32 %cleared, 5
  %byte = and i32 %low, 255
  %doubt = icmp eq i32 %unset, 0
  %is_second = icmp eq i32 %which, 2
  %both = and i1 %doubt, %is_second
  %chosen = select i1 %both, i32 %unset, i32 9
  %first = extractelement <2 x i32> %vector, i32 %which
  ; FAULT: --entry partly --arg i32x3:0 --arg i32:1 => uninitialized value of a variable reaches `out` (argument 0)
  store i32 %first, ptr addrspace(1) %out
  %second = getelementptr i32, ptr addrspace(1) %out, i32 1
  store i32 %byte, ptr addrspace(1) %second
  %third = getelementptr i32, ptr addrspace(1) %out, i32 2
  store i32 %chosen, ptr addrspace(1) %third
  ret void
}

; Padding may be copied to a buffer, but a member may not.
; RUN: --entry padded --arg u8x8:9 --arg i32:1 => arg0 out = [1, 0, 0, 0, 2, 0, 0, 0]
define spir_kernel void @padded(ptr addrspace(1) %out, i32 %is_whole) {
  %record = alloca %Padded
  store i8 1, ptr %record
  %fills = icmp ne i32 %is_whole, 0
  br i1 %fills, label %fill, label %copy
fill:
  %member = getelementptr %Padded, ptr %record, i32 0, i32 1
  store i32 2, ptr %member
  br label %copy
copy:
  ; FAULT: --entry padded --arg u8x8:9 --arg i32:0 => uninitialized
  call void @llvm.memcpy.p1.p0.i64(ptr addrspace(1) %out, ptr %record, i64 8, i1 false)
  ret void
}

define spir_kernel void @named(ptr addrspace(1) %out) !dbg !2 {
  %index = alloca i32
    #dbg_declare(ptr %index, !3, !DIExpression(), !4)
  %i = load i32, ptr %index
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %i
  ; REFUSED: --entry named --arg i32:0 => named.cl:7:3: error: uninitialized value of `index` decides an address
  store i32 1, ptr addrspace(1) %at, !dbg !4
  ret void
}

; RUN: --entry results --arg i32:0 --arg i32:2 --arg f32:1e30 --arg i32:40 => arg0 out = [4]
define spir_kernel void @results(ptr addrspace(1) %out, i32 %divisor, float %number, i32 %distance) {
  ; FAULT: --entry results --arg i32:0 --arg i32:0 --arg f32:0 --arg i32:0 => division by zero
  %quotient = udiv i32 8, %divisor
  %converted = fptosi float %number to i32
  %shifted = shl i32 %converted, %distance
  %is_plain = icmp eq i32 %divisor, 2
  %value = select i1 %is_plain, i32 %quotient, i32 %shifted
  ; FAULT: --entry results --arg i32:0 --arg i32:1 --arg f32:1 --arg i32:32 => (shift by the operand's width or more) decides a branch
  ; FAULT: --entry results --arg i32:0 --arg i32:1 --arg f32:1e30 --arg i32:0 => (conversion of a float
  switch i32 %value, label %done [ i32 1, label %never ]
never:
  ; FAULT: --entry results --arg i32:0 --arg i32:1 --arg f32:1 --arg i32:0 => unreachable
  unreachable
done:
  store i32 %value, ptr addrspace(1) %out
  ret void
}

; The outer loop is the one to blame, though most steps are the inner one's.
define spir_kernel void @forever() {
entry:
  br label %outer
outer:
  ; FAULT: --entry forever --max-steps 5000 --groups 3 => in invocation 0 of group 0
  ; FAULT: --entry forever --max-steps 5000 => this loop has not ended within the limit of 5000 steps
  br label %inner
inner:
  %i = phi i32 [ 0, %outer ], [ %next, %inner ]
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 50
  br i1 %again, label %inner, label %outer
}

; REFUSED: --entry hungry --local-size 64 --max-memory 1000000 => needs more than its limit of 1000000 bytes
define spir_kernel void @hungry() {
  %big = alloca [100000 x i8]
  store volatile i8 0, ptr %big
  ret void
}

; REFUSED: --entry lacking => cannot run `elsewhere`, which has no body
define spir_kernel void @lacking() {
  call void @elsewhere()
  ret void
}
declare void @elsewhere()

!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1)
!1 = !DIFile(filename: "named.cl", directory: "")
!2 = distinct !DISubprogram(name: "named", file: !1, unit: !0)
!3 = !DILocalVariable(name: "index", scope: !2)
!4 = !DILocation(line: 7, column: 3, scope: !2)
