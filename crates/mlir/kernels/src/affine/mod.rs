//! `affine`: subscripts that are affine in their inputs. Its control flow has a file of its own.

mod flow;

pub use flow::{BOUNDS, Bounds, parallel_bounds};
use spiracle_ir::{AffineMap, OpDef};

use crate::prelude::*;

pub(crate) const FAMILIES: &[&[OpDef]] = &[ROWS, flow::ROWS];

pub const MAP_NAME: &str = "map";
pub const BASIS: MixedList = MixedList { operands: "dynamic_basis", constants: "static_basis" };
const DISJOINT: &str = "disjoint";

rows! { "affine":
    APPLY => "apply";
    EXTREME => "min", "max";
    LOAD => "load", "vector_load";
    STORE => "store", "vector_store";
    DELINEARIZE => "delinearize_index";
    LINEARIZE => "linearize_index";
}

const EXTREME: Form = Form {
    operands: &[variadic("mapOperands", &INDEX)],
    results: &[one("result", &INDEX)],
    attributes: &[attr(MAP_NAME, &MAP)],
    syntax: Syntax::Custom(
        |parser, state| {
            parse_application(parser, state, MAP_NAME)?;
            state.result_types.push(Type::INDEX);
            parser.optional_attributes(state)
        },
        |printer, op| {
            let operands = printer.ir.operands(op);
            print_application(printer.text(" "), op, MAP_NAME, operands);
            printer.other_attributes(op, &[MAP_NAME]);
        },
    ),
    verify: Some(|&Verifier { ir, .. }, op| {
        let map = check_map(ir, op, MAP_NAME, ir.operands(op).len())?;
        require!(ir, op, !map.results.is_empty(), "affine map expect at least one result");
        Ok(())
    }),
    ..PURE
};

const APPLY: Form = Form {
    verify: Some(|&Verifier { ir, .. }, op| {
        let map = check_map(ir, op, MAP_NAME, ir.operands(op).len())?;
        require!(ir, op, map.results.len() == 1, "mapping must produce one value");
        Ok(())
    }),
    ..EXTREME
};

const LOAD: Form = Form {
    operands: &[one("memref", &MEMREF), variadic("indices", &INDEX)],
    results: &[one("result", &ANYTHING)],
    attributes: &[attr(MAP_NAME, &MAP)],
    syntax: Syntax::Custom(
        |parser, state| parse_access(parser, state).map(|ty| state.result_types.push(ty)),
        |printer, op| print_access(printer, op, printer.ir.result_type(op)),
    ),
    verify: Some(|&Verifier { ir, .. }, op| check_access(ir, op, ir.result_type(op))),
    ..Form::EMPTY
};

const STORE: Form = Form {
    operands: &[one("value", &ANYTHING), one("memref", &MEMREF), variadic("indices", &INDEX)],
    results: &[],
    syntax: Syntax::Custom(
        |parser, state| {
            let value = parser.operand()?;
            parser.expect(b',')?;
            let ty = parse_access(parser, state)?;
            state.operands.insert(0, parser.resolve(value, ty)?);
            Ok(())
        },
        |printer, op| {
            let ir = printer.ir;
            print_access(printer.text(" ").value(ir.operands(op)[0]).text(","), op, ir.operand_type(op, 0));
        },
    ),
    verify: Some(|&Verifier { ir, .. }, op| check_access(ir, op, ir.operand_type(op, 0))),
    ..LOAD
};

const DELINEARIZE: Form = Form {
    operands: &[one("linear_index", &INDEX), variadic(BASIS.operands, &INDEX)],
    results: &[variadic("multi_index", &INDEX)],
    attributes: &[attr(BASIS.constants, &I64_ARRAY)],
    syntax: Syntax::Custom(
        |parser, state| {
            parse_operand(parser, state, Type::INDEX)?;
            parse_basis(parser, state, "into").map(drop)
        },
        |printer, op| {
            let index = printer.ir.operands(op)[0];
            print_basis(printer.text(" ").value(index), op, "into");
        },
    ),
    verify: Some(|&Verifier { ir, .. }, op| check_basis(ir, op, ir.results(op).len())),
    ..PURE
};

const LINEARIZE: Form = Form {
    operands: &[variadic("multi_index", &INDEX), variadic(BASIS.operands, &INDEX)],
    results: &[one("linear_index", &INDEX)],
    attributes: &[attr(BASIS.constants, &I64_ARRAY), optional_attr(DISJOINT, &ANY_ATTR)],
    syntax: Syntax::Custom(
        |parser, state| {
            parse_flag(parser, state, DISJOINT, DISJOINT);
            let segments = [parse_indices(parser, state, b"[]")?, parse_basis(parser, state, "by")?];
            state.set_segments(parser.ir, segments);
            Ok(())
        },
        |printer, op| {
            let indices = printer.ir.operand_group(op, "multi_index");
            print_flag(printer, op, " disjoint", DISJOINT);
            print_basis(printer.text(" [").values(indices).text("]"), op, "by");
        },
    ),
    verify: Some(|&Verifier { ir, .. }, op| check_basis(ir, op, ir.operand_group(op, "multi_index").len())),
    ..PURE
};

/// The map of an attribute that is a map or a set.
pub fn map_in(ir: &Ir, attr: Attr) -> Option<&AffineMap> {
    ir.as_affine_map(attr).or_else(|| Some(&ir.as_affine_set(attr)?.map))
}

/// `#map(%dims)[%symbols]`, or the same with a set. Returns how many operands that is.
fn parse_application(parser: &mut Parser<'_>, state: &mut OpState, name: &str) -> Parsed<usize> {
    let start = parser.offset();
    let attr = parse_attribute_into(parser, state, name)?;
    let (dims, symbols) = (parse_indices(parser, state, b"()")?, parse_symbols(parser, state)?);
    match map_in(parser.ir, attr) {
        Some(map) if map.dims as usize == dims && map.symbols as usize == symbols => Ok(dims + symbols),
        Some(_) => Err(parser.op_error(start, "dimension or symbol index mismatch")),
        None => Err(parser.op_error(start, "invalid kind of attribute specified")),
    }
}

fn print_application(printer: &mut Printer<'_>, op: Op, name: &str, operands: &[Value]) {
    let map = printer.ir.attr(op, name).and_then(|attr| map_in(printer.ir, attr));
    let (dims, symbols) = operands.split_at(map.map_or(0, |map| map.dims as usize));
    print_dims_and_symbols(print_attribute_of(printer, op, name), dims, symbols);
}

/// Checks that the map or set `name` has so many inputs.
fn check_map<'a>(ir: &'a Ir, op: Op, name: &str, inputs: usize) -> Checked<&'a AffineMap> {
    let map = ir.attr(op, name).and_then(|attr| map_in(ir, attr)).filter(|map| map.inputs() == inputs);
    map.ok_or_else(|| ir.op_error(op, "operand count and affine map dimension and symbol count must match"))
}

fn is_of_vectors(name: &str) -> bool {
    name.starts_with("affine.vector_")
}

/// `%memref[%i + 1] : memref type, vector type`. Returns the type that is loaded or stored.
fn parse_access(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed<Type> {
    let memref = parser.operand()?;
    let (map, indices) = parser.affine_subscripts(b"[]")?;
    let map = parser.ir.affine_map_attr(map);
    state.set_attr(parser.ir, MAP_NAME, map);
    parser.optional_attributes(state)?;
    parser.expect(b':')?;
    let ty = parse_type_among(parser, &MEMREF)?;
    add_operands(parser, state, &[memref], ty)?;
    add_operands(parser, state, &indices, Type::INDEX)?;
    if !is_of_vectors(parser.ir.kind_name(state.kind)) {
        return Ok(parser.ir.element_or_self(ty));
    }
    parser.expect(b',')?;
    parse_type_among(parser, &VECTOR)
}

fn print_access(printer: &mut Printer<'_>, op: Op, accessed: Type) {
    let ir = printer.ir;
    let memref = ir.operand_group(op, "memref")[0];
    printer.text(" ").value(memref).text("[");
    if let Some(map) = ir.affine_map_of(op, MAP_NAME) {
        printer.affine_subscripts(map, &map.results, ir.operand_group(op, "indices"));
    }
    printer.text("]").other_attributes(op, &[MAP_NAME]).text(" : ").type_of(memref);
    if is_of_vectors(ir.op_name(op)) {
        printer.text(", ").ty(accessed);
    }
}

fn check_access(ir: &Ir, op: Op, accessed: Type) -> Checked {
    let memref = ir.type_of(ir.operand_group(op, "memref")[0]);
    let map = check_map(ir, op, MAP_NAME, ir.operand_group(op, "indices").len())?;
    require!(
        ir,
        op,
        map.results.len() == shape_of(ir, memref).len(),
        "affine map num results must equal memref rank"
    );
    let element = match is_of_vectors(ir.op_name(op)) {
        true => element_of(ir, accessed).filter(|_| is_vector(ir, accessed)),
        false => Some(accessed),
    };
    require!(ir, op, element == element_of(ir, memref), "value type must match element type of memref");
    Ok(())
}

/// `keyword (%n, 4) : types`. Returns how many of the extents are operands.
fn parse_basis(parser: &mut Parser<'_>, state: &mut OpState, keyword: &str) -> Parsed<usize> {
    parser.expect_word(keyword)?;
    let (operands, constants) = parser.mixed_list(b"()")?;
    state.set_attr(parser.ir, BASIS.constants, constants);
    parser.optional_attributes(state)?;
    parser.expect(b':')?;
    state.result_types.extend(parser.types()?);
    add_operands(parser, state, &operands, Type::INDEX)
}

fn print_basis(printer: &mut Printer<'_>, op: Op, keyword: &str) {
    let ir = printer.ir;
    printer.text(" ").text(keyword).text(" (");
    printer.mixed_list(ir.operand_group(op, BASIS.operands), &ir.integers_of(op, BASIS.constants)).text(")");
    printer
        .other_attributes(op, &[BASIS.constants, DISJOINT, SEGMENT_SIZES])
        .text(" : ")
        .types(&result_types(ir, op));
}

/// The extent of the outermost index may be left out.
fn check_basis(ir: &Ir, op: Op, indices: usize) -> Checked {
    let basis = check_mixed(ir, op, BASIS)?;
    let is_complete = indices > 0 && (indices == basis.len() || indices == basis.len() + 1);
    require!(ir, op, is_complete, "should have a basis element for each index except possibly the first");
    let are_positive = basis.iter().all(|&extent| extent > 0 || extent == DYNAMIC);
    require!(ir, op, are_positive, "no basis element may be statically non-positive");
    Ok(())
}
