//! Runs a launch on a Vulkan driver, which is loaded at run time.
//!
//! Every `unsafe` block is a call of Vulkan, and they share one invariant: each handle comes from the
//! `Device` that it is used with, which destroys it last of all, and only once its queue is idle.

mod device;
mod dispatch;
mod features;
mod formats;
mod resources;

use std::time::Duration;

use ash::vk;
use spiracle_interpret::{Interface, Launch};
use spiracle_support::{Diagnostic, ErrorKind, Place};

use crate::device::Device;
use crate::resources::Resources;

type Fallible<T = ()> = Result<T, Box<Diagnostic>>;

pub struct Options {
    /// The device's position in Vulkan's list.
    pub index: usize,
    pub timeout: Duration,
}

/// `words` are the module of `interface`, and must be valid for Vulkan.
pub fn run(
    words: &[u32],
    interface: &mut Interface<'_>,
    launch: &mut Launch,
    options: &Options,
) -> Result<(), Diagnostic> {
    let mut attempt = || {
        let has_addresses = launch.resources.values().any(|resource| !resource.links.is_empty());
        let device = Device::open(options.index, interface.module, has_addresses)?;
        let shared = interface.shared_size();
        let limit = device.physical.limits.max_compute_shared_memory_size;
        if shared > limit.into() {
            let room = format!("room for {shared} bytes of shared memory: its limit is {limit}");
            return Err(device.physical.lacks(room));
        }
        let resources = Resources::new(&device, interface, launch)?;
        dispatch::dispatch(&device, &resources, words, interface, launch, options)?;
        resources.read_back(launch);
        Ok(())
    };
    attempt().map_err(|error: Box<Diagnostic>| *error)
}

fn error(kind: ErrorKind, message: impl Into<String>) -> Box<Diagnostic> {
    Box::new(Diagnostic::error(Place::Whole, message).of_kind(kind))
}

/// Words the failure of a call.
trait Doing<T> {
    fn doing(self, what: &str) -> Fallible<T>;
}

impl<T> Doing<T> for Result<T, vk::Result> {
    fn doing(self, what: &str) -> Fallible<T> {
        self.map_err(|code| {
            error(ErrorKind::Unsupported, format!("the Vulkan driver failed to {what}: {code:?}"))
        })
    }
}
