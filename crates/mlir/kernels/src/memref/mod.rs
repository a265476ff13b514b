//! `memref`: allocations, globals, loads, stores and atomics. Views have a file of their own.

mod views;

use spiracle_ir::{AttrSpec, OpDef, SYMBOL_NAME};
pub use views::{OFFSETS, OUTPUT_SHAPE, SIZES, STRIDES, kept_dimensions, reassociation};

use crate::arith::AtomicKind;
use crate::func::VISIBILITY;
use crate::prelude::*;

pub(crate) const FAMILIES: &[&[OpDef]] = &[ROWS, views::ROWS];

pub const INITIAL_VALUE: &str = "initial_value";
const TYPE: &str = "type";
const CONSTANT: &str = "constant";

rows! { "memref":
    Form { name_result: named!("alloc"), ..ALLOCATE } => "alloc";
    Form { name_result: named!("alloca"), ..ALLOCATE } => "alloca";
    REALLOCATE => "realloc";
    FREE => "dealloc";
    SCOPE => "alloca_scope";
    Form { verify: Some(|verifier, op| check_parent(verifier.ir, op, &["memref.alloca_scope"])), ..YIELD }
        => "alloca_scope.return";
    GLOBAL => "global";
    GET_GLOBAL => "get_global";
    LOAD => "load";
    STORE => "store";
    COPY => "copy";
    PREFETCH => "prefetch";
    ATOMIC => "atomic_rmw";
    GENERIC_ATOMIC => "generic_atomic_rmw";
    Form { verify: Some(|verifier, op| check_parent(verifier.ir, op, &["memref.generic_atomic_rmw"])), ..YIELD_ONE }
        => "atomic_yield";
}

pub(crate) const ALIGNMENT: AttrSpec = optional_attr("alignment", &I64_ATTR);
pub(crate) const ACCESS_HINTS: &[AttrSpec] = &[optional_attr("nontemporal", &BOOL_ATTR), ALIGNMENT];

const ALLOCATE: Form = Form {
    operands: &[variadic("dynamicSizes", &INDEX), variadic("symbolOperands", &INDEX)],
    results: &[one("memref", &MEMREF)],
    attributes: &[ALIGNMENT],
    syntax: Syntax::Template("{}($dynamicSizes){[$symbolOperands]}$attrs : type(memref)"),
    verify: Some(|verifier, op| check_dynamic_sizes(verifier.ir, op, "dynamicSizes")),
    ..Form::EMPTY
};

const REALLOCATE: Form = Form {
    operands: &[one("source", &MEMREF), optional("size", &INDEX)],
    syntax: Syntax::Template("$source{($size)}$attrs : type(source) to type(memref)"),
    verify: Some(|verifier, op| check_dynamic_sizes(verifier.ir, op, "size")),
    ..ALLOCATE
};

const FREE: Form = Form {
    operands: &[one("memref", &ANY_MEMREF)],
    syntax: Syntax::Template("$memref$attrs : type(memref)"),
    ..Form::EMPTY
};

const SCOPE: Form = Form {
    results: &[variadic("results", &ANYTHING)],
    regions: 1,
    syntax: Syntax::Custom(
        |parser, state| {
            parse_arrow_types(parser, state)?;
            parse_body(parser, state, &[], "memref.alloca_scope.return")?;
            parser.optional_attributes(state)
        },
        |printer, op| {
            print_bracketed_types(printer.text(" "), op);
            print_body(printer.text(" "), op, 0);
            printer.other_attributes(op, &[]);
        },
    ),
    verify: Some(|&Verifier { ir, .. }, op| {
        check_body(ir, op, 0, &[], "memref.alloca_scope.return", &result_types(ir, op))
    }),
    ..Form::EMPTY
};

const GLOBAL: Form = Form {
    attributes: &[
        attr(SYMBOL_NAME, &STRING),
        optional_attr(VISIBILITY, &STRING),
        attr(TYPE, &TYPE_ATTR),
        optional_attr(INITIAL_VALUE, &ANY_ATTR),
        optional_attr(CONSTANT, &UNIT),
        ALIGNMENT,
    ],
    traits: Traits::SYMBOL,
    syntax: Syntax::Custom(parse_global, print_global),
    verify: Some(verify_global),
    ..Form::EMPTY
};

const GET_GLOBAL: Form = Form {
    results: &[one("result", &MEMREF)],
    attributes: &[attr("name", &SYMBOL)],
    syntax: Syntax::Template("$name : type(result)$attrs"),
    verify: Some(|&Verifier { ir, symbols, .. }, op| {
        let global =
            symbols.referenced(ir, op, "name").filter(|&global| ir.op_name(global) == "memref.global");
        let Some(global) = global else {
            return Err(ir.op_error(op, "does not reference a valid global memref"));
        };
        let is_its_type = global_type(ir, global) == Some(ir.result_type(op));
        require!(ir, op, is_its_type, "result type does not match type of the global memref");
        Ok(())
    }),
    ..PURE
};

const fn is_element(target: &'static str) -> Relation {
    is_element_of(target, "memref", "type matches element type of 'memref'")
}

const LOAD: Form = Form {
    operands: &[one("memref", &MEMREF), variadic("indices", &INDEX)],
    results: &[one("result", &ANYTHING)],
    attributes: ACCESS_HINTS,
    relations: &[is_element("result")],
    syntax: Syntax::Template("$memref[$indices]$attrs : type(memref)"),
    verify: Some(|verifier, op| check_subscripts(verifier.ir, op, "memref", "indices")),
    ..Form::EMPTY
};

const STORE: Form = Form {
    operands: &[one("value", &ANYTHING), one("memref", &MEMREF), variadic("indices", &INDEX)],
    results: &[],
    relations: &[is_element("value")],
    syntax: Syntax::Template("$value, $memref[$indices]$attrs : type(memref)"),
    ..LOAD
};

const COPY: Form = Form {
    operands: &[one("source", &ANY_MEMREF), one("target", &ANY_MEMREF)],
    syntax: Syntax::Template("$source, $target$attrs : type(source) to type(target)"),
    verify: Some(|&Verifier { ir, .. }, op| {
        let is_alike = views::are_compatible(ir, ir.operand_type(op, 0), ir.operand_type(op, 1));
        require!(ir, op, is_alike, "requires the same shape and element type for all operands");
        Ok(())
    }),
    ..Form::EMPTY
};

const PREFETCH: Form = Form {
    results: &[],
    attributes: &[attr("isWrite", &ACCESS), attr("localityHint", &I32_ATTR), attr("isDataCache", &CACHE)],
    relations: &[],
    syntax: Syntax::Template(
        "$memref[$indices], $isWrite, locality<$localityHint>, $isDataCache$attrs : type(memref)",
    ),
    ..LOAD
};

/// The rule for a bool that is spelled as one of two words.
macro_rules! either_word {
    ($yes:literal, $no:literal) => {
        AttrRule {
            spelling: Some(spiracle_ir::Spelling {
                parse: |parser| match parser.eat_word($yes) {
                    true => Ok(Attr::TRUE),
                    false => parser.expect_word($no).map(|()| Attr::FALSE),
                },
                print: |printer, attr| _ = printer.text(if attr == Attr::TRUE { $yes } else { $no }),
                is_next: |_| true,
            }),
            ..AttrRule::new("bool attribute", |_, attr| attr == Attr::TRUE || attr == Attr::FALSE)
        }
    };
}

static ACCESS: AttrRule = either_word!("write", "read");
static CACHE: AttrRule = either_word!("data", "instr");

const ATOMIC: Form = Form {
    results: &[one("result", &NUMBER)],
    attributes: &[attr("kind", &keywords::bare::<AtomicKind>())],
    relations: &[is_element("value"), Relation::Same(&["value", "result"])],
    syntax: Syntax::Template(
        "$kind $value, $memref[$indices]$attrs : (type(value), type(memref)) -> type(result)",
    ),
    verify: Some(|&Verifier { ir, .. }, op| {
        let suits = AtomicKind::of(ir, op, "kind").is_some_and(|kind| kind.suits(ir, ir.result_type(op)));
        require!(ir, op, suits, "has a kind that does not suit '{}'", ir.show(ir.result_type(op)));
        check_subscripts(ir, op, "memref", "indices")
    }),
    ..STORE
};

const GENERIC_ATOMIC: Form = Form {
    results: &[one("result", &NUMBER)],
    attributes: &[],
    regions: 1,
    syntax: Syntax::Custom(parse_generic_atomic, |printer, op| {
        let ir = printer.ir;
        let operands = ir.operands(op);
        printer
            .text(" ")
            .value(operands[0])
            .text("[")
            .values(&operands[1..])
            .text("] : ")
            .type_of(operands[0]);
        printer.text(" ").region(ir.regions(op)[0], true).other_attributes(op, &[]);
    }),
    verify: Some(|&Verifier { ir, .. }, op| {
        check_subscripts(ir, op, "memref", "indices")?;
        check_body(ir, op, 0, &[ir.result_type(op)], "memref.atomic_yield", &[ir.result_type(op)])
    }),
    ..LOAD
};

/// Checks that a group of operands has an extent for each `?` of the result.
pub(crate) fn check_dynamic_sizes(ir: &Ir, op: Op, group: &str) -> Checked {
    let expected = result_shape(ir, op).iter().filter(|&&extent| extent == DYNAMIC).count();
    let is_enough = ir.operand_group(op, group).len() == expected;
    require!(ir, op, is_enough, "dimension operand count does not equal memref dynamic dimension count");
    Ok(())
}

pub fn global_type(ir: &Ir, global: Op) -> Option<Type> {
    ir.as_type(ir.attr(global, TYPE)?)
}

/// `"private" constant @name : type = dense<...>`.
fn parse_global(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    if parser.peek() == b'"' {
        let visibility = parser.string()?;
        let visibility = parser.ir.string_attr(&*visibility);
        state.set_attr(parser.ir, VISIBILITY, visibility);
    }
    parse_flag(parser, state, CONSTANT, CONSTANT);
    parser.symbol_name(state)?;
    parser.expect(b':')?;
    let ty = parse_type_among(parser, &MEMREF)?;
    let type_attr = parser.ir.type_attr(ty);
    state.set_attr(parser.ir, TYPE, type_attr);
    if parser.eat(b'=') {
        let shape = Some(shape_of(parser.ir, ty).into());
        let tensor = TypeData::Tensor { shape, element: parser.ir.element_or_self(ty), encoding: None };
        let tensor = parser.ir.make_type(tensor);
        let value = if parser.eat_word("uninitialized") {
            Attr::UNIT
        } else {
            parser.attribute_of_type(Some(tensor))?
        };
        state.set_attr(parser.ir, INITIAL_VALUE, value);
    }
    parser.optional_attributes(state)
}

fn print_global(printer: &mut Printer<'_>, op: Op) {
    let ir = printer.ir;
    if let Some(visibility) = ir.attr(op, VISIBILITY) {
        printer.text(" ").attribute(visibility);
    }
    print_flag(printer, op, " constant", CONSTANT);
    print_attribute_of(printer.symbol_name(op).text(" : "), op, TYPE);
    match ir.attr(op, INITIAL_VALUE) {
        Some(Attr::UNIT) => printer.text(" = uninitialized"),
        Some(value) => printer.text(" = ").untyped_attribute(value),
        None => printer,
    };
    printer.other_attributes(op, &[SYMBOL_NAME, VISIBILITY, TYPE, INITIAL_VALUE, CONSTANT]);
}

fn verify_global(&Verifier { ir, .. }: &Verifier<'_>, op: Op) -> Checked {
    let ty = global_type(ir, op).filter(|&ty| ir.as_memref(ty).is_some() && ir.element_count(ty).is_some());
    let Some(ty) = ty else { return Err(ir.op_error(op, "type should be static shaped memref")) };
    let given = ir.attr(op, INITIAL_VALUE).and_then(|value| ir.attr_type(value));
    let is_alike = given.is_none_or(|given| ir.as_shaped(given) == ir.as_shaped(ty));
    require!(
        ir,
        op,
        is_alike,
        "initial value expected to have the shape and element type of '{}'",
        ir.show(ty)
    );
    Ok(())
}

/// `%memref[%indices] : type { update }`.
fn parse_generic_atomic(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let memref = parser.operand()?;
    parse_indices(parser, state, b"[]")?;
    let ty = parser.colon_type()?;
    state.operands.insert(0, parser.resolve(memref, ty)?);
    state.result_types.push(parser.ir.element_or_self(ty));
    parse_region(parser, state)?;
    parser.optional_attributes(state)
}
