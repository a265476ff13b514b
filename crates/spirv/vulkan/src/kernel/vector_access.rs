//! `vload`, `vstore` and `shuffle`.

use spiracle_grammar::{FPRoundingMode, MemoryAccess, Op, OpenClOp as Cl};
use spiracle_ssa::evaluate::Format;
use spiracle_ssa::{Operand, Type, Value};

use crate::math::half_bits;
use crate::memory::{element, pointing_to};
use crate::rewrite::{Change, Old, Result};
use crate::term::{SINGLE, Term, WORD};

const HALF_BITS: Format = Format::Int(16);

pub(super) fn expand(old: &Old<'_>) -> Result<Change> {
    let op: Cl = old.literal(1).ok_or_else(|| old.malformed())?;
    let is_aligned = matches!(op, Cl::vloada_halfn | Cl::vstorea_halfn | Cl::vstorea_halfn_r);
    match op {
        Cl::prefetch => Ok(Change::Remove),
        Cl::shuffle => shuffle(old, &[old.term(2)?], old.term(3)?),
        Cl::shuffle2 => shuffle(old, &[old.term(2)?, old.term(3)?], old.term(4)?),
        Cl::vloadn => Ok(Change::Replace(load(old, old.result_type()?, false)?)),
        Cl::vstoren => store(old, old.term(2)?, false),
        Cl::vload_half | Cl::vload_halfn | Cl::vloada_halfn => {
            let ty = {
                let globals = &mut *old.code.borrow_mut().globals;
                let bits = globals.int_type(16);
                globals.with_lanes_of(bits, old.result_type()?)
            };
            let bits = Term { code: old.code, value: load(old, ty, is_aligned)?, ty, format: HALF_BITS };
            Ok(from_half_bits(bits.convert_unsigned(WORD)).into())
        }
        _ => {
            let bits = half_bits(old.term(2)?, old.literal(5).unwrap_or(FPRoundingMode::RTE));
            store(old, bits.convert_unsigned(HALF_BITS), is_aligned)
        }
    }
}

/// A device may flush a subnormal half when it converts one, and may have no halves at all.
fn from_half_bits(bits: Term<'_>) -> Term<'_> {
    let magnitude = bits & 0x7fff;
    let rebiased = (magnitude << 13)
        + magnitude.at_least(0x7c00).pick(bits.constant((255 - 31) << 23), (127 - 15) << 23);
    let subnormal = (magnitude.convert(SINGLE) * 2f64.powi(-24)).bits();
    (rebiased.unless(magnitude.less(0x400), subnormal) | ((bits & 0x8000) << 16)).cast(SINGLE)
}

/// The pointer and the memory operands for the vector at an offset, which the operand `at` gives.
fn place(old: &Old<'_>, at: usize, ty: Type, is_aligned: bool) -> Result<[Operand; 3]> {
    let (scalar, lanes) = old.code.lanes(ty);
    let bytes = old.code.shape(scalar).map_or(1, |shape| shape.format.width() / 8);
    let slots = if is_aligned { lanes.next_power_of_two() } else { lanes };
    let first = element(old.code, old.value(at + 1)?, scalar, (old.term(at)? * slots).value);
    let align = if is_aligned { bytes * slots } else { bytes };
    Ok([
        pointing_to(old.code, first, ty).into(),
        Operand::literal(MemoryAccess::Aligned),
        Operand::Literal(align),
    ])
}

fn load(old: &Old<'_>, ty: Type, is_aligned: bool) -> Result<Value> {
    let operands = place(old, 2, ty, is_aligned)?;
    Ok(old.code.emit(Op::Load, ty, &operands))
}

fn store<'c>(old: &Old<'c>, data: Term<'c>, is_aligned: bool) -> Result<Change> {
    let [pointer, flags, align] = place(old, 3, data.ty, is_aligned)?;
    old.code.effect(Op::Store, &[pointer, data.value.into(), flags, align]);
    Ok(Change::Remove)
}

fn shuffle<'c>(old: &Old<'c>, sources: &[Term<'c>], mask: Term<'c>) -> Result<Change> {
    let (ty, count) = old.code.lanes(sources[0].ty);
    let lane = |choice: Term<'c>| {
        let index = choice & (count - 1);
        let from = |source: Term<'c>| Term {
            value: old.code.apply(Op::VectorExtractDynamic, ty, &[source.value, index.value]),
            ty,
            ..source
        };
        sources[1..]
            .iter()
            .fold(from(sources[0]), |first, &second| first.unless((choice & count).differs(0), from(second)))
    };
    Ok(Term::join(&mask.convert_unsigned(WORD).lanes().into_iter().map(lane).collect::<Vec<_>>()).into())
}
