//! Locations, inline or through the aliases `#loc`, `#loc1` and so on.

use spiracle_support::{HashMap, LineIndex};

use super::{Locations, Printer};
use crate::{Attr, Ir, Location, LocationData, Op};

/// What a location prints as.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Attr(Attr),
    Offset(u32),
    Unknown,
}

impl From<Location> for Key {
    fn from(location: Location) -> Self {
        location.attr().map(Self::Attr).or(location.offset().map(Self::Offset)).unwrap_or(Self::Unknown)
    }
}

struct Alias {
    key: Key,
    /// An alias is defined after those inside it.
    depth: u32,
    /// One that an argument uses is defined before the op, and the rest after it.
    is_early: bool,
}

#[derive(Default)]
pub(super) struct Table<'a> {
    mode: Locations<'a>,
    lines: Option<LineIndex>,
    aliases: Vec<Alias>,
    numbers: HashMap<Key, usize>,
}

impl<'a> Table<'a> {
    pub fn new(ir: &Ir, root: Op, mode: Locations<'a>) -> Self {
        let mut table = Self { mode, ..Self::default() };
        let Locations::All { text, uses_aliases, .. } = mode else { return table };
        table.lines = Some(LineIndex::new(text));
        if uses_aliases {
            table.collect(ir, root);
            table.aliases.sort_by_key(|alias| alias.depth);
            table.numbers =
                table.aliases.iter().enumerate().map(|(number, alias)| (alias.key, number)).collect();
        }
        table
    }

    fn collect(&mut self, ir: &Ir, op: Op) {
        self.add(ir, ir.location(op).into(), false);
        for &block in ir.regions(op).iter().flat_map(|&region| ir.blocks(region)) {
            for index in 0..ir.arguments(block).len() {
                self.add(ir, ir.argument_location(block, index).into(), true);
            }
            ir.ops(block).for_each(|inner| self.collect(ir, inner));
        }
    }

    /// Returns the alias's depth.
    fn add(&mut self, ir: &Ir, key: Key, is_early: bool) -> u32 {
        let number = *self.numbers.entry(key).or_insert(self.aliases.len());
        match self.aliases.get_mut(number) {
            Some(known) if known.is_early || !is_early => return known.depth,
            Some(known) => known.is_early = true,
            None => self.aliases.push(Alias { key, depth: 0, is_early }),
        }
        if let Key::Attr(attr) = key {
            let children = ir.as_location(attr).map(LocationData::children).unwrap_or_default();
            let depth = children.into_iter().map(|child| 1 + self.add(ir, Key::Attr(child), is_early)).max();
            self.aliases[number].depth = depth.unwrap_or(0);
        }
        self.aliases[number].depth
    }
}

impl Printer<'_> {
    /// ` loc(...)`, if the options ask for it. An argument's own location is never an alias.
    #[inline]
    pub(super) fn trailing_location(&mut self, location: Location, is_argument: bool) -> &mut Self {
        match (&self.shared.locations.mode, location.attr()) {
            (Locations::None, _) | (Locations::Explicit, None) => self,
            _ => self.wanted_location(location, is_argument),
        }
    }

    fn wanted_location(&mut self, location: Location, is_argument: bool) -> &mut Self {
        let is_unknown = |attr| self.ir.as_location(attr) == Some(&LocationData::Unknown);
        match self.shared.locations.mode {
            Locations::Explicit if location.attr().is_some_and(is_unknown) => self,
            _ if is_argument => self.text(" loc(").location_contents(location.into(), true).text(")"),
            _ => self.text(" loc(").location(location.into(), true).text(")"),
        }
    }

    pub(super) fn location_aliases(&mut self, early: bool) {
        for alias in self.shared.locations.aliases.iter().filter(|alias| alias.is_early == early) {
            self.location(alias.key, true).text(" = loc(").location_contents(alias.key, true).text(")\n");
        }
    }

    fn location(&mut self, key: Key, uses_aliases: bool) -> &mut Self {
        match self.shared.locations.numbers.get(&key).filter(|_| uses_aliases) {
            Some(0) => self.text("#loc"),
            Some(&number) => self.text("#loc").integer(number),
            None => self.location_contents(key, uses_aliases),
        }
    }

    fn location_contents(&mut self, key: Key, uses_aliases: bool) -> &mut Self {
        let table = &self.shared.locations;
        match (key, table.mode, &table.lines) {
            (Key::Attr(attr), ..) => {
                self.location_data(self.ir.as_location(attr).unwrap_or(&LocationData::Unknown), uses_aliases)
            }
            (Key::Offset(offset), Locations::All { file, .. }, Some(lines)) => {
                let position = lines.position(offset);
                self.string(file).text(":").integer(position.line).text(":").integer(position.column)
            }
            _ => self.text("unknown"),
        }
    }

    pub(super) fn location_data(&mut self, data: &LocationData, uses_aliases: bool) -> &mut Self {
        match *data {
            LocationData::Unknown => self.text("unknown"),
            LocationData::File { file, start, end } => {
                self.string(self.ir.text(file)).text(":").integer(start.line).text(":").integer(start.column);
                match (start == end, start.line == end.line) {
                    (true, _) => self,
                    (_, true) => self.text(" to :").integer(end.column),
                    _ => self.text(" to ").integer(end.line).text(":").integer(end.column),
                }
            }
            LocationData::Named { name, child: None } => self.string(self.ir.text(name)),
            LocationData::Named { name, child: Some(child) } => {
                self.string(self.ir.text(name)).text("(").location(Key::Attr(child), uses_aliases).text(")")
            }
            LocationData::CallSite { callee, caller } => {
                self.text("callsite(").location(Key::Attr(callee), uses_aliases);
                self.text(" at ").location(Key::Attr(caller), uses_aliases).text(")")
            }
            LocationData::Fused { metadata, ref parts } => {
                self.text("fused");
                if let Some(metadata) = metadata {
                    self.text("<").attribute(metadata).text(">");
                }
                self.text("[")
                    .list(parts, |printer, &part| printer.location(Key::Attr(part), uses_aliases))
                    .text("]")
            }
        }
    }
}
