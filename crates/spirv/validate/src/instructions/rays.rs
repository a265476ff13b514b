//! Ray tracing, ray queries and hit objects.
//!
//! These instructions draw on one vocabulary of operands, so an operand's name in the grammar says
//! what it must be, and the end of an opcode's name says what it gives.

use spiracle_grammar::{Capability as C, Entry, Enumerant, Op, RayFlags, StorageClass as S, is_variable};
use spiracle_model::Stages;
use spiracle_model::want::*;

use crate::Inst;
use crate::fault::{Check, Limit};

const POINT: Want = F32.vec(3);

/// What follows `Get` in the name of a query, and its result. The first row that fits applies.
const PROPERTIES: &[(&[&str], Want)] = &[
    (&["TriangleVertexPositions"], POINT.array(3)),
    (&["LSSPositions"], POINT.array(2)),
    (&["LSSRadii"], F32.array(2)),
    (&["RayOrigin", "RayDirection", "SpherePosition"], POINT),
    (&["Barycentrics"], F32.vec(2)),
    (&["ShaderRecordBufferHandle"], I32.vec(2)),
    (&["FrontFace", "AABBOpaque"], BOOL),
    (&["TMin", "TMax", "IntersectionT", "CurrentTime", "SphereRadius", "LSSHitValue"], F32),
    (&["ToWorld", "ToObject"], TRANSFORM),
];

pub fn check(i: &Inst<'_>) -> Check {
    let name = i.op.entry().map_or("", Entry::name);
    let stages = match i.op {
        Op::ConvertUToAccelerationStructureKHR => {
            let address = if i.type_of(0).is_vector() { U32.vec(2) } else { UINT.bits(64) };
            return i.signature(of(Op::TypeAccelerationStructureKHR), &[address]);
        }
        Op::IgnoreIntersectionKHR | Op::TerminateRayKHR => Stages::ANY_HIT,
        Op::ReportIntersectionKHR => Stages::INTERSECTION,
        Op::ExecuteCallableKHR => Stages::TRACING | Stages::CALLABLE,
        Op::TraceRayKHR => Stages::TRACING,
        _ if name.starts_with("OpRayQuery") => Stages::ALL,
        _ if name.contains("Reorder") => Stages::RAY_GENERATION,
        _ if name.starts_with("OpHitObject") => Stages::TRACING,
        _ => return Ok(()),
    };
    if i.ty.exists() {
        result(i, name.trim_end_matches("KHR").trim_end_matches("EXT").trim_end_matches("NV"))?;
    }
    let specs = i.op.entry().map_or(&[][..], Entry::inputs);
    for (at, spec) in specs.iter().enumerate().take(i.count()) {
        operand(i, at, &spec.name().replace(['\'', ' '], "").to_lowercase())?;
        forbid!(at + 1 == i.count() && spec.name().contains("Hint"), "a hint needs its number of bits");
    }
    i.stages().limit(stages, i.op)
}

fn result(i: &Inst<'_>, name: &str) -> Check {
    let row = PROPERTIES.iter().find(|(endings, _)| endings.iter().any(|ending| name.ends_with(ending)));
    i.returns(row.map_or(if name.contains("Get") { I32 } else { BOOL }, |row| row.1))
}

fn operand(i: &Inst<'_>, at: usize, name: &str) -> Check {
    let variable_in = |classes| {
        ensure!(is_variable(i.op_of(at)), "{} must be a variable", i.name(at));
        i.takes(at, ANY.pointer(classes))
    };
    let opcode = i.op.entry().map_or("", Entry::name);
    let is_nv = opcode.ends_with("NV");
    let want = match name.strip_prefix("ray").unwrap_or(name) {
        "query" => of(Op::TypeRayQueryKHR).pointer(&[]),
        "hitobject" => of(if is_nv { Op::TypeHitObjectNV } else { Op::TypeHitObjectEXT }).pointer(&[]),
        "accel" | "accelerationstructure" => of(Op::TypeAccelerationStructureKHR),
        "origin" | "direction" => POINT,
        "tmin" | "tmax" | "time" | "currenttime" | "hit" | "hitt" => F32,
        "intersection" => I32.constant(),
        "hitkind" | "sbtindex" => U32,
        "missindex" | "sbtstride" | "sbtoffset" if opcode.ends_with("EXT") => U32,
        "payload" => return variable_in(&[S::RayPayloadKHR, S::IncomingRayPayloadKHR]),
        "callabledata" => return variable_in(&[S::CallableDataKHR, S::IncomingCallableDataKHR]),
        "hitobjectattribute" | "hitobjectattributes" => {
            return variable_in(if is_nv { &[S::HitObjectAttributeNV] } else { &[S::HitObjectAttributeEXT] });
        }
        "flags" => {
            let flags: RayFlags = i.cx.constant_word(i.input(at)).unwrap_or_default();
            if flags.contains(RayFlags::ForceOpacityMicromap2StateKHR) {
                i.needs(&[C::RayTracingOpacityMicromapKHR], RayFlags::ForceOpacityMicromap2StateKHR)?;
            }
            I32
        }
        _ => I32,
    };
    i.takes(at, want)
}
