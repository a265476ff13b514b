//! The builtins whose names follow a pattern.

use spiracle_grammar::{
    BuiltIn, Enumerant, FPRoundingMode, GroupOperation, Op, OpClass, OpenClOp as Cl, Quantifier, Scope,
};

use super::Input::{At, From};
use super::atomics::Order;
use super::demangle::Kind;
use super::signature::*;
use super::table::{self, Row};
use super::{ByKind, Lowering, Modifiers};
use crate::lower::Lowerer;

pub(super) fn find(name: &str) -> Option<Row> {
    let families =
        [spirv, llvm, super::gpus::find, conversion, vector_access, atomic, collective, intel, math];
    families.into_iter().find_map(|family| family(name))
}

fn exactly(arity: usize, forms: Forms, lowering: Lowering) -> Option<Row> {
    Some(Row { arity: arity..=arity, forms, lowering })
}

/// Reads the words `sat`, `rte`, `rtz`, `rtp` and `rtn`. Any other makes it fail.
fn modifiers<'a>(words: impl Iterator<Item = &'a str>) -> Option<Modifiers> {
    let mut modifiers = Modifiers::default();
    for word in words {
        match ["rte", "rtz", "rtp", "rtn"].iter().position(|&mode| mode == word) {
            Some(mode) => modifiers.rounding = Some(FPRoundingMode(mode as u32)),
            None if word == "sat" => modifiers.saturates = true,
            None => return None,
        }
    }
    Some(modifiers)
}

/// A name without the vector length that may end it, and whether one did.
fn without_length(name: &str) -> (&str, bool) {
    ["16", "2", "3", "4", "8"]
        .iter()
        .find_map(|length| name.strip_suffix(length))
        .map_or((name, false), |stem| (stem, true))
}

fn extended_arity(op: Cl) -> Option<std::ops::RangeInclusive<usize>> {
    let operands = op.entry()?.operands();
    let is_variadic = operands.last().is_some_and(|last| last.quantifier == Quantifier::Any);
    Some(if is_variadic { operands.len() - 1..=usize::MAX } else { operands.len()..=operands.len() })
}

/// `sin` is OpenCL.std's `sin`, and `hadd` is `s_hadd` or `u_hadd`.
fn math(name: &str) -> Option<Row> {
    let is_internal = ["s_", "u_", "vload", "vstore", "fclamp"].iter().any(|prefix| name.starts_with(prefix))
        || name.ends_with("_common");
    let ops = Cl::from_name(name).map(|op| [op; 3]).or_else(|| {
        let [signed, unsigned] = ["s", "u"].map(|prefix| Cl::from_name(&format!("{prefix}_{name}")));
        Some([signed?, signed?, unsigned?])
    });
    let ops = ops.filter(|_| !is_internal)?;
    Some(Row { arity: extended_arity(ops[0])?, forms: math_forms(name), lowering: Lowering::Extended(ops) })
}

fn math_forms(name: &str) -> Forms {
    match name {
        "abs" | "abs_diff" | "add_sat" | "sub_sat" | "hadd" | "rhadd" | "mul_hi" | "mad_hi" | "mad_sat"
        | "clz" | "ctz" | "popcount" | "rotate" => &[&[INTEGER; 3]],
        "mul24" | "mad24" => &[&[WORDS; 3]],
        "upsample" => &[&[INTEGER, LOW_HALF]],
        "nan" => &[&[UNSIGNED]],
        "bitselect" => &[&[ANY; 3]],
        "select" => &[&[ANY, ANY, SELECTOR]],
        "shuffle" => &[&[VECTOR, INDICES]],
        "shuffle2" => &[&[VECTOR, VECTOR, INDICES]],
        "prefetch" => &[&[TO_ANY, SIZE]],
        "fmax" | "fmin" => &[&[REAL, REAL], &[REAL, LANE]],
        "mix" => &[&[REAL; 3], &[REAL, REAL, LANE]],
        "step" => &[&[REAL, REAL], &[LANE, REAL]],
        "smoothstep" => &[&[REAL; 3], &[LANE, LANE, REAL]],
        "ldexp" => &[&[REAL, EXPONENTS], &[REAL, INT]],
        "pown" | "rootn" => &[&[REAL, EXPONENTS]],
        "frexp" | "lgamma_r" => &[&[REAL, TO_EXPONENTS]],
        "remquo" => &[&[REAL, REAL, TO_EXPONENTS]],
        "fract" | "modf" | "sincos" => &[&[REAL, TO_ANY]],
        "cross" => &[&[SPATIAL; 2]],
        "length" | "distance" | "normalize" | "fast_length" | "fast_distance" | "fast_normalize" => {
            &[&[POINT; 2]]
        }
        _ if name.starts_with("half_") || name.starts_with("native_") => &[&[SINGLE; 2]],
        _ => &[&[REAL; 3]],
    }
}

/// The postfixes of a `__spirv_` name: the result type, as in `_Ruint4`, and then any modifiers.
fn postfixes(text: &str) -> Option<Modifiers> {
    let mut words = text.split('_').filter(|word| !word.is_empty()).peekable();
    let result = words.next_if(|word| word.starts_with('R')).and_then(|word| kind_named(&word[1..]));
    Some(Modifiers { result, ..modifiers(words)? })
}

/// `__spirv_Name`, where the name is that of an instruction, of a built-in variable, perhaps after `BuiltIn`,
/// or of an instruction of OpenCL.std after `ocl_`.
fn spirv(name: &str) -> Option<Row> {
    let name = name.strip_prefix("__spirv_")?;
    if let Some(name) = name.strip_prefix("ocl_") {
        return spirv_extended(name);
    }
    let (stem, rest) = name.split_once('_').unwrap_or((name, ""));
    let op = Op::from_name(&format!("Op{stem}"));
    if let Some(builtin) =
        stem.strip_prefix("BuiltIn").or(op.is_none().then_some(stem)).and_then(BuiltIn::from_name)
    {
        let is_size = builtin.entry()?.name().ends_with("Size") || builtin == BuiltIn::NumWorkgroups;
        return Some(match ["x", "y", "z"].iter().position(|&it| it == rest) {
            Some(dimension) => Row::untyped(0..=0, Lowering::Dimension(builtin, dimension as u8)),
            None => Row::untyped(0..=1, Lowering::Variable(builtin, is_size.into())),
        });
    }
    // The Khronos translator documents this conversion, though no instruction has its name.
    if stem == "ConvertUToS" {
        return Some(Row::untyped(
            1..=1,
            Lowering::Convert(Some(Kind::Unsigned), Kind::Signed, postfixes(rest)?),
        ));
    }
    let op = op?;
    let is_code = !matches!(
        op.entry()?.class,
        OpClass::Debug
            | OpClass::Annotation
            | OpClass::Extension
            | OpClass::ModeSetting
            | OpClass::TypeDeclaration
            | OpClass::ConstantCreation
            | OpClass::Function
            | OpClass::ControlFlow
    );
    Some(match op {
        Op::GenericCastToPtrExplicit => Row::untyped(1..=2, Lowering::Custom(Lowerer::checked_cast)),
        Op::GenericCastToPtr | Op::PtrCastToGeneric => {
            Row::untyped(1..=2, Lowering::Custom(Lowerer::unchecked_cast))
        }
        _ if is_code && op != Op::Variable => {
            Row::untyped(0..=usize::MAX, Lowering::Spirv(op, postfixes(rest)?))
        }
        _ => return None,
    })
}

/// These names have underscores, so two come before the postfixes. Some front ends write one.
fn spirv_extended(name: &str) -> Option<Row> {
    let (stem, rest) = name.split_at(name.find("__").or_else(|| name.find("_R")).unwrap_or(name.len()));
    let Modifiers { saturates: false, rounding, .. } = postfixes(rest)? else { return None };
    if rounding.is_some() {
        return Some(Row::untyped(3..=3, Lowering::Vector(Cl::from_name(&format!("{stem}_r"))?, rounding)));
    }
    match Cl::from_name(stem)? {
        Cl::printf => table::find("printf"),
        // The length of a vector may be left to the result type.
        op @ (Cl::vloadn | Cl::vload_halfn | Cl::vloada_halfn) => {
            Some(Row::untyped(2..=3, Lowering::Vector(op, None)))
        }
        op => Some(Row::untyped(extended_arity(op)?, Lowering::Extended([op; 3]))),
    }
}

/// `llvm.spv.name.types`, which the table knows without the types, and the intrinsics that no device has.
fn llvm(name: &str) -> Option<Row> {
    if spiracle_llvm::why_unavailable(name).is_some() {
        let refuse = |l: &mut Lowerer, call: &super::Call| {
            l.refuse_call(call, spiracle_llvm::why_unavailable(l.callee_name(call)).unwrap_or_default())
        };
        return Some(Row::untyped(0..=usize::MAX, Lowering::Custom(refuse)));
    }
    // The whole name has no row, so its suffixes are dropped one by one.
    let whole = name.starts_with("llvm.spv.").then_some(name);
    std::iter::successors(whole, |stem| Some(stem.rsplit_once('.')?.0)).skip(1).find_map(super::row_named)
}

/// The kind of number in a type such as `uchar4`.
fn kind_named(name: &str) -> Option<Kind> {
    match without_length(name).0 {
        "half" | "float" | "double" => Some(Kind::Float),
        "char" | "short" | "int" | "long" => Some(Kind::Signed),
        "uchar" | "ushort" | "uint" | "ulong" => Some(Kind::Unsigned),
        _ => None,
    }
}

/// `convert_uchar4_sat_rte`
fn conversion(name: &str) -> Option<Row> {
    let mut words = name.strip_prefix("convert_")?.split('_');
    let target = words.next()?;
    let forms: Forms = if without_length(target).1 { &[&[VECTOR]] } else { &[&[SCALAR]] };
    exactly(1, forms, Lowering::Convert(None, kind_named(target)?, modifiers(words)?))
}

/// `vload4`, `vstorea_half2_rtz`
fn vector_access(name: &str) -> Option<Row> {
    let (stem, rounding) = match name
        .rsplit_once('_')
        .and_then(|(stem, word)| Some((stem, modifiers([word].into_iter())?.rounding?)))
    {
        Some((stem, rounding)) => (stem, Some(rounding)),
        None => (name, None),
    };
    let op = match (without_length(stem), rounding.is_some()) {
        (("vload", true), false) => Cl::vloadn,
        (("vload_half" | "vloada_half", false), false) => Cl::vload_half,
        (("vload_half", true), false) => Cl::vload_halfn,
        (("vloada_half", true), false) => Cl::vloada_halfn,
        (("vstore", true), false) => Cl::vstoren,
        (("vstore_half" | "vstorea_half", false), false) => Cl::vstore_half,
        (("vstore_half" | "vstorea_half", false), true) => Cl::vstore_half_r,
        (("vstore_half", true), false) => Cl::vstore_halfn,
        (("vstore_half", true), true) => Cl::vstore_halfn_r,
        (("vstorea_half", true), false) => Cl::vstorea_halfn,
        (("vstorea_half", true), true) => Cl::vstorea_halfn_r,
        _ => return None,
    };
    let (arity, forms): (_, Forms) = match op {
        Cl::vloadn => (2, &[&[SIZE, TO_SCALAR]]),
        Cl::vstoren => (3, &[&[VECTOR, SIZE, TO_LANE]]),
        _ if name.starts_with("vload") => (2, &[&[SIZE, TO_HALF]]),
        _ => (3, &[&[REAL, SIZE, TO_HALF]]),
    };
    exactly(arity, forms, Lowering::Vector(op, rounding))
}

/// OpenCL 1's `atom_add` and `atomic_add`, and C11's `atomic_fetch_add` and `atomic_fetch_add_explicit`.
fn atomic(name: &str) -> Option<Row> {
    let name = name.strip_prefix("atomic_").or_else(|| name.strip_prefix("atom_"))?;
    let (name, is_explicit) = name.strip_suffix("_explicit").map_or((name, false), |name| (name, true));
    let (operation, is_fetch) = name.strip_prefix("fetch_").map_or((name, false), |name| (name, true));
    let (ops, values, is_c11): (ByKind<Op>, u8, bool) = match operation {
        "add" => ([Op::AtomicFAddEXT, Op::AtomicIAdd, Op::AtomicIAdd], 1, is_fetch),
        "sub" => ([Op::AtomicISub; 3], 1, is_fetch),
        "min" => ([Op::AtomicFMinEXT, Op::AtomicSMin, Op::AtomicUMin], 1, is_fetch),
        "max" => ([Op::AtomicFMaxEXT, Op::AtomicSMax, Op::AtomicUMax], 1, is_fetch),
        "and" => ([Op::AtomicAnd; 3], 1, is_fetch),
        "or" => ([Op::AtomicOr; 3], 1, is_fetch),
        "xor" => ([Op::AtomicXor; 3], 1, is_fetch),
        _ if is_fetch => return None,
        "inc" => ([Op::AtomicIIncrement; 3], 0, false),
        "dec" => ([Op::AtomicIDecrement; 3], 0, false),
        "xchg" => ([Op::AtomicExchange; 3], 1, false),
        "cmpxchg" => ([Op::AtomicCompareExchange; 3], 2, false),
        "load" => ([Op::AtomicLoad; 3], 0, true),
        "store" => ([Op::AtomicStore; 3], 1, true),
        "exchange" => ([Op::AtomicExchange; 3], 1, true),
        "flag_test_and_set" => ([Op::AtomicFlagTestAndSet; 3], 0, true),
        "flag_clear" => ([Op::AtomicFlagClear; 3], 0, true),
        "compare_exchange_strong" | "compare_exchange_weak" => {
            return Some(Row {
                arity: if is_explicit { 5..=6 } else { 3..=3 },
                forms: &[&[TO_ATOMIC, TO_ANY, ANY, ORDER, ORDER, SCOPE]],
                lowering: Lowering::Custom(Lowerer::compare_and_update),
            });
        }
        _ => return None,
    };
    let (least, order) = (1 + usize::from(values), if is_c11 { Order::SEQUENTIAL } else { Order::RELAXED });
    let forms: Forms = match operation {
        _ if is_explicit && !is_c11 => return None,
        "xchg" => &[&[TO_WORD, ANY], &[TO_FLOAT, ANY]],
        _ if !is_c11 => &[&[TO_WORD, ANY, ANY]],
        "and" | "or" | "xor" => &[&[TO_ATOMIC_INTEGER, ALIKE, ORDER, SCOPE]],
        _ if values == 0 => &[&[TO_ATOMIC, ORDER, SCOPE]],
        _ => &[&[TO_ATOMIC, ALIKE, ORDER, SCOPE]],
    };
    let arity = if is_explicit { least + 1..=least + 2 } else { least..=least };
    Some(Row { arity, forms, lowering: Lowering::Atomic(ops, values, order) })
}

/// `work_group_reduce_add`, `sub_group_non_uniform_scan_inclusive_logical_or`
fn collective(name: &str) -> Option<Row> {
    let (scope, name) = match name.strip_prefix("work_group_") {
        Some(name) => (Scope::Workgroup, name),
        None => (Scope::Subgroup, name.strip_prefix("intel_").unwrap_or(name).strip_prefix("sub_group_")?),
    };
    let (name, is_non_uniform) = name.strip_prefix("non_uniform_").map_or((name, false), |name| (name, true));
    let operations = [
        ("reduce_", GroupOperation::Reduce),
        ("scan_inclusive_", GroupOperation::InclusiveScan),
        ("scan_exclusive_", GroupOperation::ExclusiveScan),
        ("clustered_reduce_", GroupOperation::ClusteredReduce),
    ];
    let (name, operation) = operations
        .into_iter()
        .find_map(|(prefix, operation)| Some((name.strip_prefix(prefix)?, operation)))?;
    let stems = match name {
        "add" => ["FAdd", "IAdd", "IAdd"],
        "mul" => ["FMul", "IMul", "IMul"],
        "min" => ["FMin", "SMin", "UMin"],
        "max" => ["FMax", "SMax", "UMax"],
        "and" => ["BitwiseAnd"; 3],
        "or" => ["BitwiseOr"; 3],
        "xor" => ["BitwiseXor"; 3],
        "logical_and" => ["LogicalAnd"; 3],
        "logical_or" => ["LogicalOr"; 3],
        "logical_xor" => ["LogicalXor"; 3],
        _ => return None,
    };
    let is_clustered = operation == GroupOperation::ClusteredReduce;
    let family = if is_non_uniform || is_clustered { "OpGroupNonUniform" } else { "OpGroup" };
    let [float, signed, unsigned] = stems
        .map(|stem| ["", "KHR"].iter().find_map(|suffix| Op::from_name(&format!("{family}{stem}{suffix}"))));
    let forms: Forms = if float == signed { &[&[INTEGER, UINT]] } else { &[&[SCALAR, UINT]] };
    exactly(
        1 + usize::from(is_clustered),
        forms,
        Lowering::Group([float?, signed?, unsigned?], scope, Some(operation)),
    )
}

/// Intel's functions, whose names end in their types.
fn intel(name: &str) -> Option<Row> {
    use Lowering::{Custom, Instruction};
    let name = name.strip_prefix("intel_")?;
    let starts = |prefix| name.starts_with(prefix);
    let (arity, forms, lowering): (_, Forms, _) = if starts("sub_group_block_read") {
        (1..=2, &[&[TO_SCALAR], &[IMAGE, INTEGERS]], Custom(Lowerer::block_read))
    } else if starts("sub_group_block_prefetch_") {
        (1..=1, &[&[TO_SCALAR]], Custom(Lowerer::block_prefetch))
    } else if starts("sub_group_block_write") {
        (2..=3, &[&[TO_LANE, UNSIGNED], &[IMAGE, INTEGERS, UNSIGNED]], Custom(Lowerer::block_write))
    } else if starts("sub_group_media_block_read") {
        let read = Instruction(Op::SubgroupImageMediaBlockReadINTEL, &[At(3), At(0), At(1), At(2)]);
        (4..=4, &[&[INTEGERS, INT, INT, IMAGE]], read)
    } else if starts("sub_group_media_block_write") {
        let write = Instruction(Op::SubgroupImageMediaBlockWriteINTEL, &[At(4), At(0), At(1), At(2), At(3)]);
        (5..=5, &[&[INTEGERS, INT, INT, INTEGER, IMAGE]], write)
    } else if starts("convert_bfloat16") {
        (1..=1, &[&[SINGLE]], Instruction(Op::ConvertFToBF16INTEL, &[From(0)]))
    } else if starts("convert_as_bfloat16") {
        (1..=1, &[&[UNSIGNED]], Instruction(Op::ConvertBF16ToFINTEL, &[From(0)]))
    } else if starts("round_as_tensor_float32") || starts("round_tensor_float32") {
        (1..=1, &[&[ANY]], Instruction(Op::RoundFToTF32INTEL, &[From(0)]))
    } else {
        return None;
    };
    Some(Row { arity, forms, lowering })
}
