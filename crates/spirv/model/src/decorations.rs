//! Every decoration of the module in one sorted table, with groups applied to their targets.

use spiracle_binary::{Id, Instruction, InstructionIndex};
use spiracle_grammar::{Decoration, Op};
use spiracle_support::{HashMap, limits};

/// One decoration on an id, or on a member of a struct.
#[derive(Clone, Copy, Debug)]
pub struct Decorated<'m> {
    pub target: Id,
    pub member: Option<u32>,
    pub kind: Decoration,
    pub parameters: &'m [u32],
    /// The opcode that spells it out without a group.
    pub form: Op,
    /// The instruction that applies it.
    pub index: InstructionIndex,
}

impl Decorated<'_> {
    /// The first parameter.
    pub fn value<T: From<u32>>(&self) -> T {
        self.parameters.first().copied().unwrap_or(0).into()
    }

    #[inline]
    fn key(&self) -> u128 {
        key(self.target, self.member, self.kind)
    }
}

/// The order of the table, as one number because that compares faster than a tuple.
#[inline]
fn key(target: Id, member: Option<u32>, kind: Decoration) -> u128 {
    u128::from(target.0) << 96 | member.map_or(0, |member| u128::from(member) + 1) << 32 | u128::from(kind.0)
}

fn on_member(form: Op) -> Op {
    match form {
        Op::DecorateId => Op::MemberDecorateIdEXT,
        Op::DecorateString => Op::MemberDecorateString,
        _ => Op::MemberDecorate,
    }
}

pub struct Decorations<'m> {
    rows: Vec<Decorated<'m>>,
    /// By target, where its rows start, and then where the last ones end. The last range is also that of
    /// all larger ids, which only an invalid module decorates.
    starts: Vec<u32>,
    /// The instruction at which groups expanded past [`limits::GROUP_DECORATIONS`].
    pub overflow: Option<InstructionIndex>,
}

impl<'m> Decorations<'m> {
    pub(crate) fn new(instructions: impl ExactSizeIterator<Item = Instruction<'m>>, id_count: usize) -> Self {
        let mut table =
            Self { rows: Vec::with_capacity(instructions.len()), starts: Vec::new(), overflow: None };
        let mut group_uses = Vec::new();
        for instruction in instructions {
            let member = match instruction.op() {
                Op::Decorate | Op::DecorateId | Op::DecorateString => None,
                Op::MemberDecorate | Op::MemberDecorateIdEXT | Op::MemberDecorateString => {
                    Some(instruction.input(1))
                }
                Op::GroupDecorate | Op::GroupMemberDecorate => {
                    group_uses.push(instruction);
                    continue;
                }
                _ => continue,
            };
            let at = 1 + usize::from(member.is_some());
            table.rows.push(Decorated {
                target: instruction.input(0),
                member,
                kind: instruction.input(at),
                parameters: instruction.inputs_from(at + 1),
                form: instruction.op(),
                index: instruction.index(),
            });
        }
        if !group_uses.is_empty() {
            table.apply_groups(&group_uses);
        }
        table.sort(id_count);
        table
    }

    /// A counting sort by target, which leaves only each target's few rows to compare.
    fn sort(&mut self, id_count: usize) {
        let last = self.rows.iter().map(|row| row.target.index()).max().unwrap_or(0).min(id_count);
        let range_of = |row: &Decorated<'_>| row.target.index().min(last);
        // Each entry is first a count, then the end of its range, and is then counted down to the start.
        let mut starts = vec![0; last + 2];
        self.rows.iter().for_each(|row| starts[range_of(row)] += 1);
        let mut total = 0;
        for count in &mut starts {
            total += *count;
            *count = total;
        }
        let mut sorted = self.rows.clone();
        for row in self.rows.iter().rev() {
            let start = &mut starts[range_of(row)];
            *start -= 1;
            sorted[*start as usize] = *row;
        }
        for range in sorted.chunk_by_mut(|a, b| range_of(a) == range_of(b)) {
            range.sort_by_key(Decorated::key);
        }
        self.rows = sorted;
        self.starts = starts;
    }

    /// The rows among which those of `target` are.
    #[inline]
    fn candidates(&self, target: Id) -> &[Decorated<'m>] {
        let at = target.index().min(self.starts.len() - 2);
        &self.rows[self.starts[at] as usize..self.starts[at + 1] as usize]
    }

    fn apply_groups(&mut self, uses: &[Instruction<'m>]) {
        let mut groups: HashMap<Id, Vec<Decorated<'m>>> = HashMap::default();
        self.rows.iter().for_each(|row| groups.entry(row.target).or_default().push(*row));
        let limit = self.rows.len() + limits::GROUP_DECORATIONS;
        for instruction in uses {
            let index = instruction.index();
            let step = if instruction.op() == Op::GroupDecorate { 1 } else { 2 };
            let Some(group) = groups.get(&instruction.input::<Id>(0)) else { continue };
            for words in instruction.inputs_from(1).chunks_exact(step) {
                if self.rows.len() + group.len() > limit {
                    self.overflow = Some(index);
                    return;
                }
                let target = Id(words[0]);
                let member = words.get(1).copied();
                let form =
                    |row: &Decorated<'_>| if member.is_some() { on_member(row.form) } else { row.form };
                self.rows.extend(group.iter().map(|row| Decorated {
                    target,
                    member,
                    index,
                    form: form(row),
                    ..*row
                }));
            }
        }
    }

    /// Sorted by target, then member, then kind.
    pub fn all(&self) -> &[Decorated<'m>] {
        &self.rows
    }

    pub fn of_kind(&self, kind: Decoration) -> impl Iterator<Item = &Decorated<'m>> {
        self.rows.iter().filter(move |row| row.kind == kind)
    }

    /// The decorations of `target` and of its members.
    pub fn within(&self, target: Id) -> &[Decorated<'m>] {
        let rows = self.candidates(target);
        let rest = &rows[rows.partition_point(|row| row.target < target)..];
        &rest[..rest.partition_point(|row| row.target == target)]
    }

    pub fn find(&self, target: Id, member: Option<u32>, kind: Decoration) -> Option<&Decorated<'m>> {
        let key = key(target, member, kind);
        let rows = self.candidates(target);
        rows.get(rows.partition_point(|row| row.key() < key)).filter(|row| row.key() == key)
    }

    pub fn has(&self, target: Id, kind: Decoration) -> bool {
        self.find(target, None, kind).is_some()
    }

    /// The first parameter of a decoration on `target` itself.
    pub fn value<T: From<u32>>(&self, target: Id, kind: Decoration) -> Option<T> {
        self.find(target, None, kind).map(Decorated::value)
    }

    pub fn member_value(&self, target: Id, member: usize, kind: Decoration) -> Option<u32> {
        self.find(target, Some(member as u32), kind).map(Decorated::value)
    }

    /// Whether `target` or one of its members has the decoration.
    pub fn has_within(&self, target: Id, kind: Decoration) -> bool {
        self.within(target).iter().any(|row| row.kind == kind)
    }
}
