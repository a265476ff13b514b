//! The flags of llc that build scripts pass, and that cannot change a SPIR-V module.

use crate::ignored::Flags;

/// These are about object files, optimization, or what llc says of its own work. The `fp-math` ones give
/// leave to be less exact, which need not be taken.
const SWITCHES: [&str; 33] = [
    "addrsig",
    "asm-show-inst",
    "asm-verbose",
    "color",
    "data-sections",
    "disable-simplify-libcalls",
    "disable-tail-calls",
    "disable-verify",
    "emit-call-site-info",
    "emulated-tls",
    "enable-approx-func-fp-math",
    "enable-new-pm",
    "enable-no-infs-fp-math",
    "enable-no-nans-fp-math",
    "enable-no-signed-zeros-fp-math",
    "enable-no-trapping-fp-math",
    "enable-unsafe-fp-math",
    "fast-isel",
    "function-sections",
    "global-isel",
    "no-integrated-as",
    "opaque-pointers",
    "spirv-emit-op-names",
    "stack-size-section",
    "stats",
    "strict-dwarf",
    "tailcallopt",
    "time-passes",
    "translator-compatibility-mode",
    "unique-section-names",
    "use-ctors",
    "verify-each",
    "verify-region-info",
];

const WITH_VALUES: [&str; 16] = [
    "code-model",
    "debugger-tune",
    "dwarf-version",
    "exception-model",
    "float-abi",
    "fp-contract",
    "frame-pointer",
    "global-isel-abort",
    "mattr",
    "mcpu",
    "meabi",
    "regalloc",
    "relocation-model",
    "target-abi",
    "thread-model",
    "threads",
];

pub struct LlcFlags;

impl Flags for LlcFlags {
    const SWITCHES: &[&str] = &SWITCHES;
    const WITH_VALUES: &[&str] = &WITH_VALUES;
}
