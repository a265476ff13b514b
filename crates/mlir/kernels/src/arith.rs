//! `arith`: constants, arithmetic, comparisons and casts.

use std::fmt::Write;

use spiracle_ir::{AttrSpec, ValueSpec};

use crate::keywords::{FlagList, Flags};
use crate::prelude::*;

pub const VALUE: &str = "value";

rows! { "arith":
    CONSTANT => "constant";
    WRAPPING => "addi", "subi", "muli", "shli";
    EXACT => "divui", "divsi", "shrui", "shrsi";
    INT_BINARY => "ceildivui", "ceildivsi", "floordivsi", "remui", "remsi", "andi", "ori", "xori", "maxsi",
        "maxui", "minsi", "minui";
    WIDE_SUM => "addui_extended";
    WIDE_PRODUCT => "mulsi_extended", "mului_extended";
    FLOAT_UNARY => "negf";
    FLOAT_BINARY => "addf", "subf", "mulf", "divf", "remf", "maximumf", "maxnumf", "minimumf", "minnumf";
    cast!(FIXED_INTS, FIXED_INTS, |ir, from, to| ir.bit_width(from) < ir.bit_width(to)) => "extui", "extsi";
    TRUNCATE_INT => "trunci";
    EXTEND_FLOAT => "extf";
    TRUNCATE_FLOAT => "truncf";
    SCALING => "scaling_extf", "scaling_truncf";
    cast!(FIXED_INTS, FLOATS, |_, _, _| true) => "uitofp", "sitofp";
    cast!(FLOATS, FIXED_INTS, |_, _, _| true) => "fptoui", "fptosi";
    cast!(ANYTHING, ANYTHING, is_index_cast) => "index_cast", "index_castui";
    cast!(ANYTHING, ANYTHING, is_bitcast) => "bitcast";
    COMPARE_INTS => "cmpi";
    COMPARE_FLOATS => "cmpf";
    SELECT => "select";
}

keywords::list! {
    IntPredicate, "an integer predicate", Number(Type::I64) =>
    Eq "eq", Ne "ne", Slt "slt", Sle "sle", Sgt "sgt", Sge "sge", Ult "ult", Ule "ule", Ugt "ugt", Uge "uge",
}

keywords::list! {
    FloatPredicate, "a floating-point predicate", Number(Type::I64) =>
    False "false", Oeq "oeq", Ogt "ogt", Oge "oge", Olt "olt", Ole "ole", One "one", Ord "ord",
    Ueq "ueq", Ugt "ugt", Uge "uge", Ult "ult", Ule "ule", Une "une", Uno "uno", True "true",
}

keywords::list! {
    Rounding, "Floating point rounding mode", Number(Type::I32) =>
    NearestEven "to_nearest_even", Downward "downward", Upward "upward", TowardZero "toward_zero",
    NearestAway "to_nearest_away",
}

keywords::list! {
    AtomicKind, "a kind of atomic update", Number(Type::I64) =>
    AddF "addf", AddI "addi", AndI "andi", Assign "assign", MaximumF "maximumf", MaxNumF "maxnumf",
    MaxS "maxs", MaxU "maxu", MinimumF "minimumf", MinNumF "minnumf", MinS "mins", MinU "minu",
    MulF "mulf", MulI "muli", OrI "ori", XorI "xori",
}

impl AtomicKind {
    pub(crate) fn suits(self, ir: &Ir, ty: Type) -> bool {
        use AtomicKind::*;
        match self {
            Assign => true,
            AddF | MulF | MaximumF | MaxNumF | MinimumF | MinNumF => is_float(ir, ty),
            AddI | MulI | AndI | OrI | XorI | MaxS | MaxU | MinS | MinU => is_int_or_index(ir, ty),
        }
    }
}

static FAST_MATH_FLAGS: FlagList = FlagList {
    name: "arith.fastmath",
    words: &["reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn"],
    all: Some("fast"),
    separator: ",",
};
static OVERFLOW_FLAGS: FlagList =
    FlagList { name: "arith.overflow", words: &["nsw", "nuw"], all: None, separator: ", " };

const FAST_MATH_RULE: AttrRule = keywords::flag_rule!(FAST_MATH_FLAGS, "Floating point fast math flags");
pub(crate) const FAST_MATH: AttrSpec = attr("fastmath", &FAST_MATH_RULE);
pub(crate) const OPTIONAL_FAST_MATH: AttrSpec =
    optional_attr("fastmath", &AttrRule { default: None, ..FAST_MATH_RULE });
const OVERFLOW: AttrSpec =
    attr("overflowFlags", &keywords::flag_rule!(OVERFLOW_FLAGS, "Integer overflow arith flags"));
const ROUNDING: AttrSpec = optional_attr("roundingmode", &keywords::bare::<Rounding>());

/// The liberties that an op's `fastmath` gives, as far as lowering takes them.
#[derive(Clone, Copy, Debug, Default)]
pub struct FastMath {
    /// It may be fused or regrouped with the ops around it.
    pub may_contract: bool,
    pub ignores_nans: bool,
    pub ignores_zero_signs: bool,
}

impl FastMath {
    pub fn of(ir: &Ir, op: Op) -> Self {
        let flags = ir.attr(op, FAST_MATH.name).and_then(|attr| ir.dialect_attr::<Flags>(attr));
        flags.filter(|flags| flags.bits != 0).map_or_else(Self::default, |flags| Self {
            may_contract: flags.has("contract") || flags.has("reassoc"),
            ignores_nans: flags.has("nnan"),
            ignores_zero_signs: flags.has("nsz"),
        })
    }
}

pub(crate) fn parse_attribute(parser: &mut Parser<'_>, mnemonic: &str) -> Parsed<Option<Attr>> {
    match mnemonic {
        "fastmath" => FAST_MATH_FLAGS.parse(parser).map(Some),
        "overflow" => OVERFLOW_FLAGS.parse(parser).map(Some),
        _ => Ok(None),
    }
}

const CONSTANT: Form = Form {
    results: &[one("result", &ANYTHING)],
    attributes: &[attr(VALUE, &TYPED_ATTR)],
    traits: Traits::PURE.and(Traits::CONSTANT),
    syntax: Syntax::Custom(parse_constant, |printer, op| {
        print_attribute_of(printer.other_attributes(op, &[VALUE]).text(" "), op, VALUE);
    }),
    verify: Some(|&Verifier { ir, .. }, op| {
        let ty = ir.result_type(op);
        let is_its_type = ir.attr(op, VALUE).and_then(|value| ir.attr_type(value)) == Some(ty);
        require!(ir, op, is_its_type, "failed to verify that all of {{value, result}} have same type");
        require!(ir, op, ir.as_int(ty).is_none() || is_int(ir, ty), "integer return type must be signless");
        Ok(())
    }),
    name_result: Some(name_constant),
    ..Form::EMPTY
};

const TWO_INTS: &[ValueSpec] = &[one("lhs", &INTS), one("rhs", &INTS)];
const TWO_FLOATS: &[ValueSpec] = &[one("lhs", &FLOATS), one("rhs", &FLOATS)];

pub(crate) const INT_BINARY: Form = Form {
    operands: TWO_INTS,
    results: &[one("result", &INTS)],
    relations: &[Relation::AllSame],
    syntax: Syntax::Template("$lhs, $rhs$attrs : type(result)"),
    ..PURE
};

const WRAPPING: Form = Form {
    attributes: &[OVERFLOW],
    syntax: Syntax::Template("$lhs, $rhs{ overflow$overflowFlags}$attrs : type(result)"),
    ..INT_BINARY
};

const EXACT: Form = Form {
    attributes: &[optional_attr("isExact", &UNIT)],
    syntax: Syntax::Template("$lhs, $rhs{ flag(exact isExact)}$attrs : type(result)"),
    ..INT_BINARY
};

const WIDE_SUM: Form = Form {
    results: &[one("sum", &INTS), one("overflow", &BOOLS)],
    relations: &[Relation::Same(&["lhs", "rhs", "sum"]), Relation::SameShape],
    syntax: Syntax::Template("$lhs, $rhs$attrs : type(sum), type(overflow)"),
    name_result: named!("sum,overflow"),
    ..INT_BINARY
};

const WIDE_PRODUCT: Form = Form {
    results: &[one("low", &INTS), one("high", &INTS)],
    syntax: Syntax::Template("$lhs, $rhs$attrs : type(lhs)"),
    name_result: named!("low,high"),
    ..INT_BINARY
};

pub(crate) const FLOAT_UNARY: Form = Form {
    operands: &[one("operand", &FLOATS)],
    results: &[one("result", &FLOATS)],
    attributes: &[FAST_MATH],
    relations: &[Relation::AllSame],
    syntax: Syntax::Template("$operand{ fastmath$fastmath}$attrs : type(result)"),
    ..PURE
};

pub(crate) const FLOAT_BINARY: Form = Form {
    operands: TWO_FLOATS,
    syntax: Syntax::Template("$lhs, $rhs{ fastmath$fastmath}$attrs : type(result)"),
    ..FLOAT_UNARY
};

/// A cast between two sets of types, whose elements must pass a test.
macro_rules! cast {
    ($from:ident, $to:ident, $is_possible:expr) => {
        const {
            Form {
                operands: &[one("in", &$from)],
                results: &[one("out", &$to)],
                relations: &[Relation::SameShape],
                syntax: Syntax::Template("$in$attrs : type(in) to type(out)"),
                verify: Some(|verifier, op| check_cast(verifier.ir, op, $is_possible)),
                ..PURE
            }
        }
    };
}
use cast;

const TRUNCATE_INT: Form = Form {
    attributes: &[OVERFLOW],
    syntax: Syntax::Template("$in{ overflow$overflowFlags}$attrs : type(in) to type(out)"),
    ..cast!(FIXED_INTS, FIXED_INTS, |ir, from, to| ir.bit_width(from) > ir.bit_width(to))
};

const EXTEND_FLOAT: Form = Form {
    attributes: &[OPTIONAL_FAST_MATH],
    syntax: Syntax::Template("$in{ fastmath$fastmath}$attrs : type(in) to type(out)"),
    ..cast!(FLOATS, FLOATS, |ir, from, to| ir.bit_width(from) < ir.bit_width(to))
};

const TRUNCATE_FLOAT: Form = Form {
    attributes: &[ROUNDING, OPTIONAL_FAST_MATH],
    syntax: Syntax::Template("$in{ $roundingmode}{ fastmath$fastmath}$attrs : type(in) to type(out)"),
    ..cast!(FLOATS, FLOATS, |ir, from, to| ir.bit_width(from) > ir.bit_width(to))
};

const SCALING: Form = Form {
    operands: &[one("in", &FLOATS), one("scale", &FLOATS)],
    syntax: Syntax::Template(
        "$in, $scale{ $roundingmode}{ fastmath$fastmath}$attrs : type(in), type(scale) to type(out)",
    ),
    verify: None,
    ..TRUNCATE_FLOAT
};

const COMPARISON: &[Relation] =
    &[Relation::SameOperands, Relation::Predicate { target: "result", source: "lhs" }];

const COMPARE_INTS: Form = Form {
    operands: TWO_INTS,
    results: &[one("result", &BOOLS)],
    attributes: &[attr("predicate", &keywords::bare::<IntPredicate>())],
    relations: COMPARISON,
    syntax: Syntax::Template("$predicate, $lhs, $rhs$attrs : type(lhs)"),
    ..PURE
};

const COMPARE_FLOATS: Form = Form {
    operands: TWO_FLOATS,
    attributes: &[attr("predicate", &keywords::bare::<FloatPredicate>()), FAST_MATH],
    syntax: Syntax::Template("$predicate, $lhs, $rhs{ fastmath$fastmath}$attrs : type(lhs)"),
    ..COMPARE_INTS
};

const SELECT: Form = Form {
    operands: &[one("condition", &BOOLS), one("true_value", &ANYTHING), one("false_value", &ANYTHING)],
    results: &[one("result", &ANYTHING)],
    relations: &[Relation::Same(&["true_value", "false_value", "result"])],
    syntax: Syntax::Custom(parse_select, print_select),
    verify: Some(|&Verifier { ir, .. }, op| {
        let condition = ir.operand_type(op, 0);
        let result = ir.result_type(op);
        let is_alike = lane_type(ir, result) != result && shape_of(ir, condition) == shape_of(ir, result);
        require!(
            ir,
            op,
            condition == Type::I1 || is_alike,
            "failed to verify that condition is signless i1 or has matching shape"
        );
        Ok(())
    }),
    ..PURE
};

fn is_index_cast(ir: &Ir, from: Type, to: Type) -> bool {
    (from == Type::INDEX && is_int(ir, to)) || (to == Type::INDEX && is_int(ir, from))
}

fn is_bitcast(ir: &Ir, from: Type, to: Type) -> bool {
    is_number(ir, from) && is_number(ir, to) && ir.bit_width(from) == ir.bit_width(to)
}

fn check_cast(ir: &Ir, op: Op, is_possible: fn(&Ir, Type, Type) -> bool) -> Checked {
    let (from, to) = (ir.operand_type(op, 0), ir.result_type(op));
    let is_same_container = (from == ir.element_or_self(from))
        || std::mem::discriminant(ir.type_data(from)) == std::mem::discriminant(ir.type_data(to));
    let element = |ty| ir.element_or_self(lane_type(ir, ty));
    require!(
        ir,
        op,
        is_same_container && is_possible(ir, element(from), element(to)),
        "operand type '{}' and result type '{}' are cast incompatible",
        ir.show(from),
        ir.show(to)
    );
    Ok(())
}

fn parse_constant(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    parser.optional_attributes(state)?;
    let start = parser.offset();
    let value = parse_attribute_into(parser, state, VALUE)?;
    let ty = parser.ir.attr_type(value);
    state.result_types.push(ty.ok_or_else(|| parser.op_error(start, "invalid kind of attribute specified"))?);
    Ok(())
}

fn name_constant(ir: &Ir, op: Op, name: &mut String) {
    let value = ir.attr(op, VALUE).unwrap_or(Attr::UNIT);
    let _ = match (ir.attr_data(value), ir.int_value(value)) {
        (AttrData::Int { ty: Type::I1, .. }, _) => write!(name, "{}", value == Attr::TRUE),
        (AttrData::Int { ty: Type::INDEX, .. }, Some(number)) => write!(name, "c{number}"),
        (AttrData::Int { ty, .. }, Some(number)) => write!(name, "c{number}_{}", ir.show(*ty)),
        _ => write!(name, "cst"),
    };
}

/// `%condition, %a, %b : condition type, type`, where a condition of `i1` needs no type.
fn parse_select(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let start = parser.offset();
    let operands = parser.operands()?;
    parser.optional_attributes(state)?;
    let first = parser.colon_type()?;
    let (condition, ty) = if parser.eat(b',') { (first, parser.ty()?) } else { (Type::I1, first) };
    state.result_types.push(ty);
    parser.resolve_all(state, &operands, &[condition, ty, ty], start)
}

fn print_select(printer: &mut Printer<'_>, op: Op) {
    let ir = printer.ir;
    printer.text(" ").values(ir.operands(op)).other_attributes(op, &[]).text(" : ");
    if ir.operand_type(op, 0) != Type::I1 {
        printer.ty(ir.operand_type(op, 0)).text(", ");
    }
    printer.ty(ir.result_type(op));
}
