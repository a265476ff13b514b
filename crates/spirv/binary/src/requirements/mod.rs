//! Deduces the version, capabilities, extensions and interfaces that a module needs.

mod complete;
mod explain;
mod interface;
mod memory;
mod needs;
mod operations;
mod shapes;

use spiracle_grammar::{Extension, Op};
use spiracle_rules::Features;

pub use complete::{Completion, complete};
pub use explain::{Declaration, Explanation, Reason, explain};
pub use interface::used_globals;
pub use needs::{Need, needs};

use crate::Module;

/// What the header, `OpCapability` and `OpExtension` declare, as far as the grammar knows it.
pub fn declared(module: &Module) -> Features {
    let mut features = Features::new(module.version());
    for instruction in module.instructions() {
        match instruction.op() {
            Op::Capability => features.add_capability(instruction.input(0)),
            Op::Extension => {
                if let Some(extension) = Extension::from_name(&instruction.string(0).0) {
                    features.add_extension(extension);
                }
            }
            Op::ConditionalCapabilityINTEL => features.add_capability(instruction.input(1)),
            Op::ConditionalExtensionINTEL => {}
            _ => break,
        }
    }
    features
}
