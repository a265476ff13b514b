//! Small families: debug names, derivatives, geometry, mesh output, barriers and hints.

use spiracle_grammar::{ExecutionMode, Extension, Op, OpClass, Scope, StorageClass, class_of, is_variable};
use spiracle_model::want::*;
use spiracle_model::{Holds, Stages};

use crate::Inst;
use crate::fault::{Amend, Check, Limit, Nature};

pub fn check(i: &Inst<'_>) -> Check {
    let only_in = |allowed| i.stages().limit(allowed, i.op);
    match i.op {
        Op::MemberName => super::annotations::member(i, 0),
        Op::Line => i.refers_to(0, Op::String),
        Op::Undef | Op::PoisonKHR => {
            forbid!(i.ty.is_void(), "the result cannot be void");
            forbid!(
                i.cx.is_shader && i.ty.holds.any(Holds::STORAGE_ONLY),
                "this module's capabilities let it only load, store and convert the narrow numbers in {}",
                i.ty
            );
            Ok(())
        }
        Op::FreezeKHR => i.takes(0, RESULT),
        Op::SizeOf => i.returns(I32),
        Op::AssumeTrueKHR => i.takes(0, BOOL),
        Op::ExpectKHR => i.signature(if i.ty.is(BOOLS) { BOOLS } else { INTS }, &[RESULT, RESULT]),
        Op::ReadClockKHR => read_clock(i),
        Op::SamplerImageAddressingModeNV => {
            ensure!(matches!(i.input(0), 32_u32 | 64), "a handle has 32 or 64 bits");
            Ok(())
        }
        Op::NamedBarrierInitialize => i.signature(of(Op::TypeNamedBarrier), &[I32]),
        Op::MemoryNamedBarrier => i.takes(0, of(Op::TypeNamedBarrier)),
        Op::Kill | Op::TerminateInvocation | Op::DemoteToHelperInvocation => only_in(Stages::FRAGMENT),
        Op::IsHelperInvocationEXT => i.returns(BOOL).and_then(|()| only_in(Stages::FRAGMENT)),
        Op::BeginInvocationInterlockEXT | Op::EndInvocationInterlockEXT => {
            only_in(Stages::FRAGMENT)?;
            forbid!(
                i.stages().any(Stages::NO_INTERLOCK_MODE),
                "the entry point needs an interlock execution mode"
            );
            Ok(())
        }
        Op::EmitVertex | Op::EndPrimitive | Op::EmitStreamVertex | Op::EndStreamPrimitive => {
            i.takes(0, INT.constant())?;
            only_in(Stages::GEOMETRY)
        }
        Op::SetMeshOutputsEXT => mesh_outputs(i).and_then(|()| only_in(Stages::MESH_EXT)),
        Op::EmitMeshTasksEXT => {
            i.takes_each(0, &[U32, U32, U32, ANY.pointer(&[StorageClass::TaskPayloadWorkgroupEXT])])?;
            ensure!(i.count() < 4 || is_variable(i.op_of(3)), "{} must be a variable", i.name(3));
            only_in(Stages::TASK_EXT)
        }
        op if class_of(op) == OpClass::Derivative => {
            let is_half_allowed = i.cx.has_extension(Extension::SPV_AMD_gpu_shader_half_float);
            i.signature(FLOATS.bits(if is_half_allowed { 16 | 32 } else { 32 }), &[RESULT])?;
            needs_derivatives(i)
        }
        _ => Ok(()),
    }
}

/// Requires a stage whose invocations run in quads.
pub fn needs_derivatives(i: &Inst<'_>) -> Check {
    i.stages().limit(Stages::FRAGMENT | Stages::COMPUTE | Stages::TASK_EXT | Stages::MESH_EXT, i.op)?;
    if i.stages().any(Stages::NO_DERIVATIVE_GROUP) {
        return Err(fault!(
            "outside fragment shaders, derivatives need the execution mode DerivativeGroupQuadsKHR or \
             DerivativeGroupLinearKHR"
        ))
        .nature(Nature::Recurring);
    }
    Ok(())
}

fn mesh_outputs(i: &Inst<'_>) -> Check {
    i.takes_all(0, U32)?;
    let Some(function) = i.function else { return Ok(()) };
    for (at, mode) in
        [ExecutionMode::OutputVertices, ExecutionMode::OutputPrimitivesEXT].into_iter().enumerate()
    {
        if let Some(most) = i.cx.mode(function.id, mode).map(|declared| declared.input::<u32>(2)) {
            ensure!(i.constant(at) <= Some(most.into()), "{} is more than {mode}, {most}", i.name(at));
        }
    }
    Ok(())
}

fn read_clock(i: &Inst<'_>) -> Check {
    if let Some(scope) = i.cx.constant_word(i.input(0)) {
        let has_clock = match scope {
            Scope::Subgroup | Scope::Device => true,
            Scope::Workgroup => !i.cx.is_vulkan,
            _ => !i.cx.is_vulkan && !i.cx.is_opencl,
        };
        ensure!(has_clock, ["OpReadClockKHR-04652"], "the scope {scope} has no clock");
    }
    i.returns(if i.ty.is_vector() { U32.vec(2) } else { UINT.bits(64) })
}
