//! Structured control flow: selections and loops as regions, and as marks on plain blocks.

use spiracle_ir::{AttrSpec, Block, Enum, Successors};

use super::prelude::*;

rows! {
    SELECTION => mlir.selection @ Selection;
    LOOP => mlir.loop @ Loop;
    MERGE => mlir.merge @ Merge;
    SELECTION_MARK => SelectionMerge;
    LOOP_MARK => LoopMerge;
}

const SELECTION_ATTRIBUTES: &[AttrSpec] = &[attr(key::SELECTION_CONTROL, &SELECTION_CONTROL)];
const LOOP_ATTRIBUTES: &[AttrSpec] =
    &[attr(key::LOOP_CONTROL, &LOOP_CONTROL), optional_attr(key::LOOP_PARAMETERS, &I32_ARRAY)];

const SELECTION: Form = Form {
    results: &[variadic("results", &ANYTHING)],
    attributes: SELECTION_ATTRIBUTES,
    regions: 1,
    traits: Traits::IN_FUNCTION,
    syntax: Syntax::Custom(parse_construct, print_construct),
    verify_regions: Some(verify_selection),
    ..Form::EMPTY
};

const LOOP: Form = Form { attributes: LOOP_ATTRIBUTES, verify_regions: Some(verify_loop), ..SELECTION };

const MERGE: Form = Form {
    operands: &[variadic("values", &ANYTHING)],
    traits: Traits::PURE.and(Traits::TERMINATOR),
    syntax: Syntax::Template("$attrs{ $values : type(values)}"),
    verify: Some(|&Verifier { ir, .. }, op| {
        let is_inside = ir
            .parent_op(op)
            .is_some_and(|parent| matches!(ir.code(parent), Code::Pseudo(Pseudo::Selection | Pseudo::Loop)));
        require!(ir, op, is_inside, "expects parent op to be one of 'spirv.mlir.selection, spirv.mlir.loop'");
        Ok(())
    }),
    ..Form::EMPTY
};

/// MLIR lacks these. One stands just before a header's branch, and names blocks without going to them.
const SELECTION_MARK: Form = Form {
    attributes: SELECTION_ATTRIBUTES,
    successors: Successors::One,
    traits: Traits::IN_FUNCTION,
    syntax: Syntax::Custom(parse_mark, print_mark),
    verify: Some(verify_mark),
    ..Form::EMPTY
};

const LOOP_MARK: Form = Form { attributes: LOOP_ATTRIBUTES, successors: Successors::Two, ..SELECTION_MARK };

/// The name and the enumeration of the op's control attribute, which is its first.
fn control_of(ir: &Ir, kind: spiracle_ir::OpKind) -> (&'static str, Enum) {
    let spec = ir.kind_def(kind).map_or(SELECTION_ATTRIBUTES[0], |def| def.form.attributes[0]);
    (spec.name, spec.rule.enumeration.unwrap_or(enums::SELECTION_CONTROL))
}

/// `control(Name|Name)`, if it is there.
fn parse_control(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let (name, enumeration) = control_of(parser.ir, state.kind);
    let mut mask = 0;
    if parser.eat_word("control") {
        parser.expect(b'(')?;
        mask = enums::keyword(parser, enumeration)?;
        while parser.eat(b'|') {
            mask |= enums::keyword::<u32>(parser, enumeration)?;
        }
        parser.expect(b')')?;
    }
    let control = parser.ir.enum_attr(enumeration, mask);
    state.set_attr(parser.ir, name, control);
    parser.optional_keyword_attributes(state)
}

fn print_control(printer: &mut Printer<'_>, op: Op) {
    let (name, enumeration) = control_of(printer.ir, printer.ir.kind(op));
    if let Some(mask @ 1..) = printer.ir.enum_of::<u32>(op, name) {
        printer.text(" control(").enumerant(enumeration, mask).text(")");
    }
    printer.keyword_attributes(op, &[name]);
}

fn parse_construct(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    parse_control(parser, state)?;
    if parser.eat_arrow() {
        state.result_types.extend(parser.types()?);
    }
    state.regions.push(parser.region(state.kind, &[])?);
    Ok(())
}

fn print_construct(printer: &mut Printer<'_>, op: Op) {
    let ir = printer.ir;
    print_control(printer, op);
    if ir.results(op).len() > 0 {
        printer.text(" -> ").list(ir.results(op), Printer::type_of);
    }
    printer.text(" ").region(ir.regions(op)[0], false);
}

fn parse_mark(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    parser.separated(|parser| parser.block_use().map(|block| state.add_successor(block, &[])))?;
    parse_control(parser, state)
}

fn print_mark(printer: &mut Printer<'_>, op: Op) {
    let ir = printer.ir;
    printer.text(" ").list(ir.successors(op), |printer, successor| printer.block_name(successor.block));
    print_control(printer, op);
}

fn verify_mark(&Verifier { ir, .. }: &Verifier<'_>, op: Op) -> Checked {
    let branch = ir.next_op(op).filter(|&next| ir.has_trait(next, Traits::TERMINATOR));
    require!(
        ir,
        op,
        branch.is_some_and(|branch| !ir.successors(branch).is_empty()),
        "must be followed by the branch that ends its block"
    );
    require!(ir, op, ir.operands(op).is_empty(), "requires zero operands");
    let names_entry = ir.successors(op).iter().any(|named| ir.position(named.block) == 0);
    require!(ir, op, !names_entry, "cannot name the entry block of its region");
    Ok(())
}

/// Checks the merge block, and returns all blocks. An empty region has none.
fn check_merge(ir: &Ir, op: Op) -> Checked<&[Block]> {
    let blocks = ir.blocks(ir.regions(op)[0]);
    let Some((&last, others)) = blocks.split_last() else {
        require!(ir, op, ir.results(op).len() == 0, "must have a merge block to yield its results");
        return Ok(blocks);
    };
    let is_merge = |op: Option<Op>| op.filter(|&op| ir.code(op) == Pseudo::Merge.into());
    let Some(merge) = is_merge(ir.first_op(last)) else {
        return Err(ir.op_error(op, "last block must be the merge block with only one 'spirv.mlir.merge' op"));
    };
    require!(
        ir,
        op,
        others.iter().all(|&block| is_merge(ir.last_op(block)).is_none()),
        "should not have 'spirv.mlir.merge' op outside the merge block"
    );
    let yields_results = ir
        .operands(merge)
        .iter()
        .map(|&value| ir.type_of(value))
        .eq(ir.results(op).map(|result| ir.type_of(result)));
    require!(
        ir,
        op,
        yields_results,
        "must yield one value of each result type from its 'spirv.mlir.merge' op"
    );
    require!(ir, op, ir.arguments(blocks[0]).is_empty(), "entry block must have no arguments");
    Ok(blocks)
}

fn verify_selection(&Verifier { ir, .. }: &Verifier<'_>, op: Op) -> Checked {
    require!(ir, op, check_merge(ir, op)?.len() != 1, "must have a selection header block");
    Ok(())
}

fn verify_loop(&Verifier { ir, .. }: &Verifier<'_>, op: Op) -> Checked {
    let complaint = match *check_merge(ir, op)? {
        [] => return Ok(()),
        [_] => "must have an entry block branching to the loop header block",
        [_, _] => "must have a loop header block branched from the entry block",
        [entry, header, ref rest @ .., _] => {
            let goes_to_header = |block| {
                ir.last_op(block)
                    .is_some_and(|last| ir.successors(last).iter().any(|edge| edge.block == header))
            };
            let is_plain_entry =
                ir.first_op(entry).is_some_and(|first| ir.code(first) == Opcode::Branch.into())
                    && goes_to_header(entry);
            match rest.split_last() {
                _ if !is_plain_entry => {
                    "entry block must only have one 'spirv.Branch' op to the second block"
                }
                None => "requires a loop continue block branching to the loop header block",
                Some((&continuing, _)) if !goes_to_header(continuing) => {
                    "second to last block must be the loop continue block that branches to the loop header block"
                }
                Some((_, body)) if body.iter().any(|&block| goes_to_header(block)) => {
                    "can only have the entry and loop continue block branching to the loop header block"
                }
                Some(_) => return Ok(()),
            }
        }
    };
    Err(ir.op_error(op, complaint))
}
