//! `complex`: the arithmetic that needs no more than a formula. The lanes are the real and the imaginary part.

use spiracle_kernels::arith::{FloatPredicate, VALUE};

use super::Lane;
use super::Rule::{self, Whole};
use crate::emit::FloatOp::{Add, Div, Mul, Sub};
use crate::prelude::*;

pub fn rule(name: &str) -> Option<Rule> {
    Some(Whole(match name {
        "constant" => constant,
        "create" => |l| Ok(l.joined(l.ir.operands(l.op))),
        "re" => |l| Ok(vec![l.operand(0)[0]]),
        "im" => |l| Ok(vec![l.operand(0)[1]]),
        "bitcast" => |l| l.reinterpret(),
        "add" => |l| formula(l, |lane, x| vec![lane.float(Add, x[0], x[2]), lane.float(Add, x[1], x[3])]),
        "sub" => |l| formula(l, |lane, x| vec![lane.float(Sub, x[0], x[2]), lane.float(Sub, x[1], x[3])]),
        "mul" => |l| formula(l, |lane, x| product(lane, [x[0], x[1]], [x[2], x[3]])),
        "div" => |l| formula(l, quotient),
        "neg" => |l| formula(l, |lane, x| vec![lane.emit.negated(x[0]), lane.emit.negated(x[1])]),
        "conj" => |l| formula(l, |lane, x| vec![x[0], lane.emit.negated(x[1])]),
        "abs" => |l| formula(l, |lane, x| vec![lane.math(OpenClOp::hypot, x)]),
        "angle" => |l| formula(l, |lane, x| vec![angle(lane, x)]),
        "exp" => |l| formula(l, exponential),
        "log" => |l| {
            formula(l, |lane, x| {
                vec![lane.math(OpenClOp::log, &[lane.math(OpenClOp::hypot, x)]), angle(lane, x)]
            })
        },
        "eq" => |l| formula(l, |lane, x| vec![are_equal(lane.emit, x)]),
        "neq" => |l| formula(l, |lane, x| vec![lane.emit.not(are_equal(lane.emit, x))]),
        _ => return None,
    }))
}

/// `rule` gets the parts of all operands.
fn formula(l: &Lowering<'_>, rule: impl Fn(&Lane<'_>, &[Value]) -> Lanes) -> Checked<Lanes> {
    Ok(rule(&l.lane()?, &l.joined(l.ir.operands(l.op))))
}

fn constant(l: &mut Lowering<'_>) -> Checked<Lanes> {
    let part =
        |&part: &ir::Attr| Ok(l.constant_lanes(l.ir.attr_type(part).unwrap_or(ir::Type::NONE), part)?[0]);
    l.ir.array_of(l.op, VALUE).iter().map(part).collect()
}

fn product(lane: &Lane<'_>, [a, b]: [Value; 2], [c, d]: [Value; 2]) -> Lanes {
    let times = |left, right| lane.float(Mul, left, right);
    vec![lane.float(Sub, times(a, c), times(b, d)), lane.float(Add, times(a, d), times(b, c))]
}

/// The divisor is scaled by its greater part first, so that no square overflows.
fn quotient(lane: &Lane<'_>, x: &[Value]) -> Lanes {
    let magnitudes = [x[2], x[3]].map(|part| lane.math(OpenClOp::fabs, &[part]));
    let scale = lane.math(OpenClOp::fmax, &magnitudes);
    let [c, d] = [x[2], x[3]].map(|part| lane.float(Div, part, scale));
    let norm = lane.float(Add, lane.float(Mul, c, x[2]), lane.float(Mul, d, x[3]));
    let parts = product(lane, [x[0], x[1]], [c, lane.emit.negated(d)]);
    parts.into_iter().map(|part| lane.float(Div, part, norm)).collect()
}

fn angle(lane: &Lane<'_>, x: &[Value]) -> Value {
    lane.math(OpenClOp::atan2, &[x[1], x[0]])
}

/// That of a real number stays real, even if it overflows.
fn exponential(lane: &Lane<'_>, x: &[Value]) -> Lanes {
    let emit = lane.emit;
    let length = lane.math(OpenClOp::exp, &x[..1]);
    let [real, imaginary] =
        [OpenClOp::cos, OpenClOp::sin].map(|op| lane.float(Mul, length, lane.math(op, &x[1..])));
    let is_real = emit.compare_floats(FloatPredicate::Oeq, x[1], emit.like(x[1], 0));
    vec![real, emit.select(is_real, x[1], imaginary)]
}

fn are_equal(emit: &Emitter, x: &[Value]) -> Value {
    let [real, imaginary] = [0, 1].map(|part| emit.compare_floats(FloatPredicate::Oeq, x[part], x[2 + part]));
    emit.both(real, imaginary)
}
