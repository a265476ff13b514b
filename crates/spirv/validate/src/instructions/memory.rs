//! Loads, stores and copies, their memory operands, and comparisons of pointers.

use spiracle_grammar::{
    AddressingModel, BuiltIn, Capability as C, Decoration, Enumerant, MemoryAccess as Access, Op,
    StorageClass as S, Version, bits_of,
};
use spiracle_model::want::*;
use spiracle_model::{Holds, Stages, Ty};
use spiracle_rules::memory_access::{self, Direction, Violation};

use super::access_chains::{self, Form};
use super::{image, pointers, variables};
use crate::fault::Check;
use crate::{Context, Inst};

pub fn check(i: &Inst<'_>) -> Check {
    if let Some(form) = Form::of(i.op) {
        return access_chains::check(i, form);
    }
    match i.op {
        Op::Load => load(i),
        Op::Store => store(i),
        Op::Variable | Op::UntypedVariableKHR => variables::check(i),
        Op::CopyMemory | Op::CopyMemorySized => copy(i),
        Op::ArrayLength | Op::UntypedArrayLengthKHR => access_chains::array_length(i),
        Op::RawAccessChainNV => access_chains::raw(i),
        Op::ImageTexelPointer | Op::UntypedImageTexelPointerEXT => image::texel_pointer(i),
        Op::PtrEqual | Op::PtrNotEqual | Op::PtrDiff => compare(i),
        Op::BufferPointerEXT => {
            i.signature(ANY.pointer(&[S::Uniform, S::StorageBuffer]), &[of(Op::TypeUntypedPointerKHR)])?;
            let heap = i.cx.decorations.value(i.cx.base_pointer(i.input(0)), Decoration::BuiltIn);
            ensure!(
                heap == Some(BuiltIn::ResourceHeapEXT),
                "{} must point into the resource heap",
                i.name(0)
            );
            Ok(())
        }
        Op::PredicatedLoadINTEL => {
            i.signature(NUMBERS, &[RESULT.pointer(&[]), BOOL, RESULT])?;
            predicated(i, Direction::Read)
        }
        Op::PredicatedStoreINTEL => {
            i.takes_each(0, &[like(1).pointer(&[]), NUMBERS, BOOL])?;
            predicated(i, Direction::Write)
        }
        _ => super::by_opcode(i),
    }
}

/// The type of a pointer operand that memory is accessed through.
#[inline]
pub fn accessed<'c>(i: &Inst<'c>, at: usize) -> Check<Ty<'c>> {
    let cx = i.cx;
    let pointer = i.type_of(at);
    ensure!(pointer.is_pointer(), "{} must be a pointer, but its type is {pointer}", i.name(at));
    let is_traceable = match i.op_of(at) {
        Op::Variable | Op::AccessChain | Op::FunctionParameter => true,
        _ if cx.addressing != AddressingModel::Logical => true,
        op if pointers::makes_variable_pointer(op) => cx.has(C::VariablePointersStorageBuffer),
        Op::InBoundsPtrAccessChain | Op::UntypedInBoundsPtrAccessChainKHR => false,
        op => !matches!(op, Op::Undef | Op::Bitcast | Op::CompositeExtract),
    };
    ensure!(is_traceable, "{} comes from {}, so it is not a logical pointer", i.name(at), i.op_of(at));
    Ok(pointer)
}

fn load(i: &Inst<'_>) -> Check {
    let cx = i.cx;
    let pointer = accessed(i, 0)?;
    ensure!(
        pointer.pointee() == i.ty || pointer.is_untyped_pointer(),
        "it loads {} through a pointer to {}",
        i.ty,
        pointer.pointee()
    );
    let is_unsized = i.ty.holds.any(Holds::RUNTIME_ARRAY) && !cx.options.before_hlsl_legalization;
    forbid!(is_unsized, "a runtime array cannot be loaded");
    operands(i, 1, Direction::Read, pointer, i.ty)?;
    whole_narrow_value(i, i.ty)?;
    forbid!(
        i.stages().any(Stages::MESH_EXT) && pointer.storage_class() == Some(S::Output),
        ["MeshEXT-07107"],
        "a MeshEXT shader cannot read its outputs"
    );
    if i.ty.holds.any(Holds::DESCRIPTOR) && cx.is_vulkan && cx.has(C::DescriptorHeapEXT) {
        descriptor_source(i)?;
    }
    Ok(())
}

fn whole_narrow_value(i: &Inst<'_>, ty: Ty<'_>) -> Check {
    forbid!(
        ty.holds.any(Holds::STORAGE_ONLY) && i.cx.is_shader && (ty.is_struct() || ty.is_array()),
        "this module's capabilities let it move 8- and 16-bit numbers only as scalars, vectors and matrices"
    );
    Ok(())
}

/// A descriptor comes from a binding or from the heap of its kind.
fn descriptor_source(i: &Inst<'_>) -> Check {
    let cx = i.cx;
    let variable = i.cx.base_pointer(i.input(0));
    let (heap, vuid) = match i.ty.op {
        Op::TypeSampler => (BuiltIn::SamplerHeapEXT, vuid!("Result-11336")),
        Op::TypeImage => (BuiltIn::ResourceHeapEXT, vuid!("Result-11337")),
        Op::TypeAccelerationStructureKHR => (BuiltIn::ResourceHeapEXT, vuid!("Result-11339")),
        _ => return Ok(()),
    };
    ensure!(
        cx.decorations.has(variable, Decoration::Binding)
            || cx.decorations.value(variable, Decoration::BuiltIn) == Some(heap)
            || !spiracle_grammar::is_variable(cx.op_of(variable))
            || cx.type_of(variable).storage_class() != Some(S::UniformConstant),
        [vuid],
        "{variable} must have a descriptor set and a binding, or be the built-in {heap}"
    );
    Ok(())
}

fn store(i: &Inst<'_>) -> Check {
    let cx = i.cx;
    let pointer = accessed(i, 0)?;
    let object = i.type_of(1);
    writable(i, pointer.input(0))?;
    forbid!(object.is_void(), "it cannot store void");
    let pointee = pointer.pointee();
    ensure!(
        pointee == object
            || pointer.is_untyped_pointer()
            || cx.options.relax_struct_store && same_layout(cx, pointee, object),
        "it stores {object} through a pointer to {pointee}"
    );
    operands(i, 2, Direction::Write, pointer, object)?;
    whole_narrow_value(i, object)?;
    forbid!(
        object.holds.any(Holds::DESCRIPTOR)
            && cx.is_vulkan
            && !cx.options.before_hlsl_legalization
            && object.without_arrays().op != Op::TypeTensorARM,
        ["OpTypeImage-06924"],
        "in Vulkan, an image, a sampler or an acceleration structure cannot be stored"
    );
    Ok(())
}

#[inline]
fn writable(i: &Inst<'_>, class: S) -> Check {
    match class {
        S::UniformConstant | S::Input | S::PushConstant | S::ShaderRecordBufferKHR => {
            fail!("{class} memory is read-only")
        }
        S::HitAttributeKHR => forbid!(
            i.stages().any(Stages::HIT),
            ["HitAttributeKHR-04703"],
            "HitAttributeKHR memory is read-only in hit shaders"
        ),
        S::Uniform if i.cx.is_vulkan => {
            let variable = i.cx.base_pointer(i.input(0));
            let is_block = i.cx.data_type(variable).without_array().has(Decoration::Block);
            forbid!(
                is_block && i.cx.op_of(variable) == Op::Variable,
                ["Uniform-06925"],
                "a uniform block is read-only"
            );
        }
        _ => {}
    }
    Ok(())
}

fn same_layout(cx: &Context<'_>, a: Ty<'_>, b: Ty<'_>) -> bool {
    a.matches_logically(b, |a, b| {
        let offset = |ty: Ty<'_>, member| cx.decorations.member_value(ty.id, member, Decoration::Offset);
        let agrees = |member| offset(a, member).zip(offset(b, member)).is_none_or(|(a, b)| a == b);
        a.is_struct() && (0..a.inputs.len()).all(agrees)
    })
}

/// Checks the memory operands at `at`, which may be absent, of an access to a `value`.
#[inline]
pub fn operands(i: &Inst<'_>, at: usize, direction: Direction, pointer: Ty<'_>, value: Ty<'_>) -> Check {
    let mask: Access = i.input(at);
    let class: S = pointer.input(0);
    if mask.0 == 0 && class != S::PhysicalStorageBuffer {
        return Ok(());
    }
    match memory_access::check(direction, mask) {
        Err(Violation::WrongDirection(operand)) => {
            fail!("{operand} does not suit the direction of this access")
        }
        Err(Violation::PrivatePointer(operand)) => fail!("{operand} needs NonPrivatePointer"),
        Ok(()) => {}
    }
    let is_shared = matches!(
        class,
        S::Uniform
            | S::Workgroup
            | S::CrossWorkgroup
            | S::Generic
            | S::Image
            | S::StorageBuffer
            | S::PhysicalStorageBuffer
    );
    forbid!(
        mask.contains(Access::NonPrivatePointer) && !is_shared,
        "{class} memory cannot be NonPrivatePointer"
    );
    let alignment: Option<u32> = mask.contains(Access::Aligned).then(|| i.input(at + 1));
    ensure!(alignment.is_none_or(u32::is_power_of_two), "the alignment must be a power of two");
    if class == S::PhysicalStorageBuffer {
        let Some(alignment) = alignment else {
            fail!(["PhysicalStorageBuffer64-04708"], "an access to PhysicalStorageBuffer must be Aligned");
        };
        forbid!(
            alignment < value.largest_scalar,
            ["PhysicalStorageBuffer64-06314"],
            "the alignment, {alignment}, is below the size of the largest scalar in {value}"
        );
    }
    Ok(())
}

/// Where the instruction goes on after the memory operands at `at` and their parameters.
pub fn after_operands(i: &Inst<'_>, at: usize) -> usize {
    let parameters = |bit| Access(bit).entry().map_or(0, |entry| entry.operands().len());
    at + 1 + bits_of(i.input(at)).map(parameters).sum::<usize>()
}

fn predicated(i: &Inst<'_>, direction: Direction) -> Check {
    forbid!(i.input::<Access>(3).contains(Access::Volatile), "a predicated access cannot be Volatile");
    operands(i, 3, direction, i.type_of(0), i.type_of(0).pointee())
}

fn copy(i: &Inst<'_>) -> Check {
    i.takes_each(0, &[POINTER, POINTER])?;
    let cx = i.cx;
    let target = i.type_of(0);
    let source = i.type_of(1);
    let value = if target.is_untyped_pointer() { source.pointee() } else { target.pointee() };
    let first = if i.op == Op::CopyMemorySized {
        size(i, [target, source])?;
        3
    } else {
        ensure!(value.exists(), "one of the pointers must be typed");
        forbid!(value.is_void(), "it cannot copy void");
        let is_alike = source.is_untyped_pointer() || source.pointee() == value;
        ensure!(is_alike, "it copies {} to {value}", source.pointee());
        2
    };
    let second = after_operands(i, first);
    if second < i.count() {
        ensure!(cx.since(Version::V1_4), "a second set of memory operands needs SPIR-V 1.4");
        operands(i, first, Direction::Write, target, value)?;
        operands(i, second, Direction::Read, source, value)?;
    } else {
        operands(i, first, Direction::Both, target, value)?;
        operands(i, first, Direction::Both, source, value)?;
    }
    forbid!(
        cx.is_shader && value.holds.any(Holds::STORAGE_ONLY),
        "this module's capabilities do not let it copy the 8- or 16-bit numbers in {value}"
    );
    Ok(())
}

fn size(i: &Inst<'_>, pointers: [Ty<'_>; 2]) -> Check {
    i.takes(2, INT)?;
    let cx = i.cx;
    let Some(size) = i.constant(2) else { return Ok(()) };
    ensure!(size != 0 && !cx.is_negative(i.input(2), size), "{} must be above 0", i.name(2));
    // The smallest piece of each storage class that a shader can address.
    let granule = |pointer: Ty<'_>| match variables::storage_capabilities(pointer.input(0)) {
        [_, Some(bytes)] if cx.has(bytes) => 1,
        [Some(halves), _] if cx.has(halves) => 2,
        _ => 4,
    };
    let granule = granule(pointers[0]).max(granule(pointers[1]));
    forbid!(
        cx.is_shader && size % granule != 0,
        [Some("VUID-RuntimeSpirv-Size-11165")],
        "with this module's capabilities, the size must be a multiple of {granule}"
    );
    Ok(())
}

fn compare(i: &Inst<'_>) -> Check {
    let is_difference = i.op == Op::PtrDiff;
    i.signature(if is_difference { INT } else { BOOL }, &[POINTER, POINTER])?;
    let (left, right) = (i.type_of(0), i.type_of(1));
    let class = left.input(0);
    if !is_difference && (left.is_untyped_pointer() || right.is_untyped_pointer()) {
        ensure!(right.storage_class() == Some(class), "both pointers must point into {class}");
    } else {
        i.takes(1, like(0))?;
    }
    forbid!(class == S::PhysicalStorageBuffer, "PhysicalStorageBuffer pointers must be compared as integers");
    if i.cx.addressing == AddressingModel::Logical { pointers::variable_pointer(i, class) } else { Ok(()) }
}
