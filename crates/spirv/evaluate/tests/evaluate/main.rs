//! The evaluator against independent definitions, and the special cases that the specifications list.

mod coverage;
mod integers;
mod math;
mod rounding;
mod vectors;

use spiracle_evaluate::{Float, Format, Opcode, Operation, Shape};

const F16: Format = Format::Float(Float::F16);
const F32: Format = Format::Float(Float::F32);
const F64: Format = Format::Float(Float::F64);
const I8: Format = Format::Int(8);
const I32: Format = Format::Int(32);
const I64: Format = Format::Int(64);

/// An operation on scalars.
#[track_caller]
fn scalar(opcode: impl Into<Opcode>, operands: &[Format], results: &[Format]) -> Operation {
    let shapes = |formats: &[Format]| formats.iter().map(|format| format.scalar()).collect::<Vec<Shape>>();
    Operation::new(opcode, &shapes(operands), &shapes(results)).unwrap()
}
