//! Random types and constants.

use std::fmt;

use fastrand::Rng;

#[derive(Clone, PartialEq)]
pub enum Type {
    Int(u32),
    Float(u32),
    Vector(u32, Box<Type>),
    Array(u32, Box<Type>),
    Struct { members: Vec<Type>, packed: bool },
}

pub const BOOL: Type = Type::Int(1);
pub const I32: Type = Type::Int(32);
pub const I64: Type = Type::Int(64);

pub fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

pub fn join(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

impl Type {
    pub fn integer(random: &mut Rng) -> Self {
        Self::Int(match random.u32(..20) {
            0..6 => pick(random, &[8, 16, 32, 64]),
            6..8 => 1,
            8..12 => pick(random, &[2, 3, 4, 24, 48, 128]),
            12..18 => random.u32(2..64),
            _ => random.u32(65..=200),
        })
    }

    pub fn float(random: &mut Rng) -> Self {
        Self::Float(pick(random, &[32, 64]))
    }

    pub fn scalar(random: &mut Rng) -> Self {
        if random.u32(..5) == 0 { Self::float(random) } else { Self::integer(random) }
    }

    pub fn in_vector(self, random: &mut Rng) -> Self {
        let lengths: &[u32] = if self.bits() > 64 {
            &[1, 2]
        } else {
            &[1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4, 5, 5, 7, 8, 8, 16, 19]
        };
        Self::Vector(pick(random, lengths), Box::new(self))
    }

    pub fn maybe_in_vector(self, random: &mut Rng) -> Self {
        if random.u32(..4) == 0 { self.in_vector(random) } else { self }
    }

    pub fn aggregate(random: &mut Rng, depth: u32) -> Self {
        const COUNTS: [u32; 8] = [0, 1, 1, 2, 2, 2, 3, 3];
        if random.u32(..3) == 0 {
            return Self::Array(pick(random, &COUNTS), Box::new(Self::any(random, depth - 1)));
        }
        let members = (0..pick(random, &COUNTS)).map(|_| Self::any(random, depth - 1)).collect();
        Self::Struct { members, packed: random.u32(..4) == 0 }
    }

    pub fn any(random: &mut Rng, depth: u32) -> Self {
        if depth > 0 && random.u32(..4) == 0 {
            return Self::aggregate(random, depth);
        }
        Self::scalar(random).maybe_in_vector(random)
    }

    pub fn lanes(&self) -> Option<u32> {
        if let Self::Vector(lanes, _) = self { Some(*lanes) } else { None }
    }

    pub fn lane(&self) -> &Self {
        if let Self::Vector(_, lane) = self { lane } else { self }
    }

    /// `lane`, in as many lanes as this type has.
    pub fn with_lane(&self, lane: Self) -> Self {
        match self.lanes() {
            Some(lanes) => Self::Vector(lanes, Box::new(lane)),
            None => lane,
        }
    }

    pub fn is_float(&self) -> bool {
        matches!(self.lane(), Self::Float(_))
    }

    /// The width of a number, or of each lane of a vector.
    pub fn bits(&self) -> u32 {
        if let Self::Int(bits) | Self::Float(bits) = self.lane() { *bits } else { 0 }
    }

    pub fn total_bits(&self) -> u32 {
        self.bits() * self.lanes().unwrap_or(1)
    }

    pub fn members(&self) -> Vec<Self> {
        match self {
            Self::Vector(count, member) | Self::Array(count, member) => {
                vec![(**member).clone(); *count as usize]
            }
            Self::Struct { members, .. } => members.clone(),
            _ => Vec::new(),
        }
    }

    /// How the name of an intrinsic spells this type.
    pub fn suffix(&self) -> String {
        let lanes = self.lanes().map_or(String::new(), |lanes| format!("v{lanes}"));
        format!("{lanes}{}{}", if self.is_float() { 'f' } else { 'i' }, self.bits())
    }

    /// A constant that is often at the edge of its range.
    pub fn constant(&self, random: &mut Rng) -> String {
        let mut members = || join(self.members().iter().map(|ty| format!("{ty} {}", ty.constant(random))));
        match *self {
            Self::Vector(..) => format!("<{}>", members()),
            Self::Array(..) => format!("[{}]", members()),
            Self::Struct { packed: true, .. } => format!("<{{ {} }}>", members()),
            Self::Struct { .. } => format!("{{ {} }}", members()),
            Self::Int(bits) => {
                let sign = 1 << (bits.min(128) - 1);
                let (any, small) = (random.u128(..), random.u128(..300));
                let value = pick(random, &[0, 1, u128::MAX, sign, sign - 1, any, any, small]);
                let unused = 128 - bits.min(128);
                ((value << unused) as i128 >> unused).to_string()
            }
            Self::Float(_) => {
                let scaled = (random.f32() - 0.5) * 2f32.powi(random.i32(-4..70));
                let edges = [0.0, -0.0, 1.0, -2.5, f32::INFINITY, f32::NEG_INFINITY, f32::NAN];
                let value = if random.bool() { scaled } else { pick(random, &edges) };
                format!("0x{:016X}", f64::from(value).to_bits())
            }
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(bits) => write!(f, "i{bits}"),
            Self::Float(16) => write!(f, "half"),
            Self::Float(32) => write!(f, "float"),
            Self::Float(_) => write!(f, "double"),
            Self::Vector(lanes, lane) => write!(f, "<{lanes} x {lane}>"),
            Self::Array(length, element) => write!(f, "[{length} x {element}]"),
            Self::Struct { members, packed: true } => write!(f, "<{{ {} }}>", join(members)),
            Self::Struct { members, .. } => write!(f, "{{ {} }}", join(members)),
        }
    }
}
