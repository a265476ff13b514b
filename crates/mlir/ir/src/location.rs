//! Where an operation came from.

use cranelift_entity::packed_option::PackedOption;
use spiracle_support::{Place, Position, Span};

use crate::{Attr, AttrData, Ir, Name};

/// The place in the parsed text, and what a `loc(...)` there says. Either may be missing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Location {
    /// The byte offset plus one, so that zero is no place.
    pub(crate) after_offset: u32,
    pub(crate) attr: PackedOption<Attr>,
}

impl Location {
    #[inline]
    pub fn at(offset: usize) -> Self {
        Self { after_offset: offset as u32 + 1, attr: None.into() }
    }

    #[must_use]
    pub fn with_attr(self, attr: Option<Attr>) -> Self {
        Self { attr: attr.into(), ..self }
    }

    #[inline]
    pub fn offset(self) -> Option<u32> {
        self.after_offset.checked_sub(1)
    }

    #[inline]
    pub fn attr(self) -> Option<Attr> {
        self.attr.expand()
    }
}

impl From<Location> for Place {
    fn from(location: Location) -> Self {
        location.offset().map_or(Self::Whole, |offset| Span::at(offset as usize).into())
    }
}

/// The contents of a `loc(...)`. Each [`Attr`] but the metadata is itself a location.
#[derive(Debug, PartialEq, Hash)]
pub enum LocationData {
    Unknown,
    File { file: Name, start: Position, end: Position },
    Named { name: Name, child: Option<Attr> },
    CallSite { callee: Attr, caller: Attr },
    Fused { metadata: Option<Attr>, parts: Box<[Attr]> },
}

impl LocationData {
    /// The locations nested in this one.
    pub(crate) fn children(&self) -> Vec<Attr> {
        match self {
            Self::Unknown | Self::File { .. } => Vec::new(),
            Self::Named { child, .. } => child.iter().copied().collect(),
            Self::CallSite { callee, caller } => vec![*callee, *caller],
            Self::Fused { parts, .. } => parts.to_vec(),
        }
    }
}

impl Ir {
    pub fn location_attr(&mut self, data: LocationData) -> Attr {
        self.make_attr(AttrData::Location(data))
    }

    /// The first file and position that a `loc(...)` gives.
    #[inline]
    pub fn source_line(&self, location: Location) -> Option<(Name, Position)> {
        self.first_in(location.attr()?, |data| match *data {
            LocationData::File { file, start, .. } => Some((file, start)),
            _ => None,
        })
    }

    /// The first name that it gives.
    #[inline]
    pub fn source_name(&self, location: Location) -> Option<Name> {
        self.first_in(location.attr()?, |data| match *data {
            LocationData::Named { name, .. } => Some(name),
            _ => None,
        })
    }

    /// The metadata of its first `fused<...>`.
    pub fn location_metadata(&self, location: Location) -> Option<Attr> {
        self.first_in(location.attr()?, |data| match *data {
            LocationData::Fused { metadata, .. } => metadata,
            _ => None,
        })
    }

    /// Searches a location, and then those inside it. A caller says nothing of the op itself, and is left out.
    fn first_in<T>(&self, location: Attr, pick: fn(&LocationData) -> Option<T>) -> Option<T> {
        let data = self.as_location(location)?;
        let inside = match data {
            LocationData::Unknown | LocationData::File { .. } => &[],
            LocationData::Named { child, .. } => child.as_slice(),
            LocationData::CallSite { callee, .. } => std::slice::from_ref(callee),
            LocationData::Fused { parts, .. } => &parts[..],
        };
        pick(data).or_else(|| inside.iter().find_map(|&inner| self.first_in(inner, pick)))
    }

    pub fn as_location(&self, attr: Attr) -> Option<&LocationData> {
        let AttrData::Location(data) = self.attr_data(attr) else { return None };
        Some(data)
    }
}
