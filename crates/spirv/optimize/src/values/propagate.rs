//! Conditional constant propagation, after Wegman and Zadeck.
//!
//! The sweep must assume that a back edge can bring anything. This assumes that it brings nothing new until it
//! is seen to, and so finds what stays constant round a loop. A phi may also come to a value that is no constant.

use cranelift_entity::SecondaryMap;
use spiracle_grammar::{Decoration, Op};
use spiracle_ssa::{Block, Inst, Uses, Value};
use spiracle_support::HashSet;

use super::{is_computation, is_fixed};
use crate::Body;
use crate::body::{arms, used_insts};
use crate::flow::Layout;

/// How far back from a back edge to look for a sign that the search is in vain.
const LOOK_AHEAD: u32 = 3;

/// What is known of a result. It only ever moves down this list.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Known {
    #[default]
    NotYet,
    Is(Value),
    Varies,
}

struct Propagator<'a, 'b> {
    body: &'a mut Body<'b>,
    layout: &'a Layout,
    uses: Uses,
    homes: SecondaryMap<Inst, Option<Block>>,
    known: SecondaryMap<Inst, Known>,
    is_entered: SecondaryMap<Block, bool>,
    taken_edges: HashSet<(Block, Block)>,
    pending_blocks: Vec<Block>,
    pending: Vec<Inst>,
}

impl Body<'_> {
    /// Replaces the phis that keep one value round a loop. Simplifying does the rest.
    pub fn propagate_constants(&mut self) -> bool {
        let layout = self.layout();
        let may_stay = |&block: &Block| {
            self.phis(block).into_iter().any(|phi| {
                let mut back =
                    arms(self.get(phi)).filter(|&(_, from)| !layout.is_forward(from, block)).peekable();
                back.peek().is_some() && back.all(|(value, _)| self.may_repeat(value, phi, LOOK_AHEAD))
            })
        };
        if !layout.has_cycles || !layout.order.iter().any(may_stay) {
            return false;
        }
        let mut propagator = Propagator {
            uses: Uses::new(self.function),
            homes: self.homes(),
            known: self.table_of_insts(),
            is_entered: self.table_of_blocks(),
            taken_edges: HashSet::default(),
            pending_blocks: vec![self.entry()],
            pending: Vec::new(),
            layout: &layout,
            body: self,
        };
        propagator.run();
        propagator.apply()
    }

    /// Whether a back edge may bring a phi nothing new. Most loops have only counters and sums of what they load.
    fn may_repeat(&self, value: Value, phi: Inst, depth: u32) -> bool {
        let definition = self.definition(value);
        let mut operands = definition.arguments().iter().filter_map(|operand| operand.as_value());
        match (definition.op, value) {
            (Op::Phi, _) => true,
            (op, Value::Global(_)) => is_fixed(op) || depth == LOOK_AHEAD,
            (Op::IAdd, _) if definition.value(0) == Some(phi.into()) && definition.global(1).is_some() => {
                false
            }
            (op, _) if op == Op::ExtInst || is_computation(op) => {
                depth == 0 || operands.all(|operand| self.may_repeat(operand, phi, depth - 1))
            }
            _ => false,
        }
    }
}

/// There is none while nothing is known.
fn value_of(known: &SecondaryMap<Inst, Known>, value: Value) -> Option<Value> {
    let Value::Local(inst) = value else { return Some(value) };
    match known[inst] {
        Known::NotYet => None,
        Known::Is(other) => Some(other),
        Known::Varies => Some(value),
    }
}

impl Propagator<'_, '_> {
    fn run(&mut self) {
        self.body.function.parameters.iter().for_each(|&parameter| self.known[parameter] = Known::Varies);
        // Blocks go first, so that a phi with many arms is not judged again for each.
        loop {
            if let Some(block) = self.pending_blocks.pop() {
                if std::mem::replace(&mut self.is_entered[block], true) {
                    self.pending.extend(self.body.phis(block));
                } else {
                    (0..self.body.insts(block).len())
                        .for_each(|at| self.visit(self.body.insts(block)[at], block));
                }
            } else if self.pending.is_empty() {
                return;
            } else {
                let mut pending = std::mem::take(&mut self.pending);
                pending.sort_unstable();
                pending.dedup();
                for inst in pending {
                    if let Some(home) = self.homes[inst] {
                        self.visit(inst, home);
                    }
                }
            }
        }
    }

    fn visit(&mut self, inst: Inst, block: Block) {
        let old = self.known[inst];
        let new = match self.body.get(inst).op {
            _ if old == Known::Varies => return,
            Op::Branch | Op::BranchConditional | Op::Switch => return self.branch(inst, block),
            Op::Phi => self.phi(inst, block),
            op if op == Op::ExtInst || is_computation(op) => self.compute(inst),
            _ => Known::Varies,
        };
        if new != old && new != Known::NotYet {
            // A phi may give up a constant for the instruction that it came from, but for no other constant.
            let is_lower = old == Known::NotYet || matches!(new, Known::Is(Value::Local(_)));
            self.known[inst] = if is_lower { new } else { Known::Varies };
            let is_waiting = |&user: &Inst| {
                self.known[user] != Known::Varies
                    && self.homes[user].is_some_and(|home| self.is_entered[home])
            };
            self.pending.extend(self.uses.of(inst).filter(is_waiting));
        }
    }

    fn phi(&self, phi: Inst, block: Block) -> Known {
        let taken = arms(self.body.get(phi)).filter(|&(_, from)| self.taken_edges.contains(&(from, block)));
        let mut values =
            taken.filter(|arm| arm.0 != phi.into()).filter_map(|(value, _)| value_of(&self.known, value));
        match values.next() {
            None => Known::NotYet,
            Some(first) if first != phi.into() && values.all(|other| other == first) => Known::Is(first),
            Some(_) => Known::Varies,
        }
    }

    fn compute(&mut self, inst: Inst) -> Known {
        let known = &self.known;
        if used_insts(self.body.get(inst)).any(|used| known[used] == Known::NotYet) {
            return Known::NotYet;
        }
        let value_of = |value| value_of(known, value).unwrap_or(value);
        self.body.fold(inst, value_of).map_or(Known::Varies, |constant| Known::Is(constant.into()))
    }

    fn branch(&mut self, terminator: Inst, block: Block) {
        let mut taken = None;
        if let Some(condition) = self.body.get(terminator).value(0) {
            let Some(condition) = value_of(&self.known, condition) else { return };
            taken = self.body.bits(condition.into()).and_then(|bits| self.body.branch_taken(block, bits));
        }
        let taken = taken.filter(|&taken| self.body.can_decide(self.layout, block, taken));
        for to in self.layout.flow.successors(block).filter(|&to| taken.is_none_or(|taken| taken == to)) {
            if self.taken_edges.insert((block, to)) {
                self.pending_blocks.push(to);
            }
        }
    }

    /// A value that is no constant must dominate the phi already, as no edge is removed here.
    fn apply(&mut self) -> bool {
        let mut has_changed = false;
        for &block in &self.layout.order {
            for phi in self.body.phis(block) {
                let Known::Is(value) = self.known[phi] else { continue };
                let is_marked = self
                    .body
                    .globals
                    .has_decoration(self.body.get(phi).attached.decorations, Decoration::NonUniform);
                let is_above = |home| home != block && self.layout.flow.dominates(home, block);
                let is_at_hand = match value {
                    Value::Global(_) => true,
                    Value::Local(inst) => !is_marked && self.homes[inst].is_none_or(is_above),
                };
                if is_at_hand {
                    self.body.function.replace(phi, value);
                    has_changed = true;
                }
            }
        }
        self.body.function.resolve_aliases();
        has_changed
    }
}
