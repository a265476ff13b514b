//! Mesa's drivers fail on a function or a phi that carries a struct with no members.

use spiracle_grammar::Op;
use spiracle_ssa::{Global, Instruction, Module};

/// Gives each a member that nothing reads. No address may depend on a layout any more.
pub(super) fn fill(module: &mut Module) {
    let empty = |module: &Module, op| -> Vec<Global> {
        let is_empty = |it: Instruction<'_>| it.op == op && it.operands.is_empty();
        module.globals.handles().filter(|&global| is_empty(module.globals.get(global))).collect()
    };
    let structs = empty(module, Op::TypeStruct);
    if structs.is_empty() {
        return;
    }
    let members = [module.globals.int_type(32).into()];
    for ty in structs {
        let attached = module.globals.get(ty).attached;
        module.set(ty, Instruction { op: Op::TypeStruct, ty: None, operands: &members, attached });
    }
    for constant in empty(module, Op::ConstantComposite) {
        let ty = module.globals.get(constant).ty;
        module.set(constant, Instruction::new(Op::ConstantNull, ty, &[]));
    }
    module.map_functions(|globals, function| {
        for inst in function.insts().collect::<Vec<_>>() {
            if let Instruction { op: Op::CompositeConstruct, ty: Some(ty), operands: [], .. } =
                function.get(inst)
            {
                function.set(inst, Instruction::new(Op::CopyObject, Some(ty), &[globals.null(ty).into()]));
            }
        }
    });
}
