//! Clamps every index of an access chain to the bounds of what it indexes.

use spiracle_grammar::{AddressingModel, Capability, ExtInstSet, GlslOp, Op};
use spiracle_ssa::evaluate::Format;
use spiracle_ssa::{Builder, Inst, Module, Operand, Type, Value};
use spiracle_support::Diagnostic;

use super::{expand_each, refusal, refusal_at};
use crate::Target;
use crate::memory::is_chain;
use crate::types::{part_count, part_type};

/// Capabilities with which a pointer or an index has bounds that the module cannot know.
const UNBOUNDED: [Capability; 4] = [
    Capability::VariablePointers,
    Capability::VariablePointersStorageBuffer,
    Capability::RuntimeDescriptorArray,
    Capability::UntypedPointersKHR,
];

pub(super) fn clamp_indices(module: &mut Module, target: &Target) -> Result<(), Diagnostic> {
    if module.addressing != AddressingModel::Logical {
        return Err(refusal(&format!("robust access needs logical addressing, not {}", module.addressing)));
    }
    if let Some(capability) = UNBOUNDED.into_iter().find(|&capability| target.has(capability)) {
        return Err(refusal(&format!("robust access cannot be had with the capability {capability}")));
    }
    let clamp = |builder: &mut Builder<'_>, inst: Inst| {
        if is_chain(builder.function.get(inst).op) && clamp_chain(builder, inst).is_none() {
            let message = "cannot clamp an index here, since the length of what it indexes cannot be found";
            return Err(refusal_at(builder.globals, builder.attached, message));
        }
        builder.keep(inst);
        Ok(())
    };
    module.map_functions(|globals, function| expand_each(globals, function, clamp)).into_iter().collect()
}

fn clamp_chain(builder: &mut Builder<'_>, chain: Inst) -> Option<()> {
    let base = builder.function.get(chain).value(0)?;
    let pointer = builder.type_of(base);
    let mut ty = builder.globals.pointee(pointer)?;
    for at in 1..builder.function.get(chain).operands.len() {
        let index = builder.function.get(chain).value(at)?;
        let declaration = builder.globals.get(ty);
        let constant = builder.globals.constant_bits_of(index.into());
        let clamped = match (declaration.op, part_count(builder.globals, ty)) {
            (Op::TypeStruct, _) => index,
            (_, Some(count)) => clamp_to_constant(builder, index, constant, count)?,
            (Op::TypeArray | Op::TypeVectorIdEXT, None) => {
                clamp_to_value(builder, index, declaration.value(1)?)?
            }
            (Op::TypeRuntimeArray, None) => {
                let length = array_length(builder, chain, at)?;
                clamp_to_value(builder, index, length)?
            }
            _ => return None,
        };
        builder.function.operands_mut(chain)[at] = clamped.into();
        // The lane of a vector whose length is an id is the end of the way.
        ty = part_type(builder.globals, ty, constant.unwrap_or(0) as u32).unwrap_or(ty);
    }
    Some(())
}

fn format_of(builder: &mut Builder<'_>, value: Value) -> Option<(Type, Format)> {
    let ty = builder.type_of(value);
    Some((ty, builder.globals.shape(ty)?.format))
}

/// An index is signed, whatever its type says.
fn clamp_to_constant(
    builder: &mut Builder<'_>,
    index: Value,
    constant: Option<u64>,
    count: u32,
) -> Option<Value> {
    let (ty, format) = format_of(builder, index)?;
    let last = u64::from(count.saturating_sub(1)).min(format.mask() >> 1);
    Some(match constant.map(|bits| format.signed(bits)) {
        Some(number) if (0..=last as i64).contains(&number) => index,
        Some(number) => builder.globals.splat(ty, number.clamp(0, last as i64) as u64).into(),
        None => {
            let bounds = [0, last].map(|bits| Value::from(builder.globals.splat(ty, bits)));
            builder.extended(ExtInstSet::Glsl, GlslOp::SClamp, ty, &[index, bounds[0], bounds[1]])
        }
    })
}

fn clamp_to_value(builder: &mut Builder<'_>, mut index: Value, mut count: Value) -> Option<Value> {
    let ((_, of_index), (_, of_count)) = (format_of(builder, index)?, format_of(builder, count)?);
    let wider = if of_index.width() < of_count.width() { of_count } else { of_index };
    let ty = builder.globals.int_type(wider.width());
    if of_index != wider {
        index = builder.apply(Op::SConvert, ty, &[index]);
    } else if of_count != wider {
        count = builder.apply(Op::UConvert, ty, &[count]);
    }
    let [zero, one, greatest] =
        [0, 1, wider.mask() >> 1].map(|bits| Value::from(builder.globals.splat(ty, bits)));
    // An empty array has no index to give. Zero does the least harm.
    let count = builder.extended(ExtInstSet::Glsl, GlslOp::UClamp, ty, &[count, one, greatest]);
    let last = builder.apply(Op::ISub, ty, &[count, one]);
    Some(builder.extended(ExtInstSet::Glsl, GlslOp::SClamp, ty, &[index, zero, last]))
}

/// The length of the runtime array that operand `at` of a chain indexes. That is the last member of a struct,
/// which an earlier chain may have picked.
fn array_length(builder: &mut Builder<'_>, chain: Inst, at: usize) -> Option<Value> {
    let mut path = builder.function.get(chain).operands[..at].to_vec();
    while let [only] = path[..] {
        let earlier = builder.function.get(only.as_inst()?);
        path = (is_chain(earlier.op) || earlier.op == Op::CopyObject).then(|| earlier.operands.to_vec())?;
    }
    let member = builder.globals.constant_bits(path.pop()?.as_global()?)? as u32;
    let mut block = path[0].as_value()?;
    if path.len() > 1 {
        let pointer = builder.type_of(block);
        let globals = &mut *builder.globals;
        let held = path[1..].iter().try_fold(globals.pointee(pointer)?, |ty, _| part_type(globals, ty, 0))?;
        let ty = globals.pointer_type(globals.storage_class(pointer)?, held);
        // The descriptor may be `NonUniform`.
        builder.attached.decorations = builder.function.get(chain).attached.decorations;
        block = builder.emit(Op::AccessChain, ty, &path);
        builder.attached = builder.attached.place();
    }
    let word = builder.globals.int_type(32);
    Some(builder.emit(Op::ArrayLength, word, &[block.into(), Operand::Literal(member)]))
}
