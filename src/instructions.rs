//! Reads a finished module's instructions.

use spiracle_binary::operands::{self, Operand};
use spiracle_binary::{Module, decode_string};
use spiracle_grammar::{Category, OperandKind};

use crate::Compiled;
use crate::spirv::Op;

/// An instruction of a [`Compiled`] module.
#[derive(Clone, Copy)]
pub struct Instruction<'m> {
    module: &'m Module,
    flat: spiracle_binary::Instruction<'m>,
}

/// An operand of an [`Instruction`], as the grammar describes it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum InstructionOperand<'m> {
    /// The result of another instruction.
    Id(u32),
    /// A value or a mask, with the name of its kind, such as `StorageClass`. Its parameters follow it.
    Enumerant(&'static str, u32),
    /// A number, low word first. The words from an unknown opcode or enumerant on come as one of these.
    Literal(&'m [u32]),
    /// A literal string.
    String(String),
}

impl Compiled {
    /// Every instruction, in order.
    ///
    /// ```
    /// use spiracle::spirv::{Op, StorageClass};
    /// use spiracle::{Input, InstructionOperand as Operand};
    ///
    /// let text = "OpMemoryModel Logical GLSL450  %1 = OpTypeFloat 32  %2 = OpTypePointer Private %1";
    /// let words = spiracle::compile(&Input::new(text), &Default::default())?.into_words();
    ///
    /// let module = spiracle::compile(&Input::from_words(&words), &Default::default())?;
    /// let pointer = module.instructions().find(|one| one.op() == Op::TypePointer).unwrap();
    /// assert_eq!(pointer.result(), Some(2));
    /// assert_eq!(pointer.operands(), [Operand::Enumerant("StorageClass", StorageClass::Private.0), Operand::Id(1)]);
    /// # Ok::<(), spiracle::Errors>(())
    /// ```
    pub fn instructions(&self) -> impl ExactSizeIterator<Item = Instruction<'_>> {
        self.module.instructions().map(|flat| Instruction { module: &self.module, flat })
    }
}

impl<'m> Instruction<'m> {
    /// The opcode.
    pub fn op(self) -> Op {
        self.flat.op()
    }

    /// The id of the result's type.
    pub fn result_type(self) -> Option<u32> {
        self.flat.result_type().map(u32::from)
    }

    /// The id that it defines.
    pub fn result(self) -> Option<u32> {
        self.flat.result().map(u32::from)
    }

    /// The operands after the result.
    pub fn operands(self) -> Vec<InstructionOperand<'m>> {
        let mut found = Vec::new();
        let mut decoded_words = 0;
        let visit = |Operand { kind, at, words }: Operand<'m>| {
            decoded_words = at + words.len();
            found.push(match kind.category() {
                Category::Id => InstructionOperand::Id(words[0]),
                Category::ValueEnum | Category::BitEnum => {
                    InstructionOperand::Enumerant(kind.name(), words[0])
                }
                _ if kind == OperandKind::LiteralString => {
                    InstructionOperand::String(String::from_utf8_lossy(&decode_string(words)).into_owned())
                }
                _ => InstructionOperand::Literal(words),
            });
        };
        // Only a module that was not validated has words that the grammar cannot explain.
        let _ = operands::walk(self.flat, self.module, visit);
        let rest = self.flat.inputs_from(decoded_words);
        found.extend((!rest.is_empty()).then_some(InstructionOperand::Literal(rest)));
        found
    }
}

impl std::fmt::Debug for Instruction<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {:?}", self.op(), &self.flat.words()[1..])
    }
}
