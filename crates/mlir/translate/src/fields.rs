//! Where an op keeps each operand of its instruction.
//!
//! An op's SSA operands and its attributes are each in the order of the binary, so the grammar and
//! the op's row are enough to interleave them.

use spiracle_dialect::Code;
use spiracle_dialect::key::{self, MemoryOperand};
use spiracle_grammar::{
    Category, Enumerant, ExtInstSet, MemoryAccess, OperandKind as Kind, Quantifier, Scope, StorageClass,
};
use spiracle_ir::{Enum, OpDef};

type AttrName = &'static str;

#[derive(Clone, Copy)]
pub(crate) enum Field {
    /// The next SSA operand.
    Value,
    /// All remaining SSA operands.
    OtherValues,
    /// An attribute that is the id of a function.
    Symbol(AttrName),
    /// An attribute that is the id of a type.
    Type(AttrName),
    /// An enum attribute that is the id of a constant, such as a scope, if the op has it.
    EnumId(AttrName, Enum),
    /// An enum attribute that is a literal, if the op has it.
    Enum(AttrName, Enum),
    Number(AttrName),
    /// An array attribute that is all remaining literals.
    Numbers(AttrName),
    /// A memory operand if the op has it, and which of the SSA operands is its pointer.
    Memory(&'static MemoryOperand, usize),
    /// The storage class of the result type.
    ResultStorage,
}

/// The bits of a memory operand that take a scope, in the order of [`MemoryOperand::scopes`].
pub(crate) const SCOPED_ACCESSES: [MemoryAccess; 2] =
    [MemoryAccess::MakePointerAvailable, MemoryAccess::MakePointerVisible];

/// The scope of such a bit where the text gives none.
pub(crate) fn default_scope(storage: Option<StorageClass>) -> Scope {
    if storage == Some(StorageClass::Workgroup) { Scope::Workgroup } else { Scope::QueueFamily }
}

/// The set and the number of an extended instruction.
pub(crate) fn extended(code: Code) -> Option<(ExtInstSet, u32)> {
    match code {
        Code::Glsl(number) => Some((ExtInstSet::Glsl, number.0)),
        Code::OpenCl(number) => Some((ExtInstSet::OpenCl, number.0)),
        _ => None,
    }
}

#[derive(Clone)]
pub(crate) struct Fields {
    list: Vec<Field>,
    leading_values: Option<usize>,
}

impl Fields {
    /// `None` for an op that has a translation of its own, such as a branch.
    pub fn of(row: &OpDef) -> Option<Self> {
        let specs = match Code::from_bits(row.code) {
            Code::Core(opcode) => opcode.entry()?.inputs(),
            code => extended(code).and_then(|(set, number)| set.namespace().get(number))?.operands(),
        };
        let has = |name| row.form.attributes.iter().any(|spec| spec.name == name);
        let mut attributes = row.form.attributes.iter().peekable();
        let mut accesses = [(&key::ACCESS, 0), (&key::MATRIX_ACCESS, 0), (&key::SOURCE_ACCESS, 1)]
            .into_iter()
            .filter(|(keys, _)| has(keys.mask));
        let mut list = Vec::new();
        for spec in specs {
            let upcoming = attributes.peek().map(|attribute| attribute.name);
            let mut name = || attributes.next().map(|attribute| attribute.name);
            list.push(match (spec.kind, spec.quantifier) {
                (Kind::MemoryAccess, _) => {
                    accesses.next().map(|(keys, pointer)| Field::Memory(keys, pointer))?
                }
                (Kind::IdRef, _) if upcoming == Some(key::CALLEE) => Field::Symbol(name()?),
                (Kind::IdRef, _) if spec.name() == "Type" => Field::Type(name()?),
                (Kind::IdRef, Quantifier::Any) => Field::OtherValues,
                (Kind::IdRef, _) if spec.name() != "MemoryLayout" => Field::Value,
                (Kind::LiteralInteger, Quantifier::Any) => Field::Numbers(name()?),
                (Kind::LiteralInteger, _) => Field::Number(name()?),
                (Kind::StorageClass, _) if upcoming.is_none() => Field::ResultStorage,
                (kind, _) => {
                    let attribute = attributes.next()?;
                    let field = if kind.category() == Category::Id { Field::EnumId } else { Field::Enum };
                    field(attribute.name, attribute.rule.enumeration?)
                }
            });
            if spec.kind == Kind::ImageOperands {
                list.push(Field::OtherValues);
            }
        }
        if let Some(direction) = attributes.find(|attribute| attribute.name == key::DIRECTION) {
            list.push(Field::EnumId(direction.name, direction.rule.enumeration?));
        }
        let is_value = |field: &&Field| matches!(field, Field::Value | Field::OtherValues);
        let (leading, rest) = list.split_at(list.iter().take_while(is_value).count());
        let count =
            if matches!(leading.last(), Some(Field::OtherValues)) { usize::MAX } else { leading.len() };
        let leading_values = (!rest.iter().any(|field| is_value(&field))).then_some(count);
        Some(Self { list, leading_values })
    }

    /// The most SSA operands that the op can have, if they all come before its other operands.
    #[inline]
    pub fn leading_values(&self) -> Option<usize> {
        self.leading_values
    }

    #[inline]
    pub fn list(&self) -> &[Field] {
        &self.list
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<Field> {
        self.list.get(index).copied()
    }
}

#[cfg(test)]
mod tests {
    use spiracle_grammar::Op;
    use spiracle_ir::{Successors, Traits};

    use super::*;

    #[test]
    fn every_op_inside_a_block_has_fields() {
        for row in spiracle_dialect::SPIRV.rows() {
            let has_own_translation = row.traits.has(Traits::IN_MODULE)
                || row.form.successors != Successors::None
                || matches!(
                    Code::from_bits(row.code),
                    Code::Pseudo(_) | Code::Core(Op::Constant | Op::SpecConstantOp)
                );
            assert!(has_own_translation || Fields::of(row).is_some(), "{}", row.name);
        }
    }
}
