//! `phi`s. The block that an edge leaves converts the value for it, and may come after the `phi`. So each
//! `OpPhi` is written with blanks, which are filled in when the function ends.
//!
//! `OpPhi` takes no image or sampler, so for those each edge stores its value in a variable.

use cranelift_entity::SecondaryMap;
use spiracle_binary::Id;
use spiracle_grammar::Op as Spirv;
use spiracle_llvm::{Block, Body, Local, Op, Type, TypeData, Value};
use spiracle_support::{Graph, HashMap};

use super::{Lowerer, Typed};
use crate::builtins;
use crate::pointees::{holds_same_pointer, pointee, pointer_to};
use crate::target::space;

/// The value that a `phi` takes on one edge.
struct Incoming {
    phi: Local,
    value: Value,
    from: Block,
    /// The value, and the block that the edge leaves.
    ids: [Id; 2],
}

/// The `phi`s of the function being lowered.
pub(super) struct Phis {
    /// In the order in which the `phi`s are met, with those that go through a variable last.
    incoming: Vec<Incoming>,
    /// From each block to the positions in `incoming` of its edges.
    leaving: Graph,
    /// Where the blanks for each of `incoming` are in the code, as far as they have been written.
    blanks: Vec<usize>,
    variables: HashMap<Local, Typed>,
    /// The `phi`s of the current block whose variables can only be loaded after its last `OpPhi`.
    unloaded: Vec<Local>,
}

impl Lowerer {
    /// `order` has the blocks as they will be written.
    pub(super) fn find_phis(&self, order: &[Block]) -> Phis {
        let body = &self.function.body;
        let mut incoming = incoming_values(body, order);
        incoming.sort_by_key(|edge| self.is_image_or_sampler(body[edge.phi].ty));
        let edges = (0..).zip(&incoming).map(|(at, edge)| (edge.from.as_u32(), at));
        Phis {
            leaving: Graph::new(body.blocks().len(), edges),
            blanks: Vec::with_capacity(incoming.len()),
            incoming,
            variables: HashMap::default(),
            unloaded: Vec::new(),
        }
    }

    pub(super) fn phi(&mut self, phis: &mut Phis, phi: Local) {
        if self.is_image_or_sampler(self.function.body[phi].ty) {
            phis.unloaded.push(phi);
            return;
        }
        let type_id = self.type_id(self.function.values[phi].ty);
        let id = self.builder.fresh_id();
        self.function.values[phi].id = id;
        let mut instruction = self.function.code.begin(Spirv::Phi, self.builder.origin);
        instruction.word(type_id).word(id);
        for _ in phis.incoming[phis.blanks.len()..].iter().take_while(|edge| edge.phi == phi) {
            phis.blanks.push(instruction.position());
            instruction.words(&[Id(0); 2]);
        }
    }

    #[inline]
    pub(super) fn load_phi_variables(&mut self, phis: &mut Phis) {
        while let Some(phi) = phis.unloaded.pop() {
            let variable = self.phi_variable(&mut phis.variables, phi);
            self.function.values[phi] = self.op(Spirv::Load, self.function.body[phi].ty, &[variable]);
        }
    }

    /// Converts the values that `block` gives to `phi`s. The first edge to arrive settles the type of one.
    pub(super) fn leave(&mut self, phis: &mut Phis, block: Block) {
        for &at in phis.leaving.successors(block.as_u32()) {
            let edge = &mut phis.incoming[at as usize];
            let declared = self.function.body[edge.phi].ty;
            if self.function.values[edge.phi].ty == Type::VOID {
                self.function.values[edge.phi].ty = self.chosen_type(declared, edge.value);
            }
            let value = self.value_as(edge.value, self.function.values[edge.phi].ty);
            edge.ids = [value, self.function.current_label];
            if self.is_image_or_sampler(declared) {
                let variable = self.phi_variable(&mut phis.variables, edge.phi);
                self.statement(Spirv::Store, &[variable, value]);
            }
        }
    }

    pub(super) fn fill_blanks(&mut self, phis: Phis) {
        for (position, Incoming { ids: [value, from], .. }) in phis.blanks.into_iter().zip(phis.incoming) {
            self.function.code.patch(position, value);
            self.function.code.patch(position + 1, from);
        }
    }

    /// The type of a `phi` or a `select`. A built-in variable is addressed through the function's own copy, so a
    /// choice between those points there too, whatever address space LLVM gives it.
    pub(super) fn chosen_type(&mut self, declared: Type, first: Value) -> Type {
        let module = &self.program.module;
        let own = self.variable_space();
        let is_in_copy = || match first.as_local() {
            Some(local) => module.types.space(self.function.values[local].ty) == Some(own),
            None => module
                .global_at(first)
                .is_some_and(|global| builtins::variable_named(&module.globals[global].name).is_some()),
        };
        match module.types.space(declared) {
            Some(space::GLOBAL | space::CONSTANT | space::INPUT)
                if !self.program.target.is_shader && is_in_copy() =>
            {
                let content = pointee(&module.types, declared).unwrap_or(Type::I8);
                pointer_to(self.types(), own, content)
            }
            _ => self.merged_type(declared, first),
        }
    }

    /// The type of a pointer that may be either of several: what its uses want, or else what `first` is.
    pub(super) fn merged_type(&mut self, declared: Type, first: Value) -> Type {
        let types = &self.program.module.types;
        let offered = first.as_local().map_or(declared, |local| self.function.values[local].ty);
        if holds_same_pointer(types, declared, offered) && pointee(types, declared).is_none() {
            offered
        } else {
            declared
        }
    }

    #[inline]
    fn is_image_or_sampler(&self, ty: Type) -> bool {
        let TypeData::Target(target) = &self.program.module.types[ty] else { return false };
        target.name.contains("Image") || &*target.name == "spirv.Sampler"
    }

    fn phi_variable(&mut self, variables: &mut HashMap<Local, Typed>, phi: Local) -> Id {
        variables.entry(phi).or_insert_with(|| self.local_variable(self.function.body[phi].ty)).id
    }
}

/// For each `phi` in `order`, one value for each block that reaches it. LLVM lists one for each edge.
fn incoming_values(body: &Body, order: &[Block]) -> Vec<Incoming> {
    // For each reachable block, the last `phi` that has taken a value from it.
    let mut last_taker = SecondaryMap::<Block, Option<Option<Local>>>::with_capacity(body.blocks().len());
    order.iter().for_each(|&block| last_taker[block] = Some(None));
    let mut incoming = Vec::new();
    for phi in
        order.iter().flat_map(|&block| body.block(block).take_while(|&local| body[local].op == Op::Phi))
    {
        for pair in body.operands(phi).chunks(2) {
            let from = Block::from_u32(pair[1].index());
            if last_taker[from].as_mut().is_some_and(|taker| taker.replace(phi) != Some(phi)) {
                incoming.push(Incoming { phi, value: pair[0], from, ids: [Id(0); 2] });
            }
        }
    }
    incoming
}
