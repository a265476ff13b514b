//! Folds: an op's result is a constant, or a value that exists already.
//!
//! What SPIR-V leaves undefined, such as a division by zero, is not folded. Nor is float arithmetic,
//! whose rounding and denormals are for the entry point and the device to choose.

use spiracle_evaluate::{Accuracy, Operation};
use spiracle_grammar::{OpClass, class_of};

use super::constants::constant_op;
use super::{Rewritten, evaluate, lane_format, lane_operation, producer, splat_bits};
use crate::prelude::*;

/// How many inserts an extract looks through, which keeps a sweep linear.
const INSERTS_SEARCHED: usize = 256;

pub(super) fn fold(builder: &mut Builder<'_>, op: Op) -> Option<Rewritten> {
    let Code::Core(opcode) = builder.ir.code(op) else { return None };
    let value = match (opcode, builder.ir.operands(op)) {
        (Opcode::Bitcast, &[operand]) => return bitcast(builder.ir, op, operand),
        (Opcode::CompositeExtract, &[composite]) => extract(builder, op, composite),
        (Opcode::Select, &[condition, yes, no]) => select(builder, op, [condition, yes, no]),
        (Opcode::SNegate | Opcode::Not | Opcode::LogicalNot, &[operand]) => {
            involution(builder, op, opcode, operand)
        }
        (_, &[left, right]) => match binary(builder, op, opcode, [left, right]) {
            None => return constant_to_the_right(builder.ir, op, [left, right]),
            folded => folded,
        },
        _ => None,
    };
    value.map(Rewritten::Replaced)
}

fn constant_to_the_right(ir: &mut Ir, op: Op, [left, right]: [Value; 2]) -> Option<Rewritten> {
    let is_reversed = constant_op(ir, left).is_some() && constant_op(ir, right).is_none();
    (is_reversed && ir.has_trait(op, Traits::COMMUTATIVE)).then(|| {
        ir.operands_mut(op).swap(0, 1);
        Rewritten::InPlace
    })
}

fn is_poison(ir: &Ir, value: Value) -> bool {
    constant_op(ir, value).is_some_and(|op| ir.op_name(op) == "ub.poison")
}

/// The operation on each lane of an integer or boolean op.
fn exact_operation(ir: &Ir, op: Op) -> Option<Operation> {
    lane_operation(ir, op).filter(|found| found.accuracy() == Accuracy::Exact && found.is_per_component())
}

fn binary(builder: &mut Builder<'_>, op: Op, opcode: Opcode, [left, right]: [Value; 2]) -> Option<Value> {
    let ir = &*builder.ir;
    let operation = exact_operation(ir, op)?;
    let ty = ir.result_type(op);
    if left == right {
        match opcode {
            Opcode::ISub | Opcode::BitwiseXor => return Some(builder.splat(ty, 0)),
            Opcode::BitwiseAnd | Opcode::BitwiseOr => return Some(left),
            Opcode::LogicalAnd | Opcode::LogicalOr => {}
            // Any value compares with itself as zero does.
            _ if class_of(opcode) == OpClass::RelationalAndLogical => {
                return Some(builder.splat(ty, operation.of_scalars([0, 0]).ok()?));
            }
            _ => {}
        }
    }
    if let Some(bits) = splat_bits(ir, right) {
        let is_all_ones = bits == lane_format(ir, ir.type_of(left))?.mask();
        match (opcode, bits) {
            (Opcode::IAdd | Opcode::BitwiseOr | Opcode::BitwiseXor, 0)
            | (Opcode::ShiftLeftLogical | Opcode::ShiftRightLogical | Opcode::ShiftRightArithmetic, 0)
            | (Opcode::LogicalOr | Opcode::LogicalNotEqual, 0)
            | (Opcode::IMul | Opcode::SDiv | Opcode::UDiv | Opcode::LogicalAnd, 1) => return Some(left),
            (Opcode::IMul | Opcode::BitwiseAnd | Opcode::LogicalAnd, 0) => return Some(right),
            (Opcode::BitwiseOr | Opcode::LogicalOr, _) if is_all_ones => return Some(right),
            (Opcode::BitwiseAnd, _) if is_all_ones || keeps_extended_bits(ir, left, bits) => {
                return Some(left);
            }
            (Opcode::SMod | Opcode::SRem | Opcode::UMod, 1) => return Some(builder.splat(ty, 0)),
            _ => {}
        }
    }
    let poison =
        [left, right].into_iter().find(|&operand| is_poison(ir, operand) && ir.type_of(operand) == ty);
    poison.or_else(|| {
        let lanes = evaluate(builder.ir, &operation, [left, right])?;
        Some(builder.lanes(ty, &lanes))
    })
}

/// Whether `value` is zero-extended from bits that are all in `mask`.
fn keeps_extended_bits(ir: &Ir, value: Value, mask: u64) -> bool {
    let source = producer(ir, value, Opcode::UConvert).map(|extension| ir.operands(extension)[0]);
    let format = source.and_then(|source| lane_format(ir, ir.type_of(source)));
    format.is_some_and(|format| mask.trailing_ones() >= format.width())
}

/// An op that undoes itself.
fn involution(builder: &mut Builder<'_>, op: Op, opcode: Opcode, operand: Value) -> Option<Value> {
    let ir = &*builder.ir;
    if let Some(inner) = producer(ir, operand, opcode) {
        return Some(ir.operands(inner)[0]);
    } else if is_poison(ir, operand) {
        return Some(operand);
    }
    let lanes = evaluate(ir, &lane_operation(ir, op)?, [operand])?;
    Some(builder.lanes(ir.type_of(operand), &lanes))
}

fn bitcast(ir: &mut Ir, op: Op, operand: Value) -> Option<Rewritten> {
    let source = ir.operands(producer(ir, operand, Opcode::Bitcast)?)[0];
    if ir.type_of(source) == ir.result_type(op) {
        return Some(Rewritten::Replaced(source));
    }
    ir.operands_mut(op)[0] = source;
    Some(Rewritten::InPlace)
}

fn select(builder: &mut Builder<'_>, op: Op, [condition, yes, no]: [Value; 3]) -> Option<Value> {
    match splat_bits(builder.ir, condition) {
        _ if yes == no => Some(yes),
        Some(0) => Some(no),
        Some(_) => Some(yes),
        None => {
            constant_op(builder.ir, condition)?;
            let lanes = evaluate(builder.ir, &lane_operation(builder.ir, op)?, [condition, yes, no])?;
            Some(builder.lanes(builder.ir.type_of(yes), &lanes))
        }
    }
}

fn indices(ir: &Ir, op: Op) -> &[Attr] {
    ir.array_of(op, key::INDICES)
}

fn extract(builder: &mut Builder<'_>, op: Op, mut composite: Value) -> Option<Value> {
    let ir = &*builder.ir;
    let wanted = indices(ir, op);
    for _ in 0..INSERTS_SEARCHED {
        let Some(insert) = producer(ir, composite, Opcode::CompositeInsert) else { break };
        let written = indices(ir, insert);
        if written == wanted {
            return Some(ir.operands(insert)[0]);
        } else if written.starts_with(wanted) || wanted.starts_with(written) {
            return None;
        }
        composite = ir.operands(insert)[1];
    }
    let path: SmallVec<[u32; 4]> =
        wanted.iter().filter_map(|&index| Some(ir.int_value(index)? as u32)).collect();
    let ty = ir.type_of(composite);
    if let (Some(construct), &[index]) = (producer(ir, composite, Opcode::CompositeConstruct), &path[..]) {
        let parts = ir.operands(construct);
        return (ir.part_count(ty) == Some(parts.len() as u32)).then(|| parts[index as usize]);
    }
    let part = constant_part(builder.ir, builder.ir.constant(composite)?, ty, &path)?;
    Some(builder.constant(part, builder.ir.result_type(op)))
}

fn constant_part(ir: &mut Ir, mut constant: Attr, mut ty: Type, mut path: &[u32]) -> Option<Attr> {
    while let (Some(parts), [index, rest @ ..]) = (ir.as_array(constant), path) {
        constant = *parts.get(*index as usize)?;
        ty = ir.part_type(ty, *index)?;
        path = rest;
    }
    if path.is_empty() {
        return Some(constant);
    }
    // Dense elements may fill several levels of arrays, of which only a scalar can be taken.
    let AttrData::Dense { elements, .. } = ir.attr_data(constant) else { return None };
    let mut position = 0;
    for &index in path {
        position = position * ir.part_count(ty).unwrap_or(1) as usize + index as usize;
        ty = ir.part_type(ty, index)?;
    }
    let bits = *elements.get(if elements.len() == 1 { 0 } else { position }).filter(|_| ir.is_scalar(ty))?;
    Some(ir.scalar_attr(ty, bits))
}
