//! Loads, stores and copies, and their memory operands.

use spiracle_grammar::{MemoryAccess, StorageClass};
use spiracle_ir::parse::Use;
use spiracle_ir::{AttrSpec, Value};
use spiracle_rules::memory_access::{self, Direction, Violation};

use super::prelude::*;
use crate::key::{ACCESS, MemoryOperand, SOURCE_ACCESS};

rows! {
    LOAD => Load;
    STORE => Store;
    COPY => CopyMemory;
    BLOCK_READ => INTEL.SubgroupBlockRead = SubgroupBlockReadINTEL;
    BLOCK_WRITE => INTEL.SubgroupBlockWrite = SubgroupBlockWriteINTEL;
}

macro_rules! memory_operands {
    ($($operand:ident),*) => {{
        const SPECS: &[AttrSpec] = &[$(
            optional_attr($operand.mask, &MEMORY_ACCESS),
            optional_attr($operand.alignment, &ALIGNMENT),
            optional_attr($operand.scopes[0], &SCOPE),
            optional_attr($operand.scopes[1], &SCOPE),
        )*];
        SPECS
    }};
}

const LOAD: Form = Form {
    operands: &[one("ptr", &POINTER)],
    results: &[one("value", &ANY)],
    attributes: memory_operands!(ACCESS),
    traits: Traits::SELF_CONTAINED,
    syntax: Syntax::Custom(parse_load, print_access),
    verify: Some(|&Verifier { ir, .. }, op| {
        check_value(ir, op, ir.result_type(op)).and_then(|()| check_operand(ir, op, ACCESS, Direction::Read))
    }),
    ..Form::EMPTY
};

const STORE: Form = Form {
    operands: &[one("ptr", &POINTER), one("value", &ANY)],
    results: &[],
    syntax: Syntax::Custom(parse_store, print_access),
    verify: Some(|&Verifier { ir, .. }, op| {
        check_value(ir, op, ir.operand_type(op, 1))
            .and_then(|()| check_operand(ir, op, ACCESS, Direction::Write))
    }),
    ..LOAD
};

const COPY: Form = Form {
    operands: &[one("target", &POINTER), one("source", &POINTER)],
    attributes: memory_operands!(ACCESS, SOURCE_ACCESS),
    syntax: Syntax::Custom(parse_copy, print_copy),
    verify: Some(verify_copy),
    ..Form::EMPTY
};

const BLOCK_READ: Form = Form {
    attributes: &[],
    // MLIR 19 spelled this like a load.
    syntax: Syntax::Upgraded("$ptr$attrs : type(ptr) -> type(value)", |parser, state| {
        if parser.peek() == b'"' { parse_block_access(parser, state).map(|()| true) } else { Ok(false) }
    }),
    verify: Some(|&Verifier { ir, .. }, op| check_value(ir, op, ir.components(ir.result_type(op)).1)),
    ..LOAD
};

const BLOCK_WRITE: Form = Form {
    attributes: &[],
    // MLIR prints this without the storage class, though it reads it only with one.
    syntax: Syntax::Custom(parse_block_access, |printer, op| {
        let ir = printer.ir;
        printer
            .text(" ")
            .values(ir.operands(op))
            .other_attributes(op, &[])
            .text(" : ")
            .ty(ir.operand_type(op, 1));
    }),
    verify: Some(|&Verifier { ir, .. }, op| check_value(ir, op, ir.components(ir.operand_type(op, 1)).1)),
    ..STORE
};

/// The text gives a pointer's storage class and its pointee apart.
fn resolve_pointer(
    parser: &mut Parser<'_>,
    pointer: Use,
    pointee: Type,
    storage: StorageClass,
) -> Parsed<Value> {
    match parser.defined_value(pointer) {
        Some(value) if parser.ir.as_pointer(parser.ir.type_of(value)) == Some((pointee, storage)) => {
            Ok(value)
        }
        _ => {
            let ty = parser.ir.pointer_type(pointee, storage);
            parser.resolve(pointer, ty)
        }
    }
}

/// `["Volatile|Aligned", 4]`, if it is there.
fn parse_operand(parser: &mut Parser<'_>, state: &mut OpState, keys: MemoryOperand) -> Parsed {
    if !parser.eat(b'[') {
        return Ok(());
    }
    let mask = MemoryAccess(super::module::quoted_attr(parser, state, keys.mask, enums::MEMORY_ACCESS)?);
    if mask.contains(MemoryAccess::Aligned) {
        parser.expect(b',')?;
        let alignment = parser.attribute_of_type(Some(Type::I32))?;
        state.set_attr(parser.ir, keys.alignment, alignment);
    }
    parser.expect(b']')
}

/// The memory operand, the attributes and the type.
fn parse_tail(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed<Type> {
    parse_operand(parser, state, ACCESS)?;
    parser.optional_attributes(state)?;
    parser.colon_type()
}

fn parse_load(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let storage = enums::quoted(parser, enums::STORAGE_CLASS)?;
    let pointer = parser.operand()?;
    let ty = parse_tail(parser, state)?;
    state.operands.push(resolve_pointer(parser, pointer, ty, storage)?);
    state.result_types.push(ty);
    Ok(())
}

fn parse_store(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let storage = enums::quoted(parser, enums::STORAGE_CLASS)?;
    let start = parser.offset();
    let (pointer, value) = match parser.operands()?[..] {
        [pointer, value] => (pointer, value),
        [] => return Err(parser.op_error(start, "expected operand")),
        _ => return Err(parser.op_error(start, "expected 2 operands")),
    };
    let ty = parse_tail(parser, state)?;
    state.operands.extend([resolve_pointer(parser, pointer, ty, storage)?, parser.resolve(value, ty)?]);
    Ok(())
}

/// A block access points to one component of its value.
fn parse_block_access(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let given = (parser.peek() != b'%').then(|| enums::quoted(parser, enums::STORAGE_CLASS)).transpose()?;
    let start = parser.offset();
    let pointer = parser.operand()?;
    let known = || Some(parser.ir.as_pointer(parser.ir.type_of(parser.defined_value(pointer)?))?.1);
    let Some(storage) = given.or_else(known) else {
        return Err(parser.op_error(start, "expected a storage class, or a pointer that is defined above"));
    };
    let written = parser.eat(b',').then(|| parser.operand()).transpose()?;
    parser.optional_attributes(state)?;
    let ty = parser.colon_type()?;
    state.operands.push(resolve_pointer(parser, pointer, parser.ir.components(ty).1, storage)?);
    match written {
        Some(value) => state.operands.push(parser.resolve(value, ty)?),
        None => state.result_types.push(ty),
    }
    Ok(())
}

fn parse_copy(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let target = (enums::quoted(parser, enums::STORAGE_CLASS)?, parser.operand()?);
    parser.expect(b',')?;
    let source = (enums::quoted(parser, enums::STORAGE_CLASS)?, parser.operand()?);
    parse_operand(parser, state, ACCESS)?;
    if parser.eat(b',') {
        parse_operand(parser, state, SOURCE_ACCESS)?;
    }
    // MLIR prints the attributes before the type, and reads them after it.
    parser.optional_attributes(state)?;
    let ty = parser.colon_type()?;
    for (storage, pointer) in [target, source] {
        state.operands.push(resolve_pointer(parser, pointer, ty, storage)?);
    }
    parser.optional_attributes(state)
}

fn print_pointer(printer: &mut Printer<'_>, pointer: Value) {
    let (_, storage) =
        printer.ir.as_pointer(printer.ir.type_of(pointer)).unwrap_or((Type::NONE, StorageClass::Function));
    printer.text(" \"").enumerant(enums::STORAGE_CLASS, storage).text("\" ").value(pointer);
}

fn print_operand(printer: &mut Printer<'_>, op: Op, keys: MemoryOperand, prefix: &str) {
    let Some(mask) = printer.ir.enum_of::<u32>(op, keys.mask) else { return };
    printer.text(prefix).text(" [\"").enumerant(enums::MEMORY_ACCESS, mask).text("\"");
    if let Some(alignment) = printer.ir.attr(op, keys.alignment) {
        printer.text(", ").untyped_attribute(alignment);
    }
    printer.text("]");
}

fn print_access(printer: &mut Printer<'_>, op: Op) {
    let ir = printer.ir;
    print_pointer(printer, ir.operands(op)[0]);
    let stored = ir.operands(op).get(1).copied();
    if let Some(stored) = stored {
        printer.text(", ").value(stored);
    }
    let value = stored.unwrap_or_else(|| ir.result(op));
    print_operand(printer, op, ACCESS, "");
    printer.other_attributes(op, &[ACCESS.mask, ACCESS.alignment]).text(" : ").type_of(value);
}

fn print_copy(printer: &mut Printer<'_>, op: Op) {
    let ir = printer.ir;
    print_pointer(printer.text(" "), ir.operands(op)[0]);
    print_pointer(printer.text(", "), ir.operands(op)[1]);
    print_operand(printer, op, ACCESS, "");
    print_operand(printer, op, SOURCE_ACCESS, ", ");
    printer.text(" : ").ty(ir.pointee(ir.operand_type(op, 0)).unwrap_or(Type::NONE));
    printer
        .other_attributes(op, &[ACCESS.mask, ACCESS.alignment, SOURCE_ACCESS.mask, SOURCE_ACCESS.alignment]);
}

fn check_value(ir: &Ir, op: Op, value: Type) -> Checked {
    require!(
        ir,
        op,
        ir.pointee(ir.operand_type(op, 0)) == Some(value),
        "mismatch in result type and pointer type"
    );
    Ok(())
}

fn verify_copy(&Verifier { ir, .. }: &Verifier<'_>, op: Op) -> Checked {
    let [target, source] = [0, 1].map(|index| ir.pointee(ir.operand_type(op, index)));
    require!(ir, op, target == source, "both operands must be pointers to the same type");
    check_operand(ir, op, ACCESS, Direction::Write)?;
    check_operand(ir, op, SOURCE_ACCESS, Direction::Read)
}

fn check_operand(ir: &Ir, op: Op, keys: MemoryOperand, direction: Direction) -> Checked {
    if ir.attributes(op).is_empty() {
        return Ok(());
    }
    let mask = ir.enum_of::<MemoryAccess>(op, keys.mask);
    let complaint = match (mask.map(|mask| mask.contains(MemoryAccess::Aligned)), ir.attr(op, keys.alignment))
    {
        (None, Some(_)) => "invalid alignment specification without aligned memory access specification",
        (Some(false), Some(_)) => {
            "invalid alignment specification with non-aligned memory access specification"
        }
        (Some(true), None) => "missing alignment value",
        _ => return check_direction(ir, op, direction, mask.unwrap_or_default()),
    };
    Err(ir.op_error(op, complaint))
}

pub(super) fn check_direction(ir: &Ir, op: Op, direction: Direction, mask: MemoryAccess) -> Checked {
    let Err(violation) = memory_access::check(direction, mask) else { return Ok(()) };
    let complaint = match violation {
        Violation::WrongDirection(operand) => &format!("not compatible with memory operand '{operand}'"),
        Violation::PrivatePointer(_) => {
            "memory operand 'MakePointerAvailable' or 'MakePointerVisible' requires 'NonPrivatePointer' to also be specified"
        }
    };
    Err(ir.op_error(op, complaint))
}
