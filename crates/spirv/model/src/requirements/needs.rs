//! Collects the requirements of every instruction and type in a module.

use spiracle_binary::operands::{self, Operand};
use spiracle_binary::{Id, Instruction, InstructionIndex, Module};
use spiracle_grammar::{
    BuiltIn, Capability as C, Category, Entry, Enumerant, Extension, GroupOperation, ImageOperands,
    MemoryModel, MemorySemantics, Op, OpClass, OperandKind as Kind, Scope, StorageClass, bits_of,
};
use spiracle_rules::Requirement;
use spiracle_rules::instructions::is_needed_only_if_accessed;
use spiracle_rules::types::{Shape, TypeTable, TypeWalk};
use spiracle_support::{HashSet, parallel};

use super::memory::Memory;
use crate::{Model, Stages, Ty};

/// A requirement and the first instruction that has it.
#[derive(Clone, Copy, Debug)]
pub struct Need {
    pub requirement: Requirement,
    pub instruction: InstructionIndex,
    /// The name of the operand or extended instruction that has it, unless the opcode or a type does.
    pub operand: Option<&'static str>,
}

impl Need {
    /// The instruction and operand, for a message.
    pub fn subject(&self, module: &Module) -> String {
        let op = module.instruction(self.instruction).op();
        self.operand.map_or_else(|| op.to_string(), |operand| format!("{op} {operand}"))
    }
}

/// The distinct requirements of a module. Declaring a capability, an extension or an interface is not a need.
pub fn needs(model: &Model<'_>) -> Vec<Need> {
    let mut found = scan(model);
    let has_graph = || model.declarations().any(|declaration| declaration.op() == Op::GraphEntryPointARM);
    if model.entry_points.is_empty() && !has_graph() && model.module.instruction_count() > 0 {
        found.add(Requirement::any_of(&[C::Linkage]), Some("in a module with no entry point"));
    }
    found.needs
}

/// What a module needs as it stands, if it may still gain entry points but its interfaces stay.
pub fn needs_so_far(model: &Model<'_>) -> Vec<Need> {
    scan(model).needs.into_iter().chain(super::complete::whole_interface_need(model)).collect()
}

/// A large module's functions are scanned on all threads. What a thread skips, it has met earlier.
fn scan(model: &Model<'_>) -> Found {
    let count = model.module.instruction_count();
    let mut whole = Scan::new(model, false);
    if parallel::threads_for(count as usize) == 1 {
        whole.instructions(0..count);
        return whole.found;
    }
    whole.instructions(0..model.preamble_length);
    let starts = model.functions.iter().map(|function| function.range.start);
    let ranges: Vec<_> = starts.clone().zip(starts.skip(1).chain([count])).collect();
    let scan_range = |scan: &mut Scan<'_>, &(start, end): &(u32, u32)| {
        scan.instructions(start..end);
        std::mem::take(&mut scan.found.needs)
    };
    let found =
        parallel::map(&ranges, count as usize, || Scan::new(model, whole.has_narrow_scalars), scan_range);
    for need in found.into_iter().flatten() {
        whole.found.at = need.instruction;
        whole.found.add(need.requirement, need.operand);
    }
    whole.found
}

/// Each distinct requirement, with the instruction that was being scanned when it was first added.
pub(super) struct Found {
    needs: Vec<Need>,
    seen: HashSet<Requirement>,
    at: InstructionIndex,
}

impl Found {
    pub fn add(&mut self, requirement: Requirement, operand: Option<&'static str>) {
        if requirement != Requirement::NOTHING && self.seen.insert(requirement) {
            self.needs.push(Need { requirement, instruction: self.at, operand });
        }
    }

    pub fn add_value(&mut self, value: impl Enumerant) {
        self.add_entry(value.entry());
    }

    fn add_entry(&mut self, entry: Option<&'static Entry>) {
        if let Some(entry) = entry {
            self.add(to_use(entry), Some(entry.name()));
        }
    }
}

/// What an entry needs. Where its capabilities are as new as it is, whatever extension brings one of
/// them brings the entry too, though the grammar does not always say so.
fn to_use(entry: &Entry) -> Requirement {
    let requirement = Requirement::of(entry);
    let is_as_new = |&capability: &C| {
        Requirement::to_declare(capability)
            .version
            .is_none_or(|since| requirement.version.is_some_and(|own| own <= since))
    };
    if !requirement.capabilities.is_empty() && requirement.capabilities.iter().all(is_as_new) {
        Requirement {
            last_version: requirement.last_version,
            ..Requirement::any_of(requirement.capabilities)
        }
    } else {
        requirement
    }
}

/// Whether no operand of this kind needs anything.
fn is_plain(kind: Kind) -> bool {
    matches!(kind, Kind::IdRef | Kind::LiteralInteger | Kind::PairIdRefIdRef)
}

/// One walk over instructions. Its methods are also in `memory` and `operations`.
pub(super) struct Scan<'m> {
    pub model: &'m Model<'m>,
    pub found: Found,
    pub memory: Memory,
    /// By opcode, whether its own requirement is added.
    seen_opcodes: Vec<bool>,
    walk: TypeWalk<Id>,
    /// By id, the types already required as the type of a value.
    value_types: Vec<bool>,
    /// Whether an 8- or 16-bit type is declared, whose needs depend on each use.
    pub has_narrow_scalars: bool,
    /// The stages that run the function being scanned.
    pub stages: Stages,
}

impl<'m> Scan<'m> {
    fn new(model: &'m Model<'m>, has_narrow_scalars: bool) -> Self {
        Self {
            model,
            memory: Memory::new(model),
            found: Found { needs: Vec::new(), seen: HashSet::default(), at: InstructionIndex(0) },
            seen_opcodes: vec![false; 1 << 13],
            walk: TypeWalk::default(),
            value_types: vec![false; model.module.id_count()],
            has_narrow_scalars,
            stages: Stages::NONE,
        }
    }

    fn instructions(&mut self, indices: std::ops::Range<u32>) {
        self.model.module.instructions_in(indices).for_each(|instruction| self.instruction(instruction));
    }

    /// Adds what the opcode, its types and its operands need.
    fn instruction(&mut self, instruction: Instruction<'m>) {
        let Some(entry) = instruction.entry() else { return };
        let op = instruction.op();
        self.found.at = instruction.index();
        if matches!(op, Op::Capability | Op::ConditionalCapabilityINTEL) {
            return self.found.add(to_use(entry), None);
        }
        if op == Op::Function {
            let function = instruction.result().and_then(|id| self.model.function_number(id));
            self.stages = function.map_or(Stages::NONE, |function| self.model.functions[function].stages);
        }
        if !self.seen_opcodes.get_mut(op.0 as usize).is_some_and(|seen| std::mem::replace(seen, true)) {
            let is_long_vector = op == Op::TypeVectorIdEXT && !self.model.has(C::CooperativeVectorNV);
            self.found.add(
                if is_long_vector { Requirement::any_of(&[C::LongVectorEXT]) } else { to_use(entry) },
                None,
            );
        }
        if entry.class == OpClass::TypeDeclaration {
            self.type_declaration(instruction);
        }
        let computes = instruction.result_type().is_some() && !self.only_moves_data(op);
        if computes {
            self.value_type(instruction.result_type().unwrap_or_default());
        }
        self.by_memory_use(instruction);
        // In a kernel every value's type was required where the value was defined.
        let types_operands =
            computes && self.has_narrow_scalars && self.model.memory_model != MemoryModel::OpenCL;
        if types_operands || entry.inputs().iter().any(|input| !is_plain(input.kind)) {
            // Malformed operands are the validator's to report.
            let _ = operands::walk(instruction, self.model.module, |operand| match operand.kind {
                Kind::IdRef if types_operands => self.value_type(self.model.type_of(Id(operand.words[0])).id),
                Kind::IdRef => {}
                _ => self.operand(instruction, operand),
            });
        }
        if let Some(requirement) = self.by_operand_types(instruction, entry.class) {
            self.found.add(requirement, None);
        }
    }

    /// A shader may apply these to narrow scalars with a storage capability alone.
    fn only_moves_data(&self, op: Op) -> bool {
        self.model.memory_model != MemoryModel::OpenCL
            && matches!(op, Op::Load | Op::CopyObject | Op::UConvert | Op::SConvert | Op::FConvert)
    }

    fn value_type(&mut self, ty: Id) {
        if self.value_types.get_mut(ty.index()).is_some_and(|seen| !std::mem::replace(seen, true)) {
            self.require_type(ty, None);
        }
    }

    pub fn require_type(&mut self, ty: Id, storage: Option<StorageClass>) {
        self.walk.require(self.model, ty, storage, &mut |mut requirement| {
            // A pointer's type cannot tell a `BufferBlock` from a uniform block, whose variable asks for more.
            if self.memory.has_buffer_blocks
                && requirement.capabilities == [C::UniformAndStorageBuffer16BitAccess]
            {
                requirement.capabilities = &[C::StorageBuffer16BitAccess];
            }
            self.found.add(requirement, None);
        });
    }

    fn type_declaration(&mut self, instruction: Instruction<'m>) {
        let Some(id) = instruction.result() else { return };
        // What a narrow scalar needs depends on its uses. Any of these lets the type exist.
        let enough_to_declare: &[C] = match self.shape(self.model.ty(id)) {
            Shape::Int { width: 8 } => &[C::Int8, C::StorageBuffer8BitAccess, C::StoragePushConstant8],
            Shape::Int { width: 16 } => {
                &[C::Int16, C::StorageBuffer16BitAccess, C::StoragePushConstant16, C::StorageInputOutput16]
            }
            Shape::Float { width: 16, encoding: None } => &[
                C::Float16Buffer,
                C::Float16,
                C::StorageBuffer16BitAccess,
                C::StoragePushConstant16,
                C::StorageInputOutput16,
            ],
            Shape::Pointer(_) | Shape::Image(_) | Shape::CooperativeMatrix => {
                return self.value_type(id);
            }
            shape => return shape.require(None, &mut |requirement| self.found.add(requirement, None)),
        };
        self.has_narrow_scalars = true;
        self.found.add(Requirement::any_of(enough_to_declare), None);
    }

    fn operand(&mut self, instruction: Instruction<'m>, operand: Operand<'m>) {
        let (kind, value) = match operand.kind {
            Kind::IdScope | Kind::IdMemorySemantics => {
                let Some(value) = self.model.constant_word(Id(operand.words[0])) else { return };
                (if operand.kind == Kind::IdScope { Kind::Scope } else { Kind::MemorySemantics }, value)
            }
            kind => (kind, operand.words[0]),
        };
        if kind == Kind::ImageOperands
            && let Some(requirement) = self.by_image_operands(instruction.op(), ImageOperands(value))
        {
            self.found.add(requirement, None);
        }
        match (kind, kind.category()) {
            (Kind::LiteralExtInstInteger, _) => {
                let set = self.model.module.imported_set(instruction.input(0));
                self.found.add_entry(set.and_then(|set| set.namespace().get(value)));
            }
            (Kind::Scope, _)
                if Scope(value) == Scope::Device && self.model.memory_model == MemoryModel::Vulkan =>
            {
                self.found.add(Requirement::any_of(&[C::VulkanMemoryModelDeviceScope]), Some("Device"));
            }
            // These count where they are accessed.
            (Kind::BuiltIn, _)
                if instruction.op() == Op::MemberDecorate && is_needed_only_if_accessed(BuiltIn(value)) => {}
            // Compilers set the bit for atomic counters in every full barrier, though Vulkan has none.
            (Kind::MemorySemantics, _) => bits_of(value & !MemorySemantics::AtomicCounterMemory.0)
                .for_each(|bit| self.found.add_value(MemorySemantics(bit))),
            (Kind::GroupOperation, _)
                if self.is_amd_group_operation(instruction.op(), GroupOperation(value)) =>
            {
                self.found.add(Requirement::extension(&[Extension::SPV_AMD_shader_ballot]), None);
            }
            (_, Category::ValueEnum) => self.found.add_entry(kind.namespace().get(value)),
            (_, Category::BitEnum) => {
                bits_of(value).for_each(|bit| self.found.add_entry(kind.namespace().get(bit)))
            }
            _ => {}
        }
    }

    /// AMD's extension gives shaders the reductions and scans of kernels.
    fn is_amd_group_operation(&self, op: Op, operation: GroupOperation) -> bool {
        let is_amd = (Op::GroupIAddNonUniformAMD..=Op::GroupSMaxNonUniformAMD).contains(&op)
            || (Op::GroupIAdd..=Op::GroupSMax).contains(&op)
                && self.model.has_extension(Extension::SPV_AMD_shader_ballot);
        is_amd && operation <= GroupOperation::ExclusiveScan
    }

    pub fn shape(&self, ty: Ty<'_>) -> Shape {
        self.model.shape(ty.id, &mut Vec::new())
    }
}
