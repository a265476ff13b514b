//! The instructions that work on each lane by itself.

use spiracle_binary::{Id, Instruction};
use spiracle_grammar::{Decoration, FPRoundingMode, Op, OpenClOp as Cl};

use super::{Machine, Value};

/// What a shift by too much gives, which no test expects.
const UNDEFINED: i128 = 0x5555_5555_5555_5555;

pub fn signed(bits: u64, width: u32) -> i64 {
    (bits << (64 - width)) as i64 >> (64 - width)
}

/// One operand, in each of its readings.
#[derive(Clone, Copy, Default)]
struct Number {
    u: i128,
    s: i128,
    f: f64,
}

enum Answer {
    Int(i128),
    Float(f64),
}

impl Machine<'_> {
    /// The width of a scalar, or of each lane of a vector.
    pub fn width(&self, ty: Id) -> u32 {
        let ty = self.definition(ty);
        match ty.op() {
            Op::TypeBool => 1,
            Op::TypeInt | Op::TypeFloat => ty.input(0),
            Op::TypeVector => self.width(ty.input(0)),
            _ => 64,
        }
    }

    /// The value of a conversion from an integer to a `float` that has a rounding mode.
    pub fn directed_conversion(&self, instruction: Instruction) -> Option<Value> {
        if !matches!(instruction.op(), Op::ConvertSToF | Op::ConvertUToF) {
            return None;
        }
        let subject = [instruction.result()?.0, Decoration::FPRoundingMode.0];
        let mut decorations = self.module.instructions().filter(|it| it.op() == Op::Decorate);
        let mode = FPRoundingMode(decorations.find(|it| it.inputs().starts_with(&subject))?.input(2));
        let (bits, width) =
            (self.value(instruction.input(0)).bits(), self.width(self.type_of(instruction.input(0))));
        let exact: i128 =
            if instruction.op() == Op::ConvertSToF { signed(bits, width).into() } else { bits.into() };
        let nearest = exact as f32;
        let is_up = mode == FPRoundingMode::RTP || mode == FPRoundingMode::RTZ && exact < 0;
        let rounded = match (nearest as i128).cmp(&exact) {
            std::cmp::Ordering::Less if is_up => nearest.next_up(),
            std::cmp::Ordering::Greater if !is_up => nearest.next_down(),
            _ => nearest,
        };
        Some(Value::Bits(rounded.to_bits().into()))
    }

    pub fn lane_by_lane(&self, op: Op, ty: Id, inputs: &[u32]) -> Value {
        let (operands, width) = (if op == Op::ExtInst { &inputs[2..] } else { inputs }, self.width(ty));
        let lane = |at: usize| {
            let mut numbers = [Number::default(); 3];
            for (number, &id) in numbers.iter_mut().zip(operands) {
                let (bits, width) = (self.value(id).members()[at].bits(), self.width(self.type_of(id)));
                let f = if width == 32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) };
                *number = Number { u: bits.into(), s: signed(bits, width).into(), f };
            }
            Value::Bits(
                match if op == Op::ExtInst {
                    extended(Cl(inputs[1]), numbers, width)
                } else {
                    core(op, numbers, width)
                } {
                    Answer::Int(int) => int as u64 & u64::MAX >> (64 - width),
                    Answer::Float(float) if width == 32 => (float as f32).to_bits().into(),
                    Answer::Float(float) => float.to_bits(),
                },
            )
        };
        match self.definition(ty) {
            vector if vector.op() == Op::TypeVector => {
                Value::Members((0..vector.input::<u32>(1) as usize).map(lane).collect())
            }
            _ => lane(0),
        }
    }
}

fn core(op: Op, [x, y, z]: [Number; 3], width: u32) -> Answer {
    let to_float = |int: i128| Answer::Float(if width == 32 { (int as f32).into() } else { int as f64 });
    Answer::Int(match op {
        Op::IAdd => x.u + y.u,
        Op::ISub => x.u - y.u,
        Op::IMul => x.s * y.s,
        Op::UDiv => x.u / y.u,
        Op::UMod => x.u % y.u,
        Op::SDiv => x.s / y.s,
        Op::SRem => x.s % y.s,
        Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic if y.u >= width.into() => {
            UNDEFINED
        }
        Op::ShiftLeftLogical => x.u << y.u,
        Op::ShiftRightLogical => x.u >> y.u,
        Op::ShiftRightArithmetic => x.s >> y.u,
        Op::BitwiseAnd | Op::LogicalAnd => x.u & y.u,
        Op::BitwiseOr | Op::LogicalOr => x.u | y.u,
        Op::BitwiseXor | Op::LogicalNotEqual => x.u ^ y.u,
        Op::IEqual | Op::LogicalEqual => (x.u == y.u).into(),
        Op::INotEqual => (x.u != y.u).into(),
        Op::ULessThan => (x.u < y.u).into(),
        Op::ULessThanEqual => (x.u <= y.u).into(),
        Op::UGreaterThan => (x.u > y.u).into(),
        Op::UGreaterThanEqual => (x.u >= y.u).into(),
        Op::SLessThan => (x.s < y.s).into(),
        Op::SLessThanEqual => (x.s <= y.s).into(),
        Op::SGreaterThan => (x.s > y.s).into(),
        Op::SGreaterThanEqual => (x.s >= y.s).into(),
        Op::FOrdEqual => (x.f == y.f).into(),
        Op::FOrdLessThanEqual => (x.f <= y.f).into(),
        Op::FOrdGreaterThanEqual => (x.f >= y.f).into(),
        Op::FUnordGreaterThanEqual => (x.f >= y.f || x.f.is_nan() || y.f.is_nan()).into(),
        Op::Unordered => (x.f.is_nan() || y.f.is_nan()).into(),
        Op::Select => [z.u, y.u][x.u as usize],
        Op::UConvert
        | Op::ConvertPtrToU
        | Op::ConvertUToPtr
        | Op::PtrCastToGeneric
        | Op::GenericCastToPtr => x.u,
        Op::SConvert => x.s,
        Op::ConvertFToS | Op::ConvertFToU => x.f as i128,
        Op::ConvertSToF => return to_float(x.s),
        Op::ConvertUToF => return to_float(x.u),
        Op::FAdd => return Answer::Float(x.f + y.f),
        Op::FSub => return Answer::Float(x.f - y.f),
        Op::FMul => return Answer::Float(x.f * y.f),
        Op::FNegate => return Answer::Float(-x.f),
        _ => panic!("the interpreter lacks {op}"),
    })
}

fn extended(op: Cl, [x, y, z]: [Number; 3], width: u32) -> Answer {
    let (sign, bits) = (1 << (width - 1), x.u as u64);
    Answer::Int(match op {
        Cl::s_abs => x.s.abs(),
        Cl::popcount => bits.count_ones().into(),
        Cl::clz => (bits.leading_zeros() + width - 64).into(),
        Cl::ctz => bits.trailing_zeros().min(width).into(),
        Cl::s_min => x.s.min(y.s),
        Cl::s_max => x.s.max(y.s),
        Cl::u_min => x.u.min(y.u),
        Cl::u_max => x.u.max(y.u),
        Cl::s_mul_hi => (x.s * y.s) >> width,
        Cl::u_mul_hi => x.u.wrapping_mul(y.u) >> width,
        Cl::s_add_sat => (x.s + y.s).clamp(-sign, sign - 1),
        Cl::s_sub_sat => (x.s - y.s).clamp(-sign, sign - 1),
        Cl::u_add_sat => (x.u + y.u).min(2 * sign - 1),
        Cl::u_sub_sat => (x.u - y.u).max(0),
        Cl::bitselect => x.u & !z.u | y.u & z.u,
        Cl::fmin => return Answer::Float(x.f.min(y.f)),
        Cl::fmax => return Answer::Float(x.f.max(y.f)),
        Cl::cbrt => return Answer::Float(x.f.cbrt()),
        Cl::hypot => return Answer::Float(x.f.hypot(y.f)),
        Cl::round => return Answer::Float(x.f.round()),
        Cl::ldexp => return Answer::Float(x.f * 2f64.powi(y.s as i32)),
        _ => panic!("the interpreter lacks {op}"),
    })
}
