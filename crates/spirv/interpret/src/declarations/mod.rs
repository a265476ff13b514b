//! A module's types and constants once it is specialized. Each is worked out when it is first needed, so
//! that what the entry point does not use costs nothing and refuses nothing.

mod constants;
mod layouts;
mod show;

use std::collections::BTreeMap;
use std::sync::Arc;

use cranelift_entity::PrimaryMap;
use spiracle_evaluate::{FloatControls, Format};
use spiracle_grammar::{AddressingModel, Decoration, ExecutionMode};
use spiracle_ssa::{Attached, Global, Globals, Module, Type};
use spiracle_support::HashMap;

pub use layouts::{Flavour, Kind, Layout, Leaf, Member, Sequence, Ty};
pub use show::{show_float, show_list};

use crate::memory::Address;
use crate::{Fallible, unsupported};

/// How deep types and constants may nest.
const MAX_DEPTH: u32 = 256;

/// The most scalars in all constants and all types that are loaded or stored whole.
const MAX_SCALARS: u64 = 1 << 24;

pub struct Declarations<'m> {
    pub globals: &'m Globals,
    /// The bytes of specialization constants, by their ids.
    pub specialized: BTreeMap<u32, Vec<u8>>,
    /// What a variable outside functions stands for in a constant.
    pub addresses: HashMap<Global, Address>,
    /// How many lanes share a cooperative matrix.
    pub lanes: u64,
    pub has_narrow_pointers: bool,
    /// The entry point's execution modes that have a width of floats, with that.
    pub float_modes: Vec<(ExecutionMode, u32)>,
    layouts: PrimaryMap<Ty, Layout>,
    known_layouts: HashMap<(Type, layouts::Matrices), Ty>,
    known_leaves: HashMap<Ty, Arc<[Leaf]>>,
    known_constants: HashMap<Global, Arc<[u64]>>,
    depth: u32,
    scalars: u64,
}

impl<'m> Declarations<'m> {
    pub fn new(module: &'m Module, specialized: BTreeMap<u32, Vec<u8>>) -> Self {
        Self {
            globals: &module.globals,
            specialized,
            addresses: HashMap::default(),
            lanes: 1,
            has_narrow_pointers: module.addressing == AddressingModel::Physical32,
            float_modes: Vec::new(),
            layouts: PrimaryMap::new(),
            known_layouts: HashMap::default(),
            known_leaves: HashMap::default(),
            known_constants: HashMap::default(),
            depth: 0,
            scalars: 0,
        }
    }

    /// The first parameter of a decoration.
    pub fn decoration<T: From<u32>>(&self, attached: Attached, kind: Decoration) -> Option<T> {
        self.globals.decoration_literal(attached.decorations, kind)
    }

    pub fn has_decoration(&self, attached: Attached, kind: Decoration) -> bool {
        self.globals.has_decoration(attached.decorations, kind)
    }

    pub fn float_controls(&self, format: Format) -> FloatControls {
        let has = |mode| self.float_modes.contains(&(mode, format.width()));
        FloatControls {
            flushes_denormals: has(ExecutionMode::DenormFlushToZero),
            rounds_toward_zero: has(ExecutionMode::RoundingModeRTZ),
        }
    }

    fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Fallible<T>) -> Fallible<T> {
        if self.depth == MAX_DEPTH {
            return Err(unsupported(format_args!("types or constants that nest over {MAX_DEPTH} deep")));
        }
        self.depth += 1;
        let outcome = work(self);
        self.depth -= 1;
        outcome
    }

    /// Accounts for a list of a type's scalars, and returns its length.
    fn reserve(&mut self, ty: Ty) -> Fallible<usize> {
        self.scalars = self.scalars.saturating_add(self[ty].components);
        if self.scalars > MAX_SCALARS {
            return Err(unsupported(format_args!("values with over {MAX_SCALARS} scalars in all")));
        }
        Ok(self[ty].components as usize)
    }
}

impl std::ops::Index<Ty> for Declarations<'_> {
    type Output = Layout;

    fn index(&self, ty: Ty) -> &Layout {
        &self.layouts[ty]
    }
}
