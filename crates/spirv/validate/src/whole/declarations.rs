//! Rules on the declarations as a set: unique types, the number of globals, and linkage.

use spiracle_binary::{Id, Instruction};
use spiracle_grammar::{Decoration, LinkageType, Op, is_variable};
use spiracle_model::{Function, Stages};
use spiracle_support::HashMap;

use crate::Context;
use crate::fault::{Check, Faults};

pub fn check(cx: &Context<'_>, faults: &mut Faults) {
    unique_types(cx, faults);
    let limit = cx.options.limits.global_variables;
    let mut variables = cx.globals.iter().copied().filter(|&global| is_variable(cx.op_of(global)));
    if let Some(first_over) = variables.nth(limit as usize) {
        faults.at(
            cx.def(first_over).index,
            Err(fault!("there are more global variables than the limit of {limit}")),
        );
    }
    for function in &cx.functions {
        faults.at(cx.def(function.id).index, function_linkage(cx, function));
    }
    for linked in cx.decorations.of_kind(Decoration::LinkageAttributes) {
        let variable = cx.defined_by(linked.target, Op::Variable);
        if variable.is_some_and(|variable| variable.inputs().len() > 1) && is_imported(cx, linked.target) {
            faults.at(
                linked.index,
                Err(fault!("{} is imported, so it cannot have an initializer", linked.target)),
            );
        }
    }
}

fn unique_types(cx: &Context<'_>, faults: &mut Faults) {
    // It is in no grammar: it only speaks to validators.
    let waives_rule = |instruction: Instruction<'_>| {
        instruction.op() == Op::Extension
            && instruction.string(0).0 == "SPV_VALIDATOR_ignore_type_decl_unique"
    };
    if cx.preamble().take_while(|instruction| instruction.op() != Op::MemoryModel).any(waives_rule) {
        return;
    }
    let mut seen = HashMap::with_capacity_and_hasher(32, Default::default());
    for ty in cx.types() {
        let may_repeat =
            ty.is_array() || ty.is_struct() || ty.is_pointer() || ty.op == Op::TypeNodePayloadArrayAMDX;
        if !may_repeat && let Some(first) = seen.insert((ty.op, ty.inputs), ty.id) {
            faults.at(cx.def(ty.id).index, Err(fault!("this type is already declared, as {first}")));
        }
    }
}

fn is_imported(cx: &Context<'_>, id: Id) -> bool {
    let linkage = cx.decorations.find(id, None, Decoration::LinkageAttributes);
    linkage.and_then(|linkage| linkage.parameters.last()) == Some(&LinkageType::Import.0)
}

fn function_linkage(cx: &Context<'_>, function: &Function) -> Check {
    forbid!(
        cx.entry_models(function.id) != Stages::NONE
            && cx.decorations.has(function.id, Decoration::LinkageAttributes),
        "an entry point cannot have LinkageAttributes"
    );
    match (function.block_count(), is_imported(cx, function.id)) {
        (0, false) => fail!("a function without a body needs LinkageAttributes with the linkage Import"),
        (1.., true) => fail!("an imported function cannot have a body"),
        _ => Ok(()),
    }
}
