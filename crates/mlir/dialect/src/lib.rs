//! MLIR's `spirv` dialect.
//!
//! Each file under `ops` holds one family: its rows, then the forms that they share, then the code
//! for what is particular to them.

pub mod attributes;
pub mod constants;
mod constraints;
pub mod decorations;
pub mod enums;
pub mod generic;
pub mod key;
mod ops;
pub mod types;

use std::ops::Range;

use spiracle_ir::parse::Tolerance;
use spiracle_ir::{Dialect, Ir, Location, Op, OpState, Traits, parse, verify};
use spiracle_kernels::SOURCE_DIALECTS;
use spiracle_support::{Diagnostic, Place};

pub use ops::{
    Code, Pseudo, is_physical_pointer, is_recent, is_usable_in_spec_constant, row_of, switch_literals,
};
pub use spiracle_kernels::builtin::empty_module;
pub use types::Spirv;

pub static SPIRV: Dialect = Dialect {
    name: "spirv",
    ops: ops::FAMILIES,
    is_complete: true,
    parse_type: Some(|parser, mnemonic| types::parse(parser, mnemonic).map(Some)),
    parse_attr: Some(|parser, mnemonic| attributes::parse(parser, mnemonic).map(Some)),
    verify_attr: Some(attributes::verify),
};

/// An empty [`Ir`] that knows this dialect, and those that kernels are written in.
pub fn new_ir() -> Ir {
    static DIALECTS: [&Dialect; 1 + SOURCE_DIALECTS.len()] = {
        let mut all = [&SPIRV; 1 + SOURCE_DIALECTS.len()];
        all.split_at_mut(1).1.copy_from_slice(&SOURCE_DIALECTS);
        all
    };
    Ir::new(&DIALECTS)
}

/// An empty op of the given kind.
pub fn new_op(ir: &mut Ir, code: impl Into<Code>, location: Location) -> OpState {
    let row = row_of(code.into()).expect("the dialect has an op for this code");
    OpState::new(ir.op_kind(row.name), location)
}

#[derive(Clone, Copy, Debug, Default)]
pub struct ReadOptions {
    pub tolerance: Tolerance,
    /// Take the one top-level op as it is, instead of wrapping the top level in a `builtin.module`.
    pub has_no_implicit_module: bool,
}

/// Parses and verifies `text[part]`, and returns its top-level op. Host code that may be passed over is not
/// verified.
pub fn read(
    ir: &mut Ir,
    text: &str,
    part: Range<usize>,
    options: ReadOptions,
) -> Result<Op, Vec<Diagnostic>> {
    let region = parse::parse(ir, text, part, options.tolerance)?;
    let top: Vec<Op> = ir.ops(ir.blocks(region)[0]).collect();
    let root = match top[..] {
        [only] if options.has_no_implicit_module || ir.op_name(only) == "builtin.module" => {
            ir.detach(only);
            only
        }
        _ if options.has_no_implicit_module => {
            let message = format!("source must contain a single top-level operation, found: {}", top.len());
            return Err(vec![Diagnostic::error(
                top.get(1).map_or(Place::Whole, |&op| ir.location(op).into()),
                message,
            )]);
        }
        _ => spiracle_kernels::builtin::module_around(ir, region),
    };
    if options.tolerance == Tolerance::HostCode {
        device_code(ir, root).into_iter().try_for_each(|op| verify::verify(ir, op))?;
    } else {
        verify::verify(ir, root)?;
    }
    Ok(root)
}

/// The outermost ops at or below `root` that hold device code, in order.
pub fn device_code(ir: &Ir, root: Op) -> Vec<Op> {
    match root {
        _ if ir.has_trait(root, Traits::DEVICE) => vec![root],
        _ if ir.has_trait(root, Traits::FUNCTION) => Vec::new(),
        _ => ir.children(root).flat_map(|child| device_code(ir, child)).collect(),
    }
}

/// Every `spirv.module` at or below `root`, in order.
pub fn spirv_modules(ir: &Ir, root: Op) -> Vec<Op> {
    match ir.code(root) {
        Code::Pseudo(Pseudo::Module) => vec![root],
        _ if ir.has_trait(root, Traits::FUNCTION) => Vec::new(),
        _ => ir.children(root).flat_map(|child| spirv_modules(ir, child)).collect(),
    }
}
