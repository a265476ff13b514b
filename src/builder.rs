//! Builds a module in code, one instruction at a time.

use spiracle_binary::{Builder, Section, encode_string};
use spiracle_grammar::{Enumerant, Version, Yields};

use crate::compile::finish;
use crate::spirv::{Op, StorageClass};
use crate::{CompileOptions, Compiled, Diagnostic, Errors, Place};

/// The result of an instruction in a [`ModuleBuilder`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Id(spiracle_binary::Id);

/// Anything that an instruction can take: an [`Id`], an enumerant, a number, a string, or several of one.
pub trait Operand {
    /// Appends the operand as it is in a binary.
    fn encode(&self, words: &mut Vec<u32>);
}

macro_rules! operands {
    ($($ty:ty: |$operand:ident| $words:expr;)*) => {
        $(impl Operand for $ty {
            fn encode(&self, words: &mut Vec<u32>) {
                let $operand = *self;
                words.extend($words);
            }
        })*
    };
}

operands! {
    Id: |id| [id.0.0];
    u32: |number| [number];
    i32: |number| [number as u32];
    f32: |number| [number.to_bits()];
    u64: |number| [number as u32, (number >> 32) as u32];
    f64: |number| [number.to_bits() as u32, (number.to_bits() >> 32) as u32];
    &str: |text| encode_string(text.as_bytes());
}

impl<T: Operand> Operand for &[T] {
    fn encode(&self, words: &mut Vec<u32>) {
        self.iter().for_each(|operand| operand.encode(words));
    }
}

macro_rules! enumerants {
    ($($name:ident)*) => {
        /// Opcodes and enumerants, with the names that the specification gives them.
        ///
        /// Each is a public `u32` with named constants, so a value that has no name here can still be used.
        pub mod spirv {
            pub use spiracle_grammar::{$($name),*};
        }

        operands! { $(spirv::$name: |value| [value.0];)* }
    };
}

enumerants! {
    AddressingModel BuiltIn Capability Decoration Dim ExecutionMode ExecutionModel FunctionControl GlslOp
    GroupOperation ImageFormat ImageOperands LinkageType LoopControl MemoryAccess MemoryModel MemorySemantics
    Op OpenClOp Scope SelectionControl StorageClass
}

/// A module under construction.
///
/// Operands are those of assembly text, after the opcode. Each instruction goes to its section of the
/// module, so types, constants, decorations and entry points may be added in the middle of a function.
/// Mistakes are reported by [`Self::compile`], which also deduces what the module needs.
///
/// ```
/// use spiracle::spirv::{AddressingModel, ExecutionModel, FunctionControl, MemoryModel, Op};
///
/// let mut module = spiracle::ModuleBuilder::default();
/// module.add(Op::MemoryModel, &[&AddressingModel::Logical, &MemoryModel::GLSL450]);
/// let void = module.result(Op::TypeVoid, &[]);
/// let signature = module.result(Op::TypeFunction, &[&void]);
/// let main = module.result(Op::Function, &[&void, &FunctionControl::None, &signature]);
/// module.result(Op::Label, &[]);
/// module.add(Op::Return, &[]);
/// module.add(Op::FunctionEnd, &[]);
/// module.add(Op::EntryPoint, &[&ExecutionModel::Vertex, &main, &"main"]);
/// let compiled = module.compile(&Default::default())?;
/// assert_eq!(compiled.words()[0], 0x0723_0203);
/// # Ok::<(), spiracle::Errors>(())
/// ```
#[derive(Default)]
pub struct ModuleBuilder {
    builder: Builder,
    mistakes: Vec<Diagnostic>,
}

impl ModuleBuilder {
    /// Adds an instruction that has no result.
    pub fn add(&mut self, op: Op, operands: &[&dyn Operand]) {
        let words = self.words(op, None, operands);
        self.builder.emit(section(op, &words), op).words(&words);
    }

    /// Adds an instruction and returns its result.
    ///
    /// Asking twice for one type or constant gives the same id, except for a struct or an array, which
    /// may be decorated. [`Self::define`] always makes a new one.
    pub fn result(&mut self, op: Op, operands: &[&dyn Operand]) -> Id {
        let entry =
            op.entry().filter(|_| !matches!(op, Op::TypeStruct | Op::TypeArray | Op::TypeRuntimeArray));
        let is_shared = entry.is_some_and(|entry| {
            ["OpType", "OpConstant"].iter().any(|start| entry.name().starts_with(start))
        });
        let encoded = encode(operands);
        match (entry.filter(|_| is_shared).map(|entry| entry.yields), &encoded[..]) {
            (Some(Yields::Id), inputs) => Id(self.builder.declare(op, None, inputs)),
            (Some(Yields::TypedId), &[ty, ref inputs @ ..]) => {
                Id(self.builder.declare(op, Some(ty.into()), inputs))
            }
            _ => {
                let id = self.reserve();
                self.define(id, op, operands);
                id
            }
        }
    }

    /// An id to use now and [`Self::define`] later, such as the label that a branch goes to.
    pub fn reserve(&mut self) -> Id {
        Id(self.builder.fresh_id())
    }

    /// Adds the instruction whose result is a reserved id.
    pub fn define(&mut self, id: Id, op: Op, operands: &[&dyn Operand]) {
        let words = self.words(op, Some(id), operands);
        self.builder.emit(section(op, &words), op).words(&words);
    }

    /// Completes and validates the module, as [`compile`](crate::compile()) does.
    pub fn compile(self, options: &CompileOptions) -> Result<Compiled, Errors> {
        if !self.mistakes.is_empty() {
            return Err(self.mistakes.into());
        }
        finish(self.builder.finish(Version::V1_0)?.into(), options)
    }

    fn words(&mut self, op: Op, result: Option<Id>, operands: &[&dyn Operand]) -> Vec<u32> {
        let mut words = encode(operands);
        let complaint = match (op.entry().map(|entry| entry.yields), result) {
            (Some(Yields::Nothing), None) => return words,
            (Some(yields @ (Yields::Id | Yields::TypedId)), Some(id)) => {
                words.insert(words.len().min(usize::from(yields == Yields::TypedId)), id.0.0);
                return words;
            }
            (None, _) => "is not a known opcode",
            (_, None) => "has a result, so it needs `result` or `define`",
            (_, Some(_)) => "has no result, so it needs `add`",
        };
        self.mistakes.push(Diagnostic::error(Place::Whole, format!("{op} {complaint}")));
        words
    }
}

fn encode(operands: &[&dyn Operand]) -> Vec<u32> {
    let mut words = Vec::new();
    operands.iter().for_each(|operand| operand.encode(&mut words));
    words
}

fn section(op: Op, words: &[u32]) -> Section {
    let is_variable = matches!(op, Op::Variable | Op::UntypedVariableKHR);
    let is_global = op == Op::Undef || (is_variable && words.get(2) != Some(&StorageClass::Function.0));
    Section::of(op).unwrap_or(if is_global { Section::Declarations } else { Section::Functions })
}
