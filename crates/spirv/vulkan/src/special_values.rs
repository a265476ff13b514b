//! OpenCL and MLIR keep infinities, NaNs and the signs of zeros. Vulkan only does so where it is asked to.

use std::collections::BTreeSet;

use spiracle_grammar::{Decoration, ExecutionMode, FPFastMathMode as Mode, Op, OpClass, class_of};
use spiracle_ssa::evaluate::{Float, Format};
use spiracle_ssa::{Function, Globals, Instruction, Module, Operand};
use spiracle_support::HashSet;

/// Asks for `SignedZeroInfNanPreserve` at each width that an instruction without fast-math flags computes with.
pub fn keep_special_values(module: &mut Module) {
    let widths = module.map_functions(|globals, function| {
        let widths = function.insts().flat_map(|inst| careful_widths(globals, function, function.get(inst)));
        widths.flatten().collect::<BTreeSet<u32>>()
    });
    let asked: HashSet<Vec<Operand>> =
        module.modes.iter().map(|&mode| module.globals.get(mode).operands.to_vec()).collect();
    for width in widths.into_iter().flatten().collect::<BTreeSet<u32>>() {
        for entry in &module.entry_points {
            let mode = Operand::literal(ExecutionMode::SignedZeroInfNanPreserve);
            let operands = [entry.function.into(), mode, Operand::Literal(width)];
            if !asked.contains(&operands[..]) {
                module.modes.push(module.globals.add(Instruction::new(Op::ExecutionMode, None, &operands)));
            }
        }
    }
}

/// Those of its result and of its first operand.
fn careful_widths(globals: &Globals, function: &Function, instruction: Instruction<'_>) -> [Option<u32>; 2] {
    let computes = instruction.op != Op::Bitcast
        && matches!(
            class_of(instruction.op),
            OpClass::Arithmetic | OpClass::Conversion | OpClass::RelationalAndLogical | OpClass::Extension
        );
    if !computes || is_fast(globals, instruction) {
        return [None; 2];
    }
    let first = instruction.value(if instruction.op == Op::ExtInst { 2 } else { 0 });
    [instruction.ty, first.and_then(|value| function.type_of(value, globals))].map(|ty| {
        let format = globals.shape(ty?)?.format;
        matches!(format, Format::Float(Float::F16 | Float::F32 | Float::F64)).then(|| format.width())
    })
}

fn is_fast(globals: &Globals, instruction: Instruction<'_>) -> bool {
    let flags: Mode = globals
        .decoration_literal(instruction.attached.decorations, Decoration::FPFastMathMode)
        .unwrap_or_default();
    flags.contains(Mode::Fast) || flags.contains(Mode::NotNaN | Mode::NotInf | Mode::NSZ)
}
