//! The parameter types of OpenCL C's builtins, which tell them from a user's overloads.
//!
//! A form is a list of [`Slot`]s. As in the specification, it has at most one generic type, and the
//! other parameters are fixed or follow from that one.

use Passed::{Atomic, Pointer, Value};
use Slot::{Fixed, Generic, Named, Related};

use super::demangle::{Kind, Number, Parameter, Passed};

/// The alternatives for a builtin. Each may be longer than a call, whose arity is checked apart.
pub(super) type Forms = &'static [&'static [Slot]];

#[derive(Clone, Copy)]
pub(super) enum Slot {
    /// The generic type, which must be one of these.
    Generic(Passed, fn(Number) -> bool),
    /// A number that is related like this to the generic type, which comes second.
    Related(Passed, fn(Number, Number) -> bool),
    Fixed(Passed, fn(Number) -> bool),
    /// A type whose name starts like this.
    Named(Passed, &'static str),
    /// An enumeration, which older front ends mangle as `int`.
    Enumeration(&'static str),
}

fn is_float(it: Number) -> bool {
    it.kind == Kind::Float
}

fn is_scalar(it: Number, kind: Kind, bits: u32) -> bool {
    it == Number { kind, bits, lanes: None }
}

pub(super) const ANY: Slot = Generic(Value, |_| true);
pub(super) const VECTOR: Slot = Generic(Value, |it| it.lanes.is_some());
pub(super) const SCALAR: Slot = Generic(Value, |it| it.lanes.is_none());
pub(super) const REAL: Slot = Generic(Value, is_float);
pub(super) const SINGLE: Slot = Generic(Value, |it| is_float(it) && it.bits == 32);
/// A point of up to four dimensions, and one that has a cross product.
pub(super) const POINT: Slot = Generic(Value, |it| is_float(it) && it.lanes <= Some(4));
pub(super) const SPATIAL: Slot = Generic(Value, |it| is_float(it) && matches!(it.lanes, Some(3 | 4)));
pub(super) const INTEGER: Slot = Generic(Value, |it| !is_float(it));
pub(super) const WORDS: Slot = Generic(Value, |it| !is_float(it) && it.bits == 32);
pub(super) const SIGNED: Slot = Generic(Value, |it| it.kind == Kind::Signed);
pub(super) const UNSIGNED: Slot = Generic(Value, |it| it.kind == Kind::Unsigned);
/// The factors of an integer dot product, which may differ in their signs.
pub(super) const FACTOR: Slot = Generic(Value, |it| !is_float(it) && it.bits < 32 && it.lanes.is_some());
pub(super) const TO_ANY: Slot = Generic(Pointer, |_| true);
pub(super) const TO_SCALAR: Slot = Generic(Pointer, |it| it.lanes.is_none());
/// What OpenCL 1's atomics work on.
pub(super) const TO_WORD: Slot = Generic(Pointer, |it| !is_float(it) && it.bits >= 32 && it.lanes.is_none());
pub(super) const TO_FLOAT: Slot = Generic(Pointer, |it| is_scalar(it, Kind::Float, 32));
pub(super) const TO_ATOMIC: Slot = Generic(Atomic, |_| true);
pub(super) const TO_ATOMIC_INTEGER: Slot = Generic(Atomic, |it| !is_float(it));

pub(super) const LANE: Slot = Related(Value, |it, generic| it == Number { lanes: None, ..generic });
pub(super) const TO_LANE: Slot = Related(Pointer, |it, generic| it == Number { lanes: None, ..generic });
/// The generic type, but for its sign.
pub(super) const ALIKE: Slot =
    Related(Value, |it, generic| is_float(it) == is_float(generic) && same_shape(it, generic));
/// Integers that have the shape of the generic type.
pub(super) const SELECTOR: Slot = Related(Value, |it, generic| !is_float(it) && same_shape(it, generic));
pub(super) const LOW_HALF: Slot =
    Related(Value, |it, generic| it == Number { kind: Kind::Unsigned, ..generic });
pub(super) const INDICES: Slot =
    Related(Value, |it, generic| it.kind == Kind::Unsigned && it.bits == generic.bits && it.lanes.is_some());
/// An `int` for each lane.
pub(super) const EXPONENTS: Slot = Related(Value, is_int_for_each_lane);
pub(super) const TO_EXPONENTS: Slot = Related(Pointer, is_int_for_each_lane);

pub(super) const INT: Slot = Fixed(Value, |it| is_scalar(it, Kind::Signed, 32));
pub(super) const UINT: Slot = Fixed(Value, |it| is_scalar(it, Kind::Unsigned, 32));
pub(super) const WORD: Slot = Fixed(Value, |it| !is_float(it) && it.bits == 32 && it.lanes.is_none());
pub(super) const SIZE: Slot = Fixed(Value, is_size);
pub(super) const TO_SIZE: Slot = Fixed(Pointer, is_size);
pub(super) const BALLOT: Slot =
    Fixed(Value, |it| it == Number { kind: Kind::Unsigned, bits: 32, lanes: Some(4) });
pub(super) const INTEGERS: Slot = Fixed(Value, |it| !is_float(it));
pub(super) const REALS: Slot = Fixed(Value, is_float);
pub(super) const NUMBERS: Slot = Fixed(Value, |_| true);
pub(super) const TO_HALF: Slot = Fixed(Pointer, |it| is_scalar(it, Kind::Float, 16));
pub(super) const TO_CHAR: Slot = Fixed(Pointer, |it| is_scalar(it, Kind::Signed, 8));

pub(super) const TO_VOID: Slot = Named(Pointer, "void");
pub(super) const ELLIPSIS: Slot = Named(Value, "...");
pub(super) const IMAGE: Slot = Named(Value, "ocl_image");
pub(super) const SAMPLER: Slot = Named(Value, "ocl_sampler");
pub(super) const EVENT: Slot = Named(Value, "ocl_event");
pub(super) const TO_EVENT: Slot = Named(Pointer, "ocl_event");
pub(super) const DEVICE_EVENT: Slot = Named(Value, "ocl_clkevent");
pub(super) const TO_DEVICE_EVENT: Slot = Named(Pointer, "ocl_clkevent");
pub(super) const QUEUE: Slot = Named(Value, "ocl_queue");
pub(super) const RESERVATION: Slot = Named(Value, "ocl_reserveid");
pub(super) const ORDER: Slot = Slot::Enumeration("memory_order");
pub(super) const SCOPE: Slot = Slot::Enumeration("memory_scope");

fn same_shape(a: Number, b: Number) -> bool {
    (a.bits, a.lanes) == (b.bits, b.lanes)
}

fn is_int_for_each_lane(it: Number, generic: Number) -> bool {
    it == Number { kind: Kind::Signed, bits: 32, lanes: generic.lanes }
}

fn is_size(it: Number) -> bool {
    it.kind == Kind::Unsigned && it.bits >= 32 && it.lanes.is_none()
}

/// Whether `form` starts with these parameters.
pub(super) fn fits(form: &[Slot], parameters: &[Parameter]) -> bool {
    let pairs = form.iter().zip(parameters);
    let generic = pairs.clone().find(|(slot, _)| matches!(slot, Generic(..))).and_then(|(_, it)| it.number);
    let fits = |(&slot, it): (&Slot, &Parameter)| match slot {
        Generic(passed, test) => it.passed == passed && it.number == generic && generic.is_some_and(test),
        Related(passed, test) => {
            it.passed == passed && it.number.zip(generic).is_some_and(|(a, b)| test(a, b))
        }
        Fixed(passed, test) => it.passed == passed && it.number.is_some_and(test),
        Named(passed, prefix) => it.passed == passed && it.name.is_some_and(|name| name.starts_with(prefix)),
        Slot::Enumeration(name) => it.passed == Value && it.name == Some(name) || fits(&[WORD], &[*it]),
    };
    parameters.len() <= form.len() && pairs.clone().all(fits)
}
