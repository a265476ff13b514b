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

/// How a location inside another is printed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Nested {
    /// By its alias, if it has one.
    ByAlias,
    InPlace,
}

/// Where an alias is defined: before the top-level op if an argument uses it, and else after.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Before,
    After,
}

struct Alias {
    key: Key,
    /// An alias is defined after those inside it.
    depth: u32,
    side: Side,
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
        self.add(ir, ir.location(op).into(), Side::After);
        for &block in ir.regions(op).iter().flat_map(|&region| ir.blocks(region)) {
            for index in 0..ir.arguments(block).len() {
                self.add(ir, ir.argument_location(block, index).into(), Side::Before);
            }
            ir.ops(block).for_each(|inner| self.collect(ir, inner));
        }
    }

    /// Returns the alias's depth.
    fn add(&mut self, ir: &Ir, key: Key, side: Side) -> u32 {
        let number = *self.numbers.entry(key).or_insert(self.aliases.len());
        match self.aliases.get_mut(number) {
            Some(known) if known.side == Side::Before || side == Side::After => return known.depth,
            Some(known) => known.side = Side::Before,
            None => self.aliases.push(Alias { key, depth: 0, side }),
        }
        if let Key::Attr(attr) = key {
            let children = ir.as_location(attr).map(LocationData::children).unwrap_or_default();
            let depth = children.into_iter().map(|child| 1 + self.add(ir, Key::Attr(child), side)).max();
            self.aliases[number].depth = depth.unwrap_or(0);
        }
        self.aliases[number].depth
    }
}

impl Printer<'_> {
    /// ` loc(...)`, if the options ask for it.
    #[inline]
    pub(super) fn op_location(&mut self, location: Location) -> &mut Self {
        if self.is_wanted(location) {
            self.text(" loc(").location(location.into(), Nested::ByAlias).text(")")
        } else {
            self
        }
    }

    /// Likewise, but an argument's own location is never an alias.
    pub(super) fn argument_location(&mut self, location: Location) -> &mut Self {
        if self.is_wanted(location) {
            self.text(" loc(").location_contents(location.into(), Nested::ByAlias).text(")")
        } else {
            self
        }
    }

    #[inline]
    fn is_wanted(&self, location: Location) -> bool {
        let is_known = |attr| !matches!(self.ir.as_location(attr), Some(LocationData::Unknown));
        match self.shared.locations.mode {
            Locations::None => false,
            Locations::Explicit => location.attr().is_some_and(is_known),
            Locations::All { .. } => true,
        }
    }

    pub(super) fn location_aliases(&mut self, side: Side) {
        for alias in self.shared.locations.aliases.iter().filter(|alias| alias.side == side) {
            self.location(alias.key, Nested::ByAlias).text(" = loc(");
            self.location_contents(alias.key, Nested::ByAlias).text(")\n");
        }
    }

    fn location(&mut self, key: Key, nested: Nested) -> &mut Self {
        match self.shared.locations.numbers.get(&key).filter(|_| nested == Nested::ByAlias) {
            Some(0) => self.text("#loc"),
            Some(&number) => self.text("#loc").integer(number),
            None => self.location_contents(key, nested),
        }
    }

    fn location_contents(&mut self, key: Key, nested: Nested) -> &mut Self {
        let table = &self.shared.locations;
        match (key, table.mode, &table.lines) {
            (Key::Attr(attr), ..) => {
                self.location_data(self.ir.as_location(attr).unwrap_or(&LocationData::Unknown), nested)
            }
            (Key::Offset(offset), Locations::All { file, .. }, Some(lines)) => {
                let position = lines.position(offset);
                self.string(file).text(":").integer(position.line).text(":").integer(position.column)
            }
            _ => self.text("unknown"),
        }
    }

    pub(super) fn location_data(&mut self, data: &LocationData, nested: Nested) -> &mut Self {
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
                self.string(self.ir.text(name)).text("(").location(Key::Attr(child), nested).text(")")
            }
            LocationData::CallSite { callee, caller } => {
                self.text("callsite(").location(Key::Attr(callee), nested);
                self.text(" at ").location(Key::Attr(caller), nested).text(")")
            }
            LocationData::Fused { metadata, ref parts } => {
                self.text("fused");
                if let Some(metadata) = metadata {
                    self.text("<").attribute(metadata).text(">");
                }
                self.text("[")
                    .list(parts, |printer, &part| printer.location(Key::Attr(part), nested))
                    .text("]")
            }
        }
    }
}
