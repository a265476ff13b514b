//! `--canonicalize`: the driver's folds, and the patterns that make new ops.

use spiracle_dialect::attributes::Vce;
use spiracle_evaluate::Operation;
use spiracle_grammar::{SelectionControl, Version};

use crate::prelude::*;
use crate::rewrite::{
    Driver, Lanes, RegionSimplification, Rewritten, is_plain, lane_format, lane_operation, producer,
    splat_bits, zip_lanes,
};
use crate::{Job, Options};

pub fn configure(options: &mut Options<'_>) -> Result<Job, String> {
    use RegionSimplification::{Aggressive, Disabled, Normal};
    let mut driver = Driver::new(pattern);
    let levels = [("disabled", Disabled), ("normal", Normal), ("aggressive", Aggressive)];
    driver.regions = options.choice("region-simplify", &levels)?.unwrap_or(driver.regions);
    // A negative limit is none.
    let mut limit = |name, default| {
        options
            .number::<i64>(name)
            .map(|given| given.map_or(default, |given| given.try_into().unwrap_or(usize::MAX)))
    };
    driver.max_sweeps = limit("max-iterations", driver.max_sweeps)?;
    driver.max_rewrites = limit("max-num-rewrites", driver.max_rewrites)?;
    // MLIR's order of work does not change what its patterns make of an op.
    options.flag("top-down")?;
    let must_converge = options.flag("test-convergence")?.unwrap_or(false);
    Ok(Box::new(move |ir, root, _| {
        if driver.run(ir, root) || !must_converge {
            return Ok(());
        }
        Err(vec![*ir.op_error(root, format_args!("still changes after {} iterations", driver.max_sweeps))])
    }))
}

fn pattern(builder: &mut Builder<'_>, op: Op) -> Option<Rewritten> {
    let value = match builder.ir.code(op) {
        Code::Pseudo(Pseudo::Selection) => return selection_to_select(builder, op),
        Code::Core(Opcode::AccessChain) => return join_access_chains(builder.ir, op),
        Code::Core(Opcode::UMod) => return skip_coarser_modulus(builder.ir, op),
        Code::Core(Opcode::LogicalNot) => negate_comparison(builder, op),
        Code::Core(opcode @ (Opcode::IAddCarry | Opcode::SMulExtended | Opcode::UMulExtended)) => {
            extended_arithmetic(builder, op, opcode)
        }
        _ => None,
    };
    value.map(Rewritten::Replaced)
}

fn join_access_chains(ir: &mut Ir, op: Op) -> Option<Rewritten> {
    let (&base, indices) = ir.operands(op).split_first()?;
    let operands = [ir.operands(producer(ir, base, Opcode::AccessChain)?), indices].concat();
    ir.set_operands(op, &operands);
    Some(Rewritten::InPlace)
}

/// `x % a % b` is `x % b` if `b` divides `a`.
fn skip_coarser_modulus(ir: &mut Ir, op: Op) -> Option<Rewritten> {
    let &[inner, fine] = ir.operands(op) else { return None };
    let &[x, coarse] = ir.operands(producer(ir, inner, Opcode::UMod)?) else { return None };
    let modulo = lane_operation(ir, op)?;
    zip_lanes(ir, [coarse, fine], |[a, b]| {
        modulo.of_scalars([a, b]).ok().filter(|&rest| rest == 0 && a != 0)
    })?;
    ir.operands_mut(op)[0] = x;
    Some(Rewritten::InPlace)
}

fn negate_comparison(builder: &mut Builder<'_>, op: Op) -> Option<Value> {
    const OPPOSITES: [(Opcode, Opcode); 4] = [
        (Opcode::IEqual, Opcode::INotEqual),
        (Opcode::INotEqual, Opcode::IEqual),
        (Opcode::LogicalEqual, Opcode::LogicalNotEqual),
        (Opcode::LogicalNotEqual, Opcode::LogicalEqual),
    ];
    let ir = &*builder.ir;
    let (comparison, opposite) = (OPPOSITES.into_iter())
        .find_map(|(opcode, opposite)| Some((producer(ir, ir.operands(op)[0], opcode)?, opposite)))?;
    let &[left, right] = ir.operands(comparison) else { return None };
    Some(builder.value(opposite, &[left, right], ir.result_type(op)))
}

/// The ops whose result is a struct of a low and a high half.
fn extended_arithmetic(builder: &mut Builder<'_>, op: Op, opcode: Opcode) -> Option<Value> {
    let ir = &*builder.ir;
    let &[left, right] = ir.operands(op) else { return None };
    let half = ir.type_of(left);
    let ty = ir.result_type(op);
    let halves = match (opcode, splat_bits(ir, right)) {
        (Opcode::IAddCarry, Some(0)) => Some([left, right]),
        (_, Some(0)) => Some([right, right]),
        (Opcode::UMulExtended, Some(1)) => Some([left, builder.splat(half, 0)]),
        _ => None,
    };
    if let Some(halves) = halves {
        return Some(builder.value(Opcode::CompositeConstruct, &halves, ty));
    }

    let ir = &*builder.ir;
    let shapes = [lane_format(ir, half)?.scalar(); 2];
    let operation = Operation::new(opcode, &shapes, &shapes)?;
    let member = |index: usize| {
        zip_lanes(ir, [left, right], |[a, b]| {
            let mut both = [0; 2];
            operation.apply(&[&[a], &[b]], &mut both).ok()?;
            Some(both[index])
        })
    };
    let halves: [Lanes; 2] = [member(0)?, member(1)?];
    // MLIR has no constant of a struct, and builds one in this way.
    let halves = halves.map(|lanes| builder.lanes(half, &lanes));
    let mut result = builder.value(Opcode::Undef, &[], ty);
    for (index, half) in (0..).zip(halves) {
        let indices = builder.ir.i32_array_attr(&[index]);
        let insert =
            builder.op(Opcode::CompositeInsert, &[half, result], Some(ty), &[(key::INDICES, indices)]);
        result = builder.ir.result(insert);
    }
    Some(result)
}

/// `if c { *p = a } else { *p = b }` is `*p = c ? a : b`.
fn selection_to_select(builder: &mut Builder<'_>, op: Op) -> Option<Rewritten> {
    let ir = &*builder.ir;
    let &[header, _, _, merge] = ir.blocks(ir.regions(op)[0]) else { return None };
    let branch = ir.first_op(header).filter(|&first| ir.code(first) == Opcode::BranchConditional.into())?;
    let lone_store = |block: Block| {
        let store = ir.first_op(block).filter(|&first| ir.code(first) == Opcode::Store.into())?;
        let exit = ir.next_op(store).filter(|&next| ir.code(next) == Opcode::Branch.into())?;
        (ir.successors(exit)[0].block == merge && ir.arguments(block).is_empty()).then_some(store)
    };
    let yes = lone_store(ir.successors(branch)[0].block)?;
    let no = lone_store(ir.successors(branch)[1].block)?;
    let (&[pointer, yes_value], &[no_pointer, no_value]) = (ir.operands(yes), ir.operands(no)) else {
        return None;
    };
    let ty = ir.type_of(yes_value);
    let control: SelectionControl = ir.enum_of(op, key::SELECTION_CONTROL)?;
    let is_match = ir.results(op).len() == 0
        && !control.contains(SelectionControl::DontFlatten)
        && (pointer, ir.dictionary(yes)) == (no_pointer, ir.dictionary(no))
        && is_plain(ir, branch)
        && can_select(ir, op, ty);
    if !is_match {
        return None;
    }
    let mut store = ir.state_of(yes);
    store.operands[1] = builder.value(Opcode::Select, &[ir.operands(branch)[0], yes_value, no_value], ty);
    builder.insert(&store);
    Some(Rewritten::Erased)
}

/// Whether what the module declares allows a scalar condition to choose a `ty`, and not only to store it.
fn can_select(ir: &Ir, op: Op, ty: Type) -> bool {
    let (count, scalar) = ir.components(ty);
    let declared = ir.enclosing(op, Traits::SYMBOL_TABLE).and_then(|module| ir.attr(module, key::VCE));
    let vce = declared
        .and_then(|vce| ir.dialect_attr::<Vce>(vce))
        .or_else(|| Some(&scope::target_env(ir, op)?.vce));
    let allows = |vce: &Vce| {
        let features = vce.features();
        (count == 1 || vce.version >= Version::V1_4)
            && spiracle_dialect::types::requirements(ir, ty, None).iter().all(|need| features.meets(need))
    };
    ir.is_scalar(scalar) && vce.is_none_or(allows)
}
