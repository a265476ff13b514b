//! OpenCL.DebugInfo.100 and NonSemantic.Shader.DebugInfo.
//!
//! The two sets share their instruction numbers and operand names, so a rule is keyed by the name.
//! What is a literal in the first is the id of a constant in the second.

use spiracle_binary::{Id, Instruction};
use spiracle_grammar::{
    ExtInstSet, Op, OpenClDebugBaseTypeAttributeEncoding as Encoding, ShaderDebugOp as D,
};
use spiracle_model::want::*;

use super::extended::{named_ids, revision};
use crate::fault::{Check, any_of};
use crate::{Context, Inst};

const SCOPES: &[D] =
    &[D::DebugCompilationUnit, D::DebugFunction, D::DebugLexicalBlock, D::DebugTypeComposite];
const PARAMETERS: &[D] = &[D::DebugTypeTemplateParameter, D::DebugTypeTemplateTemplateParameter];

pub fn check(i: &Inst<'_>, op: D) -> Check {
    i.returns(VOID)?;
    if matches!(op, D::DebugTypeVectorIdEXT | D::DebugTypeCooperativeMatrixKHR) {
        ensure!(revision(i) >= 101, "this needs revision 101 of the set");
    }
    let is_unchecked = matches!(
        op,
        D::DebugTypePtrToMember
            | D::DebugTypeTemplateTemplateParameter
            | D::DebugTypeTemplateParameterPack
            | D::DebugLexicalBlockDiscriminator
            | D::DebugInlinedVariable
            | D::DebugMacroDef
            | D::DebugMacroUndef
    );
    if !is_unchecked {
        named_ids(i).try_for_each(|(at, name)| operand(i, op, at, name))?;
    }
    match op {
        D::DebugTypeVector | D::DebugTypeMatrix => {
            let count = if is_shader_set(i) { i.constant(1) } else { Some(i.input::<u32>(1).into()) };
            ensure!(count.is_none_or(|count| (1..=4).contains(&count)), "the count must be from 1 to 4");
        }
        D::DebugTypeEnum => ensure!(i.constant(6) != Some(0), "the size must be above 0"),
        D::DebugFunctionDefinition => {
            let definition: Id = i.input(1);
            ensure!(
                i.function.is_some_and(|function| function.id == definition),
                "this must be inside {definition}"
            );
            ensure!(i.cx.def(i.id()).number == 0, "this must be in the function's first block");
        }
        _ => {}
    }
    Ok(())
}

fn is_shader_set(i: &Inst<'_>) -> bool {
    i.cx.extended_set(i.raw) == Some(ExtInstSet::ShaderDebug)
}

/// The debug instruction that defines `id`.
fn debug<'m>(cx: &Context<'m>, id: Id) -> Option<(D, Instruction<'m>)> {
    let instruction = cx.module.definition(id).filter(|&instruction| cx.is_debug_info(instruction))?;
    Some((instruction.input(1), instruction))
}

fn operand(i: &Inst<'_>, op: D, at: usize, name: &str) -> Check {
    let found = debug(i.cx, i.input(at)).map(|(op, _)| op);
    let is_none = found == Some(D::DebugInfoNone);
    let one_of = |ops: &[D]| {
        ensure!(found.is_some_and(|op| ops.contains(&op)), "{} must be a {}", i.name(at), any_of(ops));
        Ok(())
    };
    let core = |ops: &[Op]| {
        ensure!(ops.contains(&i.op_of(at)), "{} must come from {}", i.name(at), any_of(ops));
        Ok(())
    };
    match (op, name) {
        (D::DebugTypeBasic | D::DebugTypeComposite | D::DebugTypeEnum, "Size") if is_none => Ok(()),
        (D::DebugTypeTemplateParameter, "Actual Type" | "Value") | (D::DebugTypeEnum, "Underlying Type")
            if is_none =>
        {
            Ok(())
        }
        (D::DebugGlobalVariable, "Variable") | (D::DebugFunction, "Function") if is_none => Ok(()),
        (D::DebugTypePointer, "Base Type") if is_none => Ok(()),
        (D::DebugFunction | D::DebugFunctionDeclaration, "Type") => one_of(&[D::DebugTypeFunction]),
        (D::DebugTypeFunction, "Return Type") if i.op_of(at) == Op::TypeVoid => Ok(()),
        (_, "Name" | "Linkage Name" | "File" | "Text" | "Identifier" | "Path") => core(&[Op::String]),
        (_, "Compiler Signature" | "Command-line Arguments") => core(&[Op::String]),
        (_, "Source") => one_of(&[D::DebugSource]),
        (D::DebugTypeInheritance, "Child" | "Parent") => one_of(&[D::DebugTypeComposite]),
        (D::DebugTypeMember, "Parent") => one_of(&[D::DebugTypeComposite]),
        (D::DebugTypeCooperativeMatrixKHR | D::DebugTypeVectorIdEXT, _) if at > 0 => {
            i.takes(at, U32.constant())
        }
        (_, "Parent" | "Scope") => one_of(SCOPES),
        (D::DebugTypeVector, "Base Type") | (_, "Component Type") => one_of(&[D::DebugTypeBasic]),
        (_, "Vector Type") => one_of(&[D::DebugTypeVector]),
        (_, "Base Type" | "Type" | "Underlying Type" | "Actual Type" | "Return Type" | "Parameter Types") => {
            let is_type = found.is_some_and(|found| {
                (D::DebugTypeBasic..=D::DebugTypeTemplate).contains(&found)
                    || (D::DebugTypeMatrix..=D::DebugTypeCooperativeMatrixKHR).contains(&found)
                    || PARAMETERS.contains(&found) && name != "Base Type"
            });
            ensure!(is_type, "{} must be a debug type", i.name(at));
            Ok(())
        }
        (_, "Component Counts") => component_count(i, at),
        (_, "Members") => one_of(&[
            D::DebugTypeMember,
            D::DebugFunction,
            D::DebugFunctionDeclaration,
            D::DebugTypeInheritance,
            D::DebugTypeComposite,
        ]),
        (_, "Target") => one_of(&[D::DebugTypeComposite, D::DebugFunction]),
        (_, "Parameters") => one_of(PARAMETERS),
        (_, "Static Member Declaration") => one_of(&[D::DebugTypeMember]),
        (_, "Declaration") => one_of(&[D::DebugFunctionDeclaration]),
        (_, "Inlined At" | "Inlined") => one_of(&[D::DebugInlinedAt]),
        (_, "Local Variable") => one_of(&[D::DebugLocalVariable]),
        (_, "Expression") => one_of(&[D::DebugExpression]),
        (_, "Compilation Unit") => one_of(&[D::DebugCompilationUnit]),
        (D::DebugExpression, _) => one_of(&[D::DebugOperation]),
        (D::DebugFunctionDefinition, "Function") | (_, "Entry Point") => one_of(&[D::DebugFunction]),
        (_, "Function" | "Definition") => core(&[Op::Function]),
        (D::DebugDeclare, "Variable") => core(&[Op::Variable, Op::UntypedVariableKHR, Op::FunctionParameter]),
        (D::DebugGlobalVariable, "Variable") if !i.cx.is_constant(i.input(at)) => {
            core(&[Op::Variable, Op::UntypedVariableKHR])
        }
        (_, "Indexes") if found.is_none() => i.takes(at, INT),
        (_, "Indexes") => one_of(&[D::DebugLocalVariable, D::DebugGlobalVariable]),
        // The enumerators are pairs of a value and a name.
        (D::DebugTypeEnum, _) if at >= 8 => {
            core(&[if at.is_multiple_of(2) { Op::Constant } else { Op::String }])
        }
        (D::DebugValue, "Value") | (_, "Variable" | "Entity") => Ok(()),
        (_, "Size" | "Offset") => i.takes(at, SCALAR.constant()),
        (_, "Value") => i.takes_constant(at),
        (_, "Column Major") => i.takes(at, BOOL.constant()),
        _ if is_shader_set(i) => core(&[Op::Constant]).and_then(|()| i.takes(at, U32)),
        _ => Ok(()),
    }
}

/// A dimension of an array is a constant, or a variable of an unsigned type.
fn component_count(i: &Inst<'_>, at: usize) -> Check {
    let cx = i.cx;
    let is_shader_set = is_shader_set(i);
    let is_count = match debug(cx, i.input(at)) {
        Some((D::DebugLocalVariable | D::DebugGlobalVariable, variable)) => debug(cx, variable.input(3))
            .is_some_and(|(op, basic)| {
                let encoding =
                    if is_shader_set { cx.constant_word(basic.input(4)) } else { Some(basic.input(4)) };
                op == D::DebugTypeBasic
                    && encoding == Some(Encoding::Unsigned)
                    && matches!(cx.constant(basic.input(3)), Some(32 | 64))
            }),
        _ if !i.type_of(at).is(if is_shader_set { INT } else { UINT }.bits(32 | 64)) => false,
        _ if is_shader_set => cx.is_constant(i.input(at)),
        _ => i.constant(at).is_some_and(|count| count > 0),
    };
    ensure!(
        is_count,
        "{} must be a 32- or 64-bit integer constant, or a debug variable of such an unsigned type",
        i.name(at)
    );
    Ok(())
}
