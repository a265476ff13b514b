//! Which global variables a function uses, directly or through the functions that it calls.

use spiracle_grammar::{Op, OperandKind, StorageClass};
use spiracle_support::Graph;

use crate::{Id, Instruction, Module, operands};

pub(super) fn is_global_variable(instruction: Instruction<'_>) -> bool {
    matches!(instruction.op(), Op::Variable | Op::UntypedVariableKHR)
        && instruction.input::<StorageClass>(0) != StorageClass::Function
}

/// For each of `functions`, the global variables that it reaches.
pub fn used_globals(module: &Module, functions: &[Id]) -> Vec<Vec<Id>> {
    #[derive(Clone, Copy, PartialEq)]
    enum Node {
        Other,
        Variable,
        /// A function, or a constant that may hold the address of a variable.
        Holder,
    }
    let mut nodes = vec![Node::Other; module.id_count()];
    for instruction in module.instructions() {
        let Some(id) = instruction.result() else { continue };
        if is_global_variable(instruction) {
            nodes[id.index()] = Node::Variable;
        } else if matches!(instruction.op(), Op::Function | Op::SpecConstantOp | Op::SpecConstantComposite) {
            nodes[id.index()] = Node::Holder;
        }
    }

    let (mut edges, mut function) = (Vec::new(), None);
    for instruction in module.instructions() {
        match instruction.op() {
            Op::Function => function = instruction.result(),
            Op::FunctionEnd => function = None,
            _ => {}
        }
        let Some(user) = function.or(instruction.result().filter(|id| nodes[id.index()] != Node::Other))
        else {
            continue;
        };
        let is_node = |&word: &u32| nodes.get(word as usize).is_some_and(|&node| node != Node::Other);
        if !instruction.inputs().iter().any(is_node) {
            continue;
        }
        // Malformed operands are the validator's to report.
        let _ = operands::walk(instruction, module, |operand| {
            let used = operand.words[0];
            if operand.kind == OperandKind::IdRef && is_node(&used) {
                edges.push((user.0, used));
            }
        });
    }

    let uses = Graph::new(nodes.len(), edges.iter().copied());
    let mut last_reached_from = vec![usize::MAX; nodes.len()];
    let reach = |(turn, root): (usize, &Id)| {
        let mut reached = Vec::from_iter((root.index() < nodes.len()).then_some(*root));
        let mut next = 0;
        while let Some(&user) = reached.get(next) {
            let is_new =
                |&&used: &&u32| std::mem::replace(&mut last_reached_from[used as usize], turn) != turn;
            reached.extend(uses.successors(user.0).iter().filter(is_new).map(|&used| Id(used)));
            next += 1;
        }
        reached.retain(|id| nodes[id.index()] == Node::Variable);
        reached
    };
    functions.iter().enumerate().map(reach).collect()
}
