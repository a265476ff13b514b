//! `--spirv-update-vce`: declares what a module uses, out of what its `spirv.target_env` allows.
//!
//! The solver is the one of `compile`, and it gets two lists. First comes what MLIR counts, with each
//! choice already made as MLIR makes it: the first alternative that the target allows, and an extension
//! before a later version. Then comes all that the module needs as a binary.

mod target;

use spiracle_dialect::attributes::Vce;
use spiracle_dialect::types::Types;
use spiracle_grammar::{Capability, Version};
use spiracle_model::{Model, requirements};
use spiracle_rules::types::TypeWalk;
use spiracle_rules::{Features, Requirement};
use spiracle_support::{Diagnostic, ErrorKind};
use spiracle_translate::ExportOptions;

use self::target::Target;
use crate::availability;
use crate::prelude::*;

pub fn run(ir: &mut Ir, module: Op) -> Outcome {
    let vce = deduce(ir, module).map_err(|error| vec![*error])?;
    let vce = ir.make_dialect_attr(vce);
    ir.set_attr(module, key::VCE, vce);
    Ok(())
}

fn deduce(ir: &Ir, module: Op) -> Checked<Vce> {
    let target = scope::target_env(ir, module)
        .ok_or_else(|| ir.error(module, "missing 'spirv.target_env' attribute"))?;
    let target = Target::new(&target.vce);
    let counted = Counted::of(ir, module, &target);
    // A module that is not ready for export has only what its ops show.
    let options = ExportOptions { allows_missing_vce: true, ..ExportOptions::default() };
    let binary = spiracle_translate::export(ir, module, options).ok();
    let mut needs =
        binary.as_ref().map(|binary| requirements::needs_so_far(&Model::new(binary))).unwrap_or_default();
    needs.retain(|need| target.must_meet(&need.requirement));

    let all: Vec<_> =
        counted.requirements.iter().copied().chain(needs.iter().map(|need| need.requirement)).collect();
    let mut chosen = target.solve(Features::new(Version::V1_0), &all).map_err(|(index, unmet)| {
        let problem = target.lack(unmet);
        let error = match (counted.ops.get(index), &binary) {
            (None, Some(binary)) => {
                let need = needs[index - counted.ops.len()];
                Diagnostic::error(
                    binary.place(need.instruction),
                    format!("{} requires {problem}", need.subject(binary)),
                )
            }
            (op, _) => {
                let op = op.copied().unwrap_or(module);
                *ir.error(op, format_args!("'{}' requires {problem}", ir.op_name(op)))
            }
        };
        Box::new(error.of_kind(ErrorKind::Target))
    })?;
    let named: Vec<_> = counted.capabilities.iter().chain(chosen.capabilities()).copied().collect();
    let mut capabilities = named.clone();
    for implied in named.into_iter().flat_map(availability::implied) {
        // To name an implied capability may take an extension, which leaving it implied does not.
        let naming = [target.pinned(availability::to_declare(implied))];
        if let Ok(grown) = target.solve(chosen.clone(), &naming) {
            chosen = grown;
            capabilities.push(implied);
        }
    }
    let mut listed = Features::new(chosen.version);
    capabilities.into_iter().for_each(|capability| listed.add_capability(capability));
    let is_asked_for = |extension| all.iter().any(|one| one.extensions.contains(&extension));
    for &extension in chosen.extensions() {
        if is_asked_for(extension) || !availability::is_no_dependency(extension) {
            listed.add_extension(extension);
        }
    }
    Ok(Vce::from(&listed))
}

/// What MLIR counts, in its order.
#[derive(Default)]
struct Counted {
    requirements: Vec<Requirement>,
    /// The first op that has each of them.
    ops: Vec<Op>,
    capabilities: Vec<Capability>,
}

impl Counted {
    fn of(ir: &Ir, module: Op, target: &Target) -> Self {
        let mut counted = Self::default();
        let mut walk = TypeWalk::default();
        let mut seen = HashSet::default();
        scope::walk_inside_out(ir, module, &mut |op| {
            let mut found = availability::of_op(ir, op);
            types_of(ir, op).for_each(|ty| require_type(ir, &mut walk, ty, &mut found));
            found.retain(|&one| one != Requirement::NOTHING && target.must_meet(&one) && seen.insert(one));
            for &requirement in &found {
                counted.requirements.extend(target.pinned_parts(requirement));
            }
            counted.ops.resize(counted.requirements.len(), op);
            found.sort_by_key(availability::is_listed_last);
            counted.capabilities.extend(found.iter().filter_map(|one| target.capability_for(one)));
        });
        counted
    }
}

/// The types of an op's operands, results and block arguments, and the one that it declares.
fn types_of(ir: &Ir, op: Op) -> impl Iterator<Item = Type> {
    let (inputs, results) = ir.signature(op).unwrap_or_default();
    let arguments = scope::blocks(ir, op).flat_map(|block| ir.arguments(block));
    let values = ir.operands(op).iter().copied().chain(ir.results(op)).chain(arguments.copied());
    values
        .map(|value| ir.type_of(value))
        .chain(ir.symbol_type(op))
        .chain(inputs.iter().chain(results).copied())
}

/// MLIR lists what the contents of a pointer or a tensor need before what it needs itself.
fn require_type(ir: &Ir, walk: &mut TypeWalk<Type>, ty: Type, found: &mut Vec<Requirement>) {
    let contents = match ir.spirv_type(ty) {
        Some(&SpirvType::Pointer { pointee, storage }) => Some((pointee, Some(storage))),
        Some(&(SpirvType::Tensor { element, .. } | SpirvType::CooperativeMatrix { element, .. })) => {
            Some((element, None))
        }
        _ => None,
    };
    for (ty, storage) in contents.into_iter().chain([(ty, None)]) {
        walk.require(&Types(ir), ty, storage, &mut |requirement| found.push(requirement));
    }
}
