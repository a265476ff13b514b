//! Changing a module, and the analyses that changes rest on.

use cranelift_entity::EntityRef;
use spiracle_grammar::{Decoration, Op};
use spiracle_ssa::{Effects, Flow, Function, Globals, Inst, Instruction, Module, Operand, Uses};

use crate::{assemble, assert_valid, lines};

const PREAMBLE: &str = "OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450";
const TYPES: &str = "%bool = OpTypeBool %uint = OpTypeInt 32 0 %unary = OpTypeFunction %uint %uint";

fn function(name: usize, body: &str) -> String {
    let text = format!(
        "%f = OpFunction %uint None %unary %x = OpFunctionParameter %uint %entry = OpLabel {body} OpFunctionEnd\n"
    );
    let is_global = |word: &str| ["%bool", "%uint", "%unary"].contains(&word);
    let own = |word: &str| {
        if word.starts_with('%') && !is_global(word) { format!("{word}_{name} ") } else { format!("{word} ") }
    };
    text.split_whitespace().map(own).collect()
}

fn read(notes: &str, functions: &str) -> Module {
    Module::read(&assemble(&format!("{PREAMBLE} {notes} {TYPES} {functions}"))).unwrap()
}

fn find(function: &Function, op: Op) -> Inst {
    function.insts().find(|&inst| function.get(inst).op == op).unwrap()
}

#[test]
fn a_replaced_value_leaves_with_its_notes() {
    let notes =
        r#"OpName %x_0 "x" OpName %copy_0 "copy" OpName %sum_0 "sum" OpDecorate %copy_0 RelaxedPrecision"#;
    let body = "%copy = OpCopyObject %uint %x %again = OpBitcast %uint %copy %sum = OpIAdd %uint %again %copy OpReturnValue %sum";
    let mut module = read(notes, &function(0, body));
    let function = &mut module.functions[0];
    let [copy, again, sum] = [Op::CopyObject, Op::Bitcast, Op::IAdd].map(|op| find(function, op));
    let parameter = function.parameters[0];
    function.replace(again, copy.into());
    function.replace(copy, parameter.into());
    assert_eq!(Uses::new(function).of(parameter).collect::<Vec<_>>(), [sum, sum]);

    let written = module.write().unwrap();
    assert_valid(&written);
    assert!(lines(&written).contains(&"%sum = OpIAdd %uint %x %x".to_owned()));
    assert!(!lines(&written).concat().contains("copy") && !lines(&written).concat().contains("Relaxed"));

    module.functions[0].resolve_aliases();
    assert_eq!(module.functions[0].get(sum).operands, [parameter.into(); 2]);
    assert_eq!(module.write().unwrap().words(), written.words());
}

/// Multiplies the result by a new constant, which many functions have in common.
fn scale(globals: &mut Globals, function: &mut Function) {
    let exit = find(function, Op::ReturnValue);
    let value = function.get(exit).operands[0];
    let ty = globals.get(function.head).ty;
    let factor = [Operand::Literal(function.inst_count() as u32 % 5)];
    let factor = globals.intern(Instruction::new(Op::Constant, ty, &factor));
    globals.intern(Instruction::new(Op::Constant, ty, &[Operand::Literal(99)]));
    let product = function.add(Instruction::new(Op::IMul, ty, &[value, factor.into()]));
    function.attached_mut(product).decorations =
        globals.with_decoration(Default::default(), Decoration::RelaxedPrecision, &[]);
    function.operands_mut(exit)[0] = product.into();
    let insts = &mut function.blocks[function.order[0]].insts;
    insts.insert(insts.len() - 1, product);
}

#[test]
fn functions_change_in_parallel_with_the_same_result() {
    let body = |name: usize| function(name, &("OpNop ".repeat(200 + name) + "OpReturnValue %x"));
    let functions: String = (0..100).map(body).collect();
    let [one, many] = [1, 4].map(|threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let mut module = read("", &functions);
            module.map_functions(scale);
            module.write().unwrap()
        })
    });
    assert_eq!(one.words(), many.words());
    assert_valid(&one);
    let count = |op| one.instructions().filter(|instruction| instruction.op() == op).count();
    // The constant that nothing uses is not written.
    assert_eq!([Op::Constant, Op::IMul, Op::Decorate].map(count), [5, 100, 100]);
}

#[test]
fn a_loop_has_a_header_a_frontier_and_a_merge() {
    let body = "OpBranch %head
        %head = OpLabel %i = OpPhi %uint %x %entry %next %body %more = OpULessThan %bool %i %x
        OpLoopMerge %done %body Unroll OpBranchConditional %more %body %done
        %body = OpLabel %next = OpIAdd %uint %i %x OpBranch %head
        %done = OpLabel OpReturnValue %i";
    let module = read("", &function(0, body));
    let function = &module.functions[0];
    let [entry, head, body, done] = function.order[..] else { panic!("four blocks") };
    let merge = function.blocks[head].merge.as_ref().unwrap();
    assert_eq!((merge.block, merge.continue_target), (done, Some(body)));

    let flow = Flow::new(function).unwrap();
    assert_eq!(flow.predecessors(head).collect::<Vec<_>>(), [entry, body]);
    assert_eq!(flow.immediate_dominator(done), Some(head));
    let [head, body, done] = [head, body, done].map(|block| block.index() as u32);
    assert_eq!(flow.frontiers().of(body), [head]);
    assert_eq!([body, done].map(|block| flow.loops().innermost(block)), [Some(head), None]);
}

#[test]
fn operands_add_to_the_effects_of_an_opcode() {
    let text = r#"%glsl = OpExtInstImport "GLSL.std.450" %new = OpExtInstImport "NonSemantic.New"
        OpMemoryModel Logical GLSL450 %t = OpTypeFloat 32 %type = OpTypeFunction %t %t
        %f = OpFunction %t None %type %x = OpFunctionParameter %t %entry = OpLabel
        %a = OpExtInst %t %glsl Sin %x  %b = OpLoad %t %x  %c = OpDPdx %t %x
        %d = OpExtInst %t %glsl Modf %x %x  %e = OpLoad %t %x Volatile  %g = OpExtInst %t %new 1 %x
        OpReturnValue %x OpFunctionEnd"#;
    let module = Module::read(&assemble(text)).unwrap();
    let function = &module.functions[0];
    let effects: Vec<_> =
        function.insts().map(|inst| Effects::of(function.get(inst), &module.globals)).collect();
    assert!(effects[0].is_pure());
    assert_eq!(effects[1], Effects { reads: true, ..Effects::default() });
    assert_eq!(effects[2], Effects { is_convergent: true, ..Effects::default() });
    assert!(effects[3..].iter().all(|effects| effects.writes));
}
