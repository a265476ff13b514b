//! Where the bytes of a type are, as addresses count them.
//!
//! That is OpenCL C's layout, unless the type has decorations that say otherwise.

use std::sync::Arc;

use spiracle_grammar::{Decoration, Op};
use spiracle_ssa::{Footprint, Globals, Notes, Type};
use spiracle_support::HashMap;

/// On a member or an array type: the offset or the stride by which the code addresses it, where that is not
/// the one that it is declared with. LLVM counts a fourth lane for a vector of three, and HLSL does not.
pub const ADDRESSED_AS: Decoration = Decoration::MaxByteOffset;

/// That of a pointer, an image or a sampler.
const HANDLE_BYTES: u64 = 8;

#[derive(Debug)]
pub(crate) struct Layout {
    pub ty: Type,
    /// The distance between two in an array. One of unknown length has the most.
    pub size: u64,
    /// Where its last part ends.
    pub extent: u64,
    pub align: u64,
    pub parts: Parts,
    pub leaves: u64,
    pub has_padding: bool,
    /// Whether it is or holds a vector of more than four lanes.
    pub has_wide_vector: bool,
}

#[derive(Debug)]
pub(crate) enum Parts {
    None,
    /// Those of an array or a vector.
    Elements {
        element: Arc<Layout>,
        stride: u64,
        length: Option<u64>,
        is_vector: bool,
    },
    Members(Vec<(u64, Arc<Layout>)>),
}

impl Layout {
    fn footprint(&self) -> Footprint {
        Footprint { size: self.size, extent: self.extent, alignment: self.align }
    }

    pub fn is_leaf(&self) -> bool {
        matches!(self.parts, Parts::None)
    }

    pub fn is_vector(&self) -> bool {
        matches!(self.parts, Parts::Elements { is_vector: true, .. })
    }

    /// Each part with its offset.
    pub fn each_part(&self) -> impl Iterator<Item = (u64, &Arc<Self>)> {
        let (members, elements) = match &self.parts {
            Parts::None => (&[][..], None),
            Parts::Members(members) => (&members[..], None),
            Parts::Elements { element, stride, length, .. } => {
                (&[][..], Some((element, *stride, length.unwrap_or(0))))
            }
        };
        let elements = elements
            .into_iter()
            .flat_map(|(element, stride, length)| (0..length).map(move |at| (at * stride, element)));
        members.iter().map(|(offset, member)| (*offset, member)).chain(elements)
    }

    /// The part that holds all of `extent` bytes from `offset`, with its index and its own offset.
    pub fn part_around(&self, offset: u64, extent: u64) -> Option<(u32, u64, &Arc<Self>)> {
        let (index, start, part) = match &self.parts {
            Parts::None | Parts::Elements { stride: 0, .. } => return None,
            Parts::Elements { element, stride, length, .. } => {
                let index =
                    Some(offset / stride).filter(|&index| index < length.unwrap_or(i32::MAX as u64))?;
                (index as usize, index * stride, element)
            }
            Parts::Members(members) => {
                let holds = |(start, member): &(u64, Arc<Self>)| {
                    offset.checked_sub(*start).is_some_and(|inside| inside < member.extent)
                };
                let index = members.iter().position(holds)?;
                (index, members[index].0, &members[index].1)
            }
        };
        ((offset - start).saturating_add(extent) <= part.extent).then_some((index as u32, start, part))
    }

    /// The first scalar in it.
    pub fn first_leaf(self: &Arc<Self>) -> &Arc<Self> {
        std::iter::successors(Some(self), |whole| Some(whole.each_part().next()?.1)).last().unwrap_or(self)
    }
}

#[derive(Default)]
pub(crate) struct Layouts(HashMap<Type, Arc<Layout>>);

impl Layouts {
    pub fn of(&mut self, globals: &Globals, ty: Type) -> Arc<Layout> {
        if let Some(known) = self.0.get(&ty) {
            return Arc::clone(known);
        }
        let declaration = globals.get(ty);
        let layout = Arc::new(match (declaration.op, declaration.global(0)) {
            (Op::TypeVector | Op::TypeArray | Op::TypeRuntimeArray, Some(element)) => {
                self.of_elements(globals, ty, Type(element))
            }
            (Op::TypeStruct, _) => self.of_struct(globals, ty),
            (Op::TypeInt | Op::TypeFloat, _) => {
                leaf(ty, declaration.literal::<u32>(0).unwrap_or(0).div_ceil(8).into())
            }
            (Op::TypeBool, _) => leaf(ty, 1),
            _ => leaf(ty, HANDLE_BYTES),
        });
        self.0.insert(ty, Arc::clone(&layout));
        layout
    }

    fn of_elements(&mut self, globals: &Globals, ty: Type, element: Type) -> Layout {
        let declaration = globals.get(ty);
        let element = self.of(globals, element);
        let is_vector = declaration.op == Op::TypeVector;
        let length = match declaration.literal::<u32>(1) {
            Some(lanes) => Some(u64::from(lanes)),
            None => declaration.global(1).and_then(|length| globals.constant_bits(length)),
        };
        let stride = placement(globals, declaration.attached.decorations, None, Decoration::ArrayStride)
            .unwrap_or(element.size);
        let footprint = match length {
            Some(length) if is_vector => element.footprint().vector(length, stride),
            Some(length) => element.footprint().array(length, stride),
            None => Footprint { size: u64::MAX, extent: u64::MAX, alignment: element.align },
        };
        let has_spare_lane = is_vector && length.is_some_and(|length| !length.is_power_of_two());
        Layout {
            ty,
            size: footprint.size,
            extent: footprint.extent,
            align: footprint.alignment,
            leaves: element.leaves.saturating_mul(length.unwrap_or(u64::MAX)),
            has_padding: element.has_padding || element.size != stride || has_spare_lane,
            has_wide_vector: element.has_wide_vector || is_vector && length > Some(4),
            parts: Parts::Elements { element, stride, length, is_vector },
        }
    }

    fn of_struct(&mut self, globals: &Globals, ty: Type) -> Layout {
        let declaration = globals.get(ty);
        let decorations = declaration.attached.decorations;
        let is_packed = globals.has_decoration(decorations, Decoration::CPacked);
        let mut whole = Layout { leaves: 0, ..leaf(ty, 0) };
        let mut footprint = Footprint::EMPTY;
        let mut members = Vec::new();
        for (index, member) in (0..).zip(declaration.globals()) {
            let member = self.of(globals, Type(member));
            let end = footprint.size;
            let stated = placement(globals, decorations, Some(index), Decoration::Offset);
            let offset = footprint.add_member(member.footprint(), stated, is_packed);
            whole.has_padding |= member.has_padding || offset != end;
            whole.has_wide_vector |= member.has_wide_vector;
            whole.leaves = whole.leaves.saturating_add(member.leaves);
            members.push((offset, member));
        }
        let Footprint { size, extent, alignment } = footprint.padded();
        Layout {
            size,
            extent,
            align: alignment,
            has_padding: whole.has_padding || size != footprint.size,
            parts: Parts::Members(members),
            ..whole
        }
    }
}

fn leaf(ty: Type, size: u64) -> Layout {
    let Footprint { size, extent, alignment } = Footprint::scalar(size);
    Layout {
        ty,
        size,
        extent,
        align: alignment,
        parts: Parts::None,
        leaves: 1,
        has_padding: false,
        has_wide_vector: false,
    }
}

fn placement(
    globals: &Globals,
    decorations: Notes,
    member: Option<u32>,
    declared: Decoration,
) -> Option<u64> {
    let find = |wanted| {
        let mut own = globals
            .notes(decorations)
            .filter(|note| note.member() == member)
            .filter_map(|note| note.decoration());
        own.find(|(kind, _)| *kind == wanted)?.1.first()?.as_literal::<u32>()
    };
    find(ADDRESSED_AS).or_else(|| find(declared)).map(u64::from)
}
