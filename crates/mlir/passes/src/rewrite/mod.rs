//! The rewrite driver: folds ops, applies a pass's patterns and drops dead code until nothing changes.
//!
//! A pattern looks only at an op and at what defines its operands. One sweep in the order of
//! dominance therefore sees every operand in its final form, and needs neither lists of uses nor a
//! worklist.

mod constants;
mod dead_code;
mod folds;
mod merge_blocks;
mod unreachable;

pub use constants::{Lanes, constant_lanes, evaluate, lane_format, lane_operation, splat_bits, zip_lanes};
use spiracle_dialect::decorations;
use spiracle_grammar::Decoration;

use crate::prelude::*;

/// What a pattern did to its op.
pub enum Rewritten {
    /// The op's one result is to be this value.
    Replaced(Value),
    /// The op has no results, and new ops do its work.
    Erased,
    InPlace,
}

/// Builds in front of the op. It must build nothing unless it succeeds.
pub type Pattern = fn(&mut Builder<'_>, Op) -> Option<Rewritten>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum RegionSimplification {
    Disabled,
    /// Remove unreachable blocks and unused block arguments.
    Normal,
    /// Also merge blocks that differ only in their operands.
    Aggressive,
}

#[derive(Clone, Copy)]
pub struct Driver {
    pub pattern: Pattern,
    pub regions: RegionSimplification,
    pub max_sweeps: usize,
    /// For each sweep.
    pub max_rewrites: usize,
}

/// Ops outside a function may use each other in a ring, which a rewrite in place could circle for ever.
const REWRITES_IN_PLACE: usize = 8;

impl Driver {
    pub const fn new(pattern: Pattern) -> Self {
        Self { pattern, regions: RegionSimplification::Normal, max_sweeps: 10, max_rewrites: usize::MAX }
    }

    /// Returns whether the last sweep found nothing left to do.
    pub fn run(&self, ir: &mut Ir, root: Op) -> bool {
        let mut has_converged = true;
        for scope in scope::all(ir, root) {
            has_converged &= (0..self.max_sweeps).any(|_| !self.sweep(ir, scope));
        }
        has_converged
    }

    /// Returns whether anything changed.
    fn sweep(&self, ir: &mut Ir, scope: Op) -> bool {
        let simplifies_regions = self.regions >= RegionSimplification::Normal;
        constants::hoist(ir, scope);
        let mut rewrites = 0;
        for op in scope::ops_in_flow_order(ir, scope) {
            self.rewrite(ir, op, &mut rewrites);
        }
        scope::apply_replacements(ir, scope);
        let mut has_changed = rewrites > 0;
        has_changed |= simplifies_regions && unreachable::remove(ir, scope);
        has_changed |= dead_code::remove(ir, scope, simplifies_regions);
        has_changed |= self.regions == RegionSimplification::Aggressive && merge_blocks::run(ir, scope);
        has_changed
    }

    /// Rewrites an op, and then the ops that this put in its place.
    fn rewrite(&self, ir: &mut Ir, first: Op, rewrites: &mut usize) {
        let Some(block) = ir.parent_block(first) else { return };
        let end = ir.next_op(first);
        let mut next = Some(first);
        let mut in_place = 0;
        while let Some(op) = next.filter(|&op| Some(op) != end && *rewrites < self.max_rewrites) {
            scope::resolve_operands(ir, op);
            let previous = ir.previous_op(op);
            match self.apply(&mut Builder::before(ir, op), op) {
                Some(Rewritten::Replaced(value)) if value != ir.result(op) => {
                    scope::replace_op(ir, op, value)
                }
                Some(Rewritten::Erased) => ir.detach(op),
                Some(Rewritten::InPlace) if in_place < REWRITES_IN_PLACE => in_place += 1,
                _ => {
                    next = ir.next_op(op);
                    continue;
                }
            }
            *rewrites += 1;
            next = previous.map_or(ir.first_op(block), |previous| ir.next_op(previous));
        }
    }

    fn apply(&self, builder: &mut Builder<'_>, op: Op) -> Option<Rewritten> {
        let ir = &*builder.ir;
        let is_candidate = ir.has_trait(op, Traits::PURE) || ir.code(op) == Pseudo::Selection.into();
        if scope::is_specialized(ir, op) || !is_candidate || !is_plain(ir, op) {
            return None;
        }
        folds::fold(builder, op).or_else(|| (self.pattern)(builder, op))
    }
}

/// The decorations that only allow a device more than it may do without them.
const LIBERTIES: [Decoration; 4] = [
    Decoration::NoSignedWrap,
    Decoration::NoUnsignedWrap,
    Decoration::RelaxedPrecision,
    Decoration::FPFastMathMode,
];

/// Whether a program means the same without the op's decorations. It does not without `NonUniform`.
pub fn is_plain(ir: &Ir, op: Op) -> bool {
    let own = ir.def(op).map_or(&[][..], |def| def.form.attributes);
    let is_harmless = |name: &str| {
        own.iter().any(|spec| spec.name == name)
            || decorations::from_attribute_name(name).is_none_or(|decoration| LIBERTIES.contains(&decoration))
    };
    ir.attributes(op).iter().all(|entry| is_harmless(ir.text(entry.0)))
}

/// The op that defines `value`, if it has this opcode and a pattern may look through it.
pub fn producer(ir: &Ir, value: Value, opcode: Opcode) -> Option<Op> {
    ir.defining_op(value).filter(|&op| ir.code(op) == opcode.into() && is_plain(ir, op))
}

/// Gives each edge of a branch a new target and new arguments.
fn edit_edges(ir: &mut Ir, branch: Op, mut edit: impl FnMut(&mut Block, &mut Vec<Value>)) {
    let mut operands = ir.own_operands(branch).to_vec();
    let edges: Vec<_> = ir.edges(branch).map(|(target, passed)| (target, passed.to_vec())).collect();
    for (index, (mut block, mut passed)) in edges.into_iter().enumerate() {
        edit(&mut block, &mut passed);
        ir.successors_mut(branch)[index] =
            spiracle_ir::Successor { block, argument_count: passed.len() as u32 };
        operands.extend(passed);
    }
    ir.set_operands(branch, &operands);
}

/// The blocks that structured control flow needs, whether or not anything branches to them.
fn structural_blocks(ir: &Ir, region: Region) -> Vec<Block> {
    let blocks = ir.blocks(region);
    let by_position = match (ir.region_owner(region).map(|owner| ir.code(owner)), blocks) {
        (Some(Code::Pseudo(Pseudo::Loop)), &[entry, header, .., continuing, merge]) => {
            vec![entry, header, continuing, merge]
        }
        (Some(Code::Pseudo(Pseudo::Selection)), &[header, .., merge]) => vec![header, merge],
        _ => blocks.first().copied().into_iter().collect(),
    };
    let marks = blocks.iter().filter_map(|&block| scope::merge_mark(ir, block));
    by_position.into_iter().chain(marks.flat_map(|mark| ir.successors(mark)).map(|edge| edge.block)).collect()
}
