//! Which global variables each entry point uses, directly or through the functions that it calls.

use spiracle_binary::{Id, Instruction, operands};
use spiracle_grammar::{Op, OperandKind, is_variable};
use spiracle_support::{Graph, HashMap, parallel};

use crate::{Function, Model, Role};

impl Model<'_> {
    /// For each entry point, the variables that it reaches, in the order of their declaration.
    /// `uses` holds, for each function, the [`Model::globals`] that it names.
    pub fn variables_of_entry_points(&self, uses: &[Vec<Id>]) -> Vec<Vec<Id>> {
        let mut graph = UseGraph::new(self);
        for (function, used) in self.functions.iter().zip(uses) {
            used.iter().for_each(|&global| graph.add(function.id, global));
        }
        graph.reached_by_entry_points()
    }

    /// As [`Self::variables_of_entry_points`], but it finds the uses itself, and also follows the
    /// addresses in initializers and constants.
    pub fn used_variables(&self) -> Vec<Vec<Id>> {
        let size = self.module.instruction_count() as usize;
        let of_function = |_: &mut (), function: &Function| {
            let mut used = Vec::new();
            self.module
                .instructions_in(function.range.clone())
                .for_each(|user| self.addresses(user, &mut used));
            used.sort_unstable();
            used.dedup();
            used
        };
        let uses = parallel::map(&self.functions, size, || (), of_function);
        let mut graph = UseGraph::new(self);
        for (function, used) in self.functions.iter().zip(uses) {
            used.into_iter().for_each(|used| graph.add(function.id, used));
        }
        let mut used = Vec::new();
        for declaration in self.declarations() {
            if let Some(user) = declaration.result().filter(|&id| self.may_hold_address(id)) {
                self.addresses(declaration, &mut used);
                used.drain(..).for_each(|used| graph.add(user, used));
            }
        }
        graph.reached_by_entry_points()
    }

    #[inline]
    fn may_hold_address(&self, id: Id) -> bool {
        let def = self.def(id);
        def.role.any(Role::GLOBAL | Role::FUNCTION)
            || matches!(def.op(), Op::SpecConstantOp | Op::SpecConstantComposite)
    }

    /// Appends the operands of `user` that are, or may hold, the address of a global.
    #[inline]
    fn addresses(&self, user: Instruction<'_>, used: &mut Vec<Id>) {
        if user.inputs().iter().any(|&word| self.may_hold_address(Id(word))) {
            // Malformed operands are the validator's to report.
            let _ = operands::walk(user, self.module, |operand| {
                let id = Id(operand.words[0]);
                if operand.kind == OperandKind::IdRef && self.may_hold_address(id) {
                    used.push(id);
                }
            });
        }
    }
}

/// The functions, then the globals, then the constants, with an edge from each to what it uses.
struct UseGraph<'a> {
    model: &'a Model<'a>,
    constants: HashMap<Id, usize>,
    edges: Vec<(u32, u32)>,
}

impl<'a> UseGraph<'a> {
    fn new(model: &'a Model<'a>) -> Self {
        let calls = (0..model.functions.len())
            .flat_map(|caller| model.callees(caller).map(move |callee| (caller as u32, callee as u32)));
        Self { model, constants: HashMap::default(), edges: calls.collect() }
    }

    fn node(&mut self, id: Id) -> u32 {
        let def = self.model.def(id);
        let first_global = self.model.functions.len();
        let node = if def.role.any(Role::FUNCTION) {
            def.number as usize
        } else if def.role.any(Role::GLOBAL) {
            first_global + def.number as usize
        } else {
            let next = self.node_count();
            *self.constants.entry(id).or_insert(next)
        };
        node as u32
    }

    fn node_count(&self) -> usize {
        self.model.functions.len() + self.model.globals.len() + self.constants.len()
    }

    fn add(&mut self, user: Id, used: Id) {
        let edge = (self.node(user), self.node(used));
        self.edges.push(edge);
    }

    fn reached_by_entry_points(mut self) -> Vec<Vec<Id>> {
        let model = self.model;
        let roots: Vec<u32> = model.entry_points.iter().map(|entry| self.node(entry.function)).collect();
        let variable = |node: u32| {
            let global = *model.globals.get((node as usize).checked_sub(model.functions.len())?)?;
            is_variable(model.op_of(global)).then_some(global)
        };
        Graph::new(self.node_count(), self.edges.iter().copied()).reached_from_each(&roots, variable)
    }
}
