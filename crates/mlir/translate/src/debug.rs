//! How debug information rides in a location: `fused<details>["name"("file":line:column)]`, where
//! each of the three parts may be missing.

use spiracle_ir::{Attr, Ir, Location, LocationData, Name};
use spiracle_support::Position;

/// The entries of the details, which are a dictionary.
pub(crate) mod detail {
    /// Of a module: a dictionary for each `OpSource`.
    pub const SOURCES: &str = "sources";
    pub const LANGUAGE: &str = "language";
    pub const VERSION: &str = "version";
    pub const FILE: &str = "file";
    pub const TEXT: &str = "text";
    /// Of a module: a string for each `OpSourceExtension` and each `OpModuleProcessed`.
    pub const SOURCE_EXTENSIONS: &str = "source_extensions";
    pub const PROCESSES: &str = "processes";
    /// Of a module: a dictionary for each type whose text does not give its names.
    pub const TYPES: &str = "types";
    /// The type itself, or the identifier of a named struct.
    pub const TYPE: &str = "type";
    pub const NAME: &str = "name";
    pub const MEMBERS: &str = "members";
    /// Of a function with no body: the names of its parameters.
    pub const PARAMETERS: &str = "parameters";
}

/// What an `OpLine` says.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Line {
    pub file: Name,
    pub position: Position,
}

/// What import puts in a location.
#[derive(Clone, Copy, Default)]
pub(crate) struct DebugInfo {
    /// The name of the op's result or symbol. On a terminator, that of its block.
    pub name: Option<Name>,
    pub line: Option<Line>,
    pub details: Option<Attr>,
}

impl DebugInfo {
    #[inline]
    pub fn location(self, ir: &mut Ir) -> Location {
        let mut attr = self.line.map(|Line { file, position }| {
            ir.location_attr(LocationData::File { file, start: position, end: position })
        });
        if let Some(name) = self.name {
            attr = Some(ir.location_attr(LocationData::Named { name, child: attr }));
        }
        if self.details.is_some() {
            let part = attr.unwrap_or_else(|| ir.location_attr(LocationData::Unknown));
            attr =
                Some(ir.location_attr(LocationData::Fused { metadata: self.details, parts: [part].into() }));
        }
        Location::default().with_attr(attr)
    }
}

/// Starts the symbols and struct identifiers that import makes up, such as `spirv_fn_12`.
pub(crate) const MADE_UP: &str = "spirv_";

/// Export gives a made-up name no `OpName`, so a stripped module stays stripped.
pub(crate) fn is_made_up(name: &str) -> bool {
    let tail = name.strip_prefix(MADE_UP).and_then(|rest| rest.rsplit_once('_'));
    tail.is_some_and(|(_, number)| number.parse::<u32>().is_ok())
}
