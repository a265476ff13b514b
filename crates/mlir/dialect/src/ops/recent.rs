//! The ops that MLIR gained after its release 22. They are read, printed and exported, but never imported.

use spiracle_ir::{AttrRule, Constraint};

use super::prelude::*;
use super::{access_chains, arithmetic, atomics, groups, logical, matrices};

rows! {
    access_chains::CHAIN => InBoundsAccessChain;
    ATOMIC_LOAD => AtomicLoad;
    ATOMIC_STORE => AtomicStore;
    FOLD_BOOLS => All, Any;
    logical::FLOAT_TEST => IsNormal;
    matrices::OUTER_PRODUCT => OuterProduct;
    EXPECT => KHR.Expect = ExpectKHR;
    groups::BROADCAST_FIRST => GroupNonUniformBroadcastFirst;
    SATURATING => SatConvertSToU, SatConvertUToS;
    LIFETIME => LifetimeStart, LifetimeStop;
    SAMPLE => SampledImage;
    NEW_BARRIER => NamedBarrierInitialize;
    BARRIER => MemoryNamedBarrier;
    MODE_BY_IDS => ExecutionModeId;
}

/// Whether MLIR 22 lacks the op for this instruction.
pub fn is_recent(code: Code) -> bool {
    ROWS.iter().any(|row| Code::from_bits(row.code) == code)
}

static BOOL_VECTOR: Constraint = any_class("vector of bool values of length 2/3/4/8/16", |ir, ty| {
    ty != Type::I1 && (BOOLS.accepts)(ir, ty)
});
static INTS_OR_BOOLS: Constraint = any_class("scalar or vector of integer or bool values", |ir, ty| {
    (INTS.accepts)(ir, ty) || (BOOLS.accepts)(ir, ty)
});
static SAMPLER: Constraint =
    any_class("any SPIR-V sampler type", |ir, ty| ir.spirv_type(ty) == Some(&SpirvType::Sampler));
static NAMED_BARRIER: Constraint =
    any_class("any SPIR-V named barrier type", |ir, ty| ir.spirv_type(ty) == Some(&SpirvType::NamedBarrier));
static SIZE: AttrRule = AttrRule { implied_type: Some(Type::I32), ..I32_ATTR };

const ATOMIC_LOAD: Form = Form { results: &[one("result", &NUMBER)], ..atomics::STEP };

const ATOMIC_STORE: Form = Form {
    operands: &[one("pointer", &POINTER), one("value", &NUMBER)],
    results: &[],
    relations: &[atomics::pointee!("value")],
    ..atomics::STEP
};

const FOLD_BOOLS: Form = Form {
    operands: &[one("vector", &BOOL_VECTOR)],
    results: &[one("result", &BOOL)],
    syntax: Syntax::Template("$vector$attrs : type(vector)"),
    ..PURE
};

const EXPECT: Form = arithmetic::binary!(INTS_OR_BOOLS);

const SATURATING: Form = Form {
    operands: &[one("operand", &INTS)],
    results: &[one("result", &INTS)],
    relations: &[Relation::SameShape],
    syntax: Syntax::Template("$operand$attrs : type(operand) to type(result)"),
    ..PURE
};

const LIFETIME: Form = Form {
    operands: &[one("pointer", &POINTER)],
    attributes: &[attr("size", &SIZE)],
    syntax: Syntax::Template("$pointer, $size$attrs : type(pointer)"),
    ..Form::EMPTY
};

/// It is not pure, as its result may be used only in its own block.
const SAMPLE: Form = Form {
    operands: &[one("image", &IMAGE), one("sampler", &SAMPLER)],
    results: &[one("result", &SAMPLED_IMAGE)],
    relations: &[Relation::Holds("type of 'result' wraps the image type of 'image'", |ir, op| {
        ir.spirv_type(ir.result_type(op)) == Some(&SpirvType::SampledImage(ir.operand_type(op, 0)))
    })],
    syntax: Syntax::Template("$operands$attrs : type(operands) -> type(result)"),
    ..Form::EMPTY
};

const NEW_BARRIER: Form = Form {
    operands: &[one("subgroup_count", &INT32)],
    results: &[one("result", &NAMED_BARRIER)],
    syntax: SAMPLE.syntax,
    ..Form::EMPTY
};

const BARRIER: Form = Form {
    operands: &[one("named_barrier", &NAMED_BARRIER)],
    syntax: Syntax::Template("$named_barrier, $memory_scope, $memory_semantics$attrs : type(named_barrier)"),
    ..atomics::MEMORY_BARRIER
};

/// `@function "Mode" @constant, @constant`.
const MODE_BY_IDS: Form = Form {
    attributes: &[
        attr(key::FUNCTION, &SYMBOL),
        attr(key::EXECUTION_MODE, &EXECUTION_MODE),
        attr(key::VALUES, &SYMBOLS),
    ],
    traits: Traits::IN_MODULE,
    syntax: Syntax::Custom(parse_mode, print_mode),
    ..Form::EMPTY
};

fn parse_mode(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    super::module::symbol_attr(parser, state, key::FUNCTION)?;
    super::module::quoted_attr(parser, state, key::EXECUTION_MODE, enums::EXECUTION_MODE)?;
    let mut values = Vec::new();
    parser.separated(|parser| parser.attribute().map(|value| values.push(value)))?;
    let values = parser.ir.array_attr(&values);
    state.set_attr(parser.ir, key::VALUES, values);
    parser.optional_attributes(state)
}

fn print_mode(printer: &mut Printer<'_>, op: Op) {
    let ir = printer.ir;
    printer.text(" ").attribute(ir.attr(op, key::FUNCTION).unwrap_or(Attr::UNIT));
    super::module::print_quoted(printer, op, key::EXECUTION_MODE);
    printer.text(" ").list(ir.array_of(op, key::VALUES).iter().copied(), Printer::attribute);
    printer.other_attributes(op, &[key::FUNCTION, key::EXECUTION_MODE, key::VALUES]);
}
