//! `--inline`: replaces calls with the bodies of their functions, callees first.

mod legality;
mod splice;

use legality::Body;
use spiracle_ir::SymbolTable;
use spiracle_support::{Graph, limits};

use crate::prelude::*;
use crate::{Job, Options, Pipeline, rename};

struct Inliner {
    /// Runs on each function once its own calls are inlined.
    default_pipeline: Pipeline,
    /// Nested pipelines that replace the default for their kinds of function.
    op_pipelines: Pipeline,
    /// The largest callee, as a percentage of its caller's size.
    threshold: Option<u32>,
}

pub fn configure(options: &mut Options<'_>) -> Result<Job, String> {
    let inliner = Inliner {
        default_pipeline: Pipeline::parse_steps(options.text("default-pipeline").unwrap_or("canonicalize"))?,
        op_pipelines: Pipeline::parse_steps(options.text("op-pipelines").unwrap_or(""))?,
        threshold: options.number("inlining-threshold")?,
    };
    // MLIR repeats its work within a cycle of calls. Here the call that closes a cycle stays.
    options.number::<u32>("max-iterations")?;
    Ok(Box::new(move |ir, root, report| {
        let tables = scope::symbol_tables(ir, root, "the inliner")?;
        tables.into_iter().try_for_each(|table| inliner.run(ir, table, report))
    }))
}

/// The function that `op` calls, if it is a call.
fn callee(ir: &Ir, symbols: &SymbolTable, op: Op) -> Option<Op> {
    let is_call = ir.code(op) == Opcode::FunctionCall.into() || ir.op_name(op) == "func.call";
    is_call.then(|| symbols.referenced(ir, op, key::CALLEE))?
}

/// The functions that have bodies, each after those that it calls, except around a cycle.
fn callees_first(ir: &Ir, table: Op, symbols: &SymbolTable) -> Vec<Op> {
    let functions: Vec<Op> = ir
        .children(table)
        .filter(|&op| ir.has_trait(op, Traits::FUNCTION) && ir.body(op).is_some())
        .collect();
    let numbers: HashMap<Op, u32> = functions.iter().copied().zip(0..).collect();
    let root = functions.len() as u32;
    let mut edges: Vec<_> = (0..root).map(|number| (root, number)).collect();
    for (caller, &function) in (0..).zip(&functions) {
        let called =
            scope::ops(ir, function).into_iter().filter_map(|op| numbers.get(&callee(ir, symbols, op)?));
        edges.extend(called.map(|&called| (caller, called)));
    }
    let mut order = Vec::new();
    let leave = |number| order.extend(functions.get(number as usize));
    Graph::new(functions.len() + 1, edges.iter().copied()).depth_first(root, |_, _| {}, leave);
    order
}

impl Inliner {
    fn run(&self, ir: &mut Ir, table: Op, report: &mut String) -> Outcome {
        let symbols = SymbolTable::new(ir, table);
        let mut bodies = HashMap::<Op, Body>::default();
        let mut budget = limits::INLINED_OPS;
        for function in callees_first(ir, table, &symbols) {
            let ops = scope::ops(ir, function);
            let mut calls = HashMap::default();
            for &call in &ops {
                let Some(body) = callee(ir, &symbols, call).and_then(|callee| bodies.get(&callee)) else {
                    continue;
                };
                let is_small =
                    self.threshold.is_none_or(|percent| body.size * 100 <= ops.len() * percent as usize);
                if is_small && body.size <= budget && body.fits(ir, call) {
                    budget -= body.size;
                    calls.insert(call, *body);
                }
            }
            splice::inline_calls(ir, function, &calls);
            let pipeline =
                self.op_pipelines.nested_for(ir.op_name(function)).unwrap_or(&self.default_pipeline);
            pipeline.run_unverified(ir, function, report)?;
            bodies.extend(Body::of(ir, function).map(|body| (function, body)));
        }
        remove_unused_private_functions(ir, table, &symbols);
        Ok(())
    }
}

fn remove_unused_private_functions(ir: &mut Ir, table: Op, symbols: &SymbolTable) {
    let is_private = |op: Op| {
        ir.has_trait(op, Traits::FUNCTION)
            && ir.body(op).is_some()
            && ir.attr(op, key::LINKAGE).is_none()
            && ir.attr(op, key::VISIBILITY).and_then(|attr| ir.as_bytes(attr)) == Some(b"private")
    };
    let (private, mut pending): (Vec<Op>, Vec<Op>) = ir.children(table).partition(|&op| is_private(op));
    if private.is_empty() {
        return;
    }
    let mut used: HashSet<Op> = pending.iter().copied().collect();
    while let Some(user) = pending.pop() {
        let named = rename::symbols_used(ir, user).into_iter().filter_map(|name| symbols.get(name));
        pending.extend(named.filter(|&op| used.insert(op)));
    }
    private.into_iter().filter(|op| !used.contains(op)).for_each(|op| ir.detach(op));
}
