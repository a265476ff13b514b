//! Enqueuing kernels from a kernel. A block is passed as its function and its literal of captures.

use spiracle_grammar::Op;
use spiracle_llvm::{CastOp, Op as Llvm, Type, Value};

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
        let literal = self.value(literal);
        let (ty, bytes) = (self.pointee_of(literal), self.types().pointer(space::GENERIC));
        let (layout, literal) = (
            self.program.layout(ty),
            Argument::Computed(Typed { id: self.coerce(literal, bytes), ty: bytes }),
        );
        if ty == Type::I8 {
            // Every literal starts with its own size and alignment.
            let words = self.evaluate(literal);
            let [size, align] = [0, 1].map(|at| Argument::Computed(self.load_element(words, Type::I32, at)));
            return [Argument::Computed(function), literal, size, align];
        }
        [
            Argument::Computed(function),
            literal,
            Argument::Number(layout.size as u32),
            Argument::Number(layout.align),
        ]
    }

    fn element_at(&mut self, array: Typed, element: Type, index: u32) -> Typed {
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
        let size = self.program.target.size_type();
        let sizes = self.types().array(size, 3);
        let (range, ty) = (
            self.types().tuple(vec![Type::I32, sizes, sizes, sizes], false),
            self.types().array(size, dimensions),
        );
        let ty = if dimensions == 1 { size } else { ty };
        let [global, local, offset] =
            (if call.arguments.len() == 4 { [2, 3, 1] } else { [1, 2, 3] }).map(|at| {
                Argument::Computed(match call.arguments.get(at).map(|&argument| self.value(argument)) {
                    None => Typed { id: self.null(ty), ty },
                    Some(length) if dimensions == 1 => self.resize(length, size, false),
                    Some(address) => self.write(Op::Load, ty, [Argument::Computed(address)]),
                })
            });
        let range = self.write(Op::BuildNDRange, range, [global, local, offset]);
        self.write(Op::Store, Type::VOID, [Argument::Source(call.arguments[0]), Argument::Computed(range)])
    }
}
