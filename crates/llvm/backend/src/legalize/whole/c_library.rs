//! C's math and memory functions. Front ends and LLVM's optimizer call them by name, trusting that every
//! target has them. One that is declared with C's types, and that no input defines, is supplied here.

use spiracle_llvm::{
    Align, BinaryOp, Body, CastOp, Flags, Global, GlobalData, IntPredicate, Intrinsic, Local, Op, Signature,
    Type, Types, Value,
};
use spiracle_support::{Diagnostic, HashMap};

use super::{forwarding, rewrite_function};
use crate::legalize::builder::{Access, Builder};
use crate::legalize::rewrite::{Old, Step};
use crate::{Program, Result};

#[derive(Clone, Copy, PartialEq)]
enum CType {
    /// `float` or `double`, as the name says.
    Real,
    Int,
    /// `long`, `long long` or `size_t`.
    Long,
    Pointer,
    Void,
}

/// Builds code for the arguments, which gives a result of this type.
type Code = fn(&mut Builder, &[Value], Type) -> Value;

#[derive(Clone, Copy)]
enum Routine<'a> {
    /// The instruction of OpenCL.std that has this name.
    Extended(&'a str),
    Intrinsic(Intrinsic),
    Inline(Code),
}

/// The type of the result and then those of the parameters, and what a call becomes.
type Row<'a> = (&'static [CType], Routine<'a>);

/// The math functions, by their names for `double`.
fn math(name: &str) -> Option<Row<'_>> {
    use CType::*;
    use Routine::{Extended, Inline};
    let intrinsic = Routine::Intrinsic;
    Some(match name {
        "acos" | "acosh" | "acospi" | "asin" | "asinh" | "asinpi" | "atan" | "atanh" | "atanpi" | "cbrt"
        | "ceil" | "cos" | "cosh" | "cospi" | "erf" | "erfc" | "exp" | "exp10" | "exp2" | "expm1"
        | "fabs" | "floor" | "lgamma" | "log" | "log10" | "log1p" | "log2" | "logb" | "rint" | "round"
        | "rsqrt" | "sin" | "sinh" | "sinpi" | "sqrt" | "tan" | "tanh" | "tanpi" | "tgamma" | "trunc" => {
            (&[Real, Real], Extended(name))
        }
        "nearbyint" | "roundeven" => (&[Real, Real], Extended("rint")),
        "atan2" | "atan2pi" | "copysign" | "fdim" | "fmax" | "fmin" | "fmod" | "hypot" | "nextafter"
        | "pow" | "powr" | "remainder" => (&[Real, Real, Real], Extended(name)),
        "fmaximum" => (&[Real, Real, Real], intrinsic(Intrinsic::Maximum)),
        "fminimum" => (&[Real, Real, Real], intrinsic(Intrinsic::Minimum)),
        "fmaximum_num" => (&[Real, Real, Real], intrinsic(Intrinsic::MaximumNum)),
        "fminimum_num" => (&[Real, Real, Real], intrinsic(Intrinsic::MinimumNum)),
        "fma" => (&[Real, Real, Real, Real], Extended(name)),
        "ldexp" | "scalbn" => (&[Real, Real, Int], Extended("ldexp")),
        "ilogb" => (&[Int, Real], Extended(name)),
        "frexp" | "modf" | "lgamma_r" => (&[Real, Real, Pointer], Extended(name)),
        "remquo" => (&[Real, Real, Real, Pointer], Extended(name)),
        "lrint" | "llrint" => (&[Long, Real], intrinsic(Intrinsic::LRint)),
        "lround" | "llround" => (&[Long, Real], intrinsic(Intrinsic::LRound)),
        "sincos" => (&[Void, Real, Pointer, Pointer], Inline(sine_and_cosine)),
        _ => return None,
    })
}

/// The functions that have no form for each precision.
fn other(name: &str) -> Option<Row<'static>> {
    use CType::*;
    let (types, code): (&[_], Code) = match name {
        "abs" => (&[Int, Int], magnitude),
        "labs" | "llabs" => (&[Long, Long], magnitude),
        "memcpy" => (&[Pointer, Pointer, Pointer, Long], |b, it, _| transfer(b, Intrinsic::MemCopy, it)),
        "memmove" => (&[Pointer, Pointer, Pointer, Long], |b, it, _| transfer(b, Intrinsic::MemMove, it)),
        "mempcpy" => (&[Pointer, Pointer, Pointer, Long], |b, it, _| {
            let start = transfer(b, Intrinsic::MemCopy, it);
            b.advance(start, Type::I8, it[2])
        }),
        "memset" => (&[Pointer, Pointer, Int, Long], |b, it, _| {
            let byte = b.resize(it[1], 8, false);
            transfer(b, Intrinsic::MemSet, &[it[0], byte, it[2]])
        }),
        "bzero" => (&[Void, Pointer, Long], |b, it, _| {
            let zero = b.int(Type::I8, 0);
            transfer(b, Intrinsic::MemSet, &[it[0], zero, it[1]])
        }),
        "memcmp" | "bcmp" => (&[Int, Pointer, Pointer, Long], |b, it, _| compare(b, it, false)),
        "strncmp" => (&[Int, Pointer, Pointer, Long], |b, it, _| compare(b, it, true)),
        "strcmp" => (&[Int, Pointer, Pointer], |b, it, _| {
            let no_limit = b.int(b.program.target.size_type(), -1);
            compare(b, &[it[0], it[1], no_limit], true)
        }),
        "strlen" => (&[Long, Pointer], |b, it, size| {
            let (zero, no_limit) = (b.int(Type::I8, 0), b.int(size, -1));
            position(b, it[0], zero, no_limit)
        }),
        "strnlen" => (&[Long, Pointer, Long], |b, it, _| {
            let zero = b.int(Type::I8, 0);
            position(b, it[0], zero, it[1])
        }),
        "memchr" => (&[Pointer, Pointer, Int, Long], find_byte),
        _ => return None,
    };
    Some((types, Routine::Inline(code)))
}

/// The row of a name, and the type that `Real` is in it. CUDA's and ROCm's libraries have C's functions too.
fn find(name: &str) -> Option<(Row<'_>, Type)> {
    if let Some(name) = name.strip_prefix("__ocml_") {
        let precisions = [("_f16", Type::HALF), ("_f32", Type::FLOAT), ("_f64", Type::DOUBLE)];
        return precisions
            .into_iter()
            .find_map(|(suffix, real)| Some((math(name.strip_suffix(suffix)?)?, real)));
    }
    let name = name.strip_prefix("__nv_").unwrap_or(name);
    let for_float = || math(if name == "lgammaf_r" { "lgamma_r" } else { name.strip_suffix('f')? });
    math(name)
        .or_else(|| other(name))
        .map(|row| (row, Type::DOUBLE))
        .or_else(|| Some((for_float()?, Type::FLOAT)))
}

fn has_types(types: &Types, signature: &Signature, expected: &[CType], real: Type) -> bool {
    let fits = |(&ty, expected): (&Type, &CType)| match expected {
        CType::Real => ty == real,
        CType::Int => ty == Type::I32,
        CType::Long => matches!(ty, Type::I32 | Type::I64),
        CType::Pointer => types.is_pointer(ty),
        CType::Void => ty == Type::VOID,
    };
    !signature.variadic
        && expected.len() == 1 + signature.parameters.len()
        && std::iter::once(&signature.result).chain(&signature.parameters).zip(expected).all(fits)
}

pub(super) fn supply(program: &mut Program) -> Result<(), Diagnostic> {
    let mut supplier = Supplier { replacements: HashMap::default() };
    for global in program.module.globals.keys() {
        let data = &program.module.globals[global];
        let Some(function) = data.function().filter(|function| function.body.is_none()) else { continue };
        let Some(((types, routine), real)) = find(&data.name) else { continue };
        if !has_types(&program.module.types, &function.signature, types, real)
            || program.is_defined_elsewhere(data)
        {
            continue;
        }
        let replacement = match routine {
            Routine::Extended(name) => {
                let builtin = GlobalData { name: format!("__spirv_ocl_{name}").into(), ..data.clone() };
                let builtin = program.module.globals.push(builtin);
                Replacement::Callee(forwarding::address_of(&mut program.module, builtin))
            }
            Routine::Intrinsic(intrinsic) => Replacement::Intrinsic(intrinsic),
            Routine::Inline(code) => Replacement::Inline(code),
        };
        supplier.replacements.insert(global, replacement);
    }
    if supplier.replacements.is_empty() {
        return Ok(());
    }
    program.module.globals.keys().try_for_each(|global| rewrite_function(program, global, &mut supplier))
}

#[derive(Clone, Copy)]
enum Replacement {
    Callee(Value),
    Intrinsic(Intrinsic),
    Inline(Code),
}

struct Supplier {
    replacements: HashMap<Global, Replacement>,
}

impl Supplier {
    fn replacement(&self, program: &Program, callee: Value) -> Option<Replacement> {
        self.replacements.get(&program.module.global_at(callee)?).copied()
    }
}

impl Step for Supplier {
    fn concerns(&mut self, program: &mut Program, body: &Body, local: Local) -> bool {
        let (module, operands) = (&program.module, body.operands(local));
        // With opaque pointers, a call may disagree with the declaration.
        let agrees = |function: &spiracle_llvm::Function| {
            let arguments = operands[1..].iter().map(|&argument| body.type_of(&module.constants, argument));
            body[local].ty == function.signature.result
                && arguments.eq(function.signature.parameters.iter().copied())
        };
        body[local].op == Op::Call
            && self.replacement(program, operands[0]).is_some()
            && module
                .global_at(operands[0])
                .and_then(|callee| module.globals[callee].function())
                .is_some_and(agrees)
    }

    fn replace(&mut self, b: &mut Builder, old: &Old) -> Result<Value> {
        let (arguments, ty) = (&old.operands[1..], old.instruction.ty);
        Ok(match self.replacement(b.program, old.operands[0]) {
            Some(Replacement::Callee(callee)) => b.push(old.instruction, &[&[callee], arguments].concat()),
            Some(Replacement::Intrinsic(intrinsic)) => b.emit(Op::Intrinsic(intrinsic), ty, arguments),
            Some(Replacement::Inline(code)) => code(b, arguments, ty),
            None => b.push(old.instruction, old.operands),
        })
    }
}

fn magnitude(b: &mut Builder, arguments: &[Value], _: Type) -> Value {
    let is_negative = b.is_negative(arguments[0]);
    b.negate_if(is_negative, arguments[0])
}

fn sine_and_cosine(b: &mut Builder, arguments: &[Value], _: Type) -> Value {
    for (intrinsic, address) in [(Intrinsic::Sin, arguments[1]), (Intrinsic::Cos, arguments[2])] {
        let value = b.call(intrinsic, &arguments[..1]);
        b.store(address, value, Access { align: Align::default(), flags: Flags::NONE });
    }
    Value::NONE
}

/// Returns the target, as C's functions do.
fn transfer(b: &mut Builder, intrinsic: Intrinsic, arguments: &[Value]) -> Value {
    let is_volatile = b.int(Type::I1, 0);
    b.emit(Op::Intrinsic(intrinsic), Type::VOID, &[arguments, &[is_volatile]].concat());
    arguments[0]
}

fn byte_at(b: &mut Builder, start: Value, index: Value) -> Value {
    let address = b.advance(start, Type::I8, index);
    b.load(Type::I8, address, Access { align: Align::of(1), flags: Flags::NONE })
}

/// The difference of the first bytes that differ, up to a limit and perhaps to the end of a string.
fn compare(b: &mut Builder, arguments: &[Value], stops_at_zero: bool) -> Value {
    let limit = arguments[2];
    let (start, same) = (b.int(b.type_of(limit), 0), b.int(Type::I32, 0));
    let turn = |b: &mut Builder, [index, _]: [Value; 2]| {
        let [left, right] = [0, 1].map(|side| {
            let byte = byte_at(b, arguments[side], index);
            b.cast(CastOp::ZExt, byte, Type::I32)
        });
        let (difference, next) = (b.sub(left, right), b.with(BinaryOp::Add, index, 1));
        let (is_same, has_more) =
            (b.compare(IntPredicate::Eq, left, right), b.compare(IntPredicate::Ult, next, limit));
        let mut goes_on = b.and(is_same, has_more);
        if stops_at_zero {
            let is_inside = b.compare_with(IntPredicate::Ne, left, 0);
            goes_on = b.and(goes_on, is_inside);
        }
        ([next, difference], goes_on)
    };
    let is_empty = b.compare(IntPredicate::Eq, limit, start);
    b.conditional(is_empty, |_| same, |b| b.repeat([start, same], turn)[1])
}

/// The index of the first `byte`, or else `limit`.
fn position(b: &mut Builder, start: Value, byte: Value, limit: Value) -> Value {
    let zero = b.int(b.type_of(limit), 0);
    let turn = |b: &mut Builder, [index]: [Value; 1]| {
        let found = byte_at(b, start, index);
        let (differs, after) = (b.compare(IntPredicate::Ne, found, byte), b.with(BinaryOp::Add, index, 1));
        let has_more = b.compare(IntPredicate::Ult, after, limit);
        ([b.select(differs, after, index)], b.and(differs, has_more))
    };
    let is_empty = b.compare(IntPredicate::Eq, limit, zero);
    b.conditional(is_empty, |_| zero, |b| b.repeat([zero], turn)[0])
}

fn find_byte(b: &mut Builder, arguments: &[Value], pointer: Type) -> Value {
    let byte = b.resize(arguments[1], 8, false);
    let index = position(b, arguments[0], byte, arguments[2]);
    let is_found = b.compare(IntPredicate::Ult, index, arguments[2]);
    let (address, null) = (b.advance(arguments[0], Type::I8, index), b.zero(pointer));
    b.select(is_found, address, null)
}
