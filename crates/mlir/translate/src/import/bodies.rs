//! The insides of functions and graphs, and the values that their code sees.

use std::ops::Range;

use smallvec::SmallVec;
use spiracle_binary::{Id, Instruction};
use spiracle_grammar::Op as Opcode;
use spiracle_ir::verify::{Checked, Verifier};
use spiracle_ir::{Block, Op, OpState, PlainOp, Traits, Type, Value, View};
use spiracle_support::{Diagnostic, HashMap, Place};

use super::control_flow::{Constructs, Nesting};
use super::structure::Scope;
use super::survey::Definition;
use super::{ById, Importer};
use crate::debug::Line;

/// A function or graph whose op is made, but for its body.
pub(super) struct Head<'a> {
    pub op: Op,
    pub definition: &'a Definition<'a>,
    /// The line in force at its start.
    pub line: Option<Line>,
}

/// Where ops are being added.
#[derive(Default)]
pub(super) struct Body {
    pub function: Option<Op>,
    /// The instructions of that function.
    inside: Range<u32>,
    pub block: Option<Block>,
    pub label: Id,
    pub scope: Scope,
    pub constructs: Constructs,
    /// By instruction, its value and the region that defines it.
    locals: Vec<Option<(Value, Scope)>>,
    /// Stand-ins for the ids that a phi names before their definition.
    awaited: HashMap<Id, Value>,
    /// Whether any op uses a stand-in.
    has_stand_ins: bool,
}

/// The end of the current block, to go back to.
#[derive(Clone, Copy)]
pub(super) struct Mark(Option<Op>);

impl<'a> Importer<'a> {
    pub(super) fn bodies(&mut self, heads: &[Head<'a>]) -> Checked {
        let mut is_declared = ById::new(self.module);
        heads.iter().try_for_each(|head| self.declare_mentions(head, &mut is_declared))?;
        self.declare_decoration_operands()?;

        let Self { model, ref tables, .. } = *self;
        let regions: Vec<_> = heads.iter().map(|head| (head, self.ir.regions(head.op)[0])).collect();
        let instructions: usize = heads.iter().map(|head| head.definition.inside.len()).sum();
        let outcomes = self.ir.fill_regions(
            &regions,
            instructions + instructions / 2,
            |&(_, region)| region,
            |ir, jobs| {
                let mut importer = Importer::new(ir, model, tables.clone());
                // Code that never runs may jump into a construct or use its values, which no region allows.
                jobs.run(|&(head, _)| {
                    importer.body(head, Nesting::Regions).or_else(|_| importer.body(head, Nesting::Flat))
                });
            },
        );
        outcomes
            .map_err(|_| Diagnostic::error(Place::Whole, "a struct has two bodies"))?
            .into_iter()
            .collect()
    }

    /// Uses each id once in each way that its body may, in a block that is then dropped.
    fn declare_mentions(&mut self, head: &Head<'a>, is_declared: &mut ById<()>) -> Checked {
        self.enter_body(head.op, 0..0);
        for &(id, user) in &head.definition.mentions {
            self.at = user;
            let definition = self.definition(id)?;
            if is_declared.get(id).is_none() && !self.is_local(definition) {
                is_declared.set(id, ());
                self.id_operand(id, Some(&mut SmallVec::new()))?;
                self.optional_value(id)?;
            }
        }
        self.ir.set_blocks(self.ir.regions(head.op)[0], &[]);
        self.body.function = None;
        Ok(())
    }

    fn body(&mut self, head: &Head<'a>, nesting: Nesting) -> Checked {
        let Head { op, definition, line } = *head;
        self.line = line;
        self.at = definition.head.index();
        let entry = self.enter_body(op, definition.inside.clone());
        match definition.function {
            Some(function) => self.function_body(op, function, entry, nesting)?,
            None => self.graph_body(op, definition.inside.clone(), entry)?,
        }
        if let Some(&id) = self.body.awaited.keys().min() {
            return Err(self.id_error(id, "is not a value"));
        }
        if self.body.has_stand_ins {
            self.ir.apply_replacements(self.ir.regions(op)[0]);
        }
        let ir = &*self.ir;
        // Control flow is the only thing that cannot be checked as it is made.
        let has_passed = |op: &View<'_>| op.is_plain() && !op.has_trait(Traits::TERMINATOR);
        self.checker.scope(
            &Verifier { ir, symbols: &self.tables.symbols.ops, function: None },
            op,
            has_passed,
        )
    }

    /// Starts the body afresh, and returns its first block.
    fn enter_body(&mut self, function: Op, inside: Range<u32>) -> Block {
        let entry = self.ir.new_block();
        self.ir.set_blocks(self.ir.regions(function)[0], &[entry]);
        let mut locals = std::mem::take(&mut self.body.locals);
        locals.clear();
        locals.resize(inside.len(), None);
        self.body = Body { function: Some(function), block: Some(entry), inside, locals, ..Body::default() };
        entry
    }

    /// Whether an instruction is inside the current function, or is one that only a function can hold.
    pub(super) fn is_local(&self, definition: Instruction<'_>) -> bool {
        let index = definition.index();
        match definition.op() {
            _ if index.0 < self.tables.code_start => false,
            Opcode::Undef => false,
            Opcode::Function | Opcode::GraphARM | Opcode::ExtInst | Opcode::ExtInstWithForwardRefsKHR => {
                self.body.inside.contains(&index.0) || self.model.function_at(index).is_some()
            }
            _ => true,
        }
    }

    /// Whether an id is an SSA value in a function. A module-level one of type void is only a symbol.
    pub(super) fn is_value(&mut self, definition: Instruction<'a>) -> Checked<bool> {
        let is_callable = matches!(definition.op(), Opcode::Function | Opcode::GraphARM);
        Ok(!is_callable
            && definition.result_type().is_some()
            && (self.is_local(definition) || self.result_type(definition)? != Type::NONE))
    }

    #[inline]
    pub(super) fn append(&mut self, state: &OpState) -> Op {
        let op = self.ir.create(state);
        if let Some(block) = self.body.block {
            self.ir.append(block, op);
        }
        op
    }

    #[inline]
    pub(super) fn append_plain(&mut self, op: PlainOp<'_>) -> Op {
        self.ir.append_plain(self.body.block.expect("only the code of a body asks for values"), op)
    }

    #[inline]
    pub(super) fn mark(&self) -> Mark {
        Mark(self.body.block.and_then(|block| self.ir.last_op(block)))
    }

    /// Takes back the ops that were added since `mark`.
    pub(super) fn rewind(&mut self, Mark(kept): Mark) {
        while let Some(op) = self.mark().0.filter(|&op| Some(op) != kept) {
            self.ir.detach(op);
        }
    }

    /// The place of `id` among the locals. It is past their end for an id from outside the function.
    #[inline]
    fn slot(&self, id: Id) -> usize {
        self.model.def(id).index.0.wrapping_sub(self.body.inside.start) as usize
    }

    #[inline]
    pub(super) fn define(&mut self, id: Id, value: Value) {
        let slot = self.slot(id);
        if let Some(local) = self.body.locals.get_mut(slot) {
            *local = Some((value, self.body.scope));
        }
        if !self.body.awaited.is_empty()
            && let Some(stand_in) = self.body.awaited.remove(&id)
        {
            self.ir.replace(stand_in, value);
        }
    }

    /// The value that this function has defined for `id`, and in which region.
    #[inline]
    pub(super) fn local(&self, id: Id) -> Option<(Value, Scope)> {
        *self.body.locals.get(self.slot(id))?
    }

    #[inline]
    pub(super) fn value(&mut self, id: Id) -> Checked<Value> {
        self.optional_value(id)?.ok_or_else(|| self.id_error(id, "is not a value"))
    }

    /// The value of `id` at the end of the current block, unless it is another kind of id.
    #[inline]
    pub(super) fn optional_value(&mut self, id: Id) -> Checked<Option<Value>> {
        match self.local(id) {
            Some((value, scope)) if scope.is_none() || scope == self.body.scope => Ok(Some(value)),
            Some((value, scope)) => {
                let outside = self.body.constructs.bring_out(self.ir, value, scope, self.body.scope);
                self.body.has_stand_ins |= outside != value;
                Ok(Some(outside))
            }
            None => self.other_value(id),
        }
    }

    fn other_value(&mut self, id: Id) -> Checked<Option<Value>> {
        if let Some(value) = self.use_again(id) {
            return Ok(Some(value));
        }
        let definition = self.definition(id)?;
        if !self.is_value(definition)? {
            Ok(None)
        } else if !self.is_local(definition) {
            self.materialize(id, definition).map(Some)
        } else if self.body.inside.contains(&definition.index().0) {
            let ty = self.result_type(definition)?;
            self.body.has_stand_ins = true;
            Ok(Some(*self.body.awaited.entry(id).or_insert_with(|| self.ir.placeholder(ty))))
        } else {
            Err(self.id_error(id, "belongs to another function"))
        }
    }
}
