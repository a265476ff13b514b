//! The ops of `gpu` on an invocation's coordinates and on its workgroup.

use spiracle_grammar::{BuiltIn, DebugPrintfOp, Decoration, ExtInstSet, MemorySemantics, Scope};
use spiracle_kernels::arith::FastMath;
use spiracle_kernels::gpu::{Dimension, reduction_kind};
use spiracle_ssa::{Attached, Global, Instruction};

use super::Rule::{self, Whole};
use crate::kernel::BlockSize;
use crate::memory::{Element, Space};
use crate::prelude::*;

/// The most invocations that an OpenCL workgroup of open size is taken to have, unless the target has a limit.
const LARGEST_WORKGROUP: i64 = 1024;

pub fn rule(name: &str) -> Option<Rule> {
    Some(Whole(match name {
        "thread_id" => |l| Ok(vec![l.coordinate(BuiltIn::LocalInvocationId, dimension(l))]),
        "block_id" => |l| Ok(vec![l.coordinate(BuiltIn::WorkgroupId, dimension(l))]),
        "global_id" => |l| Ok(vec![l.coordinate(BuiltIn::GlobalInvocationId, dimension(l))]),
        "grid_dim" => |l| Ok(vec![l.coordinate(BuiltIn::NumWorkgroups, dimension(l))]),
        "block_dim" => |l| Ok(vec![l.block_extent(dimension(l))]),
        "lane_id" => |l| subgroup_fact(l, BuiltIn::SubgroupLocalInvocationId),
        "subgroup_id" => |l| subgroup_fact(l, BuiltIn::SubgroupId),
        "num_subgroups" => |l| subgroup_fact(l, BuiltIn::NumSubgroups),
        "subgroup_size" => |l| subgroup_fact(l, BuiltIn::SubgroupSize),
        "barrier" => |l| {
            l.buffers.has_barriers = true;
            barrier(l.emit, Scope::Workgroup);
            Ok(Vec::new())
        },
        "all_reduce" => all_reduce,
        "dynamic_shared_memory" => shared_memory,
        "printf" => print,
        _ => return None,
    }))
}

fn dimension(l: &Lowering<'_>) -> usize {
    l.keyword::<Dimension>("dimension") as usize
}

fn subgroup_fact(l: &mut Lowering<'_>, which: BuiltIn) -> Checked<Lanes> {
    Ok(vec![l.emit.to_index(l.built_in(which, l.emit.word_type), 32, false)])
}

impl Lowering<'_> {
    pub fn built_in(&mut self, which: BuiltIn, ty: Type) -> Value {
        let emit = self.emit;
        let variable = *self.leftovers.built_ins.entry(which).or_insert_with(|| {
            emit.globals(|globals| {
                let decorations = globals.decorations(&[(Decoration::BuiltIn, &[which.0])]);
                let attached =
                    Attached { decorations, origin: emit.place.get().origin, ..Attached::default() };
                globals.variable(StorageClass::Input, ty, attached)
            })
        });
        // An input never changes, so its load is a computation like any other.
        emit.compute(Opcode::Load, ty, &[variable.into()])
    }

    fn coordinate(&mut self, which: BuiltIn, dim: usize) -> Value {
        let emit = self.emit;
        let width = if emit.target.is_opencl { emit.target.index_width() } else { 32 };
        let ty = emit.int_type(width);
        let all = self.built_in(which, emit.globals(|globals| globals.vector_type(ty, 3)));
        emit.to_index(emit.build(|builder| builder.extract(ty, all, dim as u32)), width, false)
    }

    fn block_extent(&mut self, dim: usize) -> Value {
        match self.block_size {
            BlockSize::Fixed(size) => self.emit.index(size[dim].into()),
            BlockSize::Specialized(size) => self.emit.to_index(size[dim].into(), 32, false),
            BlockSize::Queried => self.coordinate(BuiltIn::WorkgroupSize, dim),
        }
    }

    /// A constant word that bounds the invocations of a workgroup.
    fn most_invocations(&self) -> Checked<Global> {
        let emit = self.emit;
        let most = match self.block_size {
            BlockSize::Fixed(size) => size.map(i64::from).into_iter().fold(1, i64::saturating_mul),
            BlockSize::Queried => emit.target.limits.invocations.unwrap_or(LARGEST_WORKGROUP),
            BlockSize::Specialized([x, y, z]) => {
                let times = |left: Global, right: Global| {
                    let operands = [Operand::literal(Opcode::IMul), left.into(), right.into()];
                    let product = Instruction::new(Opcode::SpecConstantOp, Some(emit.word_type), &operands);
                    emit.globals(|globals| globals.intern(product))
                };
                return Ok(times(times(x, y), z));
            }
        };
        let Ok(most @ 1..) = u32::try_from(most) else {
            return self.refuse(format_args!("cannot be lowered for a workgroup of {most} invocations"));
        };
        Ok(emit.globals(|globals| globals.word_constant(most)))
    }
}

/// It orders the accesses to buffers too, as MLIR defines it.
pub fn barrier(emit: &Emitter, scope: Scope) {
    use MemorySemantics as Semantics;
    let shader = Semantics::AcquireRelease.0 | Semantics::UniformMemory.0;
    let semantics = match (emit.target.is_opencl, emit.target.has_vulkan_memory_model) {
        (true, _) => Semantics::SequentiallyConsistent.0 | Semantics::CrossWorkgroupMemory.0,
        (_, true) => shader | Semantics::MakeAvailable.0 | Semantics::MakeVisible.0,
        _ => shader,
    };
    let words = [scope.0, scope.0, semantics | Semantics::WorkgroupMemory.0];
    emit.effect(Opcode::ControlBarrier, &words.map(|word| emit.word(word).into()));
}

/// A tree in workgroup memory, which needs no subgroup operations and keeps the order of the operands.
fn all_reduce(l: &mut Lowering<'_>) -> Checked<Lanes> {
    let ir = l.ir;
    let emit = l.emit;
    let number = l.result_number()?;
    let mut own = emit.index(0);
    let mut count = emit.index(1);
    for dim in (0..3).rev() {
        let extent = l.block_extent(dim);
        own = emit.add(emit.mul(own, extent), l.coordinate(BuiltIn::LocalInvocationId, dim));
        count = emit.mul(count, extent);
    }
    let slots = l.scratch(number, l.most_invocations()?);
    let slot = Element::scalar(number);
    l.store_element(slots, slot, own, &l.operand(0))?;
    emit.repeat(&[emit.index(1)], |distance, exit| -> Checked<Lanes> {
        barrier(emit, Scope::Workgroup);
        exit.unless(emit.is_below(distance[0], count));
        let other = emit.add(own, distance[0]);
        let next = emit.shift_left(distance[0], 1);
        let leads = emit.equals(emit.whole(IntOp::And, own, emit.add(next, emit.index(-1))), 0);
        emit.guarded(emit.both(leads, emit.is_below(other, count)), &[], || {
            let pair = [l.load_element(slots, slot, own)?, l.load_element(slots, slot, other)?].concat();
            let combined = match reduction_kind(ir, l.op) {
                Some(kind) => vec![emit.combine(kind, number, FastMath::default(), pair[0], pair[1])],
                None => l.region(ir.regions(l.op)[0], &pair)?,
            };
            l.store_element(slots, slot, own, &combined)
        })?;
        Ok(vec![next])
    })?;
    let result = l.load_element(slots, slot, emit.index(0))?;
    // In a loop, the next turn stores to the same slots.
    barrier(emit, Scope::Workgroup);
    Ok(result)
}

fn shared_memory(l: &mut Lowering<'_>) -> Checked<Lanes> {
    let ty = l.ir.result_type(l.op);
    let (Some(bytes), Some(([DYNAMIC], ir::Type::I8))) = (l.launch.shared_bytes, l.ir.as_shaped(ty)) else {
        return l
            .refuse("needs launches whose `dynamic_shared_memory_size` is a constant, and a 'memref<?xi8>'");
    };
    let lanes = match l.buffers.dynamic_shared.take() {
        Some(lanes) => lanes,
        None => l.allocate(ty, Space::Workgroup, &[l.emit.index(bytes)])?,
    };
    Ok(l.buffers.dynamic_shared.insert(lanes).clone())
}

/// Narrow arguments are promoted, as in C.
fn print(l: &mut Lowering<'_>) -> Checked<Lanes> {
    let (ir, emit) = (l.ir, l.emit);
    let text = ir.attr(l.op, "format").and_then(|format| ir.as_bytes(format)).unwrap_or_default();
    let text = text.split(|&byte| byte == 0).next().unwrap_or_default();
    let mut arguments = vec![if emit.target.is_opencl {
        constant_text(emit, text)
    } else {
        emit.globals(|globals| globals.string(text)).into()
    }];
    for index in 0..ir.operands(l.op).len() {
        arguments.push(match l.operand_number(index)? {
            Number::Int(width) => emit.filled(l.scalar(index), width, width > 1),
            Number::Float(kind) => emit.widened(kind, l.scalar(index)),
        });
    }
    emit.build(|builder| match emit.target.is_opencl {
        true => builder.extended(ExtInstSet::OpenCl, OpenClOp::printf, emit.word_type, &arguments),
        false => {
            let void = builder.globals.void_type();
            builder.extended(ExtInstSet::DebugPrintf, DebugPrintfOp::DebugPrintf, void, &arguments)
        }
    });
    Ok(Vec::new())
}

/// A pointer to the first byte of a C string.
fn constant_text(emit: &Emitter, text: &[u8]) -> Value {
    let class = StorageClass::UniformConstant;
    let byte = emit.int_type(8);
    let bytes: Vec<Operand> =
        text.iter().chain(&[0]).map(|&one| emit.bits(byte, one.into()).into()).collect();
    let (variable, pointer) = emit.globals(|globals| {
        let array = globals.array_type(byte, Some(bytes.len() as u32), None);
        let contents = globals.intern(Instruction::new(Opcode::ConstantComposite, Some(array), &bytes));
        let ty = globals.pointer_type(class, array);
        let variable = globals.add(Instruction::new(
            Opcode::Variable,
            Some(ty),
            &[Operand::literal(class), contents.into()],
        ));
        (variable, globals.pointer_type(class, byte))
    });
    emit.compute(Opcode::AccessChain, pointer, &[variable.into(), emit.word(0u32)])
}
