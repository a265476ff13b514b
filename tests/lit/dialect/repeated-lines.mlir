// RUN: opt %s
// Lines that look alike without their value names, but do not mean the same.
!pair = !spirv.ptr<!spirv.struct<(i32, f32)>, Function>
func.func @f(%p: !pair, %v: vector<2xi32>, %a: i32, %b: i32) {
  %c0 = spirv.Constant 0 : i32
  %c1 = spirv.Constant 1 : i32
  // The constant decides the result type of the older syntax.
  %0 = spirv.AccessChain %p[%c0] : !pair, i32
  %1 = spirv.AccessChain %p[%c1] : !pair, i32
  // The text has these operands in another order than the op.
  %2 = spirv.VectorInsertDynamic %a, %v[%a] : vector<2xi32>, i32
  %3 = spirv.VectorInsertDynamic %a, %v[%b] : vector<2xi32>, i32
  %4 = spirv.VectorInsertDynamic %b, %v[%a] : vector<2xi32>, i32
  %5 = spirv.ISub %a, %a : i32
  %6 = spirv.ISub %a, %b : i32
  %7 = spirv.ISub %b, %a : i32
  // This op goes on in the next line.
  %8 = spirv.Not %a : i32
  %9 = spirv.Not %a : i32
    {continued}
  return
}
