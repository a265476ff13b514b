//! Numbers, and the dense constants made of them.

use smallvec::SmallVec;
use spiracle_support::{Diagnostic, Span, limits};

use super::{Parsed, Parser};
use crate::resources::split_elements;
use crate::{Attr, AttrData, FloatKind, Signedness, Type, TypeData, truncate};

/// A number as written. Its bits depend on a type that may come later.
#[derive(Clone, Copy)]
struct Literal {
    start: usize,
    is_negative: bool,
    magnitude: Magnitude,
}

#[derive(Clone, Copy)]
enum Magnitude {
    Decimal(u64),
    Hexadecimal(u64),
    Float(f64),
    Bool(bool),
}

impl Parser<'_> {
    pub fn is_at_number(&self) -> bool {
        self.peek().is_ascii_digit() || self.peek() == b'-' && self.byte(self.at + 1) != b'>'
    }

    fn digits_from(&self, start: usize) -> usize {
        start + self.text.as_bytes()[start..].iter().take_while(|byte| byte.is_ascii_digit()).count()
    }

    /// Decimal digits alone, as in `4xf32`.
    pub(super) fn decimal(&mut self) -> Option<u64> {
        let end = self.digits_from(self.at);
        let value = self.text[self.at..end].parse().ok()?;
        self.advance(end - self.at);
        Some(value)
    }

    fn literal(&mut self) -> Parsed<Literal> {
        let start = self.at;
        let is_negative = self.eat(b'-');
        let too_large = |_| self.error_at(start, "integer constant out of range for attribute");
        let mut end = self.digits_from(self.at);
        let magnitude = if end == self.at {
            return Err(self.expected("constant integer or floating point value"));
        } else if self.rest().starts_with(b"0x") && self.byte(end + 1).is_ascii_hexdigit() {
            end += 1 + self.rest()[2..].iter().take_while(|byte| byte.is_ascii_hexdigit()).count();
            Magnitude::Hexadecimal(u64::from_str_radix(&self.text[self.at + 2..end], 16).map_err(too_large)?)
        } else if self.byte(end) == b'.' {
            end = self.digits_from(end + 1);
            let exponent = end + 1 + usize::from(matches!(self.byte(end + 1), b'+' | b'-'));
            if matches!(self.byte(end), b'e' | b'E') && self.byte(exponent).is_ascii_digit() {
                end = self.digits_from(exponent);
            }
            Magnitude::Float(
                self.text[self.at..end].parse().map_err(|_| self.error("invalid floating point literal"))?,
            )
        } else {
            Magnitude::Decimal(self.text[self.at..end].parse().map_err(too_large)?)
        };
        self.advance(end - self.at);
        Ok(Literal { start, is_negative, magnitude })
    }

    /// An integer with no type after it, which must fit in `T`.
    pub fn integer<T: TryFrom<i128>>(&mut self) -> Parsed<T> {
        let start = self.at;
        match self.is_at_number().then(|| self.literal()).transpose()? {
            Some(Literal {
                is_negative,
                magnitude: Magnitude::Decimal(value) | Magnitude::Hexadecimal(value),
                ..
            }) => {
                let value = if is_negative { -i128::from(value) } else { value.into() };
                value.try_into().map_err(|_| self.op_error(start, "integer value too large"))
            }
            _ => Err(self.op_error(start, "expected integer value")),
        }
    }

    /// A number of type `implied`, or else of the type that follows it.
    pub(super) fn number(&mut self, implied: Option<Type>) -> Parsed<Attr> {
        let literal = self.literal()?;
        let is_float = matches!(literal.magnitude, Magnitude::Float(_));
        let ty = match implied {
            Some(ty) => ty,
            None if self.eat(b':') => self.ty()?,
            None if is_float => Type::F64,
            None => Type::I64,
        };
        if is_float && self.ir.as_float(ty).is_none() {
            return Err(self.error("floating point value not valid for specified type"));
        }
        let bits = self.bits(literal, ty)?;
        Ok(self.ir.scalar_attr(ty, bits))
    }

    fn bits(&self, literal: Literal, ty: Type) -> Parsed<u64> {
        match *self.ir.type_data(ty) {
            TypeData::Float(kind) => self.float_bits(literal, kind),
            TypeData::Int { width, signedness } => self.int_bits(literal, width, signedness),
            TypeData::Index => self.int_bits(literal, 64, Signedness::Signed),
            _ => Err(self.error_at(literal.start, "integer literal not valid for specified type")),
        }
    }

    fn int_bits(&self, literal: Literal, width: u32, signedness: Signedness) -> Parsed<u64> {
        let refuse = |message| Err(self.error_at(literal.start, message));
        let magnitude = match literal.magnitude {
            Magnitude::Decimal(value) | Magnitude::Hexadecimal(value) => u128::from(value),
            Magnitude::Bool(value) if width == 1 => return Ok(value.into()),
            Magnitude::Bool(_) => return refuse("expected i1 type for 'true' or 'false' values"),
            Magnitude::Float(_) => return refuse("expected integer elements, but parsed floating-point"),
        };
        let values = 1u128 << width.min(64);
        let limit = match (literal.is_negative, signedness) {
            (true, Signedness::Unsigned) => {
                return refuse("negative integer literal not valid for unsigned integer type");
            }
            (true, _) => values / 2 + 1,
            (false, Signedness::Signed) => values / 2,
            (false, Signedness::Signless) if width > 64 => values / 2,
            (false, _) => values,
        };
        if magnitude >= limit {
            return refuse("integer constant out of range for attribute");
        }
        Ok(truncate(
            if literal.is_negative { (magnitude as u64).wrapping_neg() } else { magnitude as u64 },
            width,
        ))
    }

    fn float_bits(&self, literal: Literal, kind: FloatKind) -> Parsed<u64> {
        let place = Span::at(literal.start);
        let message = match literal.magnitude {
            Magnitude::Float(value) => match kind.bits_of(if literal.is_negative { -value } else { value }) {
                Some(bits) => return Ok(bits),
                None => &format!("decimal constants of type {} are not supported", kind.name()),
            },
            Magnitude::Hexadecimal(_) if literal.is_negative => {
                "hexadecimal float literal should not have a leading minus"
            }
            Magnitude::Hexadecimal(bits) if truncate(bits, kind.width()) == bits => return Ok(bits),
            Magnitude::Hexadecimal(_) => "hexadecimal float constant out of range for type",
            Magnitude::Bool(_) => "expected floating-point elements, but parsed integer",
            Magnitude::Decimal(_) => {
                let error =
                    Diagnostic::error(place, "unexpected decimal integer literal for a floating point value");
                return Err(error.with_note(place, "add a trailing dot to make the literal a float").into());
            }
        };
        Err(Diagnostic::error(place, message).into())
    }

    fn element(&mut self) -> Parsed<Literal> {
        let start = self.at;
        match self.peek() {
            _ if self.is_at_number() => self.literal(),
            first if self.eat_word("true") || self.eat_word("false") => {
                Ok(Literal { start, is_negative: false, magnitude: Magnitude::Bool(first == b't') })
            }
            _ => Err(self.error("expected element literal of primitive type")),
        }
    }

    /// What follows `array`: `<i32: 1, 2>`.
    pub(super) fn dense_array(&mut self) -> Parsed<Attr> {
        self.expect_in(b'<', "after 'array'")?;
        let (start, element) = (self.at, self.ty()?);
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
        let (mut literals, mut shape, mut raw) = (SmallVec::new(), None, None);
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
