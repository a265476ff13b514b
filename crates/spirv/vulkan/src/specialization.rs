//! The specialization constants with which a host sizes a kernel's launch, for every front end.

use spiracle_grammar::{BuiltIn, Decoration, Op};
use spiracle_ssa::{Attached, Global, Instruction, Module, Operand};

pub(crate) const SIZE_IDS: [u32; 3] = [0, 1, 2];

/// A word that the host sets.
pub(crate) fn specialization_constant(module: &mut Module, id: u32, default: u32, name: &str) -> Global {
    let globals = &mut module.globals;
    let attached = Attached {
        decorations: globals.decorations(&[(Decoration::SpecId, &[id])]),
        names: globals.names_of(name),
        ..Attached::default()
    };
    let ty = Some(globals.int_type(32));
    let constant = globals.intern(Instruction {
        op: Op::SpecConstant,
        ty,
        operands: &[Operand::Literal(default)],
        attached,
    });
    module.declarations.push(constant);
    constant
}

/// Declares the three extents of a workgroup, which are 1 unless the host sets them.
pub fn specialized_workgroup_size(module: &mut Module) -> [Global; 3] {
    let names = ["local_size_x", "local_size_y", "local_size_z"];
    [0, 1, 2].map(|at| specialization_constant(module, SIZE_IDS[at], 1, names[at]))
}

/// Declares the `WorkgroupSize` built-in. It needs no feature, but it sets the size of every entry point.
pub fn size_every_workgroup(module: &mut Module, size: [Global; 3]) {
    let globals = &mut module.globals;
    let word = globals.int_type(32);
    let attached = Attached {
        decorations: globals.decorations(&[(Decoration::BuiltIn, &[BuiltIn::WorkgroupSize.0])]),
        ..Attached::default()
    };
    let ty = Some(globals.vector_type(word, 3));
    let operands = &size.map(Operand::from);
    module.declarations.push(globals.add(Instruction {
        op: Op::SpecConstantComposite,
        ty,
        operands,
        attached,
    }));
}
