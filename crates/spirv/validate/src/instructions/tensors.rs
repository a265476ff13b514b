//! Arm's tensors and graph types, and NVIDIA's tensor layouts and views.

use spiracle_binary::Id;
use spiracle_grammar::{Enumerant, Op, TensorClampMode, TensorOperands as O};
use spiracle_model::Ty;
use spiracle_model::want::*;

use crate::fault::Check;
use crate::{Context, Inst};

const LAYOUT: Want = of(Op::TypeTensorLayoutNV);
const VIEW: Want = of(Op::TypeTensorViewNV);

pub fn check(i: &Inst<'_>) -> Check {
    let dimensions = || i.cx.constant(i.ty.input(0));
    match i.op {
        Op::TypeTensorARM => tensor_type(i),
        Op::TypeGraphARM => graph_type(i),
        Op::GraphConstantARM => i.returns(of(Op::TypeTensorARM)),
        Op::TensorReadARM => access(i, i.ty, 2),
        Op::TensorWriteARM => access(i, i.type_of(2), 3),
        Op::TensorQuerySizeARM => {
            i.signature(INT, &[ANY, INT.constant()])?;
            match ranked(i)?.zip(i.constant(1)) {
                Some((rank, dimension)) if dimension >= rank => {
                    fail!("a tensor of rank {rank} has no dimension {dimension}")
                }
                _ => Ok(()),
            }
        }
        Op::TypeTensorLayoutNV | Op::TypeTensorViewNV => addressing_type(i),
        Op::CreateTensorLayoutNV => i.returns(LAYOUT),
        Op::CreateTensorViewNV => i.returns(VIEW),
        Op::TensorLayoutSetDimensionNV | Op::TensorLayoutSetStrideNV | Op::TensorLayoutSetBlockSizeNV => {
            update(i, LAYOUT, dimensions())
        }
        Op::TensorLayoutSliceNV => update(i, LAYOUT, dimensions().map(|count| count.saturating_mul(2))),
        Op::TensorLayoutSetClampValueNV => update(i, LAYOUT, None),
        Op::TensorViewSetDimensionNV | Op::TensorViewSetStrideNV => update(i, VIEW, dimensions()),
        Op::TensorViewSetClipNV => update(i, VIEW, None),
        _ => Ok(()),
    }
}

/// The sizes of a tensor's dimensions, as far as they are known.
fn shape(cx: &Context<'_>, tensor: Ty<'_>) -> Vec<Option<u64>> {
    let sizes = cx.defined_by(tensor.input(2), Op::ConstantComposite).map_or(&[][..], |sizes| sizes.inputs());
    sizes.iter().map(|&size| cx.constant(Id(size))).collect()
}

fn tensor_type(i: &Inst<'_>) -> Check {
    ensure!(i.type_named(0).is_scalar(), "an element must be a scalar, not {}", i.type_named(0));
    i.takes_each(1, &[INT.constant(), INT.array(0).constant()])?;
    let rank = i.constant(1);
    ensure!(rank != Some(0), "the rank must be above 0");
    let length = i.type_of(2).length;
    ensure!(
        length == 0 || rank.is_none_or(|rank| rank == length.into()),
        "the shape must be as long as the rank"
    );
    forbid!(shape(i.cx, i.cx.ty(i.id())).contains(&Some(0)), "each size in the shape must be above 0");
    Ok(())
}

fn graph_type(i: &Inst<'_>) -> Check {
    let inputs: u32 = i.input(0);
    let all = i.count() - 1;
    ensure!((inputs as usize) < all, "of {all} types, {inputs} are inputs, which leaves no output");
    for ty in (1..i.count()).map(|at| i.type_named(at)) {
        ensure!(ty.without_array().op == Op::TypeTensorARM, "{ty} must be a tensor or an array of tensors");
    }
    Ok(())
}

/// A constant tensor lists its slices along the outermost dimension.
pub fn constant(i: &Inst<'_>) -> Check {
    ensure!(i.ty.inputs.len() == 3, "a constant tensor must have a shape");
    if let Some(&Some(outermost)) = shape(i.cx, i.ty).first() {
        ensure!(outermost == i.count() as u64, "{} needs {outermost} constituents, not {}", i.ty, i.count());
    }
    (0..i.count()).try_for_each(|at| constituent(i, at))
}

pub fn constituent(i: &Inst<'_>, at: usize) -> Check {
    let cx = i.cx;
    let slice = i.type_of(at);
    let element = i.ty.element();
    let Some(rank) = cx.constant(i.ty.input(1)) else { return Ok(()) };
    if rank <= 1 {
        ensure!(slice == element, "{} must be {element}", i.name(at));
        return Ok(());
    }
    ensure!(
        slice.op == Op::TypeTensorARM && slice.element() == element,
        "{} must be a tensor of {element}",
        i.name(at)
    );
    ensure!(
        cx.constant(slice.input(1)).is_none_or(|own| own == rank - 1),
        "{} must have rank {}",
        i.name(at),
        rank - 1
    );
    let mut sizes = shape(cx, i.ty).into_iter().skip(1).zip(shape(cx, slice));
    let agrees = sizes.all(|(outer, own)| outer.zip(own).is_none_or(|(outer, own)| outer == own));
    ensure!(agrees, "{} must have the inner dimensions of the result", i.name(at));
    Ok(())
}

/// Requires the first operand to be a tensor with a rank, and gives that if it is known.
fn ranked(i: &Inst<'_>) -> Check<Option<u64>> {
    let tensor = i.type_of(0);
    ensure!(
        tensor.op == Op::TypeTensorARM && tensor.inputs.len() > 1,
        "{} must be a tensor with a rank",
        i.name(0)
    );
    Ok(i.cx.constant(tensor.input(1)))
}

fn access(i: &Inst<'_>, value: Ty<'_>, at: usize) -> Check {
    let (rank, element) = (ranked(i)?, i.type_of(0).element());
    ensure!(
        value == element || value.op == Op::TypeArray && value.element() == element,
        "the value must be {element} or an array of it, not {value}"
    );
    i.takes(1, INT.array(0))?;
    ensure!(
        i.type_of(1).may_have_length(rank.unwrap_or(0) as u32),
        "there must be a coordinate for each dimension"
    );
    let mask: O = i.input(at);
    let refused = match i.op {
        Op::TensorReadARM => O::MakeElementAvailableARM,
        _ => O::MakeElementVisibleARM | O::OutOfBoundsValueARM,
    };
    forbid!(mask.intersects(refused), "this instruction cannot have {refused}");
    forbid!(
        mask.intersects(O::MakeElementAvailableARM | O::MakeElementVisibleARM)
            && !mask.contains(O::NonPrivateElementARM),
        "{mask} needs NonPrivateElementARM"
    );
    forbid!(
        mask.contains(O::OutOfBoundsValueARM) && i.type_of(at + 1) != element,
        "the out-of-bounds value must be {element}"
    );
    Ok(())
}

fn addressing_type(i: &Inst<'_>) -> Check {
    i.takes(0, I32)?;
    let dimensions = i.constant(0);
    ensure!(dimensions.is_none_or(|count| (1..=5).contains(&count)), "there must be 1 to 5 dimensions");
    if i.op == Op::TypeTensorLayoutNV {
        i.takes(1, I32)?;
        let mode: Option<TensorClampMode> = i.cx.constant_word(i.input(1));
        ensure!(mode.is_none_or(|mode| mode.entry().is_some()), "{} is not a clamp mode", i.name(1));
        return Ok(());
    }
    i.takes(1, BOOL)?;
    i.takes_all(2, I32)?;
    let count = i.count() as u64 - 2;
    ensure!(
        dimensions.is_none_or(|dimensions| dimensions == count),
        "the permutation must list each dimension"
    );
    let order: Option<Vec<u64>> = (2..i.count()).map(|at| i.constant(at)).collect();
    let is_permutation = |mut order: Vec<u64>| {
        order.sort_unstable();
        order.into_iter().eq(0..count)
    };
    ensure!(order.is_none_or(is_permutation), "the permutation must list each dimension once");
    Ok(())
}

/// An instruction that gives a changed copy of its first operand, from `count` numbers.
fn update(i: &Inst<'_>, ty: Want, count: Option<u64>) -> Check {
    i.signature(ty, &[RESULT])?;
    match count {
        Some(count) if count != i.count() as u64 - 1 => {
            fail!("it needs {count} numbers, not {}", i.count() - 1)
        }
        _ => i.takes_all(1, I32),
    }
}
