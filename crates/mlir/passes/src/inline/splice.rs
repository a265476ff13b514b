//! Copies bodies into a function. Each block is rebuilt once, however many calls it has.

use spiracle_dialect::generic::Instruction;
use spiracle_dialect::new_op;

use super::legality::{Body, is_return};
use crate::prelude::*;

pub fn inline_calls(ir: &mut Ir, function: Op, calls: &HashMap<Op, Body>) {
    if calls.is_empty() {
        return;
    }
    for region in scope::regions(ir, function) {
        let mut blocks = Vec::new();
        for original in ir.blocks(region).to_vec() {
            let runs_once = ir.body(function) == Some(original);
            let mut current = original;
            blocks.push(current);
            let ops: Vec<Op> = ir.ops(original).collect();
            ops.iter().for_each(|&op| ir.detach(op));
            for op in ops {
                match calls.get(&op) {
                    Some(body) => current = splice(ir, op, body.function, current, &mut blocks, runs_once),
                    None => ir.append(current, op),
                }
            }
        }
        ir.set_blocks(region, &blocks);
    }
    scope::apply_replacements(ir, function);
    if calls.values().any(Body::has_control_flow) {
        sink_sampled_images(ir, function);
    }
}

/// Appends a copy of `callee` to `current`, and its other blocks to `blocks`. Returns the block in
/// which the caller goes on.
fn splice(
    ir: &mut Ir,
    call: Op,
    callee: Op,
    current: Block,
    blocks: &mut Vec<Block>,
    runs_once: bool,
) -> Block {
    let copy = ir.clone_op(callee, &mut HashMap::default());
    if !runs_once {
        store_initializers(ir, copy);
    }
    let copied = ir.blocks(ir.regions(copy)[0]).to_vec();
    let exits: Vec<Op> =
        copied.iter().filter_map(|&block| ir.last_op(block)).filter(|&end| is_return(ir, end)).collect();
    for (parameter, argument) in ir.arguments(copied[0]).to_vec().into_iter().zip(ir.operands(call).to_vec())
    {
        ir.replace(parameter, argument);
    }
    for op in ir.ops(copied[0]).collect::<Vec<_>>() {
        ir.detach(op);
        ir.append(current, op);
    }

    let next = if copied.len() == 1 { current } else { ir.new_block() };
    let location = ir.location(call).with_attr(None);
    for (index, result) in ir.results(call).enumerate() {
        let returned = match exits[..] {
            [only] => ir.operands(only)[index],
            _ => ir.add_argument(next, ir.type_of(result), location),
        };
        ir.replace(result, returned);
    }
    for &exit in &exits {
        if next != current {
            let mut branch = new_op(ir, Opcode::Branch, location);
            branch.add_successor(next, if exits.len() == 1 { &[] } else { ir.operands(exit) });
            Builder::before(ir, exit).insert(&branch);
        }
        ir.detach(exit);
    }
    blocks.extend(copied[1..].iter().copied().chain((next != current).then_some(next)));
    next
}

/// A variable gets its initializer when its function starts, so each run of an inlined body must store it.
fn store_initializers(ir: &mut Ir, function: Op) {
    for op in scope::ops(ir, function) {
        if let (Code::Core(Opcode::Variable), &[initializer], Some(next)) =
            (ir.code(op), ir.operands(op), ir.next_op(op))
        {
            ir.set_operands(op, &[]);
            let variable = ir.result(op);
            Builder::before(ir, next).op(Opcode::Store, &[variable, initializer], None, &[]);
        }
    }
}

/// The result of `OpSampledImage` may be used only in its own block, which a body may have split.
fn sink_sampled_images(ir: &mut Ir, function: Op) {
    let mut originals = Vec::new();
    for user in scope::ops(ir, function) {
        for index in 0..ir.own_operands(user).len() {
            let combines =
                |&op: &Op| Instruction::of(ir, op).is_some_and(|found| found.opcode == Opcode::SampledImage);
            let Some(original) = ir.defining_op(ir.operands(user)[index]).filter(combines) else { continue };
            let state = ir.state_of(original);
            let copy = Builder::before(ir, user).insert(&state);
            ir.operands_mut(user)[index] = ir.result(copy);
            originals.push(original);
        }
    }
    let used = scope::use_counts(ir, &scope::ops(ir, function));
    originals.retain(|&op| !used.contains_key(&ir.result(op)));
    originals.into_iter().for_each(|op| ir.detach(op));
}
