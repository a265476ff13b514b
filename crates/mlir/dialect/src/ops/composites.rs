//! Building composites, and taking and replacing their parts.

use super::prelude::*;

rows! {
    EXTRACT => CompositeExtract;
    CONSTRUCT => CompositeConstruct;
    INSERT => CompositeInsert;
    SHUFFLE => VectorShuffle;
    EXTRACT_DYNAMIC => VectorExtractDynamic;
    INSERT_DYNAMIC => VectorInsertDynamic;
}

const CONSTRUCT: Form = Form {
    operands: &[variadic("constituents", &ANY)],
    results: &[one("result", &COMPOSITE)],
    syntax: Syntax::Template("$constituents$attrs : (type(constituents)) -> type(result)"),
    verify: Some(verify_construct),
    ..PLAIN
};

const EXTRACT: Form = Form {
    operands: &[one("composite", &COMPOSITE)],
    results: &[one("component", &ANY)],
    attributes: &[attr(key::INDICES, &I32_ARRAY)],
    syntax: Syntax::Custom(parse_extract, |printer, op| {
        let ir = printer.ir;
        let composite = ir.operands(op)[0];
        let indices = ir.attr(op, key::INDICES).unwrap_or(Attr::UNIT);
        printer
            .text(" ")
            .value(composite)
            .attribute(indices)
            .other_attributes(op, &[key::INDICES])
            .text(" : ")
            .type_of(composite);
    }),
    verify: Some(|&Verifier { ir, .. }, op| {
        let part = indexed_part(ir, op, 0)?;
        let result = ir.result_type(op);
        require!(
            ir,
            op,
            part == result,
            "invalid result type: expected '{}' but provided '{}'",
            ir.show(part),
            ir.show(result)
        );
        Ok(())
    }),
    ..PLAIN
};

const INSERT: Form = Form {
    operands: &[one("object", &ANY), one("composite", &COMPOSITE)],
    results: &[one("result", &COMPOSITE)],
    syntax: Syntax::Custom(parse_insert, |printer, op| {
        let ir = printer.ir;
        printer.text(" ").values(ir.operands(op)).attribute(ir.attr(op, key::INDICES).unwrap_or(Attr::UNIT));
        printer
            .other_attributes(op, &[key::INDICES])
            .text(" : ")
            .ty(ir.operand_type(op, 0))
            .text(" into ")
            .ty(ir.result_type(op));
    }),
    verify: Some(verify_insert),
    ..EXTRACT
};

const SHUFFLE: Form = Form {
    operands: &[one("vector1", &VECTOR), one("vector2", &VECTOR)],
    results: &[one("result", &VECTOR)],
    attributes: &[attr(key::COMPONENTS, &I32_ARRAY)],
    relations: &[Relation::SameElement(&["vector1", "vector2", "result"])],
    syntax: Syntax::Template(
        "$attrs $components $vector1, $vector2 : type(vector1), type(vector2) -> type(result)",
    ),
    verify: Some(verify_shuffle),
    ..PLAIN
};

const fn element_of_vector(target: &'static str, message: &'static str) -> Relation {
    Relation::Part { target, source: "vector", part: |ir, ty| Some(ir.as_vector(ty)?.1), message }
}

const EXTRACT_DYNAMIC: Form = Form {
    operands: &[one("vector", &VECTOR), one("index", &INT)],
    results: &[one("result", &SCALAR)],
    relations: &[element_of_vector("result", "type of 'result' matches element type of 'vector'")],
    syntax: Syntax::Template("$vector[$index]$attrs : type(vector), type(index)"),
    ..PLAIN
};

const INSERT_DYNAMIC: Form = Form {
    operands: &[one("vector", &VECTOR), one("component", &SCALAR), one("index", &INT)],
    results: &[one("result", &VECTOR)],
    relations: &[
        element_of_vector("component", "type of 'component' matches element type of 'vector'"),
        Relation::Same(&["vector", "result"]),
    ],
    syntax: Syntax::Template("$component, $vector[$index]$attrs : type(vector), type(index)"),
    ..PLAIN
};

/// The type of the part of `ty` that a list of literal indices selects.
fn part_at(ir: &Ir, ty: Type, indices: Attr) -> Result<Type, String> {
    let indices = ir.as_array(indices).ok_or("expected a 32-bit integer array attribute for 'indices'")?;
    if indices.is_empty() {
        return Err("expected at least one index for spirv.CompositeExtract".to_owned());
    }
    indices.iter().try_fold(ty, |ty, &index| {
        let index = ir.int_value(index).ok_or_else(|| {
            format!("expected an 32-bit integer for index, but found '{}'", ir.show_attr(index))
        })?;
        if !ir.is_composite(ty) {
            return Err(format!(
                "cannot extract from non-composite type '{}' with index {index}",
                ir.show(ty)
            ));
        }
        let in_bounds =
            u32::try_from(index).ok().filter(|&index| ir.part_count(ty).is_none_or(|count| index < count));
        in_bounds
            .and_then(|index| ir.part_type(ty, index))
            .ok_or_else(|| format!("index {index} out of bounds for '{}'", ir.show(ty)))
    })
}

fn indexed_part(ir: &Ir, op: Op, composite: usize) -> Checked<Type> {
    part_at(ir, ir.operand_type(op, composite), ir.attr(op, key::INDICES).unwrap_or(Attr::UNIT))
        .map_err(|message| ir.op_error(op, message))
}

fn parse_indices(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed<Attr> {
    let indices = parser.attribute()?;
    state.set_attr(parser.ir, key::INDICES, indices);
    parser.optional_attributes(state)?;
    Ok(indices)
}

fn parse_extract(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let composite = parser.operand()?;
    let start = parser.offset();
    let indices = parse_indices(parser, state)?;
    let ty = parser.colon_type()?;
    state.operands.push(parser.resolve(composite, ty)?);
    state
        .result_types
        .push(part_at(parser.ir, ty, indices).map_err(|message| parser.op_error(start, message))?);
    Ok(())
}

fn parse_insert(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let start = parser.offset();
    let operands = parser.operands()?;
    parse_indices(parser, state)?;
    let object = parser.colon_type()?;
    parser.expect_word("into")?;
    let composite = parser.ty()?;
    state.result_types.push(composite);
    parser.resolve_all(state, &operands, &[object, composite], start)
}

fn verify_insert(&Verifier { ir, .. }: &Verifier<'_>, op: Op) -> Checked {
    let part = indexed_part(ir, op, 1)?;
    let object = ir.operand_type(op, 0);
    let composite = ir.operand_type(op, 1);
    let result = ir.result_type(op);
    require!(
        ir,
        op,
        part == object,
        "object operand type should be '{}', but found '{}'",
        ir.show(part),
        ir.show(object)
    );
    require!(
        ir,
        op,
        composite == result,
        "result type should be the same as the composite type, but found '{}' vs '{}'",
        ir.show(composite),
        ir.show(result)
    );
    Ok(())
}

fn verify_construct(&Verifier { ir, .. }: &Verifier<'_>, op: Op) -> Checked {
    let result = ir.result_type(op);
    let provided = ir.operands(op).len() as u32;
    let types = ir.operands(op).iter().map(|&operand| ir.type_of(operand));
    let is_cooperative = ir.as_vector(result).is_none() && (COOPERATIVE_MATRIX.accepts)(ir, result);
    let needed = if is_cooperative { Some(1) } else { ir.part_count(result) };
    if needed == Some(provided) {
        for (index, found) in (0..).zip(types) {
            let part = ir.part_type(result, index).unwrap_or(Type::NONE);
            require!(
                ir,
                op,
                found == part,
                "operand type mismatch: expected operand type '{}', but provided '{}'",
                ir.show(part),
                ir.show(found)
            );
        }
        return Ok(());
    }
    require!(
        ir,
        op,
        !is_cooperative,
        "has incorrect number of operands: expected 1, but provided {provided}"
    );
    // A vector may also be joined from shorter ones.
    let Some((length, element)) = ir.as_vector(result) else {
        return Err(ir.op_error(op, "expected to return a vector or cooperative matrix when the number of constituents is less than what the result needs"));
    };
    let mut total = 0u64;
    for (count, found) in types.map(|ty| ir.components(ty)) {
        require!(
            ir,
            op,
            found == element,
            "operand element type mismatch: expected to be '{}', but provided '{}'",
            ir.show(element),
            ir.show(found)
        );
        total += u64::from(count);
    }
    require!(
        ir,
        op,
        total == length.into(),
        "has incorrect number of operands: expected {length}, but provided {total}"
    );
    Ok(())
}

fn verify_shuffle(&Verifier { ir, .. }: &Verifier<'_>, op: Op) -> Checked {
    let [first, second, result] =
        [ir.operand_type(op, 0), ir.operand_type(op, 1), ir.result_type(op)].map(|ty| ir.components(ty).0);
    let selectors = ir.array_of(op, key::COMPONENTS);
    let count = selectors.len();
    let total = first + second;
    require!(
        ir,
        op,
        count == result as usize,
        "result type element count ({result}) mismatch with the number of component selectors ({count})"
    );
    for selector in
        selectors.iter().filter_map(|&selector| ir.int_value(selector)).map(|selector| selector as u32)
    {
        require!(
            ir,
            op,
            selector < total || selector == u32::MAX,
            "component selector {selector} out of range: expected to be in [0, {total}) or 0xffffffff"
        );
    }
    Ok(())
}
