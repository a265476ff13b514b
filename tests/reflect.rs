//! What `reflect` says of a shader and of a kernel.

#![cfg(feature = "llvm")]

use spiracle::Input;
use spiracle::reflection::{Access, Base, Content, DescriptorKind, Passing, Reflection, Scalar};

fn shader() -> Reflection {
    spiracle::reflect(&Input::new(include_str!("lit/reflect/pipeline.spvasm"))).unwrap()
}

#[test]
fn a_binding_has_its_kind_count_access_and_users() {
    let shader = shader();
    let bindings = shader.bindings.iter();
    let found: Vec<_> = bindings
        .map(|one| (one.set, one.binding, one.kind, one.count.value, one.access, &one.entry_points[..]))
        .collect();
    let expected = [
        (0, 0, DescriptorKind::StorageBuffer, Some(1), Access::Read, &[0, 1][..]),
        (0, 1, DescriptorKind::CombinedImageSampler, Some(8), Access::Read, &[]),
        (2, 0, DescriptorKind::StorageImage, None, Access::Write, &[1]),
    ];
    assert_eq!(found, expected);
    assert_eq!(shader.bindings[1].count.specialization_id, Some(3));
}

#[test]
fn a_block_has_its_offsets_strides_and_sizes() {
    let shader = shader();
    let Base::Struct { index } = shader.bindings[0].ty.base else { panic!("a block is a struct") };
    let block = &shader.structs[index];
    let members: Vec<_> =
        block.members.iter().map(|member| (member.offset.unwrap(), member.size.unwrap())).collect();
    // Three rows of 8 bytes; eight elements of 16; and a runtime array.
    assert_eq!((members, block.size), (vec![(0, 24), (32, 128), (160, 0)], Some(160)));
    assert_eq!((block.members[0].matrix_stride, block.members[0].is_row_major), (Some(8), true));
    assert_eq!(block.members[2].ty.arrays[0].stride, Some(4));
}

#[test]
fn constants_and_sizes_have_their_defaults() {
    let shader = shader();
    let constants: Vec<_> = shader.specialization_constants.iter().map(|one| (one.id, one.default)).collect();
    assert_eq!(constants, [(1, Scalar::Signed(-2)), (2, Scalar::Float(0.5)), (3, Scalar::Unsigned(8))]);
    let [vertex, compute] = &shader.entry_points[..] else { panic!("two entry points") };
    let size = compute
        .workgroup_size
        .clone()
        .unwrap()
        .map(|extent| (extent.value.unwrap(), extent.specialization_id));
    assert_eq!(size, [(8, Some(3)), (1, None), (1, None)]);
    assert_eq!(vertex.workgroup_size, None);
    assert_eq!((vertex.inputs[0].location, vertex.outputs[0].built_in), (Some(2), Some("Position")));
}

/// The length of an array of `%length` floats, and the size of a block that holds it. `%n` is 6 by default.
fn length_and_size(constants: &str) -> (Option<u64>, Option<u64>) {
    let text = format!(
        "OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450
        OpDecorate %n SpecId 0 OpDecorate %array ArrayStride 16 OpDecorate %block Block
        OpMemberDecorate %block 0 Offset 0 OpDecorate %buffer DescriptorSet 0 OpDecorate %buffer Binding 0
        %bool = OpTypeBool %int = OpTypeInt 32 1 %float = OpTypeFloat 32 %pair = OpTypeVector %int 2
        %zero = OpConstantNull %int %two = OpConstant %int 2 %n = OpSpecConstant %int 6
        {constants}
        %array = OpTypeArray %float %length %block = OpTypeStruct %array
        %pointer = OpTypePointer Uniform %block %buffer = OpVariable %pointer Uniform"
    );
    let block = spiracle::reflect(&Input::new(&text)).unwrap().structs.remove(0);
    let length = &block.members[0].ty.arrays[0].length;
    assert_eq!((length.is_specialized, length.specialization_id), (true, None));
    (length.value, block.size)
}

#[test]
fn an_expression_of_constants_has_its_default() {
    assert_eq!(length_and_size("%length = OpSpecConstantOp %int IMul %n %two"), (Some(12), Some(192)));
    let chosen = "%minus = OpSpecConstantOp %int ISub %two %n
        %is_negative = OpSpecConstantOp %bool SLessThan %minus %zero
        %both = OpSpecConstantComposite %pair %minus %n
        %second = OpSpecConstantOp %int CompositeExtract %both 1
        %length = OpSpecConstantOp %int Select %is_negative %second %two";
    assert_eq!(length_and_size(chosen), (Some(6), Some(96)));
    assert_eq!(length_and_size("%length = OpSpecConstantOp %int SDiv %n %zero"), (None, None));
    assert_eq!(length_and_size("%length = OpSpecConstantOp %int SNegate %n"), (None, None));
}

#[test]
fn a_kernel_has_its_arguments() {
    let text = "define spir_kernel void @k(ptr addrspace(1) readonly %from, ptr addrspace(3) %scratch, float %scale) {
        ret void }";
    let kernel = spiracle::reflect(&Input::new(text)).unwrap().entry_points.remove(0);
    let found: Vec<_> = kernel.arguments.iter().map(|one| one.access).collect();
    assert_eq!(found, [Some(Access::Read), Some(Access::ReadWrite), None]);
    assert!(matches!(kernel.arguments[1].ty.base, Base::Pointer { storage_class: "Workgroup", .. }));
}

#[test]
fn a_value_in_a_uniform_buffer_is_no_pointer_for_having_an_address_space() {
    let module = spiracle::reflect(&Input::new(include_str!("run/cases/convention.spvasm"))).unwrap();
    let addend = &module.entry_points[0].arguments[1];
    assert!(matches!(addend.passing, Some(Passing::Buffered { set: 0, binding: 1, offset: 0, .. })));
    assert_eq!((addend.name.as_deref(), addend.ty.arrays[0].length.value), (Some("addend"), Some(4)));
    assert!(matches!(&module.supplied[0].content, Content::Bytes { hex, .. } if hex == "07000000"));
}
