//! Writes SPIR-V for legalized IR: an instruction or a few for each, and a block for each block.
//!
//! Every value is [`Typed`] with the type that its id really has. For a pointer that may differ from
//! LLVM's, in its pointee and even in its address space, and each use converts it as needed.
//!
//! Nothing here returns an error. The first refusal is kept, and reported once its instruction ends.

mod calls;
mod constants;
mod contraction;
mod conversions;
mod decorations;
mod entry_points;
mod function;
mod globals;
mod headers;
mod instructions;
mod intrinsics;
mod lifetimes;
mod memory;
mod ordering;
mod phis;
mod private_globals;
mod shaders;
mod threads;
mod types;

use cranelift_entity::{EntitySet, SecondaryMap};
pub(crate) use ordering::{SHARED_MEMORY, is_ordered};
use spiracle_binary::{Builder, Id, Section};
use spiracle_grammar::{BuiltIn, Decoration, ExtInstSet, Extension, Op, OpenClOp};
use spiracle_llvm::{Constant, Global, Local, Metadata, Operand, Origin, Type, Types, Value};
use spiracle_support::{Diagnostic, HashMap, HashSet};

use crate::{Program, Refusal, builtins, places, pointees};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Typed {
    pub id: Id,
    pub ty: Type,
}

impl Typed {
    /// The result of something that has none.
    pub const VOID: Self = Self { id: Id(0), ty: Type::VOID };
}

impl Default for Typed {
    fn default() -> Self {
        Self::VOID
    }
}

pub(crate) struct Lowerer {
    pub program: Program,
    pub builder: Builder,
    refusal: Option<Refusal>,
    type_ids: SecondaryMap<Type, Id>,
    constants: SecondaryMap<Constant, Typed>,
    /// The address of each variable, and the id of each function that is defined or used.
    globals: SecondaryMap<Global, Typed>,
    /// These are dealt beforehand, so that all threads agree on them.
    function_ids: SecondaryMap<Global, Id>,
    /// The functions that had a body, which lowering consumes.
    defined: EntitySet<Global>,
    /// The functions whose pointer types are recovered only as they are lowered.
    unrefined: HashSet<Global>,
    /// The builtin that each declaration is, if any, once it has been called.
    pub builtins: HashMap<Global, Option<builtins::Builtin>>,
    /// The types of samplers, events and the like, by name.
    pub handles: HashMap<&'static str, Type>,
    builtin_variables: HashMap<(BuiltIn, Type), Typed>,
    /// The constants that depend on an address or on specialization.
    pub late_constants: HashSet<Id>,
    /// Whether [`Self::op`] is computing a constant, not running in a function.
    is_in_constant: bool,
    private: private_globals::Placement,
    decorated: HashSet<(Id, Decoration)>,
    /// The functions whose arithmetic must not be fused, and whether a decoration asks that of all.
    uncontracted: EntitySet<Global>,
    forbids_contraction: bool,
    piling_up: HashSet<(Global, Local)>,
    alias_scopes: HashMap<(Metadata, Op), Id>,
    files: HashMap<Metadata, Option<Id>>,
    opencl_std: Option<Id>,
    laid_out_types: shaders::LaidOutTypes,
    constant_buffer_members: HashMap<Global, (Global, u32)>,
    pub function: function::State,
}

pub(crate) fn program(mut program: Program) -> Result<Builder, Diagnostic> {
    let in_initializers = globals::initializer_references(&program.module);
    let private = match program.target.is_shader {
        true => private_globals::Placement::default(),
        false => private_globals::place(&program.module, program.findings.is_flat, &in_initializers),
    };
    let piling_up = lifetimes::piling_up(&program.module);
    let unrefined = pointees::recover(&mut program.module, &in_initializers);
    let mut builder = Builder::default();
    let mut lowerer = Lowerer {
        function_ids: headers::deal_ids(&program.module, &mut builder),
        defined: EntitySet::new(),
        unrefined,
        builder,
        refusal: None,
        type_ids: SecondaryMap::new(),
        constants: SecondaryMap::new(),
        globals: SecondaryMap::new(),
        builtins: HashMap::default(),
        handles: HashMap::default(),
        builtin_variables: HashMap::default(),
        late_constants: HashSet::default(),
        is_in_constant: false,
        private,
        decorated: HashSet::default(),
        uncontracted: if program.is_for_vulkan() {
            EntitySet::new()
        } else {
            contraction::forbidding(&program.module)
        },
        forbids_contraction: false,
        piling_up,
        laid_out_types: Default::default(),
        constant_buffer_members: shaders::constant_buffer_members(&program.module),
        program,
        alias_scopes: HashMap::default(),
        files: HashMap::default(),
        opencl_std: None,
        function: function::State::default(),
    };
    lowerer.preamble();
    lowerer.variables(&in_initializers)?;
    lowerer.functions()?;
    lowerer.entry_points()?;
    Ok(lowerer.builder)
}

impl Lowerer {
    #[cold]
    pub fn refuse(&mut self, why: impl Into<Refusal>) -> Typed {
        self.refusal.get_or_insert_with(|| why.into());
        Typed::VOID
    }

    #[cold]
    fn refuse_without(&mut self, extension: Extension, what: &str) -> Typed {
        if self.program.is_for_vulkan() && crate::target::is_only_for_opencl(extension) {
            return self.refuse(format!("{what} is not possible on Vulkan"));
        }
        self.refuse(format!(
            "{what} needs the extension {extension}, which `--spirv-ext=+{extension}` allows"
        ))
    }

    /// Attributes what is written from now on to `origin`.
    fn start(&mut self, global: Global, origin: Origin) {
        self.builder.origin =
            spiracle_binary::Origin::at(places::offset(&self.program.module, global, origin));
    }

    /// Reports the refusal, if there has been one, at `origin` in `global`.
    #[inline]
    fn check(&mut self, global: Global, origin: Origin) -> Result<(), Diagnostic> {
        self.refusal.as_ref().map_or(Ok(()), |why| Err(self.program.module.error(global, origin, why)))
    }

    pub fn types(&mut self) -> &mut Types {
        &mut self.program.module.types
    }

    /// Writes an instruction that has a result.
    pub fn op<W: Into<u32> + Copy>(&mut self, op: Op, ty: Type, inputs: &[W]) -> Typed {
        let type_id = self.type_id(ty);
        if self.is_in_constant {
            let words: Vec<u32> =
                std::iter::once(op.0).chain(inputs.iter().map(|&word| word.into())).collect();
            let id = self.builder.declare(Op::SpecConstantOp, Some(type_id), &words);
            self.late_constants.insert(id);
            return Typed { id, ty };
        }
        let id = self.builder.fresh_id();
        self.function.code.begin(op, self.builder.origin).word(type_id).word(id).words(inputs);
        self.function.last_result = id;
        Typed { id, ty }
    }

    /// Writes an instruction that has no result.
    pub fn statement<W: Into<u32> + Copy>(&mut self, op: Op, inputs: &[W]) -> Typed {
        self.function.code.begin(op, self.builder.origin).words(inputs);
        Typed::VOID
    }

    /// Writes an instruction of the OpenCL.std set.
    pub fn extended<W: Into<u32> + Copy>(&mut self, op: OpenClOp, ty: Type, inputs: &[W]) -> Typed {
        let set =
            *self.opencl_std.get_or_insert_with(|| self.builder.import(ExtInstSet::OpenCl.import_name()));
        let mut words = smallvec::SmallVec::<[u32; 8]>::from_slice(&[set.0, op.0]);
        for &word in inputs {
            words.push(word.into());
        }
        self.op(Op::ExtInst, ty, &words)
    }

    /// An operand, in whatever type it has.
    #[inline]
    pub fn value(&mut self, value: Value) -> Typed {
        match value.unpack() {
            Operand::Local(local) => self.function.values[local],
            Operand::Constant(constant) => self.constant_operand(constant),
            Operand::Block(block) => Typed { id: self.function.label(block), ty: Type::LABEL },
            Operand::Literal(index) => Typed { id: Id(index), ty: Type::VOID },
        }
    }

    /// The type that LLVM gives an operand.
    pub fn declared_type(&self, value: Value) -> Type {
        self.function.body.type_of(&self.program.module.constants, value)
    }

    fn emit(&mut self, section: Section, op: Op, inputs: &[u32]) {
        self.builder.emit(section, op).words(inputs);
    }
}
