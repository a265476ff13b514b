//! What reaches the module from the text around a kernel, and what is refused.

use spiracle::{Compiled, Data, ErrorKind, Input, Launch, Slot};

use crate::{Target, kernel, try_compile, with_capabilities};

fn assembly(compiled: &Compiled) -> String {
    compiled.disassemble(&Default::default()).unwrap().to_string()
}

fn entry_points(compiled: &Compiled) -> Vec<String> {
    let lines = assembly(compiled);
    let entries = lines.lines().filter(|line| line.contains("OpEntryPoint"));
    entries.map(|line| line.split('"').nth(1).unwrap().to_owned()).collect()
}

/// The line and the message of the error.
fn refusal(text: &str) -> (u32, String) {
    let errors = try_compile(text, "vulkan1.3", &[]).map(drop).unwrap_err();
    let first = &errors.diagnostics()[0];
    (first.position.map_or(0, |position| position.line), first.message.clone())
}

const TWO_MODULES: &str = r#"
func.func @host(%m: memref<4xf32>, %t: tensor<4xf32>) {
  %one = arith.constant 1 : index
  %x, %count = mystery.produce "a } in a string" {size = 4}
      with(%m : memref<4xf32>) : f32, index
  linalg.generic {indexing_maps = [affine_map<(d) -> (d)>], iterator_types = ["parallel"]} outs(%m : memref<4xf32>) {
  ^bb0(%old: f32):  // a } in a comment
    linalg.yield %x : f32
  }
  %sum = arith.addf %x, %x newfangled : f32
  %three = arith.constant 3 : index
  gpu.launch_func @first::@fill blocks in (%count, %one, %one) threads in (%three, %one, %one) args(%m : memref<4xf32>)
  return
}
llvm.func @puts(!llvm.ptr) -> i32
gpu.module @first {
  gpu.func @fill(%m: memref<4xf32>) kernel {
    %id = gpu.thread_id x
    %x = arith.constant 2.0 : f32
    memref.store %x, %m[%id] : memref<4xf32>
    gpu.return
  }
  gpu.func @idle() kernel { gpu.return }
}
gpu.module @second {
  gpu.func @fill() kernel { gpu.return }
}"#;

#[test]
fn unknown_host_ops_are_passed_over_and_launches_still_give_the_block_size() {
    let compiled = try_compile(TWO_MODULES, "vulkan1.3", &["first::fill"]).unwrap();
    let mut launch = Launch::default();
    launch.bind(0, 0, Data::new(&[0f32; 4])).run(&compiled).unwrap();
    assert_eq!(launch.read::<f32>(Slot::binding(0, 0)), [2.0, 2.0, 2.0, 0.0]);
}

#[test]
fn a_launch_inside_an_unknown_op_leaves_the_block_size_open() {
    let is_fixed_beside = |kernel: &str| {
        let launch = "blocks in (%one, %one, %one) threads in (%one, %one, %one)";
        let hidden = format!("async.execute {{\ngpu.launch_func {kernel} {launch}\n}}\n  return\n");
        let text = TWO_MODULES.replace("  return\n", &hidden);
        assembly(&try_compile(&text, "vulkan1.3", &["first::fill"]).unwrap()).contains("LocalSize 3 1 1")
    };
    assert!(!is_fixed_beside("@first::@fill"));
    assert!(is_fixed_beside("@first::@idle"));
}

#[test]
fn every_kernel_is_an_entry_point_unless_some_are_picked() {
    let converted = format!("gpu.module @first{}", TWO_MODULES.split_once("gpu.module @first").unwrap().1);
    let converted = spiracle::optimize(&Input::new(&converted), "convert-gpu-to-spirv").unwrap();
    assert_eq!(converted.matches("spirv.module @__spv__").count(), 2);
    for text in [TWO_MODULES, &converted] {
        let picked = |names| try_compile(text, "vulkan1.3", names).map(|compiled| entry_points(&compiled));
        assert_eq!(picked(&[]).unwrap(), ["fill", "idle", "fill_1"]);
        assert_eq!(picked(&["idle", "second::fill"]).unwrap(), ["idle", "fill"]);
        assert!(picked(&["iddle"]).unwrap_err().to_string().contains("did you mean `idle`"));
    }
}

#[test]
fn an_open_block_size_is_specialized() {
    let text = "gpu.module @kernels { gpu.func @main(%m: memref<?xindex>) kernel {
        %id = gpu.thread_id x
        %size = gpu.block_dim x
        memref.store %size, %m[%id] : memref<?xindex>
        gpu.return
    }}";
    for env in ["vulkan1.0", "vulkan1.3"] {
        let mut launch = Launch::default();
        launch.bind(0, 0, Data::new(&[0u32; 3])).specialize(0, Data::new(&[2u32]));
        launch.run(&try_compile(text, env, &[]).unwrap()).unwrap();
        assert_eq!(launch.read::<u32>(Slot::binding(0, 0)), [2, 2, 0], "{env}");
    }
}

#[test]
fn before_vulkan_1_3_an_open_block_size_needs_the_module_to_itself() {
    let errors = try_compile(TWO_MODULES, "vulkan1.1", &["fill"]).map(drop).unwrap_err().to_string();
    assert!(errors.starts_with("26:") && errors.contains("--kernel"), "{errors}");
    try_compile(TWO_MODULES, "vulkan1.1", &["second::fill"]).unwrap();
}

#[test]
fn matrices_in_one_module_choose_the_memory_model_of_all() {
    let text = format!("{TWO_MODULES}\n{}", include_str!("cases/matrices.mlir"));
    let has_vulkan_model =
        |names| assembly(&try_compile(&text, "vulkan1.3", names).unwrap()).contains("Logical Vulkan");
    assert!(has_vulkan_model(&[]));
    assert!(!has_vulkan_model(&["fill"]));
}

#[test]
fn scalars_are_buffers_for_vulkan_and_values_for_opencl() {
    let text = kernel(
        "%flag: i1, %pair: vector<2xf16>, %out: memref<f32> {spirv.interface_var_abi = #spirv.interface_var_abi<(1, 7)>}",
        "%a, %b = vector.to_elements %pair : vector<2xf16>
         %chosen = arith.select %flag, %b, %a : f16
         %wide = arith.extf %chosen : f16 to f32
         memref.store %wide, %out[] : memref<f32>",
    );
    let on_vulkan = [Slot::binding(0, 0), Slot::binding(0, 1), Slot::binding(1, 7)];
    let runs = [
        (Target::Any, on_vulkan, "u8:1"),
        (Target::Words, on_vulkan, "u8:1,9,9,9"),
        (Target::OpenCl, [0, 1, 2].map(Slot::Argument), "u8:1"),
    ];
    for (target, slots, flag) in runs {
        let mut launch = Launch::default();
        slots
            .into_iter()
            .zip([flag, "f16:1.5,-2", "f32:0"])
            .for_each(|(slot, data)| _ = launch.set(slot, data.parse().unwrap()));
        launch.run(&target.compile(&text, &[])).unwrap();
        assert_eq!(launch.read::<f32>(slots[2]), [-2.0], "{target:?}");
    }
}

#[test]
fn a_target_decides_the_capabilities_and_the_kind_of_module() {
    let text = kernel(
        "%m: memref<2xf16>",
        "%x = affine.load %m[0] : memref<2xf16>\n%y = arith.mulf %x, %x : f16\naffine.store %y, %m[1] : memref<2xf16>",
    );
    let capabilities = |text: &str| {
        let lines = assembly(&try_compile(text, "spv1.6", &[]).unwrap());
        let mut names: Vec<_> =
            lines.lines().filter_map(|line| line.trim().strip_prefix("OpCapability ")).collect();
        names.sort_unstable();
        names.join(", ")
    };
    assert_eq!(capabilities(&text), "Float16, Shader, SignedZeroInfNanPreserve, StorageBuffer16BitAccess");
    for declared in ["Shader", "Float16, Shader", "Shader, StorageBuffer16BitAccess", "Addresses, Kernel"] {
        assert_eq!(capabilities(&with_capabilities(declared, &text)), declared);
    }
}

#[test]
fn what_the_target_lacks_is_an_error_at_its_op() {
    for (op, missing) in [
        ("%x = arith.constant 1 : i64", "Int64"),
        ("%x = gpu.lane_id\nmemref.store %x, %m[] : memref<index>", "GroupNonUniform"),
    ] {
        let text = with_capabilities("Shader", &kernel("%m: memref<index>", op));
        let errors = try_compile(&text, "vulkan1.3", &[]).map(drop).unwrap_err();
        assert_eq!(errors.kind(), ErrorKind::Target);
        assert!(errors.to_string().starts_with("5:") && errors.to_string().contains(missing), "{errors}");
    }
}

#[test]
fn a_need_of_the_whole_module_is_an_error_at_the_module() {
    let text = with_capabilities("Kernel", &kernel("", ""));
    let errors = try_compile(&text, "opencl3.0", &[]).map(drop).unwrap_err().to_string();
    assert!(errors.starts_with("3:") && errors.contains("Addresses"), "{errors}");
}

#[test]
fn the_limits_that_a_target_states_hold() {
    let text = "gpu.module @kernels { gpu.func @main(%x: f32)
        workgroup(%unused: memref<9999xf32, 3>, %tile: memref<8192xf32, 3>)
        kernel attributes {known_block_size = array<i32: 2, 256, 1>} {
        affine.store %x, %tile[0] : memref<8192xf32, 3>
        gpu.return
    }}";
    let limited = |limits: &str| {
        with_capabilities("Shader", text).replace("resource_limits<>", &format!("resource_limits<{limits}>"))
    };
    try_compile(&limited(""), "vulkan1.3", &[]).unwrap();
    for (name, enough, too_little) in [
        ("max_compute_shared_memory_size", "32768", "32767"),
        ("max_compute_workgroup_invocations", "512", "511"),
        ("max_compute_workgroup_size", "[2, 256, 1]", "[256, 255, 64]"),
    ] {
        try_compile(&limited(&format!("{name} = {enough}")), "vulkan1.3", &[]).unwrap();
        let (line, message) = refusal(&limited(&format!("{name} = {too_little}")));
        assert!(line == 3 && message.contains(name), "{line}: {message}");
    }
}

#[test]
fn arguments_that_a_host_cannot_pass_are_refused() {
    let bound = |place: &str| format!("{{spirv.interface_var_abi = #spirv.interface_var_abi<{place}>}}");
    let pushed = bound("(0, 0), PushConstant");
    for (arguments, cause) in [
        (format!("%a: memref<f32> {}, %b: memref<f32>", bound("(0, 1)")), "argument #1 needs"),
        (format!("%a: f32 {pushed}, %b: f32 {pushed}"), "second block of push constants"),
        (format!("%a: f32 {}", bound("(0, 0), Workgroup")), "in Workgroup"),
    ] {
        let (line, message) = refusal(&kernel(&arguments, ""));
        assert!(line == 2 && message.contains(cause), "{line}: {message}");
    }
}

#[test]
fn a_global_with_a_value_needs_the_plain_layout() {
    let ty = "memref<2x2xi32, strided<[1, 2]>>";
    let global = format!("\nmemref.global constant @table : {ty} = dense<[[1, 2], [3, 4]]>\n");
    let text = kernel("", &format!("%table = memref.get_global @table : {ty}")).replacen('\n', &global, 1);
    let (line, message) = refusal(&text);
    assert!(line == 4 && message.contains("both a value and a layout"), "{line}: {message}");
    try_compile(&text.replace("[[1, 2], [3, 4]]", "7"), "vulkan1.3", &[]).unwrap();
}

#[test]
fn a_reduction_has_room_for_the_workgroup_that_the_host_chooses() {
    let text = "gpu.module @kernels { gpu.func @main(%m: memref<i32>) kernel {
        %one = arith.constant 1 : i32
        %count = gpu.all_reduce add %one uniform {} : (i32) -> i32
        %old = memref.atomic_rmw maxs %count, %m[] : (i32, memref<i32>) -> i32
        gpu.return
    }}";
    for env in ["vulkan1.1", "vulkan1.3"] {
        let compiled = try_compile(text, env, &[]).unwrap();
        let mut launch = Launch::default();
        launch.bind(0, 0, Data::new(&[0i32])).local_size([19, 11, 5]).run(&compiled).unwrap();
        assert_eq!(launch.read::<i32>(Slot::binding(0, 0)), [1045]);
    }
}

#[test]
fn matrices_that_no_instruction_takes_are_refused() {
    let matrix = |shape: &str| format!("!gpu.mma_matrix<{shape}, \"COp\">");
    let [integers, floats, taller] = ["8x8xi32", "8x8xf32", "16x8xf32"].map(matrix);
    let constants = format!(
        "%ints = gpu.subgroup_mma_constant_matrix %i : {integers} \
         %floats = gpu.subgroup_mma_constant_matrix %f : {floats}\n%result = gpu.subgroup_mma_"
    );
    let load = |rows: &str, stride: &str| {
        let loaded = matrix(&format!("{rows}x8xf32"));
        format!(
            "load_matrix %m[%at] {{leadDimension = {stride} : index}} : memref<?xvector<4xf32>> -> {loaded}"
        )
    };
    for (op, cause) in [
        (format!("elementwise maxf %ints, %ints : ({integers}, {integers}) -> {integers}"), "on floats"),
        (format!("elementwise negates %floats : ({floats}) -> {floats}"), "on integers"),
        (format!("elementwise negatef %floats : ({floats}) -> {taller}"), "another type"),
        (load("4294967304", "8"), "extents are not positive numbers of 32 bits"),
        (load("8", "4294967304"), "`leadDimension` that is negative or has more than 32 bits"),
        (load("8", "-8"), "`leadDimension` that is negative or has more than 32 bits"),
        (load("8", "1073741824"), "rows that are longer than 32 bits can count"),
    ] {
        let arguments = "%m: memref<?xvector<4xf32>>, %at: index, %i: i32, %f: f32";
        let (line, message) = refusal(&kernel(arguments, &format!("{constants}{op}")));
        assert!(line == 4 && message.contains(cause), "{op}: {line}: {message}");
    }
}

#[test]
fn what_cannot_be_lowered_is_refused_at_its_line_with_advice() {
    let cases = [
        ("linalg.copy ins(%m : memref<?x?xf32>)\n outs(%m : memref<?x?xf32>)", "--convert-linalg-to-loops"),
        ("%t = tensor.empty() : tensor<4xf32>", "--one-shot-bufferize"),
        (
            "%x = memref.load %m[%i, %i] : memref<?x?xf32>\nmemref.store %x, %m[%i, %i] : memref<?x?xf32>",
            "dynamic size of argument #0",
        ),
        ("%a = memref.alloca(%i) : memref<?xf32>", "no constant"),
        ("%x = builtin.unrealized_conversion_cast %i : index to i32", "--reconcile-unrealized-casts"),
        ("%x = arith.constant 1 : i128", "'i128'"),
        ("%v = vector.step : vector<[4]xindex>", "scalable"),
        ("%v = arith.constant dense<0.0> : vector<512x512xf32>", "limit of 65536"),
    ];
    for (ops, advice) in cases {
        let (line, message) = refusal(&kernel("%m: memref<?x?xf32>, %i: index", ops));
        assert!(line == 3 && message.contains(advice), "{line}: {message}");
    }
}

#[test]
fn calls_must_end_and_stay_in_proportion() {
    let program = |functions: &str| {
        kernel("", "func.call @f0() : () -> ()").replacen('\n', &format!("\n{functions}\n"), 1)
    };
    let calling = |own: u32, callee: u32| {
        format!("func.func @f{own}() {{ {} return }}\n", format!("call @f{callee}() : () -> ()\n").repeat(2))
    };
    assert!(refusal(&program(&calling(0, 0))).1.contains("recursive"));
    let wide = "func.func @f40() { %v = arith.constant dense<0> : vector<65536xi32>\n return }";
    let doubling: String = (0..40).map(|own| calling(own, own + 1)).collect();
    assert!(refusal(&program(&(doubling + wide))).1.contains("past the limit"));
}

#[test]
fn a_kernel_that_is_not_outlined_is_not_lost() {
    let text = "func.func @host(%n: index) {
        gpu.launch blocks(%a, %b, %c) in (%d = %n, %e = %n, %f = %n) threads(%g, %h, %i) in (%j = %n, %k = %n, %l = %n) {
          gpu.terminator
        }
        return
    }";
    let hidden = text.replace("gpu.launch", "async.execute { gpu.launch").replace("return", "}\nreturn");
    for text in [text, &hidden] {
        let (line, message) = refusal(text);
        assert!(line == 2 && message.contains("--gpu-kernel-outlining"), "{line}: {message}");
    }
}

#[test]
fn a_fault_at_run_time_points_at_the_location_of_its_op() {
    for (location, place) in [("", "<input>:3:"), (r#"loc("model.py":12:5)"#, "model.py:12:5")] {
        let text = kernel(
            "%m: memref<?xf32>, %x: f32",
            &format!("affine.store %x, %m[7] : memref<?xf32> {location}"),
        );
        let words = Target::Any.compile(&text, &[]).into_words();
        let module = spiracle::compile(&Input::from_words(&words), &Default::default()).unwrap();
        let errors = Launch::default()
            .bind(0, 0, Data::new(&[0f32]))
            .bind(0, 1, Data::new(&[1f32]))
            .run(&module)
            .unwrap_err();
        assert!(errors.to_string().starts_with(place), "{errors}");
    }
}

#[test]
fn a_kernel_prints() {
    let text = kernel(
        "",
        "%n = arith.constant -3 : i8\n%x = arith.constant 0.5 : f16\ngpu.printf \"%d %.2f\\n\", %n, %x : i8, f16",
    );
    for target in [Target::Any, Target::OpenCl] {
        let mut launch = Launch::default();
        launch.run(&target.compile(&text, &[])).unwrap();
        assert_eq!(launch.printed(), b"-3 0.50\n", "{target:?}");
    }
}
