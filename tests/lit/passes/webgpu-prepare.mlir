// RUN: opt --spirv-webgpu-prepare %s

func.func @expanded(%a: vector<2xi32>, %x: f32, %short: i16) -> (!spirv.struct<(vector<2xi32>, vector<2xi32>)>, i1, !spirv.struct<(i16, i16)>) {
  %sum = spirv.IAddCarry %a, %a : !spirv.struct<(vector<2xi32>, vector<2xi32>)>
  %nan = spirv.IsNan %x : f32
  %kept = spirv.UMulExtended %short, %short : !spirv.struct<(i16, i16)>
  return %sum, %nan, %kept : !spirv.struct<(vector<2xi32>, vector<2xi32>)>, i1, !spirv.struct<(i16, i16)>
}
