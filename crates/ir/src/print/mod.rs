//! Writes MLIR text, as `mlir-opt` does.
//!
//! Values are named in one pass up front. After that the printer only reads, so the functions of a
//! module are printed side by side.

mod affine;
mod attributes;
mod locations;
mod names;
mod operations;
mod templates;
mod types;

use std::fmt::{self, Write};
use std::ops::Range;

use crate::{Attr, Ir, Op, Type};

#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    pub is_generic: bool,
    /// Whether affine maps and sets are printed in place, not as aliases.
    pub is_local: bool,
    pub locations: Locations<'a>,
}

/// Which locations to print.
#[derive(Clone, Copy, Debug, Default)]
pub enum Locations<'a> {
    #[default]
    None,
    /// Only those that were given as attributes.
    Explicit,
    /// All, with the parsed file's name and text for those that are only offsets.
    All { file: &'a str, text: &'a str, uses_aliases: bool },
}

/// What all printers of one text read.
#[derive(Default)]
struct Shared<'a> {
    is_generic: bool,
    affine: affine::Aliases,
    names: names::Names,
    locations: locations::Table<'a>,
}

pub struct Printer<'a> {
    pub ir: &'a Ir,
    shared: &'a Shared<'a>,
    out: String,
    /// The text before `out`.
    pieces: Vec<String>,
    indent: usize,
    default_dialect: &'static str,
    /// The named types whose bodies are being printed, outermost first.
    pub open_types: Vec<Type>,
    spellings: Spellings,
}

/// The text of the types and attributes printed before, by handle.
#[derive(Default)]
struct Spellings {
    text: String,
    types: Vec<Range<u32>>,
    attrs: Vec<Range<u32>>,
}

/// The text of `op`, in pieces to be written one after another.
pub fn print(ir: &Ir, op: Op, options: Options<'_>) -> Vec<String> {
    let shared = Shared {
        is_generic: options.is_generic,
        affine: if options.is_local { affine::Aliases::default() } else { affine::Aliases::new(ir) },
        names: names::Names::new(ir, op, options.is_generic),
        locations: locations::Table::new(ir, op, options.locations),
    };
    let mut printer = Printer::new(ir, &shared);
    printer.affine_aliases();
    printer.location_aliases(true);
    printer.operation(op);
    printer.text("\n");
    printer.location_aliases(false);
    printer.pieces.push(printer.out);
    printer.pieces
}

impl<'a> Printer<'a> {
    fn new(ir: &'a Ir, shared: &'a Shared<'a>) -> Self {
        Self {
            ir,
            shared,
            out: String::new(),
            pieces: Vec::new(),
            indent: 0,
            default_dialect: "builtin",
            open_types: Vec::new(),
            spellings: Spellings::default(),
        }
    }

    #[inline]
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.out.push_str(text);
        self
    }

    #[inline]
    pub fn integer(&mut self, value: impl itoa::Integer) -> &mut Self {
        self.text(itoa::Buffer::new().format(value))
    }

    pub fn display(&mut self, value: impl fmt::Display) -> &mut Self {
        // Writing to a string cannot fail.
        let _ = write!(self.out, "{value}");
        self
    }

    /// Prints items with commas between them.
    #[inline]
    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut each: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.text(", ");
            }
            each(self, item);
        }
        self
    }

    /// Starts a line, `extra` levels deeper than the current op.
    pub fn newline(&mut self, extra: usize) -> &mut Self {
        const SPACES: &str = "\n                                ";
        let width = 2 * (self.indent + extra);
        self.text(&SPACES[..SPACES.len().min(1 + width)]);
        self.out.extend(std::iter::repeat_n(' ', (1 + width).saturating_sub(SPACES.len())));
        self
    }

    /// Copies an earlier spelling, or prints one and keeps it.
    #[inline]
    fn remembering(
        &mut self,
        table: fn(&mut Spellings) -> &mut Vec<Range<u32>>,
        index: usize,
        print: impl FnOnce(&mut Self),
    ) -> &mut Self {
        const LONGEST_KEPT: usize = 4096;
        // Inside a named type, the spelling depends on which names are open.
        if !self.open_types.is_empty() {
            print(self);
        } else if let Some(known) =
            table(&mut self.spellings).get(index).filter(|known| !known.is_empty()).cloned()
        {
            self.out.push_str(&self.spellings.text[known.start as usize..known.end as usize]);
        } else {
            let start = self.out.len();
            print(self);
            if self.out.len() - start <= LONGEST_KEPT && self.spellings.text.len() < u32::MAX as usize / 2 {
                let kept_at = self.spellings.text.len() as u32;
                self.spellings.text.push_str(&self.out[start..]);
                let range = kept_at..self.spellings.text.len() as u32;
                let table = table(&mut self.spellings);
                table.resize(table.len().max(index + 1), 0..0);
                table[index] = range;
            }
        }
        self
    }
}

impl Ir {
    /// A type's text, for a message.
    pub fn show(&self, ty: Type) -> String {
        std::mem::take(&mut Printer::new(self, &Shared::default()).ty(ty).out)
    }

    /// An attribute's text, for a message.
    pub fn show_attr(&self, attr: Attr) -> String {
        std::mem::take(&mut Printer::new(self, &Shared::default()).attribute(attr).out)
    }
}
