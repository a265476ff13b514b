//! Flags that build scripts pass, and that cannot change a result.

use std::marker::PhantomData;

use clap::{Arg, ArgAction, ArgMatches, Command};

/// The names of one tool's flags.
pub trait Flags {
    const SWITCHES: &[&str];
    const WITH_VALUES: &[&str];
}

/// Accepts the flags, and hides them from the help.
pub struct Ignored<T>(PhantomData<T>);

impl<T: Flags> clap::Args for Ignored<T> {
    fn augment_args(command: Command) -> Command {
        let hidden = |&name: &&'static str| Arg::new(name).long(name).hide(true);
        command
            .args(T::SWITCHES.iter().map(|name| hidden(name).action(ArgAction::SetTrue)))
            .args(T::WITH_VALUES.iter().map(|name| hidden(name).allow_hyphen_values(true)))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<T> clap::FromArgMatches for Ignored<T> {
    fn from_arg_matches(_: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self(PhantomData))
    }

    fn update_from_arg_matches(&mut self, _: &ArgMatches) -> Result<(), clap::Error> {
        Ok(())
    }
}
