//! Turns source notes back into markers, wherever one instruction's differ from the last one's.

use spiracle_binary::Stream;
use spiracle_grammar::{Op, ShaderDebugOp as Debug};

use super::Ids;
use crate::{Attached, Globals, Note, Notes, Operand};

/// The markers in force. The end of a block resets them.
#[derive(Clone, Copy, Default)]
pub(super) struct Source(Notes);

impl Source {
    /// Passes on each marker that it takes to put `new` in force.
    #[inline]
    pub fn move_to(&mut self, new: Notes, globals: &Globals, mut emit: impl FnMut(Note<'_>)) {
        if self.0 != new {
            difference(std::mem::replace(&mut self.0, new), new, globals, &mut emit);
        }
    }

    /// Outside functions there are only lines.
    pub fn write_lines(&mut self, attached: Attached, ids: Ids<'_>, stream: &mut Stream) {
        self.move_to(attached.source, ids.globals, |marker| {
            if marker.op != Op::ExtInst {
                let words: Vec<u32> = marker.operands.iter().map(|&operand| ids.word(operand)).collect();
                stream.begin(marker.op, attached.origin).words(&words);
            }
        });
    }
}

fn difference(old: Notes, new: Notes, globals: &Globals, emit: &mut dyn FnMut(Note<'_>)) {
    // Each kind of marker, and the debug instruction that ends it. An `OpLine` is no debug instruction.
    let kinds = [
        (None, None),
        (Some(Debug::DebugScope), Some(Debug::DebugNoScope)),
        (Some(Debug::DebugLine), Some(Debug::DebugNoLine)),
    ];
    for (kind, end) in kinds {
        let of_kind = |notes| globals.notes(notes).find(|note| note.debug_op() == kind);
        match (of_kind(old), of_kind(new), end) {
            (old, new, _) if old == new => {}
            (_, Some(new), _) => emit(new),
            (Some(Note { op, operands: &[ty, set, ..] }), None, Some(end)) => {
                emit(Note { op, operands: &[ty, set, Operand::literal(end)] });
            }
            _ => emit(Note { op: Op::NoLine, operands: &[] }),
        }
    }
}
