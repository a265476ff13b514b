//! Merges blocks that differ only in the values that they take from outside, which become arguments.

use spiracle_grammar::{AddressingModel, Enumerant, OpClass};
use spiracle_ir::OpKind;

use super::{edit_edges, structural_blocks};
use crate::prelude::*;

/// Two blocks can merge if these are the same for both, in order.
#[derive(PartialEq, Eq, Hash)]
enum Token {
    Op(OpKind, Attr),
    Defines(Type),
    /// An operand that is the block's own nth value.
    Local(usize),
    /// An operand from outside, which may differ.
    Input(Type),
    /// An operand from outside that must stay what it is, such as a struct's index.
    Fixed(Value),
    Target(Block),
}

/// Returns whether any blocks merged.
pub(super) fn run(ir: &mut Ir, scope: Op) -> bool {
    let leaves_home =
        |op: Op, value: Value| ir.defining_block(value).filter(|&home| Some(home) != ir.parent_block(op));
    let ops = scope::ops(ir, scope);
    // A block whose values are used elsewhere cannot give way to another.
    let exporting: HashSet<Block> = ops
        .iter()
        .flat_map(|&op| ir.operands(op).iter().filter_map(move |&value| leaves_home(op, value)))
        .collect();
    let mut has_changed = false;
    for region in scope::regions(ir, scope) {
        let groups = similar_blocks(ir, region, &exporting);
        has_changed |= !groups.is_empty();
        merge(ir, region, &groups);
    }
    has_changed
}

/// The places of a block's `Input` operands.
type Inputs = Vec<(Op, usize)>;

fn similar_blocks(ir: &Ir, region: Region, exporting: &HashSet<Block>) -> Vec<Vec<(Block, Inputs)>> {
    let blocks = ir.blocks(region);
    // Among plain blocks or the cases of a switch, two that look alike may belong to different constructs.
    let is_opaque = |&block: &Block| {
        scope::merge_mark(ir, block).is_some()
            || ir
                .last_op(block)
                .is_none_or(|end| ir.def(end).is_none() || ir.code(end) == Opcode::Switch.into())
    };
    if blocks.len() < 3 || blocks.iter().any(is_opaque) {
        return Vec::new();
    }
    let structural = structural_blocks(ir, region);
    let mut groups = Vec::<Vec<_>>::new();
    let mut numbers = HashMap::default();
    let mut candidates = scope::reachable_blocks(ir, region);
    candidates.retain(|block| !structural.contains(block) && !exporting.contains(block));
    candidates.sort_by_key(|&block| ir.position(block));
    for block in candidates {
        let Some((tokens, inputs)) = describe(ir, block) else { continue };
        let number = *numbers.entry(tokens).or_insert(groups.len());
        if number == groups.len() {
            groups.push(Vec::new());
        }
        groups[number].push((block, inputs));
    }
    groups.retain(|group| group.len() > 1);
    groups
}

fn describe(ir: &Ir, block: Block) -> Option<(Vec<Token>, Inputs)> {
    let mut locals: HashMap<Value, usize> = ir.arguments(block).iter().copied().zip(0..).collect();
    let mut tokens: Vec<_> =
        ir.arguments(block).iter().map(|&value| Token::Defines(ir.type_of(value))).collect();
    let mut inputs = Vec::new();
    for op in ir.ops(block) {
        let accesses_memory = matches!(ir.code(op), Code::Core(Opcode::Load | Opcode::Store));
        // What barriers and group operations do depends on which invocations arrive together.
        if !(accesses_memory || ir.has_trait(op, Traits::PURE)) || !ir.regions(op).is_empty() {
            return None;
        }
        tokens.push(Token::Op(ir.kind(op), ir.dictionary(op)));
        for (index, &operand) in ir.operands(op).iter().enumerate() {
            tokens.push(match locals.get(&operand) {
                Some(&number) => Token::Local(number),
                None if (accesses_memory || takes_any_operand(ir, op))
                    && can_be_argument(ir, op, operand) =>
                {
                    inputs.push((op, index));
                    Token::Input(ir.type_of(operand))
                }
                None => Token::Fixed(operand),
            });
        }
        for result in ir.results(op) {
            locals.insert(result, locals.len());
            tokens.push(Token::Defines(ir.type_of(result)));
        }
        tokens.extend(ir.successors(op).iter().map(|edge| Token::Target(edge.block)));
    }
    (!tokens.contains(&Token::Target(block))).then_some((tokens, inputs))
}

fn takes_any_operand(ir: &Ir, op: Op) -> bool {
    let Code::Core(opcode) = ir.code(op) else { return true };
    opcode.entry().is_some_and(|entry| !matches!(entry.class, OpClass::Memory | OpClass::Image))
}

/// A module with logical addressing has no phi of a pointer or an image.
fn can_be_argument(ir: &Ir, user: Op, value: Value) -> bool {
    let ty = ir.type_of(value);
    let addressing = || ir.enum_of(ir.enclosing(user, Traits::SYMBOL_TABLE)?, key::ADDRESSING_MODEL);
    ir.is_scalar(ty)
        || ir.is_composite(ty)
        || !matches!(addressing(), Some(AddressingModel::Logical | AddressingModel::PhysicalStorageBuffer64))
}

fn merge(ir: &mut Ir, region: Region, groups: &[Vec<(Block, Inputs)>]) {
    if groups.is_empty() {
        return;
    }
    // For each block of a group: the one that stays, and what to pass to it besides.
    let mut redirects: HashMap<Block, (Block, Vec<Value>)> = HashMap::default();
    for group in groups {
        let (leader, ref places) = group[0];
        let mut arguments: HashMap<Vec<Value>, Value> = HashMap::default();
        let mut passed = vec![Vec::new(); group.len()];
        for (at, &(op, index)) in places.iter().enumerate() {
            let values: Vec<Value> =
                group.iter().map(|(_, inputs)| ir.operands(inputs[at].0)[inputs[at].1]).collect();
            if values.iter().any(|&value| value != values[0]) {
                let argument = *arguments.entry(values).or_insert_with_key(|values| {
                    passed.iter_mut().zip(values).for_each(|(list, &value)| list.push(value));
                    ir.add_argument(leader, ir.type_of(values[0]), Default::default())
                });
                ir.operands_mut(op)[index] = argument;
            }
        }
        redirects.extend(group.iter().zip(passed).map(|(member, passed)| (member.0, (leader, passed))));
    }
    let stays = |block: &Block| redirects.get(block).is_none_or(|redirect| redirect.0 == *block);
    let kept: Vec<Block> = ir.blocks(region).iter().copied().filter(stays).collect();
    ir.set_blocks(region, &kept);
    for branch in kept.iter().filter_map(|&block| ir.last_op(block)).collect::<Vec<_>>() {
        edit_edges(ir, branch, |target, passed| {
            if let Some((leader, more)) = redirects.get(target) {
                *target = *leader;
                passed.extend(more);
            }
        });
    }
}
