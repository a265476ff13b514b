//! Names the function that an error in the finished SPIR-V comes from.

use spiracle_llvm::{Global, Module, Origin};
use spiracle_support::{Diagnostic, Place};

/// What an instruction of SPIR-V remembers of its source. Bitcode has no text to point into, so
/// there it is the number of the global.
pub(crate) fn offset(module: &Module, global: Global, origin: Origin) -> u32 {
    if module.is_text { origin.offset } else { global.as_u32() }
}

/// Where each global starts, and what a message calls it.
pub struct Places {
    starts: Vec<(u32, String)>,
    is_text: bool,
}

impl Places {
    pub(crate) fn of(module: &Module) -> Self {
        let start = |(global, data): (_, &spiracle_llvm::GlobalData)| {
            (offset(module, global, data.origin), data.to_string())
        };
        let mut starts: Vec<_> = module.globals.iter().map(start).collect();
        starts.sort_by_key(|start| start.0);
        starts.dedup_by_key(|start| start.0);
        Self { starts, is_text: module.is_text }
    }

    /// An error about the compiled module, in terms of the source.
    pub fn locate(&self, mut error: Diagnostic) -> Diagnostic {
        if let Place::Text(span) = error.place
            && let Some((_, name)) =
                self.starts[..self.starts.partition_point(|it| it.0 <= span.start)].last()
        {
            error.message = format!("in {name}: {}", error.message);
        }
        for place in
            std::iter::once(&mut error.place).chain(error.notes.iter_mut().map(|note| &mut note.place))
        {
            if !self.is_text || matches!(place, Place::Word(_)) {
                *place = Place::Whole;
            }
        }
        error
    }
}
