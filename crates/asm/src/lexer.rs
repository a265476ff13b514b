//! Splits text into words. Line breaks mean nothing: an instruction ends where the next begins.

use spiracle_support::Span;

const ONES: u64 = u64::from_le_bytes([1; 8]);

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
    pub fn is_opcode(&self) -> bool {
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

    #[inline]
    pub fn advance(&mut self) {
        self.start = self.next_start;
        let mut end = self.start;
        // Most words are a name, perhaps after a `%`, and then a space or a line break.
        if self.text.get(end).is_some_and(|&first| first == b'%' || first > b';') {
            end += 1;
            while let Some(eight) = self.eight_bytes(end) {
                let stops = bytes_below(eight, b'0') | bytes_below(eight ^ (ONES * u64::from(b';')), 1);
                end += stops.trailing_zeros() as usize / 8;
                if stops != 0 {
                    break;
                }
            }
        }
        if !matches!(self.text.get(end), Some(b' ' | b'\n')) {
            end = self.end_of_any_word(end);
        }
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

    #[inline]
    fn skip_blanks(&self, mut at: usize) -> usize {
        loop {
            match self.text.get(at) {
                Some(b' ' | b'\t' | b'\r') => at += 1,
                Some(b'\n') => {
                    at += 1;
                    let indentation = self.text[at..].first_chunk().map_or(0, |sixteen| {
                        (u128::from_le_bytes(*sixteen) ^ u128::from_le_bytes([b' '; 16])).trailing_zeros() / 8
                    });
                    at += indentation as usize;
                }
                Some(b';') => at += self.text[at..].iter().take_while(|&&byte| byte != b'\n').count(),
                _ => return at,
            }
        }
    }

    #[inline]
    fn eight_bytes(&self, at: usize) -> Option<u64> {
        self.text.get(at..)?.first_chunk().copied().map(u64::from_le_bytes)
    }
}

/// A mask whose lowest set bit lies in the first byte that is less than `limit`.
#[inline]
fn bytes_below(eight: u64, limit: u8) -> u64 {
    eight.wrapping_sub(ONES * u64::from(limit)) & !eight & (ONES << 7)
}
