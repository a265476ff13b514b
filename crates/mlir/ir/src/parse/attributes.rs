//! Attributes, other than numbers and locations.

use smallvec::SmallVec;
use spiracle_support::{HashSet, suggest};

use super::{Parsed, Parser};
use crate::{Attr, AttrData, Enum, NamedAttr, OpState, Type};

impl Parser<'_> {
    #[inline]
    pub fn attribute(&mut self) -> Parsed<Attr> {
        self.attribute_of_type(None)
    }

    /// With a type, a number or a dense constant takes that one and has none written after it.
    pub fn attribute_of_type(&mut self, implied: Option<Type>) -> Parsed<Attr> {
        if self.is_at_number() {
            self.number(implied)
        } else {
            self.outermost(|parser| parser.nested(|parser| parser.other_attribute(implied)))
        }
    }

    fn other_attribute(&mut self, implied: Option<Type>) -> Parsed<Attr> {
        let start = self.at;
        match self.peek() {
            b'[' => {
                let mut elements = SmallVec::new();
                self.list(b"[]", |parser| parser.attribute().map(|element| elements.push(element)))?;
                Ok(self.ir.make_attr(AttrData::Array(elements)))
            }
            b'{' => self.dictionary(),
            b'"' => {
                let bytes = self.string_bytes()?;
                if implied.is_none() && self.peek() == b':' {
                    let text = self.text[start..self.at].trim_end().into();
                    let ty = self.colon_type()?;
                    return Ok(self.ir.make_attr(AttrData::Opaque(text, Some(ty))));
                }
                Ok(self.ir.string_attr(bytes))
            }
            b'@' => self.symbol_reference(),
            b'#' => self.dialect_attribute(),
            _ if self.eat_word("dense") => self.dense(start, implied),
            _ if self.eat_word("true") => Ok(Attr::TRUE),
            _ if self.eat_word("false") => Ok(Attr::FALSE),
            _ if self.eat_word("unit") => Ok(Attr::UNIT),
            _ if self.eat_word("array") => self.dense_array(),
            _ if self.eat_word("loc") => self.parenthesized_location(),
            _ if self.is_at_type() => self.ty().map(|ty| self.ir.type_attr(ty)),
            _ if self.eat_word("distinct") => self.opaque_attribute(start, self.balanced_end(self.at)?),
            _ if self.eat_word("affine_map") => self.affine_map(),
            _ if self.eat_word("affine_set") => self.affine_set(),
            _ if self.eat_word("strided") => self.strided(),
            _ if self.eat_word("dense_resource") => self.dense_resource(implied),
            _ if self.eat_word("sparse") => self.opaque_attribute(start, self.at),
            _ => Err(self.expected("attribute value")),
        }
    }

    /// Keeps the text from `start` to the end of the brackets that open at `open`.
    pub(super) fn opaque_attribute(&mut self, start: usize, open: usize) -> Parsed<Attr> {
        if self.byte(open) != b'<' {
            return Err(self.error_at(open, "expected '<'"));
        }
        self.opaque_attribute_to(start, self.balanced_end(open)?)
    }

    fn opaque_attribute_to(&mut self, start: usize, end: usize) -> Parsed<Attr> {
        let text = self.opaque_text(start, end)?;
        let ty = if self.eat(b':') { Some(self.ty()?) } else { None };
        Ok(self.ir.make_attr(AttrData::Opaque(text, ty)))
    }

    fn dialect_attribute(&mut self) -> Parsed<Attr> {
        let start = self.at;
        let (name, end) = self.dialect_symbol()?;
        if !name.contains('.') && end == start + 1 + name.len() {
            return self.attr_alias(self.aliases.attr(name, start), name, start);
        }
        let (dialect, mnemonic) = name.split_once('.').unwrap_or((name, ""));
        let known = match self.ir.dialect(dialect).and_then(|dialect| dialect.parse_attr) {
            Some(parse) => self.outside_custom_op(|parser| parse(parser, mnemonic))?,
            None => None,
        };
        known.map_or_else(|| self.opaque_attribute_to(start, end), Ok)
    }

    fn symbol_reference(&mut self) -> Parsed<Attr> {
        let first = self.symbol()?;
        if !self.rest().starts_with(b"::") {
            return Ok(self.ir.symbol_attr(first));
        }
        let mut path = vec![first];
        while self.rest().starts_with(b"::") {
            self.advance(2);
            path.push(self.symbol()?);
        }
        Ok(self.ir.make_attr(AttrData::NestedSymbol(path.into())))
    }

    pub fn dictionary(&mut self) -> Parsed<Attr> {
        let mut entries = SmallVec::new();
        self.entries(&mut entries)?;
        Ok(self.ir.dictionary_attr(&entries))
    }

    /// Adds `{name = value, flag}` to `entries`.
    pub(super) fn entries(&mut self, entries: &mut SmallVec<[NamedAttr; 3]>) -> Parsed {
        const SEARCHED_IN_PLACE: usize = 16;
        let mut later_names = HashSet::default();
        self.expect_in(b'{', "in attribute dictionary")?;
        if self.eat(b'}') {
            return Ok(());
        }
        self.separated(|parser| {
            let start = parser.at;
            let name = parser.optional_name()?.ok_or_else(|| parser.expected("attribute name"))?;
            if entries.iter().take(SEARCHED_IN_PLACE).any(|entry| entry.0 == name)
                || entries.len() >= SEARCHED_IN_PLACE && !later_names.insert(name)
            {
                return Err(parser.error_at(
                    start,
                    format!("duplicate key '{}' in dictionary attribute", parser.ir.text(name)),
                ));
            }
            entries.push((name, if parser.eat(b'=') { parser.attribute()? } else { Attr::UNIT }));
            Ok(())
        })?;
        self.expect_in(b'}', "in attribute dictionary")
    }

    /// An op's `{...}`, if it has one.
    #[inline]
    pub fn optional_attributes(&mut self, state: &mut OpState) -> Parsed {
        if self.peek() == b'{' { self.entries(&mut state.attributes) } else { Ok(()) }
    }

    /// An op's `attributes {...}`, if it has one.
    pub fn optional_keyword_attributes(&mut self, state: &mut OpState) -> Parsed {
        if self.eat_word("attributes") { self.entries(&mut state.attributes) } else { Ok(()) }
    }

    /// `<Name>` or `<Name|Name>`.
    pub fn bracketed_enum(&mut self, enumeration: Enum) -> Parsed<u32> {
        self.expect(b'<')?;
        let mut value = 0;
        loop {
            let start = self.at;
            let word = self.optional_word();
            value |= word.and_then(|word| enumeration.0.value_of(word)).ok_or_else(|| {
                let (title, attribute) = enumeration.0.titles();
                let names = enumeration.0.names();
                let hint = suggest::did_you_mean(word.unwrap_or_default(), names.iter().copied());
                let choices = format!("expected {title} to be one of: {}{hint}", names.join(", "));
                let context =
                    format!("failed to parse {attribute} parameter 'value' which is to be a `{title}`");
                self.op_error(start, choices).and(self.op_error(self.at, context))
            })?;
            if !(enumeration.0.is_mask() && self.eat(b'|')) {
                return self.expect(b'>').map(|()| value);
            }
        }
    }
}
