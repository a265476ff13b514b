//! Sampling, reading, writing and querying images.

use spiracle_grammar::{Dim, Enumerant, ImageOperands, bits_of};
use spiracle_ir::ValueSpec;

use super::prelude::*;
use crate::types::Image;

rows! {
    EXTRACT => Image;
    QUERY_SIZE => ImageQuerySize;
    READ => ImageRead;
    WRITE => ImageWrite;
    FETCH => ImageFetch;
    SAMPLE => ImageSampleImplicitLod;
    SAMPLE_LEVEL => ImageSampleExplicitLod;
    SAMPLE_DEPTH => ImageSampleProjDrefImplicitLod;
    GATHER_DEPTH => ImageDrefGather;
}

/// A rule on the type of the image, which is always the first operand.
macro_rules! image_rule {
    ($message:literal, |$image:ident| $holds:expr) => {
        Relation::Holds($message, |ir, op| ir.as_image(ir.operand_type(op, 0)).is_some_and(|$image| $holds))
    };
}

const NOT_BUFFER: Relation =
    image_rule!("the Dim operand of the underlying image must not be Buffer", |image| image.dim
        != Dim::Buffer);
const SINGLE_SAMPLED: Relation =
    image_rule!("the MS operand of the underlying image type must be SingleSampled", |image| !image
        .is_multisampled);
const NO_SAMPLER: Relation =
    image_rule!("the sampled operand of the underlying image must be SamplerUnknown or NoSampler", |image| {
        image.sampled != Image::NEEDS_SAMPLER
    });
const RESULT_MATCHES: Relation =
    Relation::Holds("the result component type must match the image sampled type", |ir, op| {
        holds_texels(ir, op, ir.result_type(op))
    });

const ARGUMENTS: ValueSpec = variadic("arguments", &ANY);
const SAMPLER: ValueSpec = one("sampled_image", &SAMPLED_IMAGE);

const EXTRACT: Form = Form {
    operands: &[SAMPLER],
    results: &[one("result", &IMAGE)],
    relations: &[Relation::Part {
        target: "result",
        source: "sampled_image",
        part: |ir, ty| {
            if let SpirvType::SampledImage(image) = ir.spirv_type(ty)? { Some(*image) } else { None }
        },
        message: "type of 'result' matches image type of 'sampled_image'",
    }],
    syntax: Syntax::Upgraded("$sampled_image$attrs : type(sampled_image)", parse_leading_attributes),
    ..PURE
};

const QUERY_SIZE: Form = Form {
    operands: &[one("image", &IMAGE)],
    results: &[one("result", &INTS)],
    syntax: Syntax::Upgraded("$image$attrs : type(image) -> type(result)", parse_leading_attributes),
    verify: Some(verify_query_size),
    ..PURE
};

const READ: Form = Form {
    operands: &[one("image", &IMAGE), one("coordinate", &NUMBERS), ARGUMENTS],
    results: &[one("result", &NUMBERS)],
    attributes: &[optional_attr(key::IMAGE_OPERANDS, &IMAGE_OPERANDS)],
    relations: &[NO_SAMPLER, RESULT_MATCHES],
    syntax: Syntax::Custom(parse_access, print_access),
    verify: Some(verify_image_operands),
    ..Form::EMPTY
};

const WRITE: Form = Form {
    operands: &[one("image", &IMAGE), one("coordinate", &NUMBERS), one("texel", &NUMBERS), ARGUMENTS],
    results: &[],
    relations: &[
        NO_SAMPLER,
        image_rule!("the Dim operand of the underlying image must not be SubpassData", |image| image.dim
            != Dim::SubpassData),
        Relation::Holds("the texel component type must match the image sampled type", |ir, op| {
            holds_texels(ir, op, ir.operand_type(op, 2))
        }),
    ],
    ..READ
};

const FETCH: Form = Form {
    operands: &[one("image", &IMAGE), one("coordinate", &INTS), ARGUMENTS],
    results: &[one("result", &FETCHED_TEXEL)],
    relations: &[
        image_rule!("the Dim operand of the underlying image must not be Cube", |image| image.dim
            != Dim::Cube),
        image_rule!("the sampled operand of the underlying image must be NeedSampler", |image| image.sampled
            == Image::NEEDS_SAMPLER),
        RESULT_MATCHES,
    ],
    ..READ
};

const SAMPLE: Form = Form {
    operands: &[SAMPLER, one("coordinate", &FLOATS), ARGUMENTS],
    results: &[one("result", &SAMPLED_TEXEL)],
    relations: &[NOT_BUFFER, SINGLE_SAMPLED, RESULT_MATCHES],
    ..READ
};

const SAMPLE_LEVEL: Form = Form {
    operands: &[SAMPLER, one("coordinate", &NUMBERS), ARGUMENTS],
    attributes: &[attr(key::IMAGE_OPERANDS, &IMAGE_OPERANDS)],
    relations: &[
        NOT_BUFFER,
        SINGLE_SAMPLED,
        RESULT_MATCHES,
        Relation::Holds("either Lod or Grad image operands must be present", |ir, op| {
            mask(ir, op).intersects(ImageOperands::Lod | ImageOperands::Grad)
        }),
    ],
    ..SAMPLE
};

const SAMPLE_DEPTH: Form = Form {
    operands: &[SAMPLER, one("coordinate", &NUMBERS), one("dref", &FLOAT32), ARGUMENTS],
    results: &[one("result", &NUMBER)],
    relations: &[
        NOT_BUFFER,
        SINGLE_SAMPLED,
        Relation::Holds("type of 'result' matches image type of 'sampled_image'", |ir, op| {
            holds_texels(ir, op, ir.result_type(op))
        }),
    ],
    ..SAMPLE
};

const GATHER_DEPTH: Form = Form {
    operands: &[SAMPLER, one("coordinate", &FLOATS), one("dref", &FLOAT32), ARGUMENTS],
    traits: Traits::PURE,
    relations: &[
        image_rule!("the Dim operand of the underlying image must be Dim2D or Cube or Rect", |image| {
            matches!(image.dim, Dim::Dim2D | Dim::Cube | Dim::Rect)
        }),
        SINGLE_SAMPLED,
        RESULT_MATCHES,
    ],
    ..SAMPLE
};

/// MLIR 19 had the attributes before the operand.
fn parse_leading_attributes(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed<bool> {
    parser.optional_attributes(state).map(|()| false)
}

fn holds_texels(ir: &Ir, op: Op, texel: Type) -> bool {
    ir.as_image(ir.operand_type(op, 0))
        .is_some_and(|image| image.element == Type::NONE || image.element == ir.components(texel).1)
}

fn mask(ir: &Ir, op: Op) -> ImageOperands {
    ir.enum_of(op, key::IMAGE_OPERANDS).unwrap_or_default()
}

/// How many operands come before those that the mask announces.
fn fixed_operands(ir: &Ir, kind: spiracle_ir::OpKind) -> usize {
    ir.kind_def(kind).map_or(0, |def| def.form.operands.len() - 1)
}

/// `%image, %coordinate ["Mask"], %arguments : types -> type`.
fn parse_access(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let start = parser.offset();
    let mut operands = parser.operands()?;
    if operands.len() == 1 {
        parser.rewind(start);
        return parse_old_access(parser, state);
    }
    if parse_mask(parser, state)? && parser.eat(b',') {
        operands.extend(parser.operands()?);
    }
    parser.optional_attributes(state)?;
    parser.expect(b':')?;
    let types = parser.types()?;
    if parser.ir.kind_def(state.kind).is_some_and(|def| !def.form.results.is_empty()) {
        parser.expect_arrow()?;
        state.result_types.push(parser.ty()?);
    }
    parser.resolve_all(state, &operands, &types, start)
}

fn parse_mask(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed<bool> {
    if !parser.eat(b'[') {
        return Ok(false);
    }
    super::module::quoted_attr(parser, state, key::IMAGE_OPERANDS, enums::IMAGE_OPERANDS)?;
    parser.expect(b']').map(|()| true)
}

/// MLIR 19: `%image : type, %coordinate : type ["Mask"] (%arguments : types) -> type`.
fn parse_old_access(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    parser.separated(|parser| {
        let start = parser.offset();
        let operands = parser.operands()?;
        let ty = parser.colon_type()?;
        parser.resolve_all(state, &operands, &[ty], start)
    })?;
    parse_mask(parser, state)?;
    if parser.eat(b'(') {
        let start = parser.offset();
        let arguments = parser.operands()?;
        parser.expect(b':')?;
        let types = parser.types()?;
        parser.resolve_all(state, &arguments, &types, start)?;
        parser.expect(b')')?;
    }
    parser.optional_attributes(state)?;
    parser.expect_arrow()?;
    parser.ty().map(|ty| state.result_types.push(ty))
}

fn print_access(printer: &mut Printer<'_>, op: Op) {
    let ir = printer.ir;
    let (fixed, arguments) = ir.operands(op).split_at(fixed_operands(ir, ir.kind(op)));
    printer.text(" ").values(fixed).text(" ");
    if ir.attr(op, key::IMAGE_OPERANDS).is_some() {
        printer.text("[\"").enumerant(enums::IMAGE_OPERANDS, mask(ir, op)).text("\"]");
    }
    for &argument in arguments {
        printer.text(", ").value(argument);
    }
    printer.other_attributes(op, &[key::IMAGE_OPERANDS]).text(" : ").types_of(ir.operands(op));
    if let Some(result) = ir.results(op).next() {
        printer.text(" -> ").type_of(result);
    }
}

fn verify_query_size(&Verifier { ir, .. }: &Verifier<'_>, op: Op) -> Checked {
    let Some(image) = ir.as_image(ir.operand_type(op, 0)) else { return Ok(()) };
    let extents = match image.dim {
        Dim::Dim1D | Dim::Buffer => 1,
        Dim::Dim2D | Dim::Cube | Dim::Rect => 2,
        Dim::Dim3D => 3,
        _ => {
            return Err(
                ir.error(op, "the Dim operand of the image type must be 1D, 2D, 3D, Buffer, Cube, or Rect")
            );
        }
    };
    if has_levels(image) && !image.is_multisampled && image.sampled == Image::NEEDS_SAMPLER {
        return Err(ir.error(
            op,
            "if Dim is 1D, 2D, 3D, or Cube, it must also have either an MS of 1 or a Sampled of 0 or 2",
        ));
    }
    match (extents + u32::from(image.is_arrayed), ir.components(ir.result_type(op)).0) {
        (wanted, found) if wanted == found => Ok(()),
        (wanted, found) => Err(ir.error(
            op,
            format_args!("expected the result to have {wanted} component(s), but found {found} component(s)"),
        )),
    }
}

fn has_levels(image: Image) -> bool {
    matches!(image.dim, Dim::Dim1D | Dim::Dim2D | Dim::Dim3D | Dim::Cube)
}

fn verify_image_operands(&Verifier { ir, .. }: &Verifier<'_>, op: Op) -> Checked {
    let refuse = |message: &str| Err(ir.error(op, message));
    let mask = mask(ir, op);
    let mut arguments = &ir.operands(op)[fixed_operands(ir, ir.kind(op))..];
    if ir.attr(op, key::IMAGE_OPERANDS).is_none() && !arguments.is_empty() {
        return refuse("the Image Operands should encode what operands follow, as per Image Operands");
    } else if mask.contains(ImageOperands::Lod | ImageOperands::Grad) {
        return refuse("it is invalid to set both the Lod and Grad bits");
    }
    for operand in bits_of(mask.0).map(ImageOperands) {
        let count = operand.entry().map_or(0, |entry| entry.operands().len());
        let own = arguments
            .split_off(..count)
            .map(|own| own.iter().map(|&value| ir.type_of(value)).collect::<Vec<_>>());
        check_image_operand(ir, op, operand, own.as_deref()).or_else(|message| refuse(&message))?;
    }
    if arguments.is_empty() { Ok(()) } else { refuse("too many image operand arguments have been provided") }
}

/// `arguments` is `None` if the op has too few.
fn check_image_operand(
    ir: &Ir,
    op: Op,
    operand: ImageOperands,
    arguments: Option<&[Type]>,
) -> Result<(), String> {
    let is = |opcode| ir.code(op) == Code::Core(opcode);
    let (is_explicit, is_fetch) = (is(Opcode::ImageSampleExplicitLod), is(Opcode::ImageFetch));
    let is_implicit = is(Opcode::ImageSampleImplicitLod) || is(Opcode::ImageSampleProjDrefImplicitLod);
    let Some(image) = ir.as_image(ir.operand_type(op, 0)) else { return Ok(()) };
    let coordinates = ir.components(ir.operand_type(op, 1)).0 - u32::from(image.is_arrayed);
    let complaint = match (operand, arguments) {
        (ImageOperands::Bias, _) if !is_implicit => "Bias is only valid with implicit-lod instructions",
        (ImageOperands::Lod, _) if !is_explicit && !is_fetch => {
            "Lod is only valid with explicit-lod and fetch instructions"
        }
        (ImageOperands::Grad, _) if !is_explicit => "Grad is only valid with explicit-lod instructions",
        (ImageOperands::Grad, None) => "Grad operand requires 2 arguments (scalars or vectors)",
        (_, None) => &format!("{operand} operand requires 1 argument"),
        (ImageOperands::Bias, Some(&[bias])) if !is_float(ir, bias) => {
            "Bias must be a floating-point type scalar"
        }
        (ImageOperands::Lod, Some(&[level])) if is_explicit && !is_float(ir, level) => {
            "for sampling operations, Lod must be a floating-point type scalar"
        }
        (ImageOperands::Lod, Some(&[level])) if is_fetch && !is_int(ir, level) => {
            "for fetch operations, Lod must be an integer type scalar"
        }
        (ImageOperands::Bias | ImageOperands::Lod, _) if !has_levels(image) => &format!(
            "{operand} must only be used with an image type that has a dim operand of 1D, 2D, 3D, or Cube"
        ),
        (ImageOperands::Bias | ImageOperands::Lod, _) if image.is_multisampled => {
            &format!("{operand} must only be used with an image type that has a MS operand of 0")
        }
        (ImageOperands::Grad, Some(&[x, y])) => match (ir.components(x), ir.components(y)) {
            ((1, x), (1, y)) if !is_float(ir, x) || !is_float(ir, y) => {
                "Grad arguments must be a scalar or vector of floating-point type"
            }
            ((x, _), (y, _)) if x != coordinates || y != coordinates => {
                "number of components of each Grad argument must equal the number of components in coordinate, minus the array layer component, if present"
            }
            ((_, x), (_, y)) if !is_float(ir, x) || !is_float(ir, y) => {
                "Grad arguments must be a vector of floating-point type"
            }
            _ => return Ok(()),
        },
        _ => return Ok(()),
    };
    Err(complaint.to_owned())
}
