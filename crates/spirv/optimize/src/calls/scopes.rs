//! Tells a debugger where inlined code was called from.

use spiracle_grammar::{ExtInstSet, Op, ShaderDebugOp as Debug};
use spiracle_ssa::{Global, Globals, Instruction, Note, Notes, Operand, Type};
use spiracle_support::HashMap;

/// Gives the scopes of one inlined body the `DebugInlinedAt` of its call.
pub(super) struct Scopes {
    /// There is none for a call outside any scope.
    call: Option<Global>,
    sources: HashMap<Notes, Notes>,
    /// By `DebugInlinedAt` of the callee, the one whose chain goes on to the call.
    chains: HashMap<Global, Global>,
}

/// Where a `DebugInlinedAt` names the one that it was itself inlined at.
const OUTER: usize = 4;

/// Where the note of a `DebugScope` names its `DebugInlinedAt`, if it has one.
const INLINED_AT: usize = 4;

impl Scopes {
    pub fn new(globals: &mut Globals, source_of_call: Notes) -> Self {
        Self {
            call: inlined_at(globals, source_of_call),
            sources: HashMap::default(),
            chains: HashMap::default(),
        }
    }

    /// The source notes of a copied instruction.
    #[inline]
    pub fn inlined(&mut self, globals: &mut Globals, source: Notes) -> Notes {
        let Some(call) = self.call else { return source };
        if let Some(&known) = self.sources.get(&source) {
            return known;
        }
        let mut notes: Vec<_> = globals.notes(source).map(|note| (note.op, note.operands.to_vec())).collect();
        for (op, operands) in &mut notes {
            if (Note { op: *op, operands }).debug_op() == Some(Debug::DebugScope) {
                let inner = operands.get(INLINED_AT).and_then(|operand| operand.as_global());
                operands.truncate(INLINED_AT);
                operands.push(self.chain(globals, inner, call).into());
            }
        }
        let new = globals.notes_of(notes.iter().map(|(op, operands)| Note { op: *op, operands }));
        self.sources.insert(source, new);
        new
    }

    /// A copy of the chain that starts at `inner`, with `call` at its end.
    fn chain(&mut self, globals: &mut Globals, inner: Option<Global>, call: Global) -> Global {
        let mut uncopied = Vec::new();
        let mut outer = call;
        for link in std::iter::successors(inner, |&link| globals.get(link).global(OUTER)) {
            if let Some(&copy) = self.chains.get(&link) {
                outer = copy;
                break;
            }
            // Marked at once, so that a chain that goes round ends.
            self.chains.insert(link, call);
            uncopied.push(link);
        }
        for link in uncopied.into_iter().rev() {
            let Instruction { op, ty, operands, .. } = globals.get(link);
            let operands: Vec<Operand> = operands.iter().copied().take(OUTER).chain([outer.into()]).collect();
            outer = globals.add(Instruction::new(op, ty, &operands));
            self.chains.insert(link, outer);
        }
        outer
    }
}

fn inlined_at(globals: &mut Globals, source: Notes) -> Option<Global> {
    let scope = globals.notes(source).find(|note| note.debug_op() == Some(Debug::DebugScope))?;
    let [ty, set, _, place @ ..] = &scope.operands.to_vec()[..] else { return None };
    let line = globals.source_line(source).map_or(0, |at| at.line);
    let line = match globals.extended_set(set.as_global()?)? {
        ExtInstSet::ShaderDebug => globals.word_constant(line).into(),
        _ => Operand::Literal(line),
    };
    let operands = [&[*set, Operand::literal(Debug::DebugInlinedAt), line], place].concat();
    Some(globals.add(Instruction::new(Op::ExtInst, ty.as_global().map(Type), &operands)))
}
