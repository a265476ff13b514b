//! Leaves a function with only reachable blocks and no phis.

use spiracle_grammar::Op;
use spiracle_ssa::{Block, Flow, Inst, Instruction, Operand};
use spiracle_support::{HashMap, HashSet};

use super::Editor;

pub(super) fn prepare(editor: &mut Editor<'_>) {
    let flow = editor.drop_unreachable();
    for block in editor.function.order.clone() {
        join_equal_arms(editor, block);
    }
    let mut shared_ends = Vec::new();
    for block in editor.function.order.clone() {
        let function = &*editor.function;
        let insts = &function.blocks[block].insts;
        let phis: Vec<Inst> =
            insts.iter().copied().take_while(|&inst| function.get(inst).op == Op::Phi).collect();
        let only_ends = insts.len() == phis.len() + 1 && flow.successors(block).len() == 0;
        let is_plain = matches!(
            function.get(editor.terminator(block)).op,
            Op::Return | Op::ReturnValue | Op::Unreachable
        );
        if only_ends && is_plain && flow.predecessors(block).len() > 1 {
            shared_ends.push(block);
        } else {
            phis.into_iter().for_each(|phi| demote(editor, &flow, phi));
        }
    }
    if !shared_ends.is_empty() {
        unshare_ends(editor, &flow, &shared_ends);
    }
}

fn join_equal_arms(editor: &mut Editor<'_>, block: Block) {
    let terminator = editor.terminator(block);
    let old = editor.function.get(terminator);
    if let (Op::BranchConditional, &[_, then, otherwise, ..]) = (old.op, old.operands)
        && then == otherwise
    {
        let attached = old.attached;
        editor
            .function
            .set(terminator, Instruction { op: Op::Branch, ty: None, operands: &[then], attached });
    }
}

/// Makes a phi a load. The variable is its alone, so a store for an edge that is not taken does no harm.
fn demote(editor: &mut Editor<'_>, flow: &Flow, phi: Inst) {
    let old = editor.function.get(phi);
    let (Some(ty), attached, arms) = (old.ty, old.attached, old.operands.to_vec()) else { return };
    let variable = editor.variable(ty);
    for arm in arms.chunks_exact(2) {
        if let [Operand::Value(value), Operand::Block(from)] = *arm
            && flow.is_reachable(from)
        {
            editor.store_at_end(from, variable, value);
        }
    }
    editor
        .function
        .set(phi, Instruction { op: Op::Load, ty: Some(ty), operands: &[variable.into()], attached });
}

/// Gives each edge to a bare return a return of its own. It is how an early return was written, and needs no goal.
fn unshare_ends(editor: &mut Editor<'_>, flow: &Flow, ends: &[Block]) {
    let mut copies = HashMap::default();
    for &end in ends {
        let old = editor.function.get(editor.terminator(end));
        let (op, attached, result) = (old.op, old.attached, old.operands.first().copied());
        let phi =
            result.and_then(Operand::as_inst).filter(|inst| editor.function.blocks[end].insts.contains(inst));
        let edges: Vec<(Block, Option<Operand>)> = match phi {
            Some(phi) => {
                let arms = editor.function.get(phi).operands.chunks_exact(2);
                arms.filter_map(|arm| Some((arm[1].as_block()?, Some(arm[0])))).collect()
            }
            None => flow.predecessors(end).map(|from| (from, result)).collect(),
        };
        for (from, result) in edges.into_iter().filter(|&(from, _)| flow.is_reachable(from)) {
            let copy = editor.append_block();
            let mut code = editor.at(copy);
            code.attached = attached;
            code.effect(op, result.as_slice());
            copies.insert((from, end), copy);
        }
    }
    for from in editor.function.order.clone() {
        editor.retarget(from, |to| copies.get(&(from, to)).copied().unwrap_or(to));
    }
    // The ends are in the order of the blocks, which need not be that of their handles.
    let ends: HashSet<Block> = ends.iter().copied().collect();
    editor.function.order.retain(|block| !ends.contains(block));
}
