//! Building composites and taking them apart.

use spiracle_grammar::{Capability, Op};
use spiracle_model::want::*;
use spiracle_model::{Holds, Ty};

use crate::Inst;
use crate::fault::Check;

const MAX_INDEXES: usize = 255;

pub fn check(i: &Inst<'_>) -> Check {
    match i.op {
        Op::CopyObject => {
            forbid!(i.ty.is_void(), "a copy cannot be void");
            return i.takes(0, RESULT);
        }
        Op::CompositeExtract => {
            let part = select(i.type_of(0), i.from(1))?;
            ensure!(part == i.ty, "the indexes select {part}, but the result type is {}", i.ty);
        }
        Op::CompositeInsert => {
            i.takes(1, RESULT)?;
            let part = select(i.ty, i.from(2))?;
            ensure!(part == i.type_of(0), "the indexes select {part}, but the object is {}", i.type_of(0));
        }
        Op::CompositeConstruct if i.ty.is_vector() => construct_vector(i)?,
        Op::CompositeConstruct => constituents(i)?,
        Op::CompositeConstructReplicateEXT => replicated(i)?,
        Op::VectorExtractDynamic => {
            ensure!(i.type_of(0).is_vector(), "{} must be a vector", i.name(0));
            ensure!(i.type_of(0).element() == i.ty, "the result must be a component of {}", i.type_of(0));
            i.takes(1, INT)?;
        }
        Op::VectorInsertDynamic => {
            ensure!(i.ty.is_vector(), "the result must be a vector");
            ensure!(i.type_of(1) == i.ty.element(), "{} must be a component of {}", i.name(1), i.ty);
            i.takes_each(0, &[RESULT, ANY, INT])?;
        }
        Op::VectorShuffle => shuffle(i)?,
        Op::Transpose => {
            i.signature(MATRIX, &[MATRIX.same_component()])?;
            let from = i.type_of(0);
            ensure!(
                (from.length, from.element().length) == (i.ty.element().length, i.ty.length),
                "the result's rows and columns must be the operand's columns and rows"
            );
        }
        Op::CopyLogical => {
            let from = i.type_of(0);
            ensure!(from != i.ty, "the result must have another type than the operand; use OpCopyObject");
            ensure!(from.matches_logically(i.ty, |_, _| true), "{from} does not logically match {}", i.ty);
        }
        _ => return super::by_opcode(i),
    }
    forbid!(
        i.cx.is_shader && i.ty.holds.any(Holds::STORAGE_ONLY),
        "this module's capabilities let it only load, store and convert the narrow numbers in {}",
        i.ty
    );
    Ok(())
}

/// The part of a composite that literal indexes select.
fn select<'c>(mut ty: Ty<'c>, indexes: &[u32]) -> Check<Ty<'c>> {
    ensure!((1..=MAX_INDEXES).contains(&indexes.len()), "there must be 1 to {MAX_INDEXES} indexes");
    for &index in indexes {
        ensure!(ty.is_composite() || ty.op == Op::TypeNodePayloadArrayAMDX, "{ty} has no parts to index");
        let is_within = if ty.is_struct() {
            (index as usize) < ty.inputs.len()
        } else {
            ty.length == 0 || index < ty.length
        };
        ensure!(is_within, "the index {index} is out of the bounds of {ty}");
        ty = if ty.is_struct() { ty.part(index as usize) } else { ty.element() };
    }
    Ok(ty)
}

fn construct_vector(i: &Inst<'_>) -> Check {
    let is_one_enough = i.ty.op == Op::TypeVectorIdEXT || i.cx.has(Capability::LongVectorEXT);
    ensure!(i.count() >= 2 || is_one_enough, "a vector needs at least two constituents");
    i.takes_all(0, ANY.same_component())?;
    let (mut total, mut is_known) = (0, i.ty.length != 0);
    for at in 0..i.count() {
        let part = i.type_of(at);
        ensure!(part.is_vector() || part == i.ty.element(), "{} must be a scalar or a vector", i.name(at));
        total += if part.is_vector() { u64::from(part.length) } else { 1 };
        is_known &= !part.is_vector() || part.length != 0;
    }
    forbid!(
        is_known && total != u64::from(i.ty.length),
        "the constituents give {total} components for {}",
        i.ty
    );
    Ok(())
}

/// Requires one operand of the right type for each part of the result.
pub fn constituents(i: &Inst<'_>) -> Check {
    let ty = i.ty;
    ensure!(ty.is_composite() && ty.op != Op::TypeRuntimeArray, "the result must be a composite, not {ty}");
    let expected = match ty.op {
        Op::TypeStruct => ty.inputs.len(),
        _ if ty.is_cooperative_matrix() => 1,
        _ if ty.length == 0 => i.count(),
        _ => ty.length as usize,
    };
    // The rest may follow in instructions of their own.
    let is_continued = i.cx.has(Capability::LongCompositesINTEL) && i.raw.words().len() >= 0xfff0;
    ensure!(i.count() == expected || is_continued, "{ty} needs {expected} constituents, not {}", i.count());
    (0..i.count())
        .try_for_each(|at| constituent(i, at, if ty.is_struct() { ty.part(at) } else { ty.element() }))
}

/// Requires the one operand to suit every part of the result.
pub fn replicated(i: &Inst<'_>) -> Check {
    let is_composite = i.ty.is_composite() && i.ty.op != Op::TypeRuntimeArray
        || i.ty.op == Op::TypeTensorARM && i.ty.inputs.len() == 3;
    ensure!(is_composite, "the result must be a composite, not {}", i.ty);
    match i.ty.op {
        Op::TypeStruct => i.ty.members().try_for_each(|member| constituent(i, 0, member)),
        Op::TypeTensorARM if i.type_of(0).op == Op::TypeTensorARM => super::tensors::constituent(i, 0),
        _ => constituent(i, 0, i.ty.element()),
    }
}

fn constituent(i: &Inst<'_>, at: usize, expected: Ty<'_>) -> Check {
    let found = i.type_of(at);
    ensure!(found.id == expected.id, "{} must be {expected}, but its type is {found}", i.name(at));
    Ok(())
}

fn shuffle(i: &Inst<'_>) -> Check {
    let is_vector = |ty: Ty<'_>| ty.is_vector() && ty.element().id == i.ty.element().id;
    ensure!(i.ty.is_vector(), "the result must be a vector, not {}", i.ty);
    for at in 0..2 {
        ensure!(is_vector(i.type_of(at)), "{} must be a vector of {}", i.name(at), i.ty.element());
    }
    let components = i.from(2);
    ensure!(
        !components.is_empty() && i.ty.may_have_length(components.len() as u32),
        "it selects {} components for {}",
        components.len(),
        i.ty
    );
    let lengths = [0, 1].map(|at| i.type_of(at).length);
    let available = if lengths.contains(&0) { u32::MAX } else { lengths[0].saturating_add(lengths[1]) };
    match components.iter().find(|&&component| component >= available && component != u32::MAX) {
        Some(component) => {
            fail!("the vectors have {available} components, so there is no component {component}")
        }
        None => Ok(()),
    }
}
