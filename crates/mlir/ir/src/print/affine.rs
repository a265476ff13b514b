//! Affine maps and sets, which MLIR prints as the aliases `#map`, `#map1`, `#set` and so on.

use super::Printer;
use crate::{Attr, AttrData, Ir};

/// Each alias with its attribute, in the order in which they were read.
#[derive(Default)]
pub(super) struct Aliases(Vec<(Attr, String)>);

impl Aliases {
    pub fn new(ir: &Ir) -> Self {
        let (mut aliases, mut kinds) = (Vec::new(), [("affine_map<", "#map", 0), ("affine_set<", "#set", 0)]);
        for (attr, data) in &ir.attrs.items {
            let AttrData::Opaque(text, None) = data else { continue };
            if let Some((_, stem, count)) = kinds.iter_mut().find(|kind| text.starts_with(kind.0)) {
                aliases.push((attr, if *count == 0 { (*stem).to_owned() } else { format!("{stem}{count}") }));
                *count += 1;
            }
        }
        Self(aliases)
    }

    pub fn name_of(&self, attr: Attr) -> Option<&str> {
        Some(&self.0[self.0.binary_search_by_key(&attr, |alias| alias.0).ok()?].1)
    }
}

impl Printer<'_> {
    pub(super) fn affine_aliases(&mut self) {
        for (attr, name) in &self.shared.affine.0 {
            if let AttrData::Opaque(text, _) = self.ir.attr_data(*attr) {
                self.text(name).text(" = ").text(text).text("\n");
            }
        }
    }
}
