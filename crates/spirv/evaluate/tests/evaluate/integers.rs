//! Integers against arithmetic in `i128`, and bits against loops over them.

use spiracle_evaluate::Undefined::{self, *};
use spiracle_evaluate::{Format, Opcode, Operation};
use spiracle_grammar::{GlslOp as Gl, Op, OpenClOp as Cl};

use crate::{I8, I32, I64, scalar};

/// An operand, read in both ways.
#[derive(Clone, Copy, Debug)]
struct Int {
    u: i128,
    s: i128,
    width: i128,
}

impl Int {
    fn bit(self, at: i128) -> bool {
        self.u >> at & 1 == 1
    }

    fn positions(self) -> impl DoubleEndedIterator<Item = i128> {
        0..self.width
    }

    fn signed_limit(self, number: i128) -> i128 {
        number.clamp(-(1 << (self.width - 1)), (1 << (self.width - 1)) - 1)
    }

    fn unsigned_limit(self, number: i128) -> i128 {
        number.clamp(0, (1 << self.width) - 1)
    }
}

/// All values of a byte if there are at most two operands, and otherwise the edges.
fn samples(width: u32, operands: usize) -> Vec<Int> {
    let all = 1i128 << width;
    let w = i128::from(width);
    let edges = [0, 1, 2, 3, w - 1, w, w + 1, all / 3, all / 2 - 1, all / 2, all / 2 + 1, all - 2, all - 1];
    let values: Vec<i128> = if width == 8 && operands <= 2 { (0..all).collect() } else { edges.to_vec() };
    let int = |u: i128| Int { u, s: if u >= all / 2 { u - all } else { u }, width: w };
    values.into_iter().map(|u| int(u % all)).collect()
}

/// Compares each result with its definition, modulo the width.
fn check_all<const N: usize, const R: usize>(
    opcode: impl Into<Opcode>,
    definition: impl Fn([Int; N]) -> Result<[i128; R], Undefined>,
) {
    let opcode = opcode.into();
    for width in [1, 5, 8, 16, 32, 33, 64] {
        let format = Format::Int(width as u8);
        let operation = scalar(opcode, &[format; N], &[format; R]);
        let samples = samples(width, N);
        let lanes = samples.len().pow(N as u32);
        let pick = |lane: usize, at: usize| samples[lane / samples.len().pow(at as u32) % samples.len()];
        let operands: [Vec<u64>; N] =
            std::array::from_fn(|at| (0..lanes).map(|lane| pick(lane, at).u as u64).collect());
        let mut results = vec![0; R * lanes];
        let mut reports = vec![None; lanes];
        let report = &mut |position: usize, why| reports[position % lanes] = Some(why);
        operation.apply_to_lanes(lanes, &operands.each_ref().map(Vec::as_slice), &mut results, report);
        for (lane, report) in reports.into_iter().enumerate() {
            let ints = std::array::from_fn(|at| pick(lane, at));
            let expected = definition(ints).map(|all| all.map(|one| one.rem_euclid(1 << width) as u64));
            let found = report.map_or(Ok(std::array::from_fn(|at| results[at * lanes + lane])), Err);
            assert_eq!(found, expected, "{opcode:?} {ints:?}");
        }
    }
}

fn check<const N: usize, T: Into<i128>>(opcode: impl Into<Opcode>, definition: impl Fn([Int; N]) -> T) {
    check_all(opcode, |ints| Ok([definition(ints).into()]));
}

fn check_partial<const N: usize>(
    opcode: impl Into<Opcode>,
    why: Undefined,
    definition: impl Fn([Int; N]) -> Option<i128>,
) {
    check_all(opcode, |ints| Ok([definition(ints).ok_or(why)?]));
}

fn high_product(a: Int, b: Int) -> i128 {
    ((a.u as u128 * b.u as u128) >> a.width) as i128
}

#[test]
fn arithmetic() {
    check(Op::SNegate, |[a]| -a.s);
    check(Op::IAdd, |[a, b]| a.u + b.u);
    check(Op::ISub, |[a, b]| a.u - b.u);
    check(Op::IMul, |[a, b]| a.s * b.s);
    check_all(Op::IAddCarry, |[a, b]| Ok([a.u + b.u, (a.u + b.u) >> a.width]));
    check_all(Op::ISubBorrow, |[a, b]| Ok([a.u - b.u, (a.u - b.u < 0).into()]));
    check_all(Op::UMulExtended, |[a, b]| Ok([a.s * b.s, high_product(a, b)]));
    check_all(Op::SMulExtended, |[a, b]| Ok([a.s * b.s, (a.s * b.s) >> a.width]));
}

#[test]
fn division() {
    check_partial(Op::UDiv, DivisionByZero, |[a, b]| a.u.checked_div(b.u));
    check_partial(Op::UMod, DivisionByZero, |[a, b]| a.u.checked_rem(b.u));
    let signed = |op: Op, definition: fn(i128, i128) -> i128| {
        check_all(op, |[a, b]| match a.s.checked_div(b.s) {
            None => Err(DivisionByZero),
            Some(quotient) if a.signed_limit(quotient) != quotient => Err(DivisionOverflow),
            Some(_) => Ok([definition(a.s, b.s)]),
        });
    };
    signed(Op::SDiv, |a, b| a / b);
    signed(Op::SRem, |a, b| a % b);
    signed(Op::SMod, |a, b| (a % b + b) % b);
}

#[test]
fn relations() {
    check(Op::IEqual, |[a, b]| a.u == b.u);
    check(Op::INotEqual, |[a, b]| a.u != b.u);
    check(Op::ULessThan, |[a, b]| a.u < b.u);
    check(Op::ULessThanEqual, |[a, b]| a.u <= b.u);
    check(Op::UGreaterThan, |[a, b]| a.u > b.u);
    check(Op::UGreaterThanEqual, |[a, b]| a.u >= b.u);
    check(Op::SLessThan, |[a, b]| a.s < b.s);
    check(Op::SLessThanEqual, |[a, b]| a.s <= b.s);
    check(Op::SGreaterThan, |[a, b]| a.s > b.s);
    check(Op::SGreaterThanEqual, |[a, b]| a.s >= b.s);
    assert_eq!(scalar(Op::LogicalNot, &[Format::Bool], &[Format::Bool]).of_scalars([1]), Ok(0));
}

#[test]
fn bits() {
    check(Op::Not, |[a]| -1 - a.u);
    check(Op::BitwiseAnd, |[a, b]| a.u & b.u);
    check(Op::BitwiseOr, |[a, b]| a.u | b.u);
    check(Op::BitwiseXor, |[a, b]| a.u ^ b.u);
    check_partial(Op::ShiftLeftLogical, ShiftTooWide, |[a, by]| (by.u < a.width).then(|| a.u << by.u));
    check_partial(Op::ShiftRightLogical, ShiftTooWide, |[a, by]| (by.u < a.width).then(|| a.u >> by.u));
    check_partial(Op::ShiftRightArithmetic, ShiftTooWide, |[a, by]| (by.u < a.width).then(|| a.s >> by.u));
    check(Cl::rotate, |[a, by]| gather(a, |at| a.bit((at - by.u).rem_euclid(a.width))));
    check(Op::BitReverse, |[a]| gather(a, |at| a.bit(a.width - 1 - at)));
    check(Op::BitCount, |[a]| a.positions().filter(|&at| a.bit(at)).count() as u64);
    check(Cl::clz, |[a]| a.positions().rev().take_while(|&at| !a.bit(at)).count() as u64);
    check(Cl::ctz, |[a]| a.positions().take_while(|&at| !a.bit(at)).count() as u64);
    check(Gl::FindILsb, |[a]| a.positions().find(|&at| a.bit(at)).unwrap_or(-1));
    check(Gl::FindUMsb, |[a]| a.positions().rfind(|&at| a.bit(at)).unwrap_or(-1));
    check(Gl::FindSMsb, |[a]| a.positions().rfind(|&at| a.bit(at) != (a.s < 0)).unwrap_or(-1));
    check(Cl::bitselect, |[a, b, c]| gather(a, |at| if c.bit(at) { b.bit(at) } else { a.bit(at) }));
}

fn gather(like: Int, bit: impl Fn(i128) -> bool) -> i128 {
    like.positions().map(|at| i128::from(bit(at)) << at).sum()
}

#[test]
fn bit_fields() {
    let fits = |offset: Int, count: Int| offset.u + count.u <= offset.width;
    check_partial(Op::BitFieldInsert, BitFieldOutOfRange, |[base, new, offset, count]| {
        let field = offset.u..offset.u + count.u;
        let bit = |at| if field.contains(&at) { new.bit(at - offset.u) } else { base.bit(at) };
        fits(offset, count).then(|| gather(base, bit))
    });
    check_partial(Op::BitFieldUExtract, BitFieldOutOfRange, |[base, offset, count]| {
        fits(offset, count).then(|| gather(base, |at| at < count.u && base.bit(offset.u + at)))
    });
    check_partial(Op::BitFieldSExtract, BitFieldOutOfRange, |[base, offset, count]| {
        let bit = |at: i128| count.u > 0 && base.bit(offset.u + at.min(count.u - 1));
        fits(offset, count).then(|| gather(base, bit))
    });
}

#[test]
fn order_and_magnitude() {
    check(Gl::SAbs, |[a]| a.s.abs());
    check(Gl::SSign, |[a]| a.s.signum());
    check(Gl::SMin, |[a, b]| a.s.min(b.s));
    check(Gl::UMin, |[a, b]| a.u.min(b.u));
    check(Gl::SMax, |[a, b]| a.s.max(b.s));
    check(Gl::UMax, |[a, b]| a.u.max(b.u));
    check(Cl::s_abs_diff, |[a, b]| (a.s - b.s).abs());
    check(Cl::u_abs_diff, |[a, b]| (a.u - b.u).abs());
    check_partial(Gl::SClamp, CrossedBounds, |[x, a, b]| (a.s <= b.s).then(|| x.s.clamp(a.s, b.s)));
    check_partial(Gl::UClamp, CrossedBounds, |[x, a, b]| (a.u <= b.u).then(|| x.u.clamp(a.u, b.u)));
}

#[test]
fn opencl_functions() {
    check(Cl::s_add_sat, |[a, b]| a.signed_limit(a.s + b.s));
    check(Cl::u_add_sat, |[a, b]| a.unsigned_limit(a.u + b.u));
    check(Cl::s_sub_sat, |[a, b]| a.signed_limit(a.s - b.s));
    check(Cl::u_sub_sat, |[a, b]| a.unsigned_limit(a.u - b.u));
    check(Cl::s_mad_sat, |[a, b, c]| a.signed_limit(a.s * b.s + c.s));
    check(
        Cl::u_mad_sat,
        |[a, b, c]| if high_product(a, b) > 0 { -1 } else { a.unsigned_limit(a.u * b.u + c.u) },
    );
    check(Cl::s_hadd, |[a, b]| (a.s + b.s).div_euclid(2));
    check(Cl::u_hadd, |[a, b]| (a.u + b.u) / 2);
    check(Cl::s_rhadd, |[a, b]| (a.s + b.s + 1).div_euclid(2));
    check(Cl::u_rhadd, |[a, b]| (a.u + b.u + 1) / 2);
    check(Cl::s_mad_hi, |[a, b, c]| ((a.s * b.s) >> a.width) + c.s);
    check(Cl::u_mad_hi, |[a, b, c]| high_product(a, b) + c.u);
    let is_short = |a: Int| (-1 << 23..1 << 23).contains(&a.s);
    check_partial(Cl::s_mad24, WiderThan24Bits, |[a, b, c]| {
        (is_short(a) && is_short(b)).then(|| a.s * b.s + c.s)
    });
    check_partial(Cl::u_mul24, WiderThan24Bits, |[a, b]| (a.u.max(b.u) < 1 << 24).then(|| a.u * b.u));
    assert_eq!(scalar(Cl::s_upsample, &[I8, I8], &[Format::Int(16)]).of_scalars([0x80, 0xfe]), Ok(0x80fe));
}

#[test]
fn widths_change() {
    let saturates = spiracle_evaluate::Conversion { rounding: None, saturates: true };
    let saturating =
        |op: Op| Operation::decorated(op.into(), &[I64.scalar()], &[I8.scalar()], saturates).unwrap();
    for a in samples(64, 1)
        .into_iter()
        .chain(samples(8, 1).into_iter().map(|a| Int { u: a.s as u64 as i128, ..a }))
    {
        let bits = [a.u as u64];
        let byte = |number: i128| Ok(u64::from(number as u8));
        assert_eq!(saturating(Op::UConvert).of_scalars(bits), byte(a.u.min(255)));
        assert_eq!(saturating(Op::SConvert).of_scalars(bits), byte(a.s.clamp(-128, 127)));
        assert_eq!(scalar(Op::SatConvertSToU, &[I64], &[I8]).of_scalars(bits), byte(a.s.clamp(0, 255)));
        assert_eq!(scalar(Op::SatConvertUToS, &[I64], &[I8]).of_scalars(bits), byte(a.u.min(127)));
        assert_eq!(scalar(Op::SConvert, &[I64], &[I8]).of_scalars(bits), byte(a.s));
    }
    assert_eq!(scalar(Op::SConvert, &[I8], &[I32]).of_scalars([0x80]), Ok(0xffff_ff80));
    assert_eq!(scalar(Op::UConvert, &[I8], &[I32]).of_scalars([0x80]), Ok(0x80));
}

#[test]
fn an_undefined_shift_gives_what_hardware_gives() {
    let mut result = [0];
    let outcome = scalar(Op::ShiftLeftLogical, &[I32, I64], &[I32]).apply(&[&[3], &[33]], &mut result);
    assert_eq!((outcome, result), (Err(ShiftTooWide), [6]));
}
