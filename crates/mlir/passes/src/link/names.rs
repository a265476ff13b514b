//! Gives the symbols of several modules distinct names.

use crate::prelude::*;
use crate::rename::Renaming;

#[derive(Clone, Debug, PartialEq, Eq)]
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
    let (mut symbols, mut taken) = (Vec::<Symbol>::new(), HashMap::<Name, usize>::default());
    let (mut renamed, mut counter) = (Vec::new(), 0);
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
            set_name(ir, symbol.op, key::SYMBOL_NAME, symbol.current);
            renaming.symbols.insert(symbol.original, symbol.current);
        }
        renaming.apply(ir, modules[own[0].module]);
    }
    renamed
}

fn set_name(ir: &mut Ir, op: Op, attribute: &str, name: Name) {
    let name = ir.make_attr(AttrData::String(name));
    ir.set_attr(op, attribute, name);
}

/// The name by which a client asks for an entry point.
fn public_name(ir: &Ir, op: Op) -> Option<Name> {
    ir.as_name(ir.attr(op, key::ENTRY_POINT_NAME).or(ir.attr(op, key::FUNCTION))?)
}

/// Each entry point with the number of its module and its public name.
pub(super) fn entry_points(ir: &Ir, modules: &[Op]) -> Vec<(usize, Op, Name)> {
    let is_entry_point =
        |&op: &Op| matches!(ir.code(op), Code::Core(Opcode::EntryPoint | Opcode::GraphEntryPointARM));
    let of_module = |(number, &module): (usize, &Op)| {
        ir.children(module)
            .filter(is_entry_point)
            .filter_map(move |op| Some((number, op, public_name(ir, op)?)))
    };
    modules.iter().enumerate().flat_map(of_module).collect()
}

/// Gives entry points the public names that they had before [`separate`], except where two of one
/// execution model would share a name. Returns those.
pub(super) fn restore_entry_points(ir: &mut Ir, entry_points: Vec<(usize, Op, Name)>) -> Vec<Renamed> {
    let slot = |ir: &Ir, op, name| (ir.attr(op, key::EXECUTION_MODEL), name);
    let wanted: HashSet<_> = entry_points.iter().map(|&(_, op, name)| slot(ir, op, name)).collect();
    let (mut taken, mut renamed, mut counter) = (HashSet::default(), Vec::new(), 0);
    for (module, op, original) in entry_points {
        let mut name = original;
        if !taken.insert(slot(ir, op, name)) {
            let old = ir.text(original).to_owned();
            while wanted.contains(&slot(ir, op, name)) {
                counter += 1;
                name = ir.name(&format!("{old}_{counter}"));
            }
            renamed.push(Renamed { module, old, new: ir.text(name).to_owned() });
        }
        if public_name(ir, op) != Some(name) {
            set_name(ir, op, key::ENTRY_POINT_NAME, name);
        }
    }
    renamed
}
