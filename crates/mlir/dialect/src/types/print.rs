//! Writes the dialect's types.

use spiracle_ir::print::Printer;
use spiracle_ir::{Attr, DialectType, Type};

use super::{Decorated, Member, Spirv, SpirvType, Struct};
use crate::enums;

impl DialectType for SpirvType {
    fn print(&self, this: Type, printer: &mut Printer<'_>) {
        printer.text("!spirv.");
        match *self {
            Self::Array { element, length, stride } => {
                print_stride(printer.text("array<").integer(length).text(" x ").ty(element), stride)
            }
            Self::RuntimeArray { element, stride } => {
                print_stride(printer.text("rtarray<").ty(element), stride)
            }
            Self::Pointer { pointee, storage } => {
                printer.text("ptr<").ty(pointee).text(", ").enumerant(enums::STORAGE_CLASS, storage);
            }
            Self::Image(image) => {
                let operands = [
                    (enums::DIM, image.dim.0),
                    (enums::IMAGE_DEPTH, image.depth),
                    (enums::IMAGE_ARRAYED, image.is_arrayed.into()),
                    (enums::IMAGE_SAMPLING, image.is_multisampled.into()),
                    (enums::IMAGE_SAMPLER_USE, image.sampled),
                    (enums::IMAGE_FORMAT, image.format.0),
                ];
                printer.text("image<").ty(image.element).text(", ");
                printer.list(operands, |printer, (enumeration, value)| printer.enumerant(enumeration, value));
            }
            Self::SampledImage(image) => _ = printer.text("sampled_image<").ty(image),
            Self::Sampler | Self::NamedBarrier => {
                printer.text(if *self == Self::Sampler { "sampler" } else { "named_barrier" });
                return;
            }
            Self::Struct(ref body) => print_body(printer.text("struct<"), body),
            Self::Named(name) => {
                printer.text("struct<").name(name);
                if let Some(body) = printer.ir.as_struct(this).filter(|_| !printer.open_types.contains(&this))
                {
                    printer.open_types.push(this);
                    print_body(printer.text(", "), body);
                    printer.open_types.pop();
                }
            }
            Self::Matrix { column, columns } => {
                printer.text("matrix<").integer(columns).text(" x ").ty(column);
            }
            Self::CooperativeMatrix { shape, element, scope, usage } => {
                printer.text("coopmatrix<").dimensions(Some(&shape)).ty(element);
                printer
                    .text(", ")
                    .enumerant(enums::SCOPE, scope)
                    .text(", ")
                    .enumerant(enums::MATRIX_USE, usage);
            }
            Self::Tensor { ref shape, element } => {
                printer
                    .text("arm.tensor<")
                    .dimensions(Some(&shape[..]).filter(|shape| !shape.is_empty()))
                    .ty(element);
            }
            Self::Generic { ref instruction, ref decorations, identity } => {
                instruction.print_with(printer.text("op<"), &[]);
                if identity != 0 {
                    printer.text(" distinct ").integer(identity);
                }
                print_trailing(printer, decorations);
            }
        }
        printer.text(">");
    }

    fn shaped(&self) -> Option<(&[i64], Type)> {
        match self {
            Self::CooperativeMatrix { shape, element, .. } => Some((shape, *element)),
            Self::Tensor { shape, element } if !shape.is_empty() => Some((shape, *element)),
            _ => None,
        }
    }
}

fn print_stride(printer: &mut Printer<'_>, stride: u32) {
    if stride != 0 {
        printer.text(", stride=").integer(stride);
    }
}

fn print_body(printer: &mut Printer<'_>, body: &Struct) {
    printer.text("(").list(&body.members, print_member).text(")");
    print_trailing(printer, &body.decorations);
}

fn print_trailing(printer: &mut Printer<'_>, decorations: &[Decorated]) {
    for decorated in decorations {
        print_decorated(printer.text(", "), decorated);
    }
}

fn print_member<'p, 'a>(printer: &'p mut Printer<'a>, member: &Member) -> &'p mut Printer<'a> {
    printer.ty(member.ty);
    match (member.offset, member.decorations.is_empty()) {
        (None, true) => return printer,
        (None, false) => printer.text(" ["),
        (Some(offset), is_last) => printer.text(" [").integer(offset).text(if is_last { "" } else { ", " }),
    };
    printer.list(&member.decorations, print_decorated).text("]")
}

fn print_decorated<'p, 'a>(printer: &'p mut Printer<'a>, decorated: &Decorated) -> &'p mut Printer<'a> {
    printer.enumerant(enums::DECORATION, decorated.decoration);
    if decorated.value == Attr::UNIT { printer } else { printer.text("=").untyped_attribute(decorated.value) }
}
