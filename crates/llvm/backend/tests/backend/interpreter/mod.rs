//! Runs one work-item of a kernel, so that results can be tested without a driver.
//!
//! It knows only the instructions that the tests reach, and panics on any other.

mod memory;
mod numbers;

use std::collections::HashMap;

use spiracle_binary::{Id, Instruction, InstructionIndex, Module};
use spiracle_grammar::Op;

/// A number's bits, a boolean or an address; or the members of a composite.
#[derive(Clone, Debug, PartialEq)]
enum Value {
    Bits(u64),
    Members(Vec<Value>),
}

impl Value {
    fn bits(&self) -> u64 {
        let Self::Bits(bits) = self else { panic!("{self:?} is not a scalar") };
        *bits
    }

    fn members(&self) -> Vec<Value> {
        if let Self::Members(members) = self { members.clone() } else { vec![self.clone()] }
    }

    fn at(&mut self, path: &[u32]) -> &mut Value {
        match (self, path) {
            (Self::Members(members), [first, rest @ ..]) => members[*first as usize].at(rest),
            (value, _) => value,
        }
    }
}

struct Machine<'m> {
    module: &'m Module,
    values: HashMap<Id, Value>,
    memory: Vec<u8>,
}

/// What memory holds before it is written.
pub const UNWRITTEN: u8 = 0xaa;

/// What a kernel is given.
pub enum Argument<'a> {
    Bits(u64),
    Buffer(&'a mut [u8]),
}

/// Calls the first kernel with a buffer of `words` words and then `arguments`, and returns the buffer.
pub fn run(module: &Module, arguments: &[u64], words: usize) -> Vec<u64> {
    let mut buffer = vec![UNWRITTEN; 8 * words];
    let mut all = vec![Argument::Buffer(&mut buffer)];
    all.extend(arguments.iter().copied().map(Argument::Bits));
    launch(module, &mut all, 0);
    buffer.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)).collect()
}

/// Runs the first kernel as the work-item that has this global id.
pub fn launch(module: &Module, arguments: &mut [Argument], item: u64) {
    let mut machine = Machine { module, values: HashMap::new(), memory: vec![UNWRITTEN] };
    let place = |argument: &Argument| match argument {
        Argument::Bits(bits) => *bits,
        Argument::Buffer(bytes) => {
            let address = machine.allocate(bytes.len());
            machine.memory[address as usize..].copy_from_slice(bytes);
            address
        }
    };
    let values: Vec<u64> = arguments.iter().map(place).collect();
    for declaration in module.instructions().take_while(|it| it.op() != Op::Function) {
        if declaration.result_type().is_some() {
            machine.execute(declaration);
        }
    }
    machine.set_built_ins(item);
    let kernel = module.instructions().find(|it| it.op() == Op::EntryPoint).unwrap().input(1);
    machine.call(kernel, values.iter().copied().map(Value::Bits).collect());
    for (argument, address) in arguments.iter_mut().zip(values) {
        if let Argument::Buffer(bytes) = argument {
            bytes.copy_from_slice(&machine.memory[address as usize..][..bytes.len()]);
        }
    }
}

impl<'m> Machine<'m> {
    fn definition(&self, id: impl Into<Id>) -> Instruction<'m> {
        self.module.definition(id.into()).unwrap()
    }

    fn type_of(&self, id: u32) -> Id {
        self.definition(id).result_type().unwrap()
    }

    fn value(&self, id: u32) -> Value {
        self.values[&Id(id)].clone()
    }

    fn after(&self, id: Id) -> impl Iterator<Item = Instruction<'m>> + use<'m> {
        let module = self.module;
        (self.definition(id).index().0 + 1..).map(|at| module.instruction(InstructionIndex(at)))
    }

    fn call(&mut self, function: Id, arguments: Vec<Value>) -> Value {
        let mut header = self.after(function).filter_map(Instruction::result);
        self.values.extend(arguments.into_iter().map(|argument| (header.next().unwrap(), argument)));
        let (mut block, mut previous) = (header.next().unwrap(), Id(0));
        loop {
            let phis = self.after(block).take_while(|it| it.op() == Op::Phi).map(|phi| {
                let edge = phi.inputs().chunks(2).find(|edge| edge[1] == previous.0).unwrap();
                (phi.result().unwrap(), self.value(edge[0]))
            });
            self.values.extend(phis.collect::<Vec<_>>());
            for instruction in self.after(block).skip_while(|it| it.op() == Op::Phi) {
                let inputs = instruction.inputs();
                let next = match instruction.op() {
                    Op::Return => return Value::Bits(0),
                    Op::ReturnValue => return self.value(inputs[0]),
                    Op::Branch => inputs[0],
                    Op::BranchConditional => inputs[2 - self.value(inputs[0]).bits() as usize],
                    Op::Switch => {
                        let words = self.width(self.type_of(inputs[0])).div_ceil(32) as usize;
                        let is_chosen =
                            |case: &&[u32]| literal(&case[..words]) == self.value(inputs[0]).bits();
                        inputs[2..].chunks(words + 1).find(is_chosen).map_or(inputs[1], |case| case[words])
                    }
                    _ => {
                        self.execute(instruction);
                        continue;
                    }
                };
                (previous, block) = (block, Id(next));
                break;
            }
        }
    }

    fn execute(&mut self, instruction: Instruction<'m>) {
        let (op, inputs) = match instruction.op() {
            Op::SpecConstantOp => (instruction.input(0), instruction.inputs_from(1)),
            op => (op, instruction.inputs()),
        };
        let ty = instruction.result_type().unwrap_or(Id(0));
        let all = |ids: &[u32]| ids.iter().map(|&id| self.value(id)).collect::<Vec<_>>();
        let value = match op {
            Op::Constant => Value::Bits(literal(inputs)),
            Op::ConstantTrue | Op::ConstantFalse => Value::Bits((op == Op::ConstantTrue).into()),
            Op::ConstantNull => self.decode(ty, &vec![0; self.layout(ty).size]),
            Op::Undef => self.decode(ty, &vec![UNWRITTEN; self.layout(ty).size]),
            Op::ConstantComposite | Op::SpecConstantComposite | Op::CompositeConstruct => {
                Value::Members(all(inputs))
            }
            Op::CompositeExtract => self.value(inputs[0]).at(&inputs[1..]).clone(),
            Op::CompositeInsert | Op::VectorInsertDynamic => {
                let (mut whole, part, path) = match op {
                    Op::CompositeInsert => (self.value(inputs[1]), inputs[0], inputs[2..].to_vec()),
                    _ => (self.value(inputs[0]), inputs[1], vec![self.value(inputs[2]).bits() as u32]),
                };
                *whole.at(&path) = self.value(part);
                whole
            }
            Op::VectorExtractDynamic => {
                self.value(inputs[0]).at(&[self.value(inputs[1]).bits() as u32]).clone()
            }
            Op::VectorShuffle => {
                let lanes = [0, 1].map(|at| self.value(inputs[at]).members()).concat();
                Value::Members(
                    inputs[2..].iter().map(|&at| lanes[at as usize % lanes.len()].clone()).collect(),
                )
            }
            Op::Line | Op::NoLine | Op::ControlBarrier | Op::MemoryBarrier => return,
            Op::FunctionCall => self.call(Id(inputs[0]), all(&inputs[1..])),
            _ => self.memory_instruction(op, ty, inputs).unwrap_or_else(|| self.lane_by_lane(op, ty, inputs)),
        };
        let value = self.directed_conversion(instruction).unwrap_or(value);
        self.values.extend(instruction.result().map(|id| (id, value)));
    }
}

fn literal(words: &[u32]) -> u64 {
    words.iter().rfold(0, |bits, &word| bits << 32 | u64::from(word))
}
