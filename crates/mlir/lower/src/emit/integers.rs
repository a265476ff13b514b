//! Integer arithmetic at any width, which is done in the register that holds it.

use spiracle_kernels::arith::IntPredicate;

use crate::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IntOp {
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    Shl,
    ShrU,
    DivU,
    CeilDivU,
    RemU,
    MinU,
    MaxU,
    ShrS,
    DivS,
    CeilDivS,
    FloorDivS,
    RemS,
    /// With the sign of the divisor.
    FloorRemS,
    MinS,
    MaxS,
    Pow,
}

use IntOp::*;

impl IntOp {
    pub fn is_signed(self) -> bool {
        matches!(self, ShrS | DivS | CeilDivS | FloorDivS | RemS | FloorRemS | MinS | MaxS | Pow)
    }

    /// Whether it may set the bits of a register above its operands' width.
    fn may_spill(self) -> bool {
        self.is_signed() || matches!(self, Add | Sub | Mul | Shl)
    }
}

fn register_width(width: u32) -> u32 {
    if width > 32 { 64 } else { 32 }
}

impl Emitter {
    /// An integer that fills its register, by its sign or by zeros. An `i1` becomes a word.
    pub fn filled(&self, value: Value, width: u32, is_signed: bool) -> Value {
        let unused = register_width(width) - width;
        match width {
            1 => self.select(value, self.word(if is_signed { u32::MAX } else { 1 }), self.word(0u32)),
            _ if unused == 0 || !is_signed => value,
            _ => self.binary(
                Opcode::ShiftRightArithmetic,
                self.shift_left(value, unused),
                self.like(value, unused.into()),
            ),
        }
    }

    /// The integer in the low bits of a register.
    pub fn wrapped(&self, value: Value, width: u32) -> Value {
        let low = if width == register_width(width) {
            value
        } else {
            self.mask(value, ir::truncate(u64::MAX, width))
        };
        if width == 1 { self.is_nonzero(low) } else { low }
    }

    pub fn resize(&self, value: Value, from: u32, to: u32, is_signed: bool) -> Value {
        if from == to {
            return value;
        }
        let filled = self.filled(value, from, is_signed && to > from);
        let moved = match register_width(to) {
            width if width == register_width(from) => filled,
            width => self.compute(
                if is_signed { Opcode::SConvert } else { Opcode::UConvert },
                self.int_type(width),
                &[filled],
            ),
        };
        if to > from && !is_signed { moved } else { self.wrapped(moved, to) }
    }

    pub fn to_index(&self, value: Value, width: u32, is_signed: bool) -> Value {
        self.resize(value, width, self.target.index_width(), is_signed)
    }

    pub fn index_to_word(&self, index: Value) -> Value {
        self.resize(index, self.target.index_width(), 32, false)
    }

    pub fn integer(&self, op: IntOp, width: u32, left: Value, right: Value) -> Value {
        match (width, op) {
            (1, And | Mul | MinU | MaxS) => self.both(left, right),
            (1, Or | MaxU | MinS) => self.either(left, right),
            (1, Xor | Add | Sub) => self.compare(Opcode::LogicalNotEqual, left, right),
            _ => {
                let left = self.filled(left, width, op.is_signed());
                let result = self.whole(op, left, self.filled(right, width, op.is_signed() && op != ShrS));
                if op.may_spill() || width == 1 { self.wrapped(result, width) } else { result }
            }
        }
    }

    /// An operation on integers that fill their registers.
    pub fn whole(&self, op: IntOp, left: Value, right: Value) -> Value {
        let power =
            self.known(right).filter(|&bits| bits.is_power_of_two() && bits < 1 << 31).map(u64::ilog2);
        let pick = |takes_left| self.select(self.compare(takes_left, left, right), left, right);
        match (op, power) {
            (Add, _) => self.add(left, right),
            (Mul, _) => self.mul(left, right),
            (Sub | Or | Xor | Shl | ShrU | ShrS, _) if self.known(right) == Some(0) => left,
            (Or, _) if self.known(left) == Some(0) => right,
            (DivU | DivS | CeilDivU | CeilDivS | FloorDivS, Some(0)) => left,
            (DivU, Some(bits)) => self.shift_right(left, bits),
            (FloorDivS, Some(bits)) => self.whole(ShrS, left, self.like(left, bits.into())),
            (RemU | FloorRemS, Some(bits)) => self.mask(left, (1 << bits) - 1),
            (Sub, _) => self.binary(Opcode::ISub, left, right),
            (And, _) => self.binary(Opcode::BitwiseAnd, left, right),
            (Or, _) => self.binary(Opcode::BitwiseOr, left, right),
            (Xor, _) => self.binary(Opcode::BitwiseXor, left, right),
            (Shl, _) => self.binary(Opcode::ShiftLeftLogical, left, right),
            (ShrU, _) => self.binary(Opcode::ShiftRightLogical, left, right),
            (ShrS, _) => self.binary(Opcode::ShiftRightArithmetic, left, right),
            (DivU, _) => self.binary(Opcode::UDiv, left, right),
            (RemU, _) => self.binary(Opcode::UMod, left, right),
            (DivS, _) => self.binary(Opcode::SDiv, left, right),
            (MinU, _) => pick(Opcode::ULessThan),
            (MaxU, _) => pick(Opcode::UGreaterThan),
            (MinS, _) => pick(Opcode::SLessThan),
            (MaxS, _) => pick(Opcode::SGreaterThan),
            (CeilDivU, _) => self
                .plus_one_if(self.whole(DivU, left, right), self.is_nonzero(self.whole(RemU, left, right))),
            (RemS, _) => {
                // The least integer divided by -1 would overflow.
                let is_minus_one = self.compare(Opcode::IEqual, right, self.like(right, u64::MAX));
                self.divide(left, self.select(is_minus_one, self.like(right, 1), right)).1
            }
            (CeilDivS | FloorDivS | FloorRemS, _) => self.rounded_division(op, left, right),
            (Pow, _) => self.power(left, right),
        }
    }

    /// Rounds toward zero. Vulkan leaves `OpSRem` and `OpSMod` undefined for negative operands.
    fn divide(&self, left: Value, right: Value) -> (Value, Value) {
        let quotient = self.whole(DivS, left, right);
        (quotient, self.whole(Sub, left, self.mul(quotient, right)))
    }

    fn rounded_division(&self, op: IntOp, left: Value, right: Value) -> Value {
        let (quotient, remainder) = self.divide(left, right);
        let is_inexact = self.is_nonzero(remainder);
        let is_negative = self.is_negative(self.whole(Xor, remainder, right));
        let is_above = self.both(is_inexact, is_negative);
        match op {
            CeilDivS => self.plus_one_if(quotient, self.both(is_inexact, self.not(is_negative))),
            FloorDivS => self.select(is_above, self.add(quotient, self.like(quotient, u64::MAX)), quotient),
            _ => self.select(is_above, self.add(remainder, right), remainder),
        }
    }

    /// By squaring. With a negative exponent, only 1 and -1 leave more than a fraction.
    fn power(&self, base: Value, exponent: Value) -> Value {
        let one = self.like(base, 1);
        let is_reciprocal = self.is_negative(exponent);
        let first = [one, base, self.select(is_reciprocal, self.mask(exponent, 1), exponent)];
        let product = self.iterate(&first, |lanes, exit| {
            let [product, square, rest] = [lanes[0], lanes[1], lanes[2]];
            exit.unless(self.is_nonzero(rest));
            let factor = self.select(self.is_nonzero(self.mask(rest, 1)), square, one);
            vec![self.mul(product, factor), self.mul(square, square), self.shift_right(rest, 1)]
        })[0];
        let is_large = self.compare(Opcode::UGreaterThan, self.add(base, one), self.like(base, 2));
        self.select(self.both(is_reciprocal, is_large), self.like(base, 0), product)
    }

    /// The low and the high half of a product.
    pub fn wide_product(&self, width: u32, is_signed: bool, left: Value, right: Value) -> [Value; 2] {
        let [left, right] = [left, right].map(|factor| self.filled(factor, width, is_signed));
        let low = self.mul(left, right);
        let unused = register_width(width) - width;
        let above =
            || self.library(if is_signed { OpenClOp::s_mul_hi } else { OpenClOp::u_mul_hi }, &[left, right]);
        let high = match unused {
            0 => above(),
            _ if unused >= width => self.shift_right(low, width),
            _ => self.whole(Or, self.shift_right(low, width), self.shift_left(above(), unused)),
        };
        [low, high].map(|half| self.wrapped(half, width))
    }

    pub fn compare_integers(&self, predicate: IntPredicate, width: u32, left: Value, right: Value) -> Value {
        let (op, is_signed) = match predicate {
            IntPredicate::Eq => (Opcode::IEqual, false),
            IntPredicate::Ne => (Opcode::INotEqual, false),
            IntPredicate::Slt => (Opcode::SLessThan, true),
            IntPredicate::Sle => (Opcode::SLessThanEqual, true),
            IntPredicate::Sgt => (Opcode::SGreaterThan, true),
            IntPredicate::Sge => (Opcode::SGreaterThanEqual, true),
            IntPredicate::Ult => (Opcode::ULessThan, false),
            IntPredicate::Ule => (Opcode::ULessThanEqual, false),
            IntPredicate::Ugt => (Opcode::UGreaterThan, false),
            IntPredicate::Uge => (Opcode::UGreaterThanEqual, false),
        };
        self.compare(op, self.filled(left, width, is_signed), self.filled(right, width, is_signed))
    }

    pub fn absolute(&self, value: Value, width: u32) -> Value {
        self.wrapped(self.library(OpenClOp::s_abs, &[self.filled(value, width, true)]), width)
    }

    /// `clz`, `ctz` or `popcount`.
    pub fn count_bits(&self, op: OpenClOp, value: Value, width: u32) -> Value {
        let value = self.filled(value, width, false);
        let unused = register_width(width) - width;
        let count = match op {
            OpenClOp::clz => self.whole(Sub, self.library(op, &[value]), self.like(value, unused.into())),
            OpenClOp::ctz if unused > 0 => {
                self.library(op, &[self.whole(Or, value, self.like(value, 1 << width))])
            }
            _ => self.library(op, &[value]),
        };
        if width == 1 { self.is_nonzero(count) } else { count }
    }

    /// Constants gather at the end of a sum, so that the addresses of neighbouring lanes share the rest.
    pub fn add(&self, left: Value, right: Value) -> Value {
        match (self.known(left), self.known(right)) {
            (_, Some(0)) => left,
            (Some(_), None) => self.add(right, left),
            (None, Some(_)) => match self.definition(left) {
                Some((Opcode::IAdd, terms)) if self.known(terms[1]).is_some() => {
                    self.add(terms[0], self.add(terms[1], right))
                }
                _ => self.binary(Opcode::IAdd, left, right),
            },
            _ => self.binary(Opcode::IAdd, left, right),
        }
    }

    pub fn mul(&self, left: Value, right: Value) -> Value {
        match (self.known(left), self.known(right)) {
            (Some(0), _) | (_, Some(1)) => left,
            (Some(1), _) | (_, Some(0)) => right,
            _ => self.binary(Opcode::IMul, left, right),
        }
    }

    fn plus_one_if(&self, value: Value, condition: Value) -> Value {
        self.select(condition, self.add(value, self.like(value, 1)), value)
    }

    pub fn mask(&self, value: Value, bits: u64) -> Value {
        self.whole(And, value, self.like(value, bits))
    }

    pub fn shift_left(&self, value: Value, bits: u32) -> Value {
        self.whole(Shl, value, self.like(value, bits.into()))
    }

    pub fn shift_right(&self, value: Value, bits: u32) -> Value {
        self.whole(ShrU, value, self.like(value, bits.into()))
    }

    pub fn is_nonzero(&self, value: Value) -> Value {
        self.compare(Opcode::INotEqual, value, self.like(value, 0))
    }

    pub fn is_negative(&self, value: Value) -> Value {
        self.compare(Opcode::SLessThan, value, self.like(value, 0))
    }

    pub fn equals(&self, value: Value, bits: u64) -> Value {
        self.compare(Opcode::IEqual, value, self.like(value, bits))
    }

    pub fn is_below(&self, value: Value, limit: Value) -> Value {
        self.compare(Opcode::ULessThan, value, limit)
    }
}
