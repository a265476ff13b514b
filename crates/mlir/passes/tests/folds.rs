//! Each fold against Rust's own arithmetic, on seeded operands that favour the edges.

use fastrand::Rng;
use spiracle_dialect::Spirv;
use spiracle_ir::{AttrData, Ir, Op};
use spiracle_passes::Pipeline;

const ROUNDS: usize = 150;

/// The bits of each lane that `body` returns as `%r : result`, or `None` if that is no constant after `passes`.
fn folded(passes: &str, body: &str, result: &str, lanes: usize) -> Option<Vec<u64>> {
    let text = format!("func.func @f() -> {result} {{\n{body}\nreturn %r : {result}\n}}");
    let mut ir: Ir = spiracle_dialect::new_ir();
    let root = spiracle_dialect::read(&mut ir, &text, 0..text.len(), Default::default()).expect(&text);
    Pipeline::parse(passes).unwrap().run(&mut ir, root).expect(&text);
    let exit: Op = ir.children(ir.children(root).next()?).last()?;
    match ir.attr_data(ir.constant(ir.operands(exit)[0])?) {
        AttrData::Int { bits, .. } | AttrData::Float { bits, .. } => Some(vec![*bits]),
        AttrData::Dense { elements, .. } => Some(elements.iter().copied().cycle().take(lanes).collect()),
        other => panic!("{text} gave {other:?}"),
    }
}

fn edgy(random: &mut Rng, width: u32) -> u64 {
    let sign = 1u64 << (width - 1);
    let choices =
        [0, 1, u64::MAX, sign, sign - 1, random.u64(..70), random.u64(..9).wrapping_neg(), random.u64(..)];
    spiracle_ir::truncate(choices[random.usize(..choices.len())], width)
}

fn type_of(scalar: &str, lanes: usize) -> String {
    if lanes == 1 { scalar.to_owned() } else { format!("vector<{lanes}x{scalar}>") }
}

fn constant(name: &str, scalar: &str, lanes: &[u64]) -> String {
    let spell = |&bits: &u64| if scalar == "i1" { (bits == 1).to_string() } else { format!("{bits:#x}") };
    let listed = lanes.iter().map(spell).collect::<Vec<_>>().join(", ");
    match (lanes, scalar) {
        ([_], "i1") => format!("%{name} = spirv.Constant {listed}\n"),
        ([_], _) => format!("%{name} = spirv.Constant {listed} : {scalar}\n"),
        _ => format!("%{name} = spirv.Constant dense<[{listed}]> : {}\n", type_of(scalar, lanes.len())),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Unary,
    Binary,
    Shift,
    Comparison,
    /// One member of a result of two.
    Half(u32),
}

type Reference = fn(u64, u64) -> Option<u64>;

/// What each op computes, in Rust's integers of one width. `None` is undefined.
macro_rules! references {
    ($unsigned:ty, $signed:ty) => {{
        use Shape::*;
        fn u(bits: u64) -> $unsigned {
            bits as $unsigned
        }
        fn s(bits: u64) -> $signed {
            bits as $signed
        }
        fn bits(value: impl Into<i128>) -> Option<u64> {
            Some((value.into() as $unsigned).into())
        }
        let rows: Vec<(&str, Shape, Reference)> = vec![
            ("IAdd", Binary, |a, b| bits(u(a).wrapping_add(u(b)))),
            ("ISub", Binary, |a, b| bits(u(a).wrapping_sub(u(b)))),
            ("IMul", Binary, |a, b| bits(u(a).wrapping_mul(u(b)))),
            ("UDiv", Binary, |a, b| bits(u(a).checked_div(u(b))?)),
            ("UMod", Binary, |a, b| bits(u(a).checked_rem(u(b))?)),
            ("SDiv", Binary, |a, b| bits(s(a).checked_div(s(b))?)),
            ("SRem", Binary, |a, b| bits(s(a).checked_rem(s(b))?)),
            ("SMod", Binary, |a, b| {
                let rest = i128::from(s(a).checked_rem_euclid(s(b))?);
                bits(if s(b) < 0 && rest != 0 { rest + i128::from(s(b)) } else { rest })
            }),
            ("BitwiseAnd", Binary, |a, b| bits(u(a) & u(b))),
            ("BitwiseOr", Binary, |a, b| bits(u(a) | u(b))),
            ("BitwiseXor", Binary, |a, b| bits(u(a) ^ u(b))),
            ("SNegate", Unary, |a, _| bits(s(a).wrapping_neg())),
            ("Not", Unary, |a, _| bits(!u(a))),
            ("ShiftLeftLogical", Shift, |a, b| bits(u(a).checked_shl(b.try_into().ok()?)?)),
            ("ShiftRightLogical", Shift, |a, b| bits(u(a).checked_shr(b.try_into().ok()?)?)),
            ("ShiftRightArithmetic", Shift, |a, b| bits(s(a).checked_shr(b.try_into().ok()?)?)),
            ("IEqual", Comparison, |a, b| bits(u(a) == u(b))),
            ("INotEqual", Comparison, |a, b| bits(u(a) != u(b))),
            ("ULessThan", Comparison, |a, b| bits(u(a) < u(b))),
            ("ULessThanEqual", Comparison, |a, b| bits(u(a) <= u(b))),
            ("UGreaterThan", Comparison, |a, b| bits(u(a) > u(b))),
            ("UGreaterThanEqual", Comparison, |a, b| bits(u(a) >= u(b))),
            ("SLessThan", Comparison, |a, b| bits(s(a) < s(b))),
            ("SLessThanEqual", Comparison, |a, b| bits(s(a) <= s(b))),
            ("SGreaterThan", Comparison, |a, b| bits(s(a) > s(b))),
            ("SGreaterThanEqual", Comparison, |a, b| bits(s(a) >= s(b))),
            ("IAddCarry", Half(0), |a, b| bits(u(a).overflowing_add(u(b)).0)),
            ("IAddCarry", Half(1), |a, b| bits(u(a).overflowing_add(u(b)).1)),
            ("UMulExtended", Half(0), |a, b| bits(u(a).wrapping_mul(u(b)))),
            ("UMulExtended", Half(1), |a, b| {
                bits(((u128::from(a) * u128::from(b)) >> <$unsigned>::BITS) as i128)
            }),
            ("SMulExtended", Half(0), |a, b| bits(s(a).wrapping_mul(s(b)))),
            ("SMulExtended", Half(1), |a, b| bits((i128::from(s(a)) * i128::from(s(b))) >> <$signed>::BITS)),
        ];
        (<$unsigned>::BITS, rows)
    }};
}

fn check(passes: &str, width: u32, (name, shape, reference): (&str, Shape, Reference), random: &mut Rng) {
    let (lanes, scalar) = (random.usize(1..=3), format!("i{width}"));
    let [a, b] = [(); 2].map(|()| (0..lanes).map(|_| edgy(random, width)).collect::<Vec<_>>());
    let ty = type_of(&scalar, lanes);
    let op = match shape {
        Shape::Unary => format!("%r = spirv.{name} %a : {ty}"),
        Shape::Binary | Shape::Comparison => format!("%r = spirv.{name} %a, %b : {ty}"),
        Shape::Shift => format!("%r = spirv.{name} %a, %b : {ty}, {ty}"),
        Shape::Half(member) => {
            let both = format!("!spirv.struct<({ty}, {ty})>");
            format!(
                "%both = spirv.{name} %a, %b : {both}\n%r = spirv.CompositeExtract %both[{member} : i32] : {both}"
            )
        }
    };
    let result = if shape == Shape::Comparison { type_of("i1", lanes) } else { ty };
    let body = constant("a", &scalar, &a) + &constant("b", &scalar, &b) + &op;
    let expected: Option<Vec<u64>> = a.iter().zip(&b).map(|(&a, &b)| reference(a, b)).collect();
    assert_eq!(folded(passes, &body, &result, lanes), expected, "{body}");
}

#[test]
fn integer_folds_agree_with_rust() {
    let mut random = Rng::with_seed(1);
    for (width, rows) in
        [references!(u8, i8), references!(u16, i16), references!(u32, i32), references!(u64, i64)]
    {
        for &row in rows.iter().cycle().take(rows.len() * ROUNDS / 2) {
            check("canonicalize", width, row, &mut random);
        }
    }
}

#[test]
fn boolean_folds_agree_with_rust() {
    let rows: [(&str, Shape, Reference); 5] = [
        ("LogicalAnd", Shape::Binary, |a, b| Some((a == 1 && b == 1).into())),
        ("LogicalOr", Shape::Binary, |a, b| Some((a == 1 || b == 1).into())),
        ("LogicalEqual", Shape::Binary, |a, b| Some((a == b).into())),
        ("LogicalNotEqual", Shape::Binary, |a, b| Some((a != b).into())),
        ("LogicalNot", Shape::Unary, |a, _| Some((a == 0).into())),
    ];
    let mut random = Rng::with_seed(2);
    rows.into_iter().cycle().take(2 * ROUNDS).for_each(|row| check("canonicalize", 1, row, &mut random));
}

/// That pass expands these ops and folds the pieces, but has no fold for the ops themselves.
#[test]
fn expansions_for_webgpu_agree_with_rust() {
    let (mut random, (width, rows)) = (Rng::with_seed(3), references!(u32, i32));
    for row in rows.into_iter().filter(|row| matches!(row.1, Shape::Half(_))).cycle().take(6 * ROUNDS) {
        check("spirv-webgpu-prepare", width, row, &mut random);
    }
}

/// Floats fold only by being chosen, which must keep the sign of a zero and the payload of a NaN.
#[test]
fn float_folds_keep_every_bit() {
    let mut random = Rng::with_seed(4);
    for (scalar, width) in
        [("f16", 16), ("bf16", 16), ("f32", 32), ("f64", 64)].into_iter().cycle().take(4 * ROUNDS)
    {
        let [a, b, c] = [width, width, 1].map(|width| [(); 3].map(|()| edgy(&mut random, width)));
        let (ty, lane) = (type_of(scalar, 3), random.usize(..3));
        let body = [constant("a", scalar, &a), constant("b", scalar, &b), constant("c", "i1", &c)].concat()
            + &format!("%chosen = spirv.Select %c, %a, %b : vector<3xi1>, {ty}\n")
            + &format!("%r = spirv.CompositeExtract %chosen[{lane} : i32] : {ty}");
        let expected = if c[lane] == 1 { a[lane] } else { b[lane] };
        assert_eq!(folded("canonicalize", &body, scalar, 1), Some(vec![expected]), "{body}");
    }
}

#[test]
fn float_arithmetic_is_left_to_the_device() {
    for name in ["FAdd", "FSub", "FMul", "FDiv", "FRem", "FMod"] {
        let body = format!("%a = spirv.Constant 0.1 : f32\n%r = spirv.{name} %a, %a : f32");
        assert_eq!(folded("canonicalize", &body, "f32", 1), None, "{name}");
    }
}

/// The identities apply before `%x` is known, and inlining then supplies it.
#[test]
fn identities_hold_for_any_operand() {
    let (mut random, (width, rows)) = (Rng::with_seed(5), references!(u8, i8));
    let rows =
        rows.into_iter().filter(|row| matches!(row.1, Shape::Binary | Shape::Shift | Shape::Comparison));
    for (name, shape, reference) in rows.cycle().take(20 * ROUNDS) {
        let (x, k) = (edgy(&mut random, width), edgy(&mut random, width));
        let (operands, expected) =
            [("%x, %k", reference(x, k)), ("%k, %x", reference(k, x)), ("%x, %x", reference(x, x))]
                [random.usize(..3)];
        let Some(expected) = expected else { continue };
        let types = if shape == Shape::Shift { "i8, i8" } else { "i8" };
        let result = if shape == Shape::Comparison { "i1" } else { "i8" };
        let body = format!(
            "{}%r = func.call @g(%x) : (i8) -> {result}\nreturn %r : {result}\n}}\n\
             func.func private @g(%x: i8) -> {result} {{\n{}%r = spirv.{name} {operands} : {types}",
            constant("x", "i8", &[x]),
            constant("k", "i8", &[k]),
        );
        assert_eq!(folded("inline", &body, result, 1), Some(vec![expected]), "{body}");
    }
}
