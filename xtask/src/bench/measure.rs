//! Whole processes, run in turn.

use std::fmt;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use wait4::Wait4;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cost {
    pub time: Duration,
    /// Linux counts this process's own peak in a child's, so no input may be held in memory here.
    peak_bytes: u64,
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1} ms, {} MiB", self.time.as_secs_f64() * 1e3, self.peak_bytes.div_ceil(1 << 20))
    }
}

/// Runs a command that must succeed.
pub fn run(command: &mut Command) -> anyhow::Result<Cost> {
    let start = Instant::now();
    let mut child = command.spawn().with_context(|| format!("cannot run {:?}", command.get_program()))?;
    let done = child.wait4()?;
    ensure!(done.status.success(), "{command:?} failed with {}", done.status);
    Ok(Cost { time: start.elapsed(), peak_bytes: done.rusage.maxrss })
}

/// The median run of each command. Taking turns spreads a busy machine's noise over both.
pub fn measure(mut commands: [Command; 2], runs: u16) -> anyhow::Result<[Cost; 2]> {
    let mut costs = [Vec::new(), Vec::new()];
    for _ in 0..runs {
        for (costs, command) in costs.iter_mut().zip(&mut commands) {
            costs.push(run(command)?);
        }
    }
    Ok(costs.map(|mut costs| *costs.select_nth_unstable(usize::from(runs) / 2).1))
}
