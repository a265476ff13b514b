//! Types in words, for messages.

use spiracle_grammar::{Op, StorageClass};

use crate::{Globals, Type};

/// A message is no place for a whole type. This also ends the walk round a recursive one.
const LONGEST: usize = 120;

impl Globals {
    /// Spells a type as `fn(u32, CrossWorkgroup* {f32, [vec2<f32>; 4]}) -> void`.
    pub fn show(&self, ty: Type) -> String {
        let mut text = String::new();
        self.show_into(ty, &mut text);
        text
    }

    fn show_into(&self, ty: Type, text: &mut String) {
        if text.len() > LONGEST {
            return text.push_str(if text.ends_with('…') { "" } else { "…" });
        }
        let declaration = self.get(ty);
        let number = |at| declaration.literal::<u32>(at).unwrap_or(0);
        let parts: Vec<Type> = declaration.globals().map(Type).collect();
        let (open, parts, close) = match (declaration.op, &parts[..]) {
            (Op::TypeVoid, _) => ("void".to_owned(), &[][..], String::new()),
            (Op::TypeBool, _) => ("bool".to_owned(), &[][..], String::new()),
            (Op::TypeInt, none) => {
                (format!("{}{}", if number(1) == 0 { 'u' } else { 'i' }, number(0)), none, String::new())
            }
            (Op::TypeFloat, none) => (format!("f{}", number(0)), none, String::new()),
            (Op::TypeVector, element) => (format!("vec{}<", number(1)), element, ">".to_owned()),
            (Op::TypeMatrix, column) => (format!("mat{}<", number(1)), column, ">".to_owned()),
            (Op::TypeRuntimeArray, element) => ("[".to_owned(), element, "]".to_owned()),
            (Op::TypeArray, [element, length]) => {
                let length = self.constant_bits(length.0).map_or("?".to_owned(), |length| length.to_string());
                ("[".to_owned(), std::slice::from_ref(element), format!("; {length}]"))
            }
            (Op::TypeStruct, members) => ("{".to_owned(), members, "}".to_owned()),
            (Op::TypePointer | Op::TypeUntypedPointerKHR, pointee) => {
                (format!("{}* ", StorageClass(number(0))), pointee, String::new())
            }
            (Op::TypeFunction, [_, parameters @ ..]) => ("fn(".to_owned(), parameters, ") -> ".to_owned()),
            (op, _) => (op.to_string(), &[][..], String::new()),
        };
        text.push_str(&open);
        for (index, &part) in parts.iter().enumerate() {
            if index > 0 && !text.ends_with('…') {
                text.push_str(", ");
            }
            self.show_into(part, text);
        }
        text.push_str(&close);
        if let (Op::TypeFunction, Some(result)) = (declaration.op, declaration.global(0)) {
            self.show_into(Type(result), text);
        }
    }
}
