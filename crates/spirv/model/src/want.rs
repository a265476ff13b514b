//! A small language for the shape of a type, such as the one that an operand must have.
//!
//! `F32.vec(3)` is a vector of three 32-bit floats, and `INTS.same_length()` is any integers with
//! as many components as the result. A [`Want`] words itself, so most rules need no message.

use std::fmt;

use spiracle_grammar::{Op, StorageClass};
use spiracle_support::wording::any_of;

use crate::Ty;
use crate::bit_set::bit_set;

bit_set! { Scalars(u8) { BOOL = 0, SIGNED = 1, UNSIGNED = 2, FLOAT = 3, } }
bit_set! { Forms(u8) { SCALAR = 0, VECTOR = 1, MATRIX = 2, COOPERATIVE = 3, } }
bit_set! {
    /// What a type must share with its peer.
    Ties(u8) {
        TYPE = 0,
        COMPONENT = 1,
        LENGTH = 2,
        WIDTH = 3,
    }
}

/// What surrounds the type that is described.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Wrapper {
    None,
    Array(u8),
    /// A pointer into one of these classes, or into any if there are none.
    Pointer(&'static [StorageClass]),
}

#[derive(Clone, Copy, Debug)]
pub struct Want {
    /// With no forms, any type will do.
    forms: Forms,
    scalars: Scalars,
    /// The allowed widths, which are powers of two, or'ed together. Zero allows any.
    widths: u8,
    length: u8,
    rows: u8,
    ties: Ties,
    /// The operand that the ties refer to, or else the result.
    pub peer: Option<u8>,
    pub is_constant: bool,
    op: Option<Op>,
    wrapper: Wrapper,
}

pub const ANY: Want = Want {
    forms: Forms::NONE,
    scalars: Scalars::NONE,
    widths: 0,
    length: 0,
    rows: 0,
    ties: Ties::NONE,
    peer: None,
    is_constant: false,
    op: None,
    wrapper: Wrapper::None,
};

const fn scalar(scalars: Scalars) -> Want {
    Want { forms: Forms::SCALAR, scalars, ..ANY }
}

/// A type declared by `op`.
pub const fn of(op: Op) -> Want {
    Want { op: Some(op), ..ANY }
}

/// The type of another operand.
pub const fn like(operand: u8) -> Want {
    RESULT.as_operand(operand)
}

pub const VOID: Want = of(Op::TypeVoid);
pub const BOOL: Want = scalar(Scalars::BOOL);
pub const UINT: Want = scalar(Scalars::UNSIGNED);
pub const INT: Want = scalar(Scalars::SIGNED.or(Scalars::UNSIGNED));
pub const FLOAT: Want = scalar(Scalars::FLOAT);
pub const NUMBER: Want = scalar(INT.scalars.or(Scalars::FLOAT));
pub const SCALAR: Want = scalar(NUMBER.scalars.or(Scalars::BOOL));
/// A 32-bit integer of either signedness.
pub const I32: Want = INT.bits(32);
pub const U32: Want = UINT.bits(32);
pub const F32: Want = FLOAT.bits(32);

// A plural is a scalar or a vector.
pub const BOOLS: Want = BOOL.or_vector();
pub const UINTS: Want = UINT.or_vector();
pub const INTS: Want = INT.or_vector();
pub const FLOATS: Want = FLOAT.or_vector();
pub const NUMBERS: Want = NUMBER.or_vector();
pub const SCALARS: Want = SCALAR.or_vector();

pub const MATRIX: Want = Want { forms: Forms::MATRIX, ..FLOAT };
/// An affine transform of three dimensions.
pub const TRANSFORM: Want = Want { length: 4, rows: 3, ..MATRIX.bits(32) };
pub const COOPERATIVE_MATRIX: Want = Want { forms: Forms::COOPERATIVE, ..NUMBER };
pub const POINTER: Want = ANY.pointer(&[]);
/// The result's own type.
pub const RESULT: Want = Want { ties: Ties::TYPE, ..ANY };

impl Want {
    pub const fn bits(self, widths: u8) -> Self {
        Self { widths, ..self }
    }

    pub const fn vector(self) -> Self {
        Self { forms: Forms::VECTOR, ..self }
    }

    pub const fn vec(self, length: u8) -> Self {
        Self { length, ..self.vector() }
    }

    pub const fn or_vector(self) -> Self {
        Self { forms: self.forms.or(Forms::VECTOR), ..self }
    }

    pub const fn or_cooperative(self) -> Self {
        Self { forms: self.forms.or(Forms::COOPERATIVE), ..self }
    }

    pub const fn same_component(self) -> Self {
        Self { ties: self.ties.or(Ties::COMPONENT), ..self }
    }

    pub const fn same_length(self) -> Self {
        Self { ties: self.ties.or(Ties::LENGTH), ..self }
    }

    pub const fn same_width(self) -> Self {
        Self { ties: self.ties.or(Ties::WIDTH), ..self }
    }

    /// Makes the `same_` demands refer to an operand instead of the result.
    pub const fn as_operand(self, operand: u8) -> Self {
        Self { peer: Some(operand), ..self }
    }

    /// The operand must also come from a constant instruction.
    pub const fn constant(self) -> Self {
        Self { is_constant: true, ..self }
    }

    pub const fn array(self, length: u8) -> Self {
        Self { wrapper: Wrapper::Array(length), ..self }
    }

    /// A pointer to this type in one of `classes`, or in any class if there are none.
    pub const fn pointer(self, classes: &'static [StorageClass]) -> Self {
        Self { wrapper: Wrapper::Pointer(classes), ..self }
    }

    #[inline(always)]
    pub(crate) fn admits(self, ty: Ty<'_>) -> bool {
        self.admits_beside(ty, ty)
    }

    /// Whether `ty` fits, where `peer` is the type that the ties refer to.
    #[inline(always)]
    pub fn admits_beside(self, ty: Ty<'_>, peer: Ty<'_>) -> bool {
        match self.wrapper {
            Wrapper::None => self.admits_inner(ty, peer),
            _ => self.admits_wrapped(ty, peer),
        }
    }

    fn admits_wrapped(self, ty: Ty<'_>, peer: Ty<'_>) -> bool {
        match self.wrapper {
            Wrapper::Array(length) => {
                ty.op == Op::TypeArray
                    && ty.may_have_length(length.into())
                    && self.admits_inner(ty.element(), peer)
            }
            Wrapper::Pointer(classes) => {
                ty.storage_class().is_some_and(|class| classes.is_empty() || classes.contains(&class))
                    && (ty.is_untyped_pointer() || self.admits_inner(ty.pointee(), peer))
            }
            Wrapper::None => self.admits_inner(ty, peer),
        }
    }

    #[inline(always)]
    fn admits_inner<'c>(self, ty: Ty<'c>, peer: Ty<'c>) -> bool {
        let has_width = || ty.width.is_power_of_two() && ty.width & u32::from(self.widths) != 0;
        (self.forms == Forms::NONE || self.forms.any(ty.form) && self.scalars.any(ty.scalar))
            && (self.widths == 0 || has_width())
            && (self.length == 0 || ty.may_have_length(self.length.into()))
            && (self.rows == 0 || ty.element().length == self.rows.into())
            && self.op.is_none_or(|op| ty.op == op)
            && (!self.ties.any(Ties::TYPE) || ty == peer)
            && (!self.ties.any(Ties::COMPONENT) || ty.component == peer.component)
            && (!self.ties.any(Ties::LENGTH) || ty.form == peer.form && ty.may_have_length(peer.length))
            && (!self.ties.any(Ties::WIDTH) || ty.width == peer.width)
    }

    /// A phrase to follow "must be". `peer` names what the ties refer to.
    pub fn describe(self, peer: &str) -> String {
        let wrapper = match self.wrapper {
            Wrapper::None => String::new(),
            Wrapper::Array(0) => "an array of ".to_owned(),
            Wrapper::Array(length) => format!("an array of {length} elements, each "),
            Wrapper::Pointer([]) => "a pointer to ".to_owned(),
            Wrapper::Pointer(classes) => format!("a {} pointer to ", any_of(classes)),
        };
        let ties =
            [(Ties::COMPONENT, "component type"), (Ties::LENGTH, "component count"), (Ties::WIDTH, "width")];
        let ties: Vec<_> = ties.iter().filter(|tie| self.ties.any(tie.0)).map(|tie| tie.1).collect();
        match self.ties {
            Ties::NONE => format!("{wrapper}{}", self.describe_shape()),
            Ties::TYPE if wrapper.is_empty() => format!("of the same type as {peer}"),
            Ties::TYPE => format!("{wrapper}the same type as {peer}"),
            _ => format!("{wrapper}{} with the same {} as {peer}", self.describe_shape(), ties.join(" and ")),
        }
    }

    fn describe_shape(self) -> String {
        if self.forms == Forms::NONE {
            return self.op.map_or("any type".to_owned(), |op| format!("an {op}"));
        }
        let integer = if self.scalars.any(Scalars::SIGNED) { "integer" } else { "unsigned integer" };
        let scalars = [(Scalars::UNSIGNED, integer), (Scalars::FLOAT, "float"), (Scalars::BOOL, "boolean")];
        let forms = [
            (Forms::SCALAR, "scalar"),
            (Forms::VECTOR, "vector"),
            (Forms::MATRIX, "matrix"),
            (Forms::COOPERATIVE, "cooperative matrix"),
        ];
        let widths = [8, 16, 32, 64].into_iter().filter(|width| self.widths & width != 0);
        let words = [
            match (self.length, self.rows) {
                (0, _) => String::new(),
                (length, 0) => format!("{length}-component"),
                (columns, rows) => format!("{columns}-column {rows}-row"),
            },
            any_of(widths.map(|width| format!("{width}-bit"))),
            any_of(scalars.iter().filter(|row| self.scalars.any(row.0)).map(|row| row.1)),
            any_of(forms.iter().filter(|row| self.forms.any(row.0)).map(|row| row.1)),
        ];
        let phrase = words.into_iter().filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
        format!("{} {phrase}", if phrase.starts_with(['i', 'u', '8']) { "an" } else { "a" })
    }
}

impl fmt::Display for Want {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.describe("the result"))
    }
}
