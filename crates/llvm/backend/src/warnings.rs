//! What is worth saying of a module that is valid, but may not be what its author is after.

use spiracle_binary::{Instruction, Module};
use spiracle_grammar::{Decoration, LinkageType, Op};
use spiracle_llvm::{Op as Llvm, SyncScope};
use spiracle_support::{Diagnostic, ErrorKind, Place};

use crate::Program;
use crate::lower::is_ordered;

/// How many names a message lists.
const LISTED: usize = 8;

/// The first few of `names`, each in backticks.
pub(crate) fn list<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> String {
    let unlisted = names.len().saturating_sub(LISTED);
    let listed = names.take(LISTED).map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ");
    if unlisted == 0 { listed } else { format!("{listed} and {unlisted} more") }
}

/// Says so if the module orders memory between work-groups, and the environment cannot.
pub(crate) fn note_weakened_orders(program: &mut Program) {
    if !program.is_opencl_1_2() {
        return;
    }
    let is_weakened = |op| match op {
        Llvm::Load(Some(it))
        | Llvm::Store(Some(it))
        | Llvm::AtomicRmw(_, it)
        | Llvm::CmpXchg(it, _)
        | Llvm::Fence(it) => {
            is_ordered(it.ordering) && matches!(it.scope, SyncScope::Device | SyncScope::System)
        }
        _ => false,
    };
    let mut bodies = program.module.globals.iter().filter_map(|(global, data)| Some((global, data.body()?)));
    if let Some((global, _)) = bodies.find(|(_, body)| body.locals().any(|local| is_weakened(body[local].op)))
    {
        program.warn(global, "in OpenCL 1.2, an atomic or a fence orders memory only within its work-group");
    }
}

/// The names that a module imports and exports. It need not be valid.
fn linkages(module: &Module) -> impl Iterator<Item = (String, LinkageType)> {
    preamble(module).filter(|it| it.op() == Op::Decorate).filter_map(|instruction| {
        instruction.inputs().get(1).filter(|&&it| Decoration(it) == Decoration::LinkageAttributes)?;
        let (name, rest) = instruction.string(2);
        Some((name, LinkageType(*rest.first()?)))
    })
}

fn preamble(module: &Module) -> impl Iterator<Item = Instruction<'_>> {
    module.instructions().take_while(|it| it.op() != Op::Function)
}

/// The imports that are left, and that there is no kernel.
pub(crate) fn about(module: &Module, is_shader: bool) -> Vec<Diagnostic> {
    let has_kernel = preamble(module).any(|it| it.op() == Op::EntryPoint);
    let imports: Vec<String> =
        linkages(module).filter(|it| it.1 == LinkageType::Import).map(|it| it.0).collect();
    let mut messages = Vec::new();
    if !has_kernel && !is_shader {
        messages.push("the module has no kernel; `--kernel NAME` makes a function one".to_owned());
    }
    if !imports.is_empty() {
        let names = list(imports.iter().map(String::as_str));
        messages.push(format!("nothing defines {names}, so the module must be linked before it can run"));
    }
    // The kind tells a linker that it may mend these.
    messages
        .into_iter()
        .map(|message| Diagnostic::warning(Place::Whole, message).of_kind(ErrorKind::Link))
        .collect()
}
