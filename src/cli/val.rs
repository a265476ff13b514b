//! `spiracle val`.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use indicatif::ProgressBar;
use rayon::prelude::*;
use serde_json::{Value, json};
use spiracle::{DescriptorLayout, Diagnostic, Input, Place, TargetEnv, ValidateOptions};
use walkdir::WalkDir;

use crate::report::{self, Reporter, fail};
use crate::{Outcome, Stop, files};

const EXAMPLES: &str = "\
Examples:
  spiracle val --target-env vulkan1.3 shader.spv
  spiracle val shader.spvasm
  spiracle val --format json build/shaders";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Files, folders to search for `.spv` files, or `-` for standard input
    #[arg(default_value = "-", value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The environment whose rules apply, such as vulkan1.3 [default: any SPIR-V]
    #[arg(long, value_name = "ENV")]
    target_env: Option<TargetEnv>,
    /// The most errors to report for each module, or 0 for all
    #[arg(long, value_name = "N", default_value_t = ValidateOptions::default().max_errors)]
    max_errors: usize,
    /// How to report
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    features: Features,
    #[command(flatten)]
    limits: Limits,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    /// Messages on standard error
    Text,
    /// One JSON object for each module, a line each, on standard output
    Json,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Features of the environment")]
struct Features {
    /// Let logical pointers be stored, returned and passed freely
    #[arg(long)]
    relax_logical_pointer: bool,
    /// Apply VK_KHR_relaxed_block_layout, as Vulkan 1.1 and later always do
    #[arg(long)]
    relax_block_layout: bool,
    /// Apply VK_KHR_uniform_buffer_standard_layout
    #[arg(long)]
    uniform_buffer_standard_layout: bool,
    /// Apply VK_EXT_scalar_block_layout
    #[arg(long)]
    scalar_block_layout: bool,
    /// Apply the scalar layout to Workgroup blocks
    #[arg(long)]
    workgroup_scalar_block_layout: bool,
    /// Do not check offsets and strides
    #[arg(long)]
    skip_block_layout: bool,
    /// Let a struct be stored through a pointer to another struct of the same layout
    #[arg(long)]
    relax_struct_store: bool,
    /// Allow LocalSizeId before Vulkan 1.3
    #[arg(long = "allow-localsizeid")]
    allow_local_size_id: bool,
    /// Allow the Offset image operand outside gathers in Vulkan
    #[arg(long)]
    allow_offset_texture_operand: bool,
    /// Allow bit-field instructions on any integer width in Vulkan
    #[arg(long)]
    allow_vulkan_32_bit_bitwise: bool,
    /// Allow what an HLSL front end writes before legalization
    #[arg(long)]
    before_hlsl_legalization: bool,
    /// The layout of buffer and acceleration structure descriptors in a heap
    #[arg(long, value_name = "SIZE:ALIGN")]
    buffer_descriptor_layout: Option<DescriptorLayout>,
    /// The layout of image descriptors in a heap
    #[arg(long, value_name = "SIZE:ALIGN")]
    image_descriptor_layout: Option<DescriptorLayout>,
    /// The layout of sampler descriptors in a heap
    #[arg(long, value_name = "SIZE:ALIGN")]
    sampler_descriptor_layout: Option<DescriptorLayout>,
    /// The layout of tensor descriptors in a heap
    #[arg(long, value_name = "SIZE:ALIGN")]
    tensor_descriptor_layout: Option<DescriptorLayout>,
}

/// Declares a flag for each limit, whose default is the library's.
macro_rules! limits {
    ($(#[doc = $help:literal] $field:ident = $flag:literal,)*) => {
        #[derive(clap::Args)]
        #[command(next_help_heading = "Limits")]
        struct Limits {
            $(
                #[doc = $help]
                #[arg(long = $flag, value_name = "N", default_value_t = spiracle::Limits::default().$field)]
                $field: u32,
            )*
        }

        impl Limits {
            fn apply(&self, limits: &mut spiracle::Limits) {
                $(limits.$field = self.$field;)*
            }
        }
    };
}

limits! {
    /// The most members of a struct
    struct_members = "max-struct-members",
    /// The deepest nesting of structs
    struct_depth = "max-struct-depth",
    /// The most variables in a function
    local_variables = "max-local-variables",
    /// The most variables outside functions
    global_variables = "max-global-variables",
    /// The most cases in a switch
    switch_branches = "max-switch-branches",
    /// The most parameters of a function
    function_arguments = "max-function-args",
    /// The deepest nesting of structured constructs
    control_flow_nesting_depth = "max-control-flow-nesting-depth",
    /// The most indexes in an access chain
    access_chain_indexes = "max-access-chain-indexes",
    /// The largest id bound in the header
    id_bound = "max-id-bound",
}

/// What is to be said of one module.
struct Verdict {
    is_valid: bool,
    lines: Vec<String>,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let (options, paths) = (self.options(), self.paths()?);
        let judge = |path: &PathBuf| self.judge(path, &options);
        let verdicts = if let [path] = &paths[..] {
            vec![judge(path)]
        } else {
            let progress = ProgressBar::new(paths.len() as u64);
            let verdicts = paths.par_iter().map(judge).inspect(|_| progress.inc(1)).collect();
            progress.finish_and_clear();
            verdicts
        };
        let lines: Vec<_> = verdicts.iter().flat_map(|verdict| &verdict.lines).collect();
        let said = match self.format {
            Format::Text => {
                lines.iter().for_each(report::say);
                Ok(())
            }
            Format::Json => files::write(Path::new("-"), &lines),
        };
        match verdicts.iter().filter(|verdict| !verdict.is_valid).count() {
            0 => said,
            _ if paths.len() == 1 || self.format == Format::Json => Err(Stop::BadInput),
            failed => {
                Err(fail(Stop::BadInput, format_args!("{failed} of {} modules are not valid", paths.len())))
            }
        }
    }

    fn options(&self) -> ValidateOptions {
        let mut options = ValidateOptions::new(self.target_env.unwrap_or_default());
        options.max_errors = if self.max_errors == 0 { usize::MAX } else { self.max_errors };
        self.limits.apply(&mut options.limits);
        Features {
            relax_logical_pointer: options.relax_logical_pointer,
            relax_block_layout: options.relax_block_layout,
            uniform_buffer_standard_layout: options.uniform_buffer_standard_layout,
            scalar_block_layout: options.scalar_block_layout,
            workgroup_scalar_block_layout: options.workgroup_scalar_block_layout,
            skip_block_layout: options.skip_block_layout,
            relax_struct_store: options.relax_struct_store,
            allow_local_size_id: options.allow_local_size_id,
            allow_offset_texture_operand: options.allow_offset_texture_operand,
            allow_vulkan_32_bit_bitwise: options.allow_vulkan_32_bit_bitwise,
            before_hlsl_legalization: options.before_hlsl_legalization,
            buffer_descriptor_layout: options.buffer_descriptor_layout,
            image_descriptor_layout: options.image_descriptor_layout,
            sampler_descriptor_layout: options.sampler_descriptor_layout,
            tensor_descriptor_layout: options.tensor_descriptor_layout,
        } = self.features;
        options
    }

    /// The inputs, with each folder replaced by the `.spv` files below it.
    fn paths(&self) -> Outcome<Vec<PathBuf>> {
        let mut paths = Vec::new();
        for input in &self.inputs {
            if files::is_standard_stream(input) || !input.is_dir() {
                paths.push(input.clone());
                continue;
            }
            let first = paths.len();
            for entry in WalkDir::new(input) {
                let entry = entry.map_err(|error| fail(Stop::BadInput, error))?;
                if !entry.file_type().is_dir() && entry.path().extension() == Some("spv".as_ref()) {
                    paths.push(entry.into_path());
                }
            }
            if paths.len() == first {
                return Err(fail(
                    Stop::BadInput,
                    format_args!("there is no .spv file in {}", input.display()),
                ));
            }
            paths[first..].sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
        }
        Ok(paths)
    }

    fn judge(&self, path: &Path, options: &ValidateOptions) -> Verdict {
        let contents = files::try_read(path);
        let input = Input::new(contents.as_deref().unwrap_or_default());
        let errors = match &contents {
            Ok(_) => spiracle::validate(&input, options).err(),
            Err(error) => Some(Diagnostic::error(Place::Whole, format!("cannot read it: {error}")).into()),
        };
        let diagnostics = errors.iter().flat_map(|errors| errors.diagnostics());
        let (reporter, is_valid) = (Reporter::new(path, &input), errors.is_none());
        let lines = match self.format {
            Format::Text => diagnostics.map(|diagnostic| reporter.render(diagnostic)).collect(),
            Format::Json => {
                let errors: Vec<_> = diagnostics.map(|diagnostic| to_json(&reporter, diagnostic)).collect();
                vec![format!(
                    "{}\n",
                    json!({ "file": files::name(path), "valid": is_valid, "errors": errors })
                )]
            }
        };
        Verdict { is_valid, lines }
    }
}

fn to_json(reporter: &Reporter<'_>, diagnostic: &Diagnostic) -> Value {
    let place = |place: &Place| match place {
        Place::Word(word) => json!({ "word": word }),
        Place::Text(span) => {
            let position = reporter.lines().position(span.start);
            json!({ "line": position.line, "column": position.column })
        }
        Place::Source(file, position) => {
            json!({ "file": file, "line": position.line, "column": position.column })
        }
        _ => Value::Null,
    };
    let notes =
        diagnostic.notes.iter().map(|note| json!({ "message": note.message, "place": place(&note.place) }));
    json!({
        "message": diagnostic.message,
        "vuid": diagnostic.rule,
        "place": place(&diagnostic.place),
        "notes": notes.collect::<Vec<_>>(),
    })
}
