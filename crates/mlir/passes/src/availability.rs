//! What an op requires, as MLIR counts it.
//!
//! The answers are the grammar's, except for the rows of [`OVERRIDES`].

use spiracle_dialect::enums;
use spiracle_dialect::generic::{Instruction, Operand};
use spiracle_dialect::types::Types;
use spiracle_grammar::{
    Capability as C, Category, Entry, Enumerant, Extension, MemorySemantics, Namespace, Version, bits_of,
};
use spiracle_rules::types::{Shape, TypeTable};
use spiracle_rules::{Requirement, instructions};

use crate::prelude::*;

enum Override {
    /// A choice of capabilities, and the one that MLIR offers instead.
    Choice(&'static [C], &'static [C]),
    /// A capability also implies another.
    Implies(C, C),
    /// A capability comes with any of these extensions.
    Extensions(C, &'static [Extension]),
    /// A capability raises the version to its own where the target allows, and still lists its extension.
    RaisesVersion(C),
    /// A capability is listed after the others that one type needs.
    ListedLast(C),
    /// A capability is declared if the target allows it, and is no error otherwise.
    Optional(C),
    /// An extension is not listed merely because another depends on it.
    NoDependency(Extension),
}

/// Where MLIR's tests pin another answer than the grammar's.
const OVERRIDES: [Override; 11] = [
    Override::Choice(&[C::SampledBuffer], &[C::ImageBuffer, C::SampledBuffer]),
    Override::Choice(&[C::DotProductInput4x8Bit, C::DotProductInputAll], &[C::DotProductInput4x8Bit]),
    Override::Implies(C::TensorsARM, C::Int8),
    Override::Extensions(C::GraphARM, &[Extension::SPV_ARM_graph, Extension::SPV_ARM_tensors]),
    Override::RaisesVersion(C::VulkanMemoryModel),
    Override::ListedLast(C::BFloat16TypeKHR),
    Override::NoDependency(Extension::SPV_KHR_storage_buffer_storage_class),
    Override::Optional(C::Int64ImageEXT),
    Override::Optional(C::GroupNonUniformArithmetic),
    Override::Optional(C::VariablePointers),
    Override::Optional(C::VariablePointersStorageBuffer),
];

fn alternatives(requirement: &Requirement) -> &'static [C] {
    let replaced = OVERRIDES.iter().find_map(|row| match *row {
        Override::Choice(grammar, mlir) if grammar == requirement.capabilities => Some(mlir),
        _ => None,
    });
    replaced.unwrap_or(requirement.capabilities)
}

/// One of the [`choices`], as a list that a requirement can hold.
pub fn alone(requirement: &Requirement, choice: C) -> &'static [C] {
    alternatives(requirement).iter().find(|&&one| one == choice).map_or(&[], std::slice::from_ref)
}

/// The capabilities of which a requirement needs one. MLIR tries them in the order of their names.
pub fn choices(requirement: &Requirement) -> Vec<C> {
    let mut choices = alternatives(requirement).to_vec();
    choices.sort_by_cached_key(|&capability| enums::spell(enums::CAPABILITY, capability));
    choices
}

/// What a capability implies, directly or not.
pub fn implied(capability: C) -> Vec<C> {
    let direct = |capability: C| {
        let added = OVERRIDES.iter().filter_map(move |row| match *row {
            Override::Implies(implying, other) if implying == capability => Some(other),
            _ => None,
        });
        Requirement::of_value(capability).capabilities.iter().copied().chain(added)
    };
    let mut found: Vec<C> = direct(capability).collect();
    let mut next = 0;
    while let Some(&one) = found.get(next) {
        found.extend(direct(one));
        next += 1;
    }
    found
}

/// The version or the extensions that a module needs in order to name a capability.
pub fn to_declare(capability: C) -> Requirement {
    let requirement = Requirement::to_declare(capability);
    let replaced = OVERRIDES.iter().find_map(|row| match *row {
        Override::Extensions(declared, extensions) if declared == capability => Some(extensions),
        _ => None,
    });
    // An extension that opens a capability of every version to another API is no way to get it.
    let needless = (requirement.version == Some(Version::V1_0)).then_some(&[][..]);
    replaced.or(needless).map_or(requirement, |extensions| requirement.or_extension(extensions))
}

pub fn raises_version(capability: C) -> bool {
    OVERRIDES.iter().any(|row| matches!(*row, Override::RaisesVersion(one) if one == capability))
}

pub fn is_listed_last(requirement: &Requirement) -> bool {
    OVERRIDES.iter().any(|row| matches!(*row, Override::ListedLast(one) if requirement.capabilities == [one]))
}

pub fn is_no_dependency(extension: Extension) -> bool {
    OVERRIDES.iter().any(|row| matches!(*row, Override::NoDependency(one) if one == extension))
}

pub fn is_optional(requirement: &Requirement) -> bool {
    OVERRIDES.iter().any(|row| matches!(*row, Override::Optional(one) if requirement.capabilities == [one]))
}

/// The core instruction of a named op or of a generic one.
fn opcode_of(ir: &Ir, op: Op) -> Option<Opcode> {
    match ir.code(op) {
        Code::Core(opcode) => Some(opcode),
        _ => Some(Instruction::of(ir, op)?.opcode),
    }
}

/// The grammar's entry for the instruction that an op stands for.
pub fn instruction_entry(ir: &Ir, op: Op) -> Option<&'static Entry> {
    match ir.code(op) {
        Code::Glsl(number) => number.entry(),
        Code::OpenCl(number) => number.entry(),
        Code::Pseudo(Pseudo::GraphOutputs) => Opcode::GraphSetOutputARM.entry(),
        _ => opcode_of(ir, op)?.entry(),
    }
}

/// What an enumerant needs, or each bit of a mask.
fn of_enumerant(namespace: Namespace, mut value: u32, found: &mut Vec<Requirement>) {
    if namespace == MemorySemantics::NAMESPACE {
        // Compilers set the bit for atomic counters in every full barrier, though Vulkan has none.
        value &= !MemorySemantics::AtomicCounterMemory.0;
    }
    if namespace.operand_kind().is_some_and(|kind| kind.category() == Category::BitEnum) {
        found.extend(bits_of(value).filter_map(|bit| namespace.get(bit)).map(Requirement::of));
    } else {
        found.extend(namespace.get(value).map(Requirement::of));
    }
}

fn of_instruction(instruction: &Instruction, found: &mut Vec<Requirement>) {
    for operand in &instruction.operands {
        if let Operand::Named(namespace, value) = *operand {
            of_enumerant(namespace, value, found);
        }
    }
}

fn shape(ir: &Ir, ty: Type) -> Shape {
    Types(ir).shape(ty, &mut Vec::new())
}

/// What an op needs for its instruction and its enumerated operands, but not for its types.
pub fn of_op(ir: &Ir, op: Op) -> Vec<Requirement> {
    let mut found = Vec::from_iter(instruction_entry(ir, op).map(Requirement::of));
    for spec in ir.def(op).iter().flat_map(|def| def.form.attributes) {
        if let Some(&AttrData::Enum(enumeration, value)) =
            ir.attr(op, spec.name).map(|attr| ir.attr_data(attr))
            && let Some(kind) = enums::operand_kind(enumeration)
        {
            of_enumerant(kind.namespace(), value, &mut found);
        }
    }
    if let Some(instruction) = Instruction::of(ir, op) {
        of_instruction(instruction, &mut found);
    }
    match ir.code(op) {
        Code::Glsl(_) => found.push(Requirement::any_of(&[C::Shader])),
        Code::OpenCl(_) => found.push(Requirement::any_of(&[C::Kernel])),
        _ => {}
    }
    let (Some(opcode), [_, ..]) = (opcode_of(ir, op), ir.operands(op)) else { return found };
    if opcode == Opcode::Dot || (Opcode::SDot..=Opcode::SUDotAccSat).contains(&opcode) {
        let factor = ir.operand_type(op, 0);
        found.push(instructions::dot_product(shape(ir, factor), shape(ir, ir.element_or_self(factor))));
    } else if opcode == Opcode::Select
        && ir.operand_type(op, 0) == Type::I1
        && ir.results(op).any(|result| ir.is_composite(ir.type_of(result)))
    {
        found.push(Requirement::version(Version::V1_4));
    }
    found
}
