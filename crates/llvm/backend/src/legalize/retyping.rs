//! Removes a family of types that SPIR-V lacks, such as the integers of odd widths.
//!
//! Each type of the family has a *carrier*: one legal type that holds its values. So a `phi`, a call or a
//! member of a struct needs nothing but the new type, and a [`Family`] only says how to compute on carriers.

use std::marker::PhantomData;

use spiracle_llvm::{Body, Constant, ConstantData, Instruction, Intrinsic, Local, Op, Type, TypeData, Value};
use spiracle_support::HashMap;

use super::builder::Builder;
use super::rewrite::{Old, Step};
use crate::{Program, Result, builtins, refuse};

pub(super) trait Family {
    /// Whether `ty` is of the family, or holds something that is.
    fn occurs_in(program: &mut Program, ty: Type) -> bool;

    /// The carrier of a type of the family itself.
    fn carrier(program: &mut Program, ty: Type) -> Type;

    /// A constant of the family, which is neither zero nor undefined, in its carrier.
    fn constant(program: &mut Program, constant: Constant, carrier: Type) -> Constant;

    /// Replaces an operation on the family. Returns nothing for one that only moves values.
    fn replace(b: &mut Builder, old: &Old, carrier: Type) -> Result<Option<Value>>;
}

/// The step that removes a family.
pub(super) struct Retyping<F> {
    carriers: HashMap<Type, Type>,
    constants: HashMap<Constant, Constant>,
    family: PhantomData<F>,
}

impl<F> Default for Retyping<F> {
    fn default() -> Self {
        Self { carriers: HashMap::default(), constants: HashMap::default(), family: PhantomData }
    }
}

impl<F: Family> Retyping<F> {
    pub fn carrier(&mut self, program: &mut Program, ty: Type) -> Type {
        if !F::occurs_in(program, ty) {
            return ty;
        }
        if let Some(&carrier) = self.carriers.get(&ty) {
            return carrier;
        }
        let carrier = match program.module.types[ty].clone() {
            TypeData::Array { element, length } => {
                let element = self.carrier(program, element);
                program.module.types.array(element, length)
            }
            TypeData::Struct(body) => {
                let members = body.members.iter().map(|&member| self.carrier(program, member)).collect();
                program.module.types.tuple(members, body.packed)
            }
            _ => F::carrier(program, ty),
        };
        self.carriers.insert(ty, carrier);
        carrier
    }

    fn carried_constant(&mut self, program: &mut Program, constant: Constant) -> Constant {
        let ty = program.module.constants.type_of(constant);
        if !F::occurs_in(program, ty) {
            return constant;
        }
        if let Some(&carried) = self.constants.get(&constant) {
            return carried;
        }
        let carrier = self.carrier(program, ty);
        let carried = match program.module.constants[constant].clone() {
            // A carrier may have bits that must stay clear, which an undefined one would not.
            ConstantData::Zero | ConstantData::Undefined => {
                program.module.constants.zero(&program.module.types, carrier)
            }
            ConstantData::Members(members) if program.module.types.is_aggregate(ty) => {
                let members = members.iter().map(|&member| self.carried_constant(program, member)).collect();
                program.module.constants.intern(carrier, ConstantData::Members(members))
            }
            _ => F::constant(program, constant, carrier),
        };
        self.constants.insert(constant, carried);
        carried
    }
}

impl<F: Family> Step for Retyping<F> {
    fn concerns(&mut self, program: &mut Program, body: &Body, local: Local) -> bool {
        F::occurs_in(program, body[local].ty)
            || body
                .operands(local)
                .iter()
                .any(|&value| F::occurs_in(program, body.type_of(&program.module.constants, value)))
    }

    fn concerns_any(&mut self, program: &mut Program, body: &Body) -> bool {
        body.locals().any(|local| F::occurs_in(program, body[local].ty))
            || body
                .constants()
                .any(|constant| F::occurs_in(program, program.module.constants.type_of(constant)))
    }

    fn replace(&mut self, b: &mut Builder, old: &Old) -> Result<Value> {
        let ty = self.carrier(b.program, old.instruction.ty);
        match old.instruction.op {
            Op::Call => check_call(b, old)?,
            Op::Intrinsic(
                Intrinsic::Hint | Intrinsic::Trap | Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd,
            ) => {
                return Ok(Value::NONE);
            }
            _ => {}
        }
        Ok(match F::replace(b, old, ty)? {
            Some(value) => value,
            None if old.instruction.op == Op::Parameter => old.operands[0],
            None => b.push(Instruction { ty, ..old.instruction }, old.operands),
        })
    }

    fn retype(&mut self, program: &mut Program, ty: Type) -> Type {
        self.carrier(program, ty)
    }

    fn constant(&mut self, program: &mut Program, constant: Constant) -> Value {
        self.carried_constant(program, constant).into()
    }
}

/// A builtin would compute on the carrier as if it were the value, which only suits a lone lane.
fn check_call(b: &mut Builder, old: &Old) -> Result<()> {
    let Some(callee) = b.program.module.global_at(old.operands[0]) else { return Ok(()) };
    for &ty in old.types.iter().chain([&old.instruction.ty]) {
        let (layout, module) = (b.program.layout(ty), &b.program.module);
        let is_odd = layout.has_odd_integer || layout.has_odd_vector && module.types.lanes(ty) != Some(1);
        if is_odd && builtins::classify(&module.globals[callee]).is_some() {
            let (name, ty) = (&module.globals[callee].name, module.types.display(ty));
            return refuse(format!("the builtin `{name}` has no form for `{ty}`"));
        }
    }
    Ok(())
}
