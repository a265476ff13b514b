//! Calls, and the `(inputs) -> results` spelling of types that other ops borrow from them.

use spiracle_ir::parse::Use;

use super::prelude::*;

rows! {
    CALL => FunctionCall;
}

pub(crate) const CALL: Form = Form {
    operands: &[variadic("arguments", &ANY)],
    results: &[optional("return_value", &ANY)],
    attributes: &[
        attr(key::CALLEE, &SYMBOL),
        optional_attr(key::ARGUMENT_ATTRIBUTES, &DICTIONARIES),
        optional_attr(key::RESULT_ATTRIBUTES, &DICTIONARIES),
    ],
    traits: Traits::IN_FUNCTION,
    syntax: Syntax::Custom(parse_call, |printer, op| {
        let ir = printer.ir;
        printer
            .text(" ")
            .attribute(ir.attr(op, key::CALLEE).unwrap_or(Attr::UNIT))
            .text("(")
            .values(ir.operands(op))
            .text(")");
        printer.other_attributes(op, &[key::CALLEE]).text(" : ").operation_type(op);
    }),
    verify: Some(|verifier, op| check_call(verifier, op, "spirv.func")),
    ..Form::EMPTY
};

/// `%a, %b : (type, type) -> type`.
pub(super) const FUNCTIONAL: Syntax = Syntax::Custom(
    |parser, state| parser.operands().and_then(|operands| parse_functional_type(parser, state, &operands)),
    |printer, op| {
        let ir = printer.ir;
        printer.text(" ").values(ir.operands(op)).other_attributes(op, &[]).text(" : ").operation_type(op);
    },
);

/// `{attributes} : (inputs) -> results`.
pub(super) fn parse_functional_type(
    parser: &mut Parser<'_>,
    state: &mut OpState,
    operands: &[Use],
) -> Parsed {
    parser.optional_attributes(state)?;
    parser.expect(b':')?;
    let (start, (inputs, results)) = (parser.offset(), parser.function_type()?);
    state.result_types.extend(results);
    parser.resolve_all(state, operands, &inputs, start)
}

fn parse_call(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    super::module::symbol_attr(parser, state, key::CALLEE)?;
    let operands = parser.list(b"()", Parser::operand)?;
    parse_functional_type(parser, state, &operands)
}

/// `callee_kind` is the name of the op that may be called.
pub(crate) fn check_call(&Verifier { ir, symbols, .. }: &Verifier<'_>, op: Op, callee_kind: &str) -> Checked {
    let callee = symbols.referenced(ir, op, key::CALLEE).filter(|&callee| ir.op_name(callee) == callee_kind);
    let Some(callee) = callee else {
        let name =
            ir.attr(op, key::CALLEE).and_then(|name| ir.as_name(name)).map_or("", |name| ir.text(name));
        return Err(
            ir.op_error(op, format_args!("callee function '{name}' not found in nearest symbol table"))
        );
    };
    // A callee with no signature reports that itself.
    let Some((inputs, results)) = ir.signature(callee) else { return Ok(()) };
    let (passed, taken) = (ir.operands(op).len(), ir.results(op).len());
    require!(
        ir,
        op,
        passed == inputs.len(),
        "has incorrect number of operands for callee: expected {}, but provided {passed}",
        inputs.len()
    );
    for (index, &input) in inputs.iter().enumerate() {
        let found = ir.operand_type(op, index);
        require!(
            ir,
            op,
            found == input,
            "operand type mismatch: expected operand type '{}', but provided '{}' for operand number {index}",
            ir.show(input),
            ir.show(found)
        );
    }
    require!(
        ir,
        op,
        taken == results.len(),
        "has incorrect number of results has for callee: expected {}, but provided {taken}",
        results.len()
    );
    for (found, &result) in ir.results(op).map(|value| ir.type_of(value)).zip(results) {
        require!(
            ir,
            op,
            found == result,
            "result type mismatch: expected '{}', but provided '{}'",
            ir.show(result),
            ir.show(found)
        );
    }
    Ok(())
}
