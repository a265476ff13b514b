//! The attributes of functions, results and parameters that matter to a code generator.

use crate::{Align, Type};

keywords! {
    Attribute {
        AlwaysInline = "alwaysinline", NoInline = "noinline", OptimizeNone = "optnone",
        ZeroExtend = "zeroext", SignExtend = "signext", ByValue = "byval", ByReference = "byref",
        StructReturn = "sret", NoAlias = "noalias", NoCapture = "nocapture", ReadOnly = "readonly",
        ReadNone = "readnone", NoReturn = "noreturn", ShaderEntry = "hlsl.shader",
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Attributes {
    present: u16,
    pub align: Align,
    /// How many bytes are `dereferenceable`.
    pub dereferenceable: u32,
    /// The type that `byval`, `byref` or `sret` names.
    pub pointee: Option<Type>,
}

impl Attributes {
    pub fn has(&self, attribute: Attribute) -> bool {
        self.present & 1 << attribute as u16 != 0
    }

    /// The type that `byval` names.
    pub(crate) fn copied_type(&self) -> Option<Type> {
        self.pointee.filter(|_| self.has(Attribute::ByValue))
    }

    pub(crate) fn add(&mut self, attribute: Attribute) {
        self.present |= 1 << attribute as u16;
    }

    pub fn remove(&mut self, attribute: Attribute) {
        self.present &= !(1 << attribute as u16);
    }

    pub(crate) fn add_all(&mut self, other: Self) {
        self.present |= other.present;
    }
}
