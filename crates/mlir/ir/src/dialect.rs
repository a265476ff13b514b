//! How a dialect describes itself: an op is a row, and ops that look alike share a [`Form`].

use crate::parse::{Parsed, Parser};
use crate::print::Printer;
use crate::verify::{Checked, Verifier};
use crate::{Attr, Enum, Ir, NamedAttr, Op, OpState, Type};

/// Reads the type or attribute of a mnemonic. If it gives `None`, the text is kept as an opaque one.
type MnemonicReader<T> = fn(&mut Parser<'_>, &str) -> Parsed<Option<T>>;
type AttrCheck = fn(&Ir, Op, AttrSite, NamedAttr) -> Result<(), String>;

pub struct Dialect {
    pub name: &'static str,
    pub ops: &'static [&'static [OpDef]],
    /// Whether `ops` is the whole dialect. If not, its other ops count as unregistered.
    pub is_complete: bool,
    /// Reads what follows `!name.mnemonic`. Without it, the dialect's types are opaque.
    pub parse_type: Option<MnemonicReader<Type>>,
    /// Reads what follows `#name.mnemonic`, or `#name` with no mnemonic. Without it, the dialect's attributes are opaque.
    pub parse_attr: Option<MnemonicReader<Attr>>,
    /// Checks an attribute whose name starts with `name.`, on an op of any dialect.
    pub verify_attr: Option<AttrCheck>,
}

impl Dialect {
    /// A dialect of which only some ops are known.
    pub const fn partial(name: &'static str, ops: &'static [&'static [OpDef]]) -> Self {
        Self { name, ops, is_complete: false, parse_type: None, parse_attr: None, verify_attr: None }
    }

    pub fn rows(&self) -> impl Iterator<Item = &'static OpDef> + Clone + use<> {
        self.ops.iter().copied().flatten()
    }
}

/// What a dialect's attribute is attached to.
#[derive(Clone, Copy, Debug)]
pub enum AttrSite {
    Op,
    Argument(Type),
    Result(Type),
}

/// One operation.
pub struct OpDef {
    /// With the dialect's prefix.
    pub name: &'static str,
    pub form: &'static Form,
    /// Those of the form, and the op's own.
    pub traits: Traits,
    /// Free for the dialect's use, for example as an opcode.
    pub code: u32,
}

impl OpDef {
    pub const fn new(name: &'static str, form: &'static Form, code: u32) -> Self {
        Self { name, form, traits: form.traits, code }
    }

    #[must_use]
    pub const fn with(self, traits: Traits) -> Self {
        Self { traits: self.traits.and(traits), ..self }
    }
}

/// The operands, results, attributes, syntax and rules that a family of ops shares.
pub struct Form {
    /// If several are optional or variadic, the op has [segments](crate::SEGMENT_SIZES). What a branch passes
    /// to its successors is not listed.
    pub operands: &'static [ValueSpec],
    pub results: &'static [ValueSpec],
    pub attributes: &'static [AttrSpec],
    /// How many, or [`Self::ANY_REGIONS`].
    pub regions: u8,
    pub successors: Successors,
    pub traits: Traits,
    pub relations: &'static [Relation],
    pub syntax: Syntax,
    /// Runs once everything above holds, before the regions are verified.
    pub verify: Option<fn(&Verifier<'_>, Op) -> Checked>,
    /// Runs once the regions are verified.
    pub verify_regions: Option<fn(&Verifier<'_>, Op) -> Checked>,
    /// Appends a name for the result, which otherwise gets a number. Several are named `one,group:2`.
    pub name_result: Option<fn(&Ir, Op, &mut String)>,
    /// The dialect whose prefix may be left out directly inside this op.
    pub default_dialect: &'static str,
}

impl Form {
    pub const ANY_REGIONS: u8 = u8::MAX;

    pub const EMPTY: Self = Self {
        operands: &[],
        results: &[],
        attributes: &[],
        regions: 0,
        successors: Successors::None,
        traits: Traits::NONE,
        relations: &[],
        syntax: Syntax::Template("$attrs"),
        verify: None,
        verify_regions: None,
        name_result: None,
        default_dialect: "",
    };
}

/// What follows the op's name in its custom form.
#[derive(Clone, Copy)]
pub enum Syntax {
    /// The text as it is printed, with these standing for the op's parts:
    ///
    /// - `$name`: the operands or the attribute of that name; `$operands`: all operands
    /// - `type(name)`: the types of those operands or results; `type(operands)`: of all operands
    /// - `mixed(name)`: a list of those operands and the constants of `static_name`; `mixed(name constants)`
    ///   names the attribute
    /// - `flag(word)`: that word, which sets the unit attribute of its name; or `flag(word attribute)`
    /// - `$signature`: `(operand types) -> result type`, which ends the template
    /// - `$attrs`: the remaining attributes, after a space, if there are any
    /// - `{...}`: text that is there only if its first variable is; `{}` only keeps two things apart, or
    ///   the first thing next to the op's name
    ///
    /// A type that the text leaves out follows from a [`Relation`] or a [`Constraint`].
    Template(&'static str),
    /// A template, and a reader for an older spelling. The reader gets the first turn. If it returns
    /// false, the template reads on from where it stopped.
    Upgraded(&'static str, fn(&mut Parser<'_>, &mut OpState) -> Parsed<bool>),
    Custom(fn(&mut Parser<'_>, &mut OpState) -> Parsed, fn(&mut Printer<'_>, Op)),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arity {
    One,
    Optional,
    Variadic,
}

/// A named group of operands or results.
#[derive(Clone, Copy)]
pub struct ValueSpec {
    pub name: &'static str,
    pub constraint: &'static Constraint,
    pub arity: Arity,
}

/// A set of types.
pub struct Constraint {
    /// Completes "must be ...".
    pub summary: &'static str,
    pub accepts: fn(&Ir, Type) -> bool,
    pub class: TypeClass,
}

/// What the parser may assume about the types of a [`Constraint`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeClass {
    Any,
    Integer,
    Vector,
    /// An integer or an index, which is this one where the text does not say.
    Implied(Type),
}

#[derive(Clone, Copy)]
pub struct AttrSpec {
    pub name: &'static str,
    pub rule: &'static AttrRule,
    pub is_optional: bool,
}

/// A set of attributes, and how a template spells one.
pub struct AttrRule {
    /// Completes "failed to satisfy constraint: ...".
    pub summary: &'static str,
    pub accepts: fn(&Ir, Attr) -> bool,
    /// The enumeration that the attribute belongs to. It is spelled `<Name>`.
    pub enumeration: Option<Enum>,
    /// The type of a number, which is then spelled without it.
    pub implied_type: Option<Type>,
    /// Any other way to spell it.
    pub spelling: Option<Spelling>,
    /// What an op has where its text says nothing. An optional group leaves it out.
    pub default: Option<fn(&mut Ir) -> Attr>,
}

#[derive(Clone, Copy)]
pub struct Spelling {
    pub parse: fn(&mut Parser<'_>) -> Parsed<Attr>,
    pub print: fn(&mut Printer<'_>, Attr),
    /// Whether the text here starts with it.
    pub is_next: fn(&Parser<'_>) -> bool,
}

impl AttrRule {
    pub const fn new(summary: &'static str, accepts: fn(&Ir, Attr) -> bool) -> Self {
        Self { summary, accepts, enumeration: None, implied_type: None, spelling: None, default: None }
    }
}

/// A rule between the types of operands and results, which are given by name.
#[derive(Clone, Copy)]
pub enum Relation {
    Same(&'static [&'static str]),
    /// Like `Same` over everything, with a message of its own.
    AllSame,
    SameOperands,
    SameShape,
    SameElement(&'static [&'static str]),
    /// The type of `target` is a part of the type of `source`.
    Part {
        target: &'static str,
        source: &'static str,
        part: fn(&Ir, Type) -> Option<Type>,
        message: &'static str,
    },
    /// The type of `target` is `i1` in the shape of `source`.
    Predicate {
        target: &'static str,
        source: &'static str,
    },
    /// Anything else. The message completes "failed to verify that ...".
    Holds(&'static str, fn(&Ir, Op) -> bool),
}

/// The successors of a branch. The values passed to them end the operand list, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Successors {
    None,
    One,
    Two,
    /// A default, then any number of cases.
    Cases,
}

/// A set of facts about an op that code outside its dialect may rely on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Traits(u32);

impl Traits {
    pub const NONE: Self = Self(0);
    /// No side effects: the op may be dropped if unused, or merged with an equal one.
    pub const PURE: Self = Self(1);
    pub const COMMUTATIVE: Self = Self(1 << 1);
    pub const CONSTANT: Self = Self(1 << 2);
    pub const TERMINATOR: Self = Self(1 << 3);
    /// Its regions use no value from outside.
    pub const ISOLATED: Self = Self(1 << 4);
    pub const SYMBOL: Self = Self(1 << 5);
    /// It has one block of symbols, with no terminator and no order among its ops.
    pub const SYMBOL_TABLE: Self = Self(1 << 6);
    /// It has a `function_type`, and may have `arg_attrs` and `res_attrs`.
    pub const FUNCTION: Self = Self(1 << 7);
    /// It must be somewhere inside a function.
    pub const IN_FUNCTION: Self = Self(1 << 8);
    /// It must be directly inside a symbol table.
    pub const IN_MODULE: Self = Self(1 << 9);

    /// Its form's `verify` looks only at its attributes and at the types of its operands and results.
    pub const SELF_CONTAINED: Self = Self(1 << 10);

    /// It holds code for a device. What is outside all such ops is the host's.
    pub const DEVICE: Self = Self(1 << 11);
    /// A function whose entry block has further arguments after those of its type.
    pub const MORE_ARGUMENTS: Self = Self(1 << 12);
    /// Its one block needs no terminator.
    pub const NO_TERMINATOR: Self = Self(1 << 13);

    #[must_use]
    pub const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether any of `other` is in the set.
    #[inline]
    pub const fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}
