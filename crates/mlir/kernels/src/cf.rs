//! `cf`: branches between blocks.

use spiracle_ir::{Successors, truncate};

use crate::prelude::*;

const WEIGHTS: &str = "branch_weights";
pub const CASE_VALUES: &str = "case_values";

rows! { "cf":
    BRANCH => "br";
    CONDITIONAL => "cond_br";
    SWITCH => "switch";
    ASSERT => "assert";
}

const EXIT: Form = Form { traits: Traits::TERMINATOR.and(Traits::PURE), ..Form::EMPTY };

const BRANCH: Form = Form { successors: Successors::One, syntax: BRANCH_SYNTAX, ..EXIT };

/// `^block(%arguments : types)`.
pub const BRANCH_SYNTAX: Syntax = Syntax::Custom(
    |parser, state| parser.successor(state).and_then(|()| parser.optional_attributes(state)),
    |printer, op| {
        let ir = printer.ir;
        printer.text(" ").list(ir.edges(op), Printer::successor).other_attributes(op, &[]);
    },
);

const CONDITIONAL: Form = Form {
    operands: &[one("condition", &BOOL)],
    attributes: &[optional_attr(WEIGHTS, &I32_ARRAY)],
    successors: Successors::Two,
    syntax: Syntax::Custom(parse_conditional, print_conditional),
    ..EXIT
};

const SWITCH: Form = Form {
    operands: &[one("flag", &INTEGER)],
    attributes: &[optional_attr(CASE_VALUES, &TYPED_ATTR)],
    successors: Successors::Cases,
    syntax: Syntax::Custom(
        |parser, state| parse_cases(parser, state, CASE_VALUES),
        |printer, op| print_cases(printer, op, CASE_VALUES),
    ),
    verify: Some(|&Verifier { ir, .. }, op| {
        let values = case_count(ir, op);
        let targets = ir.successors(op).len() - 1;
        require!(
            ir,
            op,
            values == targets,
            "number of case values ({values}) should match number of case destinations ({targets})"
        );
        Ok(())
    }),
    ..EXIT
};

const ASSERT: Form = Form {
    operands: &[one("arg", &BOOL)],
    attributes: &[attr("msg", &STRING)],
    syntax: Syntax::Template("$arg, $msg$attrs"),
    ..Form::EMPTY
};

/// `%condition weights([1, 2]), ^then, ^else`.
fn parse_conditional(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    parse_operand(parser, state, Type::I1)?;
    if parser.eat_word("weights") {
        parser.expect(b'(')?;
        let weights = parse_integers(parser, Type::I32)?;
        state.set_attr(parser.ir, WEIGHTS, weights);
        parser.expect(b')')?;
    }
    parser.two_successors(state)
}

fn print_conditional(printer: &mut Printer<'_>, op: Op) {
    let ir = printer.ir;
    printer.text(" ").value(ir.operands(op)[0]);
    if let Some(weights) = ir.attr(op, WEIGHTS) {
        print_integers(printer.text(" weights("), weights);
        printer.text(")");
    }
    printer.text(", ").list(ir.edges(op), Printer::successor).other_attributes(op, &[WEIGHTS]);
}

/// `%selector : type, [default: ^block, 1: ^block]`. The numbers become the attribute `values`.
pub fn parse_cases(parser: &mut Parser<'_>, state: &mut OpState, values: &str) -> Parsed {
    let selector = parser.operand()?;
    let start = parser.offset();
    let ty = parser.colon_type()?;
    let Some((width, _)) = parser.ir.as_int(ty) else {
        let found = parser.ir.show(ty);
        let message =
            format!("invalid kind of type specified: expected builtin.integer, but found '{found}'");
        return Err(parser.op_error(start, message));
    };
    state.operands.push(parser.resolve(selector, ty)?);
    parser.expect(b',')?;
    parser.expect(b'[')?;
    parser.expect_word("default")?;
    let mut literals = Vec::new();
    loop {
        parser.expect(b':')?;
        parser.successor(state)?;
        if !parser.eat(b',') {
            break;
        }
        let start = parser.offset();
        let literal = parser.integer::<i128>()?;
        let bits = truncate(literal as u64, width);
        if literal != bits.into() && literal != spiracle_ir::sign_extend(bits, width).into() {
            let message = format!("case {literal} does not fit in '{}'", parser.ir.show(ty));
            return Err(parser.op_error(start, message));
        }
        literals.push(bits);
    }
    if !literals.is_empty() {
        let shape = parser.ir.vector_type(literals.len() as u32, ty);
        let literals = parser.ir.dense_attr(shape, &literals);
        state.set_attr(parser.ir, values, literals);
    }
    parser.expect(b']')?;
    parser.optional_attributes(state)
}

fn case_count(ir: &Ir, op: Op) -> usize {
    let is_dense = |&values: &Attr| matches!(ir.attr_data(values), AttrData::Dense { .. });
    ir.attr(op, CASE_VALUES)
        .filter(is_dense)
        .and_then(|values| ir.as_integers(values))
        .map_or(0, |all| all.len())
}

/// The bits of each case, from the attribute `values`.
pub fn case_bits<'a>(ir: &'a Ir, op: Op, values: &str) -> impl Iterator<Item = u64> + use<'a> {
    let elements = match ir.attr(op, values).map(|literals| ir.attr_data(literals)) {
        Some(AttrData::Dense { elements, .. }) => &elements[..],
        _ => &[],
    };
    elements.iter().copied().cycle().take(ir.successors(op).len() - 1)
}

pub fn print_cases(printer: &mut Printer<'_>, op: Op, values: &str) {
    let ir = printer.ir;
    let mut edges = ir.edges(op);
    printer.text(" ").value(ir.operands(op)[0]).text(" : ").ty(ir.operand_type(op, 0)).text(", [");
    printer.newline(1).text("default: ").list(edges.next(), Printer::successor);
    for (literal, edge) in case_bits(ir, op, values).zip(edges) {
        printer.text(",").newline(1).integer(literal).text(": ").successor(edge);
    }
    if ir.successors(op).len() > 1 {
        printer.newline(0);
    }
    printer.text("]").other_attributes(op, &[values]);
}
