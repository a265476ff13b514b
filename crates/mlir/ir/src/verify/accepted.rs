//! The signatures that were checked before. Most ops repeat the kind, attributes and types of another.

use spiracle_support::HashSet;

use crate::{Ir, Traits, Value, View};

const SLOTS: usize = 512;

/// An op's kind and attributes, then its counts and the types of its result and operands.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Signature([u64; 4]);

impl Signature {
    /// An op with regions, successors or many values has none.
    #[inline(always)]
    pub fn of(ir: &Ir, op: &View<'_>) -> Option<Self> {
        let mut results = op.results();
        let counts = 2 * op.operands.len() + results.len();
        if results.len() > 1 || op.operands.len() > 4 || !op.is_plain() {
            return None;
        }
        let type_of = |value: Option<Value>| value.map_or(0, |value| ir.type_of(value).as_u32());
        let operand = |index: usize| type_of(op.operands.get(index).copied());
        let pair = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
        Some(Self([
            pair(op.kind().as_u32(), op.dictionary().as_u32()),
            pair(counts as u32, type_of(results.next())),
            pair(operand(0), operand(1)),
            pair(operand(2), operand(3)),
        ]))
    }

    #[inline]
    fn slot(self) -> usize {
        let hash = self.0.iter().fold(0u64, |hash, &word| (hash ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        (hash >> (u64::BITS - SLOTS.ilog2())) as usize
    }
}

/// A cache with one signature in each slot, for one [`Ir`].
pub(super) struct Accepted {
    slots: Box<[Signature; SLOTS]>,
    /// None of these is ever displaced, as a check takes as long as writing the constant out.
    array_constants: HashSet<Signature>,
}

impl Default for Accepted {
    fn default() -> Self {
        Self { slots: Box::new([Signature([u64::MAX; 4]); SLOTS]), array_constants: HashSet::default() }
    }
}

impl Accepted {
    #[inline(always)]
    pub fn has(&self, signature: Signature) -> bool {
        self.slots[signature.slot()] == signature
            || (!self.array_constants.is_empty() && self.array_constants.contains(&signature))
    }

    pub fn insert(&mut self, ir: &Ir, op: &View<'_>, signature: Signature) {
        self.slots[signature.slot()] = signature;
        let mut values = ir.entries(op.dictionary()).iter().map(|entry| entry.1);
        if op.operands.is_empty()
            && op.has_trait(Traits::SELF_CONTAINED)
            && values.any(|value| ir.as_array(value).is_some())
        {
            self.array_constants.insert(signature);
        }
    }
}
