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
