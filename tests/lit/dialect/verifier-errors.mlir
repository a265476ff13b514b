// RUN: opt --split-input-file --verify-diagnostics %s -o %t

func.func @f(%x: f32) {
  // expected-error @+1 {{operand #0 must be 8/16/32/64-bit integer}}
  %0 = spirv.IAdd %x, %x : f32
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{mismatch in result type bitwidth 64 and operand type bitwidth 32}}
  %0 = spirv.Bitcast %x : f32 to i64
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{expected the different bit widths}}
  %0 = spirv.FConvert %x : f32 to f32
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{has incorrect number of operands: expected 3, but provided 2}}
  %0 = spirv.CompositeConstruct %x, %x : (f32, f32) -> vector<3xf32>
  return
}

// -----

func.func @f(%v: vector<2xf32>) {
  // expected-error @+1 {{component selector 4 out of range}}
  %0 = spirv.VectorShuffle [0 : i32, 4 : i32] %v, %v : vector<2xf32>, vector<2xf32> -> vector<2xf32>
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @+1 {{requires Packed Vector Format attribute}}
  %0 = spirv.SDot %x, %x : i32 -> i32
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{result type ('i64') does not match value type ('i32')}}
  %0 = "spirv.Constant"() {value = 1 : i32} : () -> i64
  return
}

// -----

func.func @f(%p: !spirv.ptr<f32, Workgroup>) {
  // expected-error @+1 {{not compatible with memory operand 'MakePointerAvailable'}}
  %0 = spirv.Load "Workgroup" %p ["MakePointerAvailable|NonPrivatePointer"] : f32
  return
}

// -----

func.func @f(%p: !spirv.ptr<f32, Workgroup>, %x: f32) {
  // expected-error @+1 {{not compatible with memory operand 'MakePointerVisible'}}
  spirv.Store "Workgroup" %p, %x ["MakePointerVisible|NonPrivatePointer"] : f32
  return
}

// -----

func.func @f(%p: !spirv.ptr<f32, Workgroup>) {
  // expected-error @+1 {{requires 'NonPrivatePointer' to also be specified}}
  %0 = spirv.Load "Workgroup" %p ["MakePointerVisible"] : f32
  return
}

// -----

func.func @f(%p: !spirv.ptr<!spirv.struct<(f32)>, Private>, %i: i32) {
  // expected-error @+1 {{index must be an integer spirv.Constant}}
  %0 = spirv.AccessChain %p[%i] : !spirv.ptr<!spirv.struct<(f32)>, Private>, i32 -> !spirv.ptr<f32, Private>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{can only be used to model function-level variables}}
  %0 = spirv.Variable : !spirv.ptr<f32, Private>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{expected at most one of these four memory constraints}}
  spirv.MemoryBarrier <Device>, <Acquire|Release>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{execution scope must be 'Workgroup' or 'Subgroup'}}
  %0 = spirv.GroupNonUniformFAdd <Device> <Reduce> %x : f32 -> f32
  return
}

// -----

func.func @f(%m: !spirv.matrix<2 x vector<3xf32>>) {
  // expected-error @+1 {{input matrix rows count must be equal to output matrix columns count}}
  %0 = spirv.Transpose %m : !spirv.matrix<2 x vector<3xf32>> -> !spirv.matrix<2 x vector<2xf32>>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{must have a selection header block}}
  spirv.mlir.selection { spirv.mlir.merge }
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{must have an entry block branching to the loop header block}}
  spirv.mlir.loop { spirv.mlir.merge }
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{expected spirv.GlobalVariable symbol}}
  %0 = spirv.mlir.addressof @missing : !spirv.ptr<f32, Input>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{callee function 'missing' not found in nearest symbol table}}
  spirv.FunctionCall @missing() : () -> ()
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{operand #0 does not dominate this use}}
  %0 = spirv.Not %1 : i32
  // expected-note @+1 {{operand defined here}}
  %1 = spirv.Constant 1 : i32
  return
}

// -----

spirv.func @f() -> i32 "None" {
  // expected-error @+1 {{cannot be used in functions returning value}}
  spirv.Return
}

// -----

// expected-error @+1 {{must be decorated either 'Aliased' or 'Restrict'}}
spirv.func @f(%p: !spirv.ptr<f32, PhysicalStorageBuffer>) "None" { spirv.Return }

// -----

spirv.module Logical GLSL450 {
  // expected-error @+1 {{function 'main' not found in 'spirv.module'}}
  spirv.EntryPoint "Vertex" @main
}

// -----

spirv.module Logical GLSL450 {
  // expected-error @+1 {{cannot contain external functions without 'Import' linkage_attributes}}
  spirv.func @f() "None"
}

// -----

spirv.module Logical GLSL450 {
  // expected-error @+1 {{storage class cannot be 'Function'}}
  spirv.GlobalVariable @v : !spirv.ptr<f32, Function>
}

// -----

spirv.module Logical GLSL450 {
  spirv.SpecConstant @c = 1 : i32
  // expected-error @+1 {{has incorrect number of operands: expected 2, but provided 1}}
  spirv.SpecConstantComposite @v (@c) : vector<2xi32>
}

// -----

spirv.func @f() "None" {
^entry:
  // expected-error @+1 {{cannot name the entry block of its region}}
  spirv.LoopMerge ^end, ^entry
  spirv.Branch ^end
^end:
  spirv.Return
}

// -----

spirv.func @f() -> i32 "None" {
  %one = spirv.Constant 1 : i32
  // expected-error @+1 {{must yield the result of the enclosed op}}
  %two = "spirv.SpecConstantOperation"() ({
    %sum = spirv.IAdd %one, %one : i32
    spirv.ReturnValue %sum : i32
  }) : () -> i32
  spirv.ReturnValue %two : i32
}
