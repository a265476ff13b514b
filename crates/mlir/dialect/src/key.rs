//! The names of the attributes that code reads and writes, beyond what a row does with them.

pub use spiracle_ir::SYMBOL_NAME;

pub const ADDRESSING_MODEL: &str = "addressing_model";
pub const ARGUMENT_ATTRIBUTES: &str = "arg_attrs";
pub const BINDING: &str = "binding";
pub const BRANCH_WEIGHTS: &str = "branch_weights";
pub const BUILT_IN: &str = "built_in";
pub const CALLEE: &str = "callee";
pub const COMPONENTS: &str = "components";
pub const CONSTITUENT: &str = "constituent";
pub const CONSTITUENTS: &str = "constituents";
pub const DEFAULT_VALUE: &str = "default_value";
pub const DESCRIPTOR_SET: &str = "descriptor_set";
pub const DIRECTION: &str = "direction";
pub const ENTRY_POINT: &str = "entry_point";
pub const EXECUTION_MODE: &str = "execution_mode";
pub const EXECUTION_MODEL: &str = "execution_model";
pub const EXECUTION_SCOPE: &str = "execution_scope";
pub const FUNCTION: &str = "fn";
pub const FUNCTION_CONTROL: &str = "function_control";
pub const FUNCTION_TYPE: &str = "function_type";
pub const GRAPH_CONSTANT_ID: &str = "graph_constant_id";
pub const GROUP_OPERATION: &str = "group_operation";
pub const IMAGE_OPERANDS: &str = "image_operands";
pub const INDICES: &str = "indices";
pub const INITIALIZER: &str = "initializer";
pub const INTERFACE: &str = "interface";
pub const LINKAGE: &str = "linkage_attributes";
pub const LITERALS: &str = "literals";
pub const LOCATION: &str = "location";
pub const LOOP_CONTROL: &str = "loop_control";
pub const MEMORY_MODEL: &str = "memory_model";
pub const RESULT_ATTRIBUTES: &str = "res_attrs";
pub const SELECTION_CONTROL: &str = "selection_control";
pub const SPEC_CONSTANT: &str = "spec_const";
pub const SPEC_ID: &str = "spec_id";
pub const STORAGE_CLASS: &str = "storage_class";
pub const TYPE: &str = "type";
pub const VALUE: &str = "value";
pub const VALUES: &str = "values";
pub const VARIABLE: &str = "variable";
pub const VCE: &str = "vce_triple";

pub const ARGUMENT_ALIGNMENT: &str = "spirv.alignment";
pub const ARGUMENT_DECORATION: &str = "spirv.decoration";
pub const ENTRY_POINT_ABI: &str = "spirv.entry_point_abi";
pub const INTERFACE_VARIABLE_ABI: &str = "spirv.interface_var_abi";
pub const PARAMETER_ATTRIBUTES: &str = "spirv.func_param_attr";
pub const TARGET_ENV: &str = "spirv.target_env";

/// On a function that was a `func.func`.
pub const NO_INLINE: &str = "no_inline";
pub const VISIBILITY: &str = "sym_visibility";

/// What MLIR's conversions leave on a function that was a `gpu.func` or a `func.func`. The conversion has
/// either carried each one out, or it is a hint.
pub const LEFT_BY_CONVERSION: [&str; 9] = [
    "dlti",
    "kernel",
    "known_block_size",
    "known_cluster_size",
    "known_grid_size",
    NO_INLINE,
    "private_attrib_attrs",
    "workgroup_attrib_attrs",
    "workgroup_attributions",
];

// MLIR lacks those below.

/// On a function's argument: a dictionary of decorations, for more than one or for one with operands.
pub const ARGUMENT_DECORATIONS: &str = "spirv.decorations";
/// On a module: the constants that no code uses, each a dictionary of its value, type and decorations.
pub const DECORATED_CONSTANTS: &str = "decorated_constants";
/// On an entry point whose name is not its function's.
pub const ENTRY_POINT_NAME: &str = "name";
/// On a module: export adds no `Block` decoration that the text lacks.
pub const EXPLICIT_BLOCKS: &str = "explicit_blocks";
/// On a graph: its inputs, outputs and end are generic ops in its body.
pub const EXPLICIT_PORTS: &str = "explicit_ports";
/// On a generic op.
pub const INSTRUCTION: &str = "instruction";
/// On a module: the `Block` structs that nothing uses, which reflection still shows.
pub const UNUSED_BLOCKS: &str = "unused_blocks";
/// On a loop: the operands of its loop control.
pub const LOOP_PARAMETERS: &str = "loop_parameters";

/// The attributes that make up one memory operand.
#[derive(Clone, Copy, Debug)]
pub struct MemoryOperand {
    pub mask: &'static str,
    pub alignment: &'static str,
    /// The scopes of `MakePointerAvailable` and `MakePointerVisible`, which MLIR lacks.
    pub scopes: [&'static str; 2],
}

pub const ACCESS: MemoryOperand = MemoryOperand {
    mask: "memory_access",
    alignment: "alignment",
    scopes: ["available_scope", "visible_scope"],
};
pub const MATRIX_ACCESS: MemoryOperand = MemoryOperand { mask: "memory_operand", ..ACCESS };
pub const SOURCE_ACCESS: MemoryOperand = MemoryOperand {
    mask: "source_memory_access",
    alignment: "source_alignment",
    scopes: ["source_available_scope", "source_visible_scope"],
};
