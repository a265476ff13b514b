//! What holds for all inputs: the same bytes by any route, and no panic.

use std::fs;

use crate::{compile, launch};

const TEXT: &str = include_str!("../../../reader/tests/inputs/opaque.ll");
const BITCODE: &[u8] = include_bytes!("../../../reader/tests/inputs/opaque.bc");

#[test]
fn text_and_bitcode_give_the_same_words() {
    let [text, bitcode] = [TEXT.as_bytes(), BITCODE].map(|input| compile(input, "").unwrap());
    assert_eq!(text.words(), bitcode.words());
}

/// What functions share, each in a few forms: structs, built-in variables, imports, files and scopes.
const SHARING: &str = r#"
  %id = call i64 @_Z13get_global_idj(i32 0), !dbg !1FORM
  %dimensions = call i32 @_Z12get_work_dimv()
  %record = alloca %struct.FORM
  %loaded = call <4 x float> @_Z6vload4mPU3AS1Kf(i64 %id, ptr addrspace(1) %p), !dbg !1FORM
  %lane = extractelement <4 x float> %loaded, i32 3
  store float %lane, ptr %record, align 4, !alias.scope !2FORM
  call void @import.FORM(ptr %record)
  %tuned = call i32 @_Z20__spirv_SpecConstantii(i32 NUMBER, i32 NUMBER)
  switch i64 %id, label %end [ i64 NUMBER, label %end i64 4294967296, label %end ]
end:
"#;

const SHARED_BY_ALL: &str = r#"
@g = external addrspace(1) global i8
declare i64 @_Z13get_global_idj(i32)
declare i32 @_Z12get_work_dimv()
declare i32 @_Z20__spirv_SpecConstantii(i32, i32)
declare <4 x float> @_Z6vload4mPU3AS1Kf(i64, ptr addrspace(1))
!0 = !{i32 1}
"#;

const SHARED_BY_SOME: &str = r#"
%struct.FORM = type <{ float, i8 }>
declare void @import.FORM(ptr)
!1FORM = !DILocation(line: 1, column: 2, scope: !DISubprogram(file: !DIFile(filename: "FORM.cl")))
!2FORM = !{!{!"scope", !0}}
"#;

/// Enough functions for threads to start, each with types, constants and attachments of its own.
fn large_module() -> String {
    const FORMS: u32 = 7;
    let function = |at: u32| {
        let (bits, length) = (2 + at % 60, 1 + at);
        let form = at * FORMS / 1000;
        let sharing = SHARING.replace("FORM", &form.to_string()).replace("NUMBER", &at.to_string());
        let step = |turn| {
            format!(
                "  %p{turn} = getelementptr [{length} x {{ i8, <2 x i32> }}], ptr addrspace(1) %p, i64 {turn}, i64 0, i32 1\n  \
                 store <2 x i32> <i32 {at}, i32 {turn}>, ptr addrspace(1) %p{turn}, !kind{bits} !0, !nontemporal !0\n"
            )
        };
        let steps: String = (0..5).map(step).collect();
        let last = format!(
            "  store i{bits} 1, ptr addrspace(1) getelementptr ([{length} x i16], ptr addrspace(1) @g, i64 1)"
        );
        format!("define void @f{at}(ptr addrspace(1) %p) {{{sharing}{steps}{last}\n  ret void\n}}\n")
    };
    let shared = (0..FORMS).map(|form| SHARED_BY_SOME.replace("FORM", &form.to_string()));
    (0..1000).map(function).chain(shared).chain([SHARED_BY_ALL.to_owned()]).collect()
}

#[test]
fn threads_change_neither_the_words_nor_the_error() {
    let valid = large_module();
    // The reader, legalization and lowering each refuse two functions of one of these.
    let damages =
        ["%bad = add i32 %id, 1", "%bad = load [9999999999 x i3], ptr %record", "%bad = alloca fp128"];
    let invalid = damages.map(|damage| {
        let damaged = |text: String, at| {
            let line = format!("switch i64 %id, label %end [ i64 {at},");
            text.replace(&line, &format!("{damage}\n{line}"))
        };
        [700, 900].into_iter().fold(valid.clone(), damaged)
    });
    let [alone, together] = [1, 5].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let compile = |text: &String| compile(text.as_bytes(), "+SPV_INTEL_memory_access_aliasing");
        pool.install(|| {
            (compile(&valid).unwrap().into_words(), invalid.each_ref().map(|it| compile(it).unwrap_err()))
        })
    });
    assert!(alone == together);
    assert!(alone.1.iter().all(|error| error.message.starts_with("in function `f700`")), "{:?}", alone.1);
}

#[test]
fn a_table_may_be_longer_than_an_instruction_at_any_depth() {
    const ROW: u64 = 70_000;
    let row = format!("[{ROW} x i8]");
    let letters = format!("c\"{}z\"", "a".repeat(ROW as usize - 1));
    let text = format!(
        "@table = internal addrspace(2) constant <{{ i8, [2 x {row}], i8 }}>
           <{{ i8 1, [2 x {row}] [{row} zeroinitializer, {row} {letters}], i8 2 }}>
         define spir_kernel void @k(ptr addrspace(1) %out, i64 %at) {{
           %address = getelementptr i8, ptr addrspace(2) @table, i64 %at
           %byte = load i8, ptr addrspace(2) %address
           %word = zext i8 %byte to i64
           store i64 %word, ptr addrspace(1) %out
           ret void
         }}"
    );
    let module = compile(text.as_bytes(), "").unwrap();
    for (at, byte) in [(0, 1), (ROW, 0), (ROW + 1, b'a'), (2 * ROW, b'z'), (2 * ROW + 1, 2)] {
        assert_eq!(launch::run(&module, None, Default::default(), &[at], 1), [u64::from(byte)], "at {at}");
    }
}

#[test]
fn a_table_is_split_only_if_no_instruction_can_list_it() {
    for (length, is_split) in [(65_532, false), (65_533, true)] {
        let row = format!("[{length} x i8]");
        let text = format!("@table = addrspace(2) constant [1 x {row}] [{row} c\"{}\"]", "a".repeat(length));
        let module = compile(text.as_bytes(), "").unwrap();
        assert_eq!(module.instructions().any(|it| it.op() == spiracle_grammar::Op::TypeStruct), is_split);
    }
}

#[test]
fn what_would_grow_without_bound_is_refused() {
    let text = "define void @f(ptr %p) {\n%x = load [4000000000 x i24], ptr %p\nret void\n}";
    assert!(compile(text.as_bytes(), "").unwrap_err().message.contains("limit of 16777216"));
}

#[test]
fn everything_that_expands_shares_one_budget() {
    let lines = |count, line: fn(u32) -> String| (0..count).map(line).collect::<String>();
    // Neither passes the limit alone: the reader expands the one, and legalization the other.
    let splats = lines(3500, |at| format!("!{at} = !{{<4096 x i8> splat (i8 1)}}\n"));
    let bytes = lines(2, |at| format!("@g{at} = global <4096 x i4095> splat (i4095 {at})\n"));
    let error = compile(format!("{splats}{bytes}").as_bytes(), "").unwrap_err();
    assert!(error.message.starts_with("in global `g1`: the module expands past the limit"), "{error:?}");
}

#[test]
fn a_data_layout_that_the_target_cannot_have_is_refused() {
    let message = |layout, triple| {
        let text =
            format!("target datalayout = \"{layout}\"\ntarget triple = \"{triple}\"\n@g = global ptr null");
        compile(text.as_bytes(), "").unwrap_err().message
    };
    assert!(message("e-p:32:32", "spirv64").contains("32-bit pointers, but the target's have 64"));
    assert!(message("e-i64:64", "spirv32").contains("64 bits in the data layout and 32 on the target"));
    assert!(message("E-i64:64", "spirv64").contains("big-endian"));
    assert!(message("e-i16:32", "spirv64").contains("pads a number of 16 bits"));
}

#[test]
fn damaged_input_never_panics() {
    let mut files: Vec<_> = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases"))
        .unwrap()
        .map(|it| it.unwrap().path())
        .collect();
    files.sort();
    let texts: Vec<String> = files.iter().map(|path| fs::read_to_string(path).unwrap()).collect();
    let cases: Vec<&str> = texts.iter().flat_map(|text| crate::cases::cases(text)).collect();
    let (mut random, mut compiled) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..3000 {
        // Every mention of a word becomes another, which often leaves the module well typed.
        let case = random.choice(&cases).unwrap();
        let words: Vec<&str> =
            case.split([' ', ',', '(', ')', '\n']).filter(|word| !word.is_empty()).collect();
        let types = [
            "i1",
            "i3",
            "i128",
            "half",
            "ptr",
            "<2 x i32>",
            "<5 x ptr>",
            "{}",
            "[0 x i8]",
            "target(\"spirv.Event\")",
        ];
        let new = if random.bool() { random.choice(&words) } else { random.choice(&types) }.unwrap();
        let text = case.replace(random.choice(&words).unwrap(), new);
        compiled += usize::from(compile(text.as_bytes(), "").is_ok());

        let mut bitcode = BITCODE.to_vec();
        bitcode[random.usize(..BITCODE.len())] ^= 1 << random.u8(..8);
        compiled += usize::from(compile(&bitcode, "").is_ok());
    }
    assert!((500..5500).contains(&compiled), "{compiled} were compiled");
}
