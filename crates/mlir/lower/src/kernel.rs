//! Entry points: their arguments, the size of their workgroups, and their execution modes.

use spiracle_dialect::attributes::{InterfaceVariable, Record, RecordKind};
use spiracle_dialect::key;
use spiracle_grammar::{ExecutionMode, ExecutionModel};
use spiracle_kernels::gpu::{BLOCK_SIZE, workgroup_attributions};
use spiracle_ssa::{Attached, EntryPoint, Global, Instruction};

use crate::lowering::Context;
use crate::memory::Space;
use crate::module::Leftovers;
use crate::prelude::*;

#[derive(Clone, Copy)]
pub enum BlockSize {
    Fixed([u32; 3]),
    /// By the specialization constants 0, 1 and 2.
    Specialized([Global; 3]),
    /// OpenCL's host says it at each launch.
    Queried,
}

pub fn lower(
    ir: &Ir,
    emit: &Emitter,
    context: Context<'_>,
    kernel: Op,
    leftovers: &mut Leftovers,
) -> Checked {
    let mut lowering = Lowering::new(ir, emit, context, kernel, leftovers);
    lowering.enter(kernel);
    lowering.block_size = lowering.block_size()?;
    let arguments = lowering.arguments()?;
    lowering.region(ir.regions(kernel)[0], &arguments)?;
    emit.effect(Opcode::Return, &[]);
    lowering.check_resources()?;
    lowering.settle_buffers();
    lowering.add_entry_point()
}

impl Lowering<'_> {
    fn entry_point_abi(&self, field: &str) -> Option<ir::Attr> {
        Record::of(self.ir, self.ir.attr(self.op, key::ENTRY_POINT_ABI)?, RecordKind::EntryPointAbi)?
            .field(field)
    }

    fn block_size(&mut self) -> Checked<BlockSize> {
        let declared = self.entry_point_abi("workgroup_size").or(self.ir.attr(self.op, BLOCK_SIZE));
        let given =
            declared.and_then(|size| self.ir.as_integers(size)).or(self.launch.block_size.map(Vec::from));
        let Some(given) = given else {
            return Ok(if self.emit.target.is_opencl { BlockSize::Queried } else { self.specialized_size() });
        };
        let extent = |dim: usize| {
            u32::try_from(given.get(dim).copied().unwrap_or(1)).ok().filter(|&extent| extent > 0)
        };
        match (extent(0), extent(1), extent(2)) {
            (Some(x), Some(y), Some(z)) if given.len() <= 3 => Ok(BlockSize::Fixed([x, y, z])),
            _ => {
                self.refuse(format_args!("has the block size {given:?}, which is not three positive numbers"))
            }
        }
    }

    fn specialized_size(&mut self) -> BlockSize {
        let emit = self.emit;
        let declare = || emit.module(spiracle_vulkan::specialized_workgroup_size);
        BlockSize::Specialized(*self.leftovers.specialized_size.get_or_insert_with(declare))
    }

    /// The lanes of the kernel's arguments and attributions.
    fn arguments(&mut self) -> Checked<Lanes> {
        let (ir, kernel) = (self.ir, self.op);
        let (Some(body), Some((inputs, []))) = (ir.body(kernel), ir.signature(kernel)) else {
            return self.refuse("is a kernel, and so needs a body and no results");
        };
        let mut lanes = Vec::new();
        let bindings = self.bindings(inputs.len())?;
        for (position, &argument) in ir.arguments(body).iter().enumerate() {
            let ty = ir.type_of(argument);
            lanes.extend(match position.checked_sub(inputs.len()) {
                None => self.argument(position, ty, bindings[position])?,
                Some(at) if at < workgroup_attributions(ir, kernel) => {
                    self.allocate(ty, Space::Workgroup, &[])?
                }
                Some(_) => self.allocate(ty, Space::Private, &[])?,
            });
        }
        Ok(lanes)
    }

    /// Where each argument is bound: as its `spirv.interface_var_abi` says, or else at its position in set 0.
    fn bindings(&self, count: usize) -> Checked<Vec<InterfaceVariable>> {
        let ir = self.ir;
        let attributes = ir.array_of(self.op, key::ARGUMENT_ATTRIBUTES);
        let given = |position: usize| -> Option<InterfaceVariable> {
            ir.dialect_attr(ir.entry(*attributes.get(position)?, key::INTERFACE_VARIABLE_ABI)?).copied()
        };
        let taken: HashSet<(u32, u32)> = (0..count)
            .filter_map(given)
            .filter(|given| !self.emit.target.is_opencl && given.storage != Some(StorageClass::PushConstant))
            .map(|given| (given.descriptor_set, given.binding))
            .collect();
        let is_displaced =
            |&position: &usize| given(position).is_none() && taken.contains(&(0, position as u32));
        if let Some(position) = (0..count).find(is_displaced) {
            return self.refuse(format_args!(
                "gives binding {position} of set 0 to another argument, so argument #{position} needs a `{}`",
                key::INTERFACE_VARIABLE_ABI
            ));
        }
        let by_position =
            |position| InterfaceVariable { descriptor_set: 0, binding: position as u32, storage: None };
        Ok((0..count).map(|position| given(position).unwrap_or(by_position(position))).collect())
    }

    fn argument(&mut self, position: usize, ty: ir::Type, binding: InterfaceVariable) -> Checked<Lanes> {
        match self.ir.as_memref(ty) {
            Some(_) => self.memref_argument(position, ty, binding),
            None if self.emit.target.is_opencl => self.value_parameter(ty),
            None => self.value_in_buffer(position, ty, binding),
        }
    }

    fn add_entry_point(&mut self) -> Checked {
        let (ir, emit, kernel) = (self.ir, self.emit, self.op);
        let name = ir.symbol_name(kernel).map_or("", |name| ir.text(name));
        self.spend(emit.instruction_count())?;
        let mut function = emit.take_function();
        let place = self.place_of(ir.location(kernel));
        let parameters: Vec<Type> =
            function.parameters.iter().filter_map(|&one| function.get(one).ty).collect();
        function.head = emit.globals(|globals| {
            let void = globals.void_type();
            let names = globals.names_of(name);
            globals.function_head(void, &parameters, Attached { names, ..place })
        });
        let modes = self.execution_modes()?;
        let model = if emit.target.is_opencl { ExecutionModel::Kernel } else { ExecutionModel::GLCompute };
        emit.module(|module| {
            for (op, operands) in modes {
                let operands = [vec![function.head.into()], operands].concat();
                let attached = Attached { origin: place.origin, ..Attached::default() };
                module.modes.push(module.globals.add(Instruction {
                    op,
                    ty: None,
                    operands: &operands,
                    attached,
                }));
            }
            module.entry_points.push(EntryPoint {
                model,
                function: function.head,
                name: name.into(),
                interface: Vec::new(),
                origin: place.origin,
            });
            module.functions.push(function);
        });
        Ok(())
    }

    fn execution_modes(&self) -> Checked<Vec<(Opcode, Vec<Operand>)>> {
        let target = &self.emit.target;
        let plain = |mode: ExecutionMode, words: &[u32]| {
            (Opcode::ExecutionMode, [mode.0].iter().chain(words).copied().map(Operand::Literal).collect())
        };
        let mut modes = Vec::new();
        match self.block_size {
            BlockSize::Fixed(size) => modes.push(plain(ExecutionMode::LocalSize, &size)),
            BlockSize::Specialized(size) if target.has_local_size_ids() => {
                let operands =
                    [Operand::literal(ExecutionMode::LocalSizeId)].into_iter().chain(size.map(Operand::from));
                modes.push((Opcode::ExecutionModeId, operands.collect()));
            }
            BlockSize::Specialized(size) => self.size_every_workgroup(size)?,
            BlockSize::Queried => {}
        }
        if self.emit.forbids_contraction.take() && target.is_opencl {
            modes.push(plain(ExecutionMode::ContractionOff, &[]));
        }
        let subgroup_size = self.entry_point_abi("subgroup_size").and_then(|size| self.ir.int_value(size));
        if let Some(size) =
            subgroup_size.filter(|_| target.is_opencl && target.offers(Capability::SubgroupDispatch))
        {
            modes.push(plain(ExecutionMode::SubgroupSize, &[size as u32]));
        }
        Ok(modes)
    }

    /// Before Vulkan 1.3 only the `WorkgroupSize` constant can be specialized, and it counts for all entry points.
    fn size_every_workgroup(&self, size: [Global; 3]) -> Checked {
        if self.context.kernel_count > 1 {
            return self.refuse(format_args!(
                "has no `{BLOCK_SIZE}`, and before Vulkan 1.3 such a kernel must be compiled alone; use `--kernel`"
            ));
        }
        self.emit.module(|module| spiracle_vulkan::size_every_workgroup(module, size));
        Ok(())
    }
}
