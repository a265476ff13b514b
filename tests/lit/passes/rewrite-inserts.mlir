// RUN: opt --spirv-rewrite-inserts %s

func.func @inserts(%v: vector<3xf32>, %x: f32, %y: f32) -> (vector<3xf32>, vector<3xf32>, vector<3xf32>) {
  %0 = spirv.CompositeInsert %x, %v[0 : i32] : f32 into vector<3xf32>
  %1 = spirv.CompositeInsert %y, %0[1 : i32] : f32 into vector<3xf32>
  %full = spirv.CompositeInsert %x, %1[2 : i32] : f32 into vector<3xf32>
  %gapped = spirv.CompositeInsert %y, %0[2 : i32] : f32 into vector<3xf32>
  return %full, %gapped, %0 : vector<3xf32>, vector<3xf32>, vector<3xf32>
}
