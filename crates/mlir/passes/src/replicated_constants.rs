//! `--spirv-promote-to-replicated-constants`: a composite of equal parts names its part once.

use spiracle_dialect::new_op;
use spiracle_grammar::Dim;

use crate::prelude::*;

pub fn run(ir: &mut Ir, root: Op) {
    for scope in scope::all(ir, root) {
        let ops = scope::ops(ir, scope);
        let coordinates: HashSet<Value> = ops.iter().filter_map(|&op| subpass_coordinate(ir, op)).collect();
        for op in ops {
            match ir.code(op) {
                Code::Core(Opcode::Constant) if !coordinates.contains(&ir.result(op)) => {
                    promote_constant(ir, op)
                }
                Code::Core(Opcode::SpecConstantComposite) => promote_specialized(ir, op),
                _ => {}
            }
        }
        scope::apply_replacements(ir, scope);
    }
}

/// Vulkan wants this to be an ordinary constant.
fn subpass_coordinate(ir: &Ir, op: Op) -> Option<Value> {
    let &[image, coordinate, ..] = ir.operands(op) else { return None };
    (ir.as_image(ir.type_of(image))?.dim == Dim::SubpassData).then_some(coordinate)
}

fn promote_constant(ir: &mut Ir, op: Op) {
    let Some(value) = ir.attr(op, key::VALUE) else { return };
    let (part, copies) = repeated_part(ir, value, ir.result_type(op));
    if copies > 1 {
        let replicated = recast(ir, op, Opcode::ConstantCompositeReplicateEXT);
        ir.set_attr(replicated, key::VALUE, part);
        scope::replace_op(ir, op, ir.result(replicated));
    }
}

fn promote_specialized(ir: &mut Ir, op: Op) {
    let constituents = ir.array_of(op, key::CONSTITUENTS);
    let Some(only) = only_element(constituents).filter(|_| constituents.len() > 1) else { return };
    let replicated = recast(ir, op, Opcode::SpecConstantCompositeReplicateEXT);
    ir.set_attr(replicated, key::CONSTITUENTS, None);
    ir.set_attr(replicated, key::CONSTITUENT, only);
    ir.detach(op);
}

/// Puts an op of another kind in front of `op`, with its name and decorations.
fn recast(ir: &mut Ir, op: Op, opcode: Opcode) -> Op {
    let mut state = ir.state_of(op);
    state.kind = new_op(ir, opcode, state.location).kind;
    Builder::before(ir, op).insert(&state)
}

fn only_element<T: Copy + PartialEq>(elements: &[T]) -> Option<T> {
    elements.first().copied().filter(|first| elements.iter().all(|other| other == first))
}

/// The innermost value that fills a constant, and how many copies of it that takes.
fn repeated_part(ir: &mut Ir, mut value: Attr, mut ty: Type) -> (Attr, u64) {
    let mut copies = 1u64;
    while ir.is_composite(ty) {
        let members =
            ir.as_struct(ty).map(|body| body.members.iter().map(|member| member.ty).collect::<Vec<_>>());
        let part_type = members.map_or(ir.part_type(ty, 0), |members| only_element(&members));
        match (ir.attr_data(value), part_type) {
            (&AttrData::Dense { ty: shaped, ref elements }, _) if elements.len() == 1 => {
                let count = ir.element_count(shaped).unwrap_or(1);
                let bits = elements[0];
                return (ir.scalar_attr(ir.element_or_self(shaped), bits), copies.saturating_mul(count));
            }
            (AttrData::Array(parts), Some(part_type)) if only_element(parts).is_some() => {
                copies = copies.saturating_mul(parts.len() as u64);
                value = parts[0];
                ty = part_type;
            }
            _ => break,
        }
    }
    (value, copies)
}
