//! Reads the bodies of a large file on several threads.
//!
//! A first pass reads everything else, and takes each body to end at the first line that starts with
//! `}`, as it does in all that LLVM prints. Then each thread reads a run of bodies with a copy of the
//! parser, and the types and constants that it interned are moved to the original.
//!
//! It gives up on anything unusual, errors included, and leaves that to the single pass.

use spiracle_support::parallel;

use super::Parser;
use super::function::Parameter;
use crate::merge::{Extent, Renumbering};
use crate::{Body, Global, Result};

const BYTES_PER_INSTRUCTION: usize = 40;
/// Each thread copies the module's tables, so more would gain little.
const MOST_THREADS: usize = 8;

#[derive(Clone)]
pub(super) struct Skipped<'a> {
    function: Global,
    parameters: Vec<Parameter<'a>>,
    /// The offsets of the opening brace, and of the first token after the closing one.
    text: std::ops::Range<usize>,
}

pub(super) fn read(source: &[u8]) -> Option<Parser<'_>> {
    let instructions = source.len() / BYTES_PER_INSTRUCTION;
    let threads = parallel::threads_for(instructions).min(MOST_THREADS);
    if threads == 1 {
        return None;
    }
    let mut parser = super::top_level(source, Some(Vec::new())).ok()?;
    let skipped = parser.skipped.take()?;
    let (start, end) = (skipped.first()?.text.start, skipped.last()?.text.end);
    let share = |body: &Skipped| (body.text.start - start) / (end - start).div_ceil(threads);
    let runs: Vec<&[Skipped]> = skipped.chunk_by(|a, b| share(a) == share(b)).collect();
    let forks = parallel::map(
        &runs,
        instructions,
        || (),
        |(), run| {
            let mut fork = parser.clone();
            let bodies: Option<Vec<Body>> = run.iter().map(|body| fork.skipped_body(body)).collect();
            Some((fork.module, bodies?))
        },
    );
    let shared = Extent::of(&parser.module);
    for (run, fork) in runs.into_iter().zip(forks) {
        let (tables, bodies) = fork?;
        let renumbering = Renumbering::merge(&mut parser.module, &tables, shared)?;
        for (skipped, mut body) in run.iter().zip(bodies) {
            renumbering.apply(&mut body);
            parser.module.globals[skipped.function].function_mut()?.body = Some(body);
        }
    }
    Some(parser)
}

impl<'a> Parser<'a> {
    pub(super) fn skip_body(&mut self, function: Global, parameters: Vec<Parameter<'a>>) -> Result<()> {
        let start = self.token.start;
        let length =
            memchr::memmem::find(&self.source[start..], b"\n}").ok_or_else(|| self.expected("a body"))?;
        self.seek(start + length + 2);
        self.skipped.get_or_insert_default().push(Skipped {
            function,
            parameters,
            text: start..self.token.start,
        });
        Ok(())
    }

    fn skipped_body(&mut self, skipped: &Skipped<'a>) -> Option<Body> {
        let named_types = self.named_types.len();
        self.seek(skipped.text.start);
        let body =
            self.body(self.module.globals[skipped.function].origin.offset, &skipped.parameters).ok()?;
        (self.token.start == skipped.text.end && self.named_types.len() == named_types).then_some(body)
    }
}
