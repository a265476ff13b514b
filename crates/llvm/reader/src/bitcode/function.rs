//! The block of a function: its instructions, and what the records between them say about them.

use std::ops::Range;

use cranelift_entity::EntityRef;
use spiracle_support::Position;

use super::instructions::{INVOKE, Operands};
use super::stream::{Block, Entry, Record};
use super::{Fields, Reader, block_id, entry, malformed, text};
use crate::{Flags, Global, Instruction, Local, Metadata, Node, Op, Result, Type, unwinding};

const BLOCK_COUNT: u64 = 1;
const SAME_LOCATION: u64 = 33;
const LOCATION: u64 = 35;
const OPERAND_BUNDLE: u64 = 55;
const BLOCK_ADDRESS_USERS: u64 = 60;
const FIRST_DEBUG_RECORD: u64 = 61;
const DEBUG_DECLARATION: u64 = 62;
const LAST_DEBUG_RECORD: u64 = 66;

/// The tag of `convergencectrl`, which is fixed.
const CONVERGENCE_BUNDLE: u64 = 9;

/// How far a body has been read.
struct Progress {
    block_start: Local,
    last: Option<Local>,
    location: Option<Metadata>,
    /// The fields of the convergence token of the next call. Its bundles come before it.
    token: Vec<u64>,
    /// As in [`Operands`].
    pending: Vec<(usize, u32)>,
}

impl<'a> Reader<'a> {
    pub(super) fn function_block(&mut self, global: Global, mut block: Block<'a>) -> Result<()> {
        let module_values = self.values.len();
        let nodes = self.module.metadata.nodes.len() as u64;
        self.local_nodes = Some((self.local_nodes.map_or(nodes, |earlier| earlier.0), nodes));
        let function = self.module.globals[global].function();
        for &ty in function.iter().flat_map(|function| &function.signature.parameters) {
            self.values.push(self.body.push(Instruction::new(Op::Parameter, ty), &[]).into());
        }
        let parameters = module_values..self.values.len();
        let first = self.body.next_local();
        let mut progress = Progress {
            block_start: first,
            last: None,
            location: None,
            token: Vec::new(),
            pending: Vec::new(),
        };
        let mut record = Record::default();
        while let Some(entry) = block.next(&mut self.info, &mut record)? {
            match entry {
                Entry::Record(code) => self.body_record(code, Fields(&record.fields), &mut progress)?,
                Entry::Block(inner) => match inner.id {
                    block_id::CONSTANTS => self.constant_block(inner)?,
                    block_id::METADATA => self.metadata_block(inner)?,
                    block_id::VALUE_NAMES => self.parameter_names(global, parameters.clone(), inner)?,
                    block_id::ATTACHMENTS => {
                        self.records(inner, |reader, _, fields| reader.attachments(global, first, fields))?;
                    }
                    _ => {}
                },
            }
        }
        if progress.block_start != self.body.next_local() || progress.block_start == first {
            return Err(malformed("a function does not end with a terminator"));
        }
        for (position, number) in progress.pending {
            self.body.all_operands_mut()[position] = entry(&self.values, number.into(), "value")?;
        }
        self.values.truncate(module_values);
        let body = unwinding::remove(self.body.take()).map_err(malformed)?;
        self.module.globals[global].set_body(body);
        Ok(())
    }

    #[inline]
    fn body_record(&mut self, code: u64, mut fields: Fields, progress: &mut Progress) -> Result<()> {
        match code {
            DEBUG_DECLARATION => self.declaration(fields)?,
            BLOCK_COUNT | BLOCK_ADDRESS_USERS | FIRST_DEBUG_RECORD..=LAST_DEBUG_RECORD => {}
            OPERAND_BUNDLE => {
                if let [CONVERGENCE_BUNDLE, value @ ..] = fields.0 {
                    progress.token = value.to_vec();
                }
            }
            LOCATION | SAME_LOCATION => {
                if code == LOCATION {
                    let [line, column, scope] = fields.array()?;
                    let position = Position { line: line as u32, column: column as u32 };
                    let node = Node::Location { position, scope: self.optional_node(scope) };
                    progress.location = Some(self.module.metadata.nodes_mut().push(node));
                }
                if let Some(last) = progress.last {
                    self.body[last].origin.location = progress.location.into();
                }
            }
            _ => self.instruction(code, fields, progress)?,
        }
        Ok(())
    }

    #[inline]
    fn instruction(&mut self, code: u64, fields: Fields, progress: &mut Progress) -> Result<()> {
        let Progress { token, pending, .. } = progress;
        let mut instruction = Operands { reader: self, fields, pending }.instruction(code)?;
        if !token.is_empty() && instruction.op == Op::Call && code != INVOKE {
            Operands { reader: self, fields: Fields(token), pending }.typed_value()?;
            instruction.flags = instruction.flags | Flags::CONVERGES;
        }
        token.clear();
        let local = self.body.push(instruction, &[]);
        progress.last = Some(local);
        if instruction.ty != Type::VOID {
            self.values.push(local.into());
        }
        if instruction.op.is_terminator() || code == INVOKE {
            let block = self.body.add_block();
            self.body.fill_block(block, progress.block_start);
            progress.block_start = self.body.next_local();
        }
        Ok(())
    }

    /// Picks the names of the values numbered `parameters` from those of all values and blocks.
    fn parameter_names(
        &mut self,
        function: Global,
        parameters: Range<usize>,
        block: Block<'a>,
    ) -> Result<()> {
        const VALUE_NAME: u64 = 1;
        let mut names = vec![None; parameters.len()];
        self.records(block, |_, code, mut fields| {
            let value = fields.next()? as usize;
            if code == VALUE_NAME && parameters.contains(&value) {
                names[value - parameters.start] = Some(text(fields.0));
            }
            Ok(())
        })?;
        self.module.metadata.name_parameters(&mut self.module.globals[function].origin.attachments, names);
        Ok(())
    }

    /// A record of an odd length starts with the number of an instruction.
    fn attachments(&mut self, function: Global, first: Local, mut fields: Fields) -> Result<()> {
        if fields.0.len().is_multiple_of(2) {
            self.module.globals[function].origin =
                self.attach(self.module.globals[function].origin, fields)?;
            return Ok(());
        }
        let local = self.body.locals().nth(first.index().saturating_add(fields.next()? as usize));
        let local = local.ok_or_else(|| malformed("metadata is attached to no instruction"))?;
        self.body[local].origin = self.attach(self.body[local].origin, fields)?;
        Ok(())
    }
}
