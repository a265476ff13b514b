//! Numbers. A literal is read first, and gets its bits once its type is known.

use spiracle_support::{Diagnostic, Span};

use super::{Parsed, Parser};
use crate::{Attr, FloatKind, Signedness, Type, TypeData, truncate};

/// A number as written. Its bits depend on a type that may come later.
#[derive(Clone, Copy)]
pub(super) struct Literal {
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

    pub(super) fn bits(&self, literal: Literal, ty: Type) -> Parsed<u64> {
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

    /// A number, `true` or `false`.
    pub(super) fn element(&mut self) -> Parsed<Literal> {
        let start = self.at;
        match self.peek() {
            _ if self.is_at_number() => self.literal(),
            first if self.eat_word("true") || self.eat_word("false") => {
                Ok(Literal { start, is_negative: false, magnitude: Magnitude::Bool(first == b't') })
            }
            _ => Err(self.error("expected element literal of primitive type")),
        }
    }
}
