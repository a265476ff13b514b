//! Puts a function's leaked variables into one, so that an untraced pointer needs no branch for each.

use spiracle_grammar::{Decoration, Op, StorageClass};
use spiracle_ssa::{Function, Globals, Inst, Instruction, Operand, round_up};

use super::pointers::Pointers;

/// With more leaked variables than this, a function keeps them all in one.
const LEAKED_APART: usize = 3;

pub(super) fn pool_leaked(globals: &mut Globals, function: &mut Function, pointers: &mut Pointers) {
    let is_untraced = |inst| {
        let instruction = function.get(inst);
        instruction
            .ty
            .and_then(|ty| globals.storage_class(ty))
            .is_some_and(|class| matches!(class, StorageClass::Function | StorageClass::Generic))
            && pointers.is_untraced(inst)
    };
    let is_variable =
        |inst: &Inst| function.get(*inst).op == Op::Variable && function.get(*inst).operands.len() == 1;
    let leaked: Vec<Inst> = pointers
        .leaked
        .iter()
        .filter_map(|&object| Operand::from(object).as_inst())
        .filter(is_variable)
        .collect();
    if leaked.len() <= LEAKED_APART || !function.insts().any(is_untraced) {
        return;
    }
    let mut end = 0;
    let mut place = |&variable: &Inst| {
        let definition = function.get(variable);
        let layout = pointers.layouts.of(globals, globals.pointee(definition.ty?)?);
        let promised =
            globals.decoration_literal::<u32>(definition.attached.decorations, Decoration::Alignment);
        let start = round_up(end, layout.align.max(promised.unwrap_or(1).into()));
        end = start.saturating_add(layout.size.max(1));
        Some((variable, definition.ty?, u32::try_from(start).ok()?))
    };
    let Some(places) = leaked.iter().map(&mut place).collect::<Option<Vec<_>>>() else { return };
    let Ok(size) = u32::try_from(end) else { return };

    let byte = globals.int_type(8);
    let bytes = globals.array_type(byte, Some(size), None);
    let [pool_type, byte_pointer] = [bytes, byte].map(|ty| globals.pointer_type(StorageClass::Function, ty));
    let pool = function.add(Instruction::new(
        Op::Variable,
        Some(pool_type),
        &[Operand::literal(StorageClass::Function)],
    ));
    let mut added = Vec::new();
    for (variable, ty, start) in places {
        let at = function.add(Instruction::new(
            Op::AccessChain,
            Some(byte_pointer),
            &[pool.into(), globals.word_constant(start).into()],
        ));
        let cast = function.add(Instruction::new(Op::Bitcast, Some(ty), &[at.into()]));
        function.replace(variable, cast.into());
        added.extend([at, cast]);
    }
    let entry = function.order[0];
    function.blocks[entry].insts.splice(..0, [pool].into_iter().chain(added));
    function.resolve_aliases();
}
