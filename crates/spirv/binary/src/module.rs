//! One vector of words, the offset of each instruction, and the definition of each id.

use std::ops::Range;

use spiracle_grammar::{Enumerant, ExtInstSet, Op, Version, Yields};
use spiracle_support::{Diagnostic, Place, Span};

use crate::{Id, Instruction, InstructionIndex, Origin};

pub const MAGIC: u32 = 0x0723_0203;
pub const HEADER_WORDS: usize = 5;
/// Where the id bound is in the header.
pub const BOUND_WORD: usize = 3;
/// The header's generator word. Zero is the value for a tool that is not in the Khronos registry.
pub const GENERATOR: u32 = 0;

const UNDEFINED: u32 = u32::MAX;

/// The words of the header after the magic number, as they were read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    pub version: u32,
    pub generator: u32,
    pub bound: u32,
    pub schema: u32,
}

impl Header {
    pub fn new(version: Version, bound: u32) -> Self {
        Self { version: version.word(), generator: GENERATOR, bound, schema: 0 }
    }

    pub fn words(self) -> [u32; HEADER_WORDS] {
        [MAGIC, self.version, self.generator, self.bound, self.schema]
    }
}

/// A module whose instructions are framed correctly. Nothing else about it is checked.
#[derive(Clone, Debug)]
pub struct Module {
    pub(crate) words: Vec<u32>,
    pub(crate) header: Header,
    /// Where each instruction starts, and then where the last one ends.
    pub(crate) offsets: Vec<u32>,
    pub(crate) yields: Vec<Yields>,
    /// By id, the first instruction that defines it.
    pub(crate) definitions: Vec<u32>,
    /// Sorted by id.
    pub(crate) imports: Vec<(Id, ExtInstSet)>,
    /// By id, its number in the file. Empty unless sparse ids were renumbered.
    pub(crate) original_ids: Vec<u32>,
    /// By instruction, the text that it came from. Empty for a module that was read as a binary.
    pub(crate) origins: Vec<Origin>,
}

/// What is left to do once the instructions are found.
#[derive(Default)]
struct Framed {
    imports: Vec<InstructionIndex>,
    /// Whether some id is too large to index a table with.
    has_sparse_ids: bool,
}

impl Module {
    /// Whether `bytes` start with the magic number, in either byte order.
    pub fn is_binary(bytes: &[u8]) -> bool {
        bytes.starts_with(&MAGIC.to_le_bytes()) || bytes.starts_with(&MAGIC.to_be_bytes())
    }

    /// Reads a binary of either byte order.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Diagnostic> {
        let (words, rest) = bytes.as_chunks();
        if Self::is_binary(bytes) && !rest.is_empty() {
            let message =
                format!("the binary is cut short: {} bytes is not a whole number of words", bytes.len());
            return Err(Diagnostic::error(Place::Word(words.len() as u32), message));
        }
        Self::from_words(words.iter().map(|word| u32::from_le_bytes(*word)).collect())
    }

    /// Reads words of either byte order.
    pub fn from_words(mut words: Vec<u32>) -> Result<Self, Diagnostic> {
        if words.first() == Some(&MAGIC.swap_bytes()) {
            words.iter_mut().for_each(|word| *word = word.swap_bytes());
        }
        let header = match words[..] {
            [MAGIC, version, generator, bound, schema, ..] => Header { version, generator, bound, schema },
            [MAGIC, ..] => {
                return Err(Diagnostic::error(Place::Word(words.len() as u32), "the header is cut short"));
            }
            _ => {
                return Err(Diagnostic::error(
                    Place::Word(0),
                    "not a SPIR-V binary: the magic number is missing",
                ));
            }
        };
        let expected = words.len() / 4;
        let mut module = Self {
            words,
            header,
            offsets: Vec::with_capacity(expected),
            yields: Vec::with_capacity(expected),
            definitions: Vec::new(),
            imports: Vec::new(),
            original_ids: Vec::new(),
            origins: Vec::new(),
        };
        let Framed { imports, has_sparse_ids } = module.frame()?;
        if has_sparse_ids {
            module.definitions.clear();
            module.renumber();
        } else {
            imports.into_iter().for_each(|import| module.define(import));
        }
        Ok(module)
    }

    /// Finds where each instruction starts, and the first one that defines each id.
    fn frame(&mut self) -> Result<Framed, Diagnostic> {
        let mut framed = Framed::default();
        let densest_id = 4 * self.words.len();
        self.definitions = vec![UNDEFINED; (self.header.bound as usize).clamp(1, self.words.len())];
        let mut largest_id = 0;
        let mut at = HEADER_WORDS;
        while let Some(&first) = self.words.get(at) {
            let (op, length) = (Op(first & 0xffff), (first >> 16) as usize);
            let yields = op.entry().map_or(Yields::Nothing, |entry| entry.yields);
            let left = self.words.len() - at;
            if length <= yields as usize || length > left {
                let why = if length > left {
                    format!("but only {left} are left")
                } else {
                    "which is too few".into()
                };
                return Err(Diagnostic::error(
                    Place::Word(at as u32),
                    format!("{op} claims {length} words, {why}"),
                ));
            }
            let index = self.yields.len() as u32;
            let id = self.words[at + yields as usize] as usize;
            if yields != Yields::Nothing && id > densest_id {
                framed.has_sparse_ids = true;
            } else if yields != Yields::Nothing {
                if id >= self.definitions.len() {
                    self.definitions.resize(id + 1, UNDEFINED);
                }
                self.definitions[id] = self.definitions[id].min(index);
                largest_id = largest_id.max(id);
            }
            if op == Op::ExtInstImport {
                framed.imports.push(InstructionIndex(index));
            }
            self.offsets.push(at as u32);
            self.yields.push(yields);
            at += length;
        }
        self.offsets.push(at as u32);
        self.definitions.truncate(largest_id + 1);
        Ok(framed)
    }

    #[inline]
    pub(crate) fn define(&mut self, index: InstructionIndex) {
        let instruction = self.instruction(index);
        let Some(id) = instruction.result() else { return };
        if instruction.op() == Op::ExtInstImport
            && let Some(set) = ExtInstSet::from_import_name(&instruction.string(0).0)
        {
            self.imports.insert(self.imports.partition_point(|import| import.0 <= id), (id, set));
        }
        if self.definitions.len() <= id.index() {
            self.definitions.resize(id.index() + 1, UNDEFINED);
        }
        self.definitions[id.index()] = self.definitions[id.index()].min(index.0);
    }

    pub fn header(&self) -> Header {
        self.header
    }

    #[inline]
    pub fn version(&self) -> Version {
        Version::from_word(self.header.version)
    }

    /// The whole module, header included.
    pub fn words(&self) -> &[u32] {
        &self.words
    }

    pub fn into_words(self) -> Vec<u32> {
        self.words
    }

    /// The module as a little-endian file.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.words.iter().map(|word| word.to_le_bytes()).collect::<Vec<_>>().into_flattened()
    }

    #[inline]
    pub fn instruction_count(&self) -> u32 {
        self.yields.len() as u32
    }

    #[inline(always)]
    pub fn instruction(&self, index: InstructionIndex) -> Instruction<'_> {
        let at = index.0 as usize;
        let words = &self.words[self.offsets[at] as usize..self.offsets[at + 1] as usize];
        Instruction { words, index, yields: self.yields[at] }
    }

    #[inline]
    pub fn instructions(
        &self,
    ) -> impl DoubleEndedIterator<Item = Instruction<'_>> + ExactSizeIterator + Clone {
        self.instructions_in(0..self.instruction_count())
    }

    #[inline]
    pub fn instructions_in(
        &self,
        indices: Range<u32>,
    ) -> impl DoubleEndedIterator<Item = Instruction<'_>> + ExactSizeIterator + Clone {
        indices.map(|index| self.instruction(InstructionIndex(index)))
    }

    /// The length for a table indexed by defined ids. It is proportional to the module's size.
    #[inline]
    pub fn id_count(&self) -> usize {
        self.definitions.len()
    }

    /// The first instruction that defines `id`.
    #[inline]
    pub fn definition(&self, id: Id) -> Option<Instruction<'_>> {
        let index = *self.definitions.get(id.index())?;
        (index != UNDEFINED).then(|| self.instruction(InstructionIndex(index)))
    }

    /// The instruction that defines the type of the value `id`.
    #[inline]
    pub fn type_of(&self, id: Id) -> Option<Instruction<'_>> {
        self.definition(self.definition(id)?.result_type()?)
    }

    /// The extended set that `id` imports, if the grammar knows it.
    #[inline]
    pub fn imported_set(&self, id: Id) -> Option<ExtInstSet> {
        self.imports.binary_search_by_key(&id, |import| import.0).ok().map(|at| self.imports[at].1)
    }

    /// Whether the file's ids were so sparse that [`Self::words`] has others.
    pub fn is_renumbered(&self) -> bool {
        !self.original_ids.is_empty()
    }

    /// The number that `id` has in the file, which is what a user should see.
    #[inline]
    pub fn original_id(&self, id: Id) -> u32 {
        self.original_ids.get(id.index()).copied().unwrap_or(id.0)
    }

    /// Where an instruction starts, in words.
    pub fn offset(&self, index: InstructionIndex) -> u32 {
        self.offsets[index.0 as usize]
    }

    /// Records the text that each instruction came from, in order.
    pub fn set_origins(&mut self, origins: Vec<Origin>) {
        self.origins = origins;
    }

    pub fn origin(&self, index: InstructionIndex) -> Origin {
        self.origins.get(index.0 as usize).copied().unwrap_or_default()
    }

    /// Where to send a user for an instruction: to the text that it came from, or to its first word.
    pub fn place(&self, index: InstructionIndex) -> Place {
        if self.origins.is_empty() { Place::Word(self.offset(index)) } else { self.origin(index).into() }
    }
}

impl From<Origin> for Place {
    fn from(origin: Origin) -> Self {
        origin.offset().map_or(Self::Whole, |offset| Self::Text(Span::at(offset as usize)))
    }
}
