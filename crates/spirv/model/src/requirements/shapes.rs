//! A module's types, as the shared rules see them.

use spiracle_binary::Id;
use spiracle_grammar::Op;
use spiracle_rules::types::{Image, Shape, TypeTable};

use crate::Model;

impl TypeTable for Model<'_> {
    type Type = Id;

    fn shape(&self, ty: Id, parts: &mut Vec<Id>) -> Shape {
        let ty = self.ty(ty);
        let is = |at, value| ty.input::<u32>(at) == value;
        let (shape, part_inputs) = match ty.op {
            Op::TypeInt => (Shape::Int { width: ty.width }, 0..0),
            Op::TypeFloat => (Shape::Float { width: ty.width, encoding: ty.encoding }, 0..0),
            Op::TypeVector => (Shape::Vector { length: ty.input(1) }, 0..1),
            Op::TypeMatrix => (Shape::Matrix, 0..1),
            Op::TypeRuntimeArray => (Shape::RuntimeArray, 0..1),
            Op::TypeCooperativeMatrixKHR => (Shape::CooperativeMatrix, 0..1),
            Op::TypeTensorARM => (Shape::Tensor, 0..1),
            Op::TypePointer => (Shape::Pointer(ty.input(0)), 1..2),
            Op::TypeArray | Op::TypeSampledImage | Op::TypeVectorIdEXT | Op::TypeCooperativeMatrixNV => {
                (Shape::Plain, 0..1)
            }
            Op::TypeStruct | Op::TypeFunction => (Shape::Plain, 0..ty.inputs.len()),
            Op::TypeImage => {
                let (dim, format) = (ty.input(1), ty.input(6));
                let image = Image {
                    dim,
                    is_arrayed: is(3, 1),
                    is_multisampled: is(4, 1),
                    is_storage: is(5, 2),
                    format,
                };
                (Shape::Image(image), 0..1)
            }
            _ => (Shape::Plain, 0..0),
        };
        parts.extend(part_inputs.map(|at| ty.input::<Id>(at)));
        shape
    }
}
