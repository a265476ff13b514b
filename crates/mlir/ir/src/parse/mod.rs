//! Reads MLIR text.
//!
//! There is no token stream: the [`Parser`] looks at bytes, and always rests at the start of a token.
//! The files here each add one part of the grammar to it.

mod affine;
mod aliases;
mod attributes;
mod bodies;
mod cursor;
mod dense;
mod functions;
mod locations;
mod numbers;
mod operations;
mod passing_over;
mod regions;
mod repeats;
mod resources;
mod scopes;
mod templates;
mod types;

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use spiracle_support::{Diagnostic, HashMap, HashSet, Span, limits};

pub(crate) use cursor::is_word;
pub use functions::Argument;
pub use passing_over::Tolerance;
pub use scopes::Use;

use crate::{Ir, Op, OpKind, Region, Type, forks};

const TYPICAL_BYTES_PER_OP: usize = 64;

/// Why the text was refused. It is boxed twice over so that results stay small.
#[derive(Debug)]
#[expect(clippy::box_collection)]
pub struct Refusal(Box<Vec<Diagnostic>>);

impl Refusal {
    /// Adds a second error, which says what the first one interrupted.
    #[must_use]
    pub fn and(mut self, mut other: Self) -> Self {
        self.0.append(&mut other.0);
        self
    }
}

impl From<Diagnostic> for Refusal {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(Box::new(vec![diagnostic]))
    }
}

pub type Parsed<T = ()> = Result<T, Refusal>;

pub struct Parser<'a> {
    pub ir: &'a mut Ir,
    /// The text up to the end of the part being read. Offsets count from its start.
    text: &'a str,
    at: usize,
    tolerance: Tolerance,
    passed_over: HashSet<Op>,
    depth: usize,
    deepest: usize,
    aliases: Arc<aliases::Aliases<'a>>,
    /// `None` outside types and attributes.
    mentions: Option<aliases::Mentions>,
    /// How often the text has drawn on the budget for expansion. What did is never cached.
    payments: usize,
    /// Types by their text, with their depths. Dialect text repeats long types on almost every line.
    known_types: HashMap<&'a [u8], (Type, usize)>,
    /// The named types whose bodies are being read, outermost first.
    pub open_types: Vec<Type>,
    scopes: scopes::Scopes<'a>,
    repeats: repeats::Repeats,
    late_locations: Vec<locations::Late<'a>>,
    /// `None` if bodies are read where they stand.
    skipped_bodies: Option<Vec<bodies::Body<'a>>>,
    /// The op whose custom form is being read.
    custom_op: Option<OpKind>,
    default_dialect: &'static str,
}

/// Reads `text[part]` into a region with one block, which holds the top-level operations.
pub fn parse(
    ir: &mut Ir,
    text: &str,
    part: Range<usize>,
    tolerance: Tolerance,
) -> Result<Region, Vec<Diagnostic>> {
    let text = &text[..part.end];
    let ops = part.len() / TYPICAL_BYTES_PER_OP;
    if forks::threads_for(ops) > 1 {
        let type_bodies = ir.context.type_bodies.clone();
        let spent = ir.context.expansion.load(Ordering::Relaxed);
        let mut parser = Parser::new(ir, text, part.start, tolerance);
        parser.skipped_bodies = Some(Vec::new());
        if let Ok(region) = parser.file()
            && parser.read_bodies()
        {
            return Ok(region);
        }
        drop(parser);
        ir.context.type_bodies = type_bodies;
        ir.context.expansion.store(spent, Ordering::Relaxed);
    }
    ir.reserve(ops);
    Parser::new(ir, text, part.start, tolerance).file().map_err(|refusal| *refusal.0)
}

/// Reads a text that is one type.
pub fn parse_type(ir: &mut Ir, text: &str) -> Result<Type, Vec<Diagnostic>> {
    let mut parser = Parser::new(ir, text, 0, Tolerance::None);
    parser.advance(0);
    let ty = parser.ty().and_then(|ty| {
        if parser.rest().is_empty() { Ok(ty) } else { Err(parser.expected("the end of the type")) }
    });
    ty.map_err(|refusal| *refusal.0)
}

impl<'a> Parser<'a> {
    fn new(ir: &'a mut Ir, text: &'a str, at: usize, tolerance: Tolerance) -> Self {
        Self {
            ir,
            text,
            at,
            tolerance,
            passed_over: HashSet::default(),
            depth: 0,
            deepest: 0,
            aliases: Arc::default(),
            mentions: None,
            payments: 0,
            known_types: HashMap::default(),
            open_types: Vec::new(),
            scopes: scopes::Scopes::default(),
            repeats: repeats::Repeats::default(),
            late_locations: Vec::new(),
            skipped_bodies: None,
            custom_op: None,
            default_dialect: "builtin",
        }
    }

    fn file(&mut self) -> Parsed<Region> {
        let (region, block) = self.ir.new_body();
        self.advance(0);
        self.open_region(true);
        while self.at < self.text.len() {
            match self.peek() {
                b'!' => self.type_alias_definition()?,
                b'#' => self.attr_alias_definition()?,
                _ if self.rest().starts_with(b"{-#") => self.file_metadata()?,
                _ => self.tolerated_operation(block)?,
            }
        }
        self.close_region(region)?;
        self.resolve_late_locations()?;
        Ok(region)
    }

    #[inline]
    fn reach_depth(&mut self, depth: usize) -> Parsed {
        if depth > limits::NESTING {
            return Err(self.error(too_deep()));
        }
        self.deepest = self.deepest.max(depth);
        Ok(())
    }

    /// Also returns how many levels `parse` went down.
    #[inline]
    fn measuring_depth<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<(T, usize)> {
        let before = std::mem::replace(&mut self.deepest, self.depth);
        let parsed = parse(self)?;
        let levels = self.deepest - self.depth;
        self.deepest = self.deepest.max(before);
        Ok((parsed, levels))
    }

    /// Every recursion of the grammar passes through here.
    #[inline]
    fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.reach_depth(self.depth + 1)?;
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        result
    }

    /// An error at the current token.
    #[cold]
    pub fn error(&self, message: impl Into<String>) -> Refusal {
        self.error_at(self.at, message)
    }

    #[cold]
    pub fn error_at(&self, offset: usize, message: impl Into<String>) -> Refusal {
        Diagnostic::error(Span::at(offset), message).into()
    }

    /// An error that names the op whose custom form is being read.
    #[cold]
    pub fn op_error(&self, offset: usize, message: impl std::fmt::Display) -> Refusal {
        match self.custom_op {
            Some(kind) => self.error_at(offset, format!("custom op '{}' {message}", self.ir.kind_name(kind))),
            None => self.error_at(offset, message.to_string()),
        }
    }

    /// An error for a missing token. It points just after the previous one, which may be lines above.
    #[cold]
    pub fn expected(&self, what: impl std::fmt::Display) -> Refusal {
        let mut before = self.text[..self.at].trim_end_matches([' ', '\t']);
        while let Some(earlier) = before.strip_suffix(['\n', '\r']) {
            let line_start = earlier.rfind('\n').map_or(0, |newline| newline + 1);
            let code_end =
                earlier[line_start..].find("//").map_or(earlier.len(), |comment| line_start + comment);
            before = earlier[..code_end].trim_end_matches([' ', '\t']);
        }
        self.error_at(if before.is_empty() { self.at } else { before.len() }, format!("expected {what}"))
    }
}

fn too_deep() -> String {
    format!("this is nested more deeply than the limit of {}", limits::NESTING)
}
