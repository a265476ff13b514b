//! A binary that was pasted as text, from a C array or a debugger.

use spiracle_binary::Module;
use spiracle_support::{Diagnostic, Span};

/// Reads hexadecimal words or bytes, with or without `0x`, between blanks or commas. There is no
/// answer if the text does not start with the magic number.
pub fn read_hex_dump(text: &str) -> Option<Result<Module, Diagnostic>> {
    let tokens = text.split([' ', '\t', '\r', '\n', ',']).filter(|token| !token.is_empty());
    let size = if digits(tokens.clone().next()?).len() > 2 { 4 } else { 1 };
    let mut bytes = Vec::new();
    for token in tokens {
        let Some(value) =
            u32::from_str_radix(digits(token), 16).ok().filter(|&value| size == 4 || value < 256)
        else {
            let start = token.as_ptr().addr() - text.as_ptr().addr();
            let message = format!("expected a hexadecimal {}", if size == 4 { "word" } else { "byte" });
            return Module::is_binary(&bytes)
                .then(|| Err(Diagnostic::error(Span::new(start, start + token.len()), message)));
        };
        bytes.extend(&value.to_le_bytes()[..size]);
    }
    Module::is_binary(&bytes).then(|| Module::from_bytes(&bytes))
}

/// A token without its `0x` or `x`.
fn digits(token: &str) -> &str {
    token
        .split_once(['x', 'X'])
        .filter(|(before, _)| matches!(*before, "" | "0"))
        .map_or(token, |(_, after)| after)
}
