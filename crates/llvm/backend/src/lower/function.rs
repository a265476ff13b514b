//! The code of a function: its blocks and their terminators.

use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::{SmallVec, smallvec};
use spiracle_binary::{Id, Section, Stream};
use spiracle_grammar::Op as Spirv;
use spiracle_llvm::{Block, Body, Global, Instruction, Local, Op, Type, Value};
use spiracle_support::Diagnostic;

use super::{Lowerer, Typed};
use crate::pointees;

/// What is known of the function being lowered.
#[derive(Default)]
pub(crate) struct State {
    pub body: Body,
    pub(super) values: SecondaryMap<Local, Typed>,
    first_label: Id,
    /// The block being written. A builtin may branch, so LLVM's block may end in another than it starts in.
    pub(super) current_label: Id,
    /// Variables must come first, so they are kept apart from the code until the end.
    pub(super) variables: Stream,
    pub(super) code: Stream,
    /// The last id that `code` defined.
    pub(super) last_result: Id,
    pub(super) line: Option<[u32; 3]>,
    pub(super) has_freeze: bool,
    /// Whether the current `alloca` may run again while its earlier memory is still in use.
    pub(super) variables_pile_up: bool,
}

impl State {
    pub(super) fn label(&self, block: Block) -> Id {
        Id(self.first_label.0 + block.as_u32())
    }
}

impl Lowerer {
    pub(super) fn is_defined(&self, function: Global) -> bool {
        self.defined.contains(function)
    }

    /// Defines every function that has a body, and declares those that they use.
    pub(super) fn functions(&mut self) -> Result<(), Diagnostic> {
        let bodies = self.program.module.take_bodies();
        for (global, body) in &bodies {
            self.defined.insert(*global);
            self.declare_alias_scopes(body);
        }
        self.define_all(bodies)?;
        for global in self.imports() {
            self.header(global, Section::Prototypes)?;
            self.emit(Section::Prototypes, Spirv::FunctionEnd, &[]);
        }
        Ok(())
    }

    pub(super) fn define(&mut self, global: Global, mut body: Body) -> Result<(), Diagnostic> {
        if self.unrefined.contains(&global) {
            pointees::refine(&mut self.program.module, global, Some(&mut body));
        }
        self.function.values.clear();
        self.function.values.resize(body.locals().len());
        self.function.body = body;
        self.header(global, Section::Functions)?;
        self.blocks(global)
    }

    /// The functions that have been used, and have no body.
    pub(super) fn imports(&self) -> Vec<Global> {
        let functions = self.program.module.globals.iter().filter(|(_, data)| data.function().is_some());
        let is_import = |&global: &Global| self.globals[global] != Typed::VOID && !self.is_defined(global);
        functions.map(|(global, _)| global).filter(is_import).collect()
    }

    fn blocks(&mut self, global: Global) -> Result<(), Diagnostic> {
        let body = &self.function.body;
        let order = body.dominance_order();
        let mut phis = self.find_phis(&order);
        self.function.has_freeze = body.locals().any(|local| matches!(body[local].op, Op::Freeze));
        self.function.first_label = self.builder.fresh_ids(self.function.body.blocks().len() as u32);
        self.emit(Section::Functions, Spirv::Label, &[self.function.first_label.0]);
        let result =
            self.program.module.globals[global].function().map_or(Type::VOID, |it| it.signature.result);
        let mut operands = Vec::new();
        for block in order {
            if block.index() == 0 {
                (self.function.current_label, self.function.line) = (self.function.first_label, None);
            } else {
                self.start_block(self.function.label(block));
            }
            for local in self.function.body.block(block) {
                let instruction = self.function.body[local];
                self.start(global, instruction.origin);
                if matches!(instruction.op, Op::Phi) {
                    self.phi(&mut phis, local);
                } else {
                    self.load_phi_variables(&mut phis);
                    operands.clear();
                    operands.extend_from_slice(self.function.body.operands(local));
                    if instruction.origin.location.is_some() || self.function.line.is_some() {
                        self.line(instruction.origin.location.expand());
                    }
                    if instruction.op.is_terminator() {
                        if !instruction.origin.attachments.is_empty() && self.program.is_for_vulkan() {
                            self.hints(instruction.origin.attachments);
                        }
                        self.leave(&mut phis, block);
                        self.terminator(instruction.op, &operands, result);
                    } else {
                        self.function.variables_pile_up = matches!(instruction.op, Op::Alloca(_))
                            && self.piling_up.contains(&(global, local));
                        self.function.values[local] = self.instruction(&instruction, &operands);
                    }
                }
                self.check(global, instruction.origin)?;
            }
        }
        self.fill_blanks(phis);
        self.statement::<u32>(Spirv::FunctionEnd, &[]);
        self.builder.section(Section::Functions).append(&mut self.function.variables);
        self.builder.section(Section::Functions).append(&mut self.function.code);
        Ok(())
    }

    pub fn start_block(&mut self, label: Id) {
        self.statement(Spirv::Label, &[label]);
        (self.function.current_label, self.function.line) = (label, None);
    }

    fn instruction(&mut self, instruction: &Instruction, operands: &[Value]) -> Typed {
        let before = self.function.last_result;
        let result = self.operation(instruction, operands);
        let attachments = instruction.origin.attachments;
        // An id that an earlier instruction defined is not this one's to decorate.
        if !attachments.is_empty() && result.id == self.function.last_result && result.id != before {
            self.annotate(result.id, attachments);
        }
        result
    }

    fn terminator(&mut self, op: Op, operands: &[Value], result: Type) {
        let (op, inputs): (_, SmallVec<[u32; 4]>) = match (op, operands) {
            (Op::Return, []) => (Spirv::Return, SmallVec::new()),
            (Op::Return, &[value]) => (Spirv::ReturnValue, smallvec![self.value_as(value, result).0]),
            (Op::Branch, &[target]) => (Spirv::Branch, self.ids(&[target])),
            (Op::Branch, &[_, first, second]) if first == second => (Spirv::Branch, self.ids(&[first])),
            (Op::Branch, _) => (Spirv::BranchConditional, self.ids(operands)),
            (Op::Switch, _) => {
                let (ty, mut inputs) = (self.declared_type(operands[0]), self.ids(&operands[..2]));
                for case in operands[2..].chunks(2) {
                    inputs.extend(self.literal(ty, self.program.module.bits(case[0]).unwrap_or(0)));
                    inputs.push(self.value(case[1]).id.0);
                }
                (Spirv::Switch, inputs)
            }
            _ => (Spirv::Unreachable, SmallVec::new()),
        };
        self.statement(op, &inputs);
    }

    pub(super) fn ids(&mut self, values: &[Value]) -> SmallVec<[u32; 4]> {
        // Pushing is much quicker than collecting, for so few.
        let mut ids = SmallVec::new();
        values.iter().for_each(|&value| ids.push(self.value(value).id.0));
        ids
    }
}
