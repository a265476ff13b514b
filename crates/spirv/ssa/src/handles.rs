//! What instructions refer to each other by.

use std::fmt;
use std::num::NonZeroU32;

use cranelift_entity::EntityRef;

/// A position in an arena. It is stored plus one, so that an `Option` of it takes no more room.
macro_rules! handle {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(NonZeroU32);

        impl EntityRef for $name {
            #[inline]
            fn new(index: usize) -> Self {
                Self(NonZeroU32::MIN.saturating_add(index as u32))
            }

            #[inline]
            fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}{}", stringify!($name), self.index())
            }
        }
    };
}

handle! {
    /// Anything outside a function's body: a type, a constant, a variable, a string or a function.
    Global
}

handle! {
    /// An instruction of one function, and its result.
    Inst
}

handle! {
    /// A block of one function.
    Block
}

/// A [`Global`] that is used as a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type(pub Global);

/// What an id stands for, unless it is a label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Global(Global),
    Local(Inst),
}

/// One word of an instruction after its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Value(Value),
    Block(Block),
    /// An enumerant, or a word of a number or a string.
    Literal(u32),
}

const _: () = assert!(size_of::<Operand>() == 8);

impl Operand {
    #[inline]
    pub fn literal(word: impl Into<u32>) -> Self {
        Self::Literal(word.into())
    }

    #[inline]
    pub fn as_value(self) -> Option<Value> {
        if let Self::Value(value) = self { Some(value) } else { None }
    }

    #[inline]
    pub fn as_global(self) -> Option<Global> {
        if let Self::Value(Value::Global(global)) = self { Some(global) } else { None }
    }

    #[inline]
    pub fn as_inst(self) -> Option<Inst> {
        if let Self::Value(Value::Local(inst)) = self { Some(inst) } else { None }
    }

    #[inline]
    pub fn as_block(self) -> Option<Block> {
        if let Self::Block(block) = self { Some(block) } else { None }
    }

    /// The literal as a number or an enumerant.
    #[inline]
    pub fn as_literal<T: From<u32>>(self) -> Option<T> {
        if let Self::Literal(word) = self { Some(word.into()) } else { None }
    }
}

macro_rules! conversions {
    ($($from:ty => $to:ty: |$handle:ident| $converted:expr;)*) => {
        $(impl From<$from> for $to {
            #[inline]
            fn from($handle: $from) -> Self {
                $converted
            }
        })*
    };
}

conversions! {
    Type => Global: |ty| ty.0;
    Global => Value: |global| Value::Global(global);
    Inst => Value: |inst| Value::Local(inst);
    Value => Operand: |value| Operand::Value(value);
    Global => Operand: |global| Operand::Value(global.into());
    Type => Operand: |ty| ty.0.into();
    Inst => Operand: |inst| Operand::Value(inst.into());
    Block => Operand: |block| Operand::Block(block);
}
