//! `!name = type` and `#name = attribute`.
//!
//! An alias costs nothing where it stands alone or is wrapped, since its target is interned and is printed
//! by an alias again. What repeats aliases inside one type or attribute multiplies the work of all that
//! walks it, and pays for that from the budget of [`Ir::expand_by`](crate::Ir::expand_by).

use std::sync::Arc;

use spiracle_support::HashMap;

use super::{Parsed, Parser};
use crate::print::{LONGEST_IN_PLACE, may_have_alias};
use crate::{Attr, AttrData, Type};

/// What an alias stands for, with the depth and length that it would have if written out.
#[derive(Clone, Copy)]
pub(super) struct Alias<T> {
    target: T,
    depth: usize,
    length: usize,
    /// Where its definition ends. A body that is read later must not see what follows it.
    end: usize,
}

#[derive(Clone, Default)]
pub(super) struct Aliases<'a> {
    types: HashMap<&'a str, Alias<Type>>,
    attrs: HashMap<&'a str, Alias<Attr>>,
}

impl Aliases<'_> {
    fn ty(&self, name: &str, offset: usize) -> Option<Alias<Type>> {
        self.types.get(name).copied().filter(|alias| alias.end <= offset)
    }

    /// The alias of this name, if it is defined before `offset`.
    pub fn attr(&self, name: &str, offset: usize) -> Option<Alias<Attr>> {
        self.attrs.get(name).copied().filter(|alias| alias.end <= offset)
    }
}

/// The aliases in the outermost type or attribute that is being read.
#[derive(Clone, Copy, Default)]
pub(super) struct Mentions {
    length: usize,
    /// The length that is not paid for.
    longest: usize,
}

impl<'a> Parser<'a> {
    pub(super) fn type_alias_definition(&mut self) -> Parsed {
        let name = self.alias_name("type", |aliases, name| aliases.types.contains_key(name))?;
        let alias = self.alias_target(Self::ty)?;
        Arc::make_mut(&mut self.aliases).types.insert(name, alias);
        Ok(())
    }

    pub(super) fn attr_alias_definition(&mut self) -> Parsed {
        let name = self.alias_name("attribute", |aliases, name| aliases.attrs.contains_key(name))?;
        let alias = self.alias_target(Self::attribute)?;
        Arc::make_mut(&mut self.aliases).attrs.insert(name, alias);
        Ok(())
    }

    fn alias_name(&mut self, kind: &str, is_defined: fn(&Aliases<'_>, &str) -> bool) -> Parsed<&'a str> {
        let start = self.at;
        let name = self.sigil_name()?;
        if name.contains('.') {
            let message = format!("{kind} names with a '.' are reserved for dialect-defined names");
            return Err(self.error_at(start, message));
        }
        if is_defined(&self.aliases, name) {
            return Err(self.error_at(start, format!("redefinition of {kind} alias id '{name}'")));
        }
        self.expect_in(b'=', format_args!("in {kind} alias definition"))?;
        Ok(name)
    }

    fn alias_target<T>(&mut self, parse: fn(&mut Self) -> Parsed<T>) -> Parsed<Alias<T>> {
        let start = self.at;
        self.deepest = 0;
        self.outermost(|parser| {
            let target = parse(parser)?;
            let aliased = parser.mentions.map_or(0, |mentions| mentions.length);
            Ok(Alias { target, depth: parser.deepest, length: aliased + (parser.at - start), end: parser.at })
        })
    }

    /// Reads a type or an attribute. Unless it is part of another, it starts a new count of aliases.
    #[inline]
    pub(super) fn outermost<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let is_outermost = self.mentions.is_none();
        self.mentions.get_or_insert_default();
        let parsed = parse(self);
        if is_outermost {
            self.mentions = None;
        }
        parsed
    }

    pub(super) fn type_alias(&mut self, name: &str, start: usize) -> Parsed<Type> {
        let alias = self.aliases.ty(name, start);
        self.mention(alias, name, start).map(|alias| alias.target)
    }

    pub(super) fn attr_alias(
        &mut self,
        alias: Option<Alias<Attr>>,
        name: &str,
        start: usize,
    ) -> Parsed<Attr> {
        let alias = self.mention(alias, name, start)?;
        let data = self.ir.attr_data(alias.target);
        if alias.length > LONGEST_IN_PLACE && !may_have_alias(data) && !matches!(data, AttrData::Type(_)) {
            self.expand_by(alias.length, start)?;
        }
        Ok(alias.target)
    }

    fn mention<T>(&mut self, alias: Option<Alias<T>>, name: &str, start: usize) -> Parsed<Alias<T>> {
        let alias =
            alias.ok_or_else(|| self.error_at(start, format!("undefined symbol alias id '{name}'")))?;
        self.reach_depth(self.depth + alias.depth)?;
        let Mentions { length, longest } = self.mentions.unwrap_or_default();
        if length + alias.length > LONGEST_IN_PLACE {
            self.expand_by(alias.length.min(longest), start)?;
        }
        self.mentions = Some(Mentions { length: length + alias.length, longest: longest.max(alias.length) });
        Ok(alias)
    }

    pub(super) fn expand_by(&mut self, bytes: usize, offset: usize) -> Parsed {
        self.payments += usize::from(bytes > 0);
        self.ir.expand_by(bytes).map_err(|overspent| self.error_at(offset, overspent.to_string()))
    }

    /// Moves to `end`, and returns the text from `start` with its aliases written out, because the
    /// printer does not write their definitions.
    pub(super) fn opaque_text(&mut self, start: usize, end: usize) -> Parsed<Box<str>> {
        let mut text = String::new();
        let mut copied = start;
        let mut string_end = start;
        let marks = memchr::memchr3_iter(b'#', b'!', b'"', &self.text.as_bytes()[start + 1..end]);
        for at in marks.map(|at| start + 1 + at) {
            self.at = at;
            if at < string_end {
                continue;
            } else if self.peek() == b'"' {
                string_end = at + self.string_length(at)?;
                continue;
            }
            let name = self.sigil_name_at(at);
            let after = at + 1 + name.len();
            let expansion = match self.peek() {
                _ if self.byte(after) == b'<' => None,
                b'#' => self.aliases.attr(name, at).map(|alias| self.ir.spell_attr(alias.target)),
                b'!' => self.aliases.ty(name, at).map(|alias| self.ir.spell(alias.target)),
                _ => None,
            };
            if let Some(expansion) = expansion {
                self.expand_by(expansion.len(), at)?;
                self.mentions.get_or_insert_default().length += expansion.len();
                text.extend([&self.text[copied..at], &expansion]);
                copied = after;
            }
        }
        text.push_str(&self.text[copied..end]);
        self.at = end;
        self.advance(0);
        Ok(text.replace('\r', "").into())
    }
}
