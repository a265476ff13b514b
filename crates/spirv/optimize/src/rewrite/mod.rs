//! The steps that change what a module means or exposes. None is part of `-O`.

mod descriptors;
mod interface;
mod memory_model;
mod relax;
mod robust;
mod samplers;
mod specialize;
mod strip;

use spiracle_ssa::{Attached, Builder, Function, Global, Globals, Inst, Module};
use spiracle_support::{Diagnostic, ErrorKind, Place, limits};

pub use self::descriptors::Aggregates;
pub use self::memory_model::mark_volatile_accesses;
pub(crate) use self::specialize::fold_undecorated;
use crate::Target;
use crate::dead::forget_in_debug_info;

/// One of those steps.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Rewrite {
    /// By `SpecId`, the text of its new default.
    SetDefaults(Vec<(u32, String)>),
    FreezeSpecConstants,
    FoldSpecConstants,
    StripDebug,
    StripNonSemantic,
    TrimCapabilities,
    TrimInterfaces,
    SplitDescriptors(Aggregates),
    SwitchDescriptorSet {
        from: u32,
        to: u32,
    },
    SplitSamplers,
    UpgradeMemoryModel,
    ClampIndices,
    RelaxFloats,
}

impl Rewrite {
    pub fn run(&self, module: &mut Module) -> Result<(), Diagnostic> {
        if module.is_opaque() {
            return Err(refusal("it has an instruction or an operand that Spiracle does not know"));
        }
        if matches!(self, Self::SplitDescriptors(_) | Self::SplitSamplers)
            && module.nesting() > limits::NESTING
        {
            return Err(refusal(&format!("its types nest deeper than the limit of {}", limits::NESTING)));
        }
        let target = &Target::of(module);
        match *self {
            Self::SetDefaults(ref defaults) => specialize::set_defaults(module, defaults)?,
            Self::FreezeSpecConstants => specialize::freeze(module),
            Self::FoldSpecConstants => specialize::fold(module),
            Self::StripDebug => strip::strip_debug(module),
            Self::StripNonSemantic => strip::strip_non_semantic(module),
            Self::TrimCapabilities => interface::trim_capabilities(module)?,
            Self::TrimInterfaces => interface::trim_interfaces(module, target),
            Self::SplitDescriptors(which) => descriptors::split(module, target, which)?,
            Self::SwitchDescriptorSet { from, to } => interface::switch_set(module, from, to),
            Self::SplitSamplers => samplers::split(module, target)?,
            Self::UpgradeMemoryModel => memory_model::upgrade(module)?,
            Self::ClampIndices => robust::clamp_indices(module, target)?,
            Self::RelaxFloats => relax::relax(module),
        }
        Ok(())
    }
}

fn refusal(why: &str) -> Diagnostic {
    Diagnostic::error(Place::Whole, format!("cannot rewrite this module: {why}"))
        .of_kind(ErrorKind::Unsupported)
}

/// An error at the line that an instruction's debug information gives, or else at its place in the input.
pub(crate) fn refusal_at(globals: &Globals, attached: Attached, message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(globals.place_of(attached), message.into()).of_kind(ErrorKind::Unsupported)
}

/// A variable's name in a message.
fn quoted_name(globals: &Globals, variable: Global) -> String {
    globals
        .name(globals.get(variable).attached.names)
        .map_or("a variable with no name".to_owned(), |name| format!("'{name}'"))
}

/// Hands each instruction to `expand`, which keeps it or emits others. Definitions come before their uses.
fn expand_each<E>(
    globals: &mut Globals,
    function: &mut Function,
    mut expand: impl FnMut(&mut Builder<'_>, Inst) -> Result<(), E>,
) -> Result<(), E> {
    for block in function.order.clone() {
        let insts = std::mem::take(&mut function.blocks[block].insts);
        let mut builder = Builder::new(globals, function, block);
        for inst in insts {
            builder.attached = builder.function.get(inst).attached.place();
            expand(&mut builder, inst)?;
        }
    }
    function.resolve_aliases();
    Ok(())
}

/// Puts the variables that `parts` gives for one in its place, wherever the module lists it.
fn replace_variables(
    module: &mut Module,
    target: &Target,
    parts: impl Fn(Global) -> Option<Vec<Global>> + Sync,
) {
    let lists = module.entry_points.iter_mut().map(|entry| &mut entry.interface);
    for list in lists.chain([&mut module.declarations]) {
        *list = list.iter().flat_map(|&global| parts(global).unwrap_or_else(|| vec![global])).collect();
    }
    forget_in_debug_info(module, target, |_, global| parts(global).is_some());
}

/// Changes the notes of every global, block and instruction.
fn edit_attached(module: &mut Module, edit: impl Fn(&mut Globals, Attached) -> Attached + Sync) {
    let heads = module.functions.iter().map(|function| function.head);
    let listed: Vec<Global> =
        module.declarations.iter().chain(&module.epilogue).copied().chain(heads).collect();
    for global in listed {
        let attached = module.globals.get(global).attached;
        *module.attached_mut(global) = edit(&mut module.globals, attached);
    }
    module.map_functions(|globals, function| {
        for inst in function.parameters_and_insts().collect::<Vec<_>>() {
            *function.attached_mut(inst) = edit(globals, function.get(inst).attached);
        }
        function.blocks.values_mut().for_each(|block| block.attached = edit(globals, block.attached));
    });
}
