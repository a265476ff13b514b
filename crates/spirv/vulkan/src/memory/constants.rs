//! Constants that hold addresses, and constants as bytes.

use spiracle_grammar::{Decoration, Op, StorageClass};
use spiracle_ssa::{Function, Global, Globals, Instruction, Module, Operand, Type, Value};
use spiracle_support::{HashMap, HashSet, limits};

use super::carriers::{Carriers, Tags, is_pointer};
use super::layout::Layouts;
use super::offsets::{Sum, is_chain};
use super::pointers::{as_operation, is_cast};
use crate::Source;
use crate::rewrite::Result;

/// What the functions of a module must agree on.
pub(crate) struct Variables {
    pub(super) tags: Tags,
    /// From 1, so that no address is null.
    pub(super) numbers: HashMap<Global, u32>,
    /// Those that an untraced pointer may be into, whichever function it is in.
    pub(super) leaked: Vec<Global>,
}

impl Variables {
    pub(super) fn of(module: &Module, source: Source) -> Self {
        let globals = &module.globals;
        let variables: Vec<Global> =
            globals.handles().filter(|&it| globals.get(it).op == Op::Variable).collect();
        let locals = |function: &Function| {
            let is_object = |op| matches!(op, Op::Variable | Op::FunctionCall);
            function.parameters.len()
                + function.insts().filter(|&inst| is_object(function.get(inst).op)).count()
        };
        let most = variables.len() + module.functions.iter().map(locals).max().unwrap_or(0);
        let mut seen = HashSet::default();
        let mut pending: Vec<Global> =
            variables.iter().filter_map(|&variable| globals.get(variable).global(1)).collect();
        pending.extend(
            module.declarations.iter().filter(|&&it| as_operation(globals.get(it)).op == Op::ConvertPtrToU),
        );
        pending.extend(
            module.declarations.iter().filter(|&&it| globals.get(it).op == Op::SpecConstantComposite),
        );
        while let Some(constant) = pending.pop() {
            if seen.insert(constant) && globals.get(constant).op != Op::Variable {
                pending
                    .extend(globals.get(constant).operands.iter().filter_map(|operand| operand.as_global()));
            }
        }
        // What a host binds outlives a function, and so may its address.
        let is_bound = |variable: Global| {
            globals.has_decoration(globals.get(variable).attached.decorations, Decoration::Binding)
        };
        let outlives = |variable: Global| match source {
            Source::Kernel => {
                globals.get(variable).literal(0) == Some(StorageClass::CrossWorkgroup)
                    && !is_constant(globals, variable)
            }
            Source::Shader => is_bound(variable),
        };
        Self {
            tags: Tags { source, bits: usize::BITS - most.leading_zeros() },
            leaked: variables
                .iter()
                .copied()
                .filter(|&variable| seen.contains(&variable) || outlives(variable))
                .collect(),
            numbers: variables.into_iter().zip(1..).collect(),
        }
    }

    /// Gives `new` the addresses that `old` had.
    pub(crate) fn rename(&mut self, old: Global, new: Global) {
        self.numbers.extend(self.numbers.get(&old).copied().map(|number| (new, number)));
        self.leaked.iter_mut().filter(|leaked| **leaked == old).for_each(|leaked| *leaked = new);
    }

    /// The bits of a scalar constant, which may be an address or be computed from some.
    fn bits(&self, globals: &Globals, layouts: &mut Layouts, constant: Global) -> Result<u64> {
        let operation = as_operation(globals.get(constant));
        let mut operand = |at| self.bits(globals, layouts, operation.global(at).ok_or_else(not_constant)?);
        let bits = match operation.op {
            Op::Variable => {
                self.tags.bits_of_address(*self.numbers.get(&constant).ok_or_else(not_constant)?, 0)
            }
            Op::ConstantNull | Op::Undef => 0,
            Op::ConvertPtrToU | Op::ConvertUToPtr | Op::UConvert => operand(0)?,
            Op::IAdd => operand(0)?.wrapping_add(operand(1)?),
            Op::ISub => operand(0)?.wrapping_sub(operand(1)?),
            op if is_cast(op) => operand(0)?,
            op if is_chain(op) => {
                let base = operand(0)?;
                let pointee = operation
                    .global(0)
                    .and_then(|base| globals.pointee(globals.get(base).ty?))
                    .ok_or_else(not_constant)?;
                let indices = operation.operands[1..].iter().filter_map(|operand| operand.as_value());
                let sum = Sum::of_chain(globals, layouts, op, pointee, indices);
                sum.terms
                    .is_empty()
                    .then(|| base.wrapping_add(sum.constant as u64))
                    .ok_or_else(not_constant)?
            }
            _ => globals.constant_bits(constant).ok_or_else(not_constant)?,
        };
        Ok(bits & operation.ty.and_then(|ty| globals.shape(ty)).map_or(u64::MAX, |shape| shape.format.mask()))
    }

    /// Writes a constant into `bytes`, which start at it and are zero.
    pub(crate) fn write(
        &self,
        globals: &Globals,
        layouts: &mut Layouts,
        constant: Global,
        bytes: &mut [u8],
    ) -> Result<()> {
        let definition = globals.get(constant);
        let layout = layouts.of(globals, definition.ty.ok_or_else(not_constant)?);
        match definition.op {
            Op::ConstantNull | Op::Undef => {}
            Op::ConstantComposite | Op::SpecConstantComposite => {
                for ((offset, _), part) in
                    layout.each_part().zip(definition.operands.iter().filter_map(|it| it.as_global()))
                {
                    self.write(globals, layouts, part, bytes.get_mut(offset as usize..).unwrap_or_default())?;
                }
            }
            _ => {
                let bits = self.bits(globals, layouts, constant)?.to_le_bytes();
                bytes.iter_mut().zip(bits).take(layout.size as usize).for_each(|(byte, new)| *byte = new);
            }
        }
        Ok(())
    }
}

fn not_constant() -> String {
    "a constant is computed in a way that Vulkan does not allow".to_owned()
}

/// The text that a pointer into a constant table of bytes is at, up to its zero.
pub(crate) fn constant_string(globals: &Globals, function: &Function, mut pointer: Value) -> Option<Vec<u8>> {
    let mut layouts = Layouts::default();
    let mut offset = 0i64;
    let table = loop {
        let step = match function.resolve(pointer) {
            Value::Global(global) if globals.get(global).op == Op::Variable => {
                break globals.get(global).global(1)?;
            }
            Value::Global(global) => as_operation(globals.get(global)),
            Value::Local(inst) => function.get(inst),
        };
        pointer = step.value(0).filter(|_| is_cast(step.op) || is_chain(step.op))?;
        if is_chain(step.op) {
            let pointee = globals.pointee(function.type_of(pointer, globals)?)?;
            let indices = step.operands[1..].iter().filter_map(|index| index.as_value());
            let sum = Some(Sum::of_chain(globals, &mut layouts, step.op, pointee, indices))
                .filter(|sum| sum.terms.is_empty())?;
            offset = offset.wrapping_add(sum.constant);
        }
    };
    let size = Some(layouts.of(globals, globals.get(table).ty?).size)
        .filter(|&size| size <= limits::CONSTANT_ELEMENTS)?;
    let mut bytes = vec![0; size as usize];
    let no_addresses = Variables {
        tags: Tags { source: Source::Kernel, bits: 0 },
        numbers: HashMap::default(),
        leaked: Vec::new(),
    };
    no_addresses.write(globals, &mut layouts, table, &mut bytes).ok()?;
    Some(bytes.into_iter().skip(offset.try_into().ok()?).take_while(|&byte| byte != 0).collect())
}

/// Whether no function may write to a variable.
pub(crate) fn is_constant(globals: &Globals, variable: Global) -> bool {
    let definition = globals.get(variable);
    definition.literal(0) == Some(StorageClass::UniformConstant)
        || globals.has_decoration(definition.attached.decorations, Decoration::Constant)
}

/// Gives constants addresses in place of pointers.
pub(super) struct Constants<'a> {
    pub variables: &'a Variables,
    pub carriers: Carriers,
    known: HashMap<Global, Global>,
}

impl<'a> Constants<'a> {
    pub fn new(variables: &'a Variables) -> Self {
        Self { variables, carriers: Carriers::new(variables.tags.source), known: HashMap::default() }
    }

    pub fn carried(&mut self, globals: &mut Globals, layouts: &mut Layouts, value: Value) -> Result<Value> {
        match value {
            Value::Global(constant) if may_hold_address(globals, constant) => {
                self.constant(globals, layouts, constant).map(Value::from)
            }
            _ => Ok(value),
        }
    }

    pub fn constant(
        &mut self,
        globals: &mut Globals,
        layouts: &mut Layouts,
        constant: Global,
    ) -> Result<Global> {
        let (Some(ty), true) = (globals.get(constant).ty, may_hold_address(globals, constant)) else {
            return Ok(constant);
        };
        if let Some(&known) = self.known.get(&constant) {
            return Ok(known);
        }
        let op = globals.get(constant).op;
        let carrier = self.carriers.of_type(globals, ty);
        let new = match op {
            Op::ConstantNull | Op::Undef => globals.intern(Instruction::new(op, Some(carrier), &[])),
            Op::ConstantComposite if carrier == ty => constant,
            Op::ConstantComposite | Op::SpecConstantComposite => {
                self.composite(globals, layouts, constant, carrier)?
            }
            _ if is_pointer(globals, ty) => {
                let bits = self.variables.bits(globals, layouts, constant)?;
                self.variables.tags.constant(globals, bits)
            }
            // One that depends on specialization stays.
            _ => self
                .variables
                .bits(globals, layouts, constant)
                .map_or(constant, |bits| globals.splat(ty, bits)),
        };
        self.known.insert(constant, new);
        Ok(new)
    }

    fn composite(
        &mut self,
        globals: &mut Globals,
        layouts: &mut Layouts,
        constant: Global,
        ty: Type,
    ) -> Result<Global> {
        let old: Vec<Global> =
            globals.get(constant).operands.iter().filter_map(|part| part.as_global()).collect();
        let parts: Vec<Global> =
            old.iter().map(|&part| self.constant(globals, layouts, part)).collect::<Result<_>>()?;
        if parts == old {
            return Ok(constant);
        }
        let is_late =
            |&part: &Global| (Op::SpecConstantTrue..=Op::SpecConstantOp).contains(&globals.get(part).op);
        let op = if parts.iter().any(is_late) { Op::SpecConstantComposite } else { Op::ConstantComposite };
        Ok(globals.intern(Instruction::new(
            op,
            Some(ty),
            &parts.into_iter().map(Operand::from).collect::<Vec<_>>(),
        )))
    }
}

pub(super) fn may_hold_address(globals: &Globals, global: Global) -> bool {
    let definition = globals.get(global);
    match definition.op {
        Op::Variable | Op::SpecConstantOp | Op::SpecConstantComposite => true,
        Op::ConstantNull | Op::Undef | Op::ConstantComposite => {
            definition.ty.is_some_and(|ty| globals.shape(ty).is_none())
        }
        _ => false,
    }
}
