//! The ways to combine two numbers that reductions and atomics share.

use spiracle_kernels::arith::FastMath;
use spiracle_kernels::vector::CombiningKind;

use super::FloatOp;
use crate::prelude::*;

impl Emitter {
    /// One step of a reduction.
    pub fn combine(
        &self,
        how: CombiningKind,
        number: Number,
        fast: FastMath,
        left: Value,
        right: Value,
    ) -> Value {
        let Number::Float(kind) = number else {
            return self.integer(integer_step(how), number.width(), left, right);
        };
        let op = match how {
            CombiningKind::MinNumF => return self.math(OpenClOp::fmin, kind, &[left, right]),
            CombiningKind::MaxNumF => return self.math(OpenClOp::fmax, kind, &[left, right]),
            CombiningKind::MinimumF => FloatOp::Minimum,
            CombiningKind::MaximumF => FloatOp::Maximum,
            CombiningKind::Mul => FloatOp::Mul,
            _ => FloatOp::Add,
        };
        self.float(op, kind, fast, left, right)
    }

    /// What a reduction of nothing gives.
    pub fn identity(&self, how: CombiningKind, number: Number) -> Value {
        use CombiningKind::*;
        if let Number::Int(width) = number {
            let sign = 1 << (width - 1);
            let bits = match how {
                Mul => 1,
                And | MinUI => u64::MAX,
                MinSI => sign - 1,
                MaxSI => sign,
                _ => 0,
            };
            return self.constant(number, bits);
        }
        let float = match how {
            Mul => 1.0,
            MinimumF => f64::INFINITY,
            MaximumF => f64::NEG_INFINITY,
            MinNumF | MaxNumF => f64::NAN,
            // A positive zero would turn a sum of negative ones positive.
            _ => -0.0,
        };
        let ty = self.register(number);
        self.globals(|globals| globals.float_constant(ty, float)).into()
    }
}

/// The verifiers allow no kind for floats on integers.
fn integer_step(how: CombiningKind) -> IntOp {
    match how {
        CombiningKind::Mul => IntOp::Mul,
        CombiningKind::MinUI => IntOp::MinU,
        CombiningKind::MinSI => IntOp::MinS,
        CombiningKind::MaxUI => IntOp::MaxU,
        CombiningKind::MaxSI => IntOp::MaxS,
        CombiningKind::And => IntOp::And,
        CombiningKind::Or => IntOp::Or,
        CombiningKind::Xor => IntOp::Xor,
        _ => IntOp::Add,
    }
}
