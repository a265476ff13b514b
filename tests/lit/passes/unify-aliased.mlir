// RUN: opt --split-input-file --verify-diagnostics --spirv-unify-aliased-resource %s

!quads = !spirv.ptr<!spirv.struct<(!spirv.rtarray<vector<4xf32>, stride=16> [0])>, StorageBuffer>
!words = !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0])>, StorageBuffer>
!longs = !spirv.ptr<!spirv.struct<(!spirv.rtarray<i64, stride=8> [0])>, StorageBuffer>

spirv.module Logical GLSL450 {
  spirv.GlobalVariable @quads bind(0, 0) {aliased, non_writable} : !quads
  spirv.GlobalVariable @words bind(0, 0) {aliased} : !words
  spirv.GlobalVariable @longs bind(0, 0) {aliased} : !longs
  spirv.func @access(%i: i32) -> i64 "None" {
    %zero = spirv.Constant 0 : i32
    %words = spirv.mlir.addressof @words : !words
    %word = spirv.AccessChain %words[%zero, %i] : !words, i32, i32 -> !spirv.ptr<i32, StorageBuffer>
    spirv.Store "StorageBuffer" %word, %i : i32
    // An odd index names the last two floats of a vector, not the middle two.
    %longs = spirv.mlir.addressof @longs : !longs
    %long = spirv.AccessChain %longs[%zero, %i] : !longs, i32, i32 -> !spirv.ptr<i64, StorageBuffer>
    %value = spirv.Load "StorageBuffer" %long : i64
    spirv.ReturnValue %value : i64
  }
  spirv.EntryPoint "GLCompute" @access, @words, @longs
}

// -----

// With padding between its elements, one view cannot reach every byte of the other.
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @padded bind(0, 0) {aliased} : !spirv.ptr<!spirv.struct<(!spirv.rtarray<vector<2xf32>, stride=16> [0])>, StorageBuffer>
  spirv.GlobalVariable @packed bind(0, 0) {aliased} : !spirv.ptr<!spirv.struct<(!spirv.rtarray<f32, stride=4> [0])>, StorageBuffer>
}

// -----

!floats = !spirv.ptr<!spirv.struct<(!spirv.rtarray<f32, stride=4> [0])>, StorageBuffer>
!words = !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0])>, StorageBuffer>

spirv.module Logical GLSL450 {
  spirv.GlobalVariable @floats bind(0, 0) {aliased} : !floats
  spirv.GlobalVariable @words bind(0, 0) {aliased} : !words
  spirv.func @count(%i: i32) "None" {
    %zero = spirv.Constant 0 : i32
    %words = spirv.mlir.addressof @words : !words
    %word = spirv.AccessChain %words[%zero, %i] : !words, i32, i32 -> !spirv.ptr<i32, StorageBuffer>
    // expected-error @+1 {{failed to legalize operation 'spirv.AtomicIIncrement'}}
    %0 = spirv.AtomicIIncrement <Device> <None> %word : !spirv.ptr<i32, StorageBuffer>
    spirv.Return
  }
}
