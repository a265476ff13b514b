//! The buffers that a kernel makes itself: private and workgroup memory, and constant tables.

use spiracle_ir::Attr;
use spiracle_kernels::memref::{INITIAL_VALUE, global_type};
use spiracle_kernels::shape_of;
use spiracle_ssa::{Attached, Global, Instruction};

use super::{BufferId, Cell, Path, Space};
use crate::prelude::*;

impl Lowering<'_> {
    /// The sizes of a memref, given those for each `?`.
    pub fn sizes(&self, ty: ir::Type, dynamic: &[Value]) -> Lanes {
        self.emit.mixed_indices(shape_of(self.ir, ty), dynamic)
    }

    /// How many numbers a buffer needs for a memref of this type and shape, if that is static.
    pub(super) fn extent(&self, ty: ir::Type, shape: &[i64]) -> Checked<Option<u64>> {
        let mut layout = self.layout(ty)?;
        if self.ir.as_memref(ty).is_none_or(|memref| memref.layout.is_none()) {
            layout = ir::Strided::contiguous(shape);
        }
        let natural = |number: i64| u64::try_from(number).ok();
        let last =
            shape.iter().zip(&layout.strides).try_fold(natural(layout.offset), |last, (&size, &stride)| {
                Some(last?.checked_add(natural(size)?.saturating_sub(1).checked_mul(natural(stride)?)?))
            });
        let stride = self.element(ty)?.stride() as u64;
        Ok(last.flatten().and_then(|last| last.checked_add(1)?.checked_mul(stride)))
    }

    /// The length of an array of cells.
    pub(super) fn length(&self, cell: Cell, number: Number, count: u64) -> Checked<u32> {
        let length = u32::try_from(cell.needed_for(number, count));
        length.or_else(|_| self.refuse("has a memref with more elements than 32 bits can count"))
    }

    /// A view of new memory, with room for the most that its sizes can be.
    pub fn allocate(&mut self, ty: ir::Type, space: Space, dynamic: &[Value]) -> Checked<Lanes> {
        let sizes = self.sizes(ty, dynamic);
        let class = if space == Space::Workgroup { StorageClass::Workgroup } else { StorageClass::Function };
        let shape: Vec<i64> =
            sizes.iter().map(|&size| self.emit.upper_bound(size).unwrap_or(DYNAMIC)).collect();
        let buffer = self.new_array(ty, &shape, class, None)?;
        self.whole_view(buffer, ty, sizes, "an allocation")
    }

    /// Workgroup memory for `length` numbers, which is the lowering's own. The host may specialize that word.
    pub fn scratch(&mut self, number: Number, length: Global) -> Value {
        let emit = self.emit;
        let cell = Cell::Register(number);
        let operands = [self.cell_type(cell).into(), length.into()];
        let array = emit.globals(|globals| globals.intern_type(Opcode::TypeArray, &operands));
        let variable = self.variable(StorageClass::Workgroup, array, None);
        let buffer = self.buffers.add(variable, StorageClass::Workgroup, Path::Array, cell);
        self.buffers.get_mut(buffer).allocated_cells = emit.known(length.into()).unwrap_or(1) as u32;
        emit.word(buffer.0)
    }

    fn new_array(
        &mut self,
        ty: ir::Type,
        shape: &[i64],
        class: StorageClass,
        contents: Option<Attr>,
    ) -> Checked<BufferId> {
        let Some(count) = self.extent(ty, shape)? else {
            return self
                .refuse("allocates memory of a size with no constant bound; give it one with `affine.min`");
        };
        // One number that fills the memory does so in any layout.
        if let Some(contents) = contents
            && self.layout(ty)? != ir::Strided::contiguous(shape)
            && self.constant_bits(contents)?.len() > 1
        {
            return self.refuse("names a global that has both a value and a layout, which cannot be lowered");
        }
        let number = self.element(ty)?.number;
        let cell = self.cell(number, class, self.context.survey.usage(self.ir, ty));
        let length = self.length(cell, number, count)?;
        let initial =
            contents.map(|contents| self.initial_cells(contents, cell, number, count)).transpose()?;
        let cell_type = self.cell_type(cell);
        let array = self.emit.globals(|globals| globals.array_type(cell_type, Some(length), None));
        let variable = self.variable(class, array, initial.as_deref());
        let buffer = self.buffers.add(variable, class, Path::Array, cell);
        self.buffers.get_mut(buffer).allocated_cells = length;
        Ok(buffer)
    }

    /// Here cells are registers, or else words of bytes that are viewed as other types.
    fn initial_cells(&mut self, contents: Attr, cell: Cell, number: Number, count: u64) -> Checked<Lanes> {
        self.spend(count as usize)?;
        let elements: Vec<u64> =
            self.constant_bits(contents)?.into_iter().cycle().take(count as usize).collect();
        let word =
            |bytes: &[u64]| self.emit.word(bytes.iter().rfold(0, |word, &byte| word << 8 | byte as u32));
        Ok(match cell {
            Cell::Register(Number::BOOL) => elements.chunks(1).map(word).collect(),
            Cell::Register(_) => elements.iter().map(|&bits| self.emit.constant(number, bits)).collect(),
            _ => elements.chunks(4).map(word).collect(),
        })
    }

    fn variable(&self, class: StorageClass, array: Type, initial: Option<&[Value]>) -> Value {
        self.emit.build(|builder| {
            if class == StorageClass::Function {
                return builder.variable(array).into();
            }
            let attached = Attached { origin: builder.attached.origin, ..Attached::default() };
            let mut operands = vec![Operand::literal(class)];
            if let Some(cells) = initial.filter(|cells| !cells.is_empty()) {
                let cells: Vec<Operand> = cells.iter().map(|&cell| cell.into()).collect();
                let constant = Instruction {
                    op: Opcode::ConstantComposite,
                    ty: Some(array),
                    operands: &cells,
                    attached,
                };
                operands.push(builder.globals.intern(constant).into());
            }
            let ty = Some(builder.globals.pointer_type(class, array));
            builder
                .globals
                .add(Instruction { op: Opcode::Variable, ty, operands: &operands, attached })
                .into()
        })
    }

    /// A table that each invocation may read.
    fn table(&mut self, ty: ir::Type, contents: Attr) -> Checked<BufferId> {
        let class =
            if self.emit.target.is_opencl { StorageClass::UniformConstant } else { StorageClass::Private };
        let buffer = self.new_array(ty, shape_of(self.ir, ty), class, Some(contents))?;
        self.buffers.get_mut(buffer).is_constant = true;
        Ok(buffer)
    }

    pub fn constant_tensor(&mut self, ty: ir::Type, contents: Attr) -> Checked<Lanes> {
        let buffer = self.table(ty, contents)?;
        self.whole_view(buffer, ty, self.sizes(ty, &[]), "a tensor")
    }

    /// The view that a `memref.get_global` gives.
    pub fn global(&mut self, user: Op) -> Checked<Lanes> {
        let ir = self.ir;
        let global = self.context.symbols.referenced(ir, user, "name").unwrap_or(user);
        let ty = global_type(ir, global).unwrap_or(ir.result_type(user));
        let buffer = match self.buffers.globals.get(&global) {
            Some(&buffer) => buffer,
            None => {
                self.new_global(ty, ir.attr(global, INITIAL_VALUE).filter(|&value| value != Attr::UNIT))?
            }
        };
        self.buffers.globals.insert(global, buffer);
        self.whole_view(buffer, ty, self.sizes(ty, &[]), "a global")
    }

    fn new_global(&mut self, ty: ir::Type, contents: Option<Attr>) -> Checked<BufferId> {
        let space = self.space(self.ir.as_memref(ty).and_then(|memref| memref.space))?;
        let shape = shape_of(self.ir, ty);
        match (space, contents) {
            (Space::Workgroup, None) => self.new_array(ty, shape, StorageClass::Workgroup, None),
            (Space::Private, None) => self.new_array(ty, shape, StorageClass::Function, None),
            (Space::Private, Some(_)) if !self.emit.target.is_opencl => {
                self.new_array(ty, shape, StorageClass::Private, contents)
            }
            (_, Some(contents)) => self.table(ty, contents),
            (Space::Global, None) => {
                self.refuse("names a global with no value; pass that memory as an argument")
            }
        }
    }
}
