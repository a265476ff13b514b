//! An input file's contents, and what kind of file it is.

use std::borrow::Cow;
use std::fmt;
use std::sync::OnceLock;

use spiracle_binary::Module;
use spiracle_support::{LineIndex, limits};

#[cfg(feature = "assembly")]
use crate::Errors;
use crate::{Diagnostic, ErrorKind, Place, Position};

/// The formats that Spiracle tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum InputKind {
    /// MLIR text.
    Mlir,
    /// MLIR bytecode, which is recognized only to be refused.
    MlirBytecode,
    /// LLVM IR as text.
    LlvmText,
    /// LLVM bitcode.
    LlvmBitcode,
    /// SPIR-V assembly text.
    Assembly,
    /// A SPIR-V binary.
    Binary,
    /// None of the others, such as an empty file or shader source code.
    Unknown,
}

impl fmt::Display for InputKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Mlir => "MLIR text",
            Self::MlirBytecode => "MLIR bytecode",
            Self::LlvmText => "LLVM IR text",
            Self::LlvmBitcode => "LLVM bitcode",
            Self::Assembly => "SPIR-V assembly text",
            Self::Binary => "a SPIR-V binary",
            Self::Unknown => "not MLIR, LLVM IR or SPIR-V",
        })
    }
}

/// The contents of one input. Its kind comes from the contents, never from a file name.
#[derive(Clone, Debug)]
pub struct Input<'a> {
    kind: InputKind,
    bytes: &'a [u8],
    text: Cow<'a, str>,
    name: Option<String>,
    /// The files that its debug information names.
    pub(crate) sources: Vec<Input<'a>>,
    /// Built for the first error.
    lines: OnceLock<LineIndex>,
}

impl<'a> Input<'a> {
    /// Takes a binary, or text in UTF-8 or (with a byte-order mark) UTF-16.
    pub fn new(contents: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        let bytes = contents.as_ref();
        let kind = match bytes {
            _ if Module::is_binary(bytes) => InputKind::Binary,
            [b'B', b'C', 0xc0, 0xde, ..] | [0xde, 0xc0, 0x17, 0x0b, ..] => InputKind::LlvmBitcode,
            [b'M', b'L', 0xef, b'R', ..] => InputKind::MlirBytecode,
            _ => {
                #[cfg(feature = "assembly")]
                let text = encoding_rs::UTF_8.decode(bytes).0;
                #[cfg(not(feature = "assembly"))]
                let text = String::from_utf8_lossy(bytes);
                return Self::of(kind_of_text(&text), bytes, text);
            }
        };
        Self::of(kind, bytes, Cow::Borrowed(""))
    }

    /// Takes a SPIR-V binary as the words that Vulkan takes, without copying them.
    pub fn from_words(words: &'a [u32]) -> Self {
        Self::of(InputKind::Binary, bytemuck::cast_slice(words), Cow::Borrowed(""))
    }

    fn of(kind: InputKind, bytes: &'a [u8], text: Cow<'a, str>) -> Self {
        Self { kind, bytes, text, name: None, sources: Vec::new(), lines: OnceLock::new() }
    }

    /// Sets what messages call the input, such as its path.
    #[must_use]
    pub fn with_name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Adds a file that the input's debug information names, so that rendered errors show its lines.
    #[must_use]
    pub fn with_source(mut self, source: Self) -> Self {
        self.sources.push(source);
        self
    }

    /// The name that it was given.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The line and column of a place in the text.
    pub fn position(&self, place: &Place) -> Option<Position> {
        let Place::Text(span) = place else { return None };
        Some(self.lines().position(span.start))
    }

    pub(crate) fn lines(&self) -> &LineIndex {
        self.lines.get_or_init(|| LineIndex::new(&self.text))
    }

    /// Gives each place in the text its line and column.
    #[cfg(feature = "assembly")]
    pub(crate) fn located(&self, mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
        diagnostics.iter_mut().for_each(|diagnostic| diagnostic.position = self.position(&diagnostic.place));
        diagnostics
    }

    /// Runs a job on this input, and gives its errors their lines and columns.
    #[cfg(feature = "assembly")]
    pub(crate) fn locating<T>(&self, job: impl FnOnce() -> Result<T, Errors>) -> Result<T, Errors> {
        job().map_err(|errors| errors.located(self))
    }

    #[cfg(feature = "assembly")]
    pub(crate) fn is_llvm(&self) -> bool {
        matches!(self.kind, InputKind::LlvmText | InputKind::LlvmBitcode)
    }

    /// What the contents look like.
    pub fn kind(&self) -> InputKind {
        self.kind
    }

    /// The contents as they were given.
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// The decoded text, which every [`crate::Span`] indexes. It is empty for a binary format.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The bytes of a text in some 8-bit encoding other than UTF-8, which [`Self::text`] cannot keep.
    #[cfg(feature = "assembly")]
    pub(crate) fn undecodable_text(&self) -> Option<&'a [u8]> {
        let has_mark = encoding_rs::Encoding::for_bom(self.bytes).is_some();
        (matches!(self.text, Cow::Owned(_)) && !has_mark).then_some(self.bytes)
    }

    /// Refuses an input that is too large, or plainly of another kind than the `accepted` ones.
    /// An unknown kind passes, because a reader's own error says more.
    pub fn expect(&self, accepted: &[InputKind]) -> Result<(), Diagnostic> {
        if self.bytes.len().max(self.text.len()) > limits::FILE_BYTES {
            let message = format!("the input is larger than the limit of {} MiB", limits::FILE_BYTES >> 20);
            return Err(Diagnostic::error(Place::Whole, message));
        }
        let message = if self.kind == InputKind::MlirBytecode {
            "this is MLIR bytecode, which Spiracle does not read; `mlir-opt` turns it into text".to_owned()
        } else if self.kind != InputKind::Unknown && !accepted.contains(&self.kind) {
            let accepted: Vec<_> = accepted.iter().map(InputKind::to_string).collect();
            format!("expected {}, but this is {}", accepted.join(" or "), self.kind)
        } else {
            return Ok(());
        };
        Err(Diagnostic::error(Place::Whole, message).of_kind(ErrorKind::Unsupported))
    }
}

/// The first line that is neither blank nor a comment, without its indentation, and where that starts.
pub(crate) fn first_code(text: &str) -> Option<(usize, &str)> {
    let mut start = 0;
    for line in text.split_inclusive(['\r', '\n']) {
        let code = line.trim_start();
        if !(code.is_empty() || code.starts_with(';') || code.starts_with("//")) {
            return Some((start + line.len() - code.len(), code.trim_end_matches(['\r', '\n'])));
        }
        start += line.len();
    }
    None
}

/// Judges by the first words outside a comment.
fn kind_of_text(text: &str) -> InputKind {
    let (_, line) = first_code(text).unwrap_or_default();
    let (name, value) = line.split_once('=').map_or((line, ""), |(name, value)| (name, value.trim_start()));
    let word = name.split([' ', '\t', '(', '{']).next().unwrap_or_default();
    match (word, word.chars().next()) {
        (_, Some('O')) if word.starts_with("Op") => InputKind::Assembly,
        (_, Some('%')) if value.starts_with("Op") => InputKind::Assembly,
        (_, Some('%')) if value.starts_with("type") => InputKind::LlvmText,
        (_, Some('!')) if value.starts_with("!{") || value.starts_with("distinct") => InputKind::LlvmText,
        ("target" | "source_filename" | "define" | "declare" | "attributes", _) | (_, Some('@' | '$')) => {
            InputKind::LlvmText
        }
        ("module", _) if line.starts_with("module asm") => InputKind::LlvmText,
        (_, Some('#' | '!' | '%')) if !value.is_empty() => InputKind::Mlir,
        ("module", _) | (_, Some('"')) => InputKind::Mlir,
        (_, Some('a'..='z')) if word.contains('.') => InputKind::Mlir,
        _ => InputKind::Unknown,
    }
}

#[cfg(test)]
mod tests {
    use super::InputKind::*;
    use super::*;

    #[test]
    fn the_kind_comes_from_the_contents() {
        let cases: [(&[u8], _); 10] = [
            (b"// a comment\r\n\r\nspirv.module Logical GLSL450 {}", Mlir),
            (b"!t = !spirv.ptr<f32, Input>", Mlir),
            (b"; SPIR-V\n  OpCapability Shader", Assembly),
            (b"%1 = OpTypeVoid", Assembly),
            (b"\xef\xbb\xbf; ModuleID\ntarget triple = \"spirv64\"", LlvmText),
            (b"\xff\xfe@\0g\0", LlvmText),
            (b"\x03\x02\x23\x07", Binary),
            (b"ML\xefR", MlirBytecode),
            (b"; lines may end in a lone CR\rdefine void @f() {", LlvmText),
            (b"#version 450", Unknown),
        ];
        for (contents, kind) in cases {
            assert_eq!(Input::new(contents).kind(), kind, "{}", contents.escape_ascii());
        }
    }
}
