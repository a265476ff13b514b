//! What a type requires, which depends on its parts and on the storage class that holds them.

use std::hash::Hash;

use hashbrown::HashSet;
use spiracle_grammar::{Capability as C, Dim, FPEncoding, ImageFormat, StorageClass};

use crate::Requirement;

/// A type without its parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Int {
        width: u32,
    },
    Float {
        width: u32,
        encoding: Option<FPEncoding>,
    },
    Vector {
        length: u32,
    },
    Matrix,
    RuntimeArray,
    Pointer(StorageClass),
    Image(Image),
    CooperativeMatrix,
    Tensor,
    /// A type that needs only what its parts need, such as a struct or `bool`.
    Plain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Image {
    pub dim: Dim,
    pub is_arrayed: bool,
    pub is_multisampled: bool,
    /// Known to be used without a sampler.
    pub is_storage: bool,
    pub format: ImageFormat,
}

/// A layer's own types, as these rules see them.
pub trait TypeTable {
    type Type: Copy + Eq + Hash;

    /// Returns the shape of `ty` and appends its parts, in order.
    fn shape(&self, ty: Self::Type, parts: &mut Vec<Self::Type>) -> Shape;
}

/// Visits each pair of a type and a storage class once, so that recursive structs end.
pub struct TypeWalk<T> {
    visited: HashSet<(T, Option<StorageClass>)>,
}

impl<T> Default for TypeWalk<T> {
    fn default() -> Self {
        Self { visited: HashSet::new() }
    }
}

impl<T: Copy + Eq + Hash> TypeWalk<T> {
    /// Reports what `ty` needs when `storage` holds it (`None` for a value), except for the parts
    /// that this walk has reported before.
    pub fn require(
        &mut self,
        table: &impl TypeTable<Type = T>,
        ty: T,
        storage: Option<StorageClass>,
        report: &mut dyn FnMut(Requirement),
    ) {
        if self.visited.contains(&(ty, storage)) {
            return;
        }
        let (mut pending, mut parts) = (vec![(ty, storage)], Vec::new());
        while let Some((ty, storage)) = pending.pop() {
            if !self.visited.insert((ty, storage)) {
                continue;
            }
            let shape = table.shape(ty, &mut parts);
            shape.require(storage, report);
            if let [element] = parts[..] {
                require_for_element(shape, table.shape(element, &mut Vec::new()), report);
            }
            let inner = match shape {
                Shape::Pointer(class) => Some(class),
                Shape::Image(_) | Shape::CooperativeMatrix | Shape::Tensor => None,
                _ => storage,
            };
            pending.extend(parts.drain(..).rev().map(|part| (part, inner)));
        }
    }
}

impl Shape {
    /// Reports what this shape needs, apart from its parts.
    pub fn require(self, storage: Option<StorageClass>, report: &mut dyn FnMut(Requirement)) {
        let capabilities: &[C] = match self {
            Self::Int { width } => storage_only(width, storage).unwrap_or(match width {
                4 => &[C::Int4TypeINTEL, C::ArbitraryPrecisionIntegersALTERA],
                8 => &[C::Int8],
                16 => &[C::Int16],
                32 => &[],
                64 => &[C::Int64],
                _ => &[C::ArbitraryPrecisionIntegersALTERA],
            }),
            Self::Float { width, encoding: Some(encoding) } => {
                report(Requirement::of_value(encoding));
                storage_only(width, storage).unwrap_or(&[])
            }
            Self::Float { width, encoding: None } => storage_only(width, storage).unwrap_or(match width {
                16 if storage.is_some() => &[C::Float16Buffer, C::Float16],
                16 => &[C::Float16],
                64 => &[C::Float64],
                _ => &[],
            }),
            Self::Vector { length: 2..=4 } | Self::Plain => &[],
            Self::Vector { length: 8 | 16 } => &[C::Vector16, C::LongVectorEXT],
            Self::Vector { .. } => &[C::LongVectorEXT, C::VectorAnyINTEL],
            Self::Matrix => &[C::Matrix],
            Self::RuntimeArray => &[C::Shader],
            Self::CooperativeMatrix => &[C::CooperativeMatrixKHR],
            Self::Tensor => &[C::TensorsARM],
            Self::Pointer(class) => return report(Requirement::of_value(class)),
            Self::Image(image) => return image.require(report),
        };
        if !capabilities.is_empty() {
            report(Requirement::any_of(capabilities));
        }
    }
}

impl Image {
    fn require(self, report: &mut dyn FnMut(Requirement)) {
        report(Requirement::of_value(self.dim));
        report(Requirement::of_value(self.format));
        let is_storage = self.is_storage && self.dim != Dim::SubpassData && self.dim != Dim::TileImageDataEXT;
        let is_cube_array = self.dim == Dim::Cube && self.is_arrayed;
        let extras: [(bool, &[C]); 7] = [
            (is_storage && self.dim == Dim::Dim1D, &[C::Image1D]),
            (is_storage && self.dim == Dim::Rect, &[C::ImageRect]),
            (is_storage && self.dim == Dim::Buffer, &[C::ImageBuffer]),
            (is_storage && is_cube_array, &[C::ImageCubeArray]),
            (!is_storage && is_cube_array, &[C::SampledCubeArray]),
            (is_storage && self.is_multisampled, &[C::StorageImageMultisample]),
            (is_storage && self.is_multisampled && self.is_arrayed, &[C::ImageMSArray]),
        ];
        extras.into_iter().filter(|row| row.0).for_each(|row| report(Requirement::any_of(row.1)));
    }
}

/// An interface may hold narrow scalars that the module only loads, stores and converts.
fn storage_only(width: u32, storage: Option<StorageClass>) -> Option<&'static [C]> {
    use StorageClass as S;
    Some(match (width, storage?) {
        (8, S::StorageBuffer | S::PhysicalStorageBuffer) => &[C::StorageBuffer8BitAccess],
        (8, S::Uniform) => &[C::UniformAndStorageBuffer8BitAccess],
        (8, S::PushConstant) => &[C::StoragePushConstant8],
        (16, S::StorageBuffer | S::PhysicalStorageBuffer) => &[C::StorageBuffer16BitAccess],
        (16, S::Uniform) => &[C::UniformAndStorageBuffer16BitAccess],
        (16, S::PushConstant) => &[C::StoragePushConstant16],
        (16, S::Input | S::Output) => &[C::StorageInputOutput16],
        _ => return None,
    })
}

/// Some pairs of a container and an element have a capability of their own.
fn require_for_element(container: Shape, element: Shape, report: &mut dyn FnMut(Requirement)) {
    report(Requirement::any_of(match (container, element) {
        (Shape::CooperativeMatrix, Shape::Float { width: 16, encoding: Some(_) }) => {
            &[C::BFloat16CooperativeMatrixKHR]
        }
        (Shape::CooperativeMatrix, Shape::Float { width: 8, .. }) => &[C::Float8CooperativeMatrixEXT],
        (Shape::CooperativeMatrix, Shape::Int { width: 4 }) => &[C::Int4CooperativeMatrixINTEL],
        (Shape::Image(_), Shape::Int { width: 64 }) => &[C::Int64ImageEXT],
        _ => return,
    }));
}
