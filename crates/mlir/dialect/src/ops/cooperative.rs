//! Cooperative matrices.

use spiracle_grammar::{CooperativeMatrixUse as Usage, MemoryAccess};
use spiracle_ir::AttrRule;
use spiracle_rules::memory_access::Direction;

use super::memory::check_direction;
use super::prelude::*;

rows! {
    LENGTH => KHR.CooperativeMatrixLength = CooperativeMatrixLengthKHR;
    LOAD => KHR.CooperativeMatrixLoad = CooperativeMatrixLoadKHR;
    STORE => KHR.CooperativeMatrixStore = CooperativeMatrixStoreKHR;
    MULTIPLY_ADD => KHR.CooperativeMatrixMulAdd = CooperativeMatrixMulAddKHR;
}

static MATRIX_TYPE: AttrRule =
    AttrRule::new("type attribute of any SPIR-V cooperative matrix type", |ir, attr| {
        ir.as_type(attr).is_some_and(|ty| (COOPERATIVE_MATRIX.accepts)(ir, ty))
    });

const LENGTH: Form = Form {
    results: &[one("result", &INT32)],
    attributes: &[attr("cooperative_matrix_type", &MATRIX_TYPE)],
    syntax: Syntax::Template("$attrs : $cooperative_matrix_type"),
    verify: Some(|&Verifier { ir, .. }, op| {
        require!(
            ir,
            op,
            ir.result_type(op) == Type::I32,
            "inferred type(s) 'i32' are incompatible with return type(s) of operation"
        );
        Ok(())
    }),
    ..PURE
};

const LOAD: Form = Form {
    operands: &[one("pointer", &POINTER), one("stride", &INT)],
    results: &[one("result", &COOPERATIVE_MATRIX)],
    attributes: &[
        attr("matrix_layout", &MATRIX_LAYOUT),
        optional_attr(key::MATRIX_ACCESS.mask, &MEMORY_ACCESS),
        optional_attr(key::MATRIX_ACCESS.alignment, &ALIGNMENT),
        optional_attr(key::MATRIX_ACCESS.scopes[0], &SCOPE),
        optional_attr(key::MATRIX_ACCESS.scopes[1], &SCOPE),
    ],
    syntax: Syntax::Template(
        "$pointer, $stride, $matrix_layout{, $memory_operand}{, $alignment}$attrs : type(operands) -> type(result)",
    ),
    verify: Some(|verifier, op| check_access(verifier.ir, op, Direction::Read)),
    ..Form::EMPTY
};

const STORE: Form = Form {
    operands: &[one("pointer", &POINTER), one("object", &COOPERATIVE_MATRIX), one("stride", &INT)],
    results: &[],
    syntax: Syntax::Template(
        "$pointer, $object, $stride, $matrix_layout{, $memory_operand}{, $alignment}$attrs : type(operands)",
    ),
    verify: Some(|verifier, op| check_access(verifier.ir, op, Direction::Write)),
    ..LOAD
};

const SIGNEDNESS: &str = "matrix_operands";

const MULTIPLY_ADD: Form = Form {
    operands: &[one("a", &COOPERATIVE_MATRIX), one("b", &COOPERATIVE_MATRIX), one("c", &COOPERATIVE_MATRIX)],
    results: &[one("result", &COOPERATIVE_MATRIX)],
    attributes: &[optional_attr(SIGNEDNESS, &MATRIX_OPERANDS)],
    relations: &[Relation::Same(&["c", "result"])],
    syntax: Syntax::Template("$a, $b, $c{, $matrix_operands}$attrs : type(a), type(b) -> type(c)"),
    verify: Some(verify_multiply_add),
    ..PURE
};

fn check_access(ir: &Ir, op: Op, direction: Direction) -> Checked {
    let pointee = ir.pointee(ir.operand_type(op, 0)).unwrap_or(Type::NONE);
    require!(
        ir,
        op,
        (SCALARS.accepts)(ir, pointee),
        "Pointer must point to a scalar or vector type but provided '{}'",
        ir.show(pointee)
    );
    let mask: MemoryAccess = ir.enum_of(op, key::MATRIX_ACCESS.mask).unwrap_or_default();
    // MLIR takes these without `NonPrivatePointer`, which is left to the validator.
    check_direction(ir, op, direction, mask | MemoryAccess::NonPrivatePointer)?;
    match (mask.contains(MemoryAccess::Aligned), ir.attr(op, key::MATRIX_ACCESS.alignment)) {
        (true, None) => Err(ir.op_error(op, "missing value for the 'Aligned' memory operand")),
        (false, Some(_)) => {
            Err(ir.op_error(op, "found alignment attribute for non-'Aligned' memory operand"))
        }
        _ => Ok(()),
    }
}

fn verify_multiply_add(&Verifier { ir, .. }: &Verifier<'_>, op: Op) -> Checked {
    let operand = |index: usize, wanted: Usage| match ir.spirv_type(ir.operand_type(op, index)) {
        Some(&SpirvType::CooperativeMatrix { shape, scope, usage, .. }) if usage == wanted => {
            Ok((shape, scope))
        }
        _ => {
            let usage = enums::spell(enums::MATRIX_USE, wanted);
            Err(ir.op_error(op, format_args!("operand #{index} must be of use '{usage}'")))
        }
    };
    let (a, a_scope) = operand(0, Usage::MatrixAKHR)?;
    let (b, b_scope) = operand(1, Usage::MatrixBKHR)?;
    let (c, c_scope) = operand(2, Usage::MatrixAccumulatorKHR)?;
    require!(ir, op, a_scope == b_scope && b_scope == c_scope, "matrix scope mismatch");
    for (dimension, agrees) in [('M', a[0] == c[0]), ('N', b[1] == c[1]), ('K', a[1] == b[0])] {
        require!(ir, op, agrees, "matrix size mismatch on dimension '{dimension}'");
    }
    let are_integers = (0..3).all(|index| is_int(ir, ir.element_or_self(ir.operand_type(op, index))));
    require!(
        ir,
        op,
        are_integers || ir.attr(op, SIGNEDNESS).is_none(),
        "Matrix Operands require all matrix element types to be Integer Types"
    );
    Ok(())
}
