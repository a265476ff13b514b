//! Finds which pointers and images lead to memory that is decorated `Coherent` or `Volatile`.

use cranelift_entity::SecondaryMap;
use spiracle_grammar::{Decoration, Op};
use spiracle_ssa::{Function, Global, Globals, Inst, Module, Notes, Type, Value};
use spiracle_support::HashMap;

use crate::memory::is_chain;
use crate::types::part_type;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Marks {
    pub is_coherent: bool,
    pub is_volatile: bool,
}

impl Marks {
    fn with(self, other: Self) -> Self {
        Self {
            is_coherent: self.is_coherent || other.is_coherent,
            is_volatile: self.is_volatile || other.is_volatile,
        }
    }

    /// Those of the decorations on the members that `is_wanted` accepts. The target itself is no member.
    fn of(globals: &Globals, decorations: Notes, is_wanted: impl Fn(Option<u32>) -> bool) -> Self {
        let wanted = globals.notes(decorations).filter(|note| is_wanted(note.member()));
        let has = |kind| wanted.clone().any(|note| note.decoration().is_some_and(|found| found.0 == kind));
        Self { is_coherent: has(Decoration::Coherent), is_volatile: has(Decoration::Volatile) }
    }
}

pub(super) struct ModuleMarks {
    /// By type, those of all the members inside it.
    inside: HashMap<Global, Marks>,
    /// By function and position, those of every argument that a parameter is given.
    arguments: HashMap<(Global, usize), Marks>,
}

pub(super) struct FunctionMarks<'a> {
    module: &'a ModuleMarks,
    values: SecondaryMap<Inst, Marks>,
}

impl ModuleMarks {
    pub fn new(module: &Module) -> Self {
        let globals = &module.globals;
        let mut marks = Self { inside: HashMap::default(), arguments: HashMap::default() };
        for &ty in &module.declarations {
            let declaration = globals.get(ty);
            if matches!(declaration.op, Op::TypeStruct | Op::TypeArray | Op::TypeRuntimeArray) {
                let parts = declaration.globals().filter_map(|part| marks.inside.get(&part).copied());
                let all =
                    parts.fold(Marks::of(globals, declaration.attached.decorations, |_| true), Marks::with);
                marks.inside.insert(ty, all);
            }
        }
        let by_head: HashMap<Global, &Function> =
            module.functions.iter().map(|function| (function.head, function)).collect();
        let mut pending: Vec<&Function> = module.functions.iter().collect();
        while let Some(caller) = pending.pop() {
            for (callee, at, passed) in marks.in_function(globals, caller).arguments(globals, caller) {
                let known = marks.arguments.entry((callee, at)).or_default();
                if std::mem::replace(known, known.with(passed)) != *known {
                    pending.extend(by_head.get(&callee));
                }
            }
        }
        marks
    }

    pub fn in_function(&self, globals: &Globals, function: &Function) -> FunctionMarks<'_> {
        let mut marks = FunctionMarks { module: self, values: SecondaryMap::new() };
        for (at, &parameter) in function.parameters.iter().enumerate() {
            marks.values[parameter] = self.arguments.get(&(function.head, at)).copied().unwrap_or_default();
        }
        // Only a back edge of a phi needs a second round.
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for inst in function.parameters_and_insts() {
                let new = marks.values[inst].with(marks.derive(globals, function, inst));
                has_changed |= std::mem::replace(&mut marks.values[inst], new) != new;
            }
        }
        marks
    }
}

impl FunctionMarks<'_> {
    fn of(&self, globals: &Globals, value: Value) -> Marks {
        match value {
            Value::Global(global) => {
                let definition = globals.get(global);
                let own = Marks::of(globals, definition.attached.decorations, |member| member.is_none());
                // An untyped pointer may reach any member of the type that its variable or its chain names.
                let named =
                    if definition.op == Op::UntypedVariableKHR { definition.global(1) } else { Some(global) };
                own.with(named.and_then(|ty| self.module.inside.get(&ty)).copied().unwrap_or_default())
            }
            Value::Local(inst) => self.values[inst],
        }
    }

    /// Those of an access through a pointer or an image: of the way there, and of all that it covers.
    pub fn of_access(&self, globals: &Globals, function: &Function, through: Value) -> Marks {
        let pointee = function.type_of(through, globals).and_then(|ty| globals.pointee(ty));
        let inside = pointee.and_then(|ty| self.module.inside.get(&ty.0)).copied();
        self.of(globals, through).with(inside.unwrap_or_default())
    }

    fn derive(&self, globals: &Globals, function: &Function, inst: Inst) -> Marks {
        let instruction = function.get(inst);
        let leads_to_memory = |ty: Type| {
            let is_image = matches!(globals.get(ty).op, Op::TypeImage | Op::TypeSampledImage);
            is_image || globals.storage_class(ty).is_some() && instruction.op != Op::Load
        };
        if !instruction.ty.is_some_and(leads_to_memory) {
            return Marks::default();
        }
        let operands = instruction.operands.iter().filter_map(|operand| operand.as_value());
        let own = Marks::of(globals, instruction.attached.decorations, |_| true);
        let mut marks = operands.map(|operand| self.of(globals, operand)).fold(own, Marks::with);
        let first_index = if is_chain(instruction.op) { 1 } else { 2 };
        if is_chain(instruction.op)
            || matches!(instruction.op, Op::PtrAccessChain | Op::InBoundsPtrAccessChain)
        {
            let mut ty =
                instruction.value(0).and_then(|base| globals.pointee(function.type_of(base, globals)?));
            for index in &instruction.operands[first_index..] {
                let Some(whole) = ty else { break };
                let index = globals.constant_bits_of(*index).unwrap_or(0) as u32;
                marks = marks.with(Marks::of(globals, globals.get(whole).attached.decorations, |member| {
                    member == Some(index)
                }));
                ty = part_type(globals, whole, index);
            }
        }
        marks
    }

    /// The callee, the position and the marks of each argument of each call.
    fn arguments(&self, globals: &Globals, function: &Function) -> Vec<(Global, usize, Marks)> {
        let mut found = Vec::new();
        for call in function.insts().map(|inst| function.get(inst)).filter(|call| call.op == Op::FunctionCall)
        {
            let arguments = call.operands[1..].iter().filter_map(|operand| operand.as_value()).enumerate();
            found.extend(
                arguments
                    .filter_map(|(at, argument)| Some((call.global(0)?, at, self.of(globals, argument)))),
            );
        }
        found
    }
}
