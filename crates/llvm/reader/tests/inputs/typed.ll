; typed.bc is this file through `clang -c -emit-llvm -Xclang -no-opaque-pointers` of LLVM 15.
target triple = "spir64"

%node = type { %node addrspace(1)*, [2 x i16] }
%opencl.image2d_ro_t = type opaque

@last = addrspace(1) global %node { %node addrspace(1)* null, [2 x i16] [i16 1, i16 -1] }
@second = addrspace(1) global i16 addrspace(1)* getelementptr inbounds (%node, %node addrspace(1)* @last, i64 0, i32 1, i64 1)

define spir_kernel void @walk(%node addrspace(1)* nocapture %0, %opencl.image2d_ro_t addrspace(1)* %1) {
  %3 = getelementptr %node, %node addrspace(1)* %0, i64 0, i32 0
  %4 = load %node addrspace(1)*, %node addrspace(1)* addrspace(1)* %3, align 8
  %5 = bitcast %node addrspace(1)* %4 to i8 addrspace(1)*
  call void @llvm.memset.p1i8.i64(i8 addrspace(1)* align 4 %5, i8 0, i64 12, i1 false)
  %6 = icmp eq %node addrspace(1)* %4, @last
  br i1 %6, label %7, label %8

7:
  unreachable

8:
  ret void
}

declare void @llvm.memset.p1i8.i64(i8 addrspace(1)*, i8, i64, i1)
