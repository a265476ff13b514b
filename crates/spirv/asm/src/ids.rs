//! Gives each `%name` its id, in the order of first mention.

use std::hint::select_unpredictable;

use spiracle_binary::Id;
use spiracle_grammar::ExtInstSet;
use spiracle_support::{HashMap, HashSet};

use crate::lexer::Lexer;
use crate::number::{NumberType, short_decimal};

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
    /// The slots of names that are small decimal numbers, as most are, by that number. Zero is none.
    by_number: Vec<u32>,
    number_limit: u32,
    by_name: HashMap<&'t [u8], Slot>,
    meanings: Vec<Meaning>,
    numbering: Numbering<'t>,
}

/// How slots become ids.
enum Numbering<'t> {
    Direct,
    Preserved(Preserved),
    Provisional(Provisional<'t>),
}

/// The state of `--preserve-numeric-ids`.
struct Preserved {
    reserved: HashSet<u32>,
    by_slot: Vec<Id>,
    last_given: u32,
}

/// The slots of a later part of the text, whose ids depend on the parts before it.
#[derive(Default)]
struct Provisional<'t> {
    /// For each slot its number, or zero to take the next of `names`.
    numbers: Vec<u32>,
    names: Vec<&'t [u8]>,
    /// A bit for each of the part's words that is a slot.
    is_slot: Vec<u64>,
    /// The meanings that the part did not define itself.
    context: Vec<Meaning>,
}

/// A valid name without its `%`.
#[derive(Clone, Copy)]
enum Name<'t> {
    Number(u32),
    Text(&'t [u8]),
}

impl<'t> Ids<'t> {
    pub fn new(text: &'t [u8], preserve_numbers: bool) -> Self {
        let numbering =
            if preserve_numbers { Numbering::Preserved(Preserved::new(text)) } else { Numbering::Direct };
        Self {
            by_number: Vec::new(),
            number_limit: text.len() as u32 / 4,
            by_name: HashMap::default(),
            meanings: vec![Meaning::Unknown],
            numbering,
        }
    }

    /// The ids of a later part of `text`, to be given to [`Self::absorb`].
    pub fn for_part(text: &'t [u8]) -> Self {
        // Zeroed memory costs nothing until it is touched, and no word takes less than a byte of text.
        let provisional = Provisional { is_slot: vec![0; text.len() / 64 + 1], ..Provisional::default() };
        Self {
            by_number: vec![0; text.len() / 32],
            numbering: Numbering::Provisional(provisional),
            ..Self::new(text, false)
        }
    }

    /// Marks where a part's own text begins, and its words start again.
    pub fn end_context(&mut self) {
        if let Numbering::Provisional(provisional) = &mut self.numbering {
            provisional.is_slot.fill(0);
            provisional.context.clone_from(&self.meanings);
        }
    }

    pub fn known_count(&self) -> usize {
        self.meanings.iter().filter(|&&meaning| meaning != Meaning::Unknown).count()
    }

    /// Takes in the names of the next part, and makes the slots in its words into ids. It gives up if the part
    /// defines an id again, because the part then misread what the id means.
    pub fn absorb(&mut self, part: Self, words: &mut [u32]) -> Option<()> {
        let Numbering::Provisional(Provisional { numbers, names, is_slot, context }) = part.numbering else {
            return None;
        };
        drop(part.by_number);
        let (mut ids, mut names) = (numbers, names.into_iter());
        for (index, (id, meaning)) in ids.iter_mut().zip(part.meanings.into_iter().skip(1)).enumerate() {
            let slot = if *id == 0 { self.named_slot(names.next()?)? } else { self.numbered_slot(*id) };
            let is_new = meaning != *context.get(index + 1).unwrap_or(&Meaning::Unknown);
            // From here on it matters only whether a meaning is known.
            if is_new && std::mem::replace(self.meaning(slot), meaning) != Meaning::Unknown {
                return None;
            }
            *id = slot.0;
        }
        for (at, word) in words.iter_mut().enumerate() {
            let is_slot = is_slot[at / 64] >> (at % 64) & 1 == 1;
            // Looking up every word spares a branch that cannot be predicted.
            let id = ids.get(select_unpredictable(is_slot, word.wrapping_sub(1), 0) as usize);
            *word = select_unpredictable(is_slot, id.copied().unwrap_or(0), *word);
        }
        Some(())
    }

    /// The slot of a name without its `%`, unless that is no valid name.
    #[inline(always)]
    pub fn slot(&mut self, name: &'t [u8]) -> Option<Slot> {
        match short_decimal(name) {
            Some(number) if number < self.number_limit => Some(self.numbered_slot(number)),
            _ => self.named_slot(name),
        }
    }

    #[inline(always)]
    fn numbered_slot(&mut self, number: u32) -> Slot {
        self.find(Name::Number(number)).unwrap_or_else(|| self.add(Name::Number(number)))
    }

    #[inline(never)]
    fn named_slot(&mut self, name: &'t [u8]) -> Option<Slot> {
        let is_valid =
            || !name.is_empty() && name.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
        self.find(Name::Text(name)).or_else(|| is_valid().then(|| self.add(Name::Text(name))))
    }

    #[inline(always)]
    fn find(&self, name: Name<'t>) -> Option<Slot> {
        match name {
            Name::Number(number) => {
                self.by_number.get(number as usize).copied().filter(|&slot| slot != 0).map(Slot)
            }
            Name::Text(text) => self.by_name.get(text).copied(),
        }
    }

    fn add(&mut self, name: Name<'t>) -> Slot {
        match (&mut self.numbering, name) {
            (Numbering::Direct, _) => {}
            (Numbering::Preserved(preserved), _) => preserved.add(name),
            (Numbering::Provisional(provisional), Name::Number(number)) => provisional.numbers.push(number),
            (Numbering::Provisional(provisional), Name::Text(text)) => {
                provisional.numbers.push(0);
                provisional.names.push(text);
            }
        }
        let slot = Slot(self.meanings.len() as u32);
        self.meanings.push(Meaning::Unknown);
        match name {
            Name::Number(number) => {
                if number as usize >= self.by_number.len() {
                    self.by_number.resize(number as usize + 1024, 0);
                }
                self.by_number[number as usize] = slot.0;
            }
            Name::Text(text) => drop(self.by_name.insert(text, slot)),
        }
        slot
    }

    /// Appends the id of a slot.
    #[inline(always)]
    pub fn write(&mut self, slot: Slot, words: &mut Vec<u32>) {
        if let Numbering::Provisional(provisional) = &mut self.numbering {
            provisional.is_slot[words.len() / 64] |= 1 << (words.len() % 64);
        }
        words.push(self.id(slot).0);
    }

    #[inline(always)]
    fn id(&self, slot: Slot) -> Id {
        match &self.numbering {
            Numbering::Preserved(preserved) => preserved.by_slot[slot.0 as usize],
            _ => Id(slot.0),
        }
    }

    #[inline]
    pub fn meaning(&mut self, slot: Slot) -> &mut Meaning {
        &mut self.meanings[slot.0 as usize]
    }

    /// One more than the largest id, if that fits in a word.
    pub fn bound(&self) -> Option<u32> {
        match &self.numbering {
            Numbering::Preserved(preserved) => preserved.by_slot.iter().max()?.0.checked_add(1),
            _ => Some(self.meanings.len() as u32),
        }
    }

    /// Calls `each` with every id and its name, in no particular order.
    pub fn for_each_name(&self, mut each: impl FnMut(Id, &[u8])) {
        for (number, &slot) in self.by_number.iter().enumerate().filter(|&(_, &slot)| slot != 0) {
            each(self.id(Slot(slot)), itoa::Buffer::new().format(number).as_bytes());
        }
        self.by_name.iter().for_each(|(name, &slot)| each(self.id(slot), name));
    }
}

impl Preserved {
    fn new(text: &[u8]) -> Self {
        let (mut lexer, mut reserved) = (Lexer::new(text), HashSet::default());
        while !lexer.word().is_empty() {
            reserved.extend(lexer.word().strip_prefix(b"%").and_then(preserved_number));
            lexer.advance();
        }
        Self { reserved, by_slot: vec![Id(0)], last_given: 0 }
    }

    #[cold]
    fn add(&mut self, name: Name<'_>) {
        let own = match name {
            Name::Number(number) => Some(number),
            Name::Text(text) => preserved_number(text),
        };
        let number = own.unwrap_or_else(|| {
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
