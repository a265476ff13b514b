//! Numbers and strings, and the raw words that no grammar describes.

use std::borrow::Cow;

use spiracle_binary::encode_string;
use spiracle_grammar::Op;
use spiracle_support::Span;

use super::Assembler;
use super::errors::{Result, error, quoted};
use crate::float::FloatFormat;
use crate::ids::Meaning;
use crate::number::{BadNumber, NumberType};

impl Assembler<'_> {
    pub(super) fn typed_number(&mut self) -> Result {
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

    pub(super) fn number(&mut self, ty: NumberType) -> Result {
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

    pub(super) fn string(&mut self) -> Result {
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
        self.words.extend(encode_string(&bytes));
        self.lexer.advance();
        Ok(())
    }

    pub(super) fn immediate(&mut self) -> Result {
        let word = self.parse_number(&self.lexer.word()[1..], NumberType::WORD)?;
        self.accept(word as u32);
        Ok(())
    }

    /// The rest of an instruction, as words that speak for themselves.
    pub(super) fn raw_words(&mut self) -> Result {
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
    pub(super) fn unknown_instruction(&mut self) -> Result {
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
