//! One function of many `if`s in a row, on which a quadratic algorithm shows.

use std::io::{self, Write};

pub fn assembly(out: &mut dyn Write, count: usize) -> io::Result<()> {
    out.write_all(
        br#"OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%action = OpTypeFunction %void
%bool = OpTypeBool
%u32 = OpTypeInt 32 0
%one = OpConstant %u32 1
%pointer = OpTypePointer Function %u32
%main = OpFunction %void None %action
%start = OpLabel
%cell = OpVariable %pointer Function
"#,
    )?;
    for n in 0..count {
        writeln!(
            out,
            "%value{n} = OpLoad %u32 %cell
%test{n} = OpIEqual %bool %value{n} %one
OpSelectionMerge %after{n} None
OpBranchConditional %test{n} %then{n} %after{n}
%then{n} = OpLabel
OpStore %cell %one
OpBranch %after{n}
%after{n} = OpLabel"
        )?;
    }
    writeln!(out, "OpReturn\nOpFunctionEnd")
}

pub fn llvm(out: &mut dyn Write, count: usize) -> io::Result<()> {
    writeln!(out, "target triple = \"spirv64-unknown-unknown\"")?;
    writeln!(out, "define spir_kernel void @branches(ptr addrspace(1) %cell) {{")?;
    for n in 0..count {
        writeln!(
            out,
            "  %value{n} = load i32, ptr addrspace(1) %cell
  %test{n} = icmp eq i32 %value{n}, {n}
  br i1 %test{n}, label %then{n}, label %after{n}
then{n}:
  store i32 1, ptr addrspace(1) %cell
  br label %after{n}
after{n}:"
        )?;
    }
    writeln!(out, "  ret void\n}}")
}
