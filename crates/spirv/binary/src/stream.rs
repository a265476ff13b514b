//! Instructions being written, each with the place in the user's text that it came from.

use spiracle_grammar::{Op, Version, Yields};
use spiracle_support::Diagnostic;

use crate::{BOUND_WORD, HEADER_WORDS, Header, Module};

const MAX_INSTRUCTION_WORDS: usize = 0xffff;

/// A byte offset in the text that was compiled. The default is no place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Origin(u32);

impl Origin {
    #[inline]
    pub fn at(offset: u32) -> Self {
        Self(offset.wrapping_add(1))
    }

    pub fn offset(self) -> Option<u32> {
        self.0.checked_sub(1)
    }
}

/// A run of instructions.
#[derive(Clone, Debug, Default)]
pub struct Stream {
    pub(crate) words: Vec<u32>,
    origins: Vec<Origin>,
    /// The first instruction that outgrew its 16-bit length, which makes the module an error.
    oversized: Option<(Op, Origin)>,
}

impl Stream {
    pub(crate) const USUAL_WORDS: usize = 5;

    /// One with room for about this many instructions.
    pub fn with_capacity(instructions: usize) -> Self {
        let words = Vec::with_capacity(Self::USUAL_WORDS * instructions);
        Self { words, origins: Vec::with_capacity(instructions), oversized: None }
    }

    /// Starts an instruction, which ends when the result is dropped.
    #[inline]
    pub fn begin(&mut self, op: Op, origin: Origin) -> Pending<'_> {
        let start = self.words.len();
        self.words.push(op.0);
        self.origins.push(origin);
        Pending { stream: self, start }
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    pub(crate) fn origins(&self) -> &[Origin] {
        &self.origins
    }

    pub(crate) fn is_oversized(&self) -> bool {
        self.oversized.is_some()
    }

    /// The offset that the next word will have, for [`Self::patch`].
    #[inline]
    pub fn position(&self) -> usize {
        self.words.len()
    }

    /// Fills in an operand that was not known when it was written.
    pub fn patch(&mut self, position: usize, word: impl Into<u32>) {
        self.words[position] = word.into();
    }

    /// Moves every instruction of `other` to the end.
    pub fn append(&mut self, other: &mut Self) {
        if self.words.capacity() == 0 {
            return std::mem::swap(self, other);
        }
        self.words.append(&mut other.words);
        self.origins.append(&mut other.origins);
        self.oversized = self.oversized.or(other.oversized.take());
    }

    /// The word that starts an instruction of `length` words, for [`Self::extend`].
    #[inline]
    pub fn first_word(op: Op, length: usize, origin: Origin) -> Result<u32, Box<Diagnostic>> {
        if length > MAX_INSTRUCTION_WORDS {
            return Err(too_long(op, origin).into());
        }
        Ok((length as u32) << 16 | op.0)
    }

    /// Adds whole instructions, with the origin of each.
    pub fn extend(&mut self, words: impl Iterator<Item = u32>, origins: &[Origin]) {
        self.words.extend(words);
        self.origins.extend_from_slice(origins);
    }

    /// Joins streams into a module.
    pub fn into_module(header: Header, mut streams: Vec<Self>) -> Result<Module, Diagnostic> {
        let origins = join(streams.iter_mut().map(|stream| std::mem::take(&mut stream.origins)).collect());
        let words = Self::into_words(header, streams)?;
        Ok(Module { origins, ..Module::from_words(words)? })
    }

    /// The words of [`Self::into_module`], which need no index.
    pub fn into_words(header: Header, streams: Vec<Self>) -> Result<Vec<u32>, Diagnostic> {
        streams.iter().try_for_each(Self::check_lengths)?;
        let mut parts = vec![header.words().to_vec()];
        parts.extend(streams.into_iter().map(|stream| stream.words));
        Ok(join(parts))
    }

    /// `module` as `version`, and with `start` in place of its first `count` instructions. The rest is
    /// moved, not read again, so `start` may only add instructions without a result, ahead of all with one.
    pub fn replace_start(
        mut module: Module,
        count: usize,
        version: Version,
        start: Self,
    ) -> Result<Module, Diagnostic> {
        start.check_lengths()?;
        // Ids that were renumbered stay so, under their own bound.
        let header = Header { version: version.word(), bound: module.words[BOUND_WORD], ..module.header };
        let (old_end, new_end) = (module.offsets[count], (HEADER_WORDS + start.words.len()) as u32);
        let added = start.origins.len() - count;
        let next = |&at: &usize| Some(at + (*start.words.get(at)? >> 16) as usize);
        let offsets = std::iter::successors(Some(0), next).take(start.origins.len());
        module.offsets[count..].iter_mut().for_each(|offset| *offset = *offset - old_end + new_end);
        module.offsets.splice(..count, offsets.map(|at| (HEADER_WORDS + at) as u32).collect::<Vec<_>>());
        module.words.splice(..old_end as usize, header.words().into_iter().chain(start.words));
        module.yields.splice(..0, std::iter::repeat_n(Yields::Nothing, added));
        if !module.origins.is_empty() {
            module.origins.splice(..count, start.origins);
        }
        module.definitions.iter_mut().for_each(|index| *index = index.saturating_add(added as u32));
        Ok(Module { header, original_ids: Vec::new(), ..module })
    }

    fn check_lengths(&self) -> Result<(), Diagnostic> {
        self.oversized.map_or(Ok(()), |(op, origin)| Err(too_long(op, origin)))
    }
}

#[cold]
fn too_long(op: Op, origin: Origin) -> Diagnostic {
    let message = format!("{op} would be longer than the {MAX_INSTRUCTION_WORDS} words that SPIR-V allows");
    Diagnostic::error(origin, message)
}

/// Concatenates into the longest part, which is usually nearly all, and so touches little new memory.
fn join<T: Copy>(mut parts: Vec<Vec<T>>) -> Vec<T> {
    let Some(longest) = (0..parts.len()).max_by_key(|&at| parts[at].len()) else { return Vec::new() };
    let mut whole = std::mem::take(&mut parts[longest]);
    whole.reserve_exact(parts.iter().map(Vec::len).sum());
    whole.splice(..0, parts[..longest].concat());
    parts[longest..].iter().for_each(|part| whole.extend_from_slice(part));
    whole
}

/// An instruction that is taking its operands.
pub struct Pending<'s> {
    stream: &'s mut Stream,
    start: usize,
}

impl Pending<'_> {
    /// Adds an id, an enumerant or a 32-bit literal.
    #[inline]
    pub fn word(&mut self, word: impl Into<u32>) -> &mut Self {
        self.stream.words.push(word.into());
        self
    }

    #[inline]
    pub fn words<T: Into<u32> + Copy>(&mut self, words: &[T]) -> &mut Self {
        self.stream.words.extend(words.iter().map(|&word| word.into()));
        self
    }

    /// Adds a literal string, which must hold no zero byte.
    pub fn string(&mut self, text: impl AsRef<[u8]>) -> &mut Self {
        self.stream.words.extend(crate::encode_string(text.as_ref()));
        self
    }

    /// The offset that the next operand will have, for [`Stream::patch`].
    #[inline]
    pub fn position(&self) -> usize {
        self.stream.position()
    }
}

impl Drop for Pending<'_> {
    #[inline]
    fn drop(&mut self) {
        let Stream { words, origins, oversized } = &mut *self.stream;
        let length = words.len() - self.start;
        if length > MAX_INSTRUCTION_WORDS && oversized.is_none() {
            *oversized = origins.last().map(|&origin| (Op(words[self.start]), origin));
        }
        words[self.start] |= (length as u32) << 16;
    }
}
