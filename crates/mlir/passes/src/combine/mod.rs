//! `--test-spirv-module-combiner`: joins sibling modules, renames the symbols that collide, and merges
//! those that mean the same. It asks for equal declarations, and resolves no imports.

mod duplicates;
mod names;

use std::fmt::Write;

pub(crate) use duplicates::drop_repeated_interface_variables;
use names::Renamed;

use crate::prelude::*;

pub(crate) fn combine_siblings(ir: &mut Ir, root: Op, report: &mut String) -> Outcome {
    let modules: Vec<Op> = ir.children(root).filter(|&op| ir.code(op) == Pseudo::Module.into()).collect();
    let Some(&first) = modules.first() else { return Ok(()) };
    let shared = [key::ADDRESSING_MODEL, key::MEMORY_MODEL, key::VCE];
    if let Some(number) = first_to_differ(ir, &modules, &shared) {
        let message = "input modules differ in addressing model, memory model, and/or VCE triple";
        return Err(vec![*ir.error(modules[number], message)]);
    }
    for Renamed { module, old, new } in names::separate(ir, &modules) {
        let _ = writeln!(
            report,
            "[{}] {old} -> {new}",
            ir.symbol_name(modules[module]).map_or("None", |name| ir.text(name))
        );
    }
    let ops = modules.iter().flat_map(|&module| ir.children(module)).collect();
    let combined = module_of(ir, first, ops);
    for name in shared.into_iter().chain([key::EXPLICIT_BLOCKS]) {
        ir.set_attr(combined, name, ir.attr(first, name));
    }
    duplicates::merge(ir, combined);
    ir.insert_before(first, combined);
    modules.into_iter().for_each(|module| ir.detach(module));
    Ok(())
}

fn first_to_differ(ir: &Ir, modules: &[Op], attributes: &[&str]) -> Option<usize> {
    modules
        .iter()
        .position(|&module| attributes.iter().any(|name| ir.attr(module, name) != ir.attr(modules[0], name)))
}

/// A module at the place of `first`, with no attributes yet, which takes `ops` from theirs.
fn module_of(ir: &mut Ir, first: Op, ops: Vec<Op>) -> Op {
    let (region, body) = ir.new_body();
    for op in ops {
        ir.detach(op);
        ir.append(body, op);
    }
    let mut state = spiracle_dialect::new_op(ir, Pseudo::Module, ir.location(first));
    state.regions.push(region);
    ir.create(&state)
}
