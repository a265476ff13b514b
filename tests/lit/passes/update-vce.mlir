// RUN: opt --split-input-file --verify-diagnostics --spirv-update-vce %s

module attributes {spirv.target_env = #spirv.target_env<
  #spirv.vce<v1.6, [Shader, Linkage, Int8, Int64, Int64Atomics, GroupNonUniformBallot, StorageBuffer8BitAccess, VariablePointers], []>,
  #spirv.resource_limits<>>
} {
  spirv.module @byte_in_a_buffer Logical GLSL450 {
    spirv.GlobalVariable @bytes : !spirv.ptr<!spirv.struct<(i8 [0])>, StorageBuffer>
  }
  spirv.module @op Logical GLSL450 {
    spirv.func @vote(%c: i1) "None" {
      %0 = spirv.GroupNonUniformBallot <Subgroup> %c : vector<4xi32>
      spirv.Return
    }
  }
  spirv.module @built_in Logical GLSL450 {
    spirv.GlobalVariable @count built_in("NumSubgroups") : !spirv.ptr<i32, Input>
  }
  spirv.module @decorations Logical GLSL450 {
    spirv.func @add(%x: i32) "None" attributes {
      linkage_attributes = #spirv.linkage_attributes<linkage_name = "add", linkage_type = <Export>>
    } {
      %0 = spirv.IAdd %x, %x {no_signed_wrap} : i32
      spirv.Return
    }
  }
  spirv.module @chosen_pointer Logical GLSL450 {
    spirv.func @choose(%c: i1, %p: !spirv.ptr<i32, Workgroup>, %q: !spirv.ptr<i32, Workgroup>) "None" {
      %0 = spirv.Select %c, %p, %q : i1, !spirv.ptr<i32, Workgroup>
      spirv.Return
    }
  }
  spirv.module @barrier_in_a_vertex_shader Logical GLSL450 {
    spirv.func @main() "None" {
      spirv.ControlBarrier <Subgroup>, <Subgroup>, <None>
      spirv.Return
    }
    spirv.EntryPoint "Vertex" @main
  }
  spirv.module @wide_atomic Logical GLSL450 {
    spirv.func @count(%p: !spirv.ptr<i64, Workgroup>) "None" {
      %0 = spirv.AtomicIIncrement <Workgroup> <None> %p : !spirv.ptr<i64, Workgroup>
      spirv.Return
    }
  }
}

// -----

spirv.module Logical GLSL450 attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>
} {
  // expected-error @+1 {{'spirv.GlobalVariable' requires at least one capability in [Float64] but none allowed}}
  spirv.GlobalVariable @wide : !spirv.ptr<f64, Private>
}

// -----

spirv.module Logical GLSL450 attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader, GroupNonUniform], []>, #spirv.resource_limits<>>
} {
  spirv.func @elect() "None" {
    // expected-error @+1 {{requires min version v1.3 but target environment allows up to v1.0}}
    %0 = spirv.GroupNonUniformElect <Subgroup> : i1
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>
} {
  // expected-error @+1 {{requires at least one extension in [SPV_KHR_storage_buffer_storage_class, SPV_KHR_variable_pointers]}}
  spirv.GlobalVariable @buffer : !spirv.ptr<!spirv.struct<(f32 [0])>, StorageBuffer>
}

// -----

// expected-error @+1 {{missing 'spirv.target_env' attribute}}
spirv.module Logical GLSL450 {}
