//! Constants and specialization constants.

use spiracle_ir::{AttrData, TypeData};

use super::prelude::*;
use crate::constants;

rows! {
    CONSTANT => Constant;
    UNDEFINED => Undef;
    REPLICATED => EXT.ConstantCompositeReplicate = ConstantCompositeReplicateEXT;
    SPEC_SCALAR => SpecConstant;
    SPEC_COMPOSITE => SpecConstantComposite;
    SPEC_REPLICATED => EXT.SpecConstantCompositeReplicate = SpecConstantCompositeReplicateEXT;
    REFERENCE_OF => mlir.referenceof @ ReferenceOf;
    SPEC_OPERATION => SpecConstantOperation = SpecConstantOp;
    YIELD => mlir.yield @ Yield;
}

const CONSTANT: Form = Form {
    results: &[one("constant", &ANY)],
    attributes: &[attr(key::VALUE, &ANY_ATTR)],
    traits: Traits::PURE.and(Traits::CONSTANT).and(Traits::SELF_CONTAINED),
    syntax: Syntax::Custom(parse_constant, print_constant),
    verify: Some(|&Verifier { ir, .. }, op| {
        constants::check(ir, value(ir, op), ir.result_type(op)).map_err(|message| ir.op_error(op, message))
    }),
    name_result: Some(name_constant),
    ..Form::EMPTY
};

const UNDEFINED: Form =
    Form { results: &[one("result", &ANY)], syntax: Syntax::Template("$attrs : type(result)"), ..PURE };

const REPLICATED: Form = Form {
    results: &[one("result", &COMPOSITE)],
    attributes: &[attr(key::VALUE, &ANY_ATTR)],
    syntax: Syntax::Template("[$value] : type(result)$attrs"),
    verify: Some(verify_replicated),
    ..PLAIN
};

const SPEC_SCALAR: Form = Form {
    attributes: &[attr(key::SYMBOL_NAME, &STRING), attr(key::DEFAULT_VALUE, &TYPED_ATTR)],
    traits: Traits::IN_MODULE.and(Traits::SYMBOL),
    syntax: Syntax::Custom(parse_spec_scalar, print_spec_scalar),
    verify: Some(verify_spec_scalar),
    ..Form::EMPTY
};

const SPEC_COMPOSITE: Form = Form {
    attributes: &[
        attr(key::SYMBOL_NAME, &STRING),
        attr(key::TYPE, &TYPE_ATTR),
        attr(key::CONSTITUENTS, &SYMBOLS),
    ],
    syntax: Syntax::Custom(parse_spec_composite, print_spec_composite),
    verify: Some(verify_spec_composite),
    ..SPEC_SCALAR
};

const SPEC_REPLICATED: Form = Form {
    attributes: &[
        attr(key::SYMBOL_NAME, &STRING),
        attr(key::TYPE, &TYPE_ATTR),
        attr(key::CONSTITUENT, &SYMBOL),
    ],
    verify: Some(verify_spec_replicated),
    ..SPEC_COMPOSITE
};

const REFERENCE_OF: Form = Form {
    results: &[one("reference", &ANYTHING)],
    attributes: &[attr(key::SPEC_CONSTANT, &SYMBOL)],
    syntax: Syntax::Template("$spec_const$attrs : type(reference)"),
    verify: Some(|&Verifier { ir, symbols, .. }, op| {
        let Some(source) =
            symbols.referenced(ir, op, key::SPEC_CONSTANT).filter(|&source| is_constant_symbol(ir, source))
        else {
            return Err(ir.op_error(op, "expected spirv.SpecConstant or spirv.SpecConstantComposite symbol"));
        };
        require!(
            ir,
            op,
            ir.symbol_type(source) == Some(ir.result_type(op)),
            "result type mismatch with the referenced specialization constant's type"
        );
        Ok(())
    }),
    ..PURE
};

const SPEC_OPERATION: Form = Form {
    results: &[one("result", &ANYTHING)],
    regions: 1,
    traits: Traits::PURE.and(Traits::IN_FUNCTION),
    syntax: Syntax::Custom(parse_spec_operation, |printer, op| {
        if let Some(inner) = printer.ir.children(op).next() {
            printer.other_attributes(op, &[]).text(" wraps ").generic_operation(inner);
        }
    }),
    verify_regions: Some(verify_spec_operation),
    ..Form::EMPTY
};

const YIELD: Form = Form {
    operands: &[one("operand", &ANYTHING)],
    traits: Traits::PURE.and(Traits::TERMINATOR),
    syntax: Syntax::Template("$attrs $operand : type(operand)"),
    verify: Some(|&Verifier { ir, .. }, op| {
        let is_inside =
            ir.parent_op(op).is_some_and(|parent| ir.code(parent) == Opcode::SpecConstantOp.into());
        require!(ir, op, is_inside, "expects parent op 'spirv.SpecConstantOperation'");
        Ok(())
    }),
    ..Form::EMPTY
};

/// Whether `spirv.SpecConstantOperation` may wrap this instruction.
pub fn is_usable_in_spec_constant(opcode: Opcode) -> bool {
    let is_in = |first: Opcode, last: Opcode| (first..=last).contains(&opcode);
    is_in(Opcode::UConvert, Opcode::FConvert)
        || is_in(Opcode::LogicalEqual, Opcode::SLessThanEqual)
        || is_in(Opcode::ShiftRightLogical, Opcode::Not)
        || is_in(Opcode::UMod, Opcode::SMod)
        || [Opcode::SNegate, Opcode::IAdd, Opcode::ISub, Opcode::IMul, Opcode::UDiv, Opcode::SDiv]
            .contains(&opcode)
        || [Opcode::CompositeExtract, Opcode::CompositeInsert].contains(&opcode)
}

pub(super) fn is_constant_symbol(ir: &Ir, op: Op) -> bool {
    matches!(
        ir.code(op),
        Code::Core(
            Opcode::SpecConstant | Opcode::SpecConstantComposite | Opcode::SpecConstantCompositeReplicateEXT
        ) | Code::Pseudo(Pseudo::GenericGlobal)
    )
}

fn value(ir: &Ir, op: Op) -> Attr {
    ir.attr(op, key::VALUE).unwrap_or(Attr::UNIT)
}

fn parse_constant(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let value = parser.attribute()?;
    state.set_attr(parser.ir, key::VALUE, value);
    let own = parser
        .ir
        .attr_type(value)
        .filter(|&ty| parser.peek() != b':' && !matches!(parser.ir.type_data(ty), TypeData::Tensor { .. }));
    state.result_types.push(own.map_or_else(|| parser.colon_type(), Ok)?);
    parser.optional_attributes(state)
}

fn print_constant(printer: &mut Printer<'_>, op: Op) {
    let ir = printer.ir;
    let value = value(ir, op);
    let ty = ir.result_type(op);
    printer.text(" ").attribute(value);
    if ir.attr_type(value) != Some(ty) {
        printer.text(" : ").ty(ty);
    }
    printer.other_attributes(op, &[key::VALUE]);
}

/// `true`, `cst42_i32`, `cst_f32`, `cst_vec_3xi32` or `cst`.
fn name_constant(ir: &Ir, op: Op, name: &mut String) {
    let value = value(ir, op);
    let ty = ir.result_type(op);
    if ty == Type::I1 {
        return name.push_str(if value == Attr::TRUE { "true" } else { "false" });
    }
    name.push_str("cst");
    let mut digits = itoa::Buffer::new();
    match (ir.attr_data(value), ir.as_int(ty)) {
        (&AttrData::Int { bits, .. }, Some((_, spiracle_ir::Signedness::Unsigned))) => {
            name.push_str(digits.format(bits))
        }
        _ => name.push_str(ir.int_value(value).map_or("", |number| digits.format(number))),
    }
    let (length, scalar) = ir.components(ty);
    match (ir.type_data(scalar), length) {
        (TypeData::Int { .. } | TypeData::Float(_), 1) => name.push('_'),
        (TypeData::Int { .. } | TypeData::Float(_), _) => name.extend(["_vec_", digits.format(length), "x"]),
        _ => return,
    }
    match *ir.type_data(scalar) {
        TypeData::Int { width, signedness } => name.extend([signedness.prefix(), digits.format(width)]),
        TypeData::Float(kind) => name.push_str(kind.name()),
        _ => {}
    }
}

fn verify_replicated(&Verifier { ir, .. }: &Verifier<'_>, op: Op) -> Checked {
    let value = value(ir, op);
    let ty = ir.result_type(op);
    if constants::replicated_part(ir, value, ty).is_some() {
        return Ok(());
    }
    let parts: Vec<_> = constants::nested_parts(ir, ty).map(|part| format!("'{}'", ir.show(part))).collect();
    let found = ir.attr_type(value).map_or_else(|| ir.show_attr(value), |ty| ir.show(ty));
    Err(ir
        .error(op, format_args!("expected value attribute type {}, but got: '{found}'", parts.join(" or "))))
}

fn parse_spec_scalar(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    parser.symbol_name(state)?;
    if parser.eat_word(key::SPEC_ID) {
        parser.expect(b'(')?;
        let id = parser.attribute()?;
        state.set_attr(parser.ir, key::SPEC_ID, id);
        parser.expect(b')')?;
    }
    parser.expect(b'=')?;
    let default = parser.attribute()?;
    state.set_attr(parser.ir, key::DEFAULT_VALUE, default);
    parser.optional_attributes(state)
}

fn print_spec_scalar(printer: &mut Printer<'_>, op: Op) {
    let ir = printer.ir;
    printer.symbol_name(op);
    if let Some(id) = ir.attr(op, key::SPEC_ID) {
        printer.text(" spec_id(").untyped_attribute(id).text(")");
    }
    printer.text(" = ").attribute(ir.attr(op, key::DEFAULT_VALUE).unwrap_or(Attr::UNIT));
    printer.other_attributes(op, &[key::SYMBOL_NAME, key::SPEC_ID, key::DEFAULT_VALUE]);
}

fn verify_spec_scalar(&Verifier { ir, .. }: &Verifier<'_>, op: Op) -> Checked {
    require!(
        ir,
        op,
        ir.attr(op, key::SPEC_ID).and_then(|id| ir.int_value(id)).is_none_or(|id| id >= 0),
        "SpecId cannot be negative"
    );
    let ty = ir.symbol_type(op).unwrap_or(Type::NONE);
    require!(
        ir,
        op,
        ir.bit_width(ty).is_some(),
        "default value can only be a bool, integer, or float scalar"
    );
    require!(ir, op, ir.is_scalar(ty), "default value bitwidth disallowed");
    Ok(())
}

/// `@name (@constituents) : type`.
fn parse_spec_composite(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    parser.symbol_name(state)?;
    let constituents =
        parser.list(b"()", |parser| parser.symbol().map(|name| parser.ir.symbol_attr(name)))?;
    let is_replicated = parser
        .ir
        .kind_def(state.kind)
        .is_some_and(|def| Code::from_bits(def.code) != Opcode::SpecConstantComposite.into());
    let (name, value) = match constituents[..] {
        [only] if is_replicated => (key::CONSTITUENT, only),
        _ => (key::CONSTITUENTS, parser.ir.array_attr(&constituents)),
    };
    state.set_attr(parser.ir, name, value);
    let ty = parser.colon_type().map(|ty| parser.ir.type_attr(ty))?;
    state.set_attr(parser.ir, key::TYPE, ty);
    parser.optional_attributes(state)
}

fn print_spec_composite(printer: &mut Printer<'_>, op: Op) {
    let ir = printer.ir;
    let constituents =
        ir.array_of(op, key::CONSTITUENTS).iter().copied().chain(ir.attr(op, key::CONSTITUENT));
    printer
        .symbol_name(op)
        .text(" (")
        .list(constituents, Printer::attribute)
        .text(") : ")
        .ty(ir.symbol_type(op).unwrap_or(Type::NONE));
    printer.other_attributes(op, &[key::SYMBOL_NAME, key::TYPE, key::CONSTITUENTS, key::CONSTITUENT]);
}

fn composite_type(ir: &Ir, op: Op) -> Checked<Type> {
    let ty = ir.symbol_type(op).unwrap_or(Type::NONE);
    if ir.is_composite(ty) {
        Ok(ty)
    } else {
        Err(ir
            .error(op, format_args!("result type must be a composite type, but provided '{}'", ir.show(ty))))
    }
}

fn verify_spec_composite(&Verifier { ir, symbols, .. }: &Verifier<'_>, op: Op) -> Checked {
    let ty = composite_type(ir, op)?;
    let constituents = ir.array_of(op, key::CONSTITUENTS);
    let count = ir
        .part_count(ty)
        .ok_or_else(|| ir.error(op, format_args!("unsupported composite type  '{}'", ir.show(ty))))?;
    require!(
        ir,
        op,
        constituents.len() == count as usize,
        "has incorrect number of operands: expected {count}, but provided {}",
        constituents.len()
    );
    for (index, &constituent) in (0..).zip(constituents) {
        let source = ir
            .as_name(constituent)
            .and_then(|name| symbols.get(name))
            .filter(|&source| is_constant_symbol(ir, source));
        let Some(found) = source.and_then(|source| ir.symbol_type(source)) else {
            return Err(ir.op_error(
                op,
                format_args!("constituent {} is not a specialization constant", ir.show_attr(constituent)),
            ));
        };
        let part = ir.part_type(ty, index).unwrap_or(Type::NONE);
        require!(
            ir,
            op,
            found == part,
            "has incorrect types of operands: expected '{}', but provided '{}'",
            ir.show(part),
            ir.show(found)
        );
    }
    Ok(())
}

fn verify_spec_replicated(&Verifier { ir, symbols, .. }: &Verifier<'_>, op: Op) -> Checked {
    let part = ir.part_type(composite_type(ir, op)?, 0).unwrap_or(Type::NONE);
    let source =
        symbols.referenced(ir, op, key::CONSTITUENT).filter(|&source| is_constant_symbol(ir, source));
    let found = source.and_then(|source| ir.symbol_type(source));
    let found =
        found.ok_or_else(|| ir.error(op, "splat spec constant reference defining constituent not found"))?;
    require!(
        ir,
        op,
        found == part,
        "constituent has incorrect type: expected '{}', but provided '{}'",
        ir.show(part),
        ir.show(found)
    );
    Ok(())
}

/// `wraps "op"(...) : type`. The region holds that op and a yield of its result.
fn parse_spec_operation(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    parser.optional_attributes(state)?;
    parser.expect_word("wraps")?;
    let start = parser.offset();
    let inner = parser.generic_operation()?;
    let result = parser
        .ir
        .results(inner)
        .next()
        .ok_or_else(|| parser.op_error(start, "expected an op with a result"))?;
    let (region, block) = parser.ir.new_body();
    let mut yielding = crate::new_op(parser.ir, Pseudo::Yield, state.location);
    yielding.operands.push(result);
    let yielding = parser.ir.create(&yielding);
    [inner, yielding].into_iter().for_each(|op| parser.ir.append(block, op));
    state.regions.push(region);
    state.result_types.push(parser.ir.type_of(result));
    parser.optional_attributes(state)
}

fn verify_spec_operation(&Verifier { ir, .. }: &Verifier<'_>, op: Op) -> Checked {
    let [inner, yielding] = ir.children(op).collect::<Vec<_>>()[..] else {
        return Err(ir.op_error(op, "expected exactly 2 nested ops"));
    };
    require!(
        ir,
        op,
        matches!(ir.code(inner), Code::Core(opcode) if is_usable_in_spec_constant(opcode)),
        "invalid enclosed op"
    );
    let is_yielded = ir.code(yielding) == Pseudo::Yield.into()
        && ir.operands(yielding) == [ir.result(inner)]
        && ir.result_type(inner) == ir.result_type(op);
    require!(ir, op, is_yielded, "must yield the result of the enclosed op");
    for &operand in ir.operands(inner) {
        let source = ir.defining_op(operand).map(|source| ir.code(source));
        let is_constant = matches!(
            source,
            Some(
                Code::Core(Opcode::Constant | Opcode::ConstantCompositeReplicateEXT | Opcode::SpecConstantOp)
                    | Code::Pseudo(Pseudo::ReferenceOf)
            )
        );
        require!(ir, op, is_constant, "invalid operand, must be defined by a constant operation");
    }
    Ok(())
}
