//! Forwards stores to loads and loads to loads, and drops stores that nothing sees.
//!
//! Memory is divided into a few *regions* that cannot overlap. Each has a *version*, which a write renews and
//! which a join keeps if all its edges agree. Two loads of one pointer in one version give the same value.

use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::SmallVec;
use spiracle_grammar::{Decoration, Op, OpClass, StorageClass as Class, class_of};
use spiracle_ssa::{Block, Effects, Inst, Operand, Value};
use spiracle_support::HashMap;

use super::numbering::Context;
use super::{Sweep, is_fixed};
use crate::Body;
use crate::flow::{Layout, is_return};
use crate::memory::is_chain;

/// How many stores a load looks back through, and how many wait to be overwritten.
const MOST_STORES: usize = 24;

/// The default is that of memory that nothing has written.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Version(pub u32);

#[derive(Clone, Copy, PartialEq, Eq)]
struct Region(u8);

/// A bit for each region.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Regions(u16);

const REGIONS: usize = 16;
/// The invocation's own variables take turns at the first regions, and those of the work-group at the next.
const OWN_REGIONS: u8 = 8;
const WORKGROUP_REGIONS: u8 = 5;
const OUTPUTS: Region = Region(13);
/// Any two descriptors or addresses may be for the same memory.
const BUFFERS: Region = Region(14);
/// Every write renews it, so it is the region of a pointer that may lead anywhere.
const ANYWHERE: Region = Region(15);

impl Regions {
    const ALL: Self = Self(u16::MAX);
    const SHARED: Self = Self(u16::MAX << OWN_REGIONS);

    /// Those that a write to `region` may change.
    fn around(region: Region) -> Self {
        if region == ANYWHERE { Self::ALL } else { Self(1 << region.0 | 1 << ANYWHERE.0) }
    }

    fn contains(self, region: Region) -> bool {
        self.0 >> region.0 & 1 != 0
    }

    fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

#[derive(Clone, Copy)]
struct Store {
    region: Region,
    pointer: Value,
    value: Value,
    before: Version,
}

pub(super) struct Memory {
    now: [Version; REGIONS],
    at_ends: SecondaryMap<Block, [Version; REGIONS]>,
    /// By version, the store that made it, if one did.
    causes: Vec<Option<Store>>,
    /// By header. There is none if a cycle has several entries.
    written_in_loops: Option<SecondaryMap<Block, Regions>>,
    /// Regions are dealt in the order of the code, which debug information does not change.
    variables: HashMap<Value, Region>,
    /// The stores of this block that nothing has read since.
    unread: SmallVec<[(Inst, Region); MOST_STORES]>,
}

impl Memory {
    pub fn new(body: &Body<'_>, layout: &Layout) -> Self {
        let mut memory = Self {
            now: Default::default(),
            at_ends: body.table_of_blocks(),
            causes: vec![None],
            written_in_loops: None,
            variables: HashMap::default(),
            unread: SmallVec::new(),
        };
        if layout.has_cycles {
            memory.written_in_loops = memory.survey_loops(body, layout);
        }
        memory
    }

    fn survey_loops(&mut self, body: &Body<'_>, layout: &Layout) -> Option<SecondaryMap<Block, Regions>> {
        let loops = layout.loops();
        let mut written: SecondaryMap<Block, Regions> = body.table_of_blocks();
        let block_of = |node: u32| Block::new(node as usize);
        for &block in &layout.order {
            let Some(header) = loops.innermost(block.index() as u32).map(block_of) else { continue };
            for &inst in body.insts(block) {
                written[header] = written[header].with(self.written_by(body, inst));
            }
        }
        for &header in loops.headers() {
            if let Some(parent) = loops.parent(header).map(block_of) {
                written[parent] = written[parent].with(written[block_of(header)]);
            }
        }
        loops.is_reducible().then_some(written)
    }

    fn region_of(&mut self, body: &Body<'_>, root: Value) -> Region {
        let definition = body.definition(root);
        let (first, count) = match body.storage_class(root) {
            Some(
                Class::StorageBuffer | Class::Uniform | Class::PhysicalStorageBuffer | Class::CrossWorkgroup,
            ) => {
                return BUFFERS;
            }
            _ if definition.op != Op::Variable => return ANYWHERE,
            Some(Class::Output) => return OUTPUTS,
            Some(Class::Function | Class::Private) => (0, OWN_REGIONS),
            // The blocks of a work-group all lie in the same memory.
            Some(Class::Workgroup) if !body.is_block(root) => (OWN_REGIONS, WORKGROUP_REGIONS),
            _ => return ANYWHERE,
        };
        let turn = (self.variables.len() % usize::from(count)) as u8;
        *self.variables.entry(root).or_insert(Region(first + turn))
    }

    #[inline]
    fn written_by(&mut self, body: &Body<'_>, inst: Inst) -> Regions {
        let instruction = body.get(inst);
        let op = instruction.op;
        let mut through_pointer = || {
            let root = instruction.value(0).map(|pointer| body.root(pointer));
            root.map_or(Regions::ALL, |root| Regions::around(self.region_of(body, root)))
        };
        match op {
            Op::Branch | Op::BranchConditional | Op::Switch | Op::Phi => Regions::default(),
            Op::Store if body.free_root(inst).is_some() => through_pointer(),
            _ if !body.effects(inst).writes => Regions::default(),
            Op::ControlBarrier | Op::MemoryBarrier | Op::ImageWrite | Op::Load => Regions::SHARED,
            Op::Store | Op::CooperativeMatrixStoreKHR => through_pointer().with(Regions::SHARED),
            _ if class_of(op) == OpClass::Atomic => through_pointer().with(Regions::SHARED),
            _ => Regions::ALL,
        }
    }

    fn renew(&mut self, regions: Regions, cause: Option<Store>) {
        if regions == Regions::default() {
            return;
        }
        let version = Version(self.causes.len() as u32);
        self.causes.push(cause);
        (0..REGIONS).filter(|&at| regions.contains(Region(at as u8))).for_each(|at| self.now[at] = version);
    }

    pub fn enter(&mut self, block: Block, entries: &[Block], layout: &Layout) {
        self.unread.clear();
        // Those that left a loop early have waited here for the others, which went on writing.
        let left = layout.places[block].merges.zip(self.written_in_loops.as_ref());
        let mut changed = Regions(left.map_or(0, |(header, written)| written[header].0) & Regions::SHARED.0);
        let mut first = None;
        for &from in entries {
            if !layout.is_forward(from, block) {
                changed = changed
                    .with(self.written_in_loops.as_ref().map_or(Regions::ALL, |written| written[block]));
                continue;
            }
            let (one, other) = (*first.get_or_insert(self.at_ends[from]), self.at_ends[from]);
            (0..REGIONS).for_each(|at| changed.0 |= u16::from(one[at] != other[at]) << at);
        }
        self.now = first.unwrap_or_default();
        self.renew(changed, None);
    }

    pub fn leave(&mut self, block: Block) {
        self.at_ends[block] = self.now;
    }

    /// The version of what an instruction other than a load may depend on.
    pub fn version_for(&self, op: Op) -> Version {
        let region = match class_of(op) {
            OpClass::Image | OpClass::Derivative | OpClass::NonUniform => BUFFERS,
            _ => ANYWHERE,
        };
        self.now[usize::from(region.0)]
    }
}

impl Sweep<'_, '_> {
    pub(super) fn load(&mut self, load: Inst) -> Option<Value> {
        if self.body.is_repeatable(load) {
            return self.number(load, Context::default());
        }
        let (Some(root), Some(pointer)) = (self.body.free_root(load), self.body.get(load).value(0)) else {
            self.touch_memory(load, self.body.effects(load));
            return None;
        };
        let region = self.memory.region_of(self.body, root);
        let (version, stored) = self.last_write(pointer, region);
        let known = stored.filter(|&stored| self.can_forward(stored, load, region));
        let known = known.or_else(|| self.number(load, Context { version, block: None }));
        if known.is_none() {
            self.memory.unread.retain(|(_, written)| !Regions::around(*written).contains(region));
        }
        known
    }

    /// The version since which no store is known to have changed what `pointer` leads to, and the value if a
    /// store to it made that version.
    fn last_write(&self, pointer: Value, region: Region) -> (Version, Option<Value>) {
        let mut version = self.memory.now[usize::from(region.0)];
        for _ in 0..MOST_STORES {
            match self.memory.causes[version.0 as usize].filter(|store| store.region == region) {
                Some(store) if store.pointer == pointer => return (version, Some(store.value)),
                Some(store) if self.are_apart(store.pointer, pointer, region) => version = store.before,
                _ => break,
            }
        }
        (version, None)
    }

    fn can_forward(&self, stored: Value, load: Inst, region: Region) -> bool {
        let (stored, load) = (self.body.definition(stored), self.body.get(load));
        // A robust device drops a store past the end of a buffer, and a load from there gives zero. A fixed place
        // is one that all invocations share, and shaders do race for those.
        let is_sure = || {
            is_fixed(stored.op) && load.value(0).is_some_and(|pointer| self.body.is_within_bounds(pointer))
        };
        stored.ty == load.ty
            && !self.body.globals.has_decoration(stored.attached.decorations, Decoration::FPRoundingMode)
            && (region != BUFFERS || self.body.target.has_addresses || is_sure())
    }

    /// A store gives no value. One that is not needed becomes an `OpNop`.
    pub(super) fn store(&mut self, store: Inst) -> Option<Value> {
        let instruction = self.body.get(store);
        let (Some(root), Some(pointer), Some(value)) =
            (self.body.free_root(store), instruction.value(0), instruction.value(1))
        else {
            self.touch_memory(store, self.body.effects(store));
            return None;
        };
        let region = self.memory.region_of(self.body, root);
        let is_own = region.0 < OWN_REGIONS;
        if is_own && (self.body.is_undefined(value) || self.last_write(pointer, region).1 == Some(value)) {
            self.drop_store(store);
            return None;
        }
        // Through an untyped pointer, a store of another type covers other bytes.
        let is_same_place = |&(earlier, _): &(Inst, Region)| {
            let earlier = self.body.get(earlier);
            earlier.value(0) == Some(pointer)
                && earlier.value(1).map(|old| self.body.type_of(old)) == Some(self.body.type_of(value))
        };
        if let Some(at) = self.memory.unread.iter().position(is_same_place) {
            let (overwritten, _) = self.memory.unread.remove(at);
            self.drop_store(overwritten);
        } else if self.memory.unread.len() == MOST_STORES {
            self.memory.unread.remove(0);
        }
        self.memory.unread.push((store, region));
        let before = self.memory.now[usize::from(region.0)];
        self.memory.renew(Regions::around(region), Some(Store { region, pointer, value, before }));
        None
    }

    fn drop_store(&mut self, store: Inst) {
        self.body.respell(store, Op::Nop, &[]);
        self.has_changed = true;
    }

    /// Takes note of an instruction that reads or writes in some other way than a plain load or store.
    pub(super) fn touch_memory(&mut self, inst: Inst, effects: Effects) {
        if is_return(self.body.get(inst).op) {
            for (store, region) in std::mem::take(&mut self.memory.unread) {
                if region.0 < OWN_REGIONS && matches!(self.body.free_root(store), Some(Value::Local(_))) {
                    self.drop_store(store);
                }
            }
        }
        self.memory.unread.clear();
        if effects.writes {
            let written = self.memory.written_by(self.body, inst);
            self.memory.renew(written, None);
        }
    }

    /// Whether two pointers into one region cannot overlap.
    fn are_apart(&self, one: Value, other: Value, region: Region) -> bool {
        if self.body.root(one) != self.body.root(other) {
            return region != BUFFERS && region != ANYWHERE;
        }
        let (one, other) = (self.body.definition(one), self.body.definition(other));
        if !is_chain(one.op) || !is_chain(other.op) || one.operands[0] != other.operands[0] {
            return false;
        }
        let mut unequal =
            one.operands[1..].iter().zip(&other.operands[1..]).filter(|(one, other)| one != other);
        // Two elements of an array of descriptors may be for the same buffer.
        let is_descriptor_array = region == BUFFERS && one.operands.get(1) != other.operands.get(1) && {
            let pointee = one.value(0).and_then(|base| self.body.globals.pointee(self.body.type_of(base)?));
            pointee.is_some_and(|ty| self.body.globals.get(ty).op != Op::TypeStruct)
        };
        if is_descriptor_array {
            false
        } else if self.body.target.has_addresses {
            // An inner index may run past its array, into the next.
            let is_only = one.operands.len() == other.operands.len() && unequal.clone().count() == 1;
            is_only && unequal.any(|(&one, &other)| self.surely_differ(one, other))
        } else {
            unequal.any(|(&one, &other)| self.surely_differ(one, other))
        }
    }

    /// Whether two indices are the same value, or none, plus different constants.
    fn surely_differ(&self, one: Operand, other: Operand) -> bool {
        let parts = |index: Operand| {
            let value = index.as_value()?;
            let sum = self.body.definition(value);
            let addend =
                sum.value(1).filter(|_| sum.op == Op::IAdd).and_then(|addend| self.body.splat(addend));
            Some(match (self.body.splat(value), addend) {
                (Some((format, bits)), _) => (None, format.signed(bits)),
                (None, Some((format, bits))) => (sum.value(0), format.signed(bits)),
                (None, None) => (Some(value), 0),
            })
        };
        parts(one).zip(parts(other)).is_some_and(|(one, other)| one.0 == other.0 && one.1 != other.1)
    }
}
