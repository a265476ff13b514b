//! Makes a module declare what it uses.

use std::fmt;

use spiracle_grammar::{Capability, Enumerant, Extension, Op, StorageClass, Version};
use spiracle_rules::{Allowance, Features, Requirement, Unmet, solve};
use spiracle_support::{Diagnostic, HashSet, parallel};

use super::interface::is_global_variable;
use super::{Need, declared, needs, used_globals};
use crate::{Header, Id, Instruction, Module, Origin, Stream};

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

/// Sets the version, adds capabilities and extensions, and fits each entry point's interface to the
/// version. Nothing else changes. The error names the first instruction that `allowance` rules out.
pub fn complete(module: Module, allowance: Allowance<'_>) -> Result<(Module, Completion), Diagnostic> {
    let before = declared(&module);
    let entry_points: Vec<_> = entry_points(&module).collect();
    let functions: Vec<Id> = entry_points.iter().map(|entry_point| entry_point.input(1)).collect();
    let size = module.instruction_count() as usize;
    let (needs, used) = parallel::join(size, || needs(&module), || used_globals(&module, &functions));
    let after = deduce(&module, needs, &before, allowance)?;
    let mut completion = Completion {
        version: (before.version != after.version).then_some((before.version, after.version)),
        capabilities: after.capabilities()[before.capabilities().len()..].to_vec(),
        extensions: after.extensions()[before.extensions().len()..].to_vec(),
        ..Completion::default()
    };
    let interfaces: Vec<_> = (entry_points.iter().zip(used))
        .map(|(&entry_point, used)| fit_interface(&module, entry_point, used, after.version, &mut completion))
        .collect();
    if completion.is_empty() {
        return Ok((module, completion));
    }
    Ok((rewrite(module, after.version, &completion, interfaces)?, completion))
}

fn deduce(
    module: &Module,
    mut needs: Vec<Need>,
    before: &Features,
    allowance: Allowance<'_>,
) -> Result<Features, Diagnostic> {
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

    let mut start = before.clone();
    start.version = start.version.min(ceiling);
    if ceiling >= WHOLE_INTERFACES && whole_interface_need(module).is_some() {
        start.version = start.version.max(WHOLE_INTERFACES);
    }
    solve(start, &requirements, allowance)
        .map_err(|(index, unmet)| unmet_error(module, &needs, index, unmet, allowance.max_version))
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
    match removed.min_by_key(|&(last, _)| last).filter(|&(last, _)| last < max_version) {
        Some((last, old)) => Diagnostic::error(place, format!("{problem}, which this module cannot have"))
            .with_note(
                module.place(old.instruction),
                format!("{} is gone after SPIR-V {last}", old.subject(module)),
            ),
        None => Diagnostic::error(place, format!("{problem}, which the target does not allow")),
    }
}

fn entry_points(module: &Module) -> impl Iterator<Item = Instruction<'_>> {
    let preamble = module.instructions().take_while(|instruction| instruction.op() != Op::Function);
    preamble.filter(|instruction| instruction.op() == Op::EntryPoint)
}

/// The first entry point that lists more than inputs and outputs.
pub(super) fn whole_interface_need(module: &Module) -> Option<Need> {
    let lists_more =
        |entry: &Instruction<'_>| entry.string(2).1.iter().any(|&id| needs_whole_interface(module, Id(id)));
    let instruction = entry_points(module).find(lists_more)?.index();
    Some(Need { requirement: Requirement::version(WHOLE_INTERFACES), instruction, operand: None })
}

fn needs_whole_interface(module: &Module, id: Id) -> bool {
    module.definition(id).is_some_and(|variable| {
        is_global_variable(variable)
            && !matches!(variable.input(0), StorageClass::Input | StorageClass::Output)
    })
}

fn fit_interface(
    module: &Module,
    entry_point: Instruction<'_>,
    used: Vec<Id>,
    version: Version,
    completion: &mut Completion,
) -> Vec<Id> {
    let mut seen = HashSet::default();
    let mut belongs =
        |&id: &Id| (version >= WHOLE_INTERFACES || !needs_whole_interface(module, id)) && seen.insert(id);
    let listed = entry_point.string(2).1;
    let mut interface: Vec<Id> = listed.iter().map(|&id| Id(id)).filter(&mut belongs).collect();
    let kept = interface.len();
    interface.extend(used.into_iter().filter(belongs));
    completion.removed_variables += listed.len() - kept;
    completion.added_variables += interface.len() - kept;
    interface
}

fn rewrite(
    module: Module,
    version: Version,
    added: &Completion,
    interfaces: Vec<Vec<Id>>,
) -> Result<Module, Diagnostic> {
    let [mut capabilities, mut extensions, mut rest] = <[Stream; 3]>::default();
    let mut interfaces = interfaces.into_iter();
    let mut replaced = 0;
    for instruction in module.instructions() {
        if interfaces.len() == 0 && !rest.is_empty() {
            break;
        }
        replaced += 1;
        let (op, operands) = (instruction.op(), &instruction.words()[1..]);
        let stream = match op {
            Op::Capability | Op::ConditionalCapabilityINTEL if rest.is_empty() => &mut capabilities,
            Op::Extension | Op::ConditionalExtensionINTEL if rest.is_empty() => &mut extensions,
            _ => &mut rest,
        };
        let mut copy = stream.begin(op, module.origin(instruction.index()));
        match (op == Op::EntryPoint).then(|| interfaces.next()).flatten() {
            Some(interface) => {
                copy.words(&operands[..operands.len() - instruction.string(2).1.len()]).words(&interface)
            }
            None => copy.words(operands),
        };
    }
    for &capability in &added.capabilities {
        capabilities.begin(Op::Capability, Origin::default()).word(capability);
    }
    for extension in &added.extensions {
        extensions.begin(Op::Extension, Origin::default()).string(extension.name());
    }
    let header = Header { version: version.word(), bound: module.words()[3], ..module.header() };
    capabilities.append(&mut extensions);
    capabilities.append(&mut rest);
    Stream::replace_start(module, replaced, header, capabilities)
}
