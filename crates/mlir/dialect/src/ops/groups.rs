//! Operations across a workgroup or a subgroup.

use spiracle_grammar::{GroupOperation, Scope, Version};
use spiracle_ir::{AttrSpec, Value};

use super::prelude::*;
use crate::attributes::TargetEnv;

rows! {
    uniform!(FLOATS) => GroupFAdd, GroupFMax, GroupFMin, KHR.GroupFMul = GroupFMulKHR;
    uniform!(INTS) => GroupIAdd, GroupSMax, GroupSMin, GroupUMax, GroupUMin, KHR.GroupIMul = GroupIMulKHR;
    Form { verify: Some(verify_broadcast), ..exchange!(ANY, INTS) } => GroupBroadcast;
    SUBGROUP_BALLOT => KHR.SubgroupBallot = SubgroupBallotKHR;

    reduction!(FLOATS) => GroupNonUniformFAdd, GroupNonUniformFMul, GroupNonUniformFMax, GroupNonUniformFMin;
    reduction!(INTS) => GroupNonUniformIAdd, GroupNonUniformIMul, GroupNonUniformSMax, GroupNonUniformSMin, GroupNonUniformUMax,
        GroupNonUniformUMin, GroupNonUniformBitwiseAnd, GroupNonUniformBitwiseOr, GroupNonUniformBitwiseXor;
    reduction!(BOOLS) => GroupNonUniformLogicalAnd, GroupNonUniformLogicalOr, GroupNonUniformLogicalXor;
    ELECT => GroupNonUniformElect;
    VOTE => GroupNonUniformAll, GroupNonUniformAny;
    ALL_EQUAL => GroupNonUniformAllEqual;
    BALLOT => GroupNonUniformBallot;
    BALLOT_FIND => GroupNonUniformBallotFindLSB, GroupNonUniformBallotFindMSB;
    BALLOT_COUNT => GroupNonUniformBallotBitCount;
    Form { verify: Some(verify_lane_broadcast), ..exchange!(ANY, INT) } => GroupNonUniformBroadcast;
    Form { verify: Some(verify_shuffle), ..exchange!(SCALARS, INT) } =>
        GroupNonUniformShuffle, GroupNonUniformShuffleXor, GroupNonUniformShuffleUp, GroupNonUniformShuffleDown;
    QUAD_SWAP => GroupNonUniformQuadSwap;
    ROTATE => GroupNonUniformRotateKHR;
}

const EXECUTION: AttrSpec = attr(key::EXECUTION_SCOPE, &SCOPE);
const SCOPED: Form = Form { attributes: &[EXECUTION], verify: Some(verify_scope), ..Form::EMPTY };
const COMBINING: Form =
    Form { attributes: &[EXECUTION, attr(key::GROUP_OPERATION, &GROUP_OPERATION)], ..SCOPED };
const KEEPS_TYPE: Relation = Relation::Same(&["value", "result"]);
const IN_SUBGROUP: Relation = Relation::Holds("execution_scope must be Scope of value Subgroup", |ir, op| {
    ir.enum_of(op, key::EXECUTION_SCOPE) == Some(Scope::Subgroup)
});

macro_rules! uniform {
    ($types:ident) => {
        const {
            Form {
                operands: &[one("x", &$types)],
                results: &[one("result", &$types)],
                relations: &[Relation::Same(&["x", "result"])],
                syntax: Syntax::Template("$execution_scope $group_operation $x$attrs : type(x)"),
                ..COMBINING
            }
        }
    };
}

macro_rules! reduction {
    ($types:ident) => {
        const { Form {
            operands: &[one("value", &$types), optional("cluster_size", &INT)],
            results: &[one("result", &$types)],
            syntax: Syntax::Upgraded(
                "$execution_scope $group_operation $value{ cluster_size($cluster_size)}$attrs : type(value){, type(cluster_size)} -> type(result)",
                parse_old_reduction,
            ),
            verify: Some(verify_reduction),
            ..COMBINING
        } }
    };
}

/// Takes `value` from another invocation. MLIR calls these pure; here they are not, because two
/// equal ones may differ in which invocations are active.
macro_rules! exchange {
    ($types:ident, $lanes:ident) => {
        const {
            Form {
                operands: &[one("value", &$types), one("lane", &$lanes)],
                results: &[one("result", &$types)],
                relations: &[KEEPS_TYPE],
                syntax: Syntax::Template("$execution_scope $operands$attrs : type(value), type(lane)"),
                ..SCOPED
            }
        }
    };
}
use {exchange, reduction, uniform};

const SUBGROUP_BALLOT: Form = Form {
    operands: &[one("predicate", &BOOL)],
    results: &[one("result", &INT32_QUAD)],
    syntax: Syntax::Template("$predicate$attrs : type(result)"),
    ..Form::EMPTY
};

const ELECT: Form = Form {
    results: &[one("result", &BOOL)],
    syntax: Syntax::Template("$execution_scope$attrs : type(result)"),
    ..SCOPED
};

const BALLOT: Form = Form {
    operands: &[one("predicate", &BOOL)],
    results: &[one("result", &UNSIGNED_QUAD)],
    syntax: Syntax::Template("$execution_scope $predicate$attrs : type(result)"),
    ..SCOPED
};

const VOTE: Form = Form { results: &[one("result", &BOOL)], relations: &[IN_SUBGROUP], ..BALLOT };

const BALLOT_FIND: Form = Form {
    operands: &[one("value", &UNSIGNED_QUAD)],
    results: &[one("result", &UNSIGNED)],
    syntax: Syntax::Template("$execution_scope $value$attrs : type(value), type(result)"),
    ..SCOPED
};

const ALL_EQUAL: Form =
    Form { operands: &[one("value", &NUMBERS_OR_BOOLS)], syntax: BALLOT_FIND.syntax, ..VOTE };

const BALLOT_COUNT: Form = Form {
    operands: &[one("value", &UNSIGNED32_QUAD)],
    results: &[one("result", &UNSIGNED)],
    relations: &[IN_SUBGROUP],
    syntax: Syntax::Template("$execution_scope $group_operation $value$attrs : type(value) -> type(result)"),
    ..COMBINING
};

/// The direction is an operand in MLIR 22, and an attribute since.
const QUAD_SWAP: Form = Form {
    operands: &[one("value", &NUMBERS_OR_BOOLS), optional("lane", &UNSIGNED)],
    attributes: &[EXECUTION, optional_attr(key::DIRECTION, &QUAD_DIRECTION)],
    relations: &[
        IN_SUBGROUP,
        KEEPS_TYPE,
        Relation::Holds("it has one direction", |ir, op| {
            ir.attr(op, key::DIRECTION).is_some() == (ir.operands(op).len() == 1)
        }),
    ],
    syntax: Syntax::Template(
        "$execution_scope{ $direction} $value{ $lane}$attrs : type(value){, type(lane)}",
    ),
    ..exchange!(NUMBERS_OR_BOOLS, UNSIGNED)
};

pub(super) const BROADCAST_FIRST: Form = Form {
    operands: &[one("value", &NUMBERS_OR_BOOLS)],
    syntax: Syntax::Template("$execution_scope $value$attrs : type(value)"),
    ..exchange!(NUMBERS_OR_BOOLS, UNSIGNED)
};

const ROTATE: Form = Form {
    operands: &[
        one("value", &NUMBERS_OR_BOOLS),
        one("delta", &UNSIGNED),
        optional("cluster_size", &UNSIGNED),
    ],
    syntax: Syntax::Template(
        "$execution_scope $value, $delta{, cluster_size($cluster_size)}$attrs : type(value), type(delta){, type(cluster_size)} -> type(result)",
    ),
    verify: Some(|verifier, op| {
        verify_scope(verifier, op)
            .and_then(|()| check_cluster_size(verifier.ir, op, verifier.ir.operands(op).get(2)))
    }),
    ..exchange!(NUMBERS_OR_BOOLS, UNSIGNED)
};

fn verify_scope(&Verifier { ir, .. }: &Verifier<'_>, op: Op) -> Checked {
    let is_group = matches!(ir.enum_of(op, key::EXECUTION_SCOPE), Some(Scope::Workgroup | Scope::Subgroup));
    require!(ir, op, is_group, "execution scope must be 'Workgroup' or 'Subgroup'");
    Ok(())
}

fn verify_broadcast(verifier: &Verifier<'_>, op: Op) -> Checked {
    verify_scope(verifier, op)?;
    let (count, _) = verifier.ir.components(verifier.ir.operand_type(op, 1));
    require!(
        verifier.ir,
        op,
        count <= 3,
        "localid is a vector and can be with only  2 or 3 components, actual number is {count}"
    );
    Ok(())
}

/// Before SPIR-V 1.5 the lane is a constant.
fn verify_lane_broadcast(verifier: &Verifier<'_>, op: Op) -> Checked {
    verify_scope(verifier, op)?;
    let ir = verifier.ir;
    let mut around = std::iter::successors(ir.parent_op(op), |&op| ir.parent_op(op));
    let target = around.find_map(|outer| ir.dialect_attr::<TargetEnv>(ir.attr(outer, key::TARGET_ENV)?));
    let lane = ir.defining_op(ir.operands(op)[1]).map(|lane| ir.code(lane));
    let is_constant = matches!(lane, Some(Code::Core(Opcode::Constant) | Code::Pseudo(Pseudo::ReferenceOf)));
    require!(
        ir,
        op,
        is_constant || target.is_some_and(|target| target.vce.version >= Version::V1_5),
        "id must be the result of a constant op"
    );
    Ok(())
}

fn verify_shuffle(verifier: &Verifier<'_>, op: Op) -> Checked {
    verify_scope(verifier, op)?;
    let ir = verifier.ir;
    require!(
        ir,
        op,
        (UNSIGNED.accepts)(ir, ir.operand_type(op, 1)),
        "second operand must be a singless/unsigned integer"
    );
    Ok(())
}

fn verify_reduction(verifier: &Verifier<'_>, op: Op) -> Checked {
    verify_scope(verifier, op)?;
    let ir = verifier.ir;
    let size = ir.operands(op).get(1);
    let is_clustered = ir.enum_of(op, key::GROUP_OPERATION) == Some(GroupOperation::ClusteredReduce);
    require!(
        ir,
        op,
        size.is_some() || !is_clustered,
        "cluster size operand must be provided for 'ClusteredReduce' group operation"
    );
    check_cluster_size(ir, op, size)
}

fn check_cluster_size(ir: &Ir, op: Op, size: Option<&Value>) -> Checked {
    let Some(&size) = size else { return Ok(()) };
    let size = ir.constant(size).and_then(|size| ir.int_value(size));
    require!(ir, op, size.is_some(), "cluster size operand must come from a constant op");
    require!(
        ir,
        op,
        size.is_some_and(|size| size > 0 && size.count_ones() == 1),
        "cluster size operand must be a power of two"
    );
    Ok(())
}

/// MLIR 19: `"Subgroup" "Reduce" %value cluster_size(%size) : type`.
fn parse_old_reduction(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed<bool> {
    if parser.peek() != b'"' {
        return Ok(false);
    }
    super::module::quoted_attr(parser, state, key::EXECUTION_SCOPE, enums::SCOPE)?;
    super::module::quoted_attr(parser, state, key::GROUP_OPERATION, enums::GROUP_OPERATION)?;
    let start = parser.offset();
    let mut operands = vec![parser.operand()?];
    if parser.eat_word("cluster_size") {
        operands.extend(parser.list(b"()", Parser::operand)?);
    }
    let ty = parser.colon_type()?;
    state.result_types.push(ty);
    parser.resolve_all(state, &operands, &[ty, Type::I32][..operands.len().min(2)], start).map(|()| true)
}
