//! Gives each resource and variable its region or its registers, and its first value.

use cranelift_entity::EntityRef;
use spiracle_grammar::{BuiltIn, Decoration, LinkageType, Op, StorageClass};
use spiracle_ssa::{Global, Inst, Instruction, Value};
use spiracle_support::HashMap;

use super::{Bound, Decoder, Target};
use crate::built_ins::formula;
use crate::declarations::{Flavour, Sequence, Ty};
use crate::memory::{Address, Region, RegionId, Regions, Space};
use crate::program::{ByteCopy, Site, Step, Storage};
use crate::{
    Expected, Fallible, Interface, Launch, OrInvalid, Slot, Usage, ensure, out_of_memory, unsuited,
    unsupported,
};

/// A larger variable lives in memory, where it is cheaper to start and to index.
const MOST_PROMOTED: u64 = 64;

fn initializer(variable: Instruction<'_>) -> Option<Value> {
    variable.value(if variable.op == Op::Variable { 1 } else { 2 })
}

/// The regions of the launch's resources. Those of an array of descriptors follow each other.
pub fn resource_regions(interface: &Interface<'_>, launch: &Launch) -> (Regions, HashMap<Slot, RegionId>) {
    let given: Vec<_> = interface.used(launch).filter(|(_, resource, _)| resource.bytes.is_some()).collect();
    let ids: HashMap<_, _> =
        given.iter().enumerate().map(|(at, &(slot, ..))| (slot, RegionId::new(at))).collect();
    let mut regions = Regions::default();
    for (slot, resource, user) in given {
        let name = user.map_or_else(|| format!("buffer {slot}"), |user| user.title(slot));
        let is_local = user.is_some_and(|user| user.usage == Usage::LocalMemory);
        let space = if is_local { Space::Workgroup } else { Space::Constant };
        let mut region = Region::new(name, Site::default(), space, resource.bytes().len() as u64);
        region.bytes = resource.linked(|target| Address::of(ids[&target]).0);
        region.slot = Some(slot);
        region.image = resource.image;
        regions.add(region);
    }
    (regions, ids)
}

impl Decoder<'_, '_> {
    /// Binds the variables that the launch provides for, and returns the entry point's arguments.
    pub(super) fn resources(
        &mut self,
        expected: &[Expected],
        launch: &Launch,
        regions: &HashMap<Slot, RegionId>,
    ) -> Fallible<Vec<Bound>> {
        let links = launch.resources.values().flat_map(|resource| &resource.links);
        self.writable.extend(links.map(|link| (regions[&link.target], regions[&link.target])));
        let mut arguments = Vec::new();
        for expected in expected {
            let definition = match expected.value {
                Value::Global(variable) => self.globals.get(variable),
                Value::Local(parameter) => self.function.get(parameter),
            };
            let bound = self.at(definition, |this| this.resource(expected, definition, launch, regions))?;
            match expected.value {
                Value::Global(variable) => _ = self.bound_globals.insert(variable, bound),
                Value::Local(_) => arguments.push(bound),
            }
        }
        Ok(arguments)
    }

    fn resource(
        &mut self,
        expected: &Expected,
        definition: Instruction<'_>,
        launch: &Launch,
        regions: &HashMap<Slot, RegionId>,
    ) -> Fallible<Bound> {
        let ty = self.result_type(definition)?;
        let is_pointer = self.globals.storage_class(self.declarations[ty].declared).is_some();
        let first = expected.slots[0];
        let mut root = regions.get(&first).copied();
        let mut pointee = None;
        let address_of = |slot| regions.get(slot).map_or(0, |&region| Address::of(region).0);
        let mut components = vec![address_of(&first)];
        match expected.usage {
            Usage::Image(_) | Usage::Sampler | Usage::SampledImage(_) => {
                let handles = expected.slots.iter().flat_map(|slot| {
                    let image = (expected.usage != Usage::Sampler).then(|| address_of(slot));
                    let sampler = launch.resources[slot].sampler.map(|sampler| sampler.handle());
                    [image, sampler.filter(|_| !matches!(expected.usage, Usage::Image(_)))]
                });
                components = handles.flatten().collect();
                if is_pointer {
                    let table = self.handle_table(expected, &components);
                    (root, components) = (Some(table), vec![Address::of(table).0]);
                }
            }
            Usage::Value if !is_pointer => {
                let leaves = self.declarations.leaves(ty)?;
                // If the value is an address, it is not that of its own bytes, so it has no root.
                let bytes = &self.regions.all[root.take().or_invalid()?].bytes;
                components = leaves.iter().map(|leaf| leaf.read(bytes)).collect();
            }
            Usage::StorageBuffer | Usage::UniformBuffer => {
                let declared = self.declarations.variable_type(definition)?;
                if declared != self.declarations[expected.contents].declared {
                    let (element, length) = (expected.contents, Some(expected.slots.len() as u64));
                    let array =
                        Sequence { flavour: Flavour::Array, element, length, stride: Address::REGION_STRIDE };
                    pointee = Some(self.declarations.sequence(declared, array));
                }
            }
            Usage::LocalMemory => self.regions.all[root.or_invalid()?].site = self.site,
            _ => {}
        }
        if let (Some(root), Usage::StorageBuffer | Usage::Image(_) | Usage::Pointer { is_constant: false }) =
            (root, expected.usage)
        {
            self.writable.extend(expected.slots.iter().map(|slot| (root, regions[slot])));
        }
        if let Value::Global(variable) = expected.value {
            self.declarations.addresses.insert(variable, Address(components[0]));
        }
        let span = self.constant(components.into())?;
        Ok(Bound { target: Target { pointee, root, ..Target::default() }, ..self.alias(span, definition)? })
    }

    /// The memory that a shader loads its images and samplers from.
    fn handle_table(&mut self, expected: &Expected, handles: &[u64]) -> RegionId {
        let name = expected.title(expected.slots[0]);
        let mut table = Region::new(name, self.site, Space::Constant, size_of_val(handles) as u64);
        table.bytes = handles.iter().flat_map(|handle| handle.to_le_bytes()).collect();
        self.regions.add(table)
    }

    /// Binds the other variables outside functions.
    pub(super) fn place_variables(&mut self, variables: &[Global]) -> Fallible {
        // Blocks in workgroup memory all start at one address.
        let mut blocks = Vec::new();
        for &variable in variables {
            if self.bound_globals.contains_key(&variable) {
                continue;
            }
            let definition = self.globals.get(variable);
            let declared = self.declarations.variable_type(definition)?;
            if definition.literal(0) == Some(StorageClass::Workgroup)
                && self.declarations.has_decoration(self.globals.get(declared).attached, Decoration::Block)
            {
                let ty = self.declarations.layout(declared)?;
                blocks.push((self.declarations[ty].size, variable));
                continue;
            }
            let bound = self.at(definition, |this| this.variable(definition, variable.into()))?;
            self.bind_variable(variable, bound);
        }
        let Some(&(_, largest)) = blocks.iter().max() else { return Ok(()) };
        let definition = self.globals.get(largest);
        let shared = self.at(definition, |this| this.variable(definition, largest.into()))?;
        self.regions.all[shared.target.root.or_invalid()?].ty = None;
        for (_, variable) in blocks {
            let ty = self.declarations.type_of(variable)?;
            let target = Target { pointee: None, ..shared.target };
            self.bind_variable(variable, Bound { span: shared.span, ty, target });
        }
        Ok(())
    }

    fn bind_variable(&mut self, variable: Global, bound: Bound) {
        self.declarations.addresses.extend(bound.target.root.map(|region| (variable, Address::of(region))));
        self.bound_globals.insert(variable, bound);
    }

    fn variable(&mut self, definition: Instruction<'_>, variable: Value) -> Fallible<Bound> {
        let class: StorageClass = definition.literal(0).or_invalid()?;
        let ty = self.result_type(definition)?;
        let pointee = self.declarations.layout(self.declarations.variable_type(definition)?)?;
        let space = match class {
            _ if self.declarations.has_decoration(definition.attached, Decoration::BuiltIn) => Space::Private,
            StorageClass::Function | StorageClass::Private => Space::Private,
            StorageClass::Workgroup => Space::Workgroup,
            StorageClass::CrossWorkgroup | StorageClass::UniformConstant => Space::Constant,
            _ => return Err(unsupported(format_args!("a variable in {class} storage"))),
        };
        let components = self.declarations[pointee].components;
        let is_typed = definition.op == Op::Variable;
        let is_addressed = self.escapes.is_addressed(self.function, variable);
        if space == Space::Private && is_typed && !is_addressed && components <= MOST_PROMOTED {
            let target = Target { pointee: Some(pointee), is_promoted: true, ..Target::default() };
            return Ok(Bound { span: self.registers(components)?, ty, target });
        }
        let bound = self.in_memory(definition, space, pointee)?;
        if class == StorageClass::CrossWorkgroup {
            self.writable.extend(bound.target.root.map(|region| (region, region)));
        }
        Ok(bound)
    }

    /// A pointer to a new region, as the result of `definition`.
    fn in_memory(&mut self, definition: Instruction<'_>, space: Space, pointee: Ty) -> Fallible<Bound> {
        let name = self.declarations.name(definition.attached);
        let name = name.map_or("a variable with no name".into(), |name| format!("`{name}`"));
        let size = self.declarations[pointee].size;
        let mut region = Region::new(name, self.site, space, size);
        region.ty = Some(pointee);
        let region = self.regions.add(region);
        self.memory_left =
            self.memory_left.checked_sub(size).ok_or_else(|| out_of_memory(self.max_memory))?;
        let address = self.number(Address::of(region).0)?;
        let target = Target { root: Some(region), ..Target::default() };
        Ok(Bound { target, ..self.alias(address.span, definition)? })
    }

    pub(super) fn local_variable(&mut self, inst: Inst) -> Fallible<Bound> {
        let definition = self.function.get(inst);
        let bound = self.variable(definition, inst.into())?;
        self.start_private(definition, bound)?;
        Ok(bound)
    }

    /// The copy that a function gets of what is passed by value through a pointer.
    pub(super) fn private_copy(&mut self, parameter: Instruction<'_>, passed: Bound) -> Fallible<Bound> {
        let pointee = self.pointee(passed)?;
        let copy = self.in_memory(parameter, Space::Private, pointee)?;
        self.declare(copy, true);
        let size = self.number(self.declarations[pointee].extent)?.span.first;
        self.emit(Step::Copy(ByteCopy {
            target: copy.span.first,
            source: passed.span.first,
            size,
            items: None,
        }));
        Ok(copy)
    }

    /// Emits what each invocation does before the entry point's function, and fills the other variables.
    pub(super) fn initialize_variables(&mut self, variables: &[Global]) -> Fallible {
        for &variable in variables {
            let definition = self.globals.get(variable);
            let bound = self.bound_globals[&variable];
            let Some(id) = bound.target.root.filter(|&id| self.regions.all[id].space != Space::Private)
            else {
                self.at(definition, |this| this.start_private(definition, bound))?;
                continue;
            };
            let region = &self.regions.all[id];
            let is_from_launch = region.ty.is_none();
            if region.space == Space::Workgroup {
                self.zeroed.extend(initializer(definition).map(|_| id));
            } else if !is_from_launch {
                self.at(definition, |this| this.fill(id, definition))?;
            }
        }
        Ok(())
    }

    fn fill(&mut self, region: RegionId, definition: Instruction<'_>) -> Fallible {
        let Region { size, ref name, .. } = self.regions.all[region];
        let bytes = match initializer(definition) {
            Some(Value::Global(constant)) => {
                self.declarations.bytes_of(constant, |address| self.regions.narrow(address))?
            }
            _ if definition.literal(0) == Some(StorageClass::CrossWorkgroup)
                && !self.is_imported(definition) =>
            {
                vec![0; size as usize]
            }
            _ => return Err(unsupported(format_args!("{name}, which the module does not define"))),
        };
        ensure(bytes.len() as u64 == size)?;
        self.regions.all[region].bytes = bytes;
        Ok(())
    }

    fn is_imported(&self, definition: Instruction<'_>) -> bool {
        self.globals.linkage(definition) == Some(LinkageType::Import)
    }

    fn start_private(&mut self, definition: Instruction<'_>, variable: Bound) -> Fallible {
        if let Some(built_in) =
            self.declarations.decoration::<BuiltIn>(definition.attached, Decoration::BuiltIn)
        {
            let formula = formula(built_in, self.is_kernel);
            let formula = formula.ok_or_else(|| unsupported(format_args!("the built-in {built_in}")))?;
            let ty = self.declarations.layout(self.declarations.variable_type(definition)?)?;
            let value = self.fresh(ty)?;
            self.emit(Step::BuiltIn(formula, self.typed(value)));
            return self.store(variable, value, 1);
        }
        let initializer = initializer(definition);
        self.declare(variable, initializer.is_some());
        let is_null =
            |value| matches!(value, Value::Global(null) if self.globals.get(null).op == Op::ConstantNull);
        if let Some(initializer) = initializer.filter(|&value| !is_null(value)) {
            let value = self.value(initializer.into())?;
            self.store(variable, value, 1)?;
        }
        Ok(())
    }

    fn declare(&mut self, variable: Bound, is_initialized: bool) {
        let storage = variable.target.root.map_or(Storage::Registers(variable.span), Storage::Memory);
        self.emit(Step::Declare { storage, is_undefined: self.checks && !is_initialized });
    }

    /// Decides which regions can be written, once all steps are known.
    pub(super) fn settle_regions(&mut self) -> Fallible {
        for &(root, region) in &self.writable {
            if self.written.contains(&None) || self.written.contains(&Some(root)) {
                self.regions.make_writable(region);
            }
        }
        if self.declarations.has_narrow_pointers && self.regions.narrow_end > u32::MAX.into() {
            return Err(unsuited("the buffers and variables do not fit 32-bit addresses"));
        }
        Ok(())
    }
}
