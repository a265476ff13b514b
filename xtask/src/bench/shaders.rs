//! Compute shaders as dialect text, in the style of a tensor compiler's output: index arithmetic,
//! vector loads, unrolled arithmetic, loops and guarded stores.

use std::io::{self, Write};
use std::ops::Range;

use fastrand::Rng;

const VECTOR: &str = "vector<4xf32>";
const BUFFER: &str =
    "!spirv.ptr<!spirv.struct<(!spirv.rtarray<vector<4xf32>, stride=16> [0]), Block>, StorageBuffer>";
const IDS: &str = "!spirv.ptr<vector<3xi32>, Input>";

/// A module with a shader of `steps` steps for each of `numbers`, which also seed them.
pub fn module(out: &mut dyn Write, numbers: Range<u64>, steps: usize) -> io::Result<()> {
    let needs = "[Shader], [SPV_KHR_storage_buffer_storage_class]";
    writeln!(out, "spirv.module Logical GLSL450 requires #spirv.vce<v1.3, {needs}> {{")?;
    for number in numbers {
        shader(out, number, steps)?;
    }
    writeln!(out, "}}")
}

fn shader(out: &mut dyn Write, number: u64, steps: usize) -> io::Result<()> {
    let random = &mut Rng::with_seed(number);
    writeln!(
        out,
        r#"  spirv.GlobalVariable @ids_{number} built_in("GlobalInvocationId") : {IDS}
  spirv.GlobalVariable @source_{number} bind(0, 0) : {BUFFER}
  spirv.GlobalVariable @target_{number} bind(0, 1) : {BUFFER}
  spirv.func @shader_{number}() "None" {{
    %zero = spirv.Constant 0 : i32
    %one = spirv.Constant 1 : i32
    %size = spirv.Constant {size} : i32
    %sum0 = spirv.Constant dense<{scale}.500000e+00> : {VECTOR}
    %source = spirv.mlir.addressof @source_{number} : {BUFFER}
    %target = spirv.mlir.addressof @target_{number} : {BUFFER}
    %ids = spirv.mlir.addressof @ids_{number} : {IDS}
    %id = spirv.Load "Input" %ids : vector<3xi32>
    %index0 = spirv.CompositeExtract %id[0 : i32] : vector<3xi32>"#,
        size = random.u32(16..1024),
        scale = random.u8(..10),
    )?;
    for step in 1..=steps {
        accumulate(out, step, random)?;
        match (steps - step) % 8 {
            0 => guarded_store(out, step)?,
            4 => fill_loop(out, step)?,
            _ => {}
        }
    }
    writeln!(
        out,
        r#"    spirv.Return
  }}
  spirv.EntryPoint "GLCompute" @shader_{number}, @ids_{number}
  spirv.ExecutionMode @shader_{number} "LocalSize", 64, 1, 1"#
    )
}

fn element(buffer: &str, index: impl std::fmt::Display) -> String {
    format!(
        "spirv.AccessChain {buffer}[%zero, {index}] : {BUFFER}, i32, i32 -> !spirv.ptr<{VECTOR}, StorageBuffer>"
    )
}

fn accumulate(out: &mut dyn Write, n: usize, random: &mut Rng) -> io::Result<()> {
    let (last, earlier, lane) = (n - 1, random.usize(..n), random.u8(..4));
    let mut pick = |ops: &[&'static str]| ops[random.usize(..ops.len())];
    writeln!(
        out,
        r#"    %row{n} = spirv.{} %index{earlier}, %size : i32
    %index{n} = spirv.IAdd %row{n}, %index{last} : i32
    %from{n} = {}
    %tile{n} = spirv.Load "StorageBuffer" %from{n} : {VECTOR}
    %lane{n} = spirv.CompositeExtract %sum{earlier}[{lane} : i32] : {VECTOR}
    %splat{n} = spirv.CompositeConstruct %lane{n}, %lane{n}, %lane{n}, %lane{n} : (f32, f32, f32, f32) -> {VECTOR}
    %product{n} = spirv.GL.Fma %splat{n}, %tile{n}, %sum{last} : {VECTOR}
    %mixed{n} = spirv.{} %product{n}, %tile{n} : {VECTOR}
    %sum{n} = spirv.{} %mixed{n}, %sum{earlier} : {VECTOR}"#,
        pick(&["IMul", "UDiv", "UMod", "GL.UMin"]),
        element("%source", format_args!("%index{n}")),
        pick(&["FMul", "FDiv", "GL.FMax"]),
        pick(&["FAdd", "FSub"]),
    )
}

fn guarded_store(out: &mut dyn Write, n: usize) -> io::Result<()> {
    writeln!(
        out,
        r#"    %inside{n} = spirv.SLessThan %index{n}, %size : i32
    spirv.mlir.selection {{
      spirv.BranchConditional %inside{n}, ^then, ^merge
    ^then:
      %to = {}
      spirv.Store "StorageBuffer" %to, %sum{n} : {VECTOR}
      spirv.Branch ^merge
    ^merge:
      spirv.mlir.merge
    }}"#,
        element("%target", format_args!("%index{n}")),
    )
}

fn fill_loop(out: &mut dyn Write, n: usize) -> io::Result<()> {
    writeln!(
        out,
        r#"    spirv.mlir.loop {{
      spirv.Branch ^header(%index{n} : i32)
    ^header(%at: i32):
      %more = spirv.SLessThan %at, %size : i32
      spirv.BranchConditional %more, ^body, ^merge
    ^body:
      %to = {}
      spirv.Store "StorageBuffer" %to, %sum{n} : {VECTOR}
      %next = spirv.IAdd %at, %one : i32
      spirv.Branch ^header(%next : i32)
    ^merge:
      spirv.mlir.merge
    }}"#,
        element("%target", "%at"),
    )
}
