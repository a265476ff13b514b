//! Regions, their blocks, and the branches between those.

use super::locations::Owner;
use super::{Argument, Parsed, Parser, Tolerance};
use crate::{Block, Location, OpKind, OpState, Region, Successor, Traits};

impl<'a> Parser<'a> {
    /// `^block` or `^block(%a, %b : i32, i32)`.
    pub fn successor(&mut self, state: &mut OpState) -> Parsed {
        let block = self.block_use()?;
        let before = state.operands.len();
        if self.eat(b'(') {
            let start = self.at;
            let operands = self.operands()?;
            if !operands.is_empty() {
                self.expect(b':')?;
                let types = self.types()?;
                self.resolve_all(state, &operands, &types, start)?;
            }
            self.expect(b')')?;
        }
        state.successors.push(Successor { block, argument_count: (state.operands.len() - before) as u32 });
        Ok(())
    }

    /// `, ^then, ^else {attributes}`, which ends a conditional branch.
    pub fn two_successors(&mut self, state: &mut OpState) -> Parsed {
        for _ in 0..2 {
            self.expect(b',')?;
            self.successor(state)?;
        }
        self.optional_attributes(state)
    }

    /// `{ blocks }`, for an op of kind `owner`. `arguments` are those of the entry block, if the op named them.
    ///
    /// The region of an isolated op that is no symbol table may get its blocks only after the op is made.
    pub fn region(&mut self, owner: OpKind, arguments: &[Argument<'a>]) -> Parsed<Region> {
        let region = self.ir.new_region();
        let traits = self.ir.kind_def(owner).map_or(Traits::NONE, |def| def.traits);
        let is_body = traits.has(Traits::ISOLATED) && !traits.has(Traits::SYMBOL_TABLE);
        if is_body && self.skipped_bodies.is_some() {
            self.skip_body(region, owner, arguments)?;
        } else {
            self.fill_region(region, owner, arguments)?;
        }
        Ok(region)
    }

    pub(super) fn fill_region(
        &mut self,
        region: Region,
        owner: OpKind,
        arguments: &[Argument<'a>],
    ) -> Parsed {
        let def = self.ir.kind_def(owner);
        self.expect_in(b'{', "to begin a region")?;
        let outer_dialect =
            std::mem::replace(&mut self.default_dialect, def.map_or("", |def| def.form.default_dialect));
        self.open_region(def.is_some_and(|def| def.traits.has(Traits::ISOLATED)));
        let outer_tolerance = self.tolerance;
        if def.is_some_and(|def| def.traits.has(Traits::DEVICE)) {
            // Code of a complete dialect holds no other ops.
            let is_closed = self.ir.dialect_of(self.ir.kind_name(owner)).is_some_and(|own| own.is_complete);
            self.tolerance =
                self.tolerance.min(if is_closed { Tolerance::GenericOps } else { Tolerance::UnknownOps });
        }
        if !arguments.is_empty() && self.peek() == b'^' {
            return Err(self.error("invalid block name in region with named arguments"));
        }
        while self.peek() != b'}' || self.ir.blocks(region).is_empty() && !arguments.is_empty() {
            let block = if self.peek() == b'^' { self.label()? } else { self.ir.new_block() };
            if self.ir.blocks(region).is_empty() {
                self.add_arguments(block, arguments)?;
            }
            self.ir.append_block(region, block);
            self.nested(|parser| {
                while !matches!(parser.peek(), b'^' | b'}') {
                    parser.tolerated_operation(block)?;
                }
                Ok(())
            })?;
        }
        self.advance(1);
        self.default_dialect = outer_dialect;
        self.tolerance = outer_tolerance;
        self.close_region(region)
    }

    fn label(&mut self) -> Parsed<Block> {
        let block = self.block_definition()?;
        if self.peek() == b'(' {
            let arguments = self.list(b"()", Self::named_argument)?;
            self.add_arguments(block, &arguments)?;
        }
        self.expect_in(b':', "after block name").map(|()| block)
    }

    fn add_arguments(&mut self, block: Block, arguments: &[Argument<'a>]) -> Parsed {
        for (index, argument) in arguments.iter().enumerate() {
            let value = self.ir.add_argument(block, argument.ty, Location::at(argument.offset));
            self.attach_location(Owner::Argument(block, index), argument.location);
            if let Some(name) = argument.name {
                self.define(name, value, 1)?;
            }
        }
        Ok(())
    }
}
