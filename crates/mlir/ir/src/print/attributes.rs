//! Attributes.

use super::locations::Nested;
use super::{Part, Printer};
use crate::parse::is_word;
use crate::{Attr, AttrData, Enum, Name, NamedAttr, Op, Signedness, Type, TypeData, sign_extend};

/// Dense constants with more elements than this are printed as one hexadecimal string.
const MOST_LISTED_ELEMENTS: usize = 100;

impl Printer<'_> {
    #[inline]
    pub fn attribute(&mut self, attr: Attr) -> &mut Self {
        self.part(Part::Attr(attr))
    }

    /// A number or a dense constant without its type, and anything else as usual.
    pub fn untyped_attribute(&mut self, attr: Attr) -> &mut Self {
        match *self.ir.attr_data(attr) {
            AttrData::Int { ty, bits } | AttrData::Float { ty, bits } => self.scalar(ty, bits),
            AttrData::Dense { ty, ref elements } => self.text("dense<").dense(ty, elements).text(">"),
            AttrData::Resource { name, .. } => self.text("dense_resource<").name(name).text(">"),
            _ => self.attribute(attr),
        }
    }

    /// In a list, a number leaves out the type that the parser would assume.
    pub(super) fn element_attribute(&mut self, attr: Attr) -> &mut Self {
        match *self.ir.attr_data(attr) {
            AttrData::Int { ty: Type::I64, .. } => self.untyped_attribute(attr),
            AttrData::Float { ty: Type::F64, bits } if crate::FloatKind::F64.spell(bits).contains('.') => {
                self.untyped_attribute(attr)
            }
            _ => self.attribute(attr),
        }
    }

    pub(super) fn new_attribute(&mut self, attr: Attr) {
        let ir = self.ir;
        match ir.attr_data(attr) {
            AttrData::Unit => self.text("unit"),
            &AttrData::Int { ty: Type::I1, bits } => self.scalar(Type::I1, bits),
            &(AttrData::Int { ty, bits } | AttrData::Float { ty, bits }) => {
                self.scalar(ty, bits).text(" : ").ty(ty)
            }
            AttrData::String(name) => self.string(ir.text(*name)),
            AttrData::Bytes(bytes) => self.string(bytes),
            AttrData::Type(ty) => self.ty(*ty),
            AttrData::Array(elements) => {
                self.text("[").list(elements.iter().copied(), Self::element_attribute).text("]")
            }
            AttrData::Dictionary(entries) => self.dictionary(entries.iter().copied()),
            AttrData::Symbol(name) => self.symbol(*name),
            AttrData::NestedSymbol(path) => {
                path[1..].iter().fold(self.symbol(path[0]), |printer, &name| printer.text("::").symbol(name))
            }
            AttrData::Dense { ty, .. } | AttrData::Resource { ty, .. } => {
                self.untyped_attribute(attr).text(" : ").ty(*ty)
            }
            AttrData::DenseArray { element, elements } => {
                self.text("array<").ty(*element).text(if elements.is_empty() { "" } else { ": " });
                self.list(elements, |printer, &bits| printer.scalar(*element, bits)).text(">")
            }
            AttrData::AffineMap(map) => self.text("affine_map<").bare_affine_map(map).text(">"),
            AttrData::AffineSet(set) => self.affine_set(set),
            AttrData::Strided(strided) => self.strided(strided),
            &AttrData::Enum(enumeration, value) => self
                .text("#")
                .text(enumeration.0.mnemonic())
                .text("<")
                .enumerant(enumeration, value)
                .text(">"),
            AttrData::Location(data) => self.text("loc(").location_data(data, Nested::InPlace).text(")"),
            AttrData::Opaque(text, None) => self.text(text),
            AttrData::Opaque(text, Some(ty)) => self.text(text).text(" : ").ty(*ty),
            AttrData::Dialect(data) => {
                data.print(self);
                self
            }
        };
    }

    pub fn enumerant(&mut self, enumeration: Enum, value: impl Into<u32>) -> &mut Self {
        self.text(&enumeration.spell(value.into()))
    }

    fn scalar(&mut self, ty: Type, bits: u64) -> &mut Self {
        match *self.ir.type_data(ty) {
            _ if ty == Type::I1 => self.text(if bits == 0 { "false" } else { "true" }),
            TypeData::Float(kind) => self.text(&kind.spell(bits)),
            TypeData::Int { signedness: Signedness::Unsigned, .. } => self.integer(bits),
            TypeData::Int { width, .. } => self.integer(sign_extend(bits, width)),
            _ => self.integer(bits as i64),
        }
    }

    fn dense(&mut self, ty: Type, elements: &[u64]) -> &mut Self {
        let (shape, element) = self.ir.as_shaped(ty).unwrap_or((&[], ty));
        let width = self.ir.bit_width(element).unwrap_or(64);
        match *elements {
            [] => self,
            [splat] => self.scalar(element, splat),
            _ if elements.len() > MOST_LISTED_ELEMENTS && (2..=64).contains(&width) => {
                self.text("\"0x");
                for byte in elements
                    .iter()
                    .flat_map(|bits| bits.to_le_bytes().into_iter().take(width.div_ceil(8) as usize))
                {
                    self.hexadecimal(byte);
                }
                self.text("\"")
            }
            _ => {
                // A row of each rank opens and closes at the multiples of its size.
                let sizes: Vec<usize> = shape
                    .iter()
                    .rev()
                    .scan(1, |size, &extent| {
                        *size *= extent as usize;
                        Some(*size)
                    })
                    .collect();
                let boundaries =
                    |index: usize| sizes.iter().filter(|&&size| index.is_multiple_of(size)).count();
                self.list(elements.iter().enumerate(), |printer, (index, &bits)| {
                    printer
                        .text(&"[".repeat(boundaries(index)))
                        .scalar(element, bits)
                        .text(&"]".repeat(boundaries(index + 1)))
                })
            }
        }
    }

    pub(super) fn hexadecimal(&mut self, byte: u8) {
        self.out.extend([byte >> 4, byte & 15].map(|digit| b"0123456789ABCDEF"[usize::from(digit)]));
    }

    pub fn string(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        self.out.push(b'"');
        for &byte in bytes.as_ref() {
            match byte {
                b'\\' => _ = self.text("\\\\"),
                b' '..=b'~' if byte != b'"' => self.out.push(byte),
                _ => self.text("\\").hexadecimal(byte),
            }
        }
        self.text("\"")
    }

    /// A bare word if possible, else a string.
    pub fn name(&mut self, name: Name) -> &mut Self {
        let text = self.ir.text(name);
        if is_word(text) { self.text(text) } else { self.string(text) }
    }

    pub fn symbol(&mut self, name: Name) -> &mut Self {
        self.text("@").name(name)
    }

    pub(super) fn entry(&mut self, (name, value): NamedAttr) -> &mut Self {
        self.name(name);
        if value == Attr::UNIT { self } else { self.text(" = ").attribute(value) }
    }

    pub(super) fn dictionary(&mut self, entries: impl Iterator<Item = NamedAttr>) -> &mut Self {
        self.text("{").list(entries, Self::entry).text("}")
    }

    /// ` {...}` with the op's attributes, other than those `placed` elsewhere, if there are any.
    #[inline]
    pub fn other_attributes(&mut self, op: Op, placed: &[&str]) -> &mut Self {
        self.attributes_after(" ", op, placed)
    }

    /// Like [`Self::other_attributes`], as ` attributes {...}`.
    pub fn keyword_attributes(&mut self, op: Op, placed: &[&str]) -> &mut Self {
        self.attributes_after(" attributes ", op, placed)
    }

    #[inline]
    fn attributes_after(&mut self, prefix: &str, op: Op, placed: &[&str]) -> &mut Self {
        match self.ir.dictionary(op) {
            Attr::EMPTY_DICTIONARY => self,
            dictionary => self.entries_after(prefix, dictionary, placed),
        }
    }

    fn entries_after(&mut self, prefix: &str, dictionary: Attr, placed: &[&str]) -> &mut Self {
        let ir = self.ir;
        let mut others = ir
            .entries(dictionary)
            .iter()
            .copied()
            .filter(|entry| !placed.contains(&ir.text(entry.0)))
            .peekable();
        if others.peek().is_some() { self.text(prefix).dictionary(others) } else { self }
    }
}
