//! Describes types. Each struct is described once, so a shared or recursive one costs no more than another.

use std::cell::OnceCell;

use spiracle_binary::Id;
use spiracle_grammar::{BuiltIn, Decoration, Dim, Enumerant, ImageFormat, Op};
use spiracle_model::layout::{Descriptors, Layout, Matrices, Rules};
use spiracle_model::{ByType, DebugNames, Model, Ty, want};
use spiracle_support::{HashMap, limits};

use crate::constants::Defaults;
use crate::report::{Array, Base, Count, Image, Member, Struct, Type};

/// An enumerant's name in the specification.
pub fn spelled(value: impl Enumerant) -> &'static str {
    value.entry().map_or("Unknown", |entry| entry.name())
}

pub struct Types<'m> {
    pub model: &'m Model<'m>,
    pub names: &'m DebugNames<'m>,
    layout: Layout<'m>,
    defaults: OnceCell<Defaults>,
    structs: Vec<Id>,
    indices: HashMap<Id, usize>,
}

impl<'m> Types<'m> {
    pub fn new(model: &'m Model<'m>, names: &'m DebugNames<'m>) -> Self {
        // Sizes follow from offsets and strides, and are the same under any rules.
        let layout = Layout::new(model, Rules::Scalar, Descriptors::default());
        Self {
            model,
            names,
            layout,
            defaults: OnceCell::new(),
            structs: Vec::new(),
            indices: HashMap::default(),
        }
    }

    /// The value of an integer constant, or its default.
    pub fn count(&self, constant: Id) -> Count {
        let computed = || self.defaults.get_or_init(|| Defaults::new(self.model)).count(self.model, constant);
        Count {
            value: self.model.default_value(constant).or_else(computed),
            is_specialized: self.model.constant(constant).is_none(),
            specialization_id: self.model.decorations.value(constant, Decoration::SpecId),
        }
    }

    pub fn describe(&mut self, ty: Ty<'_>) -> Type {
        self.describe_at(ty, 0)
    }

    /// Arrays and pointers past the limit of nesting are left opaque.
    fn describe_at(&mut self, mut ty: Ty<'_>, depth: usize) -> Type {
        let mut arrays = Vec::new();
        while ty.is_array() && depth + arrays.len() < limits::NESTING {
            arrays.push(Array { length: self.length(ty), stride: self.layout.stride(ty).flatten() });
            ty = ty.element();
        }
        let (item, components, columns) = match ty.op {
            Op::TypeMatrix => (ty.component(), ty.element().length, ty.length),
            _ if ty.is_vector() => (ty.component(), ty.length, 1),
            _ => (ty, 1, 1),
        };
        Type { base: self.base(item, depth + arrays.len()), components, columns, arrays }
    }

    fn length(&self, array: Ty<'_>) -> Count {
        match array.op {
            Op::TypeArray => self.count(array.input(1)),
            _ => Count { value: None, is_specialized: false, specialization_id: None },
        }
    }

    fn base(&mut self, ty: Ty<'_>, depth: usize) -> Base {
        match ty.op {
            Op::TypeBool => Base::Bool,
            Op::TypeInt => Base::Int { bits: ty.width, is_signed: !ty.is(want::UINT) },
            Op::TypeFloat => Base::Float { bits: ty.width, encoding: ty.encoding.map(spelled) },
            Op::TypeStruct => Base::Struct { index: self.struct_index(ty.id) },
            op if depth >= limits::NESTING => Base::Opaque { opcode: spelled(op) },
            Op::TypeSampledImage => self.base(ty.part(0), depth + 1),
            Op::TypeImage => Base::Image(Image {
                dimension: spelled(ty.input::<Dim>(1)),
                is_depth: ty.input::<u32>(2) == 1,
                is_arrayed: ty.input::<u32>(3) == 1,
                is_multisampled: ty.input::<u32>(4) == 1,
                format: spelled(ty.input::<ImageFormat>(6)),
                texel: Box::new(self.base(ty.part(0), depth + 1)),
            }),
            op => match ty.storage_class() {
                Some(class) => {
                    let pointee = Some(ty.pointee()).filter(|pointee| pointee.exists());
                    let pointee = pointee.map(|pointee| Box::new(self.describe_at(pointee, depth + 1)));
                    Base::Pointer { storage_class: spelled(class), pointee }
                }
                None => Base::Opaque { opcode: spelled(op) },
            },
        }
    }

    fn struct_index(&mut self, id: Id) -> usize {
        *self.indices.entry(id).or_insert_with(|| {
            self.structs.push(id);
            self.structs.len() - 1
        })
    }

    /// The structs that were met, and those that they lead to.
    pub fn into_structs(mut self) -> Vec<Struct> {
        let model = self.model;
        let sizes = ByType::new(model, |sizes, ty| self.struct_size(ty, sizes));
        let mut described = Vec::new();
        while let Some(&id) = self.structs.get(described.len()) {
            let ty = model.ty(id);
            let members = (0..ty.members().len()).map(|member| self.member(ty, member, &sizes)).collect();
            described.push(Struct { name: self.names.get(id, None), size: sizes.get(ty), members });
        }
        described
    }

    fn member(&mut self, owner: Ty<'_>, member: usize, sizes: &ByType<Option<u64>>) -> Member {
        let decorations = &self.model.decorations;
        let value = |kind| decorations.member_value(owner.id, member, kind);
        let offset = self.layout.offset(owner, member).flatten();
        let matrices = self.layout.matrices(owner, member);
        Member {
            name: self.names.get(owner.id, Some(member as u32)),
            ty: self.describe(owner.part(member)),
            offset,
            size: offset.and(self.size(owner.part(member), matrices, sizes)),
            matrix_stride: Some(matrices.stride).filter(|&stride| stride != 0),
            is_row_major: matrices.is_row_major,
            location: value(Decoration::Location),
            built_in: value(Decoration::BuiltIn).map(|built_in| spelled(BuiltIn(built_in))),
        }
    }

    fn struct_size(&self, ty: Ty<'_>, sizes: &ByType<Option<u64>>) -> Option<u64> {
        let offsets: Option<Vec<u64>> =
            (0..ty.members().len()).map(|member| self.layout.offset(ty, member)?).collect();
        let Some((last, offset)) = offsets?.into_iter().enumerate().max_by_key(|&(_, offset)| offset) else {
            return Some(0);
        };
        offset.checked_add(self.size(ty.part(last), self.layout.matrices(ty, last), sizes)?)
    }

    /// Unlike the validator's measure, this counts whole strides, as a host's struct of the same layout would.
    fn size(&self, ty: Ty<'_>, matrices: Matrices, sizes: &ByType<Option<u64>>) -> Option<u64> {
        match ty.op {
            Op::TypeRuntimeArray => Some(0),
            Op::TypeArray => self.layout.stride(ty)??.checked_mul(self.length(ty).value?),
            Op::TypeStruct => sizes.get(ty),
            Op::TypeMatrix if matrices.is_row_major => Some(matrices.stride * u64::from(ty.element().length)),
            _ => Some(self.layout.measure(ty, matrices).size),
        }
    }
}
