// RUN: compile %s --emit spvasm
// What export settles that the text leaves open: a missing Block, a forward pointer, default scopes, a
// variable outside the first block, blocks out of order, and two edges to one block.
!node = !spirv.struct<node, (i32 [0], !spirv.ptr<!spirv.struct<node>, PhysicalStorageBuffer> [8])>
spirv.module PhysicalStorageBuffer64 Vulkan {
  spirv.GlobalVariable @list bind(0, 0) : !spirv.ptr<!spirv.struct<(!spirv.ptr<!node, PhysicalStorageBuffer> [0])>, StorageBuffer>
  spirv.GlobalVariable @counter : !spirv.ptr<i32, Workgroup>
  spirv.func @main() "None" {
    %one = spirv.Constant 1 : i32
    %two = spirv.Constant 2 : i32
    %counter = spirv.mlir.addressof @counter : !spirv.ptr<i32, Workgroup>
    spirv.Branch ^first
  ^second:
    %fresh = spirv.Variable init(%two) : !spirv.ptr<i32, Function>
    %picked = spirv.mlir.selection -> i32 {
      spirv.BranchConditional %is_one, ^merge(%one : i32), ^merge(%two : i32)
    ^merge(%either: i32):
      spirv.mlir.merge %either : i32
    }
    spirv.Store "Workgroup" %counter, %picked ["MakePointerAvailable|NonPrivatePointer"] : i32
    spirv.Return
  ^first:
    %seen = spirv.Load "Workgroup" %counter ["MakePointerVisible|NonPrivatePointer"] {visible_scope = #spirv.scope<Subgroup>} : i32
    %is_one = spirv.IEqual %seen, %one : i32
    spirv.Branch ^second
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
