//! Rewrites the operations that SPIR-V lacks in terms of simpler ones, on whatever types they have.

mod arithmetic;
mod atomics;
mod bits;
mod floats;
mod lanes;
mod transfers;

use spiracle_grammar::Extension;
use spiracle_llvm::{
    BinaryOp, Body, CastOp, FloatKind, IntPredicate, Intrinsic, Local, Op, Type, TypeData, Value,
};

use super::builder::Builder;
use super::rewrite::{Old, Step};
use crate::layout::is_standard_width;
use crate::{Program, Result, refuse};

pub(super) struct Expand;

type Expansion = fn(&mut Builder, &Old) -> Value;

/// How to expand an operation, unless SPIR-V has it. `operand` gives the type of an operand.
fn expansion(program: &Program, op: Op, ty: Type, operand: impl Fn(usize) -> Type) -> Option<Expansion> {
    use BinaryOp::{And, Or, SDiv, SRem, UDiv, URem, Xor};
    let types = &program.module.types;
    let is_bfloat = |ty| types.float_kind(ty) == Some(FloatKind::BFloat);
    let (is_bool, is_wide) = (|ty| types.scalar(ty) == Type::I1, |ty| types.int_bits(ty) > Some(64));
    Some(match op {
        Op::Binary(And | Or | Xor) | Op::ICmp(IntPredicate::Eq | IntPredicate::Ne) => return None,
        Op::Binary(_) if is_bool(ty) => arithmetic::in_bytes,
        Op::ICmp(_) | Op::Switch if is_bool(operand(0)) => arithmetic::in_bytes,
        Op::Binary(UDiv | SDiv | URem | SRem) if is_wide(ty) => arithmetic::divide,
        Op::Cast(CastOp::FpToUi | CastOp::FpToSi) if is_wide(ty) => floats::to_wide_integer,
        Op::Cast(CastOp::UiToFp | CastOp::SiToFp) if is_wide(operand(0)) => floats::from_wide_integer,
        Op::Select
            if matches!(
                types[ty],
                TypeData::Struct(_) | TypeData::Array { .. } | TypeData::Target(_) | TypeData::Token
            ) =>
        {
            |b, old| b.conditional(old.operands[0], |_| old.operands[1], |_| old.operands[2])
        }
        Op::Load(Some(_)) | Op::Store(Some(_)) | Op::AtomicRmw(..) | Op::CmpXchg(..) => {
            return atomics::expansion(program, op, if matches!(op, Op::Load(_)) { ty } else { operand(1) });
        }
        Op::Binary(_) | Op::FNeg | Op::FCmp(_) if is_bfloat(operand(0)) => floats::in_single_precision,
        Op::Intrinsic(intrinsic) => {
            let is_math = intrinsic.is_math() && is_bfloat(ty);
            return intrinsic_expansion(program, intrinsic, ty, operand)
                .or(is_math.then_some(floats::in_single_precision));
        }
        _ => return None,
    })
}

fn intrinsic_expansion(
    program: &Program,
    intrinsic: Intrinsic,
    ty: Type,
    operand: impl Fn(usize) -> Type,
) -> Option<Expansion> {
    use Intrinsic::*;
    let types = &program.module.types;
    let is_standard = types.int_bits(ty).is_some_and(is_standard_width);
    Some(match intrinsic {
        CountOnes | LeadingZeros | TrailingZeros | Abs | SMax | SMin | UMax | UMin | SMulHigh | UMulHigh
        | SAddSat | UAddSat | SSubSat | USubSat
            if is_standard =>
        {
            return None;
        }
        BitReverse if is_standard && program.target.allows(Extension::SPV_KHR_bit_instructions) => {
            return None;
        }
        CountOnes | LeadingZeros | TrailingZeros => bits::count,
        ByteSwap | BitReverse => bits::reverse,
        FunnelLeft | FunnelRight => bits::funnel_shift,
        CarrylessMul => bits::multiply_without_carries,
        PointerMask => bits::mask_pointer,
        Abs => |b, old| arithmetic::magnitude(b, old.operands[0]).0,
        SMax | SMin | UMax | UMin => arithmetic::extremum,
        SCompare | UCompare => arithmetic::three_way_compare,
        SMulHigh | UMulHigh => arithmetic::multiply_high,
        SAddOverflow | UAddOverflow | SSubOverflow | USubOverflow | SMulOverflow | UMulOverflow => {
            arithmetic::with_overflow
        }
        SAddSat | UAddSat | SSubSat | USubSat | SShlSat | UShlSat => arithmetic::saturating,
        ReduceAdd | ReduceMul | ReduceAnd | ReduceOr | ReduceXor | ReduceSMax | ReduceSMin | ReduceUMax
        | ReduceUMin | ReduceFAdd | ReduceFMul | ReduceFMax | ReduceFMin | ReduceFMaximum
        | ReduceFMinimum => arithmetic::reduce,
        Minimum | Maximum | MinimumNum | MaximumNum => floats::extremum,
        FpToSiSat | FpToUiSat => floats::to_saturated_integer,
        LRound | LRint => floats::round_to_integer,
        ToHalfBits | FromHalfBits => floats::convert_half_bits,
        Canonicalize => floats::canonicalize,
        IsFpClass => floats::is_class,
        PowI | Ldexp if types.scalar(operand(1)) != Type::I32 => floats::with_32_bit_exponent,
        Reverse | Subvector | WithSubvector | Splice | Interleave | Deinterleave | Transpose => {
            lanes::rearrange
        }
        StepVector => lanes::step_vector,
        ActiveLanes => lanes::active_lanes,
        MatrixMultiply => lanes::multiply_matrices,
        SMulFixed | UMulFixed | SMulFixedSat | UMulFixedSat => arithmetic::multiply_fixed,
        MemSet => transfers::set,
        MemPattern => transfers::repeat_pattern,
        MemMove => transfers::move_overlapping,
        MaskedLoad | MaskedStore => transfers::masked,
        // The second argument asks for the least size that the object may have, not the most.
        ObjectSize => {
            |b, old| b.int(old.instruction.ty, b.program.module.bits(old.operands[1]).unwrap_or(0) as i64 - 1)
        }
        IsConstant => |b, old| b.int(old.instruction.ty, 0),
        Expect | Identity => |_, old| old.operands[0],
        ArithmeticFence if !program.target.allows(Extension::SPV_EXT_arithmetic_fence) => {
            |_, old| old.operands[0]
        }
        Hint if ty != Type::VOID => |b, old| b.zero(old.instruction.ty),
        _ => return None,
    })
}

impl Step for Expand {
    fn concerns(&mut self, program: &mut Program, body: &Body, local: Local) -> bool {
        let operand = |at: usize| body.type_of(&program.module.constants, body.operands(local)[at]);
        expansion(program, body[local].op, body[local].ty, operand).is_some()
    }

    fn replace(&mut self, b: &mut Builder, old: &Old) -> Result<Value> {
        let types = &b.program.module.types;
        let is_exotic = |&ty: &Type| types.float_kind(ty).is_some_and(|kind| kind.bits() > 64);
        if let Some(ty) = old.types.iter().copied().chain([old.instruction.ty]).find(is_exotic) {
            return refuse(format!("SPIR-V has no type `{}`", types.display(ty)));
        }
        let expand = expansion(b.program, old.instruction.op, old.instruction.ty, |at| old.types[at]);
        Ok(expand.map_or(Value::NONE, |expand| expand(b, old)))
    }
}

impl Old<'_> {
    /// Whether this is a call of one of `intrinsics`.
    fn is(&self, intrinsics: &[Intrinsic]) -> bool {
        matches!(self.instruction.op, Op::Intrinsic(own) if intrinsics.contains(&own))
    }
}
