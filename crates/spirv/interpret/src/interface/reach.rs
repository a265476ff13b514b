//! The functions and variables that an entry point can reach.

use spiracle_grammar::{ExtInstSet, Op, is_constant, is_variable};
use spiracle_ssa::{Function, Global, Globals, Instruction, Module};
use spiracle_support::{HashMap, HashSet};

use crate::{Fallible, unsupported};

pub struct Reach<'m> {
    /// Each comes after those that it calls, so the entry point's is the last.
    pub functions: Vec<&'m Function>,
    /// Those outside functions, in the order of their declarations.
    pub variables: Vec<Global>,
}

/// Whether an instruction only tells tools about the program.
pub fn is_commentary(globals: &Globals, instruction: Instruction<'_>) -> bool {
    let is_debug_set = |import| match globals.extended_set(import) {
        Some(ExtInstSet::Glsl | ExtInstSet::OpenCl | ExtInstSet::DebugPrintf) => false,
        Some(ExtInstSet::Debug | ExtInstSet::OpenClDebug | ExtInstSet::ShaderDebug) => true,
        // The prefix is SPIR-V's own rule, which also holds for sets that the grammar lacks.
        _ => globals.import_name(import).starts_with("NonSemantic."),
    };
    match instruction.op {
        Op::Nop | Op::LifetimeStart | Op::LifetimeStop | Op::AssumeTrueKHR => true,
        Op::ExtInst | Op::ExtInstWithForwardRefsKHR => instruction.global(0).is_some_and(is_debug_set),
        _ => false,
    }
}

impl<'m> Reach<'m> {
    pub fn new(module: &'m Module, entry: Global) -> Fallible<Self> {
        let globals = &module.globals;
        let functions = callees_first(module, entry)?;
        let instructions =
            functions.iter().flat_map(|function| function.insts().map(|inst| function.get(inst)));
        let meant = instructions.filter(|&instruction| !is_commentary(globals, instruction));
        let mut pending: Vec<Global> = meant.flat_map(Instruction::globals).collect();
        let mut seen = HashSet::default();
        let mut variables = Vec::new();
        while let Some(global) = pending.pop() {
            let definition = globals.get(global);
            if (is_variable(definition.op) || is_constant(definition.op)) && seen.insert(global) {
                variables.extend(is_variable(definition.op).then_some(global));
                pending.extend(definition.globals());
            }
        }
        variables.sort();
        Ok(Self { functions, variables })
    }

    pub fn entry(&self) -> &'m Function {
        self.functions[self.functions.len() - 1]
    }
}

fn callees_first(module: &Module, entry: Global) -> Fallible<Vec<&Function>> {
    enum Visit<'m> {
        Enter(Global),
        Leave(&'m Function),
    }
    let name = |head| module.globals.name(module.globals.get(head).attached.names).unwrap_or("?".into());
    let defined = module.functions.iter().filter(|function| !function.order.is_empty());
    let by_head: HashMap<Global, &Function> = defined.map(|function| (function.head, function)).collect();
    let mut is_finished = HashMap::default();
    let mut order = Vec::new();
    let mut pending = vec![Visit::Enter(entry)];
    while let Some(visit) = pending.pop() {
        match visit {
            Visit::Leave(function) => {
                is_finished.insert(function.head, true);
                order.push(function);
            }
            Visit::Enter(head) => match (is_finished.get(&head), by_head.get(&head)) {
                (Some(true), _) => {}
                (Some(false), _) => {
                    return Err(unsupported(format_args!("`{}`, which is recursive", name(head))));
                }
                (None, None) => return Err(unsupported(format_args!("`{}`, which has no body", name(head)))),
                (None, Some(function)) => {
                    is_finished.insert(head, false);
                    pending.push(Visit::Leave(function));
                    let calls = function.insts().map(|inst| function.get(inst));
                    let callees =
                        calls.filter(|call| call.op == Op::FunctionCall).filter_map(|call| call.global(0));
                    pending.extend(callees.map(Visit::Enter));
                }
            },
        }
    }
    Ok(order)
}
