//! Problems as values. The libraries return these; only the command line prints them.

use std::fmt;

use crate::{Position, Span};

/// How serious a diagnostic is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// The job failed.
    Error,
    /// The job was done, but the input is suspect.
    Warning,
    /// Information that was asked for.
    Remark,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Remark => "remark",
        })
    }
}

/// What a diagnostic points at.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Place {
    /// The input as a whole.
    #[default]
    Whole,
    /// Bytes of the input text.
    Text(Span),
    /// A word of a SPIR-V binary, counted from the start of its header.
    Word(u32),
    /// A place in another file, which the input's debug information names.
    Source(Box<str>, Position),
}

impl From<Span> for Place {
    fn from(span: Span) -> Self {
        Self::Text(span)
    }
}

/// Further detail on a diagnostic.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Note {
    /// What the note points at.
    pub place: Place,
    /// What it says.
    pub message: String,
}

/// One problem with the input: its cause and its place.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether the job failed.
    pub severity: Severity,
    /// Where the problem is.
    pub place: Place,
    /// What is wrong.
    pub message: String,
    /// The published name of the broken rule, such as a Vulkan VUID.
    pub rule: Option<&'static str>,
    /// Related places and hints.
    pub notes: Vec<Note>,
}

impl Diagnostic {
    /// An error with no notes.
    #[cold]
    pub fn error(place: impl Into<Place>, message: impl Into<String>) -> Self {
        let (place, message) = (place.into(), message.into());
        Self { severity: Severity::Error, place, message, rule: None, notes: Vec::new() }
    }

    /// Adds a note.
    #[must_use]
    pub fn with_note(mut self, place: impl Into<Place>, message: impl Into<String>) -> Self {
        self.notes.push(Note { place: place.into(), message: message.into() });
        self
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(rule) = self.rule {
            write!(f, "[{rule}] ")?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Diagnostic {}
