//! The ops that end a block.

use spiracle_ir::{AttrData, AttrRule, Successors, TypeData};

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

const BRANCH: Form = Form {
    successors: Successors::One,
    syntax: Syntax::Custom(
        |parser, state| parser.successor(state).and_then(|()| parser.optional_attributes(state)),
        |printer, op| {
            let ir = printer.ir;
            printer.text(" ").list(ir.edges(op), Printer::successor).other_attributes(op, &[]);
        },
    ),
    ..EXIT
};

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
    syntax: Syntax::Custom(parse_switch, print_switch),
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
    for _ in 0..2 {
        parser.expect(b',')?;
        parser.successor(state)?;
    }
    parser.optional_attributes(state)
}

fn print_conditional(printer: &mut Printer<'_>, op: Op) {
    let ir = printer.ir;
    printer.text(" ").value(ir.operands(op)[0]);
    if let weights @ [_, ..] = ir.array_of(op, key::BRANCH_WEIGHTS) {
        printer.text(" [").list(weights.iter().copied(), Printer::untyped_attribute).text("]");
    }
    printer.text(", ").list(ir.edges(op), Printer::successor).other_attributes(op, &[key::BRANCH_WEIGHTS]);
}

/// `%selector : type, [default: ^block, 1: ^block]`.
fn parse_switch(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let (selector, start, ty) = (parser.operand()?, parser.offset(), parser.colon_type()?);
    let TypeData::Int { width, .. } = *parser.ir.type_data(ty) else {
        return Err(parser.op_error(
            start,
            format_args!(
                "invalid kind of type specified: expected builtin.integer, but found '{}'",
                parser.ir.show(ty)
            ),
        ));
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
        let (start, literal) = (parser.offset(), parser.integer::<i128>()?);
        let bits = spiracle_ir::truncate(literal as u64, width);
        if literal != bits.into() && literal != spiracle_ir::sign_extend(bits, width).into() {
            return Err(parser
                .op_error(start, format_args!("case {literal} does not fit in '{}'", parser.ir.show(ty))));
        }
        literals.push(bits);
    }
    if !literals.is_empty() {
        let shape = parser.ir.vector_type(literals.len() as u32, ty);
        let literals = parser.ir.dense_attr(shape, &literals);
        state.set_attr(parser.ir, key::LITERALS, literals);
    }
    parser.expect(b']')?;
    parser.optional_attributes(state)
}

/// The bits of each case of a `spirv.Switch`.
pub fn switch_literals(ir: &Ir, op: Op) -> impl Iterator<Item = u64> {
    let elements = match ir.attr(op, key::LITERALS).map(|literals| ir.attr_data(literals)) {
        Some(AttrData::Dense { elements, .. }) => &elements[..],
        _ => &[],
    };
    elements.iter().copied().cycle().take(ir.successors(op).len() - 1)
}

fn print_switch(printer: &mut Printer<'_>, op: Op) {
    let ir = printer.ir;
    let mut edges = ir.edges(op);
    printer.text(" ").value(ir.operands(op)[0]).text(" : ").ty(ir.operand_type(op, 0)).text(", [");
    printer.newline(1).text("default: ").list(edges.next(), Printer::successor);
    for (literal, edge) in switch_literals(ir, op).zip(edges) {
        printer.text(",").newline(1).integer(literal).text(": ").successor(edge);
    }
    if ir.successors(op).len() > 1 {
        printer.newline(0);
    }
    printer.text("]").other_attributes(op, &[key::LITERALS]);
}

fn verify_switch(&Verifier { ir, .. }: &Verifier<'_>, op: Op) -> Checked {
    let shape = ir.attr(op, key::LITERALS).and_then(|literals| ir.attr_type(literals));
    let (selector, targets) = (ir.operand_type(op, 0), ir.successors(op).len() as u64 - 1);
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
