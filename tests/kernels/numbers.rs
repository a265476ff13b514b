//! Arithmetic at every width and in every format, against Rust's own.

use spiracle_ir::{FloatKind, sign_extend, truncate};

use crate::{Machine, TARGETS, Target, kernel};

/// Runs `body` for each pair of words `%x` and `%y`. It defines `%r0`, `%r1` and so on, which are `i64`s too.
fn apply(target: Target, machine: Machine, body: &str, results: usize, pairs: &[[u64; 2]]) -> Vec<Vec<u64>> {
    let count = pairs.len();
    let (inputs, outputs) = (format!("memref<{count}x2xi64>"), format!("memref<{count}x{results}xi64>"));
    let stores: String =
        (0..results).map(|at| format!("affine.store %r{at}, %out[%i, {at}] : {outputs}\n")).collect();
    let load = |name, at| format!("%{name} = affine.load %in[%i, {at}] : {inputs}\n");
    let body = format!("affine.for %i = 0 to {count} {{\n{}{}{body}\n{stores}}}", load("x", 0), load("y", 1));
    let module = target.compile(&kernel(&format!("%in: {inputs}, %out: {outputs}"), &body), &[]);
    let mut buffers = [bytemuck::cast_slice(pairs).to_vec(), vec![0; 8 * count * results]];
    target.run(machine, &module, [1; 3], &mut buffers).unwrap_or_else(|errors| panic!("{errors}\n{body}"));
    let words: Vec<u64> = buffers[1].as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)).collect();
    words.chunks(results).map(<[u64]>::to_vec).collect()
}

/// Text that takes `%from`, of one integer width, to `%to`, of another.
fn resized(to: &str, from: &str, widths: [u32; 2]) -> String {
    let op = ["extui", "bitcast", "trunci"][(widths[0].cmp(&widths[1]) as i32 + 1) as usize];
    format!("%{to} = arith.{op} %{from} : i{} to i{}\n", widths[0], widths[1])
}

/// The operands as signed and as unsigned numbers, and their width.
struct Operands {
    signed: [i128; 2],
    unsigned: [i128; 2],
    width: u32,
}

/// An op on `%a` and `%b` that gives `%result`, and its meaning.
type Row = (&'static str, fn(&Operands) -> i128);

fn floor_division([a, b]: [i128; 2]) -> i128 {
    (a * b.signum()).div_euclid(b.abs())
}

const TOTAL: &[Row] = &[
    ("%result = arith.addi %a, %b", |x| x.signed[0] + x.signed[1]),
    ("%result = arith.subi %a, %b", |x| x.signed[0] - x.signed[1]),
    ("%result = arith.muli %a, %b", |x| x.signed[0] * x.signed[1]),
    ("%result = arith.xori %a, %b", |x| x.signed[0] ^ x.signed[1]),
    ("%result = arith.minsi %a, %b", |x| x.signed[0].min(x.signed[1])),
    ("%result = arith.maxsi %a, %b", |x| x.signed[0].max(x.signed[1])),
    ("%result = arith.minui %a, %b", |x| x.unsigned[0].min(x.unsigned[1])),
    ("%result = arith.maxui %a, %b", |x| x.unsigned[0].max(x.unsigned[1])),
    ("%low, %result = arith.mulsi_extended %a, %b", |x| (x.signed[0] * x.signed[1]) >> x.width),
    ("%low, %result = arith.mului_extended %a, %b", |x| x.unsigned[0].wrapping_mul(x.unsigned[1]) >> x.width),
    ("%result = math.absi %a", |x| x.signed[0].abs()),
    ("%result = math.ctpop %a", |x| x.unsigned[0].count_ones().into()),
    ("%result = math.ctlz %a", |x| (x.unsigned[0].leading_zeros() + x.width - 128).into()),
    ("%result = math.cttz %a", |x| x.unsigned[0].trailing_zeros().min(x.width).into()),
];

/// For a second operand that is not zero, nor -1 under the least integer.
const DIVISIONS: &[Row] = &[
    ("%result = arith.divsi %a, %b", |x| x.signed[0] / x.signed[1]),
    ("%result = arith.remsi %a, %b", |x| x.signed[0] % x.signed[1]),
    ("%result = arith.floordivsi %a, %b", |x| floor_division(x.signed)),
    ("%result = arith.ceildivsi %a, %b", |x| -floor_division([-x.signed[0], x.signed[1]])),
    ("%result = arith.divui %a, %b", |x| x.unsigned[0] / x.unsigned[1]),
    ("%result = arith.remui %a, %b", |x| x.unsigned[0] % x.unsigned[1]),
    ("%result = arith.ceildivui %a, %b", |x| -floor_division([-x.unsigned[0], x.unsigned[1]])),
    ("%result = math.ipowi %b, %a", |x| match (x.signed[1], x.signed[0]) {
        (base @ (1 | -1), exponent) => base.pow((exponent & 1) as u32),
        (_, ..0) => 0,
        (base, exponent) => (0..63).rev().fold(1i128, |power, bit| {
            power.wrapping_mul(power).wrapping_mul(base.pow((exponent >> bit & 1) as u32))
        }),
    }),
];

/// For a second operand below the width.
const SHIFTS: &[Row] = &[
    ("%result = arith.shli %a, %b", |x| x.unsigned[0] << x.unsigned[1]),
    ("%result = arith.shrui %a, %b", |x| x.unsigned[0] >> x.unsigned[1]),
    ("%result = arith.shrsi %a, %b", |x| x.signed[0] >> x.unsigned[1]),
];

fn check_integers(machine: Machine, rows: &[Row], is_defined: fn(&Operands) -> bool) {
    let mut random = fastrand::Rng::with_seed(11);
    for width in [1, 2, 4, 7, 8, 16, 17, 24, 32, 33, 48, 64] {
        let sign = 1u64 << (width - 1);
        let edges = [0, 1, 3, u64::MAX, sign, sign - 1, (width - 1).into(), random.u64(..), random.u64(..)];
        let operands = |pair: &[u64; 2]| Operands {
            signed: pair.map(|bits| sign_extend(bits, width).into()),
            unsigned: pair.map(|bits| truncate(bits, width).into()),
            width,
        };
        let pairs: Vec<_> = edges
            .iter()
            .flat_map(|&x| edges.map(|y| [x, y]))
            .filter(|pair| is_defined(&operands(pair)))
            .collect();
        let mut body = resized("a", "x", [64, width]) + &resized("b", "y", [64, width]);
        for (at, (text, _)) in rows.iter().enumerate() {
            body += &format!(
                "{} : i{width}\n",
                text.replace("%result", &format!("%v{at}")).replace("%low", &format!("%low{at}"))
            );
            body += &resized(&format!("r{at}"), &format!("v{at}"), [width, 64]);
        }
        for (pair, found) in pairs.iter().zip(apply(Target::Any, machine, &body, rows.len(), &pairs)) {
            for ((text, meaning), found) in rows.iter().zip(found) {
                assert_eq!(
                    found,
                    truncate(meaning(&operands(pair)) as u64, width),
                    "{text} : i{width} of {pair:x?}"
                );
            }
        }
    }
}

fn check_all_integers(machine: Machine) {
    check_integers(machine, TOTAL, |_| true);
    check_integers(machine, DIVISIONS, |x| x.signed[1] != 0 && x.signed != [-1 << (x.width - 1), -1]);
    check_integers(machine, SHIFTS, |x| x.unsigned[1] < x.width.into());
}

#[test]
fn integers_of_any_width_have_their_meaning() {
    check_all_integers(Machine::Interpreter);
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn integers_have_their_meaning_on_a_driver() {
    check_all_integers(Machine::Driver);
}

const FORMATS: [&str; 10] = [
    "f16",
    "bf16",
    "f8E5M2",
    "f8E4M3",
    "f8E3M4",
    "f8E4M3FN",
    "f8E5M2FNUZ",
    "f8E4M3B11FNUZ",
    "f6E3M2FN",
    "f4E2M1FN",
];

/// Each of some encodings of a format, with the number halfway to the next, and those just beside that.
fn samples(kind: FloatKind) -> Vec<[u64; 2]> {
    let step = if kind.width() == 16 { 509 } else { 1 };
    let codes = (0..1u64 << kind.width()).step_by(step).chain([1, kind.narrow().unwrap().greatest()]);
    let value = |code| kind.value_of(code).filter(|value| value.is_finite()).unwrap_or(1e30);
    let around = |code| {
        let halfway = (value(code) + value(truncate(code + 1, kind.width()))) / 2.0;
        [halfway.next_down(), halfway, halfway.next_up()].map(|number| [code, number.to_bits()])
    };
    // No two codes in a row lie around these where the negative zero is a NaN.
    let below_zero = [-0.25, -0.75].map(|share| [0, (share * value(1)).to_bits()]);
    codes.flat_map(around).chain(below_zero).collect()
}

#[test]
fn narrow_floats_widen_exactly_and_round_once() {
    for (name, target) in FORMATS.into_iter().flat_map(|name| [(name, Target::Any), (name, Target::Words)]) {
        let kind = FloatKind::from_name(name).unwrap();
        let width = kind.width();
        let mut body = resized("code", "x", [64, width])
            + &format!(
                "%narrow = arith.bitcast %code : i{width} to {name}
                 %wide = arith.extf %narrow : {name} to f64
                 %r0 = arith.bitcast %wide : f64 to i64
                 %number = arith.bitcast %y : i64 to f64\n"
            );
        for (at, mode) in (1..).zip(["", "downward", "upward"]) {
            body += &format!("%rounded{at} = arith.truncf %number {mode} : f64 to {name}\n");
            body += &format!("%bits{at} = arith.bitcast %rounded{at} : {name} to i{width}\n");
            body += &resized(&format!("r{at}"), &format!("bits{at}"), [width, 64]);
        }
        let samples = samples(kind);
        let value = |bits| kind.value_of(bits).unwrap();
        let is_same =
            |one: f64, other: f64| one.to_bits() == other.to_bits() || (one.is_nan() && other.is_nan());
        for (&[code, bits], found) in
            samples.iter().zip(apply(target, Machine::Interpreter, &body, 4, &samples))
        {
            let number = f64::from_bits(bits);
            assert!(is_same(f64::from_bits(found[0]), value(code)), "{name} {code:#x} for {target:?}");
            assert!(
                is_same(value(found[1]), value(kind.bits_of(number).unwrap())),
                "{number} to {name} for {target:?}"
            );
            if number.abs() < value(kind.narrow().unwrap().greatest()) {
                let [down, up] = [found[2], found[3]].map(value);
                let are_neighbours = down <= number && number <= up && [down, up].contains(&value(found[1]));
                assert!(
                    are_neighbours && (down == up) == (down == number),
                    "{number} to {name}: {down} and {up}"
                );
            }
        }
    }
}

#[test]
fn integers_round_once_on_their_way_to_bf16() {
    /// To the 8 leading bits, with ties to even.
    fn nearest(number: i128) -> f64 {
        let unit = 1 << (128 - number.abs().leading_zeros()).saturating_sub(8);
        let (units, rest) = (number.div_euclid(unit), number.rem_euclid(unit));
        let goes_up = 2 * rest > unit || (2 * rest == unit && units % 2 != 0);
        ((units + i128::from(goes_up)) * unit) as f64
    }
    for width in [25, 32, 40, 64] {
        let mut body = resized("a", "x", [64, width]);
        for (at, op) in ["sitofp", "uitofp"].into_iter().enumerate() {
            body += &format!(
                "%narrow{at} = arith.{op} %a : i{width} to bf16
                 %wide{at} = arith.extf %narrow{at} : bf16 to f64
                 %r{at} = arith.bitcast %wide{at} : f64 to i64\n"
            );
        }
        let ties = (0..width - 8).flat_map(|shift| [0x101u64 << shift, 0x1ff << shift]);
        let beside = ties.flat_map(|tie| [tie - 1, tie, tie + 1]);
        let pairs: Vec<_> = beside.flat_map(|bits| [[bits, 0], [bits.wrapping_neg(), 0]]).collect();
        for (&[bits, _], found) in
            pairs.iter().zip(apply(Target::Any, Machine::Interpreter, &body, 2, &pairs))
        {
            let numbers = [sign_extend(bits, width).into(), truncate(bits, width).into()];
            assert_eq!(found, numbers.map(|number| nearest(number).to_bits()), "{bits:#x} : i{width}");
        }
    }
}

type Function = (&'static str, fn(f64, f64) -> f64);

const FUNCTIONS: &[Function] = &[
    ("acos %a", |a, _| a.acos()),
    ("acosh %a", |a, _| libm::acosh(a)),
    ("asin %a", |a, _| a.asin()),
    ("asinh %a", |a, _| libm::asinh(a)),
    ("atan %a", |a, _| a.atan()),
    ("atan2 %a, %b", f64::atan2),
    ("atanh %a", |a, _| libm::atanh(a)),
    ("cbrt %a", |a, _| a.cbrt()),
    ("ceil %a", |a, _| a.ceil()),
    ("copysign %a, %b", f64::copysign),
    ("cos %a", |a, _| a.cos()),
    ("cosh %a", |a, _| a.cosh()),
    ("erf %a", |a, _| libm::erf(a)),
    ("erfc %a", |a, _| libm::erfc(a)),
    ("exp %a", |a, _| a.exp()),
    ("exp2 %a", |a, _| a.exp2()),
    ("expm1 %a", |a, _| a.exp_m1()),
    ("floor %a", |a, _| a.floor()),
    ("log %a", |a, _| a.ln()),
    ("log10 %a", |a, _| a.log10()),
    ("log1p %a", |a, _| a.ln_1p()),
    ("log2 %a", |a, _| a.log2()),
    ("powf %a, %b", f64::powf),
    ("round %a", |a, _| a.round()),
    ("roundeven %a", |a, _| a.round_ties_even()),
    ("rsqrt %a", |a, _| 1.0 / a.sqrt()),
    ("sin %a", |a, _| a.sin()),
    ("sinh %a", |a, _| a.sinh()),
    ("sqrt %a", |a, _| a.sqrt()),
    ("tan %a", |a, _| a.tan()),
    ("tanh %a", |a, _| a.tanh()),
    ("trunc %a", |a, _| a.trunc()),
];

fn check_functions(target: Target, machine: Machine) {
    let magnitudes =
        [0.0, 1e-6, 0.003, 0.3, 0.5, 0.99, 1.0, 2.5, 3.0, 7.7, 20.0, 1000.0, f32::INFINITY, f32::NAN];
    let numbers: Vec<f64> = magnitudes.iter().flat_map(|&number| [number, -number]).map(f64::from).collect();
    let pairs: Vec<_> =
        numbers.iter().flat_map(|a| [-3.0, 0.5, 2.0f64].map(|b| [a.to_bits(), b.to_bits()])).collect();
    let mut body = String::new();
    for (name, word) in [("a", "x"), ("b", "y")] {
        body += &format!(
            "%{word}64 = arith.bitcast %{word} : i64 to f64\n%{name} = arith.truncf %{word}64 : f64 to f32\n"
        );
    }
    for (at, (text, _)) in FUNCTIONS.iter().enumerate() {
        body += &format!("%v{at} = math.{text} : f32\n%w{at} = arith.extf %v{at} : f32 to f64\n");
        body += &format!("%r{at} = arith.bitcast %w{at} : f64 to i64\n");
    }
    for (pair, found) in pairs.iter().zip(apply(target, machine, &body, FUNCTIONS.len(), &pairs)) {
        let [a, b] = pair.map(f64::from_bits);
        for ((text, meaning), found) in FUNCTIONS.iter().zip(found) {
            let (found, wanted) = (f64::from_bits(found), f64::from(meaning(a, b) as f32));
            let is_close = (found - wanted).abs() <= 1e-5 * wanted.abs().clamp(1e-30, 1e38);
            assert!(
                is_close || found == wanted || (found.is_nan() && wanted.is_nan()),
                "{text} of {a}, {b}: {found}, not {wanted}"
            );
        }
    }
}

#[test]
fn math_is_within_a_hundred_thousandth() {
    TARGETS.into_iter().for_each(|target| check_functions(target, Machine::Interpreter));
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn math_is_within_a_hundred_thousandth_on_a_driver() {
    check_functions(Target::Any, Machine::Driver);
}
