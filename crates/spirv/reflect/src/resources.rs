//! Descriptors and push constants.

use spiracle_binary::Id;
use spiracle_grammar::{Decoration, Dim, Op, StorageClass, is_variable};
use spiracle_model::{Model, Ty};
use spiracle_support::HashMap;

use crate::report::{Access, Array, Binding, Count, DescriptorKind as Kind, PushConstants};
use crate::types::Types;

/// `used` holds the variables of each entry point.
pub fn of(types: &mut Types<'_>, used: &[Vec<Id>]) -> (Vec<Binding>, Vec<PushConstants>) {
    let model = types.model;
    let mut users: HashMap<Id, Vec<usize>> = HashMap::default();
    for (entry_point, variables) in used.iter().enumerate() {
        variables.iter().for_each(|&variable| users.entry(variable).or_default().push(entry_point));
    }
    let mut bindings = Vec::new();
    let mut push_constants = Vec::new();
    for &variable in model.globals.iter().filter(|&&global| is_variable(model.op_of(global))) {
        let decoration = |kind| model.decorations.value::<u32>(variable, kind);
        let class = model.type_of(variable).storage_class();
        let data = model.data_type(variable);
        let name = types.names.get(variable, None);
        let entry_points = users.remove(&variable).unwrap_or_default();
        if class == Some(StorageClass::PushConstant) {
            push_constants.push(PushConstants { name, ty: types.describe(data), entry_points });
        } else if let (Some(class), Some(binding)) = (class, decoration(Decoration::Binding)) {
            let kind = kind(class, data.without_arrays());
            let ty = types.describe(data);
            bindings.push(Binding {
                name,
                set: decoration(Decoration::DescriptorSet).unwrap_or(0),
                binding,
                kind,
                count: product(&ty.arrays),
                access: access(model, variable, kind),
                ty,
                input_attachment_index: decoration(Decoration::InputAttachmentIndex),
                entry_points,
            });
        }
    }
    bindings.sort_by_key(|binding| (binding.set, binding.binding));
    (bindings, push_constants)
}

fn kind(class: StorageClass, descriptor: Ty<'_>) -> Kind {
    match (class, descriptor.op) {
        (StorageClass::StorageBuffer, _) => Kind::StorageBuffer,
        (StorageClass::Uniform, _) if descriptor.has(Decoration::BufferBlock) => Kind::StorageBuffer,
        (StorageClass::Uniform, _) => Kind::UniformBuffer,
        (_, Op::TypeSampler) => Kind::Sampler,
        (_, Op::TypeSampledImage) if descriptor.part(0).input::<Dim>(1) == Dim::Buffer => {
            Kind::UniformTexelBuffer
        }
        (_, Op::TypeSampledImage) => Kind::CombinedImageSampler,
        (_, Op::TypeImage) => {
            let is_storage = descriptor.input::<u32>(5) == 2;
            match descriptor.input(1) {
                Dim::SubpassData => Kind::InputAttachment,
                Dim::Buffer if is_storage => Kind::StorageTexelBuffer,
                Dim::Buffer => Kind::UniformTexelBuffer,
                _ if is_storage => Kind::StorageImage,
                _ => Kind::SampledImage,
            }
        }
        (_, Op::TypeAccelerationStructureKHR) => Kind::AccelerationStructure,
        (_, Op::TypeTensorARM) => Kind::Tensor,
        _ => Kind::Other,
    }
}

fn product(arrays: &[Array]) -> Count {
    let lengths = || arrays.iter().map(|array| &array.length);
    Count {
        value: lengths().try_fold(1, |product: u64, length| product.checked_mul(length.value?)),
        is_specialized: lengths().any(|length| length.is_specialized),
        specialization_id: if let [only] = arrays { only.length.specialization_id } else { None },
    }
}

/// Front ends put these decorations on the variable, or on every member of its block.
fn access(model: &Model<'_>, variable: Id, kind: Kind) -> Access {
    let block = model.data_type(variable).without_arrays();
    let has = |decoration| {
        let on_member = |member| model.decorations.member_value(block.id, member, decoration).is_some();
        model.decorations.has(variable, decoration)
            || block.is_struct() && (0..block.members().len()).all(on_member)
    };
    let is_storage = matches!(
        kind,
        Kind::StorageBuffer | Kind::StorageImage | Kind::StorageTexelBuffer | Kind::Tensor | Kind::Other
    );
    match (!has(Decoration::NonReadable), is_storage && !has(Decoration::NonWritable)) {
        (true, true) => Access::ReadWrite,
        (true, false) => Access::Read,
        (false, true) => Access::Write,
        (false, false) => Access::None,
    }
}
