//! Gives each cycle a single entry, and keeps loops from nesting too deeply.
//!
//! A strongly connected part with several entries gets a *dispatcher*: every edge to an entry stores
//! where it was going, and goes to one switch. Without the edges to its entries the part falls into
//! smaller ones, which are treated likewise.

use cranelift_entity::SecondaryMap;
use spiracle_grammar::Op;
use spiracle_ssa::{Block, Flow, Operand};
use spiracle_support::limits::LOOP_NESTING;
use spiracle_support::{Diagnostic, ErrorKind, Graph, HashMap, HashSet};

use super::Editor;
use super::edit::node_of;
use super::marks::Marks;

/// A dispatcher counts as this many levels of nesting, as leaving a nest of them takes a test at each.
const DISPATCHER_LEVELS: u32 = 16;

/// Well below the most that a switch may have.
const CASES: usize = 4096;

/// Returns the flow that the function has then.
pub(super) fn make_reducible(editor: &mut Editor<'_>, marks: &Marks) -> Result<Flow, Diagnostic> {
    let flow = editor.flow();
    let loops = flow.loops();
    if loops.is_reducible() && loops.headers().iter().all(|&header| loops.depth(header) <= LOOP_NESTING) {
        return Ok(flow);
    }
    if let Some(tie) = marks.ties.first() {
        let message = format!(
            "convergence cannot be kept in a function with a cycle that has several entries, \
             or with loops more than {LOOP_NESTING} deep"
        );
        let origin = editor.function.get(tie.mark).attached.origin;
        return Err(Diagnostic::error(origin, message).of_kind(ErrorKind::Unsupported));
    }
    let tangles = tangles(&flow);
    let old_blocks = editor.function.order.clone();
    let mut detours: SecondaryMap<Block, Option<Detours>> = SecondaryMap::new();
    for (number, tangle) in tangles.iter().enumerate() {
        add_dispatcher(editor, &tangle.entries, number, &mut detours);
    }
    for block in old_blocks {
        editor.retarget(block, |target| match detours[target] {
            Some(found) if tangles[found.tangle].blocks.contains(&block) => found.from_inside,
            Some(found) => found.from_outside,
            None => target,
        });
    }
    editor.drop_unreachable();
    Ok(editor.flow())
}

/// A strongly connected part that needs a dispatcher.
struct Tangle {
    entries: Vec<Block>,
    blocks: HashSet<Block>,
}

/// The blocks that lead to the dispatcher on behalf of one entry. One block for both would be an entry itself.
#[derive(Clone, Copy)]
struct Detours {
    tangle: usize,
    from_outside: Block,
    from_inside: Block,
}

fn tangles(flow: &Flow) -> Vec<Tangle> {
    let mut tangles = Vec::new();
    let mut regions = vec![(flow.reverse_postorder(), 0)];
    while let Some((region, depth)) = regions.pop() {
        for cycle in cycles(flow, &region) {
            let positions: HashMap<Block, usize> = cycle.iter().copied().zip(0..).collect();
            let is_too_deep = depth + DISPATCHER_LEVELS >= LOOP_NESTING;
            // Too deep, every block that is gone back to is an entry, so that no cycle is left inside.
            let is_entry = |block: &Block| {
                flow.predecessors(*block)
                    .any(|from| positions.get(&from).is_none_or(|&at| is_too_deep && at >= positions[block]))
            };
            let (entries, inside): (Vec<Block>, Vec<Block>) = cycle.iter().copied().partition(is_entry);
            regions.push((inside, depth + if entries.len() > 1 { DISPATCHER_LEVELS } else { 1 }));
            if entries.len() > 1 {
                tangles.push(Tangle { entries, blocks: cycle.into_iter().collect() });
            }
        }
    }
    tangles
}

/// The strongly connected parts of `region` that have a cycle. Each keeps the order of the region.
fn cycles(flow: &Flow, region: &[Block]) -> Vec<Vec<Block>> {
    let nodes: HashMap<Block, u32> = region.iter().copied().zip(0..).collect();
    let mut edges = Vec::new();
    for (&from, node) in region.iter().zip(0..) {
        edges.extend(flow.successors(from).filter_map(|to| Some((node, *nodes.get(&to)?))));
    }
    let graph = Graph::new(region.len(), edges.iter().copied());
    let has_cycle = |part: &Vec<u32>| part.len() > 1 || graph.successors(part[0]).contains(&part[0]);
    let parts = graph.components().into_iter().filter(has_cycle);
    parts.map(|part| part.into_iter().map(|node| region[node as usize]).collect()).collect()
}

fn add_dispatcher(
    editor: &mut Editor<'_>,
    entries: &[Block],
    tangle: usize,
    detours: &mut SecondaryMap<Block, Option<Detours>>,
) {
    let variable = editor.block_variable();
    let dispatcher = editor.append_block();
    for &entry in entries {
        let [from_outside, from_inside] = [(); 2].map(|()| {
            let detour = editor.append_block();
            editor.at(detour).branch(dispatcher);
            let number = editor.number_of(entry);
            editor.store_at_end(detour, variable, number);
            detour
        });
        detours[entry] = Some(Detours { tangle, from_outside, from_inside });
    }

    let word = editor.globals.int_type(32);
    let selector = editor.at(dispatcher).emit(Op::Load, word, &[variable.into()]);
    let mut block = dispatcher;
    let mut batches = entries[1..].chunks(CASES).peekable();
    while let Some(batch) = batches.next() {
        let default = if batches.peek().is_some() { editor.append_block() } else { entries[0] };
        let mut operands = vec![selector.into(), default.into()];
        operands.extend(batch.iter().flat_map(|&entry| [Operand::Literal(node_of(entry)), entry.into()]));
        editor.at(block).effect(Op::Switch, &operands);
        block = default;
    }
}
