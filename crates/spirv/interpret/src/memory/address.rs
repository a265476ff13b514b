//! Every variable and buffer is a region. An address holds its region's number, so a pointer that runs
//! off one never lands in another, even by way of an integer.

use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use spiracle_ssa::round_up;

use super::{Domain, PAGE};
use crate::declarations::Ty;
use crate::program::Site;
use crate::{Image, Slot};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct RegionId(u32);
entity_impl!(RegionId);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Space {
    /// Each invocation has its own.
    Private,
    Workgroup,
    /// Global memory that the program may write.
    Global,
    /// Global memory that it does not write, which needs no history.
    Constant,
}

impl Space {
    /// That of memory in which accesses can race.
    pub fn domain(self) -> Option<Domain> {
        match self {
            Self::Workgroup => Some(Domain::Workgroup),
            Self::Global => Some(Domain::Global),
            Self::Private | Self::Constant => None,
        }
    }
}

pub struct Region {
    /// As messages name it.
    pub name: String,
    pub site: Site,
    pub space: Space,
    /// Its position in its space.
    pub start: usize,
    pub size: u64,
    /// What global or constant memory holds at first.
    pub bytes: Vec<u8>,
    /// The type of a variable.
    pub ty: Option<Ty>,
    pub slot: Option<Slot>,
    pub image: Option<Image>,
    /// Its address where pointers have 32 bits.
    narrow_start: u64,
}

impl Region {
    pub fn new(name: String, site: Site, space: Space, size: u64) -> Self {
        let bytes = Vec::new();
        Self { name, site, space, start: 0, size, bytes, ty: None, slot: None, image: None, narrow_start: 0 }
    }

    /// Whether it has all of `count` bytes from `offset` on.
    pub fn holds(&self, offset: i64, count: u64) -> bool {
        u64::try_from(offset).is_ok_and(|offset| offset.saturating_add(count) <= self.size)
    }
}

/// From the top: a bit that marks it as strayed, a region, and a signed offset. Null is in no region.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Address(pub u64);

impl Address {
    const OFFSET_WIDTH: u32 = 40;
    /// The distance from one region to the next.
    pub const REGION_STRIDE: u64 = 1 << Self::OFFSET_WIDTH;
    /// It came from an index outside an array.
    pub const STRAYED: u64 = 1 << 63;

    #[inline]
    pub fn of(region: RegionId) -> Self {
        Self((region.index() as u64 + 1) << Self::OFFSET_WIDTH)
    }

    /// The number of the nearest region, plus one.
    #[inline]
    pub fn tag(self) -> u64 {
        self.0.wrapping_add(Self::REGION_STRIDE / 2) >> Self::OFFSET_WIDTH
    }

    #[inline]
    pub fn offset(self) -> i64 {
        self.0.wrapping_sub(self.tag() << Self::OFFSET_WIDTH) as i64
    }
}

/// The gap on each side of a region, among 32-bit addresses.
const NARROW_GAP: u64 = 4096;

/// Moves `end` past `size` bytes and their padding, and returns where they start.
fn append(end: &mut u64, size: u64, alignment: u64) -> u64 {
    std::mem::replace(end, end.saturating_add(round_up(size, alignment)))
}

#[derive(Default)]
pub struct Regions {
    pub all: PrimaryMap<RegionId, Region>,
    /// The size of each space but the constant one.
    pub private_size: u64,
    pub workgroup_size: u64,
    pub global_size: u64,
    pub narrow_end: u64,
}

impl Regions {
    pub fn add(&mut self, mut region: Region) -> RegionId {
        self.narrow_end = self.narrow_end.saturating_add(2 * NARROW_GAP);
        region.narrow_start = append(&mut self.narrow_end, region.size, NARROW_GAP);
        match region.space {
            Space::Private => region.start = append(&mut self.private_size, region.size, 8) as usize,
            Space::Workgroup => region.start = append(&mut self.workgroup_size, region.size, 8) as usize,
            Space::Global | Space::Constant => {}
        }
        self.all.push(region)
    }

    /// Global memory is constant until a step is found that may write it.
    pub fn make_writable(&mut self, region: RegionId) {
        let region = &mut self.all[region];
        if region.space == Space::Constant {
            region.space = Space::Global;
            region.start = append(&mut self.global_size, region.size, PAGE as u64) as usize;
        }
    }

    /// The region that an address is in or near.
    #[inline]
    pub fn find_id(&self, address: Address) -> Option<RegionId> {
        let index = address.tag().wrapping_sub(1);
        (index < self.all.len() as u64).then(|| RegionId::new(index as usize))
    }

    #[inline]
    pub fn find(&self, address: Address) -> Option<&Region> {
        self.find_id(address).map(|id| &self.all[id])
    }

    /// The address as 32 bits.
    pub fn narrow(&self, address: u64) -> u64 {
        let address = Address(address);
        let start = self.find(address).map_or(0, |region| region.narrow_start);
        start.wrapping_add_signed(address.offset()) & u64::from(u32::MAX)
    }

    /// The inverse of [`Self::narrow`].
    pub fn widen(&self, narrow: u64) -> u64 {
        let regions = self.all.values().as_slice();
        match regions.partition_point(|region| region.narrow_start - NARROW_GAP <= narrow).checked_sub(1) {
            Some(index) => (Address::of(RegionId::new(index)).0 + narrow) - regions[index].narrow_start,
            None => narrow,
        }
    }
}
