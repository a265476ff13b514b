//! Computed `goto`. The address of a block is read as a small number in a pointer, and `indirectbr` as
//! a `switch` on that pointer, whose cases are the numbers.

use spiracle_support::HashSet;

use crate::{CastOp, Constant, ConstantData, Flags, Module, Op, Type};

impl Module {
    /// The `blockaddress` of the block that a reader calls `number`. None is null.
    pub(crate) fn block_address(&mut self, ty: Type, number: u64) -> Constant {
        let address = self.constants.intern(Type::I64, ConstantData::Bits(number.wrapping_add(1)));
        let cast = ConstantData::Expression(Op::Cast(CastOp::IntToPtr), Flags::NONE, Box::new([address]));
        self.constants.intern(ty, cast)
    }
}

/// The cases of one `indirectbr`.
#[derive(Default)]
pub(crate) struct Cases {
    count: u64,
    seen: HashSet<u64>,
}

impl Cases {
    /// The case that leads to the next destination. The first is the default, and has none.
    pub fn next(&mut self, module: &mut Module, number: u64) -> Option<Constant> {
        self.count += 1;
        // A block that is listed again keeps its edge, under a case that no address has.
        let case = if self.seen.insert(number) { number.wrapping_add(1) } else { self.count.wrapping_neg() };
        (self.count > 1).then(|| module.constants.intern(Type::I64, ConstantData::Bits(case)))
    }

    /// Without a destination, the instruction cannot be reached.
    pub fn op(&self) -> Op {
        if self.count == 0 { Op::Unreachable } else { Op::Switch }
    }
}
