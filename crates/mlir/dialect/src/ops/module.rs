//! The module, its entry points and their execution modes.

use spiracle_grammar::LinkageType;
use spiracle_ir::{AttrData, Enum};
use spiracle_support::HashSet;

use super::prelude::*;
use crate::attributes::{Record, RecordKind};

rows! {
    MODULE => module @ Module;
    ENTRY_POINT => EntryPoint;
    GRAPH_ENTRY_POINT => ARM.GraphEntryPoint = GraphEntryPointARM;
    MODE => ExecutionMode;
}

const MODULE: Form = Form {
    attributes: &[
        attr(key::ADDRESSING_MODEL, &ADDRESSING_MODEL),
        attr(key::MEMORY_MODEL, &MEMORY_MODEL),
        optional_attr(key::VCE, &VCE),
        optional_attr(key::SYMBOL_NAME, &STRING),
    ],
    regions: 1,
    traits: Traits::ISOLATED.and(Traits::SYMBOL_TABLE).and(Traits::SYMBOL).and(Traits::DEVICE),
    syntax: Syntax::Custom(parse_module, print_module),
    verify_regions: Some(verify_module),
    ..Form::EMPTY
};

const GRAPH_ENTRY_POINT: Form = Form {
    attributes: &[
        attr(key::FUNCTION, &SYMBOL),
        attr(key::INTERFACE, &SYMBOLS),
        optional_attr(key::ENTRY_POINT_NAME, &STRING),
    ],
    traits: Traits::IN_MODULE,
    syntax: Syntax::Custom(parse_interface, print_entry_point),
    ..Form::EMPTY
};

const ENTRY_POINT: Form = Form {
    attributes: &[
        attr(key::EXECUTION_MODEL, &EXECUTION_MODEL),
        attr(key::FUNCTION, &SYMBOL),
        attr(key::INTERFACE, &SYMBOLS),
        optional_attr(key::ENTRY_POINT_NAME, &STRING),
    ],
    syntax: Syntax::Custom(
        |parser, state| {
            quoted_attr(parser, state, key::EXECUTION_MODEL, enums::EXECUTION_MODEL)
                .and_then(|_| parse_interface(parser, state))
        },
        print_entry_point,
    ),
    ..GRAPH_ENTRY_POINT
};

const MODE: Form = Form {
    attributes: &[
        attr(key::FUNCTION, &SYMBOL),
        attr(key::EXECUTION_MODE, &EXECUTION_MODE),
        attr(key::VALUES, &I32_ARRAY),
    ],
    traits: Traits::IN_MODULE,
    syntax: Syntax::Custom(parse_mode, print_mode),
    ..Form::EMPTY
};

const MODELS: [&str; 2] = [key::ADDRESSING_MODEL, key::MEMORY_MODEL];

/// Reads `"Name"` into the attribute `name`, and returns its value.
pub(super) fn quoted_attr(
    parser: &mut Parser<'_>,
    state: &mut OpState,
    name: &str,
    enumeration: Enum,
) -> Parsed<u32> {
    let value = enums::quoted(parser, enumeration)?;
    let attr = parser.ir.enum_attr(enumeration, value);
    state.set_attr(parser.ir, name, attr);
    Ok(value)
}

/// Prints an enum attribute between two texts, if the op has it.
fn print_enum(printer: &mut Printer<'_>, op: Op, name: &str, before: &str, after: &str) {
    if let Some(&AttrData::Enum(enumeration, value)) =
        printer.ir.attr(op, name).map(|attr| printer.ir.attr_data(attr))
    {
        printer.text(before).enumerant(enumeration, value).text(after);
    }
}

pub(super) fn print_quoted(printer: &mut Printer<'_>, op: Op, name: &str) {
    print_enum(printer, op, name, " \"", "\"");
}

fn symbol_reference(parser: &mut Parser<'_>) -> Parsed<Attr> {
    let start = parser.offset();
    let attr = parser.attribute()?;
    if (SYMBOL.accepts)(parser.ir, attr) {
        Ok(attr)
    } else {
        Err(parser.op_error(start, "invalid kind of attribute specified"))
    }
}

/// Reads `@symbol` into the attribute `name`.
pub(super) fn symbol_attr(parser: &mut Parser<'_>, state: &mut OpState, name: &str) -> Parsed {
    symbol_reference(parser).map(|symbol| state.set_attr(parser.ir, name, symbol))
}

/// Reads `, item, item` into the array attribute `name`, and then the other attributes.
fn parse_tail(
    parser: &mut Parser<'_>,
    state: &mut OpState,
    name: &str,
    item: fn(&mut Parser<'_>) -> Parsed<Attr>,
) -> Parsed {
    let mut items = Vec::new();
    while parser.eat(b',') {
        items.push(item(parser)?);
    }
    let items = parser.ir.array_attr(&items);
    state.set_attr(parser.ir, name, items);
    parser.optional_attributes(state)
}

fn parse_module(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    if parser.peek() == b'@' {
        parser.symbol_name(state)?;
    }
    for (name, enumeration) in MODELS.into_iter().zip([enums::ADDRESSING_MODEL, enums::MEMORY_MODEL]) {
        let model =
            enums::keyword(parser, enumeration).map(|value: u32| parser.ir.enum_attr(enumeration, value))?;
        state.set_attr(parser.ir, name, model);
    }
    if parser.eat_word("requires") {
        parser.attribute().map(|vce| state.set_attr(parser.ir, key::VCE, vce))?;
    }
    spiracle_kernels::builtin::parse_module_body(parser, state)
}

fn print_module(printer: &mut Printer<'_>, op: Op) {
    let ir = printer.ir;
    printer.symbol_name(op);
    MODELS.into_iter().for_each(|name| print_enum(printer, op, name, " ", ""));
    if let Some(vce) = ir.attr(op, key::VCE) {
        printer.text(" requires ").attribute(vce);
    }
    printer
        .keyword_attributes(op, &[key::SYMBOL_NAME, MODELS[0], MODELS[1], key::VCE])
        .text(" ")
        .region(ir.regions(op)[0], false);
}

fn parse_interface(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    symbol_attr(parser, state, key::FUNCTION)?;
    parse_tail(parser, state, key::INTERFACE, symbol_reference)
}

fn print_entry_point(printer: &mut Printer<'_>, op: Op) {
    let ir = printer.ir;
    print_quoted(printer, op, key::EXECUTION_MODEL);
    let symbols =
        ir.attr(op, key::FUNCTION).into_iter().chain(ir.array_of(op, key::INTERFACE).iter().copied());
    printer
        .text(" ")
        .list(symbols, Printer::attribute)
        .other_attributes(op, &[key::EXECUTION_MODEL, key::FUNCTION, key::INTERFACE]);
}

fn parse_mode(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    symbol_attr(parser, state, key::FUNCTION)?;
    quoted_attr(parser, state, key::EXECUTION_MODE, enums::EXECUTION_MODE)?;
    parse_tail(parser, state, key::VALUES, |parser| parser.attribute_of_type(Some(Type::I32)))
}

fn print_mode(printer: &mut Printer<'_>, op: Op) {
    let ir = printer.ir;
    print_quoted(
        printer.text(" ").attribute(ir.attr(op, key::FUNCTION).unwrap_or(Attr::UNIT)),
        op,
        key::EXECUTION_MODE,
    );
    for &value in ir.array_of(op, key::VALUES) {
        printer.text(", ").untyped_attribute(value);
    }
    printer.other_attributes(op, &[key::FUNCTION, key::EXECUTION_MODE, key::VALUES]);
}

fn verify_module(verifier: &Verifier<'_>, module: Op) -> Checked {
    let ir = verifier.ir;
    let mut entry_points = HashSet::default();
    for op in ir.children(module) {
        match ir.code(op) {
            Code::Foreign => return Err(ir.error(op, "'spirv.module' can only contain spirv.* ops")),
            Code::Core(Opcode::Function) => check_function(ir, op)?,
            Code::Core(Opcode::EntryPoint) => {
                check_entry_point(verifier, op)?;
                let identity = [key::FUNCTION, key::EXECUTION_MODEL, key::ENTRY_POINT_NAME];
                if !entry_points.insert(identity.map(|name| ir.attr(op, name))) {
                    return Err(ir.error(op, "duplicate of a previous EntryPointOp"));
                }
            }
            _ => {}
        }
    }
    Ok(())
}

fn check_entry_point(&Verifier { ir, symbols, .. }: &Verifier<'_>, op: Op) -> Checked {
    let code_of = |symbol: Attr| Some(ir.code(symbols.get(ir.as_name(symbol)?)?));
    let function = ir.attr(op, key::FUNCTION);
    if function.and_then(code_of) != Some(Opcode::Function.into()) {
        let name = function.and_then(|symbol| ir.as_name(symbol)).map_or("", |name| ir.text(name));
        return Err(ir.error(op, format_args!("function '{name}' not found in 'spirv.module'")));
    }
    for &listed in ir.array_of(op, key::INTERFACE) {
        if !matches!(code_of(listed), Some(Code::Pseudo(Pseudo::GlobalVariable | Pseudo::GenericGlobal))) {
            let found = ir.show_attr(listed);
            let message = format!("expected spirv.GlobalVariable symbol reference instead of'{found}'");
            return Err(ir.error(op, message));
        }
    }
    Ok(())
}

fn check_function(ir: &Ir, function: Op) -> Checked {
    let linkage = ir
        .attr(function, key::LINKAGE)
        .and_then(|linkage| Record::of(ir, linkage, RecordKind::Linkage)?.field("linkage_type"));
    if ir.body(function).is_none() && linkage.and_then(|kind| ir.as_enum(kind)) != Some(LinkageType::Import) {
        return Err(ir.error(function, "'spirv.module' cannot contain external functions without 'Import' linkage_attributes (LinkageAttributes)"));
    }
    Ok(())
}
