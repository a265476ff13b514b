//! Text to words, in one pass that follows the grammar's operand lists.

use std::borrow::Cow;

use spiracle_binary::{GENERATOR, HEADER_WORDS, Id, MAGIC, Module, Origin, decode_string};
use spiracle_grammar::{
    Category, Entry, ExtInstSet, Namespace, Op, OpClass, OperandKind as Kind, OperandSpec, Quantifier,
    Version, Yields, bits_of,
};
use spiracle_support::{Diagnostic, HashMap, Place, Span, suggest};

use crate::Names;
use crate::float::FloatFormat;
use crate::ids::{Ids, Meaning, Slot};
use crate::lexer::Lexer;
use crate::number::{BadNumber, NumberType};
use crate::parts::assemble_in_parts;

/// Boxed, so that the result of each step fits in a register.
type Result<T = ()> = std::result::Result<T, Box<Diagnostic>>;

/// How to [`assemble`].
#[derive(Clone, Copy, Debug, Default)]
pub struct AssemblyOptions {
    /// The header's version. The default is that of a leading `; Version: 1.3` comment, or the latest.
    pub version: Option<Version>,
    /// Whether `%7` is id 7, with other names filling the gaps.
    pub preserve_numeric_ids: bool,
}

/// A module whose [`Module::place`]s are in the text, and the name that each id has there.
#[derive(Clone, Debug)]
pub struct Assembled {
    pub module: Module,
    pub names: Names,
}

/// The words that `text` spells, header included. With `!` words they need not form a module.
pub fn assemble(text: &[u8], options: AssemblyOptions) -> std::result::Result<Vec<u32>, Diagnostic> {
    if let Some(words) = assemble_in_parts(text, options) {
        return Ok(words);
    }
    let mut assembler = Assembler::new(text, options);
    assembler.read(text, |_, _| {}).and_then(|()| assembler.finish()).map_err(|error| *error)?;
    Ok(assembler.words)
}

/// Assembles for a later stage that speaks of the text's lines and names.
pub fn assemble_module(text: &[u8], options: AssemblyOptions) -> std::result::Result<Assembled, Diagnostic> {
    let mut assembler = Assembler::new(text, options);
    let mut starts = Vec::new();
    let read = assembler.read(text, |word, offset| starts.push((word, Origin::at(offset))));
    read.and_then(|()| assembler.finish()).map_err(|error| *error)?;
    // `!` words can split and join instructions, so the two are matched by word, not by count.
    let origin_of =
        |word: u32| starts[..starts.partition_point(|start| start.0 <= word)].last().map(|start| start.1);
    let mut module = Module::from_words(assembler.words).map_err(|mut error| {
        if let Place::Word(word) = error.place {
            error.place = origin_of(word).unwrap_or_default().into();
        }
        error
    })?;
    let origins = module.instructions().map(|instruction| {
        let word = module.offset(instruction.index());
        let same_count = starts.get(instruction.index().0 as usize).filter(|start| start.0 == word);
        same_count.map(|start| start.1).or_else(|| origin_of(word)).unwrap_or_default()
    });
    module.set_origins(origins.collect());
    let dense_ids = (0..module.id_count() as u32).map(Id);
    let renumbered: HashMap<_, _> =
        dense_ids.map(|id| (Id(module.original_id(id)), id)).filter(|(old, new)| old != new).collect();
    let mut names = Names::numeric(&module);
    assembler.ids.for_each_name(|id, name| names.set(renumbered.get(&id).copied().unwrap_or(id), name));
    Ok(Assembled { module, names })
}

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
        assembler.words.extend([MAGIC, version.word(), GENERATOR, 0, 0]);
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
        self.words[3] = self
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
            if set.is_none() && !name.starts_with("NonSemantic.") {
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
        let is_semantic = set.is_some_and(|set| !set.import_name().starts_with("NonSemantic."));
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

    fn typed_number(&mut self) -> Result {
        let is_switch = self.current.op == Op::Switch;
        match *self.ids.meaning(self.current.literal_type) {
            Meaning::Type(Some(ty)) if !(is_switch && matches!(ty, NumberType::Float(_))) => self.number(ty),
            _ if is_switch => {
                Err(error(self.lexer.span(), "a case needs a selector that is an earlier integer value"))
            }
            _ => Err(error(
                self.lexer.span(),
                "a literal needs an integer or float type that is declared before it",
            )),
        }
    }

    fn number(&mut self, ty: NumberType) -> Result {
        let bits = self.parse_number(self.lexer.word(), ty)?;
        self.accept(bits as u32);
        if ty.words() == Some(2) {
            self.words.push((bits >> 32) as u32);
        }
        Ok(())
    }

    fn parse_number(&self, digits: &[u8], ty: NumberType) -> Result<u64> {
        ty.parse(digits).map_err(|problem| match problem {
            BadNumber::Syntax => self.expected(&ty.to_string()),
            BadNumber::Range => error(self.lexer.span(), format!("{} does not fit in {ty}", quoted(digits))),
        })
    }

    fn string(&mut self) -> Result {
        let word = self.lexer.word();
        let [b'"', rest @ ..] = word else { return Err(self.expected("a string in quotes")) };
        let is_escaped = |body: &[u8]| body.iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1;
        let opening = Span::at(self.lexer.span().start as usize);
        let body = rest.strip_suffix(b"\"").filter(|body| !is_escaped(body));
        let mut bytes = Cow::from(body.ok_or_else(|| error(opening, "the string has no closing quote"))?);
        if bytes.iter().any(|byte| matches!(byte, b'\\' | b'\r' | 0)) {
            if bytes.contains(&0) {
                return Err(error(opening, "a string cannot hold a zero byte"));
            }
            bytes = unescape(&bytes, bytes.contains(&b'\r') && self.lexer.lines_end_in_crlf()).into();
        }
        let (whole, rest) = bytes.as_chunks();
        self.words.extend(whole.iter().map(|word| u32::from_le_bytes(*word)));
        self.accept(rest.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte)));
        Ok(())
    }

    fn immediate(&mut self) -> Result {
        let word = self.parse_number(&self.lexer.word()[1..], NumberType::WORD)?;
        self.accept(word as u32);
        Ok(())
    }

    /// The rest of an instruction, as words that speak for themselves.
    fn raw_words(&mut self) -> Result {
        while self.has_more() {
            self.raw_word()?;
        }
        Ok(())
    }

    fn raw_word(&mut self) -> Result {
        match self.lexer.word() {
            [b'!', ..] => self.immediate(),
            [b'%', ..] => self.id(),
            [b'"', ..] => self.string(),
            word if word.contains(&b'.') => self.number(NumberType::Float(FloatFormat::SINGLE)),
            [b'-', ..] => self.number(NumberType::Signed(32)),
            _ => self.number(NumberType::WORD),
        }
    }

    /// `OpUnknown(opcode, length)` and the words after the first.
    fn unknown_instruction(&mut self) -> Result {
        let (span, start) = (self.lexer.span(), self.words.len());
        self.lexer.advance();
        let mut half_word = |before| {
            self.punctuation(before)?;
            let value = self.parse_number(self.lexer.word(), NumberType::Unsigned(16))?;
            self.lexer.advance();
            Result::Ok(value as u32)
        };
        let (opcode, length) = (half_word(b'(')?, half_word(b',')?);
        self.punctuation(b')')?;
        self.words.push(length << 16 | opcode);
        while self.words.len() - start < length as usize && self.has_more() {
            self.raw_word()?;
        }
        match self.words.len() - start {
            given if given == length as usize => Ok(()),
            given => Err(error(span, format!("OpUnknown claims {length} words, but has {given}"))),
        }
    }

    #[inline]
    fn punctuation(&mut self, mark: u8) -> Result {
        if self.lexer.word() != [mark] {
            return Err(self.expected(&quoted(&[mark])));
        }
        self.lexer.advance();
        Ok(())
    }

    #[cold]
    fn expected(&self, what: &str) -> Box<Diagnostic> {
        error(self.lexer.span(), format!("expected {what}, but found {}", quoted(self.lexer.word())))
    }

    #[cold]
    fn unknown_name(&self, what: &str, names: impl Iterator<Item = &'static str>) -> Box<Diagnostic> {
        unknown_name(self.lexer.word(), self.lexer.span(), what, names)
    }
}

/// The version in the header that a disassembler wrote.
pub fn version_comment(text: &[u8]) -> Option<Version> {
    let comments = String::from_utf8_lossy(&text[..Lexer::new(text).span().start as usize]);
    comments
        .split(['\r', '\n'])
        .find_map(|line| Version::parse(line.trim().strip_prefix("; Version:")?.trim()))
}

/// In a file saved with CRLF, a line break in a string is a plain newline.
fn unescape(text: &[u8], is_crlf_file: bool) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    let mut rest = text.iter().copied().peekable();
    while let Some(byte) = rest.next() {
        match byte {
            b'\\' => bytes.extend(rest.next()),
            b'\r' if is_crlf_file && rest.peek() == Some(&b'\n') => {}
            _ => bytes.push(byte),
        }
    }
    bytes
}

#[cold]
fn error(place: impl Into<Place>, message: impl Into<String>) -> Box<Diagnostic> {
    Box::new(Diagnostic::error(place, message))
}

#[cold]
fn bad_id(word: &[u8], span: Span) -> Box<Diagnostic> {
    error(span, format!("expected an id (`%`, then letters, digits or `_`), but found {}", quoted(word)))
}

#[cold]
fn unknown_name(
    word: &[u8],
    span: Span,
    what: &str,
    names: impl Iterator<Item = &'static str>,
) -> Box<Diagnostic> {
    let hint = suggest::did_you_mean(&String::from_utf8_lossy(word), names);
    error(span, format!("expected {what}, but found {}{hint}", quoted(word)))
}

/// A word of the text, made short for a message.
fn quoted(word: &[u8]) -> String {
    const SHOWN: usize = 80;
    if word.is_empty() {
        return "nothing".into();
    }
    let shown = String::from_utf8_lossy(&word[..word.len().min(SHOWN)]);
    format!("`{shown}{}`", if word.len() > SHOWN { "..." } else { "" })
}
