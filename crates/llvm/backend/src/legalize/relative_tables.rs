//! Turns tables of relative offsets back into tables of pointers.
//!
//! For position-independent code, LLVM's optimizer stores the strings of a `switch` as 32-bit distances
//! from their table, and reads them with `llvm.load.relative`. An initializer in SPIR-V cannot hold its
//! own address, and a device may put two variables further apart than that.

use cranelift_entity::SecondaryMap;
use spiracle_llvm::{
    Align, BinaryOp, Body, CastOp, Constant, ConstantData, Definition, Flags, Global, Intrinsic, Linkage,
    Local, Module, Op, Type, TypeData, Value, Variable,
};
use spiracle_support::HashMap;

use super::builder::{Access, Builder};
use super::rewrite::{Old, Step};
use crate::{Program, Result};

const OFFSET_BYTES: u32 = 4;

/// The step that reads the tables which now hold pointers.
#[derive(Clone, Default)]
pub(super) struct RelativeTables {
    is_converted: SecondaryMap<Global, bool>,
    is_any_converted: bool,
}

/// The operands of a constant that is the expression `op`.
fn operands_of(module: &Module, constant: Constant, op: Op) -> Option<&[Constant]> {
    match &module.constants[constant] {
        ConstantData::Expression(own, _, operands) if *own == op => Some(operands),
        _ => None,
    }
}

/// The `target` of `trunc (sub (ptrtoint target, ptrtoint table))`.
fn target_of(module: &Module, table: Global, entry: Constant) -> Option<Constant> {
    let distance = operands_of(module, entry, Op::Cast(CastOp::Trunc)).map_or(entry, |wide| wide[0]);
    let &[target, base] = operands_of(module, distance, Op::Binary(BinaryOp::Sub))? else { return None };
    let pointer = |number| Some(operands_of(module, number, Op::Cast(CastOp::PtrToInt))?[0]);
    pointer(target).filter(|_| pointer(base).and_then(|base| module.global_at(base.into())) == Some(table))
}

/// What each entry leads to, if `table` is a relative table that no other module can see.
fn targets(module: &Module, table: Global) -> Option<Box<[Constant]>> {
    let data = &module.globals[table];
    let variable =
        data.variable().filter(|_| matches!(data.linkage, Linkage::Private | Linkage::Internal))?;
    let TypeData::Array { element: Type::I32, .. } = module.types[variable.ty] else { return None };
    let entries = module.constants.parts(variable.initializer?);
    let targets: Box<[_]> =
        entries.iter().map(|&entry| target_of(module, table, entry)).collect::<Option<_>>()?;
    let ty = module.constants.type_of(*targets.first()?);
    targets.iter().all(|&target| module.constants.type_of(target) == ty).then_some(targets)
}

impl RelativeTables {
    /// Converts each table that nothing uses but `llvm.load.relative`.
    pub fn convert(program: &mut Program) -> Self {
        let module = &mut program.module;
        let mut tables: HashMap<Global, _> =
            module.globals.keys().filter_map(|table| Some((table, targets(module, table)?))).collect();
        if tables.is_empty() {
            return Self::default();
        }
        for_each_other_use(module, |global| _ = tables.remove(&global));
        let mut this = Self { is_converted: SecondaryMap::new(), is_any_converted: true };
        for table in module.globals.keys() {
            let Some(targets) = tables.remove(&table) else { continue };
            let ty = module.types.array(module.constants.type_of(targets[0]), targets.len() as u64);
            let initializer = Some(module.constants.intern(ty, ConstantData::Members(targets)));
            let pointers = Variable { ty, is_constant: true, align: Align::default(), initializer };
            module.globals[table].definition = Definition::Variable(pointers);
            this.is_converted[table] = true;
        }
        this
    }
}

/// Finds the globals that code or another global uses, other than as the table of a relative load.
fn for_each_other_use(module: &Module, mut found: impl FnMut(Global)) {
    let mut seen_by = SecondaryMap::<Constant, Option<Global>>::new();
    for (user, data) in module.globals.iter() {
        let mut pending = match (&data.definition, data.body()) {
            (Definition::Variable(variable), _) => Vec::from_iter(variable.initializer),
            (Definition::Alias(target), _) => vec![*target],
            (_, Some(body)) => {
                let is_load = |local| body[local].op == Op::Intrinsic(Intrinsic::LoadRelative);
                let skipped = |local| is_load(local) && module.global_at(body.operands(local)[0]).is_some();
                let operands = body.locals().flat_map(|local| &body.operands(local)[skipped(local).into()..]);
                operands.filter_map(|operand| operand.as_constant()).collect()
            }
            _ => continue,
        };
        while let Some(constant) = pending.pop() {
            if seen_by[constant].replace(user) != Some(user) {
                pending.extend(module.constants.parts(constant));
                if let Some(used) = module.global_at(constant.into()).filter(|&used| used != user) {
                    found(used);
                }
            }
        }
    }
}

impl Step for RelativeTables {
    fn concerns(&mut self, program: &mut Program, body: &Body, local: Local) -> bool {
        body[local].op == Op::Intrinsic(Intrinsic::LoadRelative)
            && program.module.global_at(body.operands(local)[0]).is_some_and(|table| self.is_converted[table])
    }

    fn concerns_any(&mut self, program: &mut Program, body: &Body) -> bool {
        self.is_any_converted && body.locals().any(|local| self.concerns(program, body, local))
    }

    fn replace(&mut self, b: &mut Builder, old: &Old) -> Result<Value> {
        let index = b.with(BinaryOp::AShr, old.operands[1], OFFSET_BYTES.ilog2());
        let entry = b.advance(old.operands[0], old.instruction.ty, index);
        Ok(b.load(old.instruction.ty, entry, Access { align: Align::default(), flags: Flags::NONE }))
    }
}
