//! The grammar files, read into one list of namespaces: the opcodes, each operand kind, each extended set.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;

/// Each extended set's file, its name in Rust, and the name under which a module imports it.
const SETS: &[(&str, &str, &str)] = &[
    ("glsl.std.450", "Glsl", "GLSL.std.450"),
    ("opencl.std.100", "OpenCl", "OpenCL.std"),
    ("debuginfo", "Debug", "DebugInfo"),
    ("opencl.debuginfo.100", "OpenClDebug", "OpenCL.DebugInfo.100"),
    ("nonsemantic.shader.debuginfo", "ShaderDebug", "NonSemantic.Shader.DebugInfo."),
    ("nonsemantic.graph.debuginfo", "GraphDebug", "NonSemantic.Graph.DebugInfo."),
    ("nonsemantic.debugprintf", "DebugPrintf", "NonSemantic.DebugPrintf"),
    ("nonsemantic.debugbreak", "DebugBreak", "NonSemantic.DebugBreak"),
    ("nonsemantic.clspvreflection", "ClspvReflection", "NonSemantic.ClspvReflection."),
    ("nonsemantic.vkspreflection", "VkspReflection", "NonSemantic.VkspReflection."),
    ("spv-amd-gcn-shader", "AmdGcnShader", "SPV_AMD_gcn_shader"),
    ("spv-amd-shader-ballot", "AmdShaderBallot", "SPV_AMD_shader_ballot"),
    (
        "spv-amd-shader-explicit-vertex-parameter",
        "AmdVertexParameter",
        "SPV_AMD_shader_explicit_vertex_parameter",
    ),
    ("spv-amd-shader-trinary-minmax", "AmdTrinaryMinMax", "SPV_AMD_shader_trinary_minmax"),
    ("tosa.001000.1", "Tosa", "TOSA.001000.1"),
    ("arm.motion-engine.100", "ArmMotionEngine", "Arm.MotionEngine.100"),
    ("arm.experimental-ml-operations", "ArmExperimentalMl", "Arm.ExperimentalMLOperations."),
];

/// Published extensions that no entry of the grammar names, because they add only rules or were renamed.
const UNLISTED_EXTENSIONS: &[&str] = &[
    "SPV_AMD_gpu_shader_half_float",
    "SPV_AMD_gpu_shader_int16",
    "SPV_EXT_relaxed_printf_string_address_space",
    "SPV_INTEL_long_constant_composite",
    "SPV_KHR_non_semantic_info",
    "SPV_QCOM_bfloat16_muladd",
    "SPV_QCOM_subgroup_size",
];

#[derive(Deserialize)]
struct File {
    instructions: Vec<Entry>,
    #[serde(default)]
    operand_kinds: Vec<Kind>,
}

/// An instruction or an enumerant.
#[derive(Deserialize)]
pub struct Entry {
    #[serde(alias = "opname", alias = "enumerant")]
    pub name: String,
    #[serde(alias = "opcode", deserialize_with = "number")]
    pub value: u32,
    #[serde(default)]
    pub aliases: Vec<String>,
    #[serde(default, alias = "parameters")]
    pub operands: Vec<Operand>,
    #[serde(default)]
    pub capabilities: Vec<String>,
    #[serde(default)]
    pub extensions: Vec<String>,
    pub version: Option<String>,
    #[serde(rename = "lastVersion")]
    pub last_version: Option<String>,
    pub class: Option<String>,
}

#[derive(Deserialize)]
pub struct Operand {
    pub kind: String,
    pub quantifier: Option<char>,
    #[serde(default)]
    pub name: String,
}

#[derive(Deserialize)]
pub struct Kind {
    #[serde(rename = "kind")]
    pub name: String,
    pub category: String,
    #[serde(default)]
    pub enumerants: Vec<Entry>,
}

pub struct Set {
    pub name: &'static str,
    pub import: &'static str,
    pub instructions: Vec<Entry>,
}

pub struct Grammar {
    pub instructions: Vec<Entry>,
    pub kinds: Vec<Kind>,
    pub sets: Vec<Set>,
    /// The number, vendor and tool of each registered generator.
    pub generators: Vec<(u16, String, String)>,
}

impl Grammar {
    pub fn read(folder: &Path) -> Result<Self> {
        let read =
            |name: &str| fs::read_to_string(folder.join(name)).with_context(|| format!("reading {name}"));
        let parse =
            |name: &str| serde_json::from_str::<File>(&read(name)?).with_context(|| format!("in {name}"));
        let File { instructions, operand_kinds: mut kinds } = parse("spirv.core.grammar.json")?;
        let mut sets = Vec::new();
        for &(file, name, import) in SETS {
            let mut file = parse(&format!("extinst.{file}.grammar.json"))?;
            file.prefix_own_kinds(name);
            kinds.append(&mut file.operand_kinds);
            sets.push(Set { name, import, instructions: file.instructions });
        }
        let generators = read("spir-v.xml")?.lines().filter_map(generator).collect();
        Ok(Self { instructions, kinds, sets, generators })
    }

    /// In the order in which `spiracle-grammar` numbers them.
    pub fn namespaces(&self) -> impl Iterator<Item = &[Entry]> {
        let kinds = self.kinds.iter().map(|kind| &kind.enumerants[..]);
        let sets = self.sets.iter().map(|set| &set.instructions[..]);
        std::iter::once(&self.instructions[..]).chain(kinds).chain(sets)
    }

    pub fn extensions(&self) -> BTreeSet<&str> {
        let listed = self.namespaces().flatten().flat_map(|entry| &entry.extensions).map(String::as_str);
        listed.chain(UNLISTED_EXTENSIONS.iter().copied()).collect()
    }
}

impl File {
    /// The debug sets reuse the names of operand kinds with different enumerants.
    fn prefix_own_kinds(&mut self, set: &str) {
        let own: Vec<_> = self.operand_kinds.iter().map(|kind| kind.name.clone()).collect();
        let rename = |name: &mut String| {
            if own.contains(name) {
                *name = format!("{set}{}", name.trim_start_matches("Debug"));
            }
        };
        self.operand_kinds.iter_mut().for_each(|kind| rename(&mut kind.name));
        let operands = self.instructions.iter_mut().flat_map(|instruction| &mut instruction.operands);
        operands.for_each(|operand| rename(&mut operand.kind));
    }
}

fn generator(line: &str) -> Option<(u16, String, String)> {
    let attribute = |name| Some(line.split_once(&format!(" {name}=\""))?.1.split_once('"')?.0.to_owned());
    line.trim_start().strip_prefix("<id ")?;
    Some((attribute("value")?.parse().ok()?, attribute("vendor")?, attribute("tool").unwrap_or_default()))
}

/// Values are JSON numbers, or strings in decimal or hexadecimal.
fn number<'de, D: serde::Deserializer<'de>>(json: D) -> Result<u32, D::Error> {
    let text = serde_json::Value::deserialize(json)?.to_string();
    let text = text.trim_matches('"');
    let parsed = text.strip_prefix("0x").map_or_else(|| text.parse(), |hex| u32::from_str_radix(hex, 16));
    parsed.map_err(serde::de::Error::custom)
}

/// The Rust name of an entry of `namespace`.
pub fn identifier(namespace: &str, name: &str) -> String {
    match name.strip_prefix("Op") {
        Some(rest) if namespace == "Op" => rest.to_owned(),
        _ if name.starts_with(|first: char| first.is_ascii_digit()) => format!("{namespace}{name}"),
        _ => name.to_owned(),
    }
}

pub fn class_identifier(class: &str) -> String {
    match class {
        "@exclude" => "Unclassified".to_owned(),
        _ => class.replace("_and_", "And").replace(['-', '_'], ""),
    }
}
