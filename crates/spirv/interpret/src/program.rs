//! A decoded entry point: steps on registers.
//!
//! A register holds one scalar for each lane, and a value is a run of registers. SPIR-V has no recursion,
//! so each value and variable of each function has a place of its own for the whole run.

use std::ops::Range;
use std::sync::Arc;

use cranelift_entity::{PrimaryMap, entity_impl};
use smallvec::SmallVec;
use spiracle_evaluate::{Format, Operation, Shape};
use spiracle_grammar::{GroupOperation, MemorySemantics, Op};
use spiracle_ssa::{Attached, Global};

use crate::built_ins::{Formula, Grid};
use crate::declarations::{Declarations, Leaf};
use crate::image::ImageType;
use crate::memory::{RegionId, Regions};
use crate::printf::Piece;

/// The most instructions and variables in a program.
pub const MAX_SITES: usize = 1 << 21;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reg(pub usize);

impl Reg {
    /// Steps that take several accesses keep their addresses and values in these two.
    pub const ADDRESS: Self = Self(0);
    pub const TRANSIT: Span = Span { first: Self(1), count: 2 };
    pub const FIRST_FREE: Self = Self(3);
}

/// The registers of a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Span {
    pub first: Reg,
    pub count: usize,
}

impl Span {
    #[inline]
    pub fn at(self, component: usize) -> Reg {
        Reg(self.first.0 + component)
    }

    #[inline]
    pub fn part(self, first: usize, count: usize) -> Self {
        Self { first: self.at(first), count }
    }

    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Reg> + Clone {
        (self.first.0..self.first.0 + self.count).map(Reg)
    }
}

impl From<Reg> for Span {
    fn from(first: Reg) -> Self {
        Self { first, count: 1 }
    }
}

/// A value, with what its bits stand for.
#[derive(Clone, Copy)]
pub struct Typed {
    pub span: Span,
    pub format: Format,
}

impl Typed {
    pub fn shape(self) -> Shape {
        self.format.vector(self.span.count)
    }
}

/// The position of a step. Of lanes that have parted, those at the lowest run first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pc(u32);
entity_impl!(Pc);

impl Pc {
    #[inline]
    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }

    pub fn previous(self) -> Self {
        Self(self.0 - 1)
    }
}

/// An instruction or a variable that a report can point at.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Site(u32);
entity_impl!(Site);

pub struct SiteData {
    pub op: Op,
    pub attached: Attached,
    pub function: Global,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct EdgeId(u32);
entity_impl!(EdgeId);

/// The way from one block to another, with the moves that set its phis.
#[derive(Default)]
pub struct Edge {
    pub target: Pc,
    pub moves: Vec<Move>,
    /// The loop that it goes round again, if it leads back.
    pub repeats: Option<Site>,
}

#[derive(Clone, Copy)]
pub struct Move {
    pub from: Span,
    pub to: Reg,
}

pub enum Step {
    Compute(Compute),
    Move(Vec<Move>),
    BuiltIn(Formula, Typed),

    /// Starts the life of a private variable, as zeros.
    Declare {
        storage: Storage,
        is_undefined: bool,
    },
    Chain(Chain),
    Load(Access),
    Store(Access),
    Copy(ByteCopy),
    Atomic(Box<Atomic>),
    /// Something that follows from an address.
    Inspect {
        question: Question,
        pointer: Reg,
        result: Reg,
    },
    Image(Box<ImageAccess>),
    MatrixAccess(Box<MatrixAccess>),
    MatrixProduct(Box<MatrixProduct>),
    Print(Box<Print>),

    /// The register holds memory semantics.
    Fence(Reg),
    SubgroupBarrier(Reg),
    WorkgroupBarrier(Reg),
    OfSubgroup(Box<Collective>),
    OfWorkgroup(Box<Collective>),

    Jump(EdgeId),
    Branch {
        condition: Reg,
        yes: EdgeId,
        no: EdgeId,
    },
    /// The cases are sorted.
    Switch {
        selector: Reg,
        cases: Vec<(u64, EdgeId)>,
        default: EdgeId,
    },
    Call(Pc),
    Return,
    Unreachable,
}

impl Step {
    pub fn ends_block(&self) -> bool {
        matches!(
            self,
            Self::Jump(_) | Self::Branch { .. } | Self::Switch { .. } | Self::Return | Self::Unreachable
        )
    }
}

/// Where a private variable lives.
#[derive(Clone, Copy)]
pub enum Storage {
    Registers(Span),
    Memory(RegionId),
}

/// An operation of the evaluator. Its result's registers come after those of its operands.
pub struct Compute {
    pub operation: Operation,
    pub operands: SmallVec<[Typed; 2]>,
    pub result: Span,
    /// The operands whose bits it only moves or masks. Any undefined bit of another operand makes a whole
    /// result undefined.
    pub bitwise_operands: Range<usize>,
}

pub struct Chain {
    pub base: Reg,
    pub offset: u64,
    pub indexes: Vec<Index>,
    pub result: Reg,
}

pub struct Index {
    pub value: Typed,
    pub stride: u64,
    pub bounds: Bounds,
}

/// What an index may be.
#[derive(Clone, Copy)]
pub enum Bounds {
    Any,
    NotNegative,
    Below(u64),
}

impl Bounds {
    /// What the bits of an index stand for, if they are in bounds. Compilers index 256 items with a byte.
    pub fn index(self, bits: u64, format: Format) -> Option<i64> {
        match self {
            Self::Any => Some(format.signed(bits)),
            Self::NotNegative => Some(format.signed(bits)).filter(|&index| index >= 0),
            Self::Below(length) => (bits < length).then_some(bits as i64),
        }
    }
}

pub struct Access {
    pub pointer: Reg,
    /// The first register of the value, which has one for each leaf.
    pub value: Reg,
    pub leaves: Arc<[Leaf]>,
    pub extent: u64,
    /// A power of two.
    pub alignment: u64,
}

/// Copies `size` bytes, or items of that size.
pub struct ByteCopy {
    pub target: Reg,
    pub source: Reg,
    pub size: Reg,
    /// For an asynchronous copy, whose items the workgroup shares out.
    pub items: Option<Items>,
}

#[derive(Clone, Copy)]
pub struct Items {
    pub count: Reg,
    /// The distance between two in global memory, in items.
    pub stride: Reg,
    pub is_source_strided: bool,
}

pub struct Atomic {
    /// Its value is the one that was there before.
    pub access: Access,
    pub semantics: Reg,
    pub update: Update,
}

pub enum Update {
    None,
    Replace(Reg),
    ReplaceIfEqual {
        value: Reg,
        comparator: Reg,
    },
    Combine(Operation, Reg),
    /// Like `Combine`, where a defined bit of one operand can hide an undefined bit of the other.
    Mask(Operation, Reg),
}

#[derive(Clone, Copy)]
pub enum Question {
    /// How many elements of this stride fit between it and its region's end.
    Length(u64),
    /// The address as 32 bits.
    Narrow,
    /// The address that 32 bits stand for.
    Widen,
    /// The memory semantics of its storage class.
    Semantics,
    /// The address if it has these memory semantics, or else null.
    OnlyIn(MemorySemantics),
}

pub struct ImageAccess {
    pub action: ImageAction,
    pub ty: ImageType,
    /// The handle of the image, and then that of a sampler if it has one.
    pub image: Span,
    pub coordinate: Option<Typed>,
    /// That of all texels, or of each of the four that are gathered.
    pub offsets: Vec<Typed>,
    /// The level of a fetch, which must be 0.
    pub level: Option<Reg>,
    /// The texel that is written, or the result.
    pub value: Typed,
}

#[derive(Clone, Copy)]
pub enum ImageAction {
    Read,
    Write,
    Sample,
    /// The coordinates are first divided by the one after them.
    SampleProjected,
    /// One channel of the four texels that a linear filter would read.
    Gather(usize),
    Pointer,
    Size,
    ChannelType,
    ChannelOrder,
}

/// A load or a store of a cooperative matrix.
pub struct MatrixAccess {
    pub is_store: bool,
    pub pointer: Reg,
    pub matrix: Matrix,
    pub is_column_major: bool,
    pub stride: Reg,
    /// The bytes that one of `stride` stands for.
    pub stride_unit: u64,
}

#[derive(Clone, Copy)]
pub struct Matrix {
    pub value: Typed,
    pub rows: usize,
    pub columns: usize,
    pub is_signed: bool,
}

/// `a * b + c` of cooperative matrices.
pub struct MatrixProduct {
    pub operands: [Matrix; 3],
    pub result: Matrix,
    pub saturates: bool,
}

pub struct Print {
    pub format: PrintFormat,
    pub arguments: Vec<Typed>,
}

pub enum PrintFormat {
    /// OpenCL's, in memory.
    At(Reg),
    /// That of `NonSemantic.DebugPrintf`.
    Known(Vec<Piece>),
}

/// An operation of all active invocations of a subgroup or a workgroup.
pub struct Collective {
    pub kind: CollectiveKind,
    pub value: Span,
    pub result: Span,
}

pub enum CollectiveKind {
    Elect,
    Reduce {
        combine: Operation,
        identity: u64,
        operation: GroupOperation,
        cluster_size: Option<usize>,
    },
    /// The operation compares two components.
    AllEqual(Operation),
    /// Each invocation reads the value of another.
    Read(Source),
    Ballot,
    /// A bit of a ballot: the invocation's own, or the one that a register names.
    BallotBit(Option<Reg>),
    BallotCount(GroupOperation),
    BallotLowest,
    BallotHighest,
}

#[derive(Clone, Copy)]
pub enum Source {
    First,
    /// An index, or a local id of two or three components.
    Id(Span),
    Xor(Reg),
    Up(Reg),
    Down(Reg),
    Rotate {
        by: Reg,
        cluster_size: Option<usize>,
    },
    InQuad(Reg),
    AcrossQuad(Reg),
}

pub struct Program<'a> {
    pub declarations: &'a Declarations<'a>,
    pub grid: Grid,
    pub steps: PrimaryMap<Pc, (Step, Site)>,
    pub edges: PrimaryMap<EdgeId, Edge>,
    pub sites: PrimaryMap<Site, SiteData>,
    pub start: Pc,
    pub register_count: usize,
    pub constants: Vec<(Span, Arc<[u64]>)>,
    /// The registers of each `OpUndef`.
    pub undefined: Vec<(Span, Site)>,
    pub regions: Regions,
    /// The variables of the workgroup that start as zeros.
    pub zeroed: Vec<RegionId>,
    pub is_kernel: bool,
    /// Whether a workgroup may see another's work in what an atomic gives it.
    pub reads_global_atomics: bool,
    pub checks: bool,
    pub max_steps: u64,
    pub max_memory: u64,
}
