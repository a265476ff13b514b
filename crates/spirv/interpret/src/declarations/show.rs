//! The bytes of a buffer as text, by its type.

use std::fmt::Write;

use spiracle_evaluate::{Float, Format};
use spiracle_grammar::Op;
use spiracle_ssa::string_of;

use super::{Declarations, Kind, Leaf, Ty};
use crate::Number;

/// The most items that are shown of one buffer.
const MOST_SHOWN: usize = 1024;

struct Shower<'a> {
    declarations: &'a Declarations<'a>,
    bytes: &'a [u8],
    text: String,
    /// How many more parts may be shown.
    room: usize,
}

impl Declarations<'_> {
    pub fn show(&self, ty: Ty, bytes: &[u8]) -> String {
        let mut shower = Shower { declarations: self, bytes, text: String::new(), room: MOST_SHOWN };
        shower.value(ty, 0);
        shower.text
    }

    /// Whether an array of any length ends in part of an item, which a kernel may write through another type.
    pub fn leaves_a_tail(&self, ty: Ty, bytes: &[u8]) -> bool {
        self.as_sequence(ty).filter(|array| array.length.is_none()).is_some_and(|array| {
            let tail = bytes.len() as u64 % array.stride.max(1);
            0 < tail && tail < self[array.element].extent
        })
    }
}

impl Number {
    pub(crate) fn show(self, bits: u64) -> String {
        match self.format {
            Format::Bool => (bits != 0).to_string(),
            Format::Float(float) => show_float(float, bits),
            Format::Int(_) if self.is_signed => self.format.signed(bits).to_string(),
            Format::Int(_) => bits.to_string(),
        }
    }

    pub(crate) fn show_all(self, bytes: &[u8]) -> String {
        let leaf = Leaf::new(0, self.format);
        show_list(bytes.chunks(leaf.bytes()).map(|one| self.show(leaf.read(one))))
    }
}

pub fn show_list(items: impl ExactSizeIterator<Item = String>) -> String {
    let hidden = items.len().saturating_sub(MOST_SHOWN);
    let shown: Vec<_> =
        items.take(MOST_SHOWN).chain((hidden > 0).then(|| format!("… {hidden} more"))).collect();
    format!("[{}]", shown.join(", "))
}

/// The shortest text that reads back as the same float.
pub fn show_float(float: Float, bits: u64) -> String {
    let number = float.decode(bits);
    match float {
        Float::F64 => format!("{number:?}"),
        Float::F32 => format!("{:?}", number as f32),
        Float::F16 | Float::BF16 => {
            let mut rounded = (0..5).filter_map(|digits| format!("{number:.digits$e}").parse().ok());
            format!("{:?}", rounded.find(|&short| float.encode(short) == bits).unwrap_or(number))
        }
    }
}

impl Shower<'_> {
    fn value(&mut self, ty: Ty, offset: u64) {
        let layout = &self.declarations[ty];
        let declaration = self.declarations.globals.get(layout.declared);
        match &layout.kind {
            &Kind::Scalar(format) => {
                let number = Number { format, is_signed: declaration.literal(1) == Some(1u32) };
                self.text += &number.show(Leaf::new(offset, format).read(self.bytes));
            }
            Kind::Pointer | Kind::Handle => self.text += "<address>",
            Kind::Sequence(sequence) => {
                let start = offset.saturating_add(self.declarations[sequence.element].extent);
                let spare = (self.bytes.len() as u64).checked_sub(start);
                let fitting = spare.map_or(0, |spare| spare / sequence.stride.max(1) + 1);
                self.list(['[', ']'], sequence.length.unwrap_or(fitting), |this, index| {
                    let distance = index.saturating_mul(sequence.stride);
                    this.value(sequence.element, offset.saturating_add(distance));
                });
            }
            Kind::Struct(members) => self.list(['{', '}'], members.len() as u64, |this, index| {
                let mut names = this.declarations.globals.notes(declaration.attached.names);
                let name =
                    names.find(|note| note.op == Op::MemberName && note.member() == Some(index as u32));
                if let Some(name) = name {
                    _ = write!(this.text, "{}: ", String::from_utf8_lossy(&string_of(&name.operands[1..])));
                }
                let member = members[index as usize];
                this.value(member.ty, offset.saturating_add(member.offset));
            }),
        }
    }

    fn list(&mut self, [open, close]: [char; 2], count: u64, item: impl Fn(&mut Self, u64)) {
        self.text.push(open);
        for index in 0..count {
            self.text += if index == 0 { "" } else { ", " };
            if self.room == 0 {
                _ = write!(self.text, "… {} more", count - index);
                break;
            }
            self.room -= 1;
            item(self, index);
        }
        self.text.push(close);
    }
}
