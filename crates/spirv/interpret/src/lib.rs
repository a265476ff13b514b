//! Runs a compute shader or a kernel on the CPU, and finds what is undefined.
//!
//! 1. The [`Interface`] picks the entry point and checks a [`Launch`] against what it expects.
//! 2. `decode` turns the functions into a `Program`: steps on numbered registers, with every type, layout
//!    and operation looked up. What cannot be run is refused there.
//! 3. A `machine` runs each step for all lanes of a subgroup, and `dispatch` deals workgroups to threads.
//!
//! The outcome is always that of running the workgroups one after another.

mod built_ins;
mod declarations;
mod decode;
mod dispatch;
mod image;
mod interface;
mod lanes;
mod launch;
mod machine;
mod memory;
mod printf;
mod program;
mod source;

use spiracle_ssa::Module;
use spiracle_support::{Diagnostic, ErrorKind, Place};

pub use image::{Addressing, Image, ImageType, Sampler, TexelFormat};
pub use interface::{Expected, Interface, Usage};
pub use launch::{Launch, Link, Number, Resource, Slot};
pub use source::embedded_source;

type Fallible<T = ()> = Result<T, Box<Diagnostic>>;

/// Runs an entry point of a valid module, and leaves the results in the launch's resources.
pub fn run(module: &Module, launch: &mut Launch) -> Result<(), Diagnostic> {
    Interface::launch(module, launch, |interface, launch| interface.interpret(launch, &|_| ())).map(drop)
}

impl Interface<'_> {
    /// Runs the launch that this was made for. `progress` is told how many workgroups are done. If the run
    /// fails, the resources stay as they were.
    pub fn interpret(
        &mut self,
        launch: &mut Launch,
        progress: &(dyn Fn(u64) + Sync),
    ) -> Result<(), Diagnostic> {
        let program = decode::decode(self, launch).map_err(|error| *error)?;
        let outcome = dispatch::dispatch(&program, progress);
        launch.printed = outcome.printed;
        for (slot, bytes) in outcome.buffers? {
            launch.write_back(slot, bytes);
        }
        Ok(())
    }
}

#[cold]
fn error(kind: ErrorKind, message: impl Into<String>) -> Box<Diagnostic> {
    Box::new(Diagnostic::error(Place::Whole, message).of_kind(kind))
}

#[cold]
fn unsupported(what: impl std::fmt::Display) -> Box<Diagnostic> {
    error(ErrorKind::Unsupported, format!("cannot run {what}"))
}

/// The launch does not suit the module.
#[cold]
fn unsuited(message: impl Into<String>) -> Box<Diagnostic> {
    error(ErrorKind::Options, message)
}

#[cold]
fn out_of_memory(limit: u64) -> Box<Diagnostic> {
    error(
        ErrorKind::default(),
        format!("the run needs more than its limit of {limit} bytes (`--max-memory`)"),
    )
}

/// For what the validator would have refused.
trait OrInvalid<T> {
    fn or_invalid(self) -> Fallible<T>;
}

impl<T> OrInvalid<T> for Option<T> {
    fn or_invalid(self) -> Fallible<T> {
        self.ok_or_else(|| error(ErrorKind::Validation, "an instruction's operands do not suit it"))
    }
}

/// The same for a condition.
fn ensure(holds: bool) -> Fallible {
    holds.then_some(()).or_invalid()
}
