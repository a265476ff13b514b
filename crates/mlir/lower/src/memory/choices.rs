//! Memrefs that are in one of several buffers, such as the two that a loop swaps.
//!
//! Vulkan cannot choose between pointers. So the number of the buffer is chosen, and each access switches on it.

use spiracle_ir::{Region, ValueDef};

use super::BufferId;
use crate::prelude::*;

/// For each block argument of a region, the values that branches pass to it.
pub(super) type Passed = HashMap<ir::Value, Vec<ir::Value>>;

impl Lowering<'_> {
    /// Writes `access` for each buffer that `buffer` may be.
    pub fn with_buffer(
        &mut self,
        buffer: Value,
        access: impl Fn(&mut Self, BufferId) -> Checked<Lanes>,
    ) -> Checked<Lanes> {
        let emit = self.emit;
        let candidates = self.candidates(buffer);
        if emit.known(buffer).is_none() {
            self.buffers.choices.insert(buffer, candidates.clone());
        }
        let cases: Vec<u64> = candidates[1..].iter().map(|id| id.0.into()).collect();
        emit.switch(buffer, &cases, |arm| access(self, candidates[arm]))
    }

    /// The buffers that a lane may name, found through its selects and phis. There is at least one.
    fn candidates(&self, buffer: Value) -> Vec<BufferId> {
        let mut found = Vec::new();
        let mut seen = HashSet::default();
        let mut pending = vec![buffer];
        while let Some(value) = pending.pop() {
            match (self.emit.known(value), self.buffers.choices.get(&value), self.emit.definition(value)) {
                (Some(id), ..) => found.push(BufferId(id as u32)),
                (_, Some(choices), _) => found.extend(choices),
                (.., Some((op, operands))) => {
                    let chosen = if op == Opcode::Select { &operands[1..] } else { &operands[..] };
                    pending.extend(chosen.iter().filter(|&&operand| seen.insert(operand)));
                }
                _ => {}
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    /// Defines the arguments that a loop carries, before it is known what comes around to them.
    pub fn define_carried(&mut self, arguments: &[ir::Value], lanes: &[Value]) -> Checked {
        let mut first = 0;
        for &argument in arguments {
            let ty = self.ir.type_of(argument);
            if self.is_memory(ty) {
                let choices = self.sources(argument)?;
                self.buffers.choices.insert(lanes[first], choices);
            }
            first += self.width_of(ty)?;
        }
        self.define(arguments.iter().copied(), lanes)
    }

    /// Checks that no buffer comes around a loop that its start did not expect.
    pub fn check_carried(&self, phis: &[Value], next: &[Value]) -> Checked {
        for (phi, &lane) in phis.iter().zip(next) {
            if let Some(expected) = self.buffers.choices.get(phi)
                && !self.candidates(lane).iter().all(|buffer| expected.contains(buffer))
            {
                return self
                    .refuse("carries memory from a call to its next turn; run `mlir-opt --inline` first");
            }
        }
        Ok(())
    }

    /// The buffers that may flow to a memref that is not translated yet, and perhaps more.
    fn sources(&mut self, start: ir::Value) -> Checked<Vec<BufferId>> {
        let ir = self.ir;
        let mut found = Vec::new();
        let mut seen = HashSet::from_iter([start]);
        let mut pending = vec![start];
        while let Some(value) = pending.pop() {
            if let Some(lanes) = self.values.get(&value) {
                found.extend(self.candidates(lanes[0]));
                continue;
            }
            match ir.defining_op(value).map(|op| (op, ir.op_name(op))) {
                Some((op, "memref.get_global")) => {
                    let view = self.global(op)?;
                    found.extend(self.candidates(view[0]));
                }
                Some((_, "memref.alloc" | "memref.alloca")) => {
                    return self.refuse(
                        "carries memory that it allocates to its next turn, which would allocate it again",
                    );
                }
                _ => pending.extend(self.inflows(value).into_iter().filter(|&given| seen.insert(given))),
            }
        }
        found.sort_unstable();
        found.dedup();
        Ok(found)
    }

    /// The memrefs that may become `value`, or that it may be a view of.
    fn inflows(&mut self, value: ir::Value) -> Vec<ir::Value> {
        let ir = self.ir;
        match ir.value_def(value) {
            ValueDef::Result(op) if ir.regions(op).is_empty() => ir
                .operands(op)
                .iter()
                .copied()
                .filter(|&operand| self.is_memory(ir.type_of(operand)))
                .collect(),
            ValueDef::Result(op) => yielded_to(ir, op, &ir.results(op).collect::<Vec<_>>(), value),
            ValueDef::Argument(block) => {
                let Some(region) = ir.parent_region(block) else { return Vec::new() };
                if let (0, Some(owner)) = (ir.position(block), ir.region_owner(region)) {
                    return yielded_to(ir, owner, ir.arguments(block), value);
                }
                let passed = self.buffers.passed.entry(region).or_insert_with(|| passed_in(ir, region));
                passed.get(&value).cloned().unwrap_or_default()
            }
            _ => Vec::new(),
        }
    }
}

/// What `owner` and the exits of its regions may give to `value`, which is one of `receivers`: its results, or
/// the arguments of a region. Bounds, counters and conditions come first, so all these lists align at their ends.
fn yielded_to(ir: &Ir, owner: Op, receivers: &[ir::Value], value: ir::Value) -> Vec<ir::Value> {
    let from_end = receivers.iter().rev().take_while(|&&other| other != value).count();
    let blocks = ir.regions(owner).iter().flat_map(|&region| ir.blocks(region));
    let exits = blocks.filter_map(|&block| ir.last_op(block)).filter(|&end| ir.successors(end).is_empty());
    let given = exits.chain([owner]).filter_map(|op| ir.operands(op).iter().copied().nth_back(from_end));
    given.filter(|&given| ir.type_of(given) == ir.type_of(value)).collect()
}

/// A block that never runs passes nothing.
fn passed_in(ir: &Ir, region: Region) -> Passed {
    let mut passed = Passed::default();
    let reachable = ir.control_flow(region).reverse_postorder(0);
    let branches =
        reachable.into_iter().filter_map(|position| ir.last_op(ir.blocks(region)[position as usize]));
    for (target, values) in branches.flat_map(|branch| ir.edges(branch)) {
        for (&argument, &value) in ir.arguments(target).iter().zip(values) {
            passed.entry(argument).or_default().push(value);
        }
    }
    passed
}
