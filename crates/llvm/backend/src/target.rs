//! What to compile for: the triple, and the extensions that may be used.

use std::str::FromStr;

use spiracle_grammar::{Extension, Version};
use spiracle_llvm::Type;
use spiracle_rules::TargetEnv;

/// LLVM's address spaces, as its SPIR and SPIR-V targets number them.
pub(crate) mod space {
    pub const PRIVATE: u32 = 0;
    pub const GLOBAL: u32 = 1;
    pub const CONSTANT: u32 = 2;
    pub const LOCAL: u32 = 3;
    pub const GENERIC: u32 = 4;
    pub const DEVICE_ONLY: u32 = 5;
    pub const HOST_ONLY: u32 = 6;
    pub const INPUT: u32 = 7;
    pub const OUTPUT: u32 = 8;
    pub const CODE: u32 = 9;
    /// These four are for shaders. The first is what each invocation has outside functions.
    pub const STATIC: u32 = 10;
    pub const STORAGE_BUFFER: u32 = 11;
    pub const UNIFORM: u32 = 12;
    pub const PUSH_CONSTANT: u32 = 13;
    /// NVPTX and AMDGPU agree with the above on 1 and 3. Their 0 is flat. Their 4 is constant memory, which
    /// may be cast to flat, so it stays `GENERIC`. These two are a thread's own.
    pub const GPU_PRIVATE: u32 = 5;
    pub const GPU_PARAMETER: u32 = 101;
    /// Not one of LLVM's: a function's own variables, in a module where `PRIVATE` means generic.
    pub const FUNCTION: u32 = u32::MAX;
}

/// Extensions that llc knows, but that add nothing to the Khronos grammar. Allowing one changes nothing.
const NOT_IN_THE_GRAMMAR: [&str; 4] = [
    "SPV_EXT_image_raw10_raw12",
    "SPV_INTEL_16bit_atomics",
    "SPV_INTEL_bfloat16_arithmetic",
    "SPV_INTEL_joint_matrix",
];

/// Whether the backend would use an extension in a way that only OpenCL's drivers know.
pub(crate) fn is_only_for_opencl(extension: Extension) -> bool {
    matches!(extension, Extension::SPV_EXT_arithmetic_fence | Extension::SPV_EXT_optnone)
        || ["SPV_INTEL_", "SPV_ALTERA_"].iter().any(|vendor| extension.name().starts_with(vendor))
}

/// The SPIR-V extensions that a module may use. The default is none.
///
/// It parses from llc's `--spirv-ext`: a list of `+SPV_name`, `-SPV_name`, `all` and `khr`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Extensions(Vec<Extension>);

/// Allows one more extension, and says whether it was not allowed before. It is no method, since the
/// `spiracle` crate exports the type.
pub fn allow_extension(Extensions(allowed): &mut Extensions, extension: Extension) -> bool {
    let is_new = !allowed.contains(&extension);
    allowed.extend(is_new.then_some(extension));
    is_new
}

impl FromStr for Extensions {
    type Err = String;

    fn from_str(list: &str) -> Result<Self, String> {
        let (mut wholesale, mut added, mut removed) = (Vec::new(), Vec::new(), Vec::new());
        for item in list.split(',').filter(|item| !item.is_empty()) {
            let named =
                |name| Extension::from_name(name).ok_or_else(|| format!("unknown SPIR-V extension `{name}`"));
            match item.split_at_checked(1) {
                Some(("+" | "-", name)) if NOT_IN_THE_GRAMMAR.contains(&name) => {}
                Some(("+", name)) => added.push(named(name)?),
                Some(("-", name)) => removed.push(named(name)?),
                _ if item == "all" => wholesale.extend(Extension::ALL),
                _ if item.eq_ignore_ascii_case("khr") => {
                    wholesale.extend(Extension::ALL.iter().filter(|one| one.name().starts_with("SPV_KHR_")));
                }
                _ => return Err(format!("`{item}` must be `all`, `khr`, or a name after `+` or `-`")),
            }
        }
        if let Some(both) = added.iter().find(|one| removed.contains(one)) {
            return Err(format!("{both} is both allowed and disallowed"));
        }
        Ok(Self(wholesale.into_iter().chain(added).filter(|one| !removed.contains(one)).collect()))
    }
}

/// The newest SPIR-V that a version of Vulkan, such as `1.3`, takes.
fn newest_for_vulkan(version: &str) -> Option<Version> {
    let is_number = version.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    let environment: TargetEnv = format!("vulkan{version}").parse().ok().filter(|_| is_number)?;
    Some(environment.max_version())
}

#[derive(Clone, Debug)]
pub struct Target {
    /// Whether the triple is one of Vulkan's.
    pub(crate) is_shader: bool,
    pub(crate) pointer_bits: u32,
    pub(crate) min_version: Version,
    pub(crate) max_version: Version,
    extensions: Extensions,
}

impl Target {
    /// A triple such as `spirv64v1.2-unknown-unknown` fixes the version. Otherwise the module gets the
    /// oldest that suits it, up to `max_version`.
    pub fn new(triple: &str, max_version: Version, extensions: Extensions) -> Result<Self, String> {
        let architecture = triple.split('-').next().unwrap_or_default();
        let vulkan = triple.split('-').find_map(|part| part.strip_prefix("vulkan"));
        let logical = architecture
            .strip_prefix("spirv")
            .filter(|version| version.is_empty() || version.starts_with("1."));
        let (pointer_bits, suffix) = match architecture.split_at_checked(7) {
            _ if logical.is_some() => (64, logical.unwrap_or_default()),
            Some(("spirv32", suffix)) => (32, suffix),
            Some(("spirv64", suffix)) => (64, suffix),
            _ if architecture == "spir" => (32, ""),
            _ if architecture == "spir64" || architecture.starts_with("spir64_") => (64, ""),
            _ => {
                return Err(format!(
                    "the triple `{triple}` is not one of spirv32, spirv64, spir, spir64 and spirv-unknown-vulkan; \
                     `--mtriple spirv64` or `--mtriple spirv32` compiles a module that has another"
                ));
            }
        };
        let version = match (suffix.trim_start_matches('v'), vulkan.unwrap_or_default()) {
            ("", "") => None,
            ("", vulkan) => Some(newest_for_vulkan(vulkan)),
            (version, _) => Some(Version::parse(version)),
        };
        let (min_version, max_version) = match version {
            None => (Version::V1_0, max_version),
            Some(None) => return Err(format!("the triple `{triple}` names no version of SPIR-V")),
            Some(Some(version)) if version <= max_version => (version, version),
            Some(_) => {
                return Err(format!("the triple `{triple}` is newer than the target's SPIR-V {max_version}"));
            }
        };
        let is_shader = vulkan.is_some() || logical.is_some();
        Ok(Self {
            is_shader,
            pointer_bits: if is_shader { 64 } else { pointer_bits },
            min_version,
            max_version,
            extensions,
        })
    }

    /// The integer that a built-in variable counts invocations in.
    pub(crate) fn count_type(&self) -> Type {
        if self.is_shader { Type::I32 } else { self.size_type() }
    }

    pub(crate) fn allows(&self, extension: Extension) -> bool {
        self.extensions.0.contains(&extension)
    }

    pub(crate) fn forbid_opencl_extensions(&mut self) {
        self.extensions.0.retain(|&extension| !is_only_for_opencl(extension));
    }

    /// The integer that is as wide as a pointer.
    pub(crate) fn size_type(&self) -> Type {
        if self.pointer_bits == 32 { Type::I32 } else { Type::I64 }
    }
}
