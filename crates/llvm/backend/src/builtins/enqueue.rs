//! Enqueuing kernels from a kernel. A block is passed as its function and its literal of captures.

use spiracle_grammar::Op;
use spiracle_llvm::{CastOp, Instruction, Op as Llvm, Type, Value};

use super::instruction::Arguments;
use super::{Argument, Call};
use crate::lower::{Lowerer, Typed};
use crate::pointees::pointer_to;
use crate::target::space;

impl Lowerer {
    /// What `pointer` is before any casts, and steps to the start of the same object.
    pub(super) fn underlying(&self, mut pointer: Value) -> Value {
        let (body, module) = (&self.function.body, &self.program.module);
        while let Some(local) = pointer.as_local() {
            let operands = body.operands(local);
            match body[local].op {
                Llvm::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast) => {}
                Llvm::GetElementPtr(_)
                    if operands[1..].iter().all(|&index| module.bits(index) == Some(0)) => {}
                _ => break,
            }
            pointer = operands[0];
        }
        pointer
    }

    /// The operands for the block at `at`: its function, its literal, and that one's size and alignment.
    fn block(&mut self, call: &Call, at: usize) -> [Argument; 4] {
        let (invoke, literal) =
            (self.underlying(call.arguments[at]), self.underlying(call.arguments[at + 1]));
        let function = match self.program.module.global_at(invoke) {
            Some(function) => self.function_id(function),
            None => self.refuse_call(call, "needs to know the function of its block"),
        };
        let (extent, bytes) = (self.extent(literal), self.types().pointer(space::GENERIC));
        let literal = Typed { id: self.value_as(literal, bytes), ty: bytes };
        let [size, align] = match extent {
            Some(extent) => extent.map(Argument::Number),
            // Every literal starts with its own size and alignment.
            None => [0, 1].map(|at| Argument::Computed(self.load_element(literal, Type::I32, at))),
        };
        [Argument::Computed(function), Argument::Computed(literal), size, align]
    }

    /// The size and the alignment of a variable. A literal's type is packed, so it is no guide to the second.
    fn extent(&mut self, address: Value) -> Option<[u32; 2]> {
        let (body, module) = (&self.function.body, &self.program.module);
        let (ty, align) = match address.as_local().map(|local| body[local]) {
            Some(Instruction { op: Llvm::Alloca(ty), align, .. }) => (ty, align),
            _ => module.globals[module.global_at(address)?].variable().map(|it| (it.ty, it.align))?,
        };
        Some([self.program.layout(ty).size as u32, align.bytes()?])
    }

    pub(super) fn element_at(&mut self, array: Typed, element: Type, index: u32) -> Typed {
        let (first, index) = (self.pointing_to(array, element), self.number(Type::I32, index.into()));
        self.op(Op::PtrAccessChain, first.ty, &[first.id, index])
    }

    fn load_element(&mut self, array: Typed, element: Type, index: u32) -> Typed {
        let address = self.element_at(array, element, index);
        self.op(Op::Load, element, &[address.id])
    }

    /// The queue, flags and range; perhaps events; the block; perhaps the sizes of its local memory.
    pub(super) fn enqueue_kernel(&mut self, call: &Call) -> Typed {
        let block = if call.arguments.len() >= 8 { 6 } else { 3 };
        let mut arguments: Arguments = call.sources().take(block).collect();
        if block == 3 {
            let event = self.handle("clkevent");
            let ty = pointer_to(self.types(), space::GENERIC, event);
            let none = Argument::Computed(Typed { id: self.null(ty), ty });
            arguments.extend([Argument::Number(0), none, none]);
        }
        arguments.extend(self.block(call, block));
        if let &[count, sizes] = &call.arguments[block + 2..] {
            let Some(count @ ..=255) = self.known(Argument::Source(count)) else {
                return self.refuse_call(call, "needs a constant number of local sizes, at most 255");
            };
            let (sizes, size_type) = (self.value(sizes), self.program.target.size_type());
            arguments.extend((0..count).map(|at| Argument::Computed(self.element_at(sizes, size_type, at))));
        }
        self.write(Op::EnqueueKernel, call.result, arguments)
    }

    /// Perhaps a range, then a block.
    pub(super) fn kernel_query(&mut self, op: Op, call: &Call) -> Typed {
        let block = call.arguments.len() - 2;
        let operands = self.block(call, block);
        self.write(op, call.result, call.sources().take(block).chain(operands))
    }

    /// Where to put the range, then `(global)`, `(global, local)` or `(offset, global, local)`.
    pub(super) fn build_range(&mut self, dimensions: u64, call: &Call) -> Typed {
        let positions = if call.arguments.len() == 4 { [2, 3, 1] } else { [1, 2, 3] };
        self.store_range(call.arguments[0], dimensions, positions.map(|at| call.arguments.get(at).copied()))
    }

    /// `(global, local, offset)`, after where to put the range unless it is the result.
    pub(super) fn spirv_range(&mut self, dimensions: u64, call: &Call) -> Typed {
        let first = call.arguments.len() - 3;
        let sizes = [0, 1, 2].map(|at| Some(call.arguments[first + at]));
        match first {
            0 => self.range(call.result, dimensions, sizes),
            _ => self.store_range(call.arguments[0], dimensions, sizes),
        }
    }

    fn store_range(&mut self, address: Value, dimensions: u64, sizes: [Option<Value>; 3]) -> Typed {
        let triple = self.program.module.types.array(self.program.target.size_type(), 3);
        let ty = self.types().tuple(vec![Type::I32, triple, triple, triple], false);
        let range = self.range(ty, dimensions, sizes);
        self.write(Op::Store, Type::VOID, [Argument::Source(address), Argument::Computed(range)])
    }

    /// Each of `sizes` is a number, an array or the address of one. One that is left out is zero.
    fn range(&mut self, result: Type, dimensions: u64, sizes: [Option<Value>; 3]) -> Typed {
        let size = self.program.target.size_type();
        let ty = if dimensions == 1 { size } else { self.types().array(size, dimensions) };
        let sizes = sizes.map(|given| {
            Argument::Computed(match given.map(|given| self.value(given)) {
                None => Typed { id: self.null(ty), ty },
                Some(address) if self.types().is_pointer(address.ty) => {
                    self.write(Op::Load, ty, [Argument::Computed(address)])
                }
                Some(length) if dimensions == 1 => self.resize(length, size, false),
                Some(lengths) => lengths,
            })
        });
        self.write(Op::BuildNDRange, result, sizes)
    }
}
