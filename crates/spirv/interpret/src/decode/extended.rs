//! GLSL.std.450, OpenCL.std and `NonSemantic.DebugPrintf`. The evaluator has all that does not touch memory.

use spiracle_evaluate::{Conversion, Float, Format, Opcode, Operation};
use spiracle_grammar::{ExtInstSet, FPRoundingMode, GlslOp, Op, OpenClOp as Cl};
use spiracle_ssa::{Instruction, string_of};

use super::{Bound, Decoder};
use crate::declarations::Leaf;
use crate::program::{Access, Bounds, Chain, Print, PrintFormat, Step, Typed};
use crate::{Fallible, OrInvalid, printf, unsupported};

const HALF: Format = Format::Float(Float::F16);

/// How a `vload` or a `vstore` finds its vector in memory.
#[derive(Clone, Copy)]
enum Stored {
    Plain,
    Halves,
    /// Three take the room of four.
    AlignedHalves,
}

impl Decoder<'_, '_> {
    pub(super) fn extended(&mut self, instruction: Instruction<'_>) -> Fallible<Option<Bound>> {
        let import = instruction.global(0).or_invalid()?;
        let number = instruction.literal(1).or_invalid()?;
        let set = self.globals.extended_set(import);
        if set == Some(ExtInstSet::DebugPrintf) {
            return self.debug_print(instruction).map(|()| None);
        }
        let Some(opcode) = set.and_then(|set| Opcode::extended(set, number)) else {
            return Err(unsupported(format_args!("an instruction of {}", self.globals.import_name(import))));
        };
        match opcode {
            Opcode::OpenCl(Cl::prefetch) => Ok(None),
            Opcode::OpenCl(Cl::printf) => {
                let format = PrintFormat::At(self.scalar(instruction, 2)?);
                self.print(format, instruction)?;
                let success = self.number(0)?;
                self.alias(success.span, instruction).map(Some)
            }
            Opcode::OpenCl(Cl::vloadn) => self.load_vector(instruction, Stored::Plain),
            Opcode::OpenCl(Cl::vload_half | Cl::vload_halfn) => self.load_vector(instruction, Stored::Halves),
            Opcode::OpenCl(Cl::vloada_halfn) => self.load_vector(instruction, Stored::AlignedHalves),
            Opcode::OpenCl(Cl::vstoren) => self.store_vector(instruction, Stored::Plain),
            Opcode::OpenCl(Cl::vstore_half | Cl::vstore_half_r | Cl::vstore_halfn | Cl::vstore_halfn_r) => {
                self.store_vector(instruction, Stored::Halves)
            }
            Opcode::OpenCl(Cl::vstorea_halfn | Cl::vstorea_halfn_r) => {
                self.store_vector(instruction, Stored::AlignedHalves)
            }
            Opcode::Glsl(GlslOp::Modf | GlslOp::Frexp)
            | Opcode::OpenCl(Cl::fract | Cl::modf | Cl::frexp | Cl::sincos | Cl::remquo | Cl::lgamma_r) => {
                self.with_second_result(opcode, instruction).map(Some)
            }
            _ => {
                let operands = self.values(&instruction.operands[2..])?;
                let ty = self.result_type(instruction)?;
                let result =
                    self.arithmetic(opcode, instruction, &operands, &self.declarations.result_shapes(ty))?;
                self.alias(result, instruction).map(Some)
            }
        }
    }

    /// A function that stores a second result through its last operand.
    fn with_second_result(&mut self, opcode: Opcode, instruction: Instruction<'_>) -> Fallible<Bound> {
        let mut operands = self.values(&instruction.operands[2..])?;
        let pointer = operands.pop().or_invalid()?;
        let types = [self.result_type(instruction)?, self.pointee(pointer)?];
        let shapes @ [first, second] = types.map(|ty| self.declarations.shape(ty));
        let both = self.arithmetic(opcode, instruction, &operands, &shapes)?;
        let stored = Bound { span: both.part(first.count, second.count), ty: types[1], ..pointer };
        self.store(pointer, stored, 1)?;
        self.alias(both.part(0, first.count), instruction)
    }

    /// The access to `value` whose offset and pointer are the operands from `at` on.
    fn vector_access(
        &mut self,
        instruction: Instruction<'_>,
        at: usize,
        value: Typed,
        stored: Stored,
    ) -> Fallible<Access> {
        let count = value.span.count as u64;
        let size = Leaf::new(0, value.format).bytes() as u64;
        let (stride, alignment) = match stored {
            Stored::AlignedHalves => (count.next_power_of_two() * size, count.next_power_of_two() * size),
            Stored::Plain | Stored::Halves => (count * size, size),
        };
        let base = self.scalar(instruction, at + 1)?;
        let mut chain = Chain { base, offset: 0, indexes: Vec::new(), result: base };
        self.add_index(&mut chain, instruction.operands[at], stride, Bounds::Any)?;
        let leaves = (0..count).map(|index| Leaf::new(index * size, value.format)).collect();
        Ok(Access {
            pointer: self.emit_chain(chain)?,
            value: value.span.first,
            leaves,
            extent: count * size,
            alignment,
        })
    }

    fn load_vector(&mut self, instruction: Instruction<'_>, stored: Stored) -> Fallible<Option<Bound>> {
        let result = self.result(instruction)?;
        let mut value = self.typed(result);
        let format = value.format;
        if !matches!(stored, Stored::Plain) {
            value.format = HALF;
        }
        let access = self.vector_access(instruction, 2, value, stored)?;
        self.emit(Step::Load(access));
        if value.format != format {
            value = self.apply(Op::FConvert, &[value], format)?;
        }
        self.alias(value.span, instruction).map(Some)
    }

    fn store_vector(&mut self, instruction: Instruction<'_>, stored: Stored) -> Fallible<Option<Bound>> {
        let mut value = self.typed_operand(instruction, 2)?;
        if !matches!(stored, Stored::Plain) {
            let conversion =
                Conversion { rounding: instruction.literal::<FPRoundingMode>(5), saturates: false };
            let halves = HALF.vector(value.span.count);
            let operation =
                Operation::decorated(Op::FConvert.into(), &[value.shape()], &[halves], conversion);
            value = Typed { span: self.compute(operation.or_invalid()?, &[value], 0..0)?, format: HALF };
        }
        self.written_pointer(instruction, 4)?;
        let access = self.vector_access(instruction, 3, value, stored)?;
        self.emit(Step::Store(access));
        Ok(None)
    }

    fn debug_print(&mut self, instruction: Instruction<'_>) -> Fallible {
        let mut text = string_of(self.globals.get(instruction.global(2).or_invalid()?).operands);
        // Each call is a message of its own.
        if !text.ends_with(b"\n") {
            text.push(b'\n');
        }
        self.print(PrintFormat::Known(printf::parse(&text).map_err(unsupported)?), instruction)
    }

    fn print(&mut self, format: PrintFormat, instruction: Instruction<'_>) -> Fallible {
        let arguments = self.values(&instruction.operands[3..])?;
        let arguments = arguments.into_iter().map(|argument| self.typed(argument)).collect();
        self.emit(Step::Print(Box::new(Print { format, arguments })));
        Ok(())
    }
}
