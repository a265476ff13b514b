//! Interned constants. The parts of a constant always have lower handles than the constant itself.

use std::hash::BuildHasher;

use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap, entity_impl};
use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::{Flags, Global, Metadata, Op, Type, TypeData, Types};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Constant(u32);
entity_impl!(Constant, "constant");

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ConstantData {
    /// The bits of an integer or a float of at most 64 bits, zero-extended.
    Bits(u64),
    /// The bits of a wider number, in words from the least significant on.
    WideBits(Box<[u64]>),
    /// A null pointer, or the zeros of a type that is not a number.
    Zero,
    /// `undef` or `poison`.
    Undefined,
    /// The members of a struct, an array or a vector.
    Members(Box<[Constant]>),
    /// The address of a function or a variable.
    Global(Global),
    Expression(Op, Flags, Box<[Constant]>),
    /// An argument of type `metadata`. One that wraps a value has no node.
    Metadata(Option<Metadata>),
    /// Inline assembly: its text, then its constraints.
    Assembly(Box<[Box<str>; 2]>),
}

#[derive(Clone, Debug, Default)]
pub struct Constants {
    data: PrimaryMap<Constant, (Type, ConstantData)>,
    /// Only the handles, so that the table stays small and a long list of members is not kept twice.
    interned: HashTable<Constant>,
    hasher: RandomState,
}

impl std::ops::Index<Constant> for Constants {
    type Output = ConstantData;

    #[inline]
    fn index(&self, constant: Constant) -> &ConstantData {
        &self.data[constant].1
    }
}

impl Constants {
    pub fn intern(&mut self, ty: Type, data: ConstantData) -> Constant {
        let key = (ty, data);
        let hash = self.hasher.hash_one(&key);
        if let Some(&known) = self.interned.find(hash, |&it| self.data[it] == key) {
            return known;
        }
        let constant = self.data.push(key);
        self.index_by(hash, constant);
        constant
    }

    fn index_by(&mut self, hash: u64, constant: Constant) {
        self.interned.insert_unique(hash, constant, |&it| self.hasher.hash_one(&self.data[it]));
    }

    pub(crate) fn renumber_globals(&mut self, renumbered: &SecondaryMap<Global, Global>) {
        self.interned.retain(|it| !matches!(self.data[*it].1, ConstantData::Global(_)));
        for constant in self.handles() {
            if let ConstantData::Global(global) = &mut self.data[constant].1 {
                *global = renumbered[*global];
                self.index_by(self.hasher.hash_one(&self.data[constant]), constant);
            }
        }
    }

    #[inline]
    pub fn type_of(&self, constant: Constant) -> Type {
        self.data[constant].0
    }

    pub fn handles(&self) -> impl ExactSizeIterator<Item = Constant> + use<> {
        (0..self.data.len() as u32).map(Constant)
    }

    /// The constants that `constant` is directly made of.
    pub fn parts(&self, constant: Constant) -> &[Constant] {
        match &self[constant] {
            ConstantData::Members(parts) | ConstantData::Expression(_, _, parts) => parts,
            _ => &[],
        }
    }

    /// The constants that are wanted, and those that have such a one among their parts at any depth.
    pub fn containing(&self, is_wanted: impl Fn(Constant) -> bool) -> EntitySet<Constant> {
        let mut found = EntitySet::with_capacity(self.data.len());
        for constant in self.handles() {
            if is_wanted(constant) || self.parts(constant).iter().any(|&part| found.contains(part)) {
                found.insert(constant);
            }
        }
        found
    }

    /// A number of type `ty`, in every lane if that is a vector. `word(n)` gives its n-th 64 bits.
    pub fn from_words(&mut self, types: &Types, ty: Type, word: impl Fn(u32) -> u64) -> Constant {
        let bits = types.scalar_bits(ty).unwrap_or(64);
        let masked = |at: u32| word(at) & u64::MAX >> (64 * at + 64).saturating_sub(bits);
        let data = match bits {
            ..=64 => ConstantData::Bits(masked(0)),
            _ => ConstantData::WideBits((0..bits.div_ceil(64)).map(masked).collect()),
        };
        let scalar = self.intern(types.scalar(ty), data);
        self.splat(types, ty, scalar)
    }

    /// `value`, sign-extended or truncated to `ty`.
    pub fn signed(&mut self, types: &Types, ty: Type, value: i64) -> Constant {
        self.from_words(types, ty, |at| if at == 0 { value } else { value >> 63 } as u64)
    }

    /// `scalar` in every lane of `ty`.
    fn splat(&mut self, types: &Types, ty: Type, scalar: Constant) -> Constant {
        match types.lanes(ty) {
            Some(lanes) => self.intern(ty, ConstantData::Members(vec![scalar; lanes as usize].into())),
            None => scalar,
        }
    }

    pub fn zero(&mut self, types: &Types, ty: Type) -> Constant {
        match types[ty] {
            TypeData::Int(_) | TypeData::Float(_) => self.signed(types, ty, 0),
            _ => self.intern(ty, ConstantData::Zero),
        }
    }

    /// A member of a struct, an array or a vector, unless that is an expression.
    pub fn member(&mut self, types: &Types, constant: Constant, index: u64) -> Option<Constant> {
        let ty = types.member(self.type_of(constant), index)?;
        match &self[constant] {
            ConstantData::Members(members) => members.get(index as usize).copied(),
            ConstantData::Zero => Some(self.zero(types, ty)),
            ConstantData::Undefined => Some(self.intern(ty, ConstantData::Undefined)),
            _ => None,
        }
    }

    /// The value of a number that fits in 64 bits, or of a vector that has it in every lane.
    pub fn bits(&self, constant: Constant) -> Option<u64> {
        match &self[constant] {
            ConstantData::Bits(bits) => Some(*bits),
            ConstantData::Zero => Some(0),
            ConstantData::WideBits(words) if words[1..].iter().all(|&word| word == 0) => Some(words[0]),
            ConstantData::Members(lanes) if lanes.iter().all(|&lane| lane == lanes[0]) => {
                self.bits(*lanes.first()?)
            }
            _ => None,
        }
    }
}
