//! One look at every call of the module, which spares most modules the steps that follow.

use cranelift_entity::EntitySet;
use spiracle_llvm::{Body, Constant, Definition, Global, Module, Op};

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
        let mut initializers = module.globals.values().filter_map(|data| data.variable()?.initializer);
        calls.has_function_pointers = initializers.any(|value| holders.contains(value));
        for (caller, own) in module.map_bodies(|_, body| OwnCalls::of(program, body, &holders)) {
            for callee in own.callees {
                calls.edges.push((caller, callee));
                calls.called.insert(callee);
            }
            calls.trapping.extend(own.has_trap.then_some(caller));
            calls.indirect.extend(own.has_indirect_call.then_some(caller));
            calls.has_function_pointers |= own.has_indirect_call || own.takes_an_address;
        }
        calls
    }
}

/// What one function adds to [`Calls`].
#[derive(Default)]
struct OwnCalls {
    callees: Vec<Global>,
    has_trap: bool,
    has_indirect_call: bool,
    takes_an_address: bool,
}

impl OwnCalls {
    fn of(program: &Program, body: &Body, holders: &EntitySet<Constant>) -> Self {
        let module = &program.module;
        let mut own = Self::default();
        let mut direct_calls = 0;
        for local in body.locals() {
            own.has_trap = own.has_trap || traps::is_trap(program, body, local);
            if !matches!(body[local].op, Op::Call) {
                continue;
            }
            let Some(callee) = module.global_at(body.operands(local)[0]) else {
                own.has_indirect_call = true;
                continue;
            };
            direct_calls += 1;
            own.callees.extend(module.globals[callee].body().map(|_| callee));
        }
        own.takes_an_address =
            body.constants().filter(|&constant| holders.contains(constant)).count() > direct_calls;
        own
    }
}

/// The constants that are, or are made from, the address of a function or of an alias.
fn holding_a_function(module: &Module) -> EntitySet<Constant> {
    module.constants.containing(|constant| {
        let definition = module.global_at(constant.into()).map(|global| &module.globals[global].definition);
        matches!(definition, Some(Definition::Function(_) | Definition::Alias(_)))
    })
}
