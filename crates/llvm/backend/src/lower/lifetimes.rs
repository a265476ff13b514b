//! Finds the `alloca`s that one variable of the function cannot stand for.
//!
//! Each run of an `alloca` in a loop gives new memory. That shows only if an old address is used after the
//! `alloca` has run again, and for that it must get into a value or a variable that is defined earlier, or
//! into memory that is not the function's. So each address is followed, also through callees.

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
use spiracle_llvm::{Attribute, Block, Body, CastOp, Global, Intrinsic, Local, Module, Op, Value};
use spiracle_support::{Graph, HashMap, HashSet};

use crate::builtins;

/// How many loads lie between a value and the address. At 0 it is the address.
type Depth = u8;
const MAX_DEPTH: Depth = 3;
const MAX_CALL_DEPTH: usize = 32;
/// One to another type, and one to another address space.
const MAX_CASTS: usize = 2;

/// The `alloca`s that may run again while their earlier memory is still in use.
pub(super) fn piling_up(module: &Module) -> HashSet<(Global, Local)> {
    let mut search = Search { module, callees: HashMap::default(), call_depth: 0 };
    let mut piling = HashSet::default();
    let needs_a_search = |_, body: &Body| {
        let later = body.blocks().skip(1).flat_map(|block| body.block(block));
        let has = |is_wanted: fn(Op) -> bool| later.clone().any(|local| is_wanted(body[local].op));
        has(|op| matches!(op, Op::Alloca(_))) && !has(|op| op == Op::Intrinsic(Intrinsic::StackRestore))
    };
    for (global, is_needed) in module.map_bodies(needs_a_search) {
        let Some(body) = module.globals[global].body().filter(|_| is_needed) else { continue };
        let mut flow = Flow::new(body);
        let in_loops = blocks_in_loops(body).into_iter().flat_map(|block| body.block(block).rev());
        let variables: Vec<Local> =
            in_loops.filter(|&local| matches!(body[local].op, Op::Alloca(_))).collect();
        // A later one allows less, so what was safe for it need not be followed again.
        if let Some(first) = variables.iter().position(|&it| search.follow(&mut flow, it, 0).is_none()) {
            piling.extend(variables[first..].iter().map(|&variable| (global, variable)));
        }
    }
    piling
}

/// The blocks that lie between the two ends of an edge that leads back, from the last to the first.
fn blocks_in_loops(body: &Body) -> Vec<Block> {
    let order = body.dominance_order();
    let mut position = SecondaryMap::<Block, usize>::with_capacity(body.blocks().len());
    order.iter().enumerate().for_each(|(at, &block)| position[block] = at);
    let mut earliest_target = usize::MAX;
    let is_in_loop = |&block: &Block| {
        earliest_target =
            body.successors(block).map(|target| position[target]).fold(earliest_target, usize::min);
        earliest_target <= position[block]
    };
    order.iter().copied().rev().filter(is_in_loop).collect()
}

/// The uses of a function's values.
struct Flow<'a> {
    body: &'a Body,
    users: Graph,
    /// The position of each instruction's block in dominance order.
    rank: SecondaryMap<Local, u32>,
    /// The variable that each address points into.
    variables: SecondaryMap<Local, Option<Local>>,
    followed: [EntitySet<Local>; MAX_DEPTH as usize + 1],
}

impl<'a> Flow<'a> {
    fn new(body: &'a Body) -> Self {
        let mut rank = SecondaryMap::new();
        let mut variables = SecondaryMap::new();
        let mut uses = Vec::new();
        for (position, block) in (0..).zip(body.dominance_order()) {
            for user in body.block(block) {
                rank[user] = position;
                variables[user] = match body[user].op {
                    Op::Alloca(_) => Some(user),
                    Op::GetElementPtr(_) | Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast) => {
                        body.operands(user)[0].as_local().and_then(|base| variables[base])
                    }
                    _ => None,
                };
                let used = body.operands(user).iter().filter_map(|operand| operand.as_local());
                uses.extend(used.map(|used| (used.as_u32(), user.as_u32())));
            }
        }
        let users = Graph::new(body.locals().len(), uses.iter().copied());
        Self { body, users, rank, variables, followed: Default::default() }
    }

    fn is_earlier(&self, a: Local, b: Local) -> bool {
        (self.rank[a], a) < (self.rank[b], b)
    }

    fn variable(&self, address: Value) -> Option<Local> {
        self.variables[address.as_local()?]
    }

    /// Whether `store` comes straight after the `alloca` whose address it stores, and fills a variable.
    /// That is how an unoptimized `p = alloca(n)` looks, and `p` then never holds an old address.
    fn renews(&self, module: &Module, store: Local, source: Local) -> bool {
        let (body, operands) = (self.body, self.body.operands(store));
        let mut between = (source.index() + 1..store.index()).map(Local::new);
        let is_filled = |slot: Local| {
            body[slot].op == Op::Alloca(body.type_of(&module.constants, operands[1]))
                && module.bits(body.operands(slot)[0]) == Some(1)
        };
        source < store
            && between.len() <= MAX_CASTS
            && between.all(|local| matches!(body[local].op, Op::Cast(_)))
            && self.variable(operands[1]) == Some(source)
            && self.variable(operands[0]).is_some_and(is_filled)
    }
}

/// The depths at which a function returns what it was given, a bit each.
type Returned = u8;

struct Search<'a> {
    module: &'a Module,
    /// What becomes of a parameter of a function. Nothing means that it escapes.
    callees: HashMap<(Global, usize, Depth), Option<Returned>>,
    call_depth: usize,
}

impl Search<'_> {
    /// Follows an `alloca` or a parameter, and fails if it escapes.
    fn follow(&mut self, flow: &mut Flow, source: Local, depth: Depth) -> Option<Returned> {
        let (body, mut returned) = (flow.body, 0);
        let mut pending = vec![(source, depth)];
        while let Some((value, depth)) = pending.pop() {
            if !flow.followed.get_mut(usize::from(depth))?.insert(value) {
                continue;
            }
            for user in flow.users.successors(value.as_u32()).iter().map(|&user| Local::from_u32(user)) {
                let is_operand = |at: usize| body.operands(user).get(at) == Some(&value.into());
                // A variable of the same block is as new as the source by the time that anything is stored in it.
                let holder = |is_renewed: bool| {
                    let variable = flow.variable(body.operands(user)[0])?;
                    (flow.rank[variable] >= flow.rank[source] || is_renewed).then_some(variable)
                };
                let mut results: Returned = 0;
                match body[user].op {
                    Op::Store(_) if is_operand(1) => {
                        pending.push((holder(flow.renews(self.module, user, source))?, depth + 1))
                    }
                    Op::Intrinsic(Intrinsic::MemCopy) if is_operand(1) && depth > 0 => {
                        pending.push((holder(false)?, depth));
                    }
                    Op::Load(_) if depth > 0 => results = 1 << (depth - 1),
                    Op::AtomicRmw(..) | Op::CmpXchg(..) if depth > 0 || is_operand(1) || is_operand(2) => {
                        return None;
                    }
                    Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg(..) => {}
                    Op::Intrinsic(_) | Op::ICmp(_) | Op::Branch | Op::Switch => {}
                    Op::Return => returned |= 1 << depth,
                    Op::Call => {
                        for at in (1..body.operands(user).len()).filter(|&at| is_operand(at)) {
                            results |= self.passed(body.operands(user)[0], at - 1, depth)?;
                        }
                    }
                    // These are as old as their operand, wherever they stand.
                    Op::GetElementPtr(_) | Op::Cast(_) => pending.push((user, depth)),
                    _ => results = 1 << depth,
                }
                if results != 0 && flow.is_earlier(user, source) {
                    return None;
                }
                pending.extend(
                    (0..=MAX_DEPTH).filter(|depth| results >> depth & 1 == 1).map(|depth| (user, depth)),
                );
            }
        }
        Some(returned)
    }

    /// Follows an argument through its callee.
    fn passed(&mut self, callee: Value, position: usize, depth: Depth) -> Option<Returned> {
        let callee = self.module.global_at(callee)?;
        let data = &self.module.globals[callee];
        let attributes = data.function()?.parameter_attributes.get(position);
        let promises = [Attribute::NoCapture, Attribute::ByValue, Attribute::StructReturn];
        if depth == 0 && attributes.is_some_and(|it| promises.into_iter().any(|promise| it.has(promise))) {
            return Some(0);
        }
        let (Some(body), Some(_)) = (data.body(), attributes) else {
            // A builtin keeps nothing, but a cast returns its argument.
            let returns_pointer = self.module.types.is_pointer(data.function()?.signature.result);
            return builtins::classify(data).map(|_| Returned::from(returns_pointer) << depth);
        };
        let key = (callee, position, depth);
        if let Some(&known) = self.callees.get(&key) {
            return known;
        } else if self.call_depth == MAX_CALL_DEPTH {
            return None;
        }
        // Recursion finds that it escapes.
        self.callees.insert(key, None);
        self.call_depth += 1;
        let outcome = self.follow(&mut Flow::new(body), Local::new(position), depth);
        self.call_depth -= 1;
        self.callees.insert(key, outcome);
        outcome
    }
}
