// RUN: opt --split-input-file --canonicalize=test-convergence %s

func.func @identities(%x: i32, %v: vector<2xi8>, %b: i1) -> (i32, i32, i32, i1, i1, vector<2xi32>, i32) {
  %zero = spirv.Constant 0 : i32
  %one = spirv.Constant 1 : i32
  %true = spirv.Constant true
  %byte = spirv.Constant dense<255> : vector<2xi32>
  %sum = spirv.IAdd %zero, %x : i32
  %product = spirv.IMul %sum, %one : i32
  %negated = spirv.SNegate %product : i32
  %same = spirv.SNegate %negated : i32
  %none = spirv.BitwiseXor %same, %x : i32
  %rest = spirv.SMod %x, %one : i32
  %both = spirv.LogicalAnd %true, %b : i1
  %equal = spirv.IEqual %x, %one : i32
  %differs = spirv.LogicalNot %equal : i1
  %wide = spirv.UConvert %v : vector<2xi8> to vector<2xi32>
  %masked = spirv.BitwiseAnd %wide, %byte : vector<2xi32>
  %undefined = spirv.UDiv %one, %zero : i32
  return %same, %none, %rest, %both, %differs, %masked, %undefined : i32, i32, i32, i1, i1, vector<2xi32>, i32
}

// -----

// The sum comes first, and then the carry.
func.func @adding_zero(%x: i32) -> !spirv.struct<(i32, i32)> {
  %zero = spirv.Constant 0 : i32
  %0 = spirv.IAddCarry %zero, %x : !spirv.struct<(i32, i32)>
  return %0 : !spirv.struct<(i32, i32)>
}

// -----

!pairs = !spirv.array<2 x vector<2xf32>>

// An insert into a part changes the whole, and an insert of a whole changes its parts.
func.func @overlapping_inserts(%all: !pairs, %pair: vector<2xf32>, %x: f32) -> (vector<2xf32>, f32, vector<2xf32>) {
  %0 = spirv.CompositeInsert %pair, %all[0 : i32] : vector<2xf32> into !pairs
  %1 = spirv.CompositeInsert %x, %0[0 : i32, 1 : i32] : f32 into !pairs
  %changed = spirv.CompositeExtract %1[0 : i32] : !pairs
  %2 = spirv.CompositeInsert %pair, %1[0 : i32] : vector<2xf32> into !pairs
  %overwritten = spirv.CompositeExtract %2[0 : i32, 1 : i32] : !pairs
  %3 = spirv.CompositeInsert %x, %0[1 : i32, 1 : i32] : f32 into !pairs
  %untouched = spirv.CompositeExtract %3[0 : i32] : !pairs
  return %changed, %overwritten, %untouched : vector<2xf32>, f32, vector<2xf32>
}

func.func @flattened_constant() -> (i32, !spirv.array<3 x i32>) {
  %table = spirv.Constant dense<[1, 2, 3, 4, 5, 6]> : tensor<6xi32> : !spirv.array<2 x !spirv.array<3 x i32>>
  %five = spirv.CompositeExtract %table[1 : i32, 1 : i32] : !spirv.array<2 x !spirv.array<3 x i32>>
  %row = spirv.CompositeExtract %table[1 : i32] : !spirv.array<2 x !spirv.array<3 x i32>>
  return %five, %row : i32, !spirv.array<3 x i32>
}

// -----

!rows = !spirv.ptr<!spirv.array<4 x vector<4xf32>>, Private>
!row = !spirv.ptr<vector<4xf32>, Private>
!cell = !spirv.ptr<f32, Private>

func.func @non_uniform_stays(%rows: !rows, %i: i32) -> (!cell, !cell, i32) {
  %zero = spirv.Constant 0 : i32
  %row = spirv.AccessChain %rows[%i] : !rows, i32 -> !row
  %joined = spirv.AccessChain %row[%i] : !row, i32 -> !cell
  %marked = spirv.AccessChain %rows[%i] {non_uniform} : !rows, i32 -> !row
  %apart = spirv.AccessChain %marked[%i] : !row, i32 -> !cell
  %sum = spirv.IAdd %i, %zero {non_uniform} : i32
  return %joined, %apart, %sum : !cell, !cell, i32
}

// -----

spirv.module Logical GLSL450 {
  spirv.SpecConstant @size = 4 : i32
  spirv.func @specialized() -> i32 "None" {
    %size = spirv.mlir.referenceof @size : i32
    %zero = spirv.Constant 0 : i32
    %0 = spirv.SpecConstantOperation wraps "spirv.IAdd"(%size, %zero) : (i32, i32) -> i32
    spirv.ReturnValue %0 : i32
  }
}

// -----

// Ops outside a function may use each other in a ring.
%a = spirv.Bitcast %b : f32 to i32
%b = spirv.Bitcast %a : i32 to f32
%c = spirv.Not %c : i32
