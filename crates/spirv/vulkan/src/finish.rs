//! The last steps for kernels and shaders alike.

use spiracle_grammar::{
    AddressingModel, Capability, Decoration, FunctionControl, MemoryModel, Op, StorageClass,
};
use spiracle_ssa::{Function, Global, Globals, Instruction, Module, Notes, Operand};
use spiracle_support::Diagnostic;

use crate::rewrite::{Change, Old, Result};
use crate::sweep::sweep;
use crate::{ADDRESSED_AS, memory, structurize, vectors};

/// What only a kernel may say of a type, a variable or a function.
const FOR_OPENCL: [Decoration; 6] = [
    Decoration::CPacked,
    Decoration::Alignment,
    Decoration::Constant,
    Decoration::FuncParamAttr,
    Decoration::Volatile,
    ADDRESSED_AS,
];

/// The core instructions that mean less on Vulkan, or nothing.
pub(crate) fn differs_on_vulkan(op: Op) -> bool {
    matches!(
        op,
        Op::SRem
            | Op::SMod
            | Op::CopyMemory
            | Op::CopyMemorySized
            | Op::ExpectKHR
            | Op::AssumeTrueKHR
            | Op::ArithmeticFenceEXT
    )
}

pub(crate) fn expand_core(old: &Old<'_>) -> Result<Change> {
    Ok(match old.op {
        // Vulkan leaves both undefined for negative operands.
        Op::SRem | Op::SMod => {
            let (x, y) = (old.term(0)?, old.term(1)?);
            let rest = x - x.binary(Op::SDiv, y) * y;
            if old.op == Op::SRem {
                rest
            } else {
                rest.unless(rest.differs(0) & (rest ^ y).less(0), rest + y)
            }
            .into()
        }
        Op::CopyMemory | Op::CopyMemorySized => memory::expand_copy(old)?,
        Op::AssumeTrueKHR => Change::Remove,
        _ => Change::Replace(old.value(0)?),
    })
}

pub(crate) fn finish(module: &mut Module) -> Result<(), Diagnostic> {
    vectors::split_wide(module)?;
    let uses_addresses = module.map_functions(|globals, function| {
        sweep(globals, function);
        redecorate(globals, function);
        function.insts().any(|inst| function.get(inst).op == Op::ConvertUToPtr)
    });
    module.addressing = if uses_addresses.contains(&true) {
        AddressingModel::PhysicalStorageBuffer64
    } else {
        AddressingModel::Logical
    };
    module.memory_model = MemoryModel::GLSL450;
    // So that the optimizer, which the structurizer calls on, sees a shader.
    module.capabilities.retain(|&capability| capability != Capability::Kernel);
    structurize(module)?;

    // The rest of what a module declares is deduced from its code.
    module.capabilities = vec![Capability::Shader];
    module.extensions.clear();
    module.entry_points.iter_mut().for_each(|entry| entry.interface.clear());
    let globals = &module.globals;
    module.declarations.retain(|&global| is_seen_by_host(globals, global));
    drop_opencl_decorations(module);
    drop_opencl_controls(module);
    Ok(())
}

fn drop_opencl_decorations(module: &mut Module) {
    for global in module.globals.handles() {
        let Instruction { op, attached, .. } = module.globals.get(global);
        if !attached.decorations.is_empty() {
            let is_kept = |kind| {
                !FOR_OPENCL.contains(&kind) && (kind != Decoration::LinkageAttributes || op == Op::Function)
            };
            module.attached_mut(global).decorations =
                module.globals.filter_decorations(attached.decorations, is_kept);
        }
    }
}

/// Of a function's control, only what it says about inlining stays.
fn drop_opencl_controls(module: &mut Module) {
    let kept = FunctionControl::Inline | FunctionControl::DontInline;
    for head in module.functions.iter().map(|function| function.head).collect::<Vec<_>>() {
        let Instruction { op, ty, operands, attached } = module.globals.get(head);
        let control = operands[0].as_literal::<u32>().unwrap_or(0) & kept.0;
        let operands = [Operand::Literal(control), operands[1]];
        module.set(head, Instruction { op, ty, operands: &operands, attached });
    }
}

/// Whether a declaration stays even if no code uses it.
fn is_seen_by_host(globals: &Globals, global: Global) -> bool {
    let declaration = globals.get(global);
    let has = |kind| globals.has_decoration(declaration.attached.decorations, kind);
    match declaration.op {
        Op::Variable => {
            has(Decoration::Location)
                || has(Decoration::Binding) && declaration.literal(0) != Some(StorageClass::UniformConstant)
        }
        Op::Source | Op::SourceContinued | Op::SourceExtension | Op::ModuleProcessed => true,
        _ => has(Decoration::SpecId) || has(Decoration::BuiltIn),
    }
}

/// OpenCL computes floats as written unless it is told otherwise, and Vulkan only if it is told to.
fn redecorate(globals: &mut Globals, function: &mut Function) {
    let as_written = globals.decorations(&[(Decoration::NoContraction, &[])]);
    for inst in function.parameters_and_insts().collect::<Vec<_>>() {
        let Instruction { op, attached, .. } = function.get(inst);
        let has = |kind| globals.has_decoration(attached.decorations, kind);
        function.attached_mut(inst).decorations = match op {
            Op::FAdd | Op::FSub | Op::FMul | Op::FDiv if !has(Decoration::FPFastMathMode) => as_written,
            _ if attached.decorations.is_empty() => Notes::default(),
            _ => globals.filter_decorations(attached.decorations, |kind| {
                matches!(kind, Decoration::NonUniform | Decoration::RelaxedPrecision)
            }),
        };
    }
}
