//! The few ops of other dialects that hold SPIR-V ops or appear beside them.

use std::fmt::Write;

use spiracle_ir::parse::{Parsed, Parser};
use spiracle_ir::print::Printer;
use spiracle_ir::verify::{Checked, Verifier};
use spiracle_ir::{
    Attr, AttrData, Dialect, Form, Ir, Location, Op, OpDef, OpState, Region, SYMBOL_NAME, Syntax, Traits,
    Type, require,
};

use crate::constraints::*;
use crate::key::{self, VISIBILITY};
use crate::ops::calls::{CALL, check_call};

const TARGETS: &str = "targets";
const PLAIN_POISON: &str = "#ub.poison";

const fn row(name: &'static str, form: &'static Form) -> OpDef {
    OpDef::new(name, form, 0)
}

pub static BUILTIN: Dialect = Dialect::partial(
    "builtin",
    &[&[row("builtin.module", &MODULE), row("builtin.unrealized_conversion_cast", &CAST)]],
);
pub static FUNC: Dialect = Dialect::partial(
    "func",
    &[&[row("func.func", &FUNCTION), row("func.return", &RETURN), row("func.call", &FUNCTION_CALL)]],
);
pub static ARITH: Dialect = Dialect::partial("arith", &[&[row("arith.constant", &CONSTANT)]]);
pub static UB: Dialect = Dialect::partial("ub", &[&[row("ub.poison", &POISON)]]);
pub static GPU: Dialect = Dialect::partial("gpu", &[&[row("gpu.module", &GPU_MODULE)]]);

const MODULE: Form = Form {
    attributes: &[optional_attr(SYMBOL_NAME, &STRING), optional_attr(VISIBILITY, &STRING)],
    regions: 1,
    traits: Traits::ISOLATED.and(Traits::SYMBOL_TABLE).and(Traits::SYMBOL),
    syntax: Syntax::Custom(parse_module, print_module),
    default_dialect: "builtin",
    ..Form::EMPTY
};

const GPU_MODULE: Form = Form {
    attributes: &[attr(SYMBOL_NAME, &STRING), optional_attr(TARGETS, &ANY_ATTR)],
    default_dialect: "",
    ..MODULE
};

const CAST: Form = Form {
    operands: &[variadic("inputs", &ANYTHING)],
    results: &[variadic("outputs", &ANYTHING)],
    traits: Traits::PURE,
    syntax: Syntax::Template("{ $inputs : type(inputs)} to type(outputs)$attrs"),
    ..Form::EMPTY
};

const FUNCTION: Form = Form {
    attributes: &[
        attr(key::FUNCTION_TYPE, &SIGNATURE),
        attr(SYMBOL_NAME, &STRING),
        optional_attr(VISIBILITY, &STRING),
        optional_attr(key::ARGUMENT_ATTRIBUTES, &DICTIONARIES),
        optional_attr(key::RESULT_ATTRIBUTES, &DICTIONARIES),
    ],
    regions: 1,
    traits: Traits::ISOLATED.and(Traits::FUNCTION).and(Traits::SYMBOL),
    syntax: Syntax::Custom(parse_function, print_function),
    verify: Some(|verifier, op| {
        let ir = verifier.ir;
        require!(
            ir,
            op,
            ir.body(op).is_some() || ir.attr(op, VISIBILITY).is_some(),
            "symbol declaration cannot have public visibility"
        );
        Ok(())
    }),
    default_dialect: "func",
    ..Form::EMPTY
};

const RETURN: Form = Form {
    operands: &[variadic("values", &ANYTHING)],
    traits: Traits::TERMINATOR.and(Traits::PURE),
    syntax: Syntax::Template("$attrs{ $values : type(values)}"),
    verify: Some(verify_return),
    ..Form::EMPTY
};

const FUNCTION_CALL: Form = Form {
    operands: &[variadic("arguments", &ANYTHING)],
    results: &[variadic("results", &ANYTHING)],
    traits: Traits::NONE,
    verify: Some(|verifier, op| check_call(verifier, op, "func.func")),
    ..CALL
};

const CONSTANT: Form = Form {
    results: &[one("result", &ANYTHING)],
    attributes: &[attr(key::VALUE, &TYPED_ATTR)],
    traits: Traits::PURE.and(Traits::CONSTANT),
    syntax: Syntax::Custom(parse_constant, |printer, op| {
        let value = printer.ir.attr(op, key::VALUE).unwrap_or(Attr::UNIT);
        printer.other_attributes(op, &[key::VALUE]).text(" ").attribute(value);
    }),
    name_result: Some(name_constant),
    ..Form::EMPTY
};

const POISON: Form = Form {
    results: &[one("result", &ANYTHING)],
    attributes: &[optional_attr(key::VALUE, &ANY_ATTR)],
    traits: Traits::PURE.and(Traits::CONSTANT),
    syntax: Syntax::Custom(parse_poison, |printer, op| {
        let ir = printer.ir;
        printer.other_attributes(op, &[key::VALUE]);
        if let Some(value) = ir.attr(op, key::VALUE).filter(|&value| ir.show_attr(value) != PLAIN_POISON) {
            printer.text(" <").attribute(value).text(">");
        }
        printer.text(" : ").ty(ir.result_type(op));
    }),
    ..Form::EMPTY
};

pub(crate) fn module_around(ir: &mut Ir, region: Region) -> Op {
    let mut state = OpState::new(ir.op_kind("builtin.module"), Location::default());
    state.regions.push(region);
    ir.create(&state)
}

/// A new `builtin.module` with no ops.
pub fn empty_module(ir: &mut Ir) -> Op {
    let (region, _) = ir.new_body();
    module_around(ir, region)
}

fn parse_module(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    if parser.peek() == b'@' {
        parser.symbol_name(state)?;
    }
    if parser.peek() == b'[' {
        let targets = parser.attribute()?;
        state.set_attr(parser.ir, TARGETS, targets);
    }
    parse_module_body(parser, state)
}

/// `attributes {...} { ops }`. The region has a block even if it has no ops.
pub(crate) fn parse_module_body(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    parser.optional_keyword_attributes(state)?;
    let region = parser.region(state.kind, &[])?;
    state.regions.push(if parser.ir.blocks(region).is_empty() { parser.ir.new_body().0 } else { region });
    Ok(())
}

fn print_module(printer: &mut Printer<'_>, op: Op) {
    let ir = printer.ir;
    printer.symbol_name(op);
    ir.attr(op, TARGETS).inspect(|&targets| _ = printer.text(" ").attribute(targets));
    printer.keyword_attributes(op, &[SYMBOL_NAME, TARGETS]).text(" ").region(ir.regions(op)[0], false);
}

fn parse_function(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    if let Some(visibility) = ["public", "private", "nested"].into_iter().find(|word| parser.eat_word(word)) {
        let visibility = parser.ir.string_attr(visibility);
        state.set_attr(parser.ir, VISIBILITY, visibility);
    }
    let arguments = parser.function_signature(state)?;
    parser.function_body(state, &arguments)
}

fn print_function(printer: &mut Printer<'_>, op: Op) {
    let ir = printer.ir;
    if let Some(visibility) = ir.attr(op, VISIBILITY).and_then(|attr| ir.as_name(attr)) {
        printer.text(" ").text(ir.text(visibility));
    }
    printer.function_signature(op).function_body(op, &[VISIBILITY]);
}

fn verify_return(verifier: &Verifier<'_>, op: Op) -> Checked {
    let ir = verifier.ir;
    let function = ir.parent_op(op).filter(|&parent| ir.op_name(parent) == "func.func");
    let Some((_, results)) = function.and_then(|function| ir.signature(function)) else {
        return Err(ir.op_error(op, "expects parent op 'func.func'"));
    };
    let (name, count) = (
        function.and_then(|function| ir.symbol_name(function)).map_or("", |name| ir.text(name)),
        ir.operands(op).len(),
    );
    require!(
        ir,
        op,
        count == results.len(),
        "has {count} operands, but enclosing function (@{name}) returns {}",
        results.len()
    );
    let Some(index) = (0..count).find(|&index| ir.operand_type(op, index) != results[index]) else {
        return Ok(());
    };
    let (found, wanted) = (ir.show(ir.operand_type(op, index)), ir.show(results[index]));
    Err(ir.error(op, format_args!("type of return operand {index} ('{found}') doesn't match function result type ('{wanted}') in function @{name}")))
}

fn parse_constant(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    parser.optional_attributes(state)?;
    let (start, value) = (parser.offset(), parser.attribute()?);
    state.result_types.push(
        parser
            .ir
            .attr_type(value)
            .ok_or_else(|| parser.op_error(start, "invalid kind of attribute specified"))?,
    );
    state.set_attr(parser.ir, key::VALUE, value);
    Ok(())
}

/// `{attributes} <value> : type`, of which only the type is needed.
fn parse_poison(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    parser.optional_attributes(state)?;
    let value = if parser.eat(b'<') {
        parser.attribute().and_then(|value| parser.expect(b'>').map(|()| value))?
    } else {
        parser.ir.make_attr(AttrData::Opaque(PLAIN_POISON.into(), None))
    };
    state.set_attr(parser.ir, key::VALUE, value);
    parser.colon_type().map(|ty| state.result_types.push(ty))
}

fn name_constant(ir: &Ir, op: Op, name: &mut String) {
    let value = ir.attr(op, key::VALUE).unwrap_or(Attr::UNIT);
    let _ = match (ir.attr_data(value), ir.int_value(value)) {
        (AttrData::Int { ty: Type::I1, .. }, _) => write!(name, "{}", value == Attr::TRUE),
        (AttrData::Int { ty: Type::INDEX, .. }, Some(number)) => write!(name, "c{number}"),
        (AttrData::Int { ty, .. }, Some(number)) => write!(name, "c{number}_{}", ir.show(*ty)),
        _ => write!(name, "cst"),
    };
}
