; local-metadata.bc is this file through `llvm-as` of LLVM 22. Each function has its nodes to itself.

define void @first(ptr %p) {
  store i8 1, ptr %p, align 1, !nontemporal !{i32 1}
  ret void
}

define void @second(ptr %p) {
  store i8 2, ptr %p, align 1, !nontemporal !{i16 2, i64 3}
  ret void
}
