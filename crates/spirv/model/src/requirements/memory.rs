//! What variables and pointers need because of how they are declared and used.

use spiracle_binary::{Id, Instruction};
use spiracle_grammar::{
    AddressingModel, BuiltIn, Capability as C, Decoration, Entry, Enumerant, Op, StorageClass, Version,
};
use spiracle_rules::Requirement;
use spiracle_rules::instructions::{early_output, is_needed_only_if_accessed};
use spiracle_rules::types::TypeWalk;

use super::needs::Scan;
use crate::{Holds, Model, Stages};

/// What is remembered between variables and accesses.
pub(super) struct Memory {
    pub has_buffer_blocks: bool,
    has_built_in_members: bool,
    workgroup_blocks: TypeWalk<Id>,
    uniform_blocks: TypeWalk<Id>,
}

impl Memory {
    pub fn new(model: &Model<'_>) -> Self {
        Self {
            has_buffer_blocks: model.decorations.of_kind(Decoration::BufferBlock).next().is_some(),
            has_built_in_members: model.types().any(|ty| ty.holds.any(Holds::BUILT_IN)),
            workgroup_blocks: TypeWalk::default(),
            uniform_blocks: TypeWalk::default(),
        }
    }
}

impl<'m> Scan<'m> {
    pub(super) fn by_memory_use(&mut self, instruction: Instruction<'m>) {
        let result = || instruction.result().unwrap_or_default();
        match instruction.op() {
            Op::Decorate => self.decoration(instruction, 1),
            Op::MemberDecorate => self.decoration(instruction, 2),
            Op::Variable | Op::UntypedVariableKHR => self.variable(result(), instruction.input(0)),
            Op::AccessChain | Op::InBoundsAccessChain if self.memory.has_built_in_members => {
                if let Some(built_in) = self.accessed_member(instruction)
                    && is_needed_only_if_accessed(built_in)
                {
                    self.found.add_value(built_in);
                }
            }
            Op::Load => {
                self.untyped_access(instruction.input(0), instruction.result_type().unwrap_or_default());
                self.variable_pointer(result());
            }
            Op::Store if self.has_narrow_scalars => {
                self.untyped_access(instruction.input(0), self.model.type_of(instruction.input(1)).id);
            }
            Op::Select => self.choice(result(), instruction.inputs_from(1).iter()),
            Op::Phi => self.choice(result(), instruction.inputs().iter().step_by(2)),
            Op::Function | Op::ConstantNull | Op::PtrAccessChain | Op::UntypedPtrAccessChainKHR => {
                self.variable_pointer(result());
            }
            Op::PtrEqual | Op::PtrNotEqual | Op::PtrDiff => self.variable_pointer(instruction.input(0)),
            Op::FunctionCall => {
                self.variable_pointer(result());
                for argument in instruction.inputs_from(1).iter().map(|&argument| Id(argument)) {
                    let is_whole_object = self.model.base_pointer(argument) == argument;
                    if !is_whole_object || self.pointer_class(argument) == Some(StorageClass::StorageBuffer) {
                        self.variable_pointer(argument);
                    }
                }
            }
            _ => {}
        }
    }

    /// `at` is the operand that names the decoration.
    fn decoration(&mut self, instruction: Instruction<'m>, at: usize) {
        if instruction.input::<Decoration>(at) != Decoration::BuiltIn || !self.vertices_feed_the_rasterizer()
        {
            return;
        }
        let built_in: BuiltIn = instruction.input(at + 1);
        if self.model.type_of(instruction.input(0)).storage_class() != Some(StorageClass::Input) {
            self.found.add(early_output(built_in), built_in.entry().map(Entry::name));
        }
    }

    fn vertices_feed_the_rasterizer(&self) -> bool {
        let stages = self.model.stages;
        stages.any(Stages::VERTEX | Stages::TESS_EVALUATION) && !stages.any(Stages::GEOMETRY | Stages::MESH)
    }

    fn variable(&mut self, variable: Id, class: StorageClass) {
        let model = self.model;
        let contents = model.data_type(variable);
        if contents.holds.any(Holds::WORKGROUP_POINTER) {
            self.variable_pointers_into(StorageClass::Workgroup);
        } else if contents.holds.any(Holds::STORAGE_BUFFER_POINTER) {
            self.variable_pointers_into(StorageClass::StorageBuffer);
        }
        let is_block = contents.holds.any(Holds::BLOCK) && contents.without_array().has(Decoration::Block);
        let is_resource = matches!(
            class,
            StorageClass::UniformConstant | StorageClass::Uniform | StorageClass::StorageBuffer
        );
        if is_resource && contents.op == Op::TypeRuntimeArray {
            self.found.add(Requirement::any_of(&[C::RuntimeDescriptorArray]), None);
        }
        // Older modules may hold such a block, but it has no layout there.
        let has_layout = model.since(Version::V1_4) || self.model.has(C::WorkgroupMemoryExplicitLayoutKHR);
        let found = &mut self.found;
        if is_block && class == StorageClass::Uniform {
            self.memory
                .uniform_blocks
                .require(model, contents.id, Some(class), &mut |need| found.add(need, None));
        } else if is_block && class == StorageClass::Workgroup && has_layout {
            found.add(Requirement::any_of(&[C::WorkgroupMemoryExplicitLayoutKHR]), None);
            self.memory.workgroup_blocks.require(
                model,
                contents.id,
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
    }

    /// The built-in that an access chain selects in a block, or in an array of blocks.
    fn accessed_member(&self, chain: Instruction<'m>) -> Option<BuiltIn> {
        let model = self.model;
        let outermost = model.type_of(chain.input(0)).pointee();
        let member = model.constant(chain.input(if outermost.is_array() { 2 } else { 1 }))?;
        let block = outermost.without_array().id;
        model.decorations.member_value(block, member as usize, Decoration::BuiltIn).map(BuiltIn)
    }

    /// An untyped pointer's type does not say what is stored through it.
    fn untyped_access(&mut self, pointer: Id, ty: Id) {
        let pointer = self.model.type_of(pointer);
        if self.has_narrow_scalars && pointer.is_untyped_pointer() {
            self.require_type(ty, Some(pointer.input(0)));
        }
    }

    /// With only `VariablePointersStorageBuffer`, a choice of pointers must stay within one buffer.
    fn choice(&mut self, result: Id, options: impl Iterator<Item = &'m u32>) {
        if self.pointer_class(result).is_none() {
            return;
        }
        self.variable_pointer(result);
        let is_null = |id| self.model.op_of(id) == Op::ConstantNull;
        let mut roots = options
            .map(|&option| self.model.base_pointer(Id(option)))
            .filter(|&root| root != result && !is_null(root));
        let Some(first) = roots.next() else { return };
        // Pointers that look different may well share a buffer, so a module's own claim stands.
        let claims_one_buffer =
            self.model.has(C::VariablePointersStorageBuffer) && !self.model.has(C::VariablePointers);
        if !claims_one_buffer && roots.any(|root| root != first) {
            // Workgroup pointers are what the full capability adds, so this asks for it.
            self.variable_pointers_into(StorageClass::Workgroup);
        }
    }

    /// The storage class of a value, if it is one that variable pointers can point into.
    fn pointer_class(&self, value: Id) -> Option<StorageClass> {
        self.model
            .type_of(value)
            .storage_class()
            .filter(|&class| matches!(class, StorageClass::StorageBuffer | StorageClass::Workgroup))
    }

    fn variable_pointer(&mut self, value: Id) {
        if let Some(class) = self.pointer_class(value) {
            self.variable_pointers_into(class);
        }
    }

    fn variable_pointers_into(&mut self, class: StorageClass) {
        if !matches!(self.model.addressing, AddressingModel::Physical32 | AddressingModel::Physical64) {
            let is_buffer = class == StorageClass::StorageBuffer;
            let capability: &[C] =
                if is_buffer { &[C::VariablePointersStorageBuffer] } else { &[C::VariablePointers] };
            self.found.add(Requirement::any_of(capability), None);
        }
    }
}
