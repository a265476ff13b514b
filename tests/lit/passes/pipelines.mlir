// RUN: opt --pass-pipeline='builtin.module(spirv.module(spirv.func(canonicalize{max-iterations=-1})))' %s
// RUN: opt --pass-pipeline='builtin.module(any(inline{default-pipeline="cse,canonicalize{top-down=true}"}))' %s
// RUN: opt --canonicalize --inline=default-pipeline= %s
// RUN: opt -inline=default-pipeline= -canonicalize %s
// RUN: not opt --pass-pipeline='spirv.module(cse)' %s
// RUN: not opt --pass-pipeline='builtin.module(canonicalise)' %s
// RUN: not opt --pass-pipeline='builtin.module(cse' %s
// RUN: not opt --canonicalize=max-iteration=2 %s
// RUN: not opt --canonicalize=region-simplify=yes %s
// RUN: not opt --cse --pass-pipeline='builtin.module(cse)' %s

spirv.module Logical GLSL450 {
  spirv.func @square(%x: i32) -> i32 "None" attributes {sym_visibility = "private"} {
    %0 = spirv.IMul %x, %x : i32
    spirv.ReturnValue %0 : i32
  }
  spirv.func @nine() -> i32 "None" {
    %one = spirv.Constant 1 : i32
    %two = spirv.Constant 2 : i32
    %three = spirv.IAdd %one, %two : i32
    %0 = spirv.FunctionCall @square(%three) : (i32) -> i32
    spirv.ReturnValue %0 : i32
  }
}
