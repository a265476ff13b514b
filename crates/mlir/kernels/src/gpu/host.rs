//! What the host does: it launches kernels, and manages the device's memory.

use spiracle_ir::ValueSpec;

use super::functions::{WORKGROUP_COUNT, check_attributions, parse_attributions, print_attributions};
use crate::prelude::*;

const KERNEL: &str = "kernel";
const HOST_SHARED: &str = "hostShared";
const SHARED_SIZE: &str = "dynamic_shared_memory_size";
/// The optional names of a `gpu.launch`.
const NAMES: [&str; 2] = ["module", "function"];

rows! { "gpu":
    LAUNCH_FUNCTION => "launch_func";
    LAUNCH => "launch";
    Form { traits: Traits::TERMINATOR.and(Traits::PURE), ..Form::EMPTY } => "terminator";
    WAIT => "wait";
    ALLOCATE => "alloc";
    Form { operands: &[WAITS_FOR, one("memref", &MEMREF)], ..TRANSFER } => "dealloc";
    TRANSFER => "memcpy", "memset";
    REGISTER => "host_register", "host_unregister";
    SET_DEVICE => "set_default_device";
}

const WAITS_FOR: ValueSpec = variadic("asyncDependencies", &ANYTHING);
const TOKEN: ValueSpec = optional("asyncToken", &ANYTHING);

/// The operands of a launch: what it waits for, the extents of its grid, block and cluster, and then `$more`.
macro_rules! launch_operands {
    ($($more:expr),*) => {
        &[
            WAITS_FOR,
            one("gridSizeX", &COUNTER), one("gridSizeY", &COUNTER), one("gridSizeZ", &COUNTER),
            one("blockSizeX", &COUNTER), one("blockSizeY", &COUNTER), one("blockSizeZ", &COUNTER),
            optional("clusterSizeX", &COUNTER), optional("clusterSizeY", &COUNTER), optional("clusterSizeZ", &COUNTER),
            optional("dynamicSharedMemorySize", &I32),
            $($more),*
        ]
    };
}

const LAUNCH_FUNCTION: Form = Form {
    operands: launch_operands!(variadic("kernelOperands", &ANYTHING), optional("asyncObject", &ANYTHING)),
    results: &[TOKEN],
    attributes: &[attr(KERNEL, &ANY_ATTR)],
    syntax: Syntax::Custom(parse_launch_function, print_launch_function),
    verify: Some(verify_launch_function),
    ..Form::EMPTY
};

const LAUNCH: Form = Form {
    operands: launch_operands!(),
    results: &[TOKEN],
    attributes: &[optional_attr(NAMES[0], &SYMBOL), optional_attr(NAMES[1], &SYMBOL)],
    regions: 1,
    syntax: Syntax::Custom(parse_launch, print_launch),
    verify: Some(|&Verifier { ir, .. }, op| {
        check_cluster(ir, op)?;
        check_attributions(ir, op, 2 * extents(ir, op).len())
    }),
    ..Form::EMPTY
};

const WAIT: Form = Form {
    operands: &[WAITS_FOR],
    results: &[TOKEN],
    syntax: Syntax::Custom(
        |parser, state| parse_waiting(parser, state).and_then(|_| parser.optional_attributes(state)),
        |printer, op| _ = print_waiting(printer, op).other_attributes(op, &[]),
    ),
    ..Form::EMPTY
};

const ALLOCATE: Form = Form {
    operands: &[WAITS_FOR, variadic("dynamicSizes", &INDEX), variadic("symbolOperands", &INDEX)],
    results: &[one("memref", &MEMREF), TOKEN],
    attributes: &[optional_attr(HOST_SHARED, &UNIT)],
    syntax: Syntax::Custom(parse_allocate, |printer, op| {
        let ir = printer.ir;
        print_flag(print_waiting(printer, op), op, " host_shared", HOST_SHARED);
        let [sizes, symbols] = ["dynamicSizes", "symbolOperands"].map(|group| ir.operand_group(op, group));
        print_dims_and_symbols(printer.text(" "), sizes, symbols);
        printer.other_attributes(op, &[HOST_SHARED, SEGMENT_SIZES]).text(" : ").ty(ir.result_type(op));
    }),
    verify: Some(|verifier, op| crate::memref::check_dynamic_sizes(verifier.ir, op, "dynamicSizes")),
    name_result: Some(|ir, op, name| {
        name.push_str(if ir.results(op).len() > 1 { "memref,asyncToken" } else { "memref" })
    }),
    ..Form::EMPTY
};

const TRANSFER: Form = Form {
    operands: &[WAITS_FOR, one("dst", &MEMREF), one("src", &ANYTHING)],
    syntax: Syntax::Custom(
        |parser, state| {
            parse_waiting(parser, state)?;
            parse_typed_operands(parser, state)?;
            parser.optional_attributes(state)
        },
        |printer, op| {
            let ir = printer.ir;
            let own = &ir.operands(op)[ir.operand_group(op, WAITS_FOR.name).len()..];
            print_waiting(printer, op)
                .text(" ")
                .values(own)
                .text(" : ")
                .types_of(own)
                .other_attributes(op, &[]);
        },
    ),
    ..WAIT
};

const REGISTER: Form = Form {
    operands: &[one("value", &ANY_MEMREF)],
    syntax: Syntax::Template("$value$attrs : type(value)"),
    ..Form::EMPTY
};

const SET_DEVICE: Form =
    Form { operands: &[one("devIndex", &I32)], syntax: Syntax::Template("$attrs $devIndex"), ..Form::EMPTY };

/// `async [%tokens]`, of which both parts are optional. Returns how many tokens there are.
fn parse_waiting(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed<usize> {
    let token = parser.ir.make_type(TypeData::Opaque("!gpu.async.token".into()));
    state.result_types.extend(parser.eat_word("async").then_some(token));
    let tokens = if parser.peek() == b'[' { parser.list(b"[]", Parser::operand)? } else { Vec::new() };
    add_operands(parser, state, &tokens, token)
}

fn print_waiting<'p, 'a>(printer: &'p mut Printer<'a>, op: Op) -> &'p mut Printer<'a> {
    let ir = printer.ir;
    let is_async = ir.def(op).is_some_and(|def| ir.results(op).len() == def.form.results.len());
    match (is_async, ir.operand_group(op, WAITS_FOR.name)) {
        (false, []) => printer.text(" "),
        (true, []) => printer.text(" async"),
        (_, tokens) => printer.text(if is_async { " async [" } else { " [" }).values(tokens).text("]"),
    }
}

fn parse_allocate(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let tokens = parse_waiting(parser, state)?;
    parse_flag(parser, state, "host_shared", HOST_SHARED);
    let segments = [tokens, parse_indices(parser, state, b"()")?, parse_symbols(parser, state)?];
    state.set_segments(parser.ir, segments);
    parser.optional_attributes(state)?;
    state.result_types.insert(0, parser.colon_type()?);
    Ok(())
}

/// The keywords of a launch's extents, in the order of the text, and where each is among the operands.
const LEVELS: [(&str, usize); 3] = [("clusters", 6), ("blocks", 0), ("threads", 3)];

/// Those of the grid, the block, and the cluster if there is one.
fn extents(ir: &Ir, op: Op) -> &[Value] {
    let first = ir.operand_group(op, WAITS_FOR.name).len();
    &ir.operands(op)[first..][..6 + 3 * ir.operand_group(op, "clusterSizeX").len()]
}

fn check_cluster(ir: &Ir, op: Op) -> Checked {
    let given =
        ["clusterSizeX", "clusterSizeY", "clusterSizeZ"].map(|group| ir.operand_group(op, group).len());
    require!(ir, op, given == [given[0]; 3], "cluster size must be all present or all absent");
    Ok(())
}

/// Reads each level with `level`, which gives three things. Returns them in the order of the operands.
fn parse_levels<'a, T>(
    parser: &mut Parser<'a>,
    mut level: impl FnMut(&mut Parser<'a>) -> Parsed<Vec<T>>,
) -> Parsed<Vec<T>> {
    let mut all = Vec::new();
    let has_clusters = parser.peek_word() == LEVELS[0].0;
    for &(keyword, _) in if has_clusters { &LEVELS[..] } else { &LEVELS[1..] } {
        let start = parser.offset();
        parser.expect_word(keyword)?;
        all.extend(level(parser)?);
        if all.len() % 3 != 0 || all.is_empty() {
            return Err(parser.op_error(start, "expected 3 operands"));
        }
    }
    let clusters = all.len().saturating_sub(6);
    all.rotate_left(clusters);
    Ok(all)
}

/// Reads the size of shared memory if it is there, and returns the segments up to it.
fn parse_shared_size(parser: &mut Parser<'_>, state: &mut OpState, tokens: usize) -> Parsed<Vec<usize>> {
    let has_clusters = state.operands.len() - tokens > 6;
    let is_there = parser.eat_word(SHARED_SIZE);
    if is_there {
        parse_operand(parser, state, Type::I32)?;
    }
    Ok([&[tokens][..], &[1; 6], &[has_clusters.into(); 3], &[is_there.into()]].concat())
}

fn print_shared_size(printer: &mut Printer<'_>, op: Op) {
    for &size in printer.ir.operand_group(op, "dynamicSharedMemorySize") {
        printer.text(" ").text(SHARED_SIZE).text(" ").value(size);
    }
}

/// `%value : type`.
fn parse_typed_operand(parser: &mut Parser<'_>) -> Parsed<Value> {
    let operand = parser.operand()?;
    let ty = parser.colon_type()?;
    parser.resolve(operand, ty)
}

/// `<%stream : type> @module::@kernel blocks in (%x, %y, %z) threads in (%x, %y, %z) args(%a : type)`.
fn parse_launch_function(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let tokens = parse_waiting(parser, state)?;
    let stream = if parser.peek() == b'<' { parser.list(b"<>", parse_typed_operand)? } else { Vec::new() };
    parse_attribute_into(parser, state, KERNEL)?;
    let extents = parse_levels(parser, |parser| {
        parser.expect_word("in")?;
        parser.list(b"()", Parser::operand)
    })?;
    let ty = if parser.eat(b':') { parser.ty()? } else { Type::INDEX };
    add_operands(parser, state, &extents, ty)?;
    let segments = parse_shared_size(parser, state, tokens)?;
    let arguments =
        if parser.eat_word("args") { parser.list(b"()", parse_typed_operand)? } else { Vec::new() };
    state.set_segments(parser.ir, segments.into_iter().chain([arguments.len(), stream.len()]));
    state.operands.extend(arguments.into_iter().chain(stream));
    parser.optional_attributes(state)
}

fn print_launch_function(printer: &mut Printer<'_>, op: Op) {
    let ir = printer.ir;
    let typed = |printer: &mut Printer<'_>, group| {
        printer.list(ir.operand_group(op, group), |printer, &value| {
            printer.value(value).text(" : ").type_of(value)
        });
    };
    print_waiting(printer, op);
    if !ir.operand_group(op, "asyncObject").is_empty() {
        typed(printer.text("<"), "asyncObject");
        printer.text(">");
    }
    print_attribute_of(printer.text(" "), op, KERNEL);
    let extents = extents(ir, op);
    for (keyword, first) in LEVELS.into_iter().filter(|level| level.1 < extents.len()) {
        printer.text(" ").text(keyword).text(" in (").values(&extents[first..first + 3]).text(")");
    }
    printer.text(" ");
    if ir.type_of(extents[0]) != Type::INDEX {
        printer.text(": ").type_of(extents[0]);
    }
    print_shared_size(printer, op);
    printer.text(" ");
    if !ir.operand_group(op, "kernelOperands").is_empty() {
        typed(printer.text("args("), "kernelOperands");
        printer.text(")");
    }
    printer.other_attributes(op, &[KERNEL, SEGMENT_SIZES]);
}

fn verify_launch_function(&Verifier { ir, symbols, .. }: &Verifier<'_>, op: Op) -> Checked {
    check_cluster(ir, op)?;
    let path = ir.attr(op, KERNEL).map(|kernel| ir.attr_data(kernel));
    let Some(AttrData::NestedSymbol(path)) = path else {
        return Err(ir.op_error(op, "expected a kernel of the form '@module::@function'"));
    };
    let Some(module) = symbols.get(path[0]) else {
        return Err(ir.op_error(op, format_args!("kernel container '{}' is undefined", ir.text(path[0]))));
    };
    if ir.op_name(module) != "gpu.module" {
        return Ok(());
    }
    let kernel = ir.children(module).find(|&child| ir.symbol_name(child) == Some(path[1]));
    let Some(kernel) = kernel.filter(|&kernel| super::is_kernel(ir, kernel)) else {
        return Err(ir.op_error(op, format_args!("kernel function '{}' is undefined", ir.text(path[1]))));
    };
    match ir.signature(kernel).filter(|_| ir.op_name(kernel) == "gpu.func") {
        Some((inputs, _)) => check_passed(ir, op, ir.operand_group(op, "kernelOperands"), inputs),
        None => Ok(()),
    }
}

/// Where the ids and the sizes of a level are among the arguments of a `gpu.launch`. Those are, in threes: the
/// ids of the block and the thread, their sizes, and then the cluster's ids and its sizes.
fn launch_arguments(first_extent: usize) -> [usize; 2] {
    if first_extent < 6 { [first_extent, 6 + first_extent] } else { [12, 15] }
}

/// `blocks(%x, %y, %z) in (%sx = %a, %sy = %b, %sz = %c) threads(...) in (...) { body }`.
fn parse_launch(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let tokens = parse_waiting(parser, state)?;
    let dimensions = parse_levels(parser, |parser| {
        let ids = parse_counters(parser)?;
        parser.expect_word("in")?;
        let sizes = parser.list(b"()", |parser| {
            let size = parser.untyped_argument(Type::INDEX)?;
            parser.expect(b'=')?;
            Ok((size, parser.operand()?))
        })?;
        Ok(ids.into_iter().zip(sizes).collect())
    })?;
    let mut arguments = Vec::new();
    for levels in dimensions.chunks(6) {
        arguments.extend(levels.iter().map(|&(id, _)| id).chain(levels.iter().map(|&(_, (size, _))| size)));
    }
    let extents: Vec<Use> = dimensions.iter().map(|&(_, (_, extent))| extent).collect();
    add_operands(parser, state, &extents, Type::INDEX)?;
    let segments = parse_shared_size(parser, state, tokens)?;
    state.set_segments(parser.ir, segments);
    for name in NAMES {
        if parser.eat_word(name) {
            parser.list(b"()", |parser| parse_attribute_into(parser, state, name))?;
        }
    }
    parse_attributions(parser, state, &mut arguments)?;
    state.regions.push(parser.region(state.kind, &arguments)?);
    parser.optional_attributes(state)
}

fn print_launch(printer: &mut Printer<'_>, op: Op) {
    let ir = printer.ir;
    if ir.results(op).len() > 0 {
        print_waiting(printer, op);
    }
    let extents = extents(ir, op);
    let arguments = body_arguments(ir, op);
    for (keyword, first) in LEVELS.into_iter().filter(|level| level.1 < extents.len()) {
        let [ids, sizes] = launch_arguments(first).map(|at| &arguments[at..at + 3]);
        printer.text(" ").text(keyword).text("(").values(ids).text(") in (");
        let pairs = sizes.iter().zip(&extents[first..]);
        printer
            .list(pairs, |printer, (&size, &extent)| printer.value(size).text(" = ").value(extent))
            .text(")");
    }
    print_shared_size(printer, op);
    for name in NAMES {
        if let Some(symbol) = ir.attr(op, name) {
            printer.text(" ").text(name).text("(").attribute(symbol).text(")");
        }
    }
    print_attributions(printer, op, 2 * extents.len());
    printer.text(" ").region(ir.regions(op)[0], false);
    printer.other_attributes(op, &[NAMES[0], NAMES[1], WORKGROUP_COUNT, SEGMENT_SIZES]);
}
