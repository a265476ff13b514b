//! Atomics, barriers and fences, whose scopes and orders OpenCL numbers otherwise than SPIR-V does.
//!
//! Those arguments are nearly always constants, and are translated now. One that is not is translated
//! by the same formula at run time.

use spiracle_grammar::{MemorySemantics, Op, Scope, Version};
use spiracle_llvm::Type;

use super::demangle::Kind;
use super::{Argument, Call};
use crate::lower::{Lowerer, Typed, memory_semantics};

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
        self.known(order).map_or(order, |order| Argument::Number(memory_semantics(MemorySemantics(order)).0))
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
        self.write(op, call.result, arguments)
    }

    /// The weak form is gone from SPIR-V 1.4, and always did the same as the strong one.
    pub(super) fn weak_compare_exchange(&self) -> Op {
        if self.program.target.max_version < Version::V1_4 {
            Op::AtomicCompareExchangeWeak
        } else {
            Op::AtomicCompareExchange
        }
    }

    /// C11's `atomic_compare_exchange_*(object, expected, desired)` leaves what it saw in `*expected`.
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
        self.statement(Op::Store, &[slot.id, seen.id]);
        self.write(Op::IEqual, call.result, [seen, expected].map(Argument::Computed))
    }
}
