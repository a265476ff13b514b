//! Shows the dialect's types to the rules on what a type requires.

use spiracle_grammar::{FPEncoding, StorageClass};
use spiracle_ir::{FloatKind, Ir, Type, TypeData};
use spiracle_rules::Requirement;
use spiracle_rules::types::{self, Shape, TypeTable, TypeWalk};

use super::{Image, Spirv, SpirvType};
use crate::generic::Operand;

/// The types of an [`Ir`], for a [`TypeWalk`].
pub struct Types<'a>(pub &'a Ir);

/// What `ty` needs when `storage` holds it, or as a value.
pub fn requirements(ir: &Ir, ty: Type, storage: Option<StorageClass>) -> Vec<Requirement> {
    let mut found = Vec::new();
    TypeWalk::default().require(&Types(ir), ty, storage, &mut |requirement| {
        if requirement != Requirement::NOTHING && !found.contains(&requirement) {
            found.push(requirement);
        }
    });
    found
}

/// Adds the types that `ty` is directly made of.
pub fn push_parts(ir: &Ir, ty: Type, parts: &mut Vec<Type>) {
    Types(ir).shape(ty, parts);
}

impl TypeTable for Types<'_> {
    type Type = Type;

    fn shape(&self, ty: Type, parts: &mut Vec<Type>) -> Shape {
        let ir = self.0;
        let mut of = |part: Type, shape| {
            parts.push(part);
            shape
        };
        match (ir.type_data(ty), ir.spirv_type(ty)) {
            (TypeData::Int { width: 1, .. }, _) => Shape::Plain,
            (&TypeData::Int { width, .. }, _) => Shape::Int { width },
            (&TypeData::Float(kind), _) => {
                Shape::Float { width: kind.width(), encoding: float_encoding(kind) }
            }
            (&TypeData::Vector { element, .. }, _) => {
                of(element, Shape::Vector { length: ir.components(ty).0 })
            }
            (TypeData::Function { inputs, results }, _) => {
                parts.extend(results.iter().chain(inputs));
                Shape::Plain
            }
            (_, None | Some(SpirvType::Sampler | SpirvType::NamedBarrier)) => Shape::Plain,
            (_, Some(&(SpirvType::Array { element: part, .. } | SpirvType::SampledImage(part)))) => {
                of(part, Shape::Plain)
            }
            (_, Some(&SpirvType::RuntimeArray { element, .. })) => of(element, Shape::RuntimeArray),
            (_, Some(&SpirvType::Pointer { pointee, storage })) => of(pointee, Shape::Pointer(storage)),
            (_, Some(&SpirvType::Matrix { column, .. })) => of(column, Shape::Matrix),
            (_, Some(&SpirvType::CooperativeMatrix { element, .. })) => of(element, Shape::CooperativeMatrix),
            (_, Some(&SpirvType::Tensor { element, .. })) => of(element, Shape::Tensor),
            (
                _,
                Some(&SpirvType::Image(Image {
                    element,
                    dim,
                    is_arrayed,
                    is_multisampled,
                    sampled,
                    format,
                    ..
                })),
            ) => {
                let is_storage = sampled == Image::NO_SAMPLER;
                of(
                    element,
                    Shape::Image(types::Image { dim, is_arrayed, is_multisampled, is_storage, format }),
                )
            }
            (_, Some(SpirvType::Struct(_) | SpirvType::Named(_))) => {
                parts.extend(ir.as_struct(ty).iter().flat_map(|body| &body.members).map(|member| member.ty));
                Shape::Plain
            }
            (_, Some(SpirvType::Generic { instruction, .. })) => {
                parts.extend(
                    instruction
                        .operands
                        .iter()
                        .filter_map(|operand| if let Operand::Type(ty) = operand { Some(ty) } else { None }),
                );
                Shape::Plain
            }
        }
    }
}

/// The encoding operand of `OpTypeFloat`, which the IEEE formats lack.
pub fn float_encoding(kind: FloatKind) -> Option<FPEncoding> {
    match kind {
        FloatKind::BF16 => Some(FPEncoding::BFloat16KHR),
        FloatKind::F8E4M3FN => Some(FPEncoding::Float8E4M3EXT),
        FloatKind::F8E5M2 => Some(FPEncoding::Float8E5M2EXT),
        _ => None,
    }
}
