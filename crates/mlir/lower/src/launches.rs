//! What the host's launches say of each kernel.

use spiracle_ir::{AttrData, Name};
use spiracle_kernels::arith::VALUE;

use crate::prelude::*;

/// Each fact is there if it is a constant in every launch.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Launch {
    /// All launches agree on it.
    pub block_size: Option<[i64; 3]>,
    /// The most that any launch asks for.
    pub shared_bytes: Option<i64>,
}

const LAUNCH: &str = "gpu.launch_func";

#[derive(Default)]
pub struct Launches {
    /// By the names of the module and the kernel.
    read: HashMap<(Name, Name), Launch>,
    /// The names in those ops with launches that the parser passed over. Such a launch may have any sizes.
    unread: HashSet<Name>,
}

impl Launches {
    /// The host's code need not be verified.
    pub fn of(ir: &Ir, root: Op) -> Self {
        let mut all = Self::default();
        ir.walk(root, &mut |op| {
            if ir.mentions(op).any(|inner| ir.text(inner) == LAUNCH) {
                all.unread.extend(ir.mentions(op));
            } else if ir.op_name(op) == LAUNCH
                && let Some(AttrData::NestedSymbol(path)) =
                    ir.attr(op, "kernel").map(|path| ir.attr_data(path))
            {
                let own = Launch::of(ir, op);
                let known = all.read.entry((path[0], path[1])).or_insert(own);
                known.block_size = own.block_size.filter(|&size| Some(size) == known.block_size);
                known.shared_bytes =
                    own.shared_bytes.zip(known.shared_bytes).map(|(own, known)| own.max(known));
            }
        });
        all
    }

    pub(crate) fn of_kernel(&self, ir: &Ir, kernel: Op) -> Launch {
        let module = ir.parent_op(kernel).and_then(|module| ir.symbol_name(module));
        let names = module.zip(ir.symbol_name(kernel));
        let are_all_read =
            |(module, kernel): &(Name, Name)| !(self.unread.contains(module) && self.unread.contains(kernel));
        names.filter(are_all_read).and_then(|names| self.read.get(&names).copied()).unwrap_or_default()
    }
}

impl Launch {
    fn of(ir: &Ir, op: Op) -> Self {
        let constant = |group| {
            let source = ir.defining_op(*ir.operand_group(op, group).first()?)?;
            ir.integer_of(source, VALUE)
                .filter(|_| matches!(ir.op_name(source), "arith.constant" | "index.constant"))
        };
        let block_size = || Some([constant("blockSizeX")?, constant("blockSizeY")?, constant("blockSizeZ")?]);
        Self { block_size: block_size(), shared_bytes: constant("dynamicSharedMemorySize") }
    }
}
