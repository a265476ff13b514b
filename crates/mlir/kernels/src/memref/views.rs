//! The ops that look at memory another way, or ask about its shape.

use spiracle_ir::{AttrSpec, ValueSpec};

use crate::prelude::*;

const PERMUTATION: &str = "permutation";
pub const OFFSETS: MixedList = MixedList { operands: "offsets", constants: "static_offsets" };
pub const SIZES: MixedList = MixedList { operands: "sizes", constants: "static_sizes" };
pub const STRIDES: MixedList = MixedList { operands: "strides", constants: "static_strides" };
pub const OUTPUT_SHAPE: MixedList = MixedList { operands: "output_shape", constants: "static_output_shape" };

rows! { "memref":
    SUBVIEW => "subview";
    REINTERPRET => "reinterpret_cast";
    Form { name_result: named!("cast"), ..CAST } => "cast";
    Form { name_result: named!("memspacecast"), ..CAST } => "memory_space_cast";
    EXPAND => "expand_shape";
    COLLAPSE => "collapse_shape";
    RESHAPE => "reshape";
    TRANSPOSE => "transpose";
    VIEW => "view";
    ASSUME => "assume_alignment";
    DISTINCT => "distinct_objects";
    DIM => "dim";
    RANK => "rank";
    METADATA => "extract_strided_metadata";
    POINTER => "extract_aligned_pointer_as_index";
}

const CAST: Form = Form {
    operands: &[one("source", &ANY_MEMREF)],
    results: &[one("result", &ANY_MEMREF)],
    syntax: Syntax::Template("$source$attrs : type(source) to type(result)"),
    verify: Some(|&Verifier { ir, .. }, op| {
        let (from, to) = (ir.operand_type(op, 0), ir.result_type(op));
        let [shown_from, shown_to] = [from, to].map(|ty| ir.show(ty));
        require!(
            ir,
            op,
            are_compatible(ir, from, to),
            "operand type '{shown_from}' and result type '{shown_to}' are cast incompatible"
        );
        Ok(())
    }),
    ..PURE
};

const RANKED_VIEW: Form = Form {
    operands: &[one("source", &MEMREF)],
    results: &[one("result", &MEMREF)],
    relations: &[Relation::SameElement(&["source", "result"])],
    ..PURE
};

const fn strided_operands(source: &'static spiracle_ir::Constraint) -> [ValueSpec; 4] {
    [
        one("source", source),
        variadic(OFFSETS.operands, &INDEX),
        variadic(SIZES.operands, &INDEX),
        variadic(STRIDES.operands, &INDEX),
    ]
}

const STRIDED_CONSTANTS: &[AttrSpec] = &[
    attr(OFFSETS.constants, &I64_ARRAY),
    attr(SIZES.constants, &I64_ARRAY),
    attr(STRIDES.constants, &I64_ARRAY),
];

const SUBVIEW: Form = Form {
    operands: &strided_operands(&MEMREF),
    attributes: STRIDED_CONSTANTS,
    syntax: Syntax::Template(
        "$source{}mixed(offsets) mixed(sizes) mixed(strides)$attrs : type(source) to type(result)",
    ),
    verify: Some(|&Verifier { ir, .. }, op| {
        let rank = operand_shape(ir, op, 0).len();
        check_strided_lists(ir, op, [rank; 3])?;
        let is_reduced = kept_dimensions(ir, op).is_some();
        require!(
            ir,
            op,
            is_reduced,
            "expected result type to have the given sizes, or a rank-reduced version"
        );
        Ok(())
    }),
    name_result: named!("subview"),
    ..RANKED_VIEW
};

const REINTERPRET: Form = Form {
    operands: &strided_operands(&ANY_MEMREF),
    relations: &[],
    syntax: Syntax::Template(
        "$source to offset: mixed(offsets), sizes: mixed(sizes), strides: mixed(strides)$attrs : type(source) to type(result)",
    ),
    verify: Some(|&Verifier { ir, .. }, op| {
        let is_same = memref_element(ir, ir.operand_type(op, 0)) == memref_element(ir, ir.result_type(op));
        require!(ir, op, is_same, "different element types specified for source and result");
        let rank = result_shape(ir, op).len();
        check_strided_lists(ir, op, [1, rank, rank])
    }),
    name_result: named!("reinterpret_cast"),
    ..SUBVIEW
};

const COLLAPSE: Form = Form {
    attributes: &[attr("reassociation", &I64_LISTS)],
    syntax: Syntax::Template("$source $reassociation$attrs : type(source) into type(result)"),
    verify: Some(|&Verifier { ir, .. }, op| {
        check_groups(ir, op, operand_shape(ir, op, 0), result_shape(ir, op))
    }),
    name_result: named!("collapse_shape"),
    ..RANKED_VIEW
};

const EXPAND: Form = Form {
    operands: &[one("source", &MEMREF), variadic(OUTPUT_SHAPE.operands, &INDEX)],
    attributes: &[attr("reassociation", &I64_LISTS), attr(OUTPUT_SHAPE.constants, &I64_ARRAY)],
    syntax: Syntax::Template(
        "$source $reassociation output_shape mixed(output_shape)$attrs : type(source) into type(result)",
    ),
    verify: Some(|&Verifier { ir, .. }, op| {
        let extents = check_mixed(ir, op, OUTPUT_SHAPE)?.len();
        require!(
            ir,
            op,
            extents == result_shape(ir, op).len(),
            "expected an extent for each result dimension"
        );
        check_groups(ir, op, result_shape(ir, op), operand_shape(ir, op, 0))
    }),
    name_result: named!("expand_shape"),
    ..RANKED_VIEW
};

const RESHAPE: Form = Form {
    operands: &[one("source", &ANY_MEMREF), one("shape", &MEMREF)],
    syntax: Syntax::Template("$source($shape)$attrs : $signature"),
    verify: Some(|&Verifier { ir, .. }, op| {
        let is_same = memref_element(ir, ir.operand_type(op, 0)) == memref_element(ir, ir.result_type(op));
        require!(ir, op, is_same, "element types of source and destination memref types should be the same");
        let is_list = operand_shape(ir, op, 1).len() == 1
            && is_int_or_index(ir, ir.element_or_self(ir.operand_type(op, 1)));
        require!(ir, op, is_list, "operand #1 must be 1D memref of signless integer or index values");
        let rank = ir.as_memref(ir.result_type(op)).map(|result| result.shape.len() as i64);
        let fits = rank.is_none_or(|rank| operand_shape(ir, op, 1) == [rank]);
        require!(ir, op, fits, "length of shape operand differs from the result's memref rank");
        Ok(())
    }),
    name_result: named!("reshape"),
    ..CAST
};

const TRANSPOSE: Form = Form {
    attributes: &[attr(PERMUTATION, &BARE_MAP)],
    syntax: Syntax::Template("$source $permutation$attrs : type(source) to type(result)"),
    verify: Some(|&Verifier { ir, .. }, op| {
        let rank = operand_shape(ir, op, 0).len();
        let dims = ir
            .affine_map_of(op, PERMUTATION)
            .into_iter()
            .flat_map(|map| &map.results)
            .map(|dim| dim.as_dim());
        let fits = is_permutation(dims, rank) && result_shape(ir, op).len() == rank;
        require!(ir, op, fits, "expected a permutation map of same rank as the input");
        Ok(())
    }),
    name_result: named!("transpose"),
    ..RANKED_VIEW
};

/// A map without the `affine_map<>` around it.
static BARE_MAP: AttrRule = AttrRule {
    spelling: Some(spiracle_ir::Spelling {
        parse: |parser| parser.bare_affine_map(),
        print: |printer, attr| {
            if let Some(map) = printer.ir.as_affine_map(attr) {
                printer.bare_affine_map(map);
            }
        },
        is_next: |parser| parser.peek() == b'(',
    }),
    ..AttrRule::new("AffineMap attribute", |ir, attr| ir.as_affine_map(attr).is_some())
};

const VIEW: Form = Form {
    operands: &[one("source", &BYTES), one("byte_shift", &INDEX), variadic("sizes", &INDEX)],
    relations: &[],
    syntax: Syntax::Template("$source[$byte_shift][$sizes]$attrs : type(source) to type(result)"),
    verify: Some(|verifier, op| super::check_dynamic_sizes(verifier.ir, op, "sizes")),
    name_result: named!("view"),
    ..RANKED_VIEW
};

static BYTES: spiracle_ir::Constraint = any_class("1D memref of 8-bit signless integer values", |ir, ty| {
    ir.as_memref(ty).is_some_and(|memref| memref.shape.len() == 1 && memref.element == Type::I8)
});

const ASSUME: Form = Form {
    attributes: &[attr("alignment", &I32_ATTR)],
    relations: &[Relation::AllSame],
    syntax: Syntax::Template("$source, $alignment$attrs : type(source)"),
    name_result: named!("assume_align"),
    ..RANKED_VIEW
};

const DISTINCT: Form = Form {
    operands: &[variadic("memrefs", &MEMREF)],
    results: &[variadic("results", &MEMREF)],
    syntax: Syntax::Custom(
        |parser, state| {
            parse_typed_operands(parser, state)?;
            state.result_types.extend(types_of(parser.ir, &state.operands));
            Ok(())
        },
        |printer, op| {
            let memrefs = printer.ir.operands(op);
            printer.text(" ").values(memrefs).text(" : ").types_of(memrefs);
        },
    ),
    verify: Some(|&Verifier { ir, .. }, op| check_passed(ir, op, ir.operands(op), &result_types(ir, op))),
    ..PURE
};

const DIM: Form = Form {
    operands: &[one("source", &ANY_MEMREF), one("index", &INDEX)],
    results: &[one("result", &INDEX)],
    syntax: Syntax::Template("$attrs $source, $index : type(source)"),
    name_result: named!("dim"),
    ..PURE
};

const RANK: Form = Form {
    operands: &[one("source", &ANY_MEMREF)],
    syntax: Syntax::Template("$source$attrs : type(source)"),
    name_result: None,
    ..DIM
};

const POINTER: Form = Form {
    syntax: Syntax::Template("$source : type(source) -> type(result)$attrs"),
    name_result: named!("intptr"),
    ..RANK
};

const METADATA: Form = Form {
    operands: &[one("source", &MEMREF)],
    results: &[variadic("results", &ANYTHING)],
    syntax: Syntax::Template("$source : type(source) -> type(results)$attrs"),
    verify: Some(|&Verifier { ir, .. }, op| {
        let results = result_types(ir, op);
        let base = results.first().and_then(|&base| ir.as_memref(base)).filter(|base| base.shape.is_empty());
        let fits = base.map(|base| base.element) == element_of(ir, ir.operand_type(op, 0))
            && results[1..] == vec![Type::INDEX; 1 + 2 * operand_shape(ir, op, 0).len()];
        require!(ir, op, fits, "must give a base, an offset, and a size and a stride for each dimension");
        Ok(())
    }),
    name_result: Some(|ir, op, name| match operand_shape(ir, op, 0).len() {
        0 => name.push_str("base_buffer,offset"),
        rank => name.push_str(&format!("base_buffer,offset,sizes:{rank},strides:{rank}")),
    }),
    ..PURE
};

fn memref_element(ir: &Ir, ty: Type) -> Option<Type> {
    if let TypeData::MemRef { element, .. } = *ir.type_data(ty) { Some(element) } else { None }
}

/// Whether two memrefs may have the same elements and shape.
pub(super) fn are_compatible(ir: &Ir, one: Type, other: Type) -> bool {
    let may_be_equal = |(one, other): (&i64, &i64)| one == other || *one == DYNAMIC || *other == DYNAMIC;
    let have_one_shape = match (ir.as_memref(one), ir.as_memref(other)) {
        (Some(one), Some(other)) => {
            one.shape.len() == other.shape.len() && one.shape.iter().zip(other.shape).all(may_be_equal)
        }
        _ => true,
    };
    have_one_shape && memref_element(ir, one) == memref_element(ir, other)
}

fn check_strided_lists(ir: &Ir, op: Op, lengths: [usize; 3]) -> Checked {
    for (list, expected) in [OFFSETS, SIZES, STRIDES].into_iter().zip(lengths) {
        let found = check_mixed(ir, op, list)?.len();
        require!(ir, op, found == expected, "expected {expected} {}, got {found}", list.operands);
    }
    Ok(())
}

/// The dimensions of its source that a `memref.subview` keeps. It may drop those of size 1.
pub fn kept_dimensions(ir: &Ir, op: Op) -> Option<Vec<usize>> {
    let mut wanted = result_shape(ir, op).iter().peekable();
    let mut kept = Vec::new();
    for (dim, size) in ir.integers_of(op, SIZES.constants).into_iter().enumerate() {
        match wanted.next_if(|&&extent| extent == size) {
            Some(_) => kept.push(dim),
            None if size == 1 => {}
            None => return None,
        }
    }
    wanted.next().is_none().then_some(kept)
}

/// For each collapsed dimension, the expanded ones that make it up.
pub fn reassociation(ir: &Ir, op: Op) -> Vec<Vec<usize>> {
    let group = |&group: &Attr| ir.as_integers(group).into_iter().flatten().map(|dim| dim as usize).collect();
    ir.array_of(op, "reassociation").iter().map(group).collect()
}

fn check_groups(ir: &Ir, op: Op, expanded: &[i64], collapsed: &[i64]) -> Checked {
    let groups = reassociation(ir, op);
    let covers =
        groups.concat().into_iter().eq(0..expanded.len()) && groups.iter().all(|group| !group.is_empty());
    let is_scalar = collapsed.is_empty() && expanded.iter().all(|&extent| extent == 1);
    require!(
        ir,
        op,
        groups.len() == collapsed.len() && (covers || is_scalar),
        "reassociation indices must be contiguous"
    );
    for (dim, (group, &extent)) in groups.iter().zip(collapsed).enumerate() {
        let parts = group.iter().map(|&part| expanded[part]);
        let product = parts
            .map(|part| Some(part).filter(|&part| part != DYNAMIC))
            .try_fold(1i64, |all, part| all.checked_mul(part?));
        let fits = extent == DYNAMIC || product.is_none_or(|product| product == extent);
        require!(
            ir,
            op,
            fits,
            "collapsed dim size ({extent}) must equal the size of reassociation group {dim}"
        );
    }
    Ok(())
}
