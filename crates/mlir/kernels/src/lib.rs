//! The dialects that GPU kernels and their host code are written in, as tables that plug into `ir`.
//!
//! Each file lists its rows, then the forms that they share, then the code for what is particular to
//! them. A verifier here checks all that lowering relies on, so that lowering indexes without checking.

/// Lists the ops of one dialect by form.
macro_rules! rows {
    ($dialect:literal: $($form:expr => $($name:literal),+;)*) => {
        pub(crate) const ROWS: &[spiracle_ir::OpDef] =
            &[$($(spiracle_ir::OpDef::new(concat!($dialect, ".", $name), &const { $form }, 0),)+)*];
    };
}

pub mod affine;
pub mod arith;
pub mod builtin;
pub mod cf;
mod complex;
mod constraints;
pub mod func;
pub mod gpu;
pub mod index;
pub mod keywords;
mod math;
pub mod memref;
mod regions;
pub mod scf;
mod syntax;
mod tensor;
mod ub;
pub mod vector;

pub use constraints::{MixedList, shape_of};
use spiracle_ir::Dialect;

/// What every dialect's file needs.
mod prelude {
    pub use spiracle_ir::parse::{Argument, Parsed, Parser, Use};
    pub use spiracle_ir::print::Printer;
    pub use spiracle_ir::specs::*;
    pub use spiracle_ir::verify::{Checked, Verifier};
    pub use spiracle_ir::{
        Attr, AttrData, AttrRule, DYNAMIC, Form, Ir, Op, OpState, Relation, SEGMENT_SIZES, Syntax, Traits,
        Type, TypeData, Value, require,
    };

    pub(crate) use crate::constraints::*;
    pub(crate) use crate::keywords::{self, Keyword};
    pub(crate) use crate::regions::*;
    pub(crate) use crate::syntax::*;

    pub const PURE: Form = Form { traits: Traits::PURE, ..Form::EMPTY };
}

pub const SOURCE_DIALECTS: [&Dialect; 14] = [
    &Dialect::partial("builtin", &[builtin::ROWS]),
    &Dialect { parse_attr: Some(arith::parse_attribute), ..Dialect::partial("arith", &[arith::ROWS]) },
    &Dialect {
        parse_attr: Some(gpu::parse_attribute),
        parse_type: Some(gpu::parse_type),
        ..Dialect::partial("gpu", gpu::FAMILIES)
    },
    &Dialect::partial("memref", memref::FAMILIES),
    &Dialect::partial("func", &[func::ROWS]),
    &Dialect::partial("scf", scf::FAMILIES),
    &Dialect::partial("affine", affine::FAMILIES),
    &Dialect { parse_attr: Some(vector::parse_attribute), ..Dialect::partial("vector", vector::FAMILIES) },
    &Dialect::partial("math", &[math::ROWS]),
    &Dialect::partial("cf", &[cf::ROWS]),
    &Dialect { parse_attr: Some(index::parse_attribute), ..Dialect::partial("index", &[index::ROWS]) },
    &Dialect { parse_attr: Some(ub::parse_attribute), ..Dialect::partial("ub", &[ub::ROWS]) },
    &Dialect::partial("complex", &[complex::ROWS]),
    &Dialect::partial("tensor", &[tensor::ROWS]),
];
