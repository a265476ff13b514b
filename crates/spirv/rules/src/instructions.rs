//! Requirements that depend on an instruction's operands, which the grammar cannot state.

use spiracle_grammar::{BuiltIn, Capability as C, GroupOperation, Op};

use crate::Requirement;
use crate::types::Shape;

/// What an atomic instruction needs for the type that it works on.
pub fn atomic(op: Op, value: Shape) -> Requirement {
    let adds = op == Op::AtomicFAddEXT;
    let orders = matches!(op, Op::AtomicFMinEXT | Op::AtomicFMaxEXT);
    Requirement::any_of(match value {
        Shape::Int { width: 64 } => &[C::Int64Atomics],
        Shape::Float { width: 16, .. } if adds => &[C::AtomicFloat16AddEXT],
        Shape::Float { width: 32, .. } if adds => &[C::AtomicFloat32AddEXT],
        Shape::Float { width: 64, .. } if adds => &[C::AtomicFloat64AddEXT],
        Shape::Float { width: 16, .. } if orders => &[C::AtomicFloat16MinMaxEXT],
        Shape::Float { width: 32, .. } if orders => &[C::AtomicFloat32MinMaxEXT],
        Shape::Float { width: 64, .. } if orders => &[C::AtomicFloat64MinMaxEXT],
        Shape::Vector { .. } => &[C::AtomicFloat16VectorNV],
        _ => &[],
    })
}

/// What a dot product needs for factors of this shape, whose elements have the shape `element`.
pub fn dot_product(factor: Shape, element: Shape) -> Requirement {
    Requirement::any_of(match (factor, element) {
        (Shape::Int { .. }, _) => &[C::DotProductInput4x8BitPacked],
        (Shape::Vector { length: 4 }, Shape::Int { width: 8 }) => {
            &[C::DotProductInput4x8Bit, C::DotProductInputAll]
        }
        (_, Shape::Int { .. }) => &[C::DotProductInputAll],
        (_, Shape::Float { width: 16, encoding: Some(_) }) => &[C::BFloat16DotProductKHR],
        _ => &[],
    })
}

/// What a non-uniform arithmetic instruction needs for its group operation.
pub fn non_uniform_arithmetic(operation: GroupOperation) -> Requirement {
    match operation {
        GroupOperation::Reduce | GroupOperation::InclusiveScan | GroupOperation::ExclusiveScan => {
            Requirement::any_of(&[C::GroupNonUniformArithmetic])
        }
        _ => Requirement::of_value(operation),
    }
}

/// Whether a built-in needs its capability only where it is accessed. The block of per-vertex outputs names
/// these whether or not the shader uses them.
pub fn is_needed_only_if_accessed(built_in: BuiltIn) -> bool {
    matches!(built_in, BuiltIn::PointSize | BuiltIn::ClipDistance | BuiltIn::CullDistance)
}

/// What a vertex or tessellation evaluation shader needs to write a built-in of geometry shaders.
pub fn early_output(built_in: BuiltIn) -> Requirement {
    Requirement::any_of(match built_in {
        BuiltIn::Layer => &[C::ShaderViewportIndexLayerEXT, C::ShaderLayer],
        BuiltIn::ViewportIndex => &[C::ShaderViewportIndexLayerEXT, C::ShaderViewportIndex],
        _ => &[],
    })
}
