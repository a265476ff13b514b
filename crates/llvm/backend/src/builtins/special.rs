//! The builtins that are like no others: work-item queries, address-space casts, `printf`,
//! asynchronous copies and specialization constants.

use spiracle_grammar::{BuiltIn, Decoration, Op, OpenClOp, Scope, StorageClass};
use spiracle_llvm::Type;

use super::instruction::Arguments;
use super::{Argument, Call};
use crate::lower::{Lowerer, Typed};
use crate::pointees::pointer_to;
use crate::target::space;

impl Lowerer {
    /// A built-in variable, or one dimension of it. Those past the third have the value `beyond`.
    pub(super) fn work_item(
        &mut self,
        builtin: BuiltIn,
        beyond: u8,
        dimension: Option<Argument>,
        call: &Call,
    ) -> Typed {
        let size = self.program.target.count_type();
        let Some(dimension) = dimension else {
            let is_size = matches!(builtin, BuiltIn::GlobalLinearId | BuiltIn::LocalInvocationIndex);
            let value = self.read_builtin(builtin, if is_size { size } else { call.result });
            return self.resize(value, call.result, false);
        };
        if (BuiltIn::SubgroupEqMask..=BuiltIn::SubgroupLtMask).contains(&builtin) {
            let ty = self.types().vector(Type::I32, 4);
            let inputs = [self.read_builtin(builtin, ty).id, self.evaluate(dimension).id];
            let word = self.op(Op::VectorExtractDynamic, Type::I32, &inputs);
            return self.resize(word, call.result, false);
        }
        let ty = self.types().vector(size, 3);
        let value = match self.known(dimension) {
            Some(3..) => return Typed { id: self.number(call.result, beyond.into()), ty: call.result },
            Some(dimension) => {
                let all = self.read_builtin(builtin, ty);
                self.extract(all, dimension)
            }
            // Drivers know these only as functions, and some only of a constant dimension.
            None => {
                let (all, dimension) = (self.read_builtin(builtin, ty), self.evaluate(dimension));
                let ty = self.types().scalar(all.ty);
                (0..3).fold(Typed { id: self.number(ty, beyond.into()), ty }, |otherwise, at| {
                    let number = self.number(dimension.ty, at.into());
                    let inputs = [
                        self.op(Op::IEqual, Type::I1, &[dimension.id, number]).id,
                        self.extract(all, at).id,
                        otherwise.id,
                    ];
                    self.op(Op::Select, ty, &inputs)
                })
            }
        };
        self.resize(value, call.result, false)
    }

    /// The first argument as a generic pointer, and the address space of the result.
    fn generic_cast_ends(&mut self, call: &Call) -> (Typed, u32) {
        let pointer = self.value(call.arguments[0]);
        let space = match self.space_of(Typed { ty: call.result, ..Typed::VOID }) {
            space::PRIVATE => self.variable_space(),
            space => space,
        };
        (self.in_space(pointer, space::GENERIC), space)
    }

    pub(super) fn unchecked_cast(&mut self, call: &Call) -> Typed {
        let (pointer, space) = self.generic_cast_ends(call);
        self.in_space(pointer, space)
    }

    /// Gives null if the pointer is not into the address space of the result.
    pub(super) fn checked_cast(&mut self, call: &Call) -> Typed {
        let (pointer, space) = self.generic_cast_ends(call);
        match self.storage_class(space) {
            StorageClass::CrossWorkgroup | StorageClass::Workgroup | StorageClass::Function => {
                self.cast_or_null(pointer, space)
            }
            class => self.refuse_call(
                call,
                &format!("casts to {class}, but only CrossWorkgroup, Workgroup and Function are allowed"),
            ),
        }
    }

    fn cast_or_null(&mut self, pointer: Typed, space: u32) -> Typed {
        let (class, pointee) = (self.storage_class(space), self.pointee_of(pointer));
        let ty = pointer_to(self.types(), space, pointee);
        self.op(Op::GenericCastToPtrExplicit, ty, &[pointer.id.0, class.0])
    }

    /// The `CLK_*_MEM_FENCE` flags are bits 8 and 9 of the memory semantics.
    pub(super) fn fence_of_pointer(&mut self, call: &Call) -> Typed {
        let semantics = self.write(Op::GenericPtrMemSemantics, call.result, call.sources());
        self.write(Op::ShiftRightLogical, call.result, [Argument::Computed(semantics), Argument::Number(8)])
    }

    pub(super) fn printf(&mut self, call: &Call) -> Typed {
        let mut inputs = Vec::new();
        for &argument in call.arguments {
            let mut value = self.value(argument);
            // The format and the strings must be in constant storage.
            if self.types().space(value.ty).is_some_and(|space| space != space::CONSTANT)
                && let Some(global) = self.program.module.global_at(self.underlying(argument))
            {
                value = self.constant_copy(global).unwrap_or(value);
            }
            if inputs.is_empty() || self.types().space(value.ty) == Some(space::CONSTANT) {
                value = self.pointing_to(value, Type::I8);
            }
            inputs.push(value.id);
        }
        self.extended(OpenClOp::printf, Type::I32, &inputs)
    }

    /// `(destination, source, count, event)`, with a stride before the event or else a stride of one.
    pub(super) fn async_copy(&mut self, call: &Call) -> Typed {
        let mut arguments: Arguments = call.sources().collect();
        arguments[0] = Argument::Computed(self.typed_pointer(call, 0));
        if arguments.len() == 4 {
            let ty = self.program.target.size_type();
            arguments.insert(3, Argument::Computed(Typed { id: self.number(ty, 1), ty }));
        }
        arguments.insert(0, Argument::Number(Scope::Workgroup.0));
        self.write(Op::GroupAsyncCopy, call.result, arguments)
    }

    /// The value, then one to three coordinates of the work-item that has it.
    pub(super) fn work_group_broadcast(&mut self, call: &Call) -> Typed {
        let mut position = Argument::Source(call.arguments[1]);
        if call.arguments.len() > 2 {
            let coordinate = self.declared_type(call.arguments[1]);
            let ty = self.types().vector(coordinate, call.arguments.len() as u32 - 1);
            position = Argument::Computed(self.write(Op::CompositeConstruct, ty, call.sources().skip(1)));
        }
        self.write(
            Op::GroupBroadcast,
            call.result,
            [Argument::Number(Scope::Workgroup.0), Argument::Source(call.arguments[0]), position],
        )
    }

    /// From a pointer, or from an image and a coordinate.
    pub(super) fn block_read(&mut self, call: &Call) -> Typed {
        let op = if call.arguments.len() == 1 {
            Op::SubgroupBlockReadINTEL
        } else {
            Op::SubgroupImageBlockReadINTEL
        };
        self.write(op, call.result, call.sources())
    }

    pub(super) fn block_write(&mut self, call: &Call) -> Typed {
        let op = if call.arguments.len() == 2 {
            Op::SubgroupBlockWriteINTEL
        } else {
            Op::SubgroupImageBlockWriteINTEL
        };
        self.write(op, call.result, call.sources())
    }

    /// The name ends in the number of elements, unless that is one.
    pub(super) fn block_prefetch(&mut self, call: &Call) -> Typed {
        let count: u8 =
            self.callee_name(call).trim_start_matches(|c: char| !c.is_ascii_digit()).parse().unwrap_or(1);
        let pointer = self.typed_pointer(call, 0);
        let bytes = u32::from(count) * self.program.lane_bits(self.pointee_of(pointer)) / 8;
        self.write(
            Op::SubgroupBlockPrefetchINTEL,
            Type::VOID,
            [Argument::Computed(pointer), Argument::Number(bytes)],
        )
    }

    /// The id by which the host sets it, then its default value.
    pub(super) fn specialization_constant(&mut self, call: &Call) -> Typed {
        let [Some(number), Some(default)] = [0, 1].map(|at| self.program.module.bits(call.arguments[at]))
        else {
            return self.refuse_call(call, "needs constant arguments");
        };
        let (op, literal) = match (call.result, default) {
            (Type::I1, 0) => (Op::SpecConstantFalse, Default::default()),
            (Type::I1, _) => (Op::SpecConstantTrue, Default::default()),
            (ty, _) => (Op::SpecConstant, self.literal(ty, default)),
        };
        let type_id = self.type_id(call.result);
        let id = self.builder.declare_distinct(op, Some(type_id), &literal);
        self.builder.decorate(id, Decoration::SpecId).word(number as u32);
        self.late_constants.insert(id);
        Typed { id, ty: call.result }
    }

    pub(super) fn specialization_composite(&mut self, call: &Call) -> Typed {
        let members: Vec<_> = call.arguments.iter().map(|&argument| self.value(argument).id).collect();
        let is_constant = |(argument, id): (&spiracle_llvm::Value, _)| {
            argument.as_constant().is_some() || self.late_constants.contains(id)
        };
        if !call.arguments.iter().zip(&members).all(is_constant) {
            return self.op(Op::CompositeConstruct, call.result, &members);
        }
        let id = self.composite_constant(call.result, &members);
        self.late_constants.insert(id);
        Typed { id, ty: call.result }
    }
}
