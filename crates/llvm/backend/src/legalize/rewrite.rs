//! Builds a function anew, letting a step replace the instructions that concern it.

use std::marker::PhantomData;

use cranelift_entity::{EntityRef, SecondaryMap};
use spiracle_llvm::{
    Block, Body, Constant, ConstantData, Instruction, Intrinsic, Local, Op, Operand, Origin, Type, TypeData,
    Value,
};
use spiracle_support::HashMap;

use super::builder::Builder;
use crate::{Program, Refusal, Result, builtins, refuse};

pub(super) type Outcome<T> = Result<T, (Origin, Refusal)>;

/// An instruction being replaced.
pub(super) struct Old<'a> {
    pub instruction: Instruction,
    /// The operands, as values of the new body. A parameter has itself.
    pub operands: &'a [Value],
    /// The types that the operands had in the old body.
    pub types: &'a [Type],
}

pub(super) trait Step {
    /// Whether the instruction must be replaced. The rest are copied.
    fn concerns(&mut self, program: &mut Program, body: &Body, local: Local) -> bool;

    /// Whether any instruction must be replaced.
    fn concerns_any(&mut self, program: &mut Program, body: &Body) -> bool {
        body.locals().any(|local| self.concerns(program, body, local))
    }

    /// Builds the replacement, and returns what stands for its result.
    fn replace(&mut self, b: &mut Builder, old: &Old) -> Result<Value>;

    /// What stands for a value of type `ty` in the new body.
    fn retype(&mut self, _: &mut Program, ty: Type) -> Type {
        ty
    }

    /// What stands for a constant operand.
    fn constant(&mut self, _: &mut Program, constant: Constant) -> Value {
        constant.into()
    }

    /// Builds what the function starts with.
    fn prologue(&mut self, _: &mut Builder, _old: &Body) -> Result<()> {
        Ok(())
    }
}

/// The body that a step makes of `body`, if it has anything to do. That has no unreachable blocks.
pub(super) fn rebuilt(step: &mut impl Step, program: &mut Program, body: &Body) -> Outcome<Option<Body>> {
    if !step.concerns_any(program, body) {
        return Ok(None);
    }
    let mut rebuild = Rebuild {
        b: Builder::new(program, body.weight()),
        old: body,
        values: SecondaryMap::with_default(Value::NONE),
        heads: SecondaryMap::new(),
        tails: SecondaryMap::new(),
    };
    rebuild.all(step).and_then(|()| rebuild.b.reserve(0)).map_err(|why| (rebuild.b.origin, why))?;
    Ok(Some(rebuild.b.body))
}

struct Rebuild<'a> {
    b: Builder<'a>,
    old: &'a Body,
    values: SecondaryMap<Local, Value>,
    /// A replacement may branch, so an old block has a first new block and a last one.
    heads: SecondaryMap<Block, Option<Block>>,
    tails: SecondaryMap<Block, Option<Block>>,
}

impl Rebuild<'_> {
    fn all(&mut self, step: &mut impl Step) -> Result<()> {
        let old = self.old;
        for parameter in old.parameters() {
            let ty = step.retype(self.b.program, old[parameter].ty);
            self.values[parameter] = self.b.body.push(Instruction { ty, ..old[parameter] }, &[]).into();
        }
        let order = old.dominance_order();
        for &block in &order {
            self.heads[block] = Some(self.b.body.add_block());
        }
        let (mut operands, mut types, mut phis) = (Vec::new(), Vec::new(), Vec::new());
        for (head, &block) in order.iter().enumerate() {
            self.b.start_block(Block::new(head));
            if head == 0 {
                self.b.origin = old[Local::new(0)].origin;
                step.prologue(&mut self.b, old)?;
            }
            for local in old.parameters().take(if head == 0 { usize::MAX } else { 0 }).chain(old.block(block))
            {
                let instruction = old[local];
                self.b.origin = Origin { attachments: Default::default(), ..instruction.origin };
                operands.clear();
                match instruction.op {
                    Op::Parameter => operands.push(self.values[local]),
                    Op::Phi => {
                        let is_reached = |pair: &&[Value]| {
                            pair[1].as_block().is_some_and(|from| self.heads[from].is_some())
                        };
                        operands.extend(old.operands(local).chunks(2).filter(is_reached).flatten());
                        let ty = step.retype(self.b.program, instruction.ty);
                        self.values[local] = self.b.push(Instruction { ty, ..instruction }, &operands);
                        phis.extend(self.values[local].as_local());
                        continue;
                    }
                    _ => operands.extend(old.operands(local).iter().map(|&value| self.value(step, value))),
                }
                if step.concerns(self.b.program, old, local) {
                    types.clear();
                    types.extend(
                        old.operands(local)
                            .iter()
                            .map(|&it| old.type_of(&self.b.program.module.constants, it)),
                    );
                    self.values[local] =
                        step.replace(&mut self.b, &Old { instruction, operands: &operands, types: &types })?;
                    self.b.reserve(0)?;
                } else if instruction.op != Op::Parameter {
                    self.values[local] = self.b.push(instruction, &operands);
                }
            }
            self.tails[block] = Some(self.b.block);
        }
        for phi in phis {
            for at in 0..self.b.body.operands(phi).len() {
                let operand = self.b.body.operands(phi)[at];
                let tail = operand.as_block().and_then(|from| self.tails[from]);
                self.b.body.operands_mut(phi)[at] =
                    tail.map_or_else(|| self.value(step, operand), Value::from);
            }
        }
        Ok(())
    }

    fn value(&mut self, step: &mut impl Step, value: Value) -> Value {
        match value.unpack() {
            Operand::Local(local) => self.values[local],
            Operand::Constant(constant) => step.constant(self.b.program, constant),
            Operand::Block(block) => self.heads[block].map_or(value, Value::from),
            Operand::Literal(_) => value,
        }
    }
}

/// A family of types that SPIR-V lacks. Each has a *carrier*: one legal type that holds its values.
/// So a `phi`, a call or a member of a struct needs nothing but the new type.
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
