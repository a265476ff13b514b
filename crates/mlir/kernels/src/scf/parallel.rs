//! The loops whose turns may run in any order.

use crate::prelude::*;

rows! { "scf":
    PARALLEL => "parallel";
    REDUCE => "reduce";
    Form { verify: Some(|verifier, op| check_parent(verifier.ir, op, &["scf.reduce"])), ..YIELD_ONE } => "reduce.return";
    FORALL => "forall";
    IN_PARALLEL => "forall.in_parallel";
}

const BOUNDS: [&str; 3] = ["lowerBound", "upperBound", "step"];

const PARALLEL: Form = Form {
    operands: &[
        variadic(BOUNDS[0], &INDEX),
        variadic(BOUNDS[1], &INDEX),
        variadic(BOUNDS[2], &INDEX),
        variadic("initVals", &ANYTHING),
    ],
    syntax: Syntax::Custom(parse_parallel, print_parallel),
    verify: Some(|&Verifier { ir, .. }, op| {
        let counts = BOUNDS.map(|name| ir.operand_group(op, name).len());
        require!(ir, op, counts == [counts[0]; 3], "expects as many bounds as steps");
        let results = result_types(ir, op);
        check_passed(ir, op, ir.operand_group(op, "initVals"), &results)?;
        check_body(ir, op, 0, &vec![Type::INDEX; counts[0]], "scf.reduce", &results)
    }),
    ..super::STRUCTURED
};

const REDUCE: Form = Form {
    regions: Form::ANY_REGIONS,
    syntax: Syntax::Custom(parse_reduce, |printer, op| {
        let ir = printer.ir;
        if let values @ [_, ..] = ir.operands(op) {
            printer.text("(").values(values).text(" : ").types_of(values).text(")");
        }
        printer.text(" ").list(ir.regions(op), |printer, &region| printer.region(region, true));
        printer.other_attributes(op, &[]);
    }),
    verify: Some(|&Verifier { ir, .. }, op| {
        check_parent(ir, op, &["scf.parallel"])?;
        require!(ir, op, ir.regions(op).len() == ir.operands(op).len(), "expects a region for each operand");
        let mut types = types_of(ir, ir.operands(op)).into_iter().enumerate();
        types.try_for_each(|(index, ty)| check_body(ir, op, index, &[ty, ty], "scf.reduce.return", &[ty]))
    }),
    ..YIELD
};

/// The starts, the ends and the steps of a `scf.forall`.
pub const FORALL_BOUNDS: [MixedList; 3] = [
    MixedList { operands: "dynamicLowerBound", constants: "staticLowerBound" },
    MixedList { operands: "dynamicUpperBound", constants: "staticUpperBound" },
    MixedList { operands: "dynamicStep", constants: "staticStep" },
];

const FORALL: Form = Form {
    operands: &[
        variadic(FORALL_BOUNDS[0].operands, &INDEX),
        variadic(FORALL_BOUNDS[1].operands, &INDEX),
        variadic(FORALL_BOUNDS[2].operands, &INDEX),
        variadic("outputs", &ANYTHING),
    ],
    attributes: &[
        attr(FORALL_BOUNDS[0].constants, &I64_ARRAY),
        attr(FORALL_BOUNDS[1].constants, &I64_ARRAY),
        attr(FORALL_BOUNDS[2].constants, &I64_ARRAY),
        optional_attr("mapping", &ANY_ATTR),
    ],
    syntax: Syntax::Custom(parse_forall, print_forall),
    verify: Some(|&Verifier { ir, .. }, op| {
        let rank = ir.integers_of(op, FORALL_BOUNDS[0].constants).len();
        for list in FORALL_BOUNDS {
            let length = check_mixed(ir, op, list)?.len();
            require!(ir, op, length == rank, "expects as many bounds as steps");
        }
        let results = result_types(ir, op);
        check_passed(ir, op, ir.operand_group(op, "outputs"), &results)?;
        check_block(ir, op, 0, &[vec![Type::INDEX; rank], results].concat(), "scf.forall.in_parallel")
            .map(drop)
    }),
    ..super::STRUCTURED
};

const IN_PARALLEL: Form = Form {
    regions: 1,
    traits: Traits::TERMINATOR.and(Traits::NO_TERMINATOR),
    syntax: Syntax::Custom(
        |parser, state| {
            parse_region(parser, state)?;
            last_block(parser.ir, state.regions[0]);
            parser.optional_attributes(state)
        },
        |printer, op| {
            let body = printer.ir.regions(op)[0];
            printer.text(" ").region(body, false).other_attributes(op, &[]);
        },
    ),
    verify: Some(|verifier, op| check_parent(verifier.ir, op, &["scf.forall"])),
    ..Form::EMPTY
};

/// What stands before each list of bounds.
fn expect_lead(parser: &mut Parser<'_>, list: usize) -> Parsed {
    if list == 0 { parser.expect(b'=') } else { parser.expect_word(LEADS[list]) }
}

const LEADS: [&str; 3] = ["=", "to", "step"];

/// `(%i) = (%from) to (%to) step (%step) init (%first) -> type { body }`.
fn parse_parallel(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let counters = parse_counters(parser)?;
    let mut segments = Vec::new();
    for list in 0..LEADS.len() {
        expect_lead(parser, list)?;
        segments.push(parse_indices(parser, state, b"()")?);
    }
    let start = parser.offset();
    let firsts = if parser.eat_word("init") { parser.list(b"()", Parser::operand)? } else { Vec::new() };
    parse_arrow_types(parser, state)?;
    parser.resolve_all(state, &firsts, &state.result_types.clone(), start)?;
    state.set_segments(parser.ir, segments.into_iter().chain([firsts.len()]));
    parse_body(parser, state, &counters, "scf.reduce")?;
    parser.optional_attributes(state)
}

fn print_parallel(printer: &mut Printer<'_>, op: Op) {
    let ir = printer.ir;
    printer.text(" (").values(body_arguments(ir, op)).text(")");
    for (lead, group) in LEADS.into_iter().zip(BOUNDS).chain([("init", "initVals")]) {
        if let values @ [_, ..] = ir.operand_group(op, group) {
            printer.text(" ").text(lead).text(" (").values(values).text(")");
        }
    }
    print_arrow_types(printer, op);
    printer.text(" ").region(ir.regions(op)[0], false).other_attributes(op, &[SEGMENT_SIZES]);
}

/// `(%a, %b : types) { combine a }, { combine b }`.
fn parse_reduce(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    if parser.eat(b'(') {
        parse_typed_operands(parser, state)?;
        parser.expect(b')')?;
        parser.separated(|parser| parse_region(parser, state))?;
    }
    parser.optional_attributes(state)
}

/// `(%i) in (4) shared_outs(%a = %first) -> (type) { body }`, or with the bounds of a `scf.parallel`.
fn parse_forall(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let counters = parse_counters(parser)?;
    let is_normalized = parser.eat_word("in");
    let mut segments = Vec::new();
    for (list, names) in FORALL_BOUNDS.into_iter().enumerate() {
        let (operands, constants) = match (is_normalized, list) {
            (true, 1) => parser.mixed_list(b"()")?,
            (true, _) => {
                let implied = vec![i64::from(list > 0); counters.len()];
                (Vec::new(), parser.ir.dense_array_attr(Type::I64, implied))
            }
            (false, _) => expect_lead(parser, list).and_then(|()| parser.mixed_list(b"()"))?,
        };
        segments.push(add_operands(parser, state, &operands, Type::INDEX)?);
        state.set_attr(parser.ir, names.constants, constants);
    }
    let outputs = Carried::parse_after(parser, state, "shared_outs")?.resolve_as_results(parser, state)?;
    state.set_segments(parser.ir, segments.into_iter().chain([outputs.len()]));
    parse_body(parser, state, &[counters, outputs].concat(), "scf.forall.in_parallel")?;
    parser.optional_attributes(state)
}

fn print_forall(printer: &mut Printer<'_>, op: Op) {
    let ir = printer.ir;
    let lists =
        FORALL_BOUNDS.map(|list| (ir.operand_group(op, list.operands), ir.integers_of(op, list.constants)));
    printer.text(" (").values(&body_arguments(ir, op)[..lists[0].1.len()]).text(")");
    let is_normalized = lists[0].1.iter().all(|&from| from == 0) && lists[2].1.iter().all(|&step| step == 1);
    let shown = if is_normalized { vec![("in", &lists[1])] } else { LEADS.into_iter().zip(&lists).collect() };
    for (lead, (operands, constants)) in shown {
        printer.text(" ").text(lead).text(" (").mixed_list(operands, constants).text(")");
    }
    print_carried(printer, op, "shared_outs", ir.operand_group(op, "outputs"));
    print_bracketed_types(printer, op);
    print_body(printer.text(" "), op, 0);
    printer.other_attributes(op, &[&FORALL_BOUNDS.map(|list| list.constants)[..], &[SEGMENT_SIZES]].concat());
}
