//! The ops that end a block.

use spiracle_ir::{AttrData, AttrRule, Successors};
use spiracle_kernels::cf;

use super::prelude::*;

rows! {
    BRANCH => Branch;
    CONDITIONAL => BranchConditional;
    SWITCH => Switch;
    RETURN => Return;
    RETURN_VALUE => ReturnValue;
    UNREACHABLE => Unreachable;
    Form { traits: Traits::TERMINATOR, ..Form::EMPTY } => Kill;
}

const EXIT: Form =
    Form { traits: Traits::TERMINATOR.and(Traits::IN_FUNCTION).and(Traits::PURE), ..Form::EMPTY };

const BRANCH: Form = Form { successors: Successors::One, syntax: cf::BRANCH_SYNTAX, ..EXIT };

const CONDITIONAL: Form = Form {
    operands: &[one("condition", &BOOL)],
    attributes: &[optional_attr(key::BRANCH_WEIGHTS, &I32_ARRAY)],
    successors: Successors::Two,
    syntax: Syntax::Custom(parse_conditional, print_conditional),
    verify: Some(|&Verifier { ir, .. }, op| {
        let Some(weights) = ir.attr(op, key::BRANCH_WEIGHTS).and_then(|weights| ir.as_array(weights)) else {
            return Ok(());
        };
        require!(ir, op, weights.len() == 2, "must have exactly two branch weights");
        require!(
            ir,
            op,
            weights.iter().any(|&weight| ir.int_value(weight) != Some(0)),
            "branch weights cannot both be zero"
        );
        Ok(())
    }),
    ..EXIT
};

static INTEGER_ELEMENTS: AttrRule = AttrRule::new("integer elements attribute", |ir, attr| {
    matches!(ir.attr_data(attr), AttrData::Dense { .. })
});

const SWITCH: Form = Form {
    operands: &[one("selector", &INT)],
    attributes: &[optional_attr(key::LITERALS, &INTEGER_ELEMENTS)],
    successors: Successors::Cases,
    syntax: Syntax::Custom(
        |parser, state| cf::parse_cases(parser, state, key::LITERALS),
        |printer, op| cf::print_cases(printer, op, key::LITERALS),
    ),
    verify: Some(verify_switch),
    ..EXIT
};

const RETURN: Form = Form {
    verify: Some(|verifier, op| {
        require!(
            verifier.ir,
            op,
            returned_types(verifier).is_none_or(<[Type]>::is_empty),
            "cannot be used in functions returning value"
        );
        Ok(())
    }),
    ..EXIT
};

const RETURN_VALUE: Form = Form {
    operands: &[one("value", &ANY)],
    syntax: Syntax::Template("$value$attrs : type(value)"),
    verify: Some(verify_return_value),
    ..EXIT
};

/// MLIR means to refuse this in any reachable block, and does so in the entry block.
const UNREACHABLE: Form = Form {
    traits: Traits::TERMINATOR.and(Traits::IN_FUNCTION),
    verify: Some(|&Verifier { ir, .. }, op| {
        require!(
            ir,
            op,
            ir.parent_block(op).is_none_or(|block| ir.position(block) != 0),
            "cannot be used in reachable block"
        );
        Ok(())
    }),
    ..EXIT
};

fn returned_types<'a>(&Verifier { ir, function, .. }: &Verifier<'a>) -> Option<&'a [Type]> {
    Some(ir.signature(function.filter(|&function| ir.code(function) == Opcode::Function.into())?)?.1)
}

fn verify_return_value(verifier: &Verifier<'_>, op: Op) -> Checked {
    let (ir, Some(results)) = (verifier.ir, returned_types(verifier)) else { return Ok(()) };
    require!(
        ir,
        op,
        results.len() == 1,
        "returns 1 value but enclosing function requires {} results",
        results.len()
    );
    let found = ir.operand_type(op, 0);
    require!(
        ir,
        op,
        found == results[0],
        " return value's type ('{}') mismatch with function's result type ('{}')",
        ir.show(found),
        ir.show(results[0])
    );
    Ok(())
}

/// `%condition [weight, weight], ^then, ^else`.
fn parse_conditional(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let condition = parser.operand()?;
    state.operands.push(parser.resolve(condition, Type::I1)?);
    if parser.peek() == b'[' {
        let weights = parser.list(b"[]", |parser| parser.attribute_of_type(Some(Type::I32)))?;
        let weights = parser.ir.array_attr(&weights);
        state.set_attr(parser.ir, key::BRANCH_WEIGHTS, weights);
    }
    parser.two_successors(state)
}

fn print_conditional(printer: &mut Printer<'_>, op: Op) {
    let ir = printer.ir;
    printer.text(" ").value(ir.operands(op)[0]);
    if let weights @ [_, ..] = ir.array_of(op, key::BRANCH_WEIGHTS) {
        printer.text(" [").list(weights.iter().copied(), Printer::untyped_attribute).text("]");
    }
    printer.text(", ").list(ir.edges(op), Printer::successor).other_attributes(op, &[key::BRANCH_WEIGHTS]);
}

/// The bits of each case of a `spirv.Switch`.
pub fn switch_literals(ir: &Ir, op: Op) -> impl Iterator<Item = u64> {
    cf::case_bits(ir, op, key::LITERALS)
}

fn verify_switch(&Verifier { ir, .. }: &Verifier<'_>, op: Op) -> Checked {
    let shape = ir.attr(op, key::LITERALS).and_then(|literals| ir.attr_type(literals));
    let selector = ir.operand_type(op, 0);
    let targets = ir.successors(op).len() as u64 - 1;
    if let Some(element) = shape.map(|shape| ir.element_or_self(shape)) {
        require!(
            ir,
            op,
            element == selector,
            "'selector' type ('{}') should match literals type ('{}')",
            ir.show(selector),
            ir.show(element)
        );
    }
    let literals = shape.and_then(|shape| ir.element_count(shape)).unwrap_or(0);
    require!(
        ir,
        op,
        literals == targets,
        "number of literals ({literals}) should match number of targets ({targets})"
    );
    Ok(())
}
