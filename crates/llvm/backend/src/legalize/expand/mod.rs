//! Rewrites the operations that SPIR-V lacks in terms of simpler ones, on whatever types they have.

mod arithmetic;
mod atomics;
mod bits;
mod floats;
mod lane_accesses;
mod lanes;
mod masks;
mod reductions;
mod transfers;

use spiracle_grammar::Extension;
use spiracle_llvm::{
    BinaryOp, Body, CastOp, Flags, FloatKind, Instruction, IntPredicate, Intrinsic, Local, Op, Type,
    TypeData, Value,
};

use super::builder::Builder;
use super::rewrite::{Old, Step};
use crate::layout::is_standard_width;
use crate::{Program, Result, refuse};

pub(super) struct Expand;

type Expansion = fn(&mut Builder, &Old) -> Value;

/// How to expand an instruction, unless SPIR-V has it. `operand` gives the type of an operand.
fn expansion(
    program: &Program,
    instruction: &Instruction,
    operands: &[Value],
    operand: impl Fn(usize) -> Type,
) -> Option<Expansion> {
    use BinaryOp::{And, Or, SDiv, SRem, UDiv, URem, Xor};
    let Instruction { op, ty, flags, .. } = *instruction;
    let types = &program.module.types;
    let is_bfloat = |ty| types.float_kind(ty) == Some(FloatKind::BFloat);
    let (is_bool, is_wide) = (|ty| types.scalar(ty) == Type::I1, |ty| types.int_bits(ty) > Some(64));
    Some(match op {
        Op::Binary(And | Or | Xor) | Op::ICmp(IntPredicate::Eq | IntPredicate::Ne) => return None,
        Op::Binary(_) if is_bool(ty) => arithmetic::in_bytes,
        Op::ICmp(_) | Op::Switch if is_bool(operand(0)) => arithmetic::in_bytes,
        Op::Switch if types.is_pointer(operand(0)) => |b, old| {
            let mut operands = old.operands.to_vec();
            operands[0] = b.cast(CastOp::PtrToInt, operands[0], Type::I64);
            b.push(old.instruction, &operands)
        },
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
        Op::Intrinsic(Intrinsic::Frexp | Intrinsic::Modf | Intrinsic::SinCos | Intrinsic::SinCosPi)
            if is_bfloat(operand(0)) =>
        {
            floats::pair_in_single_precision
        }
        Op::Intrinsic(Intrinsic::MinNum | Intrinsic::MaxNum)
            if !flags.contains(Flags::NO_SIGNED_ZEROS)
                && operands.iter().all(|&it| may_be_zero(program, it)) =>
        {
            floats::extremum
        }
        Op::Intrinsic(intrinsic) => {
            let is_math = intrinsic.is_math() && is_bfloat(ty);
            return intrinsic_expansion(program, intrinsic, ty, operand)
                .or(is_math.then_some(floats::in_single_precision));
        }
        _ => return None,
    })
}

/// Whether a float, or a lane of one, may be a zero of either sign.
fn may_be_zero(program: &Program, float: Value) -> bool {
    let constants = &program.module.constants;
    let Some(constant) = float.as_constant() else { return true };
    let sign = 1 << (program.lane_bits(constants.type_of(constant)).min(64) - 1);
    constants.bits(constant).is_none_or(|bits| bits & !sign == 0)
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
        SMulFixed | UMulFixed | SMulFixedSat | UMulFixedSat | SDivFixed | UDivFixed | SDivFixedSat
        | UDivFixedSat => arithmetic::fixed_point,
        DecrementCounter => |b, old| b.sub(old.operands[0], old.operands[1]),
        TestCounter | StartAndTestCounter => arithmetic::test_counter,
        _ if intrinsic.is_reduction() => reductions::reduce,
        PartialAdd | PartialFAdd => reductions::reduce_partly,
        Minimum | Maximum | MinimumNum | MaximumNum => floats::extremum,
        FpToSiSat | FpToUiSat => floats::to_saturated_integer,
        LRound | LRint | DirectedLRint => floats::round_to_integer,
        DirectedSiToFp | DirectedUiToFp if !is_standard_width(program.lane_bits(operand(0))) => {
            floats::convert_directed
        }
        ToHalfBits | FromHalfBits => floats::convert_half_bits,
        Canonicalize => floats::canonicalize,
        IsFpClass => floats::is_class,
        PowI | Ldexp if types.scalar(operand(1)) != Type::I32 => floats::with_32_bit_exponent,
        Reverse | Subvector | WithSubvector | Splice | SpliceLeft | SpliceRight | Interleave | Transpose => {
            lanes::rearrange
        }
        Deinterleave => lanes::deinterleave,
        StepVector => lanes::step_vector,
        VpReverse => lanes::reverse_first,
        VpSplice => lanes::splice_first,
        VpSplat => |b, old| b.vector(old.instruction.ty, |_, _| old.operands[0]),
        MatrixMultiply => lanes::multiply_matrices,
        ActiveLanes => masks::active_lanes,
        VectorLength => masks::vector_length,
        WriteAfterReadMask | ReadAfterWriteMask => masks::independent_lanes,
        FirstSetLane | VpFirstSetLane => masks::first_set_lane,
        LastActiveLane => masks::last_active_lane,
        Compress => masks::compress,
        MatchAny => masks::match_any,
        VpMerge => masks::merge,
        VpUDiv | VpSDiv | VpURem | VpSRem => masks::divide,
        MaskedLoad | MaskedStore | ExpandLoad | CompressStore | VpLoad | VpStore | VpStridedLoad
        | VpStridedStore | MatrixLoad | MatrixStore => lane_accesses::transfer,
        VpLoadUntilFault => lane_accesses::load_until_fault,
        HistogramAdd | HistogramAddSat | HistogramUMax | HistogramUMin => lane_accesses::histogram,
        MemSet | AtomicMemSet => transfers::set,
        MemPattern => transfers::repeat_pattern,
        MemMove | AtomicMemMove => transfers::move_overlapping,
        LoadRelative => transfers::load_relative,
        // The second argument asks for the least size that the object may have, not the most.
        ObjectSize => |b, old| b.int(old.instruction.ty, old.immediate(b, 1) as i64 - 1),
        One => |b, old| b.int(old.instruction.ty, 1),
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
        let operands = body.operands(local);
        let operand = |at: usize| body.type_of(&program.module.constants, operands[at]);
        expansion(program, &body[local], operands, operand).is_some()
    }

    fn replace(&mut self, b: &mut Builder, old: &Old) -> Result<Value> {
        let types = &b.program.module.types;
        let is_exotic = |&ty: &Type| types.float_kind(ty).is_some_and(|kind| kind.bits() > 64);
        if let Some(ty) = old.types.iter().copied().chain([old.instruction.ty]).find(is_exotic) {
            return refuse(format!("SPIR-V has no type `{}`", types.display(ty)));
        }
        if old.is(&[Intrinsic::MatchAny]) {
            b.reserve(u64::from(b.length(old.operands[0]) * b.length(old.operands[1])))?;
        }
        // An operand that has become a constant may have made the expansion needless.
        Ok(match expansion(b.program, &old.instruction, old.operands, |at| old.types[at]) {
            Some(expand) => expand(b, old),
            None => b.push(old.instruction, old.operands),
        })
    }
}

impl Old<'_> {
    /// The value of an operand that the checker has found to be a number.
    fn immediate(&self, b: &Builder, at: usize) -> u64 {
        b.program.module.bits(self.operands[at]).unwrap_or(0)
    }

    /// Whether this is a call of one of `intrinsics`.
    fn is(&self, intrinsics: &[Intrinsic]) -> bool {
        matches!(self.instruction.op, Op::Intrinsic(own) if intrinsics.contains(&own))
    }
}
