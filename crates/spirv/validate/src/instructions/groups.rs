//! Group and non-uniform instructions. Their scopes are checked as operands.

use spiracle_grammar::{GroupOperation, Op, StorageClass as S, Version};
use spiracle_model::want::*;

use crate::Inst;
use crate::fault::Check;

const BALLOT: Want = U32.vec(4);

pub fn check(i: &Inst<'_>) -> Check {
    match i.op {
        Op::GroupNonUniformElect => i.returns(BOOL),
        Op::GroupAll | Op::GroupAny | Op::GroupNonUniformAll | Op::GroupNonUniformAny => {
            i.signature(BOOL, &[ANY, BOOL])
        }
        Op::GroupNonUniformQuadAllKHR | Op::GroupNonUniformQuadAnyKHR => i.signature(BOOL, &[BOOL]),
        Op::GroupNonUniformAllEqual => i.signature(BOOL, &[ANY, SCALARS]),
        Op::GroupBroadcast | Op::GroupNonUniformBroadcastFirst => i.signature(SCALARS, &[ANY, RESULT]),
        Op::GroupNonUniformBroadcast | Op::GroupNonUniformQuadBroadcast if !i.cx.since(Version::V1_5) => {
            i.signature(SCALARS, &[ANY, RESULT, UINT.constant()])
        }
        Op::GroupNonUniformQuadSwap => i.signature(SCALARS, &[ANY, RESULT, UINT.constant()]),
        Op::GroupNonUniformBroadcast
        | Op::GroupNonUniformQuadBroadcast
        | Op::GroupNonUniformShuffle
        | Op::GroupNonUniformShuffleXor
        | Op::GroupNonUniformShuffleUp
        | Op::GroupNonUniformShuffleDown => i.signature(SCALARS, &[ANY, RESULT, UINT]),
        Op::GroupNonUniformRotateKHR => {
            i.signature(SCALARS, &[ANY, RESULT, UINT, UINT.constant()])?;
            ensure!(i.constant(3).is_none_or(u64::is_power_of_two), "{} must be a power of two", i.name(3));
            Ok(())
        }
        Op::GroupNonUniformBallot => i.signature(BALLOT, &[ANY, BOOL]),
        Op::GroupNonUniformInverseBallot => i.signature(BOOL, &[ANY, BALLOT]),
        Op::GroupNonUniformBallotBitExtract => i.signature(BOOL, &[ANY, BALLOT, UINT]),
        Op::GroupNonUniformBallotFindLSB | Op::GroupNonUniformBallotFindMSB => {
            i.signature(UINT, &[ANY, BALLOT])
        }
        Op::GroupNonUniformBallotBitCount => {
            let operation: GroupOperation = i.input(1);
            forbid!(
                i.cx.is_vulkan && operation > GroupOperation::ExclusiveScan,
                ["OpGroupNonUniformBallotBitCount-04685"],
                "in Vulkan, bits are counted by Reduce, InclusiveScan or ExclusiveScan, not by {operation}"
            );
            i.signature(UINT, &[ANY, ANY, BALLOT])
        }
        Op::GroupNonUniformFAdd
        | Op::GroupNonUniformFMul
        | Op::GroupNonUniformFMin
        | Op::GroupNonUniformFMax => reduction(i, FLOATS),
        Op::GroupNonUniformUMin | Op::GroupNonUniformUMax => reduction(i, UINTS),
        Op::GroupNonUniformLogicalAnd | Op::GroupNonUniformLogicalOr | Op::GroupNonUniformLogicalXor => {
            reduction(i, BOOLS)
        }
        op if (Op::GroupNonUniformIAdd..=Op::GroupNonUniformBitwiseXor).contains(&op) => reduction(i, INTS),
        Op::GroupFAdd | Op::GroupFMin | Op::GroupFMax => i.signature(FLOATS, &[ANY, ANY, RESULT]),
        Op::GroupIAdd | Op::GroupUMin | Op::GroupSMin | Op::GroupUMax | Op::GroupSMax => {
            i.signature(INTS, &[ANY, ANY, RESULT])
        }
        Op::GroupAsyncCopy => asynchronous_copy(i),
        Op::GroupWaitEvents => i.takes_each(1, &[I32, of(Op::TypeEvent).pointer(&[])]),
        _ => Ok(()),
    }
}

fn reduction(i: &Inst<'_>, result: Want) -> Check {
    let operation = i.input(1);
    let last = match operation {
        GroupOperation::Reduce | GroupOperation::InclusiveScan | GroupOperation::ExclusiveScan => None,
        GroupOperation::ClusteredReduce => Some(UINT.constant()),
        _ => Some(INT.vec(4)),
    };
    forbid!(last.is_some() && i.count() < 4, "{operation} needs one more operand");
    i.signature(result, &[ANY, ANY, RESULT, last.unwrap_or(UINT.constant())])
}

fn asynchronous_copy(i: &Inst<'_>) -> Check {
    const EVENT: Want = of(Op::TypeEvent);
    const MEMORY: Want = NUMBERS.pointer(&[S::Workgroup, S::CrossWorkgroup]);
    let size = INT.bits(if i.cx.pointer_width() == 64 { 64 } else { 32 });
    i.signature(EVENT, &[ANY, MEMORY, MEMORY, size, size, EVENT])?;
    let (to, from) = (i.type_of(1), i.type_of(2));
    ensure!(to.pointee() == from.pointee(), "it copies {} to {}", from.pointee(), to.pointee());
    ensure!(to.storage_class() != from.storage_class(), "it must copy between Workgroup and CrossWorkgroup");
    Ok(())
}
