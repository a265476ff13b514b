//! Which functions can be inlined, and where, without breaking structured control flow.

use spiracle_dialect::generic::Instruction;
use spiracle_grammar::{Enumerant, FunctionControl, FunctionParameterAttribute as Attribute};
use spiracle_support::{DominatorTree, limits};

use crate::prelude::*;
use crate::rename;

/// What matters about a function that can be inlined.
#[derive(Clone, Copy)]
pub struct Body {
    pub function: Op,
    /// The number of ops.
    pub size: usize,
    /// How deeply its regions nest.
    depth: usize,
    has_branches: bool,
}

pub fn is_return(ir: &Ir, op: Op) -> bool {
    matches!(ir.code(op), Code::Core(Opcode::Return | Opcode::ReturnValue)) || ir.op_name(op) == "func.return"
}

fn depth_inside(ir: &Ir, op: Op) -> usize {
    let owners = ir.children(op).filter(|&child| !ir.regions(child).is_empty());
    owners.map(|owner| 1 + depth_inside(ir, owner)).max().unwrap_or(0)
}

impl Body {
    /// `None` for a function that no call can be replaced with.
    pub fn of(ir: &Ir, function: Op) -> Option<Self> {
        let ops = scope::ops(ir, function);
        let region = ir.regions(function)[0];
        let (_, results) = ir.signature(function)?;
        let is_movable = |&op: &Op| match ir.code(op) {
            _ if ir.def(op).is_none() => false,
            _ if is_return(ir, op) => {
                ir.parent_op(op) == Some(function) && ir.operands(op).len() == results.len()
            }
            Code::Pseudo(Pseudo::Merge | Pseudo::Yield) => true,
            // Such a variable may have an initializer, which would be stored only once.
            _ if Instruction::of(ir, op).is_some_and(|found| {
                matches!(found.opcode, Opcode::Variable | Opcode::UntypedVariableKHR)
            }) =>
            {
                false
            }
            // Any other way out, such as `spirv.Kill`, is not allowed in a continue construct.
            _ => !ir.has_trait(op, Traits::TERMINATOR) || !ir.successors(op).is_empty(),
        };
        let control: FunctionControl = ir.enum_of(function, key::FUNCTION_CONTROL).unwrap_or_default();
        // A function names itself if it recurses, or to say where its debug information starts.
        let names_itself =
            ir.symbol_name(function).is_some_and(|own| rename::symbols_used(ir, function).contains(&own));
        let is_inlinable = ops.iter().all(is_movable)
            && !control.contains(FunctionControl::DontInline)
            && !names_itself
            && !takes_a_copy(ir, function)
            && returns_outside_constructs(ir, region);
        let has_branches = ir.blocks(region).len() > 1;
        is_inlinable.then(|| Self {
            function,
            size: ops.len(),
            depth: depth_inside(ir, function),
            has_branches,
        })
    }

    pub fn has_control_flow(&self) -> bool {
        self.has_branches || self.depth > 0
    }

    /// Whether the body can take the place of `call`.
    pub fn fits(&self, ir: &Ir, call: Op) -> bool {
        let Some(block) = ir.parent_block(call) else { return false };
        let (Some(region), Some(owner)) = (ir.parent_region(block), ir.parent_op(call)) else { return false };
        let position = ir.position(block) as usize;
        let is_continue_block = position + 2 == ir.blocks(region).len();
        let heads_plain_loop =
            scope::merge_mark(ir, block).is_some_and(|mark| ir.code(mark) == Opcode::LoopMerge.into());
        let depth = std::iter::successors(Some(owner), |&op| ir.parent_op(op)).count();
        // A header must stay one block, and a continue block must stay where `continue` goes.
        let can_branch = match ir.code(owner) {
            _ if heads_plain_loop => false,
            Code::Pseudo(Pseudo::Selection) => position != 0,
            Code::Pseudo(Pseudo::Loop) => position != 1 && !(self.has_branches && is_continue_block),
            _ => true,
        };
        ir.def(owner).is_some()
            && (!self.has_control_flow() || can_branch && depth + self.depth < limits::NESTING / 2)
    }
}

/// The callee may change what a `ByVal` pointer points to without the caller seeing it.
fn takes_a_copy(ir: &Ir, function: Op) -> bool {
    ir.array_of(function, key::ARGUMENT_ATTRIBUTES).iter().any(|&argument| {
        let decoration =
            ir.entry(argument, key::ARGUMENT_DECORATIONS).and_then(|all| ir.entry(all, "func_param_attr"));
        decoration
            .into_iter()
            .chain(ir.entry(argument, key::PARAMETER_ATTRIBUTES))
            .any(|value| is_by_value(ir, value))
    })
}

/// A decoration's value is a name, an enum or a number, or arrays of those.
fn is_by_value(ir: &Ir, value: Attr) -> bool {
    if let Some(values) = ir.as_array(value) {
        return values.iter().any(|&value| is_by_value(ir, value));
    }
    let by_name = || Attribute::from_name(ir.text(ir.as_name(value)?));
    let by_number = || Some(Attribute(ir.int_value(value)?.try_into().ok()?));
    ir.as_enum(value).or_else(by_name).or_else(by_number) == Some(Attribute::ByVal)
}

/// A return becomes a branch, which may not jump out of a construct that merge marks describe.
fn returns_outside_constructs(ir: &Ir, region: Region) -> bool {
    let blocks = ir.blocks(region);
    let returning: Vec<Block> = blocks
        .iter()
        .copied()
        .filter(|&block| ir.last_op(block).is_some_and(|end| is_return(ir, end)))
        .collect();
    let mut marks =
        blocks.iter().filter_map(|&block| Some((block, scope::merge_mark(ir, block)?))).peekable();
    match (marks.peek(), &returning[..]) {
        (None, exits) => !exits.is_empty(),
        (Some(_), &[exit]) => {
            let tree = DominatorTree::new(&ir.control_flow(region), 0);
            let exit = ir.position(exit);
            tree.is_reachable(exit)
                && marks.all(|(header, mark)| {
                    let merge = ir.successors(mark)[0].block;
                    !tree.dominates(ir.position(header), exit) || tree.dominates(ir.position(merge), exit)
                })
        }
        _ => false,
    }
}
