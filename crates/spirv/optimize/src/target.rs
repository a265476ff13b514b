//! What the passes need to know of the module around a function.

use spiracle_grammar::{
    BuiltIn, Capability, Decoration, ExecutionMode, ExtInstSet, Op, ShaderDebugOp, StorageClass, Version,
    is_extended, is_variable,
};
use spiracle_ssa::{Global, Globals, Instruction, Module, Note, Notes, Type};
use spiracle_support::HashSet;

use crate::types::any_leaf;

/// How freely arithmetic on floats may be rewritten, from the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Floats {
    /// An entry point flushes denormals or rounds toward zero, which the evaluator does not.
    Controlled,
    /// Every result is that of IEEE 754.
    Exact,
    /// Vulkan's default: the sign of zero, infinities and NaNs need not be kept.
    Loose,
}

/// The facts of a module that decide what a pass may do to its functions.
#[derive(Clone, Debug)]
pub struct Target {
    /// Whether merge instructions give the structure of the functions that have any, as in a valid shader.
    /// Otherwise they are hints.
    pub is_structured: bool,
    /// Whether a phi may choose among images, samplers and logical pointers. Only a module that is still to be
    /// legalized can have that.
    pub allows_any_phi: bool,
    /// Whether a pointer into a variable can lead to any other part of it.
    pub has_addresses: bool,
    pub(crate) version: Version,
    pub(crate) capabilities: Vec<Capability>,
    pub(crate) floats: Floats,
    /// The imports that the grammar knows.
    sets: Vec<(Global, ExtInstSet)>,
    has_debug_info: bool,
    /// The variables and types that are volatile or coherent, or have such a part.
    guarded: HashSet<Global>,
}

impl Target {
    pub fn of(module: &Module) -> Self {
        let globals = &module.globals;
        let is_shader = !module.capabilities.contains(&Capability::Kernel);
        let mut target = Self {
            is_structured: is_shader,
            allows_any_phi: false,
            has_addresses: module.has_addresses(),
            version: module.version,
            capabilities: module.capabilities.clone(),
            floats: if is_shader { Floats::Loose } else { Floats::Exact },
            sets: Vec::new(),
            has_debug_info: false,
            guarded: HashSet::default(),
        };
        for &mode in &module.modes {
            target.floats = target.floats.min(match globals.get(mode).literal(1).unwrap_or_default() {
                ExecutionMode::DenormFlushToZero
                | ExecutionMode::RoundingModeRTZ
                | ExecutionMode::RoundingModeRTPINTEL
                | ExecutionMode::RoundingModeRTNINTEL
                | ExecutionMode::FloatingPointModeALTINTEL => Floats::Controlled,
                ExecutionMode::SignedZeroInfNanPreserve
                | ExecutionMode::DenormPreserve
                | ExecutionMode::RoundingModeRTE
                | ExecutionMode::FPFastMathDefault => Floats::Exact,
                _ => Floats::Loose,
            });
        }
        for &global in &module.declarations {
            let declaration = globals.get(global);
            // What a pointer in memory leads to is other memory.
            let is_within = |part| is_variable(declaration.op) || globals.get(part).op != Op::TypePointer;
            if declaration.op == Op::ExtInstImport {
                let set = globals.extended_set(global);
                target.has_debug_info |= set.is_some_and(ExtInstSet::is_debug_info);
                target.sets.extend(set.map(|set| (global, set)));
            } else if has_guard(globals, declaration.attached.decorations)
                || target.has_guarded()
                    && declaration.globals().any(|part| target.is_guarded(part) && is_within(part))
            {
                target.guarded.insert(global);
            }
        }
        target
    }

    /// Lets the passes keep numbers of 8 and 16 bits in variables and phis. It is for a module whose capabilities
    /// will be deduced from its code.
    pub fn allow_narrow_numbers(&mut self) {
        self.capabilities.extend([Capability::Int8, Capability::Int16, Capability::Float16]);
    }

    pub(crate) fn has(&self, capability: Capability) -> bool {
        self.capabilities.contains(&capability)
    }

    #[inline]
    pub(crate) fn has_debug_info(&self) -> bool {
        self.has_debug_info
    }

    /// The set of an extended instruction.
    #[inline]
    pub(crate) fn set_of(&self, instruction: Instruction<'_>) -> Option<ExtInstSet> {
        let import = is_extended(instruction.op).then(|| instruction.global(0))??;
        self.sets.iter().find(|known| known.0 == import).map(|known| known.1)
    }

    /// The set of an instruction that is debug information.
    #[inline]
    pub(crate) fn debug_set(&self, instruction: Instruction<'_>) -> Option<ExtInstSet> {
        self.set_of(instruction).filter(|set| set.is_debug_info())
    }

    /// Which debug instruction it is. The debug sets share their numbers.
    #[inline]
    pub(crate) fn debug_op(&self, instruction: Instruction<'_>) -> Option<ShaderDebugOp> {
        self.debug_set(instruction)?;
        instruction.literal(1)
    }

    #[inline]
    pub(crate) fn has_guarded(&self) -> bool {
        !self.guarded.is_empty()
    }

    pub(crate) fn is_guarded(&self, global: Global) -> bool {
        self.guarded.contains(&global)
    }

    /// Whether values of a type are data that any instruction may choose among. Handles, logical pointers, and
    /// numbers that the module can only store are not.
    pub(crate) fn is_plain(&self, globals: &Globals, ty: Type) -> bool {
        let is_restricted =
            |declaration: Instruction<'_>| match (declaration.op, declaration.literal::<u32>(0)) {
                (Op::TypeInt, Some(8)) => !self.has(Capability::Int8),
                (Op::TypeInt, Some(16)) => !self.has(Capability::Int16),
                (Op::TypeFloat, Some(16)) if declaration.operands.len() == 1 => {
                    !self.has(Capability::Float16)
                }
                (Op::TypeBool | Op::TypeInt | Op::TypeFloat, _) => false,
                (Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV | Op::TypeVectorIdEXT, _) => {
                    false
                }
                (Op::TypeTensorLayoutNV | Op::TypeTensorViewNV, _) => false,
                (Op::TypePointer | Op::TypeUntypedPointerKHR, class) => {
                    !self.has_addresses && class != Some(StorageClass::PhysicalStorageBuffer.0)
                }
                _ => true,
            };
        !any_leaf(globals, ty, is_restricted)
    }
}

/// Whether decorations say that memory, or a member of it, may change or be seen between two accesses.
#[inline]
pub(crate) fn has_guard(globals: &Globals, decorations: Notes) -> bool {
    globals.notes(decorations).filter_map(Note::decoration).any(|(kind, parameters)| match kind {
        Decoration::Volatile | Decoration::Coherent => true,
        // These inputs change as an invocation runs, whether or not the module says so.
        Decoration::BuiltIn => {
            let built_in = parameters.first().and_then(|operand| operand.as_literal());
            matches!(built_in, Some(BuiltIn::HelperInvocation | BuiltIn::RayTmaxKHR))
        }
        _ => false,
    })
}
