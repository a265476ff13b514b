//! Memory scopes and orders, and what OpenCL 1.2 allows of them.
//!
//! There a fence is sequentially consistent within a work-group, and an atomic is relaxed within the device.
//! An atomic that asks for an order gets a fence on each side, which is all that the environment has.

use spiracle_grammar::{MemorySemantics, Op, Scope};
use spiracle_llvm::{Atomic, Ordering, SyncScope, Type};

use super::{Lowerer, Typed};

/// All the memory that work-items can share, to which an order applies.
pub(crate) const SHARED_MEMORY: u32 =
    MemorySemantics::WorkgroupMemory.0 | MemorySemantics::CrossWorkgroupMemory.0;

impl Lowerer {
    /// The ids of the scope and of the memory semantics.
    pub(super) fn synchronization(&mut self, Atomic { ordering, scope }: Atomic) -> [u32; 2] {
        let scope = match scope {
            SyncScope::SingleThread => Scope::Invocation,
            SyncScope::Subgroup => Scope::Subgroup,
            SyncScope::Workgroup => Scope::Workgroup,
            SyncScope::Device => Scope::Device,
            SyncScope::System => Scope::CrossDevice,
        };
        let semantics = match ordering {
            Ordering::Unordered | Ordering::Monotonic => 0,
            Ordering::Acquire => MemorySemantics::Acquire.0 | SHARED_MEMORY,
            Ordering::Release => MemorySemantics::Release.0 | SHARED_MEMORY,
            Ordering::AcquireRelease => MemorySemantics::AcquireRelease.0 | SHARED_MEMORY,
            Ordering::Sequential => MemorySemantics::SequentiallyConsistent.0 | SHARED_MEMORY,
        };
        [scope.0, semantics].map(|number| self.number(Type::I32, number.into()).0)
    }

    pub(super) fn fence(&mut self, atomic: Atomic) -> Typed {
        let in_opencl_1_2 = Atomic { ordering: Ordering::Sequential, scope: SyncScope::Workgroup };
        let inputs = self.synchronization(if self.program.is_opencl_1_2() { in_opencl_1_2 } else { atomic });
        self.statement(Op::MemoryBarrier, &inputs)
    }

    /// Writes an atomic instruction. Its `inputs` start with the pointer, the scope and the semantics.
    pub fn atomic_op(&mut self, op: Op, ty: Type, inputs: &mut [u32], is_ordered: bool) -> Typed {
        let is_restricted = self.program.is_opencl_1_2();
        let relaxed = Atomic { ordering: Ordering::Monotonic, scope: SyncScope::Device };
        if is_restricted {
            let [scope, semantics] = self.synchronization(relaxed);
            let orders =
                if matches!(op, Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak) { 2 } else { 1 };
            inputs[1] = scope;
            inputs[2..2 + orders].fill(semantics);
        }
        let fence = |lowerer: &mut Self| {
            if is_restricted && is_ordered {
                lowerer.fence(relaxed);
            }
        };
        fence(self);
        let has_result = !matches!(op, Op::AtomicStore | Op::AtomicFlagClear);
        let result = if has_result { self.op(op, ty, inputs) } else { self.statement(op, inputs) };
        fence(self);
        result
    }

    /// An atomic instruction on `address` that has one order, and then `values`.
    pub(super) fn ordered_op(
        &mut self,
        op: Op,
        ty: Type,
        address: Typed,
        atomic: Atomic,
        values: &[u32],
    ) -> Typed {
        let mut inputs = [&[address.id.0], &self.synchronization(atomic)[..], values].concat();
        self.atomic_op(op, ty, &mut inputs, is_ordered(atomic.ordering))
    }
}

pub(crate) fn is_ordered(ordering: Ordering) -> bool {
    !matches!(ordering, Ordering::Unordered | Ordering::Monotonic)
}
