//! The dialect's types, and the questions that verifiers and passes ask about them.

mod parse;
mod print;
mod requirements;

use spiracle_grammar::{CooperativeMatrixUse, Decoration, Dim, ImageFormat, Scope, StorageClass};
use spiracle_ir::{Attr, DYNAMIC, FloatKind, Ir, Name, Op, Type, TypeData, Value};

pub(crate) use parse::parse;
pub use requirements::{Types, float_encoding, push_parts, requirements};

use crate::generic::Instruction;
use crate::{Code, key};

#[derive(Clone, Debug, PartialEq, Hash)]
pub enum SpirvType {
    /// A stride of zero is none.
    Array {
        element: Type,
        length: u32,
        stride: u32,
    },
    RuntimeArray {
        element: Type,
        stride: u32,
    },
    Pointer {
        pointee: Type,
        storage: StorageClass,
    },
    Image(Image),
    SampledImage(Type),
    /// MLIR 22 lacks these two, so import gives their `Generic` forms.
    Sampler,
    NamedBarrier,
    Struct(Struct),
    /// A struct with an identity. Its [`Ir::type_body`] is a `Struct`, which may point back to it.
    Named(Name),
    Matrix {
        column: Type,
        columns: u32,
    },
    CooperativeMatrix {
        shape: [i64; 2],
        element: Type,
        scope: Scope,
        usage: CooperativeMatrixUse,
    },
    /// An unranked tensor has an empty shape.
    Tensor {
        shape: Box<[i64]>,
        element: Type,
    },
    /// Any type instruction, which MLIR lacks. Types that differ only in `identity` stay apart.
    Generic {
        instruction: Instruction,
        decorations: Box<[Decorated]>,
        identity: u32,
    },
}

/// The fields are the operands of `OpTypeImage`.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub struct Image {
    pub element: Type,
    pub dim: Dim,
    pub depth: u32,
    pub is_arrayed: bool,
    pub is_multisampled: bool,
    pub sampled: u32,
    pub format: ImageFormat,
}

impl Image {
    pub const NEEDS_SAMPLER: u32 = 1;
    pub const NO_SAMPLER: u32 = 2;
}

#[derive(Clone, Copy, Debug)]
pub struct Matrix {
    pub rows: u32,
    pub columns: u32,
    pub scalar: Type,
}

#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub struct Struct {
    pub members: Box<[Member]>,
    pub decorations: Box<[Decorated]>,
}

/// Either every member of a struct has an offset, or none has.
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Member {
    pub ty: Type,
    pub offset: Option<u32>,
    pub decorations: Box<[Decorated]>,
}

/// A decoration in a type, with its operands as [`crate::decorations`] describes them.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub struct Decorated {
    pub decoration: Decoration,
    pub value: Attr,
}

impl Struct {
    pub fn has(&self, decoration: Decoration) -> bool {
        self.decorations.iter().any(|decorated| decorated.decoration == decoration)
    }
}

/// What the SPIR-V dialect adds to an [`Ir`].
pub trait Spirv {
    fn code(&self, op: Op) -> Code;
    fn spirv_type(&self, ty: Type) -> Option<&SpirvType>;
    fn pointer_type(&mut self, pointee: Type, storage: StorageClass) -> Type;
    fn as_pointer(&self, ty: Type) -> Option<(Type, StorageClass)>;
    fn pointee(&self, ty: Type) -> Option<Type>;
    /// The body of a struct, named or not.
    fn as_struct(&self, ty: Type) -> Option<&Struct>;
    /// An image, or the image of a sampled image.
    fn as_image(&self, ty: Type) -> Option<Image>;
    fn as_matrix(&self, ty: Type) -> Option<Matrix>;
    /// The component count and type of a vector. Anything else is its own one component.
    fn components(&self, ty: Type) -> (u32, Type);
    fn is_scalar(&self, ty: Type) -> bool;
    fn is_composite(&self, ty: Type) -> bool;
    /// How many parts a composite has, where its type says.
    fn part_count(&self, ty: Type) -> Option<u32>;
    /// The type of a composite's part. Only a struct's index is checked.
    fn part_type(&self, ty: Type, index: u32) -> Option<Type>;
    /// The attribute of the `spirv.Constant` that defines `value`.
    fn constant(&self, value: Value) -> Option<Attr>;
    /// The `type` attribute of a module-level op, or the type of a specialization constant's default.
    fn symbol_type(&self, op: Op) -> Option<Type>;
}

impl Spirv for Ir {
    #[inline]
    fn code(&self, op: Op) -> Code {
        Code::of(self.def(op))
    }

    #[inline]
    fn spirv_type(&self, ty: Type) -> Option<&SpirvType> {
        self.dialect_type(ty)
    }

    fn pointer_type(&mut self, pointee: Type, storage: StorageClass) -> Type {
        self.make_dialect_type(SpirvType::Pointer { pointee, storage })
    }

    #[inline]
    fn as_pointer(&self, ty: Type) -> Option<(Type, StorageClass)> {
        let SpirvType::Pointer { pointee, storage } = *self.spirv_type(ty)? else { return None };
        Some((pointee, storage))
    }

    #[inline]
    fn pointee(&self, ty: Type) -> Option<Type> {
        Some(self.as_pointer(ty)?.0)
    }

    fn as_struct(&self, ty: Type) -> Option<&Struct> {
        match self.spirv_type(ty)? {
            SpirvType::Struct(body) => Some(body),
            SpirvType::Named(_) => self.as_struct(self.type_body(ty)?),
            _ => None,
        }
    }

    fn as_image(&self, ty: Type) -> Option<Image> {
        match *self.spirv_type(ty)? {
            SpirvType::Image(image) => Some(image),
            SpirvType::SampledImage(image) => self.as_image(image),
            _ => None,
        }
    }

    fn as_matrix(&self, ty: Type) -> Option<Matrix> {
        let SpirvType::Matrix { column, columns } = *self.spirv_type(ty)? else { return None };
        let (rows, scalar) = self.components(column);
        Some(Matrix { rows, columns, scalar })
    }

    #[inline]
    fn components(&self, ty: Type) -> (u32, Type) {
        self.as_vector(ty).unwrap_or((1, ty))
    }

    #[inline]
    fn is_scalar(&self, ty: Type) -> bool {
        use FloatKind::{BF16, F16, F32, F64};
        ty == Type::I1
            || matches!(
                self.type_data(ty),
                TypeData::Int { width: 8 | 16 | 32 | 64, .. } | TypeData::Float(F16 | BF16 | F32 | F64)
            )
    }

    #[inline]
    fn is_composite(&self, ty: Type) -> bool {
        use SpirvType::{Generic, Image, NamedBarrier, Pointer, SampledImage, Sampler};
        match self.as_vector(ty) {
            Some((length, element)) => matches!(length, 2..=4 | 8 | 16) && self.is_scalar(element),
            None => self.spirv_type(ty).is_some_and(|data| {
                !matches!(
                    data,
                    Pointer { .. } | Image(_) | SampledImage(_) | Sampler | NamedBarrier | Generic { .. }
                )
            }),
        }
    }

    #[inline]
    fn part_count(&self, ty: Type) -> Option<u32> {
        match self.spirv_type(ty) {
            None => Some(self.as_vector(ty)?.0),
            Some(&(SpirvType::Array { length: count, .. } | SpirvType::Matrix { columns: count, .. })) => {
                Some(count)
            }
            Some(SpirvType::Tensor { shape, .. }) if shape.is_empty() || shape.contains(&DYNAMIC) => None,
            Some(SpirvType::Tensor { .. }) => self.element_count(ty)?.try_into().ok(),
            Some(_) => Some(self.as_struct(ty)?.members.len() as u32),
        }
    }

    #[inline]
    fn part_type(&self, ty: Type, index: u32) -> Option<Type> {
        use SpirvType::{Array, CooperativeMatrix, Matrix, RuntimeArray, Tensor};
        match self.spirv_type(ty) {
            None => Some(self.as_vector(ty)?.1),
            Some(
                &(Array { element, .. }
                | RuntimeArray { element, .. }
                | Matrix { column: element, .. }
                | CooperativeMatrix { element, .. }
                | Tensor { element, .. }),
            ) => Some(element),
            Some(_) => Some(self.as_struct(ty)?.members.get(index as usize)?.ty),
        }
    }

    #[inline]
    fn constant(&self, value: Value) -> Option<Attr> {
        let op = self
            .defining_op(value)
            .filter(|&op| self.code(op) == Code::Core(spiracle_grammar::Op::Constant))?;
        self.attr(op, key::VALUE)
    }

    fn symbol_type(&self, op: Op) -> Option<Type> {
        match self.attr(op, key::TYPE) {
            Some(ty) => self.as_type(ty),
            None => self.attr_type(self.attr(op, key::DEFAULT_VALUE)?),
        }
    }
}
