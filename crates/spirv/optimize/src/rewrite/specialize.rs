//! Sets, freezes and folds specialization constants.

use spiracle_grammar::{Decoration, Op};
use spiracle_ssa::evaluate::Accuracy;
use spiracle_ssa::{Global, Globals, Instruction, Module, Operand, Type};
use spiracle_support::{Diagnostic, ErrorKind, HashSet, Place, limits};

use crate::types::{part_count, part_type};
use crate::values::is_fixed;

/// The most parts of a null that is spelled out to change one of them.
const MOST_SPELLED_PARTS: u32 = 1 << 12;

/// An id that the module does not have is no error, since one command often serves many shaders.
pub(super) fn set_defaults(module: &mut Module, defaults: &[(u32, String)]) -> Result<(), Diagnostic> {
    for global in module.declarations.clone() {
        let Instruction { ty, attached, .. } = module.globals.get(global);
        let id = module.globals.decoration_literal(attached.decorations, Decoration::SpecId);
        let (Some(ty), Some((id, text))) = (ty, defaults.iter().find(|default| Some(default.0) == id)) else {
            continue;
        };
        let (op, operands) = parse(&module.globals, ty, text).ok_or_else(|| {
            let message = format!(
                "'{text}' is no value for specialization constant {id}, which is {}",
                module.globals.show(ty)
            );
            Diagnostic::error(Place::Whole, message).of_kind(ErrorKind::Options)
        })?;
        module.set(global, Instruction { op, ty: Some(ty), operands: &operands, attached });
    }
    Ok(())
}

/// Numbers are spelled as in assembly text.
fn parse(globals: &Globals, ty: Type, text: &str) -> Option<(Op, Vec<Operand>)> {
    let declaration = globals.get(ty);
    match (declaration.op, text) {
        (Op::TypeBool, "true") => Some((Op::SpecConstantTrue, Vec::new())),
        (Op::TypeBool, "false") => Some((Op::SpecConstantFalse, Vec::new())),
        (op, _) => {
            let parameters: Vec<u32> =
                declaration.operands.iter().filter_map(|operand| operand.as_literal()).collect();
            let words = spiracle_asm::parse_number(op, &parameters, text)?;
            Some((Op::SpecConstant, words.into_iter().map(Operand::Literal).collect()))
        }
    }
}

pub(super) fn freeze(module: &mut Module) {
    for global in module.declarations.clone() {
        let Instruction { op, ty, operands, mut attached } = module.globals.get(global);
        let op = match op {
            Op::SpecConstant => Op::Constant,
            Op::SpecConstantTrue => Op::ConstantTrue,
            Op::SpecConstantFalse => Op::ConstantFalse,
            _ => continue,
        };
        let operands = operands.to_vec();
        attached.decorations = module.globals.without_decoration(attached.decorations, Decoration::SpecId);
        module.set(global, Instruction { op, ty, operands: &operands, attached });
    }
}

pub(super) fn fold(module: &mut Module) {
    fold_where(module, |_, _| true);
}

/// Folds what no client can see. Says whether there was any.
pub(crate) fn fold_undecorated(module: &mut Module) -> bool {
    let in_modes: HashSet<Global> =
        module.modes.iter().flat_map(|&mode| module.globals.get(mode).globals()).collect();
    fold_where(module, |globals, global| {
        globals.get(global).attached.decorations.is_empty() && !in_modes.contains(&global)
    })
}

/// A folded constant keeps its place, names and decorations.
fn fold_where(module: &mut Module, may_fold: impl Fn(&Globals, Global) -> bool) -> bool {
    let mut has_changed = false;
    for at in 0..module.declarations.len() {
        let global = module.declarations[at];
        let Instruction { op, ty, operands, attached } = module.globals.get(global);
        let is_derived = matches!(
            op,
            Op::SpecConstantOp | Op::SpecConstantComposite | Op::SpecConstantCompositeReplicateEXT
        );
        let is_known =
            |operand: &Operand| operand.as_global().is_none_or(|part| is_fixed(module.globals.get(part).op));
        if !is_derived || !operands.iter().all(is_known) || !may_fold(&module.globals, global) {
            continue;
        }
        let operands = operands.to_vec();
        let folded = match op {
            Op::SpecConstantComposite => Some((Op::ConstantComposite, operands)),
            Op::SpecConstantCompositeReplicateEXT => Some((Op::ConstantCompositeReplicateEXT, operands)),
            _ => ty.and_then(|ty| evaluate(module, ty, &operands)).map(|result| {
                let result = module.globals.get(result);
                (result.op, result.operands.to_vec())
            }),
        };
        if let Some((op, operands)) = folded {
            module.set(global, Instruction { op, ty, operands: &operands, attached });
            has_changed = true;
        }
    }
    has_changed
}

/// The constant that an `OpSpecConstantOp` with these operands gives, if that is defined.
fn evaluate(module: &mut Module, ty: Type, operands: &[Operand]) -> Option<Global> {
    let globals = &mut module.globals;
    let (op, operands) = operands.split_first()?;
    let instruction = Instruction::new(op.as_literal()?, Some(ty), operands);
    let indices: Vec<u32> = operands.iter().filter_map(|operand| operand.as_literal()).collect();
    match instruction.op {
        Op::CompositeExtract => {
            indices.iter().try_fold(instruction.global(0)?, |whole, &index| part(globals, whole, index))
        }
        Op::CompositeInsert if indices.len() <= limits::NESTING => {
            inserted(globals, instruction.global(1)?, &indices, instruction.global(0)?)
        }
        Op::VectorShuffle => {
            let lanes =
                [parts(globals, instruction.global(0)?)?, parts(globals, instruction.global(1)?)?].concat();
            let picked: Option<Vec<Operand>> =
                indices.iter().map(|&lane| lanes.get(lane as usize).copied()).collect();
            Some(globals.intern(Instruction::new(Op::ConstantComposite, Some(ty), &picked?)))
        }
        Op::Select if globals.constant_bits(instruction.global(0)?) == Some(1) => instruction.global(1),
        Op::Select if globals.constant_bits(instruction.global(0)?) == Some(0) => instruction.global(2),
        _ => globals.fold(instruction, Accuracy::Approximate, &module.capabilities),
    }
}

fn part(globals: &mut Globals, whole: Global, index: u32) -> Option<Global> {
    let whole = globals.get(whole);
    match whole.op {
        Op::ConstantComposite => whole.global(index as usize),
        Op::ConstantCompositeReplicateEXT => whole.global(0),
        _ => part_type(globals, whole.ty?, index).map(|ty| globals.null(ty)),
    }
}

fn parts(globals: &mut Globals, whole: Global) -> Option<Vec<Operand>> {
    let count = part_count(globals, globals.get(whole).ty?).filter(|&count| count <= MOST_SPELLED_PARTS)?;
    (0..count).map(|index| part(globals, whole, index).map(Operand::from)).collect()
}

fn inserted(globals: &mut Globals, whole: Global, path: &[u32], new: Global) -> Option<Global> {
    let Some((&index, rest)) = path.split_first() else { return Some(new) };
    let mut parts = parts(globals, whole)?;
    let slot = parts.get_mut(index as usize)?;
    *slot = inserted(globals, slot.as_global()?, rest, new)?.into();
    Some(globals.intern(Instruction::new(Op::ConstantComposite, globals.get(whole).ty, &parts)))
}
