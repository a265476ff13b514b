//! The form of decoration instructions. What a decoration may be applied to is in [`crate::whole`].

use spiracle_binary::Id;
use spiracle_grammar::{Category, Decoration as D, Enumerant, FPFastMathMode as Fast, Op};
use spiracle_model::want::I32;
use spiracle_support::HashSet;

use super::synchronization;
use crate::Inst;
use crate::fault::Check;

pub fn check(i: &Inst<'_>) -> Check {
    match i.op {
        Op::Decorate | Op::DecorateId => decorate(i, 1),
        Op::MemberDecorate | Op::MemberDecorateIdEXT => member(i, 0).and_then(|()| decorate(i, 2)),
        Op::GroupDecorate => {
            i.refers_to(0, Op::DecorationGroup)?;
            let mut targets = HashSet::default();
            for target in i.from(1).iter().copied().map(Id) {
                forbid!(i.cx.op_of(target) == Op::DecorationGroup, "the target {target} is itself a group");
                ensure!(targets.insert(target), "the target {target} is listed twice");
            }
            Ok(())
        }
        Op::GroupMemberDecorate => {
            i.refers_to(0, Op::DecorationGroup)?;
            (1..i.count()).step_by(2).try_for_each(|at| member(i, at))
        }
        _ => Ok(()),
    }
}

/// Requires two operands to be a struct and the index of one of its members.
pub fn member(i: &Inst<'_>, at: usize) -> Check {
    let structure: Id = i.input(at);
    let index: u32 = i.input(at + 1);
    ensure!(i.type_named(at).is_struct(), "{structure} is not a struct type");
    let count = i.type_named(at).inputs.len();
    ensure!((index as usize) < count, "{structure} has {count} members, so there is no member {index}");
    Ok(())
}

fn decorate(i: &Inst<'_>, at: usize) -> Check {
    let cx = i.cx;
    let target: Id = i.input(0);
    let decoration: D = i.input(at);
    let parameters = decoration.entry().map_or(&[][..], |entry| entry.operands());
    let takes_ids = parameters.iter().any(|parameter| parameter.kind.category() == Category::Id);
    match i.op {
        Op::Decorate => forbid!(
            takes_ids && decoration != D::ConditionalINTEL,
            "{decoration} takes ids, so it needs OpDecorateId"
        ),
        Op::DecorateId => ensure!(takes_ids, "{decoration} takes no ids, so it needs OpDecorate"),
        Op::MemberDecorateIdEXT => {
            ensure!(decoration == D::OffsetIdEXT, "this instruction is only for OffsetIdEXT")
        }
        _ => {}
    }
    if matches!(i.op, Op::DecorateId | Op::MemberDecorateIdEXT) {
        forbid!(cx.op_of(target) == Op::DecorationGroup, "a group cannot have a decoration that takes ids");
        for parameter in i.from(at + 1).iter().copied().map(Id) {
            ensure!(
                cx.def(parameter).index < cx.def(target).index,
                "{parameter} must be defined before {target}"
            );
        }
    }
    match decoration {
        D::GLSLShared | D::GLSLPacked if cx.is_vulkan => {
            fail!(["GLSLShared-04669"], "Vulkan does not have {decoration}")
        }
        D::FPFastMathMode => fast_math(i.input(at + 1)),
        D::UniformId => synchronization::execution_scope(i, at + 1),
        D::ArrayStrideIdEXT | D::OffsetIdEXT => i.takes(at + 1, I32),
        _ => Ok(()),
    }
}

pub fn fast_math(flags: Fast) -> Check {
    forbid!(
        flags.contains(Fast::AllowTransform) && !flags.contains(Fast::AllowContract | Fast::AllowReassoc),
        "AllowTransform needs AllowContract and AllowReassoc"
    );
    Ok(())
}
