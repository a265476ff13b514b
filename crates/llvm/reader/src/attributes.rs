//! The attributes of functions, results and parameters that matter to a code generator.

use crate::{Align, Type};

keywords! {
    Attribute {
        AlwaysInline = "alwaysinline", NoInline = "noinline", OptimizeNone = "optnone",
        ZeroExtend = "zeroext", SignExtend = "signext", ByValue = "byval", ByReference = "byref",
        StructReturn = "sret", NoAlias = "noalias", NoCapture = "nocapture", ReadOnly = "readonly",
        ReadNone = "readnone", NoReturn = "noreturn", MaximalReconvergence = "enable-maximal-reconvergence",
    }
}

/// What `hlsl.shader` says that an entry point is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Compute,
    Vertex,
    Pixel,
    Other,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Attributes {
    present: u16,
    pub align: Align,
    /// The type that `byval`, `byref` or `sret` names.
    pub pointee: Option<Type>,
    pub stage: Option<Stage>,
    /// `hlsl.numthreads`, with 0 for what is not a number.
    pub threads: Option<[u16; 3]>,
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
        self.stage = other.stage.or(self.stage);
        self.threads = other.threads.or(self.threads);
    }

    /// An attribute such as `"key"="value"`.
    pub(crate) fn add_string(&mut self, key: &[u8], value: &[u8]) {
        match (key, value) {
            (b"hlsl.shader", b"compute") => self.stage = Some(Stage::Compute),
            (b"hlsl.shader", b"vertex") => self.stage = Some(Stage::Vertex),
            (b"hlsl.shader", b"pixel") => self.stage = Some(Stage::Pixel),
            (b"hlsl.shader", _) => self.stage = Some(Stage::Other),
            (b"hlsl.numthreads", _) => {
                let text = String::from_utf8_lossy(value);
                let mut numbers = text.split(',').map(|number| number.trim().parse().unwrap_or(0));
                self.threads = Some([(); 3].map(|()| numbers.next().unwrap_or(0)));
            }
            (_, b"true") if key == Attribute::MaximalReconvergence.keyword().as_bytes() => {
                self.add(Attribute::MaximalReconvergence)
            }
            _ => {}
        }
    }
}
