//! The values that stand for pointers: an offset in the low word, and in the high one a tag that says
//! which variable. A buffer device address is itself.

use spiracle_grammar::Op;
use spiracle_ssa::{Global, Globals, Instruction, Operand, Type, Value};
use spiracle_support::HashMap;

use super::offsets::Sum;
use crate::Source;
use crate::term::{Code, LONG, Term, WORD};

/// In a kernel's tags. No device address has these bits in its high word.
const NOT_A_DEVICE_ADDRESS: u32 = 0x7000_0000;

/// Whether values of this type refer to a variable.
pub(crate) fn is_pointer(globals: &Globals, ty: Type) -> bool {
    matches!(globals.get(ty).op, Op::TypePointer | Op::TypeImage | Op::TypeSampler)
}

pub(crate) struct Carriers {
    pub source: Source,
    types: HashMap<Type, Type>,
}

impl Carriers {
    pub fn new(source: Source) -> Self {
        Self { source, types: HashMap::default() }
    }

    /// A shader need not have integers of 64 bits.
    pub fn address_type(&self, globals: &mut Globals) -> Type {
        let word = globals.int_type(32);
        match self.source {
            Source::Kernel => globals.int_type(64),
            Source::Shader => globals.vector_type(word, 2),
        }
    }

    /// `ty` with an address in place of each pointer in it.
    pub fn of_type(&mut self, globals: &mut Globals, ty: Type) -> Type {
        let declaration = globals.get(ty);
        if !matches!(declaration.op, Op::TypeArray | Op::TypeStruct) {
            return if is_pointer(globals, ty) { self.address_type(globals) } else { ty };
        }
        if let Some(&known) = self.types.get(&ty) {
            return known;
        }
        let Instruction { op, attached, .. } = declaration;
        let old = declaration.operands.to_vec();
        let carried =
            |part: &Operand| part.as_global().map_or(*part, |part| self.of_type(globals, Type(part)).into());
        let operands: Vec<Operand> = old.iter().map(carried).collect();
        let new = if operands == old {
            ty
        } else {
            Type(globals.intern(Instruction { op, ty: None, operands: &operands, attached }))
        };
        self.types.insert(ty, new);
        new
    }
}

/// How the variables of a module are numbered.
#[derive(Clone, Copy)]
pub(super) struct Tags {
    pub source: Source,
    /// In a shader, the index of a descriptor is above this many bits.
    pub bits: u32,
}

impl Tags {
    pub fn of(self, number: u32) -> u32 {
        if self.source == Source::Kernel { NOT_A_DEVICE_ADDRESS | number } else { number }
    }

    pub fn bits_of_address(self, number: u32, offset: i64) -> u64 {
        (u64::from(self.of(number)) << 32).wrapping_add(offset as u64)
    }

    pub fn constant(self, globals: &mut Globals, bits: u64) -> Global {
        let ty = Carriers::new(self.source).address_type(globals);
        match self.source {
            Source::Kernel => globals.splat(ty, bits),
            Source::Shader => {
                let words = [bits as u32, (bits >> 32) as u32].map(|word| globals.word_constant(word).into());
                globals.intern(Instruction::new(Op::ConstantComposite, Some(ty), &words))
            }
        }
    }

    pub fn offset(self, address: Term<'_>) -> Term<'_> {
        if self.source == Source::Kernel { address.convert_unsigned(WORD) } else { address.lanes()[0] }
    }

    fn high_word(self, address: Term<'_>) -> Term<'_> {
        if self.source == Source::Kernel {
            (address >> 32).convert_unsigned(WORD)
        } else {
            address.lanes()[1]
        }
    }

    pub fn is_into(self, address: Term<'_>, number: u32) -> Term<'_> {
        let high = self.high_word(address);
        if self.source == Source::Kernel { high } else { high & ((1u32 << self.bits) - 1) }
            .equals(self.of(number))
    }

    pub fn descriptor(self, address: Term<'_>) -> Term<'_> {
        self.high_word(address) >> self.bits
    }

    pub fn advance<'c>(self, address: Term<'c>, sum: &Sum, descriptor: Option<Value>) -> Term<'c> {
        let code = address.code;
        if sum.constant == 0 && sum.terms.is_empty() && descriptor.is_none() {
            return address;
        }
        if self.source == Source::Kernel {
            let terms = sum
                .terms
                .iter()
                .filter_map(|&(index, stride)| Some(times(Term::of(code, index)?.convert(LONG), stride)));
            return plus(terms.fold(address, |sum, term| sum + term), sum.constant);
        }
        let terms = sum.terms.iter().map(|&(index, stride)| times(low_word(code, index), stride));
        let offset = plus(terms.fold(self.offset(address), |sum, term| sum + term), sum.constant);
        let tag = self.high_word(address);
        Term::join(&[offset, descriptor.map_or(tag, |index| tag | (low_word(code, index) << self.bits))])
    }
}

pub(super) fn times(index: Term<'_>, stride: u64) -> Term<'_> {
    if stride == 1 { index } else { index * stride }
}

pub(super) fn plus(sum: Term<'_>, constant: i64) -> Term<'_> {
    if constant == 0 { sum } else { sum + constant as u64 }
}

/// An index in 32 bits, which is all that a variable needs. It looks through a widening, which may then be unused.
pub(super) fn low_word<'c>(code: &'c Code<'c>, index: Value) -> Term<'c> {
    let narrow = match code.borrow().function.resolve(index) {
        Value::Local(inst) => {
            let builder = code.borrow();
            let widening = builder.function.get(inst);
            widening.value(0).filter(|_| matches!(widening.op, Op::SConvert | Op::UConvert))
        }
        Value::Global(_) => None,
    };
    let index = Term::of(code, index).unwrap_or_else(|| Term::scalar(code, WORD, 0));
    let narrow = narrow
        .and_then(|narrow| Term::of(code, narrow))
        .filter(|narrow| narrow.width() == 32 && index.width() > 32);
    narrow.unwrap_or(index).convert(WORD).cast(WORD)
}
