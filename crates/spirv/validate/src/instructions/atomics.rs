//! Atomic instructions. Their scopes and semantics are checked as operands.

use spiracle_grammar::{Capability as C, Op, StorageClass as S};
use spiracle_model::Ty;
use spiracle_model::want::*;
use spiracle_rules::types::Shape;
use spiracle_rules::{Api, instructions};

use crate::Inst;
use crate::fault::Check;

pub fn check(i: &Inst<'_>) -> Check {
    let is_half_vector = |ty: Ty<'_>| {
        i.cx.has(C::AtomicFloat16VectorNV) && ty.is(FLOAT.bits(16).vector()) && matches!(ty.length, 2 | 4)
    };
    i.returns(match i.op {
        Op::AtomicStore | Op::AtomicFlagClear => ANY,
        Op::AtomicFlagTestAndSet => BOOL,
        Op::AtomicExchange | Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT
            if is_half_vector(i.ty) =>
        {
            ANY
        }
        Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT => FLOAT,
        Op::AtomicLoad | Op::AtomicExchange => NUMBER,
        _ => INT,
    })?;
    i.takes(0, POINTER)?;
    let pointer = i.type_of(0);
    storage_class(i, pointer.input(0))?;
    if matches!(i.op, Op::AtomicFlagTestAndSet | Op::AtomicFlagClear) {
        ensure!(pointer.pointee().is(I32), "a flag needs a typed pointer to {I32}");
        return Ok(());
    }
    let value = if i.op == Op::AtomicStore { i.type_of(3) } else { i.ty };
    ensure!(
        pointer.is_untyped_pointer() || pointer.pointee() == value,
        "the pointer's type points to {}, but the value is {value}",
        pointer.pointee()
    );
    let shape = match value.op {
        Op::TypeInt => Shape::Int { width: value.width },
        Op::TypeFloat => Shape::Float { width: value.width, encoding: value.encoding },
        _ => Shape::Plain,
    };
    i.needs(instructions::atomic(i.op, shape).capabilities, format_args!("{} on {value}", i.op))?;
    match i.op {
        Op::AtomicStore => i.takes(3, NUMBER),
        Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak => i.takes_all(4, RESULT),
        _ => i.takes(3, RESULT),
    }
}

fn storage_class(i: &Inst<'_>, class: S) -> Check {
    let cx = i.cx;
    let in_vulkan = matches!(
        class,
        S::Uniform
            | S::StorageBuffer
            | S::Workgroup
            | S::Image
            | S::PhysicalStorageBuffer
            | S::TaskPayloadWorkgroupEXT
    );
    let in_opencl = matches!(class, S::Function | S::Workgroup | S::CrossWorkgroup | S::Generic);
    ensure!(in_vulkan || in_opencl || class == S::AtomicCounter, "{class} memory cannot be atomic");
    if cx.is_shader {
        ensure!(in_vulkan || !cx.is_vulkan, ["None-04686"], "in Vulkan, {class} memory cannot be atomic");
        forbid!(class == S::Function, "in a shader, Function memory cannot be atomic");
    }
    let env = cx.options.target_env;
    let is_too_new = class == S::Generic && env.api() == Api::OpenCl(1, 2);
    forbid!(cx.is_opencl && (!in_opencl || is_too_new), "in {env}, {class} memory cannot be atomic");
    Ok(())
}
