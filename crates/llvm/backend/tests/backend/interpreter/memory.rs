//! OpenCL's layout of types, and the instructions that depend on it.

use spiracle_binary::Id;
use spiracle_grammar::{BuiltIn, Decoration, Op};

use super::{Machine, UNWRITTEN, Value};

pub struct Layout {
    pub size: usize,
    align: usize,
    /// The type and the offset of each member.
    members: Vec<(Id, usize)>,
}

impl Machine<'_> {
    pub fn allocate(&mut self, size: usize) -> u64 {
        let address = self.memory.len().next_multiple_of(128);
        self.memory.resize(address + size, UNWRITTEN);
        address as u64
    }

    pub fn layout(&self, id: Id) -> Layout {
        let ty = self.definition(id);
        let members = match ty.op() {
            Op::TypeVector => vec![ty.input(0); ty.input::<u32>(1) as usize],
            Op::TypeArray => vec![ty.input(0); self.value(ty.input(1)).bits() as usize],
            Op::TypeStruct => ty.inputs().to_vec(),
            _ => {
                let size = self.width(id).div_ceil(8) as usize;
                return Layout { size, align: size, members: Vec::new() };
            }
        };
        let mut decorations = self
            .module
            .instructions()
            .take_while(|it| it.op() != Op::Function)
            .filter(|it| it.op() == Op::Decorate);
        let is_packed =
            ty.op() == Op::TypeStruct && decorations.any(|it| it.inputs() == [id.0, Decoration::CPacked.0]);
        let mut whole = Layout { size: 0, align: 1, members: Vec::new() };
        for member in members.into_iter().map(Id) {
            let part = self.layout(member);
            let align = if is_packed { 1 } else { part.align };
            let offset = whole.size.next_multiple_of(align);
            whole.members.push((member, offset));
            (whole.size, whole.align) = (offset + part.size, whole.align.max(align));
        }
        if ty.op() == Op::TypeVector {
            whole.align = whole.size.next_power_of_two();
        }
        Layout { size: whole.size.next_multiple_of(whole.align), ..whole }
    }

    pub fn decode(&self, ty: Id, bytes: &[u8]) -> Value {
        let layout = self.layout(ty);
        if layout.members.is_empty() && layout.size > 0 {
            let bits = bytes[..layout.size].iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
            return Value::Bits(bits & u64::MAX >> (64 - self.width(ty)));
        }
        Value::Members(
            layout.members.iter().map(|&(member, offset)| self.decode(member, &bytes[offset..])).collect(),
        )
    }

    fn store(&mut self, address: usize, ty: Id, value: &Value) {
        let layout = self.layout(ty);
        match value {
            Value::Bits(bits) => {
                self.memory[address..][..layout.size].copy_from_slice(&bits.to_le_bytes()[..layout.size])
            }
            Value::Members(members) => {
                layout
                    .members
                    .iter()
                    .zip(members)
                    .for_each(|(&(ty, offset), member)| self.store(address + offset, ty, member));
            }
        }
    }

    /// Dimension `d` of a built-in variable holds 100 times its number, plus `d`. The global id is `item`.
    pub fn set_built_ins(&mut self, item: u64) {
        for decoration in self.module.instructions().filter(|it| it.op() == Op::Decorate) {
            let &[variable, kind, built_in] = decoration.inputs() else { continue };
            if Decoration(kind) != Decoration::BuiltIn {
                continue;
            }
            let first = if BuiltIn(built_in) == BuiltIn::GlobalInvocationId {
                item
            } else {
                100 * u64::from(built_in)
            };
            let ty = self.definition(self.type_of(variable)).input(1);
            let value = match self.layout(ty).members.len() as u64 {
                0 => Value::Bits(first),
                lanes => Value::Members((first..first + lanes).map(Value::Bits).collect()),
            };
            self.store(self.value(variable).bits() as usize, ty, &value);
        }
    }

    pub fn memory_instruction(&mut self, op: Op, ty: Id, inputs: &[u32]) -> Option<Value> {
        let number = |at: usize| self.value(inputs[at]).bits() as usize;
        let mut result = Value::Bits(0);
        match op {
            Op::Variable => {
                let content = self.definition(ty).input(1);
                result = Value::Bits(self.allocate(self.layout(content).size));
                if let Some(&initializer) = inputs.get(1) {
                    self.store(result.bits() as usize, content, &self.value(initializer));
                }
            }
            Op::Load | Op::AtomicLoad => result = self.decode(ty, &self.memory[number(0)..]),
            Op::Store => self.store(number(0), self.type_of(inputs[1]), &self.value(inputs[1])),
            Op::AtomicStore => self.store(number(0), self.type_of(inputs[3]), &self.value(inputs[3])),
            Op::AtomicCompareExchange => {
                result = self.decode(ty, &self.memory[number(0)..]);
                if result == self.value(inputs[5]) {
                    self.store(number(0), ty, &self.value(inputs[4]));
                }
            }
            Op::CopyMemorySized => {
                let [target, source, size] = [0, 1, 2].map(number);
                assert!(target.abs_diff(source) >= size, "a copy overlaps");
                self.memory.copy_within(source..source + size, target);
            }
            Op::Bitcast => {
                let address = self.allocate(self.layout(ty).size) as usize;
                self.store(address, self.type_of(inputs[0]), &self.value(inputs[0]));
                result = self.decode(ty, &self.memory[address..]);
            }
            Op::PtrAccessChain | Op::InBoundsPtrAccessChain => {
                let mut ty = self.definition(self.type_of(inputs[0])).input(1);
                let first = super::numbers::signed(number(1) as u64, self.width(self.type_of(inputs[1])));
                let mut address =
                    number(0).wrapping_add_signed(first as isize * self.layout(ty).size as isize);
                for at in 2..inputs.len() {
                    let (member, offset) = self.layout(ty).members[number(at)];
                    (ty, address) = (member, address + offset);
                }
                result = Value::Bits(address as u64);
            }
            _ => return None,
        }
        Some(result)
    }
}
