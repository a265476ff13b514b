//! `--test-spirv-op-availability`: lists what each op of a `func.func` or a graph requires, in MLIR's format.

use std::fmt::Write;

use spiracle_dialect::{SPIRV, enums};
use spiracle_grammar::Version;
use spiracle_rules::Requirement;

use crate::availability::{choices, instruction_entry, of_op, to_declare};
use crate::prelude::*;

pub fn run(ir: &mut Ir, root: Op, report: &mut String) -> Outcome {
    scope::walk_inside_out(ir, root, &mut |function| {
        if ir.has_trait(function, Traits::FUNCTION) && ir.code(function) != Opcode::Function.into() {
            report.extend([ir.symbol_name(function).map_or("", |name| ir.text(name)), "\n"]);
            scope::walk_inside_out(ir, function, &mut |op| describe(ir, op, report));
        }
    });
    Ok(())
}

fn describe(ir: &Ir, op: Op, report: &mut String) {
    let name = ir.op_name(op);
    if ir.dialect_of(name).is_none_or(|dialect| dialect.name != SPIRV.name) {
        return;
    }
    let mut first = Version::V1_0;
    let mut last = Version::LATEST;
    let mut extensions = Vec::new();
    let mut capabilities = Vec::new();
    for (index, requirement) in of_op(ir, op).iter().enumerate() {
        let any_of = choices(requirement);
        // A capability that has no alternative brings its own needs along.
        let needed = match any_of[..] {
            [only] if requirement.extensions.is_empty() && !to_declare(only).extensions.is_empty() => {
                to_declare(only)
            }
            _ => *requirement,
        };
        let is_instruction = index == 0 && instruction_entry(ir, op).is_some();
        let since = match *needed.extensions {
            [] => needed.version,
            [extension, ..] => Requirement::to_enable(extension).version.filter(|_| is_instruction),
        };
        first = first.max(since.unwrap_or(first));
        last = last.min(requirement.last_version.unwrap_or(last));
        extensions.push(needed.extensions.iter().map(|one| one.name().to_owned()).collect());
        capabilities.push(any_of.iter().map(|&one| enums::spell(enums::CAPABILITY, one)).collect());
    }
    let _ = writeln!(report, "{name} min version: v{first}\n{name} max version: v{last}");
    let _ = writeln!(report, "{name} extensions: [ {}]", listed(&extensions));
    let _ = writeln!(report, "{name} capabilities: [ {}]", listed(&capabilities));
}

/// Each distinct clause in brackets. Any one name of a clause meets it.
fn listed(clauses: &[Vec<String>]) -> String {
    let mut text = String::new();
    for (at, clause) in clauses.iter().enumerate() {
        if !clause.is_empty() && !clauses[..at].contains(clause) {
            let _ = write!(text, "[{}] ", clause.join(", "));
        }
    }
    text
}
