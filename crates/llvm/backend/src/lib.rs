//! Compiles LLVM IR to SPIR-V, in three stages:
//!
//! 1. `legalize` finds the kernels and what they need, and rewrites the IR, step by step, until SPIR-V
//!    has every type and operation in it.
//! 2. `pointees` recovers the types that pointers point to, which LLVM no longer records.
//! 3. `lower` writes SPIR-V for each instruction, and `builtins` for each call of a builtin.
//!
//! That is OpenCL's flavour. For Vulkan, `spiracle-vulkan` goes on from there.
//!
//! No stage asks for a capability: what the module needs is deduced from what was written.

mod builtins;
mod findings;
mod layout;
mod legalize;
mod lower;
mod places;
mod pointees;
mod reach;
mod target;
mod warnings;

pub use places::Places;
use spiracle_grammar::{Capability, Version};
use spiracle_llvm::{Global, GlobalData, Module};
use spiracle_model::requirements::{self, Incomplete};
use spiracle_rules::{Allowance, Api, TargetEnv, Unmet};
use spiracle_support::{Diagnostic, HashSet, Place};
use spiracle_vulkan::Source;
pub use target::{Extensions, Target, allow_extension};

/// Why something cannot be compiled. The caller adds the place.
type Refusal = Box<str>;
type Result<T, E = Refusal> = std::result::Result<T, E>;

#[cold]
fn refuse<T>(why: impl Into<Refusal>) -> Result<T> {
    Err(why.into())
}

/// What to make of a module, apart from its [`Target`].
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub environment: TargetEnv,
    /// The functions to make kernels of. If there are any, only what they reach is kept.
    pub kernels: Vec<String>,
    /// The functions of the modules that this one will be linked with. Such a one is neither taken for
    /// C's function of that name, nor for a panic.
    pub defined_elsewhere: HashSet<Box<str>>,
}

pub struct Compiled {
    /// It declares the version, capabilities and extensions that it uses. It is not validated.
    pub module: spiracle_binary::Module,
    pub places: Places,
    pub warnings: Vec<Diagnostic>,
}

/// A module on its way to SPIR-V.
#[derive(Clone)]
struct Program {
    module: Module,
    target: Target,
    layouts: layout::Layouts,
    options: Options,
    findings: findings::Findings,
    warnings: Vec<Diagnostic>,
}

impl Program {
    fn new(module: Module, target: Target, options: Options) -> Result<Self, Diagnostic> {
        let layouts =
            layout::Layouts::new(&module, &target).map_err(|why| Diagnostic::error(Place::Whole, why))?;
        Ok(Self { module, target, layouts, options, findings: Default::default(), warnings: Vec::new() })
    }

    fn is_for_vulkan(&self) -> bool {
        self.target.is_shader || self.options.environment.is_vulkan()
    }

    fn is_opencl_1_2(&self) -> bool {
        matches!(self.options.environment.api(), Api::OpenCl(1, 2) | Api::OpenClEmbedded(1, 2))
    }

    fn is_defined_elsewhere(&self, declaration: &GlobalData) -> bool {
        self.options.defined_elsewhere.contains(&declaration.name)
    }

    fn warn(&mut self, global: Global, message: &str) {
        let origin = self.module.globals[global].origin;
        self.warnings.push(self.module.warning(global, origin, message));
    }
}

pub fn compile(module: Module, target: Target, options: Options) -> Result<Compiled, Diagnostic> {
    let mut program = Program::new(module, target, options)?;
    let is_for_vulkan = program.is_for_vulkan();
    if is_for_vulkan {
        program.target.forbid_opencl_extensions();
    }
    let target = program.target.clone();
    legalize::program(&mut program)?;
    warnings::note_weakened_orders(&mut program);
    let mut warnings = std::mem::take(&mut program.warnings);
    let places = Places::of(&program.module);
    let mut lowered = lower::program(program)?.finish(target.min_version);
    if is_for_vulkan {
        let source = if target.is_shader { Source::Shader } else { Source::Kernel };
        lowered = lowered.and_then(|module| {
            spiracle_vulkan::fit(&module, source, target.min_version..=target.max_version, &mut warnings)
        });
    }
    let foreign = if is_for_vulkan { Capability::Kernel } else { Capability::Shader };
    let allowance = Allowance {
        max_version: target.max_version,
        preferred_version: if is_for_vulkan {
            target.max_version
        } else {
            target.min_version.max(Version::V1_4)
        },
        capability: &|capability| capability != foreign,
        // What the calling convention needs is not the source's to allow.
        extension: &|extension| {
            target.allows(extension) || is_for_vulkan && spiracle_vulkan::EXTENSIONS.contains(&extension)
        },
    };
    match lowered.map_err(Incomplete::from).and_then(|module| requirements::complete(module, allowance)) {
        Ok((module, _)) => {
            warnings.extend(warnings::about(&module, target.is_shader));
            Ok(Compiled { module, places, warnings })
        }
        Err(Incomplete { diagnostic, unmet: Some(Unmet::VersionOrExtension(_, [extension, ..])) }) => {
            Err(places
                .locate(*diagnostic)
                .with_note(Place::Whole, format!("`--spirv-ext=+{extension}` allows it")))
        }
        Err(error) => Err(places.locate(*error.diagnostic)),
    }
}
