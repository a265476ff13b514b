//! Makes one global of several that are spelled alike.

use cranelift_entity::EntityRef;
use spiracle_grammar::{Enumerant, Op, Yields, is_constant, is_spec_constant, is_type};
use spiracle_support::{Graph, HashMap};

use crate::notes::LIST;
use crate::{Function, Global, Globals, Inst, Module, Notes};

/// Whether a global with this opcode is no more than its spelling, and so can be interned.
pub(crate) fn has_no_identity(op: Op) -> bool {
    let is_value_or_type = is_type(op) || is_constant(op) && !is_spec_constant(op);
    is_value_or_type && op.entry().is_some_and(|entry| entry.yields != Yields::Nothing)
        || matches!(op, Op::Undef | Op::String | Op::ExtInstImport | LIST)
}

impl Module {
    /// Merges equal types, constants, strings and imports, and equal globals that `is_known_by_spelling`
    /// accepts. Parts are merged first, so it takes one sweep. The first of each kind stays, with its names.
    ///
    /// Structs with different names stay apart, since reflection shows those names.
    pub fn merge_equal(&mut self, is_known_by_spelling: impl Fn(&Globals, Global) -> bool) {
        let mut merged: Vec<Global> = self.globals.handles().collect();
        let mut structs: HashMap<(Global, Notes), Global> = HashMap::default();
        self.globals.forget_interned();
        for global in self.parts_first() {
            self.globals.arena_mut().map_globals_of(global.index(), |part| merged[part.index()]);
            let instruction = self.globals.get(global);
            let (op, names) = (instruction.op, instruction.attached.names);
            if has_no_identity(op) || is_known_by_spelling(&self.globals, global) {
                let first = self.globals.offer(global);
                merged[global.index()] = if op == Op::TypeStruct {
                    *structs.entry((first, names)).or_insert(global)
                } else {
                    first
                };
            }
        }
        self.replace_globals(|global| merged[global.index()]);
        self.map_functions(|globals, function| respell_copies(globals, function));
    }

    /// Every global, after those that it refers to unless they refer back. The listed ones come first.
    fn parts_first(&self) -> Vec<Global> {
        let root = self.globals.count() as u32;
        let node = |global: Global| global.index() as u32;
        let mut edges: Vec<_> = self.declarations.iter().map(|&listed| (root, node(listed))).collect();
        for user in 0..root {
            let instruction = self.globals.get(Global::new(user as usize));
            edges.push((root, user));
            edges.extend(
                instruction.globals().chain(instruction.attached.holders()).map(|part| (user, node(part))),
            );
        }
        let mut order = Vec::with_capacity(root as usize + 1);
        let graph = Graph::new(root as usize + 1, edges.iter().copied());
        graph.depth_first(root, |_, _| {}, |node| order.push(Global::new(node as usize)));
        order.pop();
        order
    }
}

/// `OpCopyLogical` is only for two types that differ.
fn respell_copies(globals: &Globals, function: &mut Function) {
    let is_needless = |&inst: &Inst| {
        let copy = function.get(inst);
        copy.op == Op::CopyLogical
            && copy.value(0).is_some_and(|from| function.type_of(from, globals) == copy.ty)
    };
    for inst in function.insts().filter(is_needless).collect::<Vec<_>>() {
        function.set_op(inst, Op::CopyObject);
    }
}
