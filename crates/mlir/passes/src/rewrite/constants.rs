//! Reading constants, computing with them, and gathering them at the top of their scope.

use spiracle_evaluate::{Float, Format, Operation, Shape};
use spiracle_ir::FloatKind;

use crate::prelude::*;

/// The bits of each component of a constant, or of one that stands for all.
pub type Lanes = SmallVec<[u64; 4]>;

pub(super) fn constant_op(ir: &Ir, value: Value) -> Option<Op> {
    ir.defining_op(value).filter(|&op| ir.has_trait(op, Traits::CONSTANT))
}

pub fn constant_lanes(ir: &Ir, value: Value) -> Option<Lanes> {
    let attr = ir.attr(constant_op(ir, value)?, key::VALUE)?;
    match *ir.attr_data(attr) {
        _ if ir.attr_type(attr) != Some(ir.type_of(value)) => None,
        AttrData::Int { bits, .. } | AttrData::Float { bits, .. } => Some(Lanes::from_slice(&[bits])),
        AttrData::Dense { ref elements, .. } if !elements.is_empty() => Some(Lanes::from_slice(elements)),
        _ => None,
    }
}

/// The bits of a constant whose lanes are all the same.
pub fn splat_bits(ir: &Ir, value: Value) -> Option<u64> {
    let [bits] = constant_lanes(ir, value)?[..] else { return None };
    Some(bits)
}

/// Combines constants lane by lane. There is no result if any lane has none.
pub fn zip_lanes<const N: usize>(
    ir: &Ir,
    values: [Value; N],
    combine: impl Fn([u64; N]) -> Option<u64>,
) -> Option<Lanes> {
    let inputs: SmallVec<[Lanes; 3]> =
        values.iter().map(|&value| constant_lanes(ir, value)).collect::<Option<_>>()?;
    let count = inputs.iter().map(SmallVec::len).max()?;
    (0..count).map(|lane| combine(std::array::from_fn(|at| inputs[at][lane % inputs[at].len()]))).collect()
}

/// The format of a scalar, or of a vector's lanes. A float that the evaluator lacks is only its bits.
pub fn lane_format(ir: &Ir, ty: Type) -> Option<Format> {
    let scalar = ir.element_or_self(ty);
    match ir.as_float(scalar) {
        Some(FloatKind::F16) => Some(Format::Float(Float::F16)),
        Some(FloatKind::BF16) => Some(Format::Float(Float::BF16)),
        Some(FloatKind::F32) => Some(Format::Float(Float::F32)),
        Some(FloatKind::F64) => Some(Format::Float(Float::F64)),
        _ => Format::int(ir.bit_width(scalar)?),
    }
}

/// What a core op with one result does to each lane.
pub fn lane_operation(ir: &Ir, op: Op) -> Option<Operation> {
    let Code::Core(opcode) = ir.code(op) else { return None };
    let shape = |value| lane_format(ir, ir.type_of(value)).map(Format::scalar);
    let operands: SmallVec<[Shape; 3]> = ir.operands(op).iter().copied().map(shape).collect::<Option<_>>()?;
    Operation::new(opcode, &operands, &[shape(ir.results(op).next()?)?])
}

/// Applies an operation to each lane of constants. There is no result if any lane is undefined.
pub fn evaluate<const N: usize>(ir: &Ir, operation: &Operation, values: [Value; N]) -> Option<Lanes> {
    zip_lanes(ir, values, |lane| operation.of_scalars(lane).ok())
}

/// Keeps one op for each constant, in the entry block.
///
/// The order is MLIR's, which FileCheck tests depend on: constants that lead the block stay where
/// they are, and any other goes in front of them.
pub(super) fn hoist(ir: &mut Ir, scope: Op) {
    let (Some(entry), [_]) = (ir.body(scope), ir.regions(scope)) else { return };
    let mut kept = HashMap::default();
    let mut last_leading = None;
    for op in scope::ops(ir, scope) {
        if !ir.has_trait(op, Traits::CONSTANT) || is_inside_unknown_op(ir, op, scope) {
            continue;
        }
        let first = *kept.entry((ir.kind(op), ir.dictionary(op), ir.result_type(op))).or_insert(op);
        if first != op {
            scope::replace_op(ir, op, ir.result(first));
        } else if ir.parent_block(op) == Some(entry) && ir.previous_op(op) == last_leading {
            last_leading = Some(op);
        } else {
            ir.detach(op);
            ir.prepend(entry, op);
            last_leading.get_or_insert(op);
        }
    }
}

/// An unregistered op may be isolated, for all that is known.
fn is_inside_unknown_op(ir: &Ir, op: Op, scope: Op) -> bool {
    let around = std::iter::successors(ir.parent_op(op), |&op| ir.parent_op(op));
    around.take_while(|&outer| outer != scope).any(|outer| ir.def(outer).is_none())
}
