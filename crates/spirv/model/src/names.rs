//! The names that `OpName` and `OpMemberName` give.

use spiracle_binary::{Id, Instruction};
use spiracle_grammar::Op;

use crate::Model;

/// A table of its own, since most users of a model never ask for a name.
pub struct DebugNames<'m>(Vec<Instruction<'m>>);

impl<'m> DebugNames<'m> {
    pub fn new(model: &Model<'m>) -> Self {
        let is_name = |instruction: &Instruction<'_>| matches!(instruction.op(), Op::Name | Op::MemberName);
        let mut rows: Vec<_> = model.preamble().filter(is_name).collect();
        rows.sort_by_key(|&row| key(row));
        Self(rows)
    }

    /// Sorted by target, then by member.
    pub fn all(&self) -> &[Instruction<'m>] {
        &self.0
    }

    /// The first name of `target`, or of one of its members. An empty name is none.
    pub fn get(&self, target: Id, member: Option<u32>) -> Option<String> {
        let first = self.0.partition_point(|&row| key(row) < (target, member));
        let row = self.0.get(first).filter(|&&row| key(row) == (target, member))?;
        Some(row.string(if member.is_some() { 2 } else { 1 }).0).filter(|name| !name.is_empty())
    }
}

fn key(row: Instruction<'_>) -> (Id, Option<u32>) {
    (row.input(0), (row.op() == Op::MemberName).then(|| row.input(1)))
}
