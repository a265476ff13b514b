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
