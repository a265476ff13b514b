//! Type declarations.

use spiracle_binary::Id;
use spiracle_grammar::{Capability as C, Decoration, Extension, FPEncoding, Op, StorageClass as S};
use spiracle_model::want::*;
use spiracle_model::{Holds, Ty};

use super::{cooperative, image_types, tensors};
use crate::Inst;
use crate::fault::{Amend, Check};

pub fn check(i: &Inst<'_>) -> Check {
    let cx = i.cx;
    let ty = cx.ty(i.id());
    match i.op {
        Op::TypeInt => integer(i),
        Op::TypeFloat => float(i, ty),
        Op::TypeVector | Op::TypeVectorIdEXT => vector(i, ty),
        Op::TypeMatrix => {
            let column = ty.element();
            ensure!(
                column.op == Op::TypeVector && column.is(FLOATS),
                "a column must be a float vector, not {column}"
            );
            ensure!((2..=4).contains(&ty.length), "a matrix has 2, 3 or 4 columns, not {}", ty.length);
            Ok(())
        }
        Op::TypeImage => image_types::image_type(i, ty),
        Op::TypeSampledImage => image_types::sampled_image_type(i),
        Op::TypeArray | Op::TypeRuntimeArray => array(i, ty),
        Op::TypeStruct => structure(i, ty),
        Op::TypePointer => {
            part(i, 1)?;
            storage_class(i)
        }
        Op::TypeUntypedPointerKHR => untyped_pointer(i),
        Op::TypeForwardPointer => forward_pointer(i),
        Op::TypeFunction => {
            let (count, limit) = (i.count() - 1, cx.options.limits.function_arguments);
            ensure!(count <= limit as usize, "it has {count} parameters, over the limit of {limit}");
            part(i, 0)?;
            (1..i.count()).try_for_each(|at| data_part(i, at).map(drop))
        }
        Op::TypeBufferEXT => {
            let class = i.input(0);
            ensure!(
                matches!(class, S::StorageBuffer | S::Uniform),
                "a buffer is StorageBuffer or Uniform, not {class}"
            );
            Ok(())
        }
        Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV => cooperative::matrix_type(i, ty),
        _ => tensors::check(i),
    }
}

fn part<'c>(i: &Inst<'c>, at: usize) -> Check<Ty<'c>> {
    let ty = i.type_named(at);
    ensure!(ty.exists(), "{} is not a type", i.input::<Id>(at));
    Ok(ty)
}

fn data_part<'c>(i: &Inst<'c>, at: usize) -> Check<Ty<'c>> {
    let ty = part(i, at)?;
    forbid!(ty.is_void(), "{} cannot be void", i.name(at));
    Ok(ty)
}

const WITH_8_BIT_INTEGERS: &[C] = &[
    C::Int8,
    C::StorageBuffer8BitAccess,
    C::StoragePushConstant8,
    C::WorkgroupMemoryExplicitLayout8BitAccessKHR,
];
const WITH_16_BIT_STORAGE: &[C] = &[
    C::StorageBuffer16BitAccess,
    C::StoragePushConstant16,
    C::StorageInputOutput16,
    C::WorkgroupMemoryExplicitLayout16BitAccessKHR,
];

fn integer(i: &Inst<'_>) -> Check {
    let cx = i.cx;
    let width: u32 = i.input(0);
    let signedness: u32 = i.input(1);
    let needed: &[C] = match width {
        0 => fail!("an integer cannot have 0 bits"),
        32 => &[],
        8 => WITH_8_BIT_INTEGERS,
        16 if cx.has_any(WITH_16_BIT_STORAGE) || cx.has_extension(Extension::SPV_AMD_gpu_shader_int16) => &[],
        16 => &[C::Int16],
        64 => &[C::Int64],
        4 => &[C::Int4TypeINTEL, C::ArbitraryPrecisionIntegersALTERA],
        _ => &[C::ArbitraryPrecisionIntegersALTERA],
    };
    i.needs(needed, format_args!("an integer of {width} bits"))?;
    ensure!(signedness <= 1, "the signedness must be 0 or 1, not {signedness}");
    // Modules in use have signed integers of other widths, which spirv-val lets pass.
    forbid!(
        signedness == 1 && width == 32 && cx.has(C::Kernel),
        "with the capability Kernel, the signedness must be 0"
    );
    Ok(())
}

fn float(i: &Inst<'_>, ty: Ty<'_>) -> Check {
    let cx = i.cx;
    let width = ty.width;
    let has_half_extension = || {
        cx.has_extension(Extension::SPV_AMD_gpu_shader_half_float)
            || cx.has_extension(Extension::SPV_AMD_gpu_shader_half_float_fetch)
    };
    let needed: &[C] = match (width, ty.encoding) {
        (32, None) | (16, Some(FPEncoding::BFloat16KHR)) => &[],
        (16, None) if cx.has_any(WITH_16_BIT_STORAGE) || has_half_extension() => &[],
        (16, None) => &[C::Float16, C::Float16Buffer],
        (64, None) => &[C::Float64],
        (8, Some(FPEncoding::Float8E4M3EXT | FPEncoding::Float8E5M2EXT)) => &[],
        (8, Some(FPEncoding::Float8UnsignedE8M0EXT | FPEncoding::MXInt8EXT)) => &[],
        (6, Some(FPEncoding::Float6E2M3EXT | FPEncoding::Float6E3M2EXT)) => &[],
        (4, Some(FPEncoding::Float4E2M1EXT)) => &[],
        (_, Some(encoding)) => fail!("a float encoded as {encoding} cannot have {width} bits"),
        (_, None) => fail!("a float without an encoding has 16, 32 or 64 bits, not {width}"),
    };
    i.needs(needed, format_args!("a float of {width} bits"))
}

fn vector(i: &Inst<'_>, ty: Ty<'_>) -> Check {
    let cx = i.cx;
    let component = ty.element();
    let length = ty.length;
    let is_gather = component.is_pointer() && cx.has(C::MaskedGatherScatterINTEL);
    ensure!(component.is_scalar() || is_gather, "a component must be a scalar, not {component}");
    if i.op == Op::TypeVectorIdEXT {
        i.takes(1, I32.constant())?;
        forbid!(i.constant(1) == Some(0), "a vector cannot have 0 components");
        return if component.is(BOOL) {
            i.needs(&[C::LongVectorEXT], "this vector of booleans")
        } else {
            Ok(())
        };
    }
    let needed: &[C] = match length {
        0 => fail!(["None-12295"], "a vector cannot have 0 components"),
        2..=4 => &[],
        8 | 16 => &[C::Vector16, C::LongVectorEXT],
        _ => &[C::LongVectorEXT],
    };
    i.needs(needed, format_args!("a vector of {length} components")).vuid(vuid!("None-12295"))
}

fn array(i: &Inst<'_>, ty: Ty<'_>) -> Check {
    let cx = i.cx;
    let element = data_part(i, 0)?;
    forbid!(
        cx.is_shader
            && element.is_block()
            && (ty.has(Decoration::ArrayStride) || ty.has(Decoration::ArrayStrideIdEXT)),
        "an array of blocks cannot have a stride"
    );
    forbid!(
        cx.is_vulkan && element.op == Op::TypeRuntimeArray,
        ["OpTypeRuntimeArray-04680"],
        "in Vulkan, an array's element cannot be a runtime array"
    );
    i.takes(1, INT.constant())?;
    let length = i.input(1);
    let is_empty = cx.default_value(length).is_some_and(|value| value == 0 || cx.is_negative(length, value));
    forbid!(is_empty, "the length {length} must be at least 1");
    Ok(())
}

fn structure(i: &Inst<'_>, ty: Ty<'_>) -> Check {
    let cx = i.cx;
    let limits = &i.cx.options.limits;
    let count = i.count();
    ensure!(
        count <= limits.struct_members as usize,
        "it has {count} members, over the limit of {}",
        limits.struct_members
    );
    ensure!(
        ty.struct_depth <= limits.struct_depth,
        "structs are nested deeper than the limit of {}",
        limits.struct_depth
    );
    for at in 0..count {
        let member = data_part(i, at)?;
        forbid!(
            member.is_struct() && member.holds.any(Holds::BUILT_IN),
            "{member} has built-in members, so it cannot be in another struct"
        );
        if cx.is_vulkan && member.op == Op::TypeRuntimeArray {
            ensure!(
                at + 1 == count,
                ["OpTypeRuntimeArray-04680"],
                "only the last member may be a runtime array"
            );
            ensure!(
                ty.is_block() || cx.has(C::DescriptorHeapEXT) && ty.holds.any(Holds::DESCRIPTOR),
                ["OpTypeRuntimeArray-04680"],
                "a struct with a runtime array must be decorated Block or BufferBlock"
            );
        }
        forbid!(
            member.holds.any(Holds::BLOCK) && ty.is_block(),
            "a block cannot hold another block, as {member} does"
        );
    }
    if ty.holds.any(Holds::BUILT_IN) {
        let is_built_in = |&at: &usize| cx.decorations.member_value(ty.id, at, Decoration::BuiltIn).is_some();
        let built_ins = (0..count).filter(is_built_in).count();
        ensure!(built_ins == 0 || built_ins == count, "either every member is a built-in or none is");
    }
    if cx.is_vulkan && !cx.options.before_hlsl_legalization {
        if cx.has(C::DescriptorHeapEXT) {
            let is_opaque = ty.holds.any(Holds::OTHER_OPAQUE | Holds::SAMPLED_IMAGE);
            forbid!(
                is_opaque,
                ["DescriptorHeapEXT-11482"],
                "the only opaque types in a struct may be descriptors"
            );
        } else {
            let is_bindless = cx.has(C::BindlessTextureNV) && ty.holds.any(Holds::TEXTURE);
            let is_opaque = ty.holds.any(Holds::OTHER_OPAQUE | Holds::DESCRIPTOR.when(!is_bindless));
            forbid!(is_opaque, ["None-04667"], "in Vulkan, a struct cannot hold an opaque type");
        }
    }
    Ok(())
}

/// Checks the first operand of a pointer type or a variable.
pub fn storage_class(i: &Inst<'_>) -> Check {
    let class = i.input(0);
    let is_foreign =
        matches!(class, S::CrossWorkgroup | S::Generic | S::AtomicCounter) || class >= S::CodeSectionINTEL;
    forbid!(i.cx.is_vulkan && is_foreign, ["None-04643"], "Vulkan does not have the storage class {class}");
    Ok(())
}

fn untyped_pointer(i: &Inst<'_>) -> Check {
    match i.input(0) {
        _ if !i.cx.is_vulkan => Ok(()),
        S::Workgroup => i.needs(&[C::WorkgroupMemoryExplicitLayoutKHR], "an untyped Workgroup pointer"),
        S::StorageBuffer | S::PhysicalStorageBuffer | S::Uniform | S::PushConstant => Ok(()),
        S::UniformConstant | S::Image if i.cx.has(C::DescriptorHeapEXT) => Ok(()),
        class => fail!(
            ["OpTypeUntypedPointerKHR-11417"],
            "{class} has no explicit layout, so its pointers must be typed"
        ),
    }
}

fn forward_pointer(i: &Inst<'_>) -> Check {
    let (pointer, class) = (i.type_named(0), i.input(1));
    ensure!(pointer.storage_class() == Some(class), "{} must be a {class} pointer type", i.input::<Id>(0));
    ensure!(
        pointer.pointee().is_struct() || pointer.is_untyped_pointer(),
        "a forward pointer must point to a struct"
    );
    forbid!(
        i.cx.is_vulkan && class != S::PhysicalStorageBuffer,
        ["OpTypeForwardPointer-04711"],
        "in Vulkan, a forward pointer must point into PhysicalStorageBuffer"
    );
    Ok(())
}
