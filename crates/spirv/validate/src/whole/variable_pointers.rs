//! What a pointer that is chosen at run time may point to.
//!
//! Facts about a pointer's origin flow forward along a graph of the instructions that pass it on,
//! through calls and through the variables that hold it. A fact crosses each edge at most twice.

use spiracle_binary::{Id, Instruction};
use spiracle_grammar::{Capability as C, Op, StorageClass, is_variable};
use spiracle_model::{Holds, Role, Ty};
use spiracle_support::{Graph, HashMap};

use crate::fault::{Check, Faults};
use crate::instructions::access_chains::{self, Form};
use crate::instructions::pointers::makes_variable_pointer;
use crate::{Context, Inst};

/// What may be true of a pointer.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Facts {
    is_variable: bool,
    is_in_matrix: bool,
    is_block_array: bool,
    /// A variable that it may point into, and whether there is another.
    source: Option<Id>,
    has_many_sources: bool,
}

impl Facts {
    fn merge(self, other: Self) -> Self {
        let differ = self.source.zip(other.source).is_some_and(|(a, b)| a != b);
        Self {
            is_variable: self.is_variable || other.is_variable,
            is_in_matrix: self.is_in_matrix || other.is_in_matrix,
            is_block_array: self.is_block_array || other.is_block_array,
            source: self.source.or(other.source),
            has_many_sources: self.has_many_sources || other.has_many_sources || differ,
        }
    }
}

/// The nodes are ids. A function stands for what it returns, and each variable has a second node
/// for the pointers that it holds.
struct Flow<'c> {
    cx: &'c Context<'c>,
    facts: Vec<Facts>,
    edges: Vec<(u32, u32)>,
    /// The variable that each pointer to pointers is derived from.
    roots: HashMap<Id, Id>,
}

pub fn check(cx: &Context<'_>, faults: &mut Faults) {
    if !cx.is_logical() || !cx.has(C::VariablePointersStorageBuffer) || cx.options.relaxes_pointers() {
        return;
    }
    let facts = vec![Facts::default(); 2 * cx.module.id_count()];
    let mut flow = Flow { cx, facts, edges: Vec::new(), roots: HashMap::default() };
    let mut function = Id(0);
    for instruction in cx.module.instructions() {
        if instruction.op() == Op::Function {
            function = instruction.result().unwrap_or_default();
        }
        flow.connect(&Inst::new(cx, instruction, None), function);
    }
    flow.spread();
    for instruction in cx.module.instructions() {
        faults.at(instruction.index(), flow.judge(instruction));
    }
}

impl Flow<'_> {
    fn is_pointer(&self, id: Id) -> bool {
        self.cx.def(id).role.any(Role::LOGICAL_POINTER)
    }

    fn edge(&mut self, from: Id, to: u32) {
        if self.is_pointer(from) {
            self.edges.push((from.0, to));
        }
    }

    /// The node for what is stored through `pointer`.
    fn contents(&self, pointer: Id) -> Option<u32> {
        self.roots.get(&pointer).map(|root| root.0 + self.cx.module.id_count() as u32)
    }

    fn connect(&mut self, i: &Inst<'_>, function: Id) {
        let cx = self.cx;
        let id = i.id();
        match i.op {
            Op::ReturnValue => self.edge(i.input(0), function.0),
            Op::Store => {
                self.contents(i.input(0)).into_iter().for_each(|contents| self.edge(i.input(1), contents))
            }
            Op::FunctionCall => {
                for (parameter, &argument) in cx.parameters(i.input(0)).zip(i.from(1)) {
                    self.edge(Id(argument), parameter.0);
                }
                self.edge(i.input(0), id.0);
            }
            _ => {}
        }
        if !self.is_pointer(id) {
            return;
        }
        self.facts[id.index()].is_variable = makes_variable_pointer(i.op);
        let (first, step, count) = match Form::of(i.op) {
            Some(form) => {
                self.facts[id.index()].is_in_matrix = enters_matrix(i, form);
                (form.base(), 1, 1)
            }
            None if is_variable(i.op) => {
                self.facts[id.index()].source = Some(id);
                self.facts[id.index()].is_block_array = is_block_array(cx.data_type(id));
                self.roots.insert(id, id);
                let contents = self.contents(id).unwrap_or_default();
                return i.from(1).iter().for_each(|&initializer| self.edge(Id(initializer), contents));
            }
            None if i.op == Op::Load => {
                return self.edges.extend(self.contents(i.input(0)).map(|from| (from, id.0)));
            }
            None if i.op == Op::Phi => (0, 2, usize::MAX),
            None if matches!(i.op, Op::Select | Op::CopyObject) => (0, 1, usize::MAX),
            None => return,
        };
        for from in i.from(first).iter().step_by(step).take(count).copied().map(Id) {
            self.edge(from, id.0);
            if let Some(&root) = self.roots.get(&from) {
                self.roots.insert(id, root);
            }
        }
    }

    fn spread(&mut self) {
        let graph = Graph::new(self.facts.len(), self.edges.iter().copied());
        let mut pending: Vec<u32> =
            (0..).zip(&self.facts).filter(|node| *node.1 != Facts::default()).map(|node| node.0).collect();
        while let Some(from) = pending.pop() {
            for &to in graph.successors(from) {
                let mut passed = self.facts[from as usize];
                // An index selects one block of an array.
                passed.is_block_array &= Form::of(self.cx.op_of(Id(to))).is_none();
                let merged = self.facts[to as usize].merge(passed);
                if std::mem::replace(&mut self.facts[to as usize], merged) != merged {
                    pending.push(to);
                }
            }
        }
    }

    fn facts(&self, id: Id) -> Facts {
        if self.is_pointer(id) { self.facts[id.index()] } else { Facts::default() }
    }

    fn judge(&self, instruction: Instruction<'_>) -> Check {
        let cx = self.cx;
        let i = Inst::new(self.cx, instruction, None);
        let is_variable = |at| self.facts(i.input(at)).is_variable;
        let through_untyped = match i.op {
            Op::ArrayLength | Op::UntypedArrayLengthKHR => {
                let at = usize::from(i.op == Op::UntypedArrayLengthKHR);
                forbid!(is_variable(at), "{} cannot be a variable pointer", i.name(at));
                None
            }
            Op::Load if is_variable(0) => Some(i.ty),
            Op::Store if is_variable(0) => Some(i.type_of(1)),
            _ => None,
        };
        let facts = self.facts(i.id());
        let pointee = through_untyped.or(facts.is_variable.then(|| i.ty.pointee()));
        forbid!(
            pointee.is_some_and(|ty| ty.holds.any(Holds::MATRIX)),
            "a variable pointer cannot point to a matrix, or to what holds one"
        );
        if !facts.is_variable {
            return Ok(());
        }
        forbid!(facts.is_in_matrix, "a variable pointer cannot point into a matrix");
        let viewed = Form::of(i.op).map_or(i.ty.pointee(), |form| form.root(&i));
        forbid!(
            facts.is_block_array || is_block_array(viewed),
            "a variable pointer cannot point to an array of blocks"
        );
        forbid!(
            matches!(i.op, Op::Select | Op::Phi)
                && facts.has_many_sources
                && i.ty.storage_class() == Some(StorageClass::StorageBuffer)
                && !cx.has(C::VariablePointers),
            "choosing between different buffers needs the capability VariablePointers"
        );
        Ok(())
    }
}

fn is_block_array(ty: Ty<'_>) -> bool {
    ty.is_array() && ty.element().is_block()
}

fn enters_matrix(i: &Inst<'_>, form: Form) -> bool {
    let mut ty = form.root(i);
    (form.first_index()..i.count()).any(|at| {
        let is_matrix = ty.op == Op::TypeMatrix;
        ty = access_chains::step(i, ty, at).unwrap_or(ty);
        is_matrix
    })
}
