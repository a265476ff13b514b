//! The sets of types and attributes that forms are made of, with MLIR's words for each.

pub use spiracle_ir::specs::*;
use spiracle_ir::{
    Attr, AttrData, AttrRule, Constraint, Enum, FloatKind, Ir, Signedness, Type, TypeClass, TypeData,
};

use crate::attributes::{Record, RecordKind, Vce};
use crate::types::SpirvType;
use crate::{Spirv, enums};

/// The phrases that summaries are joined from.
macro_rules! words {
    (int) => { "8/16/32/64-bit integer" };
    (float) => { "16/32/64-bit float" };
    (any_float) => { "16/32/64-bit float or BFloat16" };
    (unsigned) => { "8/16/32/64-bit signless/unsigned integer" };
    (vector) => { concat!("vector of bool or ", words!(int), " or ", words!(any_float), " values of length 2/3/4/8/16") };
    (scalar) => { concat!(words!(int), " or ", words!(any_float), " or bool") };
    (aggregates) => { "any SPIR-V array type or any SPIR-V runtime array type or any SPIR-V struct type or any SPIR-V cooperative matrix type or any SPIR-V matrix type" };
    ($text:literal) => { $text };
    (fixed $element:tt) => { concat!("fixed-length vector of ", words!($element), " values of length 2/3/4/8/16") };
    (wide $element:tt) => { concat!(words!($element), " or ", words!(fixed $element)) };
    (cooperative $element:tt) => { concat!(words!(wide $element), " or Cooperative Matrix of ", words!($element), " values") };
    (of $element:tt $length:literal) => { concat!("vector of ", words!($element), " values of length ", $length) };
}

type Test = fn(&Ir, Type) -> bool;

const fn integers(summary: &'static str, accepts: Test) -> Constraint {
    Constraint { summary, accepts, class: TypeClass::Integer }
}

const fn vectors(summary: &'static str, accepts: Test) -> Constraint {
    Constraint { summary, accepts, class: TypeClass::Vector }
}

fn is_bool(_: &Ir, ty: Type) -> bool {
    ty == Type::I1
}

pub fn is_int(ir: &Ir, ty: Type) -> bool {
    matches!(ir.as_int(ty), Some((8 | 16 | 32 | 64, _)))
}

fn is_int_of<const WIDTH: u32>(ir: &Ir, ty: Type) -> bool {
    ir.as_int(ty).is_some_and(|(width, _)| width == WIDTH)
}

fn is_unsigned(ir: &Ir, ty: Type) -> bool {
    matches!(ir.as_int(ty), Some((8 | 16 | 32 | 64, Signedness::Signless | Signedness::Unsigned)))
}

fn is_unsigned_32(ir: &Ir, ty: Type) -> bool {
    is_unsigned(ir, ty) && is_int_of::<32>(ir, ty)
}

pub fn is_float(_: &Ir, ty: Type) -> bool {
    matches!(ty, Type::F16 | Type::F32 | Type::F64)
}

fn is_any_float(ir: &Ir, ty: Type) -> bool {
    is_float(ir, ty) || ir.as_float(ty) == Some(FloatKind::BF16)
}

fn is_f32(_: &Ir, ty: Type) -> bool {
    ty == Type::F32
}

fn is_number(ir: &Ir, ty: Type) -> bool {
    is_int(ir, ty) || is_float(ir, ty)
}

#[inline]
fn vector_of(ir: &Ir, ty: Type, element: Test) -> bool {
    matches!(ir.as_vector(ty), Some((2..=4 | 8 | 16, inner)) if element(ir, inner))
}

fn exactly(ir: &Ir, ty: Type, length: u32, element: Test) -> bool {
    ir.as_vector(ty).is_some_and(|found| found.0 == length && element(ir, found.1))
}

/// A scalar or a vector.
#[inline]
fn wide(ir: &Ir, ty: Type, element: Test) -> bool {
    element(ir, ty) || vector_of(ir, ty, element)
}

fn cooperative_of(ir: &Ir, ty: Type, scalar: Test) -> bool {
    matches!(ir.spirv_type(ty), Some(&SpirvType::CooperativeMatrix { element, .. }) if scalar(ir, element))
}

/// A scalar, a vector or a cooperative matrix.
#[inline]
fn cooperative(ir: &Ir, ty: Type, element: Test) -> bool {
    wide(ir, ty, element) || cooperative_of(ir, ty, element)
}

pub fn is_spirv_type(ir: &Ir, ty: Type) -> bool {
    wide(ir, ty, Ir::is_scalar) || matches!(ir.type_data(ty), TypeData::None | TypeData::Dialect(_))
}

macro_rules! is {
    ($pattern:pat) => {
        |ir, ty| matches!(ir.spirv_type(ty), Some($pattern))
    };
}

pub static ANY: Constraint = any_class(
    concat!(
        "void or bool or ",
        words!(int),
        " or ",
        words!(any_float),
        " or ",
        words!(vector),
        " or any SPIR-V pointer type or ",
        words!(aggregates),
        " or any SPIR-V sampled image type or any SPIR-V image type or any SPIR-V tensorArm type"
    ),
    is_spirv_type,
);
pub static COMPOSITE: Constraint = any_class(
    concat!(words!(vector), " or ", words!(aggregates), " or any SPIR-V tensorArm type"),
    Ir::is_composite,
);

pub static BOOL: Constraint =
    Constraint { summary: "bool", accepts: is_bool, class: TypeClass::Implied(Type::I1) };
pub static INT: Constraint = integers(words!(int), is_int);
pub static INT32: Constraint =
    Constraint { summary: "Int32", accepts: is_int_of::<32>, class: TypeClass::Implied(Type::I32) };
pub static UNSIGNED: Constraint = any_class(words!(unsigned), is_unsigned);
pub static UNSIGNED32: Constraint = any_class("32-bit signless/unsigned integer", is_unsigned_32);
pub static FLOAT: Constraint = any_class(words!(float), is_float);
pub static FLOAT32: Constraint = any_class("Float32", is_f32);
pub static ANY_FLOAT: Constraint = any_class(words!(any_float), is_any_float);
pub static NUMBER: Constraint = any_class(concat!(words!(int), " or ", words!(any_float)), |ir, ty| {
    is_int(ir, ty) || is_any_float(ir, ty)
});
pub static SCALAR: Constraint = any_class(words!(scalar), Ir::is_scalar);

// A plural is a scalar or a vector.
pub static BOOLS: Constraint = any_class(words!(wide "bool"), |ir, ty| wide(ir, ty, is_bool));
pub static INTS: Constraint = any_class(words!(wide int), |ir, ty| wide(ir, ty, is_int));
pub static INT16S: Constraint = any_class(words!(wide "Int16"), |ir, ty| wide(ir, ty, is_int_of::<16>));
pub static INT32S: Constraint = any_class(words!(wide "Int32"), |ir, ty| wide(ir, ty, is_int_of::<32>));
pub static FLOATS: Constraint = any_class(words!(wide float), |ir, ty| wide(ir, ty, is_float));
pub static FLOAT32S: Constraint = any_class(words!(wide "Float32"), |ir, ty| wide(ir, ty, is_f32));
pub static SHORT_FLOATS: Constraint = any_class(words!(wide "16/32-bit float"), |ir, ty| {
    wide(ir, ty, |_, ty| matches!(ty, Type::F16 | Type::F32))
});
pub static NUMBERS: Constraint =
    any_class(concat!(words!(wide float), " or ", words!(wide int)), |ir, ty| wide(ir, ty, is_number));
pub static NUMBERS_OR_BOOLS: Constraint = any_class(
    concat!(words!(wide float), " or ", words!(wide int), " or ", words!(wide "bool")),
    |ir, ty| wide(ir, ty, |ir, ty| is_number(ir, ty) || is_bool(ir, ty)),
);
pub static SCALARS: Constraint =
    any_class(concat!(words!(scalar), " or ", words!(vector)), |ir, ty| wide(ir, ty, Ir::is_scalar));
pub static SCALARS_OR_POINTER: Constraint =
    any_class(concat!(words!(scalar), " or ", words!(vector), " or any SPIR-V pointer type"), |ir, ty| {
        wide(ir, ty, Ir::is_scalar) || ir.as_pointer(ty).is_some()
    });

pub static COOPERATIVE_INTS: Constraint =
    any_class(words!(cooperative int), |ir, ty| cooperative(ir, ty, is_int));
pub static COOPERATIVE_FLOATS: Constraint =
    any_class(words!(cooperative float), |ir, ty| cooperative(ir, ty, is_float));
pub static COOPERATIVE_ANY_FLOATS: Constraint =
    any_class(words!(cooperative any_float), |ir, ty| cooperative(ir, ty, is_any_float));

pub static VECTOR: Constraint = vectors(words!(vector), |ir, ty| vector_of(ir, ty, Ir::is_scalar));
pub static FLOAT_VECTOR: Constraint = vectors(words!(fixed float), |ir, ty| vector_of(ir, ty, is_float));
pub static ANY_FLOAT_VECTOR: Constraint =
    vectors(words!(fixed any_float), |ir, ty| vector_of(ir, ty, is_any_float));
pub static SHORT_FLOAT_VECTOR: Constraint =
    vectors(words!(of float "2/3/4"), |ir, ty| (2..=4).any(|length| exactly(ir, ty, length, is_float)));
pub static FLOAT32_PAIR: Constraint = vectors(words!(of "Float32" "2"), |ir, ty| exactly(ir, ty, 2, is_f32));
pub static FLOAT32_QUAD: Constraint = vectors(words!(of "Float32" "4"), |ir, ty| exactly(ir, ty, 4, is_f32));
pub static INT32_QUAD: Constraint =
    vectors(words!(of "32-bit integer" "4"), |ir, ty| exactly(ir, ty, 4, is_int_of::<32>));
pub static UNSIGNED_QUAD: Constraint =
    vectors(words!(of unsigned "4"), |ir, ty| exactly(ir, ty, 4, is_unsigned));
pub static UNSIGNED32_QUAD: Constraint =
    vectors(words!(of "32-bit signless/unsigned integer" "4"), |ir, ty| exactly(ir, ty, 4, is_unsigned_32));
pub static SAMPLED_TEXEL: Constraint =
    any_class(concat!(words!(of int "4"), " or ", words!(of float "4")), |ir, ty| {
        exactly(ir, ty, 4, is_number)
    });
pub static FETCHED_TEXEL: Constraint =
    any_class(concat!(words!(of float "4"), " or ", words!(of int "4")), SAMPLED_TEXEL.accepts);

pub static POINTER: Constraint = any_class("any SPIR-V pointer type", is!(SpirvType::Pointer { .. }));
pub static STRUCT: Constraint =
    any_class("any SPIR-V struct type", is!(SpirvType::Struct(_) | SpirvType::Named(_)));
pub static IMAGE: Constraint = any_class("any SPIR-V image type", is!(SpirvType::Image(_)));
pub static SAMPLED_IMAGE: Constraint =
    any_class("any SPIR-V sampled image type", is!(SpirvType::SampledImage(_)));
pub static TENSOR: Constraint = any_class("any SPIR-V tensorArm type", is!(SpirvType::Tensor { .. }));
pub static MATRIX: Constraint = any_class("any SPIR-V matrix type", is!(SpirvType::Matrix { .. }));
pub static FLOAT_MATRIX: Constraint = any_class(concat!("Matrix of ", words!(float), " values"), |ir, ty| {
    ir.as_matrix(ty).is_some_and(|matrix| is_float(ir, matrix.scalar))
});
pub static COOPERATIVE_MATRIX: Constraint =
    any_class("any SPIR-V cooperative matrix type", is!(SpirvType::CooperativeMatrix { .. }));
pub static EITHER_MATRIX: Constraint = any_class(
    concat!("any SPIR-V matrix type or Cooperative Matrix of ", words!(float), " values"),
    |ir, ty| ir.as_matrix(ty).is_some() || cooperative_of(ir, ty, is_float),
);

fn is_i32_attr(ir: &Ir, attr: Attr) -> bool {
    matches!(ir.attr_data(attr), AttrData::Int { ty: Type::I32, .. })
}

pub static I32_ATTR: AttrRule = AttrRule::new("32-bit signless integer attribute", is_i32_attr);
pub static I32_ARRAY: AttrRule =
    AttrRule::new("32-bit integer array attribute", |ir, attr| is_array_of(ir, attr, is_i32_attr));
pub static ALIGNMENT: AttrRule = AttrRule {
    implied_type: Some(Type::I32),
    ..AttrRule::new(
        "32-bit signless integer attribute whose value is positive and whose value is a power of two > 0",
        |ir, attr| {
            is_i32_attr(ir, attr)
                && ir.int_value(attr).is_some_and(|value| value > 0 && value.count_ones() == 1)
        },
    )
};
pub static VCE: AttrRule = AttrRule::new("SPIR-V version/capabilities/extensions attribute", |ir, attr| {
    ir.dialect_attr::<Vce>(attr).is_some()
});
pub static LINKAGE: AttrRule = AttrRule::new("SPIR-V linkage attributes", |ir, attr| {
    Record::of(ir, attr, RecordKind::Linkage).is_some()
});

const fn enum_rule(summary: &'static str, enumeration: Enum) -> AttrRule {
    AttrRule { enumeration: Some(enumeration), ..AttrRule::new(summary, |_, _| true) }
}

macro_rules! enum_rules {
    ($($name:ident $title:literal,)*) => {
        $(pub static $name: AttrRule = enum_rule(concat!("valid SPIR-V ", $title), enums::$name);)*
    };
}

enum_rules! {
    ADDRESSING_MODEL "AddressingModel",
    EXECUTION_MODE "ExecutionMode",
    EXECUTION_MODEL "ExecutionModel",
    FUNCTION_CONTROL "FunctionControl",
    GROUP_OPERATION "GroupOperation",
    IMAGE_OPERANDS "ImageOperands",
    LOOP_CONTROL "LoopControl",
    MATRIX_LAYOUT "Cooperative Matrix Layout (KHR)",
    MATRIX_OPERANDS "Cooperative Matrix Operands (KHR)",
    MEMORY_ACCESS "MemoryAccess",
    MEMORY_MODEL "MemoryModel",
    MEMORY_SEMANTICS "MemorySemantics",
    PACKED_FORMAT "PackedVectorFormat",
    QUAD_DIRECTION "QuadSwapDirection",
    ROUNDING_MODE "FPRoundingMode",
    SCOPE "Scope",
    SELECTION_CONTROL "SelectionControl",
    STORAGE_CLASS "StorageClass",
}
