//! The functions of GLSL.std.450 and OpenCL.std: their values, special cases and domains.

use std::f64::consts::PI;

use spiracle_evaluate::Undefined::{self, *};
use spiracle_evaluate::{Float, Opcode};
use spiracle_grammar::{Enumerant, GlslOp as Gl, Op, OpenClOp as Cl};

use crate::{F32, F64, I32, scalar};

const INF: f64 = f64::INFINITY;
const NAN: f64 = f64::NAN;

fn call<const N: usize>(opcode: impl Into<Opcode>, operands: [f64; N]) -> Result<f64, Undefined> {
    let bits = scalar(opcode, &[F32; N], &[F32]).of_scalars(operands.map(|x| Float::F32.encode(x)))?;
    Ok(Float::F32.decode(bits))
}

/// Tells the zeros apart, and takes all NaNs as one.
fn spelled(numbers: &[f64]) -> String {
    format!("{numbers:?}")
}

/// Each case is the operands and then the result.
#[track_caller]
fn exactly<const N: usize>(opcode: impl Into<Opcode>, cases: &[([f64; N], f64)]) {
    let opcode = opcode.into();
    for &(operands, expected) in cases {
        assert_eq!(spelled(&[call(opcode, operands).unwrap()]), spelled(&[expected]), "{operands:?}");
    }
}

#[test]
fn functions_agree_with_the_standard_library() {
    type Definition = fn(f64) -> f64;
    let definitions: [(&str, Definition); 32] = [
        ("sin", f64::sin),
        ("cos", f64::cos),
        ("tan", f64::tan),
        ("asin", f64::asin),
        ("acos", f64::acos),
        ("atan", f64::atan),
        ("sinh", f64::sinh),
        ("cosh", f64::cosh),
        ("tanh", f64::tanh),
        ("asinh", f64::asinh),
        ("acosh", f64::acosh),
        ("atanh", f64::atanh),
        ("exp", f64::exp),
        ("exp2", f64::exp2),
        ("exp10", |x| 10f64.powf(x)),
        ("expm1", f64::exp_m1),
        ("log", f64::ln),
        ("log2", f64::log2),
        ("log10", f64::log10),
        ("log1p", f64::ln_1p),
        ("sqrt", f64::sqrt),
        ("rsqrt", |x| x.sqrt().recip()),
        ("cbrt", f64::cbrt),
        ("radians", f64::to_radians),
        ("degrees", f64::to_degrees),
        ("sinpi", |x| (PI * x).sin()),
        ("cospi", |x| (PI * x).cos()),
        ("tanpi", |x| (PI * x).tan()),
        ("asinpi", |x| x.asin() / PI),
        ("acospi", |x| x.acos() / PI),
        ("atanpi", |x| x.atan() / PI),
        ("logb", |x| x.abs().log2().floor()),
    ];
    let mut random = fastrand::Rng::with_seed(4);
    for (name, definition) in definitions {
        let in_opencl = ["", "half_", "native_"].map(|prefix| Cl::from_name(&format!("{prefix}{name}")));
        let in_glsl = Gl::from_name(&format!("{}{}", name[..1].to_uppercase(), &name[1..]));
        let opcodes: Vec<Opcode> = in_opencl.into_iter().flatten().map(Opcode::from).collect();
        assert!(!opcodes.is_empty(), "{name}");
        for _ in 0..200 {
            let x = f64::from(((random.f64() - 0.5) * [2.0, 60.0][random.usize(..2)]) as f32);
            let expected = definition(x);
            let is_near = |found: f64| (found - expected).abs() <= expected.abs() * f64::from(f32::EPSILON);
            for &opcode in &opcodes {
                let found = call(opcode, [x]).unwrap();
                assert!(is_near(found) || (found.is_nan() && expected.is_nan()), "{name} {x}: {found}");
            }
            match in_glsl.map(|op| call(op, [x])) {
                Some(Ok(found)) => assert!(is_near(found), "{name} {x}: {found}"),
                Some(Err(why)) => assert!(why == OutsideDomain && expected.is_nan(), "{name} {x}"),
                None => {}
            }
        }
    }
}

#[test]
fn half_turns_have_their_special_cases() {
    exactly(Cl::sinpi, &[([-0.0], -0.0), ([3.0], 0.0), ([-3.0], -0.0), ([1e30], 0.0), ([INF], NAN)]);
    exactly(Cl::cospi, &[([-0.0], 1.0), ([1.5], 0.0), ([-2.5], 0.0), ([7.0], -1.0), ([-INF], NAN)]);
    exactly(Cl::tanpi, &[([-2.0], -0.0), ([1.0], -0.0), ([-1.0], 0.0), ([2.5], INF), ([-0.5], -INF)]);
    exactly(Cl::acospi, &[([1.0], 0.0), ([-1.0], 1.0), ([2.0], NAN)]);
    exactly(Cl::atanpi, &[([-0.0], -0.0), ([-INF], -0.5)]);
    let atan2pi = scalar(Cl::atan2pi, &[F64; 2], &[F64]);
    for [y, x, angle] in [[-0.0, -0.0, -1.0], [3.0, 0.0, 0.5], [INF, -INF, 0.75], [-INF, INF, -0.25]] {
        assert_eq!(atan2pi.of_scalars([y, x].map(f64::to_bits)), Ok(f64::to_bits(angle)));
    }
}

#[test]
fn powers_have_their_special_cases() {
    exactly(Cl::pow, &[([-0.0, -INF], INF), ([-2.0, 3.0], -8.0), ([1.0, NAN], 1.0)]);
    exactly(Cl::powr, &[([2.0, -0.0], 1.0), ([-0.0, -1.0], INF), ([-0.0, 3.0], 0.0), ([1.0, 9.0], 1.0)]);
    for operands in [[-1.0, 2.0], [0.0, 0.0], [INF, 0.0], [1.0, INF], [1.0, NAN], [NAN, 0.0]] {
        exactly(Cl::powr, &[(operands, NAN)]);
    }
    exactly(Cl::exp10, &[([-0.0], 1.0), ([-INF], 0.0), ([3.0], 1000.0)]);
    let with_int = |op: Cl, x: f64, n: i32| {
        f64::from_bits(scalar(op, &[F64, I32], &[F64]).of_scalars([x.to_bits(), (n as u32).into()]).unwrap())
    };
    let powers = [(NAN, 0), (-0.0, -3), (-0.0, -2), (-0.0, 3)].map(|(x, n)| with_int(Cl::pown, x, n));
    assert_eq!(spelled(&powers), spelled(&[1.0, -INF, INF, -0.0]));
    let roots = [(-0.0, -3), (-0.0, -2), (-0.0, 2), (-0.0, 3), (-4.0, 2), (4.0, 0), (-INF, 3), (0.25, -2)];
    let roots = roots.map(|(x, n)| with_int(Cl::rootn, x, n));
    assert_eq!(spelled(&roots), spelled(&[-INF, INF, 0.0, -0.0, NAN, NAN, -INF, 2.0]));
    for x in [1e300, -3e-300, 5e-324f64] {
        assert!(with_int(Cl::rootn, x, 3).to_bits().abs_diff(x.cbrt().to_bits()) <= 4, "{x}");
    }
}

#[test]
fn two_results() {
    let floats = |op: Cl, x: f64| {
        let mut results = [0; 2];
        scalar(op, &[F32], &[F32, F32]).apply(&[&[Float::F32.encode(x)]], &mut results).unwrap();
        spelled(&results.map(|bits| Float::F32.decode(bits)))
    };
    let below_one = f64::from(1f32.next_down());
    for [x, fraction, floor] in
        [[-1e-30, below_one, -1.0], [-0.0; 3], [-INF, -0.0, -INF], [NAN; 3], [-1.25, 0.75, -2.0]]
    {
        assert_eq!(floats(Cl::fract, x), spelled(&[fraction, floor]));
    }
    assert_eq!(floats(Cl::modf, -2.0), spelled(&[-0.0, -2.0]));
    assert_eq!(floats(Cl::modf, INF), spelled(&[0.0, INF]));
    assert_eq!(floats(Cl::sincos, -0.0), spelled(&[-0.0, 1.0]));

    let with_int = |opcode: Opcode, operands: &[f64]| {
        let operands: Vec<u64> = operands.iter().map(|&x| Float::F32.encode(x)).collect();
        let mut results = [0; 2];
        let operation = scalar(opcode, &vec![F32; operands.len()], &[F32, I32]);
        operation.apply(&operands.chunks(1).collect::<Vec<_>>(), &mut results)?;
        Ok(spelled(&[Float::F32.decode(results[0]), f64::from(results[1] as i32)]))
    };
    let cases: [(Cl, &[f64], [f64; 2]); 10] = [
        (Cl::frexp, &[-12.0], [-0.75, 4.0]),
        (Cl::frexp, &[1e-45], [0.5, -148.0]),
        (Cl::frexp, &[-INF], [-INF, 0.0]),
        (Cl::remquo, &[7.0, 2.0], [-1.0, 4.0]),
        (Cl::remquo, &[-1000.0, 1.0], [-0.0, -104.0]),
        (Cl::remquo, &[1.0, 0.0], [NAN, 0.0]),
        (Cl::remquo, &[INF, 1.0], [NAN, 0.0]),
        (Cl::lgamma_r, &[2.0], [0.0, 1.0]),
        (Cl::lgamma_r, &[-3.0], [INF, 0.0]),
        (Cl::lgamma_r, &[0.0], [INF, 0.0]),
    ];
    for (op, operands, expected) in cases {
        assert_eq!(with_int(op.into(), operands), Ok(spelled(&expected)), "{op} {operands:?}");
    }
    assert_eq!(with_int(Gl::FrexpStruct.into(), &[INF]), Err(OutsideDomain));
}

#[test]
fn exact_functions() {
    exactly(Op::FRem, &[([-5.5, 2.0], -1.5), ([5.5, -2.0], 1.5)]);
    exactly(Op::FMod, &[([-5.5, 2.0], 0.5), ([5.5, -2.0], -0.5), ([5.5, 2.0], 1.5)]);
    exactly(Cl::fmod, &[([0.0, NAN], NAN), ([1.0, 0.0], NAN), ([-1.0, INF], -1.0)]);
    exactly(Cl::remainder, &[([5.0, 2.0], 1.0), ([7.0, 2.0], -1.0)]);
    exactly(Cl::fdim, &[([1.0, NAN], NAN), ([1.0, 3.0], 0.0), ([3.0, 1.0], 2.0)]);
    exactly(Cl::fmin, &[([NAN, 1.0], 1.0), ([1.0, NAN], 1.0), ([0.0, -0.0], -0.0), ([2.0, 1.0], 1.0)]);
    exactly(Cl::fmax, &[([NAN, 1.0], 1.0), ([1.0, NAN], 1.0), ([-0.0, 0.0], 0.0), ([1.0, 2.0], 2.0)]);
    exactly(Cl::minmag, &[([-3.0, 2.0], 2.0), ([2.0, -2.0], -2.0), ([NAN, 5.0], 5.0)]);
    exactly(Cl::maxmag, &[([-3.0, 2.0], -3.0), ([-2.0, 2.0], 2.0)]);
    exactly(Cl::sign, &[([-0.0], -0.0), ([NAN], 0.0), ([-7.0], -1.0)]);
    exactly(Cl::copysign, &[([3.0, -0.0], -3.0)]);
    exactly(Cl::nextafter, &[([0.0, -1.0], (-f32::from_bits(1)).into()), ([0.0, -0.0], -0.0)]);
    exactly(Cl::logb, &[([0.0], -INF), ([-INF], INF), ([1e-45], -149.0)]);
    exactly(Cl::tgamma, &[([5.0], 24.0), ([-0.0], -INF), ([-1.0], NAN)]);
    exactly(Cl::acosh, &[([1.0], 0.0), ([-5e7], NAN), ([-1e4], NAN)]);
    exactly(Cl::hypot, &[([3.0, 4.0], 5.0), ([NAN, INF], INF)]);
    exactly(Gl::NClamp, &[([NAN, 1.0, 2.0], 1.0), ([3.0, 1.0, 2.0], 2.0)]);
    exactly(Gl::Step, &[([1.0, 0.5], 0.0), ([1.0, 1.0], 1.0)]);
    exactly(Gl::SmoothStep, &[([2.0, 6.0, 3.0], 0.15625), ([2.0, 6.0, 9.0], 1.0)]);
    exactly(Gl::FMix, &[([2.0, 6.0, 1.5], 8.0)]);
    exactly(Cl::mix, &[([2.0, 6.0, 0.25], 3.0)]);
    exactly(Gl::Fract, &[([-1.25], 0.75)]);
    exactly(Gl::Atan2, &[([0.0, 1.0], 0.0)]);
    exactly(Op::QuantizeToF16, &[([2049.5], 2050.0), ([-1e5], -INF), ([-3e-5], -0.0), ([NAN], NAN)]);
}

#[test]
fn glsl_is_undefined_outside_a_domain() {
    for (op, x) in [(Gl::Log, 0.0), (Gl::Log2, -0.0), (Gl::InverseSqrt, 0.0), (Gl::Atanh, -1.0)] {
        assert_eq!(call(op, [x]), Err(OutsideDomain), "{op}");
    }
    for (op, operands) in [(Gl::Pow, [-1.0, 2.0]), (Gl::Pow, [0.0, 0.0]), (Gl::Atan2, [0.0, -0.0])] {
        assert_eq!(call(op, operands), Err(OutsideDomain), "{op}");
    }
    assert_eq!(call(Gl::Sqrt, [-0.0]), Ok(0.0));
    assert_eq!(call(Gl::FClamp, [0.0, 2.0, 1.0]), Err(CrossedBounds));
    assert_eq!(call(Gl::SmoothStep, [1.0, 1.0, 0.0]), Err(CrossedBounds));
    assert_eq!(call(Gl::FMin, [NAN, 1.0]), Err(NotFinite));
    assert_eq!([call(Gl::FMax, [-INF, 1.0]), call(Cl::fmax_common, [-INF, 1.0])], [Ok(1.0), Err(NotFinite)]);
    assert_eq!(call(Op::FMod, [1.0, 0.0]), Err(RemainderByZero));
    let ldexp = |x, n| scalar(Gl::Ldexp, &[F32, I32], &[F32]).of_scalars([Float::F32.encode(x), n]);
    assert_eq!([ldexp(0.5, 128), ldexp(1.0, 128)], [Ok(0x7f00_0000), Err(Overflow)]);
}
