//! Lets several threads write the functions of one module.
//!
//! Each thread writes into a *fork* of the builder, and deals ids as if it were alone. Joining goes through
//! each fork's ids in the order that they were dealt, and deals them again from the one builder. So the
//! words are those that the builder would have written by itself, for any number of forks.

use spiracle_grammar::{Category, Enumerant, ExtInstSet, Op, OperandKind, Yields};
use spiracle_support::{HashMap, HashSet, parallel};

use super::Builder;
use crate::operands::{self, Context};
use crate::{Id, Instruction, InstructionIndex, Origin, Section, Stream};

impl Builder {
    /// A builder that has this one's declarations, and may add declarations, strings, names,
    /// decorations and functions.
    pub fn fork(&self) -> Self {
        let mut fork = Self {
            sections: Default::default(),
            last_id: self.last_id,
            shared: self.shared.clone(),
            strings: self.strings.clone(),
            origin: self.origin,
        };
        *fork.section(Section::Declarations) = self.sections[Section::Declarations as usize].clone();
        fork
    }

    /// Adds what each fork wrote, in order. This builder must be as it was when they were made.
    pub fn join(&mut self, forks: Vec<Self>) {
        let inherited = Id(self.last_id);
        let words: usize =
            forks.iter().map(|fork| fork.sections[Section::Functions as usize].position()).sum();
        let mut forks: Vec<_> = forks.into_iter().map(|fork| self.adopt(fork, inherited)).collect();
        parallel::map_mut(&mut forks, words / Stream::USUAL_WORDS, |_, fork| fork.renumber());
        for fork in &mut forks {
            for section in WRITTEN {
                self.section(section).append(fork.builder.section(section));
            }
        }
    }

    /// Takes over the declarations and strings of a fork, and deals an id for each of its own.
    fn adopt(&mut self, mut fork: Self, inherited: Id) -> Adopted {
        let mut declarations = std::mem::take(fork.section(Section::Declarations));
        let mut ids = Renumbering::new(&fork, inherited);
        let mut repeated = HashSet::default();
        if declarations.is_oversized() {
            // The module is an error, and these words cannot be told apart.
            self.section(Section::Declarations).append(&mut declarations);
            return Adopted { builder: Self::default(), ids, repeated };
        }
        let identities: HashMap<Id, _> = fork.shared.iter().map(|it| (it.id, it.identity)).collect();
        let strings = fork.strings.iter().map(|((op, text), &id)| (id, Addition::String(*op, text)));
        let mut additions: Vec<_> = strings.collect();
        for (instruction, &origin) in instructions(&declarations.words).zip(declarations.origins()) {
            ids.note_type(instruction);
            additions.extend(instruction.result().map(|id| (id, Addition::Declaration(instruction, origin))));
        }
        additions.retain(|addition| addition.0 > inherited);
        additions.sort_by_key(|addition| addition.0);
        for (id, addition) in additions {
            ids.deal_before(id, self);
            let new = match addition {
                Addition::String(Op::String, text) => self.string(text),
                Addition::String(op, text) => self.shared_string(Section::Imports, op, text),
                Addition::Declaration(old, origin) => {
                    let mut words = old.words().to_vec();
                    ids.apply(&mut words);
                    let renumbered = instruction(&words);
                    let op = old.op();
                    let ty = renumbered.result_type();
                    let inputs = renumbered.inputs();
                    self.origin = origin;
                    match identities.get(&id) {
                        Some(&identity) => {
                            let (new, is_first) = self.declare_once(identity, op, ty, inputs);
                            if !is_first {
                                repeated.insert(id);
                            }
                            new
                        }
                        None => self.declare_distinct(op, ty, inputs),
                    }
                }
            };
            ids.new.push(new.0);
        }
        ids.deal_before(Id(fork.last_id + 1), self);
        Adopted { builder: fork, ids, repeated }
    }
}

/// The sections of a fork that are renumbered and appended as they are.
const WRITTEN: [Section; 3] = [Section::Names, Section::Annotations, Section::Functions];

enum Addition<'a> {
    String(Op, &'a [u8]),
    Declaration(Instruction<'a>, Origin),
}

/// A fork whose ids have their new numbers.
struct Adopted {
    builder: Builder,
    ids: Renumbering,
    /// What an earlier fork has declared too, and so has named and decorated.
    repeated: HashSet<Id>,
}

impl Adopted {
    fn renumber(&mut self) {
        // No id of the first fork changes.
        if self.ids.new.iter().zip(0..).all(|(&new, old)| new == old) {
            return;
        }
        for section in WRITTEN {
            let stream = self.builder.section(section);
            if stream.is_oversized() {
                continue;
            }
            if section != Section::Functions {
                *stream = without_targets(stream, &self.repeated);
            }
            let mut rest = &mut stream.words[..];
            while let Some(&first) = rest.first()
                && let Some(words) = rest.split_off_mut(..(first >> 16) as usize)
            {
                self.ids.note_type(instruction(words));
                self.ids.apply(words);
            }
        }
    }
}

/// The names or decorations that are not of one of `targets`.
fn without_targets(stream: &Stream, targets: &HashSet<Id>) -> Stream {
    let mut kept = Stream::with_capacity(stream.origins().len());
    for (instruction, &origin) in instructions(&stream.words).zip(stream.origins()) {
        if !targets.contains(&instruction.input::<Id>(0)) {
            kept.begin(instruction.op(), origin).words(&instruction.words()[1..]);
        }
    }
    kept
}

#[inline]
fn instruction(words: &[u32]) -> Instruction<'_> {
    let yields = Op(words[0] & 0xffff).entry().map_or(Yields::Nothing, |entry| entry.yields);
    Instruction { words, index: InstructionIndex(0), yields }
}

fn instructions(mut words: &[u32]) -> impl Iterator<Item = Instruction<'_>> {
    std::iter::from_fn(move || words.split_off(..(words.first()? >> 16) as usize).map(instruction))
}

/// The new number of each id of a fork, and what it takes to tell its ids from its literals.
struct Renumbering {
    new: Vec<u32>,
    /// By id, how many words a literal takes if it has that type, or the type of that value.
    literal_words: Vec<u8>,
    imports: Vec<(Id, Option<ExtInstSet>)>,
    /// Scratch: where the ids are among the inputs of one instruction.
    positions: Vec<usize>,
}

impl Renumbering {
    fn new(fork: &Builder, inherited: Id) -> Self {
        let imports = fork.strings.iter().filter(|((op, _), _)| *op == Op::ExtInstImport);
        let set = |name: &[u8]| ExtInstSet::from_import_name(&String::from_utf8_lossy(name));
        Self {
            new: (0..=inherited.0).collect(),
            literal_words: vec![0; fork.last_id as usize + 1],
            imports: imports.map(|((_, name), &id)| (id, set(name))).collect(),
            positions: Vec::new(),
        }
    }

    /// Deals a new id for each that is below `end` and has none yet.
    fn deal_before(&mut self, end: Id, builder: &mut Builder) {
        let count = end.0 - self.new.len() as u32;
        let first = builder.fresh_ids(count);
        self.new.extend(first.0..first.0 + count);
    }

    #[inline]
    fn note_type(&mut self, instruction: Instruction<'_>) {
        let Some(result) = instruction.result() else { return };
        self.literal_words[result.index()] = match instruction.result_type() {
            Some(ty) => self.literal_words[ty.index()],
            None if instruction.op() == Op::TypeInt => instruction.input::<u32>(0).div_ceil(32) as u8,
            None => 0,
        };
    }

    /// Renumbers one instruction. If it is malformed it stays so, for the validator to report.
    #[inline]
    fn apply(&mut self, words: &mut [u32]) {
        let old = instruction(words);
        let first_input = 1 + old.yields as usize;
        let is_id = |kind| matches!(kind, OperandKind::IdRef | OperandKind::PairIdRefIdRef);
        if old.entry().is_some_and(|entry| entry.inputs().iter().all(|input| is_id(input.kind))) {
            return words[1..].iter_mut().for_each(|word| self.renumber(word));
        }
        let mut positions = std::mem::take(&mut self.positions);
        let _ = operands::walk(old, self, |operand| {
            if operand.kind.category() == Category::Id {
                positions.push(first_input + operand.at);
            }
        });
        (1..first_input).chain(positions.drain(..)).for_each(|at| self.renumber(&mut words[at]));
        self.positions = positions;
    }

    #[inline]
    fn renumber(&self, id: &mut u32) {
        *id = self.new.get(*id as usize).copied().unwrap_or(*id);
    }
}

impl Context for Renumbering {
    fn selector_words(&self, selector: Id) -> Option<usize> {
        self.literal_words.get(selector.index()).map(|&words| usize::from(words)).filter(|&words| words > 0)
    }

    fn imported_set(&self, set: Id) -> Option<ExtInstSet> {
        self.imports.iter().find(|import| import.0 == set)?.1
    }
}
