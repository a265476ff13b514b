//! The GLSL.std.450 and OpenCL.std instructions. MLIR has about a third of them.

use super::arithmetic::{binary, unary};
use super::prelude::*;

rows! {
    unary!(FLOATS) => GL.Ceil, GL.FAbs, GL.Floor, GL.Fract, GL.FSign, GL.InverseSqrt, GL.Normalize, GL.Round,
        GL.RoundEven, GL.Sqrt, GL.Trunc;
    unary!(SHORT_FLOATS) => GL.Acos, GL.Acosh, GL.Asin, GL.Asinh, GL.Atan, GL.Atanh, GL.Cos, GL.Cosh, GL.Degrees,
        GL.Exp, GL.Exp2, GL.Log, GL.Log2, GL.Radians, GL.Sin, GL.Sinh, GL.Tan, GL.Tanh;
    unary!(INTS) => GL.FindILsb, GL.SAbs, GL.SSign;
    unary!(INT32S) => GL.FindSMsb, GL.FindUMsb;
    unary!(MATRIX) => GL.MatrixInverse;
    two!(FLOATS) => GL.Cross, GL.FMax, GL.FMin, GL.NMax, GL.NMin, GL.Reflect, GL.Step;
    two!(SHORT_FLOATS) => GL.Atan2, GL.Pow;
    two!(INTS) => GL.SMax, GL.SMin, GL.UMax, GL.UMin;
    three!(FLOATS) => GL.FaceForward, GL.FClamp, GL.Fma, GL.NClamp, GL.SmoothStep;
    three!(INTS) => GL.IMix, GL.SClamp, GL.UClamp;
    MIX => GL.FMix;
    LDEXP => GL.Ldexp;
    FREXP => GL.FrexpStruct;
    LENGTH => GL.Length;
    DISTANCE => GL.Distance;
    repacking!(FLOAT32_PAIR, INT32) => GL.PackHalf2x16, GL.PackSnorm2x16, GL.PackUnorm2x16;
    repacking!(FLOAT32_QUAD, INT32) => GL.PackSnorm4x8, GL.PackUnorm4x8;
    repacking!(INT32, FLOAT32_PAIR) => GL.UnpackHalf2x16, GL.UnpackSnorm2x16, GL.UnpackUnorm2x16;
    repacking!(INT32, FLOAT32_QUAD) => GL.UnpackSnorm4x8, GL.UnpackUnorm4x8;
    MIXED => GL.Determinant, GL.ModfStruct, GL.PackDouble2x32, GL.Refract, GL.UnpackDouble2x32;
    WITH_MEMORY => GL.Frexp, GL.InterpolateAtCentroid, GL.InterpolateAtOffset, GL.InterpolateAtSample, GL.Modf;

    unary!(FLOATS) => CL.acos, CL.acosh, CL.acospi, CL.asin, CL.asinh, CL.asinpi, CL.atan, CL.atanh, CL.atanpi, CL.cbrt,
        CL.ceil, CL.cos, CL.cosh, CL.cospi, CL.degrees, CL.erf, CL.erfc, CL.exp, CL.exp10, CL.exp2, CL.expm1, CL.fabs,
        CL.fast_normalize, CL.floor, CL.lgamma, CL.log, CL.log10, CL.log1p, CL.log2, CL.logb, CL.normalize, CL.radians,
        CL.rint, CL.round, CL.rsqrt, CL.sign, CL.sin, CL.sinh, CL.sinpi, CL.sqrt, CL.tan, CL.tanh, CL.tanpi, CL.tgamma,
        CL.trunc, CL.half_cos, CL.half_exp, CL.half_exp10, CL.half_exp2, CL.half_log, CL.half_log10, CL.half_log2,
        CL.half_recip, CL.half_rsqrt, CL.half_sin, CL.half_sqrt, CL.half_tan, CL.native_cos, CL.native_exp,
        CL.native_exp10, CL.native_exp2, CL.native_log, CL.native_log10, CL.native_log2, CL.native_recip,
        CL.native_rsqrt, CL.native_sin, CL.native_sqrt, CL.native_tan;
    unary!(INTS) => CL.clz, CL.ctz, CL.popcount, CL.s_abs, CL.u_abs;
    two!(FLOATS) => CL.atan2, CL.atan2pi, CL.copysign, CL.cross, CL.fdim, CL.fmax, CL.fmax_common, CL.fmin, CL.fmin_common,
        CL.fmod, CL.half_divide, CL.half_powr, CL.hypot, CL.maxmag, CL.minmag, CL.native_divide, CL.native_powr,
        CL.nextafter, CL.pow, CL.powr, CL.remainder, CL.step;
    two!(INTS) => CL.rotate, CL.s_abs_diff, CL.s_add_sat, CL.s_hadd, CL.s_max, CL.s_min, CL.s_mul24, CL.s_mul_hi, CL.s_rhadd,
        CL.s_sub_sat, CL.u_abs_diff, CL.u_add_sat, CL.u_hadd, CL.u_max, CL.u_min, CL.u_mul24, CL.u_mul_hi, CL.u_rhadd,
        CL.u_sub_sat;
    three!(FLOATS) => CL.fclamp, CL.fma, CL.mad, CL.mix, CL.smoothstep;
    three!(INTS) => CL.s_clamp, CL.s_mad24, CL.s_mad_hi, CL.s_mad_sat, CL.u_clamp, CL.u_mad24, CL.u_mad_hi, CL.u_mad_sat;
    three!(NUMBERS) => CL.bitselect;
    MIXED => CL.distance, CL.fast_distance, CL.fast_length, CL.length, CL.nan, CL.s_upsample, CL.select, CL.shuffle, CL.shuffle2, CL.u_upsample;
    WITH_MEMORY => CL.fract, CL.frexp, CL.lgamma_r, CL.modf, CL.prefetch, CL.remquo, CL.vload_half, CL.vstore_half,
        CL.vstore_halfn, CL.vstorea_halfn, CL.vstoren;
    Form { attributes: &[attr("n", &I32_ATTR)], ..WITH_MEMORY } => CL.vload_halfn, CL.vloada_halfn, CL.vloadn;
    Form { attributes: &[attr("mode", &ROUNDING_MODE)], ..WITH_MEMORY } => CL.vstore_half_r, CL.vstore_halfn_r, CL.vstorea_halfn_r;
    Form { traits: Traits::PURE, ..LISTED_TYPES } => CL.ilogb, CL.ldexp, CL.pown, CL.rootn;
    LISTED_TYPES => CL.sincos;
    PRINTF => CL.printf;
}

macro_rules! two {
    ($types:ident) => {
        const { Form { relations: &[Relation::AllSame], ..binary!($types) } }
    };
}
use two;

macro_rules! three {
    ($types:ident) => {
        const { Form { operands: &[one("x", &$types), one("y", &$types), one("z", &$types)], ..two!($types) } }
    };
}
use three;

macro_rules! repacking {
    ($from:ident, $to:ident) => {
        const {
            Form {
                operands: &[one("operand", &$from)],
                results: &[one("result", &$to)],
                syntax: Syntax::Template("$attrs $operand : type(operand) -> type(result)"),
                ..PURE
            }
        }
    };
}
use repacking;

/// The types are spelled out, and checking them is left to the validator.
const WITH_MEMORY: Form = Form {
    operands: &[variadic("arguments", &ANY)],
    results: &[optional("result", &ANY)],
    syntax: super::calls::FUNCTIONAL,
    ..Form::EMPTY
};

const MIXED: Form = Form { traits: Traits::PURE, ..WITH_MEMORY };

/// MLIR has these since its release 22. The older spelling is that of [`WITH_MEMORY`].
const LISTED_TYPES: Form = Form {
    results: &[one("result", &ANY)],
    syntax: Syntax::Upgraded("$attrs $arguments : type(arguments) -> type(result)", |parser, state| {
        let start = parser.offset();
        let operands = parser.operands()?;
        let after_operands = parser.offset();
        let is_old = !operands.is_empty() && (!parser.eat(b':') || parser.peek() == b'(');
        parser.rewind(if is_old { after_operands } else { start });
        if is_old {
            parser.functional_type(state, &operands)?;
        }
        Ok(is_old)
    }),
    ..WITH_MEMORY
};

const MIX: Form = Form {
    operands: &[one("x", &FLOATS), one("y", &FLOATS), one("a", &FLOATS)],
    results: &[one("result", &FLOATS)],
    relations: &[Relation::Same(&["x", "y", "a", "result"])],
    syntax: Syntax::Template("$attrs $x : type(x), $y : type(y), $a : type(a) -> type(result)"),
    ..PURE
};

const LDEXP: Form = Form {
    operands: &[one("x", &FLOATS), one("exp", &INTS)],
    results: &[one("y", &FLOATS)],
    relations: &[Relation::Same(&["x", "y"])],
    syntax: Syntax::Template("$attrs $x : type(x), $exp : type(exp) -> type(y)"),
    verify: Some(|&Verifier { ir, .. }, op| {
        let [significands, exponents] = [0, 1].map(|index| ir.components(ir.operand_type(op, index)).0);
        require!(ir, op, (significands == 1) == (exponents == 1), "operands must both be scalars or vectors");
        require!(ir, op, significands == exponents, "operands must have the same number of elements");
        Ok(())
    }),
    ..PURE
};

const FREXP: Form = Form { verify: Some(verify_frexp), ..repacking!(FLOATS, STRUCT) };

const fn scalar_of(source: &'static str) -> Relation {
    let message = "result type must match operand element type";
    Relation::Part { target: "result", source, part: |ir, ty| Some(ir.components(ty).1), message }
}

const LENGTH: Form = Form {
    relations: &[scalar_of("operand")],
    syntax: Syntax::Template("$operand$attrs : type(operand) -> type(result)"),
    ..repacking!(FLOATS, FLOAT)
};

const DISTANCE: Form = Form {
    operands: &[one("p0", &FLOATS), one("p1", &FLOATS)],
    relations: &[Relation::Same(&["p0", "p1"]), scalar_of("p0")],
    syntax: Syntax::Template("$operands$attrs : type(p0), type(p1) -> type(result)"),
    ..LENGTH
};

const PRINTF: Form = Form {
    operands: &[one("format", &POINTER), variadic("arguments", &ANY)],
    results: &[one("result", &INT)],
    syntax: Syntax::Upgraded(
        "$format{ $arguments}$attrs : type(format){, type(arguments)} -> type(result)",
        parse_old_printf,
    ),
    ..Form::EMPTY
};

fn verify_frexp(&Verifier { ir, .. }: &Verifier<'_>, op: Op) -> Checked {
    let Some([significand, exponent]) = ir.as_struct(ir.result_type(op)).map(|body| &body.members[..]) else {
        return Err(ir.error(op, "result type must be a struct type with two memebers"));
    };
    let operand = ir.operand_type(op, 0);
    let (count, element) = ir.components(exponent.ty);
    let complaint = if significand.ty != operand {
        "member zero of the resulting struct type must be the same type as the operand"
    } else if !(INT32.accepts)(ir, element) {
        "member one of the resulting struct type must be a scalar or vector of 32 bit integer type"
    } else if count != ir.components(operand).0 {
        "member one of the resulting struct type must have the same number of components as the operand type"
    } else {
        return Ok(());
    };
    Err(ir.error(op, complaint))
}

/// MLIR 19: `%format, %arguments : (format type, (argument types)) -> type`.
fn parse_old_printf(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed<bool> {
    let start = parser.offset();
    let format = parser.operand()?;
    if !parser.eat(b',') {
        parser.rewind(start);
        return Ok(false);
    }
    let operands = [&[format], &parser.operands()?[..]].concat();
    parser.optional_attributes(state)?;
    parser.expect(b':')?;
    parser.expect(b'(')?;
    let mut types = vec![parser.ty()?];
    parser.expect(b',')?;
    types.extend(parser.list(b"()", Parser::ty)?);
    parser.expect(b')')?;
    parser.expect_arrow()?;
    state.result_types.push(parser.ty()?);
    parser.resolve_all(state, &operands, &types, start).map(|()| true)
}
