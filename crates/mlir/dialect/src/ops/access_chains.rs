//! Pointers into composites. MLIR 19 wrote these without the result type; both forms are read.

use spiracle_ir::Value;

use super::prelude::*;

rows! {
    CHAIN => AccessChain;
    Form { operands: &[one("base", &POINTER), one("element", &INT), variadic("indices", &INT)], ..CHAIN } => PtrAccessChain, InBoundsPtrAccessChain;
}

pub(super) const CHAIN: Form = Form {
    operands: &[one("base", &POINTER), variadic("indices", &INT)],
    results: &[one("result", &POINTER)],
    syntax: Syntax::Custom(parse, print),
    verify: Some(verify),
    ..PURE
};

/// How many operands come before the indices: the base, and for some ops an offset from it.
fn leading_operands(ir: &Ir, kind: spiracle_ir::OpKind) -> usize {
    ir.kind_def(kind).map_or(1, |def| def.form.operands.len() - 1)
}

fn parse(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let start = parser.offset();
    let base = parser.operand()?;
    let leading = leading_operands(parser.ir, state.kind);
    parser.expect(b'[')?;
    let mut indices = parser.operands()?;
    if leading == 2 && indices.len() == 1 {
        indices.extend(parser.operands()?);
    }
    parser.expect(b']')?;
    parser.optional_attributes(state)?;
    let base_type = parser.colon_type()?;
    state.operands.push(parser.resolve(base, base_type)?);
    if !indices.is_empty() || parser.peek() == b',' {
        parser.expect(b',')?;
    }
    let types =
        if indices.is_empty() && !parser.is_at_type() { Default::default() } else { parser.types()? };
    if parser.eat_arrow() {
        state.result_types.push(parser.ty()?);
        return parser.resolve_all(state, &indices, &types, start);
    }

    // The result type now follows from the constants that index structs.
    parser.depend_on_definitions();
    let refuse = |parser: &Parser<'_>, message: &str| {
        parser.error_at(start, format!("'{}' op {message}", parser.ir.kind_name(state.kind)))
    };
    if indices.is_empty() {
        return Err(refuse(parser, "expected at least one index"));
    } else if indices.len() != types.len() {
        return Err(refuse(parser, "indices types' count must be equal to indices info count"));
    }
    parser.resolve_all(state, &indices, &types, start)?;
    let (pointee, storage) = target(parser.ir, base_type, &state.operands[leading..])
        .map_err(|message| parser.error_at(start, message))?;
    state.result_types.push(parser.ir.pointer_type(pointee, storage));
    Ok(())
}

fn print(printer: &mut Printer<'_>, op: Op) {
    let ir = printer.ir;
    let (leading, indices) = ir.operands(op).split_at(leading_operands(ir, ir.kind(op)));
    printer.text(" ").value(leading[0]).text("[");
    if let [_, element] = *leading {
        printer.value(element).text(if indices.is_empty() { "" } else { " " });
    }
    printer.values(indices).text("]").other_attributes(op, &[]).text(" : ").types_of(ir.operands(op));
    // MLIR needs the comma after the base's type even when nothing follows it.
    printer.text(if ir.operands(op).len() == 1 { ", -> " } else { " -> " }).ty(ir.result_type(op));
}

/// What the chain points to, and in which storage class.
fn target(ir: &Ir, base: Type, indices: &[Value]) -> Result<(Type, spiracle_grammar::StorageClass), String> {
    let refuse = |message: String| format!("'spirv.AccessChain' op {message}");
    let pointer = ir.as_pointer(base);
    let (mut ty, storage) = pointer.ok_or_else(|| {
        refuse(format!("expected a pointer to composite type, but provided '{}'", ir.show(base)))
    })?;
    let mut position = 0;
    for &index in indices {
        if !ir.is_composite(ty) {
            return Err(refuse(format!(
                "cannot extract from non-composite type '{}' with index {position}",
                ir.show(ty)
            )));
        }
        position = 0;
        if ir.as_struct(ty).is_some() {
            position = ir.constant(index).and_then(|constant| ir.int_value(constant)).ok_or_else(|| {
                let provided = ir
                    .defining_op(index)
                    .map(|op| format!(", but provided {}", ir.op_name(op)))
                    .unwrap_or_default();
                refuse(format!(
                    "index must be an integer spirv.Constant to access element of spirv.struct{provided}"
                ))
            })?;
        }
        let part = position.try_into().ok().and_then(|position| ir.part_type(ty, position));
        ty = part.ok_or_else(|| refuse(format!("index {position} out of bounds for '{}'", ir.show(ty))))?;
    }
    Ok((ty, storage))
}

fn verify(&Verifier { ir, .. }: &Verifier<'_>, op: Op) -> Checked {
    let indices = &ir.operands(op)[leading_operands(ir, ir.kind(op))..];
    let (pointee, storage) =
        target(ir, ir.operand_type(op, 0), indices).map_err(|message| ir.error(op, message))?;
    require!(
        ir,
        op,
        ir.as_pointer(ir.result_type(op)) == Some((pointee, storage)),
        "invalid result type: expected '!spirv.ptr<{}, {}>', but provided '{}'",
        ir.show(pointee),
        enums::spell(enums::STORAGE_CLASS, storage),
        ir.show(ir.result_type(op))
    );
    Ok(())
}
