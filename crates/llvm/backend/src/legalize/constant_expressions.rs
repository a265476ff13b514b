//! Turns the constant expressions that a function uses into instructions at its start, and likewise
//! the aggregates that hold an address. No other step then meets one.

use cranelift_entity::SecondaryMap;
use spiracle_llvm::{Body, Constant, ConstantData, Definition, Instruction, Local, Module, Op, Value};
use spiracle_support::{HashMap, limits};

use super::builder::{Builder, Values};
use super::rewrite::{Old, Step};
use crate::{Program, Result, refuse};

#[derive(Default)]
pub(super) struct Expander {
    is_computed: SecondaryMap<Constant, Option<bool>>,
    values: HashMap<Constant, Value>,
}

impl Expander {
    pub fn start_function(&mut self) {
        self.values = HashMap::default();
    }

    #[inline]
    fn is_computed(&mut self, module: &Module, constant: Constant) -> bool {
        self.is_computed[constant].unwrap_or_else(|| self.classify(module, constant))
    }

    #[cold]
    fn classify(&mut self, module: &Module, constant: Constant) -> bool {
        let is_address = |part| matches!(module.constants[part], ConstantData::Global(_));
        let answer = match &module.constants[constant] {
            ConstantData::Expression(..) => true,
            ConstantData::Global(global) => {
                matches!(module.globals[*global].definition, Definition::Alias(_))
            }
            ConstantData::Members(parts) => {
                parts.iter().any(|&part| is_address(part) || self.is_computed(module, part))
            }
            _ => false,
        };
        *self.is_computed[constant].insert(answer)
    }

    fn compute(&mut self, b: &mut Builder, constant: Constant, depth: usize) -> Result<Value> {
        let module = &b.program.module;
        if let Some(&value) = self.values.get(&constant) {
            return Ok(value);
        } else if !self.is_computed(module, constant) {
            return Ok(constant.into());
        } else if depth > limits::NESTING {
            return refuse("an alias stands for itself");
        }
        let ty = module.constants.type_of(constant);
        let (op, flags, parts) = match module.constants[constant].clone() {
            ConstantData::Expression(op, flags, parts) => (op, flags, parts),
            ConstantData::Members(parts) => (Op::Construct, Default::default(), parts),
            ConstantData::Global(global) => match module.globals[global].definition {
                Definition::Alias(target) => {
                    let value = self.compute(b, target, depth + 1)?;
                    self.values.insert(constant, value);
                    return Ok(value);
                }
                _ => return Ok(constant.into()),
            },
            _ => return Ok(constant.into()),
        };
        let operands =
            parts.iter().map(|&part| self.compute(b, part, depth + 1)).collect::<Result<Values>>()?;
        let value = b.push(Instruction { flags, origin: b.origin, ..Instruction::new(op, ty) }, &operands);
        self.values.insert(constant, value);
        b.reserve(0).map(|()| value)
    }
}

impl Step for Expander {
    fn concerns(&mut self, program: &mut Program, body: &Body, local: Local) -> bool {
        let mut constants = body.operands(local).iter().filter_map(|operand| operand.as_constant());
        constants.any(|constant| self.is_computed(&program.module, constant))
    }

    fn concerns_any(&mut self, program: &mut Program, body: &Body) -> bool {
        body.constants().any(|constant| self.is_computed(&program.module, constant))
    }

    fn prologue(&mut self, b: &mut Builder, old: &Body) -> Result<()> {
        // A dead block may name a global that has been dropped.
        for local in old.dominance_order().into_iter().flat_map(|block| old.block(block)) {
            b.origin.offset = old[local].origin.offset;
            for constant in old.operands(local).iter().filter_map(|operand| operand.as_constant()) {
                self.compute(b, constant, 0)?;
            }
        }
        Ok(())
    }

    fn constant(&mut self, _: &mut Program, constant: Constant) -> Value {
        self.values.get(&constant).copied().unwrap_or(constant.into())
    }

    fn replace(&mut self, b: &mut Builder, old: &Old) -> Result<Value> {
        Ok(b.push(old.instruction, old.operands))
    }
}
