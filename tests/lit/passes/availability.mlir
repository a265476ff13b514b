// RUN: opt --test-spirv-op-availability %s

func.func @ops(%v: vector<4xi8>, %x: f32, %p: !spirv.ptr<i32, Workgroup>, %i: i32) {
  %0 = spirv.SDot %v, %v : vector<4xi8> -> i32
  %1 = spirv.GL.Sin %x : f32
  %2 = spirv.GroupNonUniformFAdd <Subgroup> <Reduce> %x : f32 -> f32
  %3 = spirv.AtomicCompareExchangeWeak <Workgroup> <None> <None> %p, %i, %i : !spirv.ptr<i32, Workgroup>
  return
}
