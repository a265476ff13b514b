//! What a front end knows and SPIR-V has no instruction for. Marks carry it through inlining as
//! instructions of a private extended set, and none is left in the result.

use spiracle_ssa::Instruction;

use crate::rewrite::Imports;

/// The name of the extended set.
pub const MARKS: &str = "NonSemantic.Spiracle.Marks";

/// The instructions of [`MARKS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    /// What comes before it runs in the same turn as the mark that is its operand. The mark in a loop's
    /// header, which counts its turns, has no operand unless that loop is itself in one.
    Convergence = 1,
    /// For the innermost loop around it: constants with a loop control and its parameters.
    LoopControl,
    /// For the branch that ends its block: a constant with a selection control.
    SelectionControl,
    /// Gives a resource, by its set, its binding, the length of its array, its index and its name.
    Resource,
    /// Likewise, but with its place among those that take the free bindings instead of a binding.
    ImplicitResource,
    /// Gives the counter of a resource, by the set, the binding and that resource.
    Counter,
    ImplicitCounter,
}

impl Mark {
    /// The mark that an instruction is, in a module with these imports of [`MARKS`].
    pub(crate) fn of(instruction: Instruction<'_>, imports: &Imports) -> Option<Self> {
        use Mark::*;
        let all = [
            Convergence,
            LoopControl,
            SelectionControl,
            Resource,
            ImplicitResource,
            Counter,
            ImplicitCounter,
        ];
        let number = imports.number_of(instruction)?;
        all.into_iter().find(|&mark| mark as u32 == number)
    }
}
