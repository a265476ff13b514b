//! From MLIR's types to numbers and counts of lanes.

use spiracle_ir::TypeData;
use spiracle_kernels::gpu::Matrix;
use spiracle_support::limits;

use crate::hints::BUFFERIZE;
use crate::prelude::*;

/// The type of one lane. An `index` is the integer that the target has for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    Int(u32),
    Float(FloatKind),
}

impl Number {
    pub const BOOL: Self = Self::Int(1);
    pub const WORD: Self = Self::Int(32);
    pub const F32: Self = Self::Float(FloatKind::F32);

    pub fn width(self) -> u32 {
        match self {
            Self::Int(width) => width,
            Self::Float(kind) => kind.width(),
        }
    }

    /// For a number that verification has shown to be a float.
    pub fn float_kind(self) -> FloatKind {
        if let Self::Float(kind) = self { kind } else { FloatKind::F32 }
    }

    /// The bits that it takes in memory. Only those of 2 or 4 bits share a byte.
    pub fn stored_width(self) -> u32 {
        match self.width() {
            packed @ (2 | 4) => packed,
            width => width.next_power_of_two().max(8),
        }
    }
}

pub fn is_unsigned(ir: &Ir, ty: ir::Type) -> bool {
    matches!(ir.as_int(ty), Some((_, ir::Signedness::Unsigned)))
}

impl<'a> Lowering<'a> {
    /// That of the lanes of a scalar, a vector or a complex number, if the target can hold it.
    pub fn number(&self, ty: ir::Type) -> Checked<Number> {
        let (number, capability) = match *self.ir.type_data(ty) {
            TypeData::Vector { element, .. } | TypeData::Complex(element) => return self.number(element),
            TypeData::Index => (Number::Int(self.emit.target.index_width()), None),
            TypeData::Int { width: width @ 1..=64, .. } => {
                (Number::Int(width), (width > 32).then_some(Capability::Int64))
            }
            TypeData::Float(FloatKind::F64) => (Number::Float(FloatKind::F64), Some(Capability::Float64)),
            TypeData::Float(kind) if kind == FloatKind::F32 || kind.narrow().is_some() => {
                (Number::Float(kind), None)
            }
            TypeData::Tensor { .. } => {
                return self.refuse(format_args!("cannot be lowered on tensors; {BUFFERIZE}"));
            }
            _ => {
                return self
                    .refuse(format_args!("has the type '{}', which cannot be lowered", self.ir.show(ty)));
            }
        };
        // The type is only printed for the error.
        if let Some(lacking) = capability.filter(|&capability| !self.emit.target.allows(capability)) {
            self.need(lacking, format_args!("'{}'", self.ir.show(ty)))?;
        }
        Ok(number)
    }

    /// The shape of a vector that is small enough to unroll. A scalar has no dimensions.
    pub fn shape(&self, ty: ir::Type) -> Checked<&'a [i64]> {
        let TypeData::Vector { shape, scalable, .. } = self.ir.type_data(ty) else { return Ok(&[]) };
        match self.ir.element_count(ty) {
            _ if *scalable != 0 => self.refuse("has a scalable vector, which cannot be lowered"),
            Some(count) if count <= limits::KERNEL_VECTOR_LANES => Ok(shape),
            _ => self.refuse(format_args!(
                "has a vector with more elements than the limit of {}",
                limits::KERNEL_VECTOR_LANES
            )),
        }
    }

    pub fn operand_shape(&self, index: usize) -> Checked<&'a [i64]> {
        self.shape(self.ir.operand_type(self.op, index))
    }

    pub fn result_shape(&self) -> Checked<&'a [i64]> {
        self.shape(self.ir.result_type(self.op))
    }

    pub fn result_number(&self) -> Checked<Number> {
        self.number(self.ir.result_type(self.op))
    }

    /// Refuses a result that is no number, vector or complex number.
    pub fn check_results_are_numbers(&self) -> Checked {
        self.ir.results(self.op).try_for_each(|result| self.number(self.ir.type_of(result)).map(drop))
    }

    pub fn operand_number(&self, index: usize) -> Checked<Number> {
        self.number(self.ir.operand_type(self.op, index))
    }

    /// Of a scalar, a vector or a complex number.
    pub fn lane_count(&self, ty: ir::Type) -> Checked<usize> {
        let parts = if matches!(self.ir.type_data(ty), TypeData::Complex(_)) { 2 } else { 1 };
        Ok(parts * self.shape(ty)?.iter().product::<i64>() as usize)
    }

    /// What stands for poison. Zero is a better value to meet by mistake than one that a driver picks.
    pub fn zeros(&self, ty: ir::Type) -> Checked<Lanes> {
        if let Some(&matrix) = self.ir.dialect_type::<Matrix>(ty) {
            return Ok(vec![self.emit.null(self.matrix_type(matrix)?)]);
        }
        Ok(vec![self.emit.constant(self.number(ty)?, 0); self.lane_count(ty)?])
    }
}
