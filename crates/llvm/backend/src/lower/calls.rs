//! Calls: of functions, through pointers, and of inline assembly.

use smallvec::SmallVec;
use spiracle_binary::Id;
use spiracle_binary::Section::Declarations;
use spiracle_grammar::{Decoration, Extension, Op as Spirv};
use spiracle_llvm::{Align, ConstantData, Instruction, Signature, Type, TypeData, Value};

use super::{Lowerer, Typed};
use crate::pointees::pointer_to;
use crate::target::space;

impl Lowerer {
    pub(super) fn call(&mut self, instruction: &Instruction, callee: Value, arguments: &[Value]) -> Typed {
        let ty = instruction.ty;
        let Some(global) = self.program.module.global_at(callee) else {
            return self.indirect_call(instruction, callee, arguments);
        };
        if !self.is_defined(global)
            && let Some(result) = self.builtin_call(global, ty, arguments)
        {
            return result;
        }
        let function = self.function_id(global);
        let types: SmallVec<[Type; 8]> = self.program.module.types.parts(function.ty).collect();
        if types.len() != 1 + arguments.len() {
            let name = &self.program.module.globals[global].name;
            return self.refuse(format!("`{name}` is called with the wrong number of arguments"));
        }
        let arguments = arguments.iter().zip(&types[1..]).map(|(&argument, &ty)| self.value_as(argument, ty));
        let inputs: SmallVec<[_; 8]> = std::iter::once(function.id).chain(arguments).collect();
        let result = self.op(Spirv::FunctionCall, types[0], &inputs);
        if ty == Type::VOID || self.types().is_pointer(ty) && self.types().is_pointer(result.ty) {
            return result;
        }
        Typed { id: self.coerce(result, ty), ty }
    }

    fn indirect_call(&mut self, instruction: &Instruction, callee: Value, arguments: &[Value]) -> Typed {
        let ty = instruction.ty;
        let mut values: Vec<Typed> = arguments.iter().map(|&argument| self.value(argument)).collect();
        // Only a function's header can say `byval`, so here the caller makes the copy.
        for (position, pointee) in self.program.module.copied_arguments(instruction.origin) {
            if let Some(value) = values.get_mut(position as usize) {
                *value = self.copy_of(*value, pointee, instruction.align);
            }
        }
        // The callee expects each pointer in the address space that LLVM gives it.
        for (value, &argument) in values.iter_mut().zip(arguments) {
            if let Some(space) = self.program.module.types.space(self.declared_type(argument)) {
                *value = self.as_declared(*value, space);
            }
        }
        let signature =
            Signature { result: ty, parameters: values.iter().map(|it| it.ty).collect(), variadic: false };
        let signature = self.types().intern(TypeData::Function(Box::new(signature)));
        let (op, target) =
            match callee.as_constant().map(|constant| self.program.module.constants[constant].clone()) {
                Some(ConstantData::Assembly(strings)) => {
                    (Spirv::AsmCallINTEL, self.assembly(&strings, ty, signature))
                }
                _ if self.program.target.allows(Extension::SPV_INTEL_function_pointers) => {
                    let pointer = pointer_to(self.types(), space::CODE, signature);
                    let address = self.value(callee);
                    let address = self.in_space(address, space::CODE);
                    (Spirv::FunctionPointerCallINTEL, self.coerce(address, pointer))
                }
                _ => return self.refuse_without(Extension::SPV_INTEL_function_pointers, "an indirect call"),
            };
        let inputs: Vec<Id> = std::iter::once(target).chain(values.iter().map(|it| it.id)).collect();
        self.op(op, ty, &inputs)
    }

    /// A variable with the bytes of the `ty` at `address`.
    fn copy_of(&mut self, address: Typed, ty: Type, align: Align) -> Typed {
        let layout = self.program.layout(ty);
        let bytes = self.types().array(Type::I8, layout.size.max(1));
        let copy = self.local_variable(bytes);
        self.align(copy.id, align.max(Align::of(layout.align.into())));
        if layout.size > 0 {
            let size = self.number(self.program.target.size_type(), layout.size as i64);
            self.statement(Spirv::CopyMemorySized, &[copy.id, address.id, size]);
        }
        copy
    }

    fn assembly(&mut self, strings: &[Box<str>; 2], result: Type, signature: Type) -> Id {
        let [result, signature] = [result, signature].map(|ty| self.type_id(ty));
        let [target, id] = [(); 2].map(|()| self.builder.fresh_id());
        let [text, constraints] = strings.each_ref().map(|text| super::decorations::printable(text));
        self.builder
            .emit(Declarations, Spirv::AsmTargetINTEL)
            .word(target)
            .string(format!("spirv{}-unknown-unknown", self.program.target.pointer_bits));
        self.builder
            .emit(Declarations, Spirv::AsmINTEL)
            .words(&[result, id, signature, target])
            .string(text)
            .string(constraints);
        self.builder.decorate(id, Decoration::SideEffectsINTEL);
        id
    }
}
