//! Imports of extended instruction sets, and the small non-semantic sets.

use spiracle_binary::Id;
use spiracle_grammar::{
    Category, ClspvReflectionOp as Clspv, Entry, ExtInstSet, Extension, GraphDebugOp, Op, OperandSpec,
    Version, is_extended, is_non_semantic_import,
};
use spiracle_model::Stages;
use spiracle_model::want::*;

use super::{debug_info, glsl, opencl};
use crate::Inst;
use crate::fault::Check;

pub fn check(i: &Inst<'_>) -> Check {
    let cx = i.cx;
    if i.op == Op::ExtInstImport {
        return import(i);
    }
    if !is_extended(i.op) {
        return Ok(());
    }
    i.refers_to(0, Op::ExtInstImport)?;
    if i.op == Op::ExtInstWithForwardRefsKHR {
        ensure!(cx.is_non_semantic(i.raw), "only a non-semantic instruction may refer forward");
        let refers_forward = i.from(2).iter().any(|&id| cx.def(Id(id)).index >= i.raw.index());
        ensure!(refers_forward, "no operand refers forward, so this must be an OpExtInst");
    }
    let (number, inner) = (i.input::<u32>(1), i.inner(i.op, 2));
    match cx.extended_set(i.raw) {
        Some(ExtInstSet::Glsl) => glsl::check(&inner, number.into()),
        Some(ExtInstSet::OpenCl) => opencl::check(&inner, number.into()),
        Some(ExtInstSet::ShaderDebug | ExtInstSet::OpenClDebug) => debug_info::check(&inner, number.into()),
        Some(ExtInstSet::ClspvReflection) => reflection(&inner, number.into()),
        Some(ExtInstSet::GraphDebug) => graph_debug_info(&inner, number.into()),
        _ => Ok(()),
    }
}

/// The number that ends the name of an import.
fn revision_in(name: &str) -> Option<u32> {
    name.rsplit('.').next().filter(|digits| !digits.starts_with('+'))?.parse().ok()
}

/// The revision of the set that an extended instruction is from.
pub fn revision(i: &Inst<'_>) -> u32 {
    let import = i.cx.module.definition(i.raw.input(0));
    import.and_then(|import| revision_in(&import.string(0).0)).unwrap_or(0)
}

fn import(i: &Inst<'_>) -> Check {
    let cx = i.cx;
    let name = i.raw.string(0).0;
    let set = cx.module.imported_set(i.id());
    if is_non_semantic_import(&name) {
        ensure!(
            cx.since(Version::V1_6) || cx.has_extension(Extension::SPV_KHR_non_semantic_info),
            "a non-semantic set needs SPIR-V 1.6 or the extension SPV_KHR_non_semantic_info"
        );
    } else {
        ensure!(set.is_some(), "{name:?} is not a known extended instruction set");
    }
    let known = match set {
        Some(ExtInstSet::ShaderDebug) => 100..=u32::MAX,
        Some(ExtInstSet::ClspvReflection) => 1..=7,
        Some(ExtInstSet::GraphDebug | ExtInstSet::ArmExperimentalMl) => 1..=1,
        _ => return Ok(()),
    };
    ensure!(
        revision_in(&name).is_some_and(|revision| known.contains(&revision)),
        "{name:?} does not end in a known revision"
    );
    Ok(())
}

/// Each id operand of an extended instruction with its name in the grammar. Literals take one word.
pub fn named_ids(i: &Inst<'_>) -> impl Iterator<Item = (usize, &'static str)> {
    let specs = i.cx.extended_entry(i.raw).map_or(&[][..], Entry::operands);
    let repeated = specs.last().filter(|last| last.quantifier == spiracle_grammar::Quantifier::Any);
    let all = specs.iter().chain(repeated.into_iter().cycle()).take(i.count());
    let is_id = |spec: &OperandSpec| matches!(spec.kind.category(), Category::Id | Category::Composite);
    all.enumerate()
        .filter(move |(_, spec)| is_id(spec))
        .map(|(at, spec)| (at, spec.name().trim_matches('\'')))
}

/// Requires an operand to be the instruction `number` of the same import.
fn refers_to_sibling(i: &Inst<'_>, at: usize, number: impl Into<u32> + std::fmt::Display + Copy) -> Check {
    let sibling = i.cx.defined_by(i.input(at), Op::ExtInst);
    let expected = [i.raw.input(0), number.into()];
    ensure!(
        sibling.is_some_and(|sibling| sibling.inputs().starts_with(&expected)),
        "{} must be a {number} of the same import",
        i.name(at)
    );
    Ok(())
}

fn reflection(i: &Inst<'_>, op: Clspv) -> Check {
    let first = match op {
        Clspv::Kernel if i.count() > 2 => 5,
        _ if op < Clspv::SpecConstantSubgroupMaxSize => 1,
        Clspv::SpecConstantSubgroupMaxSize => 2,
        _ if op < Clspv::ArgumentStorageTexelBuffer => 3,
        _ if op < Clspv::ConstantDataPointerPushConstant => 4,
        _ if op < Clspv::NormalizedSamplerMaskPushConstant => 5,
        _ => return Ok(()),
    };
    ensure!(revision(i) >= first, "this needs revision {first} of the set");
    i.returns(VOID)?;
    for (at, name) in named_ids(i) {
        match name {
            "Kernel" if op == Clspv::Kernel => kernel(i)?,
            "Kernel" | "Decl" => refers_to_sibling(i, at, Clspv::Kernel)?,
            "ArgInfo" => refers_to_sibling(i, at, Clspv::ArgumentInfo)?,
            "Name" | "Type Name" | "Attributes" | "Data" | "FormatString" => i.refers_to(at, Op::String)?,
            _ => i.refers_to(at, Op::Constant).and_then(|()| i.takes(at, U32))?,
        }
    }
    Ok(())
}

fn kernel(i: &Inst<'_>) -> Check {
    let cx = i.cx;
    let function: Id = i.input(0);
    ensure!(
        cx.entry_models(function) == Stages::COMPUTE,
        "{function} must be a GLCompute entry point, and only that"
    );
    let name = cx.defined_by(i.input(1), Op::String).map(|name| name.string(0).0).unwrap_or_default();
    let is_named = cx.entry_points.iter().any(|entry| entry.function == function && entry.name == name);
    ensure!(is_named, "{} must be the name of the entry point {function}", i.name(1));
    Ok(())
}

fn graph_debug_info(i: &Inst<'_>, op: GraphDebugOp) -> Check {
    i.returns(VOID)?;
    match op {
        GraphDebugOp::DebugGraph => i.refers_to(0, Op::GraphARM)?,
        GraphDebugOp::DebugOperation => {
            refers_to_sibling(i, 0, GraphDebugOp::DebugGraph)?;
            let graph = i.cx.module.definition(i.input(0)).map_or(Id(0), |debug_graph| debug_graph.input(2));
            for at in 2..i.count() {
                let def = i.cx.def(i.input(at));
                ensure!(
                    def.number == graph.0 && def.index > i.cx.def(graph).index,
                    "{} must be in the graph {graph}",
                    i.name(at)
                );
            }
        }
        GraphDebugOp::DebugTensor => {
            let is_tensor = i.type_of(0).op == Op::TypeTensorARM;
            ensure!(
                is_tensor || i.type_of(0).is_composite(),
                "{} must be a tensor or a composite",
                i.name(0)
            );
            ensure!(is_tensor == (i.count() == 2), "a composite needs an index, and a tensor has none");
            i.takes(2, INT.constant())?;
        }
        _ => return Ok(()),
    }
    i.refers_to(1, Op::String)
}
