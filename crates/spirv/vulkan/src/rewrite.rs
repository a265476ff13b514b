//! The walk that passes share when they expand some instructions in place.

use cranelift_entity::{EntityRef, SecondaryMap};
use spiracle_grammar::{ExtInstSet, Op};
use spiracle_ssa::{
    Attached, Block, Builder, Function, Global, Globals, Inst, Instruction, Module, Operand, Type, Value,
};
use spiracle_support::{Diagnostic, ErrorKind, Place};

use crate::term::{Code, Term};

/// Why something cannot be compiled. The walk adds the place.
pub(crate) type Refusal = String;
pub(crate) type Result<T, E = Refusal> = std::result::Result<T, E>;

/// What becomes of an instruction.
pub(crate) enum Change {
    Keep,
    Replace(Value),
    Remove,
}

impl From<Option<Value>> for Change {
    fn from(result: Option<Value>) -> Self {
        result.map_or(Self::Remove, Self::Replace)
    }
}

impl From<Term<'_>> for Change {
    fn from(term: Term<'_>) -> Self {
        Self::Replace(term.value)
    }
}

/// A copy of the instruction that is being expanded.
pub(crate) struct Old<'c> {
    pub code: &'c Code<'c>,
    pub inst: Inst,
    pub op: Op,
    pub ty: Option<Type>,
    pub operands: Vec<Operand>,
    pub attached: Attached,
}

impl<'c> Old<'c> {
    pub fn malformed(&self) -> Refusal {
        format!("this {} does not have the operands that it should", self.op)
    }

    pub fn result_type(&self) -> Result<Type> {
        self.ty.ok_or_else(|| self.malformed())
    }

    pub fn value(&self, at: usize) -> Result<Value> {
        self.operands.get(at).and_then(|operand| operand.as_value()).ok_or_else(|| self.malformed())
    }

    /// An operand that is a scalar or a vector.
    pub fn term(&self, at: usize) -> Result<Term<'c>> {
        Term::of(self.code, self.value(at)?).ok_or_else(|| self.malformed())
    }

    pub fn literal<T: From<u32>>(&self, at: usize) -> Option<T> {
        self.operands.get(at)?.as_literal()
    }

    /// The bits of an operand that is a constant.
    pub fn constant(&self, at: usize) -> Option<u64> {
        let builder = self.code.borrow();
        let Value::Global(constant) = builder.function.resolve(self.operands.get(at)?.as_value()?) else {
            return None;
        };
        builder.globals.constant_bits(constant)
    }

    /// Writes it again with other operands. There is a value if it has a result.
    pub fn again(&self, op: Op, operands: &[Operand]) -> Option<Value> {
        let builder = &mut *self.code.borrow_mut();
        let inst = builder.push(op, self.ty, operands);
        *builder.function.attached_mut(inst) = self.attached;
        self.ty.map(|_| inst.into())
    }
}

/// Lets `expand` write new code before each instruction that `is_wanted`. That code may branch.
pub(crate) fn rewrite(
    globals: &mut Globals,
    function: &mut Function,
    is_wanted: impl Fn(&Globals, &Function, Inst) -> bool,
    mut expand: impl for<'c> FnMut(&Old<'c>) -> Result<Change>,
) -> Result<(), Diagnostic> {
    let old_count = function.inst_count();
    let mut ends: SecondaryMap<Block, Option<Block>> = SecondaryMap::new();
    for first in std::mem::take(&mut function.order) {
        function.order.push(first);
        if !function.blocks[first].insts.iter().any(|&inst| is_wanted(globals, function, inst)) {
            continue;
        }
        let mut block = first;
        for inst in std::mem::take(&mut function.blocks[first].insts) {
            let mut change = Change::Keep;
            if is_wanted(globals, function, inst) {
                let Instruction { op, ty, operands, attached } = function.get(inst);
                let operands = operands.to_vec();
                let code = Code::new(Builder { globals, function, block, attached: attached.place() });
                let outcome = expand(&Old { code: &code, inst, op, ty, operands, attached });
                block = code.borrow().block;
                change = outcome.map_err(|why| unsupported(globals, attached, why))?;
            }
            match change {
                Change::Keep => function.blocks[block].insts.push(inst),
                Change::Replace(value) => function.replace(inst, value),
                Change::Remove => {}
            }
        }
        if block != first {
            ends[first] = Some(block);
        }
    }
    if !ends.is_empty() {
        let is_old_phi = |inst: &Inst| inst.index() < old_count && function.get(*inst).op == Op::Phi;
        for phi in function.insts().filter(is_old_phi).collect::<Vec<_>>() {
            for operand in function.operands_mut(phi) {
                *operand = operand.as_block().and_then(|from| ends[from]).map_or(*operand, Operand::from);
            }
        }
    }
    function.resolve_aliases();
    Ok(())
}

/// Lets `write` add code to the entry block, just after the variables. That code must not branch.
pub(crate) fn at_entry(
    globals: &mut Globals,
    function: &mut Function,
    attached: Attached,
    write: impl for<'c> FnOnce(&'c Code<'c>),
) {
    let entry = function.order[0];
    let is_variable = |inst: &&Inst| function.get(**inst).op == Op::Variable;
    let variables = function.blocks[entry].insts.iter().take_while(is_variable).count();
    let mut rest = function.blocks[entry].insts.split_off(variables);
    write(&Code::new(Builder { globals, function, block: entry, attached }));
    function.blocks[entry].insts.append(&mut rest);
}

/// An error at an instruction: in the text that was compiled, or else at the line that the module gives.
pub(crate) fn unsupported(globals: &Globals, attached: Attached, why: impl Into<String>) -> Diagnostic {
    let place = match Place::from(attached.origin) {
        Place::Whole => globals.place_of(attached),
        in_text => in_text,
    };
    Diagnostic::error(place, why).of_kind(ErrorKind::Unsupported)
}

/// A module's imports of one extended set.
pub(crate) struct Imports(Vec<Global>);

impl Imports {
    pub fn of(module: &mut Module, set: ExtInstSet) -> Self {
        let interned = module.globals.import(set);
        let mut imports = Self::named(module, set.import_name());
        imports.0.push(interned);
        imports
    }

    /// Those that the module lists.
    pub fn named(module: &Module, name: &str) -> Self {
        let globals = &module.globals;
        let is_it = |global: &Global| {
            globals.get(*global).op == Op::ExtInstImport && globals.import_name(*global) == name
        };
        Self(module.declarations.iter().copied().filter(is_it).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains(&self, global: Global) -> bool {
        self.0.contains(&global)
    }

    /// Which of the set's instructions this is.
    pub fn number_of(&self, instruction: Instruction<'_>) -> Option<u32> {
        (instruction.op == Op::ExtInst && self.contains(instruction.global(0)?))
            .then(|| instruction.literal(1))?
    }
}
