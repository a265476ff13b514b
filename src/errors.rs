//! The error type of the library.

use std::fmt;

use crate::{Diagnostic, ErrorKind};

/// Why a job failed: one or more diagnostics, in the order of the input.
///
/// It displays one to a line, each after its line and column if it has them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Errors(Vec<Diagnostic>);

impl Errors {
    /// Each problem, with its place.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0
    }

    /// The kind of the first problem.
    pub fn kind(&self) -> ErrorKind {
        self.0.first().map(|first| first.kind).unwrap_or_default()
    }

    pub(crate) fn of_kind(self, kind: ErrorKind) -> Self {
        Self(self.0.into_iter().map(|diagnostic| diagnostic.of_kind(kind)).collect())
    }

    #[cfg(feature = "assembly")]
    pub(crate) fn located(self, input: &crate::Input<'_>) -> Self {
        Self(input.located(self.0))
    }
}

impl From<Diagnostic> for Errors {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

impl From<Vec<Diagnostic>> for Errors {
    fn from(diagnostics: Vec<Diagnostic>) -> Self {
        Self(diagnostics)
    }
}

impl fmt::Display for Errors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for Errors {}
