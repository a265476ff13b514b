//! Atomics, barriers and fences, whose scopes and orders OpenCL numbers otherwise than SPIR-V does.
//!
//! Those arguments are nearly always constants, and are translated now. One that is not is translated
//! by the same formula at run time.

use spiracle_grammar::{Extension, MemorySemantics, Op, OpenClOp, Scope, Version};
use spiracle_llvm::Type;

use super::demangle::Kind;
use super::{Argument, Call};
use crate::lower::{Lowerer, SHARED_MEMORY, Typed};

/// The bits of memory semantics that give the order.
pub(super) const ORDER_BITS: u32 = MemorySemantics::Acquire.0
    | MemorySemantics::Release.0
    | MemorySemantics::AcquireRelease.0
    | MemorySemantics::SequentiallyConsistent.0;

/// One of OpenCL's `memory_order`s.
#[derive(Clone, Copy)]
pub(super) struct Order(u32);

impl Order {
    pub const RELAXED: Self = Self(0);
    const ACQUIRE: Self = Self(2);
    const RELEASE: Self = Self(3);
    const ACQUIRE_RELEASE: Self = Self(4);
    pub const SEQUENTIAL: Self = Self(5);
}

/// SPIR-V's scope for each of OpenCL's, four bits each: work-item, work-group, device, all devices, sub-group.
const SCOPES: u32 = Scope::Invocation.0
    | Scope::Workgroup.0 << 4
    | Scope::Device.0 << 8
    | Scope::CrossDevice.0 << 12
    | Scope::Subgroup.0 << 16;

impl Lowerer {
    fn compute(&mut self, op: Op, a: Argument, b: Argument) -> Argument {
        let (Some(x), Some(y)) = (self.known(a), self.known(b)) else {
            let inputs = [a, b].map(|operand| self.evaluate(operand).id);
            return Argument::Computed(self.op(op, Type::I32, &inputs));
        };
        Argument::Number(match op {
            Op::ShiftLeftLogical => x.unbounded_shl(y),
            Op::ShiftRightLogical => x.unbounded_shr(y),
            Op::BitwiseAnd => x & y,
            _ => x | y,
        })
    }

    /// The argument at `at` as a scope, or else `default`.
    fn scope(&mut self, call: &Call, at: usize, default: Scope) -> Argument {
        let Some(scope) = call.sources().nth(at) else { return Argument::Number(default.0) };
        let position = self.compute(Op::ShiftLeftLogical, scope, Argument::Number(2));
        let shifted = self.compute(Op::ShiftRightLogical, Argument::Number(SCOPES), position);
        self.compute(Op::BitwiseAnd, shifted, Argument::Number(15))
    }

    /// The bit of the memory semantics for the order at `at`, or else for `default`.
    fn order(&mut self, call: &Call, at: usize, default: Order) -> Argument {
        let order = call.sources().nth(at).unwrap_or(Argument::Number(default.0));
        let doubled = self.compute(Op::ShiftLeftLogical, Argument::Number(1), order);
        let bit = self.compute(Op::ShiftRightLogical, doubled, Argument::Number(1));
        self.compute(Op::BitwiseAnd, bit, Argument::Number(!1))
    }

    fn atomic_semantics(&mut self, call: &Call, at: usize, default: Order) -> Argument {
        let order = self.order(call, at, default);
        match self.known(order) {
            Some(0) => order,
            _ => self.compute(Op::BitwiseOr, order, Argument::Number(SHARED_MEMORY)),
        }
    }

    /// The semantics of an order and the first argument's `CLK_*_MEM_FENCE` flags: local, global, image.
    fn fence_semantics(&mut self, call: &Call, order: Argument) -> Argument {
        [(0b011, 8), (0b100, 9)].into_iter().fold(order, |semantics, (mask, shift)| {
            let flags =
                self.compute(Op::BitwiseAnd, Argument::Source(call.arguments[0]), Argument::Number(mask));
            let classes = self.compute(Op::ShiftLeftLogical, flags, Argument::Number(shift));
            self.compute(Op::BitwiseOr, semantics, classes)
        })
    }

    pub(super) fn barrier(&mut self, op: Op, execution: Scope, call: &Call) -> Typed {
        let order = match op {
            Op::ControlBarrierArriveINTEL => MemorySemantics::Release,
            Op::ControlBarrierWaitINTEL => MemorySemantics::Acquire,
            _ => MemorySemantics::SequentiallyConsistent,
        };
        let arguments = [
            Argument::Number(execution.0),
            self.scope(call, 1, execution),
            self.fence_semantics(call, Argument::Number(order.0)),
        ];
        self.write(op, Type::VOID, arguments)
    }

    /// Gives a barrier or a fence the one memory scope and order that OpenCL 1.2 has for it.
    pub(super) fn restrict_barrier(&mut self, op: Op, arguments: &mut [Argument]) {
        if let (Op::ControlBarrier | Op::MemoryBarrier, [.., scope, semantics]) = (op, arguments) {
            let classes = self.compute(Op::BitwiseAnd, *semantics, Argument::Number(!ORDER_BITS));
            *scope = Argument::Number(Scope::Workgroup.0);
            *semantics = self.compute(
                Op::BitwiseOr,
                classes,
                Argument::Number(MemorySemantics::SequentiallyConsistent.0),
            );
        }
    }

    pub(super) fn memory_fence(&mut self, call: &Call) -> Typed {
        let default = match self.callee_name(call) {
            "read_mem_fence" => Order::ACQUIRE,
            "write_mem_fence" => Order::RELEASE,
            _ => Order::ACQUIRE_RELEASE,
        };
        let order = self.order(call, 1, default);
        let arguments = [self.scope(call, 2, Scope::Workgroup), self.fence_semantics(call, order)];
        self.write(Op::MemoryBarrier, Type::VOID, arguments)
    }

    /// The address and `values` values, then perhaps an order and a scope.
    pub(super) fn atomic(&mut self, mut op: Op, values: usize, default: Order, call: &Call) -> Typed {
        let (scope, semantics) =
            (self.scope(call, values + 2, Scope::Device), self.atomic_semantics(call, values + 1, default));
        let mut arguments = vec![Argument::Source(call.arguments[0]), scope, semantics];
        arguments.extend((op == Op::AtomicCompareExchange).then_some(semantics));
        // SPIR-V takes the new value before the expected one.
        arguments.extend(call.arguments[1..=values].iter().rev().copied().map(Argument::Source));
        if op == Op::AtomicISub && self.kind(call, 0) == Kind::Float {
            let negated = self.write(Op::FNegate, call.result, [arguments[3]]);
            (op, arguments[3]) = (Op::AtomicFAddEXT, Argument::Computed(negated));
        }
        let extension = match op {
            Op::AtomicFAddEXT => Extension::SPV_EXT_shader_atomic_float_add,
            Op::AtomicFMinEXT | Op::AtomicFMaxEXT => Extension::SPV_EXT_shader_atomic_float_min_max,
            _ => return self.write(op, call.result, arguments),
        };
        if self.program.target.allows(extension) || !matches!(call.result, Type::FLOAT | Type::DOUBLE) {
            return self.write(op, call.result, arguments);
        }
        self.retry_float_atomic(op, call.result, [arguments[0], scope, semantics, arguments[3]])
    }

    /// Computes the new value from the one in memory, until no one else got in between.
    fn retry_float_atomic(
        &mut self,
        op: Op,
        ty: Type,
        [address, scope, semantics, operand]: [Argument; 4],
    ) -> Typed {
        let (int, relaxed) = (if ty == Type::FLOAT { Type::I32 } else { Type::I64 }, Argument::Number(0));
        let [turn, done] = [(); 2].map(|()| self.builder.fresh_id());
        self.statement(Op::Branch, &[turn]);
        self.start_block(turn);
        let expected = self.write(Op::AtomicLoad, int, [address, scope, relaxed]);
        let previous = self.op(Op::Bitcast, ty, &[expected.id]);
        let inputs = [previous.id, self.evaluate(operand).id];
        let new = match op {
            Op::AtomicFAddEXT => self.op(Op::FAdd, ty, &inputs),
            Op::AtomicFMinEXT => self.extended(OpenClOp::fmin, ty, &inputs),
            _ => self.extended(OpenClOp::fmax, ty, &inputs),
        };
        let values = [self.op(Op::Bitcast, int, &[new.id]), expected].map(Argument::Computed);
        let seen = self.write(
            Op::AtomicCompareExchange,
            int,
            [address, scope, semantics, relaxed].into_iter().chain(values),
        );
        let succeeded = self.op(Op::IEqual, Type::I1, &[seen.id, expected.id]);
        self.statement(Op::BranchConditional, &[succeeded.id, done, turn]);
        self.start_block(done);
        previous
    }

    /// The weak form is gone from SPIR-V 1.4, and always did the same as the strong one.
    pub(super) fn weak_compare_exchange(&self) -> Op {
        if self.program.target.max_version < Version::V1_4 {
            Op::AtomicCompareExchangeWeak
        } else {
            Op::AtomicCompareExchange
        }
    }

    /// C11's `atomic_compare_exchange_*(object, expected, desired)` leaves what it saw in `*expected` if it
    /// fails. After a success that memory may be another work-item's, so it is not written.
    pub(super) fn compare_and_update(&mut self, call: &Call) -> Typed {
        let desired = self.value(call.arguments[2]);
        let bits = self.program.lane_bits(desired.ty);
        let ty = self.types().int(bits);
        let (desired, slot) = (Typed { id: self.coerce(desired, ty), ty }, self.value(call.arguments[1]));
        let slot = self.pointing_to(slot, ty);
        let expected = self.op(Op::Load, ty, &[slot.id]);
        let arguments = [
            Argument::Source(call.arguments[0]),
            self.scope(call, 5, Scope::Device),
            self.atomic_semantics(call, 3, Order::SEQUENTIAL),
            self.atomic_semantics(call, 4, Order::SEQUENTIAL),
            Argument::Computed(desired),
            Argument::Computed(expected),
        ];
        let op = if self.callee_name(call).contains("weak") {
            self.weak_compare_exchange()
        } else {
            Op::AtomicCompareExchange
        };
        let seen = self.write(op, ty, arguments);
        let succeeded = self.op(Op::IEqual, Type::I1, &[seen.id, expected.id]);
        let [failure, done] = [(); 2].map(|()| self.builder.fresh_id());
        self.statement(Op::BranchConditional, &[succeeded.id, done, failure]);
        self.start_block(failure);
        self.statement(Op::Store, &[slot.id, seen.id]);
        self.statement(Op::Branch, &[done]);
        self.start_block(done);
        self.resize(succeeded, call.result, false)
    }
}
