//! What a call of an `llvm.*` function is read as.
//!
//! Most are an [`Intrinsic`] on their arguments. Two families follow a rule instead of having rows:
//!
//! - `vp.NAME` is `NAME` in the lanes that its last two arguments enable, and poison in the others.
//!   So it is just `NAME`, unless it could fault or combines lanes.
//! - `experimental.constrained.NAME` is `NAME`, unless it rounds otherwise than to nearest. A device
//!   raises no exceptions, and its rounding mode never changes.

use super::{Intrinsic, stem};
use crate::{BinaryOp, CastOp, FloatPredicate, IntPredicate, Module, Op, Value};

keywords! {
    Rounding {
        Dynamic = "round.dynamic", NearestEven = "round.tonearest", NearestAway = "round.tonearestaway",
        Down = "round.downward", Up = "round.upward", TowardZero = "round.towardzero",
    }
}

impl Rounding {
    /// The mode that a `metadata` argument names.
    pub fn of(module: &Module, argument: Value) -> Option<Self> {
        Self::from_keyword(module.metadata_string(argument)?.as_bytes())
    }

    /// The intrinsic that rounds a float to a whole number in this way.
    pub fn to_whole_number(self) -> Intrinsic {
        match self {
            Self::Dynamic | Self::NearestEven => Intrinsic::Rint,
            Self::NearestAway => Intrinsic::Round,
            Self::Down => Intrinsic::Floor,
            Self::Up => Intrinsic::Ceil,
            Self::TowardZero => Intrinsic::Trunc,
        }
    }
}

/// What the name of a function says about its calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Callee {
    Row(Intrinsic),
    /// An operation, and then this many arguments that only make lanes poison.
    Predicated(Op, usize),
    /// An operation, and then `metadata` arguments.
    Constrained(Op),
    /// Two operands, a predicate as `metadata`, and then arguments of no effect.
    IntComparison,
    FloatComparison,
    SetRounding,
}

/// An instruction or an intrinsic, by the name that both families use for it.
fn plain_operation(name: &str) -> Option<Op> {
    let word = name.as_bytes();
    let instruction =
        BinaryOp::from_keyword(word).map(Op::Binary).or(CastOp::from_keyword(word).map(Op::Cast));
    instruction.or_else(|| Intrinsic::from_stem(name).map(Op::Intrinsic))
}

impl Callee {
    pub fn named(name: &str) -> Option<Self> {
        let stem = stem(name)?;
        if let Some(intrinsic) = Intrinsic::from_stem(stem) {
            return Some(Self::Row(intrinsic));
        }
        if let Some(name) = stem.strip_prefix("vp.") {
            return Self::predicated(name);
        }
        match stem {
            "fptrunc.round" => Some(Self::Constrained(Op::Cast(CastOp::FpTrunc))),
            "set.rounding" => Some(Self::SetRounding),
            _ => Self::constrained(stem.strip_prefix("experimental.constrained.")?),
        }
    }

    fn predicated(name: &str) -> Option<Self> {
        Some(match name {
            "icmp" => Self::IntComparison,
            "fcmp" => Self::FloatComparison,
            "select" => Self::Predicated(Op::Select, 1),
            "fneg" => Self::Predicated(Op::FNeg, 2),
            "roundtozero" => Self::Predicated(Op::Intrinsic(Intrinsic::Trunc), 2),
            _ if name.starts_with("reduce.") => Self::Row(Intrinsic::from_stem(&format!("vector.{name}"))?),
            _ => Self::Predicated(plain_operation(name)?, 2),
        })
    }

    fn constrained(name: &str) -> Option<Self> {
        Some(match name {
            "fcmp" | "fcmps" => Self::FloatComparison,
            "trunc" => Self::Constrained(Op::Intrinsic(Intrinsic::Trunc)),
            _ => Self::Constrained(plain_operation(name)?),
        })
    }

    /// The operation of a call, and how many of the first arguments are its operands. A call that no
    /// operation stands for stays a call.
    pub fn operation(self, module: &Module, arguments: &[Value]) -> Option<(Op, usize)> {
        let predicate = || Some(module.metadata_string(*arguments.get(2)?)?.as_bytes());
        match self {
            Self::Row(intrinsic) => Some((Op::Intrinsic(intrinsic), arguments.len())),
            Self::Predicated(op, dropped) => Some((op, arguments.len().checked_sub(dropped)?)),
            Self::Constrained(op) => constrained_operation(module, op, arguments),
            Self::IntComparison => Some((Op::ICmp(IntPredicate::from_keyword(predicate()?)?), 2)),
            Self::FloatComparison => Some((Op::FCmp(FloatPredicate::from_keyword(predicate()?)?), 2)),
            // As in C's `FLT_ROUNDS`, 1 is to nearest.
            Self::SetRounding => {
                (module.bits(*arguments.first()?)? == 1).then_some((Op::Intrinsic(Intrinsic::Hint), 0))
            }
        }
    }
}

fn constrained_operation(module: &Module, op: Op, arguments: &[Value]) -> Option<(Op, usize)> {
    let count = arguments.iter().position(|&argument| module.metadata_string(argument).is_some())?;
    if module.metadata_string(arguments[count])?.starts_with("fpexcept.") {
        return Some((op, count));
    }
    let with_mode = |intrinsic| Some((Op::Intrinsic(intrinsic), count + 1));
    match (op, Rounding::of(module, arguments[count])?) {
        // A remainder is always exact.
        (_, Rounding::Dynamic | Rounding::NearestEven) | (Op::Binary(BinaryOp::FRem), _) => Some((op, count)),
        (Op::Intrinsic(Intrinsic::Rint), mode) => Some((Op::Intrinsic(mode.to_whole_number()), count)),
        (Op::Intrinsic(Intrinsic::LRint), _) => with_mode(Intrinsic::DirectedLRint),
        (_, Rounding::NearestAway) => None,
        (Op::Cast(CastOp::FpTrunc), _) => with_mode(Intrinsic::DirectedFpTrunc),
        (Op::Cast(CastOp::SiToFp), _) => with_mode(Intrinsic::DirectedSiToFp),
        (Op::Cast(CastOp::UiToFp), _) => with_mode(Intrinsic::DirectedUiToFp),
        _ => None,
    }
}
