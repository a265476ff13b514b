//! Writes MLIR text, as `mlir-opt` does.
//!
//! The printer only reads the IR, so the functions of a module are named and printed side by side, and
//! their text is handed on as soon as it is its turn.

mod affine;
mod aliases;
mod attributes;
mod functions;
mod locations;
mod names;
mod operations;
mod regions;
mod resources;
mod templates;
mod texts;
mod types;

use std::fmt;
use std::io::Write;

use aliases::Part;
pub(crate) use aliases::{LONGEST_IN_PLACE, may_have_alias};
use cranelift_entity::EntityRef;
use locations::Side;
use texts::{Text, Texts};

use crate::{Attr, Ir, Op, Type};

/// How much of a type or attribute a message shows.
const LONGEST_SHOWN: usize = 1 << 12;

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
    aliases: aliases::Aliases,
    /// Whether values are named as each function is printed, not all at the start.
    names_by_function: bool,
    locations: locations::Table<'a>,
}

pub type Sink<'a> = &'a mut (dyn FnMut(&[u8]) + Send);

pub struct Printer<'a> {
    pub ir: &'a Ir,
    shared: &'a Shared<'a>,
    /// Always UTF-8.
    out: Vec<u8>,
    /// Takes the text before `out`. Only the outermost printer has one.
    sink: Option<Sink<'a>>,
    namer: names::Namer,
    indent: usize,
    default_dialect: &'static str,
    /// The named types whose bodies are being printed, outermost first.
    pub open_types: Vec<Type>,
    spellings: Spellings,
    /// How many of the aliases may be used.
    defined_aliases: usize,
    /// If this is set, types and attributes are listed here, and not printed.
    outline: Option<Vec<Part>>,
    /// Once `out` is longer than this, types and attributes are left out.
    room: usize,
}

/// The text of the types and attributes printed before, by handle.
#[derive(Default)]
struct Spellings {
    texts: Texts,
    types: Vec<Text>,
    attrs: Vec<Text>,
}

/// The text of `op`.
pub fn to_string(ir: &Ir, op: Op, options: Options<'_>) -> String {
    let mut text = String::new();
    print(ir, op, options, &mut |piece| text.push_str(&String::from_utf8_lossy(piece)));
    text
}

/// Hands the text of `op` to `sink`, in pieces that end between characters.
pub fn print(ir: &Ir, op: Op, options: Options<'_>, sink: Sink<'_>) {
    let mut shared = Shared {
        is_generic: options.is_generic,
        aliases: aliases::Aliases::default(),
        names_by_function: !options.is_generic && names::are_all_in_functions(ir, op),
        locations: locations::Table::new(ir, op, options.locations),
    };
    shared.aliases = aliases::Aliases::new(ir, op, &shared, !options.is_local);
    let mut printer = Printer { sink: Some(sink), ..Printer::new(ir, &shared) };
    printer.alias_definitions();
    printer.whole_text(op);
    printer.flush();
}

impl<'a> Printer<'a> {
    fn new(ir: &'a Ir, shared: &'a Shared<'a>) -> Self {
        Self {
            ir,
            shared,
            out: Vec::new(),
            sink: None,
            namer: names::Namer::default(),
            indent: 0,
            default_dialect: "builtin",
            open_types: Vec::new(),
            spellings: Spellings::default(),
            defined_aliases: usize::MAX,
            outline: None,
            room: usize::MAX,
        }
    }

    fn whole_text(&mut self, op: Op) {
        if !self.shared.names_by_function {
            self.name_values(op);
        }
        self.location_aliases(Side::Before);
        self.operation(&self.ir.view(op));
        self.text("\n");
        self.location_aliases(Side::After);
        self.resources(op);
    }

    /// Hands on a large piece of text. It is called between ops.
    #[inline]
    fn flush_if_full(&mut self) {
        const PIECE: usize = 1 << 18;
        if self.out.len() > PIECE {
            self.flush();
        }
    }

    fn flush(&mut self) {
        if let Some(sink) = &mut self.sink {
            sink(&self.out);
            self.out.clear();
        } else if self.outline.is_some() {
            self.out.clear();
        }
    }

    #[inline]
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.out.extend_from_slice(text.as_bytes());
        self
    }

    #[inline]
    pub fn integer(&mut self, value: impl itoa::Integer) -> &mut Self {
        self.text(itoa::Buffer::new().format(value))
    }

    pub fn display(&mut self, value: impl fmt::Display) -> &mut Self {
        // Writing to memory cannot fail.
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
    #[inline]
    pub fn newline(&mut self, extra: usize) -> &mut Self {
        const SPACES: &str = "\n                                ";
        let width = 2 * (self.indent + extra);
        let at_once = SPACES.len().min(1 + width);
        texts::append_prefix(&mut self.out, SPACES.as_bytes(), at_once);
        self.out.resize(self.out.len() + 1 + width - at_once, b' ');
        self
    }

    /// Prints a type or an attribute, as a copy of its earlier spelling if there is one.
    #[inline]
    fn part(&mut self, part: Part) -> &mut Self {
        let (table, index) = self.spellings.table(part);
        match table.get(index) {
            // Inside a named type, the spelling depends on which names are open.
            Some(&text) if !text.is_empty() && self.open_types.is_empty() => {
                self.spellings.texts.copy(text, &mut self.out);
            }
            _ => self.new_part(part),
        }
        self
    }

    #[inline(never)]
    fn new_part(&mut self, part: Part) {
        let start = self.out.len();
        if let Some(parts) = &mut self.outline {
            return parts.push(part);
        } else if start > self.room {
            return;
        }
        match self.shared.aliases.name_of(part, self.defined_aliases) {
            Some(name) => _ = self.text(name),
            None => self.spell(part),
        }
        if self.open_types.is_empty() {
            self.spellings.keep(part, &self.out[start..]);
        }
    }

    fn spell(&mut self, part: Part) {
        match part {
            Part::Type(ty) => self.new_type(ty),
            Part::Attr(attr) => self.new_attribute(attr),
        }
    }
}

impl Spellings {
    #[inline]
    fn table(&mut self, part: Part) -> (&mut Vec<Text>, usize) {
        match part {
            Part::Type(ty) => (&mut self.types, ty.index()),
            Part::Attr(attr) => (&mut self.attrs, attr.index()),
        }
    }

    fn keep(&mut self, part: Part, spelling: &[u8]) {
        if spelling.len() > LONGEST_IN_PLACE || self.texts.bytes.len() > u32::MAX as usize / 2 {
            return;
        }
        let start = self.texts.bytes.len();
        self.texts.bytes.extend_from_slice(spelling);
        let text = self.texts.since(start);
        let (table, index) = self.table(part);
        table.resize(table.len().max(index + 1), Text::default());
        table[index] = text;
    }
}

impl Ir {
    /// A type's text, for a message. A very long one is cut.
    pub fn show(&self, ty: Type) -> String {
        self.text_within(Part::Type(ty), LONGEST_SHOWN)
    }

    pub fn show_attr(&self, attr: Attr) -> String {
        self.text_within(Part::Attr(attr), LONGEST_SHOWN)
    }

    /// A type's whole text.
    pub(crate) fn spell(&self, ty: Type) -> String {
        self.text_within(Part::Type(ty), usize::MAX)
    }

    pub(crate) fn spell_attr(&self, attr: Attr) -> String {
        self.text_within(Part::Attr(attr), usize::MAX)
    }

    fn text_within(&self, part: Part, room: usize) -> String {
        let shared = Shared::default();
        let mut printer = Printer { room, ..Printer::new(self, &shared) };
        printer.spell(part);
        let mut text = String::from_utf8_lossy(&printer.out).into_owned();
        if let Some(end) = (room..text.len()).find(|&end| text.is_char_boundary(end)) {
            text.replace_range(end.., "...");
        }
        text
    }
}
