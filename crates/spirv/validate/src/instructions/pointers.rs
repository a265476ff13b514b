//! Which instructions may take and give a logical pointer.

use spiracle_grammar::{Capability as C, Op, OpClass, StorageClass as S, class_of};

use crate::Inst;
use crate::fault::Check;

/// Whether the opcode chooses a pointer at run time.
pub fn makes_variable_pointer(op: Op) -> bool {
    matches!(
        op,
        Op::Select
            | Op::Phi
            | Op::FunctionCall
            | Op::Load
            | Op::ConstantNull
            | Op::PtrAccessChain
            | Op::UntypedPtrAccessChainKHR
    )
}

/// Whether a memory instruction works only on physical pointers.
fn needs_address(op: Op) -> bool {
    matches!(
        op,
        Op::GenericPtrMemSemantics
            | Op::UntypedPrefetchKHR
            | Op::UntypedInBoundsPtrAccessChainKHR
            | Op::VariableLengthArrayINTEL
            | Op::UntypedVariableLengthArrayINTEL
            | Op::MaskedGatherINTEL
            | Op::MaskedScatterINTEL
    )
}

/// Checks an instruction that gives a pointer into `class`.
#[inline]
pub fn result(i: &Inst<'_>, class: S) -> Check {
    match i.op {
        Op::Variable | Op::AccessChain | Op::FunctionParameter | Op::CopyObject | Op::Undef => Ok(()),
        _ if !i.cx.is_logical() || class == S::PhysicalStorageBuffer || i.cx.options.relaxes_pointers() => {
            Ok(())
        }
        op if makes_variable_pointer(op) || op == Op::Function => variable_pointer(i, class),
        op if matches!(class_of(op), OpClass::Memory | OpClass::Reserved | OpClass::Unclassified) => Ok(()),
        _ => fail!("this instruction cannot give a logical pointer"),
    }
}

/// Checks an operand that is a logical pointer.
pub fn operand(i: &Inst<'_>, at: usize) -> Check {
    use OpClass::{Atomic, Extension, Graph, Memory, Reserved, Unclassified};
    match i.op {
        _ if i.cx.options.relaxes_pointers() => Ok(()),
        Op::ReturnValue
        | Op::Select
        | Op::Phi
        | Op::Variable
        | Op::PtrEqual
        | Op::PtrNotEqual
        | Op::PtrDiff => variable_pointer(i, i.type_of(at).input(0)),
        Op::FunctionCall | Op::CopyObject | Op::LifetimeStart | Op::LifetimeStop => Ok(()),
        op if needs_address(op) => fail!("{op} cannot take a logical pointer"),
        op if matches!(class_of(op), Memory | Atomic | Extension | Graph | Reserved | Unclassified) => Ok(()),
        _ => fail!("this instruction cannot take the logical pointer {}", i.input::<spiracle_binary::Id>(at)),
    }
}

/// Requires that pointers into `class` may be chosen at run time.
pub fn variable_pointer(i: &Inst<'_>, class: S) -> Check {
    let capability = match class {
        S::StorageBuffer => C::VariablePointersStorageBuffer,
        S::Workgroup => C::VariablePointers,
        _ => {
            fail!("a {class} pointer cannot be a variable pointer; only StorageBuffer and Workgroup ones can")
        }
    };
    i.needs(&[capability], format_args!("a variable pointer into {class}"))
}
