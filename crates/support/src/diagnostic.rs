//! Problems as values. The libraries return these; only the command line prints them.

use std::fmt;

use crate::wording::printable;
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

/// What sort of problem a diagnostic reports, for a program that treats some differently.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input cannot be read: it breaks a rule of its own language, or is past a limit.
    #[default]
    Malformed,
    /// The input may be right, but Spiracle cannot do this job with it.
    Unsupported,
    /// The module needs a version, a capability or an extension that the options rule out.
    Target,
    /// The module breaks a rule of SPIR-V or of its environment.
    Validation,
    /// The inputs do not fit together.
    Link,
    /// An option is wrong, such as the name of a pass.
    Options,
    /// A run met undefined behaviour, such as a data race.
    Undefined,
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
    /// What sort of problem it is.
    pub kind: ErrorKind,
    /// Where the problem is.
    pub place: Place,
    /// The line and column of a place in the input's text.
    pub position: Option<Position>,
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
        Self {
            severity: Severity::Error,
            kind: ErrorKind::default(),
            place: place.into(),
            position: None,
            message: printable(&message.into()),
            rule: None,
            notes: Vec::new(),
        }
    }

    /// A warning with no notes.
    #[cold]
    pub fn warning(place: impl Into<Place>, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(place, message) }
    }

    /// Sets the kind, unless whoever found the problem has set one.
    #[must_use]
    pub fn of_kind(mut self, kind: ErrorKind) -> Self {
        if self.kind == ErrorKind::default() {
            self.kind = kind;
        }
        self
    }

    /// Adds a note.
    #[must_use]
    pub fn with_note(mut self, place: impl Into<Place>, message: impl Into<String>) -> Self {
        self.notes.push(Note { place: place.into(), message: printable(&message.into()) });
        self
    }
}

/// `LINE:COLUMN: [RULE] MESSAGE`, without the parts that it lacks.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.place, self.position) {
            (Place::Source(file, position), _) => write!(f, "{}:{position}: ", printable(file))?,
            (_, Some(position)) => write!(f, "{position}: ")?,
            (_, None) => {}
        }
        if let Some(rule) = self.rule {
            write!(f, "[{rule}] ")?;
        }
        f.write_str(&printable(&self.message))
    }
}

impl std::error::Error for Diagnostic {}
