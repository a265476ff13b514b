//! Which attributes are constants of which types.

use spiracle_ir::{Attr, AttrData, Ir, Type, TypeData};

use crate::Spirv;
use crate::types::SpirvType;

/// Says why `value` is not a constant of type `ty`, if it is not.
pub fn check(ir: &Ir, value: Attr, ty: Type) -> Result<(), String> {
    let mismatch = |found| {
        format!("result or element type ('{}') does not match value type ('{}')", ir.show(ty), ir.show(found))
    };
    let is_cooperative = matches!(ir.spirv_type(ty), Some(SpirvType::CooperativeMatrix { .. }));
    match *ir.attr_data(value) {
        AttrData::Dense { ref elements, .. } if is_cooperative && elements.len() != 1 => Err(format!(
            "expected a splat dense attribute for cooperative matrix constant, but found {}",
            ir.show_attr(value)
        )),
        AttrData::Int { ty: found, .. }
        | AttrData::Float { ty: found, .. }
        | AttrData::Dense { ty: found, .. }
            if found == ty =>
        {
            Ok(())
        }
        AttrData::Int { ty: found, .. } | AttrData::Float { ty: found, .. } => {
            Err(format!("result type ('{}') does not match value type ('{}')", ir.show(ty), ir.show(found)))
        }
        AttrData::Dense { ty: found, .. } if matches!(ir.spirv_type(ty), Some(SpirvType::Array { .. })) => {
            check_flattened(ir, found, ty)
        }
        AttrData::Dense { ty: found, .. } => Err(mismatch(found)),
        AttrData::Array(ref parts) => {
            // MLIR has only the array.
            let is_aggregate =
                matches!(ir.spirv_type(ty), Some(SpirvType::Array { .. } | SpirvType::Matrix { .. }))
                    || ir.as_struct(ty).is_some();
            let count = ir
                .part_count(ty)
                .filter(|_| is_aggregate)
                .ok_or("must have spirv.array result type for array value")?;
            (0..count).zip(parts).try_for_each(|(index, &part)| {
                check(ir, part, ir.part_type(ty, index).unwrap_or(Type::NONE))
            })?;
            // MLIR does not count the elements of an array, so export has to.
            if parts.len() == count as usize || matches!(ir.spirv_type(ty), Some(SpirvType::Array { .. })) {
                Ok(())
            } else {
                Err(format!("has {} elements, but '{}' has {count}", parts.len(), ir.show(ty)))
            }
        }
        _ => Err(format!("cannot have attribute: {}", ir.show_attr(value))),
    }
}

/// Dense elements may fill nested arrays of scalars.
fn check_flattened(ir: &Ir, shaped: Type, array: Type) -> Result<(), String> {
    let mut scalar = array;
    let mut count = 1u64;
    while let Some(&SpirvType::Array { element, length, .. }) = ir.spirv_type(scalar) {
        (scalar, count) = (element, count.saturating_mul(length.into()));
    }
    let found = ir.element_or_self(shaped);
    let found_count = ir.element_count(shaped).unwrap_or(0);
    if !matches!(ir.type_data(scalar), TypeData::Int { .. } | TypeData::Float(_)) {
        Err("only support nested array result type".to_owned())
    } else if found != scalar {
        Err(format!(
            "result element type ('{}') does not match value element type ('{}')",
            ir.show(scalar),
            ir.show(found)
        ))
    } else if found_count != count {
        Err(format!(
            "result number of elements ({count}) does not match value number of elements ({found_count})"
        ))
    } else {
        Ok(())
    }
}

/// The types that a composite is made of, outermost first: each is the first part of the one before.
pub fn nested_parts(ir: &Ir, composite: Type) -> impl Iterator<Item = Type> {
    std::iter::successors(ir.part_type(composite, 0), |&part| ir.part_type(part, 0))
        .take(spiracle_support::limits::NESTING)
}

/// The part type that `value` fills when it is replicated over `composite`.
pub fn replicated_part(ir: &Ir, value: Attr, composite: Type) -> Option<Type> {
    nested_parts(ir, composite).find(|&part| check(ir, value, part).is_ok())
}
