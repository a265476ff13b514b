//! Matrix arithmetic.

use super::prelude::*;
use crate::types::Matrix;

rows! {
    TRANSPOSE => Transpose;
    TIMES_SCALAR => MatrixTimesScalar;
    Form { operands: &[one("matrix", &FLOAT_MATRIX), one("vector", &FLOAT_VECTOR)], verify: Some(verify_matrix_vector), ..WITH_VECTOR } => MatrixTimesVector;
    Form { operands: &[one("vector", &FLOAT_VECTOR), one("matrix", &FLOAT_MATRIX)], verify: Some(verify_vector_matrix), ..WITH_VECTOR } => VectorTimesMatrix;
    Form { operands: &[one("left", &MATRIX), one("right", &MATRIX)], verify: Some(verify_product), ..TRANSPOSE } => MatrixTimesMatrix;
}

const TRANSPOSE: Form = Form {
    operands: &[one("matrix", &MATRIX)],
    results: &[one("result", &MATRIX)],
    syntax: Syntax::Template("$operands$attrs : type(operands) -> type(result)"),
    verify: Some(verify_transpose),
    ..PLAIN
};

const WITH_VECTOR: Form = Form {
    results: &[one("result", &FLOAT_VECTOR)],
    relations: &[Relation::SameElement(&["vector", "result"])],
    ..TRANSPOSE
};

pub(super) const OUTER_PRODUCT: Form = Form {
    operands: &[one("vector1", &FLOAT_VECTOR), one("vector2", &FLOAT_VECTOR)],
    results: &[one("result", &FLOAT_MATRIX)],
    verify: Some(verify_outer_product),
    ..TRANSPOSE
};

const TIMES_SCALAR: Form = Form {
    operands: &[one("matrix", &EITHER_MATRIX), one("scalar", &FLOAT)],
    results: &[one("result", &EITHER_MATRIX)],
    relations: &[Relation::Same(&["matrix", "result"])],
    syntax: Syntax::Template("$operands$attrs : type(matrix), type(scalar)"),
    verify: Some(|&Verifier { ir, .. }, op| {
        let matrix = ir.operand_type(op, 0);
        let element = ir.as_matrix(matrix).map_or(ir.element_or_self(matrix), |matrix| matrix.scalar);
        first_complaint(
            ir,
            op,
            [(
                element == ir.operand_type(op, 1),
                "input matrix components' type and scaling value must have the same type",
            )],
        )
    }),
    ..PLAIN
};

/// The first and last operands and the result, where a vector is one column.
fn extents(ir: &Ir, op: Op) -> [Matrix; 3] {
    [ir.operand_type(op, 0), ir.operand_type(op, ir.operands(op).len() - 1), ir.result_type(op)].map(|ty| {
        let (rows, scalar) = ir.components(ty);
        ir.as_matrix(ty).unwrap_or(Matrix { rows, columns: 1, scalar })
    })
}

fn first_complaint<const N: usize>(ir: &Ir, op: Op, rules: [(bool, &str); N]) -> Checked {
    rules.into_iter().find(|rule| !rule.0).map_or(Ok(()), |(_, complaint)| Err(ir.error(op, complaint)))
}

fn verify_transpose(&Verifier { ir, .. }: &Verifier<'_>, op: Op) -> Checked {
    let [input, _, output] = extents(ir, op);
    let rules = [
        (
            input.rows == output.columns,
            "input matrix rows count must be equal to output matrix columns count",
        ),
        (
            input.columns == output.rows,
            "input matrix columns count must be equal to output matrix rows count",
        ),
        (input.scalar == output.scalar, "input and output matrices must have the same component type"),
    ];
    first_complaint(ir, op, rules)
}

fn verify_product(&Verifier { ir, .. }: &Verifier<'_>, op: Op) -> Checked {
    let [left, right, result] = extents(ir, op);
    let rules = [
        (
            left.columns == right.rows,
            "left matrix columns' count must be equal to the right matrix rows' count",
        ),
        (right.columns == result.columns, "right and result matrices must have equal columns' count"),
        (right.scalar == result.scalar, "right and result matrices' component type must be the same"),
        (left.scalar == result.scalar, "left and result matrices' component type must be the same"),
        (left.rows == result.rows, "left and result matrices must have equal rows' count"),
    ];
    first_complaint(ir, op, rules)
}

fn verify_outer_product(&Verifier { ir, .. }: &Verifier<'_>, op: Op) -> Checked {
    let [column, row, result] = extents(ir, op);
    let rules = [
        (column.rows == result.rows, "the first vector must have a component for each row of the result"),
        (row.rows == result.columns, "the second vector must have a component for each column of the result"),
        (
            [column.scalar, row.scalar] == [result.scalar; 2],
            "the vectors and the result must have the same component type",
        ),
    ];
    first_complaint(ir, op, rules)
}

fn verify_matrix_vector(&Verifier { ir, .. }: &Verifier<'_>, op: Op) -> Checked {
    let [matrix, vector, result] = extents(ir, op);
    require!(
        ir,
        op,
        matrix.columns == vector.rows,
        "matrix columns ({}) must match vector operand size ({})",
        matrix.columns,
        vector.rows
    );
    require!(
        ir,
        op,
        matrix.rows == result.rows,
        "result size ({}) must match the matrix rows ({})",
        result.rows,
        matrix.rows
    );
    require!(ir, op, matrix.scalar == result.scalar, "matrix and result element types must match");
    Ok(())
}

fn verify_vector_matrix(&Verifier { ir, .. }: &Verifier<'_>, op: Op) -> Checked {
    let [vector, matrix, result] = extents(ir, op);
    require!(
        ir,
        op,
        matrix.rows == vector.rows,
        "number of components in vector must equal the number of components in each column in matrix"
    );
    require!(
        ir,
        op,
        matrix.columns == result.rows,
        "number of columns in matrix must equal the number of components in result"
    );
    require!(
        ir,
        op,
        matrix.scalar == result.scalar,
        "matrix must be a matrix with the same component type as the component type in result"
    );
    Ok(())
}
