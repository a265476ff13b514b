//! Comparisons, boolean logic and selection of a value.

use super::arithmetic::unary;
use super::prelude::*;

rows! {
    Form { traits: SYMMETRIC, ..comparison!(INTS) } => IEqual, INotEqual;
    comparison!(INTS) => SGreaterThan, SGreaterThanEqual, SLessThan, SLessThanEqual,
        UGreaterThan, UGreaterThanEqual, ULessThan, ULessThanEqual;
    Form { traits: SYMMETRIC, ..comparison!(FLOATS) } => FOrdEqual, FOrdNotEqual, FUnordEqual, FUnordNotEqual, Ordered, Unordered;
    comparison!(FLOATS) => FOrdGreaterThan, FOrdGreaterThanEqual, FOrdLessThan, FOrdLessThanEqual,
        FUnordGreaterThan, FUnordGreaterThanEqual, FUnordLessThan, FUnordLessThanEqual;
    Form { traits: SYMMETRIC, ..comparison!(BOOLS) } => LogicalAnd, LogicalOr, LogicalEqual, LogicalNotEqual;
    predicate!(BOOLS) => LogicalNot;
    FLOAT_TEST => IsFinite, IsInf, IsNan;
    SELECT => Select;
    ASSUME => KHR.AssumeTrue = AssumeTrueKHR;
}

macro_rules! comparison {
    ($types:ident) => {
        const {
            Form {
                operands: &[one("operand1", &$types), one("operand2", &$types)],
                results: &[one("result", &BOOLS)],
                relations: &[
                    Relation::SameOperands,
                    Relation::SameShape,
                    Relation::Predicate { target: "result", source: "operand1" },
                ],
                syntax: Syntax::Template("$operand1, $operand2 : type(operand1)$attrs"),
                ..PURE
            }
        }
    };
}
use comparison;

macro_rules! predicate {
    ($types:ident) => {
        const {
            Form {
                results: &[one("result", &BOOLS)],
                relations: &[
                    Relation::SameShape,
                    Relation::Predicate { target: "result", source: "operand" },
                ],
                ..unary!($types)
            }
        }
    };
}
use predicate;

pub(super) const FLOAT_TEST: Form = predicate!(FLOATS);

const SELECT: Form = Form {
    operands: &[
        one("condition", &BOOLS),
        one("true_value", &SCALARS_OR_POINTER),
        one("false_value", &SCALARS_OR_POINTER),
    ],
    results: &[one("result", &SCALARS_OR_POINTER)],
    relations: &[Relation::Same(&["true_value", "false_value", "result"])],
    syntax: Syntax::Template("$operands$attrs : type(condition), type(result)"),
    verify: Some(verify_select),
    ..PLAIN
};

const ASSUME: Form = Form {
    operands: &[one("condition", &BOOL)],
    syntax: Syntax::Template("$condition$attrs"),
    ..Form::EMPTY
};

fn verify_select(&Verifier { ir, .. }: &Verifier<'_>, op: Op) -> Checked {
    let Some((conditions, _)) = ir.as_vector(ir.operand_type(op, 0)) else { return Ok(()) };
    let (results, _) = ir.components(ir.result_type(op));
    require!(ir, op, results > 1, "result expected to be of vector type when condition is of vector type");
    require!(
        ir,
        op,
        results == conditions,
        "result should have the same number of elements as the condition when condition is of vector type"
    );
    Ok(())
}
