//! The intrinsics of NVPTX and AMDGPU that OpenCL has the like of: thread ids, barriers and fences.
//!
//! Those by which a warp or a wavefront acts together are left out. They count on a size that a sub-group
//! need not have.

use spiracle_grammar::{BuiltIn, GroupOperation, MemorySemantics, Op, Scope};
use spiracle_llvm::Type;

use super::Input::{self, At, Number};
use super::Lowering::{Custom, Dimension, Instruction, Variable};
use super::table::Row;
use super::{Argument, Call};
use crate::lower::{Lowerer, Typed};

const WORKGROUP: Input = Number(Scope::Workgroup.0);
const WARP_SIZE: u32 = 32;
const ALL_MEMORY: u32 = MemorySemantics::SequentiallyConsistent.0
    | MemorySemantics::WorkgroupMemory.0
    | MemorySemantics::CrossWorkgroupMemory.0;

pub(super) fn find(name: &str) -> Option<Row> {
    if let Some(name) = name.strip_prefix("llvm.nvvm.") {
        nvptx(name)
    } else if let Some(name) = name.strip_prefix("llvm.amdgcn.") {
        amdgpu(name)
    } else {
        rocm(name.strip_prefix("__ockl_get_")?)
    }
}

/// A name that ends in `.x`, `.y` or `.z`.
fn dimension(name: &str) -> Option<Row> {
    let (register, axis) = name.rsplit_once('.')?;
    let builtin = match register {
        "read.ptx.sreg.tid" | "workitem.id" => BuiltIn::LocalInvocationId,
        "read.ptx.sreg.ctaid" | "workgroup.id" => BuiltIn::WorkgroupId,
        "read.ptx.sreg.ntid" => BuiltIn::WorkgroupSize,
        "read.ptx.sreg.nctaid" => BuiltIn::NumWorkgroups,
        _ => return None,
    };
    let axis = ["x", "y", "z"].iter().position(|&it| it == axis)?;
    Some(Row::untyped(0..=0, Dimension(builtin, axis as u8)))
}

fn nvptx(name: &str) -> Option<Row> {
    let barrier = Instruction(Op::ControlBarrier, &[WORKGROUP, WORKGROUP, Number(ALL_MEMORY)]);
    // The first argument of the newer forms picks one of several barriers, which all threads meet alike.
    let (arity, lowering) = match name {
        "barrier0" => (0, barrier),
        "barrier.n"
        | "bar.sync"
        | "barrier.sync"
        | "barrier.cta.sync.all"
        | "barrier.cta.sync.aligned.all" => (1, barrier),
        "barrier0.and" | "barrier0.or" | "barrier0.popc" => (1, Custom(Lowerer::barrier_with_vote)),
        "barrier.cta.red.and.all"
        | "barrier.cta.red.and.aligned.all"
        | "barrier.cta.red.or.all"
        | "barrier.cta.red.or.aligned.all"
        | "barrier.cta.red.popc.all"
        | "barrier.cta.red.popc.aligned.all" => (2, Custom(Lowerer::barrier_with_vote)),
        "read.ptx.sreg.warpsize" => (0, Custom(|l, _| l.evaluate(Argument::Number(WARP_SIZE)))),
        "read.ptx.sreg.laneid" => (0, Custom(Lowerer::lane_in_warp)),
        _ if name.starts_with("ldg.global.") || name.starts_with("ldu.global.") => {
            (2, Instruction(Op::Load, &[At(0)]))
        }
        "membar.cta" => (0, Instruction(Op::MemoryBarrier, &[WORKGROUP, Number(ALL_MEMORY)])),
        "membar.gl" => (0, Instruction(Op::MemoryBarrier, &[Number(Scope::Device.0), Number(ALL_MEMORY)])),
        "membar.sys" => {
            (0, Instruction(Op::MemoryBarrier, &[Number(Scope::CrossDevice.0), Number(ALL_MEMORY)]))
        }
        _ => return dimension(name),
    };
    Some(Row::untyped(arity..=arity, lowering))
}

fn amdgpu(name: &str) -> Option<Row> {
    let lowering = match name {
        // The fences around it order memory, but OpenCL 1.2 has no barrier without an order.
        "s.barrier" => Instruction(Op::ControlBarrier, &[WORKGROUP, WORKGROUP, Number(ALL_MEMORY)]),
        "dispatch.ptr" => Custom(|l, _| l.launch_record(64, &DISPATCH_PACKET)),
        "implicitarg.ptr" => Custom(|l, _| l.launch_record(256, &IMPLICIT_ARGUMENTS)),
        _ => return dimension(name),
    };
    Some(Row::untyped(0..=0, lowering))
}

/// The functions of ROCm's library that HIP's `threadIdx` and the like call.
fn rocm(name: &str) -> Option<Row> {
    let lowering = match name {
        "local_id" => Variable(BuiltIn::LocalInvocationId, 0),
        "group_id" => Variable(BuiltIn::WorkgroupId, 0),
        "global_id" => Variable(BuiltIn::GlobalInvocationId, 0),
        "local_size" => Variable(BuiltIn::WorkgroupSize, 1),
        "global_size" => Variable(BuiltIn::GlobalSize, 1),
        "num_groups" => Variable(BuiltIn::NumWorkgroups, 1),
        _ => return None,
    };
    Some(Row::untyped(1..=1, lowering))
}

/// A built-in variable, the type that a record gives each of its dimensions, and the offset of the first.
type Field = (BuiltIn, Type, u32);

/// AMDGPU reads the sizes of a launch from memory: from HSA's dispatch packet, or, since version 5 of its
/// code objects, from hidden arguments.
const DISPATCH_PACKET: [Field; 3] = [
    (BuiltIn::WorkDim, Type::I16, 2),
    (BuiltIn::WorkgroupSize, Type::I16, 4),
    (BuiltIn::GlobalSize, Type::I32, 12),
];
const IMPLICIT_ARGUMENTS: [Field; 4] = [
    (BuiltIn::NumWorkgroups, Type::I32, 0),
    (BuiltIn::WorkgroupSize, Type::I16, 12),
    (BuiltIn::GlobalOffset, Type::I64, 40),
    (BuiltIn::WorkDim, Type::I16, 64),
];

impl Lowerer {
    /// A variable of `bytes` bytes that has `fields`, and zeros elsewhere.
    fn launch_record(&mut self, bytes: u64, fields: &[Field]) -> Typed {
        let ty = self.types().array(Type::I64, bytes / 8);
        let (record, zeros) = (self.local_variable(ty), self.null(ty));
        self.statement(Op::Store, &[record.id, zeros]);
        let sizes = self.program.module.types.vector(self.program.target.size_type(), 3);
        for &(builtin, ty, offset) in fields {
            let all = self.read_builtin(builtin, if builtin == BuiltIn::WorkDim { Type::I32 } else { sizes });
            let first = offset * 8 / self.program.lane_bits(ty);
            for axis in 0..self.types().lanes(all.ty).unwrap_or(1) {
                let value = self.extract(all, axis);
                let (value, address) =
                    (self.resize(value, ty, false), self.element_at(record, ty, first + axis));
                self.statement(Op::Store, &[address.id, value.id]);
            }
        }
        record
    }

    /// A warp is a run of threads, in the order of their linear ids.
    fn lane_in_warp(&mut self, call: &Call) -> Typed {
        let thread = self.work_item(BuiltIn::LocalInvocationIndex, 0, None, call);
        self.write(Op::UMod, call.result, [Argument::Computed(thread), Argument::Number(WARP_SIZE)])
    }

    /// A barrier that also says whether the last argument holds in all threads, in any, or in how many.
    fn barrier_with_vote(&mut self, call: &Call) -> Typed {
        let scope = Argument::Number(Scope::Workgroup.0);
        self.write(Op::ControlBarrier, Type::VOID, [scope, scope, Argument::Number(ALL_MEMORY)]);
        let predicate = self.value(call.arguments[call.arguments.len() - 1]);
        let holds = self.truth(predicate);
        let name = self.callee_name(call);
        if name.contains(".popc") {
            let (reduce, one) =
                (Argument::Number(GroupOperation::Reduce.0), self.either(holds, call.result, 1));
            return self.write(Op::GroupIAdd, call.result, [scope, reduce, Argument::Computed(one)]);
        }
        let op = if name.contains(".and") { Op::GroupAll } else { Op::GroupAny };
        self.write(op, call.result, [scope, Argument::Computed(holds)])
    }
}
