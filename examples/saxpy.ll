; y[i] = a * x[i] + y[i], for each work-item i below n.
;
;     spiracle compile examples/saxpy.ll -o saxpy.spv

target triple = "spirv64-unknown-unknown"

declare spir_func i64 @_Z13get_global_idj(i32)
declare float @llvm.fmuladd.f32(float, float, float)

define spir_kernel void @saxpy(i64 %n, float %a, ptr addrspace(1) noalias readonly %x, ptr addrspace(1) noalias %y) {
entry:
  %i = call spir_func i64 @_Z13get_global_idj(i32 0)
  %is_inside = icmp ult i64 %i, %n
  br i1 %is_inside, label %update, label %done

update:
  %x.address = getelementptr inbounds float, ptr addrspace(1) %x, i64 %i
  %y.address = getelementptr inbounds float, ptr addrspace(1) %y, i64 %i
  %x.i = load float, ptr addrspace(1) %x.address, align 4
  %y.i = load float, ptr addrspace(1) %y.address, align 4
  %sum = call float @llvm.fmuladd.f32(float %a, float %x.i, float %y.i)
  store float %sum, ptr addrspace(1) %y.address, align 4
  br label %done

done:
  ret void
}
