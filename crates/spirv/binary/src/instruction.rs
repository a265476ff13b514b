//! A view of one instruction's words.

use std::fmt;

use spiracle_grammar::{Entry, Enumerant, Op, Yields};

/// A result id. Zero is never defined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(pub u32);

impl Id {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl From<u32> for Id {
    #[inline]
    fn from(word: u32) -> Self {
        Self(word)
    }
}

impl From<Id> for u32 {
    #[inline]
    fn from(id: Id) -> Self {
        id.0
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "%{}", self.0)
    }
}

/// An instruction's position in its module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InstructionIndex(pub u32);

/// An instruction of a [`crate::Module`]. No accessor panics, however damaged the operands are.
#[derive(Clone, Copy, Debug)]
pub struct Instruction<'m> {
    pub(crate) words: &'m [u32],
    pub(crate) index: InstructionIndex,
    pub(crate) yields: Yields,
}

impl<'m> Instruction<'m> {
    #[inline]
    pub fn index(self) -> InstructionIndex {
        self.index
    }

    #[inline]
    pub fn op(self) -> Op {
        Op(self.words[0] & 0xffff)
    }

    #[inline]
    pub fn entry(self) -> Option<&'static Entry> {
        self.op().entry()
    }

    /// Every word, from the one with the opcode on.
    #[inline]
    pub fn words(self) -> &'m [u32] {
        self.words
    }

    #[inline]
    pub fn result_type(self) -> Option<Id> {
        (self.yields == Yields::TypedId).then(|| Id(self.words[1]))
    }

    #[inline]
    pub fn result(self) -> Option<Id> {
        (self.yields != Yields::Nothing).then(|| Id(self.words[self.yields as usize]))
    }

    /// The words after the result type and the result.
    #[inline]
    pub fn inputs(self) -> &'m [u32] {
        self.inputs_from(0)
    }

    /// [`Self::inputs`] without the first `skipped`.
    #[inline]
    pub fn inputs_from(self, skipped: usize) -> &'m [u32] {
        self.words.get(1 + self.yields as usize + skipped..).unwrap_or_default()
    }

    /// One word of [`Self::inputs`] as an id, enumerant or number; zero if it is missing.
    #[inline]
    pub fn input<T: From<u32>>(self, at: usize) -> T {
        self.words.get(1 + self.yields as usize + at).copied().unwrap_or(0).into()
    }

    /// The string that starts at a word of [`Self::inputs`], and the words after it.
    pub fn string(self, at: usize) -> (String, &'m [u32]) {
        let words = self.inputs_from(at);
        let bytes = decode_string(words);
        let rest = words.get(bytes.len() / 4 + 1..).unwrap_or_default();
        let text = String::from_utf8(bytes);
        (text.unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()), rest)
    }
}

/// The bytes of a literal string, up to its terminator.
pub fn decode_string(words: &[u32]) -> Vec<u8> {
    let last = words.iter().position(|word| word.to_le_bytes().contains(&0));
    let words = last.map_or(words, |last| &words[..=last]);
    let mut bytes = words.iter().map(|word| word.to_le_bytes()).collect::<Vec<_>>().into_flattened();
    let tail = bytes.len().saturating_sub(4);
    bytes.truncate(tail + bytes[tail..].iter().take_while(|&&byte| byte != 0).count());
    bytes
}

/// The words of a literal string, which must hold no zero byte.
pub fn encode_string(text: &[u8]) -> impl Iterator<Item = u32> {
    let (whole, rest) = text.as_chunks();
    let last = rest.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte));
    whole.iter().map(|word| u32::from_le_bytes(*word)).chain([last])
}
