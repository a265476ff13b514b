//! Types.

use smallvec::SmallVec;
use spiracle_support::limits;

use super::{Parsed, Parser};
use crate::{AffineMap, Attr, AttrData, DYNAMIC, FloatKind, Signedness, Type, TypeData};

const MAX_INTEGER_WIDTH: u32 = (1 << 24) - 1;

impl<'a> Parser<'a> {
    #[inline]
    pub fn ty(&mut self) -> Parsed<Type> {
        let (ty, length) = match self.rest() {
            [b'i', b'3', b'2', b' ' | b'\n' | b',' | b')' | b']', ..] => (Type::I32, 3),
            [b'f', b'3', b'2', b' ' | b'\n' | b',' | b')' | b']', ..] => (Type::F32, 3),
            [b'!' | b'v' | b'm', ..] if self.mentions.is_none() => return self.remembered_type(),
            _ => return self.unremembered_type(),
        };
        self.advance(length);
        Ok(ty)
    }

    /// Looks a type's text up before parsing it.
    fn remembered_type(&mut self) -> Parsed<Type> {
        let text = self.rest();
        let text = &text[..bracketed_length(text)];
        if let Some(&(ty, levels)) = self.known_types.get(text)
            && self.depth + levels <= limits::NESTING
        {
            self.deepest = self.deepest.max(self.depth + levels);
            self.advance(text.len());
            return Ok(ty);
        }
        let start = self.at;
        let payments = self.payments;
        let (ty, levels) = self.measuring_depth(Self::unremembered_type)?;
        let end = std::mem::replace(&mut self.at, start);
        self.advance(text.len());
        // The guess at the type's extent ignores strings and arrows, so it may have been wrong.
        if std::mem::replace(&mut self.at, end) == end && self.payments == payments {
            self.known_types.insert(text, (ty, levels));
        }
        Ok(ty)
    }

    fn unremembered_type(&mut self) -> Parsed<Type> {
        self.outermost(|parser| parser.nested(Self::new_type))
    }

    /// One or more types with commas between them.
    pub fn types(&mut self) -> Parsed<SmallVec<[Type; 4]>> {
        let mut types = SmallVec::new();
        self.separated(|parser| parser.ty().map(|ty| types.push(ty)))?;
        Ok(types)
    }

    pub fn colon_type(&mut self) -> Parsed<Type> {
        self.expect(b':')?;
        self.ty()
    }

    /// `(inputs) -> results`.
    pub fn function_type(&mut self) -> Parsed<(Vec<Type>, Vec<Type>)> {
        let inputs = self.list(b"()", Self::ty)?;
        if !self.eat_arrow() {
            return Err(self.expected("'->' in function type"));
        }
        Ok((inputs, if self.peek() == b'(' { self.list(b"()", Self::ty)? } else { vec![self.ty()?] }))
    }

    pub fn is_at_type(&self) -> bool {
        let word = self.peek_word();
        matches!(self.peek(), b'!' | b'(')
            || matches!(word, "vector" | "tensor" | "memref" | "complex" | "tuple")
            || scalar(word).is_some()
    }

    fn new_type(&mut self) -> Parsed<Type> {
        let start = self.at;
        if !self.is_at_type() {
            return Err(self.expected("non-function type"));
        }
        let data = match self.optional_word() {
            None if self.peek() == b'!' => return self.dialect_type(),
            None => {
                let (inputs, results) = self.function_type()?;
                TypeData::Function { inputs: inputs.into(), results: results.into() }
            }
            Some("tuple") => TypeData::Tuple(self.list(b"<>", Self::ty)?.into()),
            Some(word) => match scalar(word) {
                Some(TypeData::Int { width, .. }) if width > MAX_INTEGER_WIDTH => {
                    return Err(self.error_at(
                        start,
                        format!("integer bitwidth is limited to {MAX_INTEGER_WIDTH} bits"),
                    ));
                }
                Some(data) => data,
                None => {
                    self.expect_in(b'<', format_args!("in {word} type"))?;
                    let data = self.container(word)?;
                    self.expect_in(b'>', format_args!("in {word} type"))?;
                    data
                }
            },
        };
        Ok(self.ir.make_type(data))
    }

    fn container(&mut self, keyword: &str) -> Parsed<TypeData> {
        match keyword {
            "complex" => return self.ty().map(TypeData::Complex),
            "vector" => return self.vector(),
            _ => {}
        }
        let shape = if self.eat(b'*') {
            self.dimension_separator().map(|()| None)?
        } else {
            Some(self.dimensions(true)?.into())
        };
        let element = self.ty()?;
        let mut attributes = Vec::new();
        while attributes.len() <= usize::from(keyword == "memref") && self.eat(b',') {
            attributes.push(self.attribute()?);
        }
        Ok(match keyword {
            "memref" => return self.memref(shape, element, attributes),
            _ => TypeData::Tensor { shape, element, encoding: attributes.pop() },
        })
    }

    /// The identity layout and the memory space 0 are left out, so that equal types are one.
    fn memref(
        &self,
        shape: Option<Box<[i64]>>,
        element: Type,
        mut attributes: Vec<Attr>,
    ) -> Parsed<TypeData> {
        let ir = &*self.ir;
        let rank = match attributes.first().map(|&first| ir.attr_data(first)) {
            Some(AttrData::AffineMap(map)) => Some(map.dims as usize),
            Some(AttrData::Strided(strided)) => Some(strided.strides.len()),
            _ => None,
        };
        if attributes.len() == 2 && (rank.is_none() || ir.is_layout(attributes[1])) {
            return Err(self.error("expected memory space to be last in memref type"));
        } else if rank.is_some() && rank != shape.as_ref().map(|shape| shape.len()) {
            return Err(self.error("memref layout mismatch between rank and the dimensions of the layout"));
        }
        attributes.retain(|&attr| {
            ir.int_value(attr) != Some(0) && !ir.as_affine_map(attr).is_some_and(AffineMap::is_identity)
        });
        Ok(TypeData::MemRef { shape, element, attributes: attributes.into() })
    }

    fn vector(&mut self) -> Parsed<TypeData> {
        let start = self.at;
        let mut shape = self.dimensions(false)?;
        let mut scalable = 0;
        while shape.len() < u64::BITS as usize && self.eat(b'[') {
            scalable |= 1 << shape.len();
            shape.push(self.integer()?);
            self.expect_in(b']', "after a scalable dimension")?;
            self.dimension_separator()?;
            shape.extend(self.dimensions(false)?);
        }
        if shape.iter().any(|&extent| extent <= 0) {
            return Err(self.error_at(start, "vector types must have positive constant sizes"));
        }
        let start = self.at;
        let element = self.ty()?;
        if self.ir.bit_width(element).is_none()
            && !matches!(self.ir.type_data(element), TypeData::Dialect(_) | TypeData::Opaque(_))
        {
            return Err(self.error_at(start, "vector elements must be int/index/float type"));
        }
        Ok(TypeData::Vector { shape: shape.into(), scalable, element })
    }

    /// Any number of extents, each followed by `x`.
    pub fn dimensions(&mut self, allows_dynamic: bool) -> Parsed<Vec<i64>> {
        let mut extents = Vec::new();
        loop {
            extents.push(match self.peek() {
                b'?' if !allows_dynamic => return Err(self.error("expected static shape")),
                b'?' if self.eat(b'?') => DYNAMIC,
                b'0'..=b'9' => self
                    .decimal()
                    .and_then(|extent| extent.try_into().ok())
                    .ok_or_else(|| self.error("invalid dimension"))?,
                _ => return Ok(extents),
            });
            self.dimension_separator()?;
        }
    }

    fn dimension_separator(&mut self) -> Parsed {
        self.expect_in(b'x', "in dimension list")
    }

    fn dialect_type(&mut self) -> Parsed<Type> {
        let start = self.at;
        let (name, end) = self.dialect_symbol()?;
        if !name.contains('.') && end == start + 1 + name.len() {
            return self.type_alias(name, start);
        }
        let known = name
            .split_once('.')
            .and_then(|(dialect, mnemonic)| Some((self.ir.dialect(dialect)?.parse_type?, mnemonic)));
        if let Some((parse, mnemonic)) = known
            && let Some(ty) = self.outside_custom_op(|parser| parse(parser, mnemonic))?
        {
            return Ok(ty);
        }
        let text = self.opaque_text(start, end)?;
        Ok(self.ir.make_type(TypeData::Opaque(text)))
    }

    /// Moves past `!name` or `#name`. Returns the name, and where its `<...>` ends if it has one.
    pub(super) fn dialect_symbol(&mut self) -> Parsed<(&'a str, usize)> {
        let name = self.peek_sigil_name()?;
        let after_name = self.at + 1 + name.len();
        let end = if self.byte(after_name) == b'<' { self.balanced_end(after_name)? } else { after_name };
        self.advance(1 + name.len());
        Ok((name, end))
    }

    /// The errors of a dialect's type or attribute do not name the op that holds it.
    pub(super) fn outside_custom_op<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let op = self.custom_op.take();
        let parsed = parse(self);
        self.custom_op = op;
        parsed
    }
}

fn scalar(word: &str) -> Option<TypeData> {
    let prefixes = [("i", Signedness::Signless), ("si", Signedness::Signed), ("ui", Signedness::Unsigned)];
    let int = |(prefix, signedness)| {
        Some(TypeData::Int { width: word.strip_prefix(prefix)?.parse().ok()?, signedness })
    };
    match word {
        "index" => Some(TypeData::Index),
        "none" => Some(TypeData::None),
        _ => prefixes.into_iter().find_map(int).or_else(|| FloatKind::from_name(word).map(TypeData::Float)),
    }
}

/// The length of a name and the angle brackets that follow it.
#[inline]
fn bracketed_length(text: &[u8]) -> usize {
    let name = 1 + text[1..].iter().take_while(|byte| !matches!(byte, b'<' | 0..=b' ' | b',' | b')')).count();
    if text.get(name) != Some(&b'<') {
        return name;
    }
    let mut depth = 0;
    for (at, &byte) in text.iter().enumerate().skip(name) {
        depth += i32::from(byte == b'<') - i32::from(byte == b'>');
        if depth == 0 || byte == b'\n' {
            return at + 1;
        }
    }
    text.len()
}
