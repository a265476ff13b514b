//! Damaged and very large modules, and how many errors are reported.

use spiracle_binary::Module;
use spiracle_validate::{Options, validate};

use crate::{assemble, errors, rules};

const PREAMBLE: &str = "OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450
    %void = OpTypeVoid %action = OpTypeFunction %void %bool = OpTypeBool %yes = OpConstantTrue %bool\n";

fn function(name: usize, body: &str) -> String {
    format!("%f{name} = OpFunction %void None %action %start{name} = OpLabel {body} OpReturn OpFunctionEnd\n")
}

#[test]
fn damage_is_judged_without_a_panic_and_a_cut_is_always_refused() {
    let mut random = fastrand::Rng::with_seed(3);
    for file in rules::files() {
        let words = assemble(&file.text, &file.options).module.into_words();
        let is_valid =
            |words| Module::from_words(words).is_ok_and(|module| validate(&module, &file.options).is_empty());
        let refused = (0..500).filter(|_| {
            let mut damaged = words.clone();
            for _ in 0..random.u8(1..4) {
                let choices = [random.u32(..words[3]), words[random.usize(..words.len())], random.u32(..)];
                damaged[random.usize(1..words.len())] = choices[random.usize(..3)];
            }
            !is_valid(damaged)
        });
        assert!(refused.count() > 400);
        assert!((1..4).all(|cut| !is_valid(words[..words.len() - cut].to_vec())));
    }
}

#[test]
fn the_errors_past_the_most_are_counted() {
    let body: String = (0..25).map(|number| format!("%x{number} = OpNot %bool %yes\n")).collect();
    let module = assemble(&[PREAMBLE, &function(0, &body)].concat(), &Options::default()).module;
    let errors = validate(&module, &Options::default());
    assert_eq!(errors.len(), 20);
    assert_eq!(errors[19].notes[0].message, "5 of 25 errors are not shown");
}

#[test]
fn an_id_goes_by_its_first_name_and_a_quoted_string_is_left_alone() {
    let text = r#"OpCapability Shader OpMemoryModel Logical GLSL450
        OpEntryPoint Vertex %main "a\"%1" OpEntryPoint Vertex %main "a\"%1"
        OpName %main "first" OpName %main "second"
        %void = OpTypeVoid %action = OpTypeFunction %void
        %main = OpFunction %void None %action %start = OpLabel %x = OpFunctionCall %void %main
        OpReturn OpFunctionEnd"#;
    let errors = validate(&assemble(text, &Options::default()).module, &Options::default());
    let expected = [
        r#"OpEntryPoint: there is already a Vertex entry point named "a\"%1""#,
        "%5 = OpFunctionCall: %1[first] is an entry point, so it cannot be called",
    ];
    assert_eq!(errors.iter().map(ToString::to_string).collect::<Vec<_>>(), expected);
}

#[test]
fn alias_scopes_do_not_hide_the_operands_of_a_tensor_access() {
    let text = r#"OpCapability Shader OpCapability Linkage OpCapability VulkanMemoryModel
        OpCapability CooperativeMatrixKHR OpCapability CooperativeMatrixTensorAddressingNV
        OpCapability TensorAddressingNV OpCapability MemoryAccessAliasingINTEL
        OpExtension "SPV_KHR_cooperative_matrix" OpExtension "SPV_NV_cooperative_matrix2"
        OpExtension "SPV_NV_tensor_addressing" OpExtension "SPV_INTEL_memory_access_aliasing"
        OpMemoryModel Logical Vulkan
        %domain = OpAliasDomainDeclINTEL %scope = OpAliasScopeDeclINTEL %domain
        %scopes = OpAliasScopeListDeclINTEL %scope
        %void = OpTypeVoid %action = OpTypeFunction %void %u32 = OpTypeInt 32 0
        %zero = OpConstant %u32 0 %two = OpConstant %u32 2 %subgroup = OpConstant %u32 3
        %Matrix = OpTypeCooperativeMatrixKHR %u32 %subgroup %two %two %two %matrix = OpUndef %Matrix
        %Layout = OpTypeTensorLayoutNV %two %zero %layout = OpUndef %Layout
        %pointer = OpTypePointer Workgroup %u32 %shared = OpVariable %pointer Workgroup"#;
    let store = "OpCooperativeMatrixStoreTensorNV %shared %matrix %layout AliasScopeINTELMask %scopes None";
    assert_eq!(errors(&format!("{text} {}", function(0, store)), &Options::default()), [""; 0]);
}

#[test]
fn errors_come_in_the_same_order_on_any_number_of_threads() {
    let nops = "OpNop ".repeat(300);
    let functions = (0..100).map(|name| function(name, &format!("{nops} %x{name} = OpNot %bool %yes")));
    let text = PREAMBLE.to_owned() + &functions.collect::<String>();
    let mut options = Options::default();
    options.max_errors = usize::MAX;
    let [one, many] = [1, 4].map(|threads| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| errors(&text, &options))
    });
    assert_eq!(one.len(), 100);
    assert_eq!(one, many);
}

#[test]
fn a_long_run_of_selections_needs_no_deep_stack() {
    let selection = |n| {
        format!(
            "OpSelectionMerge %m{n} None OpBranchConditional %yes %t{n} %m{n} %t{n} = OpLabel OpBranch %m{n} %m{n} = OpLabel\n"
        )
    };
    let body: String = (0..20_000).map(selection).collect();
    assert_eq!(errors(&[PREAMBLE, &function(0, &body)].concat(), &Options::default()), [""; 0]);
}

#[test]
fn a_limit_allows_its_value_and_no_more() {
    let text = format!("{PREAMBLE} %inner = OpTypeStruct %bool %bool %outer = OpTypeStruct %inner");
    let mut options = Options::default();
    (options.limits.struct_members, options.limits.struct_depth) = (2, 2);
    assert_eq!(errors(&text, &options), [""; 0]);
    options.limits.struct_depth = 1;
    assert_eq!(
        errors(&text, &options),
        ["%outer = OpTypeStruct: structs are nested deeper than the limit of 1"]
    );
    (options.limits.struct_members, options.limits.struct_depth) = (1, 2);
    assert_eq!(errors(&text, &options), ["%inner = OpTypeStruct: it has 2 members, over the limit of 1"]);
}

#[test]
fn a_layout_flag_allows_what_its_feature_does() {
    let text = r#"OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint Vertex %main "main"
        OpDecorate %Block Block OpMemberDecorate %Block 0 Offset 0 OpDecorate %array ArrayStride 4
        OpDecorate %block DescriptorSet 0 OpDecorate %block Binding 0
        %void = OpTypeVoid %action = OpTypeFunction %void %u32 = OpTypeInt 32 0
        %huge = OpConstant %u32 4000000000 %array = OpTypeArray %u32 %huge %Block = OpTypeStruct %array
        %pointer = OpTypePointer Uniform %Block %block = OpVariable %pointer Uniform
        %main = OpFunction %void None %action %start = OpLabel OpReturn OpFunctionEnd"#;
    let strict = Options::new("vulkan1.0".parse().unwrap());
    assert_eq!(errors(text, &strict).len(), 1);
    let flags: [fn(&mut Options); 3] = [
        |options| options.scalar_block_layout = true,
        |options| options.uniform_buffer_standard_layout = true,
        |options| options.skip_block_layout = true,
    ];
    for set in flags {
        let mut options = strict.clone();
        set(&mut options);
        assert_eq!(errors(text, &options), [""; 0]);
    }
}
