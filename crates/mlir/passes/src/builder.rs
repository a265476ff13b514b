//! Makes new ops in front of an existing one.

use spiracle_dialect::new_op;
use spiracle_ir::{Location, OpState};

use crate::prelude::*;

pub struct Builder<'a> {
    pub ir: &'a mut Ir,
    anchor: Op,
    /// The anchor's place in the text. Its debug name is not passed on.
    location: Location,
}

impl<'a> Builder<'a> {
    pub fn before(ir: &'a mut Ir, anchor: Op) -> Self {
        Self { location: ir.location(anchor).with_attr(None), ir, anchor }
    }

    pub fn insert(&mut self, state: &OpState) -> Op {
        let op = self.ir.create(state);
        self.ir.insert_before(self.anchor, op);
        op
    }

    pub fn op(
        &mut self,
        code: impl Into<Code>,
        operands: &[Value],
        result: Option<Type>,
        attributes: &[(&str, Attr)],
    ) -> Op {
        let mut state = new_op(self.ir, code, self.location);
        state.operands.extend_from_slice(operands);
        state.result_types.extend(result);
        attributes.iter().for_each(|&(name, value)| state.set_attr(self.ir, name, value));
        self.insert(&state)
    }

    /// The result of a new op with no attributes.
    pub fn value(&mut self, code: impl Into<Code>, operands: &[Value], ty: Type) -> Value {
        let op = self.op(code, operands, Some(ty), &[]);
        self.ir.result(op)
    }

    /// The result has the type of `left`.
    pub fn binary(&mut self, opcode: Opcode, left: Value, right: Value) -> Value {
        self.value(opcode, &[left, right], self.ir.type_of(left))
    }

    /// `value` as a `ty`, which has as many bits.
    pub fn bitcast(&mut self, value: Value, ty: Type) -> Value {
        if self.ir.type_of(value) == ty { value } else { self.value(Opcode::Bitcast, &[value], ty) }
    }

    pub fn constant(&mut self, value: Attr, ty: Type) -> Value {
        let op = self.op(Opcode::Constant, &[], Some(ty), &[(key::VALUE, value)]);
        self.ir.result(op)
    }

    /// A scalar or vector constant with these bits in its lanes. One lane stands for all.
    pub fn lanes(&mut self, ty: Type, lanes: &[u64]) -> Value {
        let value = match self.ir.as_shaped(ty) {
            Some((_, element)) => {
                let width = self.ir.bit_width(element).unwrap_or(64);
                let lanes: SmallVec<[u64; 4]> =
                    lanes.iter().map(|&bits| spiracle_ir::truncate(bits, width)).collect();
                self.ir.dense_attr(ty, &lanes)
            }
            None => self.ir.scalar_attr(ty, lanes[0]),
        };
        self.constant(value, ty)
    }

    pub fn splat(&mut self, ty: Type, bits: u64) -> Value {
        self.lanes(ty, &[bits])
    }

    pub fn address_of(&mut self, variable: Name, ty: Type) -> Value {
        let symbol = self.ir.symbol_attr(variable);
        let op = self.op(Pseudo::AddressOf, &[], Some(ty), &[(key::VARIABLE, symbol)]);
        self.ir.result(op)
    }
}
