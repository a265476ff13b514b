//! OpenCL image filters as LLVM IR, in the style of clang's optimized output: a bounds check, then
//! a loop over the taps of a filter.

use std::io::{self, Write};

use fastrand::Rng;

const PIXEL: &str = "<4 x float>";
const TAPS: usize = 14;

pub fn module(out: &mut dyn Write, kernels: u64) -> io::Result<()> {
    writeln!(
        out,
        r#"target triple = "spirv64-unknown-unknown"

declare spir_func i64 @_Z13get_global_idj(i32)
declare spir_func i32 @_Z3minii(i32, i32)
declare spir_func float @_Z4sqrtf(float)
declare spir_func float @_Z4fabsf(float)
declare spir_func float @_Z10native_expf(float)
declare {PIXEL} @llvm.fmuladd.v4f32({PIXEL}, {PIXEL}, {PIXEL})
"#
    )?;
    (0..kernels).try_for_each(|number| kernel(out, number))
}

fn kernel(out: &mut dyn Write, number: u64) -> io::Result<()> {
    let random = &mut Rng::with_seed(number);
    writeln!(
        out,
        "define spir_kernel void @filter_{number}(ptr addrspace(1) noundef align 16 %source, \
         ptr addrspace(1) noundef align 16 %target, i32 noundef %width, i32 noundef %rows) {{
start:
  %id = tail call spir_func i64 @_Z13get_global_idj(i32 noundef 0)
  %x = trunc i64 %id to i32
  %inside = icmp slt i32 %x, %width
  br i1 %inside, label %loop, label %done

loop:
  %row = phi i32 [ 0, %start ], [ %next, %loop ]
  %sum0 = phi {PIXEL} [ zeroinitializer, %start ], [ %sum{TAPS}, %loop ]
  %line = mul nsw i32 %row, %width
  %centre = add nsw i32 %line, %x"
    )?;
    for tap in 1..=TAPS {
        weigh(out, tap, random)?;
    }
    writeln!(
        out,
        "  %next = add nuw nsw i32 %row, 1
  %more = icmp slt i32 %next, %rows
  br i1 %more, label %loop, label %finish

finish:
  %to = getelementptr inbounds {PIXEL}, ptr addrspace(1) %target, i64 %id
  store {PIXEL} %sum{TAPS}, ptr addrspace(1) %to, align 16
  br label %done

done:
  ret void
}}
"
    )
}

fn weigh(out: &mut dyn Write, n: usize, random: &mut Rng) -> io::Result<()> {
    let function = ["_Z4sqrtf", "_Z4fabsf", "_Z10native_expf"][random.usize(..3)];
    let operation = ["fmul", "fadd", "fsub", "fdiv"][random.usize(..4)];
    let (last, shift, lane, factor) = (n - 1, random.i32(-16..16), random.u8(..4), random.u8(1..10));
    writeln!(
        out,
        "  %near{n} = add nsw i32 %centre, {shift}
  %kept{n} = tail call spir_func i32 @_Z3minii(i32 noundef %near{n}, i32 noundef %width)
  %index{n} = sext i32 %kept{n} to i64
  %from{n} = getelementptr inbounds {PIXEL}, ptr addrspace(1) %source, i64 %index{n}
  %pixel{n} = load {PIXEL}, ptr addrspace(1) %from{n}, align 16
  %lane{n} = extractelement {PIXEL} %pixel{n}, i64 {lane}
  %scaled{n} = {operation} float %lane{n}, {factor}.500000e+00
  %weight{n} = tail call spir_func float @{function}(float noundef %scaled{n})
  %first{n} = insertelement {PIXEL} poison, float %weight{n}, i64 0
  %splat{n} = shufflevector {PIXEL} %first{n}, {PIXEL} poison, <4 x i32> zeroinitializer
  %sum{n} = tail call {PIXEL} @llvm.fmuladd.v4f32({PIXEL} %splat{n}, {PIXEL} %pixel{n}, {PIXEL} %sum{last})"
    )
}
