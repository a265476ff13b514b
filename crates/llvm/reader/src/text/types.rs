//! Types, and the definitions of named ones.

use super::lexer::{Kind, Token, decimal};
use super::{Named, Parser, key};
use crate::{FloatKind, Result, Signature, TargetType, Type, TypeData};

impl<'a> Parser<'a> {
    #[inline]
    pub(super) fn ty(&mut self) -> Result<Type> {
        let ty = self.type_without_suffix()?;
        let may_go_on =
            matches!(self.token.kind, Kind::Punctuation(b'(' | b'*')) || self.word() == b"addrspace";
        if may_go_on { self.type_suffixes(ty) } else { Ok(ty) }
    }

    fn type_suffixes(&mut self, mut ty: Type) -> Result<Type> {
        loop {
            if self.at(b'(') {
                ty = self.nested(|parser| parser.function_type(ty))?;
            } else if self.at(b'*') || self.word() == b"addrspace" && self.is_typed_pointer_suffix() {
                ty = self.pointer_type()?;
                self.expect(b'*')?;
            } else {
                return Ok(ty);
            }
        }
    }

    /// Whether a star follows the `addrspace(N)` that starts here.
    fn is_typed_pointer_suffix(&self) -> bool {
        let after = (0..4).fold(self.token, |token, _| super::lexer::token(self.source, token.end));
        after.kind == Kind::Punctuation(b'*')
    }

    fn type_without_suffix(&mut self) -> Result<Type> {
        let token = self.token;
        let ty = match (token.kind, token.text) {
            (Kind::Word, b"i32") => Type::I32,
            (Kind::Word, b"float") => Type::FLOAT,
            (Kind::Word, b"i64") => Type::I64,
            (Kind::Word, b"i1") => Type::I1,
            (Kind::Word, b"i8") => Type::I8,
            (Kind::Word, b"label") => Type::LABEL,
            (Kind::Word, b"void") => Type::VOID,
            (Kind::Word, b"metadata") => Type::METADATA,
            (Kind::Word, b"token") => self.module.types.intern(TypeData::Token),
            (Kind::Word, b"ptr") if self.source[token.end..].starts_with(b" addrspace(") => {
                return self.remembered_type(b')', |parser| {
                    parser.advance();
                    parser.pointer_type()
                });
            }
            (Kind::Word, b"ptr") => {
                self.advance();
                return self.pointer_type();
            }
            (Kind::Word, b"target") => return self.remembered_type(b')', Self::target_type),
            (Kind::Word, word) => {
                let bits =
                    word.strip_prefix(b"i").and_then(decimal).map(|bits| bits.min(u32::MAX.into()) as u32);
                let data =
                    bits.map(TypeData::Int).or_else(|| FloatKind::from_keyword(word).map(TypeData::Float));
                let data = data.ok_or_else(|| self.expected("a type"))?;
                self.intern_type(&token, data)?
            }
            (Kind::Local, _) => self.named_type(token).handle,
            (Kind::Punctuation(b'<'), _) => return self.remembered_type(b'>', Self::composite_type),
            (Kind::Punctuation(b'[' | b'{'), _) => return self.nested(Self::composite_type),
            _ => return Err(self.expected("a type")),
        };
        self.advance();
        Ok(ty)
    }

    /// A type that usually ends at the first `close`. Such text recurs, and is parsed only once.
    fn remembered_type(&mut self, close: u8, parse: fn(&mut Self) -> Result<Type>) -> Result<Type> {
        const LONGEST: usize = 64;
        let (start, rest) = (self.token.start, &self.source[self.token.start..]);
        let text = &rest[..memchr::memchr(close, &rest[..rest.len().min(LONGEST)]).map_or(0, |at| at + 1)];
        if let Some(&ty) = self.spelled_types.get(text) {
            self.seek(start + text.len());
            return Ok(ty);
        }
        let ty = self.nested(parse)?;
        let has_comment = text.contains(&b';') || text.contains(&b'/');
        if !has_comment && self.token.start == super::lexer::token(self.source, start + text.len()).start {
            self.spelled_types.insert(text, ty);
        }
        Ok(ty)
    }

    fn intern_type(&mut self, token: &Token, data: TypeData) -> Result<Type> {
        self.module.types.try_intern(data).map_err(|message| self.error(token, message))
    }

    /// An optional `addrspace(N)`.
    pub(super) fn address_space(&mut self) -> Result<u32> {
        if !self.eat_word("addrspace") {
            return Ok(0);
        }
        self.parenthesized(|parser| {
            if parser.token.kind != Kind::String {
                return parser.unsigned();
            }
            let name = parser.advance();
            let space = parser.module.named_space(&name.name());
            space.ok_or_else(|| parser.error(&name, "the data layout has no address space of this name"))
        })
    }

    /// The pointer type of an optional `addrspace(N)`.
    pub(super) fn pointer_type(&mut self) -> Result<Type> {
        let space = self.address_space()?;
        Ok(self.pointers.get(space as usize).copied().unwrap_or_else(|| self.module.types.pointer(space)))
    }

    fn composite_type(&mut self) -> Result<Type> {
        if let Some((members, packed)) = self.struct_members()? {
            return Ok(self.module.types.tuple(members, packed));
        }
        let open = self.advance();
        if self.word() == b"vscale" {
            return Err(self.error(&self.token, "scalable vectors are not supported"));
        }
        let length: u64 = self.unsigned()?;
        self.expect_word("x")?;
        let element = self.ty()?;
        if open.text == b"[" {
            self.expect(b']')?;
            return Ok(self.module.types.array(element, length));
        }
        self.expect(b'>')?;
        self.intern_type(&open, TypeData::Vector { element, length: length.try_into().unwrap_or(u32::MAX) })
    }

    /// The members of `{...}` or `<{...}>`, and whether it is packed, if one of them starts here.
    fn struct_members(&mut self) -> Result<Option<(Vec<Type>, bool)>> {
        let packed = self.advance_if(self.at(b'<') && self.peek().kind == Kind::Punctuation(b'{'));
        if !self.eat(b'{') {
            return Ok(None);
        }
        let members = self.list(b'}', Self::ty)?;
        if packed {
            self.expect(b'>')?;
        }
        Ok(Some((members, packed)))
    }

    fn function_type(&mut self, result: Type) -> Result<Type> {
        self.expect(b'(')?;
        let listed =
            self.list(b')', |parser| if parser.eat_word("...") { Ok(None) } else { parser.ty().map(Some) })?;
        let variadic = listed.contains(&None);
        let signature = Signature { result, parameters: listed.into_iter().flatten().collect(), variadic };
        Ok(self.module.types.intern(TypeData::Function(Box::new(signature))))
    }

    fn target_type(&mut self) -> Result<Type> {
        self.advance();
        self.expect(b'(')?;
        let mut target = TargetType { name: self.string()?.name(), types: Vec::new(), integers: Vec::new() };
        while self.eat(b',') {
            match self.token.kind {
                Kind::Number => target.integers.push(self.unsigned()?),
                _ => target.types.push(self.ty()?),
            }
        }
        self.expect(b')')?;
        Ok(self.module.types.intern(TypeData::Target(Box::new(target))))
    }

    fn named_type(&mut self, name: Token<'a>) -> &mut Named<'a, Type> {
        let first_use = || Named { handle: self.module.types.named_struct(name.name()), pending: Some(name) };
        self.named_types.entry(key(&name)).or_insert_with(first_use)
    }

    /// `%name = type ...`
    pub(super) fn type_definition(&mut self) -> Result<()> {
        let name = self.advance();
        self.expect(b'=')?;
        self.expect_word("type")?;
        let body = self.struct_members()?;
        if body.is_none() && !self.eat_word("opaque") {
            let alias = Named { handle: self.ty()?, pending: None };
            return match self.named_types.insert(key(&name), alias) {
                Some(_) => Err(self.error(&name, "only a struct can be named before its definition")),
                None => Ok(()),
            };
        }
        let named = self.named_type(name);
        let (ty, was_pending) = (named.handle, named.pending.take().is_some());
        if let Some((members, packed)) = body {
            self.module.types.define_struct(ty, members, packed);
        }
        if was_pending { Ok(()) } else { Err(self.redefined(&name)) }
    }
}
