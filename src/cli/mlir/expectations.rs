//! `--verify-diagnostics`: comments such as `// expected-error @+1 {{text}}` announce what must be reported.

use std::ops::Range;

use regex_lite::Regex;
use spiracle::{Diagnostic, Place, Span};

const DIRECTIVE: &str =
    r"expected-(error|warning|remark|note)(-re)? *(?:@([+-]\d+|above|below|unknown))? *\{\{(.*)\}\}\s*$";

/// Which diagnostics must be announced.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Strictness {
    /// Every one
    #[value(aliases = ["", "true", "1"])]
    All,
    /// None, but each announced one must be reported
    OnlyExpected,
    #[value(name = "false", alias = "0", hide = true)]
    Off,
}

struct Expectation<'a> {
    kind: &'a str,
    /// In the part, or `None` for a diagnostic with no place.
    line: Option<u32>,
    text: &'a str,
    pattern: Option<Regex>,
    offset: usize,
    is_met: bool,
}

/// An error for each diagnostic that `text[part]` does not announce, and each announcement not met.
pub fn mismatches(
    text: &str,
    part: Range<usize>,
    strictness: Strictness,
    diagnostics: Vec<Diagnostic>,
) -> Vec<Diagnostic> {
    let line_ends: Vec<usize> =
        text[part.clone()].match_indices('\n').map(|(at, _)| part.start + at).collect();
    let line_of = |span: Span| line_ends.partition_point(|&end| end < span.start as usize) as u32 + 1;
    let mut expectations = read(text, part);
    let mut errors = Vec::new();
    for diagnostic in diagnostics {
        let notes = diagnostic.notes.into_iter().map(|note| ("note".to_owned(), note.place, note.message));
        for (kind, place, message) in
            [(diagnostic.severity.to_string(), diagnostic.place, diagnostic.message)].into_iter().chain(notes)
        {
            let line = if let Place::Text(span) = place { Some(line_of(span)) } else { None };
            let announcing = expectations.iter_mut().filter(|expected| {
                (expected.kind, expected.line) == (&kind, line) && expected.matches(&message)
            });
            match announcing.min_by_key(|expected| expected.is_met) {
                Some(expected) => expected.is_met = true,
                None if strictness == Strictness::OnlyExpected => {}
                None => errors.push(Diagnostic::error(place, format!("unexpected {kind}: {message}"))),
            }
        }
    }
    errors.extend(expectations.iter().filter(|expected| !expected.is_met).map(
        |Expectation { kind, text, offset, .. }| {
            Diagnostic::error(Span::at(*offset), format!("expected {kind} \"{text}\" was not produced"))
        },
    ));
    errors
}

impl Expectation<'_> {
    fn matches(&self, message: &str) -> bool {
        self.pattern.as_ref().map_or_else(|| message.contains(self.text), |pattern| pattern.is_match(message))
    }
}

fn read(text: &str, part: Range<usize>) -> Vec<Expectation<'_>> {
    let directive = Regex::new(DIRECTIVE).expect("the pattern is valid");
    let mut expectations: Vec<Expectation<'_>> = Vec::new();
    // `above` and `below` mean the nearest line that is not itself an announcement.
    let (mut last_plain, mut waiting, mut offset) = (0, Vec::<usize>::new(), part.start);
    for (number, line) in (1..).zip(text[part].split_inclusive('\n')) {
        let start = offset;
        offset += line.len();
        let Some(found) = line.contains("expected-").then(|| directive.captures(line)).flatten() else {
            waiting.drain(..).for_each(|index| expectations[index].line = Some(number));
            last_plain = number;
            continue;
        };
        let group = |index| found.get(index).map_or("", |group| group.as_str());
        if group(3) == "below" {
            waiting.push(expectations.len());
        }
        let line = match group(3) {
            "unknown" => None,
            "above" => Some(last_plain),
            distance => Some(number.saturating_add_signed(distance.parse().unwrap_or(0))),
        };
        let pattern = found.get(2).and_then(|_| pattern(group(4)));
        let offset = start + found.get(0).map_or(0, |whole| whole.start());
        expectations.push(Expectation {
            kind: group(1),
            line,
            text: group(4),
            pattern,
            offset,
            is_met: false,
        });
    }
    expectations
}

/// In the `-re` form, the text between inner `{{` and `}}` is a regular expression.
fn pattern(mut text: &str) -> Option<Regex> {
    let mut pattern = String::new();
    while let Some((literal, rest)) = text.split_once("{{") {
        let expression;
        (expression, text) = rest.split_once("}}")?;
        pattern += &format!("{}({expression})", regex_lite::escape(literal));
    }
    Regex::new(&(pattern + &regex_lite::escape(text))).ok()
}
