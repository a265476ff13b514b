//! Splits an instruction's words into operands, as the grammar describes them.

use std::fmt;

use spiracle_grammar::{
    Category, Entry, Enumerant, ExtInstSet, Op, OperandKind as Kind, OperandSpec, Quantifier, bits_of,
};
use spiracle_support::{Diagnostic, parallel};

use crate::{Id, Instruction, Module};

/// One operand after the result. A pair comes as two operands, and an enumerant's parameters follow it.
#[derive(Clone, Copy, Debug)]
pub struct Operand<'m> {
    pub kind: Kind,
    /// The index of its first word in [`Instruction::inputs`].
    pub at: usize,
    /// Never empty.
    pub words: &'m [u32],
}

/// What the shape of an instruction depends on, besides its own words.
pub trait Context {
    /// How many words each case of a switch on `selector` takes.
    fn selector_words(&self, selector: Id) -> Option<usize>;
    fn imported_set(&self, set: Id) -> Option<ExtInstSet>;
}

impl Context for Module {
    fn selector_words(&self, selector: Id) -> Option<usize> {
        let ty = self.type_of(selector).filter(|ty| ty.op() == Op::TypeInt)?;
        Some(ty.input::<u32>(0).div_ceil(32).max(1) as usize)
    }

    fn imported_set(&self, set: Id) -> Option<ExtInstSet> {
        self.imported_set(set)
    }
}

/// How an instruction's words fail to match the grammar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Malformed {
    UnknownOpcode(Op),
    UnknownEnumerant(Kind, u32),
    UnknownExtendedInstruction(ExtInstSet, u32),
    MissingOperand(Kind),
    UnterminatedString,
    SelectorNotInteger,
    ExtraWords(usize),
}

impl fmt::Display for Malformed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::UnknownOpcode(op) => write!(f, "{} is not a valid opcode here", op.0),
            Self::UnknownEnumerant(kind, value) => write!(f, "{value} is not a known {}", kind.name()),
            Self::UnknownExtendedInstruction(set, number) => {
                write!(f, "{} has no instruction {number}", set.import_name().trim_end_matches('.'))
            }
            Self::MissingOperand(kind) => {
                write!(f, "the instruction ends before its {} operand", kind.name())
            }
            Self::UnterminatedString => f.write_str("a string has no terminating zero"),
            Self::SelectorNotInteger => f.write_str("the selector is not an integer value"),
            Self::ExtraWords(count) => write!(f, "{count} words are left after the last operand"),
        }
    }
}

/// Calls `visit` with each operand after the result, until the words end or stop making sense.
///
/// The operands of an instruction from an unknown set, or of an unknown non-semantic one, are ids.
#[inline]
pub fn walk<'m>(
    instruction: Instruction<'m>,
    context: &impl Context,
    visit: impl FnMut(Operand<'m>),
) -> Result<(), Malformed> {
    let entry = instruction.entry().ok_or(Malformed::UnknownOpcode(instruction.op()))?;
    let mut walker = Walker { words: instruction.inputs(), at: 0, context, visit };
    walker.list(entry.inputs())?;
    match walker.words.len() - walker.at {
        0 => Ok(()),
        extra => Err(Malformed::ExtraWords(extra)),
    }
}

/// Whether `count` inputs are a well-formed list of ids, as those of most instructions are.
#[inline]
pub fn has_only_ids(entry: &Entry, count: usize) -> bool {
    let Some((last, others)) = entry.inputs().split_last() else { return count == 0 };
    let fits =
        if last.quantifier == Quantifier::Any { count >= others.len() } else { count == others.len() + 1 };
    fits && last.kind == Kind::IdRef && others.iter().all(|spec| spec.kind == Kind::IdRef)
}

impl Module {
    /// Fails at the first instruction whose words do not match the grammar.
    pub fn check_operands(&self) -> Result<(), Diagnostic> {
        const RUN: u32 = 1 << 14;
        let count = self.instruction_count();
        let starts: Vec<u32> = (0..count).step_by(RUN as usize).collect();
        let check = |instruction: Instruction<'_>| {
            walk(instruction, self, |_| {}).map_err(|fault| {
                Diagnostic::error(self.place(instruction.index()), format!("{}: {fault}", instruction.op()))
            })
        };
        let check_run = |_: &mut (), &start: &u32| {
            self.instructions_in(start..count.min(start + RUN)).try_for_each(check)
        };
        parallel::map(&starts, count as usize, || (), check_run).into_iter().collect()
    }
}

struct Walker<'m, 'c, C, F> {
    words: &'m [u32],
    at: usize,
    context: &'c C,
    visit: F,
}

impl<'m, C: Context, F: FnMut(Operand<'m>)> Walker<'m, '_, C, F> {
    fn list(&mut self, specs: &[OperandSpec]) -> Result<(), Malformed> {
        for spec in specs {
            if spec.kind == Kind::LiteralExtInstInteger {
                return self.extended_instruction();
            }
            let mut is_due = spec.quantifier == Quantifier::One || self.has_more();
            while is_due {
                self.operand(spec.kind)?;
                is_due = spec.quantifier == Quantifier::Any && self.has_more();
            }
        }
        Ok(())
    }

    #[inline]
    fn has_more(&self) -> bool {
        self.at < self.words.len()
    }

    /// Visits the next `length` words as one operand, and returns the first.
    #[inline(always)]
    fn take(&mut self, kind: Kind, length: usize) -> Result<u32, Malformed> {
        let words = self.words.get(self.at..self.at + length).ok_or(Malformed::MissingOperand(kind))?;
        (self.visit)(Operand { kind, at: self.at, words });
        self.at += length;
        Ok(words[0])
    }

    /// Each common kind has a call of its own, in which an inlined visitor loses its other cases.
    #[inline(always)]
    fn operand(&mut self, kind: Kind) -> Result<(), Malformed> {
        match kind {
            Kind::IdRef => self.take(Kind::IdRef, 1).map(drop),
            Kind::LiteralInteger => self.take(Kind::LiteralInteger, 1).map(drop),
            _ => self.other_operand(kind),
        }
    }

    fn other_operand(&mut self, kind: Kind) -> Result<(), Malformed> {
        let rest = &self.words[self.at..];
        let length = match kind {
            Kind::PairIdRefIdRef => return self.pair((Kind::IdRef, 1), Kind::IdRef),
            Kind::PairIdRefLiteralInteger => return self.pair((Kind::IdRef, 1), Kind::LiteralInteger),
            Kind::PairLiteralIntegerIdRef => {
                let length =
                    self.context.selector_words(Id(self.words[0])).ok_or(Malformed::SelectorNotInteger)?;
                return self.pair((Kind::LiteralContextDependentNumber, length), Kind::IdRef);
            }
            Kind::LiteralString if !rest.is_empty() => {
                1 + rest
                    .iter()
                    .position(|word| word.to_le_bytes().contains(&0))
                    .ok_or(Malformed::UnterminatedString)?
            }
            Kind::LiteralContextDependentNumber => rest.len().max(1),
            _ => 1,
        };
        let value = self.take(kind, length)?;
        match kind.category() {
            Category::ValueEnum => self.parameters(kind, value),
            Category::BitEnum => bits_of(value).try_for_each(|bit| self.parameters(kind, bit)),
            _ if kind == Kind::LiteralSpecConstantOpInteger => {
                let entry = Op(value).entry().filter(|_| Op(value) != Op::SpecConstantOp);
                self.list(entry.ok_or(Malformed::UnknownOpcode(Op(value)))?.inputs())
            }
            _ => Ok(()),
        }
    }

    fn pair(&mut self, (first, length): (Kind, usize), second: Kind) -> Result<(), Malformed> {
        self.take(first, length)?;
        self.take(second, 1).map(drop)
    }

    fn parameters(&mut self, kind: Kind, value: u32) -> Result<(), Malformed> {
        self.list(kind.namespace().get(value).ok_or(Malformed::UnknownEnumerant(kind, value))?.operands())
    }

    fn extended_instruction(&mut self) -> Result<(), Malformed> {
        let number = self.take(Kind::LiteralExtInstInteger, 1)?;
        if let Some(set) = self.context.imported_set(Id(self.words[self.at - 2])) {
            let is_semantic = !set.is_non_semantic();
            match set.namespace().get(number) {
                Some(entry) => self.list(entry.operands())?,
                None if is_semantic => return Err(Malformed::UnknownExtendedInstruction(set, number)),
                None => {}
            }
            // A later revision of a non-semantic set may append operands.
            if is_semantic {
                return Ok(());
            }
        }
        while self.has_more() {
            self.take(Kind::IdRef, 1)?;
        }
        Ok(())
    }
}
