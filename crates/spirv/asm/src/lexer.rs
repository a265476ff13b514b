//! Splits text into words. Line breaks mean nothing: an instruction ends where the next begins.

use spiracle_support::Span;

const ONES: u64 = u64::from_le_bytes([1; 8]);

/// Room for a word of 25 bytes, a line break, indentation and the next word's first byte.
const WINDOW: usize = 48;

/// A cursor that stands on one word.
#[derive(Clone)]
pub(crate) struct Lexer<'t> {
    text: &'t [u8],
    /// The current word, which is empty at the end of the text.
    word: &'t [u8],
    start: usize,
    next_start: usize,
}

impl<'t> Lexer<'t> {
    pub fn new(text: &'t [u8]) -> Self {
        let mut lexer = Self { text, word: &[], start: 0, next_start: 0 };
        lexer.next_start = lexer.skip_blanks(0);
        lexer.advance();
        lexer
    }

    #[inline]
    pub fn word(&self) -> &'t [u8] {
        self.word
    }

    pub fn span(&self) -> Span {
        Span::new(self.start, self.start + self.word.len())
    }

    #[inline]
    fn is_opcode(&self) -> bool {
        matches!(self.word, [b'O', b'p', b'A'..=b'Z', ..])
    }

    /// Whether the current word begins the next instruction, or the text has ended.
    #[inline]
    pub fn is_at_boundary(&self) -> bool {
        match self.word {
            [b'%', ..] => self.text.get(self.next_start) == Some(&b'='),
            word => word.is_empty() || self.is_opcode(),
        }
    }

    /// Whether the line that holds the current word's end, or the last one before it, ends in CRLF.
    pub fn lines_end_in_crlf(&self) -> bool {
        let after = &self.text[self.start + self.word.len()..];
        let before = &self.text[..self.start];
        let line = match after.iter().position(|&byte| byte == b'\n') {
            Some(end) => &after[..end],
            None => &before[..before.iter().rposition(|&byte| byte == b'\n').unwrap_or(0)],
        };
        line.ends_with(b"\r")
    }

    /// Most words are a short name, perhaps after a `%`, and then one space or a line break.
    #[inline(always)]
    pub fn advance(&mut self) {
        self.start = self.next_start;
        let rest = &self.text[self.start..];
        if let Some(window) = rest.first_chunk::<WINDOW>()
            && starts_plain_word(window[0])
        {
            let mut length = 1 + name_length(&window[1..]);
            if length == 9 {
                length += name_length(&window[9..]);
                if length == 17 {
                    length += name_length(&window[17..]);
                }
            }
            let blanks = match window[length] {
                b' ' => 1,
                b'\n' => 1 + indentation(&window[length + 1..]),
                _ => 0,
            };
            if blanks > 0 && starts_plain_word(window[length + blanks]) {
                self.word = &rest[..length];
                self.next_start += length + blanks;
                return;
            }
        }
        self.advance_over_any_word();
    }

    /// Steps over the current word and the `=` after it, if there is one.
    #[inline(always)]
    pub fn advance_past_equals(&mut self) -> bool {
        if let [b'=', b' ', b'O', ..] = self.text[self.next_start..] {
            self.next_start += 2;
        } else {
            self.advance_over_any_word();
            if self.word != b"=" {
                return false;
            }
        }
        self.advance();
        true
    }

    #[inline(never)]
    fn advance_over_any_word(&mut self) {
        self.start = self.next_start;
        let end = self.end_of_any_word(self.start);
        self.word = &self.text[self.start..end];
        self.next_start = self.skip_blanks(end);
    }

    fn end_of_any_word(&self, mut at: usize) -> usize {
        let mut is_quoted = false;
        while let Some(&byte) = self.text.get(at) {
            match byte {
                b'"' => is_quoted = !is_quoted,
                b'\\' if is_quoted => at += 1,
                _ if is_quoted => {}
                b'(' | b')' | b',' => return at + usize::from(at == self.start),
                b' ' | b'\t' | b'\r' | b'\n' | b';' => return at,
                _ => {}
            }
            at += 1;
        }
        self.text.len()
    }

    fn skip_blanks(&self, mut at: usize) -> usize {
        loop {
            match self.text.get(at) {
                Some(b' ' | b'\t' | b'\r' | b'\n') => at += 1 + indentation(&self.text[at + 1..]),
                Some(b';') => at += self.text[at..].iter().take_while(|byte| !b"\r\n".contains(byte)).count(),
                _ => return at,
            }
        }
    }
}

/// Whether `byte` surely starts a word that is no string, comment or punctuation. It has no branches.
#[inline(always)]
fn starts_plain_word(byte: u8) -> bool {
    (byte == b'%') | (byte >= b'0') & (byte != b';')
}

/// How many of the first eight bytes surely continue a word.
#[inline(always)]
fn name_length(bytes: &[u8]) -> usize {
    let eight = bytes.first_chunk().copied().map_or(0, u64::from_le_bytes);
    let stops = bytes_below(eight, b'0') | bytes_below(eight ^ (ONES * u64::from(b';')), 1);
    stops.trailing_zeros() as usize / 8
}

/// How many spaces lead the first sixteen bytes, if there are that many bytes.
#[inline(always)]
fn indentation(bytes: &[u8]) -> usize {
    let sixteen = bytes.first_chunk().copied().map_or(0, u128::from_le_bytes);
    (sixteen ^ u128::from_le_bytes([b' '; 16])).trailing_zeros() as usize / 8
}

/// A mask whose lowest set bit lies in the first byte that is less than `limit`.
#[inline]
fn bytes_below(eight: u64, limit: u8) -> u64 {
    eight.wrapping_sub(ONES * u64::from(limit)) & !eight & (ONES << 7)
}
