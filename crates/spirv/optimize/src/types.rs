//! The parts of types.

use smallvec::{SmallVec, smallvec};
use spiracle_grammar::{Decoration, Op};
use spiracle_ssa::{Globals, Instruction, Type};
use spiracle_support::HashSet;

/// The number of constituents of a composite, unless a specialization constant gives it.
pub(crate) fn part_count(globals: &Globals, ty: Type) -> Option<u32> {
    let declaration = globals.get(ty);
    match declaration.op {
        Op::TypeStruct => Some(declaration.operands.len() as u32),
        Op::TypeVector | Op::TypeMatrix => declaration.literal(1),
        Op::TypeArray => globals.constant_bits(declaration.global(1)?)?.try_into().ok(),
        _ => None,
    }
}

/// The type of a constituent.
pub(crate) fn part_type(globals: &Globals, ty: Type, index: u32) -> Option<Type> {
    let declaration = globals.get(ty);
    match declaration.op {
        Op::TypeStruct => declaration.global(index as usize),
        Op::TypeVector | Op::TypeMatrix | Op::TypeArray | Op::TypeRuntimeArray => declaration.global(0),
        _ => None,
    }
    .map(Type)
}

/// Whether `is_wanted` accepts the declaration of a type inside `ty` that has no parts, or of `ty` itself.
pub(crate) fn any_leaf(globals: &Globals, ty: Type, is_wanted: impl Fn(Instruction<'_>) -> bool) -> bool {
    let mut pending: SmallVec<[Type; 8]> = smallvec![ty];
    let mut seen_structs = HashSet::default();
    while let Some(next) = pending.pop() {
        let declaration = globals.get(next);
        if declaration.op == Op::TypeStruct {
            if next == ty || seen_structs.insert(next) {
                pending.extend(declaration.globals().map(Type));
            }
        } else if let Some(element) = part_type(globals, next, 0) {
            pending.push(element);
        } else if is_wanted(declaration) {
            return true;
        }
    }
    false
}

/// Whether a type stands for a descriptor.
pub(crate) fn is_handle(op: Op) -> bool {
    matches!(op, Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage | Op::TypeAccelerationStructureKHR)
}

pub(crate) fn is_scalar(op: Op) -> bool {
    matches!(op, Op::TypeBool | Op::TypeInt | Op::TypeFloat)
}

/// Whether a pointer leads to a `Block`, or to an array of them.
pub(crate) fn points_to_block(globals: &Globals, pointer: Type) -> bool {
    globals.pointee(pointer).is_some_and(|pointee| {
        let element = globals.get(globals.without_arrays(pointee));
        globals.has_decoration(element.attached.decorations, Decoration::Block)
    })
}
