//! Merges what modules say about themselves: their declarations and their debug information.

use spiracle_dialect::attributes::Vce;
use spiracle_ir::{Location, LocationData};

use crate::prelude::*;
use crate::rename::fused_details;

pub(super) fn merge(ir: &mut Ir, modules: &[Op], merged: Op) {
    let attributes = union(ir, modules.iter().map(|&module| ir.dictionary(module)).collect());
    ir.set_dictionary(merged, attributes);

    let mut declared =
        modules.iter().filter_map(|&module| ir.dialect_attr::<Vce>(ir.attr(module, key::VCE)?));
    if let Some(mut features) = declared.next().map(Vce::features) {
        for vce in declared {
            features.version = features.version.max(vce.version);
            vce.capabilities.iter().for_each(|&capability| features.add_capability(capability));
            vce.extensions.iter().for_each(|&extension| features.add_extension(extension));
        }
        let vce = ir.make_dialect_attr(Vce::from(&features));
        ir.set_attr(merged, key::VCE, vce);
    }

    let (details, parts): (Vec<_>, Vec<_>) =
        modules.iter().filter_map(|&module| fused_details(ir, ir.location(module))).unzip();
    if let Some(parts) = parts.into_iter().next() {
        let metadata = Some(union(ir, details));
        let fused = ir.location_attr(LocationData::Fused { metadata, parts });
        ir.set_location(merged, Location::default().with_attr(Some(fused)));
    }
}

/// One dictionary with the entries of all. Arrays are joined; of other values, the first counts.
fn union(ir: &mut Ir, dictionaries: Vec<Attr>) -> Attr {
    let mut values: HashMap<Name, Vec<Attr>> = HashMap::default();
    for &(name, value) in dictionaries.iter().flat_map(|&dictionary| ir.entries(dictionary)) {
        values.entry(name).or_default().push(value);
    }
    let join = |(name, values): (Name, Vec<Attr>)| {
        let mut seen = HashSet::default();
        let elements = values.iter().filter_map(|&value| ir.as_array(value)).flatten().copied();
        let elements: Vec<Attr> = elements.filter(|&element| seen.insert(element)).collect();
        (name, if elements.is_empty() { values[0] } else { ir.array_attr(&elements) })
    };
    let entries: Vec<_> = values.into_iter().map(join).collect();
    ir.dictionary_attr(&entries)
}
