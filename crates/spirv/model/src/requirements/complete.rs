//! Makes a module declare what it uses.

use std::fmt;

use spiracle_binary::{Id, InstructionIndex, Module, Origin, Stream};
use spiracle_grammar::{
    Capability, Enumerant, Extension, MemoryModel, Op, StorageClass, Version, is_variable,
};
use spiracle_rules::{Allowance, Features, Requirement, Unmet, solve};
use spiracle_support::{Diagnostic, ErrorKind, HashSet, parallel};

use super::{Need, needs};
use crate::{EntryPoint, Model, Role};

/// From this version on, an interface lists every global variable, not just inputs and outputs.
const WHOLE_INTERFACES: Version = Version::V1_4;

/// What was changed to make a module complete. It displays as one line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Completion {
    version: Option<(Version, Version)>,
    capabilities: Vec<Capability>,
    extensions: Vec<Extension>,
    added_variables: usize,
    removed_variables: usize,
}

impl Completion {
    /// Whether the module was complete already.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

impl fmt::Display for Completion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let version = self.version.map(|(old, new)| {
            format!("{} the version from {old} to {new}", if old < new { "raised" } else { "lowered" })
        });
        let capabilities =
            self.capabilities.iter().map(|capability| format!("added capability {capability}"));
        let extensions = self.extensions.iter().map(|extension| format!("added extension {extension}"));
        let variables = [("added", self.added_variables), ("trimmed", self.removed_variables)]
            .into_iter()
            .filter(|&(_, count)| count > 0)
            .map(|(verb, count)| {
                format!("{verb} {count} interface variable{}", if count == 1 { "" } else { "s" })
            });
        let changes: Vec<_> =
            version.into_iter().chain(capabilities).chain(extensions).chain(variables).collect();
        f.write_str(&changes.join(", "))
    }
}

/// Why a module cannot be completed.
#[derive(Debug)]
pub struct Incomplete {
    pub diagnostic: Box<Diagnostic>,
    /// What the allowance ruled out, if that is the cause.
    pub unmet: Option<Unmet>,
}

impl From<Diagnostic> for Incomplete {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { diagnostic: Box::new(diagnostic), unmet: None }
    }
}

/// Sets the version, adds capabilities and extensions, and fits each entry point's interface to the
/// version. Nothing else changes. The error names the first instruction that `allowance` rules out.
pub fn complete(module: Module, allowance: Allowance<'_>) -> Result<(Module, Completion), Incomplete> {
    let plan = plan(&Model::new(&module), allowance)?;
    Ok(plan.apply(module)?)
}

/// The changes that [`complete`] makes to one module.
pub struct Plan {
    version: Version,
    completion: Completion,
    interfaces: Vec<Interface>,
}

impl Plan {
    pub fn changes_nothing(&self) -> bool {
        self.completion.is_empty()
    }

    pub fn apply(self, module: Module) -> Result<(Module, Completion), Diagnostic> {
        if self.changes_nothing() {
            return Ok((module, self.completion));
        }
        Ok((rewrite(module, self.version, &self.completion, self.interfaces)?, self.completion))
    }
}

/// The first half of [`complete`], for a caller that has further use for the model.
pub fn plan(model: &Model<'_>, allowance: Allowance<'_>) -> Result<Plan, Incomplete> {
    let before = &model.features;
    let size = model.module.instruction_count() as usize;
    let (needs, used) = parallel::join(size, || needs(model), || model.used_variables());
    let after = deduce(model, needs, allowance)?;
    let mut completion = Completion {
        version: (before.version != after.version).then_some((before.version, after.version)),
        capabilities: after.capabilities()[before.capabilities().len()..].to_vec(),
        extensions: after.extensions()[before.extensions().len()..].to_vec(),
        ..Completion::default()
    };
    let interfaces: Vec<_> = (model.entry_points.iter().zip(used))
        .map(|(entry_point, used)| fit_interface(model, entry_point, used, after.version, &mut completion))
        .collect();
    Ok(Plan { version: after.version, completion, interfaces })
}

fn deduce(model: &Model<'_>, mut needs: Vec<Need>, allowance: Allowance<'_>) -> Result<Features, Incomplete> {
    let module = model.module;
    check_memory_model(model, &needs)?;
    let ceiling =
        needs.iter().filter_map(|need| need.requirement.last_version).fold(allowance.max_version, Ord::min);
    // Declarations go last, so that an error names a use where there is one.
    for instruction in module.instructions() {
        let requirement = match instruction.op() {
            Op::Capability => Requirement::to_declare(instruction.input(0)),
            Op::Extension => Extension::from_name(&instruction.string(0).0)
                .map(Requirement::to_enable)
                // Drivers accept some extensions in older modules. The validator knows which.
                .filter(|requirement| requirement.version <= Some(ceiling))
                .unwrap_or(Requirement::NOTHING),
            _ => break,
        };
        let capability = instruction.input::<Capability>(0).entry();
        let operand = capability.filter(|_| instruction.op() == Op::Capability).map(|entry| entry.name());
        needs.push(Need { requirement, instruction: instruction.index(), operand });
    }
    let requirements: Vec<_> = needs.iter().map(|need| need.requirement).collect();

    let mut start = model.features.clone();
    start.version = start.version.min(ceiling);
    if ceiling >= WHOLE_INTERFACES && whole_interface_need(model).is_some() {
        start.version = start.version.max(WHOLE_INTERFACES);
    }
    solve(start, &requirements, allowance).map_err(|(index, unmet)| Incomplete {
        unmet: Some(unmet),
        ..unmet_error(module, &needs, index, unmet, allowance.max_version).into()
    })
}

/// A capability can be added, but another memory model would change what the module means.
fn check_memory_model(model: &Model<'_>, needs: &[Need]) -> Result<(), Diagnostic> {
    let is_unmet = |need: &&Need| {
        need.requirement.capabilities == [Capability::VulkanMemoryModel]
            && model.memory_model != MemoryModel::Vulkan
    };
    let Some(need) = needs.iter().find(is_unmet) else { return Ok(()) };
    let message = format!(
        "{} needs the Vulkan memory model; change the module's from {} to Vulkan",
        need.subject(model.module),
        model.memory_model
    );
    Err(Diagnostic::error(model.module.place(need.instruction), message).of_kind(ErrorKind::Validation))
}

/// Blames the target, or else another instruction that holds the version down.
pub(super) fn unmet_error(
    module: &Module,
    needs: &[Need],
    index: usize,
    unmet: Unmet,
    max_version: Version,
) -> Diagnostic {
    let place = module.place(needs[index].instruction);
    let problem = format!("{} needs {unmet}", needs[index].subject(module));
    let removed = needs.iter().filter_map(|need| Some((need.requirement.last_version?, need)));
    let error = match removed.min_by_key(|&(last, _)| last).filter(|&(last, _)| last < max_version) {
        Some((last, old)) => Diagnostic::error(place, format!("{problem}, which this module cannot have"))
            .with_note(
                module.place(old.instruction),
                format!("{} is gone after SPIR-V {last}", old.subject(module)),
            ),
        None => Diagnostic::error(place, format!("{problem}, which the target does not allow")),
    };
    error.of_kind(ErrorKind::Target)
}

/// The first entry point that lists more than inputs and outputs.
pub(super) fn whole_interface_need(model: &Model<'_>) -> Option<Need> {
    let lists_more = |entry: &&EntryPoint<'_>| entry.interface().any(|id| needs_whole_interface(model, id));
    let instruction = model.entry_points.iter().find(lists_more)?.index;
    Some(Need { requirement: Requirement::version(WHOLE_INTERFACES), instruction, operand: None })
}

fn needs_whole_interface(model: &Model<'_>, id: Id) -> bool {
    let def = model.def(id);
    is_variable(def.op())
        && def.role.any(Role::GLOBAL)
        && !matches!(model.module.instruction(def.index).input(0), StorageClass::Input | StorageClass::Output)
}

/// The variables that an entry point is to list.
struct Interface {
    entry_point: InstructionIndex,
    /// How many it lists now.
    old_length: usize,
    variables: Vec<Id>,
}

fn fit_interface(
    model: &Model<'_>,
    entry_point: &EntryPoint<'_>,
    used: Vec<Id>,
    version: Version,
    completion: &mut Completion,
) -> Interface {
    let mut seen = HashSet::default();
    let mut belongs =
        |&id: &Id| (version >= WHOLE_INTERFACES || !needs_whole_interface(model, id)) && seen.insert(id);
    let mut variables: Vec<Id> = entry_point.interface().filter(&mut belongs).collect();
    let kept = variables.len();
    variables.extend(used.into_iter().filter(belongs));
    let old_length = entry_point.interface.len();
    completion.removed_variables += old_length - kept;
    completion.added_variables += variables.len() - kept;
    Interface { entry_point: entry_point.index, old_length, variables }
}

fn rewrite(
    module: Module,
    version: Version,
    added: &Completion,
    interfaces: Vec<Interface>,
) -> Result<Module, Diagnostic> {
    let [mut capabilities, mut extensions, mut rest] = <[Stream; 3]>::default();
    let mut interfaces = interfaces.into_iter().peekable();
    let mut replaced = 0;
    for instruction in module.instructions() {
        if interfaces.len() == 0 && !rest.is_empty() {
            break;
        }
        replaced += 1;
        let op = instruction.op();
        let operands = &instruction.words()[1..];
        let stream = match op {
            Op::Capability | Op::ConditionalCapabilityINTEL if rest.is_empty() => &mut capabilities,
            Op::Extension | Op::ConditionalExtensionINTEL if rest.is_empty() => &mut extensions,
            _ => &mut rest,
        };
        let mut copy = stream.begin(op, module.origin(instruction.index()));
        match interfaces.next_if(|next| next.entry_point == instruction.index()) {
            Some(new) => copy.words(&operands[..operands.len() - new.old_length]).words(&new.variables),
            None => copy.words(operands),
        };
    }
    for &capability in &added.capabilities {
        capabilities.begin(Op::Capability, Origin::default()).word(capability);
    }
    for extension in &added.extensions {
        extensions.begin(Op::Extension, Origin::default()).string(extension.name());
    }

    capabilities.append(&mut extensions);
    capabilities.append(&mut rest);
    Stream::replace_start(module, replaced, version, capabilities)
}
