//! Reading constants, and gathering them at the top of their scope.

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

/// Keeps one op for each constant, in the entry block.
///
/// The order is MLIR's, which FileCheck tests depend on: constants that lead the block stay where
/// they are, and any other goes in front of them.
pub(super) fn hoist(ir: &mut Ir, scope: Op) {
    let (Some(entry), [_]) = (ir.body(scope), ir.regions(scope)) else { return };
    let (mut kept, mut last_leading) = (HashMap::default(), None);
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
