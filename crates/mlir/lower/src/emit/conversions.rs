//! From one number to another.

use spiracle_ir::{NarrowFloat, Specials};
use spiracle_kernels::arith::Rounding;

use crate::prelude::*;

/// Whether it has numbers so large that an `f32` would round an integer on its way there.
fn reaches_inexact_integers(format: NarrowFloat) -> bool {
    format.value_of(format.greatest()) > f64::from(1 << f32::MANTISSA_DIGITS)
}

impl Emitter {
    fn convert_float(&self, value: Value, from: FloatKind, to: FloatKind) -> Value {
        let wide = self.widened(from, value);
        match (from, to) {
            _ if from == to => value,
            (_, FloatKind::F64) => self.compute(Opcode::FConvert, self.float_type(64), &[wide]),
            (FloatKind::F64, FloatKind::F32) => self.compute(Opcode::FConvert, self.float_type(32), &[wide]),
            (FloatKind::F64, _) => self.narrowed(to, self.rounded_to_odd(value)),
            _ => self.narrowed(to, wide),
        }
    }

    /// The nearest float of a narrower kind: its bits, and whether its magnitude is less or more than the value's.
    fn nearest(&self, value: Value, from: FloatKind, to: FloatKind) -> (Value, [Value; 2]) {
        let nearest = self.convert_float(value, from, to);
        let back = self.magnitude(self.convert_float(nearest, to, from));
        let errors = [Opcode::FOrdLessThan, Opcode::FOrdGreaterThan]
            .map(|op| self.compare(op, back, self.magnitude(value)));
        (self.to_bits(Number::Float(to), nearest), errors)
    }

    /// An `f64` as the `f32` that rounds on to any narrow format as the `f64` itself would.
    fn rounded_to_odd(&self, value: Value) -> Value {
        let (bits, [is_less, is_more]) = self.nearest(value, FloatKind::F64, FloatKind::F32);
        let truncated = self.select(is_more, self.add(bits, self.word(u32::MAX)), bits);
        let odd = self.whole(IntOp::Or, truncated, self.filled(self.either(is_less, is_more), 1, false));
        self.of_bits(Number::F32, odd)
    }

    /// The same for an integer: a large one keeps its leading bits, and the last of them tells of the rest.
    fn exact_in_single(&self, whole: Value, width: u32, is_signed: bool) -> Value {
        const LEAST_KEPT: u32 = 10;
        let scales = (f32::MANTISSA_DIGITS..width).step_by((f32::MANTISSA_DIGITS - LEAST_KEPT) as usize);
        let magnitude = if is_signed { self.library(OpenClOp::s_abs, &[whole]) } else { whole };
        scales.fold(whole, |smaller, scale| {
            let dropped = (1 << (scale - LEAST_KEPT)) - 1;
            let sticky = self.add(self.mask(whole, dropped), self.like(whole, dropped));
            let odd = self.mask(self.whole(IntOp::Or, whole, sticky), !dropped);
            self.select(self.is_below(magnitude, self.like(whole, 1 << scale)), smaller, odd)
        })
    }

    /// The nearest float is at most one step from the one that any other rounding gives.
    pub fn round_float(&self, value: Value, from: FloatKind, to: FloatKind, rounding: Rounding) -> Value {
        let (bits, [is_less, is_more]) = self.nearest(value, from, to);
        let [mut inward, mut outward] = [u32::MAX, 1].map(|step| self.add(bits, self.word(step)));
        let is_negative = self.compare(Opcode::FOrdLessThan, value, self.like(value, 0));
        if let Some(format) = to.narrow().filter(|format| format.specials == Specials::NegativeZeroIsNan) {
            // Such a format has one zero, which is the neighbour of the least numbers of both signs.
            let least_negative = format.sign_bit() + 1;
            inward = self.select(self.equals(bits, least_negative), self.word(0u32), inward);
            let leaves_zero_downward = self.both(is_negative, self.equals(bits, 0));
            outward = self.select(leaves_zero_downward, self.word(least_negative as u32), outward);
        }
        let goes_outward = match rounding {
            Rounding::NearestEven => return self.convert_float(value, from, to),
            Rounding::NearestAway => {
                let distance = |bits| {
                    let neighbour = self.convert_float(self.of_bits(Number::Float(to), bits), to, from);
                    self.magnitude(self.binary(Opcode::FSub, neighbour, value))
                };
                let is_tie =
                    self.both(is_less, self.compare(Opcode::FOrdEqual, distance(bits), distance(outward)));
                return self.of_bits(Number::Float(to), self.select(is_tie, outward, bits));
            }
            Rounding::Upward => self.not(is_negative),
            Rounding::Downward => is_negative,
            Rounding::TowardZero => self.boolean(false),
        };
        let bits = self.select(
            goes_outward,
            self.select(is_less, outward, bits),
            self.select(is_more, inward, bits),
        );
        self.of_bits(Number::Float(to), bits)
    }

    /// From any number to any other. An integer on either side is signed or not as `is_signed` says.
    pub fn convert(&self, value: Value, from: Number, to: Number, is_signed: bool) -> Value {
        match (from, to) {
            (Number::Int(from), Number::Int(to)) => self.resize(value, from, to, is_signed),
            (Number::Float(from), Number::Float(to)) => self.convert_float(value, from, to),
            (Number::Int(width), Number::Float(kind)) => {
                let op = if is_signed { Opcode::ConvertSToF } else { Opcode::ConvertUToF };
                let ty = self.float_type(kind.width().max(32));
                let mut whole = self.filled(value, width, is_signed);
                if kind.narrow().is_some_and(reaches_inexact_integers) {
                    whole = self.exact_in_single(whole, width, is_signed);
                }
                self.narrowed(kind, self.compute(op, ty, &[whole]))
            }
            (Number::Float(kind), Number::Int(width)) => {
                let op = if is_signed { Opcode::ConvertFToS } else { Opcode::ConvertFToU };
                let ty = self.register(Number::Int(width.max(32)));
                self.wrapped(self.compute(op, ty, &[self.widened(kind, value)]), width)
            }
        }
    }
}
