//! The constructs of structured control flow, in time linear in the graph.
//!
//! Constructs are defined by structural dominance: dominance in the graph that also has an edge from
//! each header to its merge block and continue target. In that tree a merge block and a continue
//! target are children of their header, so one sweep finds the innermost construct of each block.

use spiracle_grammar::Op;
use spiracle_support::DominatorTree;

use crate::{Block, Cfg};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConstructKind {
    Function,
    Selection,
    Switch,
    Case,
    Loop,
    Continue,
}

use ConstructKind as Kind;

#[derive(Clone, Copy, Debug)]
pub struct Construct {
    pub kind: Kind,
    /// Its first block.
    pub entry: u32,
    /// The block that declares it.
    pub header: u32,
    /// The header of the nearest switch inside the nearest loop.
    pub nearest_switch: Option<u32>,
    pub is_in_continue: bool,
    /// How many constructs hold it, itself included. A case and the function do not count.
    pub depth: u32,
    nearest_loop: Option<Handle>,
}

/// A position in [`Constructs::all`]. The default is the function.
#[derive(Clone, Copy, Debug, Default)]
struct Handle(u32);

/// What is known of each block.
#[derive(Clone, Copy, Default)]
struct Place {
    around: Handle,
    outer: Handle,
    inner: Handle,
    merge: Option<u32>,
    continue_target: Option<u32>,
    back_edge: Option<u32>,
    switch: Option<u32>,
}

/// The constructs of a function with a body. They are meaningful only if its flow is structured.
pub struct Constructs {
    /// The structurally reachable blocks, each after those that lead to it, but for back edges.
    pub order: Vec<u32>,
    /// Structural dominance.
    pub dominators: DominatorTree,
    places: Vec<Place>,
    all: Vec<Construct>,
}

impl Constructs {
    pub fn new(cfg: &Cfg) -> Self {
        let graph = cfg.structural_graph();
        let order = graph.reverse_postorder(0);
        let function = Construct {
            kind: Kind::Function,
            entry: 0,
            header: 0,
            nearest_switch: None,
            is_in_continue: false,
            depth: 0,
            nearest_loop: None,
        };
        let place =
            |&Block { merge, continue_target, .. }| Place { merge, continue_target, ..Place::default() };
        let mut constructs = Self {
            order: Vec::new(),
            dominators: DominatorTree::new(&graph, 0),
            places: cfg.blocks.iter().map(place).collect(),
            all: vec![function],
        };
        constructs.find_back_edges_and_cases(cfg, &order);
        for &block in &order {
            constructs.nest(block, cfg.blocks[block as usize].exit);
        }
        Self { order, ..constructs }
    }

    /// A back edge is a branch that does not go forward in the reverse postorder.
    fn find_back_edges_and_cases(&mut self, cfg: &Cfg, order: &[u32]) {
        let mut is_passed = vec![false; self.places.len()];
        for &from in order {
            is_passed[from as usize] = true;
            let block = &cfg.blocks[from as usize];
            let is_switch = block.exit == Op::Switch && block.merge.is_some();
            for &to in cfg.branches.successors(from) {
                let target = &mut self.places[to as usize];
                if is_passed[to as usize] {
                    target.back_edge.get_or_insert(from);
                }
                if is_switch && block.merge != Some(to) {
                    target.switch = Some(from);
                }
            }
        }
    }

    /// Finds the constructs around a block from those of its immediate dominator.
    fn nest(&mut self, block: u32, exit: Op) {
        let mut around = Handle::default();
        let mut opened = None;
        if let Some(parent) = self.dominators.immediate_dominator(block) {
            let above = self.place(parent);
            let inner = self.get(above.inner);
            around = above.inner;
            if above.merge == Some(block) {
                around = above.outer;
            } else if above.continue_target == Some(block) {
                around = above.outer;
                opened = Some((Kind::Continue, parent));
            } else if self.switch_of(block) == Some(parent) {
                opened = Some((Kind::Case, parent));
            } else if inner.kind == Kind::Continue && self.back_edge(inner.header) == Some(parent) {
                around = self.place(inner.header).outer;
            }
        }
        let outer = opened.map_or(around, |(kind, header)| self.open(around, kind, block, header));
        let own = self.place(block);
        let declared = own.merge.map(|_| match own.continue_target {
            Some(target) if target == block => Kind::Continue,
            Some(_) => Kind::Loop,
            None if exit == Op::Switch => Kind::Switch,
            None => Kind::Selection,
        });
        let inner = declared.map_or(outer, |kind| self.open(outer, kind, block, block));
        self.places[block as usize] = Place { around, outer, inner, ..own };
    }

    fn open(&mut self, parent: Handle, kind: Kind, entry: u32, header: u32) -> Handle {
        let handle = Handle(self.all.len() as u32);
        let mut construct = Construct { kind, entry, header, ..self.get(parent) };
        match kind {
            Kind::Loop | Kind::Continue => {
                construct.nearest_loop = Some(handle);
                construct.nearest_switch = None;
            }
            Kind::Switch => construct.nearest_switch = Some(header),
            _ => {}
        }
        construct.is_in_continue |= kind == Kind::Continue;
        construct.depth += u32::from(kind != Kind::Case);
        self.all.push(construct);
        handle
    }

    fn get(&self, handle: Handle) -> Construct {
        self.all[handle.0 as usize]
    }

    fn place(&self, block: u32) -> Place {
        self.places[block as usize]
    }

    /// The innermost construct that holds a block without starting at it.
    pub fn around(&self, block: u32) -> Construct {
        self.get(self.place(block).around)
    }

    /// The construct that a block lies in before any that it declares as a header.
    pub fn outer(&self, block: u32) -> Construct {
        self.get(self.place(block).outer)
    }

    /// The innermost construct that holds a block.
    pub fn inner(&self, block: u32) -> Construct {
        self.get(self.place(block).inner)
    }

    /// The nearest construct around `construct`, or itself, that a `continue` or a loop's `break` refers to.
    pub fn nearest_loop(&self, construct: Construct) -> Option<Construct> {
        construct.nearest_loop.map(|handle| self.get(handle))
    }

    /// The first block that branches back to `header`.
    pub fn back_edge(&self, header: u32) -> Option<u32> {
        self.place(header).back_edge
    }

    /// The header of the switch of which `block` starts a case.
    pub fn switch_of(&self, block: u32) -> Option<u32> {
        self.place(block).switch
    }

    pub fn contains(&self, construct: Construct, block: u32) -> bool {
        let header = self.place(construct.header);
        let is_under = |top: Option<u32>| top.is_some_and(|top| self.dominators.dominates(top, block));
        is_under(Some(construct.entry))
            && match construct.kind {
                Kind::Function | Kind::Case => true,
                Kind::Selection | Kind::Switch => !is_under(header.merge),
                Kind::Loop => !is_under(header.merge) && !is_under(header.continue_target),
                Kind::Continue => header.back_edge == Some(block) || !is_under(header.back_edge),
            }
    }
}
