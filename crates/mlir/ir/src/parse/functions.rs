//! The signature and body that function-like ops share.

use super::locations::Trailing;
use super::{Parsed, Parser, Use};
use crate::{Attr, OpState, SYMBOL_NAME, Type};

/// An argument of a block, or an argument or result of a function.
#[derive(Clone, Copy)]
pub struct Argument<'a> {
    pub(super) name: Option<Use>,
    pub(super) offset: usize,
    pub ty: Type,
    pub attributes: Attr,
    pub(super) location: Trailing<'a>,
}

impl<'a> Parser<'a> {
    /// `%name: type {attributes}`.
    pub fn named_argument(&mut self) -> Parsed<Argument<'a>> {
        let Argument { name, offset, .. } = self.untyped_argument(Type::NONE)?;
        self.expect_in(b':', "and type for SSA operand")?;
        Ok(Argument { name, offset, ..self.unnamed_argument()? })
    }

    /// `%name`, where the op implies the type or gives it later.
    pub fn untyped_argument(&mut self, ty: Type) -> Parsed<Argument<'a>> {
        if self.peek() != b'%' {
            return Err(self.op_error(self.at, "expected SSA identifier"));
        }
        let offset = self.at;
        let name = Some(self.value_name()?);
        Ok(Argument { name, offset, ty, attributes: Attr::EMPTY_DICTIONARY, location: Trailing::Absent })
    }

    fn unnamed_argument(&mut self) -> Parsed<Argument<'a>> {
        let offset = self.at;
        let ty = self.ty()?;
        let attributes = if self.peek() == b'{' { self.dictionary()? } else { Attr::EMPTY_DICTIONARY };
        Ok(Argument { name: None, offset, ty, attributes, location: self.trailing_location()? })
    }

    /// `@name(arguments) -> results`. Returns the arguments, if they have names, for [`Self::function_body`].
    pub fn function_signature(&mut self, state: &mut OpState) -> Parsed<Vec<Argument<'a>>> {
        self.symbol_name(state)?;
        let mut are_named = None;
        let mut arguments = self.list(b"()", |parser| {
            let is_named = parser.peek() == b'%';
            // The first argument decides for all.
            if *are_named.get_or_insert(is_named) {
                parser.named_argument()
            } else if is_named {
                Err(parser.op_error(parser.at, "expected type instead of SSA identifier"))
            } else {
                parser.unnamed_argument()
            }
        })?;
        let results = if !self.eat_arrow() {
            Vec::new()
        } else if self.peek() == b'(' {
            self.list(b"()", Self::unnamed_argument)?
        } else {
            let offset = self.at;
            let ty = self.ty()?;
            vec![Argument {
                name: None,
                offset,
                ty,
                attributes: Attr::EMPTY_DICTIONARY,
                location: Trailing::Absent,
            }]
        };
        let [inputs, outputs] = [("arg_attrs", &arguments), ("res_attrs", &results)].map(|(name, list)| {
            let (types, attributes): (Vec<_>, Vec<_>) =
                list.iter().map(|argument| (argument.ty, argument.attributes)).unzip();
            if attributes.iter().any(|&dictionary| dictionary != Attr::EMPTY_DICTIONARY) {
                let array = self.ir.array_attr(&attributes);
                state.set_attr(self.ir, name, array);
            }
            types
        });
        let ty = self.ir.function_type(&inputs, &outputs);
        let ty = self.ir.type_attr(ty);
        state.set_attr(self.ir, "function_type", ty);
        arguments.retain(|argument| argument.name.is_some());
        Ok(arguments)
    }

    /// `attributes {...} { blocks }`, both optional.
    pub fn function_body(&mut self, state: &mut OpState, arguments: &[Argument<'a>]) -> Parsed {
        self.optional_keyword_attributes(state)?;
        let region =
            if self.peek() == b'{' { self.region(state.kind, arguments)? } else { self.ir.new_region() };
        state.regions.push(region);
        Ok(())
    }

    /// `@name`, as the name of the op itself.
    pub fn symbol_name(&mut self, state: &mut OpState) -> Parsed {
        let name = self.symbol()?;
        let name = self.ir.make_attr(crate::AttrData::String(name));
        state.set_attr(self.ir, SYMBOL_NAME, name);
        Ok(())
    }
}
