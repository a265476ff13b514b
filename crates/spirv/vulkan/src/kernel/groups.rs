//! What the invocations of a sub-group or a work-group do together.
//!
//! Vulkan has instructions only for sub-groups. A work-group goes through local memory.

use spiracle_grammar::{BuiltIn, GlslOp, GroupOperation, MemorySemantics, Op, Scope, StorageClass};
use spiracle_ssa::evaluate::Format;
use spiracle_ssa::{Attached, Operand, Value};

use super::work_items::{Launch, input};
use crate::descriptors::{distinct, shared_variable};
use crate::memory::{element, specialized};
use crate::rewrite::{Change, Old, Result};
use crate::synchronization::barrier;
use crate::term::{Term, WORD, repeat};

struct Collective {
    op: Op,
    in_subgroup: Op,
    combine: for<'c> fn(Term<'c>, Term<'c>) -> Term<'c>,
    identity: for<'c> fn(Term<'c>) -> Term<'c>,
}

macro_rules! collectives {
    ($($op:ident => $in_subgroup:ident, $combine:expr, $identity:expr;)*) => {
        &[$(Collective { op: Op::$op, in_subgroup: Op::$in_subgroup, combine: $combine, identity: $identity }),*]
    };
}

const COLLECTIVES: &[Collective] = collectives! {
    GroupAll => GroupNonUniformAll, |a, b| a & b, |x| x.constant(1);
    GroupAny => GroupNonUniformAny, |a, b| a | b, |x| x.constant(0);
    GroupIAdd => GroupNonUniformIAdd, |a, b| a + b, |x| x.constant(0);
    GroupFAdd => GroupNonUniformFAdd, |a, b| a + b, |x| x.constant(0);
    GroupFMin => GroupNonUniformFMin, |a, b| a.min(b), |x| x.constant(f64::INFINITY);
    GroupFMax => GroupNonUniformFMax, |a, b| a.max(b), |x| x.constant(f64::NEG_INFINITY);
    GroupSMin => GroupNonUniformSMin, |a, b| a.min(b), |x| x.constant(x.sign_bit() - 1);
    GroupSMax => GroupNonUniformSMax, |a, b| a.max(b), |x| x.constant(x.sign_bit());
    GroupUMin => GroupNonUniformUMin, |a, b| a.min_unsigned(b), |x| x.constant(-1);
    GroupUMax => GroupNonUniformUMax, |a, b| a.glsl(GlslOp::UMax, &[b]), |x| x.constant(0);
    GroupIMulKHR => GroupNonUniformIMul, |a, b| a * b, |x| x.constant(1);
    GroupFMulKHR => GroupNonUniformFMul, |a, b| a * b, |x| x.constant(1);
    GroupBitwiseAndKHR => GroupNonUniformBitwiseAnd, |a, b| a & b, |x| x.constant(-1);
    GroupBitwiseOrKHR => GroupNonUniformBitwiseOr, |a, b| a | b, |x| x.constant(0);
    GroupBitwiseXorKHR => GroupNonUniformBitwiseXor, |a, b| a ^ b, |x| x.constant(0);
    GroupLogicalAndKHR => GroupNonUniformLogicalAnd, |a, b| a & b, |x| x.constant(1);
    GroupLogicalOrKHR => GroupNonUniformLogicalOr, |a, b| a | b, |x| x.constant(0);
    GroupLogicalXorKHR => GroupNonUniformLogicalXor, |a, b| a ^ b, |x| x.constant(0);
};

const ALL_MEMORY: u32 = MemorySemantics::WorkgroupMemory.0 | MemorySemantics::UniformMemory.0;

pub(super) fn expand(old: &Old<'_>, launch: &Launch) -> Result<Change> {
    let is_subgroup = old.constant(0) == Some(Scope::Subgroup.0.into());
    let subgroup = Operand::from(Term::scalar(old.code, WORD, Scope::Subgroup.0.into()).value);
    let in_subgroup = |op| Ok(old.again(op, &[&[subgroup], &old.operands[..]].concat()).into());
    match (old.op, COLLECTIVES.iter().find(|row| row.op == old.op)) {
        (_, Some(row)) if is_subgroup => Ok(old.again(row.in_subgroup, &old.operands).into()),
        (_, Some(row)) => {
            let own = old.term(old.operands.len() - 1)?;
            let index = input(old.code, BuiltIn::LocalInvocationIndex, 1);
            let count = match old.literal(1) {
                Some(GroupOperation::InclusiveScan) => index + 1,
                Some(GroupOperation::ExclusiveScan) => index,
                _ => launch.total(old.code),
            };
            let of_invocation = share(own, launch);
            let [result] = repeat(count, [(row.identity)(own)], |turn, [sum]| {
                [(row.combine)(sum, of_invocation(count - turn))]
            });
            Ok(result.into())
        }
        (Op::GroupBroadcast, _) if is_subgroup => {
            let index = old.term(2)?.convert_unsigned(WORD);
            Ok(old
                .again(Op::GroupNonUniformBroadcast, &[subgroup, old.operands[1], index.value.into()])
                .into())
        }
        (Op::GroupBroadcast, _) => Ok(share(old.term(1)?, launch)(launch.linear(old.term(2)?)).into()),
        (Op::GroupAsyncCopy, _) => copy(old, launch),
        (Op::GroupWaitEvents, _) => {
            barrier(old.code, ALL_MEMORY);
            Ok(Change::Remove)
        }
        (Op::SubgroupShuffleINTEL, _) => in_subgroup(Op::GroupNonUniformShuffle),
        (Op::SubgroupShuffleXorINTEL, _) => in_subgroup(Op::GroupNonUniformShuffleXor),
        (Op::GroupNonUniformRotateKHR, _) => Ok(Change::Keep),
        (op, _) => Err(format!("Vulkan has nothing like {op}")),
    }
}

/// Puts each invocation's value in local memory, and returns how to read that of any.
fn share<'c>(own: Term<'c>, launch: &Launch) -> impl Fn(Term<'c>) -> Term<'c> {
    let code = own.code;
    let stored = if own.format == Format::Bool { own.convert(WORD) } else { own };
    let slots = {
        let globals = &mut *code.borrow_mut().globals;
        let count = launch.size[1..]
            .iter()
            .fold(launch.size[0], |count, &size| specialized(globals, Op::IMul, count, size));
        let array = globals.intern_type(Op::TypeArray, &[stored.ty.into(), count.into()]);
        // All collectives of one type take turns in one variable.
        let decorations = distinct(globals, 0);
        Value::from(shared_variable(
            globals,
            StorageClass::Workgroup,
            array,
            Attached { decorations, ..Attached::default() },
        ))
    };
    barrier(code, MemorySemantics::WorkgroupMemory.0);
    let slot = element(code, slots, stored.ty, input(code, BuiltIn::LocalInvocationIndex, 1).value);
    code.effect(Op::Store, &[slot.into(), stored.value.into()]);
    barrier(code, MemorySemantics::WorkgroupMemory.0);
    move |index| {
        let slot = element(code, slots, stored.ty, index.value);
        let loaded = stored.with(code.apply(Op::Load, stored.ty, &[slot]));
        if own.format == Format::Bool { loaded.differs(0) } else { loaded }
    }
}

/// The invocations take the elements in turn. The stride is that of the end in global memory.
fn copy(old: &Old<'_>, launch: &Launch) -> Result<Change> {
    let code = old.code;
    let (to, from, count, stride) = (old.value(1)?, old.value(2)?, old.term(3)?, old.term(4)?);
    let pointer = code.type_of(to);
    let ty = code.pointee(pointer).ok_or_else(|| old.malformed())?;
    let is_gather = code.storage_class(pointer) == Some(StorageClass::Workgroup);
    let [first, step] = [input(code, BuiltIn::LocalInvocationIndex, 1), launch.total(code)]
        .map(|it| it.convert_unsigned(count.format));
    repeat((count + step - 1 - first) / step, [], |turn, []| {
        let near = first + (turn - 1) * step;
        let far = near * stride;
        let from = element(code, from, ty, if is_gather { far } else { near }.value);
        let to = element(code, to, ty, if is_gather { near } else { far }.value);
        let builder = &mut *code.borrow_mut();
        let value = builder.apply(Op::Load, ty, &[from]);
        builder.effect(Op::Store, &[to.into(), value.into()]);
        []
    });
    Ok(Change::Replace(old.value(5)?))
}
