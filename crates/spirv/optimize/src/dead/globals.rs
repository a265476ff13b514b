//! Removes the functions, variables, types and constants that nothing uses.
//!
//! Debug information keeps no function or variable alive. Where it names one that goes, it gets `DebugInfoNone`.

use cranelift_entity::{EntityRef, SecondaryMap};
use spiracle_grammar::{
    Decoration, LinkageType, Op, ShaderDebugOp as Debug, StorageClass, is_constant, is_type, is_variable,
};
use spiracle_ssa::{Function, Global, Globals, Instruction, Module, Operand};
use spiracle_support::{HashMap, parallel};

use crate::Target;
use crate::body::table;

/// What stays though nothing uses it, besides inputs, outputs and specialization constants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Kept {
    /// Variables with a binding, and push constants.
    pub bindings: bool,
    /// Every variable that an entry point lists.
    pub interface: bool,
}

struct Marker<'a> {
    module: &'a Module,
    target: &'a Target,
    is_live: SecondaryMap<Global, bool>,
    pending: Vec<Global>,
}

impl<'a> Marker<'a> {
    fn new(module: &'a Module, target: &'a Target) -> Self {
        Self { module, target, is_live: table(module.globals.count()), pending: Vec::new() }
    }

    #[inline]
    fn mark(&mut self, global: Global) {
        if !std::mem::replace(&mut self.is_live[global], true) {
            self.pending.push(global);
        }
    }

    /// Marks the roots, and all that they use. `uses` gives what a function's body does.
    fn run(mut self, kept: Kept, uses: &[Vec<Global>]) -> SecondaryMap<Global, bool> {
        let module = self.module;
        let globals = &module.globals;
        let heads = module.functions.iter().map(|function| function.head);
        let bodies: HashMap<Global, &Vec<Global>> = heads.clone().zip(uses).collect();
        let listed = module.declarations.iter().chain(&module.epilogue).copied().chain(heads);
        listed.filter(|&global| is_root(globals, global, kept)).for_each(|root| self.mark(root));
        module.modes.iter().for_each(|&mode| self.mark(mode));
        for entry in &module.entry_points {
            self.mark(entry.function);
            let is_kept =
                |&&variable: &&Global| kept.interface || is_matched_between_stages(globals.get(variable));
            entry.interface.iter().filter(is_kept).for_each(|&variable| self.mark(variable));
        }
        while let Some(global) = self.pending.pop() {
            let instruction = globals.get(global);
            let is_debug = self.target.debug_set(instruction).is_some();
            let is_described =
                |part| is_variable(globals.get(part).op) || globals.get(part).op == Op::Function;
            instruction
                .globals()
                .filter(|&part| !(is_debug && is_described(part)))
                .for_each(|part| self.mark(part));
            instruction.attached.holders().for_each(|holder| self.mark(holder));
            if instruction.op == Op::Function {
                bodies.get(&global).into_iter().copied().flatten().for_each(|&used| self.mark(used));
            }
        }
        self.is_live
    }
}

/// Whether something outside the module may ask for a global.
fn is_root(globals: &Globals, global: Global, kept: Kept) -> bool {
    let instruction = globals.get(global);
    let has = |kind| globals.has_decoration(instruction.attached.decorations, kind);
    match instruction.op {
        _ if globals.linkage(instruction).is_some_and(|linkage| linkage != LinkageType::Import) => true,
        Op::Function => has(Decoration::ReferencedIndirectlyINTEL),
        op if is_variable(op) => {
            let is_bound =
                has(Decoration::Binding) || instruction.literal(0) == Some(StorageClass::PushConstant);
            kept.bindings && is_bound || has(Decoration::HostAccessINTEL)
        }
        op if is_constant(op) => {
            has(Decoration::SpecId) || has(Decoration::BuiltIn) || !instruction.has_result()
        }
        Op::ExtInstImport => globals.is_debug_import(global),
        Op::Undef | Op::TypeForwardPointer => false,
        op => !is_type(op) || !instruction.has_result(),
    }
}

fn is_matched_between_stages(variable: Instruction<'_>) -> bool {
    !matches!(
        variable.literal(0).unwrap_or_default(),
        StorageClass::UniformConstant
            | StorageClass::Uniform
            | StorageClass::StorageBuffer
            | StorageClass::PushConstant
            | StorageClass::Private
            | StorageClass::Workgroup
    )
}

/// The globals that a function's code refers to. What only its debug information does is written if it is used.
pub(crate) fn globals_used(function: &Function, target: &Target) -> Vec<Global> {
    let mut used = Vec::new();
    // A small cache keeps most repeats out of the list.
    let mut recent = [None; 256];
    for inst in function.parameters_and_insts() {
        let instruction = function.get(inst);
        if target.debug_set(instruction).is_none() {
            for global in instruction.globals().chain(instruction.attached.holders()) {
                let slot = global.index() % recent.len();
                if recent[slot].replace(global) != Some(global) {
                    used.push(global);
                }
            }
        }
    }
    used
}

fn live_globals(module: &Module, target: &Target, kept: Kept) -> SecondaryMap<Global, bool> {
    let survey = |_: &mut (), function: &Function| globals_used(function, target);
    let uses = parallel::map(&module.functions, module.inst_count(), || (), survey);
    Marker::new(module, target).run(kept, &uses)
}

/// Removes the functions that no entry point or export leads to.
pub fn remove_dead_functions(module: &mut Module, target: &Target) -> bool {
    let is_live = live_globals(module, target, Kept::default());
    drop_functions(module, target, &is_live)
}

fn drop_functions(module: &mut Module, target: &Target, is_live: &SecondaryMap<Global, bool>) -> bool {
    let before = module.functions.len();
    module.functions.retain(|function| is_live[function.head]);
    let has_changed = module.functions.len() < before;
    if has_changed {
        forget_in_debug_info(module, target, |globals, global| {
            globals.get(global).op == Op::Function && !is_live[global]
        });
    }
    has_changed
}

/// Removes those functions, and the variables, types and constants that the rest do not use.
pub fn remove_dead_globals(module: &mut Module, target: &Target, kept: Kept) {
    let is_live = live_globals(module, target, kept);
    drop_functions(module, target, &is_live);
    let globals = &module.globals;
    module.declarations.retain(|&global| {
        let declaration = globals.get(global);
        // Debug information in a function may still use the type, and then needs its announcement.
        let is_announcement = declaration.op == Op::TypeForwardPointer;
        is_live[global]
            || is_announcement
                && (target.has_debug_info() || declaration.globals().any(|pointer| is_live[pointer]))
    });
    module.entry_points.iter_mut().for_each(|entry| entry.interface.retain(|&variable| is_live[variable]));
    forget_in_debug_info(module, target, |globals, global| {
        is_variable(globals.get(global).op) && !is_live[global]
    });
}

/// Makes debug information stop naming the globals that are gone.
pub(crate) fn forget_in_debug_info(
    module: &mut Module,
    target: &Target,
    is_gone: impl Fn(&Globals, Global) -> bool + Sync,
) {
    if !target.has_debug_info() {
        return;
    }
    let names_gone = |globals: &Globals, instruction: Instruction<'_>| {
        target.debug_set(instruction).is_some()
            && instruction.globals().any(|global| is_gone(globals, global))
    };
    for global in [&module.declarations[..], &module.epilogue].concat() {
        let old = module.globals.get(global);
        if !names_gone(&module.globals, old) {
            continue;
        }
        let Instruction { op, ty, attached, .. } = old;
        let mut operands = old.operands.to_vec();
        let none = [operands[0], Operand::literal(Debug::DebugInfoNone)];
        let none = module.globals.intern(Instruction::new(Op::ExtInst, ty, &none));
        let is_stale =
            |operand: &&mut Operand| operand.as_global().is_some_and(|named| is_gone(&module.globals, named));
        operands.iter_mut().filter(is_stale).for_each(|operand| *operand = none.into());
        module.set(global, Instruction { op, ty, operands: &operands, attached });
    }
    module.map_functions(|globals, function| {
        function.retain(|function, inst| !names_gone(globals, function.get(inst)))
    });
}
