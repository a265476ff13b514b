//! The main job: any input in, a complete and valid SPIR-V module out.

use spiracle_asm::{Assembled, Names};
use spiracle_binary::Module;
use spiracle_grammar::{AddressingModel, Op, Version};
use spiracle_model::Model;
use spiracle_model::requirements::{self, Completion};
use spiracle_rules::Allowance;

use crate::input::first_code;
use crate::validate::validate_model;
use crate::{
    Diagnostic, DisassembleOptions, Disassembly, ErrorKind, Errors, Input, InputKind, Place, Span, TargetEnv,
    ValidateOptions, assembly,
};

/// How to [`compile`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CompileOptions {
    /// The environment that the module must suit.
    pub target_env: TargetEnv,
    /// Whether to return the module without validating it.
    pub skip_validation: bool,
    /// The kernels of MLIR to compile, or the functions of LLVM IR to make entry points of. If there are any,
    /// only what they reach is kept.
    pub kernels: Vec<String>,
    /// The features and limits to validate with, such as the scalar layout. Its own `target_env` is not read.
    pub validation: ValidateOptions,
    /// What to optimize the module for.
    pub optimization: crate::Optimization,
    /// Whether to leave out names, lines, source text and non-semantic debug information.
    pub strip_debug: bool,
    /// What applies only to LLVM IR.
    #[cfg(feature = "llvm")]
    pub llvm: crate::LlvmOptions,
}

impl CompileOptions {
    pub(crate) fn validation(&self) -> ValidateOptions {
        let mut validation = self.validation.clone();
        validation.target_env = self.target_env;
        validation
    }
}

/// A finished module.
#[derive(Clone, Debug)]
pub struct Compiled {
    pub(crate) module: Module,
    pub(crate) completion: Completion,
    pub(crate) warnings: Vec<Diagnostic>,
}

impl Compiled {
    /// The module as the words that Vulkan takes.
    pub fn words(&self) -> &[u32] {
        self.module.words()
    }

    /// Takes the words, without copying them.
    pub fn into_words(self) -> Vec<u32> {
        self.module.into_words()
    }

    /// The module as the contents of a `.spv` file.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.module.to_bytes()
    }

    /// The module as assembly text.
    pub fn disassemble(&self, options: &DisassembleOptions) -> Result<Disassembly, Errors> {
        Ok(Disassembly(spiracle_asm::disassemble(&self.module, *options)?))
    }

    /// What is valid but suspect, such as an import that nothing defines.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// One line on what the input left undeclared and the module now declares, if anything.
    pub fn adjustments(&self) -> Option<String> {
        (!self.completion.is_empty()).then(|| self.completion.to_string())
    }
}

/// Compiles `input` to a valid module that declares the version, capabilities, extensions and interface
/// variables that it uses.
pub fn compile(input: &Input<'_>, options: &CompileOptions) -> Result<Compiled, Errors> {
    #[cfg(feature = "llvm")]
    if matches!(input.kind(), InputKind::LlvmText | InputKind::LlvmBitcode) {
        return crate::compile_llvm(input, options);
    }
    let lowered = lower(input, options)?;
    input.locating(|| finish(lowered, options))
}

/// Completes, validates and optimizes a module.
pub(crate) fn finish(lowered: Lowered, options: &CompileOptions) -> Result<Compiled, Errors> {
    crate::optimize_module::after_compiling(complete(fit_to_vulkan(lowered, options)?, options)?, options)
}

/// Makes compute shaders of OpenCL's kernels, if the target is Vulkan.
fn fit_to_vulkan(lowered: Lowered, options: &CompileOptions) -> Result<Lowered, Errors> {
    let is_physical = |it: spiracle_binary::Instruction<'_>| {
        it.inputs().first().is_some_and(|&model| {
            matches!(AddressingModel(model), AddressingModel::Physical32 | AddressingModel::Physical64)
        })
    };
    if !options.target_env.is_vulkan()
        || !lowered.module.instructions().find(|it| it.op() == Op::MemoryModel).is_some_and(is_physical)
    {
        return Ok(lowered);
    }
    let as_kernels =
        CompileOptions { target_env: TargetEnv::default(), skip_validation: false, ..options.clone() };
    let Compiled { module, mut warnings, .. } = complete(lowered, &as_kernels)?;
    let newest = options.target_env.max_version();
    let fitted = spiracle_vulkan::fit(
        &module,
        spiracle_vulkan::Source::Kernel,
        Version::V1_0..=newest,
        &mut warnings,
    )?;
    // What the new code needs is no adjustment of the input.
    let (module, _) =
        requirements::complete(fitted, Allowance::up_to(newest)).map_err(|error| *error.diagnostic)?;
    Ok(Lowered { module, names: None, warnings })
}

fn complete(
    Lowered { module, names, warnings }: Lowered,
    options: &CompileOptions,
) -> Result<Compiled, Errors> {
    let validate = |model: Model<'_>| {
        let module = model.module;
        let name_of = |id| names.as_ref().map(|names| names.get(module, id));
        validate_model(model, &name_of, &options.validation())
    };
    let model = Model::new(&module);
    let plan = requirements::plan(&model, Allowance::up_to(options.target_env.max_version()))
        .map_err(|error| *error.diagnostic)?;
    if plan.changes_nothing() && !options.skip_validation {
        validate(model)?;
        return Ok(Compiled { module, completion: Completion::default(), warnings });
    }
    drop(model);
    let (module, completion) = plan.apply(module)?;
    if !options.skip_validation {
        validate(Model::new(&module))?;
    }
    Ok(Compiled { module, completion, warnings })
}

/// What a front end makes of an input: a module that is not yet completed or validated.
pub(crate) struct Lowered {
    pub module: Module,
    /// The names that the ids have in the input, if it is assembly text.
    pub names: Option<Names>,
    pub warnings: Vec<Diagnostic>,
}

impl From<Module> for Lowered {
    fn from(module: Module) -> Self {
        Self { module, names: None, warnings: Vec::new() }
    }
}

/// Hands any input to its front end.
pub(crate) fn lower(input: &Input<'_>, options: &CompileOptions) -> Result<Lowered, Errors> {
    input.expect(&[input.kind()])?;
    if !options.kernels.is_empty() && !input.is_llvm() && input.kind() != InputKind::Mlir {
        let message =
            format!("`--kernel` applies only to MLIR and LLVM IR, but this input is {}", input.kind());
        return Err(Diagnostic::error(Place::Whole, message).of_kind(ErrorKind::Options).into());
    }
    input.locating(|| lower_by_kind(input, options))
}

fn lower_by_kind(input: &Input<'_>, options: &CompileOptions) -> Result<Lowered, Errors> {
    match input.kind() {
        InputKind::Binary => Ok(Module::from_bytes(input.bytes())?.into()),
        InputKind::Assembly => {
            let Assembled { module, names } = assembly::assemble_module(input, options.target_env)?;
            Ok(Lowered { names: Some(names), ..module.into() })
        }
        #[cfg(feature = "llvm")]
        InputKind::LlvmText | InputKind::LlvmBitcode => {
            Ok(crate::llvm::lower(crate::llvm::read(input)?, options, &Default::default())?.module.into())
        }
        #[cfg(feature = "mlir")]
        InputKind::Mlir => crate::link::siblings::link(crate::mlir::lower(input, options)?, input, options),
        _ if input.bytes().trim_ascii().is_empty() => {
            Err(Diagnostic::error(Place::Whole, "the input is empty").into())
        }
        kind => {
            // The first words of a text tell its kind. A file of some other binary format has no line to show.
            let is_text = kind == InputKind::Unknown && input.undecodable_text().is_none();
            let first = first_code(input.text()).filter(|_| is_text);
            let place = first.map_or(Place::Whole, |(start, _)| Span::at(start).into());
            let message = format!("cannot compile this input: it is {kind}{}", missing_feature(kind));
            Err(Diagnostic::error(place, message).of_kind(ErrorKind::Unsupported).into())
        }
    }
}

/// The end of the message for an input that this build has no front end for.
fn missing_feature(kind: InputKind) -> &'static str {
    match kind {
        InputKind::Mlir => ", which needs the cargo feature `mlir`",
        InputKind::LlvmText | InputKind::LlvmBitcode => ", which needs the cargo feature `llvm`",
        _ => "",
    }
}
