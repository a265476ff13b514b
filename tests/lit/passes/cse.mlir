// RUN: opt --cse %s

spirv.func @only_where_it_dominates(%c: i1, %a: i32, %b: i32, %p: !spirv.ptr<i32, Private>) -> i32 "None" {
  %sum = spirv.IAdd %a, %b : i32
  %unused = spirv.ISub %a, %b : i32
  spirv.mlir.selection {
    spirv.BranchConditional %c, ^yes, ^no
  ^yes:
    %swapped = spirv.IAdd %b, %a : i32
    %square = spirv.IMul %swapped, %sum : i32
    spirv.Store "Private" %p, %square : i32
    spirv.Branch ^merge
  ^no:
    %sibling = spirv.IMul %sum, %sum : i32
    spirv.Store "Private" %p, %sibling : i32
    spirv.Branch ^merge
  ^merge:
    spirv.mlir.merge
  }
  %after = spirv.IMul %sum, %sum : i32
  %decorated = spirv.IAdd %a, %b {no_signed_wrap} : i32
  %result = spirv.ISub %after, %decorated : i32
  spirv.ReturnValue %result : i32
}

// Memory may change between two loads, and the active invocations between two shuffles.
spirv.func @impure(%p: !spirv.ptr<i32, Workgroup>, %lane: i32) -> vector<4xi32> "None" {
  %0 = spirv.Load "Workgroup" %p : i32
  %1 = spirv.Load "Workgroup" %p : i32
  %2 = spirv.GroupNonUniformShuffle <Subgroup> %0, %lane : i32, i32
  %3 = spirv.GroupNonUniformShuffle <Subgroup> %0, %lane : i32, i32
  %4 = spirv.CompositeConstruct %0, %1, %2, %3 : (i32, i32, i32, i32) -> vector<4xi32>
  spirv.ReturnValue %4 : vector<4xi32>
}
