//! Assembles the functions of a large text side by side.
//!
//! A later part first reads the module's imports and types, which decide how literals are read. Ids
//! go by order of first mention, so it numbers its names on its own and is renumbered when appended.
//!
//! The cuts are guesses, since a landmark might be in a string. A wrong guess makes the stretch before
//! it fail, and any failure means starting over in one piece, which also finds the first error.

use std::ops::Range;

use memchr::{memmem, memrchr};
use spiracle_support::parallel;

use crate::AssemblyOptions;
use crate::assembler::Assembler;
use crate::ids::Ids;

/// Less text than this is not worth a thread.
const PART_BYTES: usize = 1 << 19;
/// Each part costs memory, and appending them is not parallel.
const MOST_PARTS: usize = 3;
const FUNCTION: &[u8] = b" = OpFunction ";

pub(crate) fn assemble_in_parts<'t>(text: &'t [u8], options: AssemblyOptions) -> Option<Vec<u32>> {
    if text.len() < 2 * PART_BYTES || options.preserve_numeric_ids {
        return None;
    }
    // The later parts skip the names and annotations between the imports and the types. Those can be long, and
    // define nothing that a literal depends on, which the first part checks.
    let imports_end = next_line_with(b"OpMemoryModel ", text, 0)?;
    let types = next_line_with(b" = OpType", text, imports_end)?;
    let functions = next_line_with(FUNCTION, text, types)?;

    let count = parallel::threads().min(text.len() / PART_BYTES).min(MOST_PARTS);
    let even_cuts = (1..count).map(|part| (text.len() / count * part).max(functions));
    let mut cuts: Vec<_> = even_cuts.filter_map(|cut| next_line_with(FUNCTION, text, cut)).collect();
    cuts.push(text.len());
    cuts.dedup();
    let later: Vec<_> = cuts.windows(2).map(|ends| ends[0]..ends[1]).collect();

    let read_first_part = || {
        let mut first = Assembler::new(text, options);
        read(&mut first, text, 0..imports_end)?;
        let known = first.ids.known_count();
        read(&mut first, text, imports_end..types).filter(|()| first.ids.known_count() == known)?;
        read(&mut first, text, types..functions)?;
        read(&mut first, text, functions..cuts[0]).map(|()| first)
    };
    let read_later_part = |(): &mut (), own: &Range<usize>| {
        let mut part = Assembler::for_part(Ids::for_part(text), own.len());
        read(&mut part, text, 0..imports_end)?;
        read(&mut part, text, types..functions)?;
        part.words.clear();
        part.ids.end_context();
        read(&mut part, text, own.clone()).map(|()| part)
    };
    let (first, parts) = parallel::join(text.len(), read_first_part, || {
        parallel::map(&later, text.len(), || (), read_later_part)
    });
    let mut whole = first?;
    let absorb = |part: Option<Assembler<'t>>| {
        let Assembler { ids, mut words, .. } = part?;
        whole.ids.absorb(ids, &mut words).map(|()| words)
    };
    let later_words: Vec<_> = parts.into_iter().map(absorb).collect::<Option<_>>()?;
    whole.finish().ok()?;
    // Joining the words needs room, which the tables of names make.
    let Assembler { ids, mut words, .. } = whole;
    drop(ids);
    later_words.into_iter().for_each(|later| words.extend(later));
    Some(words)
}

fn read<'t>(assembler: &mut Assembler<'t>, text: &'t [u8], stretch: Range<usize>) -> Option<()> {
    assembler.read(text.get(stretch)?, |_, _| {}).ok()
}

/// The start of the next line that has `landmark` after at most a result's name.
fn next_line_with(landmark: &[u8], text: &[u8], from: usize) -> Option<usize> {
    let at = from + memmem::find(&text[from..], landmark)?;
    let start = memrchr(b'\n', &text[..at]).map_or(0, |newline| newline + 1);
    match text[start..at].trim_ascii_start() {
        [] if landmark.starts_with(b"Op") => Some(start),
        [b'%', name @ ..] if !name.iter().any(u8::is_ascii_whitespace) => Some(start),
        _ => None,
    }
}
