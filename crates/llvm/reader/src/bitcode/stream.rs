//! The bitstream container: nested blocks of records, compressed by abbreviations.

use super::malformed;
use crate::Result;

const BLOCK_INFO: u64 = 0;
/// Blocks with higher ids are never read.
const KINDS: usize = 32;

#[derive(Clone, Copy)]
enum Encoding {
    Literal(u64),
    Fixed(u32),
    Variable(u32),
    Array,
    Char6,
    Blob,
}

type Abbreviation = Box<[Encoding]>;

/// Reads numbers of any width, least significant bit first.
#[derive(Clone, Copy)]
pub(super) struct Bits<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> Bits<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    fn remaining(&self) -> usize {
        (self.bytes.len() * 8).saturating_sub(self.position)
    }

    /// `width` is at most 32.
    #[inline(always)]
    fn fixed(&mut self, width: u32) -> Result<u64> {
        let word = match self.bytes.get(self.position / 8..).and_then(<[u8]>::first_chunk) {
            Some(chunk) => u64::from_le_bytes(*chunk),
            None => self.last_word(width)?,
        };
        let value = word >> (self.position % 8) & ((1 << width) - 1);
        self.position += width as usize;
        Ok(value)
    }

    #[cold]
    fn last_word(self, width: u32) -> Result<u64> {
        if self.remaining() < width as usize {
            return Err(malformed("the file ends too early"));
        }
        Ok(self.bytes.iter().skip(self.position / 8).rfold(0, |word, &byte| word << 8 | u64::from(byte)))
    }

    /// Chunks of `width` bits, whose top bit says that another follows.
    #[inline(always)]
    pub fn variable(&mut self, width: u32) -> Result<u64> {
        let more = 1 << (width - 1);
        let (mut value, mut shift) = (0, 0);
        while shift < 64 {
            let chunk = self.fixed(width)?;
            value |= (chunk & (more - 1)) << shift;
            if chunk & more == 0 {
                return Ok(value);
            }
            shift += width - 1;
        }
        Err(malformed("a number has more than 64 bits"))
    }

    /// A count of things that each take at least one bit.
    fn count(&mut self, width: u32) -> Result<usize> {
        let count = self.variable(width)?;
        if count > self.remaining() as u64 {
            Err(malformed("the file ends too early"))
        } else {
            Ok(count as usize)
        }
    }

    /// `length` bytes that start and end on a multiple of 32 bits.
    fn aligned_bytes(&mut self, length: usize) -> Result<&'a [u8]> {
        let start = self.position.next_multiple_of(32) / 8;
        let bytes =
            self.bytes.get(start..start + length).ok_or_else(|| malformed("the file ends too early"))?;
        self.position = (start + length).next_multiple_of(4) * 8;
        Ok(bytes)
    }

    #[inline(always)]
    fn scalar(&mut self, encoding: Encoding) -> Result<u64> {
        const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
        match encoding {
            Encoding::Literal(value) => Ok(value),
            Encoding::Fixed(width) => self.fixed(width),
            Encoding::Variable(width) => self.variable(width),
            Encoding::Char6 => Ok(CHAR6[self.fixed(6)? as usize].into()),
            Encoding::Array | Encoding::Blob => Err(malformed("an abbreviation has a misplaced array")),
        }
    }

    fn abbreviation(&mut self) -> Result<Abbreviation> {
        let count = self.count(5)?;
        // Literals take no room in a record, so many of them would multiply the work without bound.
        if count > 64 {
            return Err(malformed("an abbreviation has too many fields"));
        }
        let encoding = |_| {
            if self.fixed(1)? == 1 {
                return self.variable(8).map(Encoding::Literal);
            }
            Ok(match self.fixed(3)? {
                kind @ (1 | 2) => match (kind, self.variable(5)?) {
                    (_, 0) => Encoding::Literal(0),
                    (1, width @ ..=32) => Encoding::Fixed(width as u32),
                    (2, width @ 2..=32) => Encoding::Variable(width as u32),
                    _ => return Err(malformed("an abbreviation has an impossible width")),
                },
                3 => Encoding::Array,
                4 => Encoding::Char6,
                5 => Encoding::Blob,
                _ => return Err(malformed("an abbreviation has an unknown encoding")),
            })
        };
        (0..count).map(encoding).collect()
    }
}

/// The abbreviations that the block-info block gives to every block of a kind.
#[derive(Clone, Default)]
pub(super) struct BlockInfo([Vec<Abbreviation>; KINDS]);

#[derive(Default)]
pub(super) struct Record<'a> {
    pub fields: Vec<u64>,
    pub blob: &'a [u8],
}

pub(super) enum Entry<'a> {
    /// A record's code. Its contents are in the [`Record`] that was passed in.
    Record(u64),
    Block(Block<'a>),
}

/// A cursor over the entries of one block. To skip a block, drop it.
#[derive(Clone)]
pub(super) struct Block<'a> {
    pub id: u64,
    bits: Bits<'a>,
    width: u32,
    abbreviations: Vec<Abbreviation>,
}

impl<'a> Block<'a> {
    /// The top level of a file, after its magic number.
    pub fn top_level(bytes: &'a [u8]) -> Self {
        Self { id: u64::MAX, bits: Bits::new(bytes), width: 2, abbreviations: Vec::new() }
    }

    pub fn bytes(&self) -> usize {
        self.bits.bytes.len()
    }

    pub fn next(&mut self, info: &mut BlockInfo, record: &mut Record<'a>) -> Result<Option<Entry<'a>>> {
        while self.id != u64::MAX || self.bits.remaining() >= 64 {
            match self.bits.fixed(self.width)? {
                0 => break,
                1 => match self.enter()? {
                    block if block.id == BLOCK_INFO => block.read_info(info, record)?,
                    block => return Ok(Some(Entry::Block(block))),
                },
                2 => self.abbreviations.push(self.bits.abbreviation()?),
                id => return self.record(id, info, record).map(|code| Some(Entry::Record(code))),
            }
        }
        Ok(None)
    }

    /// The code of the next record, in a block where nested blocks mean nothing.
    pub fn next_record(&mut self, info: &mut BlockInfo, record: &mut Record<'a>) -> Result<Option<u64>> {
        loop {
            match self.next(info, record)? {
                Some(Entry::Block(_)) => {}
                Some(Entry::Record(code)) => return Ok(Some(code)),
                None => return Ok(None),
            }
        }
    }

    fn enter(&mut self) -> Result<Self> {
        let (id, width) = (self.bits.variable(8)?, self.bits.variable(4)?);
        if !(1..=32).contains(&width) {
            return Err(malformed("a block has an impossible width"));
        }
        self.bits.aligned_bytes(0)?;
        let words = self.bits.fixed(32)? as usize;
        let bits = Bits::new(self.bits.aligned_bytes(words * 4)?);
        Ok(Self { id, bits, width: width as u32, abbreviations: Vec::new() })
    }

    fn read_info(mut self, info: &mut BlockInfo, record: &mut Record<'a>) -> Result<()> {
        const SET_BLOCK: u64 = 1;
        let mut subject = BLOCK_INFO;
        loop {
            match self.bits.fixed(self.width)? {
                0 => return Ok(()),
                1 => _ = self.enter()?,
                2 => {
                    let abbreviation = self.bits.abbreviation()?;
                    if let Some(shared) = info.0.get_mut(subject as usize) {
                        shared.push(abbreviation);
                    }
                }
                id => {
                    if let (SET_BLOCK, Some(&block)) = (self.record(id, info, record)?, record.fields.first())
                    {
                        subject = block;
                    }
                }
            }
        }
    }

    fn record(&mut self, id: u64, info: &BlockInfo, record: &mut Record<'a>) -> Result<u64> {
        let bits = &mut self.bits;
        record.fields.clear();
        record.blob = &[];
        let Some(index) = (id as usize).checked_sub(4) else {
            let code = bits.variable(6)?;
            for _ in 0..bits.count(6)? {
                record.fields.push(bits.variable(6)?);
            }
            return Ok(code);
        };
        let shared = info.0.get(self.id as usize).map_or(&[][..], Vec::as_slice);
        let abbreviation = shared.get(index).or_else(|| self.abbreviations.get(index - shared.len()));
        let Some([code, rest @ ..]) = abbreviation.map(|encodings| &encodings[..]) else {
            return Err(malformed("a record uses an abbreviation that is not defined"));
        };
        let code = bits.scalar(*code)?;
        for (at, &encoding) in rest.iter().enumerate() {
            match (encoding, &rest[at + 1..]) {
                (Encoding::Array, &[element]) if !matches!(element, Encoding::Literal(_)) => {
                    for _ in 0..bits.count(6)? {
                        record.fields.push(bits.scalar(element)?);
                    }
                    break;
                }
                (Encoding::Blob, []) => {
                    let length = bits.count(6)?;
                    record.blob = bits.aligned_bytes(length)?;
                }
                _ => record.fields.push(bits.scalar(encoding)?),
            }
        }
        Ok(code)
    }
}
