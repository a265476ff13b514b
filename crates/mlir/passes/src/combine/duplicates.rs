//! Merges the module-level ops that stand for the same thing.

use spiracle_grammar::StorageClass;

use crate::prelude::*;
use crate::rename::{self, Renaming};

/// Whether two such ops with equal attributes are one thing. Two private variables never are.
fn is_known_by_attributes(ir: &Ir, op: Op) -> bool {
    match ir.code(op) {
        Code::Core(
            Opcode::SpecConstant | Opcode::SpecConstantComposite | Opcode::SpecConstantCompositeReplicateEXT,
        ) => true,
        Code::Pseudo(Pseudo::GlobalVariable) => {
            let pointer = ir.symbol_type(op).and_then(|ty| ir.as_pointer(ty));
            matches!(pointer, Some((_, StorageClass::PushConstant)))
                || [key::BINDING, key::BUILT_IN, key::LOCATION]
                    .into_iter()
                    .any(|name| ir.attr(op, name).is_some())
        }
        _ => false,
    }
}

pub(super) fn merge(ir: &mut Ir, module: Op) {
    // Merging two constants may make the composites and types that name them equal in turn.
    loop {
        let mut first_of = HashMap::default();
        let mut renaming = Renaming::default();
        for op in ir.children(module).filter(|&op| is_known_by_attributes(ir, op)).collect::<Vec<_>>() {
            let Some(name) = ir.symbol_name(op) else { continue };
            let unnamed = ir.with_entry(ir.dictionary(op), key::SYMBOL_NAME, None);
            let first = *first_of.entry((ir.kind(op), unnamed)).or_insert(name);
            if first != name {
                renaming.insert(name, first);
                ir.detach(op);
            }
        }
        if renaming.is_empty() {
            return rename::drop_repeated_interface_variables(ir, module);
        }
        rename::apply(ir, module, &renaming);
    }
}
