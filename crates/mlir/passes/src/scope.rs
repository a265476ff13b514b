//! A scope is an isolated op, such as a function or a module, without the isolated ops inside it.
//!
//! No value crosses the edge of a scope, so a pass works on one at a time. Its tables are hash maps:
//! one indexed by handle would cost every function the size of the whole module.

use spiracle_dialect::attributes::TargetEnv;

use crate::prelude::*;

/// `root` and the scopes inside it, each before its contents.
pub fn all(ir: &Ir, root: Op) -> Vec<Op> {
    let mut scopes = Vec::new();
    ir.walk(root, &mut |op| scopes.extend((op == root || ir.has_trait(op, Traits::ISOLATED)).then_some(op)));
    scopes
}

/// `root` and the symbol tables inside it, for a pass that needs `root` to be one. `pass` is MLIR's title for it.
pub fn symbol_tables(ir: &Ir, root: Op, pass: &str) -> Outcome<Vec<Op>> {
    if !ir.has_trait(root, Traits::SYMBOL_TABLE) {
        let message = format!("was scheduled to run under {pass}, but does not define a symbol table");
        return Err(vec![*ir.op_error(root, message)]);
    }
    Ok(all(ir, root).into_iter().filter(|&op| ir.has_trait(op, Traits::SYMBOL_TABLE)).collect())
}

/// The ops of one kind directly inside `owner`.
pub fn children_of_kind(ir: &Ir, owner: Op, code: Code) -> Vec<Op> {
    ir.children(owner).filter(|&op| ir.code(op) == code).collect()
}

/// The blocks of all the op's regions.
pub fn blocks(ir: &Ir, op: Op) -> impl Iterator<Item = Block> {
    ir.regions(op).iter().flat_map(|&region| ir.blocks(region)).copied()
}

/// Whether it is the op inside a `spirv.SpecConstantOperation`, which must stay one op.
pub fn is_specialized(ir: &Ir, op: Op) -> bool {
    ir.parent_op(op).is_some_and(|parent| ir.code(parent) == Opcode::SpecConstantOp.into())
}

/// The ops of a scope, each before its contents.
pub fn ops(ir: &Ir, scope: Op) -> Vec<Op> {
    fn collect(ir: &Ir, owner: Op, found: &mut Vec<Op>) {
        for op in ir.children(owner) {
            found.push(op);
            if has_inner_regions(ir, op) {
                collect(ir, op, found);
            }
        }
    }
    let mut found = Vec::new();
    collect(ir, scope, &mut found);
    found
}

/// Whether the op has regions that belong to the scope around it.
pub fn has_inner_regions(ir: &Ir, op: Op) -> bool {
    !ir.regions(op).is_empty() && !ir.has_trait(op, Traits::ISOLATED)
}

/// The regions of a scope, each before those inside it.
pub fn regions(ir: &Ir, scope: Op) -> Vec<Region> {
    let owners = ops(ir, scope).into_iter().filter(|&op| has_inner_regions(ir, op));
    [scope].into_iter().chain(owners).flat_map(|owner| ir.regions(owner)).copied().collect()
}

/// `root` and every op inside it, across scopes, each before its contents.
pub fn deep_ops(ir: &Ir, root: Op) -> Vec<Op> {
    let mut found = Vec::new();
    ir.walk(root, &mut |op| found.push(op));
    found
}

/// Visits `root` and every op inside it, each after its contents.
pub fn walk_inside_out(ir: &Ir, root: Op, visit: &mut impl FnMut(Op)) {
    ir.children(root).for_each(|child| walk_inside_out(ir, child, visit));
    visit(root);
}

/// The blocks that can run, each after those that dominate it.
pub fn reachable_blocks(ir: &Ir, region: Region) -> Vec<Block> {
    match ir.blocks(region) {
        few @ ([] | [_]) => few.to_vec(),
        blocks => {
            ir.control_flow(region).reverse_postorder(0).into_iter().map(|at| blocks[at as usize]).collect()
        }
    }
}

/// The ops of a scope that can run, each after the definitions of its operands.
pub fn ops_in_flow_order(ir: &Ir, scope: Op) -> Vec<Op> {
    fn collect(ir: &Ir, owner: Op, found: &mut Vec<Op>) {
        let blocks = ir.regions(owner).iter().flat_map(|&region| reachable_blocks(ir, region));
        for op in blocks.flat_map(|block| ir.ops(block)) {
            if has_inner_regions(ir, op) {
                collect(ir, op, found);
            }
            found.push(op);
        }
    }
    let mut found = Vec::new();
    collect(ir, scope, &mut found);
    found
}

/// Makes an op use the values that replaced its operands.
pub fn resolve_operands(ir: &mut Ir, op: Op) {
    for index in 0..ir.operands(op).len() {
        ir.operands_mut(op)[index] = ir.resolve(ir.operands(op)[index]);
    }
}

pub fn apply_replacements(ir: &mut Ir, scope: Op) {
    ops(ir, scope).into_iter().for_each(|op| resolve_operands(ir, op));
}

/// Removes an op of one result, whose uses go to `value` at [`apply_replacements`].
pub fn replace_op(ir: &mut Ir, op: Op, value: Value) {
    ir.replace(ir.result(op), value);
    ir.detach(op);
}

/// How often each value is an operand of `ops`. An unused one is absent.
pub fn use_counts(ir: &Ir, ops: &[Op]) -> HashMap<Value, usize> {
    let mut counts = HashMap::default();
    ops.iter().flat_map(|&op| ir.operands(op)).for_each(|&value| *counts.entry(value).or_default() += 1);
    counts
}

/// The `spirv.target_env` on the op or on the nearest op around it that has one.
pub fn target_env(ir: &Ir, op: Op) -> Option<&TargetEnv> {
    std::iter::successors(Some(op), |&op| ir.parent_op(op))
        .find_map(|outer| ir.dialect_attr(ir.attr(outer, key::TARGET_ENV)?))
}

/// The `spirv.SelectionMerge` or `spirv.LoopMerge` that makes a plain block a header.
pub fn merge_mark(ir: &Ir, block: Block) -> Option<Op> {
    let before_branch = ir.previous_op(ir.last_op(block)?);
    before_branch.filter(|&op| matches!(ir.code(op), Code::Core(Opcode::SelectionMerge | Opcode::LoopMerge)))
}
