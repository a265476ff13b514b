//! Finds what each pointer of a function may point into, and where in it.
//!
//! An image or a sampler counts as a pointer to its variable.

use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use spiracle_grammar::{Decoration, Op, StorageClass};
use spiracle_ssa::{Function, Global, Globals, Inst, Instruction, Type, Value};
use spiracle_support::{HashMap, HashSet};

use super::carriers::is_pointer;
use super::layout::Layouts;
use super::offsets::{Grid, Sum, is_chain};

/// A pointer that may be into more variables than this may be into any that leaks.
const MOST_OBJECTS: usize = 8;

/// A longer sum starts anew from the address so far.
const MOST_TERMS: usize = 4;

/// Where a pointer came from that cannot be traced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Untraced {
    /// Out of memory or an integer, with this type.
    Typed(Type),
    Anywhere,
}

/// What a pointer may point into.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Reach {
    /// Variables, and the parameters and results of what is linked to.
    pub objects: Vec<Value>,
    /// Memory behind a buffer device address.
    pub device: bool,
    pub untraced: Option<Untraced>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Pointer {
    pub reach: Reach,
    pub grid: Grid,
    /// The pointer that `sum` counts from. With none it counts from the start of the only object.
    pub base: Option<Value>,
    pub sum: Sum,
    /// Which one, if the only object is an array of descriptors.
    pub descriptor: Option<Value>,
    /// The member of a block that it stays in.
    pub member: Option<u32>,
}

impl Pointer {
    fn start_of(object: Value) -> Self {
        Self { reach: Reach { objects: vec![object], ..Reach::default() }, ..Self::default() }
    }

    fn opaque(value: Value, reach: Reach, grid: Grid) -> Self {
        Self { reach, grid, base: Some(value), ..Self::default() }
    }

    /// The object and the offset, if both are known now.
    pub fn fixed(&self) -> Option<(Value, u64)> {
        let is_fixed = self.base.is_none() && self.sum.terms.is_empty() && self.descriptor.is_none();
        Some((*self.reach.objects.first().filter(|_| is_fixed)?, self.sum.constant.try_into().ok()?))
    }

    fn is_nowhere(&self) -> bool {
        self.reach == Reach::default()
    }
}

pub(super) struct Pointers {
    of_insts: SecondaryMap<Inst, Option<Rc<Pointer>>>,
    of_globals: HashMap<Global, Rc<Pointer>>,
    /// The objects that an untraced pointer may be into, in the order in which they were found.
    pub leaked: Vec<Value>,
    pub layouts: Layouts,
}

/// An instruction whose result is its first operand, for all that matters here.
pub(super) fn is_cast(op: Op) -> bool {
    matches!(
        op,
        Op::Bitcast
            | Op::CopyObject
            | Op::FreezeKHR
            | Op::PtrCastToGeneric
            | Op::GenericCastToPtr
            | Op::PtrCastToCrossWorkgroupINTEL
            | Op::CrossWorkgroupCastToPtrINTEL
    )
}

/// Whether a variable is an array of buffers or of images.
pub(super) fn is_descriptor_array(globals: &Globals, pointer: Type) -> bool {
    let Some(array) = globals.pointee(pointer).filter(|&ty| globals.without_arrays(ty) != ty) else {
        return false;
    };
    match globals.storage_class(pointer) {
        Some(StorageClass::StorageBuffer | StorageClass::Uniform) => {
            let block = globals.get(globals.without_arrays(array)).attached.decorations;
            globals.has_decoration(block, Decoration::Block)
        }
        _ => holds_handles(globals, pointer),
    }
}

/// Whether a pointer is to the descriptors of images or samplers. To load one only names it.
pub(super) fn holds_handles(globals: &Globals, pointer: Type) -> bool {
    let held = globals.pointee(pointer).map(|ty| globals.get(globals.without_arrays(ty)).op);
    globals.storage_class(pointer) == Some(StorageClass::UniformConstant)
        && matches!(held, Some(Op::TypeImage | Op::TypeSampler))
}

impl Pointers {
    /// The blocks must be in an order in which a definition comes before its uses, but for phis.
    pub fn new(globals: &Globals, function: &Function) -> Self {
        let mut pointers = Self {
            of_insts: SecondaryMap::new(),
            of_globals: HashMap::default(),
            leaked: Vec::new(),
            layouts: Layouts::default(),
        };

        let insts: Vec<Inst> = function
            .parameters_and_insts()
            .filter(|&inst| function.get(inst).ty.is_some_and(|ty| is_pointer(globals, ty)))
            .collect();
        let has_phis = insts.iter().any(|&inst| function.get(inst).op == Op::Phi);
        loop {
            let mut has_changed = false;
            for &inst in &insts {
                let new = pointers.derive(globals, function, inst.into(), function.get(inst));
                let old = pointers.of_insts[inst].replace(Rc::clone(&new));
                has_changed |= old.is_none_or(|old| old.reach != new.reach || old.grid != new.grid);
            }
            if !(has_changed && has_phis) {
                break;
            }
        }
        function.insts().for_each(|inst| pointers.note_leaks(globals, function, function.get(inst)));
        let mut seen = HashSet::default();
        pointers.leaked.retain(|&object| seen.insert(object));
        pointers
    }

    pub fn of(&mut self, globals: &Globals, function: &Function, value: Value) -> Rc<Pointer> {
        match value {
            Value::Local(inst) => self.of_insts[inst].clone().unwrap_or_default(),
            Value::Global(global) => {
                if let Some(known) = self.of_globals.get(&global) {
                    return Rc::clone(known);
                }
                let pointer = self.derive(globals, function, value, as_operation(globals.get(global)));
                self.of_globals.insert(global, Rc::clone(&pointer));
                pointer
            }
        }
    }

    pub fn is_untraced(&self, inst: Inst) -> bool {
        self.of_insts[inst].as_ref().is_some_and(|pointer| pointer.reach.untraced.is_some())
    }

    fn derive(
        &mut self,
        globals: &Globals,
        function: &Function,
        value: Value,
        instruction: Instruction<'_>,
    ) -> Rc<Pointer> {
        let type_of = |value| function.type_of(value, globals);
        let source =
            instruction.value(0).filter(|&source| type_of(source).is_some_and(|ty| is_pointer(globals, ty)));
        Rc::new(match (instruction.op, source) {
            (Op::Variable | Op::FunctionParameter | Op::FunctionCall, _) => Pointer::start_of(value),
            (Op::ConstantNull | Op::Undef, _) => Pointer::opaque(value, Reach::default(), Grid::default()),
            (op, Some(source)) if is_cast(op) => return self.of(globals, function, source),
            (Op::Load, Some(source)) if type_of(source).is_some_and(|ty| holds_handles(globals, ty)) => {
                return self.of(globals, function, source);
            }
            (op, Some(source)) if is_chain(op) => self.chain(globals, function, value, instruction, source),
            (Op::Phi | Op::Select | Op::GenericCastToPtrExplicit, _) => {
                let choices = instruction.operands.iter().skip(usize::from(instruction.op == Op::Select));
                let choices: Vec<_> =
                    choices.filter_map(|it| it.as_value()).map(|it| self.of(globals, function, it)).collect();
                self.either(value, &choices)
            }
            _ => {
                let device = instruction.ty.and_then(|ty| globals.storage_class(ty))
                    == Some(StorageClass::PhysicalStorageBuffer);
                let untraced = instruction.ty.filter(|_| !device).map(Untraced::Typed);
                Pointer::opaque(value, Reach { objects: Vec::new(), device, untraced }, Grid::ANY)
            }
        })
    }

    /// What an access chain on `base` adds to its offset, and which descriptor it picks.
    pub fn step(&mut self, globals: &Globals, base: Type, chain: Instruction<'_>) -> (Sum, Option<Value>) {
        let Some(pointee) = globals.pointee(base) else { return Default::default() };
        let mut indices = chain.operands.iter().skip(1).filter_map(|operand| operand.as_value());
        if is_descriptor_array(globals, base) {
            return (Sum::default(), indices.next());
        }
        (Sum::of_chain(globals, &mut self.layouts, chain.op, pointee, indices), None)
    }

    fn chain(
        &mut self,
        globals: &Globals,
        function: &Function,
        value: Value,
        chain: Instruction<'_>,
        base: Value,
    ) -> Pointer {
        let mut pointer = Pointer::clone(&self.of(globals, function, base));
        let Some(base_type) = function.type_of(base, globals) else { return pointer };
        let (sum, descriptor) = self.step(globals, base_type, chain);
        pointer.descriptor = descriptor.or(pointer.descriptor);
        pointer.grid = sum.added_to(pointer.grid, globals, function);
        pointer.sum.constant = pointer.sum.constant.wrapping_add(sum.constant);
        pointer.sum.terms.extend(sum.terms);
        if chain.op == Op::AccessChain
            && globals.storage_class(base_type) == Some(StorageClass::Uniform)
            && descriptor.is_none()
        {
            pointer.member =
                chain.global(1).and_then(|index| globals.constant_bits(index)).map(|index| index as u32);
        }
        if pointer.sum.terms.len() > MOST_TERMS {
            Pointer::opaque(value, pointer.reach, pointer.grid)
        } else {
            pointer
        }
    }

    fn either(&mut self, value: Value, choices: &[Rc<Pointer>]) -> Pointer {
        let mut reach = Reach::default();
        let mut grid = None;
        for choice in choices.iter().filter(|choice| !choice.is_nowhere()) {
            grid = Some(grid.map_or(choice.grid, |grid: Grid| grid.or(choice.grid)));
            reach.device |= choice.reach.device;
            reach.untraced = match (reach.untraced, choice.reach.untraced) {
                (Some(one), Some(other)) if one != other => Some(Untraced::Anywhere),
                (one, other) => one.or(other),
            };
            for &object in &choice.reach.objects {
                if reach.objects.contains(&object) {
                    continue;
                }
                if reach.objects.len() < MOST_OBJECTS {
                    reach.objects.push(object);
                } else {
                    self.leaked.push(object);
                    reach.untraced = Some(Untraced::Anywhere);
                }
            }
        }
        // A set that only grows, in one order, ends the rounds.
        if let Value::Local(inst) = value
            && let Some(before) = &self.of_insts[inst]
        {
            let dropped = reach.objects.iter().filter(|object| !before.reach.objects.contains(object));
            let mut objects: Vec<Value> = before.reach.objects.iter().chain(dropped).copied().collect();
            if objects.len() > MOST_OBJECTS {
                self.leaked.extend(objects.drain(MOST_OBJECTS..));
                reach.untraced = Some(Untraced::Anywhere);
            }
            reach.objects = objects;
        }
        Pointer::opaque(value, reach, grid.unwrap_or_default())
    }

    /// A pointer leaks where it becomes data.
    fn note_leaks(&mut self, globals: &Globals, function: &Function, user: Instruction<'_>) {
        let data = match user.op {
            // The value that is stored, or the initializer.
            Op::Store | Op::Variable => user.operands.get(1..2).unwrap_or_default(),
            Op::AtomicStore | Op::AtomicExchange | Op::AtomicCompareExchange => {
                user.operands.get(3..).unwrap_or_default()
            }
            Op::Bitcast if user.ty.is_some_and(|ty| is_pointer(globals, ty)) => &[],
            Op::ConvertPtrToU | Op::Bitcast => user.operands,
            Op::CompositeConstruct | Op::CompositeConstructReplicateEXT | Op::CompositeInsert => {
                user.operands
            }
            _ => &[],
        };
        for value in data.iter().filter_map(|operand| operand.as_value()) {
            if function.type_of(value, globals).is_some_and(|ty| is_pointer(globals, ty)) {
                let pointer = self.of(globals, function, value);
                self.leaked.extend(&pointer.reach.objects);
            }
        }
    }
}

/// An `OpSpecConstantOp` as the instruction that it computes. Any other stays as it is.
pub(super) fn as_operation(constant: Instruction<'_>) -> Instruction<'_> {
    match (constant.op, constant.literal(0)) {
        (Op::SpecConstantOp, Some(op)) => Instruction { op, operands: &constant.operands[1..], ..constant },
        _ => constant,
    }
}
