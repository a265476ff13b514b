//! Attributes: groups that each apply to one slot of a function, and lists of those groups.

use super::{Fields, Reader, malformed};
use crate::{Align, Attribute, Attributes, Result};

/// What a group applies to: 0 is the result, and parameters count from 1.
pub(super) type Slot = u32;
pub(super) const FUNCTION: Slot = u32::MAX;

const ALIGN: u64 = 1;
const CAPTURES: u64 = 102;

fn attribute(key: u64) -> Option<Attribute> {
    Some(match key {
        2 => Attribute::AlwaysInline,
        3 => Attribute::ByValue,
        9 => Attribute::NoAlias,
        11 => Attribute::NoCapture,
        14 => Attribute::NoInline,
        17 => Attribute::NoReturn,
        20 => Attribute::ReadNone,
        21 => Attribute::ReadOnly,
        24 => Attribute::SignExtend,
        29 => Attribute::StructReturn,
        34 => Attribute::ZeroExtend,
        37 => Attribute::OptimizeNone,
        69 => Attribute::ByReference,
        _ => return None,
    })
}

/// The groups of a function or a call, sorted by slot.
#[derive(Clone, Default)]
pub(super) struct List(Vec<(Slot, Attributes)>);

impl List {
    pub fn get(&self, slot: Slot) -> Attributes {
        self.0.binary_search_by_key(&slot, |group| group.0).map(|at| self.0[at].1).unwrap_or_default()
    }
}

impl Reader<'_> {
    /// Lists count from 1, and 0 is the empty one.
    pub(super) fn attributes(&self, list: u64) -> &List {
        static EMPTY: List = List(Vec::new());
        self.attribute_lists.get((list as usize).wrapping_sub(1)).unwrap_or(&EMPTY)
    }

    pub(super) fn attribute_list(&mut self, fields: Fields) -> Result<()> {
        let groups = fields.0.iter().map(|group| self.attribute_groups.get(group).copied());
        let mut groups: Vec<_> =
            groups.collect::<Option<_>>().ok_or_else(|| malformed("an attribute group is missing"))?;
        groups.sort_by_key(|group| group.0);
        self.attribute_lists.push(List(groups));
        Ok(())
    }

    pub(super) fn attribute_group(&mut self, mut fields: Fields) -> Result<()> {
        const FLAG: u64 = 0;
        const INTEGER: u64 = 1;
        const STRING: u64 = 3;
        const STRING_PAIR: u64 = 4;
        const NO_TYPE: u64 = 5;
        const TYPE: u64 = 6;
        const RANGE: u64 = 7;
        const RANGES: u64 = 8;
        let [group, slot] = fields.array()?;
        let mut attributes = Attributes::default();
        while !fields.0.is_empty() {
            match fields.next()? {
                form @ (FLAG | NO_TYPE | TYPE) => {
                    let known = attribute(fields.next()?);
                    let ty = if form == TYPE { Some(fields.next()?) } else { None };
                    if let Some(known) = known {
                        attributes.add(known);
                        attributes.pointee = ty.map(|ty| self.ty(ty)).transpose()?.or(attributes.pointee);
                    }
                }
                INTEGER => match fields.array()? {
                    [ALIGN, bytes] => attributes.align = Align::of(bytes),
                    [CAPTURES, 0] => attributes.add(Attribute::NoCapture),
                    _ => {}
                },
                form @ (STRING | STRING_PAIR) => {
                    let mut strings = [Vec::new(), Vec::new()];
                    for string in &mut strings[..=(form - STRING) as usize] {
                        while let byte @ 1.. = fields.next()? {
                            string.push(byte as u8);
                        }
                    }
                    attributes.add_string(&strings[0], &strings[1]);
                }
                RANGE => {
                    let [_, bits] = fields.array()?;
                    fields.skip_range(bits)?;
                }
                RANGES => {
                    let [_, count, bits] = fields.array()?;
                    (0..count).try_for_each(|_| fields.skip_range(bits))?;
                }
                _ => return Err(malformed("an attribute has an unknown form")),
            }
        }
        self.attribute_groups.insert(group, (slot as Slot, attributes));
        Ok(())
    }
}
