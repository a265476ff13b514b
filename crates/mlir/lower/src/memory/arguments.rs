//! The buffers and values that the host passes.

use spiracle_dialect::attributes::InterfaceVariable;
use spiracle_grammar::{Decoration, Scope};
use spiracle_kernels::shape_of;
use spiracle_ssa::{Attached, Instruction};

use super::views::Element;
use super::{BufferId, Cell, Path, Space};
use crate::prelude::*;
use crate::survey::Usage;

impl Lowering<'_> {
    pub fn memref_argument(
        &mut self,
        position: usize,
        ty: ir::Type,
        binding: InterfaceVariable,
    ) -> Checked<Lanes> {
        let (ir, emit) = (self.ir, self.emit);
        let class = match self.space(ir.as_memref(ty).and_then(|memref| memref.space))? {
            Space::Global => emit.target.buffer_class(),
            Space::Workgroup if emit.target.is_opencl => StorageClass::Workgroup,
            space => return self.allocate(ty, space, &[]),
        };
        let shape = shape_of(ir, ty);
        let element = self.element(ty)?;
        let cell = self.cell(element.number, class, self.context.survey.usage(ir, ty));
        let buffer = if emit.target.is_opencl {
            let cell_type = self.cell_type(cell);
            let pointer = emit.globals(|globals| globals.pointer_type(class, cell_type));
            self.buffers.add(emit.build(|builder| builder.parameter(pointer)), class, Path::Pointer, cell)
        } else {
            let length =
                self.extent(ty, shape)?.map(|count| self.length(cell, element.number, count)).transpose()?;
            self.bind(position, binding, class, cell, Path::Block, length)
        };
        let subject = format!("argument #{position}");
        let dynamic: Lanes = match self.size_from_length(buffer, ty, element)? {
            Some(size) => vec![size],
            None => shape
                .iter()
                .filter(|&&extent| extent == DYNAMIC)
                .map(|_| self.unknown("size", &subject))
                .collect(),
        };
        self.whole_view(buffer, ty, self.sizes(ty, &dynamic), &subject)
    }

    /// The one dynamic size of a memref: the greatest for which it fits its buffer.
    fn size_from_length(&self, buffer: BufferId, ty: ir::Type, element: Element) -> Checked<Option<Value>> {
        let emit = self.emit;
        let buffer = self.buffers.get(buffer);
        let mut shape = shape_of(self.ir, ty).to_vec();
        let Some(dim) = shape.iter().position(|&extent| extent == DYNAMIC) else { return Ok(None) };
        let mut extent_at = |size| {
            shape[dim] = size;
            self.extent(ty, &shape)
        };
        let (Some(first), Some(second), Path::Block) = (extent_at(1)?, extent_at(2)?, buffer.path) else {
            return Ok(None);
        };
        let step = (second - first).max(element.stride() as u64);
        let cells = emit.instruction(
            Opcode::ArrayLength,
            emit.word_type,
            &[buffer.pointer.into(), Operand::Literal(0)],
        );
        let per_cell = buffer.cell.width() / element.number.stored_width();
        let numbers = emit.mul(emit.to_index(cells, 32, false), emit.index(per_cell.into()));
        let beyond_first = emit.add(numbers, emit.index(step.wrapping_sub(first) as i64));
        Ok(Some(emit.whole(IntOp::DivU, beyond_first, emit.index(step as i64))))
    }

    /// Declares the variable of an argument. It is written even if the kernel does not use it.
    fn bind(
        &mut self,
        position: usize,
        binding: InterfaceVariable,
        class: StorageClass,
        cell: Cell,
        path: Path,
        length: Option<u32>,
    ) -> BufferId {
        let cell_type = self.cell_type(cell);
        // Without the `StorageBuffer` class, a storage buffer is a uniform one whose block is marked.
        let is_old_style = class == StorageClass::Uniform && binding.storage != Some(class);
        let origin = self.emit.place.get().origin;
        let variable = self.emit.module(|module| {
            let globals = &mut module.globals;
            let array = globals.array_type(cell_type, length, Some(cell.width() / 8));
            let member = if path == Path::LoneCell { cell_type } else { array };
            let mut block = globals.laid_out_struct_type(&[(member, 0)], !is_old_style);
            if is_old_style {
                let offsets = globals.get(block).attached.decorations;
                let decorations = globals.with_decoration(offsets, Decoration::BufferBlock, &[]);
                block = globals.decorated_type(Opcode::TypeStruct, &[member.into()], decorations);
            }
            let place = [
                (Decoration::DescriptorSet, &[binding.descriptor_set][..]),
                (Decoration::Binding, &[binding.binding]),
            ];
            let decorations =
                globals.decorations(if class == StorageClass::PushConstant { &[] } else { &place });
            let names = globals.names_of(&format!("arg{position}"));
            let variable = globals.variable(
                class,
                block,
                Attached { decorations, names, origin, ..Attached::default() },
            );
            module.declarations.push(variable);
            variable
        });
        self.buffers.add(variable.into(), class, path, cell)
    }

    /// A scalar, a vector or a complex number, which Vulkan passes as a buffer that holds it.
    pub fn value_in_buffer(
        &mut self,
        position: usize,
        ty: ir::Type,
        binding: InterfaceVariable,
    ) -> Checked<Lanes> {
        let element = self.as_element(ty)?;
        let class = match binding.storage {
            None | Some(StorageClass::StorageBuffer) => self.emit.target.buffer_class(),
            Some(StorageClass::PushConstant) if self.buffers.has_push_constants() => {
                return self.refuse(format_args!(
                    "has argument #{position} as a second block of push constants, but Vulkan has only one"
                ));
            }
            Some(class @ (StorageClass::Uniform | StorageClass::PushConstant)) => class,
            Some(class) => {
                return self.refuse(format_args!(
                    "has argument #{position} in {class}, where a host cannot pass it"
                ));
            }
        };
        let cell = self.cell(element.number, class, Usage::Plain);
        let length = self.length(cell, element.number, element.stride() as u64)?;
        let path = if length == 1 { Path::LoneCell } else { Path::Block };
        let buffer = self.bind(position, binding, class, cell, path, Some(length));
        self.load_element(self.emit.word(buffer.0), element, self.emit.index(0))
    }

    /// A scalar or a vector, which OpenCL passes by value.
    pub fn value_parameter(&mut self, ty: ir::Type) -> Checked<Lanes> {
        let emit = self.emit;
        let Element { number, lanes, .. } = self.as_element(ty)?;
        if ![1, 2, 3, 4, 8, 16].contains(&lanes) {
            return self.refuse(format_args!("takes a '{}', which OpenCL cannot pass", self.ir.show(ty)));
        }
        let cell = match number {
            Number::Float(kind) if emit.is_native(kind) => Cell::Float(kind.width()),
            _ => Cell::Bits(number.stored_width().max(8)),
        };
        let scalar = self.cell_type(cell);
        let parts = emit.build(|builder| {
            let ty = builder.globals.vector_type(scalar, lanes as u32);
            let parameter = builder.parameter(ty);
            builder.split(parameter)
        });
        Ok(parts.into_iter().map(|part| self.of_cell(cell, number, part)).collect())
    }

    /// What depends on all of a kernel's accesses to a buffer.
    pub fn settle_buffers(&mut self) {
        let emit = self.emit;
        for buffer in self.buffers.all.iter().filter(|buffer| buffer.is_written) {
            // Packed elements are stored with atomics, which a plain load of their word would race with.
            let order = [emit.word(self.scope_of(buffer.class)), emit.word(0u32)].map(Operand::from);
            for &load in &buffer.packed_loads {
                emit.build(|builder| {
                    let plain = builder.function.get(load);
                    let operands = &[plain.operands[0], order[0], order[1]];
                    let Instruction { ty, attached, .. } = plain;
                    builder
                        .function
                        .set(load, Instruction { op: Opcode::AtomicLoad, ty, operands, attached });
                });
            }
            // A barrier shows one invocation's stores to another only in a coherent buffer.
            if let (Value::Global(variable), Path::Block) = (buffer.pointer, buffer.path)
                && buffer.is_read
                && self.buffers.has_barriers
                && !emit.target.has_vulkan_memory_model
            {
                emit.module(|module| {
                    let decorations = module.globals.get(variable).attached.decorations;
                    module.attached_mut(variable).decorations =
                        module.globals.with_decoration(decorations, Decoration::Coherent, &[]);
                });
            }
        }
    }

    /// Who shares a storage class.
    pub(super) fn scope_of(&self, class: StorageClass) -> Scope {
        match class {
            StorageClass::Workgroup => Scope::Workgroup,
            _ if self.emit.target.has_vulkan_memory_model => Scope::QueueFamily,
            _ => Scope::Device,
        }
    }
}
