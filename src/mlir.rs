//! MLIR's SPIR-V dialect, to and from binary modules.

use spiracle_binary::Module;
use spiracle_dialect::{ReadOptions, key};
use spiracle_ir::print::{self, Locations};
use spiracle_ir::{Ir, Op};
use spiracle_translate::ExportOptions;

use crate::{Compiled, Diagnostic, Errors, Input, Place};

impl Compiled {
    /// The module as text in MLIR's SPIR-V dialect.
    pub fn to_mlir(&self) -> Result<String, Errors> {
        let mut ir = spiracle_dialect::new_ir();
        let module = spiracle_translate::import(&mut ir, &self.module)?;
        Ok(print::print(&ir, module, print::Options { locations: Locations::Explicit, ..Default::default() })
            .concat())
    }
}

/// Exports the one `spirv.module` of a text, whatever surrounds it.
pub(crate) fn lower(input: &Input<'_>) -> Result<Module, Errors> {
    let (mut ir, text) = (spiracle_dialect::new_ir(), input.text());
    let options = ReadOptions { allows_unregistered: true, has_no_implicit_module: false };
    let root = spiracle_dialect::read(&mut ir, text, 0..text.len(), options)?;
    let module = match spiracle_dialect::spirv_modules(&ir, root)[..] {
        [only] => only,
        [] => return Err(Diagnostic::error(Place::Whole, "the input has no 'spirv.module'").into()),
        [_, second, ..] => {
            return Err((*ir.error(second, "a binary holds one 'spirv.module', and this is a second")).into());
        }
    };
    refuse_abi_attributes(&ir, module)?;
    let options = ExportOptions { allows_missing_vce: true, ..ExportOptions::default() };
    Ok(spiracle_translate::export(&ir, module, options)?)
}

/// Export ignores these, so a module that still has them would lose its bindings and entry points.
fn refuse_abi_attributes(ir: &Ir, module: Op) -> Result<(), Diagnostic> {
    let is_bound = |op, list| {
        ir.array_of(op, list).iter().any(|&one| ir.entry(one, key::INTERFACE_VARIABLE_ABI).is_some())
    };
    let entry_points: spiracle_support::HashSet<_> = ir
        .children(module)
        .filter_map(|op| ir.attr(op, key::FUNCTION))
        .map(|name| ir.as_name(name))
        .collect();
    let unlowered = ir.children(module).find(|&op| {
        (ir.attr(op, key::ENTRY_POINT_ABI).is_some() && !entry_points.contains(&ir.symbol_name(op)))
            || is_bound(op, key::ARGUMENT_ATTRIBUTES)
            || is_bound(op, key::RESULT_ATTRIBUTES)
    });
    let complaint = "still has ABI attributes; lower them with `spiracle opt --spirv-lower-abi-attrs`";
    unlowered.map_or(Ok(()), |op| Err(*ir.op_error(op, complaint)))
}
