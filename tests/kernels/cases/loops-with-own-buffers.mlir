// A loop carries only the memory that flows to it: not what a later loop carries, nor an inner loop's other memref.
// The first loop doubles twice, the second copies through new memory, and the third adds the two elements.
// ARGUMENT: i32:5,1 -> 20,21
!pair = memref<2xi32>
gpu.module @kernels {
  gpu.func @main(%out: !pair) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    cf.br ^double(%c0, %out : index, !pair)
  ^double(%turn: index, %doubled: !pair):
    %old = memref.load %doubled[%c0] : !pair
    %new = arith.addi %old, %old : i32
    memref.store %new, %doubled[%c0] : !pair
    %next = arith.addi %turn, %c1 : index
    %goes_on = arith.cmpi slt, %next, %c2 : index
    cf.cond_br %goes_on, ^double(%next, %doubled : index, !pair), ^copy
  ^copy:
    %own = memref.alloca() : !pair
    %copied = scf.for %i = %c0 to %c1 step %c1 iter_args(%to = %own) -> !pair {
      %between = memref.alloca() : !pair
      %last:2 = scf.for %j = %c0 to %c2 step %c1 iter_args(%end = %to, %through = %between) -> (!pair, !pair) {
        memref.copy %out, %through : !pair to !pair
        memref.copy %through, %end : !pair to !pair
        scf.yield %end, %through : !pair, !pair
      }
      scf.yield %last#0 : !pair
    }
    %zero = arith.constant 0 : i32
    cf.br ^add(%c0, %zero, %copied : index, i32, !pair)
  ^add(%at: index, %sum: i32, %terms: !pair):
    %term = memref.load %terms[%at] : !pair
    %more = arith.addi %sum, %term : i32
    %after = arith.addi %at, %c1 : index
    %has_more = arith.cmpi slt, %after, %c2 : index
    cf.cond_br %has_more, ^add(%after, %more, %terms : index, i32, !pair), ^end
  ^end:
    memref.store %more, %out[%c1] : !pair
    gpu.return
  }
}
