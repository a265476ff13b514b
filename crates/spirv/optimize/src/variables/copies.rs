//! Removes the copies of aggregates that stay in memory because they are indexed at run time.
//!
//! A front end copies a constant table to a variable to index it, and an argument in and out of one for a call.
//! An argument may also be an array of descriptors.

use cranelift_entity::SecondaryMap;
use spiracle_grammar::{Decoration, Op, StorageClass};
use spiracle_ssa::{Block, Global, Inst, Value};
use spiracle_support::HashMap;

use super::Access;
use crate::Body;
use crate::flow::Layout;

/// The most blocks over which a copy may stand in for its source.
const LONGEST_LOAN: usize = 512;

/// A load or a store of a variable or of a part of it.
#[derive(Clone, Copy)]
struct Touch {
    /// Its position among all the function's instructions.
    time: usize,
    block: Block,
    inst: Inst,
    is_store: bool,
    is_whole: bool,
}

/// In order. A variable that escapes has none.
type Touches = SecondaryMap<Inst, Vec<Touch>>;

impl Body<'_> {
    pub(crate) fn propagate_copies(&mut self) -> bool {
        let variables: Vec<Inst> = self.variables().map(|(variable, _)| variable).collect();
        if variables.is_empty() {
            return false;
        }
        let layout = self.layout();
        let touches = self.touches(&layout, &variables);
        let mut tables: HashMap<Global, Inst> = HashMap::default();
        // A variable that stands in for another has touches that the table lacks.
        let mut is_lender: SecondaryMap<Inst, bool> = SecondaryMap::new();
        let mut has_changed = false;
        let mut has_left_function = false;
        for variable in variables {
            let own = &touches[variable];
            let (stand_in, copies): (Value, _) =
                if let Some((table, store)) = self.constant_table(variable, own) {
                    let class = self.get(variable).operands[0];
                    self.respell(variable, Op::Variable, &[class, table.into()]);
                    ((*tables.entry(table).or_insert(variable)).into(), [store, None])
                } else if is_lender[variable] {
                    continue;
                } else if let Some((source, store)) = self.read_only_source(own) {
                    has_left_function = true;
                    (source, [Some(store), None])
                } else {
                    match self.loan(&layout, variable, &touches) {
                        Some((source, copies)) if !self.function.is_alias(source) => (source.into(), copies),
                        _ => continue,
                    }
                };
            has_changed |= stand_in != variable.into() || copies[0].is_some();
            copies.into_iter().flatten().for_each(|copy| self.respell(copy, Op::Nop, &[]));
            if let Value::Local(lender) = stand_in {
                is_lender[lender] = true;
            }
            self.function.replace(variable, stand_in);
        }
        self.function.resolve_aliases();
        if has_left_function {
            self.follow_storage_classes();
        }
        has_changed
    }

    fn touches(&self, layout: &Layout, variables: &[Inst]) -> Touches {
        let mut owners: SecondaryMap<Inst, Option<Inst>> = self.table_of_insts();
        variables.iter().for_each(|&variable| owners[variable] = Some(variable));
        let mut touches = Touches::new();
        let mut escaped = Vec::new();
        let code = layout.order.iter().flat_map(|&block| self.code(block).map(move |inst| (block, inst)));
        let phis =
            layout.order.iter().flat_map(|&block| self.phis(block).into_iter().map(move |phi| (block, phi)));
        for (time, (block, inst)) in code.chain(phis).enumerate() {
            for (at, operand) in self.get(inst).operands.iter().enumerate() {
                let Some(variable) = operand.as_inst().and_then(|pointer| owners[pointer]) else { continue };
                match self.access(inst, at) {
                    Access::Chain => owners[inst] = Some(variable),
                    access @ (Access::Load | Access::Store) => {
                        let (is_store, is_whole) = (access == Access::Store, *operand == variable.into());
                        touches[variable].push(Touch { time, block, inst, is_store, is_whole });
                    }
                    Access::Remark | Access::Escape => escaped.push(variable),
                }
            }
        }
        escaped.into_iter().for_each(|variable| touches[variable].clear());
        touches
    }

    /// The one constant that a variable ever holds, and the store that puts it there unless it starts with it.
    fn constant_table(&self, variable: Inst, touches: &[Touch]) -> Option<(Global, Option<Inst>)> {
        let mut stores = touches.iter().filter(|touch| touch.is_store);
        let (table, store) = match (self.get(variable).global(1), stores.next(), stores.next()) {
            (Some(table), None, _) if !touches.is_empty() => (table, None),
            (None, Some(only), None) if only.is_whole => (self.get(only.inst).global(1)?, Some(only.inst)),
            _ => return None,
        };
        let is_plain = self.get(variable).attached.decorations.is_empty();
        (is_plain && self.globals.get(table).op == Op::ConstantComposite).then_some((table, store))
    }

    /// A pointer to the read-only memory that a variable is only ever a copy of, and the store that copies it.
    fn read_only_source(&mut self, touches: &[Touch]) -> Option<(Value, Inst)> {
        let mut stores = touches.iter().filter(|touch| touch.is_store);
        let store = stores.next().filter(|only| only.is_whole && stores.next().is_none())?.inst;
        let variable = self.definition(self.get(store).value(0)?);
        let has_initializer = variable.operands.len() > 1;
        let load = self.get(store).operands[1].as_inst().filter(|&load| self.get(load).op == Op::Load)?;
        let pointer = self.get(load).value(0).filter(|&pointer| self.is_within_bounds(pointer))?;
        // All invocations must index a push constant alike, and an address may be less aligned than the variable.
        let is_equivalent = self.storage_class(pointer) != Some(StorageClass::PushConstant)
            && !self.globals.has_decoration(variable.attached.decorations, Decoration::Alignment);
        if has_initializer || !is_equivalent || !self.is_repeatable(load) {
            return None;
        }
        let Value::Local(chain) = pointer else { return Some((pointer, store)) };
        let (copy, entry) = (self.duplicate(chain), self.entry());
        let start = self.start_of(entry);
        self.function.blocks[entry].insts.insert(start, copy);
        Some((copy.into(), store))
    }

    /// The variable that a whole store copies, and the load that reads it.
    fn copied_by(&self, store: Touch, touches: &Touches) -> Option<(Inst, Touch)> {
        let load =
            self.get(store.inst).operands.get(1)?.as_inst().filter(|_| store.is_store && store.is_whole)?;
        let source = self.get(load).operands.first()?.as_inst().filter(|_| self.get(load).op == Op::Load)?;
        let earlier = &touches[source][..touches[source].partition_point(|touch| touch.time < store.time)];
        earlier
            .last()
            .filter(|last| last.inst == load && last.block == store.block)
            .map(|&load| (source, load))
    }

    /// The source that can stand in for `copy` as long as that is in use, and the stores that copy it in and back.
    fn loan(&self, layout: &Layout, copy: Inst, touches: &Touches) -> Option<(Inst, [Option<Inst>; 2])> {
        let own = &touches[copy];
        let (&first, &last) = own.first().zip(own.last())?;
        let (source, _) = self.copied_by(first, touches).filter(|&(source, _)| source != copy)?;
        let is_alike = self.get(source).attached.decorations == self.get(copy).attached.decorations;
        if !is_alike || !own.iter().all(|touch| layout.flow.dominates(first.block, touch.block)) {
            return None;
        }
        let later = &touches[source][touches[source].partition_point(|touch| touch.time < first.time)..];
        let next = later.first().copied();
        if own[1..].iter().all(|touch| !touch.is_store) {
            // Only a jump back into the stretch, past its start, could bring a later store between two loads.
            let is_unchanged = later.iter().all(|touch| !touch.is_store && !touch.is_whole)
                || next.is_some_and(|next| next.time > last.time)
                    && self.is_closed(layout, first.block, last.block);
            return is_unchanged.then_some((source, [Some(first.inst), None]));
        }
        let back = next
            .filter(|&next| self.copied_by(next, touches).is_some_and(|(_, load)| load.inst == last.inst))?;
        self.is_closed(layout, first.block, back.block)
            .then_some((source, [Some(first.inst), Some(back.inst)]))
    }

    /// Whether the blocks from `first` to `last` are entered only at the one, and left only from the other.
    fn is_closed(&self, layout: &Layout, first: Block, last: Block) -> bool {
        let span = layout.span(first, last);
        let position = |block: Block| layout.places[block].position as usize;
        let stays = |&block: &Block| {
            layout.flow.successors(block).all(|to| position(to) > span.start && position(to) <= span.end)
        };
        let comes_from_within =
            |&block: &Block| layout.flow.predecessors(block).all(|from| span.contains(&position(from)));
        span.len() <= LONGEST_LOAN
            && layout.order[span.clone()].iter().all(stays)
            && layout.order[span.start + 1..=span.end].iter().all(comes_from_within)
    }
}
