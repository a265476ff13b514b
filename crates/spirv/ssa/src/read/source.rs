//! Follows the instructions that say where the next ones came from.
//!
//! An `OpLine`, a `DebugScope` and a `DebugLine` each hold until the next of their kind, or the end of
//! the block. As instructions they would stand in every pass's way, so each becomes a note on the
//! instructions that it covers.

use spiracle_binary as flat;
use spiracle_grammar::{ExtInstSet, Op, ShaderDebugOp as Debug};
use spiracle_model::Model;

use super::{Decoder, Read};
use crate::{Globals, Note, Notes, Operand};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Line,
    Scope,
    DebugLine,
}

/// The kind that an instruction sets, and whether it sets it to something.
#[inline]
fn marker(model: &Model<'_>, flat: flat::Instruction<'_>) -> Option<(Kind, bool)> {
    match flat.op() {
        Op::Line => Some((Kind::Line, true)),
        Op::NoLine => Some((Kind::Line, false)),
        // The debug sets share their numbers, but only one has lines.
        Op::ExtInst if model.is_debug_info(flat) => {
            let has_lines = model.extended_set(flat) == Some(ExtInstSet::ShaderDebug);
            match flat.input(1) {
                Debug::DebugScope => Some((Kind::Scope, true)),
                Debug::DebugNoScope => Some((Kind::Scope, false)),
                Debug::DebugLine if has_lines => Some((Kind::DebugLine, true)),
                Debug::DebugNoLine if has_lines => Some((Kind::DebugLine, false)),
                _ => None,
            }
        }
        _ => None,
    }
}

#[inline]
pub(super) fn is_marker(model: &Model<'_>, flat: flat::Instruction<'_>) -> bool {
    marker(model, flat).is_some()
}

/// The markers in force.
#[derive(Default)]
pub(super) struct Source {
    /// By kind, the encoded note.
    markers: [Vec<Operand>; 3],
    notes: Notes,
    has_changed: bool,
}

impl Source {
    /// Takes up where the line of a function's head left off.
    pub fn after(head: Notes, globals: &Globals) -> Self {
        let mut source = Self { notes: head, ..Self::default() };
        globals.notes(head).for_each(|line| line.encode(&mut source.markers[Kind::Line as usize]));
        source
    }

    pub fn clear(&mut self) {
        self.markers.iter_mut().for_each(Vec::clear);
        self.notes = Notes::default();
        self.has_changed = false;
    }

    pub fn update(
        &mut self,
        flat: flat::Instruction<'_>,
        decoder: &mut Decoder<'_>,
        globals: &mut Globals,
    ) -> Read {
        let Some((kind, is_set)) = marker(decoder.ids.model, flat) else { return Ok(()) };
        let encoded = &mut self.markers[kind as usize];
        encoded.clear();
        self.has_changed = true;
        if is_set {
            let marker = decoder.decode(flat, Notes::default(), globals)?;
            let operands: Vec<_> =
                marker.ty.map(Operand::from).into_iter().chain(marker.operands.iter().copied()).collect();
            if operands.iter().any(|operand| operand.as_inst().is_some() || operand.as_block().is_some()) {
                return Err(decoder.error(flat, "it can use only ids from outside functions"));
            }
            Note { op: flat.op(), operands: &operands }.encode(encoded);
        }
        Ok(())
    }

    #[inline]
    pub fn notes(&mut self, globals: &mut Globals) -> Notes {
        if std::mem::take(&mut self.has_changed) {
            self.notes = globals.list(&self.markers.concat());
        }
        self.notes
    }
}
