//! `--spirv-rewrite-inserts`: inserts that fill every part of a composite, in order, become a construct.

use crate::prelude::*;
use crate::rewrite::producer;

pub fn run(ir: &mut Ir, root: Op) {
    for scope in scope::all(ir, root) {
        let mut uses = scope::use_counts(ir, &scope::ops(ir, scope));
        for op in scope::ops_in_flow_order(ir, scope) {
            let Some(chain) = filling_chain(ir, op) else { continue };
            let parts: Vec<Value> =
                chain.iter().rev().map(|&insert| ir.resolve(ir.operands(insert)[0])).collect();
            let ty = ir.result_type(op);
            let construct = Builder::before(ir, op).value(Opcode::CompositeConstruct, &parts, ty);
            scope::replace_op(ir, op, construct);
            // Each insert goes if the one after it was its only user.
            for &insert in &chain[1..] {
                let count = uses.entry(ir.result(insert)).or_insert(1);
                *count -= 1;
                if *count > 0 {
                    break;
                }
                ir.detach(insert);
            }
        }
        scope::apply_replacements(ir, scope);
    }
}

/// The inserts from `last` back to the one of the first part.
fn filling_chain(ir: &Ir, last: Op) -> Option<Vec<Op>> {
    if ir.code(last) != Opcode::CompositeInsert.into() || scope::is_specialized(ir, last) {
        return None;
    }
    let mut composite = ir.result(last);
    let insert_of = |part: u32| {
        let insert = producer(ir, composite, Opcode::CompositeInsert)?;
        composite = ir.operands(insert)[1];
        matches!(*ir.array_of(insert, key::INDICES), [index] if ir.int_value(index) == Some(part.into()))
            .then_some(insert)
    };
    (0..ir.part_count(ir.result_type(last))?).rev().map(insert_of).collect()
}
