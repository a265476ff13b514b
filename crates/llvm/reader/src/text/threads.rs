//! Reads the bodies of a large file on several threads.
//!
//! A first pass reads everything else, and takes each body to end at the first line that starts with
//! `}`, as it does in all that LLVM prints. Then copies of the parser read the bodies, as [`forks`] describes.
//!
//! It gives up on anything unusual, errors included, and leaves that to the single pass.

use spiracle_support::parallel;

use super::Parser;
use super::function::Parameter;
use crate::forks::Fork;
use crate::{Global, Result, forks};

const BYTES_PER_INSTRUCTION: usize = 40;

#[derive(Clone)]
pub(super) struct Skipped<'a> {
    function: Global,
    parameters: Vec<Parameter<'a>>,
    /// The offsets of the opening brace, and of the first token after the closing one.
    text: std::ops::Range<usize>,
}

pub(super) fn read(source: &[u8], runs: Option<usize>) -> Option<Parser<'_>> {
    let instructions = source.len() / BYTES_PER_INSTRUCTION;
    let threads = runs.unwrap_or_else(|| forks::threads_for(instructions));
    if threads < 2 {
        return None;
    }
    let mut parser = super::top_level(source, Some(Vec::new())).ok()?;
    let skipped = parser.skipped.take()?;
    let runs = forks::runs(skipped, threads, |body| body.text.len());
    if runs.len() < 2 {
        return None;
    }
    let forks = parallel::map(
        &runs,
        instructions,
        || (),
        |(), run| {
            let mut fork = parser.clone();
            fork.module.budget = parser.module.budget.share(runs.len());
            run.iter().try_for_each(|body| fork.skipped_body(body))?;
            (fork.name_count() == parser.name_count()).then(|| Fork::of(fork.module))
        },
    );
    forks::join(&mut parser.module, forks.into_iter().collect::<Option<_>>()?);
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

    fn skipped_body(&mut self, skipped: &Skipped<'a>) -> Option<()> {
        self.seek(skipped.text.start);
        let body =
            self.body(self.module.globals[skipped.function].origin.offset, &skipped.parameters).ok()?;
        self.module.globals[skipped.function].function_mut()?.body = Some(body);
        (self.token.start == skipped.text.end).then_some(())
    }

    /// A body that raises this has used a name that the rest of the file does not know.
    fn name_count(&self) -> usize {
        self.named_types.len() + self.globals.len() + self.nodes.len() + self.label_numbers.len()
    }
}
