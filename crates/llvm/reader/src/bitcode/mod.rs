//! The reader of `.bc` files.
//!
//! Bitcode refers to types, values and metadata by their position in a table. The [`Reader`] keeps
//! those tables, and turns each position into a handle after checking it.

mod attributes;
mod constants;
mod function;
mod globals;
mod instructions;
mod metadata;
mod stream;
mod types;

use spiracle_support::{Diagnostic, HashMap, Place, parallel};
use stream::{Block, BlockInfo, Entry, Record};

use crate::forks::Fork;
use crate::metadata::Kind;
use crate::module::in_function;
use crate::{Attributes, Body, Global, Module, Result, SyncScope, Type, Value, forks};

pub(crate) const MAGIC: &[u8] = b"BC\xC0\xDE";
pub(crate) const WRAPPER_MAGIC: &[u8] = b"\xDE\xC0\x17\x0B";

const BYTES_PER_INSTRUCTION: usize = 6;

mod block_id {
    pub const MODULE: u64 = 8;
    pub const ATTRIBUTE_LISTS: u64 = 9;
    pub const ATTRIBUTE_GROUPS: u64 = 10;
    pub const CONSTANTS: u64 = 11;
    pub const FUNCTION: u64 = 12;
    pub const VALUE_NAMES: u64 = 14;
    pub const METADATA: u64 = 15;
    pub const ATTACHMENTS: u64 = 16;
    pub const TYPES: u64 = 17;
    pub const METADATA_KINDS: u64 = 22;
    pub const STRINGS: u64 = 23;
    pub const SYNC_SCOPES: u64 = 26;
}

#[cold]
fn malformed(why: &str) -> Box<Diagnostic> {
    refusal(format!("malformed bitcode: {why}"))
}

#[cold]
fn refusal(message: String) -> Box<Diagnostic> {
    Box::new(Diagnostic::error(Place::Whole, message))
}

#[cold]
fn unsupported(what: &str) -> Box<Diagnostic> {
    refusal(format!("{what} is not supported"))
}

/// The entry of a table that a field names.
#[inline]
fn entry<T: Copy>(table: &[T], position: u64, what: &str) -> Result<T> {
    let found = usize::try_from(position).ok().and_then(|position| table.get(position));
    found.copied().ok_or_else(|| malformed(&format!("there is no {what} number {position}")))
}

/// The fields of a record that are not read yet.
struct Fields<'r>(&'r [u64]);

impl<'r> Fields<'r> {
    #[inline]
    fn next(&mut self) -> Result<u64> {
        self.0.split_off_first().copied().ok_or_else(|| malformed("a record is too short"))
    }

    /// A field that older writers leave out, as do all writers when it is zero.
    fn optional(&mut self) -> u64 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    fn take(&mut self, count: u64) -> Result<&'r [u64]> {
        self.0.split_off(..count as usize).ok_or_else(|| malformed("a record is too short"))
    }

    fn array<const N: usize>(&mut self) -> Result<[u64; N]> {
        let fields = self.take(N as u64)?;
        Ok(std::array::from_fn(|at| fields[at]))
    }

    /// Skips a range of integers of `bits` bits.
    fn skip_range(&mut self, bits: u64) -> Result<()> {
        let words = if bits > 64 { self.next().map(|both| (both >> 32) + (both & 0xffff_ffff))? } else { 2 };
        self.take(words).map(drop)
    }
}

/// Signed numbers have their sign in the lowest bit.
fn signed(field: u64) -> i64 {
    match field {
        1 => i64::MIN,
        _ if field & 1 == 1 => -((field >> 1) as i64),
        _ => (field >> 1) as i64,
    }
}

fn bytes(fields: &[u64]) -> Vec<u8> {
    fields.iter().map(|&field| field as u8).collect()
}

fn text(fields: &[u64]) -> Box<str> {
    String::from_utf8_lossy(&bytes(fields)).into()
}

#[derive(Clone, Default)]
struct Reader<'a> {
    module: Module,
    info: BlockInfo,
    /// The names of all globals, back to back.
    names: &'a [u8],
    unclaimed_name_bytes: u64,
    types: Vec<Type>,
    /// Globals and constants, then the values of the function being read.
    values: Vec<Value>,
    attribute_groups: HashMap<u64, (attributes::Slot, Attributes)>,
    attribute_lists: Vec<attributes::List>,
    metadata_kinds: HashMap<u64, Option<Kind>>,
    /// The number of the first node that is local to the function being read, and its handle.
    local_nodes: Option<(u64, u64)>,
    /// The number of the value that a node of a function stands for.
    wrapped_values: HashMap<crate::Metadata, u64>,
    sync_scopes: Vec<SyncScope>,
    /// Variables and aliases, each with the value that it stands for.
    initializers: Vec<(Global, u64)>,
    /// The functions whose bodies are still to come, in order.
    bodiless: std::collections::VecDeque<Global>,
    body: Body,
}

/// What a wrapper holds. Its third and fourth words are the offset and the length of that.
fn unwrapped(wrapper: &[u8]) -> Option<&[u8]> {
    let [_, _, offset, length, ..] = wrapper.as_chunks().0 else { return None };
    let [offset, length] = [offset, length].map(|&word| u32::from_le_bytes(word) as usize);
    wrapper.get(offset..)?.get(..length)
}

pub(crate) fn read(mut input: &[u8], runs: Option<usize>) -> Result<Module> {
    if input.starts_with(WRAPPER_MAGIC) {
        input = unwrapped(input).unwrap_or_default();
    }
    let mut file =
        Block::top_level(input.strip_prefix(MAGIC).ok_or_else(|| malformed("the wrapper is empty"))?);
    let (mut reader, mut record, mut modules) = (Reader::default(), Record::default(), Vec::new());
    while let Some(Entry::Block(mut block)) = file.next(&mut reader.info, &mut record)? {
        if block.id == block_id::MODULE {
            modules.push(block);
        } else if block.id == block_id::STRINGS && block.next_record(&mut reader.info, &mut record)?.is_some()
        {
            reader.names = record.blob;
            reader.unclaimed_name_bytes = record.blob.len() as u64;
        }
    }
    match (modules.pop(), modules.is_empty()) {
        (Some(block), true) => reader.module_block(block, runs).map(|()| reader.module),
        (Some(_), false) => Err(unsupported("a file of several modules")),
        (None, _) => Err(malformed("there is no module")),
    }
}

impl<'a> Reader<'a> {
    fn module_block(&mut self, mut module: Block<'a>, runs: Option<usize>) -> Result<()> {
        let (mut record, mut bodies) = (Record::default(), Vec::new());
        while let Some(entry) = module.next(&mut self.info, &mut record)? {
            let block = match entry {
                Entry::Record(code) => {
                    self.module_record(code, Fields(&record.fields))?;
                    continue;
                }
                Entry::Block(block) => block,
            };
            match block.id {
                block_id::TYPES => self.type_block(block)?,
                block_id::ATTRIBUTE_GROUPS => {
                    self.records(block, |reader, _, fields| reader.attribute_group(fields))?
                }
                block_id::ATTRIBUTE_LISTS => {
                    self.records(block, |reader, _, fields| reader.attribute_list(fields))?
                }
                block_id::CONSTANTS => self.constant_block(block)?,
                block_id::METADATA | block_id::METADATA_KINDS => self.metadata_block(block)?,
                block_id::FUNCTION => {
                    let global =
                        self.bodiless.pop_front().ok_or_else(|| malformed("a body has no function"))?;
                    bodies.push((global, block));
                }
                block_id::SYNC_SCOPES => self.records(block, |reader, _, fields| {
                    reader.sync_scopes.push(SyncScope::named(&bytes(fields.0)));
                    Ok(())
                })?,
                _ => {}
            }
        }
        self.finish_globals()?;
        let instructions =
            bodies.iter().map(|(_, block)| block.bytes()).sum::<usize>() / BYTES_PER_INSTRUCTION;
        let count = runs.unwrap_or_else(|| forks::threads_for(instructions));
        let runs = forks::runs(bodies.clone(), count, |(_, block)| block.bytes());
        if runs.len() < 2 {
            return self.bodies(&bodies);
        }
        let forks = parallel::map(
            &runs,
            instructions,
            || (),
            |(), run| {
                let mut fork = self.clone();
                fork.module.budget = self.module.budget.share(runs.len());
                fork.bodies(run).ok().map(|()| Fork::of(fork.module))
            },
        );
        // A fork may only have run out of its share of the budget, so one thread finds the error.
        let Some(forks) = forks.into_iter().collect() else { return self.bodies(&bodies) };
        forks::join(&mut self.module, forks);
        Ok(())
    }

    fn bodies(&mut self, bodies: &[(Global, Block<'a>)]) -> Result<()> {
        bodies.iter().try_for_each(|(global, block)| {
            let read = self.function_block(*global, block.clone());
            read.map_err(|error| in_function(&self.module.globals[*global].name, error))
        })
    }

    /// Calls `each` with the code and the fields of every record of `block`.
    fn records(
        &mut self,
        mut block: Block<'a>,
        mut each: impl FnMut(&mut Self, u64, Fields) -> Result<()>,
    ) -> Result<()> {
        let mut record = Record::default();
        while let Some(code) = block.next_record(&mut self.info, &mut record)? {
            each(self, code, Fields(&record.fields))?;
        }
        Ok(())
    }

    #[inline]
    fn ty(&self, position: u64) -> Result<Type> {
        entry(&self.types, position, "type")
    }
}
