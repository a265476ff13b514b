//! Optimizing a SPIR-V module, as spirv-opt does.

use spiracle_binary::Module;
use spiracle_model::Model;
use spiracle_optimize::{Goal, Kept, Rewrite, Step};

use crate::compile::{Lowered, lower};
use crate::validate::validate_model;
use crate::{
    CompileOptions, Compiled, Diagnostic, ErrorKind, Errors, Input, InputKind, Place, Severity,
    ValidateOptions,
};

/// What [`compile`](crate::compile()) optimizes a module for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Optimization {
    /// The code stays as the front end made it.
    #[default]
    None,
    /// `-O`: calls are inlined, and the loops that ask for it are unrolled.
    Speed,
    /// `-Os`: only what makes the code shorter.
    Size,
}

/// How to [`optimize_module`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct OptimizeOptions {
    /// The environment, features and limits that the input and the result are validated with.
    pub validation: ValidateOptions,
    /// Whether to trust the input to be valid. The result is validated all the same.
    pub skip_input_validation: bool,
    /// Whether to validate the module after each flag's passes too.
    pub validate_after_each: bool,
    /// Whether to keep the descriptors and push constants that nothing uses.
    pub preserve_bindings: bool,
    /// Whether to keep every variable that an entry point lists. Inputs and outputs are always kept.
    pub preserve_interface: bool,
    steps: Vec<Step>,
}

impl OptimizeOptions {
    /// Appends the passes of one of spirv-opt's flags, such as `-O` or `--switch-descriptorset=0:2`.
    /// `spiracle optimize --help` lists them.
    pub fn add_flag(&mut self, flag: &str) -> Result<(), Errors> {
        let step = Step::parse(flag)
            .map_err(|message| Diagnostic::error(Place::Whole, message).of_kind(ErrorKind::Options))?;
        self.steps.push(step);
        Ok(())
    }
}

/// Runs passes on a binary or on assembly text.
///
/// ```
/// use spiracle::{Input, OptimizeOptions};
///
/// let text = r#"OpCapability Shader  OpCapability Linkage  OpMemoryModel Logical GLSL450
///     OpDecorate %answer LinkageAttributes "answer" Export
///     %int = OpTypeInt 32 1  %signature = OpTypeFunction %int  %six = OpConstant %int 6  %seven = OpConstant %int 7
///     %answer = OpFunction %int None %signature  %entry = OpLabel
///     %product = OpIMul %int %six %seven  OpReturnValue %product  OpFunctionEnd"#;
/// let mut options = OptimizeOptions::default();
/// options.add_flag("-O")?;
/// let optimized = spiracle::optimize_module(&Input::new(text), &options)?;
/// assert!(optimized.disassemble(&Default::default())?.to_string().contains("OpReturnValue %int_42"));
/// # Ok::<(), spiracle::Errors>(())
/// ```
pub fn optimize_module(input: &Input<'_>, options: &OptimizeOptions) -> Result<Compiled, Errors> {
    input.expect(&[InputKind::Binary, InputKind::Assembly])?;
    let reading = CompileOptions { target_env: options.validation.target_env, ..CompileOptions::default() };
    let Lowered { mut module, names, mut warnings } = lower(input, &reading)?;
    input.locating(|| {
        let mut validation = options.validation.clone();
        if !options.skip_input_validation {
            let validate = |validation: &ValidateOptions| {
                let mut validation = validation.clone();
                validation.before_hlsl_legalization |=
                    options.steps.contains(&Step::Optimize(Goal::Legality));
                validate_model(Model::new(&module), &|id| Some(names.as_ref()?.get(&module, id)), &validation)
            };
            // No pass changes a layout, so one that spirv-opt takes is no reason to stop a build.
            if let Err(errors) = validate(&validation) {
                validation.relax_struct_strides = true;
                validate(&validation)?;
                warnings
                    .extend(input.located(errors.diagnostics().iter().cloned().map(as_warning).collect()));
            }
        }
        let kept = Kept { bindings: options.preserve_bindings, interface: options.preserve_interface };
        for steps in options.steps.chunks(if options.validate_after_each { 1 } else { usize::MAX }) {
            module = run(module, steps, kept)?;
            validate_result(&module, &validation)?;
        }
        if options.steps.is_empty() && options.skip_input_validation {
            validate_result(&module, &validation)?;
        }
        Ok(Compiled { module, completion: Default::default(), warnings })
    })
}

fn as_warning(mut diagnostic: Diagnostic) -> Diagnostic {
    diagnostic.severity = Severity::Warning;
    diagnostic
}

/// Does what the options of [`compile`](crate::compile()) ask for to a module that is complete.
pub(crate) fn after_compiling(compiled: Compiled, options: &CompileOptions) -> Result<Compiled, Errors> {
    let goal = match options.optimization {
        Optimization::None => None,
        Optimization::Speed => Some(Goal::Speed),
        Optimization::Size => Some(Goal::Size),
    };
    let strip = options.strip_debug.then_some(Step::Rewrite(Rewrite::StripDebug));
    let steps: Vec<Step> = strip.into_iter().chain(goal.map(Step::Optimize)).collect();
    if steps.is_empty() {
        return Ok(compiled);
    }
    // A client binds what the source declares, whether or not the code still needs it.
    let module = run(compiled.module, &steps, Kept { bindings: true, interface: false })?;
    if !options.skip_validation {
        validate_result(&module, &options.validation())?;
    }
    Ok(Compiled { module, ..compiled })
}

fn run(flat: Module, steps: &[Step], kept: Kept) -> Result<Module, Diagnostic> {
    let mut module = spiracle_ssa::Module::read(&flat)?;
    drop(flat);
    steps.iter().try_for_each(|step| step.run(&mut module, kept))?;
    module.write()
}

/// A word of the result is no place in the input.
fn validate_result(module: &Module, validation: &ValidateOptions) -> Result<(), Errors> {
    validate_model(Model::new(module), &|_| None, validation).map_err(|errors| {
        let about_result = |mut diagnostic: Diagnostic| {
            diagnostic.message.insert_str(0, "the optimized module is not valid: ");
            for place in
                diagnostic.notes.iter_mut().map(|note| &mut note.place).chain([&mut diagnostic.place])
            {
                if !matches!(place, Place::Source(..)) {
                    *place = Place::Whole;
                }
            }
            diagnostic
        };
        errors.diagnostics().iter().cloned().map(about_result).collect::<Vec<_>>().into()
    })
}
