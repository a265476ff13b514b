//! Decorations as attributes.
//!
//! A decoration is an attribute with its name in snake case. The value is `unit` for no operands,
//! the operand itself for one, and an array for more. An array of arrays repeats the decoration.
//! An operand is a number, a string (also for an enumerant), an enum attribute or a symbol.

use spiracle_grammar::{Decoration, Enumerant};
use spiracle_ir::{Attr, Ir, Op};

use crate::{enums, key};

/// `FPFastMathMode` becomes `fp_fast_math_mode`.
pub fn attribute_name(decoration: Decoration) -> String {
    let name = enums::spell(enums::DECORATION, decoration).into_bytes();
    let mut snake = String::new();
    for (at, letter) in name.iter().enumerate() {
        let starts_word = at > 0
            && letter.is_ascii_uppercase()
            && (!name[at - 1].is_ascii_uppercase() || name.get(at + 1).is_some_and(u8::is_ascii_lowercase));
        snake.extend(starts_word.then_some('_'));
        snake.push(letter.to_ascii_lowercase().into());
    }
    snake
}

/// The decoration that an attribute's name stands for.
pub fn from_attribute_name(name: &str) -> Option<Decoration> {
    let letters = name.replace('_', "");
    let mut spellings = Decoration::NAMESPACE.spellings();
    spellings
        .find(|(spelling, _)| spelling.eq_ignore_ascii_case(&letters))
        .map(|(_, entry)| Decoration(entry.value))
}

/// Whether the attributes of a function's argument give it `decoration`.
pub fn argument_has(ir: &Ir, attributes: Attr, decoration: Decoration) -> bool {
    ir.entry(attributes, key::ARGUMENT_DECORATION).and_then(|single| ir.as_enum(single)) == Some(decoration)
        || ir
            .entry(attributes, key::ARGUMENT_DECORATIONS)
            .is_some_and(|many| ir.entry(many, &attribute_name(decoration)).is_some())
}

pub fn op_has(ir: &Ir, op: Op, decoration: Decoration) -> bool {
    ir.attr(op, &attribute_name(decoration)).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_decoration_has_an_attribute_name_of_its_own() {
        assert_eq!(attribute_name(Decoration::FPFastMathMode), "fp_fast_math_mode");
        assert_eq!(attribute_name(Decoration::CacheControlLoadINTEL), "cache_control_load_intel");
        for decoration in Decoration::NAMESPACE.entries().iter().map(|entry| Decoration(entry.value)) {
            assert_eq!(from_attribute_name(&attribute_name(decoration)), Some(decoration));
        }
    }
}
