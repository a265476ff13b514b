//! Text to words, in one pass that follows the grammar's operand lists.

mod errors;
mod literals;

use spiracle_binary::{BOUND_WORD, HEADER_WORDS, Header, decode_string};
use spiracle_grammar::{
    Category, Entry, ExtInstSet, Namespace, Op, OpClass, OperandKind as Kind, OperandSpec, Quantifier,
    Version, Yields, bits_of, is_non_semantic_import,
};
use spiracle_support::{Place, Span, suggest};

use crate::float::FloatFormat;
use crate::ids::{Ids, Meaning, Slot};
use crate::lexer::Lexer;
use crate::number::NumberType;
use crate::{AssemblyOptions, version_comment};
use errors::{Result, bad_id, error, unknown_name};

pub(crate) struct Assembler<'t> {
    lexer: Lexer<'t>,
    pub ids: Ids<'t>,
    pub words: Vec<u32>,
    current: Current,
}

/// The instruction being read.
#[derive(Default)]
struct Current {
    op: Op,
    opcode_span: Span,
    /// The type of its context-dependent literals: its result's, or a switch's selector's.
    literal_type: Slot,
    last_id: Slot,
    /// After a `!` word the grammar no longer applies.
    is_raw: bool,
}

impl<'t> Assembler<'t> {
    pub fn new(text: &'t [u8], options: AssemblyOptions) -> Self {
        let version = options.version.or_else(|| version_comment(text)).unwrap_or(Version::LATEST);
        let mut assembler = Self::for_part(Ids::new(text, options.preserve_numeric_ids), text.len());
        assembler.words.extend(Header::new(version, 0).words());
        assembler
    }

    /// An assembler that writes no header.
    pub fn for_part(ids: Ids<'t>, text_length: usize) -> Self {
        let words = Vec::with_capacity(HEADER_WORDS + text_length / 8);
        Self { lexer: Lexer::new(&[]), ids, words, current: Current::default() }
    }

    /// Reads whole instructions, telling `on_start` each one's offset in the words and in the text.
    pub fn read(&mut self, text: &'t [u8], mut on_start: impl FnMut(u32, u32)) -> Result {
        self.lexer = Lexer::new(text);
        while !self.lexer.word().is_empty() {
            on_start(self.words.len() as u32, self.lexer.span().start);
            self.instruction()?;
        }
        Ok(())
    }

    /// Completes the header.
    pub fn finish(&mut self) -> Result {
        self.words[BOUND_WORD] = self
            .ids
            .bound()
            .ok_or_else(|| error(Place::Whole, "the largest id leaves no room for a bound"))?;
        Ok(())
    }

    #[inline]
    fn instruction(&mut self) -> Result {
        let mut result = None;
        match self.lexer.word() {
            [b'!', ..] => return self.raw_words(),
            [b'%', ..] => {
                result = Some((self.lexer.word(), self.lexer.span()));
                if !self.lexer.advance_past_equals() {
                    return Err(self.expected("`=`"));
                }
            }
            _ => {}
        }
        let opcode_span = self.lexer.span();
        let Some(entry) = Namespace::OPCODES.named_bytes(self.lexer.word()) else {
            return if self.lexer.word() == b"OpUnknown" && result.is_none() {
                self.unknown_instruction()
            } else {
                Err(self.unknown_name("an opcode", Namespace::OPCODES.spellings().map(|(name, _)| name)))
            };
        };
        let op = Op(entry.value);
        if result.is_some() == (entry.yields == Yields::Nothing) {
            let problem =
                if result.is_some() { "has no result to name" } else { "needs `%name =` before it" };
            return Err(error(opcode_span, format!("{op} {problem}")));
        }
        self.lexer.advance();
        self.current = Current { op, opcode_span, ..Current::default() };
        let start = self.words.len();
        self.words.push(op.0);

        if entry.yields == Yields::TypedId {
            if matches!(self.lexer.word(), [b'!', ..]) {
                self.current.is_raw = true;
                self.immediate()?;
            } else {
                self.operand(Kind::IdResultType)?;
                self.current.literal_type = self.current.last_id;
            }
        }
        let result =
            result.map(|(word, span)| self.push_id(word).ok_or_else(|| bad_id(word, span))).transpose()?;
        if self.current.is_raw {
            self.raw_words()?;
        } else {
            if op == Op::Switch {
                self.note_selector();
            }
            self.list(entry.inputs())?;
        }

        let length = u16::try_from(self.words.len() - start).map_err(|_| {
            error(opcode_span, format!("{op} is longer than the 65535 words that SPIR-V allows"))
        })?;
        self.words[start] |= u32::from(length) << 16;
        result.map_or(Ok(()), |result| self.define(result, entry, start))
    }

    #[inline]
    fn define(&mut self, result: Slot, entry: &Entry, start: usize) -> Result {
        let Current { op, opcode_span, literal_type, .. } = self.current;
        let meaning = if entry.yields == Yields::TypedId {
            Meaning::ValueOf(literal_type)
        } else if entry.class == OpClass::TypeDeclaration {
            Meaning::Type(NumberType::declared_by(op, &self.words[start + 2..]))
        } else if op == Op::ExtInstImport {
            let name = decode_string(&self.words[start + 2..]);
            let name = String::from_utf8_lossy(&name);
            let set = ExtInstSet::from_import_name(&name);
            if set.is_none() && !is_non_semantic_import(&name) {
                let hint = suggest::did_you_mean(&name, ExtInstSet::ALL.iter().map(|set| set.import_name()));
                return Err(error(
                    opcode_span,
                    format!("`{name}` is not a known extended instruction set{hint}"),
                ));
            }
            Meaning::Set(set)
        } else {
            return Ok(());
        };
        // Defining an id twice is for the validator to report. As in a module, the first one counts.
        let known = self.ids.meaning(result);
        if *known == Meaning::Unknown {
            *known = meaning;
        }
        Ok(())
    }

    fn note_selector(&mut self) {
        if let Some(selector) = self.lexer.word().strip_prefix(b"%").and_then(|name| self.ids.slot(name))
            && let Meaning::ValueOf(ty) = *self.ids.meaning(selector)
        {
            self.current.literal_type = ty;
        }
    }

    fn list(&mut self, specs: &[OperandSpec]) -> Result {
        for spec in specs {
            if spec.quantifier == Quantifier::One || self.has_more() {
                self.operand(spec.kind)?;
            }
            while spec.quantifier == Quantifier::Any && self.has_more() {
                self.operand(spec.kind)?;
            }
            if spec.kind == Kind::LiteralExtInstInteger {
                break;
            }
        }
        Ok(())
    }

    #[inline]
    fn has_more(&self) -> bool {
        !self.lexer.is_at_boundary()
    }

    #[inline]
    fn operand(&mut self, kind: Kind) -> Result {
        if matches!(kind, Kind::IdRef | Kind::IdResultType)
            && matches!(self.lexer.word(), [b'%', ..])
            && self.has_more()
        {
            self.id()
        } else {
            self.other_operand(kind)
        }
    }

    #[inline(never)]
    fn other_operand(&mut self, kind: Kind) -> Result {
        if self.current.is_raw {
            return Ok(());
        }
        if !self.has_more() {
            let message = format!("{} ends before its {} operand", self.current.op, kind.name());
            return Err(error(self.current.opcode_span, message));
        }
        if self.lexer.word().starts_with(b"!") {
            self.current.is_raw = true;
            return self.raw_words();
        }
        match kind {
            Kind::LiteralInteger => match *self.lexer.word() {
                [digit @ b'0'..=b'9'] => {
                    self.accept((digit - b'0').into());
                    Ok(())
                }
                _ => self.number(NumberType::WORD),
            },
            Kind::LiteralFloat => self.number(NumberType::Float(FloatFormat::SINGLE)),
            Kind::LiteralString => self.string(),
            Kind::LiteralContextDependentNumber => self.typed_number(),
            Kind::LiteralExtInstInteger => self.extended_instruction(),
            Kind::LiteralSpecConstantOpInteger => self.specialized_instruction(),
            Kind::PairLiteralIntegerIdRef => self.typed_number().and_then(|()| self.operand(Kind::IdRef)),
            Kind::PairIdRefLiteralInteger => self.id().and_then(|()| self.operand(Kind::LiteralInteger)),
            Kind::PairIdRefIdRef => self.id().and_then(|()| self.operand(Kind::IdRef)),
            _ if kind.category() == Category::Id => self.id(),
            _ => self.enumerant(kind),
        }
    }

    #[inline(always)]
    fn id(&mut self) -> Result {
        let word = self.lexer.word();
        self.current.last_id = self.push_id(word).ok_or_else(|| bad_id(word, self.lexer.span()))?;
        self.lexer.advance();
        Ok(())
    }

    #[inline(always)]
    fn push_id(&mut self, word: &'t [u8]) -> Option<Slot> {
        let slot = self.ids.slot(word.strip_prefix(b"%")?)?;
        self.ids.write(slot, &mut self.words);
        Some(slot)
    }

    /// Emits the value of the current word, and moves on.
    fn accept(&mut self, word: u32) {
        self.words.push(word);
        self.lexer.advance();
    }

    fn enumerant(&mut self, kind: Kind) -> Result {
        let (namespace, is_mask) = (kind.namespace(), kind.category() == Category::BitEnum);
        let (mut value, mut start) = (0, self.lexer.span().start as usize);
        for name in self.lexer.word().split(|&byte| is_mask && byte == b'|') {
            let entry = namespace.named_bytes(name).ok_or_else(|| {
                let names = namespace.spellings().map(|(name, _)| name);
                unknown_name(
                    name,
                    Span::new(start, start + name.len()),
                    &format!("a known {}", kind.name()),
                    names,
                )
            })?;
            value |= entry.value;
            start += name.len() + 1;
        }
        self.accept(value);
        let mut parameters = |value| self.list(namespace.get(value).map_or(&[], Entry::operands));
        if is_mask { bits_of(value).try_for_each(parameters) } else { parameters(value) }
    }

    fn extended_instruction(&mut self) -> Result {
        let Meaning::Set(set) = *self.ids.meaning(self.current.last_id) else {
            return Err(error(self.lexer.span(), "the id before this must name an earlier OpExtInstImport"));
        };
        let is_semantic = set.is_some_and(|set| !set.is_non_semantic());
        match (set, set.and_then(|set| set.namespace().named_bytes(self.lexer.word()))) {
            (_, Some(entry)) => {
                self.accept(entry.value);
                self.list(entry.operands())?;
            }
            (Some(set), None) if is_semantic || !self.lexer.word()[0].is_ascii_digit() => {
                let what = format!("an instruction of {}", set.import_name().trim_end_matches('.'));
                return Err(self.unknown_name(&what, set.namespace().spellings().map(|(name, _)| name)));
            }
            _ => self.number(NumberType::WORD)?,
        }
        while !is_semantic && self.has_more() {
            self.operand(Kind::IdRef)?;
        }
        Ok(())
    }

    /// The operation of an `OpSpecConstantOp`, which is an opcode without its `Op`.
    fn specialized_instruction(&mut self) -> Result {
        let entry = Namespace::OPCODES.named_bytes(&[b"Op", self.lexer.word()].concat());
        let Some(entry) = entry.filter(|entry| Op(entry.value) != Op::SpecConstantOp) else {
            return Err(
                self.unknown_name("an operation", Namespace::OPCODES.spellings().map(|(name, _)| &name[2..]))
            );
        };
        self.accept(entry.value);
        self.list(entry.inputs())
    }
}
