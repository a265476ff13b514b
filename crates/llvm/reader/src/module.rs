//! A module: its functions and variables, and the tables that they share.

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use spiracle_support::{Diagnostic, Place, Span, parallel};

use crate::{
    Align, Attributes, Body, Budget, Constant, ConstantData, Constants, DataLayout, MetadataTable, Origin,
    Signature, Type, TypeData, Types, Value,
};

/// A function, a variable or an alias.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Global(u32);
entity_impl!(Global, "@");

keywords! {
    Linkage {
        External = "external", ExternWeak = "extern_weak", AvailableExternally = "available_externally",
        LinkOnce = "linkonce", LinkOnceOdr = "linkonce_odr", Weak = "weak", WeakOdr = "weak_odr",
        Common = "common", Appending = "appending", Internal = "internal", Private = "private",
    }
}

const SPIR_KERNEL: u64 = 76;

/// The calling conventions of kernels, each with its number.
pub(crate) const KERNEL_CONVENTIONS: [(&str, u64); 3] =
    [("spir_kernel", SPIR_KERNEL), ("ptx_kernel", 71), ("amdgpu_kernel", 91)];

/// What a global is that no device has. It is read as a variable, since a consumer may yet find it unused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    ThreadLocal,
    IndirectFunction,
    /// Assembly outside any function. The global has no name, and nothing refers to it.
    Assembly,
}

impl Obstacle {
    /// What a message calls it.
    pub fn name(self) -> &'static str {
        match self {
            Self::ThreadLocal => "a thread-local variable",
            Self::IndirectFunction => "an `ifunc`",
            Self::Assembly => "module-level assembly",
        }
    }
}

#[derive(Clone, Debug)]
pub struct GlobalData {
    /// Empty for a global that only has a number.
    pub name: Box<str>,
    pub linkage: Linkage,
    pub hidden: bool,
    pub space: u32,
    pub origin: Origin,
    pub definition: Definition,
    pub obstacle: Option<Obstacle>,
}

#[derive(Clone, Debug)]
pub enum Definition {
    Function(Box<Function>),
    Variable(Variable),
    Alias(Constant),
    /// Nothing: a name not defined yet, or a global that a consumer has removed.
    Absent,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub signature: Signature,
    /// Whether the calling convention is `spir_kernel`, `ptx_kernel` or `amdgpu_kernel`.
    pub is_kernel: bool,
    pub attributes: Attributes,
    pub result_attributes: Attributes,
    /// One for each parameter.
    pub parameter_attributes: Vec<Attributes>,
    pub body: Option<Body>,
}

#[derive(Clone, Copy, Debug)]
pub struct Variable {
    pub ty: Type,
    pub is_constant: bool,
    pub align: Align,
    pub initializer: Option<Constant>,
}

#[derive(Clone, Debug, Default)]
pub struct Module {
    pub triple: Option<String>,
    /// Whether a function has the calling convention `ptx_kernel` or `amdgpu_kernel`.
    pub has_gpu_kernels: bool,
    pub data_layout: Option<DataLayout>,
    pub budget: Budget,
    pub types: Types,
    pub constants: Constants,
    pub globals: PrimaryMap<Global, GlobalData>,
    pub metadata: MetadataTable,
    /// Whether the offsets in origins point into a text.
    pub is_text: bool,
}

impl GlobalData {
    /// Whether other modules may link to it by its name.
    pub fn is_exported(&self) -> bool {
        !self.name.is_empty()
            && !matches!(self.linkage, Linkage::Internal | Linkage::Private | Linkage::AvailableExternally)
    }

    pub(crate) fn absent(name: Box<str>, origin: Origin) -> Self {
        Self {
            name,
            linkage: Linkage::External,
            hidden: false,
            space: 0,
            origin,
            definition: Definition::Absent,
            obstacle: None,
        }
    }

    /// Makes this a byte that stands for something else.
    pub(crate) fn obstructed_by(self, obstacle: Obstacle) -> Self {
        let initializer = None;
        let byte = Variable { ty: Type::I8, is_constant: false, align: Align::default(), initializer };
        Self { definition: Definition::Variable(byte), obstacle: Some(obstacle), ..self }
    }

    pub fn function(&self) -> Option<&Function> {
        if let Definition::Function(function) = &self.definition { Some(function) } else { None }
    }

    pub fn function_mut(&mut self) -> Option<&mut Function> {
        if let Definition::Function(function) = &mut self.definition { Some(function) } else { None }
    }

    pub fn body(&self) -> Option<&Body> {
        self.function()?.body.as_ref()
    }

    pub fn take_body(&mut self) -> Option<Body> {
        self.function_mut()?.body.take()
    }

    /// Does nothing unless this is a function.
    pub fn set_body(&mut self, body: Body) {
        if let Some(function) = self.function_mut() {
            function.body = Some(body);
        }
    }

    pub fn variable(&self) -> Option<Variable> {
        if let Definition::Variable(variable) = self.definition { Some(variable) } else { None }
    }
}

/// As a message names it.
impl std::fmt::Display for GlobalData {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let kind = if self.function().is_some() { "function" } else { "global" };
        if self.name.is_empty() {
            write!(f, "an unnamed {kind}")
        } else {
            write!(f, "{kind} `{}`", self.name)
        }
    }
}

#[cold]
pub(crate) fn in_function(name: &str, mut error: Box<Diagnostic>) -> Box<Diagnostic> {
    error.message = format!("in function `{name}`: {}", error.message);
    error
}

impl Module {
    /// Records that a function has the calling convention of this number, and says whether that is a kernel's.
    pub(crate) fn note_convention(&mut self, number: u64) -> bool {
        let is_kernel = KERNEL_CONVENTIONS.iter().any(|convention| convention.1 == number);
        self.has_gpu_kernels |= is_kernel && number != SPIR_KERNEL;
        is_kernel
    }

    /// An address space that the data layout names. `A`, `G` and `P` are 0 unless it says otherwise.
    pub(crate) fn named_space(&self, name: &str) -> Option<u32> {
        match &self.data_layout {
            Some(layout) => layout.space(name),
            None => matches!(name, "A" | "G" | "P").then_some(0),
        }
    }

    /// Records that the module has assembly outside any function.
    pub(crate) fn add_assembly(&mut self, origin: Origin) {
        self.globals.push(GlobalData::absent("".into(), origin).obstructed_by(Obstacle::Assembly));
    }

    /// Records a number of type `ty`, or one in every lane, which the input may spell in a few bits.
    #[inline]
    pub fn spend_on_number(&mut self, ty: Type) {
        let words = self.types.scalar_bits(ty).unwrap_or(0) / 64;
        self.budget.spend_excess((words + self.types.lanes(ty).unwrap_or(0)).into());
    }

    /// Takes the body out of every function, which then looks like a declaration.
    pub fn take_bodies(&mut self) -> Vec<(Global, Body)> {
        self.globals.iter_mut().filter_map(|(global, data)| Some((global, data.take_body()?))).collect()
    }

    /// Asks something of each function that has a body, on all threads if the module is large.
    pub fn map_bodies<R: Send>(&self, each: impl Fn(Global, &Body) -> R + Sync + Send) -> Vec<(Global, R)> {
        let bodies: Vec<_> =
            self.globals.iter().filter_map(|(global, data)| Some((global, data.body()?))).collect();
        parallel::map(
            &bodies,
            self.instruction_count(),
            || (),
            |(), &(global, body)| (global, each(global, body)),
        )
    }

    pub fn instruction_count(&self) -> usize {
        self.globals.values().filter_map(GlobalData::body).map(|body| body.locals().len()).sum()
    }

    /// The global that `value` is the address of.
    #[inline]
    pub fn global_at(&self, value: Value) -> Option<Global> {
        if let ConstantData::Global(global) = self.constants[value.as_constant()?] {
            Some(global)
        } else {
            None
        }
    }

    /// The value of a constant number of at most 64 bits, or of a vector that repeats one.
    pub fn bits(&self, value: Value) -> Option<u64> {
        self.constants.bits(value.as_constant()?)
    }

    /// The text of an argument such as `metadata !"round.upward"`.
    pub fn metadata_string(&self, value: Value) -> Option<&str> {
        let ConstantData::Metadata(node) = self.constants[value.as_constant()?] else { return None };
        self.metadata.string(node?)
    }

    /// The type that a `getelementptr` reaches from `source`, by its indices after the first.
    pub fn indexed_type(&self, source: Type, indices: &[Value]) -> Option<Type> {
        indices.iter().try_fold(source, |ty, &index| match self.types[ty] {
            TypeData::Struct(_) => self.types.member(ty, self.bits(index)?),
            _ => self.types.member(ty, 0),
        })
    }

    /// The best place to report for `origin`: the line of text, or else that of the debug information.
    pub fn place(&self, origin: Origin) -> Place {
        if self.is_text {
            return Span::at(origin.offset as usize).into();
        }
        let source = || {
            let (file, position) = self.metadata.location(origin.location.expand()?)?;
            Some(Place::Source(self.metadata.file_path(file)?.into(), position))
        };
        source().unwrap_or_default()
    }

    /// An error at `origin`, which is in `global` or is its own.
    #[cold]
    pub fn error(&self, global: Global, origin: Origin, message: &str) -> Diagnostic {
        Diagnostic::error(self.place(origin), format!("in {}: {message}", self.globals[global]))
    }

    pub fn warning(&self, global: Global, origin: Origin, message: &str) -> Diagnostic {
        Diagnostic::warning(self.place(origin), format!("in {}: {message}", self.globals[global]))
    }

    /// Puts variables before functions and those before aliases, each in the order of the text, as bitcode has them.
    pub(crate) fn sort_globals(&mut self) {
        let mut globals: Vec<_> = std::mem::take(&mut self.globals).into_iter().collect();
        globals.sort_by_key(|(_, data)| {
            let is_last = data.obstacle == Some(Obstacle::IndirectFunction);
            (is_last, data.variable().is_none(), data.function().is_none(), data.origin.offset)
        });
        let mut renumbered = SecondaryMap::with_default(Global(0));
        for (old, data) in globals {
            renumbered[old] = self.globals.push(data);
        }
        self.constants.renumber_globals(&renumbered);
    }
}
