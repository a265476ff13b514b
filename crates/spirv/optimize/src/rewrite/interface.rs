//! Changes what a module declares to its client: capabilities, interface lists and descriptor sets.

use cranelift_entity::EntityRef;
use spiracle_grammar::{Decoration, Extension, is_variable};
use spiracle_model::Model;
use spiracle_model::requirements::{Declaration, explain, needs};
use spiracle_rules::{Allowance, Features, Requirement, solve};
use spiracle_ssa::{Global, Module, Operand};
use spiracle_support::{Diagnostic, Graph, HashSet};

use crate::Target;
use crate::dead::globals_used;

pub(super) fn trim_capabilities(module: &mut Module) -> Result<(), Diagnostic> {
    let flat = module.write()?;
    let unused = explain(&flat)?.unused;
    module.capabilities.retain(|&capability| !unused.contains(&Declaration::Capability(capability)));
    let is_unused = |name: &str| {
        Extension::from_name(name).is_some_and(|one| unused.contains(&Declaration::Extension(one)))
    };
    module.extensions.retain(|name| !is_unused(name));

    // What is gone may have implied something that is needed, or be needless only in a later version.
    let model = Model::new(&flat);
    let declared = &model.features;
    let mut left = Features::new(module.version);
    module.capabilities.iter().for_each(|&capability| left.add_capability(capability));
    module
        .extensions
        .iter()
        .filter_map(|name| Extension::from_name(name))
        .for_each(|extension| left.add_extension(extension));
    let of_uses = needs(&model).into_iter().map(|need| need.requirement);
    let all = of_uses.chain(module.capabilities.iter().copied().map(Requirement::to_declare));
    let requirements: Vec<Requirement> = all.filter(|requirement| declared.meets(requirement)).collect();
    let allowance = Allowance {
        max_version: module.version,
        preferred_version: module.version,
        capability: &|capability| declared.has(capability),
        extension: &|extension| declared.has_extension(extension),
    };
    if let Ok(enough) = solve(left.clone(), &requirements, allowance) {
        module.capabilities.extend(&enough.capabilities()[left.capabilities().len()..]);
        let extensions = &enough.extensions()[left.extensions().len()..];
        module.extensions.extend(extensions.iter().map(|extension| extension.name().to_owned()));
    }
    Ok(())
}

/// Leaves each entry point the variables that it or its callees use.
pub(super) fn trim_interfaces(module: &mut Module, target: &Target) {
    let globals = &module.globals;
    let node = |global: Global| global.index() as u32;
    let mut edges = Vec::new();
    for function in &module.functions {
        edges
            .extend(globals_used(function, target).into_iter().map(|used| (node(function.head), node(used))));
    }
    for &variable in module.declarations.iter().filter(|&&global| is_variable(globals.get(global).op)) {
        edges.extend(globals.get(variable).globals().map(|initializer| (node(variable), node(initializer))));
    }
    let roots: Vec<u32> = module.entry_points.iter().map(|entry| node(entry.function)).collect();
    let variable_at =
        |node: u32| Some(Global::new(node as usize)).filter(|&global| is_variable(globals.get(global).op));
    let reached = Graph::new(globals.count(), edges.iter().copied()).reached_from_each(&roots, variable_at);
    for (entry, used) in module.entry_points.iter_mut().zip(reached) {
        let mut used: HashSet<Global> = used.into_iter().collect();
        entry.interface.retain(|variable| used.remove(variable));
    }
}

pub(super) fn switch_set(module: &mut Module, from: u32, to: u32) {
    for global in module.declarations.clone() {
        let old = module.globals.get(global).attached.decorations;
        if module.globals.decoration_literal(old, Decoration::DescriptorSet) == Some(from) {
            let new = module.globals.with_decoration(old, Decoration::DescriptorSet, &[Operand::Literal(to)]);
            module.attached_mut(global).decorations = new;
        }
    }
}
