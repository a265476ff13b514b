//! The hash functions of the lookup tables. The generator uses them too, to fill the tables.

const BITS: u32 = 13;
pub const SLOTS: usize = 1 << BITS;

fn mix(state: u64, word: u64) -> u64 {
    (state.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

fn slot(state: u64) -> usize {
    (state >> (u64::BITS - BITS)) as usize
}

#[inline]
pub fn value_slot(namespace: u16, value: u32) -> usize {
    slot(mix(namespace.into(), value.into()))
}

#[inline]
pub fn name_slot(namespace: u16, name: impl AsRef<[u8]>) -> usize {
    let (words, rest) = name.as_ref().as_chunks();
    let state = words.iter().fold(namespace.into(), |state, word| mix(state, u64::from_le_bytes(*word)));
    let rest = match name.as_ref().last_chunk() {
        Some(&last) => u64::from_be_bytes(last) & ((1 << (8 * rest.len())) - 1),
        None => rest.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    };
    slot(mix(state, rest))
}

#[inline]
pub fn next_slot(slot: usize) -> usize {
    (slot + 1) % SLOTS
}
