//! Rewrites the pointers of one function as addresses. [`super::accesses`] has what goes through them.

use std::rc::Rc;

use cranelift_entity::EntityRef;
use spiracle_grammar::{Decoration, MemoryAccess, MemorySemantics, Op, OpClass, StorageClass, class_of};
use spiracle_ssa::evaluate::Format;
use spiracle_ssa::{Attached, Function, Globals, Inst, Instruction, Operand, Type, Value};
use spiracle_support::{Diagnostic, HashMap};

use super::bits::reinterpret;
use super::carriers::is_pointer;
use super::constants::{Constants, Variables, may_hold_address};
use super::objects::{Maker, Object, Use};
use super::offsets::is_chain;
use super::pointers::{Pointer, Pointers, Untraced, holds_handles, is_cast};
use crate::Source;
use crate::descriptors::has_divergent_values;
use crate::rewrite::{Change, Old, Result, rewrite, unsupported};
use crate::term::{LONG, Term};

/// What an access may go to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Target {
    Object(Value),
    Device,
}

struct Accessed {
    variable: Value,
    /// The place of its first access, for an error.
    first: Attached,
    uses: Vec<Use>,
}

pub(super) struct Lowering<'v> {
    pub pointers: Pointers,
    pub constants: Constants<'v>,
    pub objects: HashMap<Value, Object>,
    /// The type that each local pointer had.
    old_types: Vec<Option<Type>>,
    /// The numbers of the function's own objects, which follow those of the module.
    numbers: HashMap<Inst, u32>,
    /// The image and the sampler of each `OpSampledImage`, which is made again where it is used.
    pub sampled_images: HashMap<Inst, [Operand; 2]>,
    pub is_coherent: bool,
    pub has_divergent_indices: bool,
}

pub(super) fn lower(
    globals: &mut Globals,
    function: &mut Function,
    variables: &Variables,
) -> Result<(), Diagnostic> {
    let mut pointers = Pointers::new(globals, function);
    let shared = variables.leaked.iter().map(|&global| Value::from(global));
    let shared: Vec<Value> = shared.filter(|object| !pointers.leaked.contains(object)).collect();
    pointers.leaked.extend(shared);

    let is_object = |inst: &Inst| {
        matches!(function.get(*inst).op, Op::Variable | Op::FunctionParameter | Op::FunctionCall)
    };
    let mut lowering = Lowering {
        pointers,
        constants: Constants::new(variables),
        objects: HashMap::default(),
        old_types: (0..function.inst_count()).map(|index| function.get(Inst::new(index)).ty).collect(),
        numbers: function
            .parameters_and_insts()
            .filter(is_object)
            .zip(variables.numbers.len() as u32 + 1..)
            .collect(),
        sampled_images: HashMap::default(),
        is_coherent: function.insts().any(|inst| orders_device_memory(globals, function.get(inst))),
        has_divergent_indices: variables.tags.source == Source::Shader
            && has_divergent_values(globals, function),
    };
    let locals = lowering.make_objects(globals, function)?;
    rewrite(globals, function, is_concerned, |old| lowering.instruction(old))?;
    let entry = function.order[0];
    function.blocks[entry].insts.splice(..0, locals);
    Ok(())
}

/// A barrier or an atomic that makes what is written to buffers visible to others.
fn orders_device_memory(globals: &Globals, instruction: Instruction<'_>) -> bool {
    let at = match instruction.op {
        Op::MemoryBarrier => 1,
        op if op == Op::ControlBarrier || class_of(op) == OpClass::Atomic => 2,
        _ => return false,
    };
    let semantics = instruction.global(at).and_then(|it| globals.constant_bits(it)).unwrap_or(0);
    semantics as u32 & MemorySemantics::UniformMemory.0 != 0
}

fn is_concerned(globals: &Globals, function: &Function, inst: Inst) -> bool {
    let instruction = function.get(inst);
    let is_number =
        |ty| matches!(globals.get(ty).op, Op::TypeInt | Op::TypeFloat | Op::TypeVector | Op::TypeBool);
    let is_arithmetic = matches!(class_of(instruction.op), OpClass::Arithmetic | OpClass::Bit);
    let has_address =
        instruction.operands.iter().filter_map(|it| it.as_global()).any(|it| may_hold_address(globals, it));
    has_address || !(is_arithmetic || instruction.op == Op::ExtInst) || !instruction.ty.is_some_and(is_number)
}

/// The alignment that the memory operands from `at` promise.
pub(super) fn promised_alignment(operands: &[Operand], at: usize) -> Option<u64> {
    let flags: MemoryAccess = operands.get(at)?.as_literal()?;
    flags.contains(MemoryAccess::Aligned).then(|| operands.get(at + 1)?.as_literal::<u32>())?.map(u64::from)
}

impl Lowering<'_> {
    pub fn old_type(&self, globals: &Globals, value: Value) -> Option<Type> {
        match value {
            Value::Global(global) => globals.get(global).ty,
            Value::Local(inst) => *self.old_types.get(inst.index())?,
        }
    }

    pub fn number_of(&self, object: Value) -> u32 {
        let number = match object {
            Value::Global(global) => self.constants.variables.numbers.get(&global),
            Value::Local(inst) => self.numbers.get(&inst),
        };
        number.copied().unwrap_or(0)
    }

    pub fn targets(&self, globals: &Globals, pointer: &Pointer) -> Vec<Target> {
        let reach = &pointer.reach;
        let source = self.constants.variables.tags.source;
        let leaked = self.pointers.leaked.iter().filter(|&object| {
            let may_be = |untraced| {
                self.old_type(globals, *object)
                    .is_some_and(|ty| may_point_into(globals, source, untraced, ty))
            };
            reach.untraced.is_some_and(may_be) && !reach.objects.contains(object)
        });
        let class = match reach.untraced {
            Some(Untraced::Typed(ty)) => globals.storage_class(ty),
            other => other.map(|_| StorageClass::Generic),
        };
        let may_be_device = source == Source::Kernel
            && class.is_some_and(|class| !matches!(class, StorageClass::Function | StorageClass::Workgroup));
        let objects = reach.objects.iter().chain(leaked).copied().map(Target::Object);
        objects.chain((reach.device || may_be_device).then_some(Target::Device)).collect()
    }

    /// The variables that the function accesses, in the order of their first accesses.
    fn survey_accesses(&mut self, globals: &Globals, function: &Function) -> Vec<Accessed> {
        let mut all: Vec<Accessed> = Vec::new();
        let mut positions: HashMap<Value, usize> = HashMap::default();
        for instruction in function.insts().map(|inst| function.get(inst)) {
            let is_atomic = class_of(instruction.op) == OpClass::Atomic;
            let type_at = |at| function.type_of(instruction.value(at)?, globals);
            let (accessed, align) = match instruction.op {
                Op::Load => (instruction.ty, promised_alignment(instruction.operands, 1)),
                Op::Store => (type_at(1), promised_alignment(instruction.operands, 2)),
                _ if is_atomic => (instruction.ty.or_else(|| type_at(3)), None),
                Op::FunctionCall | Op::ReturnValue | Op::ArrayLength => (None, None),
                op if class_of(op) == OpClass::Image => (None, None),
                _ => continue,
            };
            let count = if accessed.is_some() { 1 } else { instruction.operands.len() };
            for at in (0..count).filter(|&at| type_at(at).is_some_and(|ty| is_pointer(globals, ty))) {
                let Some(pointer) =
                    instruction.value(at).map(|value| self.pointers.of(globals, function, value))
                else {
                    continue;
                };
                let layout = accessed
                    .or_else(|| globals.pointee(type_at(at)?))
                    .map(|ty| self.pointers.layouts.of(globals, ty));
                for target in self.targets(globals, &pointer) {
                    let Target::Object(object) = target else { continue };
                    let position = *positions.entry(object).or_insert_with(|| {
                        all.push(Accessed {
                            variable: object,
                            first: instruction.attached,
                            uses: Vec::new(),
                        });
                        all.len() - 1
                    });
                    all[position].uses.extend(layout.clone().map(|layout| Use {
                        grid: pointer.grid.aligned(align.unwrap_or(layout.align)),
                        layout,
                        is_atomic,
                    }));
                }
            }
        }
        all
    }

    /// Returns the function's new variables.
    fn make_objects(
        &mut self,
        globals: &mut Globals,
        function: &mut Function,
    ) -> Result<Vec<Inst>, Diagnostic> {
        let accessed = self.survey_accesses(globals, function);
        let is_exported = globals
            .has_decoration(globals.get(function.head).attached.decorations, Decoration::LinkageAttributes);
        let mut maker = Maker {
            globals,
            function,
            layouts: &mut self.pointers.layouts,
            constants: &mut self.constants,
            is_exported,
        };
        let mut locals = Vec::new();
        for Accessed { variable: old, first, uses } in accessed {
            let object = maker.object(old, &uses).map_err(|why| unsupported(maker.globals, first, why))?;
            if let (Value::Local(new), true) = (object.variable, object.variable != old) {
                locals.push(new);
            }
            self.objects.insert(old, object);
        }
        Ok(locals)
    }

    pub fn pointer(&mut self, old: &Old<'_>, value: Value) -> Rc<Pointer> {
        let builder = old.code.borrow();
        self.pointers.of(builder.globals, builder.function, value)
    }

    /// What stands for an operand from now on.
    pub fn carried(&mut self, old: &Old<'_>, value: Value) -> Result<Value> {
        let builder = &mut *old.code.borrow_mut();
        let value = builder.function.resolve(value);
        match value {
            // A parameter and a call keep their types, so their own values cannot be addresses.
            Value::Local(inst)
                if self.numbers.contains_key(&inst)
                    && builder.function.get(inst).ty.is_some_and(|ty| is_pointer(builder.globals, ty)) =>
            {
                let tags = self.constants.variables.tags;
                Ok(tags.constant(builder.globals, tags.bits_of_address(self.number_of(value), 0)).into())
            }
            _ => self.constants.carried(builder.globals, &mut self.pointers.layouts, value),
        }
    }

    pub fn address<'c>(&mut self, old: &Old<'c>, pointer: Value) -> Result<Term<'c>> {
        Term::of(old.code, self.carried(old, pointer)?).ok_or_else(|| old.malformed())
    }

    fn instruction(&mut self, old: &Old<'_>) -> Result<Change> {
        let (first_type, gives_pointer, names_handle) = {
            let globals = &*old.code.borrow().globals;
            let first = old
                .value(0)
                .ok()
                .and_then(|first| self.old_type(globals, first))
                .filter(|&ty| is_pointer(globals, ty));
            (
                first,
                old.ty.is_some_and(|ty| is_pointer(globals, ty)),
                first.is_some_and(|ty| holds_handles(globals, ty)),
            )
        };
        let tags = self.constants.variables.tags;
        Ok(match (old.op, first_type) {
            (Op::Variable, _) => Change::Replace(self.carried(old, old.inst.into())?),
            (op, Some(_)) if gives_pointer && (is_cast(op) || op == Op::Load && names_handle) => {
                self.address(old, old.value(0)?)?.into()
            }
            (op, Some(base)) if is_chain(op) => {
                let chain = Instruction::new(op, old.ty, &old.operands);
                let (sum, descriptor) = self.pointers.step(old.code.borrow().globals, base, chain);
                tags.advance(self.address(old, old.value(0)?)?, &sum, descriptor).into()
            }
            (Op::ConvertPtrToU | Op::Bitcast, Some(_)) => {
                let address = self.address(old, old.value(0)?)?;
                Change::Replace(resized(address, old.result_type()?))
            }
            (Op::ConvertUToPtr | Op::Bitcast, None) if gives_pointer => {
                let ty = self.constants.carriers.address_type(old.code.borrow_mut().globals);
                Change::Replace(resized(self.address(old, old.value(0)?)?, ty))
            }
            (
                Op::PtrEqual
                | Op::PtrNotEqual
                | Op::PtrDiff
                | Op::GenericCastToPtrExplicit
                | Op::GenericPtrMemSemantics,
                Some(ty),
            ) => self.query(old, ty)?.into(),
            (Op::Load | Op::Store, _) => self.load_or_store(old)?.into(),
            (op, _) if class_of(op) == OpClass::Atomic => self.atomic(old)?.into(),
            (Op::LifetimeStart | Op::LifetimeStop, _) => Change::Remove,
            (Op::SampledImage, _) => {
                self.sampled_images.insert(old.inst, [old.value(0)?.into(), old.value(1)?.into()]);
                Change::Remove
            }
            (op, _) if class_of(op) == OpClass::Image || op == Op::ArrayLength => {
                self.with_real_operands(old)?.into()
            }
            (Op::FunctionCall | Op::ReturnValue, _) => self.call(old)?,
            _ => self.retype(old)?,
        })
    }

    /// An instruction that only moves values.
    fn retype(&mut self, old: &Old<'_>) -> Result<Change> {
        for (at, operand) in old.operands.iter().enumerate() {
            if let Some(value) = operand.as_value() {
                let carried = self.carried(old, value)?;
                old.code.borrow_mut().function.operands_mut(old.inst)[at] = carried.into();
            }
        }
        if let Some(ty) = old.ty {
            let builder = &mut *old.code.borrow_mut();
            builder.function.set_type(old.inst, self.constants.carriers.of_type(builder.globals, ty));
        }
        Ok(Change::Keep)
    }

    fn query<'c>(&mut self, old: &Old<'c>, ty: Type) -> Result<Term<'c>> {
        let address = self.address(old, old.value(0)?)?;
        let format = old.code.shape(old.result_type()?).map_or(address.format, |shape| shape.format);
        let mut is_in = |class| self.is_in(old, address, class);
        Ok(match (old.op, old.literal(1)) {
            (Op::GenericCastToPtrExplicit, Some(StorageClass::CrossWorkgroup)) => {
                address.unless(is_in(StorageClass::Workgroup)? | is_in(StorageClass::Function)?, 0)
            }
            (Op::GenericCastToPtrExplicit, class) => {
                is_in(class.ok_or_else(|| old.malformed())?)?.pick(address, 0)
            }
            (Op::GenericPtrMemSemantics, _) => {
                let local = Term::scalar(old.code, format, MemorySemantics::WorkgroupMemory.0.into());
                is_in(StorageClass::Workgroup)?.pick(local, MemorySemantics::CrossWorkgroupMemory.0)
            }
            (Op::PtrDiff, _) => {
                let pointee = old.code.pointee(ty).ok_or_else(|| old.malformed())?;
                let size = self.pointers.layouts.of(old.code.borrow().globals, pointee).size;
                (address - self.address(old, old.value(1)?)?).binary(Op::SDiv, size).convert(format)
            }
            (op, _) => {
                let lanes = address.equals(self.address(old, old.value(1)?)?).lanes();
                let is_equal = lanes[1..].iter().fold(lanes[0], |all, &lane| all & lane);
                if op == Op::PtrEqual { is_equal } else { !is_equal }
            }
        })
    }

    /// Whether the first operand points into a variable that had this storage class.
    fn is_in<'c>(&mut self, old: &Old<'c>, address: Term<'c>, class: StorageClass) -> Result<Term<'c>> {
        let pointer = self.pointer(old, old.value(0)?);
        let targets = self.targets(old.code.borrow().globals, &pointer);
        let class_of = |object| {
            let globals = &*old.code.borrow().globals;
            globals.storage_class(self.old_type(globals, object)?)
        };
        let tests = targets.into_iter().filter_map(|target| match target {
            Target::Object(object) if class_of(object) == Some(class) => {
                Some(self.constants.variables.tags.is_into(address, self.number_of(object)))
            }
            _ => None,
        });
        Ok(tests.reduce(|any, test| any | test).unwrap_or_else(|| Term::scalar(old.code, Format::Bool, 0)))
    }
}

/// An address as an integer, or the other way.
fn resized(from: Term<'_>, ty: Type) -> Value {
    let shape = |ty| from.code.shape(ty);
    let long = || from.code.int_type(64);
    let is_scalar =
        |ty| shape(ty).is_some_and(|shape| shape.count == 1 && matches!(shape.format, Format::Int(_)));
    let wide = match is_scalar(from.ty) {
        true => from.convert_unsigned(LONG),
        false => Term { value: reinterpret(from.code, from.value, long()), ty: long(), format: LONG, ..from },
    };
    let sized = shape(ty).filter(|_| is_scalar(ty)).map_or(wide, |shape| wide.convert_unsigned(shape.format));
    reinterpret(from.code, sized.value, ty)
}

/// Whether a pointer that cannot be traced may be into a variable whose own pointer has the type `object`.
fn may_point_into(globals: &Globals, source: Source, untraced: Untraced, object: Type) -> bool {
    let held = globals.pointee(object).map_or(object, |ty| globals.without_arrays(ty));
    let is_handle = holds_handles(globals, object) || globals.pointee(object).is_none();
    let Untraced::Typed(ty) = untraced else { return true };
    let Some(class) = globals.storage_class(ty) else {
        // A kernel's images get their final types only where they are used.
        return is_handle
            && if source == Source::Kernel {
                globals.get(held).op == globals.get(ty).op
            } else {
                held == ty
            };
    };
    let own = globals.storage_class(object);
    let is_block = |ty| globals.has_decoration(globals.get(ty).attached.decorations, Decoration::Block);
    match (source, class) {
        (Source::Shader, _) => {
            globals.pointee(ty).is_none_or(|pointee| !is_block(pointee) || pointee == held)
        }
        (_, StorageClass::Function | StorageClass::Workgroup) => own == Some(class),
        // A kernel points into a copy of a built-in variable.
        (_, StorageClass::Input) => own == Some(StorageClass::Function),
        (_, StorageClass::Generic) => !is_handle,
        _ => !is_handle && !matches!(own, Some(StorageClass::Function | StorageClass::Workgroup)),
    }
}
