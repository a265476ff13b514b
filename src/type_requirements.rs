//! What a type of the SPIR-V dialect needs from a driver.

use spiracle_grammar::{StorageClass, Version};
use spiracle_model::requirements::Declaration;
use spiracle_rules::Requirement;

use crate::{Errors, Feature};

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
        let capabilities = requirement.capabilities.iter().copied().map(Declaration::Capability).collect();
        let mut lists = vec![capabilities, ways_to_have(requirement)];
        // Where there is no choice of capability, what makes that one available is needed too.
        if let [only] = *requirement.capabilities {
            lists.push(ways_to_have(Requirement::to_declare(only)));
        }
        for choice in lists {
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
