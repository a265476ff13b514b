//! Which memory operands suit a read and which a write.

use spiracle_grammar::MemoryAccess;

/// What a memory-operand mask applies to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// A load, or the source of a copy.
    Read,
    /// A store, or the target of a copy.
    Write,
    /// The lone mask of a copy, which the binary format applies to both sides.
    Both,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Violation {
    /// Availability belongs to writes, and visibility to reads.
    WrongDirection(MemoryAccess),
    /// This operand needs `NonPrivatePointer` beside it.
    PrivatePointer(MemoryAccess),
}

pub fn check(direction: Direction, mask: MemoryAccess) -> Result<(), Violation> {
    let operands = [
        (MemoryAccess::MakePointerAvailable, Direction::Read),
        (MemoryAccess::MakePointerVisible, Direction::Write),
    ];
    let mut present = operands.into_iter().filter(|&(operand, _)| mask.contains(operand));
    if let Some((operand, _)) = present.clone().find(|&(_, refused)| refused == direction) {
        return Err(Violation::WrongDirection(operand));
    }
    match present.next() {
        Some((operand, _)) if !mask.contains(MemoryAccess::NonPrivatePointer) => {
            Err(Violation::PrivatePointer(operand))
        }
        _ => Ok(()),
    }
}
