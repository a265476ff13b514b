//! The ops of `memref` that look at memory another way. They only compute offsets, sizes and strides.

use spiracle_kernels::memref::{OFFSETS, OUTPUT_SHAPE, SIZES, STRIDES, kept_dimensions, reassociation};

use super::Rule::{self, Whole};
use crate::memory::{View, contiguous};
use crate::prelude::*;

pub fn rule(name: &str) -> Option<Rule> {
    Some(Whole(match name {
        "cast" | "memory_space_cast" | "assume_alignment" => |l| derive(l, |_, _| Ok(())),
        "distinct_objects" => |l| Ok(l.joined(l.ir.operands(l.op))),
        "subview" => |l| derive(l, subview),
        "reinterpret_cast" => |l| {
            derive(l, |l, view| {
                view.offset = l.mixed(OFFSETS)[0];
                view.sizes = l.mixed(SIZES);
                view.strides = l.mixed(STRIDES);
                Ok(())
            })
        },
        "expand_shape" => |l| derive(l, expand),
        "collapse_shape" => |l| derive(l, collapse),
        "reshape" => |l| derive(l, reshape),
        "transpose" => |l| derive(l, transpose),
        "view" => |l| derive(l, view_bytes),
        "dim" => dim,
        "rank" => |l| Ok(vec![l.emit.index(l.view_in("source")?.sizes.len() as i64)]),
        "extract_strided_metadata" => |l| {
            let view = l.view_in("source")?;
            let base =
                View { offset: l.emit.index(0), sizes: Vec::new(), strides: Vec::new(), ..view.clone() };
            Ok([base.into_lanes(), vec![view.offset], view.sizes, view.strides].concat())
        },
        _ => return None,
    }))
}

/// The view of the first operand, as `change` leaves it.
fn derive(
    l: &mut Lowering<'_>,
    change: impl FnOnce(&mut Lowering<'_>, &mut View) -> Checked,
) -> Checked<Lanes> {
    let mut view = l.view(l.ir.operands(l.op)[0])?;
    l.element(l.ir.result_type(l.op))?;
    change(l, &mut view).map(|()| view.into_lanes())
}

fn subview(l: &mut Lowering<'_>, view: &mut View) -> Checked {
    let (sizes, steps) = (l.mixed(SIZES), l.mixed(STRIDES));
    let kept = kept_dimensions(l.ir, l.op).unwrap_or_default();
    view.offset = view.offset_of(l.emit, &l.mixed(OFFSETS));
    view.sizes = kept.iter().map(|&dim| sizes[dim]).collect();
    view.strides = kept.iter().map(|&dim| l.emit.mul(view.strides[dim], steps[dim])).collect();
    Ok(())
}

fn expand(l: &mut Lowering<'_>, view: &mut View) -> Checked {
    view.sizes = l.mixed(OUTPUT_SHAPE);
    let mut strides = vec![l.emit.index(1); view.sizes.len()];
    for (group, &stride) in reassociation(l.ir, l.op).iter().zip(&view.strides) {
        let dims = group[0]..group[0] + group.len();
        strides[dims.clone()].copy_from_slice(&contiguous(l.emit, &view.sizes[dims], stride));
    }
    view.strides = strides;
    Ok(())
}

/// A group has the stride of its last dimension that is longer than 1. That of any other means nothing.
fn collapse(l: &mut Lowering<'_>, view: &mut View) -> Checked {
    let emit = l.emit;
    let merged = |group: &Vec<usize>| {
        group[1..].iter().fold((view.sizes[group[0]], view.strides[group[0]]), |(size, stride), &dim| {
            let is_unit = emit.equals(view.sizes[dim], 1);
            (emit.mul(size, view.sizes[dim]), emit.select(is_unit, stride, view.strides[dim]))
        })
    };
    (view.sizes, view.strides) = reassociation(l.ir, l.op).iter().map(merged).unzip();
    Ok(())
}

fn reshape(l: &mut Lowering<'_>, view: &mut View) -> Checked {
    let emit = l.emit;
    let shape = l.view_in("shape")?;
    view.sizes.clear();
    for dim in 0..spiracle_kernels::shape_of(l.ir, l.ir.result_type(l.op)).len() {
        let size = l.load(&shape, &[emit.index(dim as i64)])?[0];
        view.sizes.push(emit.to_index(size, shape.element.number.width(), true));
    }
    view.strides = contiguous(emit, &view.sizes, emit.index(1));
    Ok(())
}

fn transpose(l: &mut Lowering<'_>, view: &mut View) -> Checked {
    let results = l.ir.affine_map_of(l.op, "permutation").into_iter().flat_map(|map| &map.results);
    let dims = results.filter_map(|result| result.as_dim());
    (view.sizes, view.strides) = dims.map(|dim| (view.sizes[dim], view.strides[dim])).unzip();
    Ok(())
}

/// The first byte must be aligned for the new numbers.
fn view_bytes(l: &mut Lowering<'_>, view: &mut View) -> Checked {
    let emit = l.emit;
    let ty = l.ir.result_type(l.op);
    let byte = view.position_of(emit, &[l.scalar(1)]);
    view.base = match l.element(ty)?.number.stored_width() {
        width @ ..8 => emit.mul(byte, emit.index((8 / width).into())),
        width => emit.shift_right(byte, (width / 8).ilog2()),
    };
    view.offset = emit.index(0);
    view.sizes = l.sizes(ty, &l.group("sizes"));
    view.strides = contiguous(emit, &view.sizes, emit.index(1));
    Ok(())
}

/// `vector.type_cast`.
pub fn regroup(l: &mut Lowering<'_>) -> Checked<Lanes> {
    derive(l, |l, view| {
        let emit = l.emit;
        let ty = l.ir.result_type(l.op);
        if view.element.is_padded() != l.element(ty)?.is_padded() {
            return l
                .refuse("cannot be lowered on rows whose length is no power of two, as vectors pad those");
        }
        view.base = view.position_of(emit, &[]);
        view.offset = emit.index(0);
        view.sizes = l.sizes(ty, &[]);
        view.strides = contiguous(emit, &view.sizes, emit.index(1));
        Ok(())
    })
}

fn dim(l: &mut Lowering<'_>) -> Checked<Lanes> {
    let emit = l.emit;
    let wanted = l.scalar(1);
    let sizes = (0..).zip(l.view_in("source")?.sizes);
    Ok(vec![
        sizes.fold(emit.index(0), |other, (dim, size)| emit.select(emit.equals(wanted, dim), size, other)),
    ])
}
