//! `--spirv-canonicalize-gl`: two comparisons and two selects that bound a value become a clamp.

use spiracle_evaluate::Operation;
use spiracle_grammar::GlslOp;

use crate::prelude::*;
use crate::rewrite::{Driver, Rewritten, constant_lanes, evaluate, lane_format, producer};

const CLAMPS: [(Opcode, GlslOp); 6] = [
    (Opcode::FOrdLessThan, GlslOp::FClamp),
    (Opcode::FOrdLessThanEqual, GlslOp::FClamp),
    (Opcode::SLessThan, GlslOp::SClamp),
    (Opcode::SLessThanEqual, GlslOp::SClamp),
    (Opcode::ULessThan, GlslOp::UClamp),
    (Opcode::ULessThanEqual, GlslOp::UClamp),
];

pub fn run(ir: &mut Ir, root: Op) {
    Driver::new(pattern).run(ir, root);
}

/// `if less < more { yes } else { no }`.
struct Choice {
    less: Value,
    more: Value,
    yes: Value,
    no: Value,
}

fn choice(ir: &Ir, value: Value, comparison: Opcode) -> Option<Choice> {
    let &[condition, yes, no] = ir.operands(producer(ir, value, Opcode::Select)?) else { return None };
    let &[less, more] = ir.operands(producer(ir, condition, comparison)?) else { return None };
    Some(Choice { less, more, yes, no })
}

/// The input, the lower bound and the upper bound.
fn bounded(ir: &Ir, value: Value, comparison: Opcode) -> Option<[Value; 3]> {
    let outer = choice(ir, value, comparison)?;
    // `min(max(x, low), high)`
    let nested = choice(ir, outer.yes, comparison).filter(|inner| {
        (outer.less, outer.more) == (outer.yes, outer.no) && (inner.less, inner.more) == (inner.no, inner.yes)
    });
    // `high < x ? high : x < low ? low : x`
    let chained = choice(ir, outer.no, comparison).filter(|inner| {
        (outer.less, outer.more) == (outer.yes, inner.no) && (inner.less, inner.more) == (inner.no, inner.yes)
    });
    (nested.map(|inner| [inner.yes, inner.no, outer.no]))
        .or(chained.map(|inner| [inner.no, inner.yes, outer.yes]))
}

/// A clamp is undefined where its bounds cross, which the selects are not.
fn has_crossed_bounds(ir: &Ir, clamp: GlslOp, low: Value, high: Value) -> bool {
    let is_defined = || {
        let lane = lane_format(ir, ir.type_of(low))?.scalar();
        evaluate(ir, &Operation::new(clamp, &[lane; 3], &[lane])?, [low, low, high])
    };
    [low, high].into_iter().all(|bound| constant_lanes(ir, bound).is_some()) && is_defined().is_none()
}

fn pattern(builder: &mut Builder<'_>, op: Op) -> Option<Rewritten> {
    let ir = &*builder.ir;
    let result = (ir.code(op) == Opcode::Select.into()).then(|| ir.result(op))?;
    let (operands, clamp) =
        CLAMPS.into_iter().find_map(|(comparison, clamp)| Some((bounded(ir, result, comparison)?, clamp)))?;
    if has_crossed_bounds(ir, clamp, operands[1], operands[2]) {
        return None;
    }
    Some(Rewritten::Replaced(builder.value(Code::Glsl(clamp), &operands, ir.type_of(result))))
}
