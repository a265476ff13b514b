//! The order in which the blocks of a region are written.

use smallvec::SmallVec;
use spiracle_dialect::Spirv;
use spiracle_grammar::Op as Opcode;
use spiracle_ir::{Block, Ir, Region};

/// The order of the text, except that a block waits until a branch to it has been written. That
/// puts it after its dominators. `last` stays last.
pub fn block_order(ir: &Ir, region: Region, last: Option<Block>) -> SmallVec<[Block; 8]> {
    #[derive(Clone, Copy, PartialEq)]
    enum State {
        Unseen,
        Targeted,
        Waiting,
        Written,
    }
    let blocks = ir.blocks(region);
    let at = |block| ir.position(block) as usize;
    let mut states = SmallVec::<[State; 16]>::from_elem(State::Unseen, blocks.len());
    let (mut order, mut ready) = (SmallVec::new(), SmallVec::<[Block; 8]>::new());
    let mut dead_code = None;
    states[0] = State::Targeted;
    for &block in blocks.iter().filter(|&&block| Some(block) != last) {
        if states[at(block)] == State::Targeted {
            ready.push(block);
        } else {
            match dead_code.get_or_insert_with(|| DeadCode::of(ir, region)).fate(ir, block) {
                Fate::Live => states[at(block)] = State::Waiting,
                Fate::Kept => order.push(block),
                Fate::Dropped => {}
            }
        }
        while let Some(block) = ready.pop() {
            states[at(block)] = State::Written;
            order.push(block);
            for successor in ir.last_op(block).map_or(&[][..], |branch| ir.successors(branch)) {
                let state = &mut states[at(successor.block)];
                ready.extend((*state == State::Waiting).then_some(successor.block));
                if *state != State::Written {
                    *state = State::Targeted;
                }
            }
        }
    }
    order.extend(last);
    order
}

enum Fate {
    Live,
    Kept,
    Dropped,
}

/// Which blocks of a region can run, and which ones any op names, by position.
struct DeadCode {
    is_live: Vec<bool>,
    is_named: Vec<bool>,
}

impl DeadCode {
    fn of(ir: &Ir, region: Region) -> Self {
        let blocks = ir.blocks(region);
        let mut dead = Self { is_live: vec![false; blocks.len()], is_named: vec![false; blocks.len()] };
        ir.control_flow(region).depth_first(0, |block, _| dead.is_live[block as usize] = true, |_| {});
        for successor in blocks.iter().flat_map(|&block| ir.ops(block)).flat_map(|op| ir.successors(op)) {
            dead.is_named[ir.position(successor.block) as usize] = true;
        }
        dead
    }

    /// Dead code is kept, unless it says nothing but that it is dead.
    fn fate(&self, ir: &Ir, block: Block) -> Fate {
        let at = ir.position(block) as usize;
        let is_blank = ir.first_op(block).is_some_and(|first| ir.code(first) == Opcode::Unreachable.into());
        if self.is_live[at] {
            Fate::Live
        } else if is_blank && !self.is_named[at] {
            Fate::Dropped
        } else {
            Fate::Kept
        }
    }
}
