//! Builds the [`Model`] in one sweep over the instructions.

use spiracle_binary::{Id, Instruction, InstructionIndex, Module};
use spiracle_grammar::{
    Capability, Decoration, Extension, Op, StorageClass, is_non_semantic_import, is_type, is_variable,
};
use spiracle_rules::Features;

use crate::decorations::Decorations;
use crate::types::TypeInfo;
use crate::{Def, EntryPoint, Function, Holds, Model, Role, Stages};

/// Room for the types of most shaders, whose table is otherwise moved several times as it grows.
const USUAL_TYPES: usize = 64;

impl<'m> Model<'m> {
    /// Indexes any module, valid or not.
    pub fn new(module: &'m Module) -> Self {
        // Types depend on capabilities and decorations, so those are read first.
        let preamble_length = module.instructions().take_while(|first| first.op() != Op::Function).count();
        let preamble = module.instructions_in(0..preamble_length as u32);
        let mut model = Self {
            module,
            features: Features::new(module.version()),
            is_shader: false,
            addressing: Default::default(),
            memory_model: Default::default(),
            decorations: Decorations::new(preamble.clone(), module.id_count()),
            entry_points: Vec::new(),
            entry_models: Default::default(),
            modes: Default::default(),
            functions: Vec::new(),
            calls: Vec::new(),
            labels: Vec::new(),
            preamble_length: preamble.len() as u32,
            globals: Vec::new(),
            forward_pointers: Default::default(),
            non_semantic_sets: Default::default(),
            redefinitions: Vec::new(),
            graph: Id(0),
            handle_width: 0,
            stages: Stages::NONE,
            has_encoded_floats: false,
            defs: vec![Def::UNDEFINED; module.id_count()],
            types: Vec::with_capacity(USUAL_TYPES),
        };
        model.types.push(TypeInfo::default());
        preamble.for_each(|instruction| model.read_setting(instruction));
        model.is_shader = model.has(Capability::Shader);
        let mut next = 0;
        while next < module.instruction_count() {
            let instruction = module.instruction(InstructionIndex(next));
            next = if instruction.op() == Op::Function {
                model.index_function(instruction)
            } else {
                model.index_declaration(instruction);
                next + 1
            };
        }
        model.mark_rounded_conversions();
        model.spread_stages();
        model
    }

    fn read_setting(&mut self, instruction: Instruction<'m>) {
        let op = instruction.op();
        // The conditional forms start with one more operand.
        let first = usize::from(matches!(
            op,
            Op::ConditionalCapabilityINTEL | Op::ConditionalExtensionINTEL | Op::ConditionalEntryPointINTEL
        ));
        match op {
            Op::Capability | Op::ConditionalCapabilityINTEL => {
                self.features.add_capability(instruction.input(first));
            }
            Op::Extension | Op::ConditionalExtensionINTEL => {
                if let Some(extension) = Extension::from_name(&instruction.string(first).0) {
                    self.features.add_extension(extension);
                }
            }
            Op::ExtInstImport if is_non_semantic_import(&instruction.string(0).0) => {
                self.non_semantic_sets.extend(instruction.result());
            }
            Op::SamplerImageAddressingModeNV => self.handle_width = instruction.input(0),
            Op::MemoryModel => {
                (self.addressing, self.memory_model) = (instruction.input(0), instruction.input(1));
            }
            Op::EntryPoint | Op::ConditionalEntryPointINTEL => {
                let model = instruction.input(first);
                let function = instruction.input(first + 1);
                let (name, interface) = instruction.string(first + 2);
                self.entry_points.push(EntryPoint {
                    index: instruction.index(),
                    model,
                    function,
                    name,
                    interface,
                });
                *self.entry_models.entry(function).or_default() |= Stages::of(model);
            }
            Op::ExecutionMode | Op::ExecutionModeId => {
                self.modes.entry((instruction.input(0), instruction.input(1))).or_insert(instruction);
            }
            _ => {}
        }
    }

    fn index_declaration(&mut self, instruction: Instruction<'m>) {
        let op = instruction.op();
        let Some(id) = instruction.result() else {
            if op == Op::TypeForwardPointer {
                self.forward_pointers.insert(instruction.input(0));
            }
            return;
        };
        if is_type(op) {
            let mut info = TypeInfo::new(self, instruction);
            info.value_role = self.role_of_values(&info);
            self.has_encoded_floats |= info.encoding.is_some();
            self.define(instruction, self.types.len(), Role::TYPE);
            self.types.push(info);
        } else if is_variable(op)
            || op != Op::DecorationGroup && self.decorations.has(id, Decoration::BuiltIn)
        {
            self.define(instruction, self.globals.len(), Role::GLOBAL);
            self.globals.push(id);
        } else {
            if op == Op::GraphARM {
                self.graph = id;
            }
            self.define(
                instruction,
                self.graph.index(),
                Role::NON_SEMANTIC.when(self.is_non_semantic(instruction)),
            );
        }
    }

    /// What limits the uses of any value of this type.
    fn role_of_values(&self, ty: &TypeInfo<'_>) -> Role {
        match ty.storage_class() {
            Some(StorageClass::PhysicalStorageBuffer) => Role::NONE,
            Some(_) => Role::LOGICAL_POINTER.when(self.is_logical()),
            None => Role::NARROW.when(self.is_shader && ty.holds.any(Holds::STORAGE_ONLY)),
        }
    }

    /// Returns the index after the function's last instruction.
    fn index_function(&mut self, head: Instruction<'m>) -> u32 {
        self.define(head, self.functions.len(), Role::FUNCTION);
        let start = head.index().0;
        let first_call = self.calls.len();
        let first_label = self.labels.len();
        let mut end = self.module.instruction_count();
        let mut block = Def::NO_BLOCK;
        for instruction in self.module.instructions_in(start + 1..end) {
            let mut role = Role::NONE;
            match instruction.op() {
                Op::Label => {
                    // From `NO_BLOCK` to 0 at the first label.
                    block = block.wrapping_add(1);
                    self.labels.push(instruction.index());
                }
                Op::FunctionCall => self.calls.push(instruction),
                Op::SampledImage => role = Role::SAMPLED_IMAGE,
                Op::ExtInst => role = Role::NON_SEMANTIC.when(self.is_non_semantic(instruction)),
                Op::FunctionEnd => {
                    end = instruction.index().0 + 1;
                    break;
                }
                _ => {}
            }
            self.define(instruction, block as usize, role);
        }
        self.functions.push(Function {
            id: head.result().unwrap_or_default(),
            range: start..end,
            labels: first_label..self.labels.len(),
            calls: first_call..self.calls.len(),
            stages: Stages::NONE,
        });
        end
    }

    #[inline(always)]
    fn define(&mut self, instruction: Instruction<'m>, number: usize, role: Role) {
        let Some(id) = instruction.result() else { return };
        if self.defs[id.index()].exists() {
            return self.redefinitions.push(instruction.index());
        }
        let type_row = match instruction.result_type().map(|ty| self.def(ty)) {
            Some(ty) if ty.role.any(Role::TYPE) => ty.number,
            _ => 0,
        };
        let is_untyped = instruction.result_type().is_none() && role != Role::TYPE;
        self.defs[id.index()] = Def {
            index: instruction.index(),
            type_row,
            number: number as u32,
            opcode: instruction.op().0 as u16,
            role: role | self.types[type_row as usize].value_role | Role::UNTYPED.when(is_untyped),
        };
    }

    /// A shader may only store the result of such a conversion.
    fn mark_rounded_conversions(&mut self) {
        let rounded = self.decorations.of_kind(Decoration::FPRoundingMode).filter(|_| self.is_shader);
        for Id(target) in rounded.map(|decorated| decorated.target) {
            if let Some(def) = self.defs.get_mut(target as usize).filter(|def| def.op() == Op::FConvert) {
                def.role |= Role::ROUNDED;
            }
        }
    }

    /// Passes each entry point's stage down the call graph. A function is revisited only when its set grows.
    fn spread_stages(&mut self) {
        let mut pending = Vec::new();
        for entry_point in &self.entry_points {
            let stages = Stages::of_entry_point(self, entry_point);
            pending.extend(self.function_number(entry_point.function).map(|function| (function, stages)));
            self.stages |= stages;
        }
        while let Some((function, stages)) = pending.pop() {
            if stages.without(self.functions[function].stages) != Stages::NONE {
                self.functions[function].stages |= stages;
                pending.extend(self.callees(function).map(|callee| (callee, stages)));
            }
        }
    }
}
