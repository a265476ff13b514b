//! Assembles the functions of a large text side by side.
//!
//! Ids are numbered in the order of first mention, so each later part numbers its new names on its
//! own, and is renumbered when it is appended. The cuts are guesses, since `OpFunction` might be in
//! a string. A wrong guess makes the part before it fail, and any failure means starting over in one
//! piece, which also finds the first error.

use std::ops::Range;
use std::sync::Arc;

use memchr::{memmem, memrchr};
use spiracle_support::parallel;

use crate::assemble::{Assembler, AssemblyOptions};
use crate::ids::Ids;

/// Less text than this is not worth a thread.
const PART_BYTES: usize = 1 << 19;
/// Each part costs memory, and appending them is not parallel.
const MOST_PARTS: usize = 4;

pub(crate) fn assemble_in_parts(text: &[u8], options: AssemblyOptions) -> Option<Vec<u32>> {
    if text.len() < 2 * PART_BYTES || options.preserve_numeric_ids {
        return None;
    }
    let preamble = next_function(text, 0)?;
    let rest = text.len() - preamble;
    let count = parallel::threads().min(rest / PART_BYTES).min(MOST_PARTS);
    let mut cuts: Vec<_> =
        (1..count).filter_map(|part| next_function(text, preamble + rest / count * part)).collect();
    cuts.push(text.len());
    cuts.dedup();
    let later: Vec<_> = cuts.windows(2).map(|ends| ends[0]..ends[1]).collect();
    if later.is_empty() {
        return None;
    }

    let mut whole = Assembler::new(text, options);
    whole.read(&text[..preamble], |_, _| {}).ok()?;
    let shared = Arc::new(whole.ids.clone());
    let read_part = |(): &mut (), part: &Range<usize>| {
        let mut assembler = Assembler::for_part(Ids::for_part(&shared, part.len()), part.len());
        assembler.read(&text[part.clone()], |_, _| {}).ok().map(|()| assembler)
    };
    let (first, parts) = parallel::join(
        text.len(),
        || whole.read(&text[preamble..cuts[0]], |_, _| {}),
        || parallel::map(&later, text.len(), || (), read_part),
    );
    first.ok()?;
    drop(shared);
    for part in parts {
        let Assembler { ids, mut words, .. } = part?;
        whole.ids.absorb(ids, &mut words)?;
        whole.words.append(&mut words);
    }
    whole.finish().ok()?;
    Some(whole.words)
}

/// The start of the first line after `from` that seems to begin a function.
fn next_function(text: &[u8], from: usize) -> Option<usize> {
    let at = from + memmem::find(&text[from..], b" = OpFunction ")?;
    let start = memrchr(b'\n', &text[..at])? + 1;
    let name = text[start..at].trim_ascii_start().strip_prefix(b"%")?;
    (!name.iter().any(u8::is_ascii_whitespace)).then_some(start)
}
