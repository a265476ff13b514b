//! What many messages share.

use std::fmt;

/// Displays items as "a, b or c".
pub fn any_of<T: fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    let mut items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} or {last}", items.join(", ")) }
}

/// No name that a person reads is longer. A path may be.
const LONGEST_WORD: usize = 320;
const LONGEST_MESSAGE: usize = 4000;

/// `text` as a terminal can show it on one line. A message quotes names from its input, which may hold
/// escape sequences or run to megabytes.
pub fn printable(text: &str) -> String {
    let words: Vec<_> = escaped(text).split(' ').map(|word| cut(word, LONGEST_WORD)).collect();
    cut(&words.join(" "), LONGEST_MESSAGE)
}

/// Writes control characters, and those that turn the direction of text, as Rust would in a string.
pub fn escaped(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            out.extend(c.escape_default());
        } else {
            out.push(c);
        }
    }
    out
}

/// Keeps both ends, as the end of a quoted name has its closing mark.
fn cut(text: &str, longest: usize) -> String {
    let count = text.chars().count();
    if count <= longest {
        return text.to_owned();
    }
    let start = text.chars().take(longest / 2);
    start.chain(['…']).chain(text.chars().skip(count - longest / 8)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_can_neither_drive_nor_flood_a_terminal() {
        assert_eq!(printable("no `a\u{1b}[2J\nb\u{202e}` here"), r"no `a\u{1b}[2J\nb\u{202e}` here");
        let shown = printable(&format!("no `{}` here", "é".repeat(100_000)));
        assert_eq!(shown, format!("no `{}…{}` here", "é".repeat(159), "é".repeat(39)));
        assert_eq!(printable(&shown), shown);
        assert!(printable(&"a b ".repeat(100_000)).len() < LONGEST_MESSAGE);
    }
}
