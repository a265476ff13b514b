// RUN: not opt %s

spirv.func @twice() "None" {
  spirv.Return
}
spirv.func @twice() "None" {
  spirv.Return
}
