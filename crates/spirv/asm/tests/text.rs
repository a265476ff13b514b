//! The text and words that `spirv-dis` and `spirv-as` give, and the errors.

use spiracle_asm::{
    AssemblyOptions, Names, Style, assemble, assemble_module, disassemble, instruction_text, read_hex_dump,
};
use spiracle_binary::{HEADER_WORDS, Id, InstructionIndex, Module};
use spiracle_support::{Place, Span};

fn words(text: &str) -> Vec<u32> {
    assemble(text.as_bytes(), AssemblyOptions::default()).unwrap().split_off(HEADER_WORDS)
}

fn module(text: &str) -> Module {
    assemble_module(text.as_bytes(), AssemblyOptions::default()).unwrap().module
}

fn listing(text: &str, adjust: impl Fn(&mut Style)) -> String {
    let mut style = Style::default();
    (style.no_header, style.no_indent) = (true, true);
    adjust(&mut style);
    String::from_utf8(disassemble(&module(text), style).unwrap()).unwrap()
}

#[test]
fn literals_have_the_bits_and_the_text_of_their_type() {
    let cases: &[(&str, &str, &[u32], &str)] = &[
        ("Int 16 1", "0xffff", &[u32::MAX], "-1"),
        ("Int 32 0", "010", &[8], "8"),
        ("Int 64 1", "-9223372036854775808", &[0, 1 << 31], "-9223372036854775808"),
        ("Int 128 0", "!1 !2 !3 !4", &[1, 2, 3, 4], "!1 !2 !3 !4"),
        ("Float 32", "-1.5e20", &[0xe102_1ab1], "-1.50000003e+20"),
        ("Float 32", "0.0001", &[0x38d1_b717], "9.99999975e-05"),
        ("Float 32", "-0.0", &[1 << 31], "-0"),
        ("Float 32", "1e-40", &[0x1_16c2], "0x1.16c2p-133"),
        ("Float 32", "0x1.8p128", &[0x7fc0_0000], "0x1.8p+128"),
        ("Float 64", "0.1", &[0x9999_999a, 0x3fb9_9999], "0.10000000000000001"),
        ("Float 16", "1.99", &[0x3ff5], "0x1.fd4p+0"),
        ("Float 16", "0x1p2000", &[0x7c00], "0x1p+16"),
        ("Float 16 BFloat16KHR", "1.1", &[0x3f8c], "0x1.18p+0"),
        ("Float 8 Float8E4M3EXT", "448", &[0x7e], "0x1.cp+8"),
        ("Float 4 Float4E2M1EXT", "-.5", &[9], "-0x1p-1"),
        ("Float 8 Float8UnsignedE8M0EXT", "0.5", &[0x7e], "0x1p-1"),
        ("Float 8 MXInt8EXT", "-2", &[0x80], "-0x1p+1"),
    ];
    for (ty, literal, bits, printed) in cases {
        let text = format!("%t = OpType{ty} %c = OpConstant %t {literal}");
        assert!(words(&text).ends_with(bits), "{text}: {:x?}", words(&text));
        let listing = listing(&text, |style| style.raw_ids = true);
        assert!(listing.ends_with(&format!("OpConstant %1 {printed}\n")), "{listing}");
    }
}

#[test]
fn raw_words_override_the_grammar() {
    assert_eq!(words("OpCapability !7 4 -1"), [0x4_0011, 7, 4, u32::MAX]);
    assert_eq!(words("%a = OpLoad !9 %b"), [0x4_003d, 9, 1, 2]);
    assert_eq!(words("!5 %a \"x\" 1.5 OpNop"), [5, 1, 0x78, 0x3fc0_0000, 0x1_0000]);
    assert_eq!(words("OpUnknown(9999, 2) 7"), [0x2_270f, 7]);
    let unknown = listing("OpUnknown(9999, 2) 7", |style| style.unknown_opcodes = true);
    assert!(unknown.starts_with("OpUnknown(9999, 2) 7  ; note"));
}

#[test]
fn a_line_break_in_a_string_is_kept_unless_the_whole_file_is_crlf() {
    assert_eq!(words("OpSourceExtension \"a\r\nb\"\r\n"), words("OpSourceExtension \"a\nb\"\n"));
    assert_eq!(words("OpSourceExtension \"a\r\n\"\n"), [0x2_0004, 0x0a_0d61]);
}

#[test]
fn numeric_ids_can_be_preserved_and_the_version_comes_from_the_header_comment() {
    let options = AssemblyOptions { preserve_numeric_ids: true, ..AssemblyOptions::default() };
    let words = assemble(b"; Version: 1.3\n%a = OpLabel %1 = OpLabel %9 = OpLabel", options).unwrap();
    assert_eq!([words[1], words[3], words[6], words[8], words[10]], [0x1_0300, 10, 2, 1, 9]);
}

#[test]
fn errors_point_at_the_word_and_suggest_a_name() {
    let cases = [
        ("%a = OpTypVoid", "OpTypVoid", "did you mean `OpTypeVoid`?"),
        ("OpCapability shader", "shader", "did you mean `Shader`?"),
        ("OpStore %a %b Volatile|Alined 4", "Alined", "did you mean `Aligned`?"),
        (
            "%s = OpExtInstImport \"GLSL.std.450\" %x = OpExtInst %t %s Sqrtt %x",
            "Sqrtt",
            "did you mean `Sqrt`?",
        ),
        ("OpStore %a\nOpReturn", "OpStore", "ends before its IdRef operand"),
        ("OpLabel", "OpLabel", "needs `%name =`"),
        ("OpName %a.b \"\"", "%a.b", "expected an id"),
        ("%t = OpTypeInt 8 0 %c = OpConstant %t 256", "256", "does not fit in an unsigned 8-bit integer"),
        ("%t = OpTypeFloat 16 %c = OpConstant %t 7e4", "7e4", "does not fit in a float of 16 bits"),
        ("OpName %a \"open", "", "no closing quote"),
    ];
    for (text, word, message) in cases {
        let error = assemble(text.as_bytes(), AssemblyOptions::default()).unwrap_err();
        let Place::Text(span) = error.place else { panic!("{text}: no place") };
        assert_eq!(&text[span.range()], word);
        assert!(error.message.contains(message), "{text}: {error}");
    }
}

#[test]
fn friendly_names_are_sanitized_and_distinct() {
    let text = r#"OpName %a "4"  OpName %b "v4 float"  OpDecorate %c BuiltIn WorkgroupId
        %s = OpTypeSampler  %f = OpTypeFloat 32  %g = OpTypeFloat 32  %k = OpConstant %f -0.5
        %v = OpTypeVector %f 4  %p = OpTypePointer Input %v"#;
    let module = module(text);
    let names = Names::friendly(&module);
    let all: Vec<_> = (1..=9).map(|id| names.get(&module, Id(id))).collect();
    let expected = "4 v4_float gl_WorkGroupID 4_0 float float_0 float_n0_5 v4float _ptr_Input_v4float";
    assert_eq!(all.join(" "), expected);
}

#[test]
fn names_of_nested_types_do_not_double_without_end() {
    let nested = (1..200).map(|depth| format!("%t{depth} = OpTypeArray %t{0} %t{0}\n", depth - 1));
    assert!(listing(&nested.collect::<String>(), |_| {}).len() < 1 << 20);
}

#[test]
fn an_assembled_module_knows_its_lines_and_names() {
    let assembled =
        assemble_module(b"!0x10000 !0x10000\n%one = OpUndef %type", AssemblyOptions::default()).unwrap();
    let (module, index) = (&assembled.module, InstructionIndex(2));
    assert_eq!(module.place(index), Place::Text(Span::at(18)));
    assert_eq!(instruction_text(module, &assembled.names, module.instruction(index)), "%one = OpUndef %type");
}

#[test]
fn sparse_ids_keep_their_numbers() {
    let text = "%4000000000 = OpTypeSampler\n";
    let options = AssemblyOptions { preserve_numeric_ids: true, ..AssemblyOptions::default() };
    let module = assemble_module(text.as_bytes(), options).unwrap().module;
    assert!(disassemble(&module, Style::default()).unwrap().ends_with(text.as_bytes()));
}

#[test]
fn blocks_can_be_nested_and_reordered() {
    let text = "%f = OpFunction %f None %f
        %head = OpLabel  OpLoopMerge %done %next None  OpBranch %body
        %done = OpLabel  OpReturn
        %next = OpLabel  OpBranch %head
        %body = OpLabel  OpBranch %next
        OpFunctionEnd";
    let expected = "\
%1 = OpFunction %1 None %1

%2 = OpLabel
  OpLoopMerge %3 %4 None
  OpBranch %5

%5 =     OpLabel
      OpBranch %4

%4 =   OpLabel
    OpBranch %2

%3 = OpLabel
  OpReturn
OpFunctionEnd
";
    assert_eq!(listing(text, |style| (style.nested_indent, style.reorder_blocks) = (true, true)), expected);
}

#[test]
fn comments_show_sections_offsets_and_decorations() {
    let text = "OpDecorate %s Block  %s = OpTypeStruct";
    let expected = "
; Annotations
OpDecorate %_struct_1 Block                         ; 0x00000014

; Types, variables and constants
%_struct_1 = OpTypeStruct                           ; 0x00000020, Block
";
    assert_eq!(listing(text, |style| (style.comments, style.offsets) = (true, true)), expected);
    assert_eq!(listing("OpBranch %a", |style| style.colour = true), "OpBranch \x1b[33m%1\x1b[0m\n");
}

#[test]
fn a_hexadecimal_dump_is_words_or_bytes() {
    let from_words = read_hex_dump("0x07230203, 0x10000, 0, 1, 0").unwrap().unwrap();
    let from_bytes =
        read_hex_dump("07 23 02 03  00 01 00 00  00 00 00 00  00 00 00 01  00 00 00 00").unwrap().unwrap();
    assert_eq!(from_words.words(), from_bytes.words());
    assert!(read_hex_dump("07230203 oops").unwrap().is_err());
    assert!(read_hex_dump("cafe").is_none());
}

#[test]
fn the_names_of_a_long_chain_of_types_take_bounded_room() {
    let pointers = (0..30_000).map(|n| format!("%t{} = OpTypePointer Private %t{n}\n", n + 1));
    let text: String = ["%t0 = OpTypeBool\n".to_owned()].into_iter().chain(pointers).collect();
    let module = spiracle_asm::assemble_module(text.as_bytes(), Default::default()).unwrap().module;
    assert!(spiracle_asm::disassemble(&module, Default::default()).unwrap().len() < 40 << 20);
}

#[test]
fn the_id_zero_is_shown_where_it_is_used() {
    let module =
        assemble_module(b"%sum = OpIAdd %type !0 %sum  OpNop", AssemblyOptions::default()).unwrap().module;
    let text = String::from_utf8(spiracle_asm::disassemble(&module, Default::default()).unwrap()).unwrap();
    assert!(text.contains("OpIAdd %1 %0 %2") && text.contains("OpNop"), "{text}");
}
