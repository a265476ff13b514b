//! The instructions that compute a value from their operands.

use spiracle_grammar::Op as Spirv;
use spiracle_llvm::{BinaryOp, CastOp, Flags, FloatPredicate, Instruction, IntPredicate, Op, Type, Value};

use super::{Lowerer, Typed};
use crate::target::space;

/// In the order of [`BinaryOp`].
const BINARY: [Spirv; 18] = [
    Spirv::IAdd,
    Spirv::ISub,
    Spirv::IMul,
    Spirv::UDiv,
    Spirv::SDiv,
    Spirv::UMod,
    Spirv::SRem,
    Spirv::ShiftLeftLogical,
    Spirv::ShiftRightLogical,
    Spirv::ShiftRightArithmetic,
    Spirv::BitwiseAnd,
    Spirv::BitwiseOr,
    Spirv::BitwiseXor,
    Spirv::FAdd,
    Spirv::FSub,
    Spirv::FMul,
    Spirv::FDiv,
    Spirv::FRem,
];

fn integer_comparison(predicate: IntPredicate, is_bool: bool) -> Spirv {
    match predicate {
        IntPredicate::Eq if is_bool => Spirv::LogicalEqual,
        IntPredicate::Ne if is_bool => Spirv::LogicalNotEqual,
        IntPredicate::Eq => Spirv::IEqual,
        IntPredicate::Ne => Spirv::INotEqual,
        IntPredicate::Ugt => Spirv::UGreaterThan,
        IntPredicate::Uge => Spirv::UGreaterThanEqual,
        IntPredicate::Ult => Spirv::ULessThan,
        IntPredicate::Ule => Spirv::ULessThanEqual,
        IntPredicate::Sgt => Spirv::SGreaterThan,
        IntPredicate::Sge => Spirv::SGreaterThanEqual,
        IntPredicate::Slt => Spirv::SLessThan,
        IntPredicate::Sle => Spirv::SLessThanEqual,
    }
}

fn float_comparison(predicate: FloatPredicate) -> Option<Spirv> {
    Some(match predicate {
        FloatPredicate::False | FloatPredicate::True => return None,
        FloatPredicate::Oeq => Spirv::FOrdEqual,
        FloatPredicate::Ogt => Spirv::FOrdGreaterThan,
        FloatPredicate::Oge => Spirv::FOrdGreaterThanEqual,
        FloatPredicate::Olt => Spirv::FOrdLessThan,
        FloatPredicate::Ole => Spirv::FOrdLessThanEqual,
        FloatPredicate::One => Spirv::FOrdNotEqual,
        FloatPredicate::Ord => Spirv::Ordered,
        FloatPredicate::Uno => Spirv::Unordered,
        FloatPredicate::Ueq => Spirv::FUnordEqual,
        FloatPredicate::Ugt => Spirv::FUnordGreaterThan,
        FloatPredicate::Uge => Spirv::FUnordGreaterThanEqual,
        FloatPredicate::Ult => Spirv::FUnordLessThan,
        FloatPredicate::Ule => Spirv::FUnordLessThanEqual,
        FloatPredicate::Une => Spirv::FUnordNotEqual,
    })
}

impl Lowerer {
    /// Lowers anything but a parameter, a `phi` and a terminator.
    pub fn operation(&mut self, instruction: &Instruction, operands: &[Value]) -> Typed {
        let ty = instruction.ty;
        match instruction.op {
            Op::Binary(op) => self.binary(op, instruction, operands),
            Op::FNeg => self.direct(Spirv::FNegate, ty, operands),
            Op::Cast(op) => self.cast(op, operands[0], ty),
            Op::ICmp(predicate) => {
                let compared = self.declared_type(operands[0]);
                let inputs = [0, 1].map(|at| match self.types().scalar_bits(compared) {
                    Some(_) => self.value(operands[at]).id,
                    None => self.cast(CastOp::PtrToInt, operands[at], self.program.target.size_type()).id,
                });
                let is_bool = self.types().scalar(compared) == Type::I1;
                self.op(integer_comparison(predicate, is_bool), ty, &inputs)
            }
            Op::FCmp(predicate) => match float_comparison(predicate) {
                Some(op) => self.direct(op, ty, operands),
                None => Typed { id: self.number(ty, (predicate == FloatPredicate::True).into()), ty },
            },
            Op::Select => {
                let condition = self.value(operands[0]);
                let ty = self.chosen_type(ty, operands[1]);
                let inputs = [
                    self.splat(condition, ty).id,
                    self.value_as(operands[1], ty),
                    self.value_as(operands[2], ty),
                ];
                self.op(Spirv::Select, ty, &inputs)
            }
            // A function that has one avoids what would be undefined in SPIR-V.
            Op::Freeze => self.value(operands[0]),
            Op::ExtractElement | Op::InsertElement => self.lane(ty, operands),
            Op::ShuffleVector => self.shuffle(ty, operands),
            Op::ExtractValue => {
                let types = &self.program.module.types;
                let member = types.nested_member(
                    self.declared_type(operands[0]),
                    operands[1..].iter().map(|index| index.index()),
                );
                self.direct(Spirv::CompositeExtract, member.unwrap_or(ty), operands)
            }
            Op::InsertValue => {
                let member = self
                    .types()
                    .nested_member(ty, operands[2..].iter().map(|index| index.index()))
                    .unwrap_or(ty);
                let mut inputs = vec![self.value_as(operands[1], member).0, self.value(operands[0]).id.0];
                inputs.extend(self.ids(&operands[2..]));
                self.op(Spirv::CompositeInsert, ty, &inputs)
            }
            Op::Construct => {
                let member =
                    |(at, &operand)| self.types().member(ty, at).map(|member| self.value_as(operand, member));
                let members: Vec<_> = (0..).zip(operands).filter_map(member).collect();
                self.op(Spirv::CompositeConstruct, ty, &members)
            }
            Op::Alloca(element) => self.allocate(element, instruction, operands[0]),
            Op::GetElementPtr(source) => self.element_address(source, instruction.flags, operands),
            Op::Load(atomic) => self.load(instruction, atomic, operands[0]),
            Op::Store(atomic) => self.store(instruction, atomic, operands[0], operands[1]),
            Op::AtomicRmw(op, atomic) => self.read_modify_write(op, atomic, operands),
            Op::CmpXchg(atomic, failure) => self.compare_exchange(ty, atomic, failure, operands),
            Op::Fence(atomic) => self.fence(atomic),
            Op::Call => self.call(instruction, operands[0], &operands[1..]),
            Op::Intrinsic(intrinsic) => self.intrinsic(intrinsic, instruction, operands),
            Op::Parameter | Op::Phi | Op::Return | Op::Branch | Op::Switch | Op::Unreachable => Typed::VOID,
        }
    }

    /// An instruction whose operands are LLVM's, in order.
    pub(super) fn direct(&mut self, op: Spirv, ty: Type, operands: &[Value]) -> Typed {
        let inputs = self.ids(operands);
        self.op(op, ty, &inputs)
    }

    fn binary(&mut self, op: BinaryOp, instruction: &Instruction, operands: &[Value]) -> Typed {
        let (ty, mut inputs) = (instruction.ty, [self.value(operands[0]).id, self.value(operands[1]).id]);
        let opcode = match (op, self.types().scalar(ty)) {
            (BinaryOp::And, Type::I1) => Spirv::LogicalAnd,
            (BinaryOp::Or, Type::I1) => Spirv::LogicalOr,
            (BinaryOp::Xor, Type::I1) => Spirv::LogicalNotEqual,
            _ => BINARY[op as usize],
        };
        // A shift by too much gives poison, which `freeze` must be able to turn into some number.
        if self.function.has_freeze && matches!(op, BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr) {
            let bits = self.program.lane_bits(ty);
            if self.program.module.bits(operands[1]).is_none_or(|amount| amount >= bits.into()) {
                let mask = self.number(ty, (bits.next_power_of_two() - 1).into());
                inputs[1] = self.op(Spirv::BitwiseAnd, ty, &[inputs[1], mask]).id;
            }
        }
        let result = self.op(opcode, ty, &inputs);
        let can_wrap = matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Shl);
        let is_decorated = || {
            self.program
                .module
                .metadata
                .attached(instruction.origin.attachments, "spirv.Decorations")
                .is_some()
        };
        if (can_wrap || op.is_float()) && instruction.flags != Flags::NONE && !is_decorated() {
            self.promises(result.id, instruction.flags);
        }
        result
    }

    fn cast(&mut self, op: CastOp, operand: Value, ty: Type) -> Typed {
        let (mut value, declared) = (self.value(operand), self.declared_type(operand));
        let is_signed = matches!(op, CastOp::SExt | CastOp::SiToFp | CastOp::FpToSi);
        let opcode = match op {
            CastOp::Trunc | CastOp::ZExt | CastOp::SExt => return self.resize(value, ty, is_signed),
            CastOp::Bitcast if self.types().scalar_bits(ty).is_none() || value.ty == ty => return value,
            CastOp::AddrSpaceCast => {
                let (Some(from), Some(to)) = (self.types().space(value.ty), self.types().space(ty)) else {
                    return value;
                };
                // A constant keeps its storage class for as long as it is only read, and any pointer
                // keeps its own in place of a flat one until a use needs that.
                let is_flat = to == space::PRIVATE && self.private.is_generic;
                return if !is_flat && self.route(from, to).is_some() {
                    self.in_space(value, to)
                } else {
                    value
                };
            }
            CastOp::Bitcast => Spirv::Bitcast,
            CastOp::FpToUi => Spirv::ConvertFToU,
            CastOp::FpToSi => Spirv::ConvertFToS,
            CastOp::UiToFp => Spirv::ConvertUToF,
            CastOp::SiToFp => Spirv::ConvertSToF,
            CastOp::FpTrunc | CastOp::FpExt => Spirv::FConvert,
            CastOp::IntToPtr => Spirv::ConvertUToPtr,
            CastOp::PtrToInt | CastOp::PtrToAddr => {
                let space = self.space_of(Typed { ty: declared, ..value });
                value = self.as_declared(value, space);
                Spirv::ConvertPtrToU
            }
        };
        // Booleans convert only to and from integers.
        if self.types().scalar(value.ty) == Type::I1 {
            let bytes = self.types().shaped_like(ty, Type::I8);
            value = self.resize(value, bytes, is_signed);
        } else if self.types().scalar(ty) == Type::I1 {
            let bytes = self.types().shaped_like(ty, Type::I8);
            let converted = self.op(opcode, bytes, &[value.id]);
            return self.resize(converted, ty, false);
        }
        self.op(opcode, ty, &[value.id])
    }

    /// `extractelement` or `insertelement`.
    fn lane(&mut self, ty: Type, operands: &[Value]) -> Typed {
        let (index, is_insert) = (operands[operands.len() - 1], operands.len() == 3);
        let mut inputs = self.ids(&operands[..operands.len() - 1]);
        let lanes = self.program.module.types.lanes(self.declared_type(operands[0])).unwrap_or(1);
        if let Some(at) = self.program.module.bits(index) {
            inputs.reverse();
            inputs.push(at.min((lanes - 1).into()) as u32);
            return self.op(
                if is_insert { Spirv::CompositeInsert } else { Spirv::CompositeExtract },
                ty,
                &inputs,
            );
        }
        inputs.push(self.index(index, false).0);
        self.op(if is_insert { Spirv::VectorInsertDynamic } else { Spirv::VectorExtractDynamic }, ty, &inputs)
    }

    /// An integer operand that may be an `i1`.
    pub(super) fn index(&mut self, operand: Value, is_signed: bool) -> spiracle_binary::Id {
        let value = self.value(operand);
        if value.ty == Type::I1 { self.resize(value, Type::I32, is_signed).id } else { value.id }
    }

    fn shuffle(&mut self, ty: Type, operands: &[Value]) -> Typed {
        let mut inputs = self.ids(&operands[..2]);
        let (module, undefined) = (&self.program.module, if self.function.has_freeze { 0 } else { u32::MAX });
        let choices = operands[2].as_constant().map_or(&[][..], |mask| module.constants.parts(mask));
        inputs.extend(
            choices.iter().map(|&choice| module.constants.bits(choice).map_or(undefined, |lane| lane as u32)),
        );
        inputs.resize(2 + module.types.lanes(ty).unwrap_or(0) as usize, 0);
        self.op(Spirv::VectorShuffle, ty, &inputs)
    }
}
