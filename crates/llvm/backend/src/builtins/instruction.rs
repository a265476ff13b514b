//! Writes any instruction from a list of arguments, as the grammar describes its operands.
//!
//! It bridges two habits of C: integers stand for booleans, and pointers say nothing of their pointee.

use smallvec::SmallVec;
use spiracle_grammar::{
    Category, Decoration, Enumerant, Extension, Op, OpClass, OperandSpec, Quantifier, Yields, bits_of,
};
use spiracle_llvm::{TargetType, Type, TypeData};

use super::atomics::ORDER_BITS;
use super::{Argument, Call, Modifiers};
use crate::lower::{Lowerer, Typed};

pub(super) type Arguments = SmallVec<[Argument; 8]>;

fn is_logical_collective(op: Op) -> bool {
    (Op::GroupNonUniformLogicalAnd..=Op::GroupNonUniformLogicalXor).contains(&op)
        || (Op::GroupLogicalAndKHR..=Op::GroupLogicalXorKHR).contains(&op)
}

fn gives_boolean(op: Op, class: OpClass) -> bool {
    class == OpClass::RelationalAndLogical && op != Op::Select
        || is_logical_collective(op)
        || (Op::GroupNonUniformElect..=Op::GroupNonUniformAllEqual).contains(&op)
        || matches!(
            op,
            Op::GroupAll
                | Op::GroupAny
                | Op::GroupNonUniformInverseBallot
                | Op::GroupNonUniformBallotBitExtract
                | Op::IsValidEvent
                | Op::IsValidReserveId
                | Op::AtomicFlagTestAndSet
        )
}

fn takes_boolean(op: Op, operand: &OperandSpec) -> bool {
    matches!(operand.name(), "Predicate" | "Condition")
        || matches!(op, Op::Any | Op::All)
        || (Op::LogicalEqual..=Op::LogicalNot).contains(&op)
        || is_logical_collective(op) && matches!(operand.name(), "Value" | "X")
}

impl Lowerer {
    /// Writes `op`, and converts its result to `result` if it is a boolean.
    pub(super) fn write(
        &mut self,
        op: Op,
        result: Type,
        arguments: impl IntoIterator<Item = Argument>,
    ) -> Typed {
        let Some(entry) = op.entry() else { return Typed::VOID };
        let mut arguments: Arguments = arguments.into_iter().collect();
        if arguments.len() < entry.inputs().iter().filter(|input| input.quantifier == Quantifier::One).count()
        {
            return self.refuse(format!("{op} is given too few operands"));
        }
        for (at, operand) in entry.inputs().iter().enumerate().take(arguments.len()) {
            if let Some(converted) = self.converted_operand(op, operand, result, &arguments, at) {
                arguments[at] = Argument::Computed(converted);
            }
        }
        if self.program.is_opencl_1_2() {
            self.restrict_barrier(op, &mut arguments);
        }
        let is_boolean = gives_boolean(op, entry.class);
        let ty = if is_boolean {
            self.types().shaped_like(result, Type::I1)
        } else {
            self.result_type(op, result, &arguments)
        };
        let value = self.without_instruction(op, ty, &arguments).unwrap_or_else(|| {
            let mut words = self.operand_words(entry.name(), entry.inputs(), &arguments);
            if entry.class == OpClass::Atomic && words.len() == arguments.len() {
                let is_ordered = self.known(arguments[2]).is_none_or(|semantics| semantics & ORDER_BITS != 0);
                self.atomic_op(op, ty, &mut words, is_ordered)
            } else if entry.yields == Yields::Nothing {
                self.statement(op, &words)
            } else {
                self.op(op, ty, &words)
            }
        });
        // As in OpenCL C, a true lane of a vector has all its bits set.
        if is_boolean && ty != result {
            self.either(value, result, if ty == Type::I1 { 1 } else { -1 })
        } else {
            value
        }
    }

    /// The words for `arguments`, which an enumerant's parameters follow as they do in SPIR-V.
    pub(super) fn operand_words(
        &mut self,
        name: &str,
        operands: &'static [OperandSpec],
        arguments: &[Argument],
    ) -> SmallVec<[u32; 8]> {
        let mut expected: SmallVec<[&OperandSpec; 8]> = operands.iter().rev().collect();
        let mut words = SmallVec::new();
        for &argument in arguments {
            let Some(operand) = expected.pop() else {
                self.refuse(format!("{name} is given too many operands"));
                break;
            };
            expected.extend((operand.quantifier == Quantifier::Any).then_some(operand));
            let category = operand.kind.category();
            let word = if category == Category::Id {
                Some(self.evaluate(argument).id.0)
            } else {
                self.known(argument)
            };
            let word = word.unwrap_or_else(|| {
                self.refuse(format!("the {} of {name} must be a constant", operand.kind.name())).id.0
            });
            words.push(word);
            let values: SmallVec<[u32; 4]> = match category {
                Category::BitEnum => bits_of(word).collect(),
                Category::ValueEnum => [word].into_iter().collect(),
                _ => continue,
            };
            let entries = values.into_iter().rev().filter_map(|value| operand.kind.namespace().get(value));
            expected.extend(entries.flat_map(|entry| entry.operands().iter().rev()));
        }
        words
    }

    /// The operand at `at` in the type that `op` needs, if that may differ from the one it has.
    fn converted_operand(
        &mut self,
        op: Op,
        operand: &OperandSpec,
        result: Type,
        arguments: &[Argument],
        at: usize,
    ) -> Option<Typed> {
        let type_at = |l: &mut Self, at: usize| match arguments[at] {
            Argument::Source(value) => l.declared_type(value),
            argument => l.evaluate(argument).ty,
        };
        let pointee = match (op, operand.name()) {
            _ if takes_boolean(op, operand) => {
                let value = self.evaluate(arguments[at]);
                return Some(self.truth(value));
            }
            (_, "Invoke") => {
                let Argument::Source(invoke) = arguments[at] else { return None };
                let function = self.program.module.global_at(self.underlying(invoke))?;
                return Some(self.function_id(function));
            }
            (Op::CooperativeMatrixLengthKHR, _) => {
                let matrix = type_at(self, at);
                return Some(Typed { id: self.type_id(matrix), ty: matrix });
            }
            (Op::GroupAsyncCopy, "Event") => {
                let (Argument::Source(event), ty) = (arguments[at], self.handle("event")) else {
                    return None;
                };
                return Some(Typed { id: self.value_as(event, ty), ty });
            }
            (Op::GroupAsyncCopy, "Num Elements" | "Stride") => {
                let count = self.evaluate(arguments[at]);
                return Some(self.resize(count, self.program.target.size_type(), false));
            }
            (Op::GroupAsyncCopy, "Source") => {
                let destination = self.evaluate(arguments[at - 1]);
                self.pointee_of(destination)
            }
            (Op::GroupWaitEvents, "Events List") => self.handle("event"),
            (_, "Wait Events" | "Ret Event") => self.handle("clkevent"),
            (Op::AtomicFlagTestAndSet | Op::AtomicFlagClear, "Pointer") => Type::I32,
            (Op::AtomicStore, "Pointer") => type_at(self, 3),
            (Op::Store | Op::PredicatedStoreINTEL, "Pointer") => type_at(self, 1),
            (Op::Load | Op::PredicatedLoadINTEL, "Pointer") => result,
            (_, "Pointer") if op.entry()?.class == OpClass::Atomic => result,
            (Op::SubgroupBlockReadINTEL, "Ptr") => self.types().scalar(result),
            (Op::SubgroupBlockWriteINTEL, "Ptr") => {
                let data = type_at(self, 1);
                self.types().scalar(data)
            }
            _ => return None,
        };
        let pointer = self.evaluate(arguments[at]);
        Some(self.pointing_to(pointer, pointee))
    }

    /// The type of the result, where the declaration may be too vague about it.
    fn result_type(&mut self, op: Op, declared: Type, arguments: &[Argument]) -> Type {
        match op {
            Op::GroupAsyncCopy => self.handle("event"),
            Op::SampledImage => {
                let image = self.evaluate(arguments[0]).ty;
                let TypeData::Target(image) = self.types()[image].clone() else { return declared };
                self.types().intern(TypeData::Target(Box::new(TargetType {
                    name: "spirv.SampledImage".into(),
                    ..*image
                })))
            }
            _ => declared,
        }
    }

    /// The result of an instruction that has no form for these operands, or none in this target.
    fn without_instruction(&mut self, op: Op, ty: Type, arguments: &[Argument]) -> Option<Typed> {
        match op {
            Op::Any | Op::All => Some(self.evaluate(arguments[0])).filter(|value| value.ty == Type::I1),
            Op::BitFieldInsert | Op::BitFieldSExtract | Op::BitFieldUExtract | Op::BitReverse
                if !self.program.target.allows(Extension::SPV_KHR_bit_instructions) =>
            {
                let values: SmallVec<[Typed; 4]> =
                    arguments.iter().map(|&argument| self.evaluate(argument)).collect();
                Some(self.bit_field(op, ty, &values))
            }
            _ if (Op::SDot..=Op::SUDotAccSat).contains(&op) && !self.has_integer_dot() => {
                Some(self.integer_dot(op, ty, arguments))
            }
            _ => None,
        }
    }

    /// A call of `__spirv_` and the name of `op`.
    pub(super) fn named_instruction(&mut self, op: Op, modifiers: Modifiers, call: &Call) -> Typed {
        // Each is the same as another that newer versions still have.
        let op = match op {
            Op::AtomicCompareExchangeWeak => self.weak_compare_exchange(),
            Op::LessOrGreater => Op::FOrdNotEqual,
            op => op,
        };
        let has_stride =
            matches!(op, Op::GroupAsyncCopy | Op::CooperativeMatrixLoadKHR | Op::CooperativeMatrixStoreKHR);
        let argument = |(at, &value)| match self.program.module.types.is_pointer(self.declared_type(value)) {
            true if has_stride && at < 3 => Argument::Computed(self.typed_pointer(call, at)),
            _ => Argument::Source(value),
        };
        let arguments: Arguments = call.arguments.iter().enumerate().map(argument).collect();
        match (op, call.arguments) {
            (Op::ImageRead | Op::ImageSampleExplicitLod | Op::ImageWrite, _) => {
                self.texel_instruction(op, modifiers.result.or(call.result_kind), arguments, call)
            }
            // These must change the width.
            (Op::SConvert | Op::UConvert | Op::FConvert, &[value])
                if self.declared_type(value) == call.result =>
            {
                self.value(value)
            }
            _ => {
                let value = self.write(op, call.result, arguments);
                self.modify(value, modifiers)
            }
        }
    }

    pub(super) fn modify(&mut self, conversion: Typed, modifiers: Modifiers) -> Typed {
        if modifiers.saturates {
            self.builder.decorate(conversion.id, Decoration::SaturatedConversion);
        }
        if let Some(rounding) = modifiers.rounding {
            self.builder.decorate(conversion.id, Decoration::FPRoundingMode).word(rounding);
        }
        conversion
    }
}
