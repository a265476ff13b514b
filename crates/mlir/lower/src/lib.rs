//! Translates the kernels of a `gpu.module` to a SPIR-V module.
//!
//! It is one walk over each kernel, with a map from MLIR's values to those of the SSA form. Every value
//! becomes a list of scalars, its *lanes*: the elements of a vector, the two parts of a complex number, or
//! the buffer, offset, sizes and strides of a memref. Rearranging vectors and viewing memory thus cost no
//! instructions, and one scalar rule serves every shape. Calls are inlined, as Vulkan cannot pass memory.
//!
//! | part | what it knows |
//! |---|---|
//! | `emit` | SPIR-V: control flow, and arithmetic at every width |
//! | `memory` | how elements lie in buffers |
//! | `ops` | what each op means |
//! | `kernel` | the calling convention |
//! | `module` | what follows the last kernel: structure, dead code, math and capabilities |

mod emit;
mod hints;
mod kernel;
mod launches;
mod lowering;
mod memory;
mod module;
mod ops;
mod resources;
mod shapes;
mod survey;
mod target;
mod types;

use spiracle_binary::Module;
use spiracle_dialect::{Pseudo, Spirv};
use spiracle_ir::verify::Checked;
use spiracle_ir::{Ir, Op, SymbolTable};
use spiracle_kernels::gpu::is_kernel;
use spiracle_rules::TargetEnv;
use spiracle_support::{LineIndex, Place};

pub use launches::Launches;
pub use target::own_targets;

use crate::emit::Emitter;
use crate::survey::Survey;
use crate::target::Target;

/// What every part needs.
mod prelude {
    pub use spiracle_grammar::{Capability, Op as Opcode, OpenClOp, StorageClass};
    pub use spiracle_ir::verify::Checked;
    pub use spiracle_ir::{self as ir, DYNAMIC, FloatKind, Ir, Op};
    pub use spiracle_kernels::keywords::Keyword;
    pub use spiracle_ssa::{Operand, Type, Value};
    pub use spiracle_support::{HashMap, HashSet};

    pub(crate) use crate::emit::{Emitter, IntOp, Lanes};
    pub(crate) use crate::lowering::Lowering;
    pub(crate) use crate::types::Number;
}

/// MLIR's name for the `spirv.module` of a `gpu.module` is this, followed by that one's name.
pub const CONVERTED_PREFIX: &str = "__spv__";

#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub target_env: TargetEnv,
    /// Whether `index` has 64 bits. If this is not said, it has them only for OpenCL.
    pub has_wide_index: Option<bool>,
    pub launches: &'a Launches,
    /// The name and the lines of the text that was read. An op with no `loc` gets its line there.
    pub source: Option<(&'a str, &'a LineIndex)>,
}

/// The `gpu.module`s at or below `root` that have no `spirv.module` yet, beside them or inside.
pub fn unconverted_modules(ir: &Ir, root: Op) -> Vec<Op> {
    let is_spirv = |op: Op| ir.code(op) == Pseudo::Module.into();
    let all = spiracle_dialect::device_code(ir, root);
    let source_of = |&op: &Op| {
        let name = ir.text(ir.symbol_name(op).filter(|_| is_spirv(op))?).strip_prefix(CONVERTED_PREFIX)?;
        Some((ir.parent_op(op), name))
    };
    let converted: spiracle_support::HashSet<_> = all.iter().filter_map(source_of).collect();
    let is_unconverted = |&op: &Op| {
        ir.op_name(op) == "gpu.module"
            && ir.symbol_name(op).is_some_and(|name| !converted.contains(&(ir.parent_op(op), ir.text(name))))
            && !ir.children(op).any(is_spirv)
    };
    all.into_iter().filter(is_unconverted).collect()
}

/// A verified `gpu.module`, and those of its kernels that are wanted.
pub struct Unit {
    pub module: Op,
    pub kernels: Vec<Op>,
}

impl Unit {
    /// With all of the module's kernels.
    pub fn whole(ir: &Ir, module: Op) -> Self {
        Self { module, kernels: ir.children(module).filter(|&op| is_kernel(ir, op)).collect() }
    }
}

/// A complete module for each unit, with its kernels as entry points. They agree on what linking needs.
pub fn lower(ir: &Ir, units: &[Unit], options: Options<'_>) -> Checked<Vec<Module>> {
    let symbols: Vec<_> = units.iter().map(|unit| SymbolTable::new(ir, unit.module)).collect();
    let survey_each = |(unit, symbols): (&Unit, _)| -> Vec<Survey> {
        unit.kernels.iter().map(|&kernel| Survey::of(ir, symbols, kernel)).collect()
    };
    let surveys: Vec<_> = units.iter().zip(&symbols).map(survey_each).collect();
    let has_matrices = surveys.iter().flatten().any(|survey| survey.has_matrices);
    let kernel_count = surveys.iter().flatten().count();

    let mut modules = Vec::new();
    for ((unit, symbols), surveys) in units.iter().zip(&symbols).zip(&surveys) {
        let emitter = Emitter::new(Target::new(ir, unit.module, options, has_matrices)?);
        let mut leftovers = module::Leftovers::default();
        for (&kernel, survey) in unit.kernels.iter().zip(surveys) {
            let context = lowering::Context { symbols, survey, options, kernel_count };
            kernel::lower(ir, &emitter, context, kernel, &mut leftovers)?;
        }
        let finished = module::finish(emitter, leftovers).map_err(|mut error| {
            // Such as a memory model that the target lacks, which is no one op's need.
            if error.place == Place::Whole {
                error.place = ir.location(unit.module).into();
            }
            error
        });
        modules.push(finished?);
    }
    Ok(modules)
}
