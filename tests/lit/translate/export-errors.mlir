// RUN: translate --no-implicit-module --split-input-file --verify-diagnostics --serialize-spirv %s -o %t

// expected-error @below {{module must have 'vce_triple' attribute}}
spirv.module Logical GLSL450 {}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  // expected-error @below {{unhandled attribute with name : flatt}}
  spirv.GlobalVariable @v {flatt} : !spirv.ptr<f32, Input>
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  // expected-error @below {{the decoration Component takes 1 operands, but has 0}}
  spirv.GlobalVariable @v {component} : !spirv.ptr<f32, Input>
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  // expected-error @below {{cannot hold a zero byte}}
  spirv.GlobalVariable @"a\00b" : !spirv.ptr<f32, Input>
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  spirv.func @f(%x: i32) "None" {
    // expected-error @below {{OpIAdd: the instruction ends before its IdRef operand}}
    %0 = spirv.Op OpIAdd(%x) : (i32) -> i32
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  spirv.func @f() -> !spirv.array<70000 x i32> "None" {
    // expected-error @below {{a constant of 70000 parts is more than the 65532 that SPIR-V allows}}
    %0 = spirv.Constant dense<1> : tensor<70000xi32> : !spirv.array<70000 x i32>
    spirv.ReturnValue %0 : !spirv.array<70000 x i32>
  }
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  // expected-error @below {{contains itself}}
  spirv.GlobalVariable @v : !spirv.ptr<!spirv.struct<s, (!spirv.struct<s>)>, Private>
}
