//! Memory. A *buffer* is an array of *cells* in one storage class, and a memref is a [`View`] of one.
//!
//! A cell holds one number where the target can store that. Otherwise cells are words, which hold several
//! narrow numbers or half of a wide one, and serve for atomics on floats and for views of bytes too.

mod access;
mod allocation;
mod arguments;
mod atomics;
mod choices;
mod views;

pub use access::MatrixPlace;
use spiracle_ir::Attr;
use spiracle_kernels::gpu::AddressSpace;
use spiracle_ssa::Inst;
pub use views::{Element, View, contiguous};

use crate::prelude::*;
use crate::survey::Usage;

/// Who shares some memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Global,
    Workgroup,
    Private,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cell {
    /// The register of one number, where no other invocation and no host looks. An `i1` is a word.
    Register(Number),
    /// A float of the target's own.
    Float(u32),
    /// So many bits.
    Bits(u32),
}

/// How a buffer's pointer leads to its cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Path {
    Array,
    /// A block with an array in it.
    Block,
    /// A block with one cell in it.
    LoneCell,
    /// It points at the first cell.
    Pointer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BufferId(u32);

struct Buffer {
    pointer: Value,
    class: StorageClass,
    path: Path,
    cell: Cell,
    /// Zero if it is an argument, and the least that it can be if the host chooses it.
    allocated_cells: u32,
    is_constant: bool,
    is_read: bool,
    is_written: bool,
    /// The loads of words in which other invocations may be storing other elements.
    packed_loads: Vec<Inst>,
}

#[derive(Default)]
pub struct Buffers {
    all: Vec<Buffer>,
    /// Those of `memref.global`s.
    globals: HashMap<Op, BufferId>,
    pub dynamic_shared: Option<Lanes>,
    /// The buffers that a lane may name: that of a loop, or one that an access has already traced.
    choices: HashMap<Value, Vec<BufferId>>,
    /// For the regions whose branches have been followed in search of buffers.
    passed: HashMap<ir::Region, choices::Passed>,
    pub has_barriers: bool,
}

impl Buffers {
    fn add(&mut self, pointer: Value, class: StorageClass, path: Path, cell: Cell) -> BufferId {
        self.all.push(Buffer {
            pointer,
            class,
            path,
            cell,
            allocated_cells: 0,
            is_constant: false,
            is_read: false,
            is_written: false,
            packed_loads: Vec::new(),
        });
        BufferId(self.all.len() as u32 - 1)
    }

    fn get(&self, id: BufferId) -> &Buffer {
        &self.all[id.0 as usize]
    }

    fn get_mut(&mut self, id: BufferId) -> &mut Buffer {
        &mut self.all[id.0 as usize]
    }

    fn has_push_constants(&self) -> bool {
        self.all.iter().any(|buffer| buffer.class == StorageClass::PushConstant)
    }

    /// What the kernel allocates and accesses there, without any padding that a driver adds.
    pub fn workgroup_bytes(&self) -> i64 {
        let counts = |buffer: &&Buffer| {
            buffer.class == StorageClass::Workgroup && (buffer.is_read || buffer.is_written)
        };
        let bytes = |buffer: &Buffer| i64::from(buffer.allocated_cells) * i64::from(buffer.cell.width()) / 8;
        self.all.iter().filter(counts).map(bytes).sum()
    }
}

impl Buffer {
    fn is_shared(&self) -> bool {
        is_shared(self.class)
    }
}

/// Whether another invocation or the host may see memory of this class.
fn is_shared(class: StorageClass) -> bool {
    !matches!(class, StorageClass::Function | StorageClass::Private | StorageClass::UniformConstant)
}

impl Cell {
    /// How many cells hold `count` numbers.
    fn needed_for(self, number: Number, count: u64) -> u64 {
        match self {
            Self::Bits(width) => count.saturating_mul(number.stored_width().into()).div_ceil(width.into()),
            _ => count,
        }
    }

    pub fn width(self) -> u32 {
        match self {
            Self::Register(number) => number.stored_width(),
            Self::Float(width) | Self::Bits(width) => width,
        }
    }
}

impl Lowering<'_> {
    /// The numbers are those of MLIR's `--map-memref-spirv-storage-class`, and of GPUs in general.
    pub fn space(&self, space: Option<Attr>) -> Checked<Space> {
        let Some(attr) = space else { return Ok(Space::Global) };
        let ir = self.ir;
        match (AddressSpace::from_attr(ir, attr), ir.int_value(attr), ir.as_enum::<StorageClass>(attr)) {
            (Some(AddressSpace::Global), ..) | (_, Some(1 | 4), _) => Ok(Space::Global),
            (Some(AddressSpace::Workgroup), ..) | (_, Some(3), _) | (.., Some(StorageClass::Workgroup)) => {
                Ok(Space::Workgroup)
            }
            (Some(AddressSpace::Private), ..) | (_, Some(5 | 6), _) => Ok(Space::Private),
            (.., Some(StorageClass::Private | StorageClass::Function)) => Ok(Space::Private),
            (
                ..,
                Some(StorageClass::StorageBuffer | StorageClass::CrossWorkgroup | StorageClass::Generic),
            ) => Ok(Space::Global),
            _ => self
                .refuse(format_args!("has the memory space {}, which cannot be lowered", ir.show_attr(attr))),
        }
    }

    /// The cells for numbers in a storage class.
    fn cell(&self, number: Number, class: StorageClass, usage: Usage) -> Cell {
        let target = &self.emit.target;
        let width = number.stored_width();
        let is_native_float = matches!(number, Number::Float(kind) if self.emit.is_native(kind));
        let can_store = match (width, class) {
            (32 | 64, _) => true,
            (16, StorageClass::StorageBuffer) => target.allows(Capability::StorageBuffer16BitAccess),
            (8, StorageClass::StorageBuffer) => target.allows(Capability::StorageBuffer8BitAccess),
            (16, StorageClass::Workgroup | StorageClass::CrossWorkgroup) => {
                is_native_float || target.allows(Capability::Int16)
            }
            (8, StorageClass::Workgroup | StorageClass::CrossWorkgroup) => target.allows(Capability::Int8),
            _ => false,
        };
        let adds_floats = match number {
            Number::F32 => target.offers(Capability::AtomicFloat32AddEXT),
            Number::Float(FloatKind::F64) => target.offers(Capability::AtomicFloat64AddEXT),
            _ => false,
        };
        match usage {
            Usage::Views => Cell::Bits(32),
            _ if !is_shared(class) => Cell::Register(number),
            Usage::FloatSums if adds_floats => Cell::Float(width),
            Usage::FloatSums | Usage::Atomics => Cell::Bits(width.max(32)),
            Usage::Plain if !can_store => Cell::Bits(32),
            Usage::Plain if is_native_float => Cell::Float(width),
            Usage::Plain => Cell::Bits(width),
        }
    }

    fn cell_type(&self, cell: Cell) -> Type {
        match cell {
            Cell::Register(Number::BOOL) => self.emit.word_type,
            Cell::Register(number) => self.emit.register(number),
            Cell::Float(width) => self.emit.float_type(width),
            Cell::Bits(width) => self.emit.int_type(width),
        }
    }
}
