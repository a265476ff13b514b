//! The front end for MLIR: `spirv.module`s are exported, and the kernels of `gpu.module`s are lowered.

mod selection;

use spiracle_binary::Module;
use spiracle_dialect::{ReadOptions, key};
use spiracle_ir::parse::Tolerance;
use spiracle_ir::{Ir, Op};
use spiracle_lower::{Launches, Unit};
use spiracle_passes::Pipeline;
use spiracle_support::HashSet;
use spiracle_translate::ExportOptions;

use self::selection::{Selection, name_of};
use crate::{CompileOptions, Diagnostic, Errors, Input, Place};

/// What lines call an input that has no name.
const UNNAMED: &str = "<input>";

/// A module for each `spirv.module` of a text, and for each `gpu.module` that has none. The host's code
/// around them is passed over.
pub(crate) fn lower(input: &Input<'_>, options: &CompileOptions) -> Result<Vec<Module>, Errors> {
    let (mut ir, text) = (spiracle_dialect::new_ir(), input.text());
    let reading = ReadOptions { tolerance: Tolerance::HostCode, has_no_implicit_module: false };
    let root = spiracle_dialect::read(&mut ir, text, 0..text.len(), reading)?;
    let mut selection = Selection::new(&options.kernels);
    let mut modules = Vec::new();
    for module in spiracle_dialect::spirv_modules(&ir, root) {
        let exported = export(&mut ir, module)?;
        modules.extend(selection.prune(&ir, module, exported)?);
    }
    let mut units = Vec::new();
    for module in spiracle_lower::unconverted_modules(&ir, root) {
        let mut unit = Unit::whole(&ir, module);
        unit.kernels.retain(|&kernel| selection.takes(&ir, module, name_of(&ir, kernel)));
        if !unit.kernels.is_empty() {
            units.push(unit);
        }
    }
    if !units.is_empty() {
        let lowering = spiracle_lower::Options {
            target_env: options.target_env,
            has_wide_index: None,
            launches: &Launches::of(&ir, root),
            source: Some((input.name().unwrap_or(UNNAMED), input.lines())),
        };
        modules.extend(spiracle_lower::lower(&ir, &units, lowering).map_err(|error| *error)?);
    }
    selection.finish()?;
    check_outlined(&ir, root)?;
    if modules.is_empty() {
        let message = "the input has no 'spirv.module', and no kernel in a 'gpu.module'";
        return Err(Diagnostic::error(Place::Whole, message).into());
    }
    Ok(modules)
}

/// A kernel that is still inside the host's code would be lost.
fn check_outlined(ir: &Ir, op: Op) -> Result<(), Diagnostic> {
    const LAUNCH: &str = "gpu.launch";
    match ir.op_name(op) {
        name if name == LAUNCH || ir.mentions(op).any(|inner| ir.text(inner) == LAUNCH) => {
            Err(*ir.op_error(op, "holds a kernel; run `mlir-opt --gpu-kernel-outlining` first"))
        }
        "spirv.module" => Ok(()),
        _ => ir.children(op).try_for_each(|child| check_outlined(ir, child)),
    }
}

fn export(ir: &mut Ir, module: Op) -> Result<Module, Errors> {
    if has_abi_attributes(ir, module) {
        let lowering = Pipeline::parse("spirv-lower-abi-attrs")
            .map_err(|message| Diagnostic::error(Place::Whole, message))?;
        lowering.run(ir, module)?;
    }
    let options = ExportOptions { allows_missing_vce: true, ..ExportOptions::default() };
    Ok(spiracle_translate::export(ir, module, options)?)
}

/// Whether some bindings or entry points are still only attributes, which export would not see.
fn has_abi_attributes(ir: &Ir, module: Op) -> bool {
    let is_bound = |op, list| {
        ir.array_of(op, list).iter().any(|&one| ir.entry(one, key::INTERFACE_VARIABLE_ABI).is_some())
    };
    let entry_points: HashSet<_> = ir
        .children(module)
        .filter_map(|op| ir.attr(op, key::FUNCTION))
        .map(|name| ir.as_name(name))
        .collect();
    ir.children(module).any(|op| {
        (ir.attr(op, key::ENTRY_POINT_ABI).is_some() && !entry_points.contains(&ir.symbol_name(op)))
            || is_bound(op, key::ARGUMENT_ATTRIBUTES)
            || is_bound(op, key::RESULT_ATTRIBUTES)
    })
}
