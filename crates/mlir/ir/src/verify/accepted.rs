//! The signatures that were checked before. Most ops repeat the kind, attributes and types of another.

use cranelift_entity::EntityRef;
use spiracle_support::HashSet;

use super::{Checked, signature};
use crate::{Attr, Form, Ir, NamedAttr, Op, OpKind, Relation, Type};

const SLOTS: usize = 256;

/// An op's kind, attributes and counts, then the types of its results and operands.
type Key = [u32; 8];

/// A cache with one key in each slot, for one [`Ir`].
pub struct Accepted(Box<[Key; SLOTS]>, HashSet<(OpKind, Attr, Type)>);

impl Default for Accepted {
    fn default() -> Self {
        Self(Box::new([[u32::MAX; 8]; SLOTS]), HashSet::default())
    }
}

impl Accepted {
    /// Checking a constant takes as long as writing it out, however short its alias is.
    pub(super) fn unless_constant_passed(
        &mut self,
        ir: &Ir,
        op: Op,
        check: impl FnOnce() -> Checked,
    ) -> Checked {
        let is_array = |entry: &NamedAttr| ir.as_array(entry.1).is_some();
        if !ir.attributes(op).iter().any(is_array) {
            return check();
        }
        let key = (ir.kind(op), ir.dictionary(op), ir.result_type(op));
        if !self.1.contains(&key) {
            check()?;
            self.1.insert(key);
        }
        Ok(())
    }

    /// Checks an op against its form, unless an op with the same signature has passed.
    #[inline]
    pub(super) fn check(&mut self, ir: &Ir, op: Op, form: &Form) -> Checked {
        let Some(key) = key_of(ir, op) else { return signature::check(ir, op, form) };
        let hash = key.iter().fold(0u32, |hash, &word| (hash ^ word).wrapping_mul(0x9e37_79b1));
        let slot = &mut self.0[(hash >> (u32::BITS - SLOTS.ilog2())) as usize];
        if *slot != key {
            signature::check(ir, op, form)?;
            // A free-form relation may look beyond the signature.
            if !form.relations.iter().any(|relation| matches!(relation, Relation::Holds(..))) {
                *slot = key;
            }
        }
        Ok(())
    }
}

#[inline]
fn key_of(ir: &Ir, op: Op) -> Option<Key> {
    let (mut results, operands) = (ir.results(op), ir.operands(op));
    if results.len() > 1 || operands.len() > 4 || !ir.regions(op).is_empty() || !ir.successors(op).is_empty()
    {
        return None;
    }
    let mut key = [
        ir.kind(op).index() as u32,
        ir.dictionary(op).as_u32(),
        (2 * operands.len() + results.len()) as u32,
        0,
        0,
        0,
        0,
        0,
    ];
    key[3] = results.next().map_or(0, |result| ir.type_of(result).as_u32());
    key[4..].iter_mut().zip(operands).for_each(|(word, &operand)| *word = ir.type_of(operand).as_u32());
    Some(key)
}
