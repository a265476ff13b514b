//! What must be known of a kernel before its first buffer is declared.

use spiracle_ir::{Attr, SymbolTable};
use spiracle_kernels::arith::AtomicKind;
use spiracle_kernels::func::CALLEE;

use crate::prelude::*;

/// The memrefs with one element type in one memory space.
type Family = (ir::Type, Option<Attr>);

#[derive(Default)]
pub struct Survey {
    usages: HashMap<Family, Usage>,
    pub has_matrices: bool,
}

/// What a kernel does with some memory. The cells for a later one serve for the earlier ones too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Usage {
    /// Loads and stores.
    #[default]
    Plain,
    /// Atomic sums of floats.
    FloatSums,
    /// Any other atomic update.
    Atomics,
    /// Its bytes are viewed as other types.
    Views,
}

fn family(ir: &Ir, ty: ir::Type) -> Option<Family> {
    ir.as_memref(ty).map(|memref| (memref.element, memref.space))
}

impl Survey {
    /// Looks at the kernel and at all that it calls.
    pub fn of(ir: &Ir, symbols: &SymbolTable, kernel: Op) -> Self {
        let mut survey = Self::default();
        let mut seen = HashSet::default();
        let mut pending = vec![kernel];
        while let Some(function) = pending.pop() {
            ir.walk(function, &mut |op| match ir.op_name(op) {
                "func.call" => {
                    pending.extend(symbols.referenced(ir, op, CALLEE).filter(|&callee| seen.insert(callee)))
                }
                "memref.view" => survey.note(ir, ir.operand_type(op, 0), Usage::Views),
                "memref.atomic_rmw" | "memref.generic_atomic_rmw" => {
                    let is_sum = AtomicKind::of(ir, op, "kind") == Some(AtomicKind::AddF);
                    let usage = if is_sum { Usage::FloatSums } else { Usage::Atomics };
                    survey.note(ir, ir.type_of(ir.operand_group(op, "memref")[0]), usage);
                }
                name => survey.has_matrices |= name.starts_with("gpu.subgroup_mma_"),
            });
        }
        survey
    }

    fn note(&mut self, ir: &Ir, memref: ir::Type, usage: Usage) {
        if let Some(family) = family(ir, memref) {
            let known = self.usages.entry(family).or_default();
            *known = usage.max(*known);
        }
    }

    pub fn usage(&self, ir: &Ir, memref: ir::Type) -> Usage {
        family(ir, memref).and_then(|family| self.usages.get(&family).copied()).unwrap_or_default()
    }
}
