//! Counting, reversing and funnelling bits.

use spiracle_llvm::Intrinsic::*;
use spiracle_llvm::{BinaryOp, IntPredicate, Type, Value};

use crate::layout::is_standard_width;
use crate::legalize::builder::Builder;
use crate::legalize::rewrite::Old;

/// Cuts an integer into words that SPIR-V has, each with its start and the number of bits it holds.
fn words(b: &mut Builder, x: Value) -> Vec<(Value, u32, u32)> {
    let bits = b.width(x);
    let width = bits.next_power_of_two().clamp(8, 64);
    (0..bits).step_by(64).map(|start| (b.field(x, start, width), start, (bits - start).min(64))).collect()
}

pub(super) fn count(b: &mut Builder, old: &Old) -> Value {
    let (x, bits) = (old.operands[0], b.width(old.operands[0]));
    let mut words = words(b, x);
    // The word that can decide the count goes last.
    if old.is(&[TrailingZeros]) {
        words.reverse();
    }
    let (ty, width) = (b.type_of(words[0].0), b.width(words[0].0));
    let mut total = b.int(ty, if old.is(&[CountOnes]) { 0 } else { bits.into() });
    for (word, start, _) in words {
        let count = b.emit(old.instruction.op, ty, &[word]);
        total = if old.is(&[CountOnes]) {
            b.add(total, count)
        } else {
            let skipped = if old.is(&[TrailingZeros]) {
                start.into()
            } else {
                i64::from(bits) - i64::from(start + width)
            };
            let (count, is_empty) =
                (b.with(BinaryOp::Add, count, skipped), b.compare_with(IntPredicate::Eq, word, 0));
            b.select(is_empty, total, count)
        };
    }
    b.resize(total, bits, false)
}

/// Reverses the order of bits or of bytes.
pub(super) fn reverse(b: &mut Builder, old: &Old) -> Value {
    let (mut x, ty, bits) = (old.operands[0], old.instruction.ty, b.width(old.operands[0]));
    if !is_standard_width(bits) {
        let zero = b.int(ty, 0);
        return words(b, x).into_iter().fold(zero, |whole, (word, start, used)| {
            let reversed = b.emit(old.instruction.op, b.type_of(word), &[word]);
            let reversed = b.with(BinaryOp::LShr, reversed, b.width(word) - used);
            b.deposit(whole, reversed, bits - start - used)
        });
    }
    // Exchanges neighbouring runs of one unit, then of two, and so on.
    for run in (if old.is(&[ByteSwap]) { 3 } else { 0 }..bits.ilog2()).map(|exponent| 1u32 << exponent) {
        let even_runs = (u64::MAX / ((1 << run) + 1)) as i64;
        let (low, high) = (b.with(BinaryOp::And, x, even_runs), b.with(BinaryOp::LShr, x, run));
        let high = b.with(BinaryOp::And, high, even_runs);
        x = b.deposit(high, low, run);
    }
    x
}

pub(super) fn funnel_shift(b: &mut Builder, old: &Old) -> Value {
    let (bits, is_left) = (b.width(old.operands[0]), old.is(&[FunnelLeft]));
    let [(along, staying), (against, entering)] = {
        let halves = [(BinaryOp::Shl, old.operands[0]), (BinaryOp::LShr, old.operands[1])];
        if is_left { halves } else { [halves[1], halves[0]] }
    };
    if bits == 1 {
        return staying;
    }
    let (op, modulus) =
        if bits.is_power_of_two() { (BinaryOp::And, bits - 1) } else { (BinaryOp::URem, bits) };
    let (amount, most) = (b.with(op, old.operands[2], modulus), b.int(old.instruction.ty, (bits - 1).into()));
    // In two steps, because a shift by the whole width has no value.
    let (entering, rest) = (b.with(against, entering, 1), b.sub(most, amount));
    let (entering, staying) = (b.binary(against, entering, rest), b.binary(along, staying, amount));
    b.or(staying, entering)
}

pub(super) fn multiply_without_carries(b: &mut Builder, old: &Old) -> Value {
    let (ty, bits) = (old.instruction.ty, b.width(old.operands[0]));
    let (zero, turns) = (b.int(ty, 0), b.int(Type::I32, bits.into()));
    let turn = |b: &mut Builder, [sum, x, y, turns]: [Value; 4]| {
        let is_set = b.resize(y, 1, false);
        let (term, turns) = (b.select(is_set, x, zero), b.with(BinaryOp::Sub, turns, 1));
        let state = [b.xor(sum, term), b.add(x, x), b.with(BinaryOp::LShr, y, bits.min(2) - 1), turns];
        (state, b.compare_with(IntPredicate::Ne, turns, 0))
    };
    b.repeat([zero, old.operands[0], old.operands[1], turns], turn)[0]
}

/// Steps back from the pointer by the bits that the mask clears, so that it keeps its provenance.
pub(super) fn mask_pointer(b: &mut Builder, old: &Old) -> Value {
    let address = b.bits_of(old.operands[0]);
    let mask = b.resize(old.operands[1], b.width(address), false);
    let masked = b.and(address, mask);
    let offset = b.sub(masked, address);
    b.advance(old.operands[0], Type::I8, offset)
}
