; The mangled name chooses between signed and unsigned.
; HAS: OpAtomicUMin
; HAS: s_clamp
; HAS: u_hadd
; HAS: OpSatConvertSToU
; HAS: FPRoundingMode RTP
; LACKS: " Import
declare i32 @_Z25atomic_fetch_min_explicitPU3AS4VU7_Atomicjj12memory_order(ptr addrspace(4), i32, i32)
declare <2 x i32> @_Z5clampDv2_iii(<2 x i32>, i32, i32)
declare i32 @_Z4haddjj(i32, i32)
declare i8 @_Z17convert_uchar_sati(i32)
declare float @_Z17convert_float_rtpi(i32)
define spir_kernel void @k(ptr addrspace(4) %p, i32 %x, <2 x i32> %v) {
  call i32 @_Z25atomic_fetch_min_explicitPU3AS4VU7_Atomicjj12memory_order(ptr addrspace(4) %p, i32 %x, i32 2)
  call <2 x i32> @_Z5clampDv2_iii(<2 x i32> %v, i32 0, i32 %x)
  call i32 @_Z4haddjj(i32 %x, i32 %x)
  call i8 @_Z17convert_uchar_sati(i32 %x)
  call float @_Z17convert_float_rtpi(i32 %x)
  ret void
}
; ---
; A builtin's name with another arity is an import, as is any other declaration.
; HAS: LinkageAttributes "_Z3sinff" Import
; HAS: LinkageAttributes "helper" Import
; HAS: LinkageAttributes "f" Export
declare float @_Z3sinff(float, float)
declare void @helper()
define void @f(float %x) {
  call float @_Z3sinff(float %x, float %x)
  call void @helper()
  ret void
}
; ---
; Work-items, by OpenCL's names, by SPIR-V's and as variables.
; HAS: BuiltIn GlobalInvocationId
; HAS: BuiltIn WorkgroupId
; HAS: BuiltIn LocalInvocationId
; HAS: OpControlBarrier %uint_2 %uint_2 %uint_272
@__spirv_BuiltInLocalInvocationId = external addrspace(1) constant <3 x i64>
declare i64 @_Z13get_global_idj(i32)
declare i64 @_Z21__spirv_WorkgroupId_yv()
declare void @_Z7barrierj(i32)
define spir_kernel void @k(i32 %dimension) {
  call i64 @_Z13get_global_idj(i32 %dimension)
  call i64 @_Z21__spirv_WorkgroupId_yv()
  load i64, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @__spirv_BuiltInLocalInvocationId, i64 8)
  call void @_Z7barrierj(i32 1)
  ret void
}
; ---
; Casts from the generic address space.
; HAS: OpGenericCastToPtrExplicit %_ptr_Workgroup_uchar
; HAS: OpGenericCastToPtrExplicit %_ptr_Function_uchar
; HAS: OpGenericCastToPtr %_ptr_CrossWorkgroup_uchar
declare ptr addrspace(3) @__to_local(ptr addrspace(4))
declare ptr @__spirv_GenericCastToPtrExplicit_ToPrivate(ptr addrspace(4), i32)
declare ptr addrspace(1) @__spirv_GenericCastToPtr_ToGlobal(ptr addrspace(4), i32)
define void @f(ptr addrspace(4) %p) {
  call ptr addrspace(3) @__to_local(ptr addrspace(4) %p)
  call ptr @__spirv_GenericCastToPtrExplicit_ToPrivate(ptr addrspace(4) %p, i32 7)
  call ptr addrspace(1) @__spirv_GenericCastToPtr_ToGlobal(ptr addrspace(4) %p, i32 5)
  ret void
}
; ---
; Before LLVM 17, only a mangled name says that a pointer is an image.
; HAS: OpTypeImage %void 3D 0 0 0 0 Unknown ReadOnly
; HAS: OpConstantSampler
; HAS: Grad
%image = type opaque
%sampler = type opaque
declare %sampler addrspace(2)* @__translate_sampler_initializer(i32)
declare <4 x float> @_Z11read_imagef14ocl_image3d_ro11ocl_samplerDv4_fS1_S1_(%image addrspace(1)*, %sampler addrspace(2)*, <4 x float>, <4 x float>, <4 x float>)
define spir_kernel void @k(%image addrspace(1)* %image, <4 x float> %v) {
  %sampler = call %sampler addrspace(2)* @__translate_sampler_initializer(i32 18)
  call <4 x float> @_Z11read_imagef14ocl_image3d_ro11ocl_samplerDv4_fS1_S1_(%image addrspace(1)* %image, %sampler addrspace(2)* %sampler, <4 x float> %v, <4 x float> %v, <4 x float> %v)
  ret void
}
; ---
; Without their extensions, dot products and bit fields are spelled out.
; RUN: 0xff0002ff 0x020001ff => 0xfffffdaafffffeff
; HAS: Version: 1.0
declare i32 @_Z20dot_4x8packed_su_intjj(i32, i32)
declare i32 @_Z15bitfield_insertjjjj(i32, i32, i32, i32)
define spir_kernel void @k(ptr addrspace(1) %out, i32 %x, i32 %y) {
  %dot = call i32 @_Z20dot_4x8packed_su_intjj(i32 %x, i32 %y)
  %low = sub i32 %dot, 2
  store i32 %low, ptr addrspace(1) %out
  %high = call i32 @_Z15bitfield_insertjjjj(i32 -86, i32 1, i32 8, i32 2)
  %next = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %high, ptr addrspace(1) %next
  ret void
}
; ---
; An extension is used where it is allowed, and only those in use are declared.
; EXTENSIONS: all
; HAS: OpExtension "SPV_INTEL_subgroups"
; HAS: OpExtension "SPV_EXT_relaxed_printf_string_address_space"
; HAS: OpSubgroupBlockPrefetchINTEL %p %uint_16
; HAS: OpAtomicFAddEXT
; LACKS: SPV_KHR_bit_instructions
declare i32 @_Z23intel_sub_group_shufflejj(i32, i32)
declare void @_Z34intel_sub_group_block_prefetch_ui4PU3AS1Kj(ptr addrspace(1))
declare i32 @_Z18__spirv_ocl_printfPU3AS1c(ptr addrspace(1))
define spir_kernel void @k(ptr addrspace(1) %p, ptr addrspace(1) %q) !kernel_arg_name !{!"p", !"q"} {
  load i32, ptr addrspace(1) %p
  call i32 @_Z23intel_sub_group_shufflejj(i32 1, i32 2)
  call void @_Z34intel_sub_group_block_prefetch_ui4PU3AS1Kj(ptr addrspace(1) %p)
  call i32 @_Z18__spirv_ocl_printfPU3AS1c(ptr addrspace(1) %q)
  atomicrmw fadd ptr addrspace(1) %q, float 1.0 monotonic
  ret void
}
; ---
; One built-in variable serves two widths.
; HAS: OpUConvert %v3uint
; HAS: cospi
@__spirv_BuiltInLocalInvocationId = external addrspace(7) global <3 x i32>
declare i64 @_Z12get_local_idj(i32)
define spir_kernel void @k(float %x) {
  call i64 @_Z12get_local_idj(i32 0)
  load <3 x i32>, ptr addrspace(7) @__spirv_BuiltInLocalInvocationId
  call { float, float } @llvm.sincospi.f32(float %x)
  ret void
}
; ---
; A user's function is no builtin for its name alone.
; HAS: "step" Import
; HAS: "_Z4stepii" Import
; HAS: "_Z6lengthRK3Ray" Import
; HAS: "_Z5crossDv2_fS_" Import
; HAS: "_Z3minfi" Import
; HAS: "_Z10atomic_addPU3AS1Vff" Import
; HAS: "_Z3maxIiET_S0_S0_" Import
; HAS: "_Z5fractfRf" Import
declare float @step(float, float)
declare i32 @_Z4stepii(i32, i32)
declare float @_Z6lengthRK3Ray(ptr)
declare float @_Z5crossDv2_fS_(<2 x float>, <2 x float>)
declare float @_Z3minfi(float, i32)
declare float @_Z10atomic_addPU3AS1Vff(ptr addrspace(1), float)
declare i32 @_Z3maxIiET_S0_S0_(i32, i32)
declare float @_Z5fractfRf(float, ptr)
define void @f(float %x, i32 %n, <2 x float> %v, ptr %p, ptr addrspace(1) %g) {
  call float @step(float %x, float %x)
  call i32 @_Z4stepii(i32 %n, i32 %n)
  call float @_Z6lengthRK3Ray(ptr %p)
  call float @_Z5crossDv2_fS_(<2 x float> %v, <2 x float> %v)
  call float @_Z3minfi(float %x, i32 %n)
  call float @_Z10atomic_addPU3AS1Vff(ptr addrspace(1) %g, float %x)
  call i32 @_Z3maxIiET_S0_S0_(i32 %n, i32 %n)
  call float @_Z5fractfRf(float %x, ptr %p)
  ret void
}
; ---
; A true lane is -1, and a true scalar is 1.
; RUN: => -1 0 1
declare <2 x i64> @_Z17__spirv_FOrdEqualDv2_dS_(<2 x double>, <2 x double>)
declare i64 @_Z17__spirv_FOrdEqualdd(double, double)
define spir_kernel void @k(ptr addrspace(1) %out) {
  %lanes = call <2 x i64> @_Z17__spirv_FOrdEqualDv2_dS_(<2 x double> <double 1.0, double 2.0>, <2 x double> <double 1.0, double 3.0>)
  store <2 x i64> %lanes, ptr addrspace(1) %out
  %one = call i64 @_Z17__spirv_FOrdEqualdd(double 1.0, double 1.0)
  %last = getelementptr i64, ptr addrspace(1) %out, i64 2
  store i64 %one, ptr addrspace(1) %last
  ret void
}
; ---
; The Khronos translator's spellings, with handles as the pointers that they were before LLVM 17.
; HAS: vloadn
; HAS: Lod|ZeroExtend
; HAS: SignExtend
; HAS: OpBuildNDRange
; HAS: OpVectorExtractDynamic %uint
; HAS: OpSatConvertUToS
%range = type { i32, [3 x i64], [3 x i64], [3 x i64] }
declare <4 x float> @_Z27__spirv_ocl_vloadn__Rfloat4mPU3AS1Kfi(i64, ptr addrspace(1), i32)
declare <4 x i32> @_Z37__spirv_ImageSampleExplicitLod_Ruint4PU3AS140__spirv_SampledImage__void_1_0_0_0_0_0_0Dv2_fif(ptr addrspace(1), <2 x float>, i32, float)
declare void @_Z18__spirv_ImageWritePU3AS133__spirv_Image__void_1_0_0_0_0_0_1Dv2_iDv4_i(ptr addrspace(1), <2 x i32>, <4 x i32>)
declare void @_Z23__spirv_BuildNDRange_2DPmS_S_(ptr sret(%range), ptr, ptr, ptr)
declare i32 @_Z29__spirv_BuiltInSubgroupEqMaski(i32)
declare i8 @_Z29__spirv_ConvertUToS_Rchar_satj(i32)
define void @f(ptr addrspace(1) %image, <2 x i32> %at, <4 x i32> %texel, ptr addrspace(1) %sampled, ptr addrspace(1) %p, ptr %sizes) {
  call <4 x float> @_Z27__spirv_ocl_vloadn__Rfloat4mPU3AS1Kfi(i64 0, ptr addrspace(1) %p, i32 4)
  call <4 x i32> @_Z37__spirv_ImageSampleExplicitLod_Ruint4PU3AS140__spirv_SampledImage__void_1_0_0_0_0_0_0Dv2_fif(ptr addrspace(1) %sampled, <2 x float> zeroinitializer, i32 2, float 0.0)
  call void @_Z18__spirv_ImageWritePU3AS133__spirv_Image__void_1_0_0_0_0_0_1Dv2_iDv4_i(ptr addrspace(1) %image, <2 x i32> %at, <4 x i32> %texel)
  call void @_Z23__spirv_BuildNDRange_2DPmS_S_(ptr sret(%range) %sizes, ptr %sizes, ptr %sizes, ptr %sizes)
  %word = call i32 @_Z29__spirv_BuiltInSubgroupEqMaski(i32 3)
  call i8 @_Z29__spirv_ConvertUToS_Rchar_satj(i32 %word)
  ret void
}
; ---
; A compare-exchange writes what it saw only if it fails. Here `expected` is the object, so a write would undo it.
; RUN: 5 => 9 6 1
; RUN: 6 => 9 6 1
; RUN: 4 => 9 6 1
declare i1 @_Z30atomic_compare_exchange_strongPU3AS1VU7_AtomiclPU3AS1ll(ptr addrspace(1), ptr addrspace(1), i64)
define spir_kernel void @k(ptr addrspace(1) %out, i64 %first) {
entry:
  %seen = getelementptr i64, ptr addrspace(1) %out, i64 1
  store i64 6, ptr addrspace(1) %out
  store i64 %first, ptr addrspace(1) %seen
  call i1 @_Z30atomic_compare_exchange_strongPU3AS1VU7_AtomiclPU3AS1ll(ptr addrspace(1) %out, ptr addrspace(1) %seen, i64 7)
  %done = call i1 @_Z30atomic_compare_exchange_strongPU3AS1VU7_AtomiclPU3AS1ll(ptr addrspace(1) %out, ptr addrspace(1) %out, i64 9)
  br label %end
end:
  %merged = phi i1 [ %done, %entry ]
  %wide = zext i1 %merged to i64
  %last = getelementptr i64, ptr addrspace(1) %out, i64 2
  store i64 %wide, ptr addrspace(1) %last
  ret void
}
; ---
; A float atomic needs no extension, and an order that is known only at run time keeps the storage classes.
; RUN: 2 => 0x3ff8000000000000 0x4010000000000000
; HAS: %uint_768
declare double @_Z25atomic_fetch_sub_explicitPU3AS1VU7_Atomicdd12memory_order(ptr addrspace(1), double, i32)
define spir_kernel void @k(ptr addrspace(1) %out, i32 %order) {
  store double 4.0, ptr addrspace(1) %out
  %old = call double @_Z25atomic_fetch_sub_explicitPU3AS1VU7_Atomicdd12memory_order(ptr addrspace(1) %out, double 2.5, i32 %order)
  %next = getelementptr double, ptr addrspace(1) %out, i64 1
  store double %old, ptr addrspace(1) %next
  ret void
}
; ---
; In OpenCL 1.2 a fence is sequentially consistent in the work-group, and an atomic is relaxed in the device.
; ENVIRONMENT: opencl1.2
; HAS: OpMemoryBarrier %uint_2 %uint_272
; HAS: OpMemoryBarrier %uint_2 %uint_784
; HAS: %uint_1 %uint_0 %uint_7
; WARNING: orders memory only within its work-group
declare void @_Z14read_mem_fencej(i32)
define spir_kernel void @k(ptr addrspace(1) %p) {
  call void @_Z14read_mem_fencej(i32 1)
  atomicrmw add ptr addrspace(1) %p, i32 7 seq_cst
  ret void
}
; ---
; A block's literal is packed, so its alignment is that of its variable.
; KERNEL: k
; HAS: %uint_24 %uint_8
; HAS: OpFunctionParameter %_ptr_Generic_uchar
declare i32 @__get_kernel_work_group_size_impl(ptr addrspace(4), ptr addrspace(4))
define spir_kernel void @k_block_invoke_kernel(ptr addrspace(4) %literal) {
  ret void
}
define spir_kernel void @k() {
  %literal = alloca <{ i32, i32, ptr addrspace(4), i64 }>, align 8
  %generic = addrspacecast ptr %literal to ptr addrspace(4)
  call i32 @__get_kernel_work_group_size_impl(ptr addrspace(4) addrspacecast (ptr @k_block_invoke_kernel to ptr addrspace(4)), ptr addrspace(4) %generic)
  ret void
}
; ---
; A pointer is no handle because its function, or the struct that it passes, is named like one.
; HAS: FuncParamAttr ByVal
; LACKS: OpTypePipe
; LACKS: OpTypeQueue
define ptr @get_default_queue(ptr %p) {
  ret ptr %p
}
define i32 @__run_pipeline(ptr %p) {
  %queue = call ptr @get_default_queue(ptr %p)
  %x = load i32, ptr %queue
  ret i32 %x
}
define spir_kernel void @k(ptr byval({ i32 }) %state) !kernel_arg_base_type !{!"pipe_state_t"}
    !kernel_arg_access_qual !{!"none"} !kernel_arg_type_qual !{!""} {
  call i32 @__run_pipeline(ptr %state)
  ret void
}
; ---
; A mangled name does not count the address of the result, so the image is the second parameter.
; HAS: OpImageQuerySizeLod
declare i32 @_Z15get_image_width14ocl_image2d_ro(ptr addrspace(1))
define void @_Z7measure14ocl_image2d_ro(ptr sret({ i32 }) %result, ptr addrspace(1) %image) {
  %width = call i32 @_Z15get_image_width14ocl_image2d_ro(ptr addrspace(1) %image)
  store i32 %width, ptr %result
  ret void
}
; ---
; A pointer may be chosen between built-in variables, and between their lanes.
; RUN GRID: 0 => 4 5
; RUN GRID: 1 => 3 4
@__spirv_BuiltInNumWorkgroups = external addrspace(1) constant <3 x i64>
@__spirv_BuiltInWorkgroupId = external addrspace(1) constant <3 x i64>
define spir_kernel void @k(ptr addrspace(1) %out, i64 %which) {
entry:
  %wants_count = icmp eq i64 %which, 0
  br i1 %wants_count, label %join, label %other
other:
  br label %join
join:
  %first = phi ptr addrspace(1) [@__spirv_BuiltInNumWorkgroups, %entry], [@__spirv_BuiltInWorkgroupId, %other]
  %second = select i1 %wants_count,
    ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @__spirv_BuiltInNumWorkgroups, i64 8),
    ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @__spirv_BuiltInWorkgroupId, i64 8)
  %x = load i64, ptr addrspace(1) %first
  %y = load i64, ptr addrspace(1) %second
  store i64 %x, ptr addrspace(1) %out
  %next = getelementptr i64, ptr addrspace(1) %out, i64 1
  store i64 %y, ptr addrspace(1) %next
  ret void
}
