//! Prints the time that some operations take for each lane of a subgroup. Run it in an optimized build.

use std::hint::black_box;
use std::time::Instant;

use spiracle_evaluate::{Float, Format, Opcode, Operation, Shape};
use spiracle_grammar::{GlslOp, Op};

const LANES: usize = 32;
const CALLS: u32 = 2000;

fn main() {
    let int = Format::Int(32).scalar();
    let float = Format::Float(Float::F32).scalar();
    let half = Format::Float(Float::F16).scalar();
    let floats = float.format.vector(4);
    time(Op::IAdd, &[int, int], int);
    time(Op::IMul, &[int, int], int);
    time(Op::SDiv, &[int, int], int);
    time(Op::ShiftLeftLogical, &[int, int], int);
    time(Op::SLessThan, &[int, int], Format::Bool.scalar());
    time(Op::Select, &[Format::Bool.scalar(), int, int], int);
    time(Op::FAdd, &[float, float], float);
    time(Op::FMul, &[floats, floats], floats);
    time(Op::FAdd, &[half, half], half);
    time(Op::ConvertFToS, &[float], int);
    time(Op::ConvertSToF, &[int], float);
    time(Op::FConvert, &[half], float);
    time(Op::Dot, &[floats, floats], float);
    time(Op::SDot, &[int, int], int);
    time(GlslOp::Fma, &[float; 3], float);
    time(GlslOp::FMax, &[float; 2], float);
    time(GlslOp::Floor, &[float], float);
    time(GlslOp::Exp, &[float], float);
}

fn time(opcode: impl Into<Opcode>, shapes: &[Shape], result: Shape) {
    let opcode = opcode.into();
    let operation = Operation::new(opcode, shapes, &[result]).expect("the shapes fit");
    let sample = |format, at: usize| match format {
        Format::Float(float) => float.encode(at as f64 / 7.0),
        _ => (at as u64 % 31 + 1) & format.mask(),
    };
    let fill = |shape: &Shape| (0..shape.count * LANES).map(|at| sample(shape.format, at)).collect();
    let operands: Vec<Vec<u64>> = shapes.iter().map(fill).collect();
    let operands: Vec<&[u64]> = operands.iter().map(Vec::as_slice).collect();
    let mut results = vec![0; result.count * LANES];
    let rounds = (0..50).map(|_| {
        let start = Instant::now();
        for _ in 0..CALLS {
            operation.apply_to_lanes(LANES, black_box(&operands), black_box(&mut results), &mut |_, _| {});
        }
        start.elapsed().as_secs_f64() * 1e9 / f64::from(CALLS) / LANES as f64
    });
    let best = rounds.fold(f64::INFINITY, f64::min);
    println!("{best:6.2} ns  {opcode:?} of {} {:?}", shapes[0].count, shapes[0].format);
}
