//! Removes the computations that nothing needs.
//!
//! Unlike the optimizer, it leaves what the source asks of an image or of other invocations.

use cranelift_entity::SecondaryMap;
use spiracle_grammar::Op;
use spiracle_ssa::{Effects, Function, Globals, Inst, Instruction};

pub(crate) fn sweep(globals: &Globals, function: &mut Function) {
    let is_needless = |instruction: Instruction<'_>| match instruction.op {
        Op::Phi | Op::Variable => true,
        Op::Load => instruction.operands.len() == 1,
        _ => Effects::of(instruction, globals).is_pure(),
    };
    let mut pending: Vec<Inst> = function.insts().filter(|&inst| !is_needless(function.get(inst))).collect();
    let mut is_live = SecondaryMap::<Inst, bool>::with_capacity(function.inst_count());
    pending.iter().for_each(|&inst| is_live[inst] = true);
    while let Some(inst) = pending.pop() {
        let used = function.get(inst).operands.iter().filter_map(|operand| operand.as_inst());
        pending.extend(used.filter(|&used| !std::mem::replace(&mut is_live[used], true)));
    }
    function.retain(|_, inst| is_live[inst]);
}
