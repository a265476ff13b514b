//! What variables and pointers need because of how they are declared and used.

use spiracle_grammar::{
    AddressingModel, BuiltIn, Capability as C, Decoration, ExecutionModel, Op, StorageClass, Version,
};
use spiracle_rules::Requirement;
use spiracle_rules::types::TypeWalk;
use spiracle_support::{HashMap, HashSet, limits};

use super::needs::Scan;
use crate::{Id, Instruction};

/// What the instructions so far say about later variables and accesses.
#[derive(Default)]
pub(super) struct Memory {
    blocks: HashSet<Id>,
    pub has_buffer_blocks: bool,
    /// By struct and member, the built-ins that need their capability only if they are accessed.
    pub optional_members: HashMap<(Id, u32), BuiltIn>,
    /// By type, the storage class of a pointer within it.
    held_pointers: HashMap<Id, StorageClass>,
    workgroup_blocks: TypeWalk<Id>,
    uniform_blocks: TypeWalk<Id>,
}

impl<'m> Scan<'m> {
    pub(super) fn by_memory_use(&mut self, instruction: Instruction<'m>) -> Option<()> {
        let module = self.module;
        match instruction.op() {
            Op::Decorate | Op::MemberDecorate => self.decoration(instruction),
            Op::TypePointer | Op::TypeUntypedPointerKHR => {
                let class = instruction.input(0);
                if matches!(class, StorageClass::StorageBuffer | StorageClass::Workgroup) {
                    self.memory.held_pointers.insert(instruction.result()?, class);
                }
            }
            Op::TypeArray | Op::TypeStruct => {
                // Workgroup comes first, and its capability implies the other.
                let held =
                    instruction.inputs().iter().filter_map(|&part| self.memory.held_pointers.get(&Id(part)));
                let class = *held.min()?;
                self.memory.held_pointers.insert(instruction.result()?, class);
            }
            Op::Variable | Op::UntypedVariableKHR => self.variable(instruction)?,
            Op::AccessChain | Op::InBoundsAccessChain if !self.memory.optional_members.is_empty() => {
                self.member_access(instruction)?;
            }
            Op::Load => {
                self.untyped_access(instruction.input(0), instruction.result_type()?);
                self.variable_pointer(instruction.result()?);
            }
            Op::Store if self.has_narrow_scalars => {
                self.untyped_access(
                    instruction.input(0),
                    module.definition(instruction.input(1))?.result_type()?,
                );
            }
            Op::Select => self.choice(instruction, instruction.inputs_from(1).iter())?,
            Op::Phi => self.choice(instruction, instruction.inputs().iter().step_by(2))?,
            Op::Function | Op::ConstantNull | Op::PtrAccessChain | Op::UntypedPtrAccessChainKHR => {
                self.variable_pointer(instruction.result()?);
            }
            Op::PtrEqual | Op::PtrNotEqual | Op::PtrDiff => self.variable_pointer(instruction.input(0)),
            Op::FunctionCall => {
                self.variable_pointer(instruction.result()?);
                for argument in instruction.inputs_from(1).iter().map(|&argument| Id(argument)) {
                    let is_whole_object = self.root(argument) == argument;
                    if !is_whole_object || self.pointer_class(argument) == Some(StorageClass::StorageBuffer) {
                        self.variable_pointer(argument);
                    }
                }
            }
            _ => {}
        }
        None
    }

    fn decoration(&mut self, instruction: Instruction<'m>) {
        let target = instruction.input(0);
        let at = 1 + usize::from(instruction.op() == Op::MemberDecorate);
        match instruction.input(at) {
            Decoration::Block => drop(self.memory.blocks.insert(target)),
            Decoration::BufferBlock => self.memory.has_buffer_blocks = true,
            Decoration::BuiltIn if self.vertices_feed_the_rasterizer() => {
                let (capabilities, name): (&[C], _) = match instruction.input(at + 1) {
                    BuiltIn::Layer => (&[C::ShaderViewportIndexLayerEXT, C::ShaderLayer], "Layer"),
                    BuiltIn::ViewportIndex => {
                        (&[C::ShaderViewportIndexLayerEXT, C::ShaderViewportIndex], "ViewportIndex")
                    }
                    _ => return,
                };
                let is_input =
                    |variable: Instruction<'_>| variable.input::<StorageClass>(0) == StorageClass::Input;
                if at == 2 || !self.module.definition(target).is_some_and(is_input) {
                    self.found.add(Requirement::any_of(capabilities), Some(name));
                }
            }
            _ => {}
        }
    }

    fn vertices_feed_the_rasterizer(&self) -> bool {
        use ExecutionModel as M;
        let has_any = |wanted: &[M]| wanted.iter().any(|stage| self.stages.contains(stage));
        has_any(&[M::Vertex, M::TessellationEvaluation]) && !has_any(&[M::Geometry, M::MeshNV, M::MeshEXT])
    }

    fn variable(&mut self, variable: Instruction<'m>) -> Option<()> {
        let module = self.module;
        let is_typed = variable.op() == Op::Variable;
        let contents =
            if is_typed { module.definition(variable.result_type()?)?.input(1) } else { variable.input(1) };
        if let Some(&class) = self.memory.held_pointers.get(&contents) {
            self.variable_pointers_into(class);
        }
        let outermost = module.definition(contents)?;
        let is_array = matches!(outermost.op(), Op::TypeArray | Op::TypeRuntimeArray);
        let is_block = self.memory.blocks.contains(&if is_array { outermost.input(0) } else { contents });
        let class = variable.input(0);
        let is_resource = matches!(
            class,
            StorageClass::UniformConstant | StorageClass::Uniform | StorageClass::StorageBuffer
        );
        if is_resource && outermost.op() == Op::TypeRuntimeArray {
            self.found.add(Requirement::any_of(&[C::RuntimeDescriptorArray]), None);
        }
        // Older modules may hold such a block, but it has no layout there.
        let has_layout =
            module.version() >= Version::V1_4 || self.declared.has(C::WorkgroupMemoryExplicitLayoutKHR);
        let found = &mut self.found;
        if is_block && class == StorageClass::Uniform {
            self.memory
                .uniform_blocks
                .require(module, contents, Some(class), &mut |need| found.add(need, None));
        } else if is_block && class == StorageClass::Workgroup && has_layout {
            found.add(Requirement::any_of(&[C::WorkgroupMemoryExplicitLayoutKHR]), None);
            self.memory.workgroup_blocks.require(
                module,
                contents,
                Some(StorageClass::StorageBuffer),
                &mut |need| {
                    let capability: &[C] = match need.capabilities {
                        [C::StorageBuffer8BitAccess] => &[C::WorkgroupMemoryExplicitLayout8BitAccessKHR],
                        [C::StorageBuffer16BitAccess] => &[C::WorkgroupMemoryExplicitLayout16BitAccessKHR],
                        _ => return,
                    };
                    found.add(Requirement::any_of(capability), None);
                },
            );
        }
        None
    }

    fn member_access(&mut self, chain: Instruction<'m>) -> Option<()> {
        let module = self.module;
        let mut ty = module.definition(module.type_of(chain.input(0))?.input(1))?;
        let mut indices = chain.inputs_from(1).iter();
        if ty.op() == Op::TypeArray {
            indices.next();
            ty = module.definition(ty.input(0))?;
        }
        let built_in =
            *self.memory.optional_members.get(&(ty.result()?, self.constant(Id(*indices.next()?))?))?;
        self.found.add_value(built_in);
        None
    }

    /// An untyped pointer's type does not say what is stored through it.
    fn untyped_access(&mut self, pointer: Id, ty: Id) {
        if self.has_narrow_scalars
            && let Some(pointer) =
                self.module.type_of(pointer).filter(|pointer| pointer.op() == Op::TypeUntypedPointerKHR)
        {
            self.require_type(ty, Some(pointer.input(0)));
        }
    }

    /// With only `VariablePointersStorageBuffer`, a choice of pointers must stay within one buffer.
    fn choice(&mut self, choice: Instruction<'m>, options: impl Iterator<Item = &'m u32>) -> Option<()> {
        let result = choice.result()?;
        self.pointer_class(result)?;
        self.variable_pointer(result);
        let is_null = |id| self.module.definition(id).is_some_and(|value| value.op() == Op::ConstantNull);
        let mut roots =
            options.map(|&option| self.root(Id(option))).filter(|&root| root != result && !is_null(root));
        let first = roots.next()?;
        // Pointers that look different may well share a buffer, so a module's own claim stands.
        let claims_one_buffer =
            self.declared.has(C::VariablePointersStorageBuffer) && !self.declared.has(C::VariablePointers);
        if !claims_one_buffer && roots.any(|root| root != first) {
            self.variable_pointers_into(StorageClass::Workgroup);
        }
        None
    }

    /// The pointer from which a chain of accesses starts.
    fn root(&self, pointer: Id) -> Id {
        let base = |&pointer: &Id| {
            let step = self.module.definition(pointer)?;
            match step.op() {
                Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain | Op::CopyObject => {
                    Some(step.input(0))
                }
                Op::UntypedAccessChainKHR
                | Op::UntypedInBoundsAccessChainKHR
                | Op::UntypedPtrAccessChainKHR => Some(step.input(1)),
                _ => None,
            }
        };
        std::iter::successors(Some(pointer), base).take(limits::NESTING).last().unwrap_or(pointer)
    }

    /// The storage class of a value, if it is one that variable pointers can point into.
    fn pointer_class(&self, value: Id) -> Option<StorageClass> {
        let pointer = self
            .module
            .type_of(value)
            .filter(|ty| matches!(ty.op(), Op::TypePointer | Op::TypeUntypedPointerKHR))?;
        Some(pointer.input(0))
            .filter(|&class| matches!(class, StorageClass::StorageBuffer | StorageClass::Workgroup))
    }

    fn variable_pointer(&mut self, value: Id) {
        if let Some(class) = self.pointer_class(value) {
            self.variable_pointers_into(class);
        }
    }

    fn variable_pointers_into(&mut self, class: StorageClass) {
        if !matches!(self.addressing, AddressingModel::Physical32 | AddressingModel::Physical64) {
            let is_buffer = class == StorageClass::StorageBuffer;
            let capability: &[C] =
                if is_buffer { &[C::VariablePointersStorageBuffer] } else { &[C::VariablePointers] };
            self.found.add(Requirement::any_of(capability), None);
        }
    }
}
