//! Buffer layout: the alignments that Vulkan asks for, and the sizes that offsets and strides give.
//!
//! [`Rules`] is all that is needed to lay a type out. [`Layout`] measures the types of a module that
//! already has its offsets, once for each type.

use spiracle_binary::Id;
use spiracle_grammar::{Decoration as D, Op};

use crate::{ByType, Holds, Model, Ty};

/// The alignment of a `vec4`, which the extended rules round up to and a vector may not straddle.
pub const ROW: u64 = 16;

/// The alignments of Vulkan's "Offset and Stride Assignment".
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rules {
    Scalar,
    /// std430.
    Base,
    /// std140.
    Extended,
}

/// A size and an alignment in bytes. The size has no padding at its end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Measure {
    pub size: u64,
    pub alignment: u64,
}

impl Measure {
    /// A struct with no members yet.
    pub const EMPTY: Self = Self { size: 0, alignment: 1 };

    /// The least distance between two of these, if it fits the type.
    pub fn stride(self) -> Option<u64> {
        self.size.checked_next_multiple_of(self.alignment)
    }

    /// Adds a member at the end of a struct, and returns its offset.
    pub fn append(&mut self, member: Self) -> Option<u64> {
        let offset = self.size.checked_next_multiple_of(member.alignment)?;
        self.size = offset.checked_add(member.size)?;
        self.alignment = self.alignment.max(member.alignment);
        Some(offset)
    }
}

impl Rules {
    /// A vector of `length` scalars of `scalar_bytes` each. A scalar has the length 1.
    pub fn vector(self, scalar_bytes: u64, length: u32) -> Measure {
        let aligned_length = if self == Self::Scalar { 1 } else { length.clamp(1, 4).next_power_of_two() };
        Measure {
            size: scalar_bytes * u64::from(length),
            alignment: scalar_bytes * u64::from(aligned_length),
        }
    }

    /// The alignment of an array, a struct or a matrix whose strictest part has `alignment`.
    fn aggregate_alignment(self, alignment: u64) -> u64 {
        if self == Self::Extended { alignment.next_multiple_of(ROW) } else { alignment }
    }
}

/// What a member says of the matrices in it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Matrices {
    /// Zero if it is not given.
    pub stride: u64,
    pub is_row_major: bool,
}

/// How a device lays out the descriptors in a heap, where that is known.
#[derive(Clone, Copy, Debug, Default)]
pub struct Descriptors {
    pub sampler: Option<Measure>,
    pub image: Option<Measure>,
    pub tensor: Option<Measure>,
    /// Acceleration structures too.
    pub buffer: Option<Measure>,
}

/// The types of a module under one set of rules.
pub struct Layout<'m> {
    model: &'m Model<'m>,
    pub rules: Rules,
    descriptors: Descriptors,
    /// Of a struct, its measure. Of an array, the offset of its last innermost element, as `size`.
    measures: ByType<Measure>,
}

impl<'m> Layout<'m> {
    pub fn new(model: &'m Model<'m>, rules: Rules, descriptors: Descriptors) -> Self {
        let mut layout = Self { model, rules, descriptors, measures: ByType::default() };
        for ty in model.types() {
            let measure = layout.summarize(ty);
            layout.measures.push(measure);
        }
        layout
    }

    /// An array's stride. The inner `None` is a value that is known only after specialization.
    pub fn stride(&self, array: Ty<'_>) -> Option<Option<u64>> {
        self.number(array, None, D::ArrayStride, D::ArrayStrideIdEXT)
    }

    /// A member's offset. The inner `None` is a value that is known only after specialization.
    pub fn offset(&self, structure: Ty<'_>, member: usize) -> Option<Option<u64>> {
        self.number(structure, Some(member as u32), D::Offset, D::OffsetIdEXT)
    }

    pub fn matrices(&self, structure: Ty<'_>, member: usize) -> Matrices {
        let value = |kind| self.model.decorations.member_value(structure.id, member, kind);
        if structure.part(member).without_arrays().op != Op::TypeMatrix {
            return Matrices::default();
        }
        Matrices {
            stride: value(D::MatrixStride).unwrap_or(0).into(),
            is_row_major: value(D::RowMajor).is_some(),
        }
    }

    /// An array of unknown length has the size 0.
    pub fn measure(&self, ty: Ty<'_>, matrices: Matrices) -> Measure {
        let item = ty.without_arrays();
        let vector = |length| self.rules.vector(item.component().largest_scalar.max(1).into(), length);
        let mut measure = match item.op {
            Op::TypeStruct => self.measures.get(item),
            Op::TypeMatrix if matrices.is_row_major => {
                let row = vector(item.length);
                let last_row = matrices.stride * u64::from(item.element().length.saturating_sub(1));
                Measure { size: last_row.saturating_add(row.size), ..row }
            }
            Op::TypeMatrix => {
                Measure { size: matrices.stride * u64::from(item.length), ..vector(item.element().length) }
            }
            _ if item.holds.any(Holds::DESCRIPTOR) => self.descriptor(item),
            _ => vector(if item.is_vector() { item.length } else { 1 }),
        };
        if ty.is_array() {
            measure.size =
                if ty.length == 0 { 0 } else { measure.size.saturating_add(self.measures.get(ty).size) };
        }
        if ty.is_array() || ty.is_struct() || ty.op == Op::TypeMatrix {
            measure.alignment = self.rules.aggregate_alignment(measure.alignment);
        }
        measure
    }

    /// A decoration that is a literal or, in its other form, the id of a constant.
    fn number(&self, ty: Ty<'_>, member: Option<u32>, literal: D, id: D) -> Option<Option<u64>> {
        let find = |kind| self.model.decorations.find(ty.id, member, kind);
        let of_literal = find(literal).map(|row| Some(row.value::<u32>().into()));
        of_literal.or_else(|| find(id).map(|row| self.constant(row.value())))
    }

    fn constant(&self, id: Id) -> Option<u64> {
        match self.model.defined_by(id, Op::ConstantSizeOfEXT) {
            Some(size_of) => {
                Some(self.descriptor(self.model.ty(size_of.input(0))).size).filter(|&size| size != 0)
            }
            None => self.model.constant(id),
        }
    }

    fn summarize(&self, ty: Ty<'_>) -> Measure {
        if ty.is_array() {
            let inner = if ty.element().is_array() { self.measures.get(ty.element()).size } else { 0 };
            let own =
                self.stride(ty).flatten().unwrap_or(0).saturating_mul(ty.length.saturating_sub(1).into());
            return Measure { size: own.saturating_add(inner), alignment: 1 };
        }
        ty.members().enumerate().fold(Measure::EMPTY, |whole, (number, member)| {
            let own = self.measure(member, self.matrices(ty, number));
            let end = self.offset(ty, number).flatten().unwrap_or(0).saturating_add(own.size);
            Measure { size: whole.size.max(end), alignment: whole.alignment.max(own.alignment) }
        })
    }

    fn descriptor(&self, ty: Ty<'_>) -> Measure {
        let given = match ty.op {
            Op::TypeSampler => self.descriptors.sampler,
            Op::TypeImage | Op::TypeSampledImage => self.descriptors.image,
            Op::TypeTensorARM => self.descriptors.tensor,
            _ => self.descriptors.buffer,
        };
        let handle = if ty.holds.any(Holds::TEXTURE) { u64::from(self.model.handle_width / 8) } else { 0 };
        given.filter(|_| handle == 0).unwrap_or(Measure { size: handle, alignment: handle.max(1) })
    }
}
