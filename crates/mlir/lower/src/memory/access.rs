//! Loads and stores of single numbers, in whatever cells their buffer has.

use spiracle_grammar::MemoryAccess;

use super::atomics::Order;
use super::views::Element;
use super::{BufferId, Cell, Path};
use crate::prelude::*;

/// Where a narrow number is in its word.
#[derive(Clone, Copy)]
pub(super) struct Field {
    shift: Value,
    width: u32,
}

impl Field {
    pub fn read(self, emit: &Emitter, word: Value) -> Value {
        emit.mask(emit.whole(IntOp::ShrU, word, self.shift), (1 << self.width) - 1)
    }

    pub fn placed(self, emit: &Emitter, bits: Value) -> Value {
        emit.whole(IntOp::Shl, bits, self.shift)
    }

    /// The bits of a word that are not the field's.
    pub fn others(self, emit: &Emitter) -> Value {
        emit.whole(IntOp::Xor, self.placed(emit, emit.word((1u32 << self.width) - 1)), emit.word(u32::MAX))
    }

    pub fn written(self, emit: &Emitter, word: Value, bits: Value) -> Value {
        emit.whole(IntOp::Or, emit.whole(IntOp::And, word, self.others(emit)), self.placed(emit, bits))
    }
}

/// The pointers to the cells of one number.
pub(super) enum Place {
    Cell(Value),
    Field(Value, Field),
    /// The low word, and the high one.
    Words([Value; 2]),
}

/// The operands with which a cooperative matrix is loaded or stored.
pub struct MatrixPlace {
    pub pointer: Value,
    /// In cells.
    pub stride: Value,
    pub access: Option<Operand>,
}

impl Lowering<'_> {
    pub fn load_element(&mut self, buffer: Value, element: Element, position: Value) -> Checked<Lanes> {
        let emit = self.emit;
        self.with_buffer(buffer, |this, buffer| {
            let positions =
                (0..element.lanes).map(|lane| emit.add(position, emit.index(element.position(lane))));
            positions.map(|position| this.load_from(buffer, element.number, position)).collect()
        })
    }

    pub fn store_element(
        &mut self,
        buffer: Value,
        element: Element,
        position: Value,
        lanes: &[Value],
    ) -> Checked<Lanes> {
        let emit = self.emit;
        self.with_buffer(buffer, |this, buffer| {
            for (lane, &value) in lanes.iter().enumerate() {
                let position = emit.add(position, emit.index(element.position(lane)));
                this.store_to(buffer, element.number, position, value)?;
            }
            Ok(Vec::new())
        })
    }

    fn cell_pointer(&self, buffer: BufferId, index: Value) -> Value {
        let emit = self.emit;
        let buffer = self.buffers.get(buffer);
        let cell = self.cell_type(buffer.cell);
        let ty = emit.globals(|globals| globals.pointer_type(buffer.class, cell));
        match buffer.path {
            Path::Array => emit.compute(Opcode::AccessChain, ty, &[buffer.pointer, index]),
            Path::Block => emit.compute(Opcode::AccessChain, ty, &[buffer.pointer, emit.word(0u32), index]),
            Path::LoneCell => emit.compute(Opcode::AccessChain, ty, &[buffer.pointer, emit.word(0u32)]),
            Path::Pointer => emit.compute(Opcode::PtrAccessChain, ty, &[buffer.pointer, index]),
        }
    }

    pub(super) fn place(&self, buffer: BufferId, number: Number, position: Value) -> Checked<Place> {
        let emit = self.emit;
        let width = number.stored_width();
        Ok(match self.buffers.get(buffer).cell {
            Cell::Bits(32) if width < 32 => {
                let per_word = u64::from(32 / width);
                let shift = emit.mul(emit.mask(emit.index_to_word(position), per_word - 1), emit.word(width));
                Place::Field(
                    self.cell_pointer(buffer, emit.shift_right(position, per_word.ilog2())),
                    Field { shift, width },
                )
            }
            Cell::Bits(32) if width > 32 => {
                let low = emit.mul(position, emit.index(2));
                Place::Words([0, 1].map(|word| self.cell_pointer(buffer, emit.add(low, emit.index(word)))))
            }
            cell if cell.width() == width => Place::Cell(self.cell_pointer(buffer, position)),
            _ => {
                return self.refuse("reaches memory that was viewed as another type in another memory space");
            }
        })
    }

    /// The number in a cell that holds exactly one.
    pub(super) fn of_cell(&self, cell: Cell, number: Number, contents: Value) -> Value {
        match cell {
            Cell::Bits(..32) => {
                self.of_stored(number, self.emit.compute(Opcode::UConvert, self.emit.word_type, &[contents]))
            }
            Cell::Bits(_) => self.of_stored(number, contents),
            Cell::Register(Number::BOOL) => self.emit.is_nonzero(contents),
            Cell::Register(_) | Cell::Float(_) => contents,
        }
    }

    /// The inverse of [`Self::of_cell`].
    pub(super) fn to_cell(&self, cell: Cell, number: Number, value: Value) -> Value {
        let emit = self.emit;
        match cell {
            Cell::Bits(..32) => {
                emit.compute(Opcode::UConvert, self.cell_type(cell), &[emit.to_bits(number, value)])
            }
            Cell::Bits(_) | Cell::Register(Number::BOOL) => emit.to_bits(number, value),
            Cell::Register(_) | Cell::Float(_) => value,
        }
    }

    /// Memory may hold anything in the bits that pad a number.
    pub(super) fn of_stored(&self, number: Number, bits: Value) -> Value {
        let is_padded = number != Number::BOOL && number.width() < number.stored_width();
        self.emit.of_bits(number, if is_padded { self.emit.wrapped(bits, number.width()) } else { bits })
    }

    /// What follows the operands of a load or a store. Vulkan's memory model orders only the accesses that ask.
    fn access_operands(&self, buffer: BufferId) -> Option<Operand> {
        let buffer = self.buffers.get(buffer);
        let may_change = buffer.is_shared() && buffer.class != StorageClass::PushConstant;
        (self.emit.target.has_vulkan_memory_model && may_change)
            .then_some(Operand::literal(MemoryAccess::NonPrivatePointer))
    }

    fn load_cell(&self, buffer: BufferId, pointer: Value) -> Value {
        let operands: Vec<Operand> =
            [pointer.into()].into_iter().chain(self.access_operands(buffer)).collect();
        self.emit.instruction(Opcode::Load, self.cell_type(self.buffers.get(buffer).cell), &operands)
    }

    fn store_cell(&self, buffer: BufferId, pointer: Value, contents: Value) {
        let operands = [pointer.into(), contents.into()].into_iter().chain(self.access_operands(buffer));
        self.emit.effect(Opcode::Store, &operands.collect::<Vec<_>>());
    }

    pub(super) fn load_from(&mut self, buffer: BufferId, number: Number, position: Value) -> Checked<Value> {
        let emit = self.emit;
        self.note_load(buffer);
        Ok(match self.place(buffer, number, position)? {
            Place::Cell(pointer) => {
                self.of_cell(self.buffers.get(buffer).cell, number, self.load_cell(buffer, pointer))
            }
            Place::Field(pointer, field) => {
                let word = self.load_cell(buffer, pointer);
                if let (Value::Local(load), true) = (word, self.buffers.get(buffer).is_shared()) {
                    self.buffers.get_mut(buffer).packed_loads.push(load);
                }
                self.of_stored(number, field.read(emit, word))
            }
            Place::Words(pointers) => {
                let [low, high] = pointers.map(|pointer| self.load_cell(buffer, pointer));
                let whole = emit.bitcast(emit.pair(low, high), emit.register(number));
                if matches!(number, Number::Int(_)) { self.of_stored(number, whole) } else { whole }
            }
        })
    }

    pub fn note_load(&mut self, buffer: BufferId) {
        self.buffers.get_mut(buffer).is_read = true;
    }

    pub fn note_store(&mut self, buffer: BufferId) -> Checked {
        if self.buffers.get(buffer).is_constant {
            return self
                .refuse("writes to a global that is a constant here; pass that memory as an argument");
        }
        self.buffers.get_mut(buffer).is_written = true;
        Ok(())
    }

    pub(super) fn store_to(
        &mut self,
        buffer: BufferId,
        number: Number,
        position: Value,
        value: Value,
    ) -> Checked {
        let emit = self.emit;
        self.note_store(buffer)?;
        let cell = self.buffers.get(buffer).cell;
        match self.place(buffer, number, position)? {
            Place::Cell(pointer) => self.store_cell(buffer, pointer, self.to_cell(cell, number, value)),
            // Other invocations may be storing the neighbours in the word.
            Place::Field(pointer, field) if self.buffers.get(buffer).is_shared() => {
                let bits = field.placed(emit, emit.to_bits(number, value));
                self.atomic(Opcode::AtomicAnd, buffer, pointer, Order::Relaxed, &[field.others(emit)]);
                self.atomic(Opcode::AtomicOr, buffer, pointer, Order::Relaxed, &[bits]);
            }
            Place::Field(pointer, field) => {
                let word = field.written(emit, self.load_cell(buffer, pointer), emit.to_bits(number, value));
                self.store_cell(buffer, pointer, word);
            }
            Place::Words(pointers) => {
                for (pointer, word) in pointers.into_iter().zip(emit.halves(value, emit.word_type)) {
                    self.store_cell(buffer, pointer, word);
                }
            }
        }
        Ok(())
    }

    /// Where a subgroup's matrix starts, given the position of its first element and the elements between rows.
    pub fn matrix_place(
        &self,
        buffer: BufferId,
        element: Element,
        position: Value,
        row_length: u32,
    ) -> Checked<MatrixPlace> {
        let (Place::Cell(pointer) | Place::Field(pointer, _) | Place::Words([pointer, _])) =
            self.place(buffer, element.number, position)?;
        let bits = i64::from(row_length) * element.stride() * i64::from(element.number.stored_width());
        let cell = i64::from(self.buffers.get(buffer).cell.width());
        if bits % cell != 0 {
            return self.refuse(
                "has rows that do not start at whole words, in memory that the target reads by words",
            );
        }
        let Ok(stride) = u32::try_from(bits / cell) else {
            return self.refuse("has rows that are longer than 32 bits can count");
        };
        Ok(MatrixPlace { pointer, stride: self.emit.word(stride), access: self.access_operands(buffer) })
    }
}
