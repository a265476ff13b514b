//! Arithmetic, bit operations and dot products.

use spiracle_grammar::PackedVectorFormat;

use super::prelude::*;

rows! {
    Form { traits: SYMMETRIC, ..binary!(COOPERATIVE_INTS) } => IAdd, IMul;
    binary!(COOPERATIVE_INTS) => ISub, SDiv, UDiv;
    binary!(INTS) => SMod, SRem, UMod;
    Form { traits: SYMMETRIC, ..binary!(COOPERATIVE_FLOATS) } => FAdd, FMul;
    binary!(COOPERATIVE_FLOATS) => FSub, FDiv;
    binary!(FLOATS) => FMod, FRem;
    negation!(COOPERATIVE_INTS) => SNegate;
    negation!(COOPERATIVE_FLOATS) => FNegate;
    Form { traits: SYMMETRIC, ..EXTENDED } => IAddCarry, SMulExtended, UMulExtended;
    EXTENDED => ISubBorrow;
    VECTOR_TIMES_SCALAR => VectorTimesScalar;
    DOT => Dot;
    Form { traits: SYMMETRIC, ..INTEGER_DOT } => SDot, UDot;
    INTEGER_DOT => SUDot;
    ACCUMULATING_DOT => SDotAccSat, UDotAccSat, SUDotAccSat;

    Form { traits: SYMMETRIC, relations: &[Relation::AllSame], ..binary!(INTS) } => BitwiseAnd, BitwiseOr, BitwiseXor;
    unary!(INTS) => Not, BitCount, BitReverse;
    SHIFT => ShiftLeftLogical, ShiftRightLogical, ShiftRightArithmetic;
    BIT_FIELD_EXTRACT => BitFieldSExtract, BitFieldUExtract;
    BIT_FIELD_INSERT => BitFieldInsert;
}

macro_rules! unary {
    ($types:ident) => {
        const {
            Form {
                operands: &[one("operand", &$types)],
                results: &[one("result", &$types)],
                relations: &[Relation::AllSame],
                syntax: Syntax::Template("$operand : type(operand)$attrs"),
                ..PURE
            }
        }
    };
}
pub(super) use unary;

macro_rules! negation {
    ($types:ident) => {
        const {
            Form {
                relations: &[Relation::Same(&["operand", "result"])],
                syntax: SAME_TYPED,
                ..unary!($types)
            }
        }
    };
}
use negation;

macro_rules! binary {
    ($types:ident) => {
        const {
            Form {
                operands: &[one("operand1", &$types), one("operand2", &$types)],
                results: &[one("result", &$types)],
                relations: &[Relation::Same(&["operand1", "operand2", "result"])],
                syntax: super::arithmetic::SAME_TYPED,
                ..PURE
            }
        }
    };
}
pub(super) use binary;

pub(super) const SAME_TYPED: Syntax = Syntax::Template("$operands$attrs : type(result)");

const EXTENDED: Form = Form {
    results: &[one("result", &STRUCT)],
    relations: &[],
    syntax: Syntax::Custom(parse_extended, |printer, op| {
        let ir = printer.ir;
        printer
            .other_attributes(op, &[])
            .text(" ")
            .values(ir.operands(op))
            .text(" : ")
            .ty(ir.result_type(op));
    }),
    verify: Some(verify_extended),
    ..binary!(INTS)
};

const VECTOR_TIMES_SCALAR: Form = Form {
    operands: &[one("vector", &SHORT_FLOAT_VECTOR), one("scalar", &FLOAT)],
    results: &[one("result", &SHORT_FLOAT_VECTOR)],
    syntax: Syntax::Template("$operands$attrs : (type(operands)) -> type(result)"),
    verify: Some(|&Verifier { ir, .. }, op| {
        require!(
            ir,
            op,
            ir.operand_type(op, 0) == ir.result_type(op),
            "vector operand and result type mismatch"
        );
        require!(
            ir,
            op,
            ir.operand_type(op, 1) == ir.components(ir.result_type(op)).1,
            "scalar operand and result element type match"
        );
        Ok(())
    }),
    ..PURE
};

const SAME_FACTORS: Relation = Relation::Same(&["vector1", "vector2"]);

const DOT: Form = Form {
    operands: &[one("vector1", &ANY_FLOAT_VECTOR), one("vector2", &ANY_FLOAT_VECTOR)],
    results: &[one("result", &ANY_FLOAT)],
    relations: &[SAME_FACTORS, Relation::SameElement(&["vector1", "result"])],
    syntax: Syntax::Template("$operands$attrs : type(vector1) -> type(result)"),
    ..PURE
};

const FORMAT: &str = "format";

const INTEGER_DOT: Form = Form {
    operands: &[one("vector1", &INTS), one("vector2", &INTS)],
    results: &[one("result", &INT)],
    attributes: &[optional_attr(FORMAT, &PACKED_FORMAT)],
    relations: &[SAME_FACTORS],
    syntax: Syntax::Template("$vector1, $vector2{, $format}$attrs : type(vector1) -> type(result)"),
    verify: Some(verify_integer_dot),
    ..PURE
};

const ACCUMULATING_DOT: Form = Form {
    operands: &[one("vector1", &INTS), one("vector2", &INTS), one("accumulator", &INT)],
    relations: &[SAME_FACTORS, Relation::Same(&["accumulator", "result"])],
    syntax: Syntax::Template(
        "$vector1, $vector2, $accumulator{, $format}$attrs : type(vector1) -> type(result)",
    ),
    ..INTEGER_DOT
};

const SHIFT: Form = Form {
    relations: &[Relation::SameShape, Relation::Same(&["operand1", "result"])],
    syntax: Syntax::Template("$operands$attrs : type(operand1), type(operand2)"),
    ..binary!(INTS)
};

const BIT_FIELD_EXTRACT: Form = Form {
    operands: &[one("base", &INTS), one("offset", &INT), one("count", &INT)],
    results: &[one("result", &INTS)],
    relations: &[Relation::Same(&["base", "result"])],
    syntax: Syntax::Template("$operands$attrs : type(base), type(offset), type(count)"),
    ..PURE
};

const BIT_FIELD_INSERT: Form = Form {
    operands: &[one("base", &INTS), one("insert", &INTS), one("offset", &INT), one("count", &INT)],
    relations: &[Relation::Same(&["base", "insert", "result"])],
    ..BIT_FIELD_EXTRACT
};

/// The operands have the type of the result's members.
fn parse_extended(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    parser.optional_attributes(state)?;
    let operands = parser.operands()?;
    let start = parser.offset();
    let ty = parser.colon_type()?;
    let Some([low, _]) = parser.ir.as_struct(ty).map(|body| &body.members[..]) else {
        return Err(parser.op_error(start, "expected spirv.struct type with two members"));
    };
    state.result_types.push(ty);
    parser.resolve_all(state, &operands, &[low.ty; 2], start)
}

fn verify_extended(&Verifier { ir, .. }: &Verifier<'_>, op: Op) -> Checked {
    let Some([low, high]) = ir.as_struct(ir.result_type(op)).map(|body| &body.members[..]) else {
        return Err(ir.op_error(op, "expected result struct type containing two members"));
    };
    let are_same = [high.ty, ir.operand_type(op, 0), ir.operand_type(op, 1)] == [low.ty; 3];
    require!(ir, op, are_same, "expected all operand types and struct member types are the same");
    Ok(())
}

fn verify_integer_dot(&Verifier { ir, .. }: &Verifier<'_>, op: Op) -> Checked {
    let factor = ir.operand_type(op, 0);
    let (count, element) = ir.components(factor);
    let [element_width, result_width] = [element, ir.result_type(op)].map(|ty| ir.bit_width(ty).unwrap_or(0));
    match (count, ir.enum_of::<PackedVectorFormat>(op, FORMAT)) {
        (1, None) => {
            return Err(
                ir.op_error(op, "requires Packed Vector Format attribute for integer vector operands")
            );
        }
        (1, Some(format)) => {
            require!(
                ir,
                op,
                element_width == 32,
                "with specified Packed Vector Format ({format}) requires integer vector operands to be 32-bits wide"
            );
        }
        (_, format) => require!(
            ir,
            op,
            format.is_none(),
            "with invalid format attribute for vector operands of type '{}'",
            ir.show(factor)
        ),
    }
    let factor_width = count * element_width;
    require!(
        ir,
        op,
        factor_width <= result_width,
        "result type has insufficient bit-width ({result_width} bits) for the specified vector operand type ({factor_width} bits)"
    );
    Ok(())
}
