//! The body of a function: its blocks, and the names of its values.

use super::Parser;
use super::lexer::{self, Kind, Token};
use super::names::{Name, Names};
use crate::{Body, Instruction, Op, Origin, Result, Type, Value, unwinding};

pub(super) type Parameter<'a> = (Option<Token<'a>>, Type);

#[derive(Clone, Default)]
pub(super) struct Scope<'a> {
    pub body: Body,
    named: Names<'a>,
    /// Values and blocks by number, ascending. Numbers may be skipped, though they rarely are.
    numbered: Vec<(u64, Value)>,
    pending: Vec<Pending>,
}

/// What `%7` or `%name` refers to.
#[derive(Clone, Copy)]
enum Reference {
    Numbered(u64),
    Named(Name),
}

/// An operand that was used before its definition.
#[derive(Clone, Copy)]
struct Pending {
    reference: Reference,
    ty: Type,
    /// Its place among all operands of the body, and in the text.
    position: u32,
    offset: u32,
}

impl<'a> Scope<'a> {
    #[inline]
    fn reference(&mut self, name: &Token<'a>) -> Reference {
        match name.number() {
            Some(number) => Reference::Numbered(number),
            None => Reference::Named(self.named.mention(name.unescaped())),
        }
    }

    #[inline]
    fn value(&self, reference: Reference) -> Option<Value> {
        match reference {
            Reference::Named(name) => self.named.value(name),
            Reference::Numbered(number) => match self.numbered.get(number as usize) {
                Some(&(found, value)) if found == number => Some(value),
                _ => {
                    let at = self.numbered.binary_search_by_key(&number, |entry| entry.0).ok()?;
                    Some(self.numbered[at].1)
                }
            },
        }
    }
}

impl<'a> Parser<'a> {
    /// Gives `value` a name, or else the next number.
    #[inline]
    fn define_local(&mut self, name: Option<Token<'a>>, value: Value) -> Result<()> {
        let scope = &mut self.function;
        let next = scope.numbered.last().map_or(0, |last| last.0.saturating_add(1));
        match name.map(|name| (name, name.number())) {
            None => scope.numbered.push((next, value)),
            Some((_, Some(number))) if number >= next => scope.numbered.push((number, value)),
            Some((name, Some(_))) => {
                return Err(self.error(&name, format!("the next number must be at least {next}")));
            }
            Some((name, None)) => {
                if !scope.named.define(name.unescaped(), value) {
                    return Err(self.redefined(&name));
                }
            }
        }
        Ok(())
    }

    /// The body of the function that is defined at `offset`.
    pub(super) fn body(&mut self, offset: u32, parameters: &[Parameter<'a>]) -> Result<Body> {
        for &(name, ty) in parameters {
            let origin = Origin { offset, ..Origin::default() };
            let local =
                self.function.body.push(Instruction { origin, ..Instruction::new(Op::Parameter, ty) }, &[]);
            self.define_local(name, local.into())?;
        }
        let open = self.token;
        self.expect(b'{')?;
        loop {
            self.block()?;
            while self.word() == b"uselistorder" {
                self.skip_use_list_order()?;
            }
            if self.eat(b'}') {
                break;
            }
        }
        self.resolve_pending()?;
        self.function.numbered.clear();
        self.function.named.clear();
        unwinding::remove(self.function.body.take()).map_err(|why| self.error(&open, why))
    }

    fn resolve_pending(&mut self) -> Result<()> {
        for &Pending { reference, ty, position, offset } in &self.function.pending {
            let name = || lexer::token(self.source, offset as usize);
            let value = self.function.value(reference).ok_or_else(|| self.undefined(&name()))?;
            let found = self.function.body.type_of(&self.module.constants, value);
            if found != ty {
                return Err(self.mismatch(&name(), found, ty));
            }
            self.function.body.all_operands_mut()[position as usize] = value;
        }
        self.function.pending.clear();
        Ok(())
    }

    fn block(&mut self) -> Result<()> {
        let label = (self.token.kind == Kind::Label).then(|| self.advance());
        let (block, first) = (self.function.body.add_block(), self.function.body.next_local());
        self.define_local(label, block.into())?;
        loop {
            while self.token.kind == Kind::Hash && self.token.text.starts_with(b"dbg_") {
                self.debug_record()?;
            }
            let offset = self.token.start as u32;
            let name = (self.token.kind == Kind::Local).then(|| self.advance());
            if name.is_some() {
                self.expect(b'=')?;
            }
            let instruction = self.instruction(offset)?;
            let local = self.function.body.push(instruction, &[]);
            if instruction.ty != Type::VOID {
                self.define_local(name, local.into())?;
            } else if let Some(name) = name {
                return Err(self.error(&name, "an instruction without a result cannot have a name"));
            }
            if instruction.op.is_terminator() || unwinding::is_invoke(&instruction) {
                self.function.body.fill_block(block, first);
                return Ok(());
            }
        }
    }

    /// Only `#dbg_declare(ptr %variable, !7, ...)` is kept, for the variable's name.
    fn debug_record(&mut self) -> Result<()> {
        let is_declaration = self.advance().text == b"dbg_declare";
        self.expect(b'(')?;
        if is_declaration && self.word() == b"ptr" {
            self.ty()?;
            if self.token.kind == Kind::Local {
                let name = self.advance();
                self.expect(b',')?;
                let reference = self.function.reference(&name);
                let pointer = self.function.value(reference).and_then(Value::as_local);
                if let (Some(pointer), Some(variable)) = (pointer, self.metadata()?) {
                    self.module
                        .metadata
                        .declare(&mut self.function.body[pointer].origin.attachments, variable);
                }
            }
        }
        self.skip_to_closing()
    }

    /// A value that is defined already, or else a placeholder for it.
    #[inline]
    fn local(&mut self, ty: Type) -> Result<Value> {
        let name = self.advance();
        let scope = &mut self.function;
        let reference = scope.reference(&name);
        let Some(value) = scope.value(reference) else {
            let position = scope.body.all_operands().len() as u32;
            scope.pending.push(Pending { reference, ty, position, offset: name.start as u32 });
            return Ok(Value::NONE);
        };
        let found = scope.body.type_of(&self.module.constants, value);
        if found == ty { Ok(value) } else { Err(self.mismatch(&name, found, ty)) }
    }

    /// Parses a value of type `ty` as the next operand of the instruction under way.
    pub(super) fn operand(&mut self, ty: Type) -> Result<()> {
        let value = if self.token.kind == Kind::Local {
            self.local(ty)?
        } else if ty == Type::LABEL {
            return Err(self.expected("the name of a block"));
        } else {
            self.constant(ty)?.into()
        };
        self.function.body.push_operand(value);
        Ok(())
    }

    pub(super) fn typed_operand(&mut self) -> Result<Type> {
        let ty = self.ty()?;
        self.operand(ty)?;
        Ok(ty)
    }

    /// Exchanges the last two operands.
    pub(super) fn swap_operands(&mut self) {
        let operands = self.function.body.all_operands_mut();
        let first = operands.len() - 2;
        operands.swap(first, first + 1);
        let first = first as u32;
        for Pending { position, .. } in
            self.function.pending.iter_mut().rev().take_while(|it| it.position >= first)
        {
            *position = 2 * first + 1 - *position;
        }
    }
}
