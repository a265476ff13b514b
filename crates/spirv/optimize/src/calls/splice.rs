//! Puts copies of callees in the place of their calls.

use cranelift_entity::SecondaryMap;
use spiracle_grammar::{Decoration, FunctionParameterAttribute, Op, ShaderDebugOp as Debug, is_variable};
use spiracle_ssa::{Attached, Block, BlockData, Function, Global, Inst, Instruction, Operand, Value};

use super::Summary;
use super::scopes::Scopes;
use crate::Body;
use crate::body::{DESCRIBED, Operands, can_be_declared};
use crate::copy::Renaming;
use crate::flow::is_return;

/// The deepest nesting of constructs that SPIR-V allows, less what later passes may wrap around it.
const DEEPEST_NESTING: u32 = 1000;

/// A function with at most one return, which no construct holds.
#[derive(Clone, Copy)]
pub(super) struct Callee<'a> {
    pub function: &'a Function,
    pub summary: Summary,
}

struct Splicer<'a, 'b> {
    body: &'a mut Body<'b>,
    /// Where the next instruction goes.
    block: Block,
    variables: Vec<Inst>,
}

impl Body<'_> {
    pub(super) fn inline_calls<'f>(&mut self, callee_of: impl Fn(Global) -> Option<Callee<'f>>) -> bool {
        let called = |body: &Self, inst| {
            let call = body.get(inst);
            callee_of(call.global(0).filter(|_| call.op == Op::FunctionCall)?)
        };
        let has_calls =
            |body: &Self, block| body.insts(block).iter().any(|&inst| called(body, inst).is_some());
        for &header in &self.layout().order {
            if self.continue_target_of(header).is_some() && has_calls(self, header) {
                self.empty_loop_header(header);
            }
        }
        let layout = self.layout();
        let mut ends: SecondaryMap<Block, Option<Block>> = SecondaryMap::new();
        let mut has_changed = false;
        let mut splicer = Splicer { block: self.entry(), body: self, variables: Vec::new() };
        for &block in &layout.order {
            if !has_calls(splicer.body, block) {
                continue;
            }
            let nest = layout.places[block].outside;
            let fits = |Callee { summary, .. }: &Callee<'_>| {
                !(summary.can_stop && nest.is_in_continue) && nest.depth + summary.depth <= DEEPEST_NESTING
            };
            let data = &mut splicer.body.function.blocks[block];
            let (insts, merge) = (std::mem::take(&mut data.insts), data.merge.take());
            splicer.block = block;
            for inst in insts {
                let callee = called(splicer.body, inst).filter(fits);
                has_changed |= callee.is_some();
                match callee {
                    Some(callee) => splicer.splice(inst, callee.function),
                    None => splicer.keep(inst),
                }
            }
            splicer.body.function.blocks[splicer.block].merge = merge;
            ends[block] = Some(splicer.block);
        }
        let variables = splicer.variables;
        // Only the caller's own blocks are listed so far, and only their phis name a block that was split.
        self.rename_predecessors(|from| ends[from].unwrap_or(from));
        self.declare(variables);
        self.function.resolve_aliases();
        self.forget_layout();
        self.layout();
        has_changed
    }

    /// Moves all but the phis to a block of their own, since a loop's header cannot be split.
    fn empty_loop_header(&mut self, header: Block) {
        let start = self.start_of(header);
        let last = self.split_off_terminator(header);
        let end = self.insts(header).len() - 1;
        let moved: Vec<Inst> = self.function.blocks[header].insts.drain(start..end).collect();
        let code = self.new_block(Op::Branch, &[last.into()]);
        self.function.blocks[code].insts.splice(0..0, moved);
        self.set_jump(header, code);
        if let Some(merge) = &mut self.function.blocks[header].merge
            && merge.continue_target == Some(header)
        {
            merge.continue_target = Some(last);
        }
    }
}

impl Splicer<'_, '_> {
    fn keep(&mut self, inst: Inst) {
        self.body.function.blocks[self.block].insts.push(inst);
    }

    fn splice(&mut self, call: Inst, callee: &Function) {
        self.body.resolve_operands(call);
        let place = self.body.get(call).attached.place();
        let mut renaming = Renaming::default();
        let arguments = Operands::from_slice(&self.body.get(call).operands[1..]);
        for (&parameter, argument) in
            callee.parameters.iter().zip(arguments.iter().filter_map(|one| one.as_value()))
        {
            renaming.values[parameter] = Some(self.pass(argument, callee.get(parameter), place));
        }
        // The entry block has no predecessors, so it goes on where the call stood.
        renaming.blocks[callee.order[0]] = Some(self.block);
        for &block in &callee.order[1..] {
            renaming.blocks[block] = Some(self.body.function.blocks.push(BlockData::default()));
        }

        let mut scopes = Scopes::new(self.body.globals, place.source);
        let mut copies = Vec::with_capacity(callee.inst_count());
        let mut exit = None;
        for &block in &callee.order {
            self.block = renaming.block(block);
            let data = &callee.blocks[block];
            self.body.function.blocks[self.block].merge =
                data.merge.as_ref().map(|merge| renaming.merge(merge));
            for &inst in &data.insts {
                let mut original = callee.get(inst);
                if is_return(original.op) {
                    exit = Some((self.block, original.value(0)));
                } else if self.survives(original, &renaming) {
                    original.attached.source = scopes.inlined(self.body.globals, original.attached.source);
                    let copy = self.copy(original);
                    renaming.values[inst] = Some(copy.into());
                    copies.push(copy);
                }
            }
        }
        copies.into_iter().for_each(|copy| renaming.rename(self.body.function.operands_mut(copy)));

        let (end, result) =
            exit.unwrap_or_else(|| (self.body.function.blocks.push(BlockData::default()), None));
        self.block = end;
        let Some(ty) = self.body.get(call).ty else { return };
        let result =
            result.map_or_else(|| self.body.globals.undefined(ty).into(), |result| renaming.value(result));
        if !self.body.substitute(call, result) {
            self.keep(call);
        }
    }

    /// What stands for a parameter: its argument, or a copy where the parameter's decorations need one.
    fn pass(&mut self, argument: Value, parameter: Instruction<'_>, place: Attached) -> Value {
        let decorations = parameter.attached.decorations;
        let by_value = [Operand::literal(FunctionParameterAttribute::ByVal)];
        let is_by_value = self
            .body
            .globals
            .notes(decorations)
            .any(|note| note.decoration() == Some((Decoration::FuncParamAttr, &by_value)));
        if let Some(pointee) =
            parameter.ty.and_then(|ty| self.body.globals.pointee(ty)).filter(|_| is_by_value)
        {
            let variable = self.body.make_variable(pointee, None);
            self.variables.push(variable);
            let value = self.body.make(Op::Load, Some(pointee), &[argument.into()], place);
            let store = self.body.make(Op::Store, None, &[variable.into(), value.into()], place);
            [value, store].into_iter().for_each(|inst| self.keep(inst));
            return variable.into();
        }
        if !self.body.globals.has_decoration(decorations, Decoration::NonUniform) {
            return argument;
        }
        let decorations = self.body.globals.decorations(&[(Decoration::NonUniform, &[])]);
        let copy = self.body.make(
            Op::CopyObject,
            parameter.ty,
            &[argument.into()],
            Attached { decorations, ..place },
        );
        self.keep(copy);
        copy.into()
    }

    /// Some debug instructions make sense only in a function of their own.
    fn survives(&self, original: Instruction<'_>, renaming: &Renaming) -> bool {
        match self.body.target.debug_op(original) {
            Some(Debug::DebugFunctionDefinition) => false,
            Some(Debug::DebugDeclare) => {
                let now = original
                    .operands
                    .get(DESCRIBED)
                    .and_then(|declared| renaming.values[declared.as_inst()?]);
                now.is_none_or(|now| can_be_declared(self.body.function, now))
            }
            _ => true,
        }
    }

    /// A variable moves to the caller's entry block, and must get its first value anew on each call.
    fn copy(&mut self, mut original: Instruction<'_>) -> Inst {
        if !is_variable(original.op) {
            let copy = self.body.function.add(original);
            self.keep(copy);
            return copy;
        }
        let place = original.attached.place();
        let fixed = if original.op == Op::Variable { 1 } else { 2 };
        let initializer = original.global(fixed);
        original.operands = &original.operands[..fixed.min(original.operands.len())];
        original.attached.source = Default::default();
        let variable = self.body.function.add(original);
        self.variables.push(variable);
        if let Some(initializer) = initializer {
            let store = self.body.make(Op::Store, None, &[variable.into(), initializer.into()], place);
            self.keep(store);
        }
        variable
    }
}
