//! Finds the modules that take address space 0 to be flat, though nothing but their casts says so.
//!
//! That must be known before a `memmove` is expanded, since it decides which pointers may overlap.

use spiracle_llvm::{Body, CastOp, ConstantData, Definition, Module, Op, Type};

use crate::target::space;

/// Whether code, or an alias that code may use, casts a pointer between address space 0 and global or local
/// memory. A list such as `llvm.used` has such casts in any module, so initializers do not count.
pub(super) fn occur_in(module: &Module) -> bool {
    let constants = &module.constants;
    let is_flat = |from: Type, to: Type| {
        matches!(
            [from, to].map(|ty| module.types.space(ty)),
            [Some(space::PRIVATE), Some(space::GLOBAL | space::LOCAL)]
                | [Some(space::GLOBAL | space::LOCAL), Some(space::PRIVATE)]
        )
    };
    let casting = constants.containing(|constant| match &constants[constant] {
        ConstantData::Expression(Op::Cast(CastOp::AddrSpaceCast), _, parts) => {
            is_flat(constants.type_of(parts[0]), constants.type_of(constant))
        }
        _ => false,
    });
    let has_constant_casts = constants.handles().any(|constant| casting.contains(constant));
    let has_one = |_, body: &Body| {
        let mut casts = body.locals().filter(|&it| matches!(body[it].op, Op::Cast(CastOp::AddrSpaceCast)));
        casts.any(|cast| is_flat(body.type_of(constants, body.operands(cast)[0]), body[cast].ty))
            || has_constant_casts && body.constants().any(|constant| casting.contains(constant))
    };
    module.map_bodies(has_one).iter().any(|&(_, has_one)| has_one)
        || module
            .globals
            .values()
            .any(|data| matches!(data.definition, Definition::Alias(it) if casting.contains(it)))
}
