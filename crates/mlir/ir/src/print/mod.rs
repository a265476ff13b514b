//! Writes MLIR text, as `mlir-opt` does.
//!
//! The printer only reads the IR, so the functions of a module are named and printed side by side, and
//! their text is handed on as soon as it is its turn.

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
    /// Whether values are named as each function is printed, not all at the start.
    names_by_function: bool,
    locations: locations::Table<'a>,
}

pub type Sink<'a> = &'a mut (dyn FnMut(&[u8]) + Send);

pub struct Printer<'a> {
    pub ir: &'a Ir,
    shared: &'a Shared<'a>,
    out: String,
    /// Takes the text before `out`. Only the outermost printer has one.
    sink: Option<Sink<'a>>,
    namer: names::Namer,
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

/// The text of `op`.
pub fn to_string(ir: &Ir, op: Op, options: Options<'_>) -> String {
    let mut text = String::new();
    print(ir, op, options, &mut |piece| text.push_str(&String::from_utf8_lossy(piece)));
    text
}

/// Hands the text of `op` to `sink`, in pieces that end between characters.
pub fn print(ir: &Ir, op: Op, options: Options<'_>, sink: Sink<'_>) {
    let shared = Shared {
        is_generic: options.is_generic,
        affine: if options.is_local { affine::Aliases::default() } else { affine::Aliases::new(ir) },
        names: names::Names::new(ir),
        names_by_function: !options.is_generic && names::are_all_in_functions(ir, op),
        locations: locations::Table::new(ir, op, options.locations),
    };
    let mut printer = Printer { sink: Some(sink), ..Printer::new(ir, &shared) };
    if !shared.names_by_function {
        printer.name_values(op);
    }
    printer.affine_aliases();
    printer.location_aliases(true);
    printer.operation(op);
    printer.text("\n");
    printer.location_aliases(false);
    printer.flush();
}

impl<'a> Printer<'a> {
    fn new(ir: &'a Ir, shared: &'a Shared<'a>) -> Self {
        Self {
            ir,
            shared,
            out: String::new(),
            sink: None,
            namer: names::Namer::default(),
            indent: 0,
            default_dialect: "builtin",
            open_types: Vec::new(),
            spellings: Spellings::default(),
        }
    }

    fn flush(&mut self) {
        if let Some(sink) = &mut self.sink {
            sink(self.out.as_bytes());
            self.out.clear();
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
