//! Regions, the branches between their blocks, and calls.

use spiracle_ir::{Region, Traits};
use spiracle_kernels::cf::{CASE_VALUES, case_bits};
use spiracle_kernels::func::CALLEE;
use spiracle_ssa::{Block, Inst};
use spiracle_support::limits;

use crate::prelude::*;

/// A block of a region with branches.
struct Target {
    block: Block,
    /// What the predecessors that came before it bring.
    arms: Vec<(Lanes, Block)>,
    is_loop_header: bool,
    /// Once a loop's header is written.
    phis: Option<Vec<Inst>>,
}

/// Whether it hands values to the op around its block. That op's verifier has then checked their types.
fn is_exit(ir: &Ir, terminator: Op) -> bool {
    let owner = ir.parent_op(terminator).map_or("", |owner| ir.op_name(owner));
    match (owner, ir.op_name(terminator)) {
        ("func.func", name) => name == "func.return",
        ("gpu.func", name) => name == "gpu.return",
        ("scf.execute_region", name) => name == "scf.yield",
        ("gpu.all_reduce", name) => name == "gpu.yield",
        // Every other op has regions of one block.
        _ => true,
    }
}

impl Lowering<'_> {
    /// Translates a region whose entry block gets `arguments`. Returns the lanes that it yields or returns.
    pub fn region(&mut self, region: Region, arguments: &[Value]) -> Checked<Lanes> {
        let entry = self.ir.blocks(region)[0];
        self.define(self.ir.arguments(entry).iter().copied(), arguments)?;
        self.defined_region(region)
    }

    /// Like [`Self::region`], once the arguments have their lanes.
    pub fn defined_region(&mut self, region: Region) -> Checked<Lanes> {
        let (ir, owner) = (self.ir, self.op);
        let lanes = self.deeper(|this| match *ir.blocks(region) {
            [only] if ir.last_op(only).is_some_and(|last| is_exit(ir, last)) => {
                this.block(only).map(|terminator| this.joined(ir.operands(terminator)))
            }
            _ => this.branching_region(region),
        })?;
        self.enter(owner);
        Ok(lanes)
    }

    /// Every recursion over regions, calls and nests of loops passes through here.
    pub fn deeper(&mut self, inner: impl FnOnce(&mut Self) -> Checked<Lanes>) -> Checked<Lanes> {
        if self.depth == limits::NESTING {
            return self.refuse(format_args!(
                "is nested in more regions and calls than the limit of {}",
                limits::NESTING
            ));
        }
        self.depth += 1;
        let lanes = inner(self);
        self.depth -= 1;
        lanes
    }

    /// Translates all but the terminator, and returns that.
    pub fn block(&mut self, block: ir::Block) -> Checked<Op> {
        let ir = self.ir;
        for op in ir.ops(block) {
            if ir.has_trait(op, Traits::TERMINATOR) {
                self.enter(op);
                return Ok(op);
            }
            self.lower(op)?;
        }
        self.refuse("ends a block without being a terminator")
    }

    /// Writes the blocks as they are, each after those that lead to it. For Vulkan they get their structure later.
    fn branching_region(&mut self, region: Region) -> Checked<Lanes> {
        let (ir, emit, owner) = (self.ir, self.emit, self.op);
        self.leftovers.has_branches = true;
        let graph = ir.control_flow(region);
        let order = graph.reverse_postorder(0);
        let new_target =
            |_| Target { block: emit.new_block(), arms: Vec::new(), is_loop_header: false, phis: None };
        // The last is the region's exit.
        let mut targets: Vec<Target> = (0..=graph.node_count()).map(new_target).collect();
        let mut is_passed = vec![false; graph.node_count()];
        for &from in &order {
            is_passed[from as usize] = true;
            for &to in graph.successors(from) {
                targets[to as usize].is_loop_header |= is_passed[to as usize];
            }
        }
        emit.jump(targets[0].block);
        for position in order {
            let block = ir.blocks(region)[position as usize];
            // Those of the entry block have their lanes.
            let arguments = if position == 0 { &[] } else { ir.arguments(block) };
            self.open(&mut targets[position as usize], arguments)?;
            emit.apart(|| self.block(block).and_then(|terminator| self.terminate(terminator, &mut targets)))?;
        }
        let exit = &targets[graph.node_count()];
        emit.start(exit.block);
        self.enter(owner);
        if !exit.arms.is_empty() {
            return Ok(emit.merge_lanes(&exit.arms));
        }
        let results = ir.results(owner).map(|result| self.zeros(ir.type_of(result)));
        Ok(results.collect::<Checked<Vec<_>>>()?.concat())
    }

    fn open(&mut self, target: &mut Target, arguments: &[ir::Value]) -> Checked {
        self.emit.start(target.block);
        if !target.is_loop_header {
            return self.define(arguments.iter().copied(), &self.emit.merge_lanes(&target.arms));
        }
        let phis = target.phis.insert(self.emit.open_phis(&target.arms));
        self.define_carried(arguments, &phis.iter().map(|&phi| phi.into()).collect::<Lanes>())
    }

    fn terminate(&mut self, op: Op, targets: &mut [Target]) -> Checked {
        let (ir, emit) = (self.ir, self.emit);
        // Each edge gets a block, since two may pass different values to one target.
        let edges: Vec<Block> = ir.successors(op).iter().map(|_| emit.new_block()).collect();
        match ir.op_name(op) {
            "cf.br" => _ = emit.jump(edges[0]),
            "cf.cond_br" => emit.effect(
                Opcode::BranchConditional,
                &[self.scalar(0).into(), edges[0].into(), edges[1].into()],
            ),
            "cf.switch" => {
                let selector = emit.filled(self.scalar(0), self.operand_number(0)?.width(), false);
                let mut seen = HashSet::default();
                let distinct =
                    case_bits(ir, op, CASE_VALUES).zip(&edges[1..]).filter(|&(case, _)| seen.insert(case));
                let (cases, blocks): (Vec<u64>, Vec<Block>) = distinct.unzip();
                emit.branch_by(selector, &cases, &[&edges[..1], &blocks].concat());
            }
            "ub.unreachable" => emit.effect(Opcode::Unreachable, &[]),
            _ if is_exit(ir, op) => {
                return self.arrive(&mut targets[targets.len() - 1], self.joined(ir.operands(op)));
            }
            _ => return self.refuse_op(),
        }
        for (edge, (block, passed)) in edges.into_iter().zip(ir.edges(op)) {
            emit.start(edge);
            self.arrive(&mut targets[ir.position(block) as usize], self.joined(passed))?;
        }
        Ok(())
    }

    fn arrive(&self, target: &mut Target, lanes: Lanes) -> Checked {
        let from = self.emit.jump(target.block);
        let Some(phis) = &target.phis else {
            target.arms.push((lanes, from));
            return Ok(());
        };
        self.emit.add_arms(phis, &lanes, from);
        self.check_carried(&phis.iter().map(|&phi| phi.into()).collect::<Lanes>(), &lanes)
    }
}

pub fn call(l: &mut Lowering<'_>) -> Checked<Lanes> {
    let ir = l.ir;
    let callee = l.context.symbols.referenced(ir, l.op, CALLEE).filter(|&callee| ir.body(callee).is_some());
    let Some(callee) = callee else {
        return l.refuse("calls a function that has no body in its `gpu.module`");
    };
    if l.callers.contains(&callee) {
        return l.refuse("is recursive, which SPIR-V does not allow");
    }
    let arguments = l.joined(ir.operands(l.op));
    let own_values = std::mem::take(&mut l.values);
    l.callers.push(callee);
    let results = l.region(ir.regions(callee)[0], &arguments)?;
    l.callers.pop();
    l.values = own_values;
    Ok(results)
}

/// A device cannot abort, so an invocation whose assertion fails ends there.
pub fn assert(l: &mut Lowering<'_>) -> Checked<Lanes> {
    let condition = l.scalar(0);
    l.emit.build(|builder| {
        let [failed, rest] = [(); 2].map(|()| builder.new_block());
        builder.set_merge(rest, None);
        builder.branch_if(condition, rest, failed);
        builder.start(failed);
        builder.effect(Opcode::Return, &[]);
        builder.start(rest);
    });
    Ok(Vec::new())
}
