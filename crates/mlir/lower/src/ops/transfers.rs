//! The ops of `vector` that load and store. Each is a list of elements, and a condition for each.

use spiracle_kernels::vector::Transfer;

use super::Rule::{self, Whole};
use super::affine::delinearize;
use crate::memory::{Element, View, contiguous};
use crate::prelude::*;
use crate::shapes::{lane_at, picked, positions};

pub fn rule(name: &str) -> Option<Rule> {
    Some(Whole(match name {
        "load" | "maskedload" => |l| load(l, block),
        "store" | "maskedstore" => |l| store(l, block),
        "gather" => |l| load(l, scattered),
        "scatter" => |l| store(l, scattered),
        "expandload" => |l| load(l, compressed),
        "compressstore" => |l| store(l, compressed),
        "transfer_read" => |l| load(l, transfer),
        "transfer_write" => |l| store(l, transfer),
        _ => return None,
    }))
}

pub struct Accesses {
    buffer: Value,
    element: Element,
    /// For each element, its position in the buffer and whether it is accessed.
    each: Vec<(Value, Value)>,
}

/// Lists the accesses of the op, whose vector has this shape.
type Plan = fn(&mut Lowering<'_>, &View, &[i64]) -> Checked<Accesses>;

fn load(l: &mut Lowering<'_>, plan: Plan) -> Checked<Lanes> {
    let accesses = plan(l, &l.view_in("base")?, l.result_shape()?)?;
    l.load_each(&accesses, &[l.group("pass_thru"), l.group("padding")].concat())
}

fn store(l: &mut Lowering<'_>, plan: Plan) -> Checked<Lanes> {
    let stored = l.ir.operand_group(l.op, "value")[0];
    // A tensor would be a new value, not memory.
    l.check_results_are_numbers()?;
    let accesses = plan(l, &l.view_in("base")?, l.shape(l.ir.type_of(stored))?)?;
    l.store_each(&accesses, &l.lanes(stored))
}

impl Accesses {
    /// Of the elements at these offsets, each under its lane of the op's mask if that has one.
    fn at(l: &Lowering<'_>, view: &View, offsets: impl Iterator<Item = Value>) -> Self {
        let conditions = l.group("mask").into_iter().chain(std::iter::repeat(l.emit.boolean(true)));
        let each = offsets.map(|offset| view.position_at(l.emit, offset)).zip(conditions).collect();
        Self { buffer: view.buffer, element: view.element, each }
    }
}

/// The offset of the element at `position` in a block that starts at `first`.
fn stepped(emit: &Emitter, first: Value, position: &[i64], strides: &[Value]) -> Value {
    position
        .iter()
        .zip(strides)
        .fold(first, |sum, (&index, &stride)| emit.add(sum, emit.mul(emit.index(index), stride)))
}

impl Lowering<'_> {
    /// A block of this shape in the last dimensions, or the one element if that is a vector.
    pub fn block_of(&self, view: &View, indices: &[Value], shape: &[i64]) -> Checked<Accesses> {
        let emit = self.emit;
        let shape = if view.element.lanes > 1 { &[] } else { shape };
        let (outer, shape) = shape.split_at(shape.len().saturating_sub(view.strides.len().max(1)));
        if outer.iter().any(|&extent| extent > 1) {
            return self.refuse("has a vector with more dimensions than its memref");
        }
        let strides = if view.strides.is_empty() {
            &[emit.index(1)]
        } else {
            &view.strides[view.strides.len() - shape.len()..]
        };
        let first = view.offset_of(emit, indices);
        let offsets = positions(shape).map(|position| stepped(emit, first, &position, strides));
        Ok(Accesses::at(self, view, offsets))
    }

    /// `others` are the lanes for the elements that are not loaded, which repeat if they are too few.
    pub fn load_each(&mut self, accesses: &Accesses, others: &[Value]) -> Checked<Lanes> {
        let Accesses { buffer, element, ref each } = *accesses;
        let mut others = others.chunks(element.lanes).cycle();
        let mut lanes = Vec::new();
        for &(position, is_active) in each {
            let other = others.next().unwrap_or_default();
            lanes.extend(
                self.emit.guarded(is_active, other, || self.load_element(buffer, element, position))?,
            );
        }
        Ok(lanes)
    }

    pub fn store_each(&mut self, accesses: &Accesses, lanes: &[Value]) -> Checked<Lanes> {
        let Accesses { buffer, element, ref each } = *accesses;
        for (&(position, is_active), lanes) in each.iter().zip(lanes.chunks(element.lanes)) {
            self.emit.guarded(is_active, &[], || self.store_element(buffer, element, position, lanes))?;
        }
        Ok(Vec::new())
    }
}

fn block(l: &mut Lowering<'_>, view: &View, shape: &[i64]) -> Checked<Accesses> {
    l.block_of(view, &l.group("indices"), shape)
}

/// The active lanes take consecutive elements.
fn compressed(l: &mut Lowering<'_>, view: &View, _: &[i64]) -> Checked<Accesses> {
    let emit = l.emit;
    let stride = view.strides.last().copied().unwrap_or(emit.index(1));
    let mut next = view.offset_of(emit, &l.group("indices"));
    let offsets = l.group("mask").into_iter().map(|is_active| {
        let own = next;
        next = emit.select(is_active, emit.add(own, stride), own);
        own
    });
    Ok(Accesses::at(l, view, offsets))
}

/// Each lane's offset runs along the last dimension. The vectorizer lets it run on into the next rows.
fn scattered(l: &mut Lowering<'_>, view: &View, shape: &[i64]) -> Checked<Accesses> {
    let emit = l.emit;
    let indices = l.group("indices");
    let first = view.offset_of(emit, &indices);
    let width = l.number(l.ir.type_of(l.ir.operand_group(l.op, "offsets")[0]))?.width();
    let stride = view.strides.last().copied().unwrap_or(emit.index(1));
    let has_gaps = view.strides != contiguous(emit, &view.sizes, stride);
    let offset = |step: Value| match (emit.to_index(step, width, true), indices.last()) {
        (step, Some(&last)) if has_gaps => {
            let position = delinearize(emit, emit.add(last, step), &view.sizes[1..]);
            let row = View { offset: view.offset_of(emit, &indices[..indices.len() - 1]), ..view.clone() };
            row.offset_of(emit, &position)
        }
        (step, _) => emit.add(first, emit.mul(step, stride)),
    };
    let mut accesses = Accesses::at(l, view, l.group("offsets").into_iter().map(offset));
    for ((_, is_active), is_unmasked) in accesses.each.iter_mut().zip(l.take_mask(shape)?) {
        *is_active = emit.both(*is_active, is_unmasked);
    }
    Ok(accesses)
}

fn transfer(l: &mut Lowering<'_>, view: &View, _: &[i64]) -> Checked<Accesses> {
    let emit = l.emit;
    let Some(transfer) = Transfer::of(l.ir, l.op) else { return l.refuse_op() };
    let mask_shape = transfer.mask_shape();
    let mask_dims = transfer.mask_dimensions();
    let masks = [l.take_mask(&mask_shape)?, l.group("mask")];
    let indices = l.group("indices");
    let first = view.offset_of(emit, &indices);
    let strides: Lanes =
        transfer.along.iter().map(|dim| dim.map_or(emit.index(0), |dim| view.strides[dim])).collect();
    let access = |position: Vec<i64>| {
        let lane = lane_at(&mask_shape, picked(&position, &mask_dims));
        let mut is_active = masks
            .iter()
            .filter_map(|mask| mask.get(lane))
            .fold(emit.boolean(true), |all, &one| emit.both(all, one));
        for ((&step, &dim), &in_bounds) in position.iter().zip(&transfer.along).zip(&transfer.in_bounds) {
            if let (Some(dim), false) = (dim, in_bounds) {
                let index = emit.add(indices[dim], emit.index(step));
                is_active = emit.both(is_active, emit.is_below(index, view.sizes[dim]));
            }
        }
        (view.position_at(emit, stepped(emit, first, &position, &strides)), is_active)
    };
    Ok(Accesses {
        buffer: view.buffer,
        element: view.element,
        each: positions(&transfer.shape).map(access).collect(),
    })
}
