//! Turns faults into diagnostics: drops the echoes, names the ids and finds the source lines.

use std::cell::OnceCell;

use spiracle_binary::{Id, Instruction, InstructionIndex};
use spiracle_grammar::{Entry, ExtInstSet, Op, ShaderDebugOp};
use spiracle_model::DebugNames;
use spiracle_support::{Diagnostic, Place, Position};

use crate::Context;
use crate::echoes::Echoes;
use crate::fault::{Fault, Faults};

pub fn diagnostics(
    cx: &Context<'_>,
    Faults(mut faults): Faults,
    name_of: &dyn Fn(Id) -> Option<String>,
) -> Vec<Diagnostic> {
    if faults.is_empty() {
        return Vec::new();
    }
    faults.sort_by_key(|fault| fault.at);
    let mut echoes = Echoes::default();
    faults.retain(|fault| !echoes.is_echo(cx, fault));

    let shown = cx.options.max_errors.clamp(1, faults.len());
    let mut wording = Wording { cx, name_of, debug_names: OnceCell::new(), line: None, scanned: 0 };
    let mut diagnostics: Vec<_> = faults[..shown].iter().map(|fault| wording.diagnostic(fault)).collect();
    if shown < faults.len() {
        let note = format!("{} of {} errors are not shown", faults.len() - shown, faults.len());
        let last = diagnostics.pop().map(|last| last.with_note(Place::Whole, note));
        diagnostics.extend(last);
    }
    diagnostics
}

struct Wording<'c> {
    cx: &'c Context<'c>,
    name_of: &'c dyn Fn(Id) -> Option<String>,
    debug_names: OnceCell<DebugNames<'c>>,
    /// The line marker in force before the instruction `scanned`. Faults come in order.
    line: Option<Instruction<'c>>,
    scanned: u32,
}

impl Wording<'_> {
    fn diagnostic(&mut self, fault: &Fault) -> Diagnostic {
        let module = self.cx.module;
        let mut diagnostic = match fault.at {
            None => Diagnostic::error(Place::Whole, self.with_names(&fault.message)),
            Some(index) => {
                let message = format!("{}: {}", self.subject(module.instruction(index)), fault.message);
                let diagnostic = Diagnostic::error(module.place(index), self.with_names(&message));
                match self.source_line(index) {
                    Some(place) => diagnostic.with_note(place, "compiled from this line"),
                    None => diagnostic,
                }
            }
        };
        diagnostic.rule = fault.vuid.filter(|_| self.cx.is_vulkan);
        diagnostic
    }

    fn subject(&self, instruction: Instruction<'_>) -> String {
        let result = instruction.result().map(|id| format!("{id} = ")).unwrap_or_default();
        match self.cx.extended_entry(instruction).map(Entry::name) {
            Some(name) => format!("{result}{} {name}", instruction.op()),
            None => format!("{result}{}", instruction.op()),
        }
    }

    /// Replaces each `%number` by the name that the user knows, except in a string that `{:?}` has quoted.
    fn with_names(&self, message: &str) -> String {
        let mut out = String::with_capacity(message.len());
        let mut is_quoted = false;
        let mut rest = message.chars();
        while let Some(next) = rest.next() {
            out.push(next);
            match next {
                '"' => is_quoted = !is_quoted,
                '\\' if is_quoted => out.extend(rest.next()),
                '%' if !is_quoted => {
                    let text = rest.as_str();
                    let (digits, after) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
                    if let Ok(number) = digits.parse() {
                        out += &self.name(Id(number));
                        rest = after.chars();
                    }
                }
                _ => {}
            }
        }
        out
    }

    fn name(&self, id: Id) -> String {
        if let Some(name) = (self.name_of)(id) {
            return name;
        }
        let number = self.cx.module.original_id(id);
        match self.debug_names.get_or_init(|| DebugNames::new(self.cx)).get(id, None) {
            Some(name) => format!("{number}[{}]", name.escape_debug()),
            None => number.to_string(),
        }
    }

    /// Where `OpLine` or `DebugLine` says that an instruction came from.
    fn source_line(&mut self, index: InstructionIndex) -> Option<Place> {
        let cx = self.cx;
        for instruction in cx.module.instructions_in(self.scanned..index.0) {
            let debug_op = cx.extended_op(instruction, ExtInstSet::ShaderDebug);
            match (instruction.op(), debug_op) {
                (Op::Line, _) | (_, Some(ShaderDebugOp::DebugLine)) => self.line = Some(instruction),
                (Op::NoLine | Op::FunctionEnd, _) | (_, Some(ShaderDebugOp::DebugNoLine)) => self.line = None,
                (op, _) if spiracle_grammar::is_terminator(op) => self.line = None,
                _ => {}
            }
        }
        self.scanned = index.0;
        let marker = self.line?;
        let (file, line, column) = if marker.op() == Op::Line {
            (marker.input(0), marker.input(1), marker.input(2))
        } else {
            let number = |at| cx.constant(marker.input(at)).map(|value| value as u32);
            (cx.module.definition(marker.input(2))?.input(2), number(3)?, number(5)?)
        };
        let file = cx.module.definition(file).filter(|file| file.op() == Op::String)?;
        Some(Place::Source(file.string(0).0.into(), Position { line, column }))
    }
}
