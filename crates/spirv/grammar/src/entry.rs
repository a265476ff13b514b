//! One row of the grammar.

use crate::{Capability, Extension, OpClass, OperandKind, Version, tables};

/// A start and a length in one of the tables. Unlike a slice, it needs no relocation at start-up.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Run(pub u32, pub u8);

impl Run {
    #[inline]
    fn of<T>(self, table: &'static [T]) -> &'static [T] {
        &table[self.0 as usize..][..self.1 as usize]
    }

    #[inline]
    pub(crate) fn text(self) -> &'static str {
        &tables::TEXT[self.0 as usize..self.0 as usize + self.1 as usize]
    }
}

/// How many times an operand appears.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantifier {
    One,
    Optional,
    Any,
}

/// An operand of an instruction, or a parameter that follows an enumerant.
#[derive(Clone, Copy, Debug)]
pub struct OperandSpec {
    pub kind: OperandKind,
    pub quantifier: Quantifier,
    name: Run,
}

impl OperandSpec {
    /// The operand's name in the specification, which may be empty.
    pub fn name(&self) -> &'static str {
        self.name.text()
    }
}

/// What an instruction defines. The discriminant is the number of words that this takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Yields {
    Nothing,
    Id,
    TypedId,
}

/// An instruction, an extended instruction or an enumerant.
#[derive(Debug)]
pub struct Entry {
    pub value: u32,
    name: Run,
    operands: Run,
    capabilities: Run,
    extensions: Run,
    /// The first version whose core has this. Without one, only an extension or capability gives it.
    pub version: Option<Version>,
    pub last_version: Option<Version>,
    /// `Unclassified` for all but core instructions.
    pub class: OpClass,
    /// `Nothing` for all but core instructions.
    pub yields: Yields,
}

impl Entry {
    /// The name in assembly text, such as `OpIAdd` or `2D`.
    #[inline]
    pub fn name(&self) -> &'static str {
        self.name.text()
    }

    /// All operands, from the result type on; for an enumerant, the parameters that follow it.
    #[inline]
    pub fn operands(&self) -> &'static [OperandSpec] {
        self.operands.of(&tables::OPERANDS)
    }

    /// The operands after the result type and the result.
    #[inline]
    pub fn inputs(&self) -> &'static [OperandSpec] {
        &self.operands()[self.yields as usize..]
    }

    /// Any one of these enables the entry. For a capability, these are the ones that it implies.
    #[inline]
    pub fn capabilities(&self) -> &'static [Capability] {
        self.capabilities.of(&tables::CAPABILITIES)
    }

    /// Any one of these gives the entry to a version whose core lacks it.
    #[inline]
    pub fn extensions(&self) -> &'static [Extension] {
        self.extensions.of(&tables::EXTENSIONS)
    }
}

pub(crate) const fn operand(kind: OperandKind, quantifier: Quantifier, name: Run) -> OperandSpec {
    OperandSpec { kind, quantifier, name }
}

#[expect(clippy::too_many_arguments, reason = "the columns of a generated row")]
pub(crate) const fn entry(
    value: u32,
    name: Run,
    operands: Run,
    capabilities: Run,
    extensions: Run,
    [version, last_version]: [Option<Version>; 2],
    class: OpClass,
    yields: Yields,
) -> Entry {
    Entry { value, name, operands, capabilities, extensions, version, last_version, class, yields }
}
