//! Copies of memory, as loads and stores of the largest units that their alignment allows.

use spiracle_grammar::{MemoryAccess, Op};
use spiracle_ssa::Operand;

use super::casts::element;
use super::layout::Layouts;
use super::lower::promised_alignment;
use crate::rewrite::{Change, Old, Result};
use crate::term::{LONG, Term, WORD, repeat};

/// A copy of more units is a loop.
const UNROLLED: u64 = 32;

/// The memory operands that hold for both ends of a copy, from its own. An end that promises no alignment has
/// the `usual` one.
pub(super) fn copy_access(operands: &[Operand], usual: u64) -> [Operand; 2] {
    let mask_at = |at: usize| operands.get(at)?.as_literal::<MemoryAccess>();
    let after_first = 1 + usize::from(promised_alignment(operands, 0).is_some());
    let second = (after_first..operands.len()).find(|&at| mask_at(at).is_some()).unwrap_or(0);
    let [to, from] = [0, second].map(|at| promised_alignment(operands, at).unwrap_or(usual));
    let is_volatile =
        [0, second].into_iter().filter_map(mask_at).any(|mask| mask.contains(MemoryAccess::Volatile));
    let mask =
        if is_volatile { MemoryAccess::Volatile | MemoryAccess::Aligned } else { MemoryAccess::Aligned };
    [Operand::literal(mask), Operand::Literal(to.min(from) as u32)]
}

pub(crate) fn expand_copy(old: &Old<'_>) -> Result<Change> {
    let code = old.code;
    let ends = [old.value(0)?, old.value(1)?];
    let (known, access) = match old.op {
        Op::CopyMemorySized => (old.constant(2), copy_access(&old.operands[3..], 1)),
        _ => {
            let builder = &mut *code.borrow_mut();
            let ty = builder.type_of(ends[0]);
            let pointee = builder.globals.pointee(ty).ok_or_else(|| old.malformed())?;
            let layout = Layouts::default().of(builder.globals, pointee);
            (Some(layout.size), copy_access(&old.operands[2..], layout.align))
        }
    };
    let align = access[1].as_literal::<u32>().unwrap_or(1).min(4);
    let copy = |unit: u32, index: Term<'_>| {
        let ty = code.int_type(8 * unit);
        let [to, from] = ends.map(|end| element(code, end, ty, index.value));
        let builder = &mut *code.borrow_mut();
        let value = builder.emit(Op::Load, ty, &[from.into(), access[0], Operand::Literal(unit)]);
        builder.effect(Op::Store, &[to.into(), value.into(), access[0], Operand::Literal(unit)]);
    };
    let word = |number| Term::scalar(code, WORD, number);
    // Whole units first, and then the bytes that are left.
    match known {
        Some(size) => {
            let units = size / u64::from(align);
            if units > UNROLLED {
                let count = if units < 1 << 31 { word(units) } else { Term::scalar(code, LONG, units) };
                repeat(count, [], |turn, []| {
                    copy(align, count - turn);
                    []
                });
            } else {
                (0..units).for_each(|index| copy(align, word(index)));
            }
            (units * u64::from(align)..size).for_each(|index| copy(1, Term::scalar(code, LONG, index)));
        }
        None => {
            let size = old.term(2)?;
            let size = if size.width() < 32 { size.convert_unsigned(WORD) } else { size };
            let units = size / align;
            repeat(units, [], |turn, []| {
                copy(align, units - turn);
                []
            });
            if align > 1 {
                repeat(size & (align - 1), [], |turn, []| {
                    copy(1, size - turn);
                    []
                });
            }
        }
    }
    Ok(Change::Remove)
}
