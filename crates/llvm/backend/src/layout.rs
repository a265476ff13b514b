//! How each type lies in memory, and whether SPIR-V has it.

use cranelift_entity::SecondaryMap;
use spiracle_grammar::Extension;
use spiracle_llvm::{Type, TypeData};
use spiracle_support::HashMap;

use crate::Program;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    /// The distance between two in an array.
    pub size: u64,
    pub align: u32,
    /// Whether SPIR-V has a type with the same bytes in memory.
    pub is_plain: bool,
    /// Whether it is or holds an integer of a width that SPIR-V lacks.
    pub has_odd_integer: bool,
    /// Whether it is or holds a vector whose length or element SPIR-V lacks.
    pub has_odd_vector: bool,
}

#[derive(Default)]
pub(crate) struct Layouts {
    of: SecondaryMap<Type, Option<Layout>>,
    member_offsets: HashMap<Type, Vec<u64>>,
}

pub(crate) fn is_standard_width(bits: u32) -> bool {
    matches!(bits, 8 | 16 | 32 | 64)
}

fn round_up(size: u64, align: u32) -> u64 {
    size.checked_next_multiple_of(align.into()).unwrap_or(u64::MAX)
}

impl Program {
    #[inline]
    pub(crate) fn layout(&mut self, ty: Type) -> Layout {
        self.layouts.of[ty].unwrap_or_else(|| self.compute_layout(ty))
    }

    /// Where a member of a struct, or an element of an array, starts.
    pub(crate) fn offset(&mut self, ty: Type, index: u64) -> u64 {
        self.layout(ty);
        match (self.layouts.member_offsets.get(&ty), self.module.types.member(ty, index)) {
            (Some(offsets), Some(_)) => offsets[index as usize],
            (_, member) => member.map_or(0, |member| self.layout(member).size.wrapping_mul(index)),
        }
    }

    /// The width of a number or a pointer, or of each lane of a vector.
    pub(crate) fn lane_bits(&self, ty: Type) -> u32 {
        self.module.types.scalar_bits(ty).unwrap_or(self.target.pointer_bits)
    }

    /// The data layout is the target's, whatever the module says, as in llc.
    #[cold]
    fn compute_layout(&mut self, ty: Type) -> Layout {
        let natural = |bits: u32, max_align: u32| {
            let align = bits.div_ceil(8).next_power_of_two().min(max_align);
            let size = round_up(bits.div_ceil(8).into(), align);
            Layout { size, align, is_plain: true, has_odd_integer: false, has_odd_vector: false }
        };
        let layout = match self.module.types[ty].clone() {
            TypeData::Int(bits) => {
                let is_extended = bits < 64
                    && self.target.allows(Extension::SPV_ALTERA_arbitrary_precision_integers)
                    || bits == 4 && self.target.allows(Extension::SPV_INTEL_int4);
                let is_plain = is_standard_width(bits);
                Layout {
                    is_plain,
                    has_odd_integer: !is_plain && bits != 1 && !is_extended,
                    ..natural(bits, 8)
                }
            }
            TypeData::Float(kind) => natural(kind.bits(), 16),
            TypeData::Vector { element, length } => {
                let lane = self.layout(element);
                let has_odd_vector = !matches!(length, 2 | 3 | 4 | 8 | 16)
                    || lane.has_odd_integer
                    || self.module.types.is_pointer(element);
                let Layout { size, align, .. } = natural(self.lane_bits(element) * length, u32::MAX);
                Layout { size, align, is_plain: lane.is_plain && !has_odd_vector, has_odd_vector, ..lane }
            }
            TypeData::Array { element, length } => {
                let one = self.layout(element);
                Layout { size: one.size.saturating_mul(length), is_plain: one.is_plain && length > 0, ..one }
            }
            TypeData::Struct(body) => self.struct_layout(ty, &body.members, body.packed, natural(0, 1)),
            _ => natural(self.target.pointer_bits, 8),
        };
        *self.layouts.of[ty].insert(layout)
    }

    fn struct_layout(&mut self, ty: Type, members: &[Type], packed: bool, mut whole: Layout) -> Layout {
        let place = |&member| {
            let part = self.layout(member);
            let align = if packed { 1 } else { part.align };
            let offset = round_up(whole.size, align);
            whole.size = offset.saturating_add(part.size);
            whole.align = whole.align.max(align);
            whole.is_plain &= part.is_plain;
            whole.has_odd_integer |= part.has_odd_integer;
            whole.has_odd_vector |= part.has_odd_vector;
            offset
        };
        let offsets = members.iter().map(place).collect();
        self.layouts.member_offsets.insert(ty, offsets);
        Layout { size: round_up(whole.size, whole.align), ..whole }
    }
}
