//! How the kernels of a module for Vulkan are called, as its NonSemantic.ClspvReflection instructions say.

use spiracle_binary::{Id, Instruction};
use spiracle_grammar::{ExtInstSet, Op};
use spiracle_model::Model;
use spiracle_rules::clspv::{self, Descriptor, Operands, Passed, Request};
use spiracle_support::HashMap;

use crate::report::{Argument, Array, Base, Content, Count, Passing, Supplied, Type};

#[derive(Default)]
pub struct Convention {
    /// By the function of an entry point.
    pub arguments: HashMap<Id, Vec<Argument>>,
    pub supplied: Vec<Supplied>,
}

pub fn of(model: &Model<'_>) -> Convention {
    let mut convention = Convention::default();
    let mut arguments = Vec::new();
    for instruction in model.module.instructions() {
        let Some(op) = model.extended_op(instruction, ExtInstSet::ClspvReflection) else { continue };
        let row = Row { model, instruction };
        let mut supply = |Descriptor { set, binding }, content| {
            convention.supplied.push(Supplied { set, binding, content });
        };
        match Request::read(op, &row) {
            Some(Request::Sampler { at, flags }) => supply(at, Content::Sampler { flags }),
            Some(Request::Data { at, hex }) => supply(at, Content::Bytes { hex }),
            Some(Request::Argument(argument)) => {
                let function = row.sibling(0).and_then(|kernel| kernel.id(0));
                arguments.extend(function.map(|function| (function, argument)));
            }
            _ => {}
        }
    }
    arguments.sort_by_key(|(_, argument)| argument.ordinal);
    for (function, argument) in arguments {
        convention.arguments.entry(function).or_default().push(describe(argument));
    }
    convention
}

fn describe(clspv::Argument { name, passed, .. }: clspv::Argument) -> Argument {
    let pointer = |storage_class| scalar(Base::Pointer { storage_class, pointee: None });
    let bound = |Descriptor { set, binding }, opcode| {
        (Passing::Descriptor { set, binding }, scalar(Base::Opaque { opcode }))
    };
    let (passing, ty) = match passed {
        Passed::Bytes { buffer, offset, size, is_address } => {
            let passing = match buffer {
                Some(Descriptor { set, binding }) => Passing::Buffered { set, binding, offset },
                None => Passing::Pushed { offset },
            };
            (passing, if is_address { pointer("PhysicalStorageBuffer") } else { bytes(size) })
        }
        Passed::Local { id, element_size } => {
            (Passing::Sized { specialization_id: id, element_size }, pointer("Workgroup"))
        }
        Passed::Buffer(at) => bound(at, "OpTypePointer"),
        Passed::Image(at) => bound(at, "OpTypeImage"),
        Passed::Sampler(at) => bound(at, "OpTypeSampler"),
    };
    Argument { name, ty, access: None, passing: Some(passing) }
}

fn scalar(base: Base) -> Type {
    Type { base, components: 1, columns: 1, arrays: Vec::new() }
}

/// The record has the size of a value, and not its type.
fn bytes(size: u32) -> Type {
    Type {
        arrays: vec![Array { length: Count::fixed(size), stride: Some(1) }],
        ..scalar(Base::Int { bits: 8, is_signed: false })
    }
}

/// One instruction of the record.
struct Row<'m> {
    model: &'m Model<'m>,
    instruction: Instruction<'m>,
}

impl Row<'_> {
    fn id(&self, at: usize) -> Option<Id> {
        const SET_AND_NUMBER: usize = 2;
        self.instruction.inputs().get(SET_AND_NUMBER + at).copied().map(Id)
    }
}

impl Operands for Row<'_> {
    fn word(&self, at: usize) -> Option<u32> {
        self.model.constant_word(self.id(at)?)
    }

    fn text(&self, at: usize) -> Option<String> {
        let string = self.model.module.definition(self.id(at)?)?;
        (string.op() == Op::String).then(|| string.string(0).0)
    }

    fn sibling(&self, at: usize) -> Option<Self> {
        Some(Self { model: self.model, instruction: self.model.module.definition(self.id(at)?)? })
    }
}
