//! Operand kinds, extended sets, extensions and generators.

use std::fmt;

use crate::{ExtInstSet, Extension, Namespace, OperandKind, tables};

/// The families of operand kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    Id,
    Literal,
    ValueEnum,
    BitEnum,
    /// A pair of operands.
    Composite,
}

impl OperandKind {
    #[inline]
    pub const fn namespace(self) -> Namespace {
        Namespace(1 + self as u16)
    }

    pub fn name(self) -> &'static str {
        tables::KINDS[self as usize].0.text()
    }

    #[inline]
    pub fn category(self) -> Category {
        tables::KINDS[self as usize].1
    }
}

impl ExtInstSet {
    #[inline]
    pub const fn namespace(self) -> Namespace {
        Namespace(1 + OperandKind::ALL.len() as u16 + self as u16)
    }

    /// The string in `OpExtInstImport`. If it ends in a dot, a revision number follows it there.
    pub fn import_name(self) -> &'static str {
        tables::IMPORT_NAMES[self as usize].text()
    }

    #[inline]
    pub fn is_non_semantic(self) -> bool {
        // Nearly every extended instruction is from one of these two, which spares comparing text.
        !matches!(self, Self::Glsl | Self::OpenCl) && is_non_semantic_import(self.import_name())
    }

    /// Whether it describes a program to a debugger. These sets give the same numbers to the instructions that they share.
    #[inline]
    pub fn is_debug_info(self) -> bool {
        matches!(self, Self::Debug | Self::OpenClDebug | Self::ShaderDebug)
    }

    pub fn from_import_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|set| {
            let own = set.import_name();
            if own.ends_with('.') { name.starts_with(own) } else { name == own }
        })
    }
}

/// Whether the set of this name, known to the grammar or not, has no effect on what a module does.
pub fn is_non_semantic_import(name: &str) -> bool {
    name.starts_with("NonSemantic.")
}

impl Extension {
    pub fn name(self) -> &'static str {
        tables::EXTENSION_NAMES[self as usize].text()
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.binary_search_by_key(&name, |extension| extension.name()).ok().map(|at| Self::ALL[at])
    }
}

impl fmt::Display for Extension {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// The vendor and the tool (which may be empty) behind the high half of a header's generator word.
pub fn generator(id: u16) -> Option<(&'static str, &'static str)> {
    let (_, vendor, tool) = tables::GENERATORS.iter().find(|row| row.0 == id)?;
    Some((vendor.text(), tool.text()))
}
