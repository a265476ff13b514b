// RUN: translate --no-implicit-module --test-spirv-roundtrip %s
// RUN: compile -q %s --emit spvasm
spirv.module Physical64 OpenCL requires #spirv.vce<v1.2, [Addresses, Kernel, Linkage, CacheControlsINTEL], [SPV_INTEL_cache_controls]> {
  spirv.func @copy(%from: !spirv.ptr<f32, CrossWorkgroup> {spirv.decorations = {alignment = 16 : i32, func_param_attr = [["NoAlias"], ["NoWrite"]]}}) -> f32 "None" {
    %local = spirv.Variable {cache_control_load_intel = [
      #spirv.cache_control_load_intel<cache_level = 0, load_cache_control = Cached>,
      #spirv.cache_control_load_intel<cache_level = 1, load_cache_control = Streaming>]} : !spirv.ptr<f32, Function>
    %value = spirv.Load "CrossWorkgroup" %from ["Aligned", 4] : f32
    %sum = spirv.FAdd %value, %value {fp_fast_math_mode = #spirv.fastmath_mode<NotNaN|NSZ>, other.dialect} : f32
    spirv.ReturnValue %sum : f32
  }
}
