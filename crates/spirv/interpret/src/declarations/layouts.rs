//! Where the scalars of a type lie: in registers, one after another, and in memory.
//!
//! Memory follows the offsets and strides that a type declares, and otherwise OpenCL C's rules.

use std::sync::Arc;

use cranelift_entity::entity_impl;
use spiracle_evaluate::{Format, Shape};
use spiracle_grammar::{Decoration, Op, Scope};
use spiracle_ssa::{Footprint, Instruction, Type};
use spiracle_support::Diagnostic;

use super::Declarations;
use crate::{Fallible, OrInvalid, unsupported};

/// A type with its layout. A matrix has one for each way that members store it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Ty(u32);
entity_impl!(Ty);

#[derive(Clone)]
pub struct Layout {
    pub declared: Type,
    pub kind: Kind,
    /// The distance between two of these.
    pub size: u64,
    /// Where the last scalar ends. An array of unknown length has none.
    pub extent: u64,
    alignment: u64,
    pub components: u64,
}

impl Layout {
    fn new(declared: Type, kind: Kind, footprint: Footprint, components: u64) -> Self {
        let Footprint { size, extent, alignment } = footprint;
        // A stated stride may be less than what it steps over, and a variable must still hold it all.
        Self { declared, kind, size: size.max(extent), extent, alignment, components }
    }

    fn footprint(&self) -> Footprint {
        Footprint { size: self.size, extent: self.extent, alignment: self.alignment }
    }
}

#[derive(Clone)]
pub enum Kind {
    Scalar(Format),
    Pointer,
    /// An image, a sampler or an event.
    Handle,
    Sequence(Sequence),
    Struct(Arc<[Member]>),
}

#[derive(Clone, Copy)]
pub struct Sequence {
    pub flavour: Flavour,
    pub element: Ty,
    pub length: Option<u64>,
    pub stride: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flavour {
    Vector,
    Matrix,
    Array,
    /// The share of one lane. Element `e`, counted row by row, is component `e / lanes` of lane `e % lanes`.
    Cooperative {
        rows: u32,
        columns: u32,
    },
}

/// A part of a composite.
#[derive(Clone, Copy)]
pub struct Member {
    pub ty: Ty,
    pub offset: u64,
    pub first_component: u64,
}

/// A scalar in memory.
#[derive(Clone, Copy)]
pub struct Leaf {
    pub offset: u64,
    pub format: Format,
    /// An address that memory holds in 32 bits.
    pub is_narrow_pointer: bool,
}

impl Leaf {
    pub const fn new(offset: u64, format: Format) -> Self {
        Self { offset, format, is_narrow_pointer: false }
    }

    /// 1, 2, 4 or 8.
    #[inline]
    pub fn bytes(self) -> usize {
        self.format.width().div_ceil(8).next_power_of_two() as usize
    }

    /// Its bits, from the bytes of the whole value.
    pub fn read(self, whole: &[u8]) -> u64 {
        let bytes = whole.iter().skip(self.offset as usize).take(self.bytes());
        bytes.rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)) & self.format.mask()
    }
}

/// What a member says of the matrices in it.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Matrices {
    stride: Option<u32>,
    is_row_major: bool,
}

impl Declarations<'_> {
    pub fn layout(&mut self, declared: Type) -> Fallible<Ty> {
        self.layout_with(declared, Matrices::default())
    }

    fn layout_with(&mut self, declared: Type, matrices: Matrices) -> Fallible<Ty> {
        if let Some(&known) = self.known_layouts.get(&(declared, matrices)) {
            return Ok(known);
        }
        let ty = self.nested(|this| this.lay_out(declared, matrices))?;
        self.known_layouts.insert((declared, matrices), ty);
        Ok(ty)
    }

    fn lay_out(&mut self, declared: Type, matrices: Matrices) -> Fallible<Ty> {
        let declaration = self.globals.get(declared);
        match declaration.op {
            Op::TypeBool | Op::TypeInt | Op::TypeFloat => {
                let shape = self.globals.shape(declared);
                let format = shape.ok_or_else(|| self.unsupported_type(declared))?.format;
                Ok(self.scalar(declared, Kind::Scalar(format), Leaf::new(0, format).bytes() as u64))
            }
            Op::TypePointer | Op::TypeUntypedPointerKHR => {
                Ok(self.scalar(declared, Kind::Pointer, if self.has_narrow_pointers { 4 } else { 8 }))
            }
            Op::TypeImage | Op::TypeSampler | Op::TypeEvent => Ok(self.scalar(declared, Kind::Handle, 8)),
            Op::TypeSampledImage => {
                let element = self.scalar(declared, Kind::Handle, 8);
                let pair = Sequence { flavour: Flavour::Array, element, length: Some(2), stride: 8 };
                Ok(self.sequence(declared, pair))
            }
            Op::TypeVoid | Op::TypeStruct => self.lay_out_struct(declared),
            Op::TypeMatrix => self.lay_out_matrix(declared, matrices),
            Op::TypeVector | Op::TypeArray | Op::TypeRuntimeArray | Op::TypeCooperativeMatrixKHR => {
                let element = self.layout_with(Type(declaration.global(0).or_invalid()?), matrices)?;
                let (flavour, length) = self.flavour_and_length(declaration)?;
                let stride = self.decoration::<u32>(declaration.attached, Decoration::ArrayStride);
                let stride = stride.map_or(self[element].size, u64::from);
                Ok(self.sequence(declared, Sequence { flavour, element, length, stride }))
            }
            _ => Err(self.unsupported_type(declared)),
        }
    }

    fn unsupported_type(&self, declared: Type) -> Box<Diagnostic> {
        unsupported(format_args!("a value of the type {}", self.globals.show(declared)))
    }

    fn flavour_and_length(&mut self, declaration: Instruction<'_>) -> Fallible<(Flavour, Option<u64>)> {
        let mut number = |at| self.number(declaration.global(at).or_invalid()?);
        Ok(match declaration.op {
            Op::TypeVector => (Flavour::Vector, declaration.literal::<u32>(1).map(u64::from)),
            Op::TypeArray => (Flavour::Array, Some(number(1)?)),
            Op::TypeRuntimeArray => (Flavour::Array, None),
            _ if Scope(number(1)? as u32) != Scope::Subgroup => {
                return Err(unsupported("a cooperative matrix whose scope is not the subgroup"));
            }
            _ => {
                let (rows, columns) = (number(2)? as u32, number(3)? as u32);
                let share = (u64::from(rows) * u64::from(columns)).div_ceil(self.lanes);
                (Flavour::Cooperative { rows, columns }, Some(share))
            }
        })
    }

    fn scalar(&mut self, declared: Type, kind: Kind, size: u64) -> Ty {
        self.layouts.push(Layout::new(declared, kind, Footprint::scalar(size), 1))
    }

    /// What stands in for the pointee of a pointer that has none.
    pub fn byte(&mut self, pointer: Type) -> Ty {
        self.scalar(pointer, Kind::Scalar(Format::Int(8)), 1)
    }

    pub fn sequence(&mut self, declared: Type, sequence: Sequence) -> Ty {
        let element = &self[sequence.element];
        let length = sequence.length.unwrap_or(0);
        let footprint = match sequence.flavour {
            Flavour::Vector => element.footprint().vector(length, sequence.stride),
            _ => element.footprint().array(length, sequence.stride),
        };
        let components = length.saturating_mul(element.components);
        self.layouts.push(Layout::new(declared, Kind::Sequence(sequence), footprint, components))
    }

    fn lay_out_matrix(&mut self, declared: Type, matrices: Matrices) -> Fallible<Ty> {
        let declaration = self.globals.get(declared);
        let mut element = self.layout(Type(declaration.global(0).or_invalid()?))?;
        let mut stride = matrices.stride.map_or(self[element].size, u64::from);
        if let (true, Kind::Sequence(column)) = (matrices.is_row_major, self[element].kind.clone()) {
            element = self.sequence(self[element].declared, Sequence { stride, ..column });
            stride = column.stride;
        }
        let length = declaration.literal::<u32>(1).map(u64::from);
        Ok(self.sequence(declared, Sequence { flavour: Flavour::Matrix, element, length, stride }))
    }

    fn lay_out_struct(&mut self, declared: Type) -> Fallible<Ty> {
        let declaration = self.globals.get(declared);
        let mut stated = vec![(None, Matrices::default()); declaration.operands.len()];
        for note in self.globals.notes(declaration.attached.decorations) {
            let member = note.member().and_then(|member| stated.get_mut(member as usize));
            let (Some((offset, matrices)), Some((kind, parameters))) = (member, note.decoration()) else {
                continue;
            };
            let number = parameters.first().and_then(|parameter| parameter.as_literal::<u32>());
            match kind {
                Decoration::Offset => *offset = number,
                Decoration::MatrixStride => matrices.stride = number,
                Decoration::RowMajor => matrices.is_row_major = true,
                _ => {}
            }
        }

        let is_packed = self.has_decoration(declaration.attached, Decoration::CPacked);
        let mut whole = Footprint::EMPTY;
        let mut components: u64 = 0;
        let mut members = Vec::new();
        for (member, (offset, matrices)) in declaration.globals().zip(stated) {
            let ty = self.layout_with(Type(member), matrices)?;
            let offset = whole.add_member(self[ty].footprint(), offset.map(u64::from), is_packed);
            members.push(Member { ty, offset, first_component: components });
            components = components.saturating_add(self[ty].components);
        }
        Ok(self.layouts.push(Layout::new(declared, Kind::Struct(members.into()), whole.padded(), components)))
    }

    /// What a typed pointer points to.
    pub fn pointee(&mut self, pointer: Type) -> Fallible<Ty> {
        self.layout(self.globals.pointee(pointer).or_invalid()?)
    }

    /// How far the `Element` of an access chain moves a pointer.
    pub fn pointer_stride(&self, pointer: Type, pointee: Ty) -> u64 {
        let stated = self.decoration::<u32>(self.globals.get(pointer).attached, Decoration::ArrayStride);
        stated.map_or(self[pointee].size, u64::from)
    }

    pub fn as_sequence(&self, ty: Ty) -> Option<Sequence> {
        if let Kind::Sequence(sequence) = self[ty].kind { Some(sequence) } else { None }
    }

    /// The part of a composite at an index, if it has one there.
    pub fn part(&self, ty: Ty, index: u64) -> Option<Member> {
        match &self[ty].kind {
            Kind::Struct(members) => members.get(index as usize).copied(),
            Kind::Sequence(sequence) if index < sequence.length? => Some(Member {
                ty: sequence.element,
                offset: index.saturating_mul(sequence.stride),
                first_component: index.saturating_mul(self[sequence.element].components),
            }),
            _ => None,
        }
    }

    /// The part at the end of a path of indexes.
    pub fn nested_part(&self, ty: Ty, path: impl IntoIterator<Item = u64>) -> Option<Member> {
        path.into_iter().try_fold(Member { ty, offset: 0, first_component: 0 }, |outer, index| {
            let inner = self.part(outer.ty, index)?;
            Some(Member {
                ty: inner.ty,
                offset: outer.offset.saturating_add(inner.offset),
                first_component: outer.first_component.saturating_add(inner.first_component),
            })
        })
    }

    /// Whether `whole` starts with a `part` that lies in a struct.
    pub fn is_first_member(&self, whole: Ty, part: Ty) -> bool {
        let starts = std::iter::successors(Some(whole), |&ty| Some(self.part(ty, 0)?.ty));
        starts.skip_while(|&ty| !matches!(self[ty].kind, Kind::Struct(_))).skip(1).any(|ty| ty == part)
    }

    /// The type as the evaluator sees it. What has no one format is so many words.
    pub fn shape(&self, ty: Ty) -> Shape {
        let mut innermost = ty;
        while let Some(sequence) = self.as_sequence(innermost) {
            innermost = sequence.element;
        }
        let format = if let Kind::Scalar(format) = self[innermost].kind { format } else { Format::Int(64) };
        format.vector(self[ty].components as usize)
    }

    /// The shapes of the one or two results of an operation.
    pub fn result_shapes(&self, ty: Ty) -> Vec<Shape> {
        match &self[ty].kind {
            Kind::Struct(members) => members.iter().map(|member| self.shape(member.ty)).collect(),
            _ => vec![self.shape(ty)],
        }
    }

    /// The scalars of a type, in the order of its components.
    pub fn leaves(&mut self, ty: Ty) -> Fallible<Arc<[Leaf]>> {
        if let Some(known) = self.known_leaves.get(&ty) {
            return Ok(Arc::clone(known));
        }
        let mut leaves = Vec::with_capacity(self.reserve(ty)?);
        match self[ty].kind {
            Kind::Scalar(format) => leaves.push(Leaf::new(0, format)),
            Kind::Pointer if self.has_narrow_pointers => {
                leaves.push(Leaf { is_narrow_pointer: true, ..Leaf::new(0, Format::Int(32)) });
            }
            Kind::Pointer | Kind::Handle => leaves.push(Leaf::new(0, Format::Int(64))),
            Kind::Sequence(_) | Kind::Struct(_) => {
                let mut index = 0;
                while let Some(part) = self.part(ty, index).filter(|_| self[ty].components > 0) {
                    let moved =
                        |leaf: &Leaf| Leaf { offset: leaf.offset.saturating_add(part.offset), ..*leaf };
                    leaves.extend(self.nested(|this| this.leaves(part.ty))?.iter().map(moved));
                    index += 1;
                }
            }
        }
        Ok(Arc::clone(self.known_leaves.entry(ty).or_insert(leaves.into())))
    }

    /// Whether a byte of a variable is not padding. Compilers spell some padding as arrays of bytes.
    pub fn is_data(&self, mut ty: Ty, mut offset: u64, doubts_bytes: bool) -> bool {
        while offset < self[ty].extent {
            let part = match &self[ty].kind {
                Kind::Struct(members) => members.iter().rfind(|member| member.offset <= offset).copied(),
                Kind::Sequence(array) if doubts_bytes && self[array.element].size == 1 => None,
                Kind::Sequence(sequence) => self.part(ty, offset / sequence.stride.max(1)),
                _ => return true,
            };
            let Some(part) = part else { break };
            (ty, offset) = (part.ty, offset - part.offset);
        }
        false
    }
}
