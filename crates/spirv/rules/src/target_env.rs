//! The environments that a module can be written for.

use std::fmt;
use std::str::FromStr;

use spiracle_grammar::Version;

/// A client API and its version as (major, minor).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Api {
    /// No client API: only the rules of SPIR-V itself.
    Universal,
    Vulkan(u8, u8),
    OpenCl(u8, u8),
    OpenClEmbedded(u8, u8),
    OpenGl(u8, u8),
}

/// A client API, if any, and the newest SPIR-V that it accepts. Parse one from a name such as
/// `vulkan1.3`, `opencl2.0` or `spv1.4`. The default is any SPIR-V and no API.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TargetEnv {
    name: &'static str,
    api: Api,
    max_version: Version,
}

const fn env(name: &'static str, api: Api, minor: u8) -> TargetEnv {
    TargetEnv { name, api, max_version: Version { major: 1, minor } }
}

impl TargetEnv {
    /// Every environment.
    pub const ALL: &[Self] = &[
        env("spv1.0", Api::Universal, 0),
        env("spv1.1", Api::Universal, 1),
        env("spv1.2", Api::Universal, 2),
        env("spv1.3", Api::Universal, 3),
        env("spv1.4", Api::Universal, 4),
        env("spv1.5", Api::Universal, 5),
        env("spv1.6", Api::Universal, 6),
        env("vulkan1.0", Api::Vulkan(1, 0), 0),
        env("vulkan1.1", Api::Vulkan(1, 1), 3),
        env("vulkan1.1spv1.4", Api::Vulkan(1, 1), 4),
        env("vulkan1.2", Api::Vulkan(1, 2), 5),
        env("vulkan1.3", Api::Vulkan(1, 3), 6),
        env("vulkan1.4", Api::Vulkan(1, 4), 6),
        env("opencl1.2", Api::OpenCl(1, 2), 0),
        env("opencl1.2embedded", Api::OpenClEmbedded(1, 2), 0),
        env("opencl2.0", Api::OpenCl(2, 0), 0),
        env("opencl2.0embedded", Api::OpenClEmbedded(2, 0), 0),
        env("opencl2.1", Api::OpenCl(2, 1), 0),
        env("opencl2.1embedded", Api::OpenClEmbedded(2, 1), 0),
        env("opencl2.2", Api::OpenCl(2, 2), 2),
        env("opencl2.2embedded", Api::OpenClEmbedded(2, 2), 2),
        // A device of OpenCL 3.0 says which versions it takes, and may take any.
        env("opencl3.0", Api::OpenCl(3, 0), 6),
        env("opencl3.0embedded", Api::OpenClEmbedded(3, 0), 6),
        env("opengl4.0", Api::OpenGl(4, 0), 0),
        env("opengl4.1", Api::OpenGl(4, 1), 0),
        env("opengl4.2", Api::OpenGl(4, 2), 0),
        env("opengl4.3", Api::OpenGl(4, 3), 0),
        env("opengl4.5", Api::OpenGl(4, 5), 0),
    ];

    /// The name on the command line.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// The client API whose rules apply.
    pub fn api(self) -> Api {
        self.api
    }

    /// The newest version of SPIR-V that the environment accepts.
    pub fn max_version(self) -> Version {
        self.max_version
    }

    /// Whether Vulkan's rules apply.
    pub fn is_vulkan(self) -> bool {
        matches!(self.api, Api::Vulkan(..))
    }

    /// Whether OpenCL's rules apply, in either profile.
    pub fn is_opencl(self) -> bool {
        matches!(self.api, Api::OpenCl(..) | Api::OpenClEmbedded(..))
    }
}

impl Default for TargetEnv {
    fn default() -> Self {
        env("spv1.6", Api::Universal, 6)
    }
}

impl fmt::Display for TargetEnv {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

/// A name that is no [`TargetEnv`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UnknownTargetEnv;

impl fmt::Display for UnknownTargetEnv {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = TargetEnv::ALL.iter().map(|env| env.name).collect();
        write!(f, "expected one of {}", names.join(", "))
    }
}

impl std::error::Error for UnknownTargetEnv {}

impl FromStr for TargetEnv {
    type Err = UnknownTargetEnv;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::ALL.iter().copied().find(|env| env.name == name).ok_or(UnknownTargetEnv)
    }
}
