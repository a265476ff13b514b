//! Types. One that MLIR has no form for, with its decorations, becomes `!spirv.op<...>`.

use spiracle_binary::{Id, Instruction};
use spiracle_dialect::Spirv;
use spiracle_dialect::types::{Image, SpirvType, push_parts};
use spiracle_grammar::{
    CooperativeMatrixUse, Decoration, Dim, Enumerant, FPEncoding, Op as Opcode, Scope, is_type,
};
use spiracle_ir::verify::Checked;
use spiracle_ir::{DYNAMIC, Ir, Signedness, Type, TypeData};
use spiracle_model::Model;
use spiracle_support::limits::TYPE_PARTS;
use spiracle_support::{HashMap, HashSet, limits};

use super::{ById, Importer};

pub(super) struct Table {
    types: ById<Type>,
    /// Whether there are forward pointers, through which a struct may lead to itself.
    has_cycles: bool,
    /// `OpCopyLogical` converts between types that may look the same, and needs them to stay apart.
    keeps_twins_apart: bool,
    /// Then, the arrays and structs so far. A *twin* is a later declaration that comes to one of these.
    aggregates: HashSet<Type>,
    /// How many types the text of each spells out.
    sizes: HashMap<Type, usize>,
}

impl Table {
    pub fn new(model: &Model<'_>, copies_logically: bool) -> Self {
        Self {
            types: ById::new(model.module),
            has_cycles: !model.forward_pointers.is_empty(),
            keeps_twins_apart: copies_logically,
            aggregates: HashSet::default(),
            sizes: HashMap::default(),
        }
    }

    #[inline]
    pub fn get(&self, id: Id) -> Option<Type> {
        self.types.get(id)
    }
}

impl<'a> Importer<'a> {
    #[inline]
    pub(super) fn ty(&mut self, id: Id) -> Checked<Type> {
        match self.tables.types.get(id) {
            Some(ty) => Ok(ty),
            None => self.first_use(id),
        }
    }

    /// The type of an instruction's result, or `none` if it has no result.
    #[inline]
    pub(super) fn result_type(&mut self, instruction: Instruction<'_>) -> Checked<Type> {
        instruction.result_type().map_or(Ok(Type::NONE), |id| self.ty(id))
    }

    fn first_use(&mut self, id: Id) -> Checked<Type> {
        let declaration = Some(self.definition(id)?).filter(|&found| is_type(found.op()));
        let declaration = declaration.ok_or_else(|| self.id_error(id, "is not a type"))?;
        self.may_declare(id)?;
        let ty = self.nested(|this| match declaration.op() {
            Opcode::TypeStruct => this.structure(declaration, id),
            _ => match this.native_type(declaration, id)? {
                Some(ty) if !this.is_twin(declaration, ty) => Ok(ty),
                twin => this.generic_type(declaration, id, twin.is_some()),
            },
        })?;
        if self.tables.types.get(id).is_none() {
            self.tables.edit().types.types.set(id, ty);
            self.keep_type_names(declaration, id, ty);
        }
        if (self.depth == 0 || !self.tables.types.has_cycles)
            && self.spelled_size(ty, &mut Vec::new(), TYPE_PARTS).is_none()
        {
            return Err(self.id_error(
                id,
                &format!("is a type whose text would be too deep, or pass the limit of {TYPE_PARTS} parts"),
            ));
        }
        Ok(ty)
    }

    /// How many types the text of `ty` spells out, if that is at most `budget`.
    fn spelled_size(&mut self, ty: Type, open: &mut Vec<Type>, budget: usize) -> Option<usize> {
        let is_named = matches!(self.ir.spirv_type(ty), Some(SpirvType::Named(_)));
        let mut size =
            self.tables.types.sizes.get(&ty).copied().or((is_named && open.contains(&ty)).then_some(1));
        if size.is_none() && open.len() < super::DEEPEST_DECLARATION {
            let mut parts = Vec::new();
            push_parts(self.ir, ty, &mut parts);
            open.push(ty);
            size = parts.into_iter().try_fold(1, |size: usize, part| {
                Some(size + self.spelled_size(part, open, budget.checked_sub(size)?)?)
            });
            open.pop();
            // Inside a cycle, the text of a type depends on what surrounds it.
            if let Some(size) = size.filter(|_| !self.tables.types.has_cycles) {
                self.tables.edit().types.sizes.insert(ty, size);
            }
        }
        size.filter(|&size| size <= budget)
    }

    pub(super) fn is_twin(&mut self, declaration: Instruction<'_>, ty: Type) -> bool {
        self.tables.types.keeps_twins_apart
            && matches!(declaration.op(), Opcode::TypeArray | Opcode::TypeStruct)
            && !self.tables.edit().types.aggregates.insert(ty)
    }

    fn generic_type(&mut self, declaration: Instruction<'a>, id: Id, is_twin: bool) -> Checked<Type> {
        let instruction = self.generic_instruction(declaration, None)?;
        let decorations = self.type_decorations(&self.tables.decorations.of(id))?;
        let with = |ir: &mut Ir, identity| {
            let instruction = instruction.clone();
            let decorations = decorations.clone();
            ir.make_dialect_type(SpirvType::Generic { instruction, decorations, identity })
        };
        let plain = with(self.ir, 0);
        Ok(if is_twin || self.is_twin(declaration, plain) {
            with(self.ir, self.module.original_id(id))
        } else {
            plain
        })
    }

    /// A part of a type, if MLIR's types may be made of it.
    fn element(&mut self, id: u32) -> Checked<Option<Type>> {
        let ty = self.ty(Id(id))?;
        Ok(Some(ty).filter(|_| !matches!(self.ir.type_data(ty), TypeData::None | TypeData::Function { .. })))
    }

    fn native_type(&mut self, declaration: Instruction<'a>, id: Id) -> Checked<Option<Type>> {
        let is_array = matches!(declaration.op(), Opcode::TypeArray | Opcode::TypeRuntimeArray);
        let stride = match self.tables.decorations.of(id)[..] {
            [] => 0,
            [only] if is_array && only.kind == Decoration::ArrayStride && only.parameters != [0] => {
                only.parameters[0]
            }
            _ => return Ok(None),
        };
        let data = match (declaration.op(), declaration.inputs()) {
            (Opcode::TypeVoid, _) => return Ok(Some(Type::NONE)),
            (Opcode::TypeBool, _) => return Ok(Some(Type::I1)),
            (Opcode::TypeInt, &[width @ (8 | 16 | 32 | 64), sign @ (0 | 1)]) => {
                return Ok(Some(
                    self.ir
                        .int_type(width, if sign == 1 { Signedness::Signed } else { Signedness::Signless }),
                ));
            }
            (Opcode::TypeFloat, [16]) => return Ok(Some(Type::F16)),
            (Opcode::TypeFloat, [32]) => return Ok(Some(Type::F32)),
            (Opcode::TypeFloat, [64]) => return Ok(Some(Type::F64)),
            (Opcode::TypeFloat, &[16, encoding]) if encoding == FPEncoding::BFloat16KHR.0 => {
                return Ok(Some(Type::BF16));
            }
            (Opcode::TypeVector, &[element, length @ (2..=4 | 8 | 16)]) => {
                let element = self.ty(Id(element))?;
                return Ok(self.ir.is_scalar(element).then(|| self.ir.vector_type(length, element)));
            }
            (Opcode::TypeFunction, &[result, ref inputs @ ..]) => {
                let result = Some(self.ty(Id(result))?).filter(|&result| result != Type::NONE);
                let inputs = inputs.iter().map(|&input| self.ty(Id(input))).collect::<Checked<Vec<_>>>()?;
                return Ok(Some(self.ir.function_type(&inputs, result.as_slice())));
            }
            (Opcode::TypeArray, &[element, length]) => {
                let length = self.word_constant(length).filter(|&length| length > 0);
                self.element(element)?.zip(length).map(|(element, length)| SpirvType::Array {
                    element,
                    length,
                    stride,
                })
            }
            (Opcode::TypeRuntimeArray, &[element]) => {
                self.element(element)?.map(|element| SpirvType::RuntimeArray { element, stride })
            }
            (Opcode::TypePointer, &[storage, pointee]) => {
                self.element(pointee)?.map(|pointee| SpirvType::Pointer { pointee, storage: storage.into() })
            }
            (Opcode::TypeMatrix, &[column, columns @ 2..=4]) => {
                let column = self.ty(Id(column))?;
                let is_float = matches!(self.ir.as_vector(column), Some((2..=4, scalar)) if self.ir.as_float(scalar).is_some());
                is_float.then_some(SpirvType::Matrix { column, columns })
            }
            (
                Opcode::TypeImage,
                &[
                    element,
                    dim,
                    depth @ 0..=2,
                    arrayed @ 0..=1,
                    multisampled @ 0..=1,
                    sampled @ 0..=2,
                    format,
                ],
            ) => {
                let element = self.ty(Id(element))?;
                let dim = dim.into();
                let format = format.into();
                let is_arrayed = arrayed == 1;
                let is_multisampled = multisampled == 1;
                Some(SpirvType::Image(Image {
                    element,
                    dim,
                    depth,
                    is_arrayed,
                    is_multisampled,
                    sampled,
                    format,
                }))
            }
            (Opcode::TypeSampledImage, &[image]) => {
                let image = self.ty(Id(image))?;
                let is_allowed = |image: &Image| !matches!(image.dim, Dim::SubpassData | Dim::Buffer);
                matches!(self.ir.spirv_type(image), Some(SpirvType::Image(data)) if is_allowed(data))
                    .then_some(SpirvType::SampledImage(image))
            }
            (Opcode::TypeCooperativeMatrixKHR, &[element, scope, rows, columns, usage]) => self
                .element(element)?
                .and_then(|element| self.cooperative_matrix(element, [scope, rows, columns, usage])),
            (Opcode::TypeTensorARM, &[element, ref extents @ ..]) => self
                .element(element)?
                .zip(self.tensor_shape(extents))
                .map(|(element, shape)| SpirvType::Tensor { shape, element }),
            _ => None,
        };
        Ok(data.map(|data| self.ir.make_dialect_type(data)))
    }

    fn cooperative_matrix(&self, element: Type, constants: [u32; 4]) -> Option<SpirvType> {
        let [scope, rows, columns, usage] = constants.map(|id| self.word_constant(id));
        let scope = Scope(scope?);
        let usage = CooperativeMatrixUse(usage?);
        let shape = [rows?.into(), columns?.into()];
        scope.entry().and(usage.entry()).map(|_| SpirvType::CooperativeMatrix {
            shape,
            element,
            scope,
            usage,
        })
    }

    fn tensor_shape(&self, operands: &[u32]) -> Option<Box<[i64]>> {
        let Some(&rank) = operands.first() else { return Some(Box::default()) };
        let rank =
            self.word_constant(rank).filter(|&rank| (1..=limits::NESTING as u32).contains(&rank))? as usize;
        let Some(&shape) = operands.get(1) else { return Some(vec![DYNAMIC; rank].into()) };
        let extents = self
            .module
            .definition(Id(shape))
            .filter(|shape| shape.op() == Opcode::ConstantComposite)?
            .inputs();
        let extent =
            |&id| self.word_constant(id).filter(|&extent| extent > 0 && extents.len() == rank).map(i64::from);
        extents.iter().map(extent).collect::<Option<Box<[_]>>>().filter(|shape| !shape.is_empty())
    }
}
