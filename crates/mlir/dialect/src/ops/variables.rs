//! Variables, in a function and in a module.

use spiracle_grammar::{Decoration, StorageClass};

use super::prelude::*;
use crate::decorations;

rows! {
    LOCAL => Variable;
    GLOBAL => GlobalVariable @ GlobalVariable;
    ADDRESS_OF => mlir.addressof @ AddressOf;
}

const LOCAL: Form = Form {
    operands: &[optional("initializer", &ANYTHING)],
    results: &[one("pointer", &POINTER)],
    attributes: &[attr(key::STORAGE_CLASS, &STORAGE_CLASS)],
    syntax: Syntax::Custom(parse_local, print_local),
    verify: Some(verify_local),
    ..Form::EMPTY
};

const GLOBAL: Form = Form {
    attributes: &[
        attr(key::SYMBOL_NAME, &STRING),
        attr(key::TYPE, &TYPE_ATTR),
        optional_attr(key::INITIALIZER, &SYMBOL),
        optional_attr(key::LOCATION, &I32_ATTR),
        optional_attr(key::BINDING, &I32_ATTR),
        optional_attr(key::DESCRIPTOR_SET, &I32_ATTR),
        optional_attr(key::BUILT_IN, &STRING),
        optional_attr(key::LINKAGE, &LINKAGE),
    ],
    traits: Traits::IN_MODULE.and(Traits::SYMBOL),
    syntax: Syntax::Custom(parse_global, print_global),
    verify: Some(verify_global),
    ..Form::EMPTY
};

const ADDRESS_OF: Form = Form {
    results: &[one("pointer", &POINTER)],
    attributes: &[attr(key::VARIABLE, &SYMBOL)],
    traits: Traits::PURE.and(Traits::IN_FUNCTION),
    syntax: Syntax::Template("$variable$attrs : type(pointer)"),
    verify: Some(|&Verifier { ir, symbols, .. }, op| {
        let variable = symbols
            .referenced(ir, op, key::VARIABLE)
            .filter(|&found| ir.code(found) == Pseudo::GlobalVariable.into());
        let Some(variable) = variable else {
            return Err(ir.op_error(op, "expected spirv.GlobalVariable symbol"));
        };
        require!(
            ir,
            op,
            ir.symbol_type(variable) == Some(ir.result_type(op)),
            "result type mismatch with the referenced global variable's type"
        );
        Ok(())
    }),
    name_result: Some(|ir, op, name| {
        name.extend([
            ir.attr(op, key::VARIABLE).and_then(|attr| ir.as_name(attr)).map_or("", |name| ir.text(name)),
            "_addr",
        ])
    }),
    ..Form::EMPTY
};

/// `bind(set, binding) built_in("Name") {attributes} : type`. Returns the type and its storage class.
fn parse_tail(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed<(Type, StorageClass)> {
    let mut argument = |parser: &mut Parser<'_>, punctuation, name| -> Parsed {
        parser.expect(punctuation)?;
        let value = parser.attribute_of_type(Some(Type::I32))?;
        state.set_attr(parser.ir, name, value);
        Ok(())
    };
    if parser.eat_word("bind") {
        argument(parser, b'(', key::DESCRIPTOR_SET)?;
        argument(parser, b',', key::BINDING)?;
        parser.expect(b')')?;
    }
    if parser.eat_word(key::BUILT_IN) {
        argument(parser, b'(', key::BUILT_IN)?;
        parser.expect(b')')?;
    }
    parser.optional_attributes(state)?;
    let start = parser.offset();
    let ty = parser.colon_type()?;
    parser
        .ir
        .as_pointer(ty)
        .map(|(_, storage)| (ty, storage))
        .ok_or_else(|| parser.op_error(start, "expected spirv.ptr type"))
}

fn print_tail(printer: &mut Printer<'_>, op: Op, ty: Type) {
    let mut placed = vec![key::STORAGE_CLASS, key::SYMBOL_NAME, key::TYPE, key::INITIALIZER];
    // MLIR reads only one of these two, so with both the built-in stays an attribute.
    match [key::DESCRIPTOR_SET, key::BINDING, key::BUILT_IN].map(|key| printer.ir.attr(op, key)) {
        [Some(set), Some(binding), _] => {
            printer.text(" bind(").untyped_attribute(set).text(", ").untyped_attribute(binding).text(")");
            placed.extend([key::DESCRIPTOR_SET, key::BINDING]);
        }
        [.., Some(built_in)] => {
            printer.text(" built_in(").attribute(built_in).text(")");
            placed.push(key::BUILT_IN);
        }
        _ => {}
    }
    printer.other_attributes(op, &placed).text(" : ").ty(ty);
}

fn parse_local(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let start = parser.offset();
    let initializer = if parser.eat_word("init") { parser.list(b"()", Parser::operand)? } else { Vec::new() };
    let (ty, storage) = parse_tail(parser, state)?;
    let storage = parser.ir.enum_attr(enums::STORAGE_CLASS, storage);
    state.set_attr(parser.ir, key::STORAGE_CLASS, storage);
    state.result_types.push(ty);
    let pointee = parser.ir.pointee(ty).filter(|_| !initializer.is_empty());
    parser.resolve_all(state, &initializer, pointee.as_slice(), start)
}

fn print_local(printer: &mut Printer<'_>, op: Op) {
    let ir = printer.ir;
    if let [initializer] = *ir.operands(op) {
        printer.text(" init(").value(initializer).text(")");
    }
    print_tail(printer, op, ir.result_type(op));
}

fn parse_global(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    parser.symbol_name(state)?;
    if parser.eat_word(key::INITIALIZER) {
        parser.expect(b'(')?;
        super::module::symbol_attr(parser, state, key::INITIALIZER)?;
        parser.expect(b')')?;
    }
    let (ty, _) = parse_tail(parser, state)?;
    let ty = parser.ir.type_attr(ty);
    state.set_attr(parser.ir, key::TYPE, ty);
    Ok(())
}

fn print_global(printer: &mut Printer<'_>, op: Op) {
    let ir = printer.ir;
    printer.symbol_name(op);
    if let Some(initializer) = ir.attr(op, key::INITIALIZER) {
        printer.text(" initializer(").attribute(initializer).text(")");
    }
    print_tail(printer, op, ir.symbol_type(op).unwrap_or(Type::NONE));
}

fn verify_local(&Verifier { ir, .. }: &Verifier<'_>, op: Op) -> Checked {
    let Some((pointee, storage)) = ir.as_pointer(ir.result_type(op)) else { return Ok(()) };
    let is_local = ir.enum_of(op, key::STORAGE_CLASS) == Some(StorageClass::Function);
    require!(
        ir,
        op,
        is_local,
        "can only be used to model function-level variables. Use spirv.GlobalVariable for module-level variables."
    );
    require!(
        ir,
        op,
        storage == StorageClass::Function,
        "storage class must match result pointer's storage class"
    );
    for &initializer in ir.operands(op) {
        let is_constant = matches!(
            ir.defining_op(initializer).map(|source| ir.code(source)),
            Some(
                Code::Core(Opcode::Constant | Opcode::ConstantCompositeReplicateEXT)
                    | Code::Pseudo(Pseudo::ReferenceOf | Pseudo::AddressOf)
            )
        );
        require!(
            ir,
            op,
            is_constant,
            "initializer must be the result of a constant or spirv.GlobalVariable op"
        );
        require!(
            ir,
            op,
            ir.type_of(initializer) == pointee,
            "initializer must have the type that the result points to"
        );
    }
    for name in [key::DESCRIPTOR_SET, key::BINDING, key::BUILT_IN] {
        require!(
            ir,
            op,
            ir.attr(op, name).is_none(),
            "cannot have '{name}' attribute (only allowed in spirv.GlobalVariable)"
        );
    }
    if is_physical_pointer(ir, pointee) {
        let [aliased, restricted] = [Decoration::AliasedPointer, Decoration::RestrictPointer]
            .map(|one| decorations::op_has(ir, op, one));
        require!(
            ir,
            op,
            aliased || restricted,
            "with physical buffer pointer must be decorated either 'AliasedPointer' or 'RestrictPointer'"
        );
        require!(
            ir,
            op,
            aliased != restricted,
            "with physical buffer pointer must have exactly one aliasing decoration"
        );
    }
    Ok(())
}

/// Whether `ty` is a pointer into a physical buffer, or an array of them.
pub(super) fn is_physical_pointer(ir: &Ir, ty: Type) -> bool {
    let pointer = if let Some(&SpirvType::Array { element, .. }) = ir.spirv_type(ty) { element } else { ty };
    matches!(ir.as_pointer(pointer), Some((_, StorageClass::PhysicalStorageBuffer)))
}

fn verify_global(&Verifier { ir, symbols, .. }: &Verifier<'_>, op: Op) -> Checked {
    let Some((_, storage)) = ir.symbol_type(op).and_then(|ty| ir.as_pointer(ty)) else {
        return Err(ir.op_error(op, "result must be of a !spv.ptr type"));
    };
    require!(
        ir,
        op,
        !matches!(storage, StorageClass::Generic | StorageClass::Function),
        "storage class cannot be '{storage}'"
    );
    let is_constant = symbols
        .referenced(ir, op, key::INITIALIZER)
        .is_some_and(|source| super::constants::is_constant_symbol(ir, source));
    require!(
        ir,
        op,
        is_constant || ir.attr(op, key::INITIALIZER).is_none(),
        "initializer must be result of a spirv.SpecConstant or spirv.SpecConstantCompositeOp op"
    );
    Ok(())
}
