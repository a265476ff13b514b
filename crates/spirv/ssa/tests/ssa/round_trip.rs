//! Flat module to SSA form and back.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};

use spiracle_binary::{self as flat, Id, operands};
use spiracle_grammar::{Category, Op};
use spiracle_ssa::Module;

use crate::{assemble, assert_valid, lines};

fn round_trip(flat: &flat::Module) -> flat::Module {
    Module::read(flat).unwrap().write().unwrap()
}

/// The validator's samples, which use most of SPIR-V between them.
fn samples() -> Vec<(flat::Module, spiracle_validate::Options)> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../validate/tests/validate/rules");
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let read = |path| {
        let text = fs::read_to_string(path).unwrap();
        let target = text.lines().find_map(|line| line.strip_prefix("; Target: ")).unwrap();
        let options = spiracle_validate::Options::new(target.parse().unwrap());
        (assemble(&format!("; Version: {}\n{text}", options.target_env.max_version())), options)
    };
    paths.into_iter().map(read).collect()
}

/// A hash of each instruction, in which an id counts as its definition. Those in functions keep their order.
fn contents(module: &flat::Module) -> (Vec<u64>, Vec<u64>) {
    let mut of_ids = vec![0; module.id_count()];
    let mut hashes = Vec::new();
    let is_counted = |one: &flat::Instruction<'_>| !matches!(one.op(), Op::Line | Op::NoLine);
    for _ in 0..8 {
        let hash = |instruction: flat::Instruction<'_>| {
            let mut hasher = DefaultHasher::new();
            (instruction.op(), instruction.result_type().map(|ty| of_ids[ty.index()])).hash(&mut hasher);
            let walked = operands::walk(instruction, module, |operand| match operand.kind.category() {
                Category::Id => of_ids[Id(operand.words[0]).index()].hash(&mut hasher),
                _ => operand.words.hash(&mut hasher),
            });
            walked.unwrap();
            hasher.finish()
        };
        hashes = module.instructions().filter(is_counted).map(hash).collect();
        for (instruction, &hash) in module.instructions().filter(is_counted).zip(&hashes) {
            of_ids[instruction.result().unwrap_or_default().index()] = hash;
        }
    }
    let first_function = module.instructions().filter(is_counted).take_while(|one| one.op() != Op::Function);
    let bodies = hashes.split_off(first_function.count());
    hashes.sort_unstable();
    (hashes, bodies)
}

#[test]
fn a_valid_module_keeps_every_instruction() {
    for (flat, options) in samples() {
        let written = round_trip(&flat);
        assert_eq!(spiracle_validate::validate(&written, &options), []);
        assert_eq!(round_trip(&written).words(), written.words());
        if flat.instructions().all(|one| one.op() != Op::DecorationGroup) {
            assert!(contents(&written) == contents(&flat), "{}", lines(&written).join("\n"));
        }
    }
}

#[test]
fn damage_is_refused_or_carried_without_a_panic() {
    let mut random = fastrand::Rng::with_seed(5);
    let mut carried = 0;
    for (flat, _) in samples() {
        let words = flat.into_words();
        for _ in 0..200 {
            let mut damaged = words.clone();
            let choices = [random.u32(..words[3]), words[random.usize(..words.len())], random.u32(..)];
            damaged[random.usize(1..words.len())] = choices[random.usize(..3)];
            if let Ok(mut module) = flat::Module::from_words(damaged).and_then(|flat| Module::read(&flat)) {
                module.merge_equal(|_, _| false);
                carried += usize::from(module.write().is_ok());
            }
        }
    }
    assert!(carried > 100);
}

const PREAMBLE: &str = "OpCapability Shader OpCapability Linkage";

#[test]
fn a_group_becomes_its_decorations() {
    let written = round_trip(&assemble(&format!(
        r#"{PREAMBLE} OpMemoryModel Logical GLSL450 OpName %pair "pair"
        OpDecorate %low RelaxedPrecision  %low = OpDecorationGroup  OpGroupMemberDecorate %low %pair 1
        %float = OpTypeFloat 32  %pair = OpTypeStruct %float %float"#
    )));
    assert_valid(&written);
    assert_eq!(lines(&written)[4], "OpMemberDecorate %pair 1 RelaxedPrecision");
}

#[test]
fn each_instruction_keeps_its_line_and_scope() {
    let flat = assemble(include_str!("lines.spvasm"));
    assert_valid(&flat);
    let places = |flat: &flat::Module| {
        let module = Module::read(flat).unwrap();
        let function = &module.functions[0];
        let place = |inst| {
            let source = function.get(inst).attached.source;
            (module.globals.source_line(source).map(|at| at.line), module.globals.notes(source).count())
        };
        function.insts().map(place).collect::<Vec<_>>()
    };
    // The first has the line of the function; the phi has the scope that follows the branch before it.
    let expected = [(Some(3), 1), (Some(7), 2), (None, 1), (None, 1), (None, 1), (None, 0)];
    assert_eq!(places(&flat), expected);
    let written = round_trip(&flat);
    assert_valid(&written);
    assert_eq!(places(&written), expected);
}

#[test]
fn an_unknown_instruction_keeps_the_ids_that_it_may_name() {
    let text = format!(
        "{PREAMBLE} OpMemoryModel Logical GLSL450  OpDecorate %90 RelaxedPrecision
        %40 = OpTypeInt 32 0  %50 = OpTypeFunction %40 %40
        %60 = OpFunction %40 None %50  %70 = OpFunctionParameter %40  %80 = OpLabel
        OpNop !0x0004fff0 !40 !90 !70  OpReturnValue %90  OpFunctionEnd"
    );
    let options = spiracle_asm::AssemblyOptions { version: None, preserve_numeric_ids: true };
    let flat = flat::Module::from_words(spiracle_asm::assemble(text.as_bytes(), options).unwrap()).unwrap();
    let module = Module::read(&flat).unwrap();
    assert!(module.is_opaque());
    assert_eq!(module.write().unwrap().words(), flat.words());
}

#[test]
fn what_the_form_cannot_hold_is_an_error() {
    let cases = [
        ("%a = OpLabel OpBranch %void", "OpBranch: %1 is not a block of this function"),
        ("%a = OpLabel OpNop", "OpLabel: its block has no terminator"),
        ("%a = OpLabel OpReturnValue %missing", "OpReturnValue: %5 is never defined"),
        ("%a = OpLabel OpReturn OpReturn", "OpReturn: it must be at the end of its block"),
        ("OpNop %a = OpLabel OpReturn", "OpNop: it must be in a block"),
    ];
    for (body, expected) in cases {
        let flat = assemble(&format!(
            "OpMemoryModel Logical GLSL450 %void = OpTypeVoid %type = OpTypeFunction %void
            %f = OpFunction %void None %type {body} OpFunctionEnd"
        ));
        assert_eq!(Module::read(&flat).unwrap_err().message, expected);
    }
}
