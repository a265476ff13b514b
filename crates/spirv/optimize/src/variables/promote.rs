//! Makes SSA values of variables, with phis at the iterated dominance frontiers of their stores.
//!
//! A part of a variable that a constant picks, or a lane that any index picks, is extracted from the value and
//! inserted into it.

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap, entity_impl};
use smallvec::SmallVec;
use spiracle_grammar::{Decoration, Op, ShaderDebugOp as Debug};
use spiracle_ssa::{Attached, Block, Inst, Operand, Type, Value};

use super::Access;
use crate::Body;
use crate::body::{DESCRIBED, Operands, phi_operands, used_insts};
use crate::flow::Layout;
use crate::memory::{LONGEST_CHAIN, is_chain};
use crate::types::{part_count, part_type};

#[derive(Clone, Copy, PartialEq, Eq)]
struct Var(u32);
entity_impl!(Var);

struct Variable {
    inst: Inst,
    ty: Type,
    is_promotable: bool,
    /// The blocks that store to it.
    writers: SmallVec<[Block; 2]>,
    /// The last block seen to store all of it.
    overwritten_in: Option<Block>,
    /// Whether a load may see what another block stored.
    crosses_blocks: bool,
    /// A block that stores all of it before any other access, on every path. No phi is needed outside of that.
    scope: Option<Block>,
    is_accessed: bool,
    /// Its `DebugDeclare`.
    declaration: Option<Inst>,
    value: Option<Value>,
}

/// The indices from a variable to a part of it.
#[derive(Default)]
struct Path {
    literals: Operands,
    /// The vector that the literals lead to, and the index of a lane that is not constant.
    lane: Option<(Type, Operand)>,
}

struct Promoter<'a, 'b> {
    body: &'a mut Body<'b>,
    layout: &'a Layout,
    variables: PrimaryMap<Var, Variable>,
    /// By pointer, the variable that it points into.
    owners: SecondaryMap<Inst, Option<Var>>,
    phis: Vec<NewPhi>,
    /// By block, positions in `phis`.
    phis_in: SecondaryMap<Block, Vec<usize>>,
    /// What each variable held before each store, so that leaving a block's dominance can restore it.
    history: Vec<(Var, Option<Value>)>,
    /// The block that is being rewritten.
    insts: Vec<Inst>,
}

struct NewPhi {
    var: Var,
    inst: Inst,
    arms: SmallVec<[(Value, Block); 2]>,
}

impl Body<'_> {
    /// Returns the types of the variables that are gone.
    pub(super) fn promote_to_values(&mut self) -> Vec<Type> {
        let layout = self.layout();
        let mut promoter = Promoter {
            variables: PrimaryMap::new(),
            owners: self.table_of_insts(),
            phis: Vec::new(),
            phis_in: SecondaryMap::new(),
            history: Vec::new(),
            insts: Vec::new(),
            layout: &layout,
            body: self,
        };
        promoter.survey();
        if promoter.variables.values().any(|variable| variable.is_promotable) {
            promoter.place_phis();
            promoter.rename();
        }
        let promoted = promoter.variables.values().filter(|variable| variable.is_promotable);
        promoted.map(|variable| variable.ty).collect()
    }
}

impl Promoter<'_, '_> {
    fn survey(&mut self) {
        for (inst, ty) in self.body.variables() {
            self.owners[inst] = Some(self.variables.push(Variable {
                inst,
                ty,
                is_promotable: true,
                writers: SmallVec::new(),
                overwritten_in: None,
                crosses_blocks: false,
                scope: None,
                is_accessed: false,
                declaration: None,
                value: self.body.get(inst).value(1),
            }));
        }
        let layout = self.layout;
        for &block in &layout.order {
            for at in 0..self.body.insts(block).len() {
                self.survey_uses(self.body.insts(block)[at], block);
            }
        }
        // A phi may use a chain that is defined after it.
        for &block in layout.order.iter().filter(|_| layout.has_cycles) {
            self.body.phis(block).into_iter().for_each(|phi| self.survey_uses(phi, block));
        }
    }

    #[inline]
    fn survey_uses(&mut self, user: Inst, block: Block) {
        for at in 0..self.body.get(user).operands.len() {
            let Some(pointer) = self.body.get(user).operands[at].as_inst() else { continue };
            let Some(var) = self.owners[pointer] else { continue };
            let variable = &mut self.variables[var];
            match self.body.access(user, at) {
                Access::Chain => {
                    self.owners[user] = Some(var);
                    variable.is_promotable =
                        variable.is_promotable && path_to(self.body, user, variable.ty).is_some();
                }
                Access::Load => variable.note_access(block, false, self.layout),
                Access::Store => {
                    variable.note_access(block, pointer == variable.inst, self.layout);
                    if variable.writers.last() != Some(&block) {
                        variable.writers.push(block);
                    }
                }
                Access::Remark if self.body.debug_op(user) == Some(Debug::DebugDeclare) => {
                    variable.declaration = Some(user);
                }
                Access::Remark => {}
                Access::Escape => variable.is_promotable = false,
            }
        }
    }

    fn place_phis(&mut self) {
        let needs_phis = |variable: &Variable| variable.is_promotable && variable.crosses_blocks;
        if !self.variables.values().any(needs_phis) {
            return;
        }
        let flow = &self.layout.flow;
        let frontiers = flow.frontiers();
        let mut joined: SecondaryMap<Block, Option<Var>> = self.body.table_of_blocks();
        let mut joins = Vec::new();
        for (var, variable) in self.variables.iter_mut().filter(|(_, variable)| needs_phis(variable)) {
            joins.clear();
            while let Some(writer) = variable.writers.pop() {
                for join in frontiers.of(writer.index() as u32).iter().map(|&join| Block::new(join as usize))
                {
                    let is_in_scope =
                        variable.scope.is_none_or(|scope| scope != join && flow.dominates(scope, join));
                    if is_in_scope && joined[join].replace(var) != Some(var) {
                        joins.push(join);
                        variable.writers.push(join);
                    }
                }
            }
            let body = &mut *self.body;
            if !joins.is_empty()
                && !body.target.allows_any_phi
                && !body.target.is_plain(body.globals, variable.ty)
            {
                variable.is_promotable = false;
                continue;
            }
            let attached = body.attached_of_value(variable.inst);
            for &join in &joins {
                let inst = body.make(Op::Phi, Some(variable.ty), &[], attached);
                self.phis_in[join].push(self.phis.len());
                self.phis.push(NewPhi { var, inst, arms: SmallVec::new() });
            }
        }
    }

    fn rename(&mut self) {
        let flow = &self.layout.flow;
        // The blocks that dominate the current one, each with the length of the history before it.
        let mut above: Vec<(Block, usize)> = Vec::new();
        for block in flow.dominator_preorder() {
            while let Some((_, length)) = above.pop_if(|(top, _)| !flow.dominates(*top, block)) {
                for (var, value) in self.history.drain(length..).rev() {
                    self.variables[var].value = value;
                }
            }
            above.push((block, self.history.len()));
            self.rename_block(block);
            for to in flow.successors(block) {
                for at in 0..self.phis_in.get(to).map_or(0, Vec::len) {
                    let phi = self.phis_in[to][at];
                    let value = self.value_of(self.phis[phi].var);
                    self.phis[phi].arms.push((value, block));
                }
            }
        }
        for &block in &self.layout.order {
            for &phi in self.phis_in.get(block).into_iter().flatten() {
                let NewPhi { var, inst, arms } = &mut self.phis[phi];
                for from in flow.predecessors(block).filter(|&from| !self.layout.is_reachable(from)) {
                    arms.push((self.body.globals.undefined(self.variables[*var].ty).into(), from));
                }
                self.body.respell(*inst, Op::Phi, &phi_operands(arms.iter().copied()));
            }
        }
        self.body.function.resolve_aliases();
    }

    fn rename_block(&mut self, block: Block) {
        let start = self.body.start_of(block);
        let old = std::mem::take(&mut self.body.function.blocks[block].insts);
        let phis: SmallVec<[_; 8]> = self
            .phis_in
            .get(block)
            .into_iter()
            .flatten()
            .map(|&phi| (self.phis[phi].var, self.phis[phi].inst))
            .collect();
        self.insts.reserve(old.len() + phis.len());
        self.insts.extend(phis.iter().map(|&(_, phi)| phi));
        old[..start].iter().for_each(|&inst| self.rewrite(inst));
        phis.into_iter().for_each(|(var, phi)| self.assign(var, phi.into()));
        old[start..].iter().for_each(|&inst| self.rewrite(inst));
        self.body.function.blocks[block].insts = std::mem::take(&mut self.insts);
    }

    #[inline]
    fn promoted(&self, pointer: Inst) -> Option<Var> {
        self.owners[pointer].filter(|&var| self.variables[var].is_promotable)
    }

    fn rewrite(&mut self, inst: Inst) {
        let instruction = self.body.get(inst);
        let pointer = used_insts(instruction).find_map(|used| Some((used, self.promoted(used)?)));
        match (instruction.op, pointer) {
            (Op::Load, Some((pointer, var))) => self.load(inst, pointer, var),
            (Op::Store, Some((pointer, var))) => self.store(inst, pointer, var),
            (_, None) if self.promoted(inst).is_none() => self.insts.push(inst),
            _ => {}
        }
    }

    fn value_of(&mut self, var: Var) -> Value {
        let Variable { value, ty, .. } = self.variables[var];
        value.unwrap_or_else(|| self.body.globals.undefined(ty).into())
    }

    fn assign(&mut self, var: Var, value: Value) {
        let variable = &mut self.variables[var];
        self.history.push((var, variable.value.replace(value)));
        if let Some(declaration) = variable.declaration {
            let remark = self.body.duplicate(declaration);
            let operands = self.body.function.operands_mut(remark);
            operands[1] = Operand::literal(Debug::DebugValue);
            operands[DESCRIBED] = value.into();
            self.insts.push(remark);
        }
    }

    fn load(&mut self, load: Inst, pointer: Inst, var: Var) {
        let whole = self.value_of(var);
        let path = path_to(self.body, pointer, self.variables[var].ty).unwrap_or_default();
        if let Some((vector, lane)) = path.lane {
            let vector = self.extract(whole, &path, vector, load);
            self.body.respell(load, Op::VectorExtractDynamic, &[vector.into(), lane]);
        } else if !path.literals.is_empty() {
            self.body.respell(load, Op::CompositeExtract, &[&[whole.into()], &path.literals[..]].concat());
        } else if self.body.substitute(load, whole) {
            return;
        }
        self.insts.push(load);
    }

    fn store(&mut self, store: Inst, pointer: Inst, var: Var) {
        let Variable { ty, inst, .. } = self.variables[var];
        let path = path_to(self.body, pointer, ty).unwrap_or_default();
        let Some(mut value) = self.body.get(store).value(1) else { return };
        value = self.body.function.resolve(value);
        if let Some((vector_type, lane)) = path.lane {
            let whole = self.value_of(var);
            let vector = self.extract(whole, &path, vector_type, store);
            value = self
                .emit(Op::VectorInsertDynamic, vector_type, &[vector.into(), value.into(), lane], store)
                .into();
        }
        if !path.literals.is_empty() {
            let operands = [&[value.into(), self.value_of(var).into()], &path.literals[..]].concat();
            let insert = self.emit(Op::CompositeInsert, ty, &operands, store);
            self.body.function.attached_mut(insert).decorations =
                self.body.attached_of_value(inst).decorations;
            value = insert.into();
        }
        self.assign(var, value);
    }

    fn extract(&mut self, whole: Value, path: &Path, ty: Type, access: Inst) -> Value {
        if path.literals.is_empty() {
            return whole;
        }
        self.emit(Op::CompositeExtract, ty, &[&[whole.into()], &path.literals[..]].concat(), access).into()
    }

    fn emit(&mut self, op: Op, ty: Type, operands: &[Operand], access: Inst) -> Inst {
        let inst = self.body.make(op, Some(ty), operands, self.body.get(access).attached.place());
        self.insts.push(inst);
        inst
    }
}

impl Variable {
    /// Blocks come in reverse postorder.
    fn note_access(&mut self, block: Block, is_whole_store: bool, layout: &Layout) {
        if !std::mem::replace(&mut self.is_accessed, true) {
            self.scope = is_whole_store.then_some(block);
        }
        self.scope = self.scope.filter(|&scope| scope == block || layout.flow.dominates(scope, block));
        if is_whole_store {
            self.overwritten_in = Some(block);
        }
        self.crosses_blocks |= self.overwritten_in != Some(block);
    }
}

impl Body<'_> {
    /// What the value of a variable keeps of it. Only legalization has a use for the name.
    fn attached_of_value(&mut self, variable: Inst) -> Attached {
        let Attached { mut decorations, names, origin, .. } = self.get(variable).attached;
        if !decorations.is_empty() {
            let is_of_value = |kind| matches!(kind, Decoration::RelaxedPrecision | Decoration::NonUniform);
            decorations = self.globals.filter_decorations(decorations, is_of_value);
        }
        let names = if self.target.allows_any_phi { names } else { Default::default() };
        Attached { decorations, names, origin, ..Attached::default() }
    }
}

/// There is none if an index is out of range, or is not constant and picks more than a lane.
fn path_to(body: &Body<'_>, mut pointer: Inst, mut ty: Type) -> Option<Path> {
    let mut indices = Operands::new();
    for _ in 0..LONGEST_CHAIN {
        let chain = body.get(pointer);
        if !is_chain(chain.op) {
            break;
        }
        indices.insert_from_slice(0, &chain.operands[1..]);
        pointer = chain.operands[0].as_inst()?;
    }
    if body.get(pointer).op != Op::Variable {
        return None;
    }
    let mut path = Path::default();
    for index in indices {
        let count = part_count(body.globals, ty)?;
        let position = match body.bits(index) {
            Some(bits) => u32::try_from(bits).ok().filter(|&position| position < count)?,
            None if body.globals.get(ty).op == Op::TypeVector => {
                path.lane = Some((ty, index));
                return Some(path);
            }
            None => return None,
        };
        path.literals.push(Operand::Literal(position));
        ty = part_type(body.globals, ty, position)?;
    }
    Some(path)
}
