//! Shows diagnostics on standard error: `file:line:column: error: message`, then a snippet.

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::fmt::{Display, Write as _};
use std::io::Write as _;
use std::path::Path;

use annotate_snippets::renderer::{AnsiColor, Style};
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use spiracle::{Diagnostic, Errors, Input, Place, Severity, Span};
use spiracle_support::LineIndex;

use crate::{Outcome, Stop, files};

/// How much of a line on each side of an error is laid out, which is more than is shown.
const SNIPPET_REACH: usize = 1024;

thread_local! {
    /// Where this thread's lines wait during [`holding_messages`].
    static HELD: RefCell<Option<Vec<String>>> = const { RefCell::new(None) };
}

/// Writes a line to standard error, without its colours unless that is a terminal.
pub fn say(line: impl Display) {
    let line = line.to_string();
    HELD.with_borrow_mut(|held| match held {
        Some(held) => held.push(line),
        // There is nowhere left to report a failure to report.
        None => drop(anstream::stderr().write_all((line + "\n").as_bytes())),
    });
}

/// Runs one of many parallel jobs, and returns what it said, so that the jobs can speak in order.
pub fn holding_messages<T>(job: impl FnOnce() -> T) -> (T, Vec<String>) {
    let outer = HELD.replace(Some(Vec::new()));
    (job(), HELD.replace(outer).unwrap_or_default())
}

/// Reports a problem that has no place in an input.
pub fn fail(stop: Stop, message: impl Display) -> Stop {
    let style = AnsiColor::Red.on_default().bold();
    say(format_args!("{style}error:{style:#} {message}"));
    stop
}

/// Reports the problems of one input.
pub struct Reporter<'a> {
    name: Cow<'a, str>,
    text: &'a str,
    lines: OnceCell<LineIndex>,
}

impl<'a> Reporter<'a> {
    pub fn new(path: &'a Path, input: &'a Input<'_>) -> Self {
        Self { name: files::name(path), text: input.text(), lines: OnceCell::new() }
    }

    /// Passes a value through, or shows the errors and stops.
    pub fn check<T>(&self, result: Result<T, impl Into<Errors>>) -> Outcome<T> {
        result.map_err(|errors| {
            errors.into().diagnostics().iter().for_each(|diagnostic| say(self.render(diagnostic)));
            Stop::BadInput
        })
    }

    pub fn render(&self, diagnostic: &Diagnostic) -> String {
        let colour = if diagnostic.severity == Severity::Error { AnsiColor::Red } else { AnsiColor::Yellow };
        let mut out =
            self.message(&diagnostic.place, colour.on_default().bold(), diagnostic.severity, diagnostic);
        for note in &diagnostic.notes {
            out.push('\n');
            out += &self.message(&note.place, AnsiColor::Cyan.on_default().bold(), "note", &note.message);
        }
        out
    }

    pub fn lines(&self) -> &LineIndex {
        self.lines.get_or_init(|| LineIndex::new(self.text))
    }

    /// A place as `file:line:column`, or as near to that as it gets.
    pub fn location(&self, place: &Place) -> String {
        let name = &self.name;
        match place {
            Place::Text(span) => {
                let position = self.lines().position(span.start);
                format!("{name}:{}:{}", position.line, position.column)
            }
            Place::Word(offset) => format!("{name}: word {offset}"),
            Place::Source(file, position) if position.column == 0 => format!("{file}:{}", position.line),
            Place::Source(file, position) => format!("{file}:{}:{}", position.line, position.column),
            _ => name.to_string(),
        }
    }

    fn message(&self, place: &Place, style: Style, label: impl Display, text: impl Display) -> String {
        let mut out = format!("{}: {style}{label}:{style:#} {text}", self.location(place));
        if let Place::Text(span) = place
            && let Some(snippet) = self.snippet(*span)
        {
            let _ = write!(out, "\n{snippet}");
        }
        out
    }

    fn snippet(&self, span: Span) -> Option<String> {
        let number = self.lines().position(span.start).line;
        let range = self.lines().line(number)?;
        let boundary = |wanted: usize| (0..=wanted).rfind(|&at| self.text.is_char_boundary(at)).unwrap_or(0);
        let start = boundary(range.start.max((span.start as usize).saturating_sub(SNIPPET_REACH)));
        let end = boundary(range.end.min(span.start as usize + SNIPPET_REACH));
        let line = self.text.get(start..end)?.trim_ascii_end();
        let column = |offset: u32| boundary((offset as usize).clamp(start, start + line.len())) - start;
        let marked = column(span.start)..column(span.end.max(span.start));
        // Text from a web page or a terminal brings characters that look like a space, or like nothing.
        let mut suspects = line[marked.clone()].chars().chain(line[marked.end..].chars().next());
        let unseen = suspects.find(|&c| (c.is_whitespace() || c.is_control()) && !c.is_ascii_whitespace());
        let label = unseen.map(|c| format!("the invisible character U+{:04X} is here", u32::from(c)));
        let marked = AnnotationKind::Primary.span(marked).label(label);
        let snippet = Snippet::source(line).line_start(number as usize).annotation(marked);
        Some(Renderer::styled().render(&[Group::with_level(Level::ERROR).element(snippet)]))
    }
}
