//! What legalization learns of the module as a whole, and lowering needs to know.

use spiracle_grammar::ExecutionMode;
use spiracle_llvm::Global;
use spiracle_support::HashMap;

#[derive(Clone, Default)]
pub(crate) struct Findings {
    /// Whether the kernels were written for another target than SPIR.
    pub has_foreign_kernels: bool,
    /// Whether the address spaces are NVPTX's or AMDGPU's.
    pub has_gpu_spaces: bool,
    /// Whether a pointer of address space 0 may point into any memory.
    pub is_flat: bool,
    /// Whether nothing calls a function through its address, which may then be any number.
    pub has_uncalled_addresses: bool,
    /// The function that each forwarder of an alias stands for.
    pub aliased: HashMap<Global, Global>,
    /// `Initializer` for a kernel that is a constructor, and `Finalizer` for a destructor.
    pub implicit_runs: HashMap<Global, Vec<ExecutionMode>>,
}
