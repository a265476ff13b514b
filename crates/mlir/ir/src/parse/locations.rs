//! `loc(...)`, whose aliases may be defined at the end of the file.

use spiracle_support::Position;

use super::{Parsed, Parser};
use crate::{Attr, Block, LocationData, Op};

/// The `loc(...)` after an op or an argument.
#[derive(Clone, Copy, Default)]
pub(super) enum Trailing<'a> {
    #[default]
    Absent,
    Known(Attr),
    /// An alias that is not defined yet, and its offset.
    Late(&'a str, usize),
}

pub(super) enum Owner {
    Op(Op),
    Argument(Block, usize),
}

pub(super) struct Late<'a> {
    owner: Owner,
    alias: &'a str,
    offset: usize,
}

impl<'a> Parser<'a> {
    #[inline]
    pub(super) fn trailing_location(&mut self) -> Parsed<Trailing<'a>> {
        if self.peek() != b'l' || !self.eat_word("loc") {
            return Ok(Trailing::Absent);
        }
        let open = self.at;
        if self.eat(b'(') && self.peek() == b'#' {
            let offset = self.at;
            let alias = self.sigil_name()?;
            if !alias.contains('.') && self.aliases.attr(alias, offset).is_none() {
                return self.expect_in(b')', "in location").map(|()| Trailing::Late(alias, offset));
            }
        }
        self.rewind(open);
        self.parenthesized_location().map(Trailing::Known)
    }

    #[inline]
    pub(super) fn attach_location(&mut self, owner: Owner, trailing: Trailing<'a>) {
        match (trailing, owner) {
            (Trailing::Absent, _) => {}
            (Trailing::Late(alias, offset), owner) => self.late_locations.push(Late { owner, alias, offset }),
            (Trailing::Known(attr), Owner::Op(op)) => {
                self.ir.set_location(op, self.ir.location(op).with_attr(Some(attr)))
            }
            (Trailing::Known(attr), Owner::Argument(block, index)) => {
                let location = self.ir.argument_location(block, index);
                self.ir.set_argument_location(block, index, location.with_attr(Some(attr)));
            }
        }
    }

    pub(super) fn resolve_late_locations(&mut self) -> Parsed {
        for Late { owner, alias, offset } in std::mem::take(&mut self.late_locations) {
            let definition = self.aliases.attr(alias, usize::MAX);
            if definition.is_none() {
                return Err(self.error_at(offset, "operation location alias was never defined"));
            }
            let target = self.outermost(|parser| parser.attr_alias(definition, alias, offset))?;
            self.attach_location(owner, Trailing::Known(self.require_location(target, offset)?));
        }
        Ok(())
    }

    fn require_location(&self, attr: Attr, offset: usize) -> Parsed<Attr> {
        let refusal =
            || self.error_at(offset, format!("expected location, but found '{}'", self.ir.show_attr(attr)));
        self.ir.as_location(attr).map(|_| attr).ok_or_else(refusal)
    }

    pub(super) fn parenthesized_location(&mut self) -> Parsed<Attr> {
        self.expect_in(b'(', "in location")?;
        let location = self.outermost(|parser| parser.nested(Self::location))?;
        self.expect_in(b')', "in location").map(|()| location)
    }

    fn location(&mut self) -> Parsed<Attr> {
        let start = self.at;
        let data = match self.peek() {
            b'#' => return self.attribute().and_then(|attr| self.require_location(attr, start)),
            b'"' => self.file_or_name()?,
            _ if self.eat_word("unknown") => LocationData::Unknown,
            _ if self.eat_word("callsite") => {
                self.expect_in(b'(', "in callsite location")?;
                let callee = self.nested(Self::location)?;
                self.expect_word("at")?;
                let caller = self.nested(Self::location)?;
                self.expect_in(b')', "in callsite location")?;
                LocationData::CallSite { callee, caller }
            }
            _ if self.eat_word("fused") => {
                let metadata =
                    if self.peek() == b'<' { self.list(b"<>", Self::attribute)?.pop() } else { None };
                LocationData::Fused {
                    metadata,
                    parts: self.list(b"[]", |parser| parser.nested(Self::location))?.into(),
                }
            }
            _ => return Err(self.expected("location instance")),
        };
        Ok(self.ir.location_attr(data))
    }

    fn file_or_name(&mut self) -> Parsed<LocationData> {
        let text = self.string()?;
        let name = self.ir.name(&text);
        if !self.eat(b':') {
            let child = if self.peek() == b'(' { Some(self.parenthesized_location()?) } else { None };
            let child = child.filter(|&child| self.ir.as_location(child) != Some(&LocationData::Unknown));
            return Ok(LocationData::Named { name, child });
        }
        let start =
            Position { line: self.integer()?, column: if self.eat(b':') { self.integer()? } else { 0 } };
        let mut end = start;
        if self.eat_word("to") {
            if self.peek() != b':' {
                end.line = self.integer()?;
            }
            self.expect(b':')?;
            end.column = self.integer()?;
        }
        Ok(LocationData::File { file: name, start, end })
    }
}
