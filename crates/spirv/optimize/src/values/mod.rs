//! Simplifies instructions, in one sweep from the entry on.
//!
//! When an instruction's turn comes its operands are as simple as they get, so it is folded, rewritten by the
//! rules, and looked up among those that dominate it. A branch on a constant is decided at once, and the phis
//! after it see only the edges that are left.

mod composites;
mod constants;
mod conversions;
mod forbidden;
mod forward;
mod lanes;
mod numbering;
mod peepholes;
mod propagate;

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use spiracle_grammar::{Op, OpClass, class_of};
use spiracle_ssa::{Block, Inst, Operand, Value};
use spiracle_support::HashMap;

pub(crate) use self::constants::is_fixed;
use self::forward::{Memory, Version};
use self::numbering::{Context, Numbers};
use crate::Body;
use crate::body::{Operands, arms, used_insts};
use crate::flow::Layout;

/// The rules shrink what they rewrite, but code that has become unreachable may use its own result.
const MOST_REWRITES: usize = 16;

/// What a rule makes of an instruction.
enum Rewrite {
    Value(Value),
    /// Another instruction with the same type and decorations.
    Respelled(Op, Operands),
}

impl Rewrite {
    fn to(op: Op, operands: &[Operand]) -> Self {
        Self::Respelled(op, Operands::from_slice(operands))
    }
}

/// Where a block that has been swept can go.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Leaves {
    /// It is unreachable, or its turn has not come.
    #[default]
    Never,
    Anyhow,
    OnlyTo(Block),
}

struct Sweep<'a, 'b> {
    body: &'a mut Body<'b>,
    layout: &'a Layout,
    numbers: Numbers,
    memory: Memory,
    leaves: SecondaryMap<Block, Leaves>,
    /// The block of each instruction that has had its turn.
    homes: SecondaryMap<Inst, Option<Block>>,
    /// How often each result was used before the sweep. It only says whether a rule pays.
    uses: SecondaryMap<Inst, u32>,
    /// The blocks that still list an instruction that has moved up.
    vacated: Vec<Block>,
    /// What a condition is known to be in the blocks that one dominates.
    conditions: HashMap<Value, (Block, bool)>,
    block: Block,
    /// What the block keeps, so far.
    insts: Vec<Inst>,
    has_changed: bool,
}

/// Whether an opcode computes a number, a bool or a composite from others.
#[inline]
pub(crate) fn is_computation(op: Op) -> bool {
    use OpClass::{Arithmetic, Bit, Composite, Conversion, RelationalAndLogical};
    matches!(class_of(op), Arithmetic | Bit | Composite | Conversion | RelationalAndLogical)
}

impl Body<'_> {
    /// Folds constants and branches, applies the peepholes, and reuses values that were computed, loaded or
    /// stored before. What becomes unused is left for [`Self::remove_dead_code`].
    pub fn simplify_instructions(&mut self) -> bool {
        let layout = self.layout();
        let mut sweep = Sweep {
            numbers: Numbers::new(layout.order.iter().map(|&block| self.insts(block).len()).sum()),
            memory: Memory::new(self, &layout),
            leaves: self.table_of_blocks(),
            homes: self.table_of_insts(),
            uses: self.use_counts(),
            vacated: Vec::new(),
            conditions: HashMap::default(),
            block: self.entry(),
            insts: Vec::new(),
            has_changed: false,
            layout: &layout,
            body: self,
        };
        layout.order.iter().for_each(|&block| sweep.sweep_block(block));
        let Sweep { has_changed, mut vacated, homes, .. } = sweep;
        vacated.sort_unstable();
        vacated.dedup();
        for block in vacated {
            self.function.blocks[block].insts.retain(|&inst| homes[inst] == Some(block));
        }
        self.function.resolve_aliases();
        has_changed
    }

    pub(crate) fn use_counts(&self) -> SecondaryMap<Inst, u32> {
        let mut counts: SecondaryMap<Inst, u32> = self.table_of_insts();
        for user in self.function.insts().filter(|&user| !self.is_debug(user)) {
            used_insts(self.get(user)).for_each(|used| counts[used] += 1);
        }
        counts
    }
}

impl Sweep<'_, '_> {
    /// Whether control may still come along an edge into the current block.
    fn is_live(&self, from: Block) -> bool {
        match self.leaves[from] {
            Leaves::Anyhow => true,
            Leaves::OnlyTo(to) => to == self.block,
            Leaves::Never => self.layout.is_reachable(from) && !self.layout.is_forward(from, self.block),
        }
    }

    fn sweep_block(&mut self, block: Block) {
        self.block = block;
        let layout = self.layout;
        let entries: SmallVec<[Block; 4]> =
            layout.flow.predecessors(block).filter(|&from| self.is_live(from)).collect();
        let is_entered =
            |&from: &Block| layout.is_forward(from, block) || !layout.flow.dominates(block, from);
        if block != layout.order[0] && !entries.iter().any(is_entered) {
            return;
        }
        self.memory.enter(block, &entries, layout);
        if let [only] = entries[..] {
            self.learn_condition(only);
        }
        let start = self.body.start_of(block);
        let old = std::mem::take(&mut self.body.function.blocks[block].insts);
        self.insts.reserve(old.len());
        old[..start].iter().for_each(|&inst| self.visit(inst));
        // A phi may have become a copy.
        self.insts.sort_by_key(|&inst| self.body.get(inst).op == Op::CopyObject);
        old[start..].iter().for_each(|&inst| self.visit(inst));
        self.body.function.blocks[block].insts = std::mem::replace(&mut self.insts, old);
        self.insts.clear();
        self.memory.leave(block);
        self.leaves[block] = self.decide_branch(block).map_or(Leaves::Anyhow, Leaves::OnlyTo);
    }

    /// The current block is entered only from `from`.
    fn learn_condition(&mut self, from: Block) {
        let branch = self.body.get(self.body.terminator(from));
        if let (Op::BranchConditional, &[Operand::Value(condition), then, otherwise, ..]) =
            (branch.op, branch.operands)
            && then != otherwise
        {
            self.conditions.insert(condition, (self.block, then == self.block.into()));
        }
    }

    /// Puts a constant for the condition of a branch or a selection, if a branch before has settled it.
    fn settled_condition(&mut self, inst: Inst) -> Option<Rewrite> {
        let instruction = self.body.get(inst);
        let condition =
            instruction.value(0).filter(|&condition| self.body.bits(condition.into()).is_none())?;
        let &(block, truth) = self.conditions.get(&condition)?;
        let ty = self.body.type_of(condition).filter(|_| self.layout.flow.dominates(block, self.block))?;
        let (op, mut operands) = (instruction.op, Operands::from_slice(instruction.operands));
        operands[0] = self.body.globals.splat(ty, truth.into()).into();
        Some(Rewrite::Respelled(op, operands))
    }

    #[inline]
    fn visit(&mut self, inst: Inst) {
        self.body.resolve_operands(inst);
        if let Some(value) = self.simplest(inst).or_else(|| self.known_value(inst)) {
            let was_copy = self.body.get(inst).op == Op::CopyObject;
            let is_gone = self.body.substitute(inst, value);
            self.has_changed |= is_gone || !was_copy;
            if is_gone {
                return;
            }
        }
        self.homes[inst] = Some(self.block);
        self.insts.push(inst);
    }

    /// Rewrites an instruction until no rule applies, or gives the value that it comes to.
    #[inline]
    fn simplest(&mut self, inst: Inst) -> Option<Value> {
        for _ in 0..MOST_REWRITES {
            match self.rewrite(inst)? {
                Rewrite::Value(value) => return Some(value).filter(|&value| value != inst.into()),
                Rewrite::Respelled(op, operands) => self.body.respell(inst, op, &operands),
            }
            self.has_changed = true;
        }
        None
    }

    #[inline]
    fn rewrite(&mut self, inst: Inst) -> Option<Rewrite> {
        let instruction = self.body.get(inst);
        match instruction.op {
            Op::Load | Op::Store | Op::Branch | Op::Variable => None,
            Op::Phi => self.only_arm(inst).map(Rewrite::Value),
            Op::CopyObject => self.same_as(inst, instruction.value(0)?),
            Op::Undef => instruction.ty.map(|ty| Rewrite::Value(self.body.globals.undefined(ty).into())),
            Op::BranchConditional => self.settled_condition(inst).or_else(|| self.branch_on_negation(inst)),
            Op::AccessChain | Op::InBoundsAccessChain => self.chain(inst),
            Op::Image => self.image_of_sampled(inst),
            Op::CompositeExtract => self.extract(inst),
            Op::CompositeInsert | Op::CompositeConstruct | Op::VectorShuffle => self.composite(inst),
            Op::VectorExtractDynamic | Op::VectorInsertDynamic => self.constant_lane(inst),
            Op::CopyLogical => self.logical_copy(inst),
            op if op == Op::ExtInst || is_computation(op) => self.computation(inst),
            _ => None,
        }
    }

    fn computation(&mut self, inst: Inst) -> Option<Rewrite> {
        if let Some(constant) = self.body.fold(inst, |value| value) {
            return Some(Rewrite::Value(constant.into()));
        }
        let special = match self.body.get(inst).op {
            Op::Bitcast => return self.bitcast(inst),
            Op::UConvert | Op::SConvert | Op::FConvert => self.resize(inst),
            Op::Select => self.select(inst).or_else(|| self.settled_condition(inst)),
            Op::VectorTimesScalar | Op::MatrixTimesScalar => self.scale_by_one(inst),
            _ => None,
        };
        special.or_else(|| self.without_sign_casts(inst)).or_else(|| self.peephole(inst))
    }

    /// `value`, if it has the instruction's type.
    fn same_as(&self, inst: Inst, value: Value) -> Option<Rewrite> {
        (self.body.type_of(value) == self.body.get(inst).ty).then_some(Rewrite::Value(value))
    }

    fn is_used_once(&self, value: Value) -> bool {
        matches!(value, Value::Local(inst) if self.uses[inst] == 1)
    }

    /// The one value that a phi has where it is defined.
    fn only_arm(&mut self, phi: Inst) -> Option<Value> {
        let mut only = None;
        let mut has_undefined = false;
        for (value, _) in
            arms(self.body.get(phi)).filter(|&(value, from)| value != phi.into() && self.is_live(from))
        {
            if self.body.is_undefined(value) {
                has_undefined = true;
            } else if only.replace(value).is_some_and(|other| other != value) {
                return None;
            }
        }
        match only {
            Some(Value::Local(inst)) if has_undefined => {
                let is_parameter = self.body.function.parameters.contains(&inst);
                let home = if is_parameter { self.body.entry() } else { self.homes[inst]? };
                (home != self.block && self.layout.flow.dominates(home, self.block)).then_some(inst.into())
            }
            Some(value) => Some(value),
            None => self.body.get(phi).ty.map(|ty| self.body.globals.undefined(ty).into()),
        }
    }

    fn branch_on_negation(&self, branch: Inst) -> Option<Rewrite> {
        let &[condition, then, otherwise] = self.body.get(branch).operands else { return None };
        let negation = self.body.definition(condition.as_value()?);
        (negation.op == Op::LogicalNot)
            .then(|| Rewrite::to(Op::BranchConditional, &[negation.operands[0], otherwise, then]))
    }

    /// The block that a conditional branch or a switch now always goes to.
    fn decide_branch(&mut self, block: Block) -> Option<Block> {
        let terminator = self.body.get(self.body.terminator(block));
        if !matches!(terminator.op, Op::BranchConditional | Op::Switch) {
            return None;
        }
        let taken = match self.body.bits(terminator.operands[0]) {
            Some(bits) => self.body.branch_taken(block, bits)?,
            None => Some(self.layout.flow.successors(block)).filter(|all| all.len() == 1)?.next()?,
        };
        if !self.body.can_decide(self.layout, block, taken) {
            return None;
        }
        self.has_changed |= self.body.decide(self.layout, block, taken);
        Some(taken)
    }

    /// What an equal instruction gave before, or what memory is known to hold.
    #[inline]
    fn known_value(&mut self, inst: Inst) -> Option<Value> {
        let instruction = self.body.get(inst);
        let op = instruction.op;
        let context = match op {
            Op::Load => return self.load(inst),
            Op::Store => return self.store(inst),
            Op::Phi | Op::SampledImage => Context { block: Some(self.block), ..Context::default() },
            Op::Branch | Op::BranchConditional | Op::Switch | Op::Variable => return None,
            _ => {
                let effects = self.body.effects(inst);
                if effects.writes || effects.reads {
                    self.touch_memory(inst, effects);
                }
                if effects.writes || effects.is_pinned {
                    return None;
                }
                // The invocations that are together stay so in one block, until one of them is demoted.
                let block = effects.is_convergent.then_some(self.block);
                let depends_on_state = effects.reads || effects.is_convergent;
                Context {
                    block,
                    version: if depends_on_state { self.memory.version_for(op) } else { Version::default() },
                }
            }
        };
        self.number(inst, context)
    }
}
