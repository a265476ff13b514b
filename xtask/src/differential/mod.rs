//! Compares what random LLVM programs compute in `lli` with what they compute, compiled, on a driver.

mod flow;
mod memory;
mod operations;
mod program;
mod types;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, bail, ensure};
use fastrand::Rng;

use program::{INPUT_BYTES, Program, SLOTS};

/// How many inputs each program runs on.
const RUNS: u32 = 4;

/// Run random programs in `lli`, and compiled by Spiracle on OpenCL and on Vulkan, and compare the results.
///
/// It needs `cc`, and `lli` and `opt` of LLVM 22, on PATH. Every other batch goes through `opt -O2`
/// and reaches Spiracle as bitcode. For Vulkan, each is compiled with and without `-O`.
#[derive(clap::Args)]
pub struct Arguments {
    /// The seed of the first program. The next has the next number.
    #[arg(long)]
    seed: u64,
    #[arg(long, default_value_t = 2000)]
    count: u64,
    /// The folder with `libOpenCL.so.1`, whose first device must take SPIR-V 1.4, as PoCL 7's does.
    #[arg(long, value_name = "DIR", default_value = "/usr/lib")]
    opencl: PathBuf,
    /// Leave the other API out.
    #[arg(long, value_name = "API")]
    only: Option<Api>,
    /// The compiler to test.
    #[arg(long, default_value = "target/release/spiracle")]
    spiracle: PathBuf,
    /// Where to keep the programs that do not agree.
    #[arg(long, default_value = "target/differential")]
    keep: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Api {
    Opencl,
    Vulkan,
}

impl Api {
    /// How many programs share one run of each tool, whose start takes longer than a program does. For Vulkan
    /// they all end up in one function, which is slow to compile if it is large.
    fn batch(self) -> usize {
        if self == Self::Opencl { 40 } else { 10 }
    }

    /// The flags of each build of a program.
    fn builds(self) -> &'static [&'static [&'static str]] {
        match self {
            Self::Opencl => &[&[]],
            Self::Vulkan => &[&["--target-env", "vulkan1.3"], &["--target-env", "vulkan1.3", "-O"]],
        }
    }
}

/// Why a batch has no verdict of agreement.
enum Problem {
    /// `lli` or `opt` failed, which says nothing about Spiracle.
    Reference(anyhow::Error),
    Differs(anyhow::Error),
}

impl Arguments {
    pub fn run(self) -> anyhow::Result<()> {
        let scratch = tempfile::tempdir()?;
        let scratch = scratch.path();
        fs::create_dir_all(&self.keep)?;
        if self.only != Some(Api::Vulkan) {
            self.build_opencl_host(scratch)?;
            self.run_on(Api::Opencl, scratch)?;
        }
        if self.only != Some(Api::Opencl) {
            self.run_on(Api::Vulkan, scratch)?;
        }
        Ok(())
    }

    fn run_on(&self, api: Api, scratch: &Path) -> anyhow::Result<()> {
        let (mut agreeing, mut differing, mut unjudged) = (0, 0, 0);
        let seeds: Vec<u64> = (0..self.count).map(|offset| self.seed.wrapping_add(offset)).collect();
        for (number, batch) in seeds.chunks(api.batch()).enumerate() {
            let is_optimized = number % 2 == 1;
            let programs: Vec<Program> = batch.iter().map(|&seed| program::generate(seed, api)).collect();
            // A batch that fails is halved, until the programs at fault stand alone.
            let mut pending = vec![&programs[..]];
            while let Some(programs) = pending.pop() {
                let (count, error) =
                    match (self.compare(programs, api, is_optimized, scratch), programs.len()) {
                        (Ok(()), count) => {
                            agreeing += count;
                            continue;
                        }
                        (Err(_), count @ 2..) => {
                            pending.extend(programs.chunks(count.div_ceil(2)));
                            continue;
                        }
                        (Err(Problem::Reference(error)), _) => (&mut unjudged, error),
                        (Err(Problem::Differs(error)), _) => (&mut differing, error),
                    };
                *count += 1;
                let path = self.keep.join(&programs[0].name).with_extension("ll");
                fs::write(&path, kernel_text(&common_text(programs)))?;
                println!("{}{}: {error:#}", path.display(), if is_optimized { " after opt -O2" } else { "" });
            }
            eprint!("{} of {}\r", agreeing + differing + unjudged, self.count);
        }
        println!(
            "{api:?}: {agreeing} programs agree, {differing} differ, and LLVM's own tools fail on {unjudged}"
        );
        ensure!(differing == 0 && agreeing > 0, "the results do not agree");
        Ok(())
    }

    fn compare(
        &self,
        programs: &[Program],
        api: Api,
        is_optimized: bool,
        scratch: &Path,
    ) -> Result<(), Problem> {
        let (common, size) = (common_text(programs), programs.len() * SLOTS * 8);
        let expected = interpret(&common, size, scratch).map_err(Problem::Reference)?;
        let source = prepare(&kernel_text(&common), is_optimized, scratch).map_err(Problem::Reference)?;
        for flags in api.builds() {
            let differs = |error: anyhow::Error| Problem::Differs(error.context(format!("with {flags:?}")));
            let found = self.execute(&source, api, flags, size, scratch).map_err(differs)?;
            if let Some(byte) = (0..size).find(|&at| expected.get(at) != found.get(at)) {
                let value = programs[byte / 8 / SLOTS].observed.get(byte / 8 % SLOTS);
                let value = value.map_or("the memory of the atomics", String::as_str);
                return Err(differs(anyhow::anyhow!("{value} differs")));
            }
        }
        Ok(())
    }

    fn build_opencl_host(&self, scratch: &Path) -> anyhow::Result<()> {
        fs::write(scratch.join("host.c"), include_str!("host.c"))?;
        let library = self.opencl.canonicalize().context("--opencl names no folder")?;
        let linking = [format!("-L{}", library.display()), format!("-Wl,-rpath,{}", library.display())];
        let mut cc = Command::new("cc");
        output(cc.current_dir(scratch).args(["host.c", "-o", "host", "-l:libOpenCL.so.1"]).args(linking))
            .map(drop)
    }

    fn execute(
        &self,
        source: &Path,
        api: Api,
        flags: &[&str],
        size: usize,
        scratch: &Path,
    ) -> anyhow::Result<Vec<u8>> {
        let module = scratch.join("kernel.spv");
        output(Command::new(&self.spiracle).arg("compile").arg(source).args(flags).arg("-o").arg(&module))?;
        if api == Api::Opencl {
            let mut host = Command::new(scratch.join("host"));
            return output(
                host.arg(size.to_string())
                    .env("POCL_CACHE_DIR", scratch.join("cache"))
                    .stdin(File::open(module)?),
            );
        }
        let buffer = scratch.join("arg0.bin");
        fs::write(&buffer, vec![0; size])?;
        let mut run = Command::new(&self.spiracle);
        run.arg("run").arg(module).args(["--device", "--arg", &format!("@{}", buffer.display())]);
        output(run.arg("--save-dir").arg(scratch))?;
        Ok(fs::read(buffer)?)
    }
}

fn kernel_text(common: &str) -> String {
    format!("target triple = \"spirv64-unknown-unknown\"\n{common}{KERNEL}")
}

const KERNEL: &str = "\
define spir_kernel void @kernel(ptr addrspace(1) %out) {
  call void @run(ptr addrspace(1) %out)
  ret void
}
";

/// The programs, their input, and `@run`, which calls each on every part of the input.
fn common_text(programs: &[Program]) -> String {
    // Runs of equal bytes make numbers at the edges of their ranges.
    let (mut random, length) = (Rng::with_seed(0), INPUT_BYTES * RUNS);
    let runs = std::iter::repeat_with(|| match random.u32(..6) {
        0 => vec![types::pick(&mut random, &[0, 0xff]); random.usize(1..12)],
        1 => vec![types::pick(&mut random, &[0x7f, 0x80, 1])],
        _ => vec![random.u8(..), random.u8(..)],
    });
    let input: String = runs.flatten().take(length as usize).map(|byte| format!("\\{byte:02x}")).collect();
    let call = |(at, Program { name, .. }): (usize, &Program)| {
        format!(
            "  %out{at} = getelementptr [{SLOTS} x i64], ptr addrspace(1) %out, i64 {at}\n  \
             call void @{name}(ptr addrspace(2) %in, ptr addrspace(1) %out{at})\n"
        )
    };
    let calls: String = programs.iter().enumerate().map(call).collect();
    let functions: String = programs.iter().map(|program| program.text.as_str()).collect();
    format!(
        "{functions}@input = private addrspace(2) constant [{length} x i8] c\"{input}\"
define internal void @run(ptr addrspace(1) %out) {{
entry:
  br label %loop
loop:
  %start = phi i64 [ 0, %entry ], [ %next, %loop ]
  %in = getelementptr i8, ptr addrspace(2) @input, i64 %start
{calls}  %next = add i64 %start, {INPUT_BYTES}
  %again = icmp ult i64 %next, {length}
  br i1 %again, label %loop, label %end, !llvm.loop !0
end:
  ret void
}}
!0 = distinct !{{!0, !{{!\"llvm.loop.unroll.disable\"}}}}
"
    )
}

fn interpret(common: &str, size: usize, scratch: &Path) -> anyhow::Result<Vec<u8>> {
    let main = format!(
        "@out = addrspace(1) global [{size} x i8] zeroinitializer, align 8
declare i64 @write(i32, ptr addrspace(1), i64)
define i32 @main() {{
  call void @run(ptr addrspace(1) @out)
  call i64 @write(i32 1, ptr addrspace(1) @out, i64 {size})
  ret i32 0
}}
"
    );
    let path = scratch.join("main.ll");
    fs::write(&path, format!("{common}{main}"))?;
    output(Command::new("lli").args(["-O0", "-mcpu=generic"]).arg(path))
}

fn prepare(kernel: &str, is_optimized: bool, scratch: &Path) -> anyhow::Result<PathBuf> {
    let [text, bitcode] = ["kernel.ll", "kernel.bc"].map(|name| scratch.join(name));
    fs::write(&text, kernel)?;
    if !is_optimized {
        return Ok(text);
    }
    output(Command::new("opt").arg("-O2").arg(&text).arg("-o").arg(&bitcode)).map(|_| bitcode)
}

fn output(command: &mut Command) -> anyhow::Result<Vec<u8>> {
    let name = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot run {name}"))?;
    if !output.status.success() {
        let message: String = String::from_utf8_lossy(&output.stderr).chars().take(400).collect();
        bail!("{name} failed ({}): {}", output.status, message.trim());
    }
    Ok(output.stdout)
}
