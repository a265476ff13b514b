//! `arith`, `math` and `index`.

use spiracle_kernels::arith::{IntPredicate, Rounding, VALUE};
use spiracle_kernels::gpu::Matrix;
use spiracle_kernels::index::IndexPredicate;

use super::Rule::{self, Float, Integer, Lane, LanePair, Library, Whole};
use crate::emit::FloatOp;
use crate::prelude::*;

const SIGNED_CAST: Rule = Lane(|lane, x| lane.emit.convert(x[0], lane.from, lane.to, true));
const UNSIGNED_CAST: Rule = Lane(|lane, x| lane.emit.convert(x[0], lane.from, lane.to, false));

/// The name in `arith`, and that in `index`.
const INTEGER_OPS: [(&str, &str, IntOp); 20] = [
    ("addi", "add", IntOp::Add),
    ("subi", "sub", IntOp::Sub),
    ("muli", "mul", IntOp::Mul),
    ("andi", "and", IntOp::And),
    ("ori", "or", IntOp::Or),
    ("xori", "xor", IntOp::Xor),
    ("shli", "shl", IntOp::Shl),
    ("shrui", "shru", IntOp::ShrU),
    ("shrsi", "shrs", IntOp::ShrS),
    ("divui", "divu", IntOp::DivU),
    ("divsi", "divs", IntOp::DivS),
    ("ceildivui", "ceildivu", IntOp::CeilDivU),
    ("ceildivsi", "ceildivs", IntOp::CeilDivS),
    ("floordivsi", "floordivs", IntOp::FloorDivS),
    ("remui", "remu", IntOp::RemU),
    ("remsi", "rems", IntOp::RemS),
    ("minui", "minu", IntOp::MinU),
    ("minsi", "mins", IntOp::MinS),
    ("maxui", "maxu", IntOp::MaxU),
    ("maxsi", "maxs", IntOp::MaxS),
];

pub fn of_arith(name: &str) -> Option<Rule> {
    Some(match name {
        "constant" => Whole(constant),
        "select" => Whole(select),
        "addf" => Float(FloatOp::Add),
        "subf" => Float(FloatOp::Sub),
        "mulf" => Float(FloatOp::Mul),
        "divf" => Float(FloatOp::Div),
        "minimumf" => Float(FloatOp::Minimum),
        "maximumf" => Float(FloatOp::Maximum),
        "minnumf" => Library(OpenClOp::fmin),
        "maxnumf" => Library(OpenClOp::fmax),
        "remf" => Library(OpenClOp::fmod),
        "negf" => Lane(|lane, x| lane.emit.negated(x[0])),
        "addui_extended" => LanePair(|lane, x| {
            let sum = lane.emit.integer(IntOp::Add, lane.width(), x[0], x[1]);
            [sum, lane.emit.compare_integers(IntPredicate::Ult, lane.width(), sum, x[0])]
        }),
        "mulsi_extended" => LanePair(|lane, x| lane.emit.wide_product(lane.width(), true, x[0], x[1])),
        "mului_extended" => LanePair(|lane, x| lane.emit.wide_product(lane.width(), false, x[0], x[1])),
        "cmpi" => Whole(|l| compare_integers(l, l.keyword("predicate"))),
        "cmpf" => Whole(|l| {
            let predicate = l.keyword("predicate");
            l.each_lane(|lane, x| lane.emit.compare_floats(predicate, x[0], x[1]))
        }),
        "extsi" | "sitofp" | "fptosi" | "index_cast" | "extf" => SIGNED_CAST,
        "extui" | "uitofp" | "fptoui" | "index_castui" | "trunci" => UNSIGNED_CAST,
        "truncf" => Lane(|lane, x| truncate(lane, x[0])),
        "bitcast" => Lane(|lane, x| lane.emit.of_bits(lane.to, lane.emit.to_bits(lane.from, x[0]))),
        "scaling_extf" => Lane(|lane, x| {
            let value = lane.emit.convert(x[0], lane.from, lane.to, true);
            lane.emit.float(FloatOp::Mul, lane.to.float_kind(), lane.fast, value, scale(lane, x[1], lane.to))
        }),
        "scaling_truncf" => {
            Lane(|lane, x| truncate(lane, lane.float(FloatOp::Div, x[0], scale(lane, x[1], lane.from))))
        }
        _ => Integer(INTEGER_OPS.iter().find(|row| row.0 == name)?.2),
    })
}

pub fn of_index(name: &str) -> Option<Rule> {
    Some(match name {
        "constant" | "bool.constant" => Whole(constant),
        "sizeof" => Whole(|l| Ok(vec![l.emit.index(l.emit.target.index_width().into())])),
        "casts" => SIGNED_CAST,
        "castu" => UNSIGNED_CAST,
        "cmp" => Whole(|l| {
            let predicate = IntPredicate::from_word(l.keyword::<IndexPredicate>("pred").word());
            compare_integers(l, predicate.unwrap_or(IntPredicate::Eq))
        }),
        _ => Integer(INTEGER_OPS.iter().find(|row| row.1 == name)?.2),
    })
}

pub fn of_math(name: &str) -> Option<Rule> {
    Some(match name {
        "absf" => Library(OpenClOp::fabs),
        "powf" => Library(OpenClOp::pow),
        "roundeven" => Library(OpenClOp::rint),
        "ipowi" => Integer(IntOp::Pow),
        "fpowi" => Lane(|lane, x| lane.emit.integer_power(lane.kind(), x[0], x[1], lane.last.width())),
        "absi" => Lane(|lane, x| lane.emit.absolute(x[0], lane.width())),
        "ctlz" => Lane(|lane, x| lane.emit.count_bits(OpenClOp::clz, x[0], lane.width())),
        "cttz" => Lane(|lane, x| lane.emit.count_bits(OpenClOp::ctz, x[0], lane.width())),
        "ctpop" => Lane(|lane, x| lane.emit.count_bits(OpenClOp::popcount, x[0], lane.width())),
        "isnan" => Lane(|lane, x| lane.emit.is_nan(x[0])),
        "isinf" => Lane(|lane, x| lane.emit.is_infinite(x[0])),
        "isfinite" => Lane(|lane, x| lane.emit.is_finite(x[0])),
        "isnormal" => Lane(|lane, x| lane.emit.is_normal(lane.kind(), x[0])),
        "clampf" => {
            Lane(|lane, x| lane.float(FloatOp::Maximum, lane.float(FloatOp::Minimum, x[0], x[2]), x[1]))
        }
        "sincos" => LanePair(|lane, x| [OpenClOp::sin, OpenClOp::cos].map(|op| lane.math(op, x))),
        // The rest have the names of C.
        _ => Library(OpenClOp(spiracle_grammar::ExtInstSet::OpenCl.namespace().named(name)?.value)),
    })
}

fn constant(l: &mut Lowering<'_>) -> Checked<Lanes> {
    let ty = l.ir.result_type(l.op);
    let value = l.ir.attr(l.op, VALUE).unwrap_or(ir::Attr::UNIT);
    match l.ir.type_data(ty) {
        ir::TypeData::Tensor { .. } => l.constant_tensor(ty, value),
        _ => l.constant_lanes(ty, value),
    }
}

impl Lowering<'_> {
    /// Of a number, of each element of a constant, or of the one that fills it.
    pub fn constant_bits(&self, value: ir::Attr) -> Checked<Vec<u64>> {
        let ir = self.ir;
        let elements = match *ir.attr_data(value) {
            ir::AttrData::Int { bits, .. } | ir::AttrData::Float { bits, .. } => Some(vec![bits]),
            _ => ir.dense_elements(value),
        };
        let Some(mut elements) = elements else {
            return self.refuse("has a value whose elements are not in this file, or are not plain numbers");
        };
        if ir.attr_type(value).is_some_and(|ty| ir.element_or_self(ty) == ir::Type::INDEX) {
            let width = self.emit.target.index_width();
            elements.iter_mut().for_each(|bits| *bits = fitted_index(*bits as i64, width) as u64);
        }
        Ok(elements)
    }

    /// Of a number or a vector.
    pub fn constant_lanes(&self, ty: ir::Type, value: ir::Attr) -> Checked<Lanes> {
        let number = self.number(ty)?;
        let given: Lanes =
            self.constant_bits(value)?.into_iter().map(|bits| self.emit.constant(number, bits)).collect();
        Ok(given.into_iter().cycle().take(self.lane_count(ty)?).collect())
    }
}

/// The extremes of 64 bits stand for no bound at all, and so become those of the target's index.
fn fitted_index(index: i64, width: u32) -> i64 {
    if index == i64::MAX || index == i64::MIN { index >> (64 - width) } else { index }
}

fn compare_integers(l: &Lowering<'_>, predicate: IntPredicate) -> Checked<Lanes> {
    l.each_lane(|lane, x| lane.emit.compare_integers(predicate, lane.width(), x[0], x[1]))
}

fn select(l: &mut Lowering<'_>) -> Checked<Lanes> {
    let [condition, then, otherwise] = [0, 1, 2].map(|index| l.operand(index));
    let ty = l.ir.result_type(l.op);
    if l.ir.dialect_type::<Matrix>(ty).is_some() {
        // `OpSelect` takes no matrix, but a phi does.
        return l.emit.guarded(condition[0], &otherwise, || Ok(then.to_vec()));
    }
    if l.ir.as_memref(ty).is_none() {
        l.check_results_are_numbers()?;
    }
    let lanes = condition.iter().cycle().zip(then.iter().zip(otherwise.iter()));
    Ok(lanes.map(|(&condition, (&then, &otherwise))| l.emit.select(condition, then, otherwise)).collect())
}

/// TOSA's unsigned tensors leave casts such as that of `ui8` to `i8`, which no pass removes.
pub fn change_signedness(l: &mut Lowering<'_>) -> Checked<Lanes> {
    let (ir, op) = (l.ir, l.op);
    if ir.operands(op).len() != 1 || ir.results(op).len() != 1 {
        return l.refuse_op();
    }
    let signless = |ty| {
        let (width, _) = ir.as_int(ir.element_or_self(ty)).filter(|_| !l.is_memory(ty))?;
        Some((width, l.shape(ty).ok()?))
    };
    match signless(ir.operand_type(op, 0)) {
        Some(from) if Some(from) == signless(ir.result_type(op)) => Ok(l.operand(0).to_vec()),
        _ => l.refuse_op(),
    }
}

fn truncate(lane: &super::Lane<'_>, value: Value) -> Value {
    match Rounding::of(lane.ir, lane.op, "roundingmode") {
        Some(rounding) => lane.emit.round_float(value, lane.kind(), lane.to.float_kind(), rounding),
        None => lane.emit.convert(value, lane.from, lane.to, true),
    }
}

/// The power of two that a scale's exponent stands for.
fn scale(lane: &super::Lane<'_>, scale: Value, to: Number) -> Value {
    const EXPONENT: u64 = 0xff << 23;
    let emit = lane.emit;
    let single = emit.convert(scale, lane.last, Number::F32, true);
    let power = emit.of_bits(Number::F32, emit.mask(emit.to_bits(Number::F32, single), EXPONENT));
    emit.convert(emit.select(emit.is_nan(single), single, power), Number::F32, to, true)
}
