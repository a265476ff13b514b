//! What an instruction does. Its operands are kept apart, in the [`Body`](crate::Body).

use cranelift_entity::packed_option::PackedOption;

use crate::{Attachments, Intrinsic, Metadata, Type};

keywords! {
    BinaryOp {
        Add = "add", Sub = "sub", Mul = "mul", UDiv = "udiv", SDiv = "sdiv", URem = "urem", SRem = "srem",
        Shl = "shl", LShr = "lshr", AShr = "ashr", And = "and", Or = "or", Xor = "xor",
        FAdd = "fadd", FSub = "fsub", FMul = "fmul", FDiv = "fdiv", FRem = "frem",
    }
}

impl BinaryOp {
    pub fn is_float(self) -> bool {
        self as u8 >= Self::FAdd as u8
    }
}

keywords! {
    CastOp {
        Trunc = "trunc", ZExt = "zext", SExt = "sext", FpToUi = "fptoui", FpToSi = "fptosi",
        UiToFp = "uitofp", SiToFp = "sitofp", FpTrunc = "fptrunc", FpExt = "fpext", PtrToInt = "ptrtoint",
        IntToPtr = "inttoptr", Bitcast = "bitcast", AddrSpaceCast = "addrspacecast", PtrToAddr = "ptrtoaddr",
    }
}

keywords! {
    IntPredicate {
        Eq = "eq", Ne = "ne", Ugt = "ugt", Uge = "uge", Ult = "ult", Ule = "ule",
        Sgt = "sgt", Sge = "sge", Slt = "slt", Sle = "sle",
    }
}

impl IntPredicate {
    pub fn is_signed(self) -> bool {
        self as u8 >= Self::Sgt as u8
    }

    /// The same order on unsigned numbers.
    pub fn unsigned(self) -> Self {
        if self.is_signed() { Self::ALL[self as usize - 4] } else { self }
    }
}

keywords! {
    FloatPredicate {
        False = "false", Oeq = "oeq", Ogt = "ogt", Oge = "oge", Olt = "olt", Ole = "ole", One = "one",
        Ord = "ord", Uno = "uno", Ueq = "ueq", Ugt = "ugt", Uge = "uge", Ult = "ult", Ule = "ule", Une = "une",
        True = "true",
    }
}

keywords! {
    RmwOp {
        Xchg = "xchg", Add = "add", Sub = "sub", And = "and", Nand = "nand", Or = "or", Xor = "xor",
        Max = "max", Min = "min", UMax = "umax", UMin = "umin", FAdd = "fadd", FSub = "fsub", FMax = "fmax",
        FMin = "fmin", UIncWrap = "uinc_wrap", UDecWrap = "udec_wrap", USubCond = "usub_cond",
        USubSat = "usub_sat", FMaximum = "fmaximum", FMinimum = "fminimum",
    }
}

impl RmwOp {
    pub fn is_float(self) -> bool {
        matches!(self, Self::FAdd | Self::FSub | Self::FMax | Self::FMin | Self::FMaximum | Self::FMinimum)
    }
}

keywords! {
    Ordering {
        Unordered = "unordered", Monotonic = "monotonic", Acquire = "acquire", Release = "release",
        AcquireRelease = "acq_rel", Sequential = "seq_cst",
    }
}

/// Who takes part in an atomic operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SyncScope {
    SingleThread,
    Subgroup,
    Workgroup,
    Device,
    System,
}

impl SyncScope {
    /// An unknown name gets the widest scope, which is never wrong.
    pub(crate) fn named(name: &[u8]) -> Self {
        match name {
            b"singlethread" | b"work_item" => Self::SingleThread,
            b"subgroup" | b"sub_group" => Self::Subgroup,
            // A warp or a wavefront need not fit in a sub-group.
            b"workgroup" | b"work_group" | b"block" | b"wavefront" => Self::Workgroup,
            b"device" | b"agent" => Self::Device,
            _ => Self::System,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Atomic {
    pub ordering: Ordering,
    pub scope: SyncScope,
}

/// An operation. Each variant's comment lists its operands, where they are not obvious.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// A parameter of the function. These come first, and are in no block.
    Parameter,
    Binary(BinaryOp),
    FNeg,
    Cast(CastOp),
    ICmp(IntPredicate),
    FCmp(FloatPredicate),
    Select,
    Freeze,
    /// Pairs of a value and the block that it comes from.
    Phi,
    ExtractElement,
    InsertElement,
    ShuffleVector,
    /// The aggregate, then literal indices.
    ExtractValue,
    /// The aggregate, the new member, then literal indices.
    InsertValue,
    /// All the members of a struct, an array or a vector. Only consumers create it.
    Construct,
    /// The number of elements.
    Alloca(Type),
    Load(Option<Atomic>),
    /// The address, then the value.
    Store(Option<Atomic>),
    GetElementPtr(Type),
    AtomicRmw(RmwOp, Atomic),
    /// The address, the expected value, the new value. The second ordering is that of a failure.
    CmpXchg(Atomic, Ordering),
    Fence(Atomic),
    /// The callee, then the arguments.
    Call,
    /// A call of one of the target-independent `llvm.*` functions: only the arguments.
    Intrinsic(Intrinsic),
    Return,
    /// A block; or a condition and two blocks.
    Branch,
    /// The selector, the default block, then pairs of a constant and a block. A selector that is a pointer
    /// comes from `indirectbr`, and has cases of type `i64`.
    Switch,
    Unreachable,
}

impl Op {
    pub fn is_terminator(self) -> bool {
        matches!(self, Self::Return | Self::Branch | Self::Switch | Self::Unreachable)
    }

    /// The word that starts the instruction in text.
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Parameter => "parameter",
            Self::Binary(op) => op.keyword(),
            Self::FNeg => "fneg",
            Self::Cast(op) => op.keyword(),
            Self::ICmp(_) => "icmp",
            Self::FCmp(_) => "fcmp",
            Self::Select => "select",
            Self::Freeze => "freeze",
            Self::Phi => "phi",
            Self::ExtractElement => "extractelement",
            Self::InsertElement => "insertelement",
            Self::ShuffleVector => "shufflevector",
            Self::ExtractValue => "extractvalue",
            Self::InsertValue | Self::Construct => "insertvalue",
            Self::Alloca(_) => "alloca",
            Self::Load(_) => "load",
            Self::Store(_) => "store",
            Self::GetElementPtr(_) => "getelementptr",
            Self::AtomicRmw(..) => "atomicrmw",
            Self::CmpXchg(..) => "cmpxchg",
            Self::Fence(_) => "fence",
            Self::Call => "call",
            Self::Intrinsic(intrinsic) => intrinsic.name(),
            Self::Return => "ret",
            Self::Branch => "br",
            Self::Switch => "switch",
            Self::Unreachable => "unreachable",
        }
    }
}

/// The keywords that qualify an instruction. Those that only help an optimizer are not kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags(pub(crate) u16);

impl Flags {
    pub const NONE: Self = Self(0);
    pub const NO_NANS: Self = Self(1 << 1);
    pub const NO_INFS: Self = Self(1 << 2);
    pub const NO_SIGNED_ZEROS: Self = Self(1 << 3);
    pub const ALLOW_RECIPROCAL: Self = Self(1 << 4);
    pub const ALLOW_CONTRACT: Self = Self(1 << 5);
    pub const APPROXIMATE: Self = Self(1 << 6);
    pub const ALLOW_REASSOCIATE: Self = Self(1 << 7);
    /// All of the above, which have the same bits in bitcode.
    pub const FAST: Self = Self(0xfe);
    pub const NO_UNSIGNED_WRAP: Self = Self(1 << 8);
    pub const NO_SIGNED_WRAP: Self = Self(1 << 9);
    pub const IN_BOUNDS: Self = Self(1 << 10);
    pub const VOLATILE: Self = Self(1 << 11);
    /// Marks exception handling, which is gone before a module leaves the reader.
    pub(crate) const UNWINDS: Self = Self(1 << 12);
    /// Marks a call whose last operand is a convergence token, which is gone by then too.
    pub(crate) const CONVERGES: Self = Self(1 << 13);

    pub fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    #[must_use]
    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    #[must_use]
    pub fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::NONE }
    }
}

impl std::ops::BitOr for Flags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// An alignment as bitcode writes it: its logarithm plus one, or zero where none is stated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Align(u8);

impl Align {
    /// The alignment of an address that is a multiple of `bytes`, up to 2³¹.
    pub fn of(bytes: u64) -> Self {
        Self(bytes.trailing_zeros().min(31) as u8 + 1)
    }

    pub(crate) fn from_code(code: u64) -> Self {
        Self(code.min(32) as u8)
    }

    pub fn bytes(self) -> Option<u32> {
        self.0.checked_sub(1).map(|exponent| 1 << exponent)
    }
}

/// Where an instruction came from, and what was attached to it there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    /// The byte offset in the text. Bitcode leaves it zero.
    pub offset: u32,
    /// The `!dbg` attachment.
    pub location: PackedOption<Metadata>,
    pub attachments: Attachments,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub op: Op,
    /// The type of the result, which may be `void`.
    pub ty: Type,
    pub flags: Flags,
    /// That of the memory accessed. For a call, the least that any argument states.
    pub align: Align,
    pub origin: Origin,
}

const _: () = assert!(size_of::<Instruction>() == 28);

impl Instruction {
    pub fn new(op: Op, ty: Type) -> Self {
        Self { op, ty, flags: Flags::NONE, align: Align::default(), origin: Origin::default() }
    }
}
