//! Atomic operations and barriers.

use spiracle_grammar::MemorySemantics;
use spiracle_ir::AttrSpec;

use super::prelude::*;

rows! {
    update!(INT) => AtomicAnd, AtomicOr, AtomicXor, AtomicIAdd, AtomicISub, AtomicSMax, AtomicSMin, AtomicUMax, AtomicUMin;
    Form { relations: &[pointee!("result"), pointee!("value")], ..update!(FLOAT) } => EXT.AtomicFAdd = AtomicFAddEXT;
    update!(NUMBER) => AtomicExchange;
    STEP => AtomicIIncrement, AtomicIDecrement;
    COMPARE_EXCHANGE => AtomicCompareExchange, AtomicCompareExchangeWeak;
    CONTROL_BARRIER => ControlBarrier;
    SPLIT_BARRIER => INTEL.ControlBarrierArrive = ControlBarrierArriveINTEL, INTEL.ControlBarrierWait = ControlBarrierWaitINTEL;
    MEMORY_BARRIER => MemoryBarrier;
}

macro_rules! pointee {
    ($target:literal) => {
        Relation::Part {
            target: $target,
            source: "pointer",
            part: Ir::pointee,
            message: concat!("`", $target, "` type matches pointee type of `pointer`"),
        }
    };
}

macro_rules! update {
    ($types:ident) => {
        const {
            Form {
                operands: &[one("pointer", &POINTER), one("value", &$types)],
                results: &[one("result", &$types)],
                relations: &[pointee!("value"), pointee!("result")],
                ..STEP
            }
        }
    };
}
pub(super) use pointee;
use update;

const MEMORY_SCOPE: AttrSpec = attr("memory_scope", &SCOPE);

pub(super) const STEP: Form = Form {
    operands: &[one("pointer", &POINTER)],
    results: &[one("result", &INT)],
    attributes: &[MEMORY_SCOPE, attr("semantics", &MEMORY_SEMANTICS)],
    relations: &[pointee!("result")],
    syntax: Syntax::Template("$memory_scope $semantics $operands$attrs : type(pointer)"),
    verify: Some(|verifier, op| check_ordering(verifier.ir, op, "semantics")),
    ..Form::EMPTY
};

const COMPARE_EXCHANGE: Form = Form {
    operands: &[one("pointer", &POINTER), one("value", &INT), one("comparator", &INT)],
    attributes: &[
        MEMORY_SCOPE,
        attr("equal_semantics", &MEMORY_SEMANTICS),
        attr("unequal_semantics", &MEMORY_SEMANTICS),
    ],
    relations: &[pointee!("result"), pointee!("value"), pointee!("comparator")],
    syntax: Syntax::Template(
        "$memory_scope $equal_semantics $unequal_semantics $operands$attrs : type(pointer)",
    ),
    verify: None,
    ..STEP
};

pub(super) const MEMORY_BARRIER: Form = Form {
    attributes: &[MEMORY_SCOPE, attr("memory_semantics", &MEMORY_SEMANTICS)],
    syntax: Syntax::Template("$memory_scope, $memory_semantics$attrs"),
    verify: Some(|verifier, op| check_ordering(verifier.ir, op, "memory_semantics")),
    ..Form::EMPTY
};

const CONTROL_BARRIER: Form = Form {
    attributes: &[
        attr(key::EXECUTION_SCOPE, &SCOPE),
        MEMORY_SCOPE,
        attr("memory_semantics", &MEMORY_SEMANTICS),
    ],
    syntax: Syntax::Template("$execution_scope, $memory_scope, $memory_semantics$attrs"),
    ..MEMORY_BARRIER
};

const SPLIT_BARRIER: Form = Form {
    syntax: Syntax::Template("$execution_scope $memory_scope $memory_semantics$attrs"),
    verify: None,
    ..CONTROL_BARRIER
};

fn check_ordering(ir: &Ir, op: Op, attribute: &str) -> Checked {
    let orderings = MemorySemantics::Acquire
        | MemorySemantics::Release
        | MemorySemantics::AcquireRelease
        | MemorySemantics::SequentiallyConsistent;
    if (ir.enum_of::<u32>(op, attribute).unwrap_or(0) & orderings.0).count_ones() <= 1 {
        return Ok(());
    }
    Err(ir.error(op, "expected at most one of these four memory constraints to be set: `Acquire`, `Release`,`AcquireRelease` or `SequentiallyConsistent`"))
}
