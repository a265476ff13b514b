//! Variables: what each storage class may hold, and how it may be initialized.

use spiracle_binary::Id;
use spiracle_grammar::{BuiltIn, Capability as C, Decoration, Dim, Op, StorageClass as S, is_variable};
use spiracle_model::{Holds, Role, Ty};

use super::pointers;
use crate::Inst;
use crate::fault::Check;

pub fn check(i: &Inst<'_>) -> Check {
    let cx = i.cx;
    let class = i.input(0);
    let is_untyped = i.op == Op::UntypedVariableKHR;
    let pointer = if is_untyped { Op::TypeUntypedPointerKHR } else { Op::TypePointer };
    ensure!(i.ty.op == pointer, "the result type must be an {pointer}, not {}", i.ty);
    let data = cx.data_type(i.id());
    if is_untyped && !data.exists() {
        without_data_type(i, class)?;
    }
    let initializer = i.inputs.get(1 + usize::from(is_untyped)).copied().map(Id);
    initializer.map_or(Ok(()), |initializer| initial_value(i, class, data, initializer))?;
    booleans(i, class, data)?;
    super::types::storage_class(i)?;
    forbid!(matches!(class, S::Generic | S::PhysicalStorageBuffer), "a variable cannot be in {class}");
    ensure!(
        (class == S::Function) == i.function.is_some(),
        "the storage class Function is for the variables in functions, and for no others"
    );
    ensure!(i.ty.storage_class() == Some(class), "the result type must point into {class}");
    if data.holds.any(Holds::LOGICAL_POINTER) && cx.is_logical() && !cx.options.relaxes_pointers() {
        forbid!(
            data.holds.any(Holds::FIXED_POINTER),
            "a variable may hold logical pointers only into StorageBuffer and Workgroup"
        );
        pointers::variable_pointer(
            i,
            if data.holds.any(Holds::WORKGROUP_POINTER) { S::Workgroup } else { S::StorageBuffer },
        )?;
        ensure!(is_private(class), "a variable that holds a logical pointer must be in Function or Private");
    }
    if cx.is_vulkan && data.exists() {
        vulkan_type(i, class, data)?;
        vulkan_runtime_array(i, class, data)?;
    }
    special_types(i, class, data)?;
    if cx.is_shader && data.holds.any(Holds::STORAGE_ONLY) {
        narrow_numbers(i, class, data)?;
    }
    if class == S::TileAttachmentQCOM { tile_attachment(i, data) } else { Ok(()) }
}

fn is_private(class: S) -> bool {
    matches!(class, S::Function | S::Private)
}

fn without_data_type(i: &Inst<'_>, class: S) -> Check {
    ensure!(i.count() < 2, "{} is not a type", i.name(1));
    forbid!(is_private(class) || class == S::Workgroup, "a {class} variable needs a data type");
    let built_in = i.cx.decorations.value(i.id(), Decoration::BuiltIn);
    let is_heap = matches!(built_in, Some(BuiltIn::SamplerHeapEXT | BuiltIn::ResourceHeapEXT));
    let vuid = if class == S::UniformConstant {
        vuid!("OpUntypedVariableKHR-11347")
    } else {
        vuid!("OpUntypedVariableKHR-11167")
    };
    forbid!(
        i.cx.is_vulkan && !(is_heap && class == S::UniformConstant),
        [vuid],
        "in Vulkan, only a descriptor heap in UniformConstant may leave out its data type"
    );
    Ok(())
}

fn initial_value(i: &Inst<'_>, class: S, data: Ty<'_>, initializer: Id) -> Check {
    let cx = i.cx;
    let def = i.cx.def(initializer);
    let is_global = is_variable(def.op()) && def.role.any(Role::GLOBAL);
    ensure!(
        is_global || cx.is_constant(initializer),
        "the initializer {initializer} must be a constant or a global"
    );
    ensure!(cx.type_of(initializer).id == data.id, "the initializer {initializer} must be {data}");
    if cx.is_vulkan && class == S::Workgroup {
        ensure!(
            def.op() == Op::ConstantNull,
            ["OpVariable-04734"],
            "in Vulkan, Workgroup memory starts only as null"
        );
    } else if cx.is_vulkan {
        let may_have_one = is_private(class) || class == S::Output;
        ensure!(
            may_have_one,
            ["OpVariable-04651"],
            "in Vulkan, a {class} variable cannot have an initializer"
        );
    }
    forbid!(
        matches!(class, S::Input | S::PushConstant | S::TaskPayloadWorkgroupEXT),
        "a {class} variable cannot have an initializer"
    );
    Ok(())
}

/// A boolean has no size, so it cannot be where the outside sees it.
fn booleans(i: &Inst<'_>, class: S, data: Ty<'_>) -> Check {
    match class {
        _ if !data.holds.any(Holds::BOOL) => {}
        S::Input | S::Output => ensure!(
            data.holds.any(Holds::BUILT_IN) || i.cx.decorations.has(i.id(), Decoration::BuiltIn),
            ["Input-07290"],
            "an {class} variable with a boolean must be a built-in"
        ),
        S::Function | S::Private | S::Workgroup | S::CrossWorkgroup | S::UniformConstant => {}
        S::TaskPayloadWorkgroupEXT
        | S::NodePayloadAMDX
        | S::HitObjectAttributeNV
        | S::HitObjectAttributeEXT => {}
        _ if (S::CallableDataKHR..=S::IncomingRayPayloadKHR).contains(&class) => {}
        _ => fail!("a {class} variable cannot hold a boolean"),
    }
    Ok(())
}

fn vulkan_type(i: &Inst<'_>, class: S, data: Ty<'_>) -> Check {
    let (decorations, item) = (&i.cx.decorations, data.without_array());
    match class {
        S::PushConstant => {
            ensure!(data.is_struct(), ["PushConstant-06808"], "a push constant must be a struct")
        }
        S::UniformConstant => ensure!(
            item.holds.any(Holds::DESCRIPTOR) && !item.is_composite(),
            ["UniformConstant-04655"],
            "in Vulkan, UniformConstant holds images, samplers and other handles, or an array of them"
        ),
        S::Uniform | S::StorageBuffer => {
            ensure!(
                item.is_struct(),
                ["Uniform-06807"],
                "a {class} variable must be a struct or an array of structs"
            );
        }
        _ => {}
    }
    let is_invariant = || {
        decorations.has(i.id(), Decoration::Invariant)
            || decorations.has_within(data.id, Decoration::Invariant)
    };
    if matches!(class, S::Input | S::Output) {
        let is_small_float = data.holds.any(Holds::FLOAT8 | Holds::MICROSCALING);
        forbid!(
            data.holds.any(Holds::BFLOAT16),
            ["OpTypeFloat-10370"],
            "an {class} variable cannot hold BFloat16"
        );
        forbid!(
            is_small_float,
            ["OpTypeFloat-10823"],
            "an {class} variable cannot hold floats of 8 bits or less"
        );
    } else {
        forbid!(is_invariant(), ["Invariant-04677"], "only Input and Output variables may be Invariant");
    }
    if i.cx.has(C::LongVectorEXT) {
        let is_laid_out =
            matches!(class, S::StorageBuffer | S::Uniform | S::PushConstant | S::ShaderRecordBufferKHR);
        forbid!(
            data.holds.any(Holds::LONG_VECTOR)
                && !(is_laid_out || is_private(class) || class == S::Workgroup),
            ["Type-12297"],
            "a {class} variable cannot hold a vector of more than 4 components"
        );
        forbid!(
            data.holds.any(Holds::SPECIALIZED_VECTOR)
                && (is_laid_out || class == S::Workgroup && data.is_block()),
            ["Function-12294"],
            "an explicit layout cannot hold a vector whose length is a specialization constant"
        );
    }
    Ok(())
}

fn vulkan_runtime_array(i: &Inst<'_>, class: S, data: Ty<'_>) -> Check {
    const VUID: &str = vuid!("OpTypeRuntimeArray-04680");
    if data.op == Op::TypeRuntimeArray {
        ensure!(
            i.cx.has(C::RuntimeDescriptorArray)
                && matches!(class, S::StorageBuffer | S::Uniform | S::UniformConstant),
            [VUID],
            "a variable that is a runtime array must be of descriptors, with the capability RuntimeDescriptorArray"
        );
    } else if data.holds.any(Holds::RUNTIME_ARRAY)
        && data.members().any(|member| member.op == Op::TypeRuntimeArray)
    {
        let is_buffer = match class {
            S::StorageBuffer => data.has(Decoration::Block),
            S::Uniform => data.is_block(),
            _ => false,
        };
        ensure!(
            is_buffer,
            [VUID],
            "a runtime array must end a Block in StorageBuffer, or a block in Uniform"
        );
    }
    Ok(())
}

fn special_types(i: &Inst<'_>, class: S, data: Ty<'_>) -> Check {
    let item = data.without_array();
    forbid!(
        class == S::TileImageEXT
            && data.exists()
            && !(item.op == Op::TypeImage && item.input::<Dim>(1) == Dim::TileImageDataEXT),
        ["None-08724"],
        "TileImageEXT holds only images with the dimension TileImageDataEXT"
    );
    let vectors = Holds::ID_VECTOR.when(!i.cx.has(C::LongVectorEXT));
    forbid!(
        data.holds.any(Holds::COOPERATIVE_MATRIX | vectors) && !is_private(class),
        "a cooperative matrix or vector must be in Function or Private, not in {class}"
    );
    forbid!(
        data.holds.any(Holds::SUB_BYTE_FLOAT) && !is_private(class),
        "a 4- or 6-bit float must be in Function or Private, not in {class}"
    );
    Ok(())
}

/// The capabilities that let a storage class hold 16-bit and 8-bit numbers.
pub fn storage_capabilities(class: S) -> [Option<C>; 2] {
    match class {
        S::StorageBuffer | S::PhysicalStorageBuffer => {
            [C::StorageBuffer16BitAccess, C::StorageBuffer8BitAccess]
        }
        S::Uniform => [C::UniformAndStorageBuffer16BitAccess, C::UniformAndStorageBuffer8BitAccess],
        S::PushConstant => [C::StoragePushConstant16, C::StoragePushConstant8],
        S::Workgroup => {
            [C::WorkgroupMemoryExplicitLayout16BitAccessKHR, C::WorkgroupMemoryExplicitLayout8BitAccessKHR]
        }
        S::Input | S::Output => return [Some(C::StorageInputOutput16), None],
        _ => return [None; 2],
    }
    .map(Some)
}

fn narrow_numbers(i: &Inst<'_>, class: S, data: Ty<'_>) -> Check {
    let is_storage_buffer = class == S::Uniform && data.without_array().has(Decoration::BufferBlock);
    let [for_16_bits, for_8_bits] =
        storage_capabilities(if is_storage_buffer { S::StorageBuffer } else { class });
    for (held, width, capability) in
        [(Holds::STORED_16_BIT, 16, for_16_bits), (Holds::STORED_8_BIT, 8, for_8_bits)]
    {
        if data.holds.any(held) {
            let Some(capability) = capability else {
                fail!("{width}-bit numbers in {class} need the capability to compute with them");
            };
            i.needs(&[capability], format_args!("a {width}-bit number in {class}"))?;
        }
    }
    Ok(())
}

fn tile_attachment(i: &Inst<'_>, data: Ty<'_>) -> Check {
    let has = |decoration| i.cx.decorations.has(i.id(), decoration);
    forbid!(
        data.op == Op::TypeImage && data.input::<Dim>(1) != Dim::Dim2D,
        ["OpTypeImage-10693"],
        "a tile attachment must be a 2D image"
    );
    forbid!(
        data.op == Op::TypeImage && data.input::<u32>(5) == 0,
        "the Sampled of a tile attachment must be 1 or 2"
    );
    ensure!(
        has(Decoration::DescriptorSet) && has(Decoration::Binding),
        ["TileAttachmentQCOM-10695"],
        "a tile attachment needs a DescriptorSet and a Binding"
    );
    Ok(())
}
