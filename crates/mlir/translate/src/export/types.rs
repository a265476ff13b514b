//! Types, with forward pointers where a struct leads back to itself.

use cranelift_entity::SecondaryMap;
use spiracle_binary::{Id, Section};
use spiracle_dialect::generic::Operand;
use spiracle_dialect::types::{Decorated, SpirvType, Struct, float_encoding};
use spiracle_dialect::{Spirv, key};
use spiracle_grammar::{Decoration, Op as Opcode};
use spiracle_ir::verify::Checked;
use spiracle_ir::{DYNAMIC, FloatKind, Ir, Op, Signedness, Type, TypeData};
use spiracle_support::HashSet;

use super::decorations::Decoratee;
use super::generic::Order;
use super::{Exporter, UNASSIGNED, Words};
use crate::blocks::Buffers;

pub(super) struct Table {
    ids: SecondaryMap<Type, Id>,
    /// `None` if the module's text has every `Block` that it wants.
    buffers: Option<Buffers>,
    /// The named structs that are waiting for their members.
    open: Vec<Type>,
    /// The pointers that are only declared forward so far.
    postponed: Vec<Type>,
}

impl Table {
    pub fn new(ir: &Ir, module: Op) -> Self {
        let buffers = ir.attr(module, key::EXPLICIT_BLOCKS).is_none().then(|| Buffers::of(ir, module));
        Self { ids: SecondaryMap::new(), buffers, open: Vec::new(), postponed: Vec::new() }
    }
}

impl Exporter<'_> {
    #[inline]
    pub(super) fn ty(&mut self, ty: Type) -> Checked<Id> {
        match self.types.ids[ty] {
            UNASSIGNED => self.first_use(ty),
            id => Ok(id),
        }
    }

    fn first_use(&mut self, ty: Type) -> Checked<Id> {
        if self.types.open.contains(&ty) {
            return Err(self.error(format_args!("type '{}' contains itself", self.ir.show(ty))));
        }
        if let Some(storage) = self.pointer_storage(ty).filter(|_| self.leads_to_open_struct(ty)) {
            let id = self.builder.fresh_id();
            self.builder.emit(Section::Declarations, Opcode::TypeForwardPointer).word(id).word(storage);
            self.types.ids[ty] = id;
            self.types.postponed.push(ty);
            return Ok(id);
        }
        let (opcode, operands) = self.nested(|this| this.type_instruction(ty))?;
        // A part may have led back here, and declared this very pointer.
        if self.types.ids[ty] == UNASSIGNED {
            self.types.ids[ty] = if self.has_identity(ty) {
                self.builder.declare_distinct(opcode, None, &operands)
            } else {
                self.builder.declare(opcode, None, &operands)
            };
            self.describe_type(ty)?;
        }
        while self.types.open.is_empty()
            && let Some(pointer) = self.types.postponed.pop()
        {
            let (opcode, operands) = self.nested(|this| this.type_instruction(pointer))?;
            self.builder.emit(Section::Declarations, opcode).word(self.types.ids[pointer]).words(&operands);
            self.describe_type(pointer)?;
        }
        Ok(self.types.ids[ty])
    }

    fn pointer_storage(&self, ty: Type) -> Option<u32> {
        match self.ir.spirv_type(ty)? {
            SpirvType::Pointer { storage, .. } => Some(storage.0),
            SpirvType::Generic { instruction, .. } if instruction.opcode == Opcode::TypePointer => {
                let Operand::Named(_, storage) = *instruction.operands.first()? else { return None };
                Some(storage)
            }
            _ => None,
        }
    }

    fn leads_to_open_struct(&self, start: Type) -> bool {
        if self.types.open.is_empty() {
            return false;
        }
        let mut pending = vec![start];
        let mut seen = HashSet::default();
        while let Some(ty) = pending.pop() {
            if self.types.open.contains(&ty) {
                return true;
            } else if self.types.ids[ty] == UNASSIGNED && seen.insert(ty) {
                spiracle_dialect::types::push_parts(self.ir, ty, &mut pending);
            }
        }
        false
    }

    /// Whether the type is more than its operands, so that it cannot share an id with a look-alike.
    fn has_identity(&self, ty: Type) -> bool {
        match self.ir.spirv_type(ty) {
            Some(SpirvType::Array { stride, .. } | SpirvType::RuntimeArray { stride, .. }) => *stride != 0,
            Some(SpirvType::Struct(_) | SpirvType::Named(_)) => true,
            Some(SpirvType::Generic { decorations, identity, .. }) => {
                !decorations.is_empty() || *identity != 0
            }
            _ => false,
        }
    }

    fn type_instruction(&mut self, ty: Type) -> Checked<(Opcode, Words)> {
        use FloatKind::{F16, F32, F64};
        let ir = self.ir;
        let of = |opcode, operands: &[u32]| Ok((opcode, Words::from_slice(operands)));
        match (ir.type_data(ty), ir.spirv_type(ty)) {
            (TypeData::None, _) => of(Opcode::TypeVoid, &[]),
            (TypeData::Int { width: 1, .. }, _) => of(Opcode::TypeBool, &[]),
            (&TypeData::Int { width, signedness }, _) => {
                of(Opcode::TypeInt, &[width, (signedness == Signedness::Signed).into()])
            }
            (&TypeData::Float(kind @ (F16 | F32 | F64)), _) => of(Opcode::TypeFloat, &[kind.width()]),
            (&TypeData::Float(kind), _) => match float_encoding(kind) {
                Some(encoding) => of(Opcode::TypeFloat, &[kind.width(), encoding.0]),
                None => Err(self.unhandled(ty)),
            },
            (TypeData::Function { inputs, results }, _) if results.len() <= 1 => {
                let result = results.first().unwrap_or(&Type::NONE);
                Ok((Opcode::TypeFunction, self.type_list([result].into_iter().chain(inputs))?))
            }
            (_, None) => match ir.as_vector(ty) {
                Some((length, element)) => of(Opcode::TypeVector, &[self.ty(element)?.0, length]),
                None => Err(self.unhandled(ty)),
            },
            (_, Some(&SpirvType::Array { element, length, .. })) => {
                of(Opcode::TypeArray, &[self.ty(element)?.0, self.word_constant(length)?.0])
            }
            (_, Some(&SpirvType::RuntimeArray { element, .. })) => {
                of(Opcode::TypeRuntimeArray, &[self.ty(element)?.0])
            }
            (_, Some(&SpirvType::Pointer { pointee, storage })) => {
                of(Opcode::TypePointer, &[storage.0, self.ty(pointee)?.0])
            }
            (_, Some(SpirvType::Image(image))) => {
                let arrayed = image.is_arrayed.into();
                let multisampled = image.is_multisampled.into();
                let element = self.ty(image.element)?.0;
                of(
                    Opcode::TypeImage,
                    &[
                        element,
                        image.dim.0,
                        image.depth,
                        arrayed,
                        multisampled,
                        image.sampled,
                        image.format.0,
                    ],
                )
            }
            (_, Some(&SpirvType::SampledImage(image))) => of(Opcode::TypeSampledImage, &[self.ty(image)?.0]),
            (_, Some(SpirvType::Sampler)) => of(Opcode::TypeSampler, &[]),
            (_, Some(SpirvType::NamedBarrier)) => of(Opcode::TypeNamedBarrier, &[]),
            (_, Some(&SpirvType::Matrix { column, columns })) => {
                of(Opcode::TypeMatrix, &[self.ty(column)?.0, columns])
            }
            (_, Some(&SpirvType::CooperativeMatrix { shape: [rows, columns], element, scope, usage })) => {
                let mut operands = self.type_list([&element])?;
                operands.extend(self.extents(&[scope.0.into(), rows, columns, usage.0.into()])?);
                Ok((Opcode::TypeCooperativeMatrixKHR, operands))
            }
            (_, Some(SpirvType::Tensor { shape, element })) => {
                Ok((Opcode::TypeTensorARM, self.tensor_operands(shape, *element)?))
            }
            (_, Some(SpirvType::Struct(body))) => Ok((Opcode::TypeStruct, self.member_types(body)?)),
            (_, Some(SpirvType::Named(_))) => {
                let body = ir.as_struct(ty).ok_or_else(|| self.unhandled(ty))?;
                self.types.open.push(ty);
                let members = self.member_types(body)?;
                self.types.open.pop();
                Ok((Opcode::TypeStruct, members))
            }
            (_, Some(SpirvType::Generic { instruction, .. })) => {
                Ok((instruction.opcode, self.generic_operands(instruction, Order::DefinitionsFirst)?))
            }
        }
    }

    fn unhandled(&self, ty: Type) -> Box<spiracle_support::Diagnostic> {
        self.error(format_args!("unhandled type in serialization: '{}'", self.ir.show(ty)))
    }

    pub(super) fn type_list<'t>(&mut self, types: impl IntoIterator<Item = &'t Type>) -> Checked<Words> {
        types.into_iter().map(|&ty| Ok(self.ty(ty)?.0)).collect()
    }

    fn member_types(&mut self, body: &Struct) -> Checked<Words> {
        self.type_list(body.members.iter().map(|member| &member.ty))
    }

    /// The id of a constant for each number.
    fn extents(&mut self, extents: &[i64]) -> Checked<Words> {
        let constant = |&extent: &i64| match extent.try_into() {
            Ok(word) => Ok(self.word_constant(word)?.0),
            Err(_) => Err(self.error(format_args!("the dimension {extent} does not fit in 32 bits"))),
        };
        extents.iter().map(constant).collect()
    }

    /// The element type, then the rank if it is known, then the shape if it is.
    pub(super) fn tensor_operands(&mut self, shape: &[i64], element: Type) -> Checked<Words> {
        let mut operands = self.type_list([&element])?;
        if !shape.is_empty() {
            operands.push(self.word_constant(shape.len() as u32)?.0);
            if !shape.contains(&DYNAMIC) {
                let word = self.ty(Type::I32)?;
                let extents = self.extents(shape)?;
                let array = self.builder.declare(Opcode::TypeArray, None, &[word.0, operands[1]]);
                operands.push(self.builder.declare(Opcode::ConstantComposite, Some(array), &extents).0);
            }
        }
        Ok(operands)
    }

    /// Writes the decorations and names of a type that has just got its id.
    fn describe_type(&mut self, ty: Type) -> Checked {
        let ir = self.ir;
        let id = self.types.ids[ty];
        match (ir.spirv_type(ty), ir.as_struct(ty)) {
            (
                Some(
                    &(SpirvType::Array { stride: stride @ 1.., .. }
                    | SpirvType::RuntimeArray { stride: stride @ 1.., .. }),
                ),
                _,
            ) => {
                self.builder.decorate(id, Decoration::ArrayStride).word(stride);
            }
            (Some(SpirvType::Generic { decorations, .. }), _) => {
                self.decorate_all(Decoratee::Whole(id), decorations)?
            }
            (_, Some(body)) => {
                if self.types.buffers.as_ref().is_some_and(|buffers| buffers.lacks_block(ir, ty, body)) {
                    self.builder.decorate(id, Decoration::Block);
                }
                self.decorate_all(Decoratee::Whole(id), &body.decorations)?;
                for (index, member) in (0..).zip(&body.members) {
                    let target = Decoratee::Member(id, index);
                    if let Some(offset) = member.offset {
                        self.write_decoration(target, Decoration::Offset, &[offset]);
                    }
                    self.decorate_all(target, &member.decorations)?;
                }
            }
            _ => {}
        }
        self.name_type(ty, id)
    }

    fn decorate_all(&mut self, target: Decoratee, decorations: &[Decorated]) -> Checked {
        decorations.iter().try_for_each(|one| self.decorate(target, one.decoration, one.value))
    }
}
