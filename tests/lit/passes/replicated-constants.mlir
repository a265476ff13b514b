// RUN: opt --spirv-promote-to-replicated-constants %s

!subpass = !spirv.image<f32, SubpassData, NoDepth, NonArrayed, SingleSampled, NoSampler, Unknown>

spirv.module Logical GLSL450 {
  spirv.SpecConstant @a = 1 : i32
  spirv.SpecConstant @b = 2 : i32
  spirv.SpecConstantComposite @same (@a, @a) : vector<2xi32>
  spirv.SpecConstantComposite @mixed (@a, @b) : vector<2xi32>
  spirv.func @constants() "None" {
    %splat = spirv.Constant dense<0.5> : vector<4xf32>
    %rows = spirv.Constant [dense<[1, 2]> : vector<2xi32>, dense<[1, 2]> : vector<2xi32>] : !spirv.array<2 x vector<2xi32>>
    %deep = spirv.Constant [dense<7> : vector<2xi32>, dense<7> : vector<2xi32>] : !spirv.array<2 x vector<2xi32>>
    %single = spirv.Constant [1 : i32] : !spirv.array<1 x i32>
    %variable = spirv.Variable init(%splat) : !spirv.ptr<vector<4xf32>, Function>
    spirv.Return
  }
  spirv.func @attachment(%image: !subpass) "None" {
    %origin = spirv.Constant dense<0> : vector<2xi32>
    %texel = spirv.ImageRead %image, %origin : !subpass, vector<2xi32> -> vector<4xf32>
    spirv.Return
  }
}
