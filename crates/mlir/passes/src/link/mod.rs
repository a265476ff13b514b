//! Joins modules into one: renames the symbols that collide, and merges those that mean the same.

mod duplicates;
mod header;
mod linkage;
mod names;
mod structs;
mod workgroup_size;

use std::fmt::Write;

pub(crate) use duplicates::drop_repeated_interface_variables;
pub use names::Renamed;
use spiracle_dialect::enums;
use spiracle_support::Diagnostic;
pub use structs::Structs;

use crate::prelude::*;

/// A problem in one of the modules, which are numbered from zero.
pub type LinkError = (usize, Box<Diagnostic>);

pub struct Linked {
    /// A new `spirv.module`, in no block.
    pub module: Op,
    /// The entry points whose names had to change.
    pub renamed_entry_points: Vec<Renamed>,
}

const MODELS: [&str; 2] = [key::ADDRESSING_MODEL, key::MEMORY_MODEL];

/// Moves the contents of `first` and `others` into one module, which declares all that any of them did.
/// Each import that one of them exports is resolved. A result with entry points exports nothing, unless
/// it `is_library`.
pub fn link(ir: &mut Ir, first: Op, others: &[Op], is_library: bool) -> Result<Linked, LinkError> {
    let modules = [&[first], others].concat();
    if let Some(number) = first_to_differ(ir, &modules, &MODELS) {
        let models = |module| {
            let spell =
                |name, enumeration| enums::spell(enumeration, ir.enum_of::<u32>(module, name).unwrap_or(0));
            format!("{} {}", spell(MODELS[0], enums::ADDRESSING_MODEL), spell(MODELS[1], enums::MEMORY_MODEL))
        };
        let (found, wanted) = (models(modules[number]), models(first));
        return Err((
            number,
            ir.error(modules[number], format_args!("cannot link a {found} module to a {wanted} one")),
        ));
    }
    if let Some(number) = first_to_differ(ir, &modules, &[key::EXPLICIT_BLOCKS]) {
        let message =
            "cannot link a module whose buffers lack 'Block' decorations to one whose buffers have them";
        return Err((number, ir.error(modules[number], message)));
    }
    workgroup_size::confine(ir, &modules)?;
    let entry_points = names::entry_points(ir, &modules);
    let is_program = !is_library && !entry_points.is_empty();
    names::separate(ir, &modules);
    let renamed_entry_points = names::restore_entry_points(ir, entry_points);
    let resolved = linkage::resolve(ir, &modules)?;

    let module = module_of(ir, first, declarations_first(ir, &modules));
    header::merge(ir, &modules, module);
    if is_program {
        linkage::drop_exports(ir, module);
    }
    resolved.apply(ir, module);
    duplicates::merge(ir, module);
    Ok(Linked { module, renamed_entry_points })
}

/// `--test-spirv-module-combiner`, which asks for equal declarations, and resolves no imports.
pub(crate) fn combine_siblings(ir: &mut Ir, root: Op, report: &mut String) -> Outcome {
    let modules: Vec<Op> = ir.children(root).filter(|&op| ir.code(op) == Pseudo::Module.into()).collect();
    let Some(&first) = modules.first() else { return Ok(()) };
    let shared = [MODELS[0], MODELS[1], key::VCE];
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

/// The ops of all modules in the order of a binary: what precedes each module's functions, then the
/// functions that are only declared, and then the rest.
fn declarations_first(ir: &Ir, modules: &[Op]) -> Vec<Op> {
    let (mut preambles, mut rest) = (Vec::new(), Vec::new());
    for &module in modules {
        let precedes = |&op: &Op| !ir.has_trait(op, Traits::FUNCTION);
        preambles.extend(ir.children(module).take_while(precedes));
        rest.extend(ir.children(module).skip_while(precedes));
    }
    rest.sort_by_key(|&op| !ir.has_trait(op, Traits::FUNCTION) || ir.body(op).is_some());
    [preambles, rest].concat()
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
