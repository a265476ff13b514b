//! Any SPIR-V instruction as text, for what MLIR has no op or type for.
//!
//! `OpImageGather(%image, %uv, constant(0 : i32), ImageOperands<ConstOffset>, @offset)` lists the
//! operands in the order of the binary, and each one's spelling says how it is encoded.

use smallvec::SmallVec;
use spiracle_grammar::{Category, Enumerant, ExtInstSet, Namespace, Op as Opcode, OperandKind, Yields};
use spiracle_ir::parse::{Parsed, Parser, Use};
use spiracle_ir::print::Printer;
use spiracle_ir::{Attr, DialectAttr, Ir, Name, Op, Type, Value};
use spiracle_support::suggest;

use crate::key;

/// An instruction without its result and result type.
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Instruction {
    pub opcode: Opcode,
    pub operands: Box<[Operand]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum Operand {
    /// `%value`: the op's next operand. It is `_` in the attribute alone.
    Value,
    /// `7`: one literal word.
    Word(u32),
    /// `Scope<Device>`, or the bare name of an opcode or of an instruction of the set imported before it.
    Named(Namespace, u32),
    /// `"text"`: a literal string.
    Text(Attr),
    /// `f32`: the id of a type.
    Type(Type),
    /// `@name`: the id of a module-level op.
    Symbol(Name),
    /// `constant(1 : i32)`: the id of a scalar or vector constant.
    Constant(Attr),
    /// `string("text")`: the id of an `OpString`.
    String(Attr),
    /// `import("GLSL.std.450")`: the id of an extended instruction set.
    Import(Name),
}

impl Instruction {
    /// The instruction of a generic op.
    pub fn of(ir: &Ir, op: Op) -> Option<&Self> {
        ir.dialect_attr(ir.attr(op, key::INSTRUCTION)?)
    }

    pub fn yields(&self) -> Yields {
        self.opcode.entry().map_or(Yields::Nothing, |entry| entry.yields)
    }

    pub fn declares_type(&self) -> bool {
        spiracle_grammar::is_type(self.opcode)
    }

    /// SSA operands go to `values`. Without it, the text has `_` in their place.
    pub(crate) fn parse(
        parser: &mut Parser<'_>,
        mut values: Option<&mut SmallVec<[Use; 4]>>,
    ) -> Parsed<Self> {
        let opcode = Opcode(named(parser, Namespace::OPCODES)?);
        let mut bare_names = Namespace::OPCODES;
        let mut next = |parser: &mut Parser<'_>| {
            let operand = match (parser.peek(), &mut values) {
                (b'%', Some(values)) => {
                    parser.operand().map(|value| values.push(value)).map(|()| Operand::Value)?
                }
                (b'_', None) if parser.eat_word("_") => Operand::Value,
                _ => Operand::parse(parser, bare_names)?,
            };
            if let Operand::Import(name) = operand {
                bare_names = ExtInstSet::from_import_name(parser.ir.text(name))
                    .map_or(bare_names, ExtInstSet::namespace);
            }
            Ok(operand)
        };
        let operands = if parser.peek() == b'(' { parser.list(b"()", &mut next)? } else { Vec::new() };
        Ok(Self { opcode, operands: operands.into() })
    }

    pub(crate) fn print_with(&self, printer: &mut Printer<'_>, values: &[Value]) {
        printer.display(self.opcode);
        if self.operands.is_empty() {
            return;
        }
        let mut values = values.iter();
        printer.text("(").list(&self.operands, |printer, operand| match *operand {
            Operand::Value => match values.next() {
                Some(&value) => printer.value(value),
                None => printer.text("_"),
            },
            Operand::Word(word) => printer.integer(word),
            Operand::Named(namespace, value) => {
                let mut name = String::new();
                let _ = namespace.spell(value, &mut name);
                match namespace.operand_kind() {
                    Some(kind) => printer.text(kind.name()).text("<").text(&name).text(">"),
                    None => printer.text(&name),
                }
            }
            Operand::Text(text) => printer.attribute(text),
            Operand::Type(ty) => printer.ty(ty),
            Operand::Symbol(name) => printer.symbol(name),
            Operand::Constant(value) => printer.text("constant(").attribute(value).text(")"),
            Operand::String(text) => printer.text("string(").attribute(text).text(")"),
            Operand::Import(name) => {
                let name = printer.ir.text(name);
                printer.text("import(").string(name).text(")")
            }
        });
        printer.text(")");
    }
}

impl DialectAttr for Instruction {
    fn print(&self, printer: &mut Printer<'_>) {
        self.print_with(printer.text("#spirv.op<"), &[]);
        printer.text(">");
    }
}

impl Operand {
    fn parse(parser: &mut Parser<'_>, bare_names: Namespace) -> Parsed<Self> {
        let text = |parser: &mut Parser<'_>| parser.string_bytes().map(|bytes| parser.ir.string_attr(bytes));
        let start = parser.offset();
        let word = parser.peek_word();
        match parser.peek() {
            b'"' => return text(parser).map(Self::Text),
            b'@' => return parser.symbol().map(Self::Symbol),
            _ if parser.is_at_number() => return parser.integer().map(Self::Word),
            _ if parser.is_at_type() => return parser.ty().map(Self::Type),
            _ => parser.word()?,
        };
        let (operand, closing) = match (word, OperandKind::ALL.iter().find(|kind| kind.name() == word)) {
            ("string", _) if parser.eat(b'(') => (Self::String(text(parser)?), b')'),
            ("import", _) if parser.eat(b'(') => {
                (Self::Import(parser.string().map(|name| parser.ir.name(&name))?), b')')
            }
            ("constant", _) if parser.eat(b'(') => (Self::Constant(parser.attribute()?), b')'),
            (_, Some(kind)) if parser.eat(b'<') => {
                let mut value = named(parser, kind.namespace())?;
                while kind.category() == Category::BitEnum && parser.eat(b'|') {
                    value |= named(parser, kind.namespace())?;
                }
                (Self::Named(kind.namespace(), value), b'>')
            }
            _ => {
                parser.rewind(start);
                return named(parser, bare_names).map(|value| Self::Named(bare_names, value));
            }
        };
        parser.expect(closing).map(|()| operand)
    }
}

/// An entry of `namespace`, by its name in the grammar.
fn named(parser: &mut Parser<'_>, namespace: Namespace) -> Parsed<u32> {
    let start = parser.offset();
    // Names such as `2D` start with a digit.
    let digits = if parser.is_at_number() { parser.integer::<u32>()?.to_string() } else { String::new() };
    let name = digits + parser.optional_word().unwrap_or_default();
    namespace.named(&name).map(|entry| entry.value).ok_or_else(|| {
        let hint = suggest::did_you_mean(&name, namespace.spellings().map(|(name, _)| name));
        parser.op_error(
            start,
            format_args!(
                "'{name}' is not a known {}{hint}",
                namespace.operand_kind().map_or("instruction", OperandKind::name)
            ),
        )
    })
}
