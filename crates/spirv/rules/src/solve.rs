//! Grows a set of features until it meets a list of requirements.

use std::cmp::Reverse;
use std::fmt;

use spiracle_grammar::{Capability, Extension, Version};

use crate::{Features, Requirement};

/// What [`solve`] may add.
#[derive(Clone, Copy)]
pub struct Allowance<'a> {
    pub max_version: Version,
    /// Past this version, an allowed extension is the better way to get a feature.
    pub preferred_version: Version,
    pub capability: &'a dyn Fn(Capability) -> bool,
    pub extension: &'a dyn Fn(Extension) -> bool,
}

impl Allowance<'_> {
    /// Any capability and extension, with a newer version preferred to an extension.
    pub fn up_to(max_version: Version) -> Self {
        Self { max_version, preferred_version: max_version, capability: &|_| true, extension: &|_| true }
    }
}

/// Why a requirement cannot be met. It displays as a phrase that can follow "needs".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unmet {
    Capability(&'static [Capability]),
    VersionOrExtension(Option<Version>, &'static [Extension]),
    VersionAtMost(Version),
}

impl fmt::Display for Unmet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ways: Vec<String> = match *self {
            Self::Capability(any) => any.iter().map(|one| format!("the capability {one}")).collect(),
            Self::VersionOrExtension(version, any) => {
                let version = version.map(|version| format!("SPIR-V {version}"));
                version.into_iter().chain(any.iter().map(|one| format!("the extension {one}"))).collect()
            }
            Self::VersionAtMost(version) => vec![format!("SPIR-V {version} or older")],
        };
        f.write_str(&ways.join(" or "))
    }
}

/// Adds to `features` until they meet every requirement, or says which one cannot be met, by its index.
pub fn solve(
    mut features: Features,
    requirements: &[Requirement],
    mut allowance: Allowance<'_>,
) -> Result<Features, (usize, Unmet)> {
    for (index, requirement) in requirements.iter().enumerate() {
        let Some(last) = requirement.last_version else { continue };
        if last < features.version {
            return Err((index, Unmet::VersionAtMost(last)));
        }
        allowance.max_version = allowance.max_version.min(last);
    }

    // Requirements that leave no choice go first, because what they add may settle the others.
    let mut order: Vec<usize> = (0..requirements.len()).collect();
    order.sort_by_key(|&index| requirements[index].capabilities.len() > 1);
    let mut availability = Vec::new();
    for index in order {
        let requirement = requirements[index];
        if !requirement.capabilities.is_empty() {
            let capability = choose(&features, requirement.capabilities, requirements, &allowance);
            let capability = capability.ok_or((index, Unmet::Capability(requirement.capabilities)))?;
            if !features.has(capability) {
                features.add_capability(capability);
            }
            availability.push((index, Requirement::to_declare(capability)));
        }
        availability.push((index, requirement));
    }

    // Likewise, a version that nothing can stand in for may make an extension needless.
    availability.sort_by_key(|(index, requirement)| (requirement.extensions.len().min(2), *index));
    for (index, requirement) in availability {
        make_available(&mut features, &requirement, &allowance).map_err(|unmet| (index, unmet))?;
    }
    add_dependencies(&mut features, allowance);
    Ok(features)
}

/// A device that has an extension has those that it depends on, so they need no allowance of their own.
fn add_dependencies(features: &mut Features, allowance: Allowance<'_>) {
    let allowance = Allowance { preferred_version: Version::V1_0, ..allowance };
    let anything = Allowance { extension: &|_| true, ..allowance };
    let mut next = 0;
    while let Some(&extension) = features.extensions().get(next) {
        for dependency in Requirement::dependencies(extension) {
            // Of several that would do, an allowed one comes first. None fits only a module that is too
            // old for the extension itself, which the validator judges.
            let _ = make_available(features, dependency, &allowance)
                .or_else(|_| make_available(features, dependency, &anything));
        }
        next += 1;
    }
}

/// How many devices can be expected to have something, from most to fewest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    Core,
    Khronos,
    SeveralVendors,
    OneVendor,
}

fn reach(extension: Extension) -> Reach {
    match extension.name().split('_').nth(1) {
        Some("KHR") => Reach::Khronos,
        Some("EXT") => Reach::SeveralVendors,
        _ => Reach::OneVendor,
    }
}

/// The most portable capability, and of those the one that serves the most of `all` requirements.
fn choose(
    features: &Features,
    any_of: &[Capability],
    all: &[Requirement],
    allowance: &Allowance<'_>,
) -> Option<Capability> {
    let cost = |&capability: &Capability| {
        let mut grown = features.clone();
        grown.add_capability(capability);
        let is_reachable =
            make_available(&mut grown, &Requirement::to_declare(capability), allowance).is_ok();
        let gains = |family| grown.has(family) && !features.has(family);
        let mixes_families = if features.has(Capability::Shader) {
            gains(Capability::Kernel) || gains(Capability::Addresses)
        } else {
            features.has(Capability::Kernel) && gains(Capability::Shader)
        };
        let added = &grown.extensions()[features.extensions().len()..];
        let reach = added.iter().copied().map(reach).max().unwrap_or(Reach::Core);
        let served = all
            .iter()
            .filter(|one| one.capabilities.contains(&capability) && !features.meets_capabilities(one));
        (mixes_families, !features.has(capability), !is_reachable, reach, Reverse(served.count()))
    };
    any_of.iter().copied().filter(|&one| features.has(one) || (allowance.capability)(one)).min_by_key(cost)
}

fn make_available(
    features: &mut Features,
    need: &Requirement,
    allowance: &Allowance<'_>,
) -> Result<(), Unmet> {
    if features.meets_version(need) {
        return Ok(());
    }
    let version = need.version.filter(|&version| version <= allowance.max_version);
    let needed_for = |extension| Requirement::to_enable(extension).version.unwrap_or(Version::V1_0);
    let usable = |&extension: &Extension| {
        (allowance.extension)(extension) && needed_for(extension) <= allowance.max_version
    };
    let extension = need.extensions.iter().copied().filter(usable).min_by_key(|&one| reach(one));
    match (version, extension) {
        (Some(version), _) if version <= allowance.preferred_version || extension.is_none() => {
            features.version = version
        }
        (_, Some(extension)) => {
            features.add_extension(extension);
            features.version = features.version.max(needed_for(extension));
        }
        _ => return Err(Unmet::VersionOrExtension(need.version, need.extensions)),
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use spiracle_grammar::{BuiltIn, Decoration, ExecutionModel, Op};

    use super::*;

    fn solved(family: Capability, needs: &[Requirement], max: Version) -> Result<Features, (usize, Unmet)> {
        let mut features = Features::new(Version::V1_0);
        features.add_capability(family);
        solve(features, needs, Allowance::up_to(max))
    }

    #[test]
    fn an_extension_stands_in_only_for_a_version_that_is_not_allowed() {
        let needs = [Requirement::of_value(Decoration::NoSignedWrap)];
        let raised = solved(Capability::Shader, &needs, Version::LATEST).unwrap();
        assert_eq!((raised.version, raised.extensions()), (Version::V1_4, &[][..]));
        let extended = solved(Capability::Shader, &needs, Version::V1_3).unwrap();
        assert_eq!(extended.version, Version::V1_0);
        assert_eq!(extended.extensions(), [Extension::SPV_KHR_no_integer_wrap_decoration]);
    }

    #[test]
    fn a_choice_keeps_shaders_and_kernels_apart() {
        let shader =
            solved(Capability::Shader, &[Requirement::of_value(BuiltIn::SubgroupSize)], Version::LATEST);
        assert_eq!(shader.unwrap().capabilities(), [Capability::Shader, Capability::GroupNonUniform]);
        let kernel = solved(Capability::Kernel, &[Requirement::of_value(Op::BitReverse)], Version::LATEST);
        assert_eq!(kernel.unwrap().capabilities(), [Capability::Kernel, Capability::BitInstructions]);
    }

    #[test]
    fn a_vendors_capability_is_the_last_resort() {
        let needs = [
            Requirement::of_value(Op::TypeAccelerationStructureKHR),
            Requirement::of_value(ExecutionModel::MissKHR),
        ];
        let portable = solved(Capability::Shader, &needs, Version::LATEST).unwrap();
        assert_eq!(portable.capabilities(), [Capability::Shader, Capability::RayTracingKHR]);
        assert_eq!(portable.extensions(), [Extension::SPV_KHR_ray_tracing]);
        // Khronos's extension is for SPIR-V 1.4.
        let old = solved(Capability::Shader, &needs[1..], Version::V1_3).unwrap();
        assert_eq!(old.extensions(), [Extension::SPV_NV_ray_tracing]);
    }

    #[test]
    fn an_extension_brings_those_that_it_depends_on() {
        let needs = [Requirement::any_of(&[Capability::AtomicFloat16AddEXT])];
        let extensions =
            [Extension::SPV_EXT_shader_atomic_float16_add, Extension::SPV_EXT_shader_atomic_float_add];
        assert_eq!(solved(Capability::Shader, &needs, Version::LATEST).unwrap().extensions(), extensions);
    }

    #[test]
    fn a_removed_feature_caps_the_version() {
        let needs = [Requirement::of_value(Decoration::BufferBlock), Requirement::of_value(Op::CopyLogical)];
        let unmet = Unmet::VersionOrExtension(Some(Version::V1_4), &[]);
        assert_eq!(solved(Capability::Shader, &needs, Version::LATEST), Err((1, unmet)));
    }
}
