//! The flags of llc that build scripts pass, and that cannot change a SPIR-V module.

use clap::{Arg, ArgAction, ArgMatches, Command};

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

/// The flags that are accepted and have no effect.
pub struct Ignored;

impl clap::Args for Ignored {
    fn augment_args(command: Command) -> Command {
        let hidden = |name| Arg::new(name).long(name).hide(true);
        command
            .args(SWITCHES.map(|name| hidden(name).action(ArgAction::SetTrue)))
            .args(WITH_VALUES.map(|name| hidden(name).allow_hyphen_values(true)))
            // The kind of the input, which its contents tell.
            .arg(Arg::new("language").short('x').value_parser(["ir"]).hide(true))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for Ignored {
    fn from_arg_matches(_: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self)
    }

    fn update_from_arg_matches(&mut self, _: &ArgMatches) -> Result<(), clap::Error> {
        Ok(())
    }
}
