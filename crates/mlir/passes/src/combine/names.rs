//! Gives the symbols of several modules distinct names.

use crate::prelude::*;
use crate::rename::{self, Renaming};

pub struct Renamed {
    /// The number of the module, from zero.
    pub module: usize,
    pub old: String,
    pub new: String,
}

struct Symbol {
    module: usize,
    op: Op,
    original: Name,
    current: Name,
}

/// Of two symbols with one name, the earlier keeps it if it is a function, and otherwise the later does.
/// The other gets a number, which counts up over all modules.
pub(super) fn separate(ir: &mut Ir, modules: &[Op]) -> Vec<Renamed> {
    let mut symbols = Vec::<Symbol>::new();
    // Each name of the earlier modules, with the position of its symbol.
    let mut taken = HashMap::<Name, usize>::default();
    let mut renamed = Vec::new();
    let mut counter = 0;
    for (module, &owner) in modules.iter().enumerate() {
        let start = symbols.len();
        let named = ir.children(owner).filter_map(|op| Some((op, ir.symbol_name(op)?)));
        symbols.extend(named.map(|(op, name)| Symbol { module, op, original: name, current: name }));
        let incoming: HashSet<Name> = symbols[start..].iter().map(|symbol| symbol.current).collect();
        let loser = |later: usize| {
            let earlier = *taken.get(&symbols[later].current)?;
            Some(if ir.code(symbols[earlier].op) == Opcode::Function.into() { later } else { earlier })
        };
        let mut losers: Vec<usize> = (start..symbols.len()).filter_map(loser).collect();
        losers.sort_unstable();
        for loser in losers {
            let old = ir.text(symbols[loser].current).to_owned();
            symbols[loser].current = loop {
                counter += 1;
                let name = ir.name(&format!("{old}_{counter}"));
                if !taken.contains_key(&name) && !incoming.contains(&name) {
                    break name;
                }
            };
            taken.insert(symbols[loser].current, loser);
            renamed.push(Renamed {
                module: symbols[loser].module,
                old,
                new: ir.text(symbols[loser].current).to_owned(),
            });
        }
        taken.extend((start..symbols.len()).map(|at| (symbols[at].current, at)));
    }
    for own in symbols.chunk_by(|one, other| one.module == other.module) {
        let mut renaming = Renaming::default();
        for symbol in own.iter().filter(|symbol| symbol.current != symbol.original) {
            let name = ir.make_attr(AttrData::String(symbol.current));
            ir.set_attr(symbol.op, key::SYMBOL_NAME, name);
            renaming.insert(symbol.original, symbol.current);
        }
        rename::apply(ir, modules[own[0].module], &renaming);
    }
    renamed
}
