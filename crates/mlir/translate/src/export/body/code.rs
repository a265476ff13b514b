//! What a function becomes before the module has given it any id.

use spiracle_binary::{Id, Origin, Section, Stream};
use spiracle_dialect::generic::Operand;
use spiracle_grammar::{ExtInstSet, Op as Opcode};
use spiracle_ir::{Location, Name, Op, Type};
use spiracle_support::Diagnostic;

/// An id as one function knows it. They count from 1, in the order of their first use.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Local(pub(super) u32);

impl Local {
    pub const NONE: Self = Self(0);
}

/// An id or a literal. It stands for the sum of the two, so that resolving it takes no branch.
#[derive(Clone, Copy, Default)]
pub struct Word {
    id: Local,
    literal: u32,
}

impl From<Local> for Word {
    #[inline]
    fn from(id: Local) -> Self {
        Self { id, literal: 0 }
    }
}

impl From<u32> for Word {
    #[inline]
    fn from(literal: u32) -> Self {
        Self { id: Local::NONE, literal }
    }
}

/// The module's id for each local one.
pub struct Ids(Vec<Id>);

impl Default for Ids {
    fn default() -> Self {
        Self(vec![Id(0)])
    }
}

impl Ids {
    /// How many have their ids.
    pub fn count(&self) -> u32 {
        self.0.len() as u32 - 1
    }

    pub fn extend(&mut self, ids: impl IntoIterator<Item = Id>) {
        self.0.extend(ids);
    }

    pub fn get(&self, id: Local) -> Id {
        self.0[id.0 as usize]
    }

    #[inline]
    pub fn resolve(&self, word: Word) -> u32 {
        self.get(word.id).0 + word.literal
    }
}

/// A run of instructions.
#[derive(Default)]
pub struct Code {
    pub(super) words: Vec<Word>,
    origins: Vec<Origin>,
}

impl Code {
    /// Starts an instruction. Its operands are pushed after it, and [`Self::end`] takes the result.
    #[inline]
    pub(super) fn begin(&mut self) -> usize {
        self.words.push(Word::default());
        self.words.len() - 1
    }

    #[inline]
    pub(super) fn end(
        &mut self,
        start: usize,
        opcode: Opcode,
        origin: Origin,
    ) -> Result<(), Box<Diagnostic>> {
        self.words[start] = Stream::first_word(opcode, self.words.len() - start, origin)?.into();
        self.origins.push(origin);
        Ok(())
    }

    pub(super) fn push(
        &mut self,
        opcode: Opcode,
        origin: Origin,
        operands: &[Word],
    ) -> Result<(), Box<Diagnostic>> {
        let start = self.begin();
        self.words.extend_from_slice(operands);
        self.end(start, opcode, origin)
    }

    pub fn move_to(&mut self, stream: &mut Stream, ids: &Ids) {
        stream.extend(self.words.iter().map(|&word| ids.resolve(word)), &self.origins);
        self.words.clear();
        self.origins.clear();
    }
}

/// An id that only the module can give.
pub enum Need {
    /// As in a generic op: a type, a symbol, a constant, a string or a set.
    Operand(Operand),
    /// The result of the op, which is written among the declarations once it is used.
    Result,
    /// The same, for an op with operands.
    Operation(Opcode, Box<[Word]>),
    Undefined(Type),
    /// The constant for a number.
    Number(u32),
    Set(ExtInstSet),
    /// The string for a file's name, or for that of the input.
    File(Option<Name>),
    Parameter(usize),
}

/// What the module is to do for a function.
pub enum Request {
    /// It gives the next local id.
    Need(Need),
    Name(Local, Location),
    /// It decorates an id, if there is one, by the attributes of the op.
    Decorate(Option<Local>),
    /// It writes an instruction outside the functions.
    Describe(Section, Opcode, Box<[Word]>),
}

pub struct Step {
    /// How many local ids come before. Those that no [`Need`] gave are new.
    pub ids_before: u32,
    pub op: Op,
    pub request: Request,
}

/// A function or graph, without the instructions that start and end a function.
#[derive(Default)]
pub struct Body {
    /// Its parameters, its first label, and its variables, which SPIR-V wants at the start of that block.
    pub start: Code,
    pub rest: Code,
    pub steps: Vec<Step>,
    pub id_count: u32,
    /// Whether the text spelled out operands that no verifier has compared with the grammar.
    pub has_free_operands: bool,
    /// It comes after the steps, any of which may fail first.
    pub error: Option<Box<Diagnostic>>,
}
