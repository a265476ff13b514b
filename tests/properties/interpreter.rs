//! Runs the first function of a module, which takes and returns one integer.

use std::collections::HashMap;

use spiracle::spirv::Op;

pub fn run(module: &[u32], argument: u32) -> u32 {
    let (mut instructions, mut rest) = (Vec::new(), &module[5..]);
    while let [first, ..] = *rest {
        instructions.push((Op(first & 0xffff), &rest[1..first as usize >> 16]));
        rest = &rest[first as usize >> 16..];
    }
    let start_of = |label| instructions.iter().position(|&found| found == (Op::Label, &[label][..])).unwrap();
    // `earlier` has the values at the end of the previous block, which is what phis read.
    let (mut values, mut earlier) = (HashMap::new(), HashMap::new());
    let (mut at, mut previous, mut block) = (0, 0, 0);
    loop {
        let (op, operands) = instructions[at];
        let value = |index: usize| -> u32 { values[&operands[index]] };
        at += 1;
        let result = match op {
            Op::Constant => operands[2],
            Op::ConstantTrue => 1,
            Op::ConstantFalse | Op::Undef => 0,
            Op::FunctionParameter => argument,
            Op::IAdd => value(2).wrapping_add(value(3)),
            Op::IMul => value(2).wrapping_mul(value(3)),
            Op::BitwiseXor => value(2) ^ value(3),
            Op::UMod => value(2) % value(3),
            Op::ULessThan => (value(2) < value(3)).into(),
            Op::Select => value(if value(2) == 1 { 3 } else { 4 }),
            Op::Phi => earlier[&operands[2..].chunks(2).find(|pair| pair[1] == previous).unwrap()[0]],
            Op::ReturnValue => return value(0),
            Op::Unreachable | Op::FunctionEnd => panic!("ran into {op}"),
            _ => {
                match op {
                    Op::Label => (previous, block, earlier) = (block, operands[0], values.clone()),
                    Op::Branch => at = start_of(operands[0]),
                    Op::BranchConditional => at = start_of(operands[2 - value(0) as usize]),
                    Op::Switch => {
                        at = start_of(
                            operands[2..]
                                .chunks(2)
                                .find(|case| case[0] == value(0))
                                .map_or(operands[1], |case| case[1]),
                        )
                    }
                    _ => {}
                }
                continue;
            }
        };
        values.insert(operands[1], result);
    }
}
