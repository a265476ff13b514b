//! Drops the pure instructions that the other steps left unused.

use cranelift_entity::EntitySet;
use spiracle_llvm::{Body, CastOp, Local, Op, Value};

use super::builder::Builder;
use super::rewrite::{Old, Step};
use crate::{Program, Result};

pub(super) struct Sweep {
    needed: EntitySet<Local>,
}

impl Sweep {
    pub fn new(body: &Body) -> Self {
        let is_pure = |op| match op {
            Op::Cast(cast) => cast != CastOp::AddrSpaceCast,
            _ => matches!(
                op,
                Op::Construct
                    | Op::ExtractValue
                    | Op::ExtractElement
                    | Op::Binary(_)
                    | Op::ICmp(_)
                    | Op::Select
            ),
        };
        let mut needed = EntitySet::new();
        let mut pending: Vec<Local> = body.locals().filter(|&local| !is_pure(body[local].op)).collect();
        while let Some(local) = pending.pop() {
            if needed.insert(local) {
                pending.extend(body.operands(local).iter().filter_map(|operand| operand.as_local()));
            }
        }
        Self { needed }
    }
}

impl Step for Sweep {
    fn concerns(&mut self, _: &mut Program, _: &Body, local: Local) -> bool {
        !self.needed.contains(local)
    }

    fn replace(&mut self, _: &mut Builder, _: &Old) -> Result<Value> {
        Ok(Value::NONE)
    }
}
