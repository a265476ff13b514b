; Barriers, races, atomics and the operations of groups.
target triple = "spirv64"

; BOTH: --entry reverse --local-size 4 --arg i32:1,2,3,4 --arg i32x4:0 --arg i32:1 => arg0 io = [4, 3, 2, 1]
; RUN: --target-env vulkan1.3 --kernel reverse --entry reverse --local-size 4 --arg i32:1,2,3,4 --arg i32x4:0 --arg i32:1 => arg0 io = [4, 3, 2, 1]
define spir_kernel void @reverse(ptr addrspace(1) %io, ptr addrspace(3) %tile, i32 %fences) {
  %i = call i64 @_Z12get_local_idj(i32 0)
  %own = getelementptr i32, ptr addrspace(1) %io, i64 %i
  %given = load i32, ptr addrspace(1) %own
  %mine = getelementptr i32, ptr addrspace(3) %tile, i64 %i
  ; The first subgroup reads what is not yet written, but the race is the cause.
  ; FAULT: --entry reverse --local-size 4 --subgroup-size 2 --arg i32x4:1 --arg i32x4:0 --arg i32:0 => data race: invocation 2 writes byte 8 of `tile` (argument 1)
  store i32 %given, ptr addrspace(3) %mine
  switch i32 %fences, label %read [ i32 1, label %local  i32 2, label %global ]
local:
  call void @_Z7barrierj(i32 1)
  br label %read
global:
  call void @_Z7barrierj(i32 2)
  br label %read
read:
  %j = sub i64 3, %i
  %theirs = getelementptr i32, ptr addrspace(3) %tile, i64 %j
  ; FAULT: --entry reverse --local-size 4 --arg i32x4:1 --arg i32x4:0 --arg i32:2 => invocation 3 writes it here, with no barrier
  %value = load i32, ptr addrspace(3) %theirs
  ; FAULT: --entry reverse --local-size 3 --arg i32x4:1 --arg i32x4:0 --arg i32:1 => uninitialized
  store i32 %value, ptr addrspace(1) %own
  ret void
}

; Writes of one value are no race.
; RUN: --entry flag --groups 3 --local-size 40 --arg i32:0 --arg i64:1000 => arg0 out = [1]
define spir_kernel void @flag(ptr addrspace(1) %out, i64 %alike) {
  %i = call i64 @_Z13get_global_idj(i32 0)
  %is_alike = icmp ult i64 %i, %alike
  %value = select i1 %is_alike, i32 1, i32 2
  ; FAULT: --entry flag --groups 3 --local-size 40 --arg i32:0 --arg i64:80 => nothing orders two groups
  store i32 %value, ptr addrspace(1) %out
  ret void
}

; The last group to arrive reads what the first wrote, which a fence must have released.
; RUN: --entry last --groups 4 --arg i32:0,0,0 --arg i32:1 => arg0 counter = [4, 7, 7]
define spir_kernel void @last(ptr addrspace(1) %counter, i32 %is_fenced) {
  %data = getelementptr i32, ptr addrspace(1) %counter, i32 1
  %copy = getelementptr i32, ptr addrspace(1) %counter, i32 2
  %i = call i64 @_Z13get_global_idj(i32 0)
  switch i64 %i, label %count [ i64 0, label %write ]
write:
  store i32 7, ptr addrspace(1) %data
  switch i32 %is_fenced, label %fence [ i32 0, label %count ]
fence:
  fence release
  br label %count
count:
  %before = atomicrmw add ptr addrspace(1) %counter, i32 1 acquire
  switch i32 %before, label %done [ i32 3, label %read ]
read:
  ; FAULT: --entry last --groups 4 --arg i32:0,0,0 --arg i32:0 => data race
  %value = load i32, ptr addrspace(1) %data
  store i32 %value, ptr addrspace(1) %copy
  br label %done
done:
  ret void
}

; The first invocation's own atomic does not stand in for its plain write.
; RUN: --entry clear --local-size 4 --arg i32:9 --arg i32:2 => arg0 counter = [4]
define spir_kernel void @clear(ptr addrspace(1) %counter, i32 %fences) {
  %i = call i64 @_Z12get_local_idj(i32 0)
  switch i64 %i, label %meet [ i64 0, label %write ]
write:
  store i32 0, ptr addrspace(1) %counter
  br label %meet
meet:
  switch i32 %fences, label %wait [ i32 0, label %count ]
wait:
  call void @_Z7barrierj(i32 2)
  br label %count
count:
  ; FAULT: --entry clear --local-size 4 --arg i32:9 --arg i32:0 => data race: invocation 1 atomically writes
  %before = atomicrmw add ptr addrspace(1) %counter, i32 1 monotonic
  ret void
}

; An atomic in one group's own memory tells another group nothing.
; RUN: --entry apart --arg i32:5 --arg i32:0 => arg0 total = [6]
define spir_kernel void @apart(ptr addrspace(1) %total, ptr addrspace(3) %flag) {
  store atomic i32 0, ptr addrspace(3) %flag seq_cst, align 4
  ; FAULT: --entry apart --groups 2 --arg i32:5 --arg i32:0 => nothing orders two groups
  %old = load i32, ptr addrspace(1) %total
  %new = add i32 %old, 1
  store i32 %new, ptr addrspace(1) %total
  %before = atomicrmw add ptr addrspace(3) %flag, i32 1 seq_cst
  ret void
}

define spir_kernel void @compare(ptr addrspace(3) %cell) {
  ; FAULT: --entry compare --arg i32:0 => uninitialized value of `cell` decides a branch
  %pair = cmpxchg ptr addrspace(3) %cell, i32 0, i32 1 monotonic monotonic
  ret void
}

; BOTH: --entry histogram --groups 500 --local-size 8 --arg i32:0,0,0 => arg0 bins = [1334, 1333, 1333]
define spir_kernel void @histogram(ptr addrspace(1) %bins) {
  %i = call i64 @_Z13get_global_idj(i32 0)
  %bin = urem i64 %i, 3
  %at = getelementptr i32, ptr addrspace(1) %bins, i64 %bin
  %before = atomicrmw add ptr addrspace(1) %at, i32 1 monotonic
  ret void
}

; Threads put atomics off, which must change neither their order nor what a plain access sees.
; RUN: --entry latest --groups 5000 --arg i32:0,0 --arg i64:-1 => arg0 cell = [4999, 0]
; RUN: --entry latest --groups 5000 --arg i32:0,0 --arg i64:3000 --no-checks => arg0 cell = [4999, 3000]
define spir_kernel void @latest(ptr addrspace(1) %cell, i64 %reader) {
  %i = call i64 @_Z13get_global_idj(i32 0)
  %own = trunc i64 %i to i32
  %before = atomicrmw xchg ptr addrspace(1) %cell, i32 %own monotonic
  %reads = icmp eq i64 %i, %reader
  br i1 %reads, label %read, label %done
read:
  ; FAULT: --entry latest --groups 5000 --arg i32:0,0 --arg i64:3000 => atomically writes it here
  %seen = load i32, ptr addrspace(1) %cell
  %copy = getelementptr i32, ptr addrspace(1) %cell, i32 1
  store i32 %seen, ptr addrspace(1) %copy
  br label %done
done:
  ret void
}

; A subgroup may wait for a later one.
; RUN: --entry wait --local-size 2 --subgroup-size 1 --arg i32:0 => arg0 flag = [1]
define spir_kernel void @wait(ptr addrspace(1) %flag) {
  %i = call i64 @_Z12get_local_idj(i32 0)
  switch i64 %i, label %set [ i64 0, label %spin ]
spin:
  %seen = load atomic i32, ptr addrspace(1) %flag monotonic, align 4
  switch i32 %seen, label %done [ i32 0, label %spin ]
set:
  %old = cmpxchg ptr addrspace(1) %flag, i32 0, i32 1 monotonic monotonic
  br label %done
done:
  ret void
}

define spir_kernel void @some(i64 %reaching) {
  %i = call i64 @_Z12get_local_idj(i32 0)
  %reaches = icmp ult i64 %i, %reaching
  br i1 %reaches, label %wait, label %done
wait:
  ; FAULT: --entry some --local-size 64 --arg i64:5 => barrier that only some of the group reach: invocation 0 does, but not invocation 5
  ; FAULT: --entry some --local-size 64 --arg i64:32 => but not invocation 32
  call void @_Z7barrierj(i32 1)
  br label %done
done:
  ret void
}

; The subgroup that misses the barrier runs into a race, and the report shows the barrier too.
define spir_kernel void @missed(ptr addrspace(1) %cell) {
  %i = call i64 @_Z12get_local_idj(i32 0)
  switch i64 %i, label %read [ i64 0, label %write ]
write:
  store i32 1, ptr addrspace(1) %cell
  call void @_Z7barrierj(i32 2)
  br label %read
read:
  ; FAULT: --entry missed --local-size 2 --subgroup-size 1 --arg i32:0 => note: barrier that only some of the group reach
  %value = load volatile i32, ptr addrspace(1) %cell
  ret void
}

; Lanes that go round a loop by different edges meet again, though no merge block says so.
; RUN: --entry meet --local-size 4 --arg i32x4:0 => arg0 out = [12, 12, 12, 12]
define spir_kernel void @meet(ptr addrspace(1) %out) {
entry:
  %i = call i64 @_Z12get_local_idj(i32 0)
  %is_odd = trunc i64 %i to i1
  br label %head
head:
  %total = phi i32 [ 0, %entry ], [ %sum, %odd ], [ %sum, %even ]
  %present = call i32 @_Z20sub_group_reduce_addi(i32 1)
  %sum = add i32 %total, %present
  %again = icmp ult i32 %sum, 10
  br i1 %is_odd, label %odd, label %even
done:
  %at = getelementptr i32, ptr addrspace(1) %out, i64 %i
  store i32 %sum, ptr addrspace(1) %at
  ret void
odd:
  br i1 %again, label %head, label %done
even:
  br i1 %again, label %head, label %done
}

; RUN: --entry scan --local-size 5 --subgroup-size 2 --arg i32:1,2,3,4,5 --arg i32x5:0 => arg0 io = [5, 9, 12, 14, 15]
define spir_kernel void @scan(ptr addrspace(1) %io, ptr addrspace(3) %tile) {
  %events = alloca target("spirv.Event")
  %event = call target("spirv.Event") @_Z21async_work_group_copyPU3AS3iPU3AS1Kim9ocl_event(ptr addrspace(3) %tile, ptr addrspace(1) %io, i64 5, target("spirv.Event") zeroinitializer)
  store target("spirv.Event") %event, ptr %events
  call void @_Z17wait_group_eventsiP9ocl_event(i32 1, ptr %events)
  %i = call i64 @_Z12get_local_idj(i32 0)
  %j = sub i64 4, %i
  %theirs = getelementptr i32, ptr addrspace(3) %tile, i64 %j
  %value = load i32, ptr addrspace(3) %theirs
  %sum = call i32 @_Z29work_group_scan_inclusive_addi(i32 %value)
  %own = getelementptr i32, ptr addrspace(1) %io, i64 %i
  store i32 %sum, ptr addrspace(1) %own
  ret void
}

declare i64 @_Z12get_local_idj(i32)
declare i64 @_Z13get_global_idj(i32)
declare void @_Z7barrierj(i32)
declare i32 @_Z20sub_group_reduce_addi(i32)
declare i32 @_Z29work_group_scan_inclusive_addi(i32)
declare target("spirv.Event") @_Z21async_work_group_copyPU3AS3iPU3AS1Kim9ocl_event(ptr addrspace(3), ptr addrspace(1), i64, target("spirv.Event"))
declare void @_Z17wait_group_eventsiP9ocl_event(i32, ptr)
