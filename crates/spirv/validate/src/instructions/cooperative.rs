//! Cooperative matrices and cooperative vectors.

use spiracle_binary::Id;
use spiracle_grammar::{
    Capability as C, ComponentType, CooperativeMatrixLayout as Layout, CooperativeMatrixReduce as Reduce,
    CooperativeMatrixUse as Use, Decoration, ExecutionMode, Op, Scope, StorageClass as S,
    TensorAddressingOperands as Addressing,
};
use spiracle_model::want::*;
use spiracle_model::{Holds, Ty};
use spiracle_rules::memory_access::Direction;

use super::memory;
use crate::fault::{Amend, Check};
use crate::{Context, Inst};

const KHR: Want = of(Op::TypeCooperativeMatrixKHR);
const VECTOR: Want = NUMBER.vector();
const COOPERATIVE_VECTOR: Want = of(Op::TypeVectorIdEXT);
const OFFSET: Want = INT.bits(32 | 64);
const BUFFERS: &[S] = &[S::Workgroup, S::StorageBuffer, S::PhysicalStorageBuffer];

/// The operands of a matrix type, where they are known.
#[derive(Clone, Copy)]
struct Shape {
    scope: Option<u64>,
    rows: Option<u64>,
    columns: Option<u64>,
    usage: Option<Use>,
}

impl Shape {
    fn of(cx: &Context<'_>, matrix: Ty<'_>) -> Self {
        let [scope, rows, columns] = [1, 2, 3].map(|at| cx.constant(matrix.input(at)));
        Self { scope, rows, columns, usage: cx.constant_word(matrix.input(4)) }
    }

    fn transposed(self) -> Self {
        Self { rows: self.columns, columns: self.rows, ..self }
    }

    fn require_size(self, other: Self) -> Check {
        agree(self.scope, other.scope, "scope")?;
        agree(self.rows, other.rows, "number of rows")?;
        agree(self.columns, other.columns, "number of columns")
    }
}

fn agree<T: PartialEq + std::fmt::Display>(a: Option<T>, b: Option<T>, what: &str) -> Check {
    match a.zip(b) {
        Some((a, b)) if a != b => fail!("the {what} must agree, but one is {a} and the other {b}"),
        _ => Ok(()),
    }
}

pub fn matrix_type(i: &Inst<'_>, ty: Ty<'_>) -> Check {
    let cx = i.cx;
    ensure!(ty.component().is(NUMBER), "a component must be a number, not {}", ty.component());
    for (held, capability) in
        [(Holds::BFLOAT16, C::BFloat16CooperativeMatrixKHR), (Holds::FLOAT8, C::Float8CooperativeMatrixEXT)]
    {
        if ty.holds.any(held) {
            i.needs(&[capability], format_args!("a cooperative matrix of {}", ty.component()))?;
        }
    }
    i.takes_all(1, INT.constant())?;
    let Some(scope) = cx.constant_word(i.input(1)) else { return Ok(()) };
    forbid!(
        !matches!(scope, Scope::Workgroup | Scope::Subgroup),
        ["Scope-12243"],
        "the scope must be Workgroup or Subgroup, not {scope}"
    );
    let needs_size = scope == Scope::Workgroup && i.op == Op::TypeCooperativeMatrixKHR;
    for entry_point in cx.entry_points.iter().filter(|_| needs_size) {
        let sizes = match cx.mode(entry_point.function, ExecutionMode::LocalSizeId) {
            Some(mode) => mode.inputs_from(2),
            None if cx.mode(entry_point.function, ExecutionMode::LocalSize).is_some() => &[],
            None => fail!("a Workgroup matrix needs the execution mode LocalSize or LocalSizeId"),
        };
        for size in sizes.iter().copied().map(Id) {
            ensure!(
                cx.def(size).index < i.raw.index(),
                "the workgroup size {size} must be defined before this"
            );
        }
    }
    Ok(())
}

/// Requires `other` to be a matrix that differs from the result at most in its components.
pub fn same_shape(i: &Inst<'_>, other: Ty<'_>) -> Check {
    ensure!(other.op == i.ty.op, "{other} and {} must be the same kind of cooperative matrix", i.ty);
    let (result, other) = (Shape::of(i.cx, i.ty), Shape::of(i.cx, other));
    result.require_size(other)?;
    agree(result.usage, other.usage, "use")
}

/// Checks a conversion, which some capabilities let change the use or transpose.
pub fn convertible(i: &Inst<'_>) -> Check {
    let cx = i.cx;
    i.takes(0, of(i.ty.op))?;
    let (to, from) = (Shape::of(cx, i.ty), Shape::of(cx, i.type_of(0)));
    let is_accumulator = |shape: Shape| shape.usage.map(|usage| usage == Use::MatrixAccumulatorKHR);
    let is_transposed = i.op == Op::CooperativeMatrixTransposeNV
        || cx.decorations.has(i.id(), Decoration::CooperativeMatrixTransposeEXT);
    to.require_size(if is_transposed { from.transposed() } else { from })?;
    forbid!(
        i.op == Op::CooperativeMatrixConvertUseEXT && i.ty.inputs.get(4) == i.type_of(0).inputs.get(4),
        "this must change the matrix's use"
    );
    match (is_accumulator(from), is_accumulator(to)) {
        (Some(false), _) | (_, Some(true)) if is_transposed => {
            fail!("a transposition must make an accumulator into a factor")
        }
        (Some(true), Some(false))
            if cx.has_any(&[C::CooperativeMatrixConversionsNV, C::CooperativeMatrixConversionsEXT]) =>
        {
            Ok(())
        }
        (Some(false), Some(true)) if cx.has(C::CooperativeMatrixConversionsEXT) => Ok(()),
        (Some(from), Some(to)) if from == to && i.op == Op::CooperativeMatrixConvertUseEXT => {
            fail!("this must convert between an accumulator and a factor")
        }
        _ => agree(to.usage, from.usage, "use"),
    }
}

pub fn check(i: &Inst<'_>) -> Check {
    match i.op {
        Op::CooperativeMatrixMulAddKHR | Op::CooperativeMatrixMulAddNV => multiply(i),
        Op::CooperativeMatrixLengthKHR => {
            i.returns(U32).and_then(|()| i.refers_to(0, Op::TypeCooperativeMatrixKHR))
        }
        Op::CooperativeMatrixLengthNV => {
            i.returns(U32).and_then(|()| i.refers_to(0, Op::TypeCooperativeMatrixNV))
        }
        Op::CooperativeMatrixGetCoordinateEXT => i.signature(I32.vec(2), &[KHR, I32]),
        Op::CooperativeMatrixConvertUseEXT | Op::CooperativeMatrixTransposeNV => {
            let is_integer = i.ty.component().is(INT) && i.op == Op::CooperativeMatrixConvertUseEXT;
            i.signature(
                KHR,
                &[if is_integer { INT.or_cooperative().same_width() } else { KHR.same_component() }],
            )?;
            convertible(i)
        }
        Op::CooperativeMatrixReduceEXT => reduce(i),
        Op::CooperativeMatrixPerElementOpEXT => per_element(i),
        Op::CooperativeMatrixLoadKHR | Op::CooperativeMatrixLoadNV => matrix_access(i, Direction::Read),
        Op::CooperativeMatrixStoreKHR | Op::CooperativeMatrixStoreNV => matrix_access(i, Direction::Write),
        Op::CooperativeMatrixLoadTensorNV => tensor_access(i, Direction::Read),
        Op::CooperativeMatrixStoreTensorNV => tensor_access(i, Direction::Write),
        Op::CooperativeVectorLoadNV => {
            i.signature(VECTOR, &[ANY, OFFSET])?;
            masked_access(i, 2, Direction::Read, array_pointer(i, 0)?)
        }
        Op::CooperativeVectorStoreNV => {
            i.takes_each(1, &[OFFSET, VECTOR])?;
            masked_access(i, 3, Direction::Write, array_pointer(i, 0)?)
        }
        Op::CooperativeVectorOuterProductAccumulateNV => {
            array_pointer(i, 0)?;
            let known = I32.constant();
            i.takes_each(
                1,
                &[
                    OFFSET,
                    COOPERATIVE_VECTOR,
                    COOPERATIVE_VECTOR.same_component().as_operand(2),
                    known,
                    known,
                    I32,
                ],
            )
        }
        Op::CooperativeVectorReduceSumAccumulateNV => {
            array_pointer(i, 0).and_then(|_| i.takes_each(1, &[OFFSET, COOPERATIVE_VECTOR]))
        }
        Op::CooperativeVectorMatrixMulNV | Op::CooperativeVectorMatrixMulAddNV => multiply_vector(i),
        _ => Ok(()),
    }
}

fn multiply(i: &Inst<'_>) -> Check {
    let matrix = if i.op == Op::CooperativeMatrixMulAddKHR { KHR } else { of(Op::TypeCooperativeMatrixNV) };
    i.signature(matrix, &[matrix; 3])?;
    let [a, b, c, result] = [i.type_of(0), i.type_of(1), i.type_of(2), i.ty].map(|ty| Shape::of(i.cx, ty));
    let uses = [Use::MatrixAKHR, Use::MatrixBKHR, Use::MatrixAccumulatorKHR, Use::MatrixAccumulatorKHR];
    for (shape, usage) in [a, b, c, result].into_iter().zip(uses) {
        agree(shape.usage, Some(usage), "use of each matrix and its place in the product")?;
    }
    agree(a.scope, b.scope, "scope")?;
    agree(a.columns, b.rows, "inner dimension")?;
    let product = Shape { scope: a.scope.or(b.scope), columns: b.columns, ..a };
    product.require_size(c)?;
    product.require_size(result)?;
    c.require_size(result)
}

/// Requires a function operand with this result and these parameters.
fn callback(i: &Inst<'_>, at: usize, result: Ty<'_>, parameters: &[Option<Ty<'_>>]) -> Check {
    i.refers_to(at, Op::Function)?;
    let signature = i.cx.signature(i.input(at));
    ensure!(signature.part(0).id == result.id, "{} must return {result}", i.name(at));
    ensure!(
        signature.parts(1).len() == parameters.len(),
        "{} must take {} parameters",
        i.name(at),
        parameters.len()
    );
    for (found, expected) in signature.parts(1).zip(parameters) {
        match expected {
            Some(expected) => {
                ensure!(found.id == expected.id, "{} takes {found} in place of {expected}", i.name(at))
            }
            None => ensure!(found.is(I32), "{} takes {found} in place of {I32}", i.name(at)),
        }
    }
    Ok(())
}

fn reduce(i: &Inst<'_>) -> Check {
    i.signature(KHR, &[KHR.same_component()])?;
    let (to, from) = (Shape::of(i.cx, i.ty), Shape::of(i.cx, i.type_of(0)));
    for shape in [to, from] {
        agree(shape.usage, Some(Use::MatrixAccumulatorKHR), "use and that of an accumulator")?;
    }
    let double = |size: Option<u64>| size.map(|size| size.saturating_mul(2));
    let (rows, columns) = match i.input(1) {
        Reduce::Row => (to.rows, None),
        Reduce::Column => (None, to.columns),
        mask if mask == Reduce::Row | Reduce::Column => (None, None),
        Reduce::CooperativeMatrixReduce2x2 => (double(to.rows), double(to.columns)),
        mask => fail!("the reduction must be Row, Column, both, or 2x2 alone, not {mask}"),
    };
    from.require_size(Shape { rows, columns, ..to })?;
    callback(i, 2, i.ty.component(), &[Some(i.ty.component()); 2])
}

fn per_element(i: &Inst<'_>) -> Check {
    i.signature(KHR, &[RESULT])?;
    let mut parameters = vec![None, None, Some(i.ty.component())];
    for at in 2..i.count() {
        let is_matrix = i.type_of(at).is_cooperative_matrix();
        i.takes(at, if is_matrix { RESULT } else { ANY })?;
        parameters.push(Some(if is_matrix { i.ty.component() } else { i.type_of(at) }));
    }
    callback(i, 1, i.ty.component(), &parameters)
}

fn buffer_pointer<'c>(i: &Inst<'c>, at: usize) -> Check<Ty<'c>> {
    i.takes(at, ANY.pointer(BUFFERS))?;
    memory::accessed(i, at)
}

fn array_pointer<'c>(i: &Inst<'c>, at: usize) -> Check<Ty<'c>> {
    let pointer = buffer_pointer(i, at)?;
    let array = pointer.pointee();
    ensure!(
        pointer.is_untyped_pointer() || array.is_array() && array.element().is(NUMBERS),
        "{} must point to an array of numbers or vectors",
        i.name(at)
    );
    Ok(pointer)
}

fn masked_access(i: &Inst<'_>, at: usize, direction: Direction, pointer: Ty<'_>) -> Check {
    if at < i.count() { memory::operands(i, at, direction, pointer, i.cx.ty(Id(0))) } else { Ok(()) }
}

fn matrix_access(i: &Inst<'_>, direction: Direction) -> Check {
    let is_khr = matches!(i.op, Op::CooperativeMatrixLoadKHR | Op::CooperativeMatrixStoreKHR);
    let (matrix, at) = if direction == Direction::Read { (i.ty, 1) } else { (i.type_of(1), 2) };
    let expected = if is_khr { Op::TypeCooperativeMatrixKHR } else { Op::TypeCooperativeMatrixNV };
    ensure!(matrix.op == expected, "the matrix must be an {expected}, not {matrix}");
    let pointer = memory::accessed(i, 0)?;
    if i.cx.is_vulkan || !is_khr {
        i.takes(0, ANY.pointer(BUFFERS)).vuid(vuid!("Pointer-08973"))?;
    }
    i.takes(0, NUMBERS.pointer(&[]))?;
    if is_khr {
        i.takes_each(at, &[I32.constant(), INT])?;
        layout(i, at, Shape::of(i.cx, matrix), matrix.width)?;
    } else {
        i.takes_each(at, &[INT, BOOL.constant()])?;
    }
    masked_access(i, at + 2, direction, pointer)
}

fn layout(i: &Inst<'_>, at: usize, shape: Shape, width: u32) -> Check {
    let Some(layout) = i.cx.constant_word(i.input(at)) else { return Ok(()) };
    let is_interleaved =
        matches!(layout, Layout::RowBlockedInterleavedARM | Layout::ColumnBlockedInterleavedARM);
    forbid!(
        (is_interleaved || layout <= Layout::ColumnMajorKHR) && i.count() <= at + 1,
        "{layout} needs a stride"
    );
    if !is_interleaved {
        return Ok(());
    }
    i.needs(&[C::CooperativeMatrixLayoutsARM], layout)?;
    i.takes_constant(at + 1)?;
    let Some(stride) = i.constant(at + 1) else { return Ok(()) };
    ensure!(matches!(stride, 1 | 2 | 4), "with {layout}, the stride must be 1, 2 or 4");
    let across = (128 * stride / u64::from(width.max(1))).max(1);
    let (rows, columns) = if layout == Layout::RowBlockedInterleavedARM { (4, across) } else { (across, 4) };
    let fits = |size: Option<u64>, block| size.is_none_or(|size| size % block == 0);
    ensure!(
        fits(shape.rows, rows) && fits(shape.columns, columns),
        "the matrix must be made of {rows}x{columns} blocks"
    );
    Ok(())
}

fn tensor_access(i: &Inst<'_>, direction: Direction) -> Check {
    let is_load = direction == Direction::Read;
    i.takes_each(1, &[KHR, of(Op::TypeTensorLayoutNV)])?;
    i.takes(1, if is_load { RESULT } else { ANY })?;
    masked_access(i, 3, direction, buffer_pointer(i, 0)?)?;
    let mut at = memory::after_operands(i, 3);
    let mask: Addressing = i.input(at);
    forbid!(
        mask.contains(Addressing::DecodeVectorFunc) && !mask.contains(Addressing::DecodeFunc),
        "DecodeVectorFunc needs DecodeFunc"
    );
    for operand in spiracle_grammar::bits_of(mask.0).map(Addressing) {
        at += 1;
        if operand == Addressing::TensorView {
            i.takes(at, of(Op::TypeTensorViewNV))?;
        } else {
            ensure!(is_load, "only a load may have {operand}");
            decoder(i, at, operand)?;
        }
    }
    Ok(())
}

fn decoder(i: &Inst<'_>, at: usize, operand: Addressing) -> Check {
    i.refers_to(at, Op::Function)?;
    let (signature, component) = (i.cx.signature(i.input(at)), i.ty.component());
    let result = signature.part(0);
    if operand == Addressing::DecodeFunc {
        ensure!(result == component, "{operand} must return {component}");
    } else {
        let is_vector = result.is_vector() && matches!(result.length, 0 | 2 | 4 | 8);
        ensure!(is_vector && result.element() == component, "{operand} must return 2, 4 or 8 of {component}");
    }
    let dimensions = i.cx.constant(i.type_of(2).input(0)).unwrap_or(0);
    let coordinates = I32.array(dimensions as u8);
    let wants = [ANY.pointer(&[S::PhysicalStorageBuffer]), coordinates, coordinates];
    for (number, want) in (1..).zip(wants) {
        ensure!(signature.part(number).is(want), "parameter {number} of {operand} must be {want}");
    }
    Ok(())
}

fn multiply_vector(i: &Inst<'_>) -> Check {
    const KNOWN: Want = I32.constant();
    let has_bias = i.op == Op::CooperativeVectorMatrixMulAddNV;
    i.signature(VECTOR, &[VECTOR, KNOWN, ANY, OFFSET, KNOWN])?;
    ensure!(
        i.ty.component().is(I32) || i.ty.component().is(FLOAT.bits(16 | 32)),
        "the result cannot be of {}",
        i.ty.component()
    );
    array_pointer(i, 2)?;
    if has_bias {
        array_pointer(i, 5)?;
        i.takes_each(6, &[OFFSET, KNOWN])?;
    }
    let m = if has_bias { 8 } else { 5 };
    i.takes_each(m, &[KNOWN, KNOWN, KNOWN, BOOL.constant(), I32])?;
    let length = |ty: Ty<'_>| Some(u64::from(ty.length)).filter(|&length| length != 0);
    agree(length(i.ty), i.constant(m), "result's length and M")?;
    match i.cx.constant_word(i.input(1)) {
        None | Some(ComponentType::SignedInt8PackedNV | ComponentType::UnsignedInt8PackedNV) => Ok(()),
        Some(_) => agree(length(i.type_of(0)), i.constant(m + 1), "input's length and K"),
    }
}
