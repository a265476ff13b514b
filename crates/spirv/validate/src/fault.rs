//! A broken rule, and the macros that rules are written with.

use std::fmt;

use spiracle_binary::InstructionIndex;
use spiracle_model::Stages;

pub use spiracle_support::wording::any_of;

/// The outcome of a rule.
pub type Check<T = ()> = Result<T, Box<Fault>>;

/// The VUID of a rule in Vulkan's "Standalone SPIR-V Validation".
macro_rules! vuid {
    ($name:literal) => {
        concat!("VUID-StandaloneSpirv-", $name)
    };
}

/// A [`Fault`] with a formatted message. Before the message, `["None-04634"]` names a standalone
/// VUID, and `[expression]` gives any other. An id in the message is shown by its name.
macro_rules! fault {
    ([$vuid:literal], $($message:tt)+) => { fault!([vuid!($vuid)], $($message)+) };
    ([$vuid:expr], $($message:tt)+) => { $crate::fault::Fault::new($vuid.into(), format_args!($($message)+)) };
    ($($message:tt)+) => { $crate::fault::Fault::new(None, format_args!($($message)+)) };
}

/// Returns a [`fault!`].
macro_rules! fail {
    ($($fault:tt)+) => { return Err(fault!($($fault)+)) };
}

/// Returns a [`fault!`] unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($fault:tt)+) => {
        match $condition {
            true => {}
            false => fail!($($fault)+),
        }
    };
}

/// Returns a [`fault!`] if the condition holds.
macro_rules! forbid {
    ($condition:expr, $($fault:tt)+) => {
        match $condition {
            true => fail!($($fault)+),
            false => {}
        }
    };
}

/// How a fault relates to others, which decides whether it is worth reporting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nature {
    Independent,
    /// It is about the types of operands, so it may only echo a fault in their definitions.
    OfOperands,
    /// One cause, such as a missing capability, gives it at many places. The first is enough.
    Recurring,
}

#[derive(Debug)]
pub struct Fault {
    /// The instruction at fault; `None` for the module as a whole.
    pub at: Option<InstructionIndex>,
    pub vuid: Option<&'static str>,
    pub message: String,
    pub nature: Nature,
}

impl Fault {
    #[cold]
    #[inline(never)]
    pub fn new(vuid: Option<&'static str>, message: fmt::Arguments<'_>) -> Box<Self> {
        Box::new(Self { at: None, vuid, message: message.to_string(), nature: Nature::Independent })
    }
}

/// Adjusts the fault of a failed [`Check`].
pub trait Amend {
    /// Blames `index`, unless the rule has already blamed another instruction.
    fn at(self, index: InstructionIndex) -> Self;
    fn vuid(self, vuid: &'static str) -> Self;
    /// Sets the nature, unless the rule has already set one.
    fn nature(self, nature: Nature) -> Self;
}

impl<T> Amend for Check<T> {
    #[inline]
    fn at(self, index: InstructionIndex) -> Self {
        self.map_err(|fault| Box::new(Fault { at: fault.at.or(Some(index)), ..*fault }))
    }

    #[inline]
    fn vuid(self, vuid: &'static str) -> Self {
        self.map_err(|fault| Box::new(Fault { vuid: Some(vuid), ..*fault }))
    }

    #[inline]
    fn nature(self, nature: Nature) -> Self {
        self.map_err(|fault| match fault.nature {
            Nature::Independent => Box::new(Fault { nature, ..*fault }),
            _ => fault,
        })
    }
}

/// The faults found so far.
#[derive(Debug, Default)]
pub struct Faults(pub Vec<Fault>);

impl Faults {
    /// Keeps the fault of a rule about one instruction, and says whether the rule held.
    #[inline]
    pub fn at(&mut self, index: InstructionIndex, check: Check) -> bool {
        check.is_ok() || self.add(check.at(index))
    }

    /// Keeps the fault of a rule that names its own place, and says whether the rule held.
    #[inline(never)]
    pub fn add(&mut self, check: Check) -> bool {
        check.map_err(|fault| self.0.push(*fault)).is_ok()
    }

    pub fn append(&mut self, mut other: Self) {
        self.0.append(&mut other.0);
    }
}

/// Turns a set of stages into a rule.
pub trait Limit {
    /// Requires that `what` is used only in the `allowed` models.
    fn limit(self, allowed: Self, what: impl fmt::Display) -> Check;
}

impl Limit for Stages {
    #[inline]
    fn limit(self, allowed: Self, what: impl fmt::Display) -> Check {
        let Some(rest) = self.outside(allowed) else { return Ok(()) };
        Err(fault!("{what} cannot be used in the {rest} execution model, only in {allowed}"))
            .nature(Nature::Recurring)
    }
}
