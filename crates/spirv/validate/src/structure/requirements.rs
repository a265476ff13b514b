//! The version, capabilities and extensions that opcodes and enumerants need.

use spiracle_grammar::{
    BuiltIn, Capability, Category, Decoration, Entry, Enumerant, Extension, GroupOperation, Op, OperandKind,
    bits_of,
};
use spiracle_rules::instructions::is_needed_only_if_accessed;
use spiracle_rules::{Requirement, Unmet};

use crate::fault::{Amend, Check, Nature};
use crate::{Context, Inst};

const STORAGE_16_BIT: &[Capability] = &[
    Capability::StorageBuffer16BitAccess,
    Capability::UniformAndStorageBuffer16BitAccess,
    Capability::StoragePushConstant16,
    Capability::StorageInputOutput16,
];

pub fn opcode(cx: &Context<'_>, op: Op) -> Check {
    let Some(entry) = op.entry() else { return Ok(()) };
    let is_reserved = (Op::ImageSparseSampleProjImplicitLod..=Op::ImageSparseSampleProjDrefExplicitLod)
        .contains(&op)
        || entry.version.is_none() && entry.capabilities().is_empty() && entry.extensions().is_empty();
    forbid!(is_reserved, "this opcode is reserved");
    let mut requirement = Requirement::of(entry);
    if (Op::GroupIAddNonUniformAMD..=Op::GroupSMaxNonUniformAMD).contains(&op)
        && cx.has_extension(Extension::SPV_AMD_shader_ballot)
    {
        return Ok(());
    }
    // Declaring the capability is what needs the version or the extension.
    if !requirement.capabilities.is_empty() && op != Op::TerminateInvocation {
        requirement.version = Requirement::NOTHING.version;
    }
    require(cx, requirement, entry)
}

pub fn enumerant(i: &Inst<'_>, kind: OperandKind, value: u32) -> Check {
    let cx = i.cx;
    let one = |value| {
        // The walk over the operands reports a value that the grammar lacks.
        let Some(entry) = kind.namespace().get(value) else { return Ok(()) };
        let mut requirement = Requirement::of(entry);
        if let Some(capabilities) = capabilities_instead(cx, kind, value) {
            requirement.capabilities = capabilities;
        }
        require(cx, requirement, entry)
    };
    if kind.category() == Category::BitEnum { bits_of(value).try_for_each(one) } else { one(value) }
}

/// Where the capabilities of an enumerant differ from the grammar's.
fn capabilities_instead(cx: &Context<'_>, kind: OperandKind, value: u32) -> Option<&'static [Capability]> {
    let needs_none = match kind {
        // The grammar lists the ones that it implies.
        OperandKind::Capability => true,
        OperandKind::BuiltIn => is_needed_only_if_accessed(BuiltIn(value)),
        OperandKind::GroupOperation => {
            GroupOperation(value) <= GroupOperation::ExclusiveScan
                && cx.has_extension(Extension::SPV_AMD_shader_ballot)
        }
        OperandKind::Decoration if Decoration(value) == Decoration::FPRoundingMode && cx.is_vulkan => {
            return Some(STORAGE_16_BIT);
        }
        _ => false,
    };
    needs_none.then_some(&[])
}

#[inline]
fn require(cx: &Context<'_>, requirement: Requirement, entry: &Entry) -> Check {
    let unmet = match requirement.last_version {
        _ if cx.features.meets(&requirement) => return Ok(()),
        _ if !cx.features.meets_capabilities(&requirement) => Unmet::Capability(requirement.capabilities),
        Some(last) if last < cx.features.version => Unmet::VersionAtMost(last),
        _ => Unmet::VersionOrExtension(requirement.version, requirement.extensions),
    };
    Err(fault!("{} needs {unmet}", entry.name())).nature(Nature::Recurring)
}
