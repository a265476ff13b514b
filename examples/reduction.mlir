// Each workgroup sums 64 integers in workgroup memory, halving the active invocations at every step.

!integers = !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0]), Block>, StorageBuffer>
!scratch = !spirv.ptr<!spirv.array<64 x i32>, Workgroup>
!id = !spirv.ptr<vector<3xi32>, Input>

spirv.module Logical GLSL450 {
  spirv.GlobalVariable @invocation built_in("GlobalInvocationId") : !id
  spirv.GlobalVariable @values bind(0, 0) {non_writable} : !integers
  spirv.GlobalVariable @sums bind(0, 1) : !integers
  spirv.GlobalVariable @scratch : !scratch

  spirv.func @main() "None" {
    %c0 = spirv.Constant 0 : i32
    %c1 = spirv.Constant 1 : i32
    %c32 = spirv.Constant 32 : i32
    %c64 = spirv.Constant 64 : i32
    %invocation = spirv.mlir.addressof @invocation : !id
    %xyz = spirv.Load "Input" %invocation : vector<3xi32>
    %i = spirv.CompositeExtract %xyz[0 : i32] : vector<3xi32>
    %lane = spirv.UMod %i, %c64 : i32

    %values = spirv.mlir.addressof @values : !integers
    %scratch = spirv.mlir.addressof @scratch : !scratch
    %value_ptr = spirv.AccessChain %values[%c0, %i] : !integers, i32, i32 -> !spirv.ptr<i32, StorageBuffer>
    %value = spirv.Load "StorageBuffer" %value_ptr : i32
    %mine = spirv.AccessChain %scratch[%lane] : !scratch, i32 -> !spirv.ptr<i32, Workgroup>
    spirv.Store "Workgroup" %mine, %value : i32

    spirv.mlir.loop {
      spirv.Branch ^header(%c32 : i32)
    ^header(%half: i32):
      spirv.ControlBarrier <Workgroup>, <Workgroup>, <AcquireRelease|WorkgroupMemory>
      %goes_on = spirv.UGreaterThan %half, %c0 : i32
      spirv.BranchConditional %goes_on, ^body, ^exit
    ^body:
      %is_active = spirv.ULessThan %lane, %half : i32
      spirv.mlir.selection {
        spirv.BranchConditional %is_active, ^add, ^done
      ^add:
        %partner = spirv.IAdd %lane, %half : i32
        %theirs = spirv.AccessChain %scratch[%partner] : !scratch, i32 -> !spirv.ptr<i32, Workgroup>
        %a = spirv.Load "Workgroup" %mine : i32
        %b = spirv.Load "Workgroup" %theirs : i32
        %sum = spirv.IAdd %a, %b : i32
        spirv.Store "Workgroup" %mine, %sum : i32
        spirv.Branch ^done
      ^done:
        spirv.mlir.merge
      }
      spirv.Branch ^continue
    ^continue:
      %next = spirv.ShiftRightLogical %half, %c1 : i32, i32
      spirv.Branch ^header(%next : i32)
    ^exit:
      spirv.mlir.merge
    }

    %is_first = spirv.IEqual %lane, %c0 : i32
    spirv.mlir.selection {
      spirv.BranchConditional %is_first, ^write, ^done
    ^write:
      %sums = spirv.mlir.addressof @sums : !integers
      %group = spirv.UDiv %i, %c64 : i32
      %sum_ptr = spirv.AccessChain %sums[%c0, %group] : !integers, i32, i32 -> !spirv.ptr<i32, StorageBuffer>
      %total = spirv.Load "Workgroup" %mine : i32
      spirv.Store "StorageBuffer" %sum_ptr, %total : i32
      spirv.Branch ^done
    ^done:
      spirv.mlir.merge
    }
    spirv.Return
  }

  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 64, 1, 1
}
