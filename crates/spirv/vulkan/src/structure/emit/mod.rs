//! Writes the nest as constructs, by moving each block's instructions into a new block.
//!
//! Each step returns the [`Goals`] of the invocations that fall out of its end. With none, the current
//! block has its terminator; with any, it is still open.

mod branches;
mod loops;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use spiracle_grammar::Op;
use spiracle_ssa::{Block, BlockData, Builder, Inst, Merge, Value};
use spiracle_support::limits::SELECTION_NESTING;

use super::Editor;
use super::goals::Goals;
use super::marks::Marks;
use super::nest::Nest;

pub(super) fn emit(editor: &mut Editor<'_>, nest: &Nest, marks: &Marks) {
    editor.function.order.clear();
    let block = editor.append_block();
    let mut emitter = Emitter { editor, nest, marks, block, goal: None, depth: 0, around: Around::default() };
    emitter.region(nest.entry);
}

/// The blocks that wait for their turn in one region, the lowest rank first.
type Queue = BinaryHeap<Reverse<(u32, Block)>>;

/// A construct that can be left from any depth of selections.
struct Breakable {
    /// The header of a loop, or the block that a switch is broken for.
    key: Block,
    merge: Block,
    breaks: Goals,
}

/// What a branch can reach without leaving a selection by its merge.
#[derive(Default)]
struct Around {
    in_loop: Option<Breakable>,
    /// The loop's latch, and the new block that stands for it.
    latch: Option<(Block, Block)>,
    in_switch: Option<Breakable>,
    /// How many switches there are inside the loop.
    switches: u32,
}

struct Emitter<'e, 'a> {
    editor: &'e mut Editor<'a>,
    nest: &'e Nest,
    marks: &'e Marks,
    /// The new block that is being written.
    block: Block,
    /// The variable, once a test has needed it.
    goal: Option<Inst>,
    depth: u32,
    around: Around,
}

impl Emitter<'_, '_> {
    /// Writes `root` and all that is nested in it.
    fn region(&mut self, root: Block) -> Goals {
        let mut queue = Queue::new();
        let goals = self.node(root, &mut queue);
        self.drain(goals, queue)
    }

    /// Writes the blocks that wait. All that branch to the one of the lowest rank have been written.
    fn drain(&mut self, mut goals: Goals, mut queue: Queue) -> Goals {
        while let Some(Reverse((_, next))) = queue.pop() {
            goals = match goals.only() {
                Some(_) => self.node(next, &mut queue),
                None => self.guarded(next, goals, &mut queue),
            };
        }
        self.jump_if_near(goals)
    }

    /// `if (goal == next) { next }`
    fn guarded(&mut self, next: Block, mut goals: Goals, queue: &mut Queue) -> Goals {
        let is_bound = self.test(&mut goals, next);
        let inside = self.new_block();
        let merge = self.new_block();
        self.set_merge(self.block, merge, 0);
        self.code().branch_if(is_bound, inside, merge);
        self.start(inside);
        self.depth += 1;
        let after = if self.can_nest() { self.region(next) } else { self.node(next, queue) };
        self.depth -= 1;
        self.fall(after, merge, &mut goals);
        self.start(merge);
        goals
    }

    /// Writes one block, or the loop that it heads. What is not nested in it joins the queue.
    fn node(&mut self, old: Block, queue: &mut Queue) -> Goals {
        match &self.nest.nodes[old].heads {
            Some(found) => self.whole_loop(old, found, queue),
            None => self.plain_block(old, queue),
        }
    }

    /// Moves in all of a block but its terminator, which is returned.
    fn move_body(&mut self, old: Block) -> Inst {
        let terminator = self.editor.terminator(old);
        let blocks = &mut self.editor.function.blocks;
        let BlockData { mut insts, attached, .. } = std::mem::take(&mut blocks[old]);
        insts.pop();
        let new = &mut blocks[self.block];
        if new.insts.is_empty() {
            (new.insts, new.attached) = (insts, attached);
        } else {
            new.insts.append(&mut insts);
        }
        terminator
    }

    fn enqueue(&self, queue: &mut Queue, blocks: impl IntoIterator<Item = Block>) {
        queue.extend(blocks.into_iter().map(|block| Reverse((self.nest.nodes[block].rank, block))));
    }

    /// Past the limit, blocks are written one after another, each behind its own test.
    fn can_nest(&self) -> bool {
        self.depth < SELECTION_NESTING
    }

    /// Whether `goal == target`. Those for which it is not stay in `goals`.
    fn test(&mut self, goals: &mut Goals, target: Block) -> Value {
        let variable = *self.goal.get_or_insert_with(|| self.editor.block_variable());
        for store in goals.test_for(target) {
            let number = self.editor.number_of(store.target);
            self.editor.store_at_end(store.at, variable, number);
        }
        let number = self.editor.number_of(target);
        let word = self.editor.globals.int_type(32);
        let mut code = self.code();
        let goal = code.emit(Op::Load, word, &[variable.into()]);
        code.compare(Op::IEqual, goal, number)
    }

    /// The new block by which a `continue` or a `break` reaches `target`, with the goals that gather there.
    fn near(&mut self, target: Block) -> Option<(Block, Option<&mut Goals>)> {
        let Around { in_loop, latch, in_switch, switches } = &mut self.around;
        // Mesa's lavapipe miscompiles a `continue` out of two switches, so that sets a goal instead.
        if let Some((_, label)) = latch.filter(|&(latch, _)| latch == target && *switches < 2) {
            return Some((label, None));
        }
        let left_loop = in_loop.as_mut().filter(|around| !self.nest.is_inside(target, around.key));
        let left = left_loop.or(in_switch.as_mut().filter(|around| around.key == target))?;
        Some((left.merge, Some(&mut left.breaks)))
    }

    /// Records that `goals`, which are all `target`, go to the block that is returned.
    fn leave(&mut self, target: Block, goals: Goals) -> Result<Block, Goals> {
        let Some((label, breaks)) = self.near(target) else { return Err(goals) };
        if let Some(breaks) = breaks {
            breaks.add(goals);
        }
        Ok(label)
    }

    fn jump_if_near(&mut self, goals: Goals) -> Goals {
        let Some(target) = goals.only() else { return goals };
        match self.leave(target, goals) {
            Ok(label) => {
                self.code().branch(label);
                Goals::default()
            }
            Err(goals) => goals,
        }
    }

    /// Ends an arm: those that fall out of it go to `merge`.
    fn fall(&mut self, goals: Goals, merge: Block, at_merge: &mut Goals) {
        if !goals.is_empty() {
            self.code().branch(merge);
            at_merge.add(goals);
        }
    }

    /// Goes on in a merge block, which must exist even if nothing reaches it.
    fn start_merge(&mut self, merge: Block, goals: Goals) -> Goals {
        self.start(merge);
        if goals.is_empty() {
            self.code().effect(Op::Unreachable, &[]);
        }
        goals
    }

    fn set_merge(&mut self, header: Block, block: Block, control: u32) {
        self.editor.function.blocks[header].merge = Some(Merge { control, ..Merge::selection(block) });
    }

    fn code(&mut self) -> Builder<'_> {
        self.editor.at(self.block)
    }

    fn new_block(&mut self) -> Block {
        self.code().new_block()
    }

    fn start(&mut self, block: Block) {
        self.editor.function.order.push(block);
        self.block = block;
    }
}
