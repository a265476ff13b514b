//! Dialect text as front ends and build scripts give it, and text that expands.

#![cfg(feature = "mlir")]

use spiracle::{CompileOptions, Compiled, Input};

fn compile(text: &str) -> Result<Compiled, String> {
    spiracle::compile(&Input::new(text), &CompileOptions::default()).map_err(|errors| errors.to_string())
}

fn assembly(module: &Compiled) -> String {
    String::from_utf8_lossy(module.disassemble(&Default::default()).unwrap().as_bytes()).into_owned()
}

fn optimize(text: &str, passes: &str) -> Result<String, String> {
    spiracle::optimize(&Input::new(text), passes).map_err(|errors| errors.to_string())
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

/// A compute shader in assembly.
fn shader(notes: &str, declarations: &str, body: &str) -> String {
    format!(
        "OpCapability Shader\nOpMemoryModel Logical GLSL450\nOpEntryPoint GLCompute %main \"main\"
        OpExecutionMode %main LocalSize 1 1 1\n{notes}%void = OpTypeVoid\n%fn = OpTypeFunction %void
        %uint = OpTypeInt 32 0\n{declarations}%main = OpFunction %void None %fn\n%entry = OpLabel
        {body}OpFunctionEnd\n"
    )
}

#[test]
fn what_a_conversion_leaves_on_a_kernel_changes_nothing() {
    let kernel = |attributes: &str| {
        let text = format!(
            r#"spirv.module Physical64 OpenCL {{
                spirv.func @k() "None" attributes {{{attributes}}} {{ spirv.Return }}
                spirv.EntryPoint "Kernel" @k
            }}"#
        );
        compile(&text).map(|module| assembly(&module))
    };
    let left = "known_block_size = array<i32: 4, 1, 1>, known_grid_size = array<i32: 2, 1, 1>, \
        known_cluster_size = array<i32: 1, 1, 1>, workgroup_attributions = 0 : i64, private_attrib_attrs = []";
    assert_eq!(kernel(left).unwrap(), kernel("").unwrap());
    assert!(kernel("no_inline").unwrap().contains("DontInline"));
    assert!(kernel("known_blok_size = 1").unwrap_err().contains("known_blok_size"));
}

#[test]
fn a_debug_scope_may_end_after_its_block() {
    let text = shader("", "", "OpReturn\n%end = OpExtInst %void %debug DebugNoScope\n").replace(
        "OpMemoryModel",
        "OpExtension \"SPV_KHR_non_semantic_info\"
        %debug = OpExtInstImport \"NonSemantic.Shader.DebugInfo.100\"\nOpMemoryModel",
    );
    let dialect = compile(&text).unwrap().to_mlir().unwrap();
    assert!(dialect.contains("spirv.Return") && !dialect.contains("DebugNoScope"), "{dialect}");
    compile(&dialect).unwrap();
}

#[test]
fn symbol_dce_keeps_what_is_public_or_named() {
    let text = r#"
        func.func private @unused() { call @behind_unused() : () -> ()  return }
        func.func private @behind_unused() { call @unused() : () -> ()  return }
        func.func private @called()
        func.func @root() attributes {keeps = @inner::@named} { call @called() : () -> ()  return }
        module @inner {
          func.func private @named()
          func.func nested @unnamed()
        }
        spirv.module Logical GLSL450 {
          spirv.SpecConstant @length = 4 : i32 {sym_visibility = "private"}
          spirv.SpecConstant @spare = 4 : i32 {sym_visibility = "private"}
          spirv.GlobalVariable @table : !spirv.ptr<!spirv.op<OpTypeArray(f32, @length)>, Private>
        }"#;
    let result = optimize(text, "symbol-dce").unwrap();
    for kept in ["func.func private @called", "@root", "func.func private @named", "SpecConstant @length"] {
        assert!(result.contains(kept), "{kept} is missing from {result}");
    }
    for removed in ["unused", "@unnamed", "@spare"] {
        assert!(!result.contains(removed), "{removed} is in {result}");
    }
}

#[test]
fn strip_debuginfo_leaves_no_name_or_line() {
    let text = r#"spirv.module Logical GLSL450 {
        spirv.func @f(%x: i32 loc("argument")) -> i32 "None" {
          %sum = spirv.IAdd %x, %x : i32 loc("total"("file.c":3:4))
          spirv.ReturnValue %sum : i32
        }
    }"#;
    let kept = assembly(
        &compile(
            &optimize(text, "")
                .unwrap()
                .replace("GLSL450", "GLSL450 requires #spirv.vce<v1.0, [Linkage], []>"),
        )
        .unwrap(),
    );
    assert!(kept.contains("\"argument\"") && kept.contains("\"total\"") && kept.contains("OpLine"));
    assert!(!optimize(text, "strip-debuginfo").unwrap().contains("loc("));
}

#[test]
fn a_name_or_line_is_found_in_any_part_of_a_location() {
    let text = r#"spirv.module Logical GLSL450 {
        spirv.func @f() -> i32 "None" {
          %any = spirv.Undef : i32 loc("anything")
          %one = spirv.Constant 1 : i32 loc(fused[unknown, "one"])
          %sum = spirv.IAdd %any, %one : i32 loc(fused["sum", "file.c":3:4])
          spirv.ReturnValue %sum : i32 loc(callsite(unknown at "caller.c":5:6))
        }
    }"#;
    let printed = compile(text).unwrap().to_mlir().unwrap();
    for kept in [r#"loc("anything")"#, r#"loc("one")"#, r#"loc("sum"("file.c":3:4))"#] {
        assert!(printed.contains(kept), "{kept} is missing from {printed}");
    }
    assert!(!printed.contains("caller.c"), "{printed}");
}

#[test]
fn what_marks_a_merge_may_have_any_attribute() {
    let text = r#"spirv.module Logical GLSL450 {
        spirv.func @f(%test: i1) "None" {
          spirv.mlir.selection {
            spirv.BranchConditional %test, ^merge, ^merge
          ^merge:
            spirv.mlir.merge {note = 1}
          }
          spirv.SelectionMerge ^end attributes {note = 2}
          spirv.BranchConditional %test, ^end, ^end
        ^end:
          spirv.Return
        }
    }"#;
    assert_eq!(assembly(&compile(text).unwrap()).matches("OpSelectionMerge").count(), 2);
}

#[test]
fn the_inliner_takes_a_step_that_names_no_kind_of_function() {
    let text = r#"spirv.module Logical GLSL450 { spirv.func @f() "None" { spirv.Return } }"#;
    assert_eq!(optimize(text, "inline{op-pipelines=cse}").unwrap(), optimize(text, "inline").unwrap());
}

#[test]
fn what_is_printed_needs_nothing_from_the_old_text() {
    let text = r#"!alias = i16
        module attributes {
          a.opaque = #other.attr<"\\", !alias, "\"!alias">,
          a.nested = [{inner = dense_resource<bytes> : tensor<1xi32>}]
        } {}
        {-# dialect_resources: { builtin: { bytes: "0x0400000007000000" } } #-}"#;
    let printed = optimize(text, "").unwrap();
    assert!(printed.contains(r#"#other.attr<"\\", i16, "\"!alias">"#), "{printed}");
    assert!(printed.contains(r#"bytes: "0x0400000007000000""#), "{printed}");
}

#[test]
fn an_unreadable_struct_in_host_code_leaves_its_name_free() {
    let text = r#"func.func private @host(!spirv.struct<Pair, (i32 [NoSuchDecoration])>)
        spirv.module Logical GLSL450 {
          spirv.func @f(%pair: !spirv.struct<Pair, (i32, i32)>) "None" { spirv.Return }
        }"#;
    assert!(assembly(&compile(text).unwrap()).contains("%Pair = OpTypeStruct"));
}

/// Each has `count` uses of something whose text is about `count` long.
fn wide_modules(count: usize) -> [String; 2] {
    let numbers = lines(count, |index| format!("%c{index} = OpConstant %uint {index}"));
    let block = shader(
        &lines(count, |index| format!("OpMemberDecorate %block {index} Offset {}", 4 * index)).replacen(
            "OpMember",
            "OpDecorate %block BufferBlock\nOpMember",
            1,
        ),
        &format!(
            "{numbers}%block = OpTypeStruct {}\n%to_block = OpTypePointer Uniform %block
            %to_uint = OpTypePointer Uniform %uint\n%buffer = OpVariable %to_block Uniform\n",
            "%uint ".repeat(count)
        ),
        &(lines(count, |index| format!("%p{index} = OpAccessChain %to_uint %buffer %c{index}"))
            + "OpReturn\n"),
    );
    let table = shader(
        "",
        &format!(
            "{numbers}%length = OpConstant %uint {count}\n%array = OpTypeArray %uint %length
            %table = OpConstantComposite %array {}",
            lines(count, |index| format!("%c{index}"))
        ),
        &(lines(count, |index| format!("%v{index} = OpCompositeExtract %uint %table {index}"))
            + "OpReturn\n"),
    );
    [format!("; Version: 1.0\n{block}"), table]
}

#[test]
fn a_long_type_or_constant_is_printed_once_and_read_back() {
    let count = 1000;
    for text in wide_modules(count) {
        let dialect = compile(&text).unwrap().to_mlir().unwrap();
        assert!(dialect.len() < 400 * count, "{} bytes", dialect.len());
        let again = compile(&dialect).unwrap();
        let parts = |line: &str| line.split(" %").count() > count;
        assert_eq!(assembly(&again).lines().filter(|line| parts(line)).count(), 1);
        assert_eq!(
            optimize(&dialect, "").unwrap().matches(['!', '#']).count(),
            dialect.matches(['!', '#']).count()
        );
    }
}

fn doubling(levels: usize, pair: impl Fn(&str) -> String) -> String {
    "!t0 = i32\n".to_owned()
        + &lines(levels, |level| format!("!t{} = {}", level + 1, pair(&format!("!t{level}"))))
}

#[test]
fn doubled_types_stay_aliases_and_keep_their_meaning() {
    let text = doubling(16, |half| format!("tuple<{half}, {half}>"))
        + &lines(100, |index| format!("func.func private @f{index}(!t16)"));
    let printed = optimize(&text, "").unwrap();
    assert!(printed.len() < 20_000, "{} bytes", printed.len());
    // The last definition is the argument's type, and a value has it only if it is the same as `!t16`.
    let definitions: Vec<&str> = printed.lines().filter(|line| line.starts_with('!')).collect();
    let name = definitions.last().unwrap().split(' ').next().unwrap();
    let same =
        format!("{text}{}\nfunc.func @g(%x: {name}) -> !t16 {{ return %x : !t16 }}", definitions.join("\n"));
    optimize(&same, "").unwrap();
}

#[test]
fn all_that_expands_shares_one_budget() {
    let half = doubling(18, |half| format!("tuple<{half}, {half}>"));
    let splat = |index| {
        format!(
            "%c{index} = spirv.Constant dense<{}> : tensor<60000xi32> : !spirv.array<60000 x i32>
            %x{index} = spirv.CompositeExtract %c{index}[0 : i32] : !spirv.array<60000 x i32>",
            index + 1
        )
    };
    let splats = |count| {
        let body = lines(count, splat);
        format!("spirv.module Logical GLSL450 {{ spirv.func @f() \"None\" {{\n{body} spirv.Return }} }}")
    };
    let opaque = |count| lines(count, |index| format!("func.func private @f{index}(!other.type<!t18>)"));
    let refusals = [
        doubling(40, |half| format!("tuple<{half}, {half}>")),
        // The same text each time, which a cache must not make free.
        half.clone()
            + &lines(100, |index| format!("func.func private @f{index}(!spirv.struct<(!t18, !t18)>)")),
        half.clone() + &opaque(100),
    ];
    // `compile` would pass over these functions, as a host's.
    for text in refusals {
        assert!(
            optimize(&text, "").unwrap_err().contains("limit of 64 MiB"),
            "{}",
            &text[text.len() - 200..]
        );
    }
    assert!(compile(&splats(300)).unwrap_err().contains("limit of 64 MiB"));
    // Each of these two is within the budget, and together they are not.
    let aliases = half + &lines(10, |index| format!("!pair{index} = tuple<!t18, !t18>"));
    let is_refused = |text: &str| compile(text).is_err_and(|message| message.contains("limit of 64 MiB"));
    assert!(!is_refused(&(aliases.clone() + &splats(0))) && !is_refused(&splats(100)));
    assert!(is_refused(&(aliases + &splats(100))));
}

#[test]
fn a_repeated_line_or_type_is_refused_where_it_nests_too_deeply() {
    let deep = format!("{}i32{}", "!spirv.array<1 x ".repeat(40), ">".repeat(40));
    let function = |selections: usize, line: &str| {
        let inner = format!("{}\n{line}\n{}", "module {".repeat(selections), "}".repeat(selections));
        format!("module {{\n{line}\n}}\n{inner}")
    };
    for line in [format!("%0 = spirv.Undef : {deep}"), format!("func.func private @f({deep})")] {
        // Parsing recurses, and a test's own stack is small in a debug build.
        let parse = move || [200, 300].map(|levels| optimize(&function(levels, &line), ""));
        let thread = std::thread::Builder::new().stack_size(64 << 20).spawn(parse);
        let [shallow, too_deep] = thread.unwrap().join().unwrap();
        shallow.unwrap();
        assert!(too_deep.unwrap_err().contains("limit of 320"));
    }
}
