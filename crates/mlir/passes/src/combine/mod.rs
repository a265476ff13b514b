//! `--test-spirv-module-combiner`: joins sibling modules, renames the symbols that collide, and merges
//! those that mean the same. It asks for equal declarations, and resolves no imports.

mod duplicates;
mod names;

use std::fmt::Write;

use names::Renamed;

use crate::prelude::*;

pub(crate) fn combine_siblings(ir: &mut Ir, root: Op, report: &mut String) -> Outcome {
    let modules = scope::children_of_kind(ir, root, Pseudo::Module.into());
    let Some(&first) = modules.first() else { return Ok(()) };
    let shared = [key::ADDRESSING_MODEL, key::MEMORY_MODEL, key::VCE];
    let differs = |&&module: &&Op| shared.iter().any(|name| ir.attr(module, name) != ir.attr(first, name));
    if let Some(&different) = modules.iter().find(differs) {
        let message = "input modules differ in addressing model, memory model, and/or VCE triple";
        return Err(vec![*ir.error(different, message)]);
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
