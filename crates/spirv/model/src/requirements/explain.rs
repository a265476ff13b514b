//! The least that a module could declare, with the first instruction that needs each part.

use spiracle_binary::{InstructionIndex, Module};
use spiracle_grammar::{Capability, Extension, Version};
use spiracle_rules::{Allowance, Features, Requirement, solve};
use spiracle_support::Diagnostic;

use super::complete::{unmet_error, whole_interface_need};
use super::{Need, needs};
use crate::Model;

/// Something that a module declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Declaration {
    Version(Version),
    /// The last version that has everything which the module uses.
    VersionAtMost(Version),
    Capability(Capability),
    Extension(Extension),
}

/// A declaration that the module cannot do without.
#[derive(Clone, Copy, Debug)]
pub struct Reason {
    pub declaration: Declaration,
    /// The first instruction that needs it. Nothing needs SPIR-V 1.0.
    pub instruction: Option<InstructionIndex>,
    pub is_declared: bool,
}

/// What a module needs, and what it declares beyond that.
#[derive(Clone, Debug)]
pub struct Explanation {
    pub needed: Vec<Reason>,
    pub unused: Vec<Declaration>,
}

/// Where there is a choice, the module's own declarations win. It fails if no one version has
/// everything that the module uses.
pub fn explain(module: &Module) -> Result<Explanation, Diagnostic> {
    let model = Model::new(module);
    let declared = &model.features;
    let mut needs = needs(&model);
    needs.extend(whole_interface_need(&model).filter(|need| declared.meets(&need.requirement)));
    needs.sort_by_key(|need| need.instruction);
    let least = least_features(module, &needs, declared)?;

    // A capability that another one implies need not be declared.
    let is_implied =
        |&one: &Capability| least.capabilities().iter().any(|&other| other != one && implies(other, one));
    let capabilities: Vec<_> = least.capabilities().iter().copied().filter(|one| !is_implied(one)).collect();
    let first_user =
        |capability| needs.iter().find(|need| need.requirement.capabilities.contains(&capability));

    // A capability's own version or extension is needed wherever the capability is.
    let declarations = least.capabilities().iter().filter_map(|&capability| {
        Some(Need { requirement: Requirement::to_declare(capability), ..*first_user(capability)? })
    });
    let mut all: Vec<_> = needs.iter().copied().chain(declarations).collect();
    // So are the extensions that an extension builds on, which come later in the list.
    for &extension in least.extensions() {
        if let Some(&user) = all.iter().find(|need| need.requirement.extensions.contains(&extension)) {
            all.extend(Requirement::dependencies(extension).map(|&requirement| Need { requirement, ..user }));
        }
    }
    all.sort_by_key(|need| need.instruction);
    let first = |test: &dyn Fn(&Requirement) -> bool| all.iter().find(|need| test(&need.requirement));
    let is_core = |need: &Requirement| need.version.is_some_and(|version| version <= least.version);
    let extension_user = |extension| first(&|need| !is_core(need) && need.extensions.contains(&extension));
    let version_user = first(&|need| need.version == Some(least.version)).or_else(|| {
        let mut extensions = least.extensions().iter().copied();
        extension_user(extensions.find(|&one| Requirement::to_enable(one).version == Some(least.version))?)
    });

    let mut needed = Vec::new();
    let mut add = |declaration, need: Option<&Need>, is_declared| {
        needed.push(Reason { declaration, instruction: need.map(|need| need.instruction), is_declared });
    };
    let version_user = version_user.filter(|_| least.version > Version::V1_0);
    add(Declaration::Version(least.version), version_user, declared.version >= least.version);
    if let Some(last) = needs.iter().filter_map(|need| need.requirement.last_version).min() {
        add(
            Declaration::VersionAtMost(last),
            first(&|need| need.last_version == Some(last)),
            declared.version <= last,
        );
    }
    for &capability in &capabilities {
        add(Declaration::Capability(capability), first_user(capability), declared.has(capability));
    }
    // A version that was raised later can make an extension needless.
    let extensions: Vec<_> =
        least.extensions().iter().copied().filter(|&one| extension_user(one).is_some()).collect();
    for &extension in &extensions {
        add(Declaration::Extension(extension), extension_user(extension), declared.has_extension(extension));
    }

    let (kept, unused_capabilities): (Vec<_>, Vec<_>) =
        declared.capabilities().iter().partition(|&&one| least.has(one) || is_undeduced(one));
    let kept: Vec<_> = kept.into_iter().map(Requirement::to_declare).filter(|need| !is_core(need)).collect();
    let may_be_needed = |extension: &Extension| {
        extensions.contains(extension)
            || kept.iter().any(|need| need.extensions.contains(extension))
            || matches!(
                extension,
                Extension::SPV_AMD_gpu_shader_half_float | Extension::SPV_AMD_gpu_shader_int16
            )
    };
    let unused_extensions = declared.extensions().iter().copied().filter(|one| !may_be_needed(one));
    let unused = unused_capabilities
        .into_iter()
        .map(Declaration::Capability)
        .chain(unused_extensions.map(Declaration::Extension));
    Ok(Explanation { needed, unused: unused.collect() })
}

/// Solves first what the module's own declarations can meet, using only those, and then the rest.
fn least_features(module: &Module, needs: &[Need], declared: &Features) -> Result<Features, Diagnostic> {
    let requirements: Vec<_> = needs.iter().map(|need| need.requirement).collect();
    let met: Vec<_> =
        requirements.iter().copied().filter(|requirement| declared.meets(requirement)).collect();
    let own = Allowance {
        max_version: requirements.iter().filter_map(|need| need.last_version).fold(Version::LATEST, Ord::min),
        preferred_version: Version::V1_0,
        capability: &|capability| declared.has(capability),
        extension: &|extension| declared.has_extension(extension),
    };
    let nothing = Features::new(Version::V1_0);
    let start = solve(nothing.clone(), &met, own).unwrap_or(nothing);
    solve(start, &requirements, Allowance::up_to(Version::LATEST))
        .map_err(|(index, unmet)| unmet_error(module, needs, index, unmet, Version::LATEST))
}

fn implies(capability: Capability, other: Capability) -> bool {
    let mut features = Features::new(Version::V1_0);
    features.add_capability(capability);
    features.has(other)
}

/// Whether a capability permits something that no requirement describes, so that it cannot be called unused.
fn is_undeduced(capability: Capability) -> bool {
    use Capability as C;
    (C::UniformBufferArrayDynamicIndexing..=C::StorageImageArrayDynamicIndexing).contains(&capability)
        || (C::InputAttachmentArrayDynamicIndexing..=C::StorageTexelBufferArrayNonUniformIndexing)
            .contains(&capability)
        || matches!(
            capability,
            C::AtomicStorageOps
                | C::DebugInfoModuleINTEL
                | C::Float16ImageAMD
                | C::FloatingPointModeINTEL
                | C::GeometryPointSize
                | C::ImageMipmap
                | C::MultipleWaitQueuesQCOM
                | C::Shader64BitIndexingEXT
                | C::StorageTensorArrayDynamicIndexingARM
                | C::StorageTensorArrayNonUniformIndexingARM
                | C::TessellationPointSize
        )
}
