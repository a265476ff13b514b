//! Types: the builtin ones, and a door for a dialect's own.

use std::any::Any;

use cranelift_entity::entity_impl;

use crate::intern::{Internable, compare_as_internable};
use crate::print::Printer;
use crate::{Attr, FloatKind, Ir};

/// An interned type.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Type(u32);
entity_impl!(Type, "type");

/// The extent of a dimension written `?`.
pub const DYNAMIC: i64 = i64::MIN;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Signedness {
    Signless,
    Signed,
    Unsigned,
}

#[derive(Debug, PartialEq, Hash)]
pub enum TypeData {
    Int {
        width: u32,
        signedness: Signedness,
    },
    Float(FloatKind),
    Index,
    None,
    /// `scalable` has a bit for each dimension written in brackets.
    Vector {
        shape: Box<[i64]>,
        scalable: u64,
        element: Type,
    },
    /// An unranked tensor has no shape.
    Tensor {
        shape: Option<Box<[i64]>>,
        element: Type,
        encoding: Option<Attr>,
    },
    /// `attributes` are the layout and the memory space, where they are given.
    MemRef {
        shape: Option<Box<[i64]>>,
        element: Type,
        attributes: Box<[Attr]>,
    },
    Complex(Type),
    Tuple(Box<[Type]>),
    Function {
        inputs: Box<[Type]>,
        results: Box<[Type]>,
    },
    Dialect(Box<dyn DialectType>),
    /// The text of a type from a dialect that is not known here.
    Opaque(Box<str>),
}

pub trait DialectType: Internable {
    /// Prints the type, from its `!` on.
    fn print(&self, this: Type, printer: &mut Printer<'_>);

    /// The shape and element type, if a dense constant can have this type.
    fn shaped(&self) -> Option<(&[i64], Type)> {
        None
    }
}
compare_as_internable!(DialectType);

impl Type {
    pub const I1: Self = Self(0);
    pub const I8: Self = Self(1);
    pub const I16: Self = Self(2);
    pub const I32: Self = Self(3);
    pub const I64: Self = Self(4);
    pub const F16: Self = Self(5);
    pub const BF16: Self = Self(6);
    pub const F32: Self = Self(7);
    pub const F64: Self = Self(8);
    pub const INDEX: Self = Self(9);
    pub const NONE: Self = Self(10);
}

impl Ir {
    /// In the order of the constants of [`Type`].
    pub(crate) fn intern_common_types(&mut self) {
        let ints = [1, 8, 16, 32, 64].map(|width| TypeData::Int { width, signedness: Signedness::Signless });
        let floats = [FloatKind::F16, FloatKind::BF16, FloatKind::F32, FloatKind::F64].map(TypeData::Float);
        for data in ints.into_iter().chain(floats).chain([TypeData::Index, TypeData::None]) {
            self.make_type(data);
        }
    }

    pub fn make_type(&mut self, data: TypeData) -> Type {
        self.context.types.intern(data)
    }

    pub fn make_dialect_type<T: DialectType>(&mut self, data: T) -> Type {
        // Looked up before it is boxed, since most types exist already.
        let is_match = |other: &TypeData| matches!(other, TypeData::Dialect(other) if data.equals(&**other));
        let found = self.context.types.find(data.hash_code(), is_match);
        found.unwrap_or_else(|hash| self.context.types.insert(hash, TypeData::Dialect(Box::new(data)).into()))
    }

    pub fn int_type(&mut self, width: u32, signedness: Signedness) -> Type {
        self.make_type(TypeData::Int { width, signedness })
    }

    pub fn vector_type(&mut self, length: u32, element: Type) -> Type {
        self.make_type(TypeData::Vector { shape: [length.into()].into(), scalable: 0, element })
    }

    /// A vector or tensor like `shaped` with another element type. For any other type, that element itself.
    pub(crate) fn with_element(&mut self, shaped: Type, element: Type) -> Type {
        let data = match *self.type_data(shaped) {
            TypeData::Vector { ref shape, scalable, .. } => {
                TypeData::Vector { shape: shape.clone(), scalable, element }
            }
            TypeData::Tensor { ref shape, encoding, .. } => {
                TypeData::Tensor { shape: shape.clone(), element, encoding }
            }
            _ => return element,
        };
        self.make_type(data)
    }

    pub fn function_type(&mut self, inputs: &[Type], results: &[Type]) -> Type {
        self.make_type(TypeData::Function { inputs: inputs.into(), results: results.into() })
    }

    #[inline]
    pub fn type_data(&self, ty: Type) -> &TypeData {
        &self.context.types[ty]
    }

    #[inline]
    pub fn dialect_type<T: DialectType>(&self, ty: Type) -> Option<&T> {
        let TypeData::Dialect(data) = self.type_data(ty) else { return None };
        (&**data as &dyn Any).downcast_ref()
    }

    /// Gives a named type its body, which may mention the named type itself.
    pub fn set_type_body(&mut self, named: Type, body: Type) {
        self.context.type_bodies.insert(named, body);
    }

    pub fn type_body(&self, named: Type) -> Option<Type> {
        self.context.type_bodies.get(&named).copied()
    }

    #[inline]
    pub fn as_int(&self, ty: Type) -> Option<(u32, Signedness)> {
        let TypeData::Int { width, signedness } = *self.type_data(ty) else { return None };
        Some((width, signedness))
    }

    #[inline]
    pub fn as_float(&self, ty: Type) -> Option<FloatKind> {
        let TypeData::Float(kind) = *self.type_data(ty) else { return None };
        Some(kind)
    }

    /// The length and element type of a vector with one fixed dimension.
    #[inline]
    pub fn as_vector(&self, ty: Type) -> Option<(u32, Type)> {
        let TypeData::Vector { shape, scalable: 0, element } = self.type_data(ty) else { return None };
        let [length] = **shape else { return None };
        Some((length.try_into().ok()?, *element))
    }

    /// The inputs and results of a function type.
    pub fn as_function(&self, ty: Type) -> Option<(&[Type], &[Type])> {
        let TypeData::Function { inputs, results } = self.type_data(ty) else { return None };
        Some((inputs, results))
    }

    /// The shape and element type of a ranked container.
    #[inline]
    pub fn as_shaped(&self, ty: Type) -> Option<(&[i64], Type)> {
        match self.type_data(ty) {
            TypeData::Vector { shape, element, .. }
            | TypeData::Tensor { shape: Some(shape), element, .. }
            | TypeData::MemRef { shape: Some(shape), element, .. } => Some((shape, *element)),
            TypeData::Dialect(data) => data.shaped(),
            _ => None,
        }
    }

    /// The element type of a shaped type, and any other type itself.
    #[inline]
    pub fn element_or_self(&self, ty: Type) -> Type {
        self.as_shaped(ty).map_or(ty, |(_, element)| element)
    }

    /// How many elements a shaped type has, if that is static and fits.
    pub fn element_count(&self, ty: Type) -> Option<u64> {
        self.as_shaped(ty)?
            .0
            .iter()
            .try_fold(1u64, |count, &extent| count.checked_mul(extent.try_into().ok()?))
    }

    /// The width of an integer, index or float.
    pub fn bit_width(&self, ty: Type) -> Option<u32> {
        match *self.type_data(ty) {
            TypeData::Int { width, .. } => Some(width),
            TypeData::Float(kind) => Some(kind.width()),
            TypeData::Index => Some(64),
            _ => None,
        }
    }
}
