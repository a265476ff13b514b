//! The limits on input. `docs/limits.md` lists them for users.

/// The largest input file. It keeps every offset within 32 bits.
pub const FILE_BYTES: usize = 1 << 30;

/// How deeply types, attributes, regions and constant expressions may nest. It bounds all recursion.
pub const NESTING: usize = 320;

/// The most elements in one constant, once a splat is expanded.
pub const CONSTANT_ELEMENTS: u64 = 1 << 24;

/// The longest friendly name in assembly text. An id whose name is longer goes by its number.
pub const FRIENDLY_NAME_BYTES: usize = 1 << 13;

/// How much longer than its module all the friendly names may be. Later ids go by their numbers.
pub const ALL_FRIENDLY_NAME_BYTES: usize = 16 << 20;

/// The most decorations that the decoration groups of one module may expand to.
pub const GROUP_DECORATIONS: usize = 1 << 20;

/// How many bytes the aliases and splats of one MLIR input may add in all, where they are written out.
pub const MLIR_EXPANSION_BYTES: usize = 64 << 20;

/// The most results of one MLIR op.
pub const MLIR_RESULTS: usize = 1 << 20;

/// The most elements in a vector of an MLIR kernel, which is unrolled.
pub const KERNEL_VECTOR_LANES: u64 = 1 << 16;

/// How many lanes and instructions the kernels of one `gpu.module` may come to, unrolled and inlined.
pub const KERNEL_EXPANSION: usize = 1 << 23;

/// How many types the text of one imported type may spell out.
pub const TYPE_PARTS: usize = 1 << 20;

/// The widest integer type in LLVM IR.
pub const INTEGER_BITS: u32 = 4096;

/// The most elements in a vector of LLVM IR.
pub const VECTOR_LANES: u32 = 4096;

/// How many lanes, bytes, instructions and operands reading and legalizing may add to a module of LLVM IR.
pub const LLVM_EXPANSION: u64 = 1 << 24;

/// The most scalars that one load or store of a kernel or a shader for Vulkan may move.
pub const ACCESSED_SCALARS: u64 = 60_000;

/// How deeply the loops of a structurized function nest. Deeper ones become one loop around a switch.
pub const LOOP_NESTING: u32 = 128;

/// The depth from which the structurizer writes blocks one after another, each behind a test.
pub const SELECTION_NESTING: u32 = 256;

/// The most ops that inlining may add to one module. Calls past that stay calls.
pub const INLINED_OPS: usize = 1 << 22;

/// How many instructions the optimizer's inlining may add to any module, besides [`GROWTH_FACTOR`] times its size.
pub const INLINED_INSTRUCTIONS: usize = 1 << 18;

/// How many instructions unrolling may add to any function, besides [`GROWTH_FACTOR`] times its size.
pub const UNROLLED_INSTRUCTIONS: usize = 1 << 17;

/// How many times its own size the optimizer may add to large code.
pub const GROWTH_FACTOR: usize = 4;

/// The most instructions that linking may spend on casting the pointers in one function's structs.
pub const LINK_CASTS: usize = 1 << 12;
