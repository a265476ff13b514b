//! Builtins that compute: the math library, conversions, relations, dot products and bit fields.

use spiracle_binary::Id;
use spiracle_grammar::{Enumerant, Extension, FPRoundingMode, Op, OpenClOp as Cl, Version};
use spiracle_llvm::Type;

use super::demangle::Kind;
use super::instruction::Arguments;
use super::{Argument, Call, Modifiers};
use crate::lower::{Lowerer, Typed};

impl Lowerer {
    /// An instruction of OpenCL.std on the arguments, then on the literal that it may still need.
    pub(super) fn write_extended(&mut self, op: Cl, call: &Call, rounding: Option<FPRoundingMode>) -> Typed {
        let Some(entry) = op.entry() else { return Typed::VOID };
        let is_access = (Cl::vloadn..=Cl::vstorea_halfn_r).contains(&op);
        let mut arguments = Arguments::new();
        for (at, &source) in call.arguments.iter().enumerate() {
            let ty = self.declared_type(source);
            let pointee = match op {
                _ if !self.types().is_pointer(ty) => None,
                Cl::frexp | Cl::lgamma_r | Cl::remquo => {
                    Some(self.types().shaped_like(call.result, Type::I32))
                }
                Cl::vloadn => Some(self.types().scalar(call.result)),
                Cl::vstoren => Some(self.program.module.types.scalar(self.declared_type(call.arguments[0]))),
                _ if is_access => Some(Type::HALF),
                Cl::fract | Cl::modf | Cl::sincos => Some(call.result),
                Cl::prefetch => {
                    arguments.push(Argument::Computed(self.typed_pointer(call, at)));
                    continue;
                }
                _ => return self.refuse_call(call, "takes no pointer"),
            };
            if pointee.is_none() && is_access {
                arguments.push(Argument::Source(source));
                continue;
            }
            let value = self.value(source);
            arguments.push(Argument::Computed(match pointee {
                Some(pointee) => self.pointing_to(value, pointee),
                // Some functions let a scalar stand for a vector.
                None => self.splat(value, call.result),
            }));
        }
        if arguments.len() < entry.operands().len() {
            arguments
                .extend(rounding.map(u32::from).or(self.types().lanes(call.result)).map(Argument::Number));
        }
        let words = self.operand_words(entry.name(), entry.operands(), &arguments);
        self.extended(op, call.result, &words)
    }

    pub(super) fn relational(&mut self, op: Op, call: &Call) -> Typed {
        let ty = self.types().shaped_like(call.result, Type::I1);
        let holds = self.write(op, ty, call.sources());
        self.resize(holds, call.result, ty != Type::I1)
    }

    /// OpenCL's `any` and `all` look at the top bit of each lane.
    pub(super) fn test_sign_bits(&mut self, op: Op, call: &Call) -> Typed {
        let value = self.value(call.arguments[0]);
        let (ty, zero) = (self.types().shaped_like(value.ty, Type::I1), self.number(value.ty, 0));
        let signs = if ty == value.ty { value } else { self.op(Op::SLessThan, ty, &[value.id, zero]) };
        self.write(op, call.result, [Argument::Computed(signs)])
    }

    pub(super) fn convert_number(
        &mut self,
        from: Kind,
        to: Kind,
        mut modifiers: Modifiers,
        call: &Call,
    ) -> Typed {
        let value = self.value(call.arguments[0]);
        let is_same_width = self.program.lane_bits(value.ty) == self.program.lane_bits(call.result);
        let op = match (from, to) {
            (Kind::Float, Kind::Signed) => Op::ConvertFToS,
            (Kind::Float, Kind::Unsigned) => Op::ConvertFToU,
            (Kind::Signed, Kind::Float) => Op::ConvertSToF,
            (Kind::Unsigned, Kind::Float) => Op::ConvertUToF,
            (Kind::Signed, Kind::Unsigned) if modifiers.saturates => Op::SatConvertSToU,
            (Kind::Unsigned, Kind::Signed) if modifiers.saturates => Op::SatConvertUToS,
            _ if is_same_width => return value,
            (Kind::Float, _) => Op::FConvert,
            (Kind::Signed, _) => Op::SConvert,
            (Kind::Unsigned, _) => Op::UConvert,
        };
        modifiers.saturates &= to != Kind::Float && !matches!(op, Op::SatConvertSToU | Op::SatConvertUToS);
        modifiers.rounding = modifiers.rounding.filter(|_| from == Kind::Float || to == Kind::Float);
        let converted = self.op(op, call.result, &[value.id]);
        self.modify(converted, modifiers)
    }

    pub(super) fn dot(&mut self, call: &Call) -> Typed {
        let mut arguments: Arguments = call.sources().collect();
        let is_scalar = self.program.module.types.lanes(self.declared_type(call.arguments[0])).is_none();
        let ops = match (self.kind(call, 0), self.kind(call, 1)) {
            (Kind::Float, _) => [if is_scalar { Op::FMul } else { Op::Dot }; 2],
            (Kind::Signed, Kind::Signed) => [Op::SDot, Op::SDotAccSat],
            (Kind::Unsigned, Kind::Unsigned) => [Op::UDot, Op::UDotAccSat],
            (first, _) => {
                arguments.swap(0, usize::from(first == Kind::Unsigned));
                [Op::SUDot, Op::SUDotAccSat]
            }
        };
        let op = ops[arguments.len() - 2];
        // A scalar integer packs four bytes.
        arguments.extend((is_scalar && op != Op::FMul).then_some(Argument::Number(0)));
        self.write(op, call.result, arguments)
    }

    pub(super) fn has_integer_dot(&self) -> bool {
        let target = &self.program.target;
        target.min_version >= Version::V1_6 || target.allows(Extension::SPV_KHR_integer_dot_product)
    }

    /// The instructions of `SPV_KHR_integer_dot_product`, for a target without it.
    pub(super) fn integer_dot(&mut self, op: Op, ty: Type, arguments: &[Argument]) -> Typed {
        let is_unsigned = matches!(op, Op::UDot | Op::UDotAccSat);
        let [x, y] =
            [(0, !is_unsigned), (1, matches!(op, Op::SDot | Op::SDotAccSat))].map(|(at, is_signed)| {
                let mut factor = self.evaluate(arguments[at]);
                if self.types().lanes(factor.ty).is_none() {
                    let bytes = self.types().vector(Type::I8, 4);
                    factor = Typed { id: self.coerce(factor, bytes), ty: bytes };
                }
                let wide = self.types().shaped_like(factor.ty, ty);
                self.resize(factor, wide, is_signed)
            });
        let products = self.op(Op::IMul, x.ty, &[x.id, y.id]);
        let first = self.extract(products, 0);
        let sum = (1..self.types().lanes(x.ty).unwrap_or(1)).fold(first, |sum, lane| {
            let product = self.extract(products, lane);
            self.op(Op::IAdd, ty, &[sum.id, product.id])
        });
        if op < Op::SDotAccSat {
            return sum;
        }
        let accumulator = self.evaluate(arguments[2]);
        self.extended(if is_unsigned { Cl::u_add_sat } else { Cl::s_add_sat }, ty, &[sum.id, accumulator.id])
    }

    /// `dot(incident, reference) < 0 ? normal : -normal`
    pub(super) fn face_forward(&mut self, call: &Call) -> Typed {
        let (normal, scalar) = (self.value(call.arguments[0]), self.types().scalar(call.result));
        let product = self.dot(&Call { result: scalar, arguments: &call.arguments[1..], ..*call });
        let zero = self.number(scalar, 0);
        let faces = self.op(Op::FOrdLessThan, Type::I1, &[product.id, zero]);
        let inputs =
            [self.splat(faces, call.result).id, normal.id, self.op(Op::FNegate, normal.ty, &[normal.id]).id];
        self.op(Op::Select, call.result, &inputs)
    }

    /// The instructions of `SPV_KHR_bit_instructions`, for a target without it.
    pub(super) fn bit_field(&mut self, op: Op, ty: Type, values: &[Typed]) -> Typed {
        let bits = self.program.lane_bits(ty);
        let compute = |l: &mut Self, op, a: Id, b: Id| l.op(op, ty, &[a, b]).id;
        let [base, .., offset, count] = *values else {
            // Exchanges neighbouring bits, then pairs of them, and so on.
            let reversed = (0..bits.min(64).ilog2()).fold(values[0].id, |x, exponent| {
                let (run, mask) = (
                    self.number(ty, 1 << exponent),
                    self.number(ty, (u64::MAX / ((1 << (1 << exponent)) + 1)) as i64),
                );
                let (up, down) = (
                    compute(self, Op::ShiftLeftLogical, x, run),
                    compute(self, Op::ShiftRightLogical, x, run),
                );
                self.extended(Cl::bitselect, ty, &[up, down, mask]).id
            });
            return Typed { id: reversed, ty };
        };
        let [offset, count] = [offset, count].map(|amount| {
            let lane = self.types().scalar(ty);
            let amount = self.resize(amount, lane, false);
            self.splat(amount, ty)
        });
        let (width, is_filled) = (self.number(ty, bits.into()), self.truth(count));
        let spare = compute(self, Op::ISub, width, count.id);
        let (filled, empty) = if op == Op::BitFieldInsert {
            let ones = self.number(ty, -1);
            let mask = compute(self, Op::ShiftRightLogical, ones, spare);
            let [mask, field] =
                [mask, values[1].id].map(|low| compute(self, Op::ShiftLeftLogical, low, offset.id));
            (self.extended(Cl::bitselect, ty, &[base.id, field, mask]).id, base.id)
        } else {
            let above = compute(self, Op::ISub, spare, offset.id);
            let raised = compute(self, Op::ShiftLeftLogical, base.id, above);
            let shift =
                if op == Op::BitFieldSExtract { Op::ShiftRightArithmetic } else { Op::ShiftRightLogical };
            (compute(self, shift, raised, spare), self.number(ty, 0))
        };
        self.op(Op::Select, ty, &[is_filled.id, filled, empty])
    }
}
