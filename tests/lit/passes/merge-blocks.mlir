// RUN: opt --canonicalize='region-simplify=aggressive' %s

spirv.func @cases(%n: i32, %p: !spirv.ptr<i32, Private>, %a: i32, %b: i32) "None" {
  spirv.mlir.selection {
    spirv.Switch %n : i32, [default: ^merge, 1: ^one, 2: ^two, 3: ^three, 4: ^four]
  ^one:
    %0 = spirv.IMul %a, %a : i32
    spirv.Store "Private" %p, %0 : i32
    spirv.Branch ^merge
  ^two:
    %1 = spirv.IMul %b, %b : i32
    spirv.Store "Private" %p, %1 : i32
    spirv.Branch ^merge
  ^three:
    spirv.ControlBarrier <Workgroup>, <Workgroup>, <None>
    spirv.Branch ^merge
  ^four:
    spirv.ControlBarrier <Workgroup>, <Workgroup>, <None>
    spirv.Branch ^merge
  ^merge:
    spirv.mlir.merge
  }
  spirv.Return
}
