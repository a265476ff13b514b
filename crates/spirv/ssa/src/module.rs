//! A whole module: its settings, its globals and its functions.

use cranelift_entity::{EntityRef, SecondaryMap};
use spiracle_binary::{Id, Origin, Section};
use spiracle_grammar::{AddressingModel, Capability, ExecutionModel, MemoryModel, Op, Version, is_extended};
use spiracle_support::{HashMap, parallel};

use crate::{Attached, Function, Global, Globals, Instruction};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EntryPoint {
    pub model: ExecutionModel,
    pub function: Global,
    pub name: Vec<u8>,
    pub interface: Vec<Global>,
    pub origin: Origin,
}

/// What it takes to carry an instruction that the grammar lacks. Any of its words may be an id, so
/// every id of the module must keep its number.
#[derive(Clone, Debug, Default)]
pub(crate) struct Opaque {
    /// New ids start here.
    pub bound: u32,
    pub ids: HashMap<Global, Id>,
    /// Where each unknown instruction outside functions stood.
    pub sections: HashMap<Global, Section>,
}

#[derive(Clone, Debug)]
pub struct Module {
    pub version: Version,
    pub generator: u32,
    pub capabilities: Vec<Capability>,
    pub extensions: Vec<String>,
    pub addressing: AddressingModel,
    pub memory_model: MemoryModel,
    pub entry_points: Vec<EntryPoint>,
    /// Each `OpExecutionMode` and `OpExecutionModeId`.
    pub modes: Vec<Global>,
    /// The globals that are written whether or not they are used, in this order where their
    /// dependencies allow it. Any other is written if something that is written uses it.
    pub declarations: Vec<Global>,
    pub functions: Vec<Function>,
    /// What comes after the functions: non-semantic instructions, and graphs.
    pub epilogue: Vec<Global>,
    pub globals: Globals,
    pub(crate) opaque: Option<Opaque>,
}

impl Module {
    /// An empty module.
    pub fn new(version: Version, addressing: AddressingModel, memory_model: MemoryModel) -> Self {
        Self {
            version,
            generator: spiracle_binary::GENERATOR,
            capabilities: Vec::new(),
            extensions: Vec::new(),
            addressing,
            memory_model,
            entry_points: Vec::new(),
            modes: Vec::new(),
            declarations: Vec::new(),
            functions: Vec::new(),
            epilogue: Vec::new(),
            globals: Globals::default(),
            opaque: None,
        }
    }

    /// Whether it has an opcode or an enumerant that the grammar lacks. The words from there on are
    /// carried as literals, though they may be ids: whatever they name must stay as it is.
    pub fn is_opaque(&self) -> bool {
        self.opaque.is_some()
    }

    /// Whether every pointer is an address, as in OpenCL: it can be cast, and moved to any part of its variable.
    pub fn has_addresses(&self) -> bool {
        matches!(self.addressing, AddressingModel::Physical32 | AddressingModel::Physical64)
    }

    /// The size of a job that visits every function.
    pub fn inst_count(&self) -> usize {
        self.functions.iter().map(Function::inst_count).sum()
    }

    /// How deeply the listed types and constants nest. A pass that recurses over them asks this first.
    pub fn nesting(&self) -> usize {
        let mut depths: SecondaryMap<Global, usize> = SecondaryMap::new();
        for &global in &self.declarations {
            let declaration = self.globals.get(global);
            if !is_extended(declaration.op) {
                depths[global] = 1 + declaration.globals().map(|part| depths[part]).max().unwrap_or(0);
            }
        }
        depths.values().copied().max().unwrap_or(0)
    }

    /// Runs `job` on every function, in parallel if the module is large. The outcome is the same for any
    /// number of threads. A global that a job makes gets its final handle later, so no result may hold one.
    pub fn map_functions<R: Send>(
        &mut self,
        job: impl Fn(&mut Globals, &mut Function) -> R + Sync + Send,
    ) -> Vec<R> {
        let size = self.inst_count();
        self.globals.with_forks(&mut self.functions, size, |_, globals, function| job(globals, function))
    }

    /// Makes `global` another instruction, for all its users.
    pub fn set(&mut self, global: Global, instruction: Instruction<'_>) {
        self.globals.arena_mut().set(global.index(), instruction);
    }

    pub fn attached_mut(&mut self, global: Global) -> &mut Attached {
        self.globals.arena_mut().attached_mut(global.index())
    }

    /// Changes every reference to a global. A replaced declaration leaves its list, and one that several
    /// have become is written once. The caller removes a function whose head is replaced.
    pub fn replace_globals(&mut self, map: impl Fn(Global) -> Global + Sync) {
        self.declarations.retain(|&global| map(global) == global);
        self.map_globals(map);
    }

    fn map_globals(&mut self, map: impl Fn(Global) -> Global + Sync) {
        self.globals.arena_mut().map_globals(&map);
        let of_entry_points = self
            .entry_points
            .iter_mut()
            .flat_map(|entry| entry.interface.iter_mut().chain([&mut entry.function]));
        let listed = self.modes.iter_mut().chain(&mut self.declarations).chain(&mut self.epilogue);
        of_entry_points.chain(listed).for_each(|global| *global = map(*global));
        let size = self.inst_count();
        parallel::map_mut(&mut self.functions, size, |_, function| function.map_globals(&map));
    }

    /// Removes the listed imports that `is_unwanted` accepts, with the instructions of their sets, and returns them.
    /// Source notes may still name them.
    pub fn remove_sets(&mut self, is_unwanted: fn(&Globals, Global) -> bool) -> Vec<Global> {
        let globals = &self.globals;
        let is_removed =
            |&global: &Global| globals.get(global).op == Op::ExtInstImport && is_unwanted(globals, global);
        let sets: Vec<Global> = self.declarations.iter().copied().filter(is_removed).collect();
        if sets.is_empty() {
            return sets;
        }
        let is_of_set = |instruction: Instruction<'_>| {
            is_extended(instruction.op) && instruction.global(0).is_some_and(|set| sets.contains(&set))
        };
        for list in [&mut self.declarations, &mut self.epilogue] {
            list.retain(|&global| !sets.contains(&global) && !is_of_set(globals.get(global)));
        }
        self.map_functions(|_, function| function.retain(|function, inst| !is_of_set(function.get(inst))));
        sets
    }

    /// Moves in the globals, entry points and functions of `other`, but not its settings. Neither module
    /// may be [opaque](Self::is_opaque), and equal types stay apart until [`Self::merge_equal`].
    pub fn append(&mut self, mut other: Self) {
        debug_assert!(!self.is_opaque() && !other.is_opaque());
        let first = self.globals.count();
        other.map_globals(|global| Global::new(first + global.index()));
        for global in other.globals.handles() {
            self.globals.add(other.globals.get(global));
        }
        self.entry_points.append(&mut other.entry_points);
        self.modes.append(&mut other.modes);
        self.declarations.append(&mut other.declarations);
        self.functions.append(&mut other.functions);
        self.epilogue.append(&mut other.epilogue);
    }
}
