//! One look at every call of the module, which spares most modules the steps that follow.

use cranelift_entity::EntitySet;
use spiracle_llvm::{Constant, ConstantData, Definition, Global, Module, Op, Variable};

use super::traps;
use crate::Program;

#[derive(Default)]
pub(super) struct Calls {
    /// A caller and its callee, for each call of a function that has a body.
    pub edges: Vec<(Global, Global)>,
    pub called: EntitySet<Global>,
    /// The functions that have a trap of their own.
    pub trapping: Vec<Global>,
    /// The functions that call through a pointer, or have inline assembly.
    pub indirect: Vec<Global>,
    /// Whether a call is indirect, or the address of a function is used other than to call it.
    pub has_function_pointers: bool,
}

impl Calls {
    pub fn of(program: &Program) -> Self {
        let module = &program.module;
        let holders = holding_a_function(module);
        let mut calls = Self::default();
        for (caller, data) in module.globals.iter() {
            if let Definition::Variable(Variable { initializer: Some(value), .. }) = data.definition {
                calls.has_function_pointers |= holders.contains(value);
            }
            let Some(body) = data.body() else { continue };
            let mut direct_calls = 0;
            let mut has_trap = false;
            for local in body.locals() {
                has_trap = has_trap || traps::is_trap(program, body, local);
                if !matches!(body[local].op, Op::Call) {
                    continue;
                }
                let Some(callee) = module.global_at(body.operands(local)[0]) else {
                    calls.indirect.push(caller);
                    calls.has_function_pointers = true;
                    continue;
                };
                direct_calls += 1;
                if module.globals[callee].body().is_some() {
                    calls.edges.push((caller, callee));
                    calls.called.insert(callee);
                }
            }
            calls.trapping.extend(has_trap.then_some(caller));
            calls.has_function_pointers |=
                body.constants().filter(|&constant| holders.contains(constant)).count() > direct_calls;
        }
        calls
    }
}

/// The constants that are, or are made from, the address of a function or of an alias.
fn holding_a_function(module: &Module) -> EntitySet<Constant> {
    let mut holders = EntitySet::with_capacity(module.constants.handles().len());
    for constant in module.constants.handles() {
        let holds_one = match module.constants[constant] {
            ConstantData::Global(global) => {
                matches!(module.globals[global].definition, Definition::Function(_) | Definition::Alias(_))
            }
            _ => module.constants.parts(constant).iter().any(|&part| holders.contains(part)),
        };
        if holds_one {
            holders.insert(constant);
        }
    }
    holders
}
