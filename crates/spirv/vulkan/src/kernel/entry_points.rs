//! The entry points that kernels come with, and what their execution modes mean on Vulkan.

use spiracle_grammar::ExecutionMode as Mode;
use spiracle_ssa::{Global, Globals, Instruction, Module, Operand};
use spiracle_support::{Diagnostic, ErrorKind, HashMap, HashSet, Place};

use crate::rewrite::unsupported;

/// Gives a further entry point of one function a copy of it, so that each kernel is known by its function.
pub(super) fn separate(module: &mut Module) {
    let Module { globals, entry_points, functions, modes, .. } = module;
    let mut taken = HashSet::default();
    for entry in entry_points.iter_mut().filter(|entry| !taken.insert(entry.function)) {
        let original = entry.function;
        let Some(mut copy) = functions.iter().find(|function| function.head == original).cloned() else {
            continue;
        };
        copy.head = duplicate(globals, original, |operand| operand);
        for mode in modes.clone() {
            if globals.get(mode).global(0) == Some(original) {
                let renamed = |operand| if operand == original.into() { copy.head.into() } else { operand };
                modes.push(duplicate(globals, mode, renamed));
            }
        }
        entry.function = copy.head;
        functions.push(copy);
    }
}

fn duplicate(globals: &mut Globals, global: Global, map: impl Fn(Operand) -> Operand) -> Global {
    let Instruction { op, ty, operands, attached } = globals.get(global);
    let operands: Vec<Operand> = operands.iter().copied().map(map).collect();
    globals.add(Instruction { op, ty, operands: &operands, attached })
}

/// A warning for each mode that a kernel depends on, and that on Vulkan only a host can heed.
pub(super) fn left_to_host(module: &Module) -> Vec<Diagnostic> {
    let globals = &module.globals;
    let mut warnings = Vec::new();
    for mode in module.modes.iter().map(|&mode| globals.get(mode)) {
        let (demand, remedy) = match mode.literal(1).unwrap_or_default() {
            Mode::SubgroupSize => {
                let size: u32 = mode.literal(2).unwrap_or_default();
                let remedy =
                    format!("ask for that size in its pipeline, as `run --subgroup-size {size}` does");
                (format!("requires sub-groups of {size}"), remedy)
            }
            Mode::SubgroupsPerWorkgroup | Mode::SubgroupsPerWorkgroupId => {
                ("requires a number of sub-groups".into(), "choose sizes that give that number".into())
            }
            Mode::Initializer => ("is an initializer".into(), "run it once, before the others".into()),
            Mode::Finalizer => ("is a finalizer".into(), "run it once, after the others".into()),
            _ => continue,
        };
        for entry in module.entry_points.iter().filter(|entry| Some(entry.function) == mode.global(0)) {
            let name = String::from_utf8_lossy(&entry.name);
            let message = format!(
                "the kernel `{name}` {demand}, which a module for Vulkan cannot say; the host must {remedy}"
            );
            warnings.push(Diagnostic::warning(Place::Whole, message).of_kind(ErrorKind::Unsupported));
        }
    }
    warnings
}

/// Leaves the modes that Vulkan has too. Returns, by kernel, the size of work-group that it requires.
pub(super) fn take_modes(module: &mut Module) -> Result<HashMap<Global, [u32; 3]>, Diagnostic> {
    let globals = &module.globals;
    let mut sizes = HashMap::default();
    for global in std::mem::take(&mut module.modes) {
        let mode = globals.get(global);
        match mode.literal(1).unwrap_or_default() {
            Mode::LocalSize | Mode::LocalSizeId => {
                let extent = |at| {
                    mode.literal(at).or_else(|| globals.constant_bits(mode.global(at)?)?.try_into().ok())
                };
                let [Some(x), Some(y), Some(z)] = [2, 3, 4].map(extent) else {
                    let why = "on Vulkan, the work-group size that a kernel requires cannot be specialized";
                    return Err(unsupported(globals, mode.attached, why));
                };
                sizes.extend(mode.global(0).map(|kernel| (kernel, [x, y, z])));
            }
            Mode::DenormPreserve
            | Mode::DenormFlushToZero
            | Mode::SignedZeroInfNanPreserve
            | Mode::RoundingModeRTE
            | Mode::RoundingModeRTZ => module.modes.push(global),
            kind @ (Mode::RoundingModeRTPINTEL
            | Mode::RoundingModeRTNINTEL
            | Mode::FloatingPointModeALTINTEL) => {
                return Err(unsupported(globals, mode.attached, format!("Vulkan has nothing like {kind}")));
            }
            // The rest are hints, or are left to the host with a warning.
            _ => {}
        }
    }
    Ok(sizes)
}
