//! Reads what follows `!spirv.`.

use spiracle_grammar::Dim;
use spiracle_ir::parse::{Parsed, Parser};
use spiracle_ir::{Attr, DYNAMIC, FloatKind, Type, TypeData};
use spiracle_support::suggest;

use super::{Decorated, Image, Member, Spirv, SpirvType, Struct};
use crate::enums::{self, keyword, keyword_or};
use crate::generic::Instruction;

type Reader = fn(&mut Parser<'_>) -> Parsed<SpirvType>;

const READERS: [(&str, Reader); 10] = [
    ("ptr", pointer),
    ("array", array),
    ("struct", structure),
    ("rtarray", runtime_array),
    ("image", image),
    ("sampled_image", sampled_image),
    ("matrix", matrix),
    ("coopmatrix", cooperative_matrix),
    ("arm.tensor", tensor),
    ("op", generic),
];

pub(crate) fn parse(parser: &mut Parser<'_>, mnemonic: &str) -> Parsed<Type> {
    match mnemonic {
        "sampler" => return Ok(parser.ir.make_dialect_type(SpirvType::Sampler)),
        "named_barrier" => return Ok(parser.ir.make_dialect_type(SpirvType::NamedBarrier)),
        _ => {}
    }
    let Some((_, reader)) = READERS.iter().find(|row| row.0 == mnemonic) else {
        let hint = suggest::did_you_mean(mnemonic, READERS.map(|row| row.0));
        return Err(parser.error(format!("unknown SPIR-V type: {mnemonic}{hint}")));
    };
    parser.expect(b'<')?;
    let data = reader(parser)?;
    parser.expect(b'>')?;
    Ok(parser.ir.make_dialect_type(data))
}

/// A type that a SPIR-V type may be made of.
fn element(parser: &mut Parser<'_>) -> Parsed<Type> {
    let start = parser.offset();
    let ty = parser.ty()?;
    let ir = &*parser.ir;
    let complaint = match ir.type_data(ty) {
        TypeData::Dialect(_) | TypeData::Float(FloatKind::F8E4M3FN | FloatKind::F8E5M2) => return Ok(ty),
        _ if ir.is_scalar(ty) => return Ok(ty),
        TypeData::Int { .. } => "only 1/8/16/32/64-bit integer type allowed but found",
        TypeData::Vector { shape, .. } if shape.len() != 1 => "only 1-D vector allowed but found",
        // MLIR takes any short vector, and leaves it to the validator.
        TypeData::Vector { shape, .. } if shape[0] <= 4 || ir.is_composite(ty) => return Ok(ty),
        TypeData::Vector { shape, .. } => {
            let message = format!("vector length has to be less than or equal to 4 but found {}", shape[0]);
            return Err(parser.error_at(start, message));
        }
        _ => {
            return Err(
                parser.error_at(start, format!("cannot use '{}' to compose SPIR-V types", ir.show(ty)))
            );
        }
    };
    Err(parser.error_at(start, format!("{complaint} '{}'", ir.show(ty))))
}

/// `N x`, where `complaint` is the error for any other number of dimensions.
fn count(parser: &mut Parser<'_>, complaint: &str) -> Parsed<u32> {
    let start = parser.offset();
    let digits = parser.rest().iter().take_while(|byte| byte.is_ascii_digit()).count();
    if parser.rest().get(digits) == Some(&b'.') {
        return Err(parser.error_at(start, complaint));
    }
    match parser.dimensions(false)?[..] {
        [count] => count.try_into().map_err(|_| parser.error_at(start, "this count does not fit in 32 bits")),
        _ => Err(parser.error_at(start, complaint)),
    }
}

fn stride(parser: &mut Parser<'_>) -> Parsed<u32> {
    if !parser.eat(b',') {
        return Ok(0);
    }
    parser.expect_word("stride")?;
    parser.expect(b'=')?;
    match (parser.offset(), parser.integer()?) {
        (start, 0) => Err(parser.error_at(start, "ArrayStride must be greater than zero")),
        (_, stride) => Ok(stride),
    }
}

fn array(parser: &mut Parser<'_>) -> Parsed<SpirvType> {
    match (parser.offset(), count(parser, "expected single integer for array element count")?) {
        (start, 0) => Err(parser.error_at(start, "expected array length greater than 0")),
        (_, length) => Ok(SpirvType::Array { length, element: element(parser)?, stride: stride(parser)? }),
    }
}

fn runtime_array(parser: &mut Parser<'_>) -> Parsed<SpirvType> {
    Ok(SpirvType::RuntimeArray { element: element(parser)?, stride: stride(parser)? })
}

fn pointer(parser: &mut Parser<'_>) -> Parsed<SpirvType> {
    let pointee = element(parser)?;
    parser.expect(b',')?;
    Ok(SpirvType::Pointer {
        pointee,
        storage: keyword_or(parser, enums::STORAGE_CLASS, "unknown storage class")?,
    })
}

fn image(parser: &mut Parser<'_>) -> Parsed<SpirvType> {
    let element = parser.ty()?;
    let mut next = |enumeration| parser.expect(b',').and_then(|()| keyword::<u32>(parser, enumeration));
    Ok(SpirvType::Image(Image {
        element,
        dim: next(enums::DIM)?.into(),
        depth: next(enums::IMAGE_DEPTH)?,
        is_arrayed: next(enums::IMAGE_ARRAYED)? == 1,
        is_multisampled: next(enums::IMAGE_SAMPLING)? == 1,
        sampled: next(enums::IMAGE_SAMPLER_USE)?,
        format: next(enums::IMAGE_FORMAT)?.into(),
    }))
}

fn sampled_image(parser: &mut Parser<'_>) -> Parsed<SpirvType> {
    let start = parser.offset();
    let ty = parser.ty()?;
    let message = match parser.ir.spirv_type(ty) {
        Some(SpirvType::Image(Image { dim: dim @ (Dim::SubpassData | Dim::Buffer), .. })) => {
            format!("sampled image Dim must not be SubpassData or Buffer, got {dim}")
        }
        Some(SpirvType::Image(_)) => return Ok(SpirvType::SampledImage(ty)),
        _ => format!("sampled image must be composed using image type, got '{}'", parser.ir.show(ty)),
    };
    Err(parser.error_at(start, message))
}

fn matrix(parser: &mut Parser<'_>) -> Parsed<SpirvType> {
    let start = parser.offset();
    let columns = count(parser, "expected single unsigned integer for number of columns")?;
    if !(2..=4).contains(&columns) {
        return Err(parser.error_at(start, "matrix is expected to have 2, 3, or 4 columns"));
    }
    let start = parser.offset();
    let column = parser.ty()?;
    let message = match parser.ir.as_vector(column) {
        None => format!("matrix must be composed using vector type, got '{}'", parser.ir.show(column)),
        Some((rows @ (..2 | 5..), _)) => {
            format!(
                "matrix columns size has to be less than or equal to 4 and greater than or equal 2, but found {rows}"
            )
        }
        Some((_, scalar)) if parser.ir.as_float(scalar).is_none() => {
            format!("matrix columns' elements must be of Float type, got '{}'", parser.ir.show(scalar))
        }
        Some(_) => return Ok(SpirvType::Matrix { column, columns }),
    };
    Err(parser.error_at(start, message))
}

fn cooperative_matrix(parser: &mut Parser<'_>) -> Parsed<SpirvType> {
    let start = parser.offset();
    let shape = parser
        .dimensions(false)?
        .try_into()
        .map_err(|_| parser.error_at(start, "expected row and column count"))?;
    let element = element(parser)?;
    parser.expect(b',')?;
    let scope = keyword_or(parser, enums::SCOPE, "invalid scope <id> attribute specification")?;
    parser.expect(b',')?;
    let usage = keyword_or(parser, enums::MATRIX_USE, "invalid use <id> attribute specification")?;
    Ok(SpirvType::CooperativeMatrix { shape, element, scope, usage })
}

fn tensor(parser: &mut Parser<'_>) -> Parsed<SpirvType> {
    let start = parser.offset();
    let is_unranked = parser.eat(b'*');
    let shape =
        if is_unranked { parser.expect(b'x').map(|()| Vec::new())? } else { parser.dimensions(true)? };
    let complaint = if shape.is_empty() && !is_unranked {
        "arm.tensors do not support rank zero"
    } else if shape.contains(&0) {
        "arm.tensors do not support zero dimensions"
    } else if shape.contains(&DYNAMIC) && shape.iter().any(|&extent| extent != DYNAMIC) {
        "arm.tensor shape dimensions must be either fully dynamic or completed shaped"
    } else {
        return Ok(SpirvType::Tensor { shape: shape.into(), element: element(parser)? });
    };
    Err(parser.error_at(start, complaint))
}

/// `(members)`, `name, (members)`, or inside that, `name` alone.
fn structure(parser: &mut Parser<'_>) -> Parsed<SpirvType> {
    let start = parser.offset();
    let Some(name) = parser.optional_name()? else { return struct_body(parser).map(SpirvType::Struct) };
    let named = parser.ir.make_dialect_type(SpirvType::Named(name));
    match (parser.peek() == b'>', parser.open_types.contains(&named)) {
        (true, true) => return Ok(SpirvType::Named(name)),
        (true, false) => {
            return Err(parser.error_at(start, "recursive struct reference not nested in struct definition"));
        }
        (false, true) => {
            return Err(parser.error_at(start, "identifier already used for an enclosing struct"));
        }
        (false, false) => parser.expect(b',')?,
    }
    parser.open_types.push(named);
    let body = struct_body(parser);
    // The parser may go on after an error in host code.
    parser.open_types.pop();
    let body = parser.ir.make_dialect_type(SpirvType::Struct(body?));
    if parser.ir.type_body(named).is_some_and(|earlier| earlier != body) {
        return Err(parser.error_at(
            start,
            format!("struct '{}' is already defined with another body", parser.ir.text(name)),
        ));
    }
    parser.ir.set_type_body(named, body);
    Ok(SpirvType::Named(name))
}

fn struct_body(parser: &mut Parser<'_>) -> Parsed<Struct> {
    let start = parser.offset();
    let members = parser.list(b"()", member)?;
    if members.iter().any(|member| member.offset.is_some() != members[0].offset.is_some()) {
        return Err(parser.error_at(start, "offset specification must be given for all members"));
    }
    Ok(Struct { members: members.into(), decorations: trailing_decorations(parser)? })
}

/// `type`, `type [offset]`, `type [offset, decorations]` or `type [decorations]`.
fn member(parser: &mut Parser<'_>) -> Parsed<Member> {
    let mut member = Member { ty: parser.ty()?, offset: None, decorations: Box::default() };
    if parser.eat(b'[') {
        let mut decorations = Vec::new();
        if parser.is_at_number() {
            member.offset = Some(parser.integer()?);
            if parser.peek() != b']' {
                parser.expect(b',')?;
            }
        }
        if parser.peek() != b']' {
            parser.separated(|parser| decorated(parser).map(|decorated| decorations.push(decorated)))?;
        }
        parser.expect(b']')?;
        decorations.sort_by_key(|decorated| decorated.decoration);
        member.decorations = decorations.into();
    }
    Ok(member)
}

fn trailing_decorations(parser: &mut Parser<'_>) -> Parsed<Box<[Decorated]>> {
    let mut decorations = Vec::new();
    while parser.eat(b',') {
        decorations.push(decorated(parser)?);
    }
    decorations.sort_by_key(|decorated| decorated.decoration);
    Ok(decorations.into())
}

fn decorated(parser: &mut Parser<'_>) -> Parsed<Decorated> {
    let decoration = keyword(parser, enums::DECORATION)?;
    Ok(Decorated { decoration, value: if parser.eat(b'=') { parser.attribute()? } else { Attr::UNIT } })
}

/// `OpName(operands) distinct N, decorations`, of which only the name is needed.
fn generic(parser: &mut Parser<'_>) -> Parsed<SpirvType> {
    let start = parser.offset();
    let instruction = Instruction::parse(parser, None)?;
    if !instruction.declares_type() {
        return Err(parser.error_at(start, format!("{} does not declare a type", instruction.opcode)));
    }
    let identity = if parser.eat_word("distinct") { parser.integer()? } else { 0 };
    Ok(SpirvType::Generic { instruction, identity, decorations: trailing_decorations(parser)? })
}
