//! MLIR's SPIR-V dialect, to and from binary modules.

use spiracle_binary::Module;
use spiracle_binary::requirements::Declaration;
use spiracle_dialect::{ReadOptions, key};
use spiracle_grammar::{StorageClass, Version};
use spiracle_ir::print::{self, Locations};
use spiracle_ir::{Ir, Op};
use spiracle_passes::Pipeline;
use spiracle_rules::Requirement;
use spiracle_support::HashSet;
use spiracle_translate::ExportOptions;

use crate::{Compiled, Diagnostic, Errors, Feature, Input, Place};

impl Compiled {
    /// The module as text in MLIR's SPIR-V dialect.
    pub fn to_mlir(&self) -> Result<String, Errors> {
        let mut ir = spiracle_dialect::new_ir();
        let module = spiracle_translate::import(&mut ir, &self.module)?;
        Ok(print::to_string(
            &ir,
            module,
            print::Options { locations: Locations::Explicit, ..Default::default() },
        ))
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
    if has_abi_attributes(&ir, module) {
        let lowering = Pipeline::parse("spirv-lower-abi-attrs")
            .map_err(|message| Diagnostic::error(Place::Whole, message))?;
        lowering.run(&mut ir, module)?;
    }
    let options = ExportOptions { allows_missing_vce: true, ..ExportOptions::default() };
    Ok(spiracle_translate::export(&ir, module, options)?)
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

/// What a type of the SPIR-V dialect needs, as a value or when `storage` holds it.
///
/// Every list in the result must be met, and any one feature meets its list.
///
/// ```
/// use spiracle::Feature::{Capability, Extension, Version};
/// use spiracle::spirv::StorageClass;
///
/// assert_eq!(spiracle::type_requirements("vector<4xi8>", None)?, [[Capability("Int8")]]);
///
/// let in_buffer = spiracle::type_requirements("vector<4xi8>", Some(StorageClass::StorageBuffer))?;
/// assert!(in_buffer.contains(&vec![Capability("StorageBuffer8BitAccess")]));
/// assert!(in_buffer.contains(&vec![Version(1, 5), Extension("SPV_KHR_8bit_storage")]));
/// # Ok::<(), spiracle::Errors>(())
/// ```
pub fn type_requirements(ty: &str, storage: Option<StorageClass>) -> Result<Vec<Vec<Feature>>, Errors> {
    let mut ir = spiracle_dialect::new_ir();
    let ty = spiracle_ir::parse::parse_type(&mut ir, ty)?;
    let mut choices = Vec::new();
    for requirement in spiracle_dialect::types::requirements(&ir, ty, storage) {
        let capabilities = requirement.capabilities.iter().copied();
        let availability =
            capabilities.clone().map(Requirement::to_declare).filter(|_| capabilities.len() == 1);
        let capabilities = capabilities.clone().map(Declaration::Capability).collect();
        for choice in
            [capabilities].into_iter().chain([requirement].into_iter().chain(availability).map(ways_to_have))
        {
            let choice: Vec<_> = choice.into_iter().map(Feature::of).collect();
            if !choice.is_empty() && !choices.contains(&choice) {
                choices.push(choice);
            }
        }
    }
    Ok(choices)
}

/// The version and the extensions that each make a requirement available. None, if every version has it.
fn ways_to_have(requirement: Requirement) -> Vec<Declaration> {
    let extensions = requirement.extensions.iter().copied().map(Declaration::Extension);
    let ways = requirement.version.map(Declaration::Version).into_iter().chain(extensions);
    ways.filter(|_| requirement.version != Some(Version::V1_0)).collect()
}
