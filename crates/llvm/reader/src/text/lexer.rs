//! Splits text into tokens, which borrow from it.

use std::borrow::Cow;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A keyword, or the name of a type.
    Word,
    /// Any number, in any notation.
    Number,
    String,
    /// `name:`
    Label,
    /// `%name`
    Local,
    /// `@name`
    Global,
    /// `!name` or `!12`
    Metadata,
    /// `#0` or `#dbg_value`
    Hash,
    /// `$name`
    Comdat,
    Punctuation(u8),
    /// A string or a comment that is never closed.
    Unclosed,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    /// The token without its sigil, quotes or colon. Escapes are not yet undone.
    pub text: &'a [u8],
    pub quoted: bool,
    pub start: usize,
    pub end: usize,
}

static IS_NAME: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_');
        byte += 1;
    }
    table
};

#[inline]
fn name_end(source: &[u8], mut at: usize) -> usize {
    while source.get(at).is_some_and(|&byte| IS_NAME[byte as usize]) {
        at += 1;
    }
    at
}

/// The kind of token that a byte starts, for the commonest kinds.
static USUAL_KINDS: [Option<Kind>; 256] = {
    let mut table = [None; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = match byte {
            b',' | b'=' | b'(' | b')' | b'[' | b']' | b'<' | b'>' => Some(Kind::Punctuation(byte)),
            b'a'..=b'z' => Some(Kind::Word),
            b'0'..=b'9' => Some(Kind::Number),
            b'%' => Some(Kind::Local),
            b'@' => Some(Kind::Global),
            b'!' => Some(Kind::Metadata),
            b'#' => Some(Kind::Hash),
            _ => None,
        };
        byte += 1;
    }
    table
};

/// The first token at or after `at`. The usual ones take one path, as a branch on the kind would
/// mostly be mispredicted.
pub(super) fn token(source: &[u8], mut at: usize) -> Token<'_> {
    at += usize::from(source.get(at) == Some(&b' '));
    while matches!(source.get(at), Some(b' ' | b'\n')) {
        at += 1;
    }
    let Some(kind) = source.get(at).and_then(|&first| USUAL_KINDS[first as usize]) else {
        return any_token(source, at);
    };
    if matches!(kind, Kind::Punctuation(_)) {
        return plain(kind, source, at, at, at + 1);
    }
    let text = at + usize::from(!matches!(kind, Kind::Word | Kind::Number));
    let end = name_end(source, at + 1);
    // A quoted name, a label or an exponent.
    if end == text || matches!(source.get(end), Some(b':' | b'+')) {
        return any_token(source, at);
    }
    plain(kind, source, at, text, end)
}

#[inline(never)]
fn any_token(source: &[u8], mut at: usize) -> Token<'_> {
    let first = loop {
        match source.get(at) {
            Some(b' ' | b'\n' | b'\t' | b'\r') => at += 1,
            Some(b';') => {
                at = memchr::memchr2(b'\n', b'\r', &source[at..]).map_or(source.len(), |length| at + length)
            }
            Some(b'/') if source.get(at + 1) == Some(&b'*') => {
                match memchr::memmem::find(&source[at + 2..], b"*/") {
                    Some(length) => at += length + 4,
                    None => return plain(Kind::Unclosed, source, at, at, source.len()),
                }
            }
            Some(&byte) => break byte,
            None => return plain(Kind::End, source, at, at, at),
        }
    };
    let kind = match first {
        b'%' => Kind::Local,
        b'@' => Kind::Global,
        b'#' => Kind::Hash,
        b'!' if name_end(source, at + 1) > at + 1 => Kind::Metadata,
        b'"' => return or_label(source, quoted(Kind::String, source, at, at)),
        b'$' if source.get(name_end(source, at)) != Some(&b':') => Kind::Comdat,
        b'0'..=b'9' | b'-' | b'+' => {
            let mut end = name_end(source, at + 1);
            if source.get(end) == Some(&b'+') {
                end = name_end(source, end + 1);
            }
            return or_label(source, plain(Kind::Number, source, at, at, end));
        }
        _ if IS_NAME[first as usize] => {
            return or_label(source, plain(Kind::Word, source, at, at, name_end(source, at + 1)));
        }
        _ => return plain(Kind::Punctuation(first), source, at, at, at + 1),
    };
    match source.get(at + 1) {
        Some(b'"') => quoted(kind, source, at, at + 1),
        _ => plain(kind, source, at, at + 1, name_end(source, at + 1)),
    }
}

#[inline]
fn plain(kind: Kind, source: &[u8], start: usize, text: usize, end: usize) -> Token<'_> {
    Token { kind, text: &source[text..end], quoted: false, start, end }
}

fn quoted(kind: Kind, source: &[u8], start: usize, quote: usize) -> Token<'_> {
    let rest = &source[quote + 1..];
    match memchr::memchr(b'"', rest) {
        Some(length) => Token { kind, text: &rest[..length], quoted: true, start, end: quote + length + 2 },
        None => plain(Kind::Unclosed, source, start, start, source.len()),
    }
}

#[inline]
fn or_label<'a>(source: &[u8], token: Token<'a>) -> Token<'a> {
    if source.get(token.end) == Some(&b':') {
        Token { kind: Kind::Label, end: token.end + 1, ..token }
    } else {
        token
    }
}

impl<'a> Token<'a> {
    /// The text with `\\` and `\41` undone.
    pub fn unescaped(&self) -> Cow<'a, [u8]> {
        if !self.quoted || !self.text.contains(&b'\\') {
            return self.text.into();
        }
        let digit = |byte: u8| (byte as char).to_digit(16).unwrap_or(0) as u8;
        let (mut bytes, mut rest) = (Vec::new(), self.text);
        loop {
            let (byte, length) = match *rest {
                [] => return bytes.into(),
                [b'\\', b'\\', ..] => (b'\\', 2),
                [b'\\', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                    (digit(high) << 4 | digit(low), 3)
                }
                [byte, ..] => (byte, 1),
            };
            bytes.push(byte);
            rest = &rest[length..];
        }
    }

    pub fn name(&self) -> Box<str> {
        String::from_utf8_lossy(&self.unescaped()).into()
    }

    /// The text as an unsigned decimal number.
    #[inline]
    pub fn number(&self) -> Option<u64> {
        decimal(self.text).filter(|_| !self.quoted)
    }
}

#[inline]
pub(super) fn decimal(digits: &[u8]) -> Option<u64> {
    let mut number = 0u64;
    for byte in digits {
        let digit = byte.wrapping_sub(b'0');
        if digit > 9 {
            return None;
        }
        number = number.checked_mul(10)?.checked_add(digit.into())?;
    }
    (!digits.is_empty()).then_some(number)
}
