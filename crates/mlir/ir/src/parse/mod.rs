//! Reads MLIR text.
//!
//! There is no token stream: the [`Parser`] looks at bytes, and always rests at the start of a token.
//! The files here each add one part of the grammar to it.

mod attributes;
mod cursor;
mod functions;
mod locations;
mod numbers;
mod operations;
mod repeats;
mod scopes;
mod templates;
mod types;

use std::ops::Range;

use spiracle_support::{Diagnostic, HashMap, Span, limits};

pub(crate) use cursor::is_word;
pub use functions::Argument;
pub use scopes::Use;

use crate::{Attr, Block, Ir, OpKind, Region, Type};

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

/// What an alias stands for, with the depth and length that it would have if written out.
#[derive(Clone, Copy)]
struct Alias<T> {
    target: T,
    depth: usize,
    length: usize,
}

pub struct Parser<'a> {
    pub ir: &'a mut Ir,
    /// The text up to the end of the part being read. Offsets count from its start.
    text: &'a str,
    at: usize,
    allows_unregistered: bool,
    depth: usize,
    deepest: usize,
    /// The written-out length of the aliases used so far.
    aliased_length: usize,
    type_aliases: HashMap<&'a str, Alias<Type>>,
    attr_aliases: HashMap<&'a str, Alias<Attr>>,
    /// Types by their text. Dialect text repeats long types on almost every line.
    known_types: HashMap<&'a [u8], Type>,
    is_inside_type: bool,
    /// The named types whose bodies are being read, outermost first.
    pub open_types: Vec<Type>,
    scopes: scopes::Scopes<'a>,
    repeats: repeats::Repeats,
    late_locations: Vec<locations::Late<'a>>,
    /// The op whose custom form is being read.
    custom_op: Option<OpKind>,
    default_dialect: &'static str,
}

/// Reads `text[part]` into a region with one block, which holds the top-level operations.
pub fn parse(
    ir: &mut Ir,
    text: &str,
    part: Range<usize>,
    allows_unregistered: bool,
) -> Result<Region, Vec<Diagnostic>> {
    const TYPICAL_BYTES_PER_OP: usize = 64;
    ir.reserve(part.len() / TYPICAL_BYTES_PER_OP);
    let (region, block) = ir.new_body();
    let mut parser = Parser::new(ir, &text[..part.end], part.start, allows_unregistered);
    parser.file(block).map_err(|refusal| *refusal.0)?;
    Ok(region)
}

/// Reads a text that is one type.
pub fn parse_type(ir: &mut Ir, text: &str) -> Result<Type, Vec<Diagnostic>> {
    let mut parser = Parser::new(ir, text, 0, false);
    parser.advance(0);
    let ty = parser.ty().and_then(|ty| {
        if parser.rest().is_empty() { Ok(ty) } else { Err(parser.expected("the end of the type")) }
    });
    ty.map_err(|refusal| *refusal.0)
}

impl<'a> Parser<'a> {
    fn new(ir: &'a mut Ir, text: &'a str, at: usize, allows_unregistered: bool) -> Self {
        Self {
            ir,
            text,
            at,
            allows_unregistered,
            depth: 0,
            deepest: 0,
            aliased_length: 0,
            type_aliases: HashMap::default(),
            attr_aliases: HashMap::default(),
            known_types: HashMap::default(),
            is_inside_type: false,
            open_types: Vec::new(),
            scopes: scopes::Scopes::default(),
            repeats: repeats::Repeats::default(),
            late_locations: Vec::new(),
            custom_op: None,
            default_dialect: "builtin",
        }
    }

    fn file(&mut self, block: Block) -> Parsed {
        self.advance(0);
        self.open_region(true);
        while self.at < self.text.len() {
            match self.peek() {
                b'!' => {
                    let (name, alias) = self.alias_definition(
                        "type",
                        |parser, name| parser.type_aliases.contains_key(name),
                        Self::ty,
                    )?;
                    self.type_aliases.insert(name, alias);
                }
                b'#' => {
                    let (name, alias) = self.alias_definition(
                        "attribute",
                        |parser, name| parser.attr_aliases.contains_key(name),
                        Self::attribute,
                    )?;
                    self.attr_aliases.insert(name, alias);
                }
                _ if self.rest().starts_with(b"{-#") => {
                    return Err(
                        self.error("file metadata and dialect resources ('{-# ... #-}') are not supported")
                    );
                }
                _ => self.operation(block)?,
            }
        }
        self.close_region()?;
        self.resolve_late_locations()?;
        if self.scopes.had_forward_uses {
            self.ir.apply_replacements();
        }
        Ok(())
    }

    fn alias_definition<T>(
        &mut self,
        kind: &str,
        is_defined: fn(&Self, &str) -> bool,
        target: fn(&mut Self) -> Parsed<T>,
    ) -> Parsed<(&'a str, Alias<T>)> {
        let start = self.at;
        let name = self.sigil_name()?;
        if name.contains('.') {
            return Err(self
                .error_at(start, format!("{kind} names with a '.' are reserved for dialect-defined names")));
        }
        if is_defined(self, name) {
            return Err(self.error_at(start, format!("redefinition of {kind} alias id '{name}'")));
        }
        self.expect_in(b'=', format_args!("in {kind} alias definition"))?;
        // A cached type would hide the aliases inside it from the count.
        self.known_types.clear();
        (self.deepest, self.aliased_length) = (0, 0);
        let target = target(self)?;
        let length = self.aliased_length.saturating_add(self.at - start);
        if self.aliased_length > limits::EXPANDED_ALIAS_BYTES {
            let limit = limits::EXPANDED_ALIAS_BYTES >> 20;
            return Err(self.error_at(
                start,
                format!("written out, this alias is longer than the limit of {limit} MiB"),
            ));
        }
        Ok((name, Alias { target, depth: self.deepest, length }))
    }

    fn use_alias<T>(&mut self, alias: Option<Alias<T>>, name: &str, start: usize) -> Parsed<T> {
        let alias =
            alias.ok_or_else(|| self.error_at(start, format!("undefined symbol alias id '{name}'")))?;
        self.reach_depth(self.depth + alias.depth)?;
        self.aliased_length = self.aliased_length.saturating_add(alias.length);
        Ok(alias.target)
    }

    #[inline]
    fn reach_depth(&mut self, depth: usize) -> Parsed {
        if depth > limits::NESTING {
            return Err(self.error(too_deep()));
        }
        self.deepest = self.deepest.max(depth);
        Ok(())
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
