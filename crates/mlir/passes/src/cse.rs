//! `--cse`: a pure op gives way to an equal one that dominates it, and goes if it is unused.

use std::cell::RefCell;

use spiracle_ir::OpKind;
use spiracle_support::{DominatorTree, Graph};

use crate::prelude::*;

type Expression = (OpKind, Attr, Type, SmallVec<[Value; 3]>);

struct Search<'a> {
    ir: &'a mut Ir,
    used: HashMap<Value, usize>,
    /// The walk follows the dominator tree, so an op whose block it has left is never needed again.
    latest: HashMap<Expression, Op>,
    dominating: HashSet<Block>,
}

pub fn run(ir: &mut Ir, root: Op) {
    for scope in scope::all(ir, root) {
        let used = scope::use_counts(ir, &scope::ops(ir, scope));
        Search { ir, used, latest: HashMap::default(), dominating: HashSet::default() }.regions(scope);
        scope::apply_replacements(ir, scope);
    }
}

enum Event {
    Enter(Block),
    Leave(Block),
}

/// A depth-first walk of the region's dominator tree.
fn dominator_walk(ir: &Ir, region: Region) -> Vec<Event> {
    let blocks = match *ir.blocks(region) {
        [] => return Vec::new(),
        [only] => return vec![Event::Enter(only), Event::Leave(only)],
        ref blocks => blocks,
    };
    let dominators = DominatorTree::new(&ir.control_flow(region), 0);
    let edges = (0..blocks.len() as u32).filter_map(|at| Some((dominators.immediate_dominator(at)?, at)));
    let events = RefCell::new(Vec::new());
    Graph::new(blocks.len(), edges).depth_first(
        0,
        |at, _| events.borrow_mut().push(Event::Enter(blocks[at as usize])),
        |at| events.borrow_mut().push(Event::Leave(blocks[at as usize])),
    );
    events.into_inner()
}

impl Search<'_> {
    fn regions(&mut self, owner: Op) {
        let ir = &*self.ir;
        for event in
            ir.regions(owner).iter().flat_map(|&region| dominator_walk(ir, region)).collect::<Vec<_>>()
        {
            match event {
                Event::Enter(block) => {
                    self.dominating.insert(block);
                    self.ir.ops(block).collect::<Vec<_>>().into_iter().for_each(|op| self.visit(op));
                }
                Event::Leave(block) => _ = self.dominating.remove(&block),
            }
        }
    }

    fn visit(&mut self, op: Op) {
        let ir = &mut *self.ir;
        if ir.has_trait(op, Traits::PURE) && !ir.has_trait(op, Traits::TERMINATOR) {
            if ir.results(op).all(|result| !self.used.contains_key(&result)) {
                ir.detach(op);
            } else if ir.results(op).len() == 1 && ir.regions(op).is_empty() {
                self.merge(op);
            }
        } else if scope::has_inner_regions(ir, op) && ir.def(op).is_some() {
            self.regions(op);
        }
    }

    fn merge(&mut self, op: Op) {
        let ir = &mut *self.ir;
        scope::resolve_operands(ir, op);
        let mut operands = SmallVec::from_slice(ir.operands(op));
        if ir.has_trait(op, Traits::COMMUTATIVE) {
            operands.sort_unstable();
        }
        let latest =
            self.latest.entry((ir.kind(op), ir.dictionary(op), ir.result_type(op), operands)).or_insert(op);
        if *latest != op && ir.parent_block(*latest).is_some_and(|block| self.dominating.contains(&block)) {
            scope::replace_op(ir, op, ir.result(*latest));
        } else {
            *latest = op;
        }
    }
}
