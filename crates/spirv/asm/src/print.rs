//! The text of one instruction.

use spiracle_binary::operands::{self, Malformed, Operand};
use spiracle_binary::{Id, Instruction, Module};
use spiracle_grammar::{Category, Enumerant, ExtInstSet, Op, OperandKind as Kind, bits_of};

use crate::Names;
use crate::float::FloatFormat;
use crate::number::{NumberType, append_prefix, print_integer, print_word};

/// The column where opcodes start in an indented listing.
pub(crate) const OPCODE_COLUMN: usize = 15;

/// One instruction on one line, for a message. Words that make no sense are shown as `!` words.
pub fn instruction_text(module: &Module, names: &Names, instruction: Instruction<'_>) -> String {
    let mut printer = Printer { module, names, coloured: false, out: Vec::new() };
    printer.result(instruction, 0);
    let _ = printer.operation(instruction);
    String::from_utf8_lossy(&printer.out).into_owned()
}

/// Why an instruction has no faithful text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unprintable {
    Malformed(Malformed),
    UntypedLiteral,
    LiteralSize,
}

/// What a terminal shows in a colour of its own, as the code that selects it.
#[derive(Clone, Copy)]
pub(crate) struct Colour(&'static [u8]);

impl Colour {
    pub const PLAIN: Self = Self(b"\x1b[0m");
    pub const OFFSET: Self = Self(b"\x1b[1;30m");
    const NUMBER: Self = Self(b"\x1b[31m");
    const STRING: Self = Self(b"\x1b[32m");
    const ID: Self = Self(b"\x1b[33m");
    const RESULT: Self = Self(b"\x1b[34m");
}

pub(crate) struct Printer<'m> {
    pub module: &'m Module,
    pub names: &'m Names,
    pub coloured: bool,
    pub out: Vec<u8>,
}

impl Printer<'_> {
    #[inline]
    pub fn text(&mut self, text: &str) {
        self.out.extend_from_slice(text.as_bytes());
    }

    #[inline]
    pub fn spaces(&mut self, count: usize) {
        match count {
            ..=16 => append_prefix(&[b' '; 16], count, &mut self.out),
            _ => self.out.resize(self.out.len() + count, b' '),
        }
    }

    #[inline]
    pub fn colour(&mut self, colour: Colour) {
        if self.coloured {
            self.out.extend_from_slice(colour.0);
        }
    }

    /// What precedes the opcode, aligned to the right of `width` columns.
    #[inline]
    pub fn result(&mut self, instruction: Instruction<'_>, width: usize) {
        let Some(id) = instruction.result() else { return self.spaces(width) };
        self.colour(Colour::RESULT);
        self.spaces(width.saturating_sub("% = ".len() + self.names.length(self.module, id)));
        self.out.push(b'%');
        self.names.print(self.module, id, &mut self.out);
        self.colour(Colour::PLAIN);
        self.text(" = ");
    }

    /// The opcode and its operands. After a failure the text is still complete, thanks to `!` words.
    #[inline]
    pub fn operation(&mut self, instruction: Instruction<'_>) -> Result<(), Unprintable> {
        let Some(entry) = instruction.entry() else {
            self.unknown(instruction);
            return Err(Unprintable::Malformed(Malformed::UnknownOpcode(instruction.op())));
        };
        self.text(entry.name());
        if let Some(ty) = instruction.result_type() {
            self.id(ty);
        }
        let mut outcome = Ok(());
        let mut printed = 0;
        let walked = if operands::has_only_ids(entry, instruction.inputs().len()) {
            instruction.inputs().iter().for_each(|&id| self.id(Id(id)));
            Ok(())
        } else {
            operands::walk(
                instruction,
                self.module,
                #[inline(always)]
                |operand| {
                    match operand.kind.category() {
                        Category::Id => self.id(Id(operand.words[0])),
                        _ => outcome = outcome.and(self.operand(instruction, operand)),
                    }
                    printed = operand.at + operand.words.len();
                },
            )
        };
        if let Err(malformed) = walked {
            self.raw(instruction.inputs_from(printed));
            return Err(Unprintable::Malformed(malformed));
        }
        outcome
    }

    /// `OpUnknown(opcode, length)` and the other words as numbers.
    pub fn unknown(&mut self, instruction: Instruction<'_>) {
        self.text(&format!("OpUnknown({}, {})", instruction.op().0, instruction.words().len()));
        for &word in &instruction.words()[1..] {
            self.out.push(b' ');
            print_integer(word, &mut self.out);
        }
    }

    #[inline(always)]
    fn id(&mut self, id: Id) {
        self.out.push(b' ');
        self.colour(Colour::ID);
        self.out.push(b'%');
        self.names.print(self.module, id, &mut self.out);
        self.colour(Colour::PLAIN);
    }

    /// One operand, after a space.
    pub fn operand(&mut self, instruction: Instruction<'_>, operand: Operand<'_>) -> Result<(), Unprintable> {
        let Operand { kind, words, .. } = operand;
        match (kind, kind.category()) {
            (_, Category::ValueEnum | Category::BitEnum) => self.enumerant(kind, words[0]),
            (Kind::LiteralString, _) => self.string(words),
            (Kind::LiteralFloat, _) => self.number(NumberType::Float(FloatFormat::SINGLE), words),
            (Kind::LiteralContextDependentNumber, _) => return self.typed_number(instruction, words),
            (Kind::LiteralExtInstInteger, _) => {
                // `spirv-as` could not read this one set's name back.
                let set = self
                    .module
                    .imported_set(instruction.input(0))
                    .filter(|&set| set != ExtInstSet::DebugBreak);
                self.operation_name(
                    set.and_then(|set| set.namespace().get(words[0])).map(|entry| entry.name()),
                    words[0],
                );
            }
            (Kind::LiteralSpecConstantOpInteger, _) => {
                self.operation_name(Op(words[0]).entry().map(|entry| &entry.name()["Op".len()..]), words[0]);
            }
            _ => self.number(NumberType::WORD, words),
        }
        self.colour(Colour::PLAIN);
        Ok(())
    }

    fn enumerant(&mut self, kind: Kind, value: u32) {
        let (start, mut separator) = (self.out.len(), b' ');
        let mut name = |value| {
            self.out.push(std::mem::replace(&mut separator, b'|'));
            kind.namespace().get(value).map(|entry| self.text(entry.name()))
        };
        let is_mask = kind.category() == Category::BitEnum && value != 0;
        let named = if is_mask { bits_of(value).try_for_each(name) } else { name(value) };
        if named.is_none() {
            self.out.truncate(start);
            self.raw(&[value]);
        }
    }

    fn operation_name(&mut self, name: Option<&str>, number: u32) {
        self.out.push(b' ');
        self.colour(Colour::NUMBER);
        match name {
            Some(name) => self.text(name),
            None => print_integer(number, &mut self.out),
        }
    }

    fn string(&mut self, words: &[u32]) {
        self.text(" \"");
        self.colour(Colour::STRING);
        for byte in words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0) {
            if matches!(byte, b'"' | b'\\') {
                self.out.push(b'\\');
            }
            self.out.push(byte);
        }
        self.colour(Colour::PLAIN);
        self.out.push(b'"');
    }

    fn typed_number(&mut self, instruction: Instruction<'_>, words: &[u32]) -> Result<(), Unprintable> {
        let selector_type = || self.module.definition(instruction.input(0))?.result_type();
        let ty =
            instruction.result_type().or_else(selector_type).and_then(|ty| NumberType::of(self.module, ty));
        if let Some(ty) = ty.filter(|ty| ty.words() == Some(words.len())) {
            self.number(ty, words);
            self.colour(Colour::PLAIN);
            return Ok(());
        }
        self.raw(words);
        match ty {
            Some(NumberType::Unspellable) => Ok(()),
            Some(_) => Err(Unprintable::LiteralSize),
            None => Err(Unprintable::UntypedLiteral),
        }
    }

    fn number(&mut self, ty: NumberType, words: &[u32]) {
        self.out.push(b' ');
        self.colour(Colour::NUMBER);
        match ty {
            NumberType::WORD => print_word(words[0], &mut self.out),
            _ => ty.print(words, &mut self.out),
        }
        self.colour(Colour::PLAIN);
    }

    fn raw(&mut self, words: &[u32]) {
        for &word in words {
            self.text(" !");
            print_integer(word, &mut self.out);
        }
    }
}
