//! Tokens: punctuation, words, strings and lists.

use std::borrow::Cow;
use std::fmt::Display;

use spiracle_support::limits;

use super::{Parsed, Parser};
use crate::Name;

const WORD_START: u8 = 1;
const WORD: u8 = 2;
/// In a name after `%`, `^`, `#` or `!`.
const SUFFIX: u8 = 4;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 128 {
        classes[byte] = match byte as u8 {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => WORD_START | WORD | SUFFIX,
            b'0'..=b'9' | b'$' | b'.' => WORD | SUFFIX,
            b'-' => SUFFIX,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

#[inline]
fn is(class: u8, byte: u8) -> bool {
    CLASSES[usize::from(byte)] & class != 0
}

/// Whether `text` can be written without quotes.
pub(crate) fn is_word(text: &str) -> bool {
    text.bytes().next().is_some_and(|first| is(WORD_START, first)) && text.bytes().all(|byte| is(WORD, byte))
}

impl<'a> Parser<'a> {
    /// The offset of the current token.
    #[inline]
    pub fn offset(&self) -> usize {
        self.at
    }

    /// Goes back to an earlier [`Self::offset`].
    pub fn rewind(&mut self, offset: usize) {
        self.at = offset;
    }

    /// The first byte of the current token, or zero at the end.
    #[inline]
    pub fn peek(&self) -> u8 {
        self.byte(self.at)
    }

    #[inline]
    pub(super) fn byte(&self, offset: usize) -> u8 {
        self.text.as_bytes().get(offset).copied().unwrap_or(0)
    }

    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    /// Moves past `length` bytes and then past any spaces and comments.
    #[inline]
    pub(super) fn advance(&mut self, length: usize) {
        self.at += length;
        if self.peek() == b' ' {
            self.at += 1;
        }
        if matches!(self.peek(), 0..=b' ' | b'/') {
            self.skip_trivia();
        }
    }

    #[inline]
    pub(super) fn skip_trivia(&mut self) {
        // Nearly always, this is the end of a line and the indentation of the next.
        if let [b'\n', after @ ..] = self.rest()
            && let Some(&next) = after.first_chunk()
        {
            let spaces = (u128::from_le_bytes(next) ^ u128::from_le_bytes([b' '; 16])).trailing_zeros() / 8;
            self.at += 1 + spaces as usize;
        }
        if matches!(self.peek(), 0..=b' ' | b'/') {
            self.skip_other_trivia();
        }
    }

    #[inline(never)]
    fn skip_other_trivia(&mut self) {
        loop {
            self.at += match self.rest() {
                [b' ' | b'\n' | b'\r' | b'\t', ..] => 1,
                rest @ [b'/', b'/', ..] => memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()),
                _ => return,
            };
        }
    }

    #[inline]
    pub fn eat(&mut self, punctuation: u8) -> bool {
        let is_there = self.peek() == punctuation;
        if is_there {
            self.advance(1);
        }
        is_there
    }

    #[inline]
    pub fn expect(&mut self, punctuation: u8) -> Parsed {
        if self.eat(punctuation) {
            Ok(())
        } else {
            Err(self.expected(format_args!("'{}'", punctuation as char)))
        }
    }

    /// Like [`Self::expect`], with words on where the punctuation belongs.
    #[inline]
    pub fn expect_in(&mut self, punctuation: u8, context: impl Display) -> Parsed {
        if self.eat(punctuation) {
            Ok(())
        } else {
            Err(self.expected(format_args!("'{}' {context}", punctuation as char)))
        }
    }

    #[inline]
    pub fn eat_arrow(&mut self) -> bool {
        let is_there = self.rest().starts_with(b"->");
        if is_there {
            self.advance(2);
        }
        is_there
    }

    pub fn expect_arrow(&mut self) -> Parsed {
        if self.eat_arrow() { Ok(()) } else { Err(self.expected("'->'")) }
    }

    #[inline]
    fn run(&self, start: usize, class: u8) -> &'a str {
        let length = self.text.as_bytes()[start..].iter().take_while(|&&byte| is(class, byte)).count();
        &self.text[start..start + length]
    }

    /// The bare word here, which is empty if there is none.
    #[inline]
    pub fn peek_word(&self) -> &'a str {
        if is(WORD_START, self.peek()) { self.run(self.at, WORD) } else { "" }
    }

    #[inline]
    pub fn optional_word(&mut self) -> Option<&'a str> {
        let word = Some(self.peek_word()).filter(|word| !word.is_empty())?;
        self.advance(word.len());
        Some(word)
    }

    pub fn word(&mut self) -> Parsed<&'a str> {
        self.optional_word().ok_or_else(|| self.op_error(self.at, "expected valid keyword"))
    }

    #[inline]
    pub fn eat_word(&mut self, word: &str) -> bool {
        let is_there = self.rest().starts_with(word.as_bytes()) && !is(WORD, self.byte(self.at + word.len()));
        if is_there {
            self.advance(word.len());
        }
        is_there
    }

    pub fn expect_word(&mut self, word: &str) -> Parsed {
        if self.eat_word(word) {
            Ok(())
        } else {
            Err(self.op_error(self.at, format_args!("expected '{word}'")))
        }
    }

    /// The name after the `%`, `^`, `#` or `!` at `offset`. It may be empty.
    #[inline]
    pub(super) fn sigil_name_at(&self, offset: usize) -> &'a str {
        self.run(offset + 1, SUFFIX)
    }

    /// That name here, without moving.
    #[inline]
    pub(super) fn peek_sigil_name(&self) -> Parsed<&'a str> {
        let name = self.sigil_name_at(self.at);
        if name.is_empty() {
            return Err(self.error(format!("expected a name after '{}'", self.peek() as char)));
        }
        Ok(name)
    }

    #[inline]
    pub(super) fn sigil_name(&mut self) -> Parsed<&'a str> {
        let name = self.peek_sigil_name()?;
        self.advance(1 + name.len());
        Ok(name)
    }

    /// The length of the string literal at `start`, with its quotes.
    pub(super) fn string_length(&self, start: usize) -> Parsed<usize> {
        let mut at = start + 1;
        loop {
            at += memchr::memchr3(b'"', b'\\', b'\n', &self.text.as_bytes()[at.min(self.text.len())..])
                .unwrap_or(0);
            match self.byte(at) {
                b'"' => return Ok(at + 1 - start),
                b'\\' => at += 2,
                _ => return Err(self.error_at(start, "expected '\"' in string literal")),
            }
        }
    }

    /// The bytes of a string literal, with its escapes resolved.
    pub fn string_bytes(&mut self) -> Parsed<Cow<'a, [u8]>> {
        if self.peek() != b'"' {
            return Err(self.op_error(self.at, "expected string"));
        }
        let start = self.at;
        let length = self.string_length(self.at)?;
        let mut rest = &self.rest()[1..length - 1];
        self.advance(length);
        if !rest.contains(&b'\\') {
            return Ok(rest.into());
        }
        let digit = |byte: &u8| char::from(*byte).to_digit(16).unwrap_or(0) as u8;
        let mut bytes = Vec::with_capacity(rest.len());
        while !rest.is_empty() {
            let (byte, length) = match rest {
                [b'\\', b'n', ..] => (b'\n', 2),
                [b'\\', b't', ..] => (b'\t', 2),
                [b'\\', escaped @ (b'"' | b'\\'), ..] => (*escaped, 2),
                [b'\\', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                    (digit(high) << 4 | digit(low), 3)
                }
                [b'\\', ..] => return Err(self.error_at(start, "unknown escape in string literal")),
                _ => (rest[0], 1),
            };
            bytes.push(byte);
            rest = &rest[length..];
        }
        Ok(bytes.into())
    }

    pub fn string(&mut self) -> Parsed<Cow<'a, str>> {
        let start = self.at;
        match self.string_bytes()? {
            Cow::Borrowed(bytes) => Ok(self.text[start + 1..][..bytes.len()].into()),
            Cow::Owned(bytes) => String::from_utf8(bytes)
                .map(Cow::from)
                .map_err(|_| self.error_at(start, "this name is not valid UTF-8")),
        }
    }

    /// A bare word or a string.
    pub fn optional_name(&mut self) -> Parsed<Option<Name>> {
        let text =
            if self.peek() == b'"' { Some(self.string()?) } else { self.optional_word().map(Cow::from) };
        Ok(text.map(|text| self.ir.name(&text)))
    }

    /// `@name` or `@"name"`.
    pub fn symbol(&mut self) -> Parsed<Name> {
        if self.peek() != b'@' {
            return Err(self.op_error(self.at, "expected valid '@'-identifier for symbol name"));
        }
        self.at += 1;
        self.optional_name()?.ok_or_else(|| self.error("@ identifier expected to start with letter or '_'"))
    }

    /// One or more items with commas between them.
    #[inline]
    pub fn separated(&mut self, mut item: impl FnMut(&mut Self) -> Parsed) -> Parsed {
        item(self)?;
        while self.eat(b',') {
            item(self)?;
        }
        Ok(())
    }

    /// Any number of items between a pair of brackets such as `b"[]"`.
    #[inline]
    pub fn list<T>(
        &mut self,
        [open, close]: &[u8; 2],
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        self.expect(*open)?;
        if !self.eat(*close) {
            self.separated(|parser| item(parser).map(|parsed| items.push(parsed)))?;
            self.expect(*close)?;
        }
        Ok(items)
    }

    /// Where the brackets that open at `start` close, with everything between them balanced.
    pub(super) fn balanced_end(&self, start: usize) -> Parsed<usize> {
        let mut open = Vec::new();
        let mut at = start;
        loop {
            let unbalanced = |open: &[u8]| {
                let last = open.last().map_or('<', |&last| last.into());
                Err(self.error_at(start, format!("unbalanced '{last}' character in pretty dialect name")))
            };
            match self.byte(at) {
                _ if at >= self.text.len() => return unbalanced(&open),
                // Each level scans all that it holds, and opens a few brackets at most.
                _ if open.len() > 4 * limits::NESTING => return Err(self.error_at(at, super::too_deep())),
                b'"' => at += self.string_length(at)? - 1,
                b'-' if self.byte(at + 1) == b'>' => at += 1,
                // The comparisons of an affine set are no brackets.
                b'<' | b'>' if self.byte(at + 1) == b'=' && open.last() == Some(&b'(') => at += 1,
                byte @ (b'<' | b'(' | b'[' | b'{') => open.push(byte),
                byte @ (b'>' | b')' | b']' | b'}') => {
                    if !matches!(
                        (open.last(), byte),
                        (Some(b'<'), b'>') | (Some(b'('), b')') | (Some(b'['), b']') | (Some(b'{'), b'}')
                    ) {
                        return unbalanced(&open);
                    }
                    open.pop();
                }
                _ => {}
            }
            at += 1;
            if open.is_empty() {
                return Ok(at);
            }
        }
    }
}
