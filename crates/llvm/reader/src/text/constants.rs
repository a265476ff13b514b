//! Constants. Text always gives the type first, so each is parsed with its type in hand.

use super::lexer::{Kind, Token, decimal};
use super::{Named, Parser, key, numbers};
use crate::{
    BinaryOp, CastOp, Constant, ConstantData, Global, GlobalData, Op, Origin, Result, Type, TypeData,
};

impl<'a> Parser<'a> {
    pub(super) fn typed_constant(&mut self) -> Result<Constant> {
        let ty = self.ty()?;
        self.constant(ty)
    }

    pub(super) fn constant(&mut self, ty: Type) -> Result<Constant> {
        let token = self.token;
        let types = &self.module.types;
        let data = match (token.kind, token.text) {
            (Kind::Number, _) | (Kind::Word, [b'u' | b's', b'0', b'x', ..]) => return self.number(ty),
            (Kind::Global, _) if types.is_pointer(ty) => ConstantData::Global(self.global(token).handle),
            (Kind::Word, b"true" | b"false") if ty == Type::I1 => {
                ConstantData::Bits((token.text == b"true").into())
            }
            (Kind::Word, b"undef" | b"poison") => ConstantData::Undefined,
            (Kind::Word, b"null") if types.is_pointer(ty) => ConstantData::Zero,
            (Kind::Word, b"none") if types[ty] == TypeData::Token => ConstantData::Zero,
            (Kind::Word, b"zeroinitializer") => {
                self.advance();
                if matches!(self.module.types[ty], TypeData::Int(_)) {
                    self.pay_for_number(&token, ty)?;
                }
                return Ok(self.module.constants.zero(&self.module.types, ty));
            }
            (Kind::Global, _) | (Kind::Word, b"true" | b"false" | b"null" | b"none") => {
                return Err(self.not_of_type(&token, ty));
            }
            _ => return self.nested(|parser| parser.compound_constant(ty)),
        };
        self.advance();
        Ok(self.module.constants.intern(ty, data))
    }

    pub(super) fn global(&mut self, name: Token<'a>) -> &mut Named<'a, Global> {
        self.globals.entry(key(&name)).or_insert_with(|| {
            let text = if name.number().is_some() { "".into() } else { name.name() };
            Named {
                handle: self.module.globals.push(GlobalData::absent(text, Origin::default())),
                pending: Some(name),
            }
        })
    }

    /// A number for the blocks of this name. An address is used only in its own function, so they can share it.
    pub(super) fn label_number(&mut self, name: Token<'a>) -> u64 {
        let next = self.label_numbers.len() as u64;
        *self.label_numbers.entry(key(&name)).or_insert(next)
    }

    #[cold]
    fn not_of_type(&self, token: &Token, ty: Type) -> Box<spiracle_support::Diagnostic> {
        self.error(token, format!("this is not a constant of type `{}`", self.module.types.display(ty)))
    }

    #[inline]
    fn pay_for_number(&mut self, token: &Token, ty: Type) -> Result<()> {
        self.module.spend_on_number(ty);
        self.module.budget.check(0).map_err(|why| self.error(token, why))
    }

    fn number(&mut self, ty: Type) -> Result<Constant> {
        let token = self.advance();
        self.pay_for_number(&token, ty)?;
        let (types, constants) = (&self.module.types, &mut self.module.constants);
        let constant = match types[ty] {
            TypeData::Int(bits) => match decimal(token.text) {
                Some(small) => Some(constants.from_words(types, ty, |at| if at == 0 { small } else { 0 })),
                None => numbers::integer(token.text, bits)
                    .map(|words| constants.from_words(types, ty, |at| words[at as usize])),
            },
            TypeData::Float(kind) => numbers::float(token.text, kind)
                .map(|bits| constants.from_words(types, ty, |at| (bits >> (64 * at)) as u64)),
            _ => None,
        };
        constant.ok_or_else(|| self.not_of_type(&token, ty))
    }

    fn compound_constant(&mut self, ty: Type) -> Result<Constant> {
        let token = self.token;
        let members = match (token.kind, token.text) {
            (Kind::Punctuation(open @ (b'[' | b'{' | b'<')), _) => {
                self.advance();
                let packed =
                    open == b'<' && matches!(self.module.types[ty], TypeData::Struct(_)) && self.eat(b'{');
                // In ASCII, each of these brackets is two places before its partner.
                let members = self.list(if packed { b'}' } else { open + 2 }, Self::typed_constant)?;
                if packed {
                    self.expect(b'>')?;
                }
                members
            }
            (Kind::Word, b"c") => {
                self.advance();
                let bytes = self.string()?.unescaped();
                bytes
                    .iter()
                    .map(|&byte| self.module.constants.intern(Type::I8, ConstantData::Bits(byte.into())))
                    .collect()
            }
            (Kind::Word, b"splat") => {
                self.advance();
                let lane = self.parenthesized(Self::typed_constant)?;
                let lanes = self.module.types.lanes(ty).ok_or_else(|| self.not_of_type(&token, ty))?;
                self.pay_for_number(&token, ty)?;
                vec![lane; lanes as usize]
            }
            (Kind::Word, b"blockaddress") if self.module.types.is_pointer(ty) => {
                self.advance();
                let label = self.parenthesized(|parser| {
                    parser.expect_kind(Kind::Global, "the name of a function")?;
                    parser.expect(b',')?;
                    parser.expect_kind(Kind::Local, "the name of a block")
                })?;
                let number = self.label_number(label);
                return Ok(self.module.block_address(ty, number));
            }
            (Kind::Word, b"ptrauth") => return Err(self.error(&token, "`ptrauth` is not supported")),
            (Kind::Word, b"dso_local_equivalent" | b"no_cfi") => {
                self.advance();
                return self.constant(ty);
            }
            _ => return self.constant_expression(Some(ty)),
        };
        let constant = self.module.constants.intern(ty, ConstantData::Members(members.into()));
        crate::check::constant(&self.module, constant).map_err(|message| self.error(&token, message))?;
        Ok(constant)
    }

    /// The target of an alias, which has no type before it if it is an expression.
    pub(super) fn aliasee(&mut self) -> Result<Constant> {
        match self.word() {
            b"getelementptr" | b"bitcast" | b"addrspacecast" | b"inttoptr" => self.constant_expression(None),
            _ => self.typed_constant(),
        }
    }

    fn constant_expression(&mut self, mut ty: Option<Type>) -> Result<Constant> {
        let token = self.token;
        let listed = match self.word() {
            b"getelementptr" => Some(Op::GetElementPtr(Type::VOID)),
            b"select" => Some(Op::Select),
            b"fneg" => Some(Op::FNeg),
            b"extractelement" => Some(Op::ExtractElement),
            b"insertelement" => Some(Op::InsertElement),
            b"shufflevector" => Some(Op::ShuffleVector),
            b"icmp" | b"fcmp" => None,
            word => match (CastOp::from_keyword(word), BinaryOp::from_keyword(word)) {
                (None, None) => return Err(self.expected("a value")),
                (cast, binary) => cast.map(Op::Cast).or(binary.map(Op::Binary)),
            },
        };
        self.advance();
        let flags = self.flags();
        let mut op = listed.map_or_else(|| self.predicate(token.text), Ok)?;
        if self.eat_word("inrange") {
            self.skip_parentheses()?;
        }
        self.expect(b'(')?;
        if let Op::GetElementPtr(source) = &mut op {
            *source = self.ty()?;
            self.expect(b',')?;
        }
        let operands = self.list(b')', |parser| {
            parser.eat_word("inrange");
            let operand = parser.typed_constant()?;
            if matches!(op, Op::Cast(_)) {
                parser.expect_word("to")?;
                let target = parser.ty()?;
                let expected = *ty.get_or_insert(target);
                if target != expected {
                    return Err(parser.mismatch(&token, target, expected));
                }
            }
            Ok(operand)
        })?;
        let ty =
            ty.or(operands.first().map(|&base| self.module.constants.type_of(base))).unwrap_or(Type::VOID);
        let constant = self.module.constants.intern(ty, ConstantData::Expression(op, flags, operands.into()));
        crate::check::constant(&self.module, constant).map_err(|message| self.error(&token, message))?;
        Ok(constant)
    }
}
