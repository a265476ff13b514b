//! The indexed module, and the questions that can be asked about its ids.

use std::ops::Range;

use spiracle_binary::{Id, Instruction, InstructionIndex, Module};
use spiracle_grammar::{
    AddressingModel, Capability, Decoration, Entry, ExecutionMode, ExecutionModel, ExtInstSet, Extension,
    MemoryModel, Op, Version, is_constant, is_extended,
};
use spiracle_rules::Features;
use spiracle_support::{HashMap, HashSet, limits};

use crate::bit_set::bit_set;
use crate::decorations::Decorations;
use crate::types::TypeInfo;
use crate::{Decorated, Holds, Stages, Ty, want};

bit_set! {
    /// What limits the uses of an id. An ordinary value has no role, which keeps its uses cheap to check.
    Role(u16) {
        TYPE = 0,
        /// Neither a type nor a value, such as a label.
        UNTYPED = 1,
        NON_SEMANTIC = 2,
        /// A global variable or a built-in constant, whose users are recorded.
        GLOBAL = 3,
        LOGICAL_POINTER = 4,
        /// An 8- or 16-bit value in a shader that may only store such values.
        NARROW = 5,
        FUNCTION = 6,
        SAMPLED_IMAGE = 7,
        /// A conversion with an `FPRoundingMode` in a shader.
        ROUNDED = 8,
    }
}

/// The definition of an id.
#[derive(Clone, Copy, Debug)]
pub struct Def {
    pub index: InstructionIndex,
    /// The row of its result type in the table of types.
    pub(crate) type_row: u32,
    /// The row of a type, a function or a global; the block of anything within a function; the id of
    /// the graph around anything else.
    pub number: u32,
    pub(crate) opcode: u16,
    pub role: Role,
}

const _: () = assert!(size_of::<Def>() == 16);

impl Def {
    /// The `number` of a parameter.
    pub const NO_BLOCK: u32 = u32::MAX;
    pub(crate) const UNDEFINED: Self =
        Self { index: InstructionIndex(u32::MAX), type_row: 0, number: 0, opcode: 0, role: Role::NONE };

    #[inline]
    pub fn op(self) -> Op {
        Op(self.opcode.into())
    }

    #[inline]
    pub fn exists(self) -> bool {
        self.index != Self::UNDEFINED.index
    }
}

#[derive(Debug)]
pub struct Function {
    pub id: Id,
    /// Its instructions, from `OpFunction` to `OpFunctionEnd`.
    pub range: Range<u32>,
    /// Its blocks, as a range of the labels of all functions.
    pub(crate) labels: Range<usize>,
    /// Its calls, as a range of [`Model::calls`].
    pub calls: Range<usize>,
    /// What the entry points that reach it are like.
    pub stages: Stages,
}

impl Function {
    pub fn block_count(&self) -> usize {
        self.labels.len()
    }
}

#[derive(Debug)]
pub struct EntryPoint<'m> {
    pub index: InstructionIndex,
    pub model: ExecutionModel,
    pub function: Id,
    pub name: String,
    pub interface: &'m [u32],
}

impl EntryPoint<'_> {
    pub fn interface(&self) -> impl Iterator<Item = Id> + Clone {
        self.interface.iter().copied().map(Id)
    }
}

/// What is known of a module once it is indexed.
pub struct Model<'m> {
    pub module: &'m Module,
    pub features: Features,
    pub is_shader: bool,
    pub addressing: AddressingModel,
    pub memory_model: MemoryModel,
    pub decorations: Decorations<'m>,
    pub entry_points: Vec<EntryPoint<'m>>,
    /// By function, the models of the entry points that name it.
    pub(crate) entry_models: HashMap<Id, Stages>,
    /// The first declaration of each mode of an entry point.
    pub(crate) modes: HashMap<(Id, ExecutionMode), Instruction<'m>>,
    pub functions: Vec<Function>,
    pub calls: Vec<Instruction<'m>>,
    /// Every `OpLabel` in a function.
    pub(crate) labels: Vec<InstructionIndex>,
    /// How many instructions come before the first function.
    pub(crate) preamble_length: u32,
    /// The ids with [`Role::GLOBAL`].
    pub globals: Vec<Id>,
    pub forward_pointers: HashSet<Id>,
    /// Imports of non-semantic sets.
    pub(crate) non_semantic_sets: HashSet<Id>,
    /// Instructions that define an id again.
    pub redefinitions: Vec<InstructionIndex>,
    /// The width in bits of a bindless image or sampler, or 0.
    pub handle_width: u32,
    /// What all the entry points together are like.
    pub stages: Stages,
    /// Whether any float type has an encoding other than IEEE 754.
    pub has_encoded_floats: bool,
    /// The last graph that was indexed.
    pub(crate) graph: Id,
    pub(crate) defs: Vec<Def>,
    /// Row 0 stands for anything that is not a type.
    pub(crate) types: Vec<TypeInfo<'m>>,
}

impl<'m> Model<'m> {
    #[inline]
    pub fn has(&self, capability: Capability) -> bool {
        self.features.has(capability)
    }

    pub fn has_any(&self, capabilities: &[Capability]) -> bool {
        capabilities.iter().any(|&capability| self.has(capability))
    }

    pub fn has_extension(&self, extension: Extension) -> bool {
        self.features.has_extension(extension)
    }

    #[inline]
    pub fn since(&self, version: Version) -> bool {
        self.features.version >= version
    }

    /// Whether pointers are abstract, apart from those into `PhysicalStorageBuffer`.
    #[inline]
    pub fn is_logical(&self) -> bool {
        matches!(self.addressing, AddressingModel::Logical | AddressingModel::PhysicalStorageBuffer64)
    }

    /// The width of a pointer in bits, or 0 if pointers have none.
    pub fn pointer_width(&self) -> u32 {
        match self.addressing {
            AddressingModel::Physical32 => 32,
            AddressingModel::Physical64 | AddressingModel::PhysicalStorageBuffer64 => 64,
            _ => 0,
        }
    }

    #[inline]
    pub fn def(&self, id: Id) -> Def {
        self.defs.get(id.index()).copied().unwrap_or(Def::UNDEFINED)
    }

    /// The opcode that defines `id`, or `OpNop`.
    #[inline]
    pub fn op_of(&self, id: Id) -> Op {
        self.def(id).op()
    }

    /// The definition of `id`, if it has this opcode.
    pub fn defined_by(&self, id: Id, op: Op) -> Option<Instruction<'m>> {
        let def = self.def(id);
        (def.op() == op).then(|| self.module.instruction(def.index))
    }

    /// The type that `id` names.
    #[inline]
    pub fn ty(&self, id: Id) -> Ty<'_> {
        let def = self.def(id);
        self.type_at(if def.role.any(Role::TYPE) { def.number } else { 0 })
    }

    /// The type of the value `id`.
    #[inline]
    pub fn type_of(&self, id: Id) -> Ty<'_> {
        self.type_at(self.def(id).type_row)
    }

    #[inline]
    fn type_at(&self, row: u32) -> Ty<'_> {
        Ty::new(self, &self.types[row as usize])
    }

    /// Every type, each after its parts.
    pub fn types(&self) -> impl DoubleEndedIterator<Item = Ty<'_>> {
        self.types[1..].iter().map(|info| Ty::new(self, info))
    }

    /// What a variable holds.
    pub fn data_type(&self, variable: Id) -> Ty<'_> {
        match self.defined_by(variable, Op::UntypedVariableKHR) {
            Some(untyped) => self.ty(untyped.input(1)),
            None => self.type_of(variable).pointee(),
        }
    }

    /// The pointer that `pointer` is derived from by access chains and copies. It looks back only so far,
    /// which keeps a long chain of chains linear.
    pub fn base_pointer(&self, pointer: Id) -> Id {
        let base = |&pointer: &Id| {
            let step = self.module.definition(pointer)?;
            match step.op() {
                Op::AccessChain
                | Op::InBoundsAccessChain
                | Op::PtrAccessChain
                | Op::InBoundsPtrAccessChain
                | Op::CopyObject => Some(step.input(0)),
                Op::UntypedAccessChainKHR
                | Op::UntypedInBoundsAccessChainKHR
                | Op::UntypedPtrAccessChainKHR
                | Op::UntypedInBoundsPtrAccessChainKHR => Some(step.input(1)),
                _ => None,
            }
        };
        std::iter::successors(Some(pointer), base).take(limits::NESTING).last().unwrap_or(pointer)
    }

    pub fn is_constant(&self, id: Id) -> bool {
        is_constant(self.op_of(id))
    }

    /// The bits of an integer constant that cannot be specialized.
    #[inline]
    pub fn constant(&self, id: Id) -> Option<u64> {
        matches!(self.op_of(id), Op::Constant | Op::ConstantNull).then(|| self.default_value(id))?
    }

    /// [`Self::constant`], or the default of a specialization constant.
    pub fn default_value(&self, id: Id) -> Option<u64> {
        let def = self.def(id);
        let is_literal = matches!(def.op(), Op::Constant | Op::SpecConstant | Op::ConstantNull);
        (is_literal && self.type_of(id).is(want::INT)).then(|| {
            let constant = self.module.instruction(def.index);
            u64::from(constant.input::<u32>(0)) | u64::from(constant.input::<u32>(1)) << 32
        })
    }

    /// [`Self::constant`] of a 32-bit integer, as an enumerant or a number.
    pub fn constant_word<T: From<u32>>(&self, id: Id) -> Option<T> {
        self.constant(id).filter(|_| self.type_of(id).width == 32).map(|value| (value as u32).into())
    }

    /// Whether `value`, the bits of the constant `id`, is below zero.
    pub fn is_negative(&self, id: Id, value: u64) -> bool {
        let ty = self.type_of(id);
        !ty.is(want::UINT) && value >> if ty.width > 32 { 63 } else { 31 } & 1 == 1
    }

    /// The number of the function `id` in [`Self::functions`].
    pub fn function_number(&self, id: Id) -> Option<usize> {
        let def = self.def(id);
        def.role.any(Role::FUNCTION).then_some(def.number as usize)
    }

    /// The `OpTypeFunction` of a function.
    pub fn signature(&self, function: Id) -> Ty<'_> {
        self.ty(self.defined_by(function, Op::Function).map_or(Id(0), |function| function.input(1)))
    }

    /// The parameters of a function.
    pub fn parameters(&self, function: Id) -> impl Iterator<Item = Id> {
        let range =
            self.function_number(function).map_or(0..0, |number| self.functions[number].range.clone());
        let head = self.module.instructions_in(range).take_while(|instruction| instruction.op() != Op::Label);
        head.filter(|instruction| instruction.op() == Op::FunctionParameter).filter_map(Instruction::result)
    }

    /// The function that holds an instruction.
    pub fn function_at(&self, index: InstructionIndex) -> Option<&Function> {
        let next = self.functions.partition_point(|function| function.range.end <= index.0);
        self.functions.get(next).filter(|function| function.range.start < index.0)
    }

    /// For each of [`Self::globals`], the stages that use it, given the globals that each function uses.
    pub fn stages_of_globals(&self, uses: &[Vec<Id>]) -> Vec<Stages> {
        let mut stages = vec![Stages::NONE; self.globals.len()];
        for (function, used) in self.functions.iter().zip(uses) {
            used.iter().for_each(|&global| stages[self.def(global).number as usize] |= function.stages);
        }
        stages
    }

    /// The `BuiltIn` decorations of a global and of the members of its block.
    pub fn built_ins_of(&self, global: Id) -> impl Iterator<Item = &Decorated<'m>> {
        let block = self.data_type(global).without_arrays();
        let members = if block.holds.any(Holds::BUILT_IN) { self.decorations.within(block.id) } else { &[] };
        self.decorations.within(global).iter().chain(members).filter(|row| row.kind == Decoration::BuiltIn)
    }

    pub fn callees(&self, function: usize) -> impl Iterator<Item = usize> + Clone {
        let calls = &self.calls[self.functions[function].calls.clone()];
        calls.iter().filter_map(|call| self.function_number(call.input(0)))
    }

    /// The models of the entry points that name `function`.
    pub fn entry_models(&self, function: Id) -> Stages {
        self.entry_models.get(&function).copied().unwrap_or_default()
    }

    pub fn mode(&self, entry_point: Id, mode: ExecutionMode) -> Option<Instruction<'m>> {
        self.modes.get(&(entry_point, mode)).copied()
    }

    pub fn count_modes(&self, entry_point: Id, modes: &[ExecutionMode]) -> usize {
        modes.iter().filter(|&&mode| self.mode(entry_point, mode).is_some()).count()
    }

    /// The instructions before the first function.
    pub fn preamble(&self) -> impl ExactSizeIterator<Item = Instruction<'m>> + Clone + use<'m> {
        self.module.instructions_in(0..self.preamble_length)
    }

    /// The instructions outside functions.
    pub fn declarations(&self) -> impl Iterator<Item = Instruction<'m>> {
        let (mut next, mut functions) = (0, &self.functions[..]);
        std::iter::from_fn(move || {
            while let [function, later @ ..] = functions
                && function.range.start == next
            {
                (next, functions) = (function.range.end, later);
            }
            let index = (next < self.module.instruction_count()).then_some(InstructionIndex(next))?;
            next += 1;
            Some(self.module.instruction(index))
        })
    }

    pub fn extended_set(&self, instruction: Instruction<'_>) -> Option<ExtInstSet> {
        is_extended(instruction.op()).then(|| self.module.imported_set(instruction.input(0)))?
    }

    pub fn extended_entry(&self, instruction: Instruction<'_>) -> Option<&'static Entry> {
        self.extended_set(instruction)?.namespace().get(instruction.input(1))
    }

    /// Which instruction of `set` this is, if it is from that set.
    pub fn extended_op<T: From<u32>>(&self, instruction: Instruction<'_>, set: ExtInstSet) -> Option<T> {
        (self.extended_set(instruction) == Some(set)).then(|| instruction.input(1))
    }

    pub fn is_non_semantic(&self, instruction: Instruction<'_>) -> bool {
        is_extended(instruction.op()) && self.non_semantic_sets.contains(&instruction.input::<Id>(0))
    }

    pub fn is_debug_info(&self, instruction: Instruction<'_>) -> bool {
        self.extended_set(instruction).is_some_and(ExtInstSet::is_debug_info)
    }
}
