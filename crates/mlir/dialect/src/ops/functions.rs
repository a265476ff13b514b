//! Functions, and the graphs that are shaped like them.

use spiracle_grammar::Decoration;

use super::prelude::*;
use super::variables::is_physical_pointer;
use crate::decorations::argument_has;

rows! {
    FUNCTION => func = Function;
    GRAPH => ARM.Graph = GraphARM;
    GRAPH_CONSTANT => ARM.GraphConstant = GraphConstantARM;
    GRAPH_OUTPUTS => ARM.GraphOutputs @ GraphOutputs;
}

macro_rules! function_attributes {
    ($($more:expr),*) => {
        &[
            attr(key::FUNCTION_TYPE, &SIGNATURE),
            attr(key::SYMBOL_NAME, &STRING),
            optional_attr(key::ARGUMENT_ATTRIBUTES, &DICTIONARIES),
            optional_attr(key::RESULT_ATTRIBUTES, &DICTIONARIES),
            $($more),*
        ]
    };
}

const FUNCTION: Form = Form {
    attributes: function_attributes!(
        attr(key::FUNCTION_CONTROL, &FUNCTION_CONTROL),
        optional_attr(key::LINKAGE, &LINKAGE)
    ),
    regions: 1,
    traits: Traits::ISOLATED.and(Traits::FUNCTION).and(Traits::SYMBOL).and(Traits::IN_MODULE),
    syntax: Syntax::Custom(parse_function, print_function),
    verify: Some(verify_function),
    verify_regions: Some(verify_only_spirv),
    ..Form::EMPTY
};

const GRAPH: Form = Form {
    attributes: function_attributes!(
        optional_attr(key::ENTRY_POINT, &BOOL_ATTR),
        optional_attr(key::EXPLICIT_PORTS, &ANY_ATTR)
    ),
    syntax: Syntax::Custom(
        |parser, state| {
            parser.function_signature(state).and_then(|arguments| parser.function_body(state, &arguments))
        },
        |printer, op| printer.function_signature(op).function_body(op, &[]),
    ),
    verify: Some(verify_graph),
    verify_regions: None,
    ..FUNCTION
};

const IN_GRAPH: Relation = Relation::Holds("op must appear in a spirv.ARM.Graph op's block", |ir, op| {
    ir.parent_op(op).is_some_and(|parent| ir.code(parent) == Opcode::GraphARM.into())
});

const GRAPH_CONSTANT: Form = Form {
    results: &[one("output", &TENSOR)],
    attributes: &[attr(key::GRAPH_CONSTANT_ID, &I32_ATTR)],
    relations: &[IN_GRAPH],
    syntax: Syntax::Template("$attrs : type(output)"),
    ..PURE
};

const GRAPH_OUTPUTS: Form = Form {
    operands: &[variadic("values", &TENSOR)],
    traits: Traits::PURE.and(Traits::TERMINATOR),
    relations: &[IN_GRAPH],
    syntax: Syntax::Template("$values$attrs : type(values)"),
    verify: Some(verify_graph_outputs),
    ..Form::EMPTY
};

fn parse_function(parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
    let arguments = parser.function_signature(state)?;
    super::module::quoted_attr(parser, state, key::FUNCTION_CONTROL, enums::FUNCTION_CONTROL)?;
    parser.function_body(state, &arguments)
}

fn print_function(printer: &mut Printer<'_>, op: Op) {
    super::module::print_quoted(printer.function_signature(op), op, key::FUNCTION_CONTROL);
    printer.function_body(op, &[key::FUNCTION_CONTROL]);
}

fn verify_function(&Verifier { ir, .. }: &Verifier<'_>, op: Op) -> Checked {
    let (inputs, results) = ir.signature(op).unwrap_or_default();
    require!(ir, op, results.len() <= 1, "cannot have more than one result");
    for (index, &input) in inputs.iter().enumerate() {
        let attributes =
            ir.array_of(op, key::ARGUMENT_ATTRIBUTES).get(index).copied().unwrap_or(Attr::EMPTY_DICTIONARY);
        let (subject, either) = match ir.pointee(input) {
            Some(pointee) if ir.as_pointer(pointee).is_some() && is_physical_pointer(ir, pointee) => (
                "a pointer points to a physical buffer pointer",
                [Decoration::AliasedPointer, Decoration::RestrictPointer],
            ),
            Some(pointee)
                if ir.as_pointer(pointee).is_none()
                    && (is_physical_pointer(ir, input) || is_physical_pointer(ir, pointee)) =>
            {
                ("physical buffer pointer", [Decoration::Aliased, Decoration::Restrict])
            }
            _ => continue,
        };
        // The general form of decorations comes from binaries, whose rules are the validator's.
        let is_decorated = either.iter().any(|&one| argument_has(ir, attributes, one))
            || ir.entry(attributes, key::ARGUMENT_DECORATIONS).is_some();
        require!(
            ir,
            op,
            is_decorated,
            "with {subject} must be decorated either '{}' or '{}'",
            either[0],
            either[1]
        );
    }
    Ok(())
}

fn verify_only_spirv(&Verifier { ir, .. }: &Verifier<'_>, function: Op) -> Checked {
    if ir.parent_op(function).is_none_or(|parent| ir.code(parent) != Pseudo::Module.into()) {
        return Ok(());
    }
    let foreign = ir.children(function).find(|&op| ir.code(op) == Code::Foreign);
    foreign.map_or(Ok(()), |op| Err(ir.error(op, "functions in 'spirv.module' can only contain spirv.* ops")))
}

fn verify_graph(&Verifier { ir, .. }: &Verifier<'_>, op: Op) -> Checked {
    let (inputs, results) = ir.signature(op).unwrap_or_default();
    require!(ir, op, !results.is_empty(), "there should be at least one result");
    if ir.attr(op, key::EXPLICIT_PORTS).is_some() {
        return Ok(());
    }
    for (noun, types) in [("argument", inputs), ("result", results)] {
        for (index, &ty) in types.iter().enumerate() {
            let is_tensor = matches!(ir.spirv_type(ty), Some(SpirvType::Tensor { .. }));
            require!(
                ir,
                op,
                is_tensor,
                "type of {noun} #{index} must be a TensorArmType, but got '{}'",
                ir.show(ty)
            );
        }
    }
    Ok(())
}

fn verify_graph_outputs(&Verifier { ir, function, .. }: &Verifier<'_>, op: Op) -> Checked {
    let (_, results) = function.and_then(|graph| ir.signature(graph)).unwrap_or_default();
    let count = ir.operands(op).len();
    require!(
        ir,
        op,
        count == results.len(),
        "is returning {count} value(s) but enclosing spirv.ARM.Graph requires {} result(s)",
        results.len()
    );
    let Some(index) = (0..count).find(|&index| ir.operand_type(op, index) != results[index]) else {
        return Ok(());
    };
    let (found, wanted) = (ir.show(ir.operand_type(op, index)), ir.show(results[index]));
    Err(ir.error(
        op,
        format_args!(
            "type of return operand {index} ('{found}') doesn't match graph result type ('{wanted}')"
        ),
    ))
}
