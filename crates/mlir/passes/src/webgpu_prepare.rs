//! `--spirv-webgpu-prepare`: expands the 32-bit ops with two results, and assumes finite floats.

use crate::prelude::*;
use crate::rewrite::{Driver, Rewritten};

pub fn run(ir: &mut Ir, root: Op) {
    Driver::new(pattern).run(ir, root);
}

fn pattern(builder: &mut Builder<'_>, op: Op) -> Option<Rewritten> {
    let ir = &*builder.ir;
    let Code::Core(opcode) = ir.code(op) else { return None };
    let halves = match (opcode, ir.operands(op)) {
        (Opcode::IsInf | Opcode::IsNan, _) => {
            return Some(Rewritten::Replaced(builder.splat(ir.result_type(op), 0)));
        }
        (_, &[first, _]) if ir.bit_width(ir.element_or_self(ir.type_of(first))) != Some(32) => return None,
        (Opcode::IAddCarry, &[left, right]) => add_with_carry(builder, left, right),
        (Opcode::UMulExtended | Opcode::SMulExtended, &[left, right]) => {
            multiply(builder, [left, right], opcode == Opcode::SMulExtended)
        }
        _ => return None,
    };
    Some(Rewritten::Replaced(builder.value(Opcode::CompositeConstruct, &halves, builder.ir.result_type(op))))
}

/// A sum that wraps is less than its operands.
fn add_with_carry(builder: &mut Builder<'_>, left: Value, right: Value) -> [Value; 2] {
    let ty = builder.ir.type_of(left);
    let flags =
        builder.ir.as_vector(ty).map_or(Type::I1, |(length, _)| builder.ir.vector_type(length, Type::I1));
    let [one, zero] = [1, 0].map(|bits| builder.splat(ty, bits));
    let sum = builder.binary(Opcode::IAdd, left, right);
    let has_wrapped = builder.value(Opcode::ULessThan, &[sum, left], flags);
    [sum, builder.value(Opcode::Select, &[has_wrapped, one, zero], ty)]
}

/// Long multiplication in 16-bit digits, where a product, a digit and a carry fit in 32 bits.
fn multiply(builder: &mut Builder<'_>, factors: [Value; 2], is_signed: bool) -> [Value; 2] {
    let ty = builder.ir.type_of(factors[0]);
    let [mask, sixteen, zero] = [0xffff, 16, 0].map(|bits| builder.splat(ty, bits));
    let low = |builder: &mut Builder<'_>, value| builder.binary(Opcode::BitwiseAnd, value, mask);
    let high = |builder: &mut Builder<'_>, value| builder.binary(Opcode::ShiftRightLogical, value, sixteen);
    let [left, right] = factors.map(|factor| {
        let mut digits = vec![low(builder, factor), high(builder, factor)];
        if is_signed {
            let extended = builder.binary(Opcode::ShiftRightArithmetic, factor, sixteen);
            digits.extend([high(builder, extended); 2]);
        }
        digits
    });
    let mut product = [zero; 4];
    for (row, &a) in left.iter().enumerate() {
        for (place, &b) in (row..product.len()).zip(&right) {
            let term = builder.binary(Opcode::IMul, a, b);
            let sum = builder.binary(Opcode::IAdd, product[place], term);
            product[place] = low(builder, sum);
            if let Some(next) = product.get_mut(place + 1) {
                let carry = high(builder, sum);
                *next = builder.binary(Opcode::IAdd, *next, carry);
            }
        }
    }
    [0, 2].map(|place| {
        let upper = builder.binary(Opcode::ShiftLeftLogical, product[place + 1], sixteen);
        builder.binary(Opcode::BitwiseOr, product[place], upper)
    })
}
