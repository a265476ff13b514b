//! The assembler's errors, which quote the word at fault. They are cold, to stay out of the reading loop.

use spiracle_support::{Diagnostic, Place, Span, suggest};

use super::Assembler;

/// Boxed, so that the result of each step fits in a register.
pub(super) type Result<T = ()> = std::result::Result<T, Box<Diagnostic>>;

impl Assembler<'_> {
    #[cold]
    pub(super) fn expected(&self, what: &str) -> Box<Diagnostic> {
        error(self.lexer.span(), format!("expected {what}, but found {}", quoted(self.lexer.word())))
    }

    #[cold]
    pub(super) fn unknown_name(
        &self,
        what: &str,
        names: impl Iterator<Item = &'static str>,
    ) -> Box<Diagnostic> {
        unknown_name(self.lexer.word(), self.lexer.span(), what, names)
    }
}

#[cold]
pub(super) fn error(place: impl Into<Place>, message: impl Into<String>) -> Box<Diagnostic> {
    Box::new(Diagnostic::error(place, message))
}

#[cold]
pub(super) fn bad_id(word: &[u8], span: Span) -> Box<Diagnostic> {
    error(span, format!("expected an id (`%`, then letters, digits or `_`), but found {}", quoted(word)))
}

#[cold]
pub(super) fn unknown_name(
    word: &[u8],
    span: Span,
    what: &str,
    names: impl Iterator<Item = &'static str>,
) -> Box<Diagnostic> {
    let hint = suggest::did_you_mean(&String::from_utf8_lossy(word), names);
    error(span, format!("expected {what}, but found {}{hint}", quoted(word)))
}

/// A word of the text, made short for a message.
pub(super) fn quoted(word: &[u8]) -> String {
    const SHOWN: usize = 80;
    if word.is_empty() {
        return "nothing".into();
    }
    let shown = String::from_utf8_lossy(&word[..word.len().min(SHOWN)]);
    format!("`{shown}{}`", if word.len() > SHOWN { "..." } else { "" })
}
