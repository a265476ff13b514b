//! Removes exception handling. Nothing on a device throws, so an `invoke` is a call and a branch, and
//! the blocks that only unwinding reaches are dead.
//!
//! The readers give an `invoke` as a call whose last operand is its normal successor, and each other
//! instruction of exception handling as a [`PAD`] or an `unreachable`. All have [`Flags::UNWINDS`].

use cranelift_entity::{EntityRef, SecondaryMap};

use crate::{Align, Block, Body, Flags, Instruction, Intrinsic, Local, Op, Operand, Type, Value};

/// What stands for a pad until it is removed.
pub(crate) const PAD: Op = Op::Intrinsic(Intrinsic::Hint);

pub(crate) fn is_invoke(instruction: &Instruction) -> bool {
    instruction.flags.contains(Flags::UNWINDS) && instruction.op == Op::Call
}

/// `body` without exception handling, or why it is malformed.
pub(crate) fn remove(body: Body) -> Result<Body, &'static str> {
    if !body.locals().any(|local| body[local].flags.contains(Flags::UNWINDS)) {
        return Ok(body);
    }
    let mut targets = body.all_operands().iter().filter_map(|operand| operand.as_block());
    if targets.any(|target| target.index() >= body.blocks().len()) {
        return Err("a branch leads to no block");
    }
    let mut live = body.dominance_order();
    live.sort();
    let mut new = Body::default();
    let mut blocks = SecondaryMap::<Block, Option<Block>>::new();
    let mut locals = SecondaryMap::<Local, Option<Local>>::new();
    for parameter in body.parameters() {
        locals[parameter] = Some(new.push(body[parameter], &[]));
    }
    for &block in &live {
        blocks[block] = Some(new.add_block());
    }
    for (index, &block) in live.iter().enumerate() {
        let first = new.next_local();
        for local in body.block(block) {
            let is_live = |from: Value| from.as_block().is_some_and(|from| blocks[from].is_some());
            locals[local] = Some(copy(&mut new, body[local], body.operands(local), is_live)?);
        }
        new.fill_block(Block::new(index), first);
    }
    for operand in new.all_operands_mut() {
        let renumbered = match operand.unpack() {
            Operand::Local(local) => locals[local].map(Value::from),
            Operand::Block(block) => blocks[block].map(Value::from),
            Operand::Constant(_) | Operand::Literal(_) => continue,
        };
        *operand = renumbered.ok_or("a value from an exception handler is used outside it")?;
    }
    Ok(new)
}

fn copy(
    new: &mut Body,
    instruction: Instruction,
    operands: &[Value],
    is_live: impl Fn(Value) -> bool,
) -> Result<Local, &'static str> {
    match operands {
        [call @ .., successor] if is_invoke(&instruction) => {
            let flags = instruction.flags.without(Flags::UNWINDS);
            let result = new.push(Instruction { flags, ..instruction }, call);
            let (op, ty, align) = (Op::Branch, Type::VOID, Align::default());
            new.push(Instruction { op, ty, flags: Flags::NONE, align, ..instruction }, &[*successor]);
            Ok(result)
        }
        _ if instruction.flags.contains(Flags::UNWINDS) => {
            Err("an exception handler is reached without unwinding")
        }
        _ if instruction.op == Op::Phi => {
            for &operand in operands.chunks_exact(2).filter(|pair| is_live(pair[1])).flatten() {
                new.push_operand(operand);
            }
            Ok(new.push(instruction, &[]))
        }
        _ => Ok(new.push(instruction, operands)),
    }
}
