//! Reads one function's parameters and blocks.

use cranelift_entity::EntityRef;
use spiracle_binary::{self as flat, InstructionIndex};
use spiracle_grammar::{Op, is_terminator};
use spiracle_model::{self as model, Cfg, Model};

use super::source::{Source, is_marker};
use super::{Decoder, Doubts, Read, error};
use crate::instruction::Arena;
use crate::{Block, BlockData, Function, Globals, Inst, Instruction, Merge, Notes};

pub(super) fn read(decoder: Decoder<'_>, globals: &mut Globals, function: &mut Function) -> Read<Doubts> {
    let model = decoder.ids.model;
    let Some(flat) = decoder.function else { return Ok(decoder.doubts) };
    let head = InstructionIndex(flat.range.start);
    let end = InstructionIndex(flat.range.end - 1);
    if model.module.instruction(end).op() != Op::FunctionEnd {
        return Err(error(model, head, "the module ends before its OpFunctionEnd"));
    }
    let cfg = Cfg::new(model, flat);
    if let Some((index, id)) = cfg.stray_target {
        let number = model.module.original_id(id);
        return Err(error(model, index, format_args!("%{number} is not a block of this function")));
    }
    let words = (model.module.offset(end) - model.module.offset(head)) as usize;
    function.arena = Arena::with_capacity(flat.range.len(), words / 2);
    let source = Source::after(globals.get(function.head).attached.source, globals);
    let mut reader = Reader { model, decoder, globals, function, source, has_markers_with_ids: false };

    let body = cfg.blocks.first().map_or(end, |entry| entry.start);
    let mut early = Vec::new();
    for flat in model.module.instructions_in(head.0 + 1..body.0) {
        match reader.instruction(flat)? {
            Some(inst) if flat.op() == Op::FunctionParameter => reader.function.parameters.push(inst),
            Some(inst) if model.is_debug_info(flat) && body != end => early.push(inst),
            Some(_) => return Err(reader.decoder.error(flat, "it must be in a block")),
            None => {}
        }
    }
    for block in &cfg.blocks {
        reader.block(block, std::mem::take(&mut early))?;
    }
    reader.check_uses(head)?;
    Ok(reader.decoder.doubts)
}

struct Reader<'a> {
    model: &'a Model<'a>,
    decoder: Decoder<'a>,
    globals: &'a mut Globals,
    function: &'a mut Function,
    source: Source,
    has_markers_with_ids: bool,
}

impl Reader<'_> {
    /// Uses up the handle of a flat instruction that the SSA form holds in another way.
    fn skip(&mut self) {
        self.function.add(Instruction::new(Op::Nop, None, &[]));
    }

    /// A marker gives none.
    #[inline]
    fn instruction(&mut self, flat: flat::Instruction<'_>) -> Read<Option<Inst>> {
        if is_marker(self.model, flat) {
            self.has_markers_with_ids |= flat.result().is_some();
            self.source.update(flat, &mut self.decoder, self.globals)?;
            self.skip();
            return Ok(None);
        }
        let source = self.source.notes(self.globals);
        Ok(Some(self.function.add(self.decoder.decode(flat, source, self.globals)?)))
    }

    /// `insts` is the debug information that came before the block.
    fn block(&mut self, block: &model::Block, mut insts: Vec<Inst>) -> Read {
        let module = self.model.module;
        let label = module.instruction(block.start);
        let attached = self.decoder.attached(label, Notes::default());
        self.skip();
        let exit = module.instruction(block.terminator);
        if !is_terminator(exit.op()) && exit.entry().is_some() {
            return Err(self.decoder.error(label, "its block has no terminator"));
        }
        let body_end = block.terminator.0 - u32::from(block.merge.is_some());
        insts.reserve_exact((block.terminator.0 - block.start.0) as usize);
        for flat in module.instructions_in(block.start.0 + 1..body_end) {
            if is_terminator(flat.op()) || matches!(flat.op(), Op::SelectionMerge | Op::LoopMerge) {
                return Err(self.decoder.error(flat, "it must be at the end of its block"));
            } else if matches!(flat.op(), Op::Function | Op::FunctionParameter) {
                return Err(self.decoder.error(flat, "it cannot be in a block"));
            }
            insts.extend(self.instruction(flat)?);
        }
        let merge = self.merge(block, module.instruction(InstructionIndex(body_end)));
        let terminator = self.instruction(exit)?;
        self.source.clear();
        // Some compilers leave debug information between blocks.
        for flat in module.instructions_in(block.terminator.0 + 1..block.end.0) {
            insts.extend(self.instruction(flat)?);
        }
        insts.extend(terminator);
        let block = self.function.blocks.push(BlockData { insts, merge, attached });
        self.function.order.push(block);
        Ok(())
    }

    fn merge(&mut self, header: &model::Block, flat: flat::Instruction<'_>) -> Option<Merge> {
        let block = |number: u32| Block::new(number as usize);
        let merge = block(header.merge?);
        self.skip();
        let control = if header.continue_target.is_some() { 2 } else { 1 };
        Some(Merge {
            block: merge,
            continue_target: header.continue_target.map(block),
            control: flat.input(control),
            parameters: flat.inputs_from(control + 1).into(),
        })
    }

    /// A debug marker has a result, but no instruction is left to define it.
    fn check_uses(&self, head: InstructionIndex) -> Read {
        let function = &*self.function;
        let uses_marker = |&user: &Inst| {
            let mut used = function.get(user).operands.iter().filter_map(|operand| operand.as_inst());
            used.any(|used| function.get(used).op == Op::Nop)
        };
        match function.insts().take_while(|_| self.has_markers_with_ids).find(uses_marker) {
            Some(user) => {
                let index = InstructionIndex(head.0 + 1 + user.index() as u32);
                Err(error(self.model, index, "it uses the result of a debug scope or line"))
            }
            None => Ok(()),
        }
    }
}
