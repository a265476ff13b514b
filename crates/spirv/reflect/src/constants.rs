//! Specialization constants, and the defaults of expressions of them.

use spiracle_binary::{Id, Instruction};
use spiracle_evaluate::{Conversion, Format, Operation};
use spiracle_grammar::{Decoration, Op};
use spiracle_model::{Model, Ty, want};
use spiracle_support::HashMap;

use crate::report::{Scalar, SpecializationConstant};
use crate::types::Types;

pub fn of(types: &mut Types<'_>) -> Vec<SpecializationConstant> {
    let model = types.model;
    let mut constants = Vec::new();
    for row in model.decorations.of_kind(Decoration::SpecId) {
        let ty = model.type_of(row.target);
        if let Some(definition) = model.module.definition(row.target).filter(|_| ty.exists()) {
            let name = types.names.get(row.target, None);
            constants.push(SpecializationConstant {
                name,
                id: row.value(),
                ty: types.describe(ty),
                default: default(definition, ty),
            });
        }
    }
    constants.sort_by_key(|constant| constant.id);
    constants
}

fn default(constant: Instruction<'_>, ty: Ty<'_>) -> Scalar {
    let bits = literal(constant);
    match format(ty) {
        Some(Format::Bool) => Scalar::Bool(bits != 0),
        Some(Format::Float(float)) => Scalar::Float(float.decode(bits)),
        Some(int) if !ty.is(want::UINT) => Scalar::Signed(int.signed(bits)),
        _ => Scalar::Unsigned(bits),
    }
}

fn format(ty: Ty<'_>) -> Option<Format> {
    Format::declared(ty.op, ty.width, ty.encoding)
}

/// The bits that a scalar constant spells out. The word of a narrow integer is extended by its sign.
fn literal(constant: Instruction<'_>) -> u64 {
    match constant.op() {
        Op::ConstantTrue | Op::SpecConstantTrue => 1,
        _ => u64::from(constant.input::<u32>(0)) | u64::from(constant.input::<u32>(1)) << 32,
    }
}

/// The bits of each scalar constant when nothing is specialized. An undefined expression has none.
pub struct Defaults(HashMap<Id, u64>);

impl Defaults {
    /// A constant follows its operands, so one pass finds all.
    pub fn new(model: &Model<'_>) -> Self {
        let mut defaults = Self(HashMap::default());
        for constant in model.declarations() {
            let Some(id) = constant.result() else { continue };
            let Some(format) = format(model.type_of(id)) else { continue };
            let bits = match constant.op() {
                Op::SpecConstantOp => defaults.expression(model, id, constant),
                Op::Constant | Op::ConstantTrue | Op::ConstantFalse | Op::ConstantNull => {
                    Some(literal(constant))
                }
                Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse => Some(literal(constant)),
                _ => None,
            };
            defaults.0.extend(bits.map(|bits| (id, bits & format.mask())));
        }
        defaults
    }

    /// The default of an integer, unless it is negative.
    pub fn count(&self, model: &Model<'_>, constant: Id) -> Option<u64> {
        let ty = model.type_of(constant);
        let bits = *self.0.get(&constant)?;
        (ty.is(want::UINT) || format(ty)?.signed(bits) >= 0).then_some(bits)
    }

    fn expression(&self, model: &Model<'_>, id: Id, constant: Instruction<'_>) -> Option<u64> {
        let op: Op = constant.input(0);
        if op == Op::CompositeExtract {
            return self.0.get(&part(model, constant.input(1), constant.inputs_from(2))?).copied();
        }
        let operands = constant.inputs_from(1).iter().map(|&word| Id::from(word));
        let shape = |id| format(model.type_of(id)).map(Format::scalar);
        let shapes: Vec<_> = operands.clone().map(shape).collect::<Option<_>>()?;
        let values: Vec<_> =
            operands.map(|id| self.0.get(&id).map(std::slice::from_ref)).collect::<Option<_>>()?;
        let conversion = Conversion {
            rounding: model.decorations.value(id, Decoration::FPRoundingMode),
            saturates: model.decorations.has(id, Decoration::SaturatedConversion),
        };
        let mut result = [0];
        Operation::decorated(op.into(), &shapes, &[shape(id)?], conversion)?
            .apply(&values, &mut result)
            .ok()?;
        Some(result[0])
    }
}

/// The constituent of a composite constant that `path` leads to, as in `gl_WorkGroupSize.x`.
fn part(model: &Model<'_>, composite: Id, path: &[u32]) -> Option<Id> {
    path.iter().try_fold(composite, |whole, &index| {
        let whole = model.module.definition(whole)?;
        let word = match whole.op() {
            Op::ConstantComposite | Op::SpecConstantComposite => whole.inputs().get(index as usize),
            Op::ConstantCompositeReplicateEXT | Op::SpecConstantCompositeReplicateEXT => {
                whole.inputs().first()
            }
            _ => None,
        };
        word.map(|&word| word.into())
    })
}
