//! Messages on standard error.

use std::cell::{OnceCell, RefCell};
use std::fmt::Display;
use std::io::Write as _;
use std::path::Path;

use annotate_snippets::renderer::AnsiColor;
use spiracle::{Diagnostic, Errors, Input};
use spiracle_support::wording::printable;

use crate::{Outcome, Stop, files};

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
    say(format_args!("{style}error:{style:#} {}", printable(&message.to_string())));
    stop
}

/// Reports the problems of one input.
pub struct Reporter<'a> {
    path: &'a Path,
    unnamed: &'a Input<'a>,
    named: OnceCell<Input<'a>>,
}

impl<'a> Reporter<'a> {
    pub fn new(path: &'a Path, input: &'a Input<'_>) -> Self {
        Self { path, unnamed: input, named: OnceCell::new() }
    }

    /// The input, under the name of its file.
    pub fn input(&self) -> &Input<'a> {
        self.named.get_or_init(|| self.unnamed.clone().with_name(files::name(self.path)))
    }

    /// Passes a value through, or shows the errors and stops.
    pub fn check<T>(&self, result: Result<T, impl Into<Errors>>) -> Outcome<T> {
        result.map_err(|errors| {
            self.show(errors.into().diagnostics());
            Stop::BadInput
        })
    }

    pub fn show(&self, diagnostics: &[Diagnostic]) {
        diagnostics.iter().for_each(|diagnostic| say(self.render(diagnostic)));
    }

    pub fn render(&self, diagnostic: &Diagnostic) -> String {
        format!("{:#}", self.input().render(diagnostic))
    }

    /// Says something about the input as a whole.
    pub fn remark(&self, label: &str, message: impl Display) {
        let name = self.input().describe(&Default::default());
        say(format_args!("{name}: {label}: {}", printable(&message.to_string())));
    }
}
