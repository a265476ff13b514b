//! What a run is given: its sizes, its limits and its resources.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use spiracle_evaluate::Format;

use crate::{Image, Sampler};

/// Where a resource is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Slot {
    /// A descriptor.
    Binding {
        /// Its `DescriptorSet`.
        set: u32,
        /// Its `Binding`.
        binding: u32,
        /// Its index in an array of descriptors, or 0.
        element: u32,
    },
    /// A kernel's argument, counted from 0.
    Argument(u32),
    /// The push constants.
    Push,
}

impl Slot {
    /// A binding that is no array, or the first element of one.
    pub const fn binding(set: u32, binding: u32) -> Self {
        Self::Binding { set, binding, element: 0 }
    }
}

/// `0.1`, `0.1.2` for a later element of an array, `arg0` or `push`.
impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Binding { set, binding, element: 0 } => write!(f, "{set}.{binding}"),
            Self::Binding { set, binding, element } => write!(f, "{set}.{binding}.{element}"),
            Self::Argument(index) => write!(f, "arg{index}"),
            Self::Push => f.write_str("push"),
        }
    }
}

/// Eight bytes of a resource that hold the address of another during the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link {
    pub offset: usize,
    pub target: Slot,
}

/// The type of a number, as it is written and shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Number {
    pub format: Format,
    pub is_signed: bool,
}

/// A buffer, a value, an image, a sampler, or an image with its sampler.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Resource {
    /// A null pointer and a sampler have none.
    pub bytes: Option<Vec<u8>>,
    pub image: Option<Image>,
    pub sampler: Option<Sampler>,
    pub links: Vec<Link>,
    /// What the bytes were given as, if all as one type.
    pub numbers: Option<Number>,
}

impl From<Vec<u8>> for Resource {
    fn from(bytes: Vec<u8>) -> Self {
        Self { bytes: Some(bytes), ..Self::default() }
    }
}

impl Resource {
    pub fn bytes(&self) -> &[u8] {
        self.bytes.as_deref().unwrap_or_default()
    }

    /// The bytes, with each link's address filled in.
    pub fn linked(&self, address_of: impl Fn(Slot) -> u64) -> Vec<u8> {
        let mut bytes = self.bytes().to_vec();
        for link in &self.links {
            bytes[link.offset..][..8].copy_from_slice(&address_of(link.target).to_le_bytes());
        }
        bytes
    }
}

#[derive(Clone, Debug)]
pub struct Launch {
    /// Needed only if there are several entry points.
    pub entry: Option<String>,
    pub groups: [u32; 3],
    /// It sets the specialization constants that a shader takes its size from.
    pub local_size: Option<[u32; 3]>,
    /// What a kernel's `get_work_dim` gives.
    pub dimensions: u32,
    /// With none, it is the one that a kernel requires, a device's own, or 32.
    pub subgroup_size: Option<u32>,
    pub resources: BTreeMap<Slot, Resource>,
    /// The bytes of specialization constants, by their ids.
    pub constants: BTreeMap<u32, Vec<u8>>,
    /// Whether undefined behaviour ends the run with an error.
    pub checks: bool,
    /// The most steps of one workgroup. A step is one instruction for one subgroup.
    pub max_steps: u64,
    /// The most bytes that the run may take, besides the resources.
    pub max_memory: u64,
    /// What `printf` wrote, even if the run then failed.
    pub printed: Vec<u8>,
    /// The slots whose bytes the run has changed.
    pub changed: BTreeSet<Slot>,
}

impl Default for Launch {
    fn default() -> Self {
        Self {
            entry: None,
            groups: [1; 3],
            local_size: None,
            dimensions: 1,
            subgroup_size: None,
            resources: BTreeMap::new(),
            constants: BTreeMap::new(),
            checks: true,
            max_steps: Self::MAX_STEPS,
            max_memory: Self::MAX_MEMORY,
            changed: BTreeSet::new(),
            printed: Vec::new(),
        }
    }
}

impl Launch {
    pub const MAX_STEPS: u64 = 100_000_000;
    pub const MAX_MEMORY: u64 = 4 << 30;

    /// Gives a slot plain bytes.
    pub fn set(&mut self, slot: Slot, bytes: impl Into<Vec<u8>>) {
        self.resources.insert(slot, bytes.into().into());
    }

    /// The bytes in a slot, or none if it is empty.
    pub fn bytes(&self, slot: Slot) -> &[u8] {
        self.resources.get(&slot).map_or(&[], Resource::bytes)
    }

    /// Takes what a run left in a slot. Addresses mean nothing outside the run, so links stay as they were.
    pub fn write_back(&mut self, slot: Slot, mut bytes: Vec<u8>) {
        let Some(resource) = self.resources.get_mut(&slot) else { return };
        for link in &resource.links {
            bytes[link.offset..][..8].copy_from_slice(&resource.bytes()[link.offset..][..8]);
        }
        self.changed.extend((bytes != resource.bytes()).then_some(slot));
        resource.bytes = Some(bytes);
    }

    /// The slots that are filled for a binding, in order.
    pub fn elements(&self, set: u32, binding: u32) -> impl Iterator<Item = Slot> {
        let slots = (0..).map(move |element| Slot::Binding { set, binding, element });
        slots.take_while(|slot| self.resources.contains_key(slot))
    }
}
