//! What build scripts pass to MLIR's tools: values on switches, and flags that cannot change a result.

use clap::builder::BoolishValueParser;
use clap::{Arg, ArgAction};

use crate::ignored::Flags;

/// These ask for checks that are always made, or for more or less on standard error.
const IGNORED_SWITCHES: [&str; 21] = [
    "color",
    "dump-pass-pipeline",
    "error-diagnostics-only",
    "mlir-disable-diagnostic-notes",
    "mlir-pass-pipeline-local-reproducer",
    "mlir-pass-statistics",
    "mlir-print-assume-verified",
    "mlir-print-debug-counter",
    "mlir-print-ir-after-all",
    "mlir-print-ir-after-change",
    "mlir-print-ir-after-failure",
    "mlir-print-ir-before-all",
    "mlir-print-ir-module-scope",
    "mlir-print-op-on-diagnostic",
    "mlir-print-stacktrace-on-diagnostic",
    "mlir-timing",
    "mlir-very-unsafe-disable-verifier-on-parsing",
    "no-warn",
    "verify-each",
    "verify-region-info",
    "verify-roundtrip",
];

const IGNORED_WITH_VALUES: [&str; 8] = [
    "mlir-diagnostic-verbosity-level",
    "mlir-elide-resource-strings-if-larger",
    "mlir-output-format",
    "mlir-pass-pipeline-crash-reproducer",
    "mlir-pass-statistics-display",
    "mlir-print-ir-after",
    "mlir-print-ir-before",
    "mlir-timing-display",
];

/// Lets a switch be spelled `--name=true` or `--name=0` too.
pub fn with_optional_value(flag: Arg) -> Arg {
    if !matches!(flag.get_action(), ArgAction::SetTrue) {
        return flag;
    }
    flag.action(ArgAction::Set)
        .value_parser(BoolishValueParser::new())
        .value_name("BOOL")
        .num_args(0..=1)
        .require_equals(true)
        .default_missing_value("true")
        .default_value("false")
        .hide_default_value(true)
        .hide_possible_values(true)
}

pub struct MlirFlags;

impl Flags for MlirFlags {
    const SWITCHES: &[&str] = &IGNORED_SWITCHES;
    const WITH_VALUES: &[&str] = &IGNORED_WITH_VALUES;
}
