//! The syntax of each instruction. Whether the types agree is left to the checker.

use super::Parser;
use super::lexer::Kind;
use crate::block_addresses::Cases;
use crate::{
    Align, Atomic, BinaryOp, CastOp, ConstantData, Flags, FloatPredicate, Instruction, IntPredicate,
    Intrinsic, Op, Ordering, Origin, Result, RmwOp, SyncScope, Type, TypeData, Value,
};

fn flag(word: &[u8]) -> Option<Flags> {
    Some(match word {
        b"nuw" => Flags::NO_UNSIGNED_WRAP,
        b"nsw" => Flags::NO_SIGNED_WRAP,
        b"inbounds" => Flags::IN_BOUNDS,
        b"volatile" => Flags::VOLATILE,
        b"fast" => Flags::FAST,
        b"nnan" => Flags::NO_NANS,
        b"ninf" => Flags::NO_INFS,
        b"nsz" => Flags::NO_SIGNED_ZEROS,
        b"arcp" => Flags::ALLOW_RECIPROCAL,
        b"contract" => Flags::ALLOW_CONTRACT,
        b"afn" => Flags::APPROXIMATE,
        b"reassoc" => Flags::ALLOW_REASSOCIATE,
        b"exact" | b"disjoint" | b"nneg" | b"samesign" | b"nusw" | b"weak" | b"inalloca" | b"swifterror" => {
            Flags::NONE
        }
        _ => return None,
    })
}

impl Parser<'_> {
    pub(super) fn flags(&mut self) -> Flags {
        std::iter::from_fn(|| self.eat_keyword(flag)).fold(Flags::NONE, |all, flag| all | flag)
    }

    /// The predicate that follows `icmp` or `fcmp`.
    pub(super) fn predicate(&mut self, keyword: &[u8]) -> Result<Op> {
        let op = match keyword {
            b"icmp" => self.eat_keyword(IntPredicate::from_keyword).map(Op::ICmp),
            _ => self.eat_keyword(FloatPredicate::from_keyword).map(Op::FCmp),
        };
        op.ok_or_else(|| self.expected("a predicate"))
    }

    /// Parses an instruction after its name, and pushes its operands.
    pub(super) fn instruction(&mut self, offset: u32) -> Result<Instruction> {
        self.advance_if(matches!(self.word(), b"tail" | b"musttail" | b"notail"));
        let keyword = self.expect_kind(Kind::Word, "an instruction")?;
        let is_atomic = self.eat_word("atomic");
        let mut flags = self.flags();
        let mut align = Align::default();
        let mut origin = Origin { offset, ..Origin::default() };
        let (op, mut ty) = match keyword.text {
            b"call" => (Op::Call, self.call(&mut flags, &mut align, &mut origin)?),
            b"load" => {
                let ty = self.ty()?;
                self.next_operand()?;
                (Op::Load(is_atomic.then(|| self.atomic()).transpose()?), ty)
            }
            b"store" => {
                self.operands::<2>()?;
                self.swap_operands();
                (Op::Store(is_atomic.then(|| self.atomic()).transpose()?), Type::VOID)
            }
            b"getelementptr" => self.get_element_ptr()?,
            b"br" => {
                if self.typed_operand()? != Type::LABEL {
                    self.next_operand()?;
                    self.next_operand()?;
                }
                (Op::Branch, Type::VOID)
            }
            b"phi" => (Op::Phi, self.phi()?),
            b"icmp" | b"fcmp" => {
                let (op, ty) = (self.predicate(keyword.text)?, self.two_of_a_type()?);
                (op, self.module.types.shaped_like(ty, Type::I1))
            }
            b"select" => (Op::Select, self.operands::<3>()?[1]),
            b"fneg" => (Op::FNeg, self.typed_operand()?),
            b"freeze" => (Op::Freeze, self.typed_operand()?),
            b"extractelement" => {
                let [vector, _] = self.operands()?;
                (Op::ExtractElement, self.module.types.scalar(vector))
            }
            b"insertelement" => (Op::InsertElement, self.operands::<3>()?[0]),
            b"shufflevector" => {
                let [vector, _, mask] = self.operands()?;
                (Op::ShuffleVector, self.module.types.lanes_like(mask, vector))
            }
            b"extractvalue" => {
                let (aggregate, indices) = (self.typed_operand()?, self.indices()?);
                let member = self.module.types.nested_member(aggregate, indices);
                (
                    Op::ExtractValue,
                    member.ok_or_else(|| self.error(&keyword, "these indices select no member"))?,
                )
            }
            b"insertvalue" => {
                let [aggregate, _] = self.operands()?;
                self.indices()?;
                (Op::InsertValue, aggregate)
            }
            b"alloca" => (self.alloca()?, self.pointers[0]),
            b"atomicrmw" => {
                let op = self
                    .eat_keyword(RmwOp::from_keyword)
                    .ok_or_else(|| self.expected("an atomic operation"))?;
                let [_, ty] = self.operands()?;
                (Op::AtomicRmw(op, self.atomic()?), ty)
            }
            b"cmpxchg" => {
                let [_, ty, _] = self.operands()?;
                (
                    Op::CmpXchg(self.atomic()?, self.ordering()?),
                    self.module.types.tuple(vec![ty, Type::I1], false),
                )
            }
            b"fence" => (Op::Fence(self.atomic()?), Type::VOID),
            b"ret" => {
                let ty = self.ty()?;
                if ty != Type::VOID {
                    self.operand(ty)?;
                }
                (Op::Return, Type::VOID)
            }
            b"switch" => {
                self.operands::<2>()?;
                self.expect(b'[')?;
                while !self.eat(b']') {
                    self.operands::<2>()?;
                }
                (Op::Switch, Type::VOID)
            }
            b"unreachable" => (Op::Unreachable, Type::VOID),
            b"invoke" => {
                flags = flags | Flags::UNWINDS;
                (Op::Call, self.invoke(&mut flags, &mut align, &mut origin)?)
            }
            b"va_arg" => {
                self.typed_operand()?;
                self.expect(b',')?;
                (Op::Intrinsic(Intrinsic::NextVariadicArgument), self.ty()?)
            }
            b"indirectbr" => (self.indirect_branch()?, Type::VOID),
            b"callbr" => return Err(self.error(&keyword, "`callbr` is not supported")),
            word => match (BinaryOp::from_keyword(word), CastOp::from_keyword(word)) {
                (Some(op), _) => (Op::Binary(op), self.two_of_a_type()?),
                (_, Some(op)) => {
                    self.typed_operand()?;
                    self.expect_word("to")?;
                    (Op::Cast(op), self.ty()?)
                }
                _ => {
                    flags = Flags::UNWINDS;
                    let unknown = || format!("`{}` is not an instruction", keyword.name());
                    self.handler_instruction(word)?.ok_or_else(|| self.error(&keyword, unknown()))?
                }
            },
        };
        while self.eat(b',') {
            if self.token.kind == Kind::Metadata {
                self.attachment(&mut origin)?;
            } else if self.word() == b"addrspace" && matches!(op, Op::Alloca(_)) {
                ty = self.pointer_type()?;
            } else {
                self.expect_word("align")?;
                align = self.alignment()?;
            }
        }
        Ok(Instruction { op, ty, flags, align, origin })
    }

    /// `, type value`
    fn next_operand(&mut self) -> Result<Type> {
        self.expect(b',')?;
        self.typed_operand()
    }

    fn operands<const N: usize>(&mut self) -> Result<[Type; N]> {
        let mut types = [self.typed_operand()?; N];
        for ty in &mut types[1..] {
            *ty = self.next_operand()?;
        }
        Ok(types)
    }

    /// `type value, value`
    fn two_of_a_type(&mut self) -> Result<Type> {
        let ty = self.typed_operand()?;
        self.expect(b',')?;
        self.operand(ty)?;
        Ok(ty)
    }

    /// Consumes a comma, unless it starts the instruction's attachments.
    fn eat_operand_comma(&mut self) -> bool {
        self.advance_if(self.at(b',') && self.peek().kind != Kind::Metadata)
    }

    fn indices(&mut self) -> Result<Vec<u32>> {
        let mut indices = Vec::new();
        while self.eat_operand_comma() {
            let index = self.unsigned()?;
            self.function.body.push_operand(Value::literal(index));
            indices.push(index);
        }
        Ok(indices)
    }

    fn get_element_ptr(&mut self) -> Result<(Op, Type)> {
        let source = self.ty()?;
        let mut ty = self.next_operand()?;
        while self.eat_operand_comma() {
            let index = self.typed_operand()?;
            ty = self.module.types.lanes_like(index, ty);
        }
        Ok((Op::GetElementPtr(source), ty))
    }

    fn phi(&mut self) -> Result<Type> {
        let ty = self.ty()?;
        while self.eat(b'[') {
            self.operand(ty)?;
            self.expect(b',')?;
            self.operand(Type::LABEL)?;
            self.expect(b']')?;
            if !self.eat_operand_comma() {
                break;
            }
        }
        Ok(ty)
    }

    fn indirect_branch(&mut self) -> Result<Op> {
        self.typed_operand()?;
        self.expect(b',')?;
        self.expect(b'[')?;
        let mut cases = Cases::default();
        self.list(b']', |parser| {
            parser.expect_word("label")?;
            let number = parser.label_number(parser.token);
            if let Some(case) = cases.next(&mut parser.module, number) {
                parser.function.body.push_operand(case.into());
            }
            parser.operand(Type::LABEL)
        })?;
        Ok(cases.op())
    }

    fn alloca(&mut self) -> Result<Op> {
        let ty = self.ty()?;
        if !matches!(self.peek().text, b"align" | b"addrspace") && self.eat_operand_comma() {
            self.typed_operand()?;
        } else {
            let one = self.module.constants.intern(Type::I32, ConstantData::Bits(1));
            self.function.body.push_operand(one.into());
        }
        Ok(Op::Alloca(ty))
    }

    fn ordering(&mut self) -> Result<Ordering> {
        self.eat_keyword(Ordering::from_keyword).ok_or_else(|| self.expected("a memory ordering"))
    }

    fn atomic(&mut self) -> Result<Atomic> {
        let name = if self.eat_word("syncscope") { self.parenthesized(Self::string)?.text } else { b"" };
        Ok(Atomic { scope: SyncScope::named(name), ordering: self.ordering()? })
    }

    pub(super) fn call(&mut self, flags: &mut Flags, align: &mut Align, origin: &mut Origin) -> Result<Type> {
        self.calling_convention()?;
        self.attributes()?;
        let callee = match self.word() {
            b"addrspace" => self.pointer_type()?,
            _ => self.function_pointer,
        };
        let ty = self.ty()?;
        let is_direct = self.token.kind == Kind::Global;
        if self.eat_word("asm") {
            while self.advance_if(self.token.kind == Kind::Word) {}
            let text = self.string()?.name();
            self.expect(b',')?;
            let assembly = ConstantData::Assembly(Box::new([text, self.string()?.name()]));
            self.function.body.push_operand(self.module.constants.intern(callee, assembly).into());
        } else {
            self.operand(callee)?;
        }
        self.expect(b'(')?;
        let mut least = None;
        let (mut copied, mut position) = (Vec::new(), 0);
        self.list(b')', |parser| {
            // A `musttail` call passes on the variadic arguments of its caller.
            if parser.eat_word("...") {
                return Ok(());
            }
            let ty = parser.ty()?;
            let attributes = parser.attributes()?;
            copied.extend(attributes.copied_type().filter(|_| !is_direct).map(|ty| (position, ty)));
            position += 1;
            let stated = attributes.align;
            if parser.module.types.space(ty).is_some() {
                least = Some(stated.min(least.unwrap_or(stated)));
            }
            if ty == Type::METADATA { parser.metadata_operand() } else { parser.operand(ty) }
        })?;
        *align = least.unwrap_or_default();
        self.module.note_copied_arguments(origin, &copied);
        self.function_attributes(|_, _| {})?;
        if self.eat(b'[') {
            // The other operand bundles only inform optimizers.
            self.list(b']', |parser| {
                if parser.string()?.text != crate::convergence::BUNDLE.as_bytes()
                    || flags.contains(Flags::CONVERGES)
                {
                    return parser.skip_parentheses();
                }
                *flags = *flags | Flags::CONVERGES;
                parser.parenthesized(Self::typed_operand).map(drop)
            })?;
        }
        Ok(if let TypeData::Function(signature) = &self.module.types[ty] { signature.result } else { ty })
    }

    fn metadata_operand(&mut self) -> Result<()> {
        let mut node = None;
        if self.token.kind == Kind::Metadata || self.at(b'!') {
            node = self.metadata()?;
        } else {
            let ty = self.ty()?;
            if !self.advance_if(self.token.kind == Kind::Local) {
                self.constant(ty)?;
            }
        }
        let constant = self.module.constants.intern(Type::METADATA, ConstantData::Metadata(node));
        self.function.body.push_operand(constant.into());
        Ok(())
    }
}
