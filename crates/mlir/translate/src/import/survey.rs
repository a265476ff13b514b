//! One pass over all operands, on all threads. It checks them against the grammar, so that no later step
//! need, and lists what each function mentions of the module.

use std::ops::Range;

use spiracle_binary::{Id, Instruction, InstructionIndex, operands};
use spiracle_grammar::{Category, Op as Opcode, OperandKind};
use spiracle_ir::verify::Checked;
use spiracle_model::{Function, Model};
use spiracle_support::{Diagnostic, parallel};

use super::refusal;

/// A function or a graph.
pub(super) struct Definition<'a> {
    pub head: Instruction<'a>,
    /// The instructions between its head and its end.
    pub inside: Range<u32>,
    /// `None` for a graph.
    pub function: Option<&'a Function>,
    /// The ids from outside that it names, each with its first user.
    pub mentions: Vec<(Id, InstructionIndex)>,
}

pub(super) struct Survey<'a> {
    /// Where the declarations end.
    pub code_start: u32,
    pub definitions: Vec<Definition<'a>>,
    /// Whether there is any `OpCopyLogical`.
    pub copies_logically: bool,
}

/// A run of instructions, which is either the inside of one definition or has none in it.
struct Run {
    instructions: Range<u32>,
    definition: Option<usize>,
}

#[derive(Default)]
struct Findings {
    mentions: Vec<(Id, InstructionIndex)>,
    copies_logically: bool,
}

impl<'a> Survey<'a> {
    pub fn new(model: &'a Model<'a>) -> Checked<Self> {
        let module = model.module;
        let end = module.instruction_count();
        let starts_code = |instruction: Instruction<'_>| {
            matches!(instruction.op(), Opcode::Function | Opcode::GraphEntryPointARM | Opcode::GraphARM)
        };
        let code_start = module.instructions().position(starts_code).map_or(end, |start| start as u32);
        if let Some(&again) = model.redefinitions.first() {
            return Err(refusal(module, again, "its result is already defined"));
        }
        let mut survey =
            Self { code_start, definitions: definitions(model, code_start)?, copies_logically: false };

        let mut runs = Vec::new();
        let mut covered = 0;
        for (number, Definition { inside, .. }) in survey.definitions.iter().enumerate() {
            runs.push(Run { instructions: covered..inside.start, definition: None });
            runs.push(Run { instructions: inside.clone(), definition: Some(number) });
            covered = inside.end;
        }
        runs.push(Run { instructions: covered..end, definition: None });
        let marks = || vec![0; module.id_count()];
        let findings = parallel::map(&runs, end as usize, marks, |marks, run| run.read(model, marks));
        for (run, found) in runs.iter().zip(findings) {
            let found = found?;
            survey.copies_logically |= found.copies_logically;
            if let Some(number) = run.definition {
                survey.definitions[number].mentions = found.mentions;
            }
        }
        Ok(survey)
    }
}

fn definitions<'a>(model: &'a Model<'a>, mut next: u32) -> Checked<Vec<Definition<'a>>> {
    let module = model.module;
    let mut found = Vec::new();
    while next < module.instruction_count() {
        let head = module.instruction(InstructionIndex(next));
        next += 1;
        let (ending, function, candidates) = match head.op() {
            Opcode::Function => {
                let number = head.result().and_then(|id| model.function_number(id));
                let function = number.map(|number| &model.functions[number]);
                (Opcode::FunctionEnd, function, function.map_or(0..0, |one| one.range.end - 1..one.range.end))
            }
            Opcode::GraphARM => (Opcode::GraphEndARM, None, next..module.instruction_count()),
            _ => continue,
        };
        let last = module.instructions_in(candidates).find(|last| last.op() == ending);
        let last = last.ok_or_else(|| refusal(module, head.index(), format_args!("no {ending} follows")))?;
        found.push(Definition { head, inside: next..last.index().0, function, mentions: Vec::new() });
        next = last.index().0 + 1;
    }
    Ok(found)
}

impl Run {
    /// `marks` has, by id, the end of the last run that listed it.
    fn read(&self, model: &Model<'_>, marks: &mut [u32]) -> Checked<Findings> {
        let module = model.module;
        let mut found = Findings::default();
        for instruction in module.instructions_in(self.instructions.clone()) {
            let mut mention = |id: Id| {
                let def = model.def(id);
                // An undefined value is made anew at each use, as a constant is.
                let is_outside = !self.instructions.contains(&def.index.0) || def.op() == Opcode::Undef;
                if is_outside && def.exists() && marks[id.index()] != self.instructions.end {
                    marks[id.index()] = self.instructions.end;
                    found.mentions.push((id, instruction.index()));
                }
            };
            let is_listed = self.definition.is_some();
            if let Some(ty) = instruction.result_type().filter(|_| is_listed) {
                mention(ty);
            }
            let walked = operands::walk(instruction, module, |operand| {
                if is_listed
                    && (operand.kind == OperandKind::IdRef || operand.kind.category() == Category::Id)
                {
                    mention(Id(operand.words[0]));
                }
            });
            walked.map_err(|fault| {
                Diagnostic::error(module.place(instruction.index()), format!("{}: {fault}", instruction.op()))
            })?;
            found.copies_logically |= instruction.op() == Opcode::CopyLogical;
        }
        Ok(found)
    }
}
