//! Writes the types and constants through which code names the grammar's entries.

use std::collections::BTreeSet;
use std::fmt::Write;

use anyhow::Result;

use super::model::{Entry, Grammar, class_identifier, identifier};

pub fn write(grammar: &Grammar) -> Result<String> {
    let mut out = String::new();
    let classes: BTreeSet<_> = grammar.instructions.iter().flat_map(|entry| entry.class.as_deref()).collect();
    closed_enum(
        &mut out,
        "OpClass",
        "The section of the specification that holds an instruction.",
        classes.into_iter().map(class_identifier),
    )?;
    closed_enum(
        &mut out,
        "OperandKind",
        "What the words of an operand mean.",
        grammar.kinds.iter().map(|kind| kind.name.clone()),
    )?;
    closed_enum(
        &mut out,
        "ExtInstSet",
        "An extended instruction set.",
        grammar.sets.iter().map(|set| set.name.to_owned()),
    )?;
    closed_enum(
        &mut out,
        "Extension",
        "An extension that the grammar knows.",
        grammar.extensions().into_iter().map(str::to_owned),
    )?;

    open_enum(&mut out, "value_enum", "Op", "Namespace::OPCODES", &grammar.instructions)?;
    for kind in grammar.kinds.iter().filter(|kind| !kind.enumerants.is_empty()) {
        let form = if kind.category == "BitEnum" { "bit_enum" } else { "value_enum" };
        open_enum(
            &mut out,
            form,
            &kind.name,
            &format!("OperandKind::{}.namespace()", kind.name),
            &kind.enumerants,
        )?;
    }
    for set in &grammar.sets {
        let namespace = format!("ExtInstSet::{}.namespace()", set.name);
        open_enum(&mut out, "value_enum", &format!("{}Op", set.name), &namespace, &set.instructions)?;
    }
    Ok(out)
}

fn closed_enum(
    out: &mut String,
    name: &str,
    doc: &str,
    variants: impl Iterator<Item = String>,
) -> Result<()> {
    writeln!(out, "closed_enum! {{ {doc:?} {name}:")?;
    for variant in variants {
        writeln!(out, "    {variant}")?;
    }
    Ok(writeln!(out, "}}\n")?)
}

fn open_enum(out: &mut String, form: &str, name: &str, namespace: &str, entries: &[Entry]) -> Result<()> {
    writeln!(out, "{form}! {{ {name} in {namespace};")?;
    for entry in entries {
        for spelling in std::iter::once(&entry.name).chain(&entry.aliases) {
            writeln!(out, "    {} = {},", identifier(name, spelling), entry.value)?;
        }
    }
    Ok(writeln!(out, "}}\n")?)
}
