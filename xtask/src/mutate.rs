//! Compares the validator with `spirv-val` on modules that are damaged at random.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, ensure};
use fastrand::Rng;
use spiracle_binary::{Id, Instruction, InstructionIndex, Module, operands};
use spiracle_grammar::{Category, Enumerant, Namespace, Op, OperandKind};
use spiracle_rules::TargetEnv;
use spiracle_validate::Options;

/// How many modules one run of `spirv-val` gets.
const BATCH: usize = 250;

/// Change one word or drop one instruction in each of many modules, and compare the verdicts with
/// those of the `spirv-val` on PATH.
#[derive(clap::Args)]
pub struct Arguments {
    /// A folder to search for `.spv` files. Those that are valid are used.
    folder: PathBuf,
    #[arg(long)]
    seed: u64,
    /// How many damaged modules to make.
    #[arg(long, default_value_t = 5000)]
    count: usize,
    #[arg(long, default_value = "vulkan1.3")]
    target_env: TargetEnv,
    /// Where to keep the modules on which the verdicts differ.
    #[arg(long, default_value = "target/mutants")]
    keep: PathBuf,
}

struct Mutant {
    bytes: Vec<u8>,
    /// Where it is from and what was changed.
    story: String,
}

impl Arguments {
    pub fn run(self) -> anyhow::Result<()> {
        let options = Options::new(self.target_env);
        let originals = self.originals(&options)?;
        let mut random = Rng::with_seed(self.seed);
        let (mut judged, mut invalid, mut differing, mut without_vuid) = (0, 0, 0, 0);
        fs::create_dir_all(&self.keep)?;
        for first in (0..self.count).step_by(BATCH) {
            let pick = |_| {
                let (path, module) = &originals[random.usize(..originals.len())];
                mutate(path, module, &mut random)
            };
            let mutants: Vec<_> = (first..self.count.min(first + BATCH)).map(pick).collect();
            for (number, (mutant, theirs)) in (first..).zip(mutants.iter().zip(self.reference(&mutants)?)) {
                let Some(theirs) = theirs else { continue };
                let ours = our_errors(&mutant.bytes, &options);
                let vuid = theirs.split(['[', ']']).find(|piece| piece.starts_with("VUID-"));
                let agrees = ours.is_empty() == theirs.is_empty();
                let names_vuid = !agrees || vuid.is_none_or(|vuid| ours.contains(vuid));
                judged += 1;
                invalid += usize::from(!theirs.is_empty());
                differing += usize::from(!agrees);
                without_vuid += usize::from(!names_vuid);
                if !agrees || !names_vuid {
                    let path = self.keep.join(format!("{}-{number}.spv", self.seed));
                    fs::write(&path, &mutant.bytes)?;
                    let [theirs, ours] = [&theirs, &ours].map(|text| text.lines().next().unwrap_or("valid"));
                    println!(
                        "{}: {}\n  spirv-val: {theirs}\n  spiracle:  {ours}",
                        path.display(),
                        mutant.story
                    );
                }
            }
        }
        let share = 100.0 * (judged - differing) as f64 / judged.max(1) as f64;
        println!(
            "{} of {judged} verdicts agree ({share:.2}%); spirv-val refuses {invalid} and crashes on {}; \
             {without_vuid} lack its VUID",
            judged - differing,
            self.count - judged
        );
        Ok(())
    }

    fn originals(&self, options: &Options) -> anyhow::Result<Vec<(PathBuf, Module)>> {
        let mut originals = Vec::new();
        for entry in walkdir::WalkDir::new(&self.folder).sort_by_file_name() {
            let path = entry?.into_path();
            if path.extension() == Some("spv".as_ref())
                && let Ok(module) = Module::from_bytes(&fs::read(&path)?)
                && spiracle_validate::validate(&module, options).is_empty()
            {
                originals.push((path, module));
            }
        }
        ensure!(
            !originals.is_empty(),
            "no module in {} is valid for {}",
            self.folder.display(),
            self.target_env
        );
        Ok(originals)
    }

    /// What `spirv-val` says of each mutant: nothing if it is valid, and `None` if it crashes.
    fn reference(&self, mutants: &[Mutant]) -> anyhow::Result<Vec<Option<String>>> {
        let folder = tempfile::tempdir()?;
        for (number, mutant) in mutants.iter().enumerate() {
            fs::write(folder.path().join(format!("{number}.spv")), &mutant.bytes)?;
        }
        let mut command = Command::new("spirv-val");
        let output = command.args(["--target-env", self.target_env.name()]).arg(folder.path()).output();
        let output = output.context("cannot run spirv-val")?;
        if !matches!(output.status.code(), Some(0 | 1)) {
            // Halve the batch to find the module that it crashed on.
            let [_, _, ..] = mutants else { return Ok(vec![None]) };
            let (left, right) = mutants.split_at(mutants.len() / 2);
            return Ok([self.reference(left)?, self.reference(right)?].concat());
        }
        let mut verdicts = vec![Some(String::new()); mutants.len()];
        let prefix = format!("error: {}", folder.path().join("").display());
        for report in String::from_utf8_lossy(&output.stderr).split(&prefix).skip(1) {
            let (number, message) = report.split_once(".spv").context("spirv-val names no file")?;
            verdicts[number.parse::<usize>()?] = Some(message.trim_start_matches([':', ' ']).to_owned());
        }
        Ok(verdicts)
    }
}

fn our_errors(bytes: &[u8], options: &Options) -> String {
    let errors = match Module::from_bytes(bytes) {
        Ok(module) => spiracle_validate::validate(&module, options),
        Err(error) => vec![error],
    };
    errors.iter().map(|error| format!("{error}\n")).collect()
}

fn mutate(path: &Path, module: &Module, random: &mut Rng) -> Mutant {
    let mut words = module.words().to_vec();
    let instruction = module.instruction(InstructionIndex(random.u32(..module.instruction_count())));
    let start = module.offset(instruction.index()) as usize;
    let span = start..start + instruction.words().len();
    let change = if random.u8(..5) == 0 {
        words.drain(span);
        "dropped".to_owned()
    } else {
        let at = random.usize(..span.len());
        let (old, new) = (words[start + at], replacement(module, instruction, at, random));
        words[start + at] = new;
        if at == 0 {
            format!("became {}", Op(new & 0xffff))
        } else {
            format!("word {at} changed from {old} to {new}")
        }
    };
    Mutant {
        bytes: words.iter().flat_map(|word| word.to_le_bytes()).collect(),
        story: format!("{}, {} at word {start} {change}", path.display(), instruction.op()),
    }
}

/// A word that is plausible in the place `at`, so that the deeper rules get to judge it.
fn replacement(module: &Module, instruction: Instruction<'_>, at: usize, random: &mut Rng) -> u32 {
    let old = instruction.words()[at];
    let first_input = instruction.words().len() - instruction.inputs().len();
    let mut kind = OperandKind::IdRef;
    // The original is valid, so it is well formed.
    let _ = operands::walk(instruction, module, |operand| {
        if first_input + operand.at <= at {
            kind = operand.kind;
        }
    });
    let any_of = |namespace: Namespace, random: &mut Rng| {
        random.choice(namespace.entries()).map_or(0, |entry| entry.value)
    };
    match kind.category() {
        _ if at == 0 => old & !0xffff | similar_opcode(instruction.op(), random).0,
        Category::Id if random.bool() => similar_id(module, Id(old), random).0,
        Category::Id => random.u32(..=module.header().bound),
        Category::ValueEnum => any_of(kind.namespace(), random),
        Category::BitEnum => old ^ any_of(kind.namespace(), random),
        _ => match module
            .imported_set(instruction.input(0))
            .filter(|_| kind == OperandKind::LiteralExtInstInteger)
        {
            Some(set) => any_of(set.namespace(), random),
            None => [random.u32(..5), random.u32(..65), old.wrapping_add(1), old ^ 1 << random.u32(..32)]
                [random.usize(..4)],
        },
    }
}

fn similar_opcode(op: Op, random: &mut Rng) -> Op {
    let outline = |op: Op| op.entry().map(|entry| (entry.class, entry.yields));
    let all = Namespace::OPCODES.entries().iter().map(|entry| Op(entry.value));
    random.choice(all.filter(|&other| outline(other) == outline(op)).collect::<Vec<_>>()).unwrap_or(op)
}

/// Another id that an instruction of the same class defines.
fn similar_id(module: &Module, id: Id, random: &mut Rng) -> Id {
    let class = |instruction: Instruction<'_>| instruction.entry().map(|entry| entry.class);
    let wanted = module.definition(id).and_then(class);
    let peers = module.instructions().filter(|&other| class(other) == wanted).filter_map(Instruction::result);
    random.choice(peers.collect::<Vec<_>>()).unwrap_or(id)
}
