//! Builds a function anew, letting a step replace the instructions that concern it.

use cranelift_entity::{EntityRef, SecondaryMap};
use spiracle_llvm::{Block, Body, Constant, Instruction, Local, Op, Operand, Origin, Type, Value};

use super::builder::Builder;
use crate::{Program, Refusal, Result};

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
            for local in old.parameters().take_while(|_| head == 0).chain(old.block(block)) {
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
