//! Gives each `%name` its id, in the order of first mention.

use spiracle_binary::Id;
use spiracle_grammar::ExtInstSet;
use spiracle_support::{HashMap, HashSet};

use crate::lexer::Lexer;
use crate::number::NumberType;

/// A name's position in the order of first mention, from 1. It is the id, unless numbers are preserved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Slot(u32);

/// What later instructions need to know of an id in order to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Meaning {
    Unknown,
    Type(Option<NumberType>),
    ValueOf(Slot),
    /// An imported set. A non-semantic one may be unknown to the grammar.
    Set(Option<ExtInstSet>),
}

pub(crate) struct Ids<'t> {
    /// The slots of names that are small decimal numbers, as most are, by that number.
    by_number: Vec<Slot>,
    number_limit: usize,
    by_name: HashMap<&'t [u8], Slot>,
    meanings: Vec<Meaning>,
    preserved: Option<Preserved>,
}

/// The state of `--preserve-numeric-ids`.
struct Preserved {
    reserved: HashSet<u32>,
    by_slot: Vec<Id>,
    last_given: u32,
}

impl<'t> Ids<'t> {
    pub fn new(text: &'t [u8], preserve_numbers: bool) -> Self {
        let preserved = preserve_numbers.then(|| {
            let (mut lexer, mut reserved) = (Lexer::new(text), HashSet::default());
            while !lexer.word().is_empty() {
                reserved.extend(lexer.word().strip_prefix(b"%").and_then(preserved_number));
                lexer.advance();
            }
            Preserved { reserved, by_slot: vec![Id(0)], last_given: 0 }
        });
        Self {
            by_number: Vec::new(),
            number_limit: text.len() / 4,
            by_name: HashMap::default(),
            meanings: vec![Meaning::Unknown],
            preserved,
        }
    }

    /// The slot of a name without its `%`, unless that is no valid name.
    #[inline]
    pub fn slot(&mut self, name: &'t [u8]) -> Option<Slot> {
        if let Some(number) = small_decimal(name).filter(|&number| number < self.number_limit) {
            if number >= self.by_number.len() {
                self.by_number.resize(number + 1024, Slot(0));
            }
            if self.by_number[number] == Slot(0) {
                self.by_number[number] = self.next_slot(name);
            }
            return Some(self.by_number[number]);
        }
        self.by_name.get(name).copied().or_else(|| self.add_name(name))
    }

    fn add_name(&mut self, name: &'t [u8]) -> Option<Slot> {
        let is_valid =
            !name.is_empty() && name.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
        is_valid.then(|| {
            let slot = self.next_slot(name);
            self.by_name.insert(name, slot);
            slot
        })
    }

    #[inline]
    fn next_slot(&mut self, name: &[u8]) -> Slot {
        if let Some(preserved) = &mut self.preserved {
            preserved.add(name);
        }
        self.meanings.push(Meaning::Unknown);
        Slot(self.meanings.len() as u32 - 1)
    }

    #[inline]
    pub fn id(&self, slot: Slot) -> Id {
        self.preserved.as_ref().map_or(Id(slot.0), |preserved| preserved.by_slot[slot.0 as usize])
    }

    #[inline]
    pub fn meaning(&mut self, slot: Slot) -> &mut Meaning {
        &mut self.meanings[slot.0 as usize]
    }

    /// One more than the largest id, if that fits in a word.
    pub fn bound(&self) -> Option<u32> {
        match &self.preserved {
            Some(preserved) => preserved.by_slot.iter().max()?.0.checked_add(1),
            None => Some(self.meanings.len() as u32),
        }
    }

    /// Calls `each` with every id and its name, in no particular order.
    pub fn for_each_name(&self, mut each: impl FnMut(Id, &[u8])) {
        for (number, &slot) in self.by_number.iter().enumerate().filter(|&(_, &slot)| slot != Slot(0)) {
            each(self.id(slot), itoa::Buffer::new().format(number).as_bytes());
        }
        self.by_name.iter().for_each(|(name, &slot)| each(self.id(slot), name));
    }
}

impl Preserved {
    fn add(&mut self, name: &[u8]) {
        let number = preserved_number(name).unwrap_or_else(|| {
            self.last_given += 1;
            while self.reserved.contains(&self.last_given) {
                self.last_given += 1;
            }
            self.last_given
        });
        self.by_slot.push(Id(number));
    }
}

fn preserved_number(name: &[u8]) -> Option<u32> {
    NumberType::WORD.parse(name).ok().map(|number| number as u32)
}

/// The value of a name that is the one decimal spelling of a number.
#[inline]
fn small_decimal(name: &[u8]) -> Option<usize> {
    if name.len() > 9 || !matches!(name, [b'1'..=b'9', ..]) {
        return None;
    }
    name.iter().try_fold(0, |sum, &byte| byte.is_ascii_digit().then(|| sum * 10 + usize::from(byte - b'0')))
}
