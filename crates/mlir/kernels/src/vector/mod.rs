//! `vector`: making, rearranging and taking apart vectors. Reductions and memory have files of their own.

mod memory;
mod reductions;

pub use memory::{Transfer, masked_op};
pub use reductions::{CombiningKind, Contraction};
use spiracle_ir::OpDef;

use crate::prelude::*;

pub(crate) const FAMILIES: &[&[OpDef]] = &[ROWS, memory::ROWS, reductions::ROWS];

pub const POSITION: MixedList = MixedList { operands: "dynamic_position", constants: "static_position" };

/// In a position or a shuffle, it gives poison.
pub const POISON_INDEX: i64 = -1;

rows! { "vector":
    BROADCAST => "broadcast";
    EXTRACT => "extract";
    INSERT => "insert";
    EXTRACT_SLICE => "extract_strided_slice";
    INSERT_SLICE => "insert_strided_slice";
    SHUFFLE => "shuffle";
    INTERLEAVE => "interleave";
    DEINTERLEAVE => "deinterleave";
    TRANSPOSE => "transpose";
    SHAPE_CAST => "shape_cast";
    BITCAST => "bitcast";
    FROM_ELEMENTS => "from_elements";
    TO_ELEMENTS => "to_elements";
    FUSED => "fma";
    STEP => "step";
    CONSTANT_MASK => "constant_mask";
    CREATE_MASK => "create_mask";
    Form { results: &[one("result", &INDEX)], name_result: named!("vscale"), ..PURE } => "vscale";
    PRINT => "print";
}

keywords::list! {
    Punctuation, "Punctuation for separating vectors or vector elements", Dotted("vector.punctuation") =>
    Nothing "no_punctuation", NewLine "newline", Comma "comma", Open "open", Close "close",
}

pub(crate) fn parse_attribute(parser: &mut Parser<'_>, mnemonic: &str) -> Parsed<Option<Attr>> {
    keywords::parse_attribute::<CombiningKind>(parser, mnemonic)
        .or_else(|| keywords::parse_attribute::<reductions::IteratorType>(parser, mnemonic))
        .or_else(|| keywords::parse_attribute::<Punctuation>(parser, mnemonic))
        .transpose()
}

/// One vector becomes another of the same elements, in a shape for which `fits(ir, op, from, to)` holds.
macro_rules! rearrangement {
    ($message:literal, $fits:expr) => {
        const {
            Form {
                operands: &[one("source", &VECTOR)],
                results: &[one("result", &VECTOR)],
                relations: &[Relation::SameElement(&["source", "result"])],
                syntax: Syntax::Template("$source$attrs : type(source) to type(result)"),
                verify: Some(|&Verifier { ir, .. }, op| {
                    let fits: fn(&Ir, Op, &[i64], &[i64]) -> bool = $fits;
                    require!(ir, op, fits(ir, op, operand_shape(ir, op, 0), result_shape(ir, op)), $message);
                    Ok(())
                }),
                ..PURE
            }
        }
    };
}

const BROADCAST: Form = Form {
    operands: &[one("source", &LANES)],
    ..rearrangement!("source shape cannot be broadcast to the result's", |_, _, from, to| {
        let mut pairs = from.iter().rev().zip(to.iter().rev());
        from.len() <= to.len() && pairs.all(|(&from, &to)| from == to || from == 1)
    })
};

static LANES: spiracle_ir::Constraint =
    any_class("a scalar or a vector", |ir, ty| is_vector(ir, ty) || ir.as_shaped(ty).is_none());

const SHAPE_CAST: Form =
    rearrangement!("has different number of elements at source and result", |ir, op, _, _| {
        ir.element_count(ir.operand_type(op, 0)) == ir.element_count(ir.result_type(op))
    });

const BITCAST: Form = Form {
    relations: &[],
    ..rearrangement!("source/result bitwidth of the minor 1-D vectors must be equal", |ir, op, from, to| {
        let bits = |ty, shape: &[i64]| {
            i64::from(ir.bit_width(lane_type(ir, ty))?).checked_mul(shape.last().copied().unwrap_or(1))
        };
        from.len() == to.len()
            && from.split_last().map(|split| split.1) == to.split_last().map(|split| split.1)
            && bits(ir.operand_type(op, 0), from) == bits(ir.result_type(op), to)
    })
};

const TRANSPOSE: Form = Form {
    attributes: &[attr("permutation", &I64_ARRAY)],
    syntax: Syntax::Template("$source, $permutation$attrs : type(source) to type(result)"),
    ..rearrangement!("result shape must be a permutation of the source's", |ir, op, from, to| {
        let order = ir.integers_of(op, "permutation");
        is_permutation(order.iter().map(|&dim| dim.try_into().ok()), from.len())
            && order.iter().map(|&dim| &from[dim as usize]).eq(to)
    })
};

const EXTRACT_SLICE: Form = Form {
    attributes: &[attr("offsets", &I64_LIST), attr("sizes", &I64_LIST), attr("strides", &I64_LIST)],
    ..rearrangement!(
        "expected a slice of the result's shape, with unit strides, inside the source",
        |ir, op, from, to| {
            let [offsets, sizes, strides] =
                ["offsets", "sizes", "strides"].map(|name| ir.integers_of(op, name));
            offsets.len() == sizes.len()
                && strides == vec![1; sizes.len()]
                && from.get(sizes.len()..).is_some_and(|rest| [&sizes, rest].concat() == to)
                && is_inside(&offsets, &sizes, from)
        }
    )
};

const INSERT_SLICE: Form = Form {
    operands: &[one("source", &VECTOR), one("dest", &VECTOR)],
    attributes: &[attr("offsets", &I64_LIST), attr("strides", &I64_LIST)],
    relations: &[Relation::SameElement(&["source", "result"]), Relation::Same(&["dest", "result"])],
    syntax: Syntax::Template("$source, $dest$attrs : type(source) into type(dest)"),
    ..rearrangement!("expected a slice with unit strides inside the destination", |ir, op, from, to| {
        let offsets = ir.integers_of(op, "offsets");
        let sizes = [&vec![1; to.len().saturating_sub(from.len())], from].concat();
        offsets.len() == to.len()
            && sizes.len() == to.len()
            && ir.integers_of(op, "strides") == vec![1; from.len()]
            && is_inside(&offsets, &sizes, to)
    })
};

const INTERLEAVE: Form = Form {
    operands: &[one("lhs", &VECTOR), one("rhs", &VECTOR)],
    relations: &[Relation::Same(&["lhs", "rhs"]), Relation::SameElement(&["lhs", "result"])],
    syntax: Syntax::Template("$lhs, $rhs$attrs : type(lhs) -> type(result)"),
    ..rearrangement!("result must be double the width of the inputs", |_, _, from, to| is_doubled(from, to))
};

const DEINTERLEAVE: Form = Form {
    results: &[one("res1", &VECTOR), one("res2", &VECTOR)],
    relations: &[Relation::Same(&["res1", "res2"]), Relation::SameElement(&["source", "res1"])],
    syntax: Syntax::Template("$source$attrs : type(source) -> type(res1)"),
    name_result: named!("res1,res2"),
    ..rearrangement!("results must be half the width of the source", |_, _, from, to| is_doubled(to, from))
};

const EXTRACT: Form = Form {
    operands: &[one("source", &VECTOR), variadic(POSITION.operands, &INDEX)],
    results: &[one("result", &LANES)],
    attributes: &[attr(POSITION.constants, &I64_ARRAY)],
    relations: &[Relation::SameElement(&["source", "result"])],
    syntax: Syntax::Template(
        "$source{}mixed(dynamic_position static_position)$attrs : type(result) from type(source)",
    ),
    verify: Some(|&Verifier { ir, .. }, op| {
        check_position(ir, op, operand_shape(ir, op, 0), result_shape(ir, op))
    }),
    ..PURE
};

const INSERT: Form = Form {
    operands: &[one("source", &LANES), one("dest", &VECTOR), variadic(POSITION.operands, &INDEX)],
    results: &[one("result", &VECTOR)],
    relations: INSERT_SLICE.relations,
    syntax: Syntax::Template(
        "$source, $dest mixed(dynamic_position static_position)$attrs : type(source) into type(dest)",
    ),
    verify: Some(|&Verifier { ir, .. }, op| {
        check_position(ir, op, result_shape(ir, op), operand_shape(ir, op, 0))
    }),
    ..EXTRACT
};

const SHUFFLE: Form = Form {
    operands: &[one("v1", &VECTOR), one("v2", &VECTOR)],
    results: &[one("vector", &VECTOR)],
    attributes: &[attr("mask", &I64_ARRAY)],
    relations: &[Relation::SameElement(&["v1", "v2", "vector"])],
    syntax: Syntax::Custom(parse_shuffle, |printer, op| {
        let ir = printer.ir;
        print_integers(
            printer.text(" ").values(ir.operands(op)).text(" "),
            ir.attr(op, "mask").unwrap_or(Attr::UNIT),
        );
        printer.other_attributes(op, &["mask"]).text(" : ").types_of(ir.operands(op));
    }),
    verify: Some(verify_shuffle),
    ..PURE
};

const FROM_ELEMENTS: Form = Form {
    operands: &[variadic("elements", &ANYTHING)],
    results: &[one("dest", &VECTOR)],
    relations: &[is_element_of("elements", "dest", "operand types match result element type")],
    syntax: Syntax::Template("$elements$attrs : type(dest)"),
    verify: Some(|&Verifier { ir, .. }, op| {
        check_elements(ir, op, ir.result_type(op), &types_of(ir, ir.operands(op)))
    }),
    ..PURE
};

const TO_ELEMENTS: Form = Form {
    operands: &[one("source", &VECTOR)],
    results: &[variadic("elements", &ANYTHING)],
    syntax: Syntax::Custom(parse_to_elements, |printer, op| {
        let source = printer.ir.operands(op)[0];
        printer.text(" ").value(source).other_attributes(op, &[]).text(" : ").type_of(source);
    }),
    verify: Some(|&Verifier { ir, .. }, op| {
        check_elements(ir, op, ir.operand_type(op, 0), &result_types(ir, op))
    }),
    ..PURE
};

const FUSED: Form = Form {
    operands: &[one("lhs", &FLOATS), one("rhs", &FLOATS), one("acc", &FLOATS)],
    results: &[one("result", &VECTOR)],
    relations: &[Relation::Same(&["lhs", "rhs", "acc", "result"])],
    syntax: Syntax::Template("$lhs, $rhs, $acc$attrs : type(lhs)"),
    ..PURE
};

const STEP: Form = Form {
    results: &[one("result", &VECTOR)],
    relations: &[Relation::Holds("the result is a 1-D vector of index", |ir, op| {
        matches!(ir.as_shaped(ir.result_type(op)), Some(([_], Type::INDEX)))
    })],
    syntax: Syntax::Template("$attrs : type(result)"),
    ..PURE
};

const CONSTANT_MASK: Form = Form {
    results: &[one("result", &MASK)],
    attributes: &[attr("mask_dim_sizes", &I64_ARRAY)],
    syntax: Syntax::Template("$mask_dim_sizes$attrs : type(result)"),
    verify: Some(|&Verifier { ir, .. }, op| {
        check_mask_rank(ir, op, ir.integers_of(op, "mask_dim_sizes").len())
    }),
    ..PURE
};

const CREATE_MASK: Form = Form {
    operands: &[variadic("sizes", &INDEX)],
    attributes: &[],
    syntax: Syntax::Template("$sizes$attrs : type(result)"),
    verify: Some(|&Verifier { ir, .. }, op| check_mask_rank(ir, op, ir.operands(op).len())),
    ..CONSTANT_MASK
};

const PRINT: Form = Form {
    operands: &[optional("source", &ANYTHING)],
    attributes: &[
        attr(
            "punctuation",
            &AttrRule {
                default: Some(|ir| Punctuation::NewLine.attr(ir)),
                ..keywords::bracketed::<Punctuation>()
            },
        ),
        optional_attr("stringLiteral", &ANY_ATTR),
    ],
    syntax: Syntax::Template(
        "{ $source : type(source)}{ str $stringLiteral}{ punctuation $punctuation}$attrs",
    ),
    ..Form::EMPTY
};

fn is_inside(offsets: &[i64], sizes: &[i64], shape: &[i64]) -> bool {
    let mut dims = offsets.iter().zip(sizes).zip(shape);
    dims.all(|((&offset, &size), &extent)| offset >= 0 && size > 0 && offset <= extent - size)
}

fn is_doubled(half: &[i64], whole: &[i64]) -> bool {
    let (last, outer) = half.split_last().unwrap_or((&1, &[]));
    whole.split_last().is_some_and(|split| split.1 == outer && Some(*split.0) == last.checked_mul(2))
}

fn check_position(ir: &Ir, op: Op, whole: &[i64], part: &[i64]) -> Checked {
    let position = check_mixed(ir, op, POSITION)?;
    // A vector of one element and that element stand for each other.
    let is_rest = |rest: &[i64]| rest == part || (rest.is_empty() && part == [1]);
    let fits = whole.get(position.len()..).is_some_and(is_rest);
    require!(ir, op, fits, "expected the position and the part's rank to add up to the vector's rank");
    for (number, (&index, &extent)) in (1..).zip(position.iter().zip(whole)) {
        require!(
            ir,
            op,
            index == DYNAMIC || (POISON_INDEX..extent).contains(&index),
            "expected position attribute #{number} to be a non-negative integer smaller than the corresponding vector dimension or poison (-1)"
        );
    }
    Ok(())
}

fn check_elements(ir: &Ir, op: Op, vector: Type, elements: &[Type]) -> Checked {
    let are_lanes = elements.iter().all(|&ty| ty == lane_type(ir, vector));
    let fits = are_lanes && ir.element_count(vector) == Some(elements.len() as u64);
    require!(ir, op, fits, "expects one value for each element of '{}'", ir.show(vector));
    Ok(())
}

fn check_mask_rank(ir: &Ir, op: Op, sizes: usize) -> Checked {
    require!(
        ir,
        op,
        sizes == result_shape(ir, op).len().max(1),
        "must specify a size for each result vector dimension"
    );
    Ok(())
}

/// `%a, %b [0, 2] : type, type`.
fn parse_shuffle(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let start = parser.offset();
    let operands = parser.operands()?;
    let mask: Vec<i64> = parser.list(b"[]", Parser::integer)?;
    parser.optional_attributes(state)?;
    parser.expect(b':')?;
    let types = parser.types()?;
    parser.resolve_all(state, &operands, &types, start)?;
    let ir = &mut *parser.ir;
    let shape = [&[mask.len().max(1) as i64], shape_of(ir, types[0]).get(1..).unwrap_or_default()].concat();
    let element = lane_type(ir, types[0]);
    state.result_types.push(ir.make_type(TypeData::Vector { shape: shape.into(), scalable: 0, element }));
    let mask = ir.dense_array_attr(Type::I64, mask);
    state.set_attr(ir, "mask", mask);
    Ok(())
}

fn verify_shuffle(&Verifier { ir, .. }: &Verifier<'_>, op: Op) -> Checked {
    let shapes = [operand_shape(ir, op, 0), operand_shape(ir, op, 1), result_shape(ir, op)];
    let [first, second, result] = shapes.map(|shape| shape.split_first().unwrap_or((&1, &[])));
    require!(ir, op, first.1 == second.1 && first.1 == result.1, "dimension mismatch");
    let mask = ir.integers_of(op, "mask");
    require!(ir, op, mask.len() as i64 == *result.0, "mask length mismatch");
    for (number, index) in (1..).zip(mask) {
        let is_in_range = (POISON_INDEX..first.0.saturating_add(*second.0)).contains(&index);
        require!(ir, op, is_in_range, "mask index #{number} out of range");
    }
    Ok(())
}

fn parse_to_elements(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let source = parser.operand()?;
    parser.optional_attributes(state)?;
    parser.expect(b':')?;
    let start = parser.offset();
    let ty = parse_type_among(parser, &VECTOR)?;
    let count = parser.ir.element_count(ty).map_or(usize::MAX, |count| count as usize);
    // A short line makes many values.
    parser.ir.expand_by(count.saturating_mul(16)).map_err(|spent| parser.op_error(start, spent))?;
    state.result_types.resize(count, lane_type(parser.ir, ty));
    add_operands(parser, state, &[source], ty).map(drop)
}
