//! Keeps apart the named structs of inputs that are read into one [`Ir`], where a name has one body.

use crate::prelude::*;
use crate::rename::Renaming;

#[derive(Default)]
pub struct Structs {
    /// The name that each definition got, by its text.
    names: HashMap<String, Name>,
}

impl Structs {
    /// Calls `read`, which returns the op that it has read. A struct in it whose name an earlier input
    /// gave to another body is renamed.
    pub fn read<E>(&mut self, ir: &mut Ir, read: impl FnOnce(&mut Ir) -> Result<Op, E>) -> Result<Op, E> {
        let earlier = ir.take_type_bodies();
        let root = read(ir)?;
        let own = ir.take_type_bodies();
        own.iter().for_each(|(&named, &body)| ir.set_type_body(named, body));
        let mut definitions: Vec<(Type, String)> =
            own.keys().map(|&named| (named, ir.spell(named))).collect();
        definitions.sort_unstable();

        let (mut renaming, mut counter) = (Renaming::default(), 0);
        for (mut named, text) in definitions {
            let Some(&SpirvType::Named(old)) = ir.spirv_type(named) else { continue };
            // A body that names a symbol, such as an array's length, means something else in each input.
            let mut new = self.names.get(&text).copied().filter(|_| !text.contains('@'));
            let mut candidate = old;
            while new.is_none() {
                if !earlier.contains_key(&named) && (candidate == old || !own.contains_key(&named)) {
                    new = Some(candidate);
                } else {
                    counter += 1;
                    candidate = ir.name(&format!("{}_{counter}", ir.text(old)));
                    named = ir.make_dialect_type(SpirvType::Named(candidate));
                }
            }
            self.names.extend(new.map(|new| (text, new)));
            renaming.structs.extend(new.filter(|&new| new != old).map(|new| (old, new)));
        }
        renaming.apply(ir, root);
        earlier.into_iter().for_each(|(named, body)| ir.set_type_body(named, body));
        Ok(root)
    }
}
