//! Replaces the parameters of each kernel by what the host binds and pushes.

use std::sync::Arc;

use spiracle_grammar::{
    AccessQualifier, ClspvReflectionOp as Clspv, Decoration, Dim, MemoryAccess, Op, StorageClass,
};
use spiracle_rules::clspv::GLOBAL_ADDRESS;
use spiracle_ssa::{
    Attached, Function, Global, Globals, Inst, Instruction, Module, Operand, Type, Value, round_up,
};
use spiracle_support::{Diagnostic, HashSet};

use super::launch::FIRST_LOCAL_ID;
use super::record::Record;
use super::{HANDLES, LARGE_ARGUMENTS, images};
use crate::descriptors::{bound_at, handle_variable};
use crate::memory::{Layout, Layouts, element, pointing_to};
use crate::rewrite::{Result, at_entry, unsupported};
use crate::specialization::specialization_constant;
use crate::term::{Code, Term, WORD};

/// The push constants that every device has.
const PUSHED_BYTES: u64 = 128;

/// An argument that is passed as bytes.
struct Passed {
    parameter: Inst,
    ordinal: u32,
    name: String,
    kind: Kind,
    layout: Arc<Layout>,
    offset: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Value,
    /// The parameter points to a copy of it.
    Copied,
    Address,
}

pub(super) fn declare(module: &mut Module, record: &mut Record) -> Result<(), Diagnostic> {
    let kernels: HashSet<Global> = module.entry_points.iter().map(|entry| entry.function).collect();
    let mut functions = std::mem::take(&mut module.functions);
    for function in
        functions.iter_mut().filter(|function| kernels.contains(&function.head) && !function.order.is_empty())
    {
        let outcome =
            Arguments { module, record, layouts: Layouts::default(), passed: Vec::new(), locals: 0 }
                .declare(function);
        outcome
            .map_err(|why| unsupported(&module.globals, module.globals.get(function.head).attached, why))?;
    }
    module.functions = functions;
    Ok(())
}

struct Arguments<'a> {
    module: &'a mut Module,
    record: &'a mut Record,
    layouts: Layouts,
    passed: Vec<Passed>,
    locals: u32,
}

impl Arguments<'_> {
    fn declare(mut self, function: &mut Function) -> Result<()> {
        let mut bound = Vec::new();
        for (ordinal, parameter) in (0..).zip(std::mem::take(&mut function.parameters)) {
            bound.extend(self.place(function, ordinal, parameter)?.map(|variable| (parameter, variable)));
        }
        self.record_passed(function.head);
        let block = self.block();

        let place = self.module.globals.get(function.head).attached;
        at_entry(&mut self.module.globals, function, place.place(), |code| {
            for (parameter, variable) in bound {
                let value = code.apply(Op::Bitcast, code.type_of(parameter.into()), &[variable.into()]);
                code.borrow_mut().function.replace(parameter, value);
            }
            for passed in &self.passed {
                let value =
                    block.map_or_else(|| passed.without_bytes(code), |block| passed.read(code, block));
                code.borrow_mut().function.replace(passed.parameter, value);
            }
        });
        function.resolve_aliases();

        let void = self.module.globals.void_type();
        let signature = self.module.globals.intern_type(Op::TypeFunction, &[void.into()]);
        let operands = [Operand::Literal(0), signature.into()];
        self.module.set(
            function.head,
            Instruction { op: Op::Function, ty: Some(void), operands: &operands, attached: place },
        );
        Ok(())
    }

    /// Returns the variable of an argument that has one to itself.
    fn place(&mut self, function: &Function, ordinal: u32, parameter: Inst) -> Result<Option<Global>> {
        let globals = &mut self.module.globals;
        let Instruction { ty: Some(ty), attached, .. } = function.get(parameter) else { return Ok(None) };
        let name = globals.name(attached.names).unwrap_or_else(|| format!("arg{ordinal}"));
        let names = globals.names_of(&name);
        let (kind, passed_type) = match (globals.get(ty).op, globals.storage_class(ty), globals.pointee(ty)) {
            (_, Some(StorageClass::Workgroup), _) => {
                let id = FIRST_LOCAL_ID + self.locals;
                self.locals += 1;
                self.record.add_argument(
                    globals,
                    Clspv::ArgumentWorkgroup,
                    function.head,
                    &[ordinal, id, 1],
                    &name,
                    None,
                );
                let bytes =
                    specialization_constant(self.module, id, 4, &format!("local_bytes_{}", self.locals - 1));
                let globals = &mut self.module.globals;
                let byte = globals.int_type(8);
                let array = globals.intern_type(Op::TypeArray, &[byte.into(), bytes.into()]);
                let variable = globals.variable(
                    StorageClass::Workgroup,
                    array,
                    Attached { names, ..Attached::default() },
                );
                self.module.declarations.push(variable);
                return Ok(Some(variable));
            }
            (Op::TypeImage | Op::TypeSampler, ..) => {
                let (op, access) = handle_kind(globals, ty);
                let mut attached = Attached { names, ..bound_at(globals, HANDLES, ordinal) };
                let qualifier = match access {
                    Some(AccessQualifier::WriteOnly) => Some(Decoration::NonReadable),
                    // Otherwise a barrier would not show one invocation what another wrote.
                    Some(AccessQualifier::ReadWrite) => Some(Decoration::Coherent),
                    _ => None,
                };
                if let Some(kind) = qualifier {
                    attached.decorations = globals.with_decoration(attached.decorations, kind, &[]);
                }
                let variable = handle_variable(globals, ty, attached);
                self.module.declarations.push(variable);
                self.record.add_argument(
                    globals,
                    op,
                    function.head,
                    &[ordinal, HANDLES, ordinal],
                    &name,
                    None,
                );
                return Ok(Some(variable));
            }
            (_, Some(StorageClass::Function), Some(pointee)) => (Kind::Copied, pointee),
            (_, Some(_), _) => (Kind::Address, globals.int_type(64)),
            (
                Op::TypeBool | Op::TypeInt | Op::TypeFloat | Op::TypeVector | Op::TypeStruct | Op::TypeArray,
                ..,
            ) => (Kind::Value, ty),
            (op, ..) => {
                return Err(format!(
                    "the argument `{name}` is an {op}, which a kernel for Vulkan cannot take"
                ));
            }
        };
        let layout = self.layouts.of(globals, passed_type);
        // The type of a copied struct may be packed, with its alignment said apart.
        let stated = globals.decoration_literal::<u32>(attached.decorations, Decoration::Alignment);
        let align = stated.filter(|_| kind == Kind::Copied).map_or(layout.align, u64::from);
        let offset = round_up(self.size(), align);
        if offset.saturating_add(layout.size) > i32::MAX as u64 {
            return Err("the arguments have 2 GiB or more".to_owned());
        }
        self.passed.push(Passed { parameter, ordinal, name, kind, layout, offset });
        Ok(None)
    }

    fn size(&self) -> u64 {
        self.passed.last().map_or(0, |last| last.offset + last.layout.size)
    }

    fn is_pushed(&self) -> bool {
        self.size() <= PUSHED_BYTES
    }

    /// Tells the host where each argument that is passed as bytes goes.
    fn record_passed(&mut self, kernel: Global) {
        let is_pushed = self.is_pushed();
        for Passed { ordinal, name, kind, layout, offset, .. } in &self.passed {
            let (op, address_space) = match (is_pushed, kind) {
                (true, Kind::Address) => (Clspv::ArgumentPointerPushConstant, None),
                (true, _) => (Clspv::ArgumentPodPushConstant, None),
                (false, Kind::Address) => (Clspv::ArgumentPodStorageBuffer, Some(GLOBAL_ADDRESS)),
                (false, _) => (Clspv::ArgumentPodStorageBuffer, None),
            };
            let descriptor: &[u32] = if is_pushed { &[] } else { &[LARGE_ARGUMENTS, 0] };
            let words = [&[*ordinal], descriptor, &[*offset as u32, layout.size as u32]].concat();
            self.record.add_argument(&mut self.module.globals, op, kernel, &words, name, address_space);
        }
    }

    /// The variable that holds the passed arguments. What is narrower than a word, or is no scalar or short
    /// vector, lies in words, so that no feature is needed for it.
    fn block(&mut self) -> Option<Global> {
        let is_pushed = self.is_pushed();
        let globals = &mut self.module.globals;
        let mut members: Vec<(Type, u32)> = Vec::new();
        let mut names = Vec::new();
        let mut end = 0;
        for argument in &self.passed {
            let (offset, size) = (argument.offset as u32, argument.layout.size as u32);
            let is_own = globals
                .shape(argument.layout.ty)
                .is_some_and(|shape| shape.format.width() >= 32 && shape.count <= 4);
            let start = end.max(offset / 4 * 4);
            let words = (offset + size).div_ceil(4) - start / 4;
            let word = globals.int_type(32);
            let ty = match words {
                0 => continue,
                _ if is_own && argument.offset.is_multiple_of(argument.layout.align) => argument.layout.ty,
                1 => word,
                _ => globals.array_type(word, Some(words), Some(4)),
            };
            members.push((ty, start));
            names.push(argument.name.as_str());
            end = start + 4 * words;
        }
        if members.is_empty() {
            return None;
        }
        let unnamed = globals.laid_out_struct_type(&members, true);
        let attached = Attached { names: globals.member_names(&names), ..globals.get(unnamed).attached };
        let operands = globals.get(unnamed).operands.to_vec();
        // Interning does not look at names, and each kernel has its own.
        let block =
            Type(globals.add(Instruction { op: Op::TypeStruct, ty: None, operands: &operands, attached }));
        let names = globals.names_of("arguments");
        let variable = if is_pushed {
            globals.variable(StorageClass::PushConstant, block, Attached { names, ..Attached::default() })
        } else {
            let bound = bound_at(globals, LARGE_ARGUMENTS, 0);
            let decorations = globals.with_decoration(bound.decorations, Decoration::NonWritable, &[]);
            globals.variable(StorageClass::StorageBuffer, block, Attached { names, decorations, ..bound })
        };
        self.module.declarations.push(variable);
        Some(variable)
    }
}

fn handle_kind(globals: &Globals, ty: Type) -> (Clspv, Option<AccessQualifier>) {
    let Some(image) = images::Image::of(globals, ty) else { return (Clspv::ArgumentSampler, None) };
    let op = match (image.dim == Dim::Buffer, image.access == AccessQualifier::ReadOnly) {
        (true, true) => Clspv::ArgumentUniformTexelBuffer,
        (true, false) => Clspv::ArgumentStorageTexelBuffer,
        (false, true) => Clspv::ArgumentSampledImage,
        (false, false) => Clspv::ArgumentStorageImage,
    };
    (op, Some(image.access))
}

impl Passed {
    /// What stands for an empty struct.
    fn without_bytes(&self, code: &Code<'_>) -> Value {
        match self.kind {
            Kind::Copied => code.variable(self.layout.ty).into(),
            Kind::Value | Kind::Address => code.borrow_mut().globals.null(self.layout.ty).into(),
        }
    }

    fn read<'c>(&self, code: &'c Code<'c>, block: Global) -> Value {
        let byte = code.int_type(8);
        let at = element(code, block.into(), byte, Term::scalar(code, WORD, self.offset).value);
        let at = pointing_to(code, at, self.layout.ty);
        let size = Term::scalar(code, WORD, self.layout.size);
        let builder = &mut *code.borrow_mut();
        let ty = builder.type_of(self.parameter.into());
        match self.kind {
            Kind::Value => builder.apply(Op::Load, ty, &[at]),
            Kind::Address => {
                let address = builder.apply(Op::Load, self.layout.ty, &[at]);
                let on_device = builder.globals.pointer_type(StorageClass::PhysicalStorageBuffer, byte);
                let pointer = builder.apply(Op::ConvertUToPtr, on_device, &[address]);
                builder.apply(Op::Bitcast, ty, &[pointer])
            }
            Kind::Copied => {
                let copy = builder.variable(self.layout.ty);
                if self.layout.has_padding || self.layout.leaves > PUSHED_BYTES {
                    let align = Operand::Literal(1 << (self.offset | 4).trailing_zeros());
                    builder.effect(
                        Op::CopyMemorySized,
                        &[
                            copy.into(),
                            at.into(),
                            size.value.into(),
                            Operand::literal(MemoryAccess::Aligned),
                            align,
                        ],
                    );
                } else {
                    let value = builder.apply(Op::Load, self.layout.ty, &[at]);
                    builder.effect(Op::Store, &[copy.into(), value.into()]);
                }
                copy.into()
            }
        }
    }
}
