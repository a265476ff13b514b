//! Says on each access what a `Volatile` decoration says of its memory, for code that will lose the decoration.

use spiracle_grammar::{Decoration, MemoryAccess, Op};
use spiracle_ssa::{Function, Instruction, Module, Note, Notes, Operand};

use super::marks::ModuleMarks;
use crate::{Target, for_each_body};

/// Makes `Volatile` each load, store and copy through a pointer that is derived from a volatile variable, parameter
/// or member. A copy gets it in its first memory operands. The decorations stay.
pub fn mark_volatile_accesses(module: &mut Module, target: &Target) {
    if !has_volatile_memory(module) {
        return;
    }
    // Code that is not optimized keeps each parameter in a variable, and the marks do not follow it there.
    for_each_body(module, target, |body| body.promote_variables());
    let marks = ModuleMarks::new(module);
    module.map_functions(|globals, function| {
        let marks = marks.in_function(globals, function);
        for inst in function.insts().collect::<Vec<_>>() {
            let access = function.get(inst);
            let (pointers, mask_at) = match access.op {
                Op::Load => (1, 1),
                Op::Store => (1, 2),
                Op::CopyMemory => (2, 2),
                Op::CopyMemorySized => (2, 3),
                _ => continue,
            };
            let mut pointers = (0..pointers).filter_map(|at| access.value(at));
            if pointers.any(|pointer| marks.of_access(globals, function, pointer).is_volatile) {
                let mask = access.literal(mask_at).unwrap_or(MemoryAccess::None) | MemoryAccess::Volatile;
                let Instruction { op, ty, operands, attached } = access;
                let parameters = operands.get(mask_at + 1..).unwrap_or_default();
                let operands = [&operands[..mask_at], &[Operand::literal(mask)], parameters].concat();
                function.set(inst, Instruction { op, ty, operands: &operands, attached });
            }
        }
    });
}

fn has_volatile_memory(module: &Module) -> bool {
    let globals = &module.globals;
    let is_volatile = |decorations: Notes| {
        !decorations.is_empty()
            && globals
                .notes(decorations)
                .filter_map(Note::decoration)
                .any(|(kind, _)| kind == Decoration::Volatile)
    };
    let declares_any = |function: &Function| {
        let entry = function.order.first().map_or(&[][..], |&entry| &function.blocks[entry].insts[..]);
        function
            .parameters
            .iter()
            .chain(entry)
            .any(|&inst| is_volatile(function.get(inst).attached.decorations))
    };
    module.declarations.iter().any(|&global| is_volatile(globals.get(global).attached.decorations))
        || module.functions.iter().any(declares_any)
}
