//! `spiracle run`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use spiracle::{CompileOptions, Compiled, Data, Errors, Input, Launch, Place, TargetEnv};

use crate::report::Reporter;
use crate::validation_flags::ValidationFlags;
use crate::{Outcome, Stop, files};

const EXAMPLES: &str = "\
DATA is any of these, joined by `+`:
  f32:1,2,3              numbers: i8 to i64, u8 to u64, f16, bf16, f32 or f64
  u32x1024:0             those numbers, so many times
  @file                  raw bytes, or a .npy array
  address:0.1            the address of a binding's buffer
  image:rgba8,64x64      makes the bytes an image's texels; with none, they are zeros
  sampler:linear,repeat  nearest or linear; edge, border, repeat or mirror; unnormalized

Examples:
  spiracle run saxpy.mlir --bind 0.0=f32:1,2,3 --bind 0.1=f32x3:10 --push f32:2+u32:3
  spiracle run kernel.ll --groups 4 --local-size 64 --arg @in.npy --arg f32x256:0 --save-dir out";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Anything that `compile` takes, or `-` for standard input
    input: PathBuf,
    /// The entry point, if there are several
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// The number of workgroups [default: 1]
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = sizes)]
    groups: Option<Sizes>,
    /// The size of a workgroup [default: the module's, or 1]
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = sizes)]
    local_size: Option<Sizes>,
    /// The invocations in a subgroup [default: the module's, 32, or a device's own]
    #[arg(long, value_name = "N")]
    subgroup_size: Option<u32>,
    /// A buffer, an image or a sampler; repeat it for an array
    #[arg(long, value_name = "SET.BINDING=DATA", value_parser = binding)]
    bind: Vec<(u32, u32, Data)>,
    /// The push constants
    #[arg(long, value_name = "DATA")]
    push: Option<Data>,
    /// A specialization constant
    #[arg(long, value_name = "ID=DATA", value_parser = constant)]
    spec: Vec<(u32, Data)>,
    /// A kernel's next argument: a value, a buffer, as many bytes as local memory has, or `null`
    #[arg(long, value_name = "DATA")]
    arg: Vec<Data>,
    /// Write every buffer there, as SET.BINDING.bin or argN.bin, instead of printing those that changed
    #[arg(long, value_name = "DIR")]
    save_dir: Option<PathBuf>,
    /// Report nothing: a read out of bounds gives 0, and such a write is dropped
    #[arg(long)]
    no_checks: bool,
    /// Stop a workgroup after this many steps, of about one instruction for one subgroup
    #[arg(long, value_name = "N", default_value_t = Launch::MAX_STEPS)]
    max_steps: u64,
    /// Stop a run that needs more memory than this, besides its resources
    #[arg(long, value_name = "BYTES", default_value_t = Launch::MAX_MEMORY)]
    max_memory: u64,
    /// Run on this Vulkan device instead, with no checks [default: 0]
    #[arg(long, value_name = "N", num_args = 0..=1, default_missing_value = "0")]
    device: Option<usize>,
    /// How long to wait for the device
    #[arg(long, value_name = "SECONDS", default_value_t = 60, requires = "device")]
    timeout: u64,
    /// The environment to compile for [default: any SPIR-V, or vulkan1.3 for a device]
    #[arg(long, value_name = "ENV")]
    target_env: Option<TargetEnv>,
    #[command(flatten)]
    kernels: crate::llc::KernelFlags,
    #[command(flatten)]
    llvm: crate::llc::TargetFlags,
    #[command(flatten)]
    validation: ValidationFlags,
}

#[derive(Clone, Copy)]
struct Sizes {
    /// Those that were given, and then ones.
    all: [u32; 3],
    given: u32,
}

fn sizes(text: &str) -> Result<Sizes, String> {
    let mut sizes = Sizes { all: [1; 3], given: 0 };
    for size in text.split(',') {
        let place = sizes.all.get_mut(sizes.given as usize).ok_or("there are at most three sizes")?;
        *place = size.trim().parse().map_err(|_| format!("`{size}` is no size"))?;
        sizes.given += 1;
    }
    Ok(sizes)
}

fn binding(text: &str) -> Result<(u32, u32, Data), String> {
    let split = || {
        let (place, data) = text.split_once('=')?;
        let (set, binding) = place.split_once('.')?;
        Some((set.parse().ok()?, binding.parse().ok()?, data))
    };
    let (set, binding, data) = split().ok_or("write SET.BINDING=DATA, as in 0.1=f32:1,2,3")?;
    Ok((set, binding, data.parse().map_err(|errors: Errors| errors.to_string())?))
}

fn constant(text: &str) -> Result<(u32, Data), String> {
    let split = text.split_once('=').and_then(|(id, data)| Some((id.parse().ok()?, data)));
    let (id, data) = split.ok_or("write ID=DATA, as in 0=u32:64")?;
    Ok((id, data.parse().map_err(|errors: Errors| errors.to_string())?))
}

impl Arguments {
    pub fn run(mut self) -> Outcome {
        let mut launch = self.take_launch();
        let bytes = files::read(&self.input)?;
        let input = Input::new(&bytes);
        let reporter = Reporter::new(&self.input, &input);
        let compiled = reporter.check(spiracle::compile(&input, &self.options()))?;

        let ran = match self.device {
            Some(index) => launch.run_on_device(&compiled, index, Duration::from_secs(self.timeout)),
            None => self.interpret(&mut launch, &compiled),
        };
        // A reader that has seen enough hides no finding, and the buffers are still saved.
        let shown = files::write(Path::new("-"), &[launch.printed()]);
        let ran = ran.map_err(|errors| self.report(&errors, input.clone(), &compiled));
        // They come after a finding, which matters more.
        reporter.show(compiled.warnings());
        ran?;
        match &self.save_dir {
            Some(folder) => save(&launch, folder).and(shown),
            None => shown.and_then(|()| files::write(Path::new("-"), &[launch.changes()])),
        }
    }

    fn options(&self) -> CompileOptions {
        let mut options = CompileOptions::default();
        options.target_env =
            self.target_env.or(self.device.and("vulkan1.3".parse().ok())).unwrap_or_default();
        options.kernels.clone_from(&self.kernels.names);
        options.llvm = self.llvm.options();
        self.validation.apply(&mut options.validation);
        // The interpreter follows any offsets, and a device gets the scalar layout if it has that.
        options.validation.scalar_block_layout = true;
        options.validation.workgroup_scalar_block_layout = true;
        options
    }

    fn take_launch(&mut self) -> Launch {
        let mut launch = Launch::default();
        launch.checks(!self.no_checks).max_steps(self.max_steps).max_memory(self.max_memory);
        let dimensions = self.groups.iter().chain(&self.local_size).map(|sizes| sizes.given).max();
        launch.dimensions(dimensions.unwrap_or(1));
        if let Some(name) = &self.entry {
            launch.entry(name);
        }
        if let Some(groups) = self.groups {
            launch.groups(groups.all);
        }
        if let Some(size) = self.local_size {
            launch.local_size(size.all);
        }
        if let Some(size) = self.subgroup_size {
            launch.subgroup_size(size);
        }
        if let Some(data) = self.push.take() {
            launch.push(data);
        }
        for (set, binding, data) in self.bind.drain(..) {
            launch.bind(set, binding, data);
        }
        for (id, data) in self.spec.drain(..) {
            launch.specialize(id, data);
        }
        for data in self.arg.drain(..) {
            launch.argument(data);
        }
        launch
    }

    fn interpret(&self, launch: &mut Launch, compiled: &Compiled) -> Result<(), Errors> {
        const LONG: Duration = Duration::from_secs(1);
        let sizes = self.groups.iter().flat_map(|groups| groups.all);
        let groups = sizes.map(u64::from).fold(1, u64::saturating_mul);
        if groups > 2 {
            crate::threads::start();
        }
        let start = Instant::now();
        let bar = OnceLock::new();
        let ran = launch.run_with_progress(compiled, &|done| {
            if start.elapsed() > LONG {
                bar.get_or_init(|| progress_bar(groups, start)).set_position(done);
            }
        });
        if let Some(bar) = bar.get() {
            bar.finish_and_clear();
        }
        ran
    }

    /// Shows the errors with the lines of their source files: those in the module, or else those on disk.
    fn report(&self, errors: &Errors, input: Input<'_>, compiled: &Compiled) -> Stop {
        let diagnostics = errors.diagnostics().iter();
        let places = diagnostics.flat_map(|one| one.notes.iter().map(|note| &note.place).chain([&one.place]));
        let file_of = |place: &Place| match place {
            Place::Source(file, _) => Some(file.to_string()),
            _ => None,
        };
        let names: BTreeSet<String> = places.filter_map(file_of).collect();
        // A pipe or a device could keep the report waiting.
        let on_disk = |path: &Path| {
            if path.is_file() { files::try_read(path).ok().map(|contents| contents.to_vec()) } else { None }
        };
        let text_of = |name: &str| compiled.embedded_source(name).or_else(|| on_disk(Path::new(name)));
        let sources: Vec<_> = names.iter().filter_map(|name| Some((name, text_of(name)?))).collect();
        let input = sources
            .iter()
            .fold(input, |input, (name, text)| input.with_source(Input::new(text).with_name(*name)));
        Reporter::new(&self.input, &input).show(errors.diagnostics());
        Stop::BadInput
    }
}

fn progress_bar(groups: u64, start: Instant) -> ProgressBar {
    let style = ProgressStyle::with_template("{elapsed} {wide_bar} {pos}/{len} workgroups");
    let bar = ProgressBar::new(groups).with_elapsed(start.elapsed());
    bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}

fn save(launch: &Launch, folder: &Path) -> Outcome {
    files::make_folder(folder)?;
    launch.buffers().try_for_each(|(slot, bytes)| files::write(&folder.join(format!("{slot}.bin")), &[bytes]))
}
