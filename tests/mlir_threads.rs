//! Dialect text is parsed, exported and imported on all threads, with the results of one.

#![cfg(feature = "cli")]

use spiracle::{CompileOptions, Input, MlirLocations, MlirModule, MlirOptions};

const FUNCTIONS: usize = 300;
/// So many are parsed on threads, though other steps take more.
const ENOUGH_TO_PARSE: usize = 120;

/// A function with types, constants, names and lines of its own, and some that it shares with others.
fn function(number: usize, random: &mut fastrand::Rng) -> String {
    let length = random.u32(1..40);
    let own = format!("!spirv.struct<s{length}, (i32, !spirv.array<{length} x f32>)>");
    let callee = random.usize(number + 1..=FUNCTIONS);
    let mut text = format!(
        r#"spirv.GlobalVariable @v{number} : !spirv.ptr<i32, Private>
        spirv.func @f{number}(%x0: i32 loc("x")) -> i32 "None" {{
          %own = spirv.Variable : !spirv.ptr<{own}, Function> loc(#late)
          %shared = spirv.Variable : !pointer
          %global = spirv.mlir.addressof @v{number} : !spirv.ptr<i32, Private>
          spirv.Branch ^first
        ^last(%result: i32):
          %sum = spirv.IAdd %result, %called : i32
          spirv.ReturnValue %sum : i32
        ^first:
        "#
    );
    let steps = random.usize(1..30);
    for step in 0..steps {
        let next = step + 1;
        let constant = random.u32(..2000);
        text += &format!("%c{step} = spirv.Constant {constant} : i32\n");
        text += &match random.u8(..3) {
            0 => format!("%x{next} = spirv.IMul %x{step}, %c{step} {{no_signed_wrap}} : i32\n"),
            1 => {
                format!("%x{next} = spirv.GL.SMax %x{step}, %c{step} : i32 loc(\"a{constant}.c\":{next}:1)\n")
            }
            _ => format!(
                "%t{step} = spirv.ULessThan %x{step}, %c{step} : i32
                %x{next} = spirv.mlir.selection -> i32 {{
                  spirv.BranchConditional %t{step}, ^then, ^merge(%x{step} : i32)
                ^then:
                  spirv.Store \"Private\" %global, %c{step} : i32
                  spirv.Branch ^merge(%c{step} : i32)
                ^merge(%m{step}: i32):
                  spirv.mlir.merge %m{step} : i32
                }}\n"
            ),
        };
    }
    text + &format!(
        "%called = spirv.FunctionCall @f{callee}(%x0) : (i32) -> i32\nspirv.Branch ^last(%x{steps} : i32)\n}}\n"
    )
}

fn module(functions: usize) -> String {
    let mut random = fastrand::Rng::with_seed(7);
    let functions: String =
        (FUNCTIONS - functions..FUNCTIONS).map(|number| function(number, &mut random)).collect();
    format!(
        r#"!pointer = !spirv.ptr<f32, Function>
        spirv.module Logical GLSL450 requires #spirv.vce<v1.4, [Shader, Linkage], []> {{
        {functions}
        spirv.func @f{FUNCTIONS}(%x: i32) -> i32 "None" {{ spirv.ReturnValue %x : i32 }}
        }}
        #late = loc("late")
        "#
    )
}

/// The printed text, the binary, and the text that the binary becomes, or the errors.
type Results = Result<(String, Vec<u8>, String), spiracle::Errors>;

fn results(text: &str) -> Results {
    let input = Input::new(text);
    let mut options = MlirOptions::default();
    options.print_locations = MlirLocations::All;
    let printed = MlirModule::parse(&input, options)?.to_string();
    let compiled = spiracle::compile(&input, &CompileOptions::default())?;
    Ok((printed, compiled.to_bytes(), compiled.to_mlir()?))
}

fn on_threads(threads: usize, text: &str) -> Results {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| results(text))
}

/// Returns the results, which must be the same on any number of threads.
fn on_each_number_of_threads(text: &str) -> Results {
    let alone = on_threads(1, text);
    assert!(on_threads(5, text) == alone, "five threads give another result than one");
    alone
}

#[test]
fn any_number_of_threads_gives_the_same_bytes() {
    let text = module(FUNCTIONS);
    let alone = on_each_number_of_threads(&text);
    assert!(on_threads(2, &text) == alone, "two threads give another result than one");
    let (_, binary, imported) = alone.unwrap();
    assert!(binary.len() > 4 * 4 * 20_000, "the module is too small for every step to use threads");
    assert_eq!(imported.matches("spirv.func").count(), FUNCTIONS + 1);
}

#[test]
fn a_brace_in_a_comment_or_a_string_does_not_end_a_function() {
    let text = module(ENOUGH_TO_PARSE);
    let plain = on_threads(1, &text).unwrap().1;
    let commented = text.replacen("^first:", "^first: // }", 1);
    assert!(on_each_number_of_threads(&commented).unwrap().1 == plain);
    assert!(on_each_number_of_threads(&text.replacen("loc(\"a", "loc(\"{a", 1)).unwrap().2.contains("\"{a"));
}

#[test]
fn any_number_of_threads_gives_the_same_errors() {
    let text = module(ENOUGH_TO_PARSE);
    let last = text.rfind("%shared = ").unwrap();
    let mistakes = [
        ("%bad = spirv.Undef : !spirv.struct<s1, (f32)>", "already defined with another body"),
        ("%bad = spirv.Undef : !later", "undefined symbol alias id 'later'"),
        ("%bad = spirv.IAdd %x0, %nowhere : i32", "undeclared SSA value"),
        ("%bad = spirv.IAdd %x0, %x0 {typo} : i32", "unhandled attribute"),
    ];
    for (line, complaint) in mistakes {
        let wrong = format!("{}{line}\n{}!later = i32\n", &text[..last], &text[last..]);
        let errors = on_each_number_of_threads(&wrong).unwrap_err();
        assert!(errors.to_string().contains(complaint), "{errors}");
    }
}

/// The other tests have pools of their own.
#[test]
fn a_small_input_starts_no_threads() {
    results(&module(10)).unwrap();
    rayon::ThreadPoolBuilder::new().build_global().expect("the global pool is not started yet");
}
