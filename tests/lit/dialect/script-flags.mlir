// A switch takes a value, and flags that cannot change the result are accepted.
// RUN: opt %s -verify-each=0 --verify-roundtrip --mlir-timing --mlir-timing-display=list --mlir-print-op-generic=false --mlir-print-op-on-diagnostic=false
// RUN: opt %s --verify-each --mlir-print-op-generic=1 --no-implicit-module=true --verify-diagnostics=false
// RUN: translate %s --serialize-spirv=true --deserialize-spirv=1 --mlir-disable-threading=true --verify-diagnostics=only-expected
// RUN: not translate %s --serialize-spirv=false
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
}
