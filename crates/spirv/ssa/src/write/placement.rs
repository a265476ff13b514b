//! Chooses the globals to write, orders them so that each follows its parts, and deals their ids.

use cranelift_entity::EntityRef;
use spiracle_binary::Id;
use spiracle_grammar::{Op, is_extended, is_type};
use spiracle_support::HashMap;

use crate::notes::LIST;
use crate::{Global, Globals, Module};

pub(super) struct Placement {
    pub declarations: Vec<Global>,
    pub epilogue: Vec<Global>,
    /// By global.
    pub ids: Vec<Id>,
    pub next_id: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Unseen,
    /// It will be placed in its turn, unless something needs it sooner.
    Listed,
    Seen,
}

enum Step {
    Enter(Global),
    Leave(Global),
}

pub(super) struct Placer<'m> {
    module: &'m Module,
    pub globals: &'m Globals,
    placement: Placement,
    states: Vec<State>,
    /// By pointer type, its `OpTypeForwardPointer`, until that is placed.
    announcements: HashMap<Global, Option<Global>>,
    /// Used where a forward reference is allowed, so any place will do.
    deferred: Vec<Global>,
    steps: Vec<Step>,
}

impl<'m> Placer<'m> {
    /// Places all that the module lists.
    pub fn new(module: &'m Module) -> Self {
        let globals = &module.globals;
        let mut placer = Self {
            module,
            globals,
            placement: Placement {
                declarations: Vec::with_capacity(module.declarations.len()),
                epilogue: Vec::new(),
                ids: vec![Id(0); globals.count()],
                next_id: module.opaque.as_ref().map_or(1, |opaque| opaque.bound),
            },
            states: vec![State::Unseen; globals.count()],
            announcements: HashMap::default(),
            deferred: Vec::new(),
            steps: Vec::new(),
        };
        for &global in &module.declarations {
            placer.states[global.index()] = State::Listed;
            let instruction = globals.get(global);
            if instruction.op == Op::TypeForwardPointer {
                placer.announcements.extend(instruction.global(0).map(|pointer| (pointer, Some(global))));
            }
        }
        module.functions.iter().for_each(|function| placer.set_aside(function.head));
        module.declarations.iter().chain(&module.modes).for_each(|&global| placer.place(global));
        placer.deferred.extend(module.entry_points.iter().flat_map(|entry| &entry.interface));
        placer.place_deferred();
        placer
    }

    #[inline]
    pub fn is_placed(&self, global: Global) -> bool {
        self.states[global.index()] == State::Seen
    }

    /// Places a global after its parts.
    pub fn place(&mut self, root: Global) {
        self.steps.push(Step::Enter(root));
        while let Some(step) = self.steps.pop() {
            match step {
                Step::Enter(global) if !self.is_placed(global) => self.enter(global),
                Step::Enter(_) => {}
                Step::Leave(global) => {
                    self.deal_id(global);
                    self.placement.declarations.push(global);
                }
            }
        }
    }

    pub fn finish(mut self) -> Placement {
        self.place_deferred();
        for &global in &self.module.epilogue {
            if !self.is_placed(global) {
                self.set_aside(global);
                self.placement.epilogue.push(global);
            }
        }
        self.place_deferred();
        self.placement
    }

    fn place_deferred(&mut self) {
        while !self.deferred.is_empty() {
            std::mem::take(&mut self.deferred).into_iter().for_each(|global| self.place(global));
        }
    }

    /// For a global that is written after all declarations.
    fn set_aside(&mut self, global: Global) {
        self.states[global.index()] = State::Seen;
        self.deal_id(global);
        let instruction = self.globals.get(global);
        self.deferred.extend(instruction.globals().chain(instruction.attached.holders()));
    }

    fn enter(&mut self, global: Global) {
        self.states[global.index()] = State::Seen;
        let instruction = self.globals.get(global);
        self.deferred.extend(instruction.attached.holders());
        match instruction.op {
            LIST => return self.deferred.extend(instruction.globals()),
            Op::TypeForwardPointer => {
                return instruction.globals().for_each(|pointer| self.announce(pointer));
            }
            // A function that was removed. Its users are left with an id that the validator reports.
            Op::Function => return,
            _ => {}
        }
        self.steps.push(Step::Leave(global));
        let first_part = self.steps.len();
        for part in instruction.globals() {
            let is_described_later = is_extended(instruction.op)
                && is_extended(self.globals.get(part).op)
                && self.states[part.index()] == State::Listed;
            if is_type(instruction.op) && self.announcements.contains_key(&part) {
                self.announce(part);
            } else if !is_described_later {
                self.steps.push(Step::Enter(part));
            }
        }
        self.steps[first_part..].reverse();
    }

    /// Places a pointer's forward declaration, so that the pointer itself can wait.
    fn announce(&mut self, pointer: Global) {
        let announcement = self.announcements.get_mut(&pointer).and_then(Option::take);
        if self.placement.ids[pointer.index()] == Id(0) {
            self.placement.declarations.extend(announcement);
            self.deferred.push(pointer);
        }
    }

    fn deal_id(&mut self, global: Global) {
        let instruction = self.globals.get(global);
        let kept = self.module.opaque.as_ref().and_then(|opaque| opaque.ids.get(&global));
        self.placement.ids[global.index()] = match kept {
            Some(&kept) => kept,
            None if instruction.op == Op::Nop => instruction.literal(0).unwrap_or_default(),
            None if instruction.has_result() => {
                let id = Id(self.placement.next_id);
                self.placement.next_id = id.0.saturating_add(1);
                id
            }
            None => Id(0),
        };
    }
}
