//! Checks an op against its [`Form`]: counts, attributes, types, and the relations between types.

use super::Checked;
use crate::segments::group;
use crate::template::Slot;
use crate::{
    Arity, AttrData, Form, Ir, Op, OpDef, Relation, SEGMENT_SIZES, Successors, Type, ValueSpec, require,
};

pub(super) fn check(ir: &Ir, op: Op, form: &Form) -> Checked {
    check_structure(ir, op, form)?;
    let operands = ir.own_operands(op);
    let plan = &ir.context.kinds[ir.kind(op)].plan;
    let operand_type = |index: usize| ir.type_of(operands[index]);
    let result_type = |index| ir.type_of(ir.result_at(op, index));
    if form.has_segments() {
        check_count(ir, op, "result", form.results, ir.results(op).len())?;
        check_segments(ir, op, form)?;
    } else if !(plan.is_fixed
        && operands.len() == form.operands.len()
        && ir.results(op).len() == form.results.len())
    {
        check_count(ir, op, "result", form.results, ir.results(op).len())?;
        check_count(ir, op, "operand", form.operands, operands.len())?;
    }
    check_attributes(ir, op, form)?;
    check_types(ir, op, "operand", form.operands, |slot| ir.operand_range(op, form, slot), operand_type)?;
    let result_range = |slot| group(form.results, ir.results(op).len(), slot);
    check_types(ir, op, "result", form.results, result_range, result_type)?;
    let first_type = |slot: Slot| match slot.checked_sub(form.operands.len()) {
        _ if !plan.is_fixed => ir.slot_types(op, form, slot).next().unwrap_or(Type::NONE),
        Some(index) => result_type(index),
        None => operand_type(slot),
    };
    form.relations
        .iter()
        .zip(&plan.related)
        .try_for_each(|(relation, slots)| check_relation(ir, op, relation, slots, first_type))
}

#[inline]
fn check_structure(ir: &Ir, op: Op, form: &Form) -> Checked {
    let (regions, found) = (ir.regions(op).len(), ir.successors(op).len());
    require!(
        ir,
        op,
        regions == form.regions.into() || form.regions == Form::ANY_REGIONS,
        "{}",
        match form.regions {
            0 => "requires zero regions".to_owned(),
            1 => "requires one region".to_owned(),
            count => format!("expected {count} regions"),
        }
    );
    match form.successors {
        Successors::None => require!(ir, op, found == 0, "requires 0 successors but found {found}"),
        Successors::One => require!(ir, op, found == 1, "requires 1 successor but found {found}"),
        Successors::Two => require!(ir, op, found == 2, "requires 2 successors but found {found}"),
        Successors::Cases => require!(ir, op, found >= 1, "requires at least 1 successors but found {found}"),
    }
    Ok(())
}

fn check_segments(ir: &Ir, op: Op, form: &Form) -> Checked {
    let Some(sizes) = ir.segment_sizes(op) else {
        return Err(ir.op_error(op, format_args!("requires dense i32 array attribute '{SEGMENT_SIZES}'")));
    };
    let groups = form.operands.len();
    let total = sizes.iter().sum::<u64>();
    let found = ir.operands(op).len();
    require!(
        ir,
        op,
        sizes.len() == groups,
        "'{SEGMENT_SIZES}' attribute for specifying operand segments must have {groups} elements, but got {}",
        sizes.len()
    );
    require!(
        ir,
        op,
        total == found as u64,
        "operand count ({found}) does not match with the total size ({total}) specified in attribute '{SEGMENT_SIZES}'"
    );
    for (ValueSpec { name, arity, .. }, &size) in form.operands.iter().zip(sizes) {
        let fits = size == 1 || *arity == Arity::Variadic || (size == 0 && *arity == Arity::Optional);
        require!(ir, op, fits, "operand group '{name}' cannot have {size} elements");
    }
    Ok(())
}

fn check_count(ir: &Ir, op: Op, noun: &str, specs: &[ValueSpec], found: usize) -> Checked {
    let flexible = specs.iter().position(|spec| spec.arity != Arity::One);
    let least = specs.len() - usize::from(flexible.is_some());
    let message = match flexible {
        Some(_) if found < least => format!("expected {least} or more {noun}s, but found {found}"),
        Some(at) if specs[at].arity == Arity::Optional && found > specs.len() => {
            format!("{noun} group starting at #{at} requires 0 or 1 element, but found {}", found - least)
        }
        None if found != least => match (least, noun) {
            (0, _) => format!("requires zero {noun}s"),
            (1, "result") => "requires one result".to_owned(),
            (1, _) => "requires a single operand".to_owned(),
            _ => format!("expected {least} {noun}s, but found {found}"),
        },
        _ => return Ok(()),
    };
    Err(ir.op_error(op, message))
}

#[inline]
fn check_attributes(ir: &Ir, op: Op, form: &Form) -> Checked {
    for spec in form.attributes {
        let Some(attr) = ir.attr(op, spec.name) else {
            require!(ir, op, spec.is_optional, "requires attribute '{}'", spec.name);
            continue;
        };
        let is_accepted = match spec.rule.enumeration {
            Some(wanted) => matches!(*ir.attr_data(attr), AttrData::Enum(found, _) if found == wanted),
            None => (spec.rule.accepts)(ir, attr),
        };
        require!(
            ir,
            op,
            is_accepted,
            "attribute '{}' failed to satisfy constraint: {}",
            spec.name,
            spec.rule.summary
        );
    }
    Ok(())
}

#[inline]
fn check_types(
    ir: &Ir,
    op: Op,
    noun: &str,
    specs: &[ValueSpec],
    range_of: impl Fn(Slot) -> std::ops::Range<usize>,
    type_at: impl Fn(usize) -> Type,
) -> Checked {
    for (slot, spec) in specs.iter().enumerate() {
        for index in range_of(slot) {
            let ty = type_at(index);
            let constraint = spec.constraint;
            let prefix = if spec.arity == Arity::Variadic { "variadic of " } else { "" };
            require!(
                ir,
                op,
                (constraint.accepts)(ir, ty),
                "{noun} #{index} must be {prefix}{}, but got '{}'",
                constraint.summary,
                ir.show(ty)
            );
        }
    }
    Ok(())
}

#[inline]
fn check_relation(
    ir: &Ir,
    op: Op,
    relation: &Relation,
    slots: &[Slot],
    type_in: impl Fn(Slot) -> Type,
) -> Checked {
    fn agree<T: PartialEq>(slots: &[Slot], of: impl Fn(Slot) -> T) -> bool {
        let first = of(slots[0]);
        slots[1..].iter().all(|&slot| of(slot) == first)
    }
    let shape_in = |slot| ir.as_shaped(type_in(slot)).map(|(shape, _)| shape);
    match *relation {
        Relation::Same(names) => {
            require!(
                ir,
                op,
                agree(slots, &type_in),
                "failed to verify that all of {{{}}} have same type",
                names.join(", ")
            );
        }
        Relation::SameElement(names) => {
            let is_met = agree(slots, |slot| ir.element_or_self(type_in(slot)));
            require!(
                ir,
                op,
                is_met,
                "failed to verify that all of {{{}}} have same element type",
                names.join(", ")
            );
        }
        Relation::AllSame => {
            require!(ir, op, agree(slots, &type_in), "requires the same type for all operands and results")
        }
        Relation::SameOperands => {
            require!(ir, op, agree(slots, &type_in), "requires all operands to have the same type")
        }
        Relation::SameShape => {
            require!(ir, op, agree(slots, shape_in), "requires the same shape for all operands and results")
        }
        Relation::Part { part, message, .. } => {
            let is_absent = |def: &OpDef| ir.slot_types(op, def.form, slots[0]).next().is_none();
            let is_met =
                part(ir, type_in(slots[1])) == Some(type_in(slots[0])) || ir.def(op).is_some_and(is_absent);
            require!(ir, op, is_met, "failed to verify that {message}");
        }
        Relation::Predicate { .. } => {
            let is_met = agree(slots, shape_in) && ir.element_or_self(type_in(slots[0])) == Type::I1;
            require!(
                ir,
                op,
                is_met,
                "failed to verify that type of result to correspond to the `i1` equivalent of the operand"
            );
        }
        Relation::Holds(message, holds) => require!(ir, op, holds(ir, op), "failed to verify that {message}"),
    }
    Ok(())
}
