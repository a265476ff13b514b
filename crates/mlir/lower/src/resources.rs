//! The `#spirv.resource_limits` of a target, and the check of a kernel against them.
//!
//! Most targets leave them at MLIR's defaults, which are the least that Vulkan promises and say nothing of a
//! device. The attribute keeps only a limit that differs from its default, and only such a one counts.

use spiracle_dialect::attributes::{Record, RecordKind};
use spiracle_support::ErrorKind;

use crate::kernel::BlockSize;
use crate::prelude::*;

const SHARED_BYTES: &str = "max_compute_shared_memory_size";
const INVOCATIONS: &str = "max_compute_workgroup_invocations";
const EXTENTS: &str = "max_compute_workgroup_size";

#[derive(Default)]
pub struct ResourceLimits {
    shared_bytes: Option<i64>,
    pub invocations: Option<i64>,
    extents: Vec<i64>,
}

impl ResourceLimits {
    pub fn of(ir: &Ir, attr: ir::Attr) -> Self {
        let field = |name| Record::of(ir, attr, RecordKind::ResourceLimits)?.field(name);
        Self {
            shared_bytes: field(SHARED_BYTES).and_then(|limit| ir.int_value(limit)),
            invocations: field(INVOCATIONS).and_then(|limit| ir.int_value(limit)),
            extents: field(EXTENTS).and_then(|limits| ir.as_integers(limits)).unwrap_or_default(),
        }
    }
}

impl Lowering<'_> {
    /// For a kernel whose body is written.
    pub fn check_resources(&self) -> Checked {
        let limits = &self.emit.target.limits;
        if let BlockSize::Fixed(size) = self.block_size {
            let extents = size.map(i64::from);
            for ((extent, &limit), dim) in extents.into_iter().zip(&limits.extents).zip(['x', 'y', 'z']) {
                self.check_limit(extent, &format!("invocations along {dim}"), EXTENTS, Some(limit))?;
            }
            let count = extents.into_iter().fold(1, i64::saturating_mul);
            self.check_limit(count, "invocations in a workgroup", INVOCATIONS, limits.invocations)?;
        }
        let bytes = self.buffers.workgroup_bytes();
        self.check_limit(bytes, "bytes of workgroup memory", SHARED_BYTES, limits.shared_bytes)
    }

    fn check_limit(&self, amount: i64, what: &str, name: &str, limit: Option<i64>) -> Checked {
        let Some(limit) = limit.filter(|&limit| amount > limit) else { return Ok(()) };
        let message = format!("has {amount} {what}, but the target's `{name}` is {limit}");
        Err(self.ir.op_error(self.op, message).of_kind(ErrorKind::Target).into())
    }
}
