//! The sets of types and attributes that forms are made of, with MLIR's words for each.

use spiracle_ir::{Constraint, Signedness, Spelling, TypeClass};

use crate::prelude::*;

/// The shape of a ranked container. A scalar has no dimensions.
pub fn shape_of(ir: &Ir, ty: Type) -> &[i64] {
    ir.as_shaped(ty).map_or(&[], |(shape, _)| shape)
}

pub fn operand_shape(ir: &Ir, op: Op, index: usize) -> &[i64] {
    shape_of(ir, ir.operand_type(op, index))
}

pub fn result_shape(ir: &Ir, op: Op) -> &[i64] {
    shape_of(ir, ir.result_type(op))
}

pub fn types_of<'a>(ir: &Ir, values: impl IntoIterator<Item = &'a Value>) -> Vec<Type> {
    values.into_iter().map(|&value| ir.type_of(value)).collect()
}

pub fn result_types(ir: &Ir, op: Op) -> Vec<Type> {
    ir.results(op).map(|result| ir.type_of(result)).collect()
}

pub fn is_int(ir: &Ir, ty: Type) -> bool {
    matches!(ir.as_int(ty), Some((_, Signedness::Signless)))
}

pub fn is_int_or_index(ir: &Ir, ty: Type) -> bool {
    ty == Type::INDEX || is_int(ir, ty)
}

pub fn is_float(ir: &Ir, ty: Type) -> bool {
    ir.as_float(ty).is_some()
}

pub fn is_number(ir: &Ir, ty: Type) -> bool {
    ty != Type::INDEX && ir.bit_width(ty).is_some()
}

pub fn is_vector(ir: &Ir, ty: Type) -> bool {
    matches!(ir.type_data(ty), TypeData::Vector { .. })
}

/// The element of a vector or a tensor, and any other type itself.
pub fn lane_type(ir: &Ir, ty: Type) -> Type {
    match *ir.type_data(ty) {
        TypeData::Vector { element, .. } | TypeData::Tensor { element, .. } => element,
        _ => ty,
    }
}

pub fn element_of(ir: &Ir, ty: Type) -> Option<Type> {
    ir.as_shaped(ty).map(|(_, element)| element)
}

/// The type of `target` is that of the elements of `source`.
pub const fn is_element_of(target: &'static str, source: &'static str, message: &'static str) -> Relation {
    Relation::Part { target, source, part: element_of, message }
}

pub static INDEX: Constraint = Constraint {
    summary: "index",
    accepts: |_, ty| ty == Type::INDEX,
    class: TypeClass::Implied(Type::INDEX),
};
pub static BOOL: Constraint = Constraint {
    summary: "1-bit signless integer",
    accepts: |_, ty| ty == Type::I1,
    class: TypeClass::Implied(Type::I1),
};
pub static I32: Constraint = Constraint {
    summary: "32-bit signless integer",
    accepts: |_, ty| ty == Type::I32,
    class: TypeClass::Implied(Type::I32),
};
pub static INTEGER: Constraint = any_class("integer", |ir, ty| ir.as_int(ty).is_some());
pub static COUNTER: Constraint = any_class("signless integer or index", is_int_or_index);
pub static FLOAT: Constraint = any_class("floating-point", is_float);
pub static NUMBER: Constraint = any_class("integer or floating-point", is_number);

// A plural is a scalar, a vector or a tensor.
pub static BOOLS: Constraint = any_class("bool-like", |ir, ty| lane_type(ir, ty) == Type::I1);
pub static INTS: Constraint =
    any_class("signless-integer-like", |ir, ty| is_int_or_index(ir, lane_type(ir, ty)));
pub static FIXED_INTS: Constraint =
    any_class("signless-fixed-width-integer-like", |ir, ty| is_int(ir, lane_type(ir, ty)));
pub static FLOATS: Constraint = any_class("floating-point-like", |ir, ty| is_float(ir, lane_type(ir, ty)));

pub static VECTOR: Constraint = any_class("vector of any type values", is_vector);
pub static MASK: Constraint = any_class("vector of 1-bit signless integer values", |ir, ty| {
    is_vector(ir, ty) && lane_type(ir, ty) == Type::I1
});
pub static MEMREF: Constraint = any_class("memref of any type values", |ir, ty| ir.as_memref(ty).is_some());
pub static ANY_MEMREF: Constraint = any_class("ranked or unranked memref of any type values", |ir, ty| {
    matches!(ir.type_data(ty), TypeData::MemRef { .. })
});
pub static MEMREF_OR_TENSOR: Constraint =
    any_class("ranked tensor or memref of any type values", |ir, ty| {
        ir.as_shaped(ty).is_some() && !is_vector(ir, ty)
    });

fn is_integer_of(ir: &Ir, attr: Attr, wanted: Type) -> bool {
    matches!(*ir.attr_data(attr), AttrData::Int { ty, .. } if ty == wanted)
}

fn is_bool(ir: &Ir, attr: Attr) -> bool {
    is_integer_of(ir, attr, Type::I1)
}

fn is_i64(ir: &Ir, attr: Attr) -> bool {
    is_integer_of(ir, attr, Type::I64)
}

fn is_dense_array_of(ir: &Ir, attr: Attr, wanted: Type) -> bool {
    matches!(*ir.attr_data(attr), AttrData::DenseArray { element, .. } if element == wanted)
}

pub static UNIT: AttrRule = AttrRule::new("unit attribute", |_, attr| attr == Attr::UNIT);
pub static INDEX_ATTR: AttrRule = AttrRule {
    implied_type: Some(Type::INDEX),
    ..AttrRule::new("index attribute", |ir, attr| is_integer_of(ir, attr, Type::INDEX))
};
pub const I32_RULE: AttrRule = AttrRule {
    implied_type: Some(Type::I32),
    ..AttrRule::new("32-bit signless integer attribute", |ir, attr| is_integer_of(ir, attr, Type::I32))
};
pub static I32_ATTR: AttrRule = I32_RULE;
pub static I64_ATTR: AttrRule =
    AttrRule { implied_type: Some(Type::I64), ..AttrRule::new("64-bit signless integer attribute", is_i64) };
pub static BOOL_LIST: AttrRule =
    AttrRule::new("1-bit boolean array attribute", |ir, attr| is_array_of(ir, attr, is_bool));
pub static I64_LIST: AttrRule =
    AttrRule::new("64-bit integer array attribute", |ir, attr| is_array_of(ir, attr, is_i64));
pub static I64_LISTS: AttrRule = AttrRule::new("Array of 64-bit integer array attributes", |ir, attr| {
    is_array_of(ir, attr, |ir, inner| is_array_of(ir, inner, is_i64))
});
pub static MAP: AttrRule = AttrRule::new("AffineMap attribute", |ir, attr| ir.as_affine_map(attr).is_some());

/// `array<i64: 1, 2>`, which a template spells `[1, 2]`.
pub static I64_ARRAY: AttrRule = AttrRule {
    spelling: Some(Spelling {
        parse: |parser| parse_integers(parser, Type::I64),
        print: print_integers,
        is_next: |parser| parser.peek() == b'[',
    }),
    ..AttrRule::new("i64 dense array attribute", |ir, attr| is_dense_array_of(ir, attr, Type::I64))
};
pub static I32_ARRAY: AttrRule =
    AttrRule::new("i32 dense array attribute", |ir, attr| is_dense_array_of(ir, attr, Type::I32));

/// A list of indices of which some are constants. An attribute has those, and a [`DYNAMIC`] for each of the
/// others, which are a group of operands.
#[derive(Clone, Copy)]
pub struct MixedList {
    pub operands: &'static str,
    pub constants: &'static str,
}

/// Checks that the list has an operand for each [`DYNAMIC`], and returns its constants.
pub fn check_mixed(ir: &Ir, op: Op, MixedList { operands, constants }: MixedList) -> Checked<Vec<i64>> {
    let list = ir.integers_of(op, constants);
    let expected = list.iter().filter(|&&constant| constant == DYNAMIC).count();
    require!(
        ir,
        op,
        ir.operand_group(op, operands).len() == expected,
        "expected {expected} dynamic values in '{operands}'"
    );
    Ok(list)
}

/// Checks that the group `indices` has a subscript for each dimension of the group `container`.
pub fn check_subscripts(ir: &Ir, op: Op, container: &str, indices: &str) -> Checked {
    let rank = shape_of(ir, ir.type_of(ir.operand_group(op, container)[0])).len();
    let found = ir.operand_group(op, indices).len();
    require!(ir, op, found == rank, "requires {rank} indices, but got {found}");
    Ok(())
}

pub fn is_permutation(positions: impl IntoIterator<Item = Option<usize>>, rank: usize) -> bool {
    let mut sorted: Vec<_> = positions.into_iter().collect();
    sorted.sort_unstable();
    sorted.into_iter().eq((0..rank).map(Some))
}
