//! The module, and the ops directly inside it.

use std::ops::Range;

use spiracle_binary::{Id, Instruction};
use spiracle_dialect::attributes::Vce;
use spiracle_dialect::{Code, Pseudo, Spirv, enums, key};
use spiracle_grammar::{Extension, Op as Opcode, OpClass, Version, class_of};
use spiracle_ir::verify::{Checked, Verifier};
use spiracle_ir::{Attr, Location, Op, OpState, Type, View};
use spiracle_support::{Diagnostic, Place};

use super::Importer;
use super::bodies::Head;
use super::entry_points::is_entry_point;
use super::survey::Survey;
use crate::blocks::Buffers;

/// Whether an instruction gets no op, since its users carry all that it says.
fn is_absorbed(opcode: Opcode) -> bool {
    matches!(opcode, Opcode::Nop | Opcode::ExtInstImport | Opcode::TypeForwardPointer | Opcode::String)
        || spiracle_grammar::is_type(opcode)
}

/// Whether an instruction gets no op, since the model's preamble has it for the tables.
fn is_tabled(opcode: Opcode) -> bool {
    use Opcode as O;
    matches!(opcode, O::Name | O::MemberName)
        || matches!(opcode, O::Source | O::SourceContinued | O::SourceExtension | O::ModuleProcessed)
        || class_of(opcode) == OpClass::Annotation
}

/// What the module's own op is made from.
struct Preamble<'a> {
    vce: Vce,
    memory_model: Option<Instruction<'a>>,
    decorated_constants: Vec<Attr>,
    /// Entry points and execution modes, whose ops come last.
    modes: Vec<Instruction<'a>>,
}

impl<'a> Importer<'a> {
    pub(super) fn module(&mut self, survey: &'a Survey<'a>) -> Checked<Op> {
        let module = self.module;
        let version = module.version();
        if !(Version::V1_0..=Version::LATEST).contains(&version) {
            return Err(
                Diagnostic::error(Place::Word(1), format!("cannot import SPIR-V version {version}")).into()
            );
        }
        // The ops are checked as they are made, which needs a module around them from the start.
        let (region, block) = self.ir.new_body();
        let mut state = self.state(Pseudo::Module, Location::default());
        state.regions.push(region);
        let root = self.ir.create(&state);
        self.module_block = Some(block);

        let declarations = module.instructions_in(0..self.tables.code_start);
        self.name_entry_points()?;
        self.choose_inlined_operations(declarations.clone());
        let vce = Vce { version, capabilities: Vec::new(), extensions: Vec::new() };
        let mut preamble =
            Preamble { vce, memory_model: None, decorated_constants: Vec::new(), modes: Vec::new() };
        declarations.clone().try_for_each(|instruction| self.declaration(instruction, &mut preamble))?;
        let (mut later, heads) = self.definitions(survey)?;
        self.bodies(&heads)?;
        for &instruction in &preamble.modes {
            later.push(self.mode(instruction)?);
        }
        for op in std::mem::take(&mut self.declarations).into_iter().chain(later) {
            self.ir.detach(op);
            self.ir.append(block, op);
        }
        self.finish_module(root, preamble)?;
        let ir = &*self.ir;
        let has_passed = |op: &View<'_>| {
            matches!(
                Code::of(op.def),
                Code::Pseudo(Pseudo::GlobalVariable)
                    | Code::Core(Opcode::SpecConstant | Opcode::SpecConstantComposite)
            )
        };
        self.checker.scope(
            &Verifier { ir, symbols: &self.tables.symbols.ops, function: None },
            root,
            has_passed,
        )?;
        Ok(root)
    }

    fn finish_module(&mut self, root: Op, preamble: Preamble<'a>) -> Checked {
        let Preamble { vce, memory_model, decorated_constants, .. } = preamble;
        let models = memory_model
            .ok_or_else(|| Diagnostic::error(Place::Whole, "cannot import a module with no OpMemoryModel"))?;
        let unused_blocks = self.unused_blocks()?;
        let lacks_block = self.tables.structs.lacks_a_block(self.ir, &Buffers::of(self.ir, root));
        let entries = [
            (key::ADDRESSING_MODEL, Some(self.ir.enum_attr(enums::ADDRESSING_MODEL, models.input::<u32>(0)))),
            (key::MEMORY_MODEL, Some(self.ir.enum_attr(enums::MEMORY_MODEL, models.input::<u32>(1)))),
            (key::VCE, Some(self.ir.make_dialect_attr(vce))),
            (key::UNUSED_BLOCKS, unused_blocks),
            (key::EXPLICIT_BLOCKS, lacks_block.then_some(Attr::UNIT)),
            (
                key::DECORATED_CONSTANTS,
                (!decorated_constants.is_empty()).then(|| self.ir.array_attr(&decorated_constants)),
            ),
        ];
        let attributes = self.dictionary(entries);
        let location = self.module_location()?;
        self.ir.set_dictionary(root, attributes);
        self.ir.set_location(root, location);
        Ok(())
    }

    fn gets_no_op(&self, instruction: Instruction<'a>) -> Checked<bool> {
        let is_tabled = is_tabled(instruction.op());
        if is_tabled && instruction.index().0 as usize >= self.model.preamble().len() {
            return Err(self.error("it must come before every type, constant and function"));
        }
        Ok(is_tabled || is_absorbed(instruction.op()))
    }

    fn declaration(&mut self, instruction: Instruction<'a>, preamble: &mut Preamble<'a>) -> Checked {
        self.at = instruction.index();
        let extension = || Extension::from_name(&instruction.string(0).0);
        match (instruction.op(), instruction.result()) {
            _ if self.gets_no_op(instruction)? => {}
            (Opcode::Line | Opcode::NoLine, _) => self.track_line(instruction)?,
            (Opcode::Capability, _) => preamble.vce.capabilities.push(instruction.input(0)),
            (Opcode::Extension, _) if extension().is_some() => preamble.vce.extensions.extend(extension()),
            (Opcode::MemoryModel, _) if preamble.memory_model.is_none() => {
                preamble.memory_model = Some(instruction)
            }
            (Opcode::EntryPoint | Opcode::ExecutionMode | Opcode::ExecutionModeId, _) => {
                preamble.modes.push(instruction)
            }
            (_, Some(id)) if self.tables.constants.is_inlined(instruction) => {
                if self.tables.decorations.has_any(id) {
                    match self.decorated_constant(instruction, id)? {
                        Some(entry) => preamble.decorated_constants.push(entry),
                        None => _ = self.symbol(id)?,
                    }
                }
            }
            _ => match self.named_declaration(instruction)? {
                Some(op) => self.declarations.push(op),
                None => self.declare_generic(instruction)?,
            },
        }
        Ok(())
    }

    /// A module-level op with its symbol, decorations and location.
    pub(super) fn global_state(
        &mut self,
        code: impl Into<Code>,
        instruction: Instruction<'a>,
    ) -> Checked<OpState> {
        let location = match instruction.result() {
            Some(id) => self.symbol_info(id).location(self.ir),
            None => self.location(None),
        };
        let mut state = self.state(code, location);
        state.attributes = self.decoration_attrs(instruction.result())?;
        if let Some(id) = instruction.result() {
            let name = self.symbol_name(id);
            let name = self.ir.make_attr(spiracle_ir::AttrData::String(name));
            state.set_attr(self.ir, key::SYMBOL_NAME, name);
        }
        Ok(state)
    }

    /// Its place among the others is settled later.
    pub(super) fn place_in_module(&mut self, op: Op) -> Op {
        if let Some(block) = self.module_block {
            self.ir.append(block, op);
        }
        op
    }

    /// Makes a module-level op known by its symbol.
    pub(super) fn register(&mut self, op: Op) -> Op {
        if let Some(name) = self.ir.symbol_name(op) {
            self.tables.edit().symbols.ops.insert(name, op);
        }
        op
    }

    pub(super) fn symbol_attrs(&mut self, ids: &[u32]) -> Checked<Vec<Attr>> {
        ids.iter().map(|&id| self.symbol(Id(id)).map(|name| self.ir.symbol_attr(name))).collect()
    }

    fn named_declaration(&mut self, instruction: Instruction<'a>) -> Checked<Option<Op>> {
        let opcode = instruction.op();
        let ty = self.result_type(instruction)?;
        let typed = (key::TYPE, Some(self.ir.type_attr(ty)));
        let (code, entries): (Code, _) = match opcode {
            Opcode::SpecConstant | Opcode::SpecConstantTrue | Opcode::SpecConstantFalse => (
                Opcode::SpecConstant.into(),
                [(key::DEFAULT_VALUE, self.scalar(instruction, ty)), (key::TYPE, None)],
            ),
            Opcode::SpecConstantComposite => {
                let parts = self.symbol_attrs(instruction.inputs())?;
                (opcode.into(), [typed, (key::CONSTITUENTS, Some(self.ir.array_attr(&parts)))])
            }
            Opcode::SpecConstantCompositeReplicateEXT => {
                (opcode.into(), [typed, (key::CONSTITUENT, self.symbol_attrs(instruction.inputs())?.pop())])
            }
            Opcode::Variable
                if self.ir.as_pointer(ty).is_some_and(|(_, storage)| storage == instruction.input(0)) =>
            {
                (
                    Pseudo::GlobalVariable.into(),
                    [typed, (key::INITIALIZER, self.symbol_attrs(instruction.inputs_from(1))?.pop())],
                )
            }
            _ => return Ok(None),
        };
        let mut state = self.global_state(code, instruction)?;
        entries
            .into_iter()
            .filter_map(|(name, value)| Some((name, value?)))
            .for_each(|(name, value)| state.set_attr(self.ir, name, value));
        Ok(self.verified(&state, self.module_block).map(|op| self.register(op)))
    }

    pub(super) fn declare_generic(&mut self, instruction: Instruction<'a>) -> Checked {
        self.generic_global(instruction).map(|op| self.declarations.push(op))
    }

    pub(super) fn generic_global(&mut self, instruction: Instruction<'a>) -> Checked<Op> {
        self.at = instruction.index();
        let generic = self.generic_instruction(instruction, None)?;
        let mut state = self.global_state(Pseudo::GenericGlobal, instruction)?;
        let generic = self.ir.make_dialect_attr(generic);
        state.set_attr(self.ir, key::INSTRUCTION, generic);
        if let Some(ty) = instruction.result_type() {
            let ty = self.ty(ty).map(|ty| self.ir.type_attr(ty))?;
            state.set_attr(self.ir, key::TYPE, ty);
        }
        let op = self.ir.create(&state);
        Ok(self.register(op))
    }

    /// The ops of the functions and graphs and of what stands between them, in order. A call is checked
    /// against its callee, so every head is made before any body.
    fn definitions(&mut self, survey: &'a Survey<'a>) -> Checked<(Vec<Op>, Vec<Head<'a>>)> {
        let mut ops = Vec::new();
        let mut heads = Vec::new();
        let mut next = survey.code_start;
        for definition in &survey.definitions {
            self.between_definitions(next..definition.head.index().0, &mut ops)?;
            next = definition.inside.end + 1;
            self.at = definition.head.index();
            let op = match definition.function {
                Some(function) => self.function_head(definition.head, function)?,
                None => self.graph_head(definition.head, definition.inside.clone())?,
            };
            ops.push(self.register(op));
            heads.push(Head { op, definition, line: self.line.take() });
        }
        self.between_definitions(next..self.module.instruction_count(), &mut ops)?;
        self.line = None;
        Ok((ops, heads))
    }

    fn between_definitions(&mut self, instructions: Range<u32>, ops: &mut Vec<Op>) -> Checked {
        for instruction in self.module.instructions_in(instructions) {
            self.at = instruction.index();
            match instruction.op() {
                _ if self.gets_no_op(instruction)? => {}
                Opcode::Line | Opcode::NoLine => self.track_line(instruction)?,
                opcode if is_entry_point(opcode) => ops.push(self.mode(instruction)?),
                _ => ops.push(self.generic_global(instruction)?),
            }
        }
        Ok(())
    }

    /// The attribute for a signature.
    pub(super) fn signature_attr(&mut self, inputs: &[Type], results: &[Type]) -> Attr {
        let ty = self.ir.function_type(inputs, results);
        self.ir.type_attr(ty)
    }
}
