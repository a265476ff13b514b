//! Computes on integers of any width with those that SPIR-V has.
//!
//! A narrow integer is carried by the next larger one, and a wide one by an array of 64-bit *limbs*,
//! least significant first. Either way the spare bits are always zero, so that comparing, dividing
//! and switching on a carrier are exact.

use spiracle_llvm::{
    BinaryOp, CastOp, Constant, ConstantData, Instruction, IntPredicate, Intrinsic, Op, Type, Value,
};

use super::builder::{Builder, Values};
use super::retyping::Family;
use super::rewrite::Old;
use crate::{Program, Result, refuse};

pub(super) struct Integers;

fn limb_bits(bits: u32) -> u32 {
    if bits == 1 { 1 } else { bits.next_power_of_two().clamp(8, 64) }
}

impl Family for Integers {
    fn occurs_in(program: &mut Program, ty: Type) -> bool {
        program.layout(ty).has_odd_integer
    }

    fn carrier(program: &mut Program, ty: Type) -> Type {
        match program.lane_bits(ty) {
            bits @ ..=64 => program.module.types.int(limb_bits(bits)),
            bits => program.module.types.array(Type::I64, bits.div_ceil(64).into()),
        }
    }

    fn constant(program: &mut Program, constant: Constant, carrier: Type) -> Constant {
        let constants = &mut program.module.constants;
        let data = match constants[constant].clone() {
            ConstantData::WideBits(words) => ConstantData::Members(
                words.iter().map(|&word| constants.intern(Type::I64, ConstantData::Bits(word))).collect(),
            ),
            narrow => narrow,
        };
        constants.intern(carrier, data)
    }

    fn replace(b: &mut Builder, old: &Old, carrier: Type) -> Result<Option<Value>> {
        let (instruction, types) = (old.instruction, b.types());
        let result_bits = types.int_bits(instruction.ty).filter(|_| types.lanes(instruction.ty).is_none());
        let operand = |b: &mut Builder, at: usize| Integer {
            limbs: b.members(old.operands[at]),
            bits: b.program.lane_bits(old.types[at]),
        };
        let limbs = match (instruction.op, result_bits) {
            (Op::Binary(op), _) => {
                let (x, y) = (operand(b, 0), operand(b, 1));
                let result = binary(b, op, x, y);
                return Ok(Some(result.finish(
                    b,
                    carrier,
                    !matches!(op, BinaryOp::And | BinaryOp::Or | BinaryOp::Xor | BinaryOp::LShr),
                )));
            }
            (Op::ICmp(predicate), _) => {
                let (x, y) = (operand(b, 0), operand(b, 1));
                return Ok(Some(compare(b, predicate, x, y)));
            }
            (Op::Cast(op @ (CastOp::Trunc | CastOp::ZExt | CastOp::SExt)), Some(bits)) => {
                let limb = b.types().member(carrier, 0).unwrap_or(carrier);
                operand(b, 0).resized(b, bits, b.program.lane_bits(limb), op == CastOp::SExt)
            }
            (Op::Cast(op @ (CastOp::PtrToInt | CastOp::PtrToAddr)), Some(bits)) => {
                let address = b.cast(op, old.operands[0], Type::I64);
                Integer { limbs: b.members(address), bits: 64 }.resized(b, bits, limb_bits(bits), false)
            }
            (Op::Select, Some(_)) => {
                let (x, y) = (operand(b, 1).limbs, operand(b, 2).limbs);
                let limbs: Values =
                    x.into_iter().zip(y).map(|(x, y)| b.select(old.operands[0], x, y)).collect();
                return Ok(Some(b.construct(carrier, &limbs)));
            }
            (Op::Switch, _) if b.program.lane_bits(old.types[0]) > 64 => {
                return Ok(Some(wide_switch(b, old)));
            }
            // These come from code that need not keep the spare bits clear.
            (Op::Parameter, Some(_)) => b.members(old.operands[0]),
            (Op::Cast(_) | Op::Call | Op::Freeze, Some(_)) => {
                let value = b.push(Instruction { ty: carrier, ..instruction }, old.operands);
                b.members(value)
            }
            (Op::Intrinsic(intrinsic), _) if carrier != instruction.ty => {
                return refuse(format!("`{}` cannot give an integer of this width", intrinsic.name()));
            }
            (
                Op::Cast(_)
                | Op::GetElementPtr(_)
                | Op::Alloca(_)
                | Op::ExtractElement
                | Op::InsertElement
                | Op::Intrinsic(_),
                _,
            ) => {
                let is_signed = matches!(instruction.op, Op::Cast(CastOp::SiToFp) | Op::GetElementPtr(_));
                let low_word = |(at, &ty): (usize, &Type)| match Self::occurs_in(b.program, ty) {
                    true => operand(b, at).resized(b, 64, limb_bits(b.program.lane_bits(ty)), is_signed)[0],
                    false => old.operands[at],
                };
                let operands: Values = old.types.iter().enumerate().map(low_word).collect();
                return Ok(Some(b.push(instruction, &operands)));
            }
            _ => return Ok(None),
        };
        Ok(Some(Integer { limbs, bits: result_bits.unwrap_or(64) }.finish(b, carrier, true)))
    }
}

#[derive(Clone)]
struct Integer {
    limbs: Values,
    bits: u32,
}

impl Integer {
    /// How many bits of the last limb are not part of the number.
    fn spare_bits(&self, b: &Builder) -> u32 {
        b.width(self.limbs[0]) * self.limbs.len() as u32 - self.bits
    }

    fn top(&self) -> usize {
        self.limbs.len() - 1
    }

    /// The limbs as one value of type `carrier`.
    fn finish(mut self, b: &mut Builder, carrier: Type, may_be_dirty: bool) -> Value {
        let (top, spare) = (self.top(), self.spare_bits(b));
        if may_be_dirty && spare > 0 {
            let mask = b.mask(b.type_of(self.limbs[top]), 0..b.width(self.limbs[top]) - spare);
            self.limbs[top] = b.and(self.limbs[top], mask);
        }
        b.construct(carrier, &self.limbs)
    }

    /// The limbs, with the sign in the spare bits if `is_signed`.
    fn extended(mut self, b: &mut Builder, is_signed: bool) -> Values {
        if is_signed {
            let (top, spare) = (self.top(), self.spare_bits(b));
            let raised = b.with(BinaryOp::Shl, self.limbs[top], spare);
            self.limbs[top] = b.with(BinaryOp::AShr, raised, spare);
        }
        self.limbs
    }

    /// The limbs, of `width` bits each, for an integer of `bits` bits. Their spare bits may be set.
    fn resized(self, b: &mut Builder, bits: u32, width: u32, is_signed: bool) -> Values {
        let limbs = self.extended(b, is_signed);
        let mut limbs: Values = limbs
            .into_iter()
            .take(bits.div_ceil(64) as usize)
            .map(|limb| b.resize(limb, width, is_signed))
            .collect();
        if limbs.len() < bits.div_ceil(64) as usize {
            let fill = filler(b, &limbs, is_signed);
            limbs.resize(bits.div_ceil(64) as usize, fill);
        }
        limbs
    }
}

/// The limb that continues a number upward.
fn filler(b: &mut Builder, limbs: &[Value], is_signed: bool) -> Value {
    if is_signed { b.with(BinaryOp::AShr, limbs[limbs.len() - 1], 63) } else { b.int(Type::I64, 0) }
}

/// Wide division is not here: it was expanded into a loop.
fn binary(b: &mut Builder, op: BinaryOp, x: Integer, y: Integer) -> Integer {
    use BinaryOp::*;
    let bits = x.bits;
    let (x, y) = (x.extended(b, matches!(op, SDiv | SRem | AShr)), y.extended(b, matches!(op, SDiv | SRem)));
    let limbs = match op {
        Add | Sub if x.len() > 1 => add(b, op, &x, &y),
        Mul if x.len() > 1 => multiply(b, &x, &y),
        Shl | LShr | AShr if x.len() > 1 => shift(b, op, x, y[0]),
        _ => x.into_iter().zip(y).map(|(x, y)| b.binary(op, x, y)).collect(),
    };
    Integer { limbs, bits }
}

/// One limb of a sum or a difference, and its carry or borrow as a number.
fn carrying(b: &mut Builder, op: BinaryOp, x: Value, y: Value) -> (Value, Value) {
    let result = b.binary(op, x, y);
    let (lesser, greater) = if op == BinaryOp::Add { (result, x) } else { (x, y) };
    let is_exact = result == x || op == BinaryOp::Add && result == y;
    let carried = if is_exact { b.int(Type::I1, 0) } else { b.compare(IntPredicate::Ult, lesser, greater) };
    (result, b.resize(carried, 64, false))
}

fn add(b: &mut Builder, op: BinaryOp, x: &[Value], y: &[Value]) -> Values {
    let mut carry = b.int(Type::I64, 0);
    let limb = |(&x, &y)| {
        let (partial, first) = carrying(b, op, x, y);
        let (limb, second) = carrying(b, op, partial, carry);
        carry = b.or(first, second);
        limb
    };
    x.iter().zip(y).map(limb).collect()
}

/// Long multiplication.
fn multiply(b: &mut Builder, x: &[Value], y: &[Value]) -> Values {
    let zero = b.int(Type::I64, 0);
    let mut product: Values = x.iter().map(|_| zero).collect();
    for (row, &x) in x.iter().enumerate().filter(|(_, x)| **x != zero) {
        let mut carry = zero;
        for (limb, &y) in product[row..].iter_mut().zip(y) {
            let low = b.mul(x, y);
            let high = if y == zero { zero } else { b.call(Intrinsic::UMulHigh, &[x, y]) };
            let (partial, first) = carrying(b, BinaryOp::Add, *limb, low);
            let (sum, second) = carrying(b, BinaryOp::Add, partial, carry);
            let carries = b.add(first, second);
            (*limb, carry) = (sum, b.add(high, carries));
        }
    }
    product
}

/// Moves whole limbs, by each bit of the amount in turn, and then the bits within them.
fn shift(b: &mut Builder, op: BinaryOp, mut limbs: Values, amount: Value) -> Values {
    let fill = filler(b, &limbs, op == BinaryOp::AShr);
    let (along, against) =
        if op == BinaryOp::Shl { (op, BinaryOp::LShr) } else { (BinaryOp::LShr, BinaryOp::Shl) };
    // From here on, bits move toward the start of the list.
    if op == BinaryOp::Shl {
        limbs.reverse();
    }
    let (count, at) =
        (limbs.len(), |limbs: &[Value], index: usize| limbs.get(index).copied().unwrap_or(fill));
    for distance in (0..).map(|exponent| 1 << exponent).take_while(|&distance| distance < count) {
        let bit = b.with(BinaryOp::And, amount, 64 * distance as i64);
        let moves = b.compare_with(IntPredicate::Ne, bit, 0);
        limbs = (0..count).map(|index| b.select(moves, at(&limbs, index + distance), limbs[index])).collect();
    }
    let (within, most) = (b.with(BinaryOp::And, amount, 63), b.int(Type::I64, 63));
    let rest = b.sub(most, within);
    if b.program.module.bits(within) != Some(0) {
        let limb = |index| {
            // In two steps, because a shift by 64 has no value.
            let entering = b.with(against, at(&limbs, index + 1), 1);
            let (entering, staying) =
                (b.binary(against, entering, rest), b.binary(along, limbs[index], within));
            b.or(staying, entering)
        };
        limbs = (0..count).map(limb).collect();
    }
    if op == BinaryOp::Shl {
        limbs.reverse();
    }
    limbs
}

/// The most significant limbs that differ decide.
fn compare(b: &mut Builder, predicate: IntPredicate, x: Integer, y: Integer) -> Value {
    let top = x.top();
    let (x, y) = (x.extended(b, predicate.is_signed()), y.extended(b, predicate.is_signed()));
    let by_limb = |b: &mut Builder, at: usize| {
        b.compare(if at == top { predicate } else { predicate.unsigned() }, x[at], y[at])
    };
    let lowest = by_limb(b, 0);
    (1..=top).fold(lowest, |lower, at| {
        let (is_tied, decided) = (b.compare(IntPredicate::Eq, x[at], y[at]), by_limb(b, at));
        b.select(is_tied, lower, decided)
    })
}

/// Switches on the number of the case that matches, so that the edges stay as they are.
fn wide_switch(b: &mut Builder, old: &Old) -> Value {
    let selector = Integer { limbs: b.members(old.operands[0]), bits: b.program.lane_bits(old.types[0]) };
    let mut operands = old.operands.to_vec();
    operands[0] = b.int(Type::I32, 0);
    for at in (2..operands.len()).step_by(2) {
        let case = Integer { limbs: b.members(operands[at]), bits: selector.bits };
        let matches = compare(b, IntPredicate::Eq, selector.clone(), case);
        operands[at] = b.int(Type::I32, at as i64 / 2);
        operands[0] = b.select(matches, operands[at], operands[0]);
    }
    b.push(old.instruction, &operands)
}
