//! Assembles a whole text: into bare words, or into a module that knows the text's lines and names.

use spiracle_binary::{Id, Module, Origin};
use spiracle_grammar::Version;
use spiracle_support::{Diagnostic, HashMap, Place};

use crate::Names;
use crate::assembler::Assembler;
use crate::lexer::Lexer;
use crate::parts::assemble_in_parts;

/// How to [`assemble`].
#[derive(Clone, Copy, Debug, Default)]
pub struct AssemblyOptions {
    /// The header's version. The default is that of a leading `; Version: 1.3` comment, or the latest.
    pub version: Option<Version>,
    /// Whether `%7` is id 7, with other names filling the gaps.
    pub preserve_numeric_ids: bool,
}

/// A module whose [`Module::place`]s are in the text, and the name that each id has there.
#[derive(Clone, Debug)]
pub struct Assembled {
    pub module: Module,
    pub names: Names,
}

/// The words that `text` spells, header included. With `!` words they need not form a module.
pub fn assemble(text: &[u8], options: AssemblyOptions) -> Result<Vec<u32>, Diagnostic> {
    if let Some(words) = assemble_in_parts(text, options) {
        return Ok(words);
    }
    let mut assembler = Assembler::new(text, options);
    assembler.read(text, |_, _| {}).and_then(|()| assembler.finish()).map_err(|error| *error)?;
    Ok(assembler.words)
}

/// Assembles for a later stage that speaks of the text's lines and names.
pub fn assemble_module(text: &[u8], options: AssemblyOptions) -> Result<Assembled, Diagnostic> {
    let mut assembler = Assembler::new(text, options);
    let mut starts = Vec::new();
    let read = assembler.read(text, |word, offset| starts.push((word, Origin::at(offset))));
    read.and_then(|()| assembler.finish()).map_err(|error| *error)?;
    // `!` words can split and join instructions, so the two are matched by word, not by count.
    let origin_of =
        |word: u32| starts[..starts.partition_point(|start| start.0 <= word)].last().map(|start| start.1);
    let mut module = Module::from_words(assembler.words).map_err(|mut error| {
        if let Place::Word(word) = error.place {
            error.place = origin_of(word).unwrap_or_default().into();
        }
        error
    })?;
    let origins = module.instructions().map(|instruction| {
        let word = module.offset(instruction.index());
        let same_count = starts.get(instruction.index().0 as usize).filter(|start| start.0 == word);
        same_count.map(|start| start.1).or_else(|| origin_of(word)).unwrap_or_default()
    });
    module.set_origins(origins.collect());
    // The module has numbers of its own for ids that were preserved and are sparse.
    let dense_ids = (0..module.id_count() as u32).map(Id);
    let renumbered: HashMap<_, _> =
        dense_ids.map(|id| (Id(module.original_id(id)), id)).filter(|(old, new)| old != new).collect();
    let mut names = Names::numeric(&module);
    assembler.ids.for_each_name(|id, name| names.set(renumbered.get(&id).copied().unwrap_or(id), name));
    Ok(Assembled { module, names })
}

/// The version in the header that a disassembler wrote.
pub fn version_comment(text: &[u8]) -> Option<Version> {
    let comments = String::from_utf8_lossy(&text[..Lexer::new(text).span().start as usize]);
    comments
        .split(['\r', '\n'])
        .find_map(|line| Version::parse(line.trim().strip_prefix("; Version:")?.trim()))
}
