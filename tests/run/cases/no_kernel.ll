; The compiler's warning says how to name one.
; REFUSED: --groups 1 => --kernel
target triple = "spirv64"

define void @plain() {
  ret void
}
