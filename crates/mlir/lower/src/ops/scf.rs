//! `scf`, and the loops and conditions that `affine` shares with it. A parallel loop runs its turns in order.

use spiracle_kernels::scf::{CASES, FORALL_BOUNDS, UNSIGNED};

use super::Rule::{self, Whole};
use crate::prelude::*;

pub fn rule(name: &str) -> Option<Rule> {
    Some(Whole(match name {
        "if" => |l| l.either_region(l.scalar(0)),
        "for" => for_loop,
        "while" => while_loop,
        "index_switch" => switch,
        "execute_region" => |l| l.region(l.ir.regions(l.op)[0], &[]),
        "parallel" => parallel,
        "forall" => forall,
        _ => return None,
    }))
}

impl Lowering<'_> {
    /// The op's first region if the condition holds, and else its second, which may be empty.
    pub fn either_region(&mut self, condition: Value) -> Checked<Lanes> {
        let (ir, emit) = (self.ir, self.emit);
        let regions = ir.regions(self.op);
        match ir.blocks(regions[1]) {
            [] => emit.guarded(condition, &[], || self.region(regions[0], &[])),
            _ => {
                emit.choose(condition, |holds| self.region(if holds { regions[0] } else { regions[1] }, &[]))
            }
        }
    }

    /// One turn of the op's body, which takes a counter and then what the loop carries.
    pub fn turn(&mut self, counter: Value, carried: &[Value]) -> Checked<Lanes> {
        let region = self.ir.regions(self.op)[0];
        let arguments = self.ir.arguments(self.ir.blocks(region)[0]);
        self.define(arguments[..1].iter().copied(), &[counter])?;
        self.define_carried(&arguments[1..], carried)?;
        let next = self.defined_region(region)?;
        self.check_carried(carried, &next).map(|()| next)
    }

    /// A loop for each of `bounds`, one inside another. `body` gets the counters and what the loops carry.
    pub fn nest(
        &mut self,
        bounds: &[[Value; 3]],
        counters: &[Value],
        carried: &[Value],
        body: &impl Fn(&mut Self, &[Value], &[Value]) -> Checked<Lanes>,
    ) -> Checked<Lanes> {
        let Some(&outer) = bounds.get(counters.len()) else { return body(self, counters, carried) };
        self.deeper(|this| {
            this.emit.count(outer, Opcode::SLessThan, carried, |counter, carried| {
                this.nest(bounds, &[counters, &[counter]].concat(), carried, body)
            })
        })
    }
}

/// A narrow counter counts in its whole register, and so cannot wrap past its bound.
fn for_loop(l: &mut Lowering<'_>) -> Checked<Lanes> {
    let emit = l.emit;
    let width = l.operand_number(0)?.width();
    let is_signed = l.ir.attr(l.op, UNSIGNED).is_none();
    let bounds = [0, 1, 2].map(|index| emit.filled(l.scalar(index), width, is_signed));
    let less = if is_signed { Opcode::SLessThan } else { Opcode::ULessThan };
    emit.count(bounds, less, &l.group("initArgs"), |counter, carried| {
        l.turn(emit.wrapped(counter, width), carried)
    })
}

fn while_loop(l: &mut Lowering<'_>) -> Checked<Lanes> {
    let (ir, emit) = (l.ir, l.emit);
    let regions = ir.regions(l.op);
    let mut results = Vec::new();
    emit.repeat(&l.group("inits"), |carried, exit| {
        l.define_carried(ir.arguments(ir.blocks(regions[0])[0]), carried)?;
        results = l.defined_region(regions[0])?;
        exit.unless(results.remove(0));
        let next = l.region(regions[1], &results)?;
        l.check_carried(carried, &next).map(|()| next)
    })?;
    Ok(results)
}

fn switch(l: &mut Lowering<'_>) -> Checked<Lanes> {
    let (ir, emit) = (l.ir, l.emit);
    let can_match = |&(case, _): &(i64, _)| emit.known_index(emit.index(case)) == Some(case);
    let all = ir.regions(l.op);
    let arms = ir.integers_of(l.op, CASES).into_iter().zip(&all[1..]).filter(can_match);
    let (cases, mut regions): (Vec<u64>, Vec<_>) = arms.map(|(case, &region)| (case as u64, region)).unzip();
    regions.insert(0, all[0]);
    emit.switch(l.scalar(0), &cases, |arm| l.region(regions[arm], &[]))
}

/// The start, the end and the step of each dimension.
pub fn by_dimension([starts, ends, steps]: [Lanes; 3]) -> Vec<[Value; 3]> {
    starts.into_iter().zip(ends).zip(steps).map(|((start, end), step)| [start, end, step]).collect()
}

fn parallel(l: &mut Lowering<'_>) -> Checked<Lanes> {
    let ir = l.ir;
    l.check_results_are_numbers()?;
    let body = ir.regions(l.op)[0];
    let reduce = ir.last_op(ir.blocks(body)[0]).unwrap_or(l.op);
    let bounds = by_dimension(["lowerBound", "upperBound", "step"].map(|group| l.group(group)));
    l.nest(&bounds, &[], &l.group("initVals"), &|l, counters, mut so_far| {
        l.region(body, counters)?;
        let mut next = Vec::new();
        for (&combiner, &operand) in ir.regions(reduce).iter().zip(ir.operands(reduce)) {
            let new = l.lanes(operand);
            let old = so_far.split_off(..new.len()).unwrap_or_default();
            next.extend(l.region(combiner, &[old, &new].concat())?);
        }
        Ok(next)
    })
}

fn forall(l: &mut Lowering<'_>) -> Checked<Lanes> {
    l.check_results_are_numbers()?;
    if !l.ir.array_of(l.op, "mapping").is_empty() {
        return l.refuse(
            "is not yet mapped to the invocations; apply `transform.gpu.map_nested_forall_to_threads` first",
        );
    }
    let body = l.ir.regions(l.op)[0];
    l.nest(&by_dimension(FORALL_BOUNDS.map(|list| l.mixed(list))), &[], &[], &|l, counters, _| {
        l.region(body, counters)
    })
}
