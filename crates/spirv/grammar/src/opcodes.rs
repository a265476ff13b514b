//! What kind of thing an opcode defines.

use crate::{Enumerant, Op, OpClass};

#[inline]
pub fn class_of(op: Op) -> OpClass {
    op.entry().map_or(OpClass::Unclassified, |entry| entry.class)
}

/// Whether the opcode defines a type. The grammar files a few of these under other classes.
#[inline]
pub fn is_type(op: Op) -> bool {
    match op.entry() {
        _ if op < Op::TypePipeStorage => (Op::TypeVoid..=Op::TypePipe).contains(&op),
        entry => entry.is_some_and(|entry| entry.name().starts_with("OpType")),
    }
}

/// Whether the opcode defines a constant, specializable or not.
pub fn is_constant(op: Op) -> bool {
    class_of(op) == OpClass::ConstantCreation
        || matches!(
            op,
            Op::ConstantFunctionPointerINTEL
                | Op::ConstantStringAMDX
                | Op::SpecConstantStringAMDX
                | Op::GraphConstantARM
                | Op::AsmTargetINTEL
                | Op::AsmINTEL
        )
}

/// Whether the opcode defines a constant that a client may override, or one that follows from those.
pub fn is_spec_constant(op: Op) -> bool {
    op.entry().is_some_and(|entry| entry.name().starts_with("OpSpecConstant"))
}

#[inline]
pub fn is_variable(op: Op) -> bool {
    matches!(op, Op::Variable | Op::UntypedVariableKHR)
}

/// Whether the opcode wraps an instruction of an extended set.
#[inline]
pub fn is_extended(op: Op) -> bool {
    matches!(op, Op::ExtInst | Op::ExtInstWithForwardRefsKHR)
}

/// Whether the opcode ends a block.
#[inline]
pub fn is_terminator(op: Op) -> bool {
    matches!(
        op,
        Op::Branch
            | Op::BranchConditional
            | Op::Switch
            | Op::Return
            | Op::ReturnValue
            | Op::Kill
            | Op::Unreachable
            | Op::TerminateInvocation
            | Op::IgnoreIntersectionKHR
            | Op::TerminateRayKHR
            | Op::EmitMeshTasksEXT
            | Op::AbortKHR
    )
}
