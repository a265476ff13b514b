//! What an entry point expects of a launch, whether the interpreter or a device runs it.

mod convention;
mod expected;
mod reach;

use std::collections::BTreeMap;

use spiracle_evaluate::Format;
use spiracle_grammar::{BuiltIn, Decoration, ExecutionMode, ExecutionModel, Op, StorageClass, is_constant};
use spiracle_ssa::{EntryPoint, Global, Instruction, Module};
use spiracle_support::Diagnostic;
use spiracle_support::wording::any_of;

pub use expected::{Expected, Usage};
pub(crate) use reach::{Reach, is_commentary};

use self::convention::Loan;
use crate::built_ins::Grid;
use crate::declarations::{Declarations, Kind};
use crate::lanes::MAX_LANES;
use crate::{Fallible, Launch, Number, OrInvalid, Resource, Slot, unsuited, unsupported};

/// The most invocations in a workgroup.
pub(crate) const MAX_GROUP_SIZE: u32 = 4096;

const DEFAULT_SUBGROUP_SIZE: u32 = 32;

/// The most invocations in a launch.
const MAX_INVOCATIONS: u64 = 1 << 40;

pub struct Interface<'m> {
    pub module: &'m Module,
    pub entry: &'m EntryPoint,
    /// The resources that the entry point uses. Variables that share a binding each have a row.
    pub expected: Vec<Expected>,
    /// The specialization constants that the launch sets, in the bytes that Vulkan takes.
    pub constants: BTreeMap<u32, Vec<u8>>,
    pub(crate) declarations: Declarations<'m>,
    pub(crate) reach: Reach<'m>,
    pub(crate) grid: Grid,
    /// Those of the arguments of a kernel for Vulkan, which are no longer parameters.
    recorded_names: BTreeMap<Slot, String>,
}

impl<'m> Interface<'m> {
    /// Checks that the launch suits its entry point, and hands both to `runner`.
    pub fn launch(
        module: &'m Module,
        launch: &mut Launch,
        runner: impl FnOnce(&mut Self, &mut Launch) -> Result<(), Diagnostic>,
    ) -> Result<Self, Diagnostic> {
        launch.printed.clear();
        launch.changed.clear();
        let entry = entry_point(module, launch.entry.as_deref()).map_err(|error| *error)?;
        let mut loan = Loan::new(module, entry, launch).map_err(|error| *error)?;
        let recorded_names = std::mem::take(&mut loan.names);
        loan.during(launch, |launch| {
            let mut interface = Self::new(module, entry, launch, recorded_names).map_err(|error| *error)?;
            runner(&mut interface, launch).map(|()| interface)
        })
    }

    fn new(
        module: &'m Module,
        entry: &'m EntryPoint,
        launch: &Launch,
        recorded_names: BTreeMap<Slot, String>,
    ) -> Fallible<Self> {
        let mut declarations = Declarations::new(module, launch.constants.clone());
        for kind in [ExecutionMode::DenormFlushToZero, ExecutionMode::RoundingModeRTZ] {
            let widths = modes(module, entry.function, kind).filter_map(|mode| mode.literal::<u32>(2));
            declarations.float_modes.extend(widths.map(|width| (kind, width)));
        }
        let local_size = local_size(module, entry, launch.local_size, &mut declarations)?;
        let grid = grid(launch, local_size, subgroup_size(module, entry, launch.subgroup_size)?)?;
        declarations.lanes = grid.lanes() as u64;
        let constants = declarations.given_constants(&module.declarations)?;
        let reach = Reach::new(module, entry.function)?;
        let mut interface = Self {
            module,
            entry,
            expected: Vec::new(),
            constants,
            declarations,
            reach,
            grid,
            recorded_names,
        };
        interface.expect_resources(launch)?;
        Ok(interface)
    }

    pub(crate) fn is_kernel(&self) -> bool {
        self.entry.model == ExecutionModel::Kernel
    }

    pub fn local_size(&self) -> [u32; 3] {
        self.grid.local_size
    }

    /// The bytes of push constants that the entry point can read.
    pub fn push_size(&self) -> u64 {
        let blocks = self.expected.iter().filter(|expected| expected.usage == Usage::PushConstants);
        blocks.map(|block| self.declarations[block.contents].extent).max().unwrap_or(0)
    }

    /// The bytes of the variables that a workgroup shares, without padding between them.
    pub fn shared_size(&mut self) -> u64 {
        let declarations = &mut self.declarations;
        let globals = declarations.globals;
        let mut size = 0u64;
        for variable in self.reach.variables.iter().map(|&variable| globals.get(variable)) {
            if variable.literal(0) == Some(StorageClass::Workgroup)
                && let Ok(ty) = declarations.variable_type(variable)
                && let Ok(layout) = declarations.layout(ty)
            {
                let extent = declarations[layout].extent;
                // Blocks all start at the same address.
                let is_block = declarations.has_decoration(globals.get(ty).attached, Decoration::Block);
                size = if is_block { size.max(extent) } else { size.saturating_add(extent) };
            }
        }
        size
    }

    /// The resources that the entry point uses, each with its first user, and those that have addresses.
    pub fn used<'a>(
        &'a self,
        launch: &'a Launch,
    ) -> impl Iterator<Item = (Slot, &'a Resource, Option<&'a Expected>)> {
        let links = launch.resources.values().flat_map(|resource| &resource.links);
        let mut users: BTreeMap<Slot, _> = links.map(|link| (link.target, None)).collect();
        for expected in self.expected.iter().rev() {
            users.extend(expected.slots.iter().map(|&slot| (slot, Some(expected))));
        }
        users.into_iter().map(|(slot, user)| (slot, &launch.resources[&slot], user))
    }

    /// A slot, its name and its contents.
    pub fn show(&self, launch: &Launch, slot: Slot) -> String {
        const WORDS: Number = Number { format: Format::Int(32), is_signed: false };
        let expected = self.expected.iter().find(|expected| expected.slots.contains(&slot));
        let resource = &launch.resources[&slot];
        // A kernel's integers have no sign, and its pointers to them often stand for any other.
        let is_vague = |expected: &Expected| {
            let declarations = &self.declarations;
            let is_integer = matches!(declarations.shape(expected.contents).format, Format::Int(_));
            let item = declarations.as_sequence(expected.contents).map(|all| &declarations[all.element].kind);
            is_integer && !matches!(item, None | Some(Kind::Struct(_)))
        };
        let typed = expected.filter(|it| !self.declarations.leaves_a_tail(it.contents, resource.bytes()));
        let contents = match (resource.image, typed, resource.numbers) {
            (Some(image), ..) => image.format.show_all(resource.bytes()),
            (None, Some(expected), given) if given.is_none() || !is_vague(expected) => {
                self.declarations.show(expected.contents, resource.bytes())
            }
            (None, _, given) => given.unwrap_or(WORDS).show_all(resource.bytes()),
        };
        let name = expected.map(|expected| &expected.name).or(self.recorded_names.get(&slot));
        match name.filter(|name| !name.is_empty()) {
            Some(name) => format!("{slot} {name} = {contents}"),
            None => format!("{slot} = {contents}"),
        }
    }
}

fn too_many_arguments(count: u32) -> Box<Diagnostic> {
    unsuited(format!("there are too many arguments: the kernel takes {count}"))
}

fn modes(module: &Module, function: Global, kind: ExecutionMode) -> impl Iterator<Item = Instruction<'_>> {
    let all = module.modes.iter().map(|&mode| module.globals.get(mode));
    all.filter(move |mode| mode.global(0) == Some(function) && mode.literal(1) == Some(kind))
}

/// The entry point that has this name, or else the only one that computes.
fn entry_point<'m>(module: &'m Module, name: Option<&str>) -> Fallible<&'m EntryPoint> {
    let computes =
        |entry: &&EntryPoint| matches!(entry.model, ExecutionModel::GLCompute | ExecutionModel::Kernel);
    let named =
        module.entry_points.iter().filter(|entry| name.is_none_or(|name| name.as_bytes() == entry.name));
    let names = || {
        let all = module.entry_points.iter();
        any_of(all.map(|entry| format!("`{}`", String::from_utf8_lossy(&entry.name))))
    };
    match (&named.clone().filter(computes).collect::<Vec<_>>()[..], named.clone().next()) {
        ([only], _) => Ok(only),
        ([], Some(other)) => Err(unsupported(format_args!("a {} shader: only compute runs", other.model))),
        _ if module.entry_points.is_empty() => Err(unsupported("a module that has no entry point")),
        ([], None) => {
            let name = name.unwrap_or_default();
            Err(unsuited(format!("there is no entry point `{name}`: choose {}", names())))
        }
        _ => Err(unsuited(format!("there are several entry points: choose {} with `--entry`", names()))),
    }
}

fn local_size(
    module: &Module,
    entry: &EntryPoint,
    asked: Option<[u32; 3]>,
    declarations: &mut Declarations<'_>,
) -> Fallible<[u32; 3]> {
    let globals = &module.globals;
    let mode = |kind| modes(module, entry.function, kind).next();
    let built_in = module.declarations.iter().copied().find(|&global| {
        let Instruction { op, attached, .. } = globals.get(global);
        is_constant(op)
            && declarations.decoration(attached, Decoration::BuiltIn) == Some(BuiltIn::WorkgroupSize)
    });
    // The constants that the asked size may set. A replicated one is set by its first side.
    let parts = match built_in.map(|size| globals.get(size)) {
        Some(size)
            if matches!(size.op, Op::SpecConstantComposite | Op::SpecConstantCompositeReplicateEXT) =>
        {
            size.operands
        }
        Some(_) => &[],
        None => mode(ExecutionMode::LocalSizeId).map_or(&[][..], |mode| &mode.operands[2..]),
    };
    let parts: Vec<Global> = parts.iter().filter_map(|part| part.as_global()).collect();
    for (&part, size) in parts.iter().zip(asked.into_iter().flatten()) {
        if let Some(id) = declarations.decoration(globals.get(part).attached, Decoration::SpecId) {
            declarations.specialized.entry(id).or_insert(size.to_le_bytes().into());
        }
    }

    let stated: Vec<u64> = match (built_in, mode(ExecutionMode::LocalSize)) {
        (Some(size), _) => declarations.constant(size)?.to_vec(),
        _ if !parts.is_empty() => {
            parts.iter().map(|&part| declarations.number(part)).collect::<Fallible<_>>()?
        }
        (_, Some(mode)) => (2..5).filter_map(|at| mode.literal::<u32>(at)).map(u64::from).collect(),
        _ => return Ok(asked.unwrap_or([1; 3])),
    };
    let stated = <[u64; 3]>::try_from(stated).ok().or_invalid()?;
    let stated @ [x, y, z] = stated.map(|size| u32::try_from(size).unwrap_or(u32::MAX));
    match asked {
        Some(asked) if asked != stated => {
            Err(unsuited(format!("the entry point requires the local size {x},{y},{z}")))
        }
        _ => Ok(stated),
    }
}

fn subgroup_size(module: &Module, entry: &EntryPoint, asked: Option<u32>) -> Fallible<u32> {
    let required =
        modes(module, entry.function, ExecutionMode::SubgroupSize).find_map(|mode| mode.literal(2));
    match (required, asked) {
        (Some(required), Some(asked)) if asked != required => {
            Err(unsuited(format!("the entry point requires the subgroup size {required}")))
        }
        _ => Ok(required.or(asked).unwrap_or(DEFAULT_SUBGROUP_SIZE)),
    }
}

fn grid(launch: &Launch, local_size @ [x, y, z]: [u32; 3], subgroup_size: u32) -> Fallible<Grid> {
    let product = |sizes: [u32; 3]| sizes.iter().fold(1u64, |all, &size| all.saturating_mul(size.into()));
    let Launch { groups, dimensions, .. } = *launch;
    if !(1..=MAX_GROUP_SIZE.into()).contains(&product(local_size)) {
        let message =
            format!("the local size is {x},{y},{z}, but a workgroup has 1 to {MAX_GROUP_SIZE} invocations");
        return Err(unsuited(message));
    }
    if product(groups).saturating_mul(product(local_size)) > MAX_INVOCATIONS {
        return Err(unsuited(format!("a launch has at most {MAX_INVOCATIONS} invocations")));
    }
    if !subgroup_size.is_power_of_two() || subgroup_size as usize > MAX_LANES {
        let message =
            format!("the subgroup size is {subgroup_size}, but must be a power of two up to {MAX_LANES}");
        return Err(unsuited(message));
    }
    Ok(Grid { groups, local_size, dimensions, subgroup_size })
}
