//! Byte offsets as sums, and what is known of them before the code runs.

use spiracle_grammar::Op;
use spiracle_ssa::{Function, Globals, Instruction, Type, Value};

use super::layout::{Layouts, Parts};

/// A number that is `rest` more than a multiple of `step`. With a step of 0 it is just `rest`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Grid {
    pub step: u64,
    pub rest: i64,
}

pub(super) fn gcd(mut a: u64, mut b: u64) -> u64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

impl Grid {
    pub const ANY: Self = Self { step: 1, rest: 0 };

    pub fn exactly(rest: i64) -> Self {
        Self { step: 0, rest }
    }

    /// With any multiple of `step` added.
    pub fn widened(self, step: u64) -> Self {
        let step = gcd(self.step, step.min(1 << 62));
        Self { step, rest: self.rest.checked_rem_euclid(step as i64).unwrap_or(self.rest) }
    }

    pub fn plus(self, bytes: i64) -> Self {
        Self { rest: self.rest.wrapping_add(bytes), ..self }.widened(0)
    }

    pub fn or(self, other: Self) -> Self {
        self.widened(other.step).widened(self.rest.abs_diff(other.rest))
    }

    /// With what an access promises of its address.
    pub fn aligned(self, align: u64) -> Self {
        if self.step.is_power_of_two() && self.step < align { Self { step: align, rest: 0 } } else { self }
    }

    /// Given that it is less than `size`.
    pub fn below(self, size: u64) -> Self {
        if self.step >= size { Self::exactly(self.rest) } else { self }
    }

    /// The remainder of a division by `stride`.
    pub fn modulo(self, stride: u64) -> Self {
        self.widened(stride).below(stride)
    }

    /// Whether `extent` bytes from here never lie across a multiple of `stride`.
    pub fn stays_within(self, stride: u64, extent: u64) -> bool {
        let cell = self.widened(stride);
        (cell.rest as u64).saturating_add(extent) <= cell.step
    }
}

/// What an access chain adds to its base.
#[derive(Clone, Debug, Default)]
pub(super) struct Sum {
    pub constant: i64,
    /// Signed indices, each with its stride.
    pub terms: Vec<(Value, u64)>,
}

pub(super) fn is_chain(op: Op) -> bool {
    matches!(op, Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain | Op::InBoundsPtrAccessChain)
}

/// The value of a constant integer, with its sign.
pub(super) fn signed_constant(globals: &Globals, value: Value) -> Option<i64> {
    let Value::Global(constant) = value else { return None };
    let definition = globals.get(constant);
    let bits = if definition.op == Op::Undef { 0 } else { globals.constant_bits(constant)? };
    Some(globals.shape(definition.ty?)?.format.signed(bits))
}

impl Sum {
    /// `indices` go into a `pointee`. If `op` has an element index, that is the first.
    pub fn of_chain(
        globals: &Globals,
        layouts: &mut Layouts,
        op: Op,
        pointee: Type,
        indices: impl Iterator<Item = Value>,
    ) -> Self {
        let mut sum = Self::default();
        let mut layout = layouts.of(globals, pointee);
        let mut is_element = matches!(op, Op::PtrAccessChain | Op::InBoundsPtrAccessChain);
        for index in indices {
            let known = signed_constant(globals, index);
            let (stride, next) = match &layout.parts {
                _ if std::mem::take(&mut is_element) => (layout.size, layout.clone()),
                Parts::Elements { element, stride, .. } => (*stride, element.clone()),
                Parts::Members(members) => {
                    let Some((offset, member)) = known.and_then(|index| members.get(index as usize)) else {
                        break;
                    };
                    sum.constant = sum.constant.wrapping_add(*offset as i64);
                    (0, member.clone())
                }
                Parts::None => break,
            };
            match known {
                Some(index) => sum.constant = sum.constant.wrapping_add(index.wrapping_mul(stride as i64)),
                None => sum.terms.extend((stride != 0).then_some((index, stride))),
            }
            layout = next;
        }
        sum
    }

    /// Where `base` plus this may be.
    pub fn added_to(&self, base: Grid, globals: &Globals, function: &Function) -> Grid {
        let step = |&(index, stride): &(Value, u64)| {
            let Value::Local(index) = index else { return stride };
            stride.saturating_mul(1 << trailing_zeros(globals, function, function.get(index)).min(16))
        };
        self.terms.iter().map(step).fold(base.plus(self.constant), Grid::widened)
    }
}

/// How many of an index's low bits are sure to be zero.
fn trailing_zeros(globals: &Globals, function: &Function, index: Instruction<'_>) -> u32 {
    let own =
        |index: Instruction<'_>| match (index.op, index.global(1).and_then(|it| globals.constant_bits(it))) {
            (Op::ShiftLeftLogical, Some(by)) => by as u32,
            (Op::IMul | Op::BitwiseAnd, Some(by)) => by.trailing_zeros(),
            _ => 0,
        };
    match (index.op, index.value(0)) {
        (Op::SConvert | Op::UConvert, Some(Value::Local(narrow))) => own(function.get(narrow)),
        _ => own(index),
    }
}
