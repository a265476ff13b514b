//! The calling convention of a kernel that was compiled for Vulkan.
//!
//! Its module says in `NonSemantic.ClspvReflection` where each argument goes. For the time of a run, the
//! launch gets the push constants, bindings and specialization constants that stand for its arguments.

use std::collections::BTreeMap;

use spiracle_grammar::{ClspvReflectionOp as Clspv, Decoration, ExecutionModel, ExtInstSet, Op, is_variable};
use spiracle_rules::clspv::{Argument, Descriptor, Operands, Passed, Request};
use spiracle_ssa::{EntryPoint, Global, Globals, Instruction, Module, string_of};

use super::too_many_arguments;
use crate::declarations::Declarations;
use crate::{
    Fallible, Launch, Link, OrInvalid, Resource, Sampler, Slot, ensure, out_of_memory, unsuited, unsupported,
};

/// What a launch is lent.
#[derive(Default)]
pub struct Loan {
    resources: BTreeMap<Slot, Resource>,
    constants: BTreeMap<u32, Vec<u8>>,
    /// Each image or buffer that is bound, and the argument that it is a copy of.
    copies: Vec<(Slot, Slot)>,
    argument_count: u32,
    /// What the record calls the arguments.
    pub names: BTreeMap<Slot, String>,
}

impl Loan {
    /// Only a kernel that the record names gets anything.
    pub fn new(module: &Module, entry: &EntryPoint, launch: &Launch) -> Fallible<Self> {
        let kernel = entry.function;
        let globals = &module.globals;
        let listed = module.declarations.iter().chain(&module.epilogue);
        let record = listed.filter_map(|&global| Row::new(globals, global));
        let mut loan = Self::default();
        // A host may also follow the convention by itself.
        let is_followed = launch.resources.contains_key(&Slot::Push);
        if is_followed || !record.clone().any(|row| row.declared_kernel() == Some(kernel)) {
            if entry.model != ExecutionModel::Kernel && has_unreachable_arguments(launch) {
                return Err(unsuited(
                    "arguments are given, but a shader, or a kernel that is given its push constants, takes none",
                ));
            }
            return Ok(loan);
        }
        for row in record {
            let owner = row.sibling(0).and_then(|first| first.declared_kernel());
            if owner.is_none_or(|owner| owner == kernel) {
                loan.grant(module, row, launch)?;
            }
        }
        if launch.resources.contains_key(&Slot::Argument(loan.argument_count)) {
            return Err(too_many_arguments(loan.argument_count));
        }
        Ok(loan)
    }

    fn grant(&mut self, module: &Module, row: Row<'_>, launch: &Launch) -> Fallible {
        match Request::read(row.op, &row).or_invalid()? {
            Request::Argument(argument) => self.pass(&argument, launch)?,
            Request::Dimensions { id } => {
                self.constants.insert(id, launch.dimensions.to_le_bytes().into());
            }
            Request::Sampler { at, flags } => {
                let sampler = Sampler::of_opencl(flags).or_invalid()?;
                self.resources
                    .insert(slot_of(at), Resource { sampler: Some(sampler), ..Resource::default() });
            }
            Request::Data { at, hex } => {
                let byte = |pair| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok();
                let mut bytes =
                    hex.as_bytes().chunks(2).map(byte).collect::<Option<Vec<u8>>>().or_invalid()?;
                let size = size_at(module, at)?;
                if size > launch.max_memory {
                    return Err(out_of_memory(launch.max_memory));
                }
                bytes.resize(bytes.len().max(size as usize), 0);
                self.resources.insert(slot_of(at), bytes.into());
            }
            Request::Nothing => {}
            Request::Other => {
                return Err(unsupported(format_args!("a kernel whose calling convention has {}", row.op)));
            }
        }
        Ok(())
    }

    fn pass(&mut self, argument: &Argument, launch: &Launch) -> Fallible {
        let Argument { ordinal, ref name, passed } = *argument;
        self.argument_count = self.argument_count.max(ordinal.saturating_add(1));
        let slot = Slot::Argument(ordinal);
        // One with no name is recorded under that of its slot.
        self.names.extend(name.clone().filter(|name| *name != slot.to_string()).map(|name| (slot, name)));
        let needs = |what: &str| match name {
            Some(name) => unsuited(format!("`{name}` (argument {ordinal}) needs {what}")),
            None => unsuited(format!("argument {ordinal} needs {what}")),
        };
        let given = launch.resources.get(&slot).ok_or_else(|| needs("data, but nothing is given"))?;
        let (holder, offset, size, is_pointer) = match passed {
            Passed::Local { id, element_size } => {
                let length = given.bytes().len() as u32 / element_size.max(1);
                self.constants.insert(id, length.max(1).to_le_bytes().into());
                return Ok(());
            }
            Passed::Buffer(at) | Passed::Image(at) | Passed::Sampler(at) => {
                self.resources.insert(slot_of(at), given.clone());
                self.copies.push((slot_of(at), slot));
                return Ok(());
            }
            Passed::Bytes { buffer, offset, size, is_address } => {
                (buffer.map_or(Slot::Push, slot_of), offset as usize, size as usize, is_address)
            }
        };

        let value = if is_pointer { &[][..] } else { given.bytes() };
        ensure(!is_pointer || size == size_of::<u64>())?;
        // A vector of three may come without its padding.
        if !is_pointer && !(size - size / 4..=size).contains(&value.len()) {
            return Err(needs(&format!("{size} bytes, but {} are given", value.len())));
        }
        if (offset + size) as u64 > launch.max_memory {
            return Err(out_of_memory(launch.max_memory));
        }
        let holder = self.resources.entry(holder).or_default();
        let bytes = holder.bytes.get_or_insert_default();
        bytes.resize(bytes.len().max((offset + size).next_multiple_of(4)), 0);
        bytes[offset..][..value.len()].copy_from_slice(value);
        if is_pointer {
            holder.links.extend(given.bytes.is_some().then_some(Link { offset, target: slot }));
        } else {
            holder
                .links
                .extend(given.links.iter().map(|link| Link { offset: offset + link.offset, ..*link }));
        }
        Ok(())
    }

    /// Runs `job` on the launch with the loan. What the launch has itself comes first.
    pub fn during<T>(mut self, launch: &mut Launch, job: impl FnOnce(&mut Launch) -> T) -> T {
        self.resources.retain(|slot, _| !launch.resources.contains_key(slot));
        self.constants.retain(|id, _| !launch.constants.contains_key(id));
        let slots: Vec<Slot> = self.resources.keys().copied().collect();
        launch.resources.append(&mut self.resources);
        launch.constants.extend(self.constants.clone());
        let outcome = job(launch);
        for (binding, argument) in self.copies.into_iter().filter(|(binding, _)| slots.contains(binding)) {
            if launch.changed.contains(&binding) {
                launch.write_back(argument, launch.bytes(binding).to_vec());
            }
        }
        launch.resources.retain(|slot, _| !slots.contains(slot));
        launch.changed.retain(|slot| !slots.contains(slot));
        launch.constants.retain(|id, _| !self.constants.contains_key(id));
        outcome
    }
}

/// Whether a launch has arguments, though nothing holds the address of any.
fn has_unreachable_arguments(launch: &Launch) -> bool {
    let mut links = launch.resources.values().flat_map(|resource| &resource.links);
    launch.resources.contains_key(&Slot::Argument(0))
        && !links.any(|link| matches!(link.target, Slot::Argument(_)))
}

/// One instruction of the record.
#[derive(Clone, Copy)]
struct Row<'m> {
    globals: &'m Globals,
    op: Clspv,
    instruction: Instruction<'m>,
}

impl<'m> Row<'m> {
    fn new(globals: &'m Globals, global: Global) -> Option<Self> {
        let instruction = Some(globals.get(global)).filter(|instruction| instruction.op == Op::ExtInst)?;
        let is_recorded = globals.extended_set(instruction.global(0)?) == Some(ExtInstSet::ClspvReflection);
        is_recorded.then_some(Self { globals, op: instruction.literal(1)?, instruction })
    }

    fn global(&self, at: usize) -> Option<Global> {
        const SET_AND_NUMBER: usize = 2;
        self.instruction.global(SET_AND_NUMBER + at)
    }

    /// The function of a `Kernel` instruction.
    fn declared_kernel(&self) -> Option<Global> {
        self.global(0).filter(|_| self.op == Clspv::Kernel)
    }
}

impl Operands for Row<'_> {
    fn word(&self, at: usize) -> Option<u32> {
        self.globals.constant_bits(self.global(at)?)?.try_into().ok()
    }

    fn text(&self, at: usize) -> Option<String> {
        let string = self.globals.get(self.global(at)?);
        (string.op == Op::String).then(|| String::from_utf8_lossy(&string_of(string.operands)).into_owned())
    }

    fn sibling(&self, at: usize) -> Option<Self> {
        Self::new(self.globals, self.global(at)?)
    }
}

fn slot_of(Descriptor { set, binding }: Descriptor) -> Slot {
    Slot::binding(set, binding)
}

/// The bytes of the variable at a binding, if there is one.
fn size_at(module: &Module, Descriptor { set, binding }: Descriptor) -> Fallible<u64> {
    let mut declarations = Declarations::new(module, BTreeMap::new());
    let variable = module.declarations.iter().map(|&global| module.globals.get(global)).find(|one| {
        let place = [Decoration::DescriptorSet, Decoration::Binding]
            .map(|kind| declarations.decoration(one.attached, kind));
        is_variable(one.op) && place == [Some(set), Some(binding)]
    });
    let Some(variable) = variable else { return Ok(0) };
    let ty = declarations.layout(declarations.variable_type(variable)?)?;
    Ok(declarations[ty].extent)
}
