//! Arithmetic on numbers, vectors and matrices.

use spiracle_grammar::{Capability as C, FPEncoding, Op};
use spiracle_model::want::*;
use spiracle_model::{Holds, Ty};

use super::cooperative;
use crate::Inst;
use crate::fault::Check;

pub fn check(i: &Inst<'_>) -> Check {
    match i.op {
        Op::SDot | Op::UDot | Op::SUDot | Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat => {
            integer_dot_product(i)
        }
        Op::MatrixTimesScalar => {
            i.returns(if i.ty.is_cooperative_matrix() { COOPERATIVE_MATRIX } else { MATRIX })?;
            i.takes_each(0, &[RESULT, SCALAR.same_component()])
        }
        Op::CooperativeMatrixMulAddKHR => cooperative::check(i),
        _ if i.ty.is_cooperative_matrix() => on_cooperative_matrices(i),
        Op::FNegate | Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FRem | Op::FMod | Op::FmaKHR => {
            i.returns(FLOATS)?;
            i.takes_all(0, RESULT)
        }
        Op::UDiv | Op::UMod => {
            i.returns(UINTS)?;
            i.takes_all(0, RESULT)
        }
        Op::SNegate | Op::IAdd | Op::ISub | Op::IMul | Op::SDiv | Op::SRem | Op::SMod => {
            i.returns(INTS)?;
            i.takes_all(0, INTS.same_length().same_width())
        }
        Op::VectorTimesScalar => i.signature(FLOAT.vector(), &[RESULT, FLOAT.same_component()]),
        Op::VectorTimesMatrix => {
            i.signature(FLOAT.vector(), &[FLOAT.vector().same_component(), MATRIX.same_component()])?;
            product(Size::row(i.ty), Size::row(i.type_of(0)), Size::of(i.type_of(1)))
        }
        Op::MatrixTimesVector => {
            i.signature(FLOAT.vector(), &[MATRIX.same_component(), FLOAT.vector().same_component()])?;
            product(Size::column(i.ty), Size::of(i.type_of(0)), Size::column(i.type_of(1)))
        }
        Op::MatrixTimesMatrix => {
            i.signature(MATRIX, &[MATRIX.same_component(); 2])?;
            product(Size::of(i.ty), Size::of(i.type_of(0)), Size::of(i.type_of(1)))
        }
        Op::OuterProduct => {
            i.signature(MATRIX, &[FLOAT.vector().same_component(); 2])?;
            product(Size::of(i.ty), Size::column(i.type_of(0)), Size::row(i.type_of(1)))
        }
        Op::Dot => {
            let factor = FLOAT.vector().same_component();
            i.signature(FLOAT, &[factor, factor.same_length().as_operand(0)])?;
            let is_bfloat = i.ty.holds.any(Holds::BFLOAT16);
            i.needs(if is_bfloat { &[C::BFloat16DotProductKHR] } else { &[] }, "a BFloat16 dot product")
        }
        Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended => {
            let half = if i.op == Op::SMulExtended { INTS } else { UINTS };
            i.takes_each(0, &[half, like(0)])?;
            ensure!(
                i.ty.members().eq([i.type_of(0); 2]),
                "the result must be a struct of two members with the operands' type, {}",
                i.type_of(0)
            );
            Ok(())
        }
        _ => Ok(()),
    }
}

fn on_cooperative_matrices(i: &Inst<'_>) -> Check {
    let is_khr = i.ty.op == Op::TypeCooperativeMatrixKHR;
    let component = match i.op {
        Op::FNegate | Op::FAdd | Op::FSub | Op::FDiv => FLOAT,
        Op::SNegate | Op::IAdd | Op::ISub | Op::SDiv => INT,
        Op::FMul if is_khr => FLOAT,
        Op::IMul if is_khr => INT,
        Op::UDiv => UINT,
        _ => fail!("this instruction cannot give a cooperative matrix"),
    };
    ensure!(i.ty.component().is(component), "each component of the result must be {component}");
    let is_signed_op = i.ty.component().is(INT) && i.op != Op::UDiv;
    for at in 0..i.count() {
        i.takes(at, if is_khr || is_signed_op { component.or_cooperative().same_length() } else { RESULT })?;
        i.takes(at, if is_signed_op { ANY.same_width() } else { ANY })?;
        cooperative::same_shape(i, i.type_of(at))?;
    }
    Ok(())
}

/// Requires the sizes to be those of a matrix product.
fn product(result: Size, left: Size, right: Size) -> Check {
    ensure!(
        left.columns == right.rows && result.rows == left.rows && result.columns == right.columns,
        "in rows and columns, {left} times {right} cannot give {result}"
    );
    Ok(())
}

/// The size of a matrix, or of a vector that stands for one.
#[derive(Clone, Copy)]
struct Size {
    rows: u32,
    columns: u32,
}

impl Size {
    fn of(matrix: Ty<'_>) -> Self {
        Self { rows: matrix.element().length, columns: matrix.length }
    }

    fn row(vector: Ty<'_>) -> Self {
        Self { rows: 1, columns: vector.length }
    }

    fn column(vector: Ty<'_>) -> Self {
        Self { rows: vector.length, columns: 1 }
    }
}

impl std::fmt::Display for Size {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}x{}", self.rows, self.columns)
    }
}

fn integer_dot_product(i: &Inst<'_>) -> Check {
    let accumulates = matches!(i.op, Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat);
    let is_unsigned = matches!(i.op, Op::UDot | Op::UDotAccSat);
    i.signature(
        if is_unsigned { UINT } else { INT },
        &[INTS, INTS.same_length().same_width().as_operand(0)],
    )?;
    if accumulates {
        i.takes(2, RESULT)?;
    }
    let factor = i.type_of(0);
    if factor.is_scalar() {
        i.takes(0, I32)?;
        ensure!(i.count() > 2 + usize::from(accumulates), "scalar factors need a packed vector format");
        return i.needs(&[C::DotProductInput4x8BitPacked], "a dot product of packed vectors");
    }
    if is_unsigned {
        i.takes(0, UINTS)?;
    }
    if !matches!(i.op, Op::SDot | Op::SDotAccSat) {
        i.takes(1, UINTS)?;
    }
    ensure!(i.ty.width >= factor.width, "the result, {}, is narrower than the components of {factor}", i.ty);
    let is_4x8 = factor.is(INT.vec(4).bits(8));
    let enough: &[C] =
        if is_4x8 { &[C::DotProductInput4x8Bit, C::DotProductInputAll] } else { &[C::DotProductInputAll] };
    i.needs(enough, format_args!("a dot product of {factor}"))
}

pub fn mixed_dot_product(i: &Inst<'_>) -> Check {
    let (result, factor) = match i.op {
        Op::FDot2MixAcc32VALVE => (F32, FLOAT.bits(16).vec(2)),
        Op::FDot2MixAcc16VALVE => (FLOAT.bits(16), FLOAT.bits(16).vec(2)),
        _ => (F32, FLOAT.bits(8).vec(4)),
    };
    i.signature(result, &[factor, factor, RESULT])?;
    if i.op == Op::FDot4MixAcc32VALVE {
        let is_float8 = |at| i.type_of(at).holds.any(Holds::FLOAT8);
        ensure!(
            is_float8(0) && is_float8(1),
            "the factors must have the encoding Float8E4M3EXT or Float8E5M2EXT"
        );
        return Ok(());
    }
    i.takes(1, ANY.same_component().as_operand(0))?;
    if i.op == Op::FDot2MixAcc16VALVE {
        i.takes(0, ANY.same_component())?;
    }
    let capability = match i.type_of(0).encoding {
        Some(FPEncoding::BFloat16KHR) => C::DotProductBFloat16AccVALVE,
        _ if i.op == Op::FDot2MixAcc16VALVE => C::DotProductFloat16AccFloat16VALVE,
        _ => C::DotProductFloat16AccFloat32VALVE,
    };
    i.needs(&[capability], format_args!("this dot product of {}", i.type_of(0)))
}
