//! Gets variables ready for the optimizer to promote, so that few pointers are left in memory.

use std::sync::Arc;

use spiracle_grammar::{Op, StorageClass};
use spiracle_ssa::{Function, Globals, Value};
use spiracle_support::Diagnostic;

use super::bits::reinterpret;
use super::carriers::is_pointer;
use super::casts::pointing_to;
use super::copies::copy_access;
use super::layout::Layout;
use super::offsets::signed_constant;
use super::pointers::Pointers;
use crate::Source;
use crate::rewrite::{Change, Old, Result, rewrite};
use crate::sweep::sweep;

/// The most scalars of a copy that goes by the type of only one end.
const TYPED_COPY: u64 = 64;

/// The part of a function's or an invocation's own variable that a pointer is known to be at.
struct Path {
    variable: Value,
    class: StorageClass,
    indices: Vec<u32>,
    layout: Arc<Layout>,
}

fn path_to(
    old: &Old<'_>,
    pointers: &mut Pointers,
    pointer: Value,
    extent: u64,
    is_it: impl Fn(&Globals, &Layout) -> bool,
) -> Option<Path> {
    let builder = old.code.borrow();
    let (variable, mut offset) = pointers.of(builder.globals, builder.function, pointer).fixed()?;
    let ty = builder.function.type_of(variable, builder.globals)?;
    let class = builder
        .globals
        .storage_class(ty)
        .filter(|&class| matches!(class, StorageClass::Function | StorageClass::Private))?;
    let mut path = Path {
        variable,
        class,
        indices: Vec::new(),
        layout: pointers.layouts.of(builder.globals, builder.globals.pointee(ty)?),
    };
    while offset != 0 || !is_it(builder.globals, &path.layout) {
        let (index, start, part) = path.layout.part_around(offset, extent)?;
        path.indices.push(index);
        offset -= start;
        path.layout = Arc::clone(part);
    }
    Some(path)
}

fn chain(old: &Old<'_>, path: &Path) -> Value {
    let builder = &mut *old.code.borrow_mut();
    let ty = builder.globals.pointer_type(path.class, path.layout.ty);
    let mut values = vec![path.variable];
    values.extend(path.indices.iter().map(|&index| Value::from(builder.globals.word_constant(index))));
    if path.indices.is_empty() { path.variable } else { builder.apply(Op::AccessChain, ty, &values) }
}

/// Makes each access at a known offset of a variable go by an access chain, and each copy of a whole part
/// a load and a store.
pub(crate) fn use_access_chains(
    globals: &mut Globals,
    function: &mut Function,
    source: Source,
) -> Result<(), Diagnostic> {
    let mut pointers = Pointers::new(globals, function);
    let is_access = |_: &Globals, function: &Function, inst| {
        matches!(function.get(inst).op, Op::Load | Op::Store | Op::CopyMemorySized)
    };
    rewrite(globals, function, is_access, |old| match old.op {
        Op::CopyMemorySized => typed_copy(old, &mut pointers, source),
        _ => by_chain(old, &mut pointers),
    })?;
    // A cast that nothing uses would still keep its variable from being promoted.
    sweep(globals, function);
    Ok(())
}

fn by_chain(old: &Old<'_>, pointers: &mut Pointers) -> Result<Change> {
    let stored = (old.op == Op::Store).then(|| old.value(1)).transpose()?;
    let ty = stored.map_or_else(|| old.result_type(), |value| Ok(old.code.type_of(value)))?;
    let extent = pointers.layouts.of(old.code.borrow().globals, ty).extent;
    let is_it = |globals: &Globals, part: &Layout| {
        part.ty == ty || is_pointer(globals, part.ty) && is_pointer(globals, ty)
    };
    let pointer = old.value(0)?;
    let Some(path) = path_to(old, pointers, pointer, extent, is_it).filter(|path| path.variable != pointer)
    else {
        return Ok(Change::Keep);
    };
    let cast = |value: Value, ty| reinterpret(old.code, value, ty);
    let mut operands = old.operands.clone();
    operands[0] = chain(old, &path).into();
    Ok(match stored {
        Some(value) => {
            operands[1] = cast(value, path.layout.ty).into();
            old.again(Op::Store, &operands).into()
        }
        None => {
            let loaded = old.code.emit(Op::Load, path.layout.ty, &operands);
            Change::Replace(cast(loaded, ty))
        }
    })
}

/// A kernel may keep data in padding, as a union does. A shader cannot.
fn typed_copy(old: &Old<'_>, pointers: &mut Pointers, source: Source) -> Result<Change> {
    let Some(size) = signed_constant(old.code.borrow().globals, old.value(2)?).map(|size| size as u64) else {
        return Ok(Change::Keep);
    };
    let ends = [old.value(0)?, old.value(1)?];
    let is_whole =
        |_: &Globals, part: &Layout| part.size == size && (source == Source::Shader || !part.has_padding);
    let paths = ends.map(|end| path_to(old, pointers, end, size.min(1), is_whole));
    let layout = match &paths {
        [Some(one), Some(other)]
            if one.layout.ty == other.layout.ty && one.layout.leaves <= TYPED_COPY * TYPED_COPY =>
        {
            &one.layout
        }
        [Some(only), _] | [_, Some(only)] if only.layout.leaves <= TYPED_COPY => &only.layout,
        _ => return Ok(Change::Keep),
    };
    let [to, from] = [0, 1].map(|at| match &paths[at] {
        Some(path) if path.layout.ty == layout.ty => chain(old, path),
        _ => pointing_to(old.code, ends[at], layout.ty),
    });
    let access = copy_access(&old.operands[3..], 1);
    let builder = &mut *old.code.borrow_mut();
    let value = builder.emit(Op::Load, layout.ty, &[&[from.into()], &access[..]].concat());
    builder.effect(Op::Store, &[&[to.into(), value.into()], &access[..]].concat());
    Ok(Change::Remove)
}
