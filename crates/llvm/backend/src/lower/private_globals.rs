//! Finds a home for the variables of address space 0, where SPIR-V has only a function's own.
//!
//! One that is only read goes to constant storage, and any other to global storage. That is enough
//! while its address stays in sight. If one is stored or passed on, no `Function` pointer could hold
//! it, so address space 0 as a whole becomes generic. So it does if a global or local pointer is cast
//! into it, and for the front ends that take it to be flat.

use cranelift_entity::{EntitySet, SecondaryMap};
use spiracle_llvm::{Body, CastOp, Global, Local, Module, Op, Value};

use crate::builtins;
use crate::target::space;

#[derive(Clone, Default)]
pub(super) struct Placement {
    /// Whether pointers into address space 0 are generic.
    pub is_generic: bool,
    /// The constants whose address becomes generic, which one in constant storage cannot.
    needs_global_storage: EntitySet<Global>,
}

impl Placement {
    pub fn space(&self, module: &Module, global: Global) -> u32 {
        let data = &module.globals[global];
        let is_constant = data.variable().is_some_and(|variable| variable.is_constant);
        match data.space {
            space::PRIVATE if is_constant && !self.needs_global_storage.contains(global) => space::CONSTANT,
            space::PRIVATE | space::GENERIC => space::GLOBAL,
            space => space,
        }
    }

    fn escape(&mut self, global: Global) {
        self.is_generic = true;
        self.needs_global_storage.insert(global);
    }

    fn follow_uses(&mut self, module: &Module, body: &Body) {
        let mut points_into = SecondaryMap::<Local, Option<Global>>::new();
        let reached = body.dominance_order().into_iter().flat_map(|block| body.block(block));
        // A `phi` may use what comes after it.
        for local in reached.clone().chain(reached.filter(|&local| body[local].op == Op::Phi)) {
            let operands = body.operands(local);
            for (at, &operand) in operands.iter().enumerate() {
                let Some(global) = operand
                    .as_local()
                    .map_or_else(|| private_variable(module, operand), |it| points_into[it])
                else {
                    continue;
                };
                let callee = || {
                    module
                        .global_at(operands[0])
                        .and_then(|callee| builtins::classify(&module.globals[callee]))
                };
                match (body[local].op, at) {
                    (Op::GetElementPtr(_) | Op::Cast(CastOp::Bitcast), 0) => {
                        points_into[local] = Some(global)
                    }
                    (Op::Load(None) | Op::Intrinsic(_), _) => {}
                    (Op::Cast(CastOp::AddrSpaceCast), _)
                        if module.types.space(body[local].ty) == Some(space::CONSTANT) => {}
                    (
                        Op::Load(_)
                        | Op::Store(_)
                        | Op::AtomicRmw(..)
                        | Op::CmpXchg(..)
                        | Op::Cast(CastOp::AddrSpaceCast),
                        0,
                    ) => {
                        self.needs_global_storage.insert(global);
                    }
                    (Op::Call, _) if callee().is_some() => {}
                    _ => self.escape(global),
                }
            }
        }
    }
}

fn private_variable(module: &Module, value: Value) -> Option<Global> {
    module.global_at(value).filter(|&global| is_private_variable(module, global))
}

fn is_private_variable(module: &Module, global: Global) -> bool {
    let data = &module.globals[global];
    data.space == space::PRIVATE
        && data.variable().is_some()
        && builtins::variable_named(&data.name).is_none()
}

/// `in_initializers` pairs each variable or alias with the globals whose address it holds.
pub(super) fn place(module: &Module, is_flat: bool, in_initializers: &[(Global, Global)]) -> Placement {
    let mut placement = Placement { is_generic: is_flat, ..Placement::default() };
    if !module.globals.keys().any(|global| is_private_variable(module, global)) {
        return placement;
    }
    for &(_, held) in in_initializers {
        if is_private_variable(module, held) {
            placement.escape(held);
        }
    }
    for body in module.globals.values().filter_map(|global| global.body()) {
        placement.follow_uses(module, body);
    }
    placement
}
