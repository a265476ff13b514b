//! From a flat module to the SSA form: the globals in order, then the functions in parallel.
//!
//! The module need not be valid. It must only have the form that the SSA form can hold: operands that
//! match the grammar, ids that are defined once and in reach of their users, and whole blocks.

mod declarations;
mod functions;
mod source;

use cranelift_entity::EntityRef;
use spiracle_binary::operands::{self, Malformed};
use spiracle_binary::{self as flat, Id, InstructionIndex};
use spiracle_grammar::{Category, Op};
use spiracle_model::{self as model, Model};
use spiracle_support::{Diagnostic, limits};

use crate::module::Opaque;
use crate::{Attached, Block, Global, Globals, Inst, Instruction, Module, Notes, Operand, Type};

type Read<T = ()> = Result<T, Box<Diagnostic>>;

impl Module {
    pub fn read(flat: &flat::Module) -> Result<Self, Diagnostic> {
        read(&Model::new(flat)).map_err(|error| *error)
    }
}

fn read(model: &Model<'_>) -> Read<Module> {
    let flat = model.module;
    if let Some(&index) = model.redefinitions.first() {
        return Err(error(model, index, "its result is already defined"));
    }
    if let Some(index) = model.decorations.overflow {
        let limit = limits::GROUP_DECORATIONS;
        return Err(error(model, index, format_args!("groups expand past the limit of {limit} decorations")));
    }
    let mut module = Module::new(flat.version(), model.addressing, model.memory_model);
    module.generator = flat.header().generator;
    let mut opaque = Opaque { bound: flat.header().bound, ..Opaque::default() };
    let (ids, mut doubts) = declarations::read(model, &mut module, &mut opaque)?;

    let size = flat.instruction_count() as usize;
    let read_body = |number: usize, globals: &mut Globals, function: &mut _| {
        functions::read(Decoder::new(&ids, Some(&model.functions[number])), globals, function)
    };
    for found in module.globals.with_forks(&mut module.functions, size, read_body) {
        doubts.include(found?);
    }
    match doubts {
        Doubts { has_unknown_opcode: false, undefined: Some((index, id)), .. } => {
            Err(error(model, index, format_args!("%{} is never defined", flat.original_id(id))))
        }
        Doubts { has_unknown_words: true, .. } => Ok(keep_ids(&ids, module, opaque)),
        _ => Ok(module),
    }
}

#[cold]
fn error(model: &Model<'_>, index: InstructionIndex, problem: impl std::fmt::Display) -> Box<Diagnostic> {
    let op = model.module.instruction(index).op();
    Box::new(Diagnostic::error(model.module.place(index), format!("{op}: {problem}")))
}

fn keep_ids(ids: &Ids<'_>, mut module: Module, mut opaque: Opaque) -> Module {
    let flat = ids.model.module;
    let original = |id| Id(flat.original_id(id));
    for (id, slot) in (0..).map(Id).zip(&ids.slots) {
        opaque.bound = opaque.bound.max(original(id).0.saturating_add(1));
        opaque.ids.extend(slot.global.map(|global| (global, original(id))));
    }
    for (function, source) in module.functions.iter_mut().zip(&ids.model.functions) {
        let results = flat.instructions_in(source.range.clone()).filter_map(flat::Instruction::result);
        function.kept_ids.extend(results.filter_map(|id| Some((ids.local(source, id)?, original(id)))));
    }
    Module { opaque: Some(opaque), ..module }
}

#[derive(Clone, Copy, Default)]
struct Slot {
    global: Option<Global>,
    decorations: Notes,
    names: Notes,
}

/// What each id has become.
struct Ids<'m> {
    model: &'m Model<'m>,
    slots: Vec<Slot>,
}

impl Ids<'_> {
    #[inline]
    fn slot(&self, id: Id) -> Slot {
        self.slots.get(id.index()).copied().unwrap_or_default()
    }

    /// An instruction's handle is its position in its function, so no table of them is needed.
    #[inline]
    fn local(&self, function: &model::Function, id: Id) -> Option<Operand> {
        let def = self.model.def(id);
        if def.index.0 <= function.range.start || def.index.0 >= function.range.end {
            None
        } else if def.op() == Op::Label {
            Some(Block::new(def.number as usize).into())
        } else {
            Some(Inst::new((def.index.0 - function.range.start - 1) as usize).into())
        }
    }
}

/// What can be judged only when the whole module is read.
#[derive(Clone, Copy, Default)]
struct Doubts {
    /// It may define the ids that nothing else does.
    has_unknown_opcode: bool,
    has_unknown_words: bool,
    undefined: Option<(InstructionIndex, Id)>,
}

impl Doubts {
    fn include(&mut self, other: Self) {
        self.has_unknown_opcode |= other.has_unknown_opcode;
        self.has_unknown_words |= other.has_unknown_words;
        self.undefined = self.undefined.or(other.undefined);
    }
}

/// Turns words into operands, within one function or outside all.
struct Decoder<'a> {
    ids: &'a Ids<'a>,
    function: Option<&'a model::Function>,
    doubts: Doubts,
    operands: Vec<Operand>,
}

impl<'a> Decoder<'a> {
    fn new(ids: &'a Ids<'a>, function: Option<&'a model::Function>) -> Self {
        Self { ids, function, doubts: Doubts::default(), operands: Vec::new() }
    }

    #[cold]
    fn error(&self, at: flat::Instruction<'_>, problem: impl std::fmt::Display) -> Box<Diagnostic> {
        error(self.ids.model, at.index(), problem)
    }

    /// The instruction, with its decorations and names.
    #[inline]
    fn decode(
        &mut self,
        flat: flat::Instruction<'_>,
        source: Notes,
        globals: &mut Globals,
    ) -> Read<Instruction<'_>> {
        let ty = flat.result_type().map(|ty| self.global(flat, ty, globals)).transpose()?;
        self.operands.clear();
        self.decode_operands(flat, globals)?;
        Ok(Instruction {
            op: flat.op(),
            ty: ty.map(Type),
            operands: &self.operands,
            attached: self.attached(flat, source),
        })
    }

    #[inline]
    fn attached(&self, flat: flat::Instruction<'_>, source: Notes) -> Attached {
        let Slot { decorations, names, .. } = self.ids.slot(flat.result().unwrap_or_default());
        Attached { decorations, names, source, origin: self.ids.model.module.origin(flat.index()) }
    }

    #[inline]
    fn decode_operands(&mut self, flat: flat::Instruction<'_>, globals: &mut Globals) -> Read {
        if flat.entry().is_some_and(|entry| operands::has_only_ids(entry, flat.inputs().len())) {
            for &word in flat.inputs() {
                let operand = self.id(flat, Id(word), globals)?;
                self.operands.push(operand);
            }
            return Ok(());
        }
        let mut outcome = Ok(());
        let form = operands::walk(flat, self.ids.model.module, |operand| {
            if operand.kind.category() != Category::Id {
                return self.operands.extend(operand.words.iter().copied().map(Operand::Literal));
            }
            match self.id(flat, Id(operand.words[0]), globals) {
                Ok(operand) => self.operands.push(operand),
                Err(error) => outcome = Err(error),
            }
        });
        outcome?;
        match form {
            Ok(()) => return Ok(()),
            Err(Malformed::UnknownOpcode(_)) => self.doubts.has_unknown_opcode = true,
            Err(Malformed::UnknownEnumerant(..) | Malformed::UnknownExtendedInstruction(..)) => {}
            Err(malformed) => return Err(self.error(flat, malformed)),
        }
        self.doubts.has_unknown_words = true;
        let rest = flat.inputs_from(self.operands.len());
        self.operands.extend(rest.iter().copied().map(Operand::Literal));
        Ok(())
    }

    #[inline]
    fn id(&mut self, user: flat::Instruction<'_>, id: Id, globals: &mut Globals) -> Read<Operand> {
        match self.function.and_then(|function| self.ids.local(function, id)) {
            Some(local) => Ok(local),
            None => self.global(user, id, globals).map(Operand::from),
        }
    }

    #[inline]
    fn global(&mut self, user: flat::Instruction<'_>, id: Id, globals: &mut Globals) -> Read<Global> {
        match self.ids.slot(id).global {
            Some(global) => Ok(global),
            None => self.foreign(user, id, globals),
        }
    }

    /// An id that no known instruction defines is an `OpNop` that holds its number.
    #[cold]
    fn foreign(&mut self, user: flat::Instruction<'_>, id: Id, globals: &mut Globals) -> Read<Global> {
        let number = self.ids.model.module.original_id(id);
        if self.ids.model.def(id).exists() {
            return Err(self.error(user, format_args!("%{number} is not defined where it can be used here")));
        }
        self.doubts.undefined.get_or_insert((user.index(), id));
        Ok(globals.intern(Instruction::new(Op::Nop, None, &[Operand::Literal(number)])))
    }
}
