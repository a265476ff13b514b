//! The `{-# ... #-}` at the end of the text, with the bytes of each `dense_resource` in it.

use spiracle_support::HashSet;

use super::Printer;
use crate::{Attr, AttrData, Ir, Name, Op};

impl Printer<'_> {
    pub(super) fn resources(&mut self, root: Op) {
        let used = used_resources(self.ir, root);
        if used.is_empty() {
            return;
        }
        self.text("\n{-#\n  dialect_resources: {\n    builtin: {");
        for (index, &(name, bytes)) in used.iter().enumerate() {
            self.text(if index == 0 { "\n      " } else { ",\n      " }).name(name).text(": \"0x");
            bytes.iter().for_each(|&byte| self.hexadecimal(byte));
            self.text("\"");
        }
        self.text("\n    }\n  }\n#-}\n");
    }
}

/// Those that the attributes of `root` and of the ops in it name, in the order of their first mention.
fn used_resources(ir: &Ir, root: Op) -> Vec<(Name, &[u8])> {
    let mut used = Vec::new();
    if ir.context.resources.is_empty() {
        return used;
    }
    let mut seen = HashSet::<Attr>::default();
    let mut names = HashSet::default();
    let mut pending = Vec::new();
    ir.walk(root, &mut |op| {
        pending.push(ir.dictionary(op));
        pending.extend(ir.properties(op));
        while let Some(attr) = pending.pop() {
            match ir.attr_data(attr) {
                _ if !seen.insert(attr) => {}
                AttrData::Array(elements) => pending.extend(elements.iter().rev()),
                AttrData::Dictionary(entries) => pending.extend(entries.iter().rev().map(|entry| entry.1)),
                &AttrData::Resource { name, .. } if names.insert(name) => {
                    used.extend(ir.resource(name).map(|bytes| (name, bytes)));
                }
                _ => {}
            }
        }
    });
    used
}
