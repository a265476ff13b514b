//! The rules behind the traits: terminators, branches, functions and symbol tables.

use spiracle_support::Diagnostic;

use super::{Checked, Verifier};
use crate::{Attr, AttrSite, Block, Ir, Op, Region, Successors, SymbolTable, Traits, require};

#[inline(always)]
pub(super) fn check_traits(verifier: &Verifier<'_>, op: Op, traits: Traits) -> Checked {
    const PLACED: Traits =
        Traits::IN_FUNCTION.and(Traits::IN_MODULE).and(Traits::TERMINATOR).and(Traits::SYMBOL_TABLE);
    if traits.has(PLACED) { check_place(verifier, op, traits) } else { Ok(()) }
}

fn check_place(verifier: &Verifier<'_>, op: Op, traits: Traits) -> Checked {
    let ir = verifier.ir;
    if traits.has(Traits::IN_FUNCTION) {
        require!(
            ir,
            op,
            verifier.function.is_some(),
            "failed to verify that op must appear in a function-like op's block"
        );
    }
    if traits.has(Traits::IN_MODULE) {
        let is_inside = ir.parent_op(op).is_some_and(|parent| ir.has_trait(parent, Traits::SYMBOL_TABLE));
        require!(ir, op, is_inside, "failed to verify that op must appear in a module-like op's block");
    }
    if traits.has(Traits::TERMINATOR) {
        require!(ir, op, ir.next_op(op).is_none(), "must be the last operation in the parent block");
    }
    if traits.has(Traits::SYMBOL_TABLE) {
        require!(ir, op, ir.blocks(ir.regions(op)[0]).len() <= 1, "expects region #0 to have 0 or 1 blocks");
        let Some(body) = ir.body(op) else {
            return Err(
                ir.op_error(op, "region #0 ('body') failed to verify constraint: region with 1 blocks")
            );
        };
        require!(ir, op, ir.arguments(body).is_empty(), "region should have no arguments");
    }
    Ok(())
}

pub(super) fn check_function(ir: &Ir, op: Op) -> Checked {
    let (inputs, results) = ir.signature(op).unwrap_or_default();
    for (name, noun, types) in [("arg_attrs", "argument", inputs), ("res_attrs", "result", results)] {
        let dictionaries = ir.array_of(op, name);
        let expected = types.len();
        require!(
            ir,
            op,
            ir.attr(op, name).is_none() || dictionaries.len() == expected,
            "expects {noun} attribute array to have the same number of elements as the number of function {noun}s, got {}, but expected {expected}",
            dictionaries.len()
        );
        for (&dictionary, &ty) in dictionaries.iter().zip(types) {
            let are_prefixed = ir.entries(dictionary).iter().all(|entry| ir.text(entry.0).contains('.'));
            require!(ir, op, are_prefixed, "{noun}s may only have dialect attributes");
            check_dictionary(
                ir,
                op,
                if name == "arg_attrs" { AttrSite::Argument(ty) } else { AttrSite::Result(ty) },
                dictionary,
            )?;
        }
    }
    let Some(entry) = ir.body(op) else { return Ok(()) };
    require!(
        ir,
        op,
        ir.arguments(entry).len() == inputs.len()
            || (ir.arguments(entry).len() > inputs.len() && ir.has_trait(op, Traits::MORE_ARGUMENTS)),
        "entry block must have {} arguments to match function signature",
        inputs.len()
    );
    for (index, (&argument, &ty)) in ir.arguments(entry).iter().zip(inputs).enumerate() {
        require!(
            ir,
            op,
            ir.type_of(argument) == ty,
            "type of entry block argument #{index}('{}') must match the type of the corresponding argument in function signature('{}')",
            ir.show(ir.type_of(argument)),
            ir.show(ty)
        );
    }
    Ok(())
}

#[inline]
pub(super) fn check_dialect_attributes(ir: &Ir, op: Op) -> Checked {
    check_dictionary(ir, op, AttrSite::Op, ir.dictionary(op))
}

#[inline]
fn check_dictionary(ir: &Ir, op: Op, site: AttrSite, dictionary: Attr) -> Checked {
    for &entry in ir.entries(dictionary) {
        let name = ir.text(entry.0);
        if name.bytes().any(|byte| byte == b'.')
            && let Some(verify) = ir.dialect_of(name).and_then(|dialect| dialect.verify_attr)
        {
            verify(ir, op, site, entry).map_err(|message| ir.error(op, message))?;
        }
    }
    Ok(())
}

pub(super) fn check_block_end(ir: &Ir, owner: Op, region: Region, block: Block) -> Checked {
    let may_end_anyhow = ir.blocks(region).len() == 1
        && ir.def(owner).is_none_or(|def| def.traits.has(Traits::SYMBOL_TABLE.and(Traits::NO_TERMINATOR)));
    let Some(last) = ir.last_op(block) else {
        return if may_end_anyhow {
            Ok(())
        } else {
            Err(ir.error(owner, "empty block: expect at least a terminator"))
        };
    };
    if !may_end_anyhow && ir.def(last).is_some_and(|def| !def.traits.has(Traits::TERMINATOR)) {
        return Err(ir.error(last, format_args!("block with no terminator, has '{}'", ir.op_name(last))));
    }
    let passes_arguments = ir.def(last).is_some_and(|def| def.form.successors != Successors::None);
    for (index, (target, passed)) in ir.edges(last).enumerate() {
        require!(
            ir,
            last,
            ir.parent_region(target) == Some(region),
            "branching to block of a different region"
        );
        require!(ir, owner, ir.position(target) != 0, "entry block of region may not have predecessors");
        let expected = ir.arguments(target);
        if passes_arguments && passed.len() != expected.len() {
            let (passed, expected) = (passed.len(), expected.len());
            return Err(ir.error(
                last,
                format_args!(
                    "branch has {passed} operands for successor #{index}, but target block has {expected}"
                ),
            ));
        }
        if let Some(at) =
            passed.iter().zip(expected).position(|(&one, &other)| ir.type_of(one) != ir.type_of(other))
        {
            return Err(
                ir.error(last, format_args!("type mismatch for bb argument #{at} of successor #{index}"))
            );
        }
    }
    Ok(())
}

pub(super) fn check_symbols(ir: &Ir, symbols: &SymbolTable) -> Checked {
    let Some((again, first)) = symbols.redefinition else { return Ok(()) };
    let name = ir.symbol_name(again).map_or("", |name| ir.text(name));
    let error = Diagnostic::error(ir.location(again), format!("redefinition of symbol named '{name}'"));
    Err(error.with_note(ir.location(first), "see existing symbol definition here").into())
}
