//! Writes one function.

use cranelift_entity::EntityRef;
use spiracle_binary::{Id, Origin, Stream};
use spiracle_grammar::Op;

use super::placement::Placer;
use super::source::Source;
use super::{Ids, NoteStreams};
use crate::{Attached, Block, Function, Global, Inst, Merge, Operand, Value};

/// What a function needs before it can be written.
pub(super) struct Survey {
    /// The globals that it uses and that the module does not list.
    pub unplaced: Vec<Global>,
    pub new_ids: u32,
}

impl Survey {
    pub fn new(function: &Function, placer: &Placer<'_>) -> Self {
        let mut unplaced = Vec::new();
        let mut note = |global| {
            if !placer.is_placed(global) && unplaced.last() != Some(&global) {
                unplaced.push(global);
            }
        };
        let mut new_ids = 0;
        let mut source = Source::default();
        for (block, insts) in runs(function) {
            if let Some(block) = block {
                function.blocks[block].attached.holders().for_each(&mut note);
                new_ids += u32::from(!function.kept_ids.contains_key(&Operand::Block(block)));
            }
            for inst in insts {
                let instruction = function.get(inst);
                for value in instruction.operands.iter().filter_map(|operand| operand.as_value()) {
                    if let Value::Global(global) = function.resolve(value) {
                        note(global);
                    }
                }
                if let Some(ty) = instruction.ty {
                    note(ty.0);
                }
                instruction.attached.holders().for_each(&mut note);
                source.move_to(instruction.attached.source, placer.globals, |marker| {
                    new_ids += u32::from(marker.op == Op::ExtInst);
                });
                new_ids += u32::from(
                    instruction.has_result() && !function.kept_ids.contains_key(&Operand::from(inst)),
                );
            }
            if block.is_some() {
                source = Source::default();
            }
        }
        Self { unplaced, new_ids }
    }
}

/// The parameters, and then each block with its instructions.
fn runs(function: &Function) -> impl Iterator<Item = (Option<Block>, impl Iterator<Item = Inst>)> {
    let blocks = function.order.iter().map(|&block| (Some(block), &function.blocks[block].insts));
    let runs = [(None, &function.parameters)].into_iter().chain(blocks);
    runs.map(|(block, insts)| (block, insts.iter().copied().filter(|&inst| !function.is_alias(inst))))
}

#[derive(Default)]
pub(super) struct Written {
    pub code: Stream,
    pub notes: NoteStreams,
}

pub(super) fn write(function: &Function, ids: Ids<'_>, first_id: u32) -> Written {
    let mut writer = Writer {
        function,
        ids,
        locals: Locals {
            results: vec![Id(0); function.inst_count()],
            labels: vec![Id(0); function.blocks.len()],
        },
        next_id: first_id,
        source: Source::default(),
        written: Written { code: Stream::with_capacity(function.inst_count()), ..Written::default() },
    };
    writer.deal_ids();
    writer.head();
    for (block, insts) in runs(function) {
        match block {
            Some(block) => writer.block(block, insts),
            None => insts.for_each(|parameter| writer.instruction(parameter, None)),
        }
    }
    // No block ends the line of a prototype.
    writer.markers(Attached::default());
    writer.written.code.begin(Op::FunctionEnd, Origin::default());
    writer.written
}

/// An instruction or a block that is not in the function has the id 0, which the validator reports.
struct Locals {
    results: Vec<Id>,
    labels: Vec<Id>,
}

struct Writer<'a> {
    function: &'a Function,
    ids: Ids<'a>,
    locals: Locals,
    next_id: u32,
    source: Source,
    written: Written,
}

impl Writer<'_> {
    fn deal_ids(&mut self) {
        let function = self.function;
        let mut id_for = |local: Operand| {
            function.kept_ids.get(&local).copied().unwrap_or_else(|| fresh_id(&mut self.next_id))
        };
        for (block, insts) in runs(function) {
            if let Some(block) = block {
                self.locals.labels[block.index()] = id_for(block.into());
            }
            for inst in insts.filter(|&inst| function.get(inst).has_result()) {
                self.locals.results[inst.index()] = id_for(inst.into());
            }
        }
    }

    fn head(&mut self) {
        let ids = self.ids;
        let head = ids.globals.get(self.function.head);
        let id = ids.of(self.function.head);
        self.written.notes.write(id, head.attached, ids);
        self.source.write_lines(head.attached, ids, &mut self.written.code);
        let mut written = self.written.code.begin(Op::Function, head.attached.origin);
        written.words(head.ty.map(|ty| ids.of(ty.0)).as_slice()).word(id);
        for &operand in head.operands {
            written.word(ids.word(operand));
        }
    }

    fn block(&mut self, block: Block, insts: impl Iterator<Item = Inst>) {
        let data = &self.function.blocks[block];
        let label = self.locals.labels[block.index()];
        self.written.notes.write(label, data.attached, self.ids);
        self.written.code.begin(Op::Label, data.attached.origin).word(label);
        let terminator = data.insts.last().copied();
        for inst in insts {
            self.instruction(inst, data.merge.as_ref().filter(|_| Some(inst) == terminator));
        }
        self.source = Source::default();
    }

    /// Nothing may come between a merge instruction and its branch, so they are written together.
    #[inline]
    fn instruction(&mut self, inst: Inst, merge: Option<&Merge>) {
        let instruction = self.function.get(inst);
        let origin = instruction.attached.origin;
        self.markers(instruction.attached);
        let Self { function, ids, ref locals, ref mut written, .. } = *self;
        if let Some(merge) = merge {
            let op = if merge.continue_target.is_some() { Op::LoopMerge } else { Op::SelectionMerge };
            let label = |block: Block| locals.labels[block.index()];
            let mut header = written.code.begin(op, origin);
            header.word(label(merge.block)).words(merge.continue_target.map(label).as_slice());
            header.word(merge.control).words(&merge.parameters);
        }
        let result = locals.results[inst.index()];
        let mut words = written.code.begin(instruction.op, origin);
        if let Some(ty) = instruction.ty {
            words.word(ids.of(ty.0));
        }
        if result != Id(0) {
            words.word(result);
            written.notes.write(result, instruction.attached, ids);
        }
        for &operand in instruction.operands {
            words.word(match operand {
                Operand::Literal(word) => word,
                Operand::Block(block) => locals.labels[block.index()].0,
                Operand::Value(value) => match function.resolve(value) {
                    Value::Global(global) => ids.of(global).0,
                    Value::Local(inst) => locals.results[inst.index()].0,
                },
            });
        }
    }

    #[inline]
    fn markers(&mut self, attached: Attached) {
        let ids = self.ids;
        self.source.move_to(attached.source, ids.globals, |marker| {
            let mut written = self.written.code.begin(marker.op, attached.origin);
            for (at, &operand) in marker.operands.iter().enumerate() {
                written.word(ids.word(operand));
                if at == 0 && marker.op == Op::ExtInst {
                    written.word(fresh_id(&mut self.next_id));
                }
            }
        });
    }
}

fn fresh_id(next: &mut u32) -> Id {
    let id = Id(*next);
    *next = next.saturating_add(1);
    id
}
