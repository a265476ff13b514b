//! Transformations of the SPIR-V dialect: a file for each pass, and pipelines of them.
//!
//! Every pass takes verified ops and leaves verified ops. Where MLIR's pass of the same name changes
//! what a program computes, the one here does not; `docs/passes.md` lists those places.

mod availability;
mod builder;
mod canonicalize;
mod canonicalize_gl;
mod combine;
mod convert_gpu;
mod cse;
mod decorate_layout;
mod inline;
mod list_availability;
mod lower_abi;
mod options;
mod pipeline;
mod rename;
mod replicated_constants;
mod rewrite;
mod rewrite_inserts;
mod scope;
mod strip_debuginfo;
mod symbol_dce;
mod unify_aliased;
mod update_vce;
mod webgpu_prepare;

use options::Options;
pub use pipeline::Pipeline;
use spiracle_ir::{Ir, Op};
use spiracle_support::Diagnostic;

/// What every pass's file needs.
mod prelude {
    pub use smallvec::SmallVec;
    pub use spiracle_dialect::types::SpirvType;
    pub use spiracle_dialect::{Code, Pseudo, Spirv, key};
    pub use spiracle_grammar::Op as Opcode;
    pub use spiracle_ir::verify::Checked;
    pub use spiracle_ir::{Attr, AttrData, Block, Ir, Name, Op, Region, Traits, Type, Value};
    pub use spiracle_support::{HashMap, HashSet};

    pub(crate) use crate::builder::Builder;
    pub(crate) use crate::{Outcome, scope};
}

type Outcome<T = ()> = Result<T, Vec<Diagnostic>>;

/// A pass with its options set. It runs on an op and all that is inside it, and may add to a report.
type Job = Box<dyn Fn(&mut Ir, Op, &mut String) -> Outcome + Send + Sync>;

/// One row of [`PASSES`].
pub struct Pass {
    /// The name in a pipeline, which is also the flag.
    pub name: &'static str,
    pub summary: &'static str,
    work: Work,
}

/// How a pass is called. All but the first can fail.
#[derive(Clone, Copy)]
enum Work {
    Anywhere(fn(&mut Ir, Op)),
    Fallible(fn(&mut Ir, Op) -> Outcome),
    /// Runs on each `spirv.module`.
    OnModules(fn(&mut Ir, Op) -> Outcome),
    /// Adds to the text that the pipeline returns.
    Reporting(fn(&mut Ir, Op, &mut String) -> Outcome),
    /// Takes options.
    Configured(fn(&mut Options<'_>) -> Result<Job, String>),
}

const fn pass(name: &'static str, work: Work, summary: &'static str) -> Pass {
    Pass { name, summary, work }
}

pub static PASSES: [Pass; 16] = {
    use Work::{Anywhere, Configured, Fallible, OnModules, Reporting};
    [
        pass(
            "canonicalize",
            Configured(canonicalize::configure),
            "Fold and simplify ops, and remove dead code",
        ),
        pass("cse", Anywhere(cse::run), "Merge ops that compute the same value"),
        pass("inline", Configured(inline::configure), "Replace calls with the bodies of their functions"),
        pass(
            "strip-debuginfo",
            Anywhere(strip_debuginfo::run),
            "Drop locations, with the names and lines in them",
        ),
        pass("symbol-dce", Fallible(symbol_dce::run), "Remove the private symbols that nothing refers to"),
        pass(
            "convert-gpu-to-spirv",
            Configured(convert_gpu::configure),
            "Lower the kernels of each gpu.module to a spirv.module",
        ),
        pass(
            "decorate-spirv-composite-type-layout",
            OnModules(decorate_layout::run),
            "Give offsets and strides to buffers that have none",
        ),
        pass(
            "spirv-canonicalize-gl",
            Anywhere(canonicalize_gl::run),
            "Turn pairs of selects into GLSL clamps",
        ),
        pass(
            "spirv-lower-abi-attrs",
            OnModules(lower_abi::run),
            "Turn ABI attributes into variables, entry points and execution modes",
        ),
        pass(
            "spirv-promote-to-replicated-constants",
            Anywhere(replicated_constants::run),
            "Write composites of equal parts as replicated constants",
        ),
        pass(
            "spirv-rewrite-inserts",
            Anywhere(rewrite_inserts::run),
            "Turn chains of inserts that fill a composite into one construct",
        ),
        pass(
            "spirv-unify-aliased-resource",
            OnModules(unify_aliased::run),
            "Access the aliased buffers of one binding through one variable",
        ),
        pass(
            "spirv-update-vce",
            OnModules(update_vce::run),
            "Declare the version, capabilities and extensions that a module needs of its target",
        ),
        pass("spirv-webgpu-prepare", Anywhere(webgpu_prepare::run), "Expand the ops that WebGPU lacks"),
        pass(
            "test-spirv-module-combiner",
            Reporting(combine::combine_siblings),
            "Combine all spirv.module ops into one",
        ),
        pass("test-spirv-op-availability", Reporting(list_availability::run), "List what each op requires"),
    ]
};

impl Pass {
    fn configure(&self, options: &str) -> Result<Job, String> {
        let in_context = |message| format!("in the options of '{}': {message}", self.name);
        let mut options = Options::parse(options).map_err(in_context)?;
        let job: Job = match self.work {
            Work::Anywhere(run) => Box::new(move |ir, root, _| {
                run(ir, root);
                Ok(())
            }),
            Work::Fallible(run) => Box::new(move |ir, root, _| run(ir, root)),
            Work::OnModules(run) => Box::new(move |ir, root, _| {
                let modules = spiracle_dialect::spirv_modules(ir, root);
                all_errors(modules.into_iter().map(|module| run(ir, module)))
            }),
            Work::Reporting(run) => Box::new(run),
            Work::Configured(configure) => configure(&mut options).map_err(in_context)?,
        };
        options.finish().map(|()| job).map_err(in_context)
    }
}

/// One op's failure does not hide another's.
fn all_errors(outcomes: impl Iterator<Item = Outcome>) -> Outcome {
    let errors: Vec<_> = outcomes.filter_map(Result::err).flatten().collect();
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}
