//! Building and reading modules.

use spiracle_binary::{Builder, Id, Module, Section};
use spiracle_grammar::{AddressingModel, ExecutionModel, MemoryModel, Op, StorageClass, Version};
use spiracle_support::Place;

/// A compute shader that declares nothing, and loads a byte from a storage buffer.
fn bare_shader(first_id: u32, lists_buffer: bool) -> (Builder, Id) {
    let mut builder = Builder::default();
    let main = Id(builder.fresh_ids(first_id).0 + first_id - 1);
    builder
        .emit(Section::MemoryModel, Op::MemoryModel)
        .word(AddressingModel::Logical)
        .word(MemoryModel::GLSL450);
    let void = builder.declare(Op::TypeVoid, None, &[]);
    let signature = builder.declare(Op::TypeFunction, None, &[void.0]);
    let byte = builder.declare(Op::TypeInt, None, &[8, 0]);
    let pointer = builder.declare(Op::TypePointer, None, &[StorageClass::StorageBuffer.0, byte.0]);
    let buffer = builder.declare_distinct(Op::Variable, Some(pointer), &[StorageClass::StorageBuffer.0]);
    let listed = lists_buffer.then_some(buffer);
    builder
        .emit(Section::EntryPoints, Op::EntryPoint)
        .word(ExecutionModel::GLCompute)
        .word(main)
        .string("main")
        .words(listed.as_slice());
    let (label, loaded) = (builder.fresh_id(), builder.fresh_id());
    builder.emit(Section::Functions, Op::Function).words(&[void.0, main.0, 0, signature.0]);
    builder.emit(Section::Functions, Op::Label).word(label);
    builder.emit(Section::Functions, Op::Load).words(&[byte, loaded, buffer]);
    builder.emit(Section::Functions, Op::Return);
    builder.emit(Section::Functions, Op::FunctionEnd);
    (builder, buffer)
}

fn interface(module: &Module) -> Vec<u32> {
    module.instructions().find(|instruction| instruction.op() == Op::EntryPoint).unwrap().string(2).1.to_vec()
}

#[test]
fn sparse_ids_take_no_more_room_than_dense_ones() {
    let (builder, buffer) = bare_shader(4_000_000_000, true);
    let module = builder.finish(Version::V1_4).unwrap();
    assert!(module.id_count() < 20);
    let listed = Id(interface(&module)[0]);
    assert_eq!(
        (module.definition(listed).unwrap().op(), module.original_id(listed)),
        (Op::Variable, buffer.0)
    );
}

#[test]
fn either_byte_order_reads_the_same_and_a_cut_is_an_error() {
    let module = bare_shader(1, false).0.finish(Version::V1_0).unwrap();
    let big_endian: Vec<u8> = module.words().iter().flat_map(|word| word.to_be_bytes()).collect();
    assert_eq!(Module::from_bytes(&big_endian).unwrap().words(), module.words());
    assert_eq!(Module::from_bytes(&big_endian[..28]).unwrap_err().place, Place::Word(5));
}

#[test]
fn an_instruction_that_outgrows_its_length_field_is_an_error() {
    let mut builder = Builder::default();
    builder.declare(Op::TypeStruct, None, &[1; 70_000]);
    assert!(builder.finish(Version::V1_0).unwrap_err().message.starts_with("OpTypeStruct would be longer"));
}
