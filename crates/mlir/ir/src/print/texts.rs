//! Short texts that are printed many times: the names of values, and the spellings of types.

/// Where a text lies among the [`Texts`]. The default is empty.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Text {
    start: u32,
    length: u32,
}

impl Text {
    #[inline]
    pub fn is_empty(self) -> bool {
        self.length == 0
    }
}

#[derive(Default)]
pub(super) struct Texts {
    pub bytes: Vec<u8>,
}

impl Texts {
    /// The bytes that were added from `start` on.
    #[inline]
    pub fn since(&self, start: usize) -> Text {
        Text { start: start as u32, length: (self.bytes.len() - start) as u32 }
    }

    #[inline]
    pub fn get(&self, text: Text) -> &[u8] {
        &self.bytes[text.start as usize..][..text.length as usize]
    }

    #[inline(always)]
    pub fn copy(&self, text: Text, out: &mut Vec<u8>) {
        append_prefix(out, &self.bytes[text.start as usize..], text.length as usize);
    }
}

/// Appends the first `length` bytes. A copy of a fixed size takes no call, so a short one copies too much.
#[inline(always)]
pub(super) fn append_prefix(out: &mut Vec<u8>, bytes: &[u8], length: usize) {
    match bytes.first_chunk::<32>() {
        Some(chunk) if length <= chunk.len() => {
            let end = out.len() + length;
            out.extend_from_slice(chunk);
            out.truncate(end);
        }
        _ => out.extend_from_slice(&bytes[..length]),
    }
}
