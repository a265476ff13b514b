//! Constants with many elements: `dense<...>` and `array<...>`.

use smallvec::SmallVec;
use spiracle_support::limits;

use super::numbers::Literal;
use super::{Parsed, Parser};
use crate::resources::split_elements;
use crate::{Attr, AttrData, Type};

impl Parser<'_> {
    /// What follows `array`: `<i32: 1, 2>`.
    pub(super) fn dense_array(&mut self) -> Parsed<Attr> {
        self.expect_in(b'<', "after 'array'")?;
        let start = self.at;
        let element = self.ty()?;
        if self.ir.bit_width(element).is_none() {
            return Err(self.error_at(
                start,
                format!("expected integer or float type, got: '{}'", self.ir.show(element)),
            ));
        }
        let mut elements = Vec::new();
        if self.eat(b':') {
            self.separated(|parser| {
                parser
                    .element()
                    .and_then(|literal| parser.bits(literal, element))
                    .map(|bits| elements.push(bits))
            })?;
        }
        self.expect_in(b'>', "to close an array attribute")?;
        Ok(self.ir.make_attr(AttrData::DenseArray { element, elements: elements.into() }))
    }

    /// What follows the `dense` at `start`: `<[1, 2]> : vector<2xi32>`.
    pub(super) fn dense(&mut self, start: usize, implied: Option<Type>) -> Parsed<Attr> {
        let open = self.at;
        self.expect_in(b'<', "after 'dense'")?;
        let mut literals = SmallVec::new();
        let mut shape = None;
        let mut raw = None;
        match self.peek() {
            b'>' => {}
            b'"' if self.rest().starts_with(b"\"0x") => raw = Some(self.hexadecimal_string()?),
            b'[' if !matches!(self.rest().iter().find(|byte| !b"[ ".contains(byte)), Some(b'"' | b'(')) => {
                shape = Some(self.rows(&mut literals)?);
            }
            // Strings and complex numbers have no meaning in SPIR-V.
            b'"' | b'(' | b'[' => return self.opaque_attribute(start, open),
            _ => literals.push(self.element()?),
        }
        self.expect(b'>')?;
        let ty = self.shaped_type(implied)?;
        let refuse = |message: String| Err(self.error_at(start, message));
        let Some((type_shape, element)) = self.ir.as_shaped(ty) else {
            return refuse("elements literal must be a shaped type".into());
        };
        let Some(count) = self.ir.element_count(ty) else {
            return refuse("elements literal type must have static shape".into());
        };
        if count > limits::CONSTANT_ELEMENTS {
            return refuse(format!(
                "a constant may have at most {} elements, but this has {count}",
                limits::CONSTANT_ELEMENTS
            ));
        }
        let elements: SmallVec<[u64; 16]> = match (raw, shape) {
            (Some(bytes), _) => {
                match self.ir.bit_width(element).and_then(|width| unpack(&bytes, width, count as usize)) {
                    Some(elements) => elements.into(),
                    None => {
                        return refuse(format!(
                            "elements hex data size is invalid for provided type: '{}'",
                            self.ir.show(ty)
                        ));
                    }
                }
            }
            (_, Some(shape)) if shape[..] != *type_shape => {
                return refuse(format!(
                    "inferred shape of elements literal ({shape:?}) does not match type ({type_shape:?})"
                ));
            }
            _ if literals.is_empty() && count > 0 => {
                return refuse(format!(
                    "parsed zero elements, but type ('{}') expected at least 1",
                    self.ir.show(ty)
                ));
            }
            _ => literals.iter().map(|&literal| self.bits(literal, element)).collect::<Parsed<_>>()?,
        };
        Ok(self.ir.dense_attr(ty, &elements))
    }

    /// The type of a constant with elements, unless it is implied.
    pub(super) fn shaped_type(&mut self, implied: Option<Type>) -> Parsed<Type> {
        implied.filter(|&ty| self.ir.as_shaped(ty).is_some()).map_or_else(|| self.colon_type(), Ok)
    }

    /// Reads nested lists into `literals`, and returns their shape.
    fn rows(&mut self, literals: &mut SmallVec<[Literal; 4]>) -> Parsed<SmallVec<[i64; 4]>> {
        let mut inner = None;
        let rows = self.list(b"[]", |parser| {
            let start = parser.at;
            let shape = if parser.peek() == b'[' {
                parser.nested(|parser| parser.rows(literals))?
            } else {
                literals.push(parser.element()?);
                SmallVec::new()
            };
            if *inner.get_or_insert_with(|| shape.clone()) != shape {
                return Err(parser.error_at(
                    start,
                    "tensor literal is invalid; ranks are not consistent between elements",
                ));
            }
            Ok(())
        })?;
        let mut shape = inner.unwrap_or_default();
        shape.insert(0, rows.len() as i64);
        Ok(shape)
    }

    pub(super) fn hexadecimal_string(&mut self) -> Parsed<Vec<u8>> {
        let start = self.at;
        let text = self.string()?;
        let digit = |byte: u8| char::from(byte).to_digit(16);
        let byte = |pair: &[u8]| Some((digit(pair[0])? << 4 | digit(*pair.get(1)?)?) as u8);
        let digits = text.strip_prefix("0x");
        let bytes = digits.and_then(|digits| digits.as_bytes().chunks(2).map(byte).collect::<Option<_>>());
        bytes.ok_or_else(|| self.error_at(start, "expected string containing hex digits starting with `0x`"))
    }
}

/// Splits little-endian bytes into `count` elements, or into one that fills the shape.
fn unpack(bytes: &[u8], width: u32, count: usize) -> Option<Vec<u64>> {
    if width == 1 && bytes.len() == count.div_ceil(8) {
        return Some((0..count).map(|index| u64::from(bytes[index / 8] >> (index % 8) & 1)).collect());
    }
    split_elements(bytes, width).filter(|elements| elements.len() == 1 || elements.len() == count)
}
