//! Binds each import to the export of the same linkage name.

use spiracle_dialect::attributes::{Record, RecordKind, Vce};
use spiracle_grammar::{Capability, LinkageType};

use super::LinkError;
use crate::prelude::*;
use crate::rename::Renaming;

struct Linkable {
    module: usize,
    op: Op,
    symbol: Name,
    name: Attr,
    kind: LinkageType,
}

fn linkable(ir: &Ir, module: usize, op: Op) -> Option<Linkable> {
    let linkage = Record::of(ir, ir.attr(op, key::LINKAGE)?, RecordKind::Linkage)?;
    let (name, kind) = (linkage.field("linkage_name")?, ir.as_enum(linkage.field("linkage_type")?)?);
    Some(Linkable { module, op, symbol: ir.symbol_name(op)?, name, kind })
}

/// Keeps one symbol for each linkage name, and returns where the references to the others must go.
/// The symbols must have distinct names.
pub(super) fn resolve(ir: &mut Ir, modules: &[Op]) -> Result<Renaming, LinkError> {
    let ops = modules
        .iter()
        .enumerate()
        .flat_map(|(number, &module)| ir.children(module).map(move |op| (number, op)));
    let mut symbols: Vec<Linkable> = ops.filter_map(|(module, op)| linkable(ir, module, op)).collect();
    // The strongest definition comes first. An import that nothing defines stays, once.
    symbols.sort_by_key(|symbol| (symbol.kind == LinkageType::Import, symbol.kind != LinkageType::Export));
    let (mut winners, mut renaming) = (HashMap::<Attr, &Linkable>::default(), Renaming::default());
    for symbol in &symbols {
        let winner = *winners.entry(symbol.name).or_insert(symbol);
        if winner.op == symbol.op {
            continue;
        }
        let type_of = |op| ir.attr(op, key::FUNCTION_TYPE).or(ir.attr(op, key::TYPE)).unwrap_or(Attr::UNIT);
        let (name, found, wanted) = (ir.show_attr(symbol.name), type_of(symbol.op), type_of(winner.op));
        let other = winner.module + 1;
        let problem = if symbol.kind == LinkageType::Export {
            format!("{name} is already exported by module {other}")
        } else if found != wanted {
            format!(
                "{name} has type '{}' here, but '{}' in module {other}",
                ir.show_attr(found),
                ir.show_attr(wanted)
            )
        } else {
            renaming.symbols.insert(symbol.symbol, winner.symbol);
            ir.detach(symbol.op);
            continue;
        };
        return Err((symbol.module, ir.error(symbol.op, problem)));
    }
    Ok(renaming)
}

/// Vulkan takes no module with the `Linkage` capability, which goes too if nothing is left to import.
pub(super) fn drop_exports(ir: &mut Ir, module: Op) {
    let symbols = ir.children(module).filter_map(|op| linkable(ir, 0, op));
    let (imports, exports): (Vec<_>, Vec<_>) = symbols.partition(|symbol| symbol.kind == LinkageType::Import);
    exports.into_iter().for_each(|export| ir.set_attr(export.op, key::LINKAGE, None));
    let declared = ir.attr(module, key::VCE).and_then(|vce| ir.dialect_attr::<Vce>(vce));
    if let Some(mut vce) = declared.filter(|_| imports.is_empty()).cloned() {
        vce.capabilities.retain(|&capability| capability != Capability::Linkage);
        let vce = ir.make_dialect_attr(vce);
        ir.set_attr(module, key::VCE, vce);
    }
}
