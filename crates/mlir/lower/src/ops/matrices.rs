//! The subgroup matrix ops of `gpu`, as cooperative matrices. Such a matrix is one lane.

use spiracle_grammar::{CooperativeMatrixLayout, CooperativeMatrixOperands, CooperativeMatrixUse, Scope};
use spiracle_kernels::arith::FastMath;
use spiracle_kernels::gpu::{Elementwise, Matrix, MatrixUse};

use super::Rule::{self, Whole};
use super::gpu::barrier;
use crate::emit::FloatOp;
use crate::memory::MatrixPlace;
use crate::prelude::*;
use crate::types::is_unsigned;

pub fn rule(name: &str) -> Option<Rule> {
    Some(Whole(match name.strip_prefix("subgroup_mma_")? {
        "load_matrix" => |l| access(l, l.ir.result_type(l.op), None),
        "store_matrix" => |l| access(l, l.ir.operand_type(l.op, 0), Some(l.scalar(0))),
        "compute" => multiply,
        "constant_matrix" => |l| {
            let value = to_component(l, l.operand_number(0)?, l.scalar(0));
            Ok(vec![l.emit.instruction(Opcode::CompositeConstruct, result_type(l)?, &[value.into()])])
        },
        "extract_thread_local" => |l| {
            let emit = l.emit;
            let number = l.result_number()?;
            let (_, component) = spill(l, l.scalar(0), own_index(l)?, number);
            let value = emit.instruction(Opcode::Load, component_type(emit, number), &[component.into()]);
            Ok(vec![converted(emit, value, emit.register(number))])
        },
        "insert_thread_local" => |l| {
            let number = l.operand_number(0)?;
            Ok(vec![with_component(l, l.scalar(1), own_index(l)?, number, |_| {
                to_component(l, number, l.scalar(0))
            })])
        },
        "elementwise" => elementwise,
        _ => return None,
    }))
}

/// The type in a matrix, which is never widened.
fn component_type(emit: &Emitter, number: Number) -> Type {
    if let Number::Int(width) = number { emit.int_type(width) } else { emit.register(number) }
}

fn converted(emit: &Emitter, value: Value, ty: Type) -> Value {
    if emit.type_of(value) == ty { value } else { emit.compute(Opcode::UConvert, ty, &[value]) }
}

fn to_component(l: &Lowering<'_>, number: Number, value: Value) -> Value {
    converted(l.emit, value, component_type(l.emit, number))
}

fn matrix_of(l: &Lowering<'_>, ty: ir::Type) -> Checked<Matrix> {
    l.ir.dialect_type(ty).copied().map_or_else(|| l.refuse_op(), Ok)
}

fn result_type(l: &Lowering<'_>) -> Checked<Type> {
    l.matrix_type(matrix_of(l, l.ir.result_type(l.op))?)
}

impl Lowering<'_> {
    pub fn matrix_type(&self, matrix: Matrix) -> Checked<Type> {
        let emit = self.emit;
        let number = self.number(matrix.element)?;
        self.need(Capability::CooperativeMatrixKHR, "a matrix")?;
        if emit.target.has_vulkan_memory_model {
            self.need(Capability::VulkanMemoryModel, "a matrix")?;
        }
        match number {
            Number::Float(FloatKind::F16) => self.need(Capability::Float16, "a matrix of 'f16'")?,
            Number::Int(8) => self.need(Capability::Int8, "a matrix of bytes")?,
            Number::F32 | Number::Float(FloatKind::F64) | Number::WORD => {}
            _ => {
                return self.refuse(format_args!(
                    "has a matrix of '{}', which cannot be lowered",
                    self.ir.show(matrix.element)
                ));
            }
        }
        let usage = match matrix.usage {
            MatrixUse::A => CooperativeMatrixUse::MatrixAKHR,
            MatrixUse::B => CooperativeMatrixUse::MatrixBKHR,
            MatrixUse::C => CooperativeMatrixUse::MatrixAccumulatorKHR,
        };
        let [Ok(rows @ 1..), Ok(columns @ 1..)] = matrix.shape.map(u32::try_from) else {
            return self.refuse("has a matrix whose extents are not positive numbers of 32 bits");
        };
        let words = [Scope::Subgroup.0, rows, columns, usage.0];
        let mut operands = vec![component_type(emit, number).into()];
        operands.extend(words.map(|word| Operand::from(emit.word(word))));
        Ok(emit.globals(|globals| globals.intern_type(Opcode::TypeCooperativeMatrixKHR, &operands)))
    }
}

/// Loads a matrix of type `ty`, or stores one.
fn access(l: &mut Lowering<'_>, ty: ir::Type, stored: Option<Value>) -> Checked<Lanes> {
    let ir = l.ir;
    let emit = l.emit;
    let view = l.view_in("memref")?;
    let ty = l.matrix_type(matrix_of(l, ty)?)?;
    let position = view.position_of(emit, &l.group("indices"));
    // It counts the memref's elements, which may be vectors.
    let Ok(row_length) = u32::try_from(ir.integer_of(l.op, "leadDimension").unwrap_or(0)) else {
        return l.refuse("has a `leadDimension` that is negative or has more than 32 bits");
    };
    let layout = match ir.attr(l.op, "transpose") {
        Some(_) => emit.word(CooperativeMatrixLayout::ColumnMajorKHR),
        None => emit.word(CooperativeMatrixLayout::RowMajorKHR),
    };
    l.with_buffer(view.buffer, |l, buffer| {
        let MatrixPlace { pointer, stride, access } =
            l.matrix_place(buffer, view.element, position, row_length)?;
        let values = [pointer].into_iter().chain(stored).chain([layout, stride]);
        let operands: Vec<Operand> = values.map(Operand::from).chain(access).collect();
        if stored.is_none() {
            l.note_load(buffer);
            return Ok(vec![emit.instruction(Opcode::CooperativeMatrixLoadKHR, ty, &operands)]);
        }
        l.note_store(buffer)?;
        // No invocation knows which elements it stores, so the subgroup's own loads must not overlap the store.
        barrier(emit, Scope::Subgroup);
        emit.effect(Opcode::CooperativeMatrixStoreKHR, &operands);
        barrier(emit, Scope::Subgroup);
        Ok(Vec::new())
    })
}

/// Integers are signed unless their type says otherwise.
fn multiply(l: &mut Lowering<'_>) -> Checked<Lanes> {
    use CooperativeMatrixOperands as Signed;
    let flags = [
        Signed::MatrixASignedComponentsKHR.0,
        Signed::MatrixBSignedComponentsKHR.0,
        Signed::MatrixCSignedComponentsKHR.0 | Signed::MatrixResultSignedComponentsKHR.0,
    ];
    let mut operands = Vec::new();
    let mut signed = 0;
    for (index, flag) in flags.into_iter().enumerate() {
        let element = matrix_of(l, l.ir.operand_type(l.op, index))?.element;
        if l.ir.as_int(element).is_some() && !is_unsigned(l.ir, element) {
            signed |= flag;
        }
        operands.push(l.scalar(index).into());
    }
    operands.extend((signed != 0).then_some(Operand::Literal(signed)));
    Ok(vec![l.emit.instruction(Opcode::CooperativeMatrixMulAddKHR, result_type(l)?, &operands)])
}

fn own_index(l: &Lowering<'_>) -> Checked<Value> {
    match l.group("indices")[..] {
        [index] => Ok(index),
        _ => l.refuse("cannot be lowered with other than one index"),
    }
}

/// Puts a matrix in a variable, since only a pointer takes a dynamic index. Returns both pointers.
fn spill(l: &Lowering<'_>, matrix: Value, index: Value, number: Number) -> (Value, Value) {
    let emit = l.emit;
    let ty = l.emit.type_of(matrix);
    let component = component_type(emit, number);
    let variable = emit.build(|builder| builder.variable(ty)).into();
    emit.effect(Opcode::Store, &[Operand::Value(variable), matrix.into()]);
    let pointer = emit.globals(|globals| globals.pointer_type(StorageClass::Function, component));
    (variable, emit.compute(Opcode::AccessChain, pointer, &[variable, index]))
}

/// The matrix with one of this invocation's components changed.
fn with_component(
    l: &Lowering<'_>,
    matrix: Value,
    index: Value,
    number: Number,
    change: impl FnOnce(Value) -> Value,
) -> Value {
    let emit = l.emit;
    let (variable, component) = spill(l, matrix, index, number);
    let new = change(emit.instruction(Opcode::Load, component_type(emit, number), &[component.into()]));
    emit.effect(Opcode::Store, &[component.into(), new.into()]);
    emit.instruction(Opcode::Load, emit.type_of(matrix), &[variable.into()])
}

fn elementwise(l: &mut Lowering<'_>) -> Checked<Lanes> {
    let kind = l.keyword("opType");
    check_elementwise(l, kind)?;
    let op = match kind {
        Elementwise::AddF => Opcode::FAdd,
        Elementwise::SubF => Opcode::FSub,
        Elementwise::MulF => Opcode::FMul,
        Elementwise::DivF => Opcode::FDiv,
        Elementwise::AddI => Opcode::IAdd,
        Elementwise::SubI => Opcode::ISub,
        Elementwise::MulI => Opcode::IMul,
        Elementwise::DivS => Opcode::SDiv,
        Elementwise::DivU => Opcode::UDiv,
        Elementwise::NegateF => Opcode::FNegate,
        Elementwise::NegateS => Opcode::SNegate,
        Elementwise::ExtF => Opcode::FConvert,
        Elementwise::MaxF => return extreme(l, FloatOp::Maximum),
        Elementwise::MinF => return extreme(l, FloatOp::Minimum),
    };
    Ok(vec![l.emit.compute(op, result_type(l)?, &l.group("args"))])
}

/// The op's verifier takes any matrices, as MLIR's does.
fn check_elementwise(l: &Lowering<'_>, kind: Elementwise) -> Checked {
    use Elementwise::{AddI, DivS, DivU, ExtF, MulI, NegateS, SubI};
    let ir = l.ir;
    let takes_integers = matches!(kind, AddI | SubI | MulI | DivS | DivU | NegateS);
    let operands = ir.operands(l.op).iter().map(|&operand| ir.type_of(operand));
    for ty in operands.chain([ir.result_type(l.op)]) {
        let element = matrix_of(l, ty)?.element;
        if ir.as_int(element).is_some() != takes_integers {
            let wanted = if takes_integers { "integers" } else { "floats" };
            return l
                .refuse(format_args!("computes on {wanted}, but has a matrix of '{}'", ir.show(element)));
        }
    }
    let result = result_type(l)?;
    if kind != ExtF && l.group("args").iter().any(|&operand| l.emit.type_of(operand) != result) {
        return l.refuse("has an operand of another type than its result");
    }
    Ok(())
}

/// No instruction compares whole matrices, so each invocation loops over its components.
fn extreme(l: &Lowering<'_>, op: FloatOp) -> Checked<Lanes> {
    let emit = l.emit;
    let number = l.number(matrix_of(l, l.ir.result_type(l.op))?.element)?;
    let length =
        emit.instruction(Opcode::CooperativeMatrixLengthKHR, emit.word_type, &[result_type(l)?.into()]);
    let bounds = [emit.word(0u32), length, emit.word(1u32)];
    emit.count(bounds, Opcode::ULessThan, &l.operand(0), |index, so_far| {
        let (_, other) = spill(l, l.scalar(1), index, number);
        let other = emit.instruction(Opcode::Load, component_type(emit, number), &[other.into()]);
        let better = |own| emit.float(op, number.float_kind(), FastMath::default(), own, other);
        Ok(vec![with_component(l, so_far[0], index, number, better)])
    })
}
