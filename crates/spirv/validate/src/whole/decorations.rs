//! What each decoration may be applied to, and which may not be combined.

use spiracle_binary::Id;
use spiracle_grammar::{
    BuiltIn, Capability as C, Decoration as D, ExtInstSet, FPFastMathMode, FPRoundingMode, MemoryModel, Op,
    OpClass, OpenClOp, StorageClass as S, Version, class_of, is_extended, is_variable,
};
use spiracle_model::want::*;
use spiracle_model::{Decorated, Holds, Role, Stages, Ty};

use crate::Context;
use crate::fault::{Check, Faults};

/// Pairs that one target cannot have both of.
const RIVALS: &[(D, D)] = &[
    (D::Block, D::BufferBlock),
    (D::Restrict, D::Aliased),
    (D::RestrictPointer, D::AliasedPointer),
    (D::RowMajor, D::ColMajor),
    (D::Offset, D::OffsetIdEXT),
    (D::ArrayStride, D::ArrayStrideIdEXT),
    (D::FPFastMathMode, D::NoContraction),
];

pub fn check(cx: &Context<'_>, faults: &mut Faults) {
    let same_key =
        |a: &Decorated<'_>, b: &Decorated<'_>| (a.target, a.member, a.kind) == (b.target, b.member, b.kind);
    for repeats in cx.decorations.all().chunk_by(same_key) {
        let row = &repeats[0];
        let is_string = matches!(row.form, Op::DecorateString | Op::MemberDecorateString);
        if !is_string && cx.op_of(row.target) != Op::DecorationGroup {
            let place = if row.member.is_some() { on_member(cx, row) } else { on_id(cx, row) };
            faults.at(row.index, place.and_then(|()| meaning(cx, row)));
            faults.at(repeats[repeats.len() - 1].index, combination(cx, repeats));
        }
    }
}

fn combination(cx: &Context<'_>, repeats: &[Decorated<'_>]) -> Check {
    let Decorated { target, member, kind, .. } = repeats[0];
    match kind {
        _ if repeats.len() == 1 => {}
        D::CacheControlLoadINTEL | D::CacheControlStoreINTEL => {
            let mut levels: Vec<u32> = repeats.iter().map(Decorated::value).collect();
            levels.sort_unstable();
            if let Some(pair) = levels.windows(2).find(|pair| pair[0] == pair[1]) {
                fail!("{target} has two {kind} for the cache level {}", pair[0]);
            }
        }
        D::UserSemantic | D::FuncParamAttr => {}
        // Groups may overlap with each other and with what is applied directly.
        _ => forbid!(
            repeats.iter().filter(|row| is_direct(cx, row)).count() > 1,
            "{target} is decorated {kind} more than once"
        ),
    }
    for &(_, rival) in RIVALS.iter().filter(|pair| pair.0 == kind) {
        forbid!(
            cx.decorations.find(target, member, rival).is_some(),
            "{target} cannot be both {kind} and {rival}"
        );
    }
    Ok(())
}

fn on_member(cx: &Context<'_>, row: &Decorated<'_>) -> Check {
    let is_for_ids = matches!(
        row.kind,
        D::SpecId
            | D::Block
            | D::BufferBlock
            | D::ArrayStride
            | D::ArrayStrideIdEXT
            | D::GLSLShared
            | D::GLSLPacked
            | D::CPacked
            | D::Aliased
            | D::Constant
            | D::Uniform
            | D::UniformId
            | D::SaturatedConversion
            | D::Index
            | D::Binding
            | D::DescriptorSet
            | D::NoSignedWrap
            | D::NoUnsignedWrap
            | D::NonUniform
            | D::RestrictPointer
            | D::AliasedPointer
            | D::CounterBuffer
    ) || (D::FuncParamAttr..=D::MaxByteOffsetId).contains(&row.kind);
    forbid!(is_for_ids && is_direct(cx, row), "{} cannot be applied to a member", row.kind);
    Ok(())
}

/// Whether the decoration names its target itself, and not through a group.
fn is_direct(cx: &Context<'_>, row: &Decorated<'_>) -> bool {
    !matches!(cx.module.instruction(row.index).op(), Op::GroupDecorate | Op::GroupMemberDecorate)
}

fn is_memory_object(cx: &Context<'_>, id: Id) -> bool {
    let op = cx.op_of(id);
    (is_variable(op) || matches!(op, Op::FunctionParameter | Op::RawAccessChainNV | Op::BufferPointerEXT))
        && cx.type_of(id).is_pointer()
}

fn on_id(cx: &Context<'_>, row: &Decorated<'_>) -> Check {
    let Decorated { target, kind, .. } = *row;
    let (op, ty) = (cx.op_of(target), cx.ty(target));
    let (fits, what) = match kind {
        _ if !is_direct(cx, row) && kind != D::Location => return Ok(()),
        D::RowMajor | D::ColMajor | D::MatrixStride | D::OffsetIdEXT => (false, "a member of a struct"),
        D::SpecId => (
            matches!(
                op,
                Op::SpecConstantTrue | Op::SpecConstantFalse | Op::SpecConstant | Op::SpecConstantDataKHR
            ),
            "a scalar specialization constant",
        ),
        D::Block | D::BufferBlock | D::GLSLShared | D::GLSLPacked | D::CPacked => {
            (ty.is_struct(), "a struct type")
        }
        D::ArrayStride => (ty.is_array() || ty.is_pointer(), "an array or pointer type"),
        D::UTFEncodedKHR => (ty.is_array() && ty.element().is(INT.bits(8)), "an array of 8-bit integers"),
        D::PerVertexKHR if cx.is_vulkan && !cx.type_of(target).is_pointer() => {
            fail!(["PerVertexKHR-06777"], "{kind} applies to an Input variable, which {target} is not")
        }
        D::ArrayStrideIdEXT => (ty.is_array() && ty.holds.any(Holds::DESCRIPTOR), "an array of descriptors"),
        D::BuiltIn if cx.is_shader && row.value::<BuiltIn>() == BuiltIn::WorkgroupSize => {
            (cx.is_constant(target), "a constant")
        }
        D::BuiltIn
        | D::Invariant
        | D::Constant
        | D::Location
        | D::Index
        | D::Binding
        | D::DescriptorSet
        | D::InputAttachmentIndex => (is_variable(op), "a variable"),
        D::NoPerspective
        | D::Flat
        | D::Patch
        | D::Centroid
        | D::Sample
        | D::Restrict
        | D::Aliased
        | D::Volatile
        | D::Coherent
        | D::NonWritable
        | D::NonReadable
        | D::XfbBuffer
        | D::XfbStride
        | D::Component
        | D::Stream
        | D::RestrictPointer
        | D::AliasedPointer
        | D::PerPrimitiveEXT => (is_memory_object(cx, target), "a variable or a pointer parameter"),
        D::CooperativeMatrixTransposeEXT => (
            class_of(op) == OpClass::Conversion
                && op != Op::Bitcast
                && cx.type_of(target).is_cooperative_matrix(),
            "a conversion of cooperative matrices",
        ),
        _ => (true, ""),
    };
    ensure!(fits, "{kind} applies to {what}, which {target} is not");
    match cx.type_of(target).storage_class() {
        Some(class) if cx.is_vulkan => vulkan_storage_class(kind, class),
        _ => Ok(()),
    }
}

fn vulkan_storage_class(kind: D, class: S) -> Check {
    let is_interface = matches!(class, S::Input | S::Output);
    let is_ray_data = (S::CallableDataKHR..=S::ShaderRecordBufferKHR).contains(&class)
        || matches!(class, S::HitObjectAttributeNV | S::HitObjectAttributeEXT);
    let (fits, vuid) = match kind {
        D::Location | D::Component => {
            (is_interface || is_ray_data || class == S::TileImageEXT, Some(vuid!("Location-06672")))
        }
        D::Index => (class == S::Output, None),
        D::Binding | D::DescriptorSet => (
            matches!(class, S::StorageBuffer | S::Uniform | S::UniformConstant | S::TileAttachmentQCOM),
            Some(vuid!("DescriptorSet-06491")),
        ),
        D::InputAttachmentIndex => (class == S::UniformConstant, Some(vuid!("InputAttachmentIndex-06678"))),
        D::Flat | D::NoPerspective | D::Centroid | D::Sample => (is_interface, Some(vuid!("Flat-04670"))),
        D::PerVertexKHR => (class == S::Input, Some(vuid!("PerVertexKHR-06777"))),
        _ => return Ok(()),
    };
    ensure!(fits, [vuid], "in Vulkan, {kind} cannot be applied in the storage class {class}");
    Ok(())
}

/// The rules of single decorations.
fn meaning(cx: &Context<'_>, row: &Decorated<'_>) -> Check {
    let Decorated { target, kind, .. } = *row;
    let (op, ty) = (cx.op_of(target), cx.type_of(target));
    match kind {
        D::Component => component(cx, row)?,
        D::NonWritable | D::NonReadable if row.member.is_none() => access(cx, row)?,
        D::Uniform | D::UniformId => {
            ensure!(ty.exists() && !ty.is_void(), "{kind} applies to a value, which {target} is not")
        }
        D::NoSignedWrap | D::NoUnsignedWrap => ensure!(
            matches!(op, Op::IAdd | Op::ISub | Op::IMul | Op::ShiftLeftLogical | Op::SNegate)
                || is_extended(op),
            "{kind} cannot be applied to {op}"
        ),
        D::RelaxedPrecision => forbid!(
            cx.ty(target).exists() && row.member.is_none(),
            "RelaxedPrecision cannot be applied to the type {target}"
        ),
        D::Coherent | D::Volatile => {
            forbid!(cx.memory_model == MemoryModel::Vulkan, "the Vulkan memory model does not have {kind}");
        }
        D::FPRoundingMode => rounding(cx, row)?,
        D::OffsetIdEXT => ensure!(
            cx.ty(target).holds.any(Holds::DESCRIPTOR),
            "{kind} is only for a struct that holds descriptors"
        ),
        D::ArrayStrideIdEXT => forbid!(cx.constant(row.value()) == Some(0), "a stride cannot be 0"),
        D::NoContraction | D::FPFastMathMode => {
            let is_excluded =
                kind == D::NoContraction || row.value::<FPFastMathMode>().contains(FPFastMathMode::Fast);
            forbid!(
                is_excluded
                    && cx.has(C::FloatControls2)
                    && stages_using(cx, target).any(Stages::FAST_MATH_DEFAULT),
                "an entry point with FPFastMathDefault cannot use NoContraction or the fast math mode Fast"
            );
        }
        _ => {}
    }
    Ok(())
}

/// The stages of the function that defines `id`; of every function, for a global.
fn stages_using(cx: &Context<'_>, id: Id) -> Stages {
    match cx.function_at(cx.def(id).index) {
        Some(function) => function.stages,
        None => cx.stages,
    }
}

fn component(cx: &Context<'_>, row: &Decorated<'_>) -> Check {
    let ty = match row.member {
        Some(member) => cx.ty(row.target).part(member as usize),
        None => {
            let class = cx.type_of(row.target).storage_class();
            let is_elsewhere =
                is_variable(cx.op_of(row.target)) && !matches!(class, Some(S::Input | S::Output));
            forbid!(is_elsewhere, "Component applies only to Input and Output variables");
            cx.data_type(row.target)
        }
    };
    if !cx.is_vulkan {
        return Ok(());
    }
    let ty = ty.without_arrays();
    let first: u32 = row.value();
    ensure!(ty.is(NUMBERS), ["Component-10583"], "Component applies to numbers and vectors, not to {ty}");
    ensure!(first <= 3, ["Component-04920"], "a location has the components 0 to 3, not {first}");
    if ty.width == 64 {
        ensure!(ty.length <= 2, ["Component-07703"], "{ty} is too long to have a Component");
        ensure!(first.is_multiple_of(2), ["Component-04923"], "64-bit numbers start at the component 0 or 2");
        ensure!(
            first + 2 * ty.length <= 4,
            ["Component-04922"],
            "{ty} does not fit from the component {first} on"
        );
    }
    ensure!(ty.length <= 4 - first, ["Component-04921"], "{ty} does not fit from the component {first} on");
    Ok(())
}

/// `NonWritable` and `NonReadable` are for resources that could otherwise be written.
fn access(cx: &Context<'_>, row: &Decorated<'_>) -> Check {
    let Decorated { target, kind, .. } = *row;
    ensure!(is_memory_object(cx, target), "{kind} applies to a variable or a pointer parameter");
    let (op, class) = (cx.op_of(target), cx.type_of(target).input(0));
    let data: Ty<'_> = cx.data_type(target).without_array();
    let fits = match class {
        S::Uniform if op == Op::BufferPointerEXT => kind == D::NonReadable,
        _ if matches!(op, Op::RawAccessChainNV | Op::BufferPointerEXT) => true,
        S::Function | S::Private if is_variable(op) && kind == D::NonWritable && cx.since(Version::V1_4) => {
            true
        }
        S::Uniform | S::StorageBuffer if !data.exists() => true,
        S::Uniform => data.is_block(),
        S::StorageBuffer => data.has(D::Block),
        S::UniformConstant => {
            data.op == Op::TypeImage && data.input::<u32>(5) == 2 || data.op == Op::TypeTensorARM
        }
        _ => false,
    };
    ensure!(fits, "{kind} applies to a storage image, a tensor or a block, which {target} is not");
    Ok(())
}

fn rounding(cx: &Context<'_>, row: &Decorated<'_>) -> Check {
    let def = cx.def(row.target);
    let mode: FPRoundingMode = row.value();
    if cx.is_shader {
        ensure!(def.role.any(Role::ROUNDED), "in a shader, FPRoundingMode applies only to OpFConvert");
        forbid!(
            cx.is_vulkan && mode > FPRoundingMode::RTZ,
            ["FPRoundingMode-04675"],
            "Vulkan does not round by {mode}"
        );
    } else if cx.has(C::Kernel) {
        let extended = cx.module.definition(row.target).and_then(|it| cx.extended_op(it, ExtInstSet::OpenCl));
        let divides_or_roots = def.op() == Op::FDiv || extended == Some(OpenClOp::sqrt);
        ensure!(
            matches!(
                def.op(),
                Op::ConvertFToU | Op::ConvertFToS | Op::ConvertSToF | Op::ConvertUToF | Op::FConvert
            ) || divides_or_roots && cx.has(C::RoundedDivideSqrtINTEL),
            "FPRoundingMode applies only to a conversion to or from floats"
        );
    }
    Ok(())
}
