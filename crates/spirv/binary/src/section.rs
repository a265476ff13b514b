//! The parts of a module.

use spiracle_grammar::{Op, OpClass, class_of, is_constant, is_type};

/// The sections of a module, in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    Capabilities,
    Extensions,
    Imports,
    MemoryModel,
    SamplerAddressing,
    EntryPoints,
    ExecutionModes,
    /// `OpString` and the `OpSource` family.
    Sources,
    Names,
    Processes,
    Annotations,
    /// Types, constants and global variables.
    Declarations,
    /// Functions without a body.
    Prototypes,
    Functions,
    Graphs,
}

impl Section {
    /// The only section that may hold `op`, if it cannot be in a function.
    #[inline]
    pub fn of(op: Op) -> Option<Self> {
        Some(match op {
            Op::Capability | Op::ConditionalCapabilityINTEL => Self::Capabilities,
            Op::Extension | Op::ConditionalExtensionINTEL => Self::Extensions,
            Op::ExtInstImport => Self::Imports,
            Op::MemoryModel => Self::MemoryModel,
            Op::SamplerImageAddressingModeNV => Self::SamplerAddressing,
            Op::EntryPoint | Op::ConditionalEntryPointINTEL => Self::EntryPoints,
            Op::ExecutionMode | Op::ExecutionModeId => Self::ExecutionModes,
            Op::Source | Op::SourceContinued | Op::SourceExtension | Op::String => Self::Sources,
            Op::Name | Op::MemberName => Self::Names,
            Op::ModuleProcessed => Self::Processes,
            Op::TypeForwardPointer => Self::Declarations,
            Op::AliasDomainDeclINTEL | Op::AliasScopeDeclINTEL | Op::AliasScopeListDeclINTEL => {
                Self::Annotations
            }
            _ => match class_of(op) {
                OpClass::Annotation => Self::Annotations,
                OpClass::TypeDeclaration | OpClass::ConstantCreation => Self::Declarations,
                OpClass::Graph | OpClass::Reserved | OpClass::Unclassified
                    if is_type(op) || is_constant(op) =>
                {
                    Self::Declarations
                }
                OpClass::Graph => Self::Graphs,
                _ => return None,
            },
        })
    }
}
