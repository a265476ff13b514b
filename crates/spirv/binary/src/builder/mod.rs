//! Writes a module's sections in any order, and shares equal types and constants.

mod forks;

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use spiracle_grammar::{Decoration, Op, Version};
use spiracle_support::{Diagnostic, HashMap};

use crate::{Header, Id, Module, Origin, Pending, Section, Stream};

/// A shared declaration, whose inputs are a range of the declarations' words.
#[derive(Clone)]
struct Shared {
    hash: u64,
    identity: Option<u32>,
    op: Op,
    result_type: Option<Id>,
    inputs: std::ops::Range<usize>,
    id: Id,
}

#[derive(Default)]
pub struct Builder {
    sections: [Stream; Section::Graphs as usize + 1],
    last_id: u32,
    shared: HashTable<Shared>,
    strings: HashMap<(Op, Box<[u8]>), Id>,
    /// What the instructions written from now on came from.
    pub origin: Origin,
}

impl Builder {
    #[inline]
    pub fn fresh_id(&mut self) -> Id {
        self.last_id += 1;
        Id(self.last_id)
    }

    /// Takes `count` consecutive ids and returns the first.
    pub fn fresh_ids(&mut self, count: u32) -> Id {
        self.last_id += count;
        Id(self.last_id - count + 1)
    }

    #[inline]
    pub fn section(&mut self, section: Section) -> &mut Stream {
        &mut self.sections[section as usize]
    }

    /// Starts an instruction at the end of a section.
    #[inline]
    pub fn emit(&mut self, section: Section, op: Op) -> Pending<'_> {
        self.sections[section as usize].begin(op, self.origin)
    }

    /// The id of a type or constant, which is written on first use. Never decorate one: it is shared.
    pub fn declare(&mut self, op: Op, result_type: Option<Id>, inputs: &[u32]) -> Id {
        self.declare_once(None, op, result_type, inputs).0
    }

    /// A declaration that is shared only with those of the same `identity`, and whether it is new. A new
    /// one that has an identity may be named and decorated.
    #[inline]
    pub fn declare_once(
        &mut self,
        identity: Option<u32>,
        op: Op,
        result_type: Option<Id>,
        inputs: &[u32],
    ) -> (Id, bool) {
        let hash = FixedState::default().hash_one((identity.unwrap_or(0), op, result_type, inputs));
        let words = &self.sections[Section::Declarations as usize].words;
        let is_same = |old: &Shared| {
            (old.identity, old.op, old.result_type) == (identity, op, result_type)
                && words[old.inputs.clone()] == *inputs
        };
        if let Some(old) = self.shared.find(hash, is_same) {
            return (old.id, false);
        }
        let id = self.declare_distinct(op, result_type, inputs);
        let end = self.section(Section::Declarations).position();
        let shared = Shared { hash, identity, op, result_type, inputs: end - inputs.len()..end, id };
        self.shared.insert_unique(hash, shared, |old| old.hash);
        (id, true)
    }

    /// A new declaration with an identity of its own, such as a variable or a decorated struct.
    pub fn declare_distinct(&mut self, op: Op, result_type: Option<Id>, inputs: &[u32]) -> Id {
        let id = self.fresh_id();
        self.emit(Section::Declarations, op).words(result_type.as_slice()).word(id).words(inputs);
        id
    }

    /// The id of an extended instruction set.
    pub fn import(&mut self, name: &str) -> Id {
        self.shared_string(Section::Imports, Op::ExtInstImport, name.as_bytes())
    }

    /// The id of an `OpString`.
    pub fn string(&mut self, text: impl AsRef<[u8]>) -> Id {
        self.shared_string(Section::Sources, Op::String, text.as_ref())
    }

    fn shared_string(&mut self, section: Section, op: Op, text: &[u8]) -> Id {
        let unused = Id(self.last_id + 1);
        let id = *self.strings.entry((op, text.into())).or_insert(unused);
        if id == unused {
            self.last_id += 1;
            self.emit(section, op).word(id).string(text);
        }
        id
    }

    pub fn name(&mut self, target: Id, name: impl AsRef<[u8]>) {
        self.emit(Section::Names, Op::Name).word(target).string(name);
    }

    /// Starts an `OpDecorate`, which then takes the decoration's parameters.
    pub fn decorate(&mut self, target: Id, decoration: Decoration) -> Pending<'_> {
        let mut instruction = self.emit(Section::Annotations, Op::Decorate);
        instruction.word(target).word(decoration);
        instruction
    }

    /// The words of [`Self::finish`].
    pub fn into_words(self, version: Version) -> Result<Vec<u32>, Diagnostic> {
        Stream::into_words(Header::new(version, self.last_id + 1), self.sections.into())
    }

    pub fn finish(self, version: Version) -> Result<Module, Diagnostic> {
        Stream::into_module(Header::new(version, self.last_id + 1), self.sections.into())
    }
}
