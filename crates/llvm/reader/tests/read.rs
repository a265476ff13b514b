//! The two readers: what they agree on, what they refuse, and that nothing makes them panic.

use spiracle_llvm::{Constant, ConstantData, Definition, Module, Op, Operand, Value, read, read_in_runs};
use spiracle_support::{Place, limits};

const PAIRS: &[(&str, &[u8])] = &[
    (include_str!("inputs/opaque.ll"), include_bytes!("inputs/opaque.bc")),
    (include_str!("inputs/typed.ll"), include_bytes!("inputs/typed.bc")),
    (include_str!("inputs/local-metadata.ll"), include_bytes!("inputs/local-metadata.bc")),
    HOST,
];

const HOST: (&str, &[u8]) = (include_str!("inputs/host.ll"), include_bytes!("inputs/host.bc"));

fn operation(module: &Module, op: Op) -> String {
    match op {
        Op::Alloca(ty) | Op::GetElementPtr(ty) => format!("{} {}", op.keyword(), module.types.display(ty)),
        _ => format!("{op:?}"),
    }
}

fn constant(module: &Module, handle: Constant) -> String {
    let parts: Vec<_> = module.constants.parts(handle).iter().map(|&part| constant(module, part)).collect();
    let value = match &module.constants[handle] {
        ConstantData::Members(_) => parts.join(", "),
        ConstantData::Expression(op, flags, _) => {
            format!("{} {flags:?} {}", operation(module, *op), parts.join(", "))
        }
        data => format!("{data:?}"),
    };
    format!("{} ({value})", module.types.display(module.constants.type_of(handle)))
}

/// A line for each global and instruction, without the handles of types and constants.
fn listing(module: &Module) -> Vec<String> {
    let operand = |value: &Value| match value.unpack() {
        Operand::Constant(handle) => constant(module, handle),
        other => format!("{other:?}"),
    };
    let mut lines = vec![format!("{:?} {:?}", module.triple, module.data_layout)];
    for global in module.globals.values().filter(|global| !global.name.starts_with("llvm.")) {
        lines.push(format!("{global} {:?} hidden={} space={}", global.linkage, global.hidden, global.space));
        lines.extend(global.obstacle.map(|obstacle| obstacle.name().to_owned()));
        match &global.definition {
            Definition::Variable(it) => {
                let initializer = it.initializer.map(|value| constant(module, value));
                lines.push(format!(
                    "{} {} {:?} {initializer:?}",
                    module.types.display(it.ty),
                    it.is_constant,
                    it.align
                ));
            }
            Definition::Alias(target) => lines.push(constant(module, *target)),
            Definition::Function(it) => {
                lines.push(format!(
                    "{} {} {:?} {:?}",
                    it.is_kernel, it.signature.variadic, it.attributes, it.result_attributes
                ));
                for (&ty, attributes) in it.signature.parameters.iter().zip(&it.parameter_attributes) {
                    let mut attributes = *attributes;
                    let pointee = attributes.pointee.take().map(|ty| module.types.display(ty));
                    lines.push(format!("{} {pointee:?} {attributes:?}", module.types.display(ty)));
                }
            }
            Definition::Absent => panic!("{global} has no definition"),
        }
        let Some(body) = global.body() else { continue };
        if let Some(names) = module.metadata.parameter_names(global.origin.attachments) {
            let names = module.metadata.members(names).iter().map(|&name| module.metadata.string(name?));
            lines.push(format!("{:?}", names.collect::<Vec<_>>()));
        }
        for local in body.blocks().flat_map(|block| body.block(block)) {
            let (it, metadata) = (body[local], &module.metadata);
            let line = it.origin.location.expand().and_then(|location| metadata.location(location));
            lines.push(format!(
                "{local} = {} {} {:?} {:?} {:?} {:?} nontemporal={:?}",
                module.types.display(it.ty),
                operation(module, it.op),
                body.operands(local).iter().map(operand).collect::<Vec<_>>(),
                it.flags,
                it.align,
                line.map(|(file, position)| (metadata.file_path(file), position)),
                metadata
                    .attached(it.origin.attachments, "nontemporal")
                    .map(|node| metadata.members(node).len()),
            ));
        }
    }
    lines
}

#[test]
fn text_and_bitcode_give_the_same_module() {
    for (text, bitcode) in PAIRS {
        let [text, bitcode] = [text.as_bytes(), bitcode].map(|input| listing(&read(input).unwrap()));
        text.iter().zip(&bitcode).for_each(|(text, bitcode)| assert_eq!(text, bitcode));
        assert_eq!(text.len(), bitcode.len());
    }
}

#[test]
fn numbers_and_lines_are_read_exactly() {
    let listing = listing(&read(PAIRS[0].0.as_bytes()).unwrap()).join("\n");
    for expected in [
        "i128 (WideBits([1, 9223372036854775808]))",
        "i24 (Bits(16777215))",
        "float (Bits(2147483648)), float (Bits(2143289344))",
        "float (Bits(1036831949))",
        "half (Bits(15360))",
        r#"(Some("/source/kernel.cl"), Position { line: 3, column: 9 })"#,
        "Intrinsic(FunnelLeft)",
    ] {
        assert!(listing.contains(expected), "no {expected} in\n{listing}");
    }
}

#[test]
fn every_literal_and_record_has_its_value() {
    let listing = listing(&read(HOST.1).unwrap()).join("\n");
    for expected in [
        "i32 (Bits(111))",
        "i32 (Bits(4294967295))",
        "i16 (Bits(32768)), i16 (Bits(32768)), i128 (WideBits([18446744073709551600, 18446744073709551615]))",
        "fp128 (WideBits([1, 4611404543450677248])), x86_fp80 (WideBits([9223372036854775809, 16383]))",
        "ptr addrspace(5) alloca i32",
        "i40 (Bits(222))",
        "an `ifunc`",
        "<2 x i1> FCmp(Olt)",
        "<2 x half> Cast(FpTrunc)",
    ] {
        assert!(listing.contains(expected), "no {expected} in\n{listing}");
    }
}

#[test]
fn reading_on_several_threads_gives_the_same_module() {
    for input in PAIRS.iter().flat_map(|(text, bitcode)| [text.as_bytes(), bitcode]) {
        let alone = listing(&read_in_runs(input, Some(1)).unwrap());
        for runs in [2, 3, 50] {
            assert_eq!(listing(&read_in_runs(input, Some(runs)).unwrap()), alone, "in {runs} runs");
        }
    }
}

#[test]
fn malformed_text_gets_an_error_at_its_line() {
    // The error is expected on the line that starts with a space.
    let bodies = [
        (" %y = add i32 %x, %z\nret void", "`%z` is not defined"),
        (" %y = add i64 %x, 1\nret void", "`%x` has type `i32`, but `i64` is expected"),
        (" %y = fadd i32 %x, %x\nret void", "`fadd` cannot take (i32, i32)"),
        (" %y = zext i32 %x to i8\nret void", "`zext` cannot take (i32) and give `i8`"),
        (" %x = add i32 1, 1\nret void", "`%x` is defined twice"),
        (" %y = add i32 %y, 1\nret void", "not defined on every path"),
        (" %y = fadd float 0.1, 1.0\nret void", "not a constant of type `float`"),
        (" %y = call i32 @llvm.ctpop.i32(i32 %x, i32 %x)\nret void", "`llvm.ctpop` cannot take"),
        (" %y = extractvalue { i32 } poison, 1\nret void", "select no member"),
        (" %y = add i5000 1, 1\nret void", "1 to 4096 bits"),
        (" store i32 %x, ptr null, align 3\nret void", "power of two"),
        ("br label %next\nnext:\n %y = phi i32 [ 1, %next ]\nret void", "one value for each edge"),
        (
            " switch i32 %x, label %a [ i32 1, label %a i32 1, label %a ]\na:\nret void",
            "`switch` cannot take",
        ),
        (" ret i32 %x", "`ret` must return `void`"),
        (" callbr void asm \"\", \"\"() to label %a []", "`callbr` is not supported"),
    ];
    for (body, expected) in bodies {
        let text = format!("define void @f(i32 %x) {{\n{body}\n}}");
        let error = read(text.as_bytes()).unwrap_err();
        assert!(
            error.message.starts_with("in function `f`: ") && error.message.contains(expected),
            "{error:?}"
        );
        let Place::Text(span) = error.place else { panic!("{error:?} has no place") };
        assert!(text[..span.start as usize].rsplit('\n').next().unwrap().starts_with(' '), "{error:?}");
    }
}

#[test]
fn names_are_found_however_far_apart_their_mentions_are() {
    // Each block uses the first value, and may jump to the last block.
    let block =
        |at| format!("b{at}:\n%v{at} = and i1 %first, true\nbr i1 %v{at}, label %b{}, label %b500\n", at + 1);
    let blocks: String = (0..500).map(block).collect();
    let text = |end| format!("define void @f(i1 %first) {{\n{blocks}b500:\n{end}\nret void\n}}");
    let module = read(text("").as_bytes()).unwrap();
    let body = module.globals.values().find_map(|global| global.body()).unwrap();
    for (at, block) in (0..500).zip(body.blocks()) {
        assert!(body.successors(block).map(|target| target.as_u32()).eq([at + 1, 500]));
    }
    for (end, expected) in [("%v3 = freeze i1 true", "defined twice"), ("freeze i1 %v500", "not defined")] {
        assert!(read(text(end).as_bytes()).unwrap_err().message.contains(expected));
    }
}

#[test]
fn a_variable_has_its_name_in_any_address_space() {
    let text = "define void @f() {
        %p = alloca i32, addrspace(5)
        #dbg_declare(ptr addrspace(5) %p, !DILocalVariable(name: \"count\"), !DIExpression(), !{})
        ret void
    }";
    let module = read(text.as_bytes()).unwrap();
    let body = module.globals.values().find_map(|global| global.body()).unwrap();
    let variable = body[body.locals().next().unwrap()];
    assert_eq!(module.metadata.variable_name(variable.origin.attachments), Some("count"));
}

#[test]
fn deep_nesting_is_refused() {
    let nest = |open: &str, inner: &str, close: &str, depth| {
        format!("{}{inner}{}", open.repeat(depth), close.repeat(depth))
    };
    let chain: String = (0..100_000).map(|at| format!("%t{at} = type {{ %t{} }}\n", at + 1)).collect();
    for text in [
        format!("@g = external global {}", nest("[1 x ", "i8", "]", 100_000)),
        format!("@g = external global {}", nest("void (", "i8", ")", 100_000)),
        format!("@g = global ptr {}", nest("getelementptr (i8, ptr ", "null", ", i8 1)", 100_000)),
        format!("!0 = {}", nest("!{", "null", "}", 100_000)),
        format!("{chain}%t100000 = type {{}}"),
        "%t = type { %t }".to_owned(),
    ] {
        let message = read(text.as_bytes()).unwrap_err().message;
        assert!(message.contains("nested"), "{message}");
    }
    let deepest = format!("@g = external global {}", nest("[1 x ", "i8", "]", limits::NESTING));
    assert!(read(deepest.as_bytes()).is_ok());
}

#[test]
fn bitcode_that_is_cut_short_is_refused() {
    let bitcode = PAIRS[0].1;
    // The last few bytes are padding and names.
    for length in (4..bitcode.len() - 16).step_by(7) {
        assert!(read(&bitcode[..length]).is_err(), "{length} bytes were enough");
    }
}

#[test]
fn damaged_input_never_panics() {
    let (mut random, mut refused) = (fastrand::Rng::with_seed(1), 0);
    for original in PAIRS.iter().flat_map(|(text, bitcode)| [text.as_bytes(), bitcode]) {
        for _ in 0..1000 {
            let (mut input, at) = (original.to_vec(), random.usize(..original.len()));
            input[at] = if random.bool() {
                input[at] ^ 1 << random.u8(..8)
            } else {
                original[random.usize(..original.len())]
            };
            refused += usize::from(read(&input).is_err());
        }
    }
    assert!((1000..8000).contains(&refused), "{refused} were refused");
}
