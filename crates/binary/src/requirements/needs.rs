//! Collects the requirements of every instruction and type in a module.

use spiracle_grammar::{
    AccessQualifier, AddressingModel, BuiltIn, Capability as C, Category, Decoration, Dim, Entry, Extension,
    ImageFormat, MemoryModel, Op, OpClass, OperandKind as Kind, Scope, StorageClass, Version, bits_of,
};
use spiracle_rules::types::{Image, Shape, TypeTable, TypeWalk};
use spiracle_rules::{Requirement, instructions};
use spiracle_support::HashSet;

use crate::operands::{self, Operand};
use crate::{Id, Instruction, InstructionIndex, Module};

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

/// The distinct requirements of a module's contents. Declaring a capability, an extension or an
/// interface is not a need.
pub fn needs(module: &Module) -> Vec<Need> {
    let mut scan = Scan {
        module,
        found: Found { needs: Vec::new(), seen: HashSet::default(), at: InstructionIndex(0) },
        seen_opcodes: vec![false; 1 << 13],
        walk: TypeWalk::default(),
        value_types: vec![false; module.id_count()],
        addressing: AddressingModel::Logical,
        memory_model: MemoryModel::Simple,
        has_narrow_scalars: false,
        has_entry_point: false,
    };
    for instruction in module.instructions() {
        scan.instruction(instruction);
    }
    if !scan.has_entry_point && module.instruction_count() > 0 {
        scan.found.add(Requirement::any_of(&[C::Linkage]), Some("in a module with no entry point"));
    }
    scan.found.needs
}

struct Found {
    needs: Vec<Need>,
    seen: HashSet<Requirement>,
    at: InstructionIndex,
}

impl Found {
    fn add(&mut self, requirement: Requirement, operand: Option<&'static str>) {
        if requirement != Requirement::NOTHING && self.seen.insert(requirement) {
            self.needs.push(Need { requirement, instruction: self.at, operand });
        }
    }

    fn add_entry(&mut self, entry: Option<&'static Entry>) {
        if let Some(entry) = entry {
            self.add(Requirement::of(entry), Some(entry.name()));
        }
    }
}

struct Scan<'m> {
    module: &'m Module,
    found: Found,
    seen_opcodes: Vec<bool>,
    walk: TypeWalk<Id>,
    /// By id, the types already required as the type of a value.
    value_types: Vec<bool>,
    addressing: AddressingModel,
    memory_model: MemoryModel,
    has_narrow_scalars: bool,
    has_entry_point: bool,
}

impl<'m> Scan<'m> {
    fn instruction(&mut self, instruction: Instruction<'m>) {
        let (op, Some(entry)) = (instruction.op(), instruction.entry()) else { return };
        self.found.at = instruction.index();
        match op {
            Op::Capability => return,
            Op::MemoryModel => {
                (self.addressing, self.memory_model) = (instruction.input(0), instruction.input(1))
            }
            Op::EntryPoint | Op::GraphEntryPointARM => self.has_entry_point = true,
            _ => {}
        }
        if !self.seen_opcodes.get_mut(op.0 as usize).is_some_and(|seen| std::mem::replace(seen, true)) {
            self.found.add(Requirement::of(entry), None);
        }
        if entry.class == OpClass::TypeDeclaration {
            self.type_declaration(instruction);
        }
        let computes = instruction.result_type().is_some() && !self.only_moves_data(op);
        if computes {
            self.value_type(instruction.result_type());
        }
        // Malformed operands are the validator's to report.
        let _ = operands::walk(instruction, self.module, |operand| match operand.kind {
            Kind::IdRef if computes && self.has_narrow_scalars => {
                self.value_type(
                    self.module.definition(Id(operand.words[0])).and_then(Instruction::result_type),
                );
            }
            Kind::IdRef => {}
            _ => self.operand(instruction, operand),
        });
        if let Some(requirement) = self.by_operand_types(instruction, entry.class) {
            self.found.add(requirement, None);
        }
    }

    /// A shader may apply these to narrow scalars with a storage capability alone.
    fn only_moves_data(&self, op: Op) -> bool {
        self.memory_model != MemoryModel::OpenCL
            && matches!(op, Op::Load | Op::CopyObject | Op::UConvert | Op::SConvert | Op::FConvert)
    }

    fn value_type(&mut self, ty: Option<Id>) {
        let Some(ty) = ty else { return };
        if self.value_types.get_mut(ty.index()).is_some_and(|seen| !std::mem::replace(seen, true)) {
            self.walk.require(self.module, ty, None, &mut |requirement| self.found.add(requirement, None));
        }
    }

    fn type_declaration(&mut self, instruction: Instruction<'m>) {
        let Some(id) = instruction.result() else { return };
        // What a narrow scalar needs depends on its uses. Any of these lets the type exist.
        let enough_to_declare: &[C] = match self.shape(id) {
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
                return self.value_type(Some(id));
            }
            shape => return shape.require(None, &mut |requirement| self.found.add(requirement, None)),
        };
        self.has_narrow_scalars = true;
        self.found.add(Requirement::any_of(enough_to_declare), None);
    }

    fn operand(&mut self, instruction: Instruction<'m>, operand: Operand<'m>) {
        let (kind, value) = match operand.kind {
            Kind::IdScope | Kind::IdMemorySemantics => {
                let Some(value) = self.constant(Id(operand.words[0])) else { return };
                (if operand.kind == Kind::IdScope { Kind::Scope } else { Kind::MemorySemantics }, value)
            }
            kind => (kind, operand.words[0]),
        };
        match (kind, kind.category()) {
            (Kind::LiteralExtInstInteger, _) => {
                let set = self.module.imported_set(instruction.input(0));
                self.found.add_entry(set.and_then(|set| set.namespace().get(value)));
            }
            (Kind::Scope, _) if Scope(value) == Scope::Device && self.memory_model == MemoryModel::Vulkan => {
                self.found.add(Requirement::any_of(&[C::VulkanMemoryModelDeviceScope]), Some("Device"));
            }
            // The block of per-vertex outputs names these whether or not the shader uses them.
            (Kind::BuiltIn, _)
                if instruction.op() == Op::MemberDecorate
                    && matches!(
                        BuiltIn(value),
                        BuiltIn::PointSize | BuiltIn::ClipDistance | BuiltIn::CullDistance
                    ) => {}
            (_, Category::ValueEnum) => self.found.add_entry(kind.namespace().get(value)),
            (_, Category::BitEnum) => {
                bits_of(value).for_each(|bit| self.found.add_entry(kind.namespace().get(bit)))
            }
            _ => {}
        }
    }

    fn by_operand_types(&self, instruction: Instruction<'m>, class: OpClass) -> Option<Requirement> {
        let module = self.module;
        let op = instruction.op();
        let input_type = |at| module.type_of(instruction.input(at));
        let result_type = || module.definition(instruction.result_type()?);
        let when = |condition: bool, requirement| condition.then_some(requirement);
        let since = Requirement::version;
        match op {
            _ if class == OpClass::Atomic => {
                let value = if op == Op::AtomicStore { input_type(3) } else { result_type() };
                Some(instructions::atomic(op, self.shape(value?.result()?)))
            }
            Op::Dot | Op::SDot | Op::UDot | Op::SUDot | Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat => {
                let factor = input_type(0)?;
                Some(instructions::dot_product(self.shape(factor.result()?), self.shape(factor.input(0))))
            }
            _ if (Op::GroupNonUniformIAdd..=Op::GroupNonUniformLogicalXor).contains(&op) => {
                Some(instructions::non_uniform_arithmetic(instruction.input(1)))
            }
            Op::GroupNonUniformBroadcast | Op::GroupNonUniformQuadBroadcast => {
                let lane = module.definition(instruction.input(2))?.entry()?;
                when(lane.class != OpClass::ConstantCreation, since(Version::V1_5))
            }
            Op::Select | Op::Phi | Op::Load | Op::FunctionCall | Op::ConstantNull | Op::PtrAccessChain
                if result_type()?.op() == Op::TypePointer =>
            {
                let is_logical =
                    !matches!(self.addressing, AddressingModel::Physical32 | AddressingModel::Physical64);
                match result_type()?.input(0) {
                    StorageClass::StorageBuffer => {
                        when(is_logical, Requirement::any_of(&[C::VariablePointersStorageBuffer]))
                    }
                    StorageClass::Workgroup => when(is_logical, Requirement::any_of(&[C::VariablePointers])),
                    _ => None,
                }
            }
            Op::Select => {
                let is_composite = matches!(
                    result_type()?.op(),
                    Op::TypeVector | Op::TypeMatrix | Op::TypeArray | Op::TypeStruct
                );
                when(is_composite && input_type(0)?.op() == Op::TypeBool, since(Version::V1_4))
            }
            Op::CopyMemory | Op::CopyMemorySized => {
                let mut masks = 0;
                operands::walk(instruction, module, |operand| {
                    masks += u32::from(operand.kind == Kind::MemoryAccess)
                })
                .ok()?;
                when(masks > 1, since(Version::V1_4))
            }
            Op::Decorate if instruction.input::<Decoration>(1) == Decoration::NonWritable => {
                let variable =
                    module.definition(instruction.input(0)).filter(|target| target.op() == Op::Variable)?;
                when(
                    matches!(variable.input(0), StorageClass::Function | StorageClass::Private),
                    since(Version::V1_4),
                )
            }
            Op::SpecConstantOp => {
                let is_shader = self.memory_model != MemoryModel::OpenCL;
                when(is_shader && instruction.input::<Op>(0) == Op::UConvert, since(Version::V1_4))
            }
            Op::ExtInstImport => when(
                instruction.string(0).0.starts_with("NonSemantic."),
                since(Version::V1_6).or_extension(&[Extension::SPV_KHR_non_semantic_info]),
            ),
            Op::TypeImage if self.memory_model == MemoryModel::OpenCL => {
                let is_read_write = instruction.input::<AccessQualifier>(7) == AccessQualifier::ReadWrite;
                Some(Requirement::any_of(if is_read_write { &[C::ImageReadWrite] } else { &[C::ImageBasic] }))
            }
            Op::ImageRead | Op::ImageSparseRead | Op::ImageWrite
                if self.memory_model != MemoryModel::OpenCL =>
            {
                let Shape::Image(image) = self.shape(input_type(0)?.result()?) else { return None };
                let capability: &[C] = if op == Op::ImageWrite {
                    &[C::StorageImageWriteWithoutFormat]
                } else {
                    &[C::StorageImageReadWithoutFormat]
                };
                when(
                    image.format == ImageFormat::Unknown && image.dim != Dim::SubpassData,
                    Requirement::any_of(capability),
                )
            }
            _ => None,
        }
    }

    fn shape(&self, ty: Id) -> Shape {
        self.module.shape(ty, &mut Vec::new())
    }

    fn constant(&self, id: Id) -> Option<u32> {
        self.module
            .definition(id)
            .filter(|constant| constant.op() == Op::Constant)
            .map(|constant| constant.input(0))
    }
}

impl TypeTable for Module {
    type Type = Id;

    fn shape(&self, ty: Id, parts: &mut Vec<Id>) -> Shape {
        let Some(ty) = self.definition(ty) else { return Shape::Plain };
        let is = |at, value| ty.input::<u32>(at) == value;
        let (shape, part_inputs) = match ty.op() {
            Op::TypeInt => (Shape::Int { width: ty.input(0) }, 0..0),
            Op::TypeFloat => (
                Shape::Float { width: ty.input(0), encoding: ty.inputs().get(1).map(|&word| word.into()) },
                0..0,
            ),
            Op::TypeVector => (Shape::Vector { length: ty.input(1) }, 0..1),
            Op::TypeMatrix => (Shape::Matrix, 0..1),
            Op::TypeRuntimeArray => (Shape::RuntimeArray, 0..1),
            Op::TypeCooperativeMatrixKHR => (Shape::CooperativeMatrix, 0..1),
            Op::TypeTensorARM => (Shape::Tensor, 0..1),
            Op::TypePointer => (Shape::Pointer(ty.input(0)), 1..2),
            Op::TypeArray | Op::TypeSampledImage => (Shape::Plain, 0..1),
            Op::TypeStruct | Op::TypeFunction => (Shape::Plain, 0..ty.inputs().len()),
            Op::TypeImage => {
                let (dim, format) = (ty.input(1), ty.input(6));
                let image = Image {
                    dim,
                    is_arrayed: is(3, 1),
                    is_multisampled: is(4, 1),
                    is_storage: is(5, 2),
                    format,
                };
                (Shape::Image(image), 0..1)
            }
            _ => (Shape::Plain, 0..0),
        };
        parts.extend(part_inputs.map(|at| ty.input::<Id>(at)));
        shape
    }
}
