//! The ops that carry any instruction: in a block, at the end of one, and in a module.

use smallvec::SmallVec;
use spiracle_grammar::Yields;
use spiracle_ir::AttrRule;

use super::prelude::*;
use crate::generic::{Instruction, Operand};

rows! {
    LOCAL => Op @ Generic;
    Form { traits: Traits::IN_FUNCTION.and(Traits::TERMINATOR), ..LOCAL } => ExitOp @ GenericExit;
    GLOBAL => GlobalOp @ GenericGlobal;
}

static INSTRUCTION: AttrRule =
    AttrRule::new("SPIR-V instruction", |ir, attr| ir.dialect_attr::<Instruction>(attr).is_some());

/// `%r = spirv.Op OpName(operands) {decorations} : (types) -> type`.
const LOCAL: Form = Form {
    operands: &[variadic("values", &ANYTHING)],
    results: &[optional("result", &ANYTHING)],
    attributes: &[attr(key::INSTRUCTION, &INSTRUCTION)],
    traits: Traits::IN_FUNCTION,
    syntax: Syntax::Custom(parse_local, |printer, op| {
        print_instruction(printer, op);
        printer.text(" : ").operation_type(op);
    }),
    verify: Some(|verifier, op| verify(verifier, op, verifier.ir.results(op).len() == 1)),
    ..Form::EMPTY
};

/// `spirv.GlobalOp @name = OpName(operands) {decorations} : type`.
const GLOBAL: Form = Form {
    attributes: &[
        attr(key::INSTRUCTION, &INSTRUCTION),
        optional_attr(key::SYMBOL_NAME, &STRING),
        optional_attr(key::TYPE, &TYPE_ATTR),
    ],
    traits: Traits::IN_MODULE.and(Traits::SYMBOL),
    syntax: Syntax::Custom(parse_global, |printer, op| {
        let ir = printer.ir;
        printer.symbol_name(op).text(if ir.symbol_name(op).is_some() { " =" } else { "" });
        print_instruction(printer, op);
        if let Some(ty) = ir.symbol_type(op) {
            printer.text(" : ").ty(ty);
        }
    }),
    verify: Some(|verifier, op| verify(verifier, op, verifier.ir.symbol_type(op).is_some())),
    ..Form::EMPTY
};

fn set_instruction(parser: &mut Parser<'_>, state: &mut OpState, instruction: Instruction) {
    let instruction = parser.ir.make_dialect_attr(instruction);
    state.set_attr(parser.ir, key::INSTRUCTION, instruction);
}

fn parse_local(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let mut values = SmallVec::new();
    let instruction = Instruction::parse(parser, Some(&mut values))?;
    set_instruction(parser, state, instruction);
    parser.functional_type(state, &values)
}

fn parse_global(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    if parser.peek() == b'@' {
        parser.symbol_name(state)?;
        parser.expect(b'=')?;
    }
    let instruction = Instruction::parse(parser, None)?;
    set_instruction(parser, state, instruction);
    parser.optional_attributes(state)?;
    if parser.eat(b':') {
        let ty = parser.ty().map(|ty| parser.ir.type_attr(ty))?;
        state.set_attr(parser.ir, key::TYPE, ty);
    }
    Ok(())
}

fn print_instruction(printer: &mut Printer<'_>, op: Op) {
    let ir = printer.ir;
    if let Some(instruction) = Instruction::of(ir, op) {
        instruction.print_with(printer.text(" "), ir.operands(op));
    }
    printer.other_attributes(op, &[key::INSTRUCTION, key::SYMBOL_NAME, key::TYPE]);
}

/// The operands are checked against the grammar on export, once they are words.
fn verify(&Verifier { ir, symbols, .. }: &Verifier<'_>, op: Op, has_type: bool) -> Checked {
    let Some(instruction) = Instruction::of(ir, op) else { return Ok(()) };
    let opcode = instruction.opcode;
    let is_structure = (Opcode::Phi..=Opcode::Switch).contains(&opcode)
        || (Opcode::Function..=Opcode::FunctionEnd).contains(&opcode);
    require!(
        ir,
        op,
        !is_structure && !instruction.declares_type(),
        "cannot carry {opcode}, which has a form of its own"
    );
    let is_typed = instruction.yields() == Yields::TypedId;
    require!(
        ir,
        op,
        has_type == is_typed,
        "must have {} result type, as {opcode} does",
        if is_typed { "a" } else { "no" }
    );
    let places = instruction.operands.iter().filter(|&&operand| operand == Operand::Value).count();
    require!(
        ir,
        op,
        places == ir.operands(op).len(),
        "has {} operands, but its instruction has places for {places}",
        ir.operands(op).len()
    );
    for operand in &instruction.operands {
        if let &Operand::Symbol(name) = operand {
            require!(
                ir,
                op,
                symbols.get(name).is_some(),
                "refers to @{}, which the module does not define",
                ir.text(name)
            );
        }
    }
    Ok(())
}
