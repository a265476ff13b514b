//! Makes variables outside functions: those that a host binds, and those that several functions ask for.
//!
//! Functions are rewritten side by side, so they agree on a variable by interning it.

use spiracle_grammar::{Decoration, Op, StorageClass};
use spiracle_ssa::{Attached, Function, Global, Globals, Instruction, Notes, Operand, Type};

/// The one variable of this type with these decorations.
pub(crate) fn shared_variable(
    globals: &mut Globals,
    class: StorageClass,
    pointee: Type,
    attached: Attached,
) -> Global {
    let ty = Some(globals.pointer_type(class, pointee));
    globals.intern(Instruction { op: Op::Variable, ty, operands: &[Operand::literal(class)], attached })
}

pub(crate) fn handle_variable(globals: &mut Globals, ty: Type, attached: Attached) -> Global {
    shared_variable(globals, StorageClass::UniformConstant, ty, attached)
}

/// A constant of type `ty` that points where `variable` does.
pub(crate) fn constant_cast(globals: &mut Globals, ty: Type, variable: Global) -> Global {
    globals.intern(Instruction::new(
        Op::SpecConstantOp,
        Some(ty),
        &[Operand::literal(Op::Bitcast), variable.into()],
    ))
}

/// Decorations that keep an interned variable apart from others of its type. They are dropped in the end.
pub(crate) fn distinct(globals: &mut Globals, identity: u32) -> Notes {
    globals.decorations(&[(Decoration::Alignment, &[identity])])
}

/// The decorations of a descriptor.
pub(crate) fn bound_at(globals: &mut Globals, set: u32, binding: u32) -> Attached {
    let decorations =
        globals.decorations(&[(Decoration::DescriptorSet, &[set]), (Decoration::Binding, &[binding])]);
    Attached { decorations, ..Attached::default() }
}

/// Whether the source says of any index that invocations may choose different descriptors by it.
pub(crate) fn has_divergent_values(globals: &Globals, function: &Function) -> bool {
    function
        .insts()
        .any(|inst| globals.has_decoration(function.get(inst).attached.decorations, Decoration::NonUniform))
}
