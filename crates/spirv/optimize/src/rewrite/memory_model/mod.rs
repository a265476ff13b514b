//! From the GLSL450 memory model to Vulkan's, in which each access says what decorations used to.

mod marks;
mod volatile;

use std::convert::Infallible;

use spiracle_grammar::{
    Capability, Decoration, ExecutionModel, ExtInstSet, Extension, GlslOp, ImageOperands, MemoryAccess,
    MemoryModel, MemorySemantics, Op, OpClass, Scope, StorageClass, Version, class_of,
};
use spiracle_ssa::{Attached, Builder, Inst, Instruction, Module, Operand, Value};
use spiracle_support::Diagnostic;

use self::marks::{FunctionMarks, Marks, ModuleMarks};
pub use self::volatile::mark_volatile_accesses;
use super::{edit_attached, expand_each, refusal};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Read,
    Write,
}

struct Upgrader<'a> {
    marks: FunctionMarks<'a>,
    version: Version,
    /// In a tessellation control shader, a barrier also orders the outputs.
    has_shared_outputs: bool,
}

pub(super) fn upgrade(module: &mut Module) -> Result<(), Diagnostic> {
    match module.memory_model {
        MemoryModel::GLSL450 => {}
        MemoryModel::Vulkan => return Ok(()),
        other => {
            return Err(refusal(&format!("its memory model is {other}, and only GLSL450 can be upgraded")));
        }
    }
    module.memory_model = MemoryModel::Vulkan;
    module.capabilities.push(Capability::VulkanMemoryModel);
    // The extension needs this version.
    module.version = module.version.max(Version::V1_3);
    if module.version < Version::V1_5 {
        module.extensions.push(Extension::SPV_KHR_vulkan_memory_model.name().to_owned());
    }
    let marks = ModuleMarks::new(module);
    let version = module.version;
    let has_shared_outputs =
        module.entry_points.iter().any(|entry| entry.model == ExecutionModel::TessellationControl);
    module.map_functions(|globals, function| {
        let upgrader = Upgrader { marks: marks.in_function(globals, function), version, has_shared_outputs };
        let Ok(()) = expand_each(globals, function, |builder, inst| {
            upgrader.upgrade(builder, inst);
            Ok::<(), Infallible>(())
        });
    });
    edit_attached(module, |globals, attached| {
        let is_kept = |kind| !matches!(kind, Decoration::Coherent | Decoration::Volatile);
        Attached { decorations: globals.filter_decorations(attached.decorations, is_kept), ..attached }
    });
    Ok(())
}

impl Upgrader<'_> {
    fn upgrade(&self, builder: &mut Builder<'_>, inst: Inst) {
        let Instruction { op, ty, operands, attached } = builder.function.get(inst);
        let mut operands = operands.to_vec();
        match op {
            Op::Load => self.pointer_access(builder, &mut operands, 0, 1, Direction::Read),
            Op::Store => self.pointer_access(builder, &mut operands, 0, 2, Direction::Write),
            Op::CooperativeVectorLoadNV => self.pointer_access(builder, &mut operands, 0, 2, Direction::Read),
            Op::CooperativeVectorStoreNV => {
                self.pointer_access(builder, &mut operands, 0, 3, Direction::Write)
            }
            Op::CooperativeMatrixLoadNV => self.pointer_access(builder, &mut operands, 0, 3, Direction::Read),
            Op::CooperativeMatrixStoreNV => {
                self.pointer_access(builder, &mut operands, 0, 4, Direction::Write)
            }
            Op::CopyMemory => self.copy(builder, &mut operands, 2),
            Op::CopyMemorySized => self.copy(builder, &mut operands, 3),
            Op::ImageRead | Op::ImageSparseRead => {
                self.image_access(builder, &mut operands, 2, Direction::Read)
            }
            Op::ImageWrite => self.image_access(builder, &mut operands, 3, Direction::Write),
            Op::ControlBarrier => {
                let outputs = if self.has_shared_outputs {
                    MemorySemantics::OutputMemory
                } else {
                    MemorySemantics::None
                };
                if self.has_shared_outputs
                    && builder.globals.constant_bits_of(operands[1]) == Some(Scope::Invocation.0.into())
                {
                    operands[1] = builder.globals.word_constant(Scope::Workgroup).into();
                }
                upgrade_ordering(builder, &mut operands[1..], outputs);
            }
            Op::MemoryBarrier => upgrade_ordering(builder, &mut operands, MemorySemantics::None),
            Op::ExtInst if self.split_store(builder, inst).is_some() => return,
            _ if class_of(op) == OpClass::Atomic => {
                let is_volatile = self.marks_of(builder, operands[0]).is_volatile;
                let added = if is_volatile { MemorySemantics::Volatile } else { MemorySemantics::None };
                let end = if matches!(op, Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak) {
                    4
                } else {
                    3
                };
                upgrade_ordering(builder, &mut operands[1..end], added);
            }
            _ => return builder.keep(inst),
        }
        builder.function.set(inst, Instruction { op, ty, operands: &operands, attached });
        builder.keep(inst);
    }

    fn marks_of(&self, builder: &Builder<'_>, through: Operand) -> Marks {
        through
            .as_value()
            .map(|through| self.marks.of_access(builder.globals, builder.function, through))
            .unwrap_or_default()
    }

    /// The scope in which an access through a pointer is coherent, and whether it is volatile.
    fn demands(&self, builder: &mut Builder<'_>, pointer: Operand) -> (Option<Scope>, bool) {
        let Marks { is_coherent, is_volatile } = self.marks_of(builder, pointer);
        let ty = pointer.as_value().map(|pointer| builder.type_of(pointer));
        let class = ty.and_then(|ty| builder.globals.storage_class(ty));
        let scope = match class {
            Some(StorageClass::Workgroup) => Some(Scope::Workgroup),
            Some(
                StorageClass::Function
                | StorageClass::Private
                | StorageClass::UniformConstant
                | StorageClass::Input,
            ) => None,
            _ => is_coherent.then_some(Scope::QueueFamily),
        };
        // Loading an image's handle does not touch the image.
        (scope, is_volatile && class != Some(StorageClass::UniformConstant))
    }

    /// Adds to the memory operands that start at `at`. A scope goes last: GLSL450 has no higher bit with an operand.
    fn pointer_access(
        &self,
        builder: &mut Builder<'_>,
        operands: &mut Vec<Operand>,
        pointer: usize,
        at: usize,
        direction: Direction,
    ) {
        let (scope, is_volatile) = self.demands(builder, operands[pointer]);
        let shared = match direction {
            Direction::Read => MemoryAccess::MakePointerVisible | MemoryAccess::NonPrivatePointer,
            Direction::Write => MemoryAccess::MakePointerAvailable | MemoryAccess::NonPrivatePointer,
        };
        add_bits(operands, at, [(scope.is_some(), shared.0), (is_volatile, MemoryAccess::Volatile.0)]);
        operands.extend(scope.map(|scope| Operand::from(builder.globals.word_constant(scope))));
    }

    /// The memory operands start at `at`. From SPIR-V 1.4 on, the target and the source can each have their own.
    fn copy(&self, builder: &mut Builder<'_>, operands: &mut Vec<Operand>, at: usize) {
        if self.version < Version::V1_4 {
            self.pointer_access(builder, operands, 0, at, Direction::Write);
            return self.pointer_access(builder, operands, 1, at, Direction::Read);
        }
        let mask = operands.get(at).and_then(|mask| mask.as_literal()).unwrap_or(MemoryAccess::None);
        let end_of_first = (at + 1 + usize::from(mask.contains(MemoryAccess::Aligned))).min(operands.len());
        let second = operands.split_off(end_of_first);
        let mut of_source =
            [&operands[..at], if second.is_empty() { &operands[at..] } else { &second }].concat();
        self.pointer_access(builder, operands, 0, at, Direction::Write);
        self.pointer_access(builder, &mut of_source, 1, at, Direction::Read);
        if operands.len() > at || of_source.len() > at {
            for side in [&mut *operands, &mut of_source] {
                side.resize(side.len().max(at + 1), Operand::literal(MemoryAccess::None));
            }
            operands.extend(&of_source[at..]);
        }
    }

    fn image_access(
        &self,
        builder: &mut Builder<'_>,
        operands: &mut Vec<Operand>,
        at: usize,
        direction: Direction,
    ) {
        let Marks { is_coherent, is_volatile } = self.marks_of(builder, operands[0]);
        let shared = match direction {
            Direction::Read => ImageOperands::MakeTexelVisible | ImageOperands::NonPrivateTexel,
            Direction::Write => ImageOperands::MakeTexelAvailable | ImageOperands::NonPrivateTexel,
        };
        add_bits(operands, at, [(is_coherent, shared.0), (is_volatile, ImageOperands::VolatileTexel.0)]);
        operands
            .extend(is_coherent.then(|| Operand::from(builder.globals.word_constant(Scope::QueueFamily))));
    }

    /// `Modf` and `Frexp` store through a pointer, but have no memory operands. An `OpStore` does it instead.
    fn split_store(&self, builder: &mut Builder<'_>, inst: Inst) -> Option<()> {
        let old = builder.function.get(inst);
        let op = match (builder.globals.extended_set(old.global(0)?)?, old.literal(1)?) {
            (ExtInstSet::Glsl, GlslOp::Modf) => GlslOp::ModfStruct,
            (ExtInstSet::Glsl, GlslOp::Frexp) => GlslOp::FrexpStruct,
            _ => return None,
        };
        let (first, argument, pointer): (_, Value, Value) = (old.ty?, old.value(2)?, old.value(3)?);
        let second = builder.globals.pointee(builder.function.type_of(pointer, builder.globals)?)?;
        let both = builder.globals.struct_type(&[first, second]);
        let both = builder.extended(ExtInstSet::Glsl, op, both, &[argument]);
        let mut store = vec![pointer.into(), builder.extract(second, both, 1).into()];
        self.pointer_access(builder, &mut store, 0, 2, Direction::Write);
        builder.effect(Op::Store, &store);
        let result = builder.extract(first, both, 0);
        builder.function.replace(inst, result);
        Some(())
    }
}

/// Sets the bits that are wanted in the optional mask at `at`.
fn add_bits(operands: &mut Vec<Operand>, at: usize, bits: [(bool, u32); 2]) {
    let added = bits.into_iter().filter(|&(is_wanted, _)| is_wanted).fold(0, |mask, (_, bits)| mask | bits);
    match operands.get_mut(at) {
        Some(Operand::Literal(mask)) => *mask |= added,
        _ if added != 0 => operands.push(Operand::Literal(added)),
        _ => {}
    }
}

/// `operands` is a memory scope and its semantics. What `Device` meant is now called `QueueFamily`, and nothing
/// is sequentially consistent.
fn upgrade_ordering(builder: &mut Builder<'_>, operands: &mut [Operand], added: MemorySemantics) {
    let globals = &mut *builder.globals;
    if globals.constant_bits_of(operands[0]) == Some(Scope::Device.0.into()) {
        operands[0] = globals.word_constant(Scope::QueueFamily).into();
    }
    for operand in &mut operands[1..] {
        let Some(old) = globals.constant_bits_of(*operand).map(|bits| MemorySemantics(bits as u32)) else {
            continue;
        };
        let mut new = old | added;
        let orders = MemorySemantics::Acquire | MemorySemantics::Release | MemorySemantics::AcquireRelease;
        if old.contains(MemorySemantics::SequentiallyConsistent)
            || added == MemorySemantics::OutputMemory && !old.intersects(orders)
        {
            new = MemorySemantics(new.0 & !MemorySemantics::SequentiallyConsistent.0)
                | MemorySemantics::AcquireRelease;
        }
        if new != old {
            *operand = globals.word_constant(new).into();
        }
    }
}
