//! `--decorate-spirv-composite-type-layout`: lays out buffers that have no offsets, by Vulkan's base
//! alignments (std430).

use spiracle_dialect::types::{Decorated, Struct};
use spiracle_grammar::{Decoration, StorageClass};
use spiracle_model::layout::{Measure, Rules};

use crate::prelude::*;

pub fn run(ir: &mut Ir, module: Op) -> Outcome {
    let mut layouts = Layouts::default();
    let mut changed = HashMap::default();
    for variable in scope::children_of_kind(ir, module, Pseudo::GlobalVariable.into()) {
        let Some((pointee, storage)) = ir.symbol_type(variable).and_then(|ty| ir.as_pointer(ty)) else {
            continue;
        };
        if !needs_layout(ir, pointee, storage) {
            continue;
        }
        let Some(decorated) = layouts.decorate(ir, pointee) else {
            // Users' tests match on MLIR's two messages, spelling and all.
            return Err(vec![
                *ir.error(
                    variable,
                    format_args!("failed to decorate (unsuported pointee type: '{}')", ir.show(pointee)),
                ),
                *ir.error(variable, "failed to legalize operation 'spirv.GlobalVariable'"),
            ]);
        };
        let pointer = ir.pointer_type(decorated, storage);
        let attr = ir.type_attr(pointer);
        ir.set_attr(variable, key::TYPE, attr);
        changed.extend(ir.symbol_name(variable).map(|name| (name, pointer)));
    }
    if !changed.is_empty() {
        let ops: Vec<Op> = scope::all(ir, module)
            .into_iter()
            .flat_map(|scope| scope::ops_in_flow_order(ir, scope))
            .collect();
        for op in ops {
            if let Some(ty) = result_type(ir, op, &changed) {
                ir.set_type(ir.result(op), ty);
            }
        }
    }
    Ok(())
}

/// Whether a variable is a struct in a buffer, and has no offsets yet.
pub fn needs_layout(ir: &Ir, pointee: Type, storage: StorageClass) -> bool {
    use StorageClass as S;
    matches!(storage, S::Uniform | S::StorageBuffer | S::PushConstant | S::PhysicalStorageBuffer)
        && ir
            .as_struct(pointee)
            .and_then(|body| body.members.first())
            .is_some_and(|first| first.offset.is_none())
}

/// The type that an op's result has once its operands have their new types.
fn result_type(ir: &mut Ir, op: Op, variables: &HashMap<Name, Type>) -> Option<Type> {
    let part_at = |ir: &Ir, ty, index: Option<Attr>| {
        ir.part_type(ty, index.and_then(|index| ir.int_value(index)).unwrap_or(0) as u32)
    };
    match ir.code(op) {
        Code::Pseudo(Pseudo::AddressOf) => variables.get(&ir.as_name(ir.attr(op, key::VARIABLE)?)?).copied(),
        Code::Core(Opcode::Load) => ir.pointee(ir.operand_type(op, 0)),
        Code::Core(Opcode::CompositeExtract) => {
            let mut indices = ir.array_of(op, key::INDICES).iter();
            indices.try_fold(ir.operand_type(op, 0), |ty, &index| part_at(ir, ty, Some(index)))
        }
        Code::Core(
            opcode @ (Opcode::AccessChain
            | Opcode::InBoundsAccessChain
            | Opcode::PtrAccessChain
            | Opcode::InBoundsPtrAccessChain),
        ) => {
            let (pointee, storage) = ir.as_pointer(ir.operand_type(op, 0))?;
            let has_offset = matches!(opcode, Opcode::PtrAccessChain | Opcode::InBoundsPtrAccessChain);
            let mut indices = ir.operands(op).iter().skip(if has_offset { 2 } else { 1 });
            let part = indices.try_fold(pointee, |ty, &index| part_at(ir, ty, ir.constant(index)))?;
            Some(ir.pointer_type(part, storage))
        }
        _ => None,
    }
}

#[derive(Clone, Copy)]
struct Layout {
    /// With its offsets and strides.
    ty: Type,
    measure: Measure,
    /// Whether it ends in a runtime array, which its size leaves out.
    is_open: bool,
    /// The stride of the columns, if this is a matrix or an array of them.
    matrix_stride: Option<u32>,
}

impl Layout {
    fn repeated(self, stride: u32, count: u32) -> Measure {
        Measure { size: u64::from(stride) * u64::from(count), ..self.measure }
    }
}

#[derive(Default)]
pub struct Layouts(HashMap<Type, Layout>);

impl Layouts {
    /// `None` for a type with no layout, or none within 4 GiB.
    pub fn decorate(&mut self, ir: &mut Ir, ty: Type) -> Option<Type> {
        Some(self.of(ir, ty)?.ty)
    }

    fn of(&mut self, ir: &mut Ir, ty: Type) -> Option<Layout> {
        if let Some(&known) = self.0.get(&ty) {
            return Some(known);
        }
        let plain = |measure| Layout { ty, measure, is_open: false, matrix_stride: None };
        let layout = match ir.spirv_type(ty).cloned() {
            None => {
                let (count, scalar) = ir.components(ty);
                plain(Rules::Base.vector(ir.bit_width(scalar)?.div_ceil(8).into(), count))
            }
            Some(SpirvType::Pointer { pointee, storage: storage @ StorageClass::PhysicalStorageBuffer }) => {
                if needs_layout(ir, pointee, storage) {
                    return None;
                }
                plain(Rules::Base.vector(8, 1))
            }
            Some(SpirvType::Matrix { column, columns }) => {
                let (part, stride) = self.element(ir, column)?;
                Layout { matrix_stride: Some(stride), ..plain(part.repeated(stride, columns)) }
            }
            Some(SpirvType::Array { element, length, .. }) => {
                let (part, stride) = self.element(ir, element)?;
                let ty = ir.make_dialect_type(SpirvType::Array { element: part.ty, length, stride });
                Layout { ty, measure: part.repeated(stride, length), ..part }
            }
            Some(SpirvType::RuntimeArray { element, .. }) => {
                let (part, stride) = self.element(ir, element)?;
                Layout {
                    ty: ir.make_dialect_type(SpirvType::RuntimeArray { element: part.ty, stride }),
                    measure: part.repeated(stride, 0),
                    is_open: true,
                    ..part
                }
            }
            Some(SpirvType::Struct(body)) => self.structure(ir, body)?,
            Some(_) => return None,
        };
        u32::try_from(layout.measure.size).ok()?;
        self.0.insert(ty, layout);
        Some(layout)
    }

    /// The layout and the stride of an array's element.
    fn element(&mut self, ir: &mut Ir, element: Type) -> Option<(Layout, u32)> {
        let part = self.of(ir, element).filter(|part| !part.is_open)?;
        Some((part, part.measure.stride()?.try_into().ok()?))
    }

    fn structure(&mut self, ir: &mut Ir, mut body: Struct) -> Option<Layout> {
        let mut measure = Measure::EMPTY;
        let mut is_open = false;
        for member in &mut body.members {
            let part = self.of(ir, member.ty).filter(|_| !is_open)?;
            let has = |decoration| member.decorations.iter().any(|one| one.decoration == decoration);
            if let Some(stride) = part.matrix_stride {
                if has(Decoration::RowMajor) || has(Decoration::MatrixStride) {
                    return None;
                }
                let mut decorations = member.decorations.to_vec();
                let stride = ir.int_attr(Type::I64, stride.into());
                decorations.push(Decorated { decoration: Decoration::MatrixStride, value: stride });
                if !has(Decoration::ColMajor) {
                    decorations.push(Decorated { decoration: Decoration::ColMajor, value: Attr::UNIT });
                }
                decorations.sort_by_key(|decorated| decorated.decoration);
                member.decorations = decorations.into();
            }
            member.ty = part.ty;
            member.offset = Some(measure.append(part.measure)?.try_into().ok()?);
            is_open = part.is_open;
        }
        // Nothing may lie in the padding at the end of a struct.
        measure.size = measure.stride()?;
        Some(Layout {
            ty: ir.make_dialect_type(SpirvType::Struct(body)),
            measure,
            is_open,
            matrix_stride: None,
        })
    }
}
