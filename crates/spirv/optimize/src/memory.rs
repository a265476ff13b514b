//! Where pointers lead, and which accesses must be left alone.

use spiracle_grammar::{Decoration, MemoryAccess, Op, StorageClass, is_variable};
use spiracle_ssa::{Effects, Inst, Instruction, Value};

use crate::Body;
use crate::target::has_guard;
use crate::types::{part_count, part_type, points_to_block};
use crate::values::is_computation;

/// A walk back from a pointer gives up after this many steps, so that long chains cost no more than short ones.
pub(crate) const LONGEST_CHAIN: usize = 16;

/// Whether the opcode is that of an access chain whose first index is into the pointee.
#[inline]
pub(crate) fn is_chain(op: Op) -> bool {
    matches!(op, Op::AccessChain | Op::InBoundsAccessChain)
}

/// The pointer that an instruction's own points into.
#[inline]
pub(crate) fn base_of(instruction: Instruction<'_>) -> Option<Value> {
    match instruction.op {
        Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject | Op::ImageTexelPointer => {
            instruction.value(0)
        }
        Op::PtrAccessChain | Op::InBoundsPtrAccessChain => instruction.value(0),
        Op::UntypedAccessChainKHR | Op::UntypedInBoundsAccessChainKHR => instruction.value(1),
        Op::UntypedPtrAccessChainKHR | Op::UntypedInBoundsPtrAccessChainKHR => instruction.value(1),
        _ => None,
    }
}

/// Whether a load or a store has no memory operands but hints.
#[inline]
pub(crate) fn is_ordinary(access: Instruction<'_>) -> bool {
    let hints = MemoryAccess::Aligned | MemoryAccess::Nontemporal;
    let mask = access.literal(if access.op == Op::Load { 1 } else { 2 });
    mask.is_none_or(|mask| hints.contains(mask))
}

impl Body<'_> {
    /// The variable that a pointer leads into, or else the furthest pointer that it is known to come from.
    #[inline]
    pub(crate) fn root(&self, mut pointer: Value) -> Value {
        for _ in 0..LONGEST_CHAIN {
            let Some(base) = base_of(self.definition(pointer)) else { break };
            pointer = base;
        }
        pointer
    }

    #[inline]
    pub(crate) fn storage_class(&self, pointer: Value) -> Option<StorageClass> {
        self.globals.storage_class(self.type_of(pointer)?)
    }

    /// Whether the memory behind a [root](Self::root) may be volatile or coherent.
    #[inline]
    pub(crate) fn is_guarded(&self, root: Value) -> bool {
        let definition = self.definition(root);
        match root {
            Value::Global(variable) if is_variable(definition.op) => self.target.is_guarded(variable),
            _ if has_guard(self.globals, definition.attached.decorations) => true,
            _ if is_variable(definition.op) => definition.ty.is_some_and(|ty| self.target.is_guarded(ty.0)),
            _ => self.target.has_guarded() && self.storage_class(root) != Some(StorageClass::Function),
        }
    }

    /// The root of a load or a store that may be removed if its effect is known.
    #[inline]
    pub(crate) fn free_root(&self, access: Inst) -> Option<Value> {
        let access = self.get(access);
        let root = self.root(access.value(0)?);
        (is_ordinary(access) && !self.is_guarded(root)).then_some(root)
    }

    pub(crate) fn is_block(&self, root: Value) -> bool {
        self.type_of(root).is_some_and(|ty| points_to_block(self.globals, ty))
    }

    /// Whether nothing can change the memory behind a root while the invocation runs.
    pub(crate) fn is_read_only(&self, root: Value) -> bool {
        match self.storage_class(root) {
            Some(StorageClass::Input | StorageClass::UniformConstant | StorageClass::PushConstant) => true,
            Some(StorageClass::Uniform) => self.is_block(root),
            _ => false,
        }
    }

    /// The effects of an instruction, with what the decorations of the memory that it reads add.
    #[inline]
    pub(crate) fn effects(&self, inst: Inst) -> Effects {
        let instruction = self.get(inst);
        if let Some((set, number)) = self.target.set_of(instruction).zip(instruction.literal(1)) {
            return Effects::of_extended(set, number);
        }
        let mut effects = Effects::of(instruction, self.globals);
        effects.writes |= match instruction.op {
            // A handle does not change, whatever its image does.
            Op::Load => self.free_root(inst).is_none() && !self.loads_handle(inst),
            Op::ImageRead | Op::ImageSparseRead => self.target.has_guarded(),
            Op::CooperativeMatrixLoadKHR => {
                instruction.value(0).is_some_and(|from| self.is_guarded(self.root(from)))
            }
            _ => false,
        };
        effects
    }

    pub(crate) fn loads_handle(&self, load: Inst) -> bool {
        let load = self.get(load);
        is_ordinary(load)
            && load.value(0).and_then(|pointer| self.storage_class(pointer))
                == Some(StorageClass::UniformConstant)
    }

    /// Whether an instruction gives the same wherever its operands are at hand.
    pub(crate) fn is_repeatable(&self, inst: Inst) -> bool {
        match self.get(inst).op {
            Op::SampledImage => true,
            Op::Load => {
                self.loads_handle(inst) || self.free_root(inst).is_some_and(|root| self.is_read_only(root))
            }
            _ => self.effects(inst).is_pure(),
        }
    }

    /// Whether an instruction may run where it did not, with no harm and at little cost.
    pub(crate) fn is_speculatable(&self, inst: Inst) -> bool {
        let instruction = self.get(inst);
        let has_constant_indices =
            || instruction.operands[1..].iter().all(|&index| self.bits(index).is_some());
        match instruction.op {
            Op::UDiv | Op::UMod | Op::SDiv | Op::SRem | Op::SMod => {
                let divisor = instruction.value(1).and_then(|divisor| self.splat(divisor));
                divisor.is_some_and(|(format, bits)| bits != 0 && bits != format.mask())
            }
            // Each of these is undefined behaviour for some operands.
            Op::ConvertFToS | Op::ConvertFToU | Op::VectorExtractDynamic | Op::VectorInsertDynamic => false,
            Op::AccessChain | Op::InBoundsAccessChain => has_constant_indices(),
            Op::Load => {
                let Some(pointer) = instruction.value(0) else { return false };
                // A descriptor need be bound only if it is used.
                matches!(self.storage_class(pointer), Some(StorageClass::Input | StorageClass::PushConstant))
                    && self.is_repeatable(inst)
                    && self.is_within_bounds(pointer)
            }
            _ if self.may_wrap_fatally(instruction) => false,
            op if op == Op::ExtInst || is_computation(op) => self.effects(inst).is_pure(),
            _ => false,
        }
    }

    /// Whether a pointer is to a variable outside functions, or to a part of one that is sure to exist.
    pub(crate) fn is_within_bounds(&self, pointer: Value) -> bool {
        let chain = self.definition(pointer);
        let (base, indices) = match chain.operands {
            [base, indices @ ..] if is_chain(chain.op) => (*base, indices),
            _ => (pointer.into(), &[][..]),
        };
        let whole =
            base.as_global().and_then(|variable| self.globals.pointee(self.globals.get(variable).ty?));
        let step = |ty, &index| {
            let index = u32::try_from(self.bits(index)?).ok()?;
            part_type(self.globals, ty, index)
                .filter(|_| part_count(self.globals, ty).is_some_and(|count| index < count))
        };
        whole.and_then(|whole| indices.iter().try_fold(whole, step)).is_some()
    }

    fn may_wrap_fatally(&self, instruction: Instruction<'_>) -> bool {
        [Decoration::NoSignedWrap, Decoration::NoUnsignedWrap]
            .into_iter()
            .any(|kind| self.globals.has_decoration(instruction.attached.decorations, kind))
    }
}
