//! Scopes and memory semantics, wherever they are operands.

use spiracle_binary::Id;
use spiracle_grammar::{
    Capability as C, Enumerant, MemoryModel, MemorySemantics as M, Op, OpClass, OperandKind, Scope, Version,
    class_of,
};
use spiracle_model::Stages;
use spiracle_model::want::I32;
use spiracle_rules::Api;

use crate::Inst;
use crate::fault::{Amend, Check, Faults, Limit};

const ORDERS: M = M(M::Acquire.0 | M::Release.0 | M::AcquireRelease.0 | M::SequentiallyConsistent.0);
const ACQUIRES: M = M(M::Acquire.0 | M::AcquireRelease.0);
const RELEASES: M = M(M::Release.0 | M::AcquireRelease.0);
const VULKAN_CLASSES: M = M(M::UniformMemory.0 | M::WorkgroupMemory.0 | M::ImageMemory.0 | M::OutputMemory.0);

/// Checks an operand of the kind `IdScope` or `IdMemorySemantics`. Each is a fault of its own.
pub fn operand(i: &Inst<'_>, kind: OperandKind, at: usize, faults: &mut Faults) {
    let is_barrier =
        matches!(i.op, Op::ControlBarrier | Op::ControlBarrierArriveEXT | Op::ControlBarrierWaitEXT);
    let check = match (kind, class_of(i.op)) {
        (OperandKind::IdMemorySemantics, _) => semantics(i, at),
        (OperandKind::IdScope, _) if is_barrier && at == 0 => {
            faults.at(i.raw.index(), barrier_stage(i));
            execution_scope(i, at)
        }
        (OperandKind::IdScope, OpClass::NonUniform) => execution_scope(i, at),
        (OperandKind::IdScope, OpClass::Atomic | OpClass::Barrier | OpClass::Memory | OpClass::Image) => {
            memory_scope(i, at)
        }
        (OperandKind::IdScope, _) if i.op == Op::GroupNonUniformRotateKHR => execution_scope(i, at),
        (OperandKind::IdScope, _) if i.op == Op::ReadClockKHR => scope(i, at).map(drop),
        _ => Ok(()),
    };
    faults.at(i.raw.index(), check);
}

/// The value of a scope or semantics operand, if it is known.
fn value<T: From<u32>>(i: &Inst<'_>, at: usize, what: &str) -> Check<Option<T>> {
    let cx = i.cx;
    let id: Id = i.input(at);
    ensure!(i.type_of(at).is(I32), "the {what} {id} must be {I32}");
    let value = cx.constant_word(id);
    let may_specialize = cx.has_any(&[C::CooperativeMatrixNV, C::CooperativeMatrixKHR]) && cx.is_constant(id);
    forbid!(
        cx.is_shader && value.is_none() && !may_specialize,
        "in a shader, the {what} {id} must be an OpConstant"
    );
    Ok(value)
}

fn scope(i: &Inst<'_>, at: usize) -> Check<Option<Scope>> {
    let scope: Option<Scope> = value(i, at, "scope")?;
    match scope {
        Some(scope) if scope.entry().is_none() => fail!("{scope} is not a scope"),
        _ => Ok(scope),
    }
}

fn barrier_stage(i: &Inst<'_>) -> Check {
    match i.op {
        Op::ControlBarrier if i.cx.since(Version::V1_3) => Ok(()),
        Op::ControlBarrier => i.stages().limit(Stages::OLD_BARRIERS, "before SPIR-V 1.3, OpControlBarrier"),
        _ if !i.cx.is_vulkan => Ok(()),
        op => i.stages().limit(Stages::COMPUTE | Stages::KERNEL, op).vuid(vuid!("SplitBarrierEXT-13552")),
    }
}

pub fn execution_scope(i: &Inst<'_>, at: usize) -> Check {
    let Some(scope) = scope(i, at)? else { return Ok(()) };
    let is_non_uniform = class_of(i.op) == OpClass::NonUniform || i.op == Op::GroupNonUniformRotateKHR;
    let is_group = matches!(scope, Scope::Workgroup | Scope::Subgroup);
    if i.cx.is_vulkan {
        forbid!(
            is_non_uniform && scope != Scope::Subgroup && i.cx.options.target_env.api() != Api::Vulkan(1, 0),
            ["None-04642"],
            "in Vulkan, the execution scope must be Subgroup, not {scope}"
        );
        let is_split = matches!(i.op, Op::ControlBarrierArriveEXT | Op::ControlBarrierWaitEXT);
        let vuid = if is_split { vuid!("OpControlBarrierArriveEXT-13553") } else { vuid!("None-04636") };
        ensure!(
            is_group,
            [vuid],
            "in Vulkan, the execution scope must be Workgroup or Subgroup, not {scope}"
        );
        if scope == Scope::Workgroup {
            let is_ungrouped = i
                .stages()
                .any(Stages::ALL.without(Stages::WORKGROUP | Stages::TESS_CONTROL | Stages::CALLABLE));
            let is_barrier = i.op == Op::ControlBarrier && is_ungrouped;
            let vuid = if is_barrier { vuid!("OpControlBarrier-04682") } else { vuid!("None-04637") };
            i.stages()
                .limit(Stages::WORKGROUP | Stages::TESS_CONTROL, "the execution scope Workgroup")
                .vuid(vuid)?;
        }
    }
    if is_non_uniform {
        let is_rotation = i.op == Op::GroupNonUniformRotateKHR;
        ensure!(scope == Scope::Subgroup || is_rotation && is_group, "the execution scope cannot be {scope}");
    }
    Ok(())
}

pub fn memory_scope(i: &Inst<'_>, at: usize) -> Check {
    let cx = i.cx;
    let Some(scope) = scope(i, at)? else { return Ok(()) };
    match scope {
        Scope::QueueFamily => i.needs(&[C::VulkanMemoryModel], "the scope QueueFamily"),
        Scope::Device if cx.has(C::VulkanMemoryModel) => {
            i.needs(&[C::VulkanMemoryModelDeviceScope], "in the Vulkan memory model, the scope Device")
        }
        _ if !cx.is_vulkan => Ok(()),
        Scope::CrossDevice => fail!(["None-04638"], "Vulkan does not have the memory scope CrossDevice"),
        Scope::Subgroup if cx.options.target_env.api() == Api::Vulkan(1, 0) => {
            let enough = [C::SubgroupBallotKHR, C::SubgroupVoteKHR, C::GroupNonUniformPartitionedEXT];
            i.needs(&enough, "in Vulkan 1.0, the memory scope Subgroup").vuid(vuid!("SubgroupVoteKHR-07951"))
        }
        Scope::ShaderCallKHR => {
            i.stages().limit(Stages::RAY, "the scope ShaderCallKHR").vuid(vuid!("None-04640"))
        }
        Scope::Workgroup => {
            let stages = Stages::WORKGROUP | Stages::TESS_CONTROL;
            i.stages().limit(stages, "the memory scope Workgroup").vuid(vuid!("None-07321"))?;
            forbid!(
                cx.memory_model == MemoryModel::GLSL450 && i.stages().any(Stages::TESS_CONTROL),
                ["ExecutionModel-07320"],
                "in tessellation control, the memory scope Workgroup needs the Vulkan memory model"
            );
            Ok(())
        }
        _ => Ok(()),
    }
}

fn semantics(i: &Inst<'_>, at: usize) -> Check {
    let Some(mask): Option<M> = value(i, at, "memory semantics")? else { return Ok(()) };
    let cx = i.cx;
    let order = M(mask.0 & ORDERS.0);
    if mask.contains(M::UniformMemory) {
        i.needs(&[C::Shader], M::UniformMemory)?;
    }
    let of_vulkan_model = M(mask.0 & (M::OutputMemory | M::MakeAvailable | M::MakeVisible | M::Volatile).0);
    if of_vulkan_model.0 != 0 {
        i.needs(&[C::VulkanMemoryModel], of_vulkan_model)?;
    }
    memory_order(i, order)?;
    if has_vulkan_semantics(i) {
        let has_classes = mask.intersects(VULKAN_CLASSES);
        forbid!(
            order.0 != 0 && !has_classes,
            ["MemorySemantics-10870"],
            "{order} needs one of {VULKAN_CLASSES}"
        );
        forbid!(order.0 == 0 && has_classes, ["MemorySemantics-10871"], "{mask} needs a memory order");
    }
    forbid!(
        mask.contains(M::MakeAvailable) && !mask.intersects(RELEASES),
        ["MemorySemantics-10872"],
        "MakeAvailable needs Release or AcquireRelease"
    );
    forbid!(
        mask.contains(M::MakeVisible) && !mask.intersects(ACQUIRES),
        ["MemorySemantics-10873"],
        "MakeVisible needs Acquire or AcquireRelease"
    );
    forbid!(
        mask.contains(M::Volatile) && class_of(i.op) != OpClass::Atomic,
        ["MemorySemantics-13551"],
        "only an atomic instruction may be Volatile"
    );
    let is_unequal = matches!(i.op, Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak) && at == 3;
    if is_unequal {
        unequal(i, mask)?;
    }
    let scope = cx.constant_word(i.input(at.saturating_sub(1 + usize::from(is_unequal))));
    forbid!(
        cx.is_vulkan && order.0 != 0 && scope == Some(Scope::Invocation),
        ["None-04641"],
        "in Vulkan, the memory scope Invocation needs relaxed semantics"
    );
    Ok(())
}

fn has_vulkan_semantics(i: &Inst<'_>) -> bool {
    i.cx.is_vulkan || i.cx.memory_model == MemoryModel::Vulkan
}

fn memory_order(i: &Inst<'_>, order: M) -> Check {
    let is_vulkan = has_vulkan_semantics(i);
    ensure!(order.0.count_ones() <= 1, ["MemorySemantics-10865"], "{order} is more than one memory order");
    let (is_refused, vuid) = match i.op {
        _ if is_vulkan && order == M::SequentiallyConsistent => (true, vuid!("MemorySemantics-10866")),
        Op::AtomicStore | Op::AtomicFlagClear => (order.intersects(ACQUIRES), vuid!("MemorySemantics-10867")),
        Op::AtomicLoad => (order.intersects(RELEASES), vuid!("MemorySemantics-10868")),
        Op::MemoryBarrier => (is_vulkan && order.0 == 0, vuid!("MemorySemantics-10869")),
        Op::ControlBarrierArriveEXT => (order.0 != 0 && order != M::Release, vuid!("MemorySemantics-13556")),
        Op::ControlBarrierWaitEXT => (order.0 != 0 && order != M::Acquire, vuid!("MemorySemantics-13557")),
        _ => return Ok(()),
    };
    forbid!(is_refused, [vuid], "the memory order cannot be {order} here");
    Ok(())
}

/// The semantics of a failed comparison may not ask for more than those of a successful one.
fn unequal(i: &Inst<'_>, unequal: M) -> Check {
    forbid!(
        unequal.intersects(RELEASES),
        ["UnequalMemorySemantics-10875"],
        "the Unequal semantics cannot release"
    );
    let Some(equal): Option<M> = i.cx.constant_word(i.input(2)) else { return Ok(()) };
    let extra = M(unequal.0 & !equal.0);
    forbid!(
        extra.contains(M::SequentiallyConsistent)
            || unequal.contains(M::Acquire) && !equal.intersects(ORDERS),
        ["UnequalMemorySemantics-10876"],
        "the Unequal memory order cannot be stronger than the Equal one"
    );
    let rules = [
        (has_vulkan_semantics(i) && extra.intersects(VULKAN_CLASSES), vuid!("UnequalMemorySemantics-10877")),
        (extra.contains(M::MakeVisible), vuid!("UnequalMemorySemantics-10878")),
        (M(unequal.0 ^ equal.0).contains(M::Volatile), vuid!("UnequalMemorySemantics-10879")),
    ];
    match rules.into_iter().find(|rule| rule.0) {
        Some((_, vuid)) => {
            fail!([vuid], "the Unequal semantics, {unequal}, must follow the Equal ones, {equal}")
        }
        None => Ok(()),
    }
}
