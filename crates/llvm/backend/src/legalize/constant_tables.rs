//! SPIR-V cannot cast a pointer out of constant storage. While such a cast is only read through, lowering
//! leaves it undone. One that is stored or passed on is made to point into a copy in global storage.

use cranelift_entity::{EntityRef, EntitySet};
use spiracle_llvm::{
    Body, CastOp, Constant, ConstantData, Definition, Global, GlobalData, Linkage, Local, Module, Op, Value,
};
use spiracle_support::HashMap;

use crate::builtins;
use crate::target::space;

/// Constant expressions must be gone from the functions.
pub(super) fn copy_where_cast(module: &mut Module) {
    if !module.globals.values().any(is_table) {
        return;
    }
    let mut copies = Copies::default();
    for (global, leaving) in module.map_bodies(|_, body| leaving_casts(module, body)) {
        if !leaving.is_empty()
            && let Some(mut body) = module.globals[global].take_body()
        {
            copies.redirect(module, &mut body, leaving);
            module.globals[global].set_body(body);
        }
    }
    // The copies have initializers too.
    let mut next = 0;
    while let Some(data) = module.globals.get(Global::new(next)) {
        let initializer = data.variable().and_then(|variable| variable.initializer);
        let initializer = initializer.map(|initializer| copies.in_initializer(module, initializer));
        if let Definition::Variable(variable) = &mut module.globals[Global::new(next)].definition {
            variable.initializer = initializer;
        }
        next += 1;
    }
}

fn is_table(data: &GlobalData) -> bool {
    data.space == space::CONSTANT && data.variable().is_some_and(|variable| variable.initializer.is_some())
}

/// The casts from constant storage whose results are stored or passed on.
fn leaving_casts(module: &Module, body: &Body) -> Vec<Local> {
    let is_from_constant = |local: Local| {
        let source = || body.type_of(&module.constants, body.operands(local)[0]);
        matches!(body[local].op, Op::Cast(CastOp::AddrSpaceCast))
            && module.types.space(source()) == Some(space::CONSTANT)
    };
    if !body.locals().any(is_from_constant) {
        return Vec::new();
    }
    let is_step = |op| matches!(op, Op::GetElementPtr(_) | Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast));
    let only_reads = |user: Local| match body[user].op {
        Op::Call => module
            .global_at(body.operands(user)[0])
            .is_some_and(|it| builtins::classify(&module.globals[it]).is_some()),
        op => is_step(op) || matches!(op, Op::Load(None) | Op::Intrinsic(_)),
    };
    let (mut passed_on, mut leaving) = (EntitySet::<Local>::new(), Vec::new());
    for &operand in body.locals().filter(|&user| !only_reads(user)).flat_map(|user| body.operands(user)) {
        let mut pointer = operand;
        while let Some(local) = pointer.as_local().filter(|&it| is_step(body[it].op) && passed_on.insert(it))
        {
            if is_from_constant(local) {
                leaving.push(local);
                break;
            }
            pointer = body.operands(local)[0];
        }
    }
    leaving
}

#[derive(Default)]
struct Copies {
    /// The address of the copy, for each address in a table.
    addresses: HashMap<Constant, Constant>,
    initializers: HashMap<Constant, Constant>,
}

impl Copies {
    /// Goes back from each of `casts` to the tables that it may point into.
    fn redirect(&mut self, module: &mut Module, body: &mut Body, casts: Vec<Local>) {
        let (mut pending, global_pointer) = (casts, module.types.pointer(space::GLOBAL));
        while let Some(user) = pending.pop() {
            for at in 0..body.operands(user).len() {
                let operand = body.operands(user)[at];
                if module.types.space(body.type_of(&module.constants, operand)) != Some(space::CONSTANT) {
                    continue;
                }
                if let Some(address) = operand.as_constant() {
                    body.operands_mut(user)[at] = Value::from(self.address(module, address));
                } else if let Some(local) = operand.as_local()
                    && let Op::GetElementPtr(_) | Op::Cast(CastOp::Bitcast) | Op::Phi | Op::Select =
                        body[local].op
                {
                    body[local].ty = global_pointer;
                    pending.push(local);
                }
            }
        }
    }

    /// The same place in the copy of the table that `address` points into.
    fn address(&mut self, module: &mut Module, address: Constant) -> Constant {
        if let Some(&known) = self.addresses.get(&address) {
            return known;
        }
        let data = match module.constants[address].clone() {
            ConstantData::Global(table) if is_table(&module.globals[table]) => {
                let mut copy = GlobalData {
                    space: space::GLOBAL,
                    linkage: Linkage::Internal,
                    ..module.globals[table].clone()
                };
                copy.origin.attachments = Default::default();
                ConstantData::Global(module.globals.push(copy))
            }
            ConstantData::Expression(
                op @ (Op::GetElementPtr(_) | Op::Cast(CastOp::Bitcast)),
                flags,
                mut parts,
            ) => {
                parts[0] = self.address(module, parts[0]);
                ConstantData::Expression(op, flags, parts)
            }
            data @ (ConstantData::Zero | ConstantData::Undefined) => data,
            _ => return address,
        };
        let copy = module.constants.intern(module.types.pointer(space::GLOBAL), data);
        *self.addresses.entry(address).or_insert(copy)
    }

    fn in_initializer(&mut self, module: &mut Module, constant: Constant) -> Constant {
        let is_compound = |&part: &Constant| !module.constants.parts(part).is_empty();
        let is_cast = matches!(
            module.constants[constant],
            ConstantData::Expression(Op::Cast(CastOp::AddrSpaceCast), ..)
        );
        if !is_cast && !module.constants.parts(constant).iter().any(is_compound) {
            return constant;
        } else if let Some(&known) = self.initializers.get(&constant) {
            return known;
        }
        let mut data = module.constants[constant].clone();
        if let ConstantData::Members(parts) | ConstantData::Expression(_, _, parts) = &mut data {
            for part in parts {
                let leaves =
                    is_cast && module.types.space(module.constants.type_of(*part)) == Some(space::CONSTANT);
                *part = if leaves { self.address(module, *part) } else { self.in_initializer(module, *part) };
            }
        }
        let rebuilt = module.constants.intern(module.constants.type_of(constant), data);
        *self.initializers.entry(constant).or_insert(rebuilt)
    }
}
