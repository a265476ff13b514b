//! OpenCL pipes.

use spiracle_grammar::{AccessQualifier as Access, Op, StorageClass};
use spiracle_model::want::*;

use crate::Inst;
use crate::fault::{Check, any_of};

const RESERVATION: Want = of(Op::TypeReserveId);
const PACKET: Want = ANY.pointer(&[StorageClass::Generic]);

pub fn check(i: &Inst<'_>) -> Check {
    // The operands are those between the pipe and the packet's size and alignment.
    let (result, operands): (_, &[Want]) = match i.op {
        Op::IsValidReserveId => return i.signature(BOOL, &[RESERVATION]),
        Op::ConstantPipeStorage => return i.returns(of(Op::TypePipeStorage)),
        Op::CreatePipeFromPipeStorage => return i.returns(of(Op::TypePipe)),
        Op::ReadPipe | Op::WritePipe => (I32, &[PACKET]),
        Op::ReservedReadPipe | Op::ReservedWritePipe => (I32, &[RESERVATION, I32, PACKET]),
        Op::GetNumPipePackets | Op::GetMaxPipePackets => (I32, &[]),
        Op::CommitReadPipe | Op::CommitWritePipe | Op::GroupCommitReadPipe | Op::GroupCommitWritePipe => {
            (ANY, &[RESERVATION])
        }
        _ => (RESERVATION, &[I32]),
    };
    let pipe = i.count().saturating_sub(operands.len() + 3);
    i.returns(result)?;
    i.takes(pipe, of(Op::TypePipe))?;
    i.takes_each(pipe + 1, operands)?;
    i.takes_all(pipe + 1 + operands.len(), I32)?;
    let allowed: &[Access] = match i.op {
        Op::GetNumPipePackets | Op::GetMaxPipePackets => &[Access::ReadOnly, Access::WriteOnly],
        Op::ReadPipe
        | Op::ReservedReadPipe
        | Op::ReserveReadPipePackets
        | Op::CommitReadPipe
        | Op::GroupReserveReadPipePackets
        | Op::GroupCommitReadPipe => &[Access::ReadOnly],
        _ => &[Access::WriteOnly],
    };
    ensure!(allowed.contains(&i.type_of(pipe).input(0)), "{} must be {}", i.name(pipe), any_of(allowed));
    Ok(())
}
