//! What the rules know of a module. Every query is total, so a rule may ask before anything is checked.

mod context;
mod decorations;
mod index;
mod inst;
mod stages;
mod types;
pub mod want;

pub use context::{Context, Def, EntryPoint, Function, Role};
pub use decorations::Decorated;
pub use inst::Inst;
use spiracle_grammar::{Enumerant, Op};
pub use spiracle_grammar::{class_of, is_constant, is_type};
pub use stages::Stages;
pub use types::{ByType, Holds, Ty};

/// Declares a set of bits with named members.
macro_rules! bit_set {
    ($(#[$doc:meta])* $name:ident($word:ty) { $($(#[$bit_doc:meta])* $bit:ident = $shift:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub struct $name($word);

        #[allow(dead_code, reason = "not every set needs every operation")]
        impl $name {
            pub const NONE: Self = Self(0);
            $($(#[$bit_doc])* pub const $bit: Self = Self(1 << $shift);)*

            /// Whether the sets share a member.
            #[inline]
            pub const fn any(self, other: Self) -> bool {
                self.0 & other.0 != 0
            }

            #[inline]
            pub const fn or(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }

            #[inline]
            pub const fn only(self, other: Self) -> Self {
                Self(self.0 & other.0)
            }

            #[inline]
            pub const fn without(self, other: Self) -> Self {
                Self(self.0 & !other.0)
            }

            #[inline]
            pub const fn when(self, condition: bool) -> Self {
                if condition { self } else { Self::NONE }
            }
        }

        impl std::ops::BitOr for $name {
            type Output = Self;

            #[inline]
            fn bitor(self, other: Self) -> Self {
                self.or(other)
            }
        }

        impl std::ops::BitOrAssign for $name {
            #[inline]
            fn bitor_assign(&mut self, other: Self) {
                self.0 |= other.0;
            }
        }
    };
}
use bit_set;

pub fn is_spec_constant(op: Op) -> bool {
    op.entry().is_some_and(|entry| entry.name().starts_with("OpSpecConstant"))
}

#[inline]
pub fn is_variable(op: Op) -> bool {
    matches!(op, Op::Variable | Op::UntypedVariableKHR)
}

#[inline]
pub fn is_extended(op: Op) -> bool {
    matches!(op, Op::ExtInst | Op::ExtInstWithForwardRefsKHR)
}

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
