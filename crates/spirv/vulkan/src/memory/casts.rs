//! Writes OpenCL's casts and pointer arithmetic, for code that is expanded before its pointers are lowered.

use spiracle_grammar::{Op, StorageClass};
use spiracle_ssa::{Type, Value};

use super::bits::reinterpret;
use crate::term::Code;

/// The same address, as a pointer to `pointee`.
pub(crate) fn pointing_to<'c>(code: &'c Code<'c>, pointer: Value, pointee: Type) -> Value {
    let ty = {
        let builder = &mut *code.borrow_mut();
        let own = builder.type_of(pointer);
        let class = builder.globals.storage_class(own).unwrap_or(StorageClass::Generic);
        builder.globals.pointer_type(class, pointee)
    };
    reinterpret(code, pointer, ty)
}

/// A pointer to the `pointee` at `index` of those from `pointer` on.
pub(crate) fn element<'c>(code: &'c Code<'c>, pointer: Value, pointee: Type, index: Value) -> Value {
    let base = pointing_to(code, pointer, pointee);
    code.borrow_mut().binary(Op::PtrAccessChain, base, index)
}
