//! What an instruction does besides giving its result, which decides how a pass may move or drop it.
//!
//! An opcode that no row names may do anything, so a new one is safe until someone looks it up.

use spiracle_grammar::{
    ExtInstSet, GlslOp, ImageOperands, MemoryAccess, Op, OpClass, OpenClOp, class_of, is_extended,
    is_terminator,
};

use crate::{Globals, Instruction};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effects {
    /// Its result depends on memory, or on other state that may change.
    pub reads: bool,
    /// It changes such state, or orders the accesses of others. It must stay even if its result is unused.
    pub writes: bool,
    /// It depends on which invocations reach it together.
    pub is_convergent: bool,
    /// Its meaning or its validity comes from where it stands, as with a phi or a variable.
    pub is_pinned: bool,
}

const PURE: Effects = Effects { reads: false, writes: false, is_convergent: false, is_pinned: false };
const READS: Effects = Effects { reads: true, ..PURE };
const WRITES: Effects = Effects { writes: true, ..PURE };
const UPDATES: Effects = Effects { writes: true, ..READS };
const CONVERGENT: Effects = Effects { is_convergent: true, ..PURE };
const READS_TOGETHER: Effects = Effects { reads: true, ..CONVERGENT };
const PINNED: Effects = Effects { is_pinned: true, ..PURE };
const ANYTHING: Effects = Effects { reads: true, writes: true, is_convergent: true, is_pinned: true };

impl Effects {
    /// Whether its result follows from its operands alone. It may still be undefined for some of them.
    pub fn is_pure(self) -> bool {
        self == PURE
    }

    /// The effects of one instruction, which its operands may add to or take from those of its opcode.
    pub fn of(instruction: Instruction<'_>, globals: &Globals) -> Self {
        match instruction.op {
            op if is_extended(op) => {
                let set = instruction.global(0).and_then(|import| globals.extended_set(import));
                set.zip(instruction.literal(1))
                    .map_or(ANYTHING, |(set, number)| Self::of_extended(set, number))
            }
            op if is_observable(instruction) => Self { reads: true, writes: true, ..Self::of_opcode(op) },
            op => Self::of_opcode(op),
        }
    }

    /// Those of an instruction of an extended set.
    pub fn of_extended(set: ExtInstSet, number: u32) -> Self {
        set.namespace().get(number).map_or(ANYTHING, |_| of_known_extended(set, number))
    }

    fn of_opcode(op: Op) -> Self {
        use OpClass as Class;
        match op {
            Op::Nop | Op::Undef | Op::PoisonKHR | Op::SizeOf | Op::ExpectKHR | Op::ArithmeticFenceEXT => PURE,
            Op::CooperativeMatrixLengthKHR | Op::CooperativeMatrixLengthNV => PURE,

            Op::Phi | Op::FunctionParameter | Op::Variable | Op::UntypedVariableKHR => PINNED,
            // A sampled image must be made in the block that uses it, and each freeze may choose anew.
            Op::SampledImage | Op::FreezeKHR => PINNED,
            Op::Branch | Op::BranchConditional | Op::Switch | Op::Unreachable => {
                Self { writes: true, ..PINNED }
            }
            _ if is_terminator(op) => Self { is_pinned: true, ..UPDATES },

            Op::AccessChain
            | Op::InBoundsAccessChain
            | Op::PtrAccessChain
            | Op::InBoundsPtrAccessChain
            | Op::UntypedAccessChainKHR
            | Op::UntypedInBoundsAccessChainKHR
            | Op::UntypedPtrAccessChainKHR
            | Op::UntypedInBoundsPtrAccessChainKHR
            | Op::ImageTexelPointer
            | Op::ArrayLength
            | Op::UntypedArrayLengthKHR
            | Op::GenericPtrMemSemantics
            | Op::PtrEqual
            | Op::PtrNotEqual
            | Op::PtrDiff => PURE,
            Op::Load | Op::IsHelperInvocationEXT => READS,
            Op::Store | Op::ImageWrite | Op::LifetimeStart | Op::LifetimeStop => WRITES,
            Op::CopyMemory | Op::CopyMemorySized | Op::MemoryBarrier | Op::ReadClockKHR => UPDATES,

            Op::CooperativeMatrixLoadKHR => READS_TOGETHER,
            Op::CooperativeMatrixStoreKHR => Self { writes: true, ..CONVERGENT },
            Op::CooperativeMatrixMulAddKHR => CONVERGENT,

            // An implicit level of detail comes from the neighbours' coordinates.
            Op::ImageSampleImplicitLod
            | Op::ImageSampleDrefImplicitLod
            | Op::ImageSampleProjImplicitLod
            | Op::ImageSampleProjDrefImplicitLod
            | Op::ImageSparseSampleImplicitLod
            | Op::ImageSparseSampleDrefImplicitLod
            | Op::ImageSparseSampleProjImplicitLod
            | Op::ImageSparseSampleProjDrefImplicitLod
            | Op::ImageGather
            | Op::ImageSparseGather => READS_TOGETHER,
            Op::ImageQueryLod => CONVERGENT,
            Op::ImageSampleExplicitLod
            | Op::ImageSampleDrefExplicitLod
            | Op::ImageSampleProjExplicitLod
            | Op::ImageSampleProjDrefExplicitLod
            | Op::ImageSparseSampleExplicitLod
            | Op::ImageSparseSampleDrefExplicitLod
            | Op::ImageSparseSampleProjExplicitLod
            | Op::ImageSparseSampleProjDrefExplicitLod
            | Op::ImageFetch
            | Op::ImageSparseFetch
            | Op::ImageDrefGather
            | Op::ImageSparseDrefGather
            | Op::ImageRead
            | Op::ImageSparseRead => READS,
            Op::Image
            | Op::ImageQueryFormat
            | Op::ImageQueryOrder
            | Op::ImageQuerySizeLod
            | Op::ImageQuerySize
            | Op::ImageQueryLevels
            | Op::ImageQuerySamples
            | Op::ImageSparseTexelsResident => PURE,

            Op::GroupAll | Op::GroupAny | Op::GroupBroadcast | Op::GroupNonUniformRotateKHR => CONVERGENT,
            _ if (Op::GroupIAdd..=Op::GroupSMax).contains(&op) => CONVERGENT,
            _ if (Op::GroupIMulKHR..=Op::GroupLogicalXorKHR).contains(&op) => CONVERGENT,

            // These rearrange a cooperative matrix, which is spread over invocations, or go on another instruction.
            Op::CompositeConstructCoopMatQCOM
            | Op::CompositeExtractCoopMatQCOM
            | Op::CooperativeMatrixConvertUseEXT
            | Op::CooperativeMatrixTransposeNV
            | Op::CompositeConstructContinuedINTEL => ANYTHING,

            _ => match class_of(op) {
                Class::Arithmetic | Class::Bit | Class::Composite | Class::Conversion => PURE,
                Class::RelationalAndLogical => PURE,
                Class::Derivative | Class::NonUniform => CONVERGENT,
                Class::Atomic => UPDATES,
                _ => ANYTHING,
            },
        }
    }
}

/// Whether the operands of an access say that it is volatile, or that it sees what other invocations write.
fn is_observable(instruction: Instruction<'_>) -> bool {
    let of_pointer = |at| {
        let observable = MemoryAccess::Volatile | MemoryAccess::MakePointerVisible;
        instruction.literal(at).is_some_and(|mask: MemoryAccess| mask.intersects(observable))
    };
    let of_texel = |at| {
        let observable = ImageOperands::VolatileTexel | ImageOperands::MakeTexelVisible;
        instruction.literal(at).is_some_and(|mask: ImageOperands| mask.intersects(observable))
    };
    match instruction.op {
        Op::Load => of_pointer(1),
        Op::Store => of_pointer(2),
        Op::CooperativeMatrixLoadKHR => of_pointer(3),
        Op::ImageRead | Op::ImageSparseRead | Op::ImageFetch | Op::ImageSparseFetch => of_texel(2),
        _ => false,
    }
}

fn of_known_extended(set: ExtInstSet, number: u32) -> Effects {
    match set {
        ExtInstSet::Glsl => match GlslOp(number) {
            GlslOp::Modf | GlslOp::Frexp => WRITES,
            GlslOp::InterpolateAtCentroid | GlslOp::InterpolateAtSample | GlslOp::InterpolateAtOffset => {
                READS_TOGETHER
            }
            _ => PURE,
        },
        ExtInstSet::OpenCl => match OpenClOp(number) {
            OpenClOp::fract | OpenClOp::frexp | OpenClOp::lgamma_r | OpenClOp::modf => WRITES,
            OpenClOp::remquo | OpenClOp::sincos => WRITES,
            OpenClOp::vloadn | OpenClOp::vload_half | OpenClOp::vload_halfn | OpenClOp::vloada_halfn => READS,
            op if (OpenClOp::vloadn..=OpenClOp::vstorea_halfn_r).contains(&op) => WRITES,
            OpenClOp::printf | OpenClOp::prefetch => UPDATES,
            _ => PURE,
        },
        ExtInstSet::AmdTrinaryMinMax => PURE,
        // Debug information describes a point in the code, and changes nothing.
        _ if set.is_debug_info() => PINNED,
        _ => ANYTHING,
    }
}

#[cfg(test)]
mod tests {
    use spiracle_grammar::{Namespace, Yields};

    use super::*;

    /// The grammar names the operands through which an instruction reaches memory or other invocations.
    #[test]
    fn no_opcode_is_more_harmless_than_its_operands() {
        for entry in Namespace::OPCODES.entries() {
            let effects = Effects::of_opcode(Op(entry.value));
            let name = entry.name();
            let has_operand = |wanted: &str| entry.inputs().iter().any(|input| input.name().contains(wanted));
            assert!(
                entry.yields != Yields::Nothing || effects.writes || name == "OpNop",
                "{name} has no result"
            );
            assert!(!has_operand("Semantics") || effects.writes, "{name} orders memory");
            assert!(!has_operand("Execution") || effects.is_convergent, "{name} has an execution scope");
            assert!(!name.contains("ImplicitLod") || effects.is_convergent, "{name} takes derivatives");
        }
    }
}
