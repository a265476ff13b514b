//! The target-independent `llvm.*` functions: a row each, with the names and the signature.

/// What a result or an argument may be. Within a signature all `Int`s are one type, as are all
/// `Float`s, and everything up to `WithExponent` has the same number of lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Slot {
    Int,
    Float,
    OtherInt,
    Bool,
    Pointers,
    /// Anything, and the same type wherever it appears.
    Same,
    /// `{ Int, Bool }`
    WithOverflow,
    /// `{ Float, Float }`
    FloatPair,
    /// `{ Float, Int }`
    WithExponent,
    IntVector,
    FloatVector,
    /// An element of the vector.
    Lane,
    ScalarInt,
    Byte,
    Immediate,
    Pointer,
    Void,
    Any,
    /// Any number of further arguments.
    Rest,
}

macro_rules! intrinsics {
    ($($result:ident($($argument:ident),*) { $($variant:ident = $name:literal $(| $alias:literal)*),* $(,)? })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Intrinsic { $($($variant,)*)* }

        impl Intrinsic {
            /// The name, without the suffixes that spell its types.
            pub fn name(self) -> &'static str {
                match self { $($(Self::$variant => concat!("llvm.", $name),)*)* }
            }

            fn from_stem(stem: &str) -> Option<Self> {
                match stem { $($($name $(| $alias)* => Some(Self::$variant),)*)* _ => None }
            }

            pub(crate) fn signature(self) -> (Slot, &'static [Slot]) {
                match self { $($(Self::$variant)|* => (Slot::$result, &[$(Slot::$argument),*]),)* }
            }
        }
    };
}

intrinsics! {
    Int(Int) { CountOnes = "ctpop", ByteSwap = "bswap", BitReverse = "bitreverse" }
    Int(Int, Immediate) { Abs = "abs", LeadingZeros = "ctlz", TrailingZeros = "cttz" }
    Int(Int, Int) {
        SMax = "smax", SMin = "smin", UMax = "umax", UMin = "umin", SMulHigh = "smulh", UMulHigh = "umulh",
        SAddSat = "sadd.sat", UAddSat = "uadd.sat", SSubSat = "ssub.sat", USubSat = "usub.sat",
        SShlSat = "sshl.sat", UShlSat = "ushl.sat", CarrylessMul = "clmul",
    }
    Int(Int, Int, Int) { FunnelLeft = "fshl", FunnelRight = "fshr" }
    Int(Int, Int, Immediate) {
        SMulFixed = "smul.fix", UMulFixed = "umul.fix", SMulFixedSat = "smul.fix.sat", UMulFixedSat = "umul.fix.sat",
    }
    OtherInt(Int, Int) { SCompare = "scmp", UCompare = "ucmp" }
    WithOverflow(Int, Int) {
        SAddOverflow = "sadd.with.overflow", UAddOverflow = "uadd.with.overflow",
        SSubOverflow = "ssub.with.overflow", USubOverflow = "usub.with.overflow",
        SMulOverflow = "smul.with.overflow", UMulOverflow = "umul.with.overflow",
    }
    Float(Float) {
        Sqrt = "sqrt", Sin = "sin", Cos = "cos", Tan = "tan", Asin = "asin", Acos = "acos", Atan = "atan",
        Sinh = "sinh", Cosh = "cosh", Tanh = "tanh", Exp = "exp", Exp2 = "exp2", Exp10 = "exp10", Log = "log",
        Log2 = "log2", Log10 = "log10", FAbs = "fabs", Floor = "floor", Ceil = "ceil", Trunc = "trunc",
        Round = "round", Rint = "rint" | "nearbyint" | "roundeven", Canonicalize = "canonicalize",
        ArithmeticFence = "arithmetic.fence",
    }
    Float(Float, Float) {
        Pow = "pow", Atan2 = "atan2", CopySign = "copysign", MinNum = "minnum", MaxNum = "maxnum",
        Minimum = "minimum", Maximum = "maximum", MinimumNum = "minimumnum", MaximumNum = "maximumnum",
    }
    Float(Float, Float, Float) { Fma = "fma", FMulAdd = "fmuladd" }
    Float(Float, ScalarInt) { PowI = "powi" }
    Float(Float, Int) { Ldexp = "ldexp" }
    WithExponent(Float) { Frexp = "frexp" }
    FloatPair(Float) { Modf = "modf", SinCos = "sincos", SinCosPi = "sincospi" }
    Int(Float) {
        LRound = "lround" | "llround", LRint = "lrint" | "llrint",
        FpToSiSat = "fptosi.sat", FpToUiSat = "fptoui.sat", ToHalfBits = "convert.to.fp16",
    }
    Float(Int) { FromHalfBits = "convert.from.fp16" }
    Bool(Float, Immediate) { IsFpClass = "is.fpclass" }
    Lane(IntVector) {
        ReduceAdd = "vector.reduce.add", ReduceMul = "vector.reduce.mul", ReduceAnd = "vector.reduce.and",
        ReduceOr = "vector.reduce.or", ReduceXor = "vector.reduce.xor", ReduceSMax = "vector.reduce.smax",
        ReduceSMin = "vector.reduce.smin", ReduceUMax = "vector.reduce.umax", ReduceUMin = "vector.reduce.umin",
    }
    Lane(FloatVector) {
        ReduceFMax = "vector.reduce.fmax", ReduceFMin = "vector.reduce.fmin",
        ReduceFMaximum = "vector.reduce.fmaximum", ReduceFMinimum = "vector.reduce.fminimum",
    }
    Lane(Lane, FloatVector) { ReduceFAdd = "vector.reduce.fadd", ReduceFMul = "vector.reduce.fmul" }
    Same(Same) { Reverse = "vector.reverse" | "experimental.vector.reverse" }
    Any(Any, Immediate) { Subvector = "vector.extract" }
    Same(Same, Any, Immediate) { WithSubvector = "vector.insert" }
    Same(Same, Same, Immediate) { Splice = "vector.splice" | "experimental.vector.splice" }
    Any(Same, Same) { Interleave = "vector.interleave2" }
    Any(Any) { Deinterleave = "vector.deinterleave2" }
    Any(Any, Immediate, Immediate) { Transpose = "matrix.transpose" }
    Any(Any, Any, Immediate, Immediate, Immediate) { MatrixMultiply = "matrix.multiply" }
    IntVector() { StepVector = "stepvector" | "experimental.stepvector" }
    Bool(Same, Same) { ActiveLanes = "get.active.lane.mask" }
    Pointers(Pointers, Int) { PointerMask = "ptrmask" }
    Void(Pointer, Pointer, ScalarInt, Immediate) { MemCopy = "memcpy", MemMove = "memmove" }
    Void(Pointer, Byte, ScalarInt, Immediate) { MemSet = "memset" }
    Void(Pointer, Any, ScalarInt, Immediate) { MemPattern = "experimental.memset.pattern" }
    // LLVM 22 dropped the size from the lifetime markers, and the alignment from the masked accesses.
    Void(Any, Rest) { LifetimeStart = "lifetime.start", LifetimeEnd = "lifetime.end" }
    Any(Any, Any, Any, Rest) { MaskedLoad = "masked.load" | "masked.gather" }
    Void(Any, Any, Any, Rest) { MaskedStore = "masked.store" | "masked.scatter" }
    Pointer() { StackSave = "stacksave" }
    Void(Pointer) { StackRestore = "stackrestore" }
    ScalarInt(Pointer, Immediate, Rest) { ObjectSize = "objectsize" }
    Bool(Any) { IsConstant = "is.constant" }
    Void(Bool) { Assume = "assume" }
    Int(Int, Int, Rest) { Expect = "expect" }
    Same(Same, Rest) {
        Identity = "ssa.copy" | "annotation" | "ptr.annotation" | "launder.invariant.group"
            | "strip.invariant.group" | "threadlocal.address",
    }
    Void(Rest) { Trap = "trap" | "ubsantrap" }
    Any(Rest) {
        Hint = "donothing" | "sideeffect" | "dbg" | "prefetch" | "invariant.start" | "invariant.end" | "fake.use"
            | "experimental.noalias.scope.decl" | "experimental.convergence" | "var.annotation" | "instrprof"
            | "codeview.annotation" | "pseudoprobe" | "debugtrap" | "returnaddress" | "frameaddress",
    }
}

impl Intrinsic {
    /// Whether it is a function of the math library, whose result has the type of its first argument.
    pub fn is_math(self) -> bool {
        matches!(self.signature(), (Slot::Float, [Slot::Float, ..]))
    }

    /// The intrinsic that a function such as `llvm.fshl.v4i32` is.
    pub fn from_name(name: &str) -> Option<Self> {
        let name = name.strip_prefix("llvm.")?;
        // No stem has more than four parts.
        let ends: Vec<usize> =
            name.match_indices('.').map(|(at, _)| at).chain([name.len()]).take(4).collect();
        ends.into_iter().rev().find_map(|end| Self::from_stem(&name[..end]))
    }
}
