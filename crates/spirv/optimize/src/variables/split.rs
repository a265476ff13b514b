//! Gives each member of a struct, an array or a matrix a variable of its own, one level at a time.

use cranelift_entity::SecondaryMap;
use spiracle_grammar::{Decoration, ExtInstSet, Op, ShaderDebugOp as Debug};
use spiracle_ssa::{Attached, Global, Inst, Note, Operand, Type, Value};
use spiracle_support::HashMap;

use super::Access;
use crate::Body;
use crate::body::{DESCRIBED, Operands};
use crate::memory::is_chain;
use crate::types::{part_count, part_type};

/// An aggregate with more parts is split only if it is never loaded or stored whole.
const MOST_COPIED_PARTS: u32 = 128;

/// Copies are not spelled out part by part past this many instructions, which nested arrays would soon reach.
const LARGEST_FUNCTION: usize = 1 << 20;

#[derive(Clone, Copy)]
struct Aggregate {
    ty: Type,
    parts: u32,
    is_indexed: bool,
    /// How many loads and stores there are of all of it.
    copies: usize,
    /// Its `DebugDeclare`.
    declaration: Option<Inst>,
}

struct Splitter<'a, 'b> {
    body: &'a mut Body<'b>,
    aggregates: SecondaryMap<Inst, Option<Aggregate>>,
    members: HashMap<(Inst, u32), Inst>,
    /// Each new variable, with the aggregate and the index that it is for.
    made: Vec<(Inst, Inst, u32)>,
    /// The block that is being rewritten.
    insts: Vec<Inst>,
}

impl Body<'_> {
    pub(super) fn split_aggregates(&mut self) -> bool {
        let Some(aggregates) = self.splittable_aggregates() else { return false };
        let order = self.function.order.clone();
        let mut splitter = Splitter {
            body: self,
            aggregates,
            members: HashMap::default(),
            made: Vec::new(),
            insts: Vec::new(),
        };
        for &block in &order {
            for inst in std::mem::take(&mut splitter.body.function.blocks[block].insts) {
                splitter.rewrite(inst);
            }
            splitter.body.function.blocks[block].insts = std::mem::take(&mut splitter.insts);
        }
        splitter.declare_members();
        self.function.resolve_aliases();
        true
    }

    fn splittable_aggregates(&self) -> Option<SecondaryMap<Inst, Option<Aggregate>>> {
        let mut aggregates: SecondaryMap<Inst, Option<Aggregate>> = SecondaryMap::new();
        let mut candidates = Vec::new();
        for (variable, ty) in self.variables().filter(|&(_, ty)| self.globals.get(ty).op != Op::TypeVector) {
            let initializer = self.get(variable).global(1).map(|constant| self.globals.get(constant).op);
            let has_parts =
                |op| matches!(op, Op::ConstantComposite | Op::SpecConstantComposite | Op::ConstantNull);
            if let Some(parts) = part_count(self.globals, ty).filter(|_| initializer.is_none_or(has_parts)) {
                // What holds a handle must come apart even if it is only copied.
                let is_indexed = !self.target.is_plain(self.globals, ty);
                aggregates[variable] =
                    Some(Aggregate { ty, parts, is_indexed, copies: 0, declaration: None });
                candidates.push(variable);
            }
        }
        for user in self.function.insts().take_while(|_| !candidates.is_empty()) {
            for (at, operand) in self.get(user).operands.iter().enumerate() {
                if let Some(used) = operand.as_inst() {
                    self.note_use(user, at, used, &mut aggregates);
                }
            }
        }
        let mut room = LARGEST_FUNCTION.saturating_sub(self.function.inst_count());
        for &variable in &candidates {
            aggregates[variable] = aggregates[variable].filter(|one| {
                let cost = 2 * one.copies.saturating_mul(one.parts as usize);
                let is_worth_it =
                    one.is_indexed && (one.copies == 0 || one.parts <= MOST_COPIED_PARTS && cost <= room);
                room -= if is_worth_it { cost } else { 0 };
                is_worth_it
            });
        }
        candidates.iter().any(|&variable| aggregates[variable].is_some()).then_some(aggregates)
    }

    #[inline]
    fn note_use(
        &self,
        user: Inst,
        at: usize,
        used: Inst,
        aggregates: &mut SecondaryMap<Inst, Option<Aggregate>>,
    ) {
        let Some(mut aggregate) = aggregates[used] else {
            if self.target.has_addresses && is_chain(self.get(used).op) {
                self.note_use_of_part(user, at, used, aggregates);
            }
            return;
        };
        let index = || self.get(user).operands.get(1).and_then(|&index| self.bits(index));
        match self.access(user, at) {
            Access::Load | Access::Store => aggregate.copies += 1,
            Access::Chain if index().is_some_and(|index| index < aggregate.parts.into()) => {
                aggregate.is_indexed = true
            }
            Access::Remark if self.debug_op(user) == Some(Debug::DebugDeclare) => {
                aggregate.declaration = Some(user)
            }
            Access::Remark => {}
            Access::Chain | Access::Escape => return aggregates[used] = None,
        }
        aggregates[used] = Some(aggregate);
    }

    /// With addresses, a pointer to one member can be made to reach the next.
    fn note_use_of_part(
        &self,
        user: Inst,
        at: usize,
        chain: Inst,
        aggregates: &mut SecondaryMap<Inst, Option<Aggregate>>,
    ) {
        let is_fixed = self.get(chain).operands[1..].iter().all(|&index| self.bits(index).is_some());
        if let Value::Local(root) = self.root(chain.into())
            && aggregates[root].is_some()
            && (!is_fixed || self.access(user, at) == Access::Escape)
        {
            aggregates[root] = None;
        }
    }
}

impl Splitter<'_, '_> {
    fn rewrite(&mut self, inst: Inst) {
        let instruction = self.body.get(inst);
        let aggregate_at =
            |operand: &Operand| operand.as_inst().and_then(|used| Some((used, self.aggregates[used]?)));
        let Some((variable, aggregate)) = instruction.operands.iter().find_map(aggregate_at) else {
            if self.aggregates[inst].is_none() {
                self.insts.push(inst);
            }
            return;
        };
        let (op, place) = (instruction.op, instruction.attached.place());
        let mut operands = Operands::from_slice(instruction.operands);
        match op {
            Op::Load => {
                operands.clear();
                for index in 0..aggregate.parts {
                    let (member, ty) = self.member(variable, aggregate, index);
                    operands.push(self.emit(Op::Load, Some(ty), &[member.into()], place).into());
                }
                self.body.respell(inst, Op::CompositeConstruct, &operands);
                self.insts.push(inst);
            }
            Op::Store => {
                for index in 0..aggregate.parts {
                    let (member, ty) = self.member(variable, aggregate, index);
                    let part = self.emit(
                        Op::CompositeExtract,
                        Some(ty),
                        &[operands[1], Operand::Literal(index)],
                        place,
                    );
                    self.emit(Op::Store, None, &[member.into(), part.into()], place);
                }
            }
            Op::AccessChain | Op::InBoundsAccessChain => {
                let index = self.body.bits(operands[1]).unwrap_or_default() as u32;
                let (member, _) = self.member(variable, aggregate, index);
                if operands.len() == 2 {
                    self.body.function.replace(inst, member.into());
                } else {
                    operands[1] = member.into();
                    self.body.respell(inst, op, &operands[1..]);
                    self.insts.push(inst);
                }
            }
            _ => {}
        }
    }

    fn emit(&mut self, op: Op, ty: Option<Type>, operands: &[Operand], place: Attached) -> Inst {
        let inst = self.body.make(op, ty, operands, place);
        self.insts.push(inst);
        inst
    }

    /// The variable for one part, and the type that it holds.
    fn member(&mut self, variable: Inst, aggregate: Aggregate, index: u32) -> (Inst, Type) {
        let ty = part_type(self.body.globals, aggregate.ty, index).unwrap_or(aggregate.ty);
        let member = *self.members.entry((variable, index)).or_insert_with(|| {
            let body = &mut *self.body;
            let initializer =
                body.get(variable).global(1).map(|whole| part_of_constant(body, whole, index, ty));
            let member = body.make_variable(ty, initializer);
            *body.function.attached_mut(member) = attached_of_member(body, variable, aggregate.ty, index);
            self.made.push((member, variable, index));
            member
        });
        (member, ty)
    }

    /// Only the debug information for shaders can say that a variable is a part of another.
    fn declare_members(&mut self) {
        let mut declarations = Vec::new();
        for &(member, variable, index) in &self.made {
            let Some(whole) = self.aggregates[variable].and_then(|aggregate| aggregate.declaration) else {
                continue;
            };
            if self.body.target.debug_set(self.body.get(whole)) == Some(ExtInstSet::ShaderDebug) {
                let mut operands = Operands::from_slice(self.body.get(whole).operands);
                operands[DESCRIBED] = member.into();
                operands.push(self.body.globals.word_constant(index).into());
                let declaration = self.body.duplicate(whole);
                self.body.respell(declaration, Op::ExtInst, &operands);
                declarations.push(declaration);
            }
        }
        let entry = self.body.entry();
        let start = self.body.start_of(entry);
        self.body.function.blocks[entry].insts.splice(start..start, declarations);
        self.body.declare(self.made.iter().map(|&(member, ..)| member));
    }
}

fn part_of_constant(body: &mut Body<'_>, whole: Global, index: u32, ty: Type) -> Global {
    body.globals.get(whole).global(index as usize).unwrap_or_else(|| body.globals.null(ty))
}

/// A part keeps the name of the whole, for messages, and its own precision.
fn attached_of_member(body: &mut Body<'_>, variable: Inst, ty: Type, index: u32) -> Attached {
    let whole = body.get(variable).attached;
    let mut decorations = body.globals.without_decoration(whole.decorations, Decoration::Alignment);
    let is_relaxed = |note: Note<'_>| {
        note.member() == Some(index)
            && note.decoration().is_some_and(|(kind, _)| kind == Decoration::RelaxedPrecision)
    };
    if body.globals.notes(body.globals.get(ty).attached.decorations).any(is_relaxed) {
        decorations = body.globals.with_decoration(decorations, Decoration::RelaxedPrecision, &[]);
    }
    Attached { decorations, source: Default::default(), ..whole }
}
