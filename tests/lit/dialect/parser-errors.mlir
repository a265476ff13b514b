// RUN: opt --split-input-file --verify-diagnostics %s -o %t

// expected-error @+1 {{unknown SPIR-V type: pointer}}
func.func private @f(!spirv.pointer<f32, Input>)

// -----

// expected-error @+1 {{unknown storage class: Imput}}
func.func private @f(!spirv.ptr<f32, Imput>)

// -----

// expected-error @+1 {{expected array length greater than 0}}
func.func private @f(!spirv.array<0 x f32>)

// -----

// expected-error @+1 {{ArrayStride must be greater than zero}}
func.func private @f(!spirv.rtarray<f32, stride=0>)

// -----

// expected-error @+1 {{only 1/8/16/32/64-bit integer type allowed}}
func.func private @f(!spirv.array<2 x i7>)

// -----

// expected-error @+1 {{vector length has to be less than or equal to 4 but found 5}}
func.func private @f(!spirv.array<2 x vector<5xf32>>)

// -----

// expected-error @+1 {{expected single unsigned integer for number of columns}}
func.func private @f(!spirv.matrix<2.0 x vector<3xf32>>)

// -----

// expected-error @+1 {{offset specification must be given for all members}}
func.func private @f(!spirv.struct<(f32 [0], f32)>)

// -----

// expected-error @+1 {{recursive struct reference not nested in struct definition}}
func.func private @f(!spirv.struct<node>)

// -----

// expected-error @+1 {{struct 'a' is already defined with another body}}
func.func private @f(!spirv.struct<a, (f32)>, !spirv.struct<a, (i32)>)

// -----

// expected-error @+1 {{unknown capability: Shaders}}
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shaders], []> {}

// -----

// expected-error @+1 {{unknown version: v2.0}}
spirv.module Logical GLSL450 requires #spirv.vce<v2.0, [], []> {}

// -----

func.func @f() {
  // expected-error @+1 {{use of undeclared SSA value name}}
  %0 = spirv.Not %missing : i32
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @+1 {{is unknown}}
  %0 = spirv.IAddd %x, %x : i32
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{'operand1' must be 8/16/32/64-bit integer}}
  %0 = spirv.IEqual %x, %x : f32
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @+1 {{'pointer' must be any SPIR-V pointer type, but got 'i32'}}
  %0 = spirv.AtomicIIncrement <Device> <None> %x : i32
  return
}

// -----

func.func @f(%v: vector<2xf32>) {
  // expected-error @+1 {{index 2 out of bounds for 'vector<2xf32>'}}
  %0 = spirv.CompositeExtract %v[2 : i32] : vector<2xf32>
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @+1 {{expected a storage class, or a pointer that is defined above}}
  spirv.INTEL.SubgroupBlockWrite %x, %x : i32
  return
}

// -----

func.func @f(%x: i8) {
  // expected-error @+1 {{case 256 does not fit in 'i8'}}
  spirv.Switch %x : i8, [default: ^end, 256: ^end]
^end:
  return
}

// -----

// expected-error @+1 {{expected string containing hex digits starting with `0x`}}
{-# dialect_resources: { builtin: { signed: "0x04000000+1000000" } } #-}

// -----

// expected-error @+1 {{expected string containing hex digits starting with `0x`}}
{-# dialect_resources: { builtin: { bare: "0400000001000000" } } #-}
