//! The functions of floats that a device may approximate.
//!
//! OpenCL defines each for all operands, with C's special cases and some of its own. GLSL leaves it
//! undefined outside its domain, and OpenCL's result then stands in.

use std::f64::consts::PI;

use super::floats::{fma, max, min};
use super::prelude::*;

pub fn all(opcode: Opcode, s: &Signature<'_>) -> Option<Row> {
    let float = s.first.format.as_float()?;
    // These cost more than a call, so they share their loops.
    let total = |function: fn(f64) -> f64| s.floats(move |[x]| function(x));
    let partial = |function: fn(f64) -> f64, is_outside: fn(f64) -> bool| {
        s.floats(move |[x]| function(x).unless(is_outside(x), OutsideDomain))
    };
    let binary = |function: fn(f64, f64) -> f64| s.floats(move |[x, y]| function(x, y));
    match opcode {
        Core(Op::FDiv) | OpenCl(Cl::half_divide | Cl::native_divide) => s.floats(|[x, y]| x / y),
        Core(Op::FRem) => s.floats(|[x, y]| libm::fmod(x, y).unless(y == 0.0, RemainderByZero)),
        Core(Op::FMod) => s.floats(|[x, y]| modulo(x, y).unless(y == 0.0, RemainderByZero)),
        OpenCl(Cl::half_recip | Cl::native_recip) => s.floats(|[x]| 1.0 / x),
        Glsl(Gl::Fma) | OpenCl(Cl::mad) => fma(s),
        // A device chooses which way a half goes.
        Glsl(Gl::Round) => s.floats(|[x]| x.round_ties_even()),

        Glsl(Gl::Sqrt) => s.floats(|[x]| x.sqrt().unless(x < 0.0, OutsideDomain)),
        Glsl(Gl::InverseSqrt) => s.floats(|[x]| (1.0 / x.sqrt()).unless(x <= 0.0, OutsideDomain)),
        OpenCl(Cl::sqrt | Cl::half_sqrt | Cl::native_sqrt) => s.floats(|[x]| x.sqrt()),
        OpenCl(Cl::rsqrt | Cl::half_rsqrt | Cl::native_rsqrt) => s.floats(|[x]| 1.0 / x.sqrt()),
        OpenCl(Cl::cbrt) => total(libm::cbrt),
        OpenCl(Cl::hypot) => binary(libm::hypot),
        OpenCl(Cl::rootn) => s.float_and_int(root),

        Glsl(Gl::Pow) => {
            s.floats(|[x, y]| libm::pow(x, y).unless(x < 0.0 || (x == 0.0 && y <= 0.0), OutsideDomain))
        }
        OpenCl(Cl::pow) => binary(libm::pow),
        OpenCl(Cl::pown) => s.float_and_int(|x, n| libm::pow(x, n as f64)),
        OpenCl(Cl::powr | Cl::half_powr | Cl::native_powr) => binary(powr),
        Glsl(Gl::Exp) | OpenCl(Cl::exp | Cl::half_exp | Cl::native_exp) => total(libm::exp),
        Glsl(Gl::Exp2) | OpenCl(Cl::exp2 | Cl::half_exp2 | Cl::native_exp2) => total(libm::exp2),
        OpenCl(Cl::exp10 | Cl::half_exp10 | Cl::native_exp10) => total(|x| libm::pow(10.0, x)),
        OpenCl(Cl::expm1) => total(libm::expm1),
        Glsl(Gl::Log) => partial(libm::log, |x| x <= 0.0),
        Glsl(Gl::Log2) => partial(libm::log2, |x| x <= 0.0),
        OpenCl(Cl::log | Cl::half_log | Cl::native_log) => total(libm::log),
        OpenCl(Cl::log2 | Cl::half_log2 | Cl::native_log2) => total(libm::log2),
        OpenCl(Cl::log10 | Cl::half_log10 | Cl::native_log10) => total(libm::log10),
        OpenCl(Cl::log1p) => total(libm::log1p),

        Glsl(Gl::Radians) | OpenCl(Cl::radians) => total(|x| x * (PI / 180.0)),
        Glsl(Gl::Degrees) | OpenCl(Cl::degrees) => total(|x| x * (180.0 / PI)),
        Glsl(Gl::Sin) | OpenCl(Cl::sin | Cl::half_sin | Cl::native_sin) => total(libm::sin),
        Glsl(Gl::Cos) | OpenCl(Cl::cos | Cl::half_cos | Cl::native_cos) => total(libm::cos),
        Glsl(Gl::Tan) | OpenCl(Cl::tan | Cl::half_tan | Cl::native_tan) => total(libm::tan),
        OpenCl(Cl::sincos) => s.pairs(move |[x]| libm::sincos(float.decode(x))),
        OpenCl(Cl::sinpi) => total(sinpi),
        OpenCl(Cl::cospi) => total(cospi),
        OpenCl(Cl::tanpi) => total(|x| sinpi(x) / cospi(x)),
        Glsl(Gl::Asin) => partial(libm::asin, |x| x.abs() > 1.0),
        Glsl(Gl::Acos) => partial(libm::acos, |x| x.abs() > 1.0),
        Glsl(Gl::Atan2) => s.floats(|[y, x]| libm::atan2(y, x).unless(x == 0.0 && y == 0.0, OutsideDomain)),
        OpenCl(Cl::asin) => total(libm::asin),
        OpenCl(Cl::acos) => total(libm::acos),
        Glsl(Gl::Atan) | OpenCl(Cl::atan) => total(libm::atan),
        OpenCl(Cl::atan2) => binary(libm::atan2),
        OpenCl(Cl::asinpi) => total(|x| libm::asin(x) / PI),
        OpenCl(Cl::acospi) => total(|x| libm::acos(x) / PI),
        OpenCl(Cl::atanpi) => total(|x| libm::atan(x) / PI),
        OpenCl(Cl::atan2pi) => binary(|y, x| libm::atan2(y, x) / PI),

        Glsl(Gl::Sinh) | OpenCl(Cl::sinh) => total(libm::sinh),
        Glsl(Gl::Cosh) | OpenCl(Cl::cosh) => total(libm::cosh),
        Glsl(Gl::Tanh) | OpenCl(Cl::tanh) => total(libm::tanh),
        Glsl(Gl::Asinh) | OpenCl(Cl::asinh) => total(libm::asinh),
        Glsl(Gl::Acosh) => partial(acosh, |x| x < 1.0),
        Glsl(Gl::Atanh) => partial(libm::atanh, |x| x.abs() >= 1.0),
        OpenCl(Cl::acosh) => total(acosh),
        OpenCl(Cl::atanh) => total(libm::atanh),

        OpenCl(Cl::erf) => total(libm::erf),
        OpenCl(Cl::erfc) => total(libm::erfc),
        OpenCl(Cl::tgamma) => total(libm::tgamma),
        OpenCl(Cl::lgamma) => total(libm::lgamma),
        OpenCl(Cl::lgamma_r) => s.pairs(move |[x]| {
            let x = float.decode(x);
            let (logarithm, sign) = libm::lgamma_r(x);
            (logarithm, if x <= 0.0 && x.fract() == 0.0 { 0 } else { sign })
        }),

        Glsl(Gl::FMix) => s.floats(|[x, y, a]| x * (1.0 - a) + y * a),
        OpenCl(Cl::mix) => s.floats(|[x, y, a]| x + (y - x) * a),
        Glsl(Gl::SmoothStep) => s.floats(smooth_step),
        OpenCl(Cl::smoothstep) => {
            s.floats(|all| smooth_step(all).unless(all.iter().any(|x| x.is_nan()), OutsideDomain))
        }
        _ => None,
    }
}

/// The remainder that has the sign of `y`.
fn modulo(x: f64, y: f64) -> f64 {
    match libm::fmod(x, y) {
        0.0 => 0f64.copysign(y),
        rest if (rest < 0.0) != (y < 0.0) => rest + y,
        rest => rest,
    }
}

fn smooth_step([low, high, x]: [f64; 3]) -> Checked<f64> {
    let t = min(max((x - low) / (high - low), 0.0), 1.0);
    (t * t * (3.0 - 2.0 * t)).unless(low >= high, CrossedBounds)
}

/// `libm` gives a number for some operands below -1.
fn acosh(x: f64) -> f64 {
    if x < 1.0 { f64::NAN } else { libm::acosh(x) }
}

/// `exp(y * log(x))`, whose special cases are not those of `pow`.
fn powr(x: f64, y: f64) -> f64 {
    let is_indeterminate = ((x == 0.0 || x.is_infinite()) && y == 0.0) || (x == 1.0 && y.is_infinite());
    if x < 0.0 || x.is_nan() || y.is_nan() || is_indeterminate { f64::NAN } else { libm::pow(x.abs(), y) }
}

fn root(x: f64, n: i64) -> f64 {
    let is_odd = n % 2 != 0;
    if n == 0 || (x < 0.0 && !is_odd) {
        return f64::NAN;
    }
    // The error of 1/n grows with the logarithm of the operand, so whole powers of two are taken out first.
    let (significand, exponent) = libm::frexp(x.abs());
    let (whole, rest) = ((i64::from(exponent) / n) as i32, (i64::from(exponent) % n) as i32);
    let magnitude = libm::scalbn(libm::pow(libm::scalbn(significand, rest), 1.0 / n as f64), whole);
    if is_odd { magnitude.copysign(x) } else { magnitude }
}

/// The sine of `x` half turns, for `x` from -1/2 to 1/2. Its callers get there by exact steps.
fn reduced_sinpi(x: f64) -> f64 {
    if x.abs() <= 0.25 { libm::sin(PI * x) } else { libm::cos(PI * (0.5 - x.abs())).copysign(x) }
}

fn sinpi(x: f64) -> f64 {
    let turn = libm::remainder(x, 2.0);
    match turn.abs().min(1.0 - turn.abs()) {
        0.0 => 0f64.copysign(x),
        folded => reduced_sinpi(folded).copysign(turn),
    }
}

fn cospi(x: f64) -> f64 {
    match libm::remainder(x, 2.0).abs() {
        turn @ ..0.25 => libm::cos(PI * turn),
        turn => reduced_sinpi(0.5 - turn),
    }
}
