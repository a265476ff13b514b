//! Folding an instruction to an interned constant.

use spiracle_ssa::Module;
use spiracle_ssa::evaluate::Accuracy::{self, Approximate, CorrectlyRounded, Exact};

use crate::assemble;

const DECLARATIONS: &str = "
    %void = OpTypeVoid %bool = OpTypeBool %char = OpTypeInt 8 1 %short = OpTypeInt 16 1 %int = OpTypeInt 32 1
    %long = OpTypeInt 64 1 %float = OpTypeFloat 32 %chars = OpTypeVector %char 2 %floats = OpTypeVector %float 2
    %matrix = OpTypeMatrix %floats 2 %split = OpTypeStruct %float %int %signature = OpTypeFunction %void
    %minus = OpConstant %char -100 %seven = OpConstant %char 7 %special = OpSpecConstant %char 7
    %pair = OpConstantComposite %chars %minus %seven %zeros = OpConstantNull %chars
    %half = OpConstant %float 0.5 %six = OpConstant %float 6 %big = OpConstant %float 300.5
    %left = OpConstantComposite %floats %six %half %right = OpConstantComposite %floats %half %six
    %square = OpConstantComposite %matrix %left %right";

/// Whether `instruction` folds to the very constant that `expected` declares last.
fn folds(instruction: &str, decoration: &str, least: Accuracy, expected: &str) -> Option<bool> {
    let text = format!(
        r#"OpCapability Shader OpCapability Linkage OpCapability Int8 OpCapability Int64
        %glsl = OpExtInstImport "GLSL.std.450" OpMemoryModel Logical GLSL450 {decoration} {DECLARATIONS} {expected}
        %f = OpFunction %void None %signature %entry = OpLabel %it = {instruction} OpReturn OpFunctionEnd"#
    );
    let mut module = Module::read(&assemble(&text)).unwrap();
    let function = &module.functions[0];
    let inst = function.insts().next().unwrap();
    let folded = module.globals.fold(function.get(inst), least, &module.capabilities)?;
    Some(module.declarations.last() == Some(&folded))
}

#[test]
fn constants_fold_to_the_interned_constant() {
    let vector = "%a = OpConstant %char 100 %b = OpConstant %char -7 %c = OpConstantComposite %chars %a %b";
    let members = "%a = OpConstant %float 0.75 %b = OpConstant %int 3 %c = OpConstantComposite %split %a %b";
    for (instruction, least, expected) in [
        ("OpISub %chars %zeros %pair", Exact, vector),
        ("OpSConvert %long %minus", Exact, "%c = OpConstant %long -100"),
        ("OpSLessThan %bool %minus %seven", Exact, "%c = OpConstantTrue %bool"),
        ("OpFMul %float %six %half", CorrectlyRounded, "%c = OpConstant %float 3"),
        ("OpExtInst %split %glsl FrexpStruct %six", CorrectlyRounded, members),
        ("OpExtInst %float %glsl Determinant %square", Approximate, "%c = OpConstant %float 35.75"),
    ] {
        assert_eq!(folds(instruction, "", least, expected), Some(true), "{instruction}");
    }
}

#[test]
fn decorations_change_a_conversion() {
    for (ty, decoration, value) in
        [("%int", "FPRoundingMode RTP", 301), ("%char", "SaturatedConversion", 127)]
    {
        let instruction = format!("OpConvertFToS {ty} %big");
        let expected = format!("%c = OpConstant {ty} {value}");
        let folded =
            folds(&instruction, &format!("OpDecorate %it {decoration}"), CorrectlyRounded, &expected);
        assert_eq!(folded, Some(true), "{decoration}");
    }
}

#[test]
fn what_is_not_certain_stays() {
    for (instruction, why) in [
        ("OpSDiv %chars %pair %zeros", "undefined"),
        ("OpIAdd %char %seven %special", "specialized"),
        ("OpFDiv %float %six %half", "approximate"),
        ("OpSConvert %short %seven", "without Int16"),
    ] {
        assert_eq!(folds(instruction, "", CorrectlyRounded, ""), None, "{why}");
    }
}
