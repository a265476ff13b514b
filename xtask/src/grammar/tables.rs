//! Writes the tables. They hold offsets and no pointers, so the loader has nothing to relocate.

use std::collections::HashMap;
use std::fmt::{Display, Write};

use anyhow::Result;
use spiracle_grammar::hash;

use super::model::{Entry, Grammar, Operand, class_identifier};

/// Runs of items that entries refer to by offset. Equal runs are stored once.
#[derive(Default)]
struct Pool {
    items: Vec<String>,
    runs: HashMap<Vec<String>, usize>,
}

impl Pool {
    fn run(&mut self, items: impl IntoIterator<Item = String>) -> String {
        let items: Vec<_> = items.into_iter().collect();
        let length = items.len();
        let start = self.runs.entry(items).or_insert_with_key(|items| {
            self.items.extend_from_slice(items);
            self.items.len() - length
        });
        format!("Run({start}, {length})")
    }

    fn text(&mut self, text: &str) -> String {
        let ascii = text.chars().filter(|c| c.is_ascii() && !c.is_ascii_control());
        self.run(ascii.map(|c| if c == ' ' { "\\x20".to_owned() } else { c.escape_default().to_string() }))
    }
}

#[derive(Default)]
struct Pools {
    text: Pool,
    operands: Pool,
    capabilities: Pool,
    extensions: Pool,
}

impl Pools {
    fn operand(&mut self, operand: &Operand) -> String {
        let count = match operand.quantifier {
            Some('?') => "Optional",
            Some(_) => "Any",
            None => "One",
        };
        format!("operand(K::{}, {count}, {})", operand.kind, self.text.text(operand.name.trim_matches('\'')))
    }

    fn entry(&mut self, entry: &Entry) -> String {
        let operands: Vec<_> = entry.operands.iter().map(|operand| self.operand(operand)).collect();
        let has = |kind| entry.operands.iter().any(|operand| operand.kind == kind);
        let results =
            ["Nothing", "Id", "TypedId"][usize::from(has("IdResult")) + usize::from(has("IdResultType"))];
        let version = |text: &str| match text {
            "None" => "None".to_owned(),
            _ => format!("Some(Version::V{})", text.replace('.', "_")),
        };
        format!(
            "/* {} */ entry({}, {}, {}, {}, {}, [{}, {}], OpClass::{}, Yields::{results})",
            entry.name,
            entry.value,
            self.text.text(&entry.name),
            self.operands.run(operands),
            self.capabilities.run(entry.capabilities.iter().map(|name| format!("Capability::{name}"))),
            self.extensions.run(entry.extensions.iter().map(|name| format!("Extension::{name}"))),
            version(entry.version.as_deref().unwrap_or(if entry.extensions.is_empty() {
                "1.0"
            } else {
                "None"
            })),
            version(entry.last_version.as_deref().unwrap_or("None")),
            class_identifier(entry.class.as_deref().unwrap_or("@exclude")),
        )
    }
}

/// Stores `index + 1` in the first free slot from `slot` on.
fn insert(table: &mut [usize], mut slot: usize, index: usize) {
    while table[slot] != 0 {
        slot = hash::next_slot(slot);
    }
    table[slot] = index + 1;
}

pub fn write(grammar: &Grammar) -> Result<String> {
    let mut pools = Pools::default();
    let (mut entries, mut spellings, mut starts) = (Vec::new(), Vec::new(), vec![0]);
    let (mut by_value, mut by_name) = (vec![0; hash::SLOTS], vec![0; hash::SLOTS]);
    for (namespace, members) in (0..).zip(grammar.namespaces()) {
        for entry in members {
            insert(&mut by_value, hash::value_slot(namespace, entry.value), entries.len());
            for name in std::iter::once(&entry.name).chain(&entry.aliases) {
                insert(&mut by_name, hash::name_slot(namespace, name), spellings.len());
                spellings.push(format!("({}, {})", pools.text.text(name), entries.len()));
            }
            entries.push(pools.entry(entry));
        }
        starts.push(entries.len());
    }
    let mut by_opcode =
        vec![0; grammar.instructions.iter().map(|entry| entry.value as usize + 1).max().unwrap_or(0)];
    for (index, entry) in grammar.instructions.iter().enumerate() {
        by_opcode[entry.value as usize] = index + 1;
    }
    let text = &mut pools.text;
    let kinds: Vec<_> = grammar
        .kinds
        .iter()
        .map(|kind| format!("({}, Category::{})", text.text(&kind.name), kind.category))
        .collect();
    let imports: Vec<_> = grammar.sets.iter().map(|set| text.text(set.import)).collect();
    let extension_names: Vec<_> = grammar.extensions().iter().map(|name| text.text(name)).collect();
    let generators = grammar.generators.iter();
    let generators: Vec<_> = generators
        .map(|(id, vendor, tool)| format!("({id}, {}, {})", text.text(vendor), text.text(tool)))
        .collect();

    let mut out = String::new();
    table(&mut out, "ENTRIES", "Entry", &entries, 1)?;
    table(&mut out, "NAMESPACE_STARTS", "u16", &starts, 20)?;
    table(&mut out, "OPERANDS", "OperandSpec", &pools.operands.items, 2)?;
    table(&mut out, "CAPABILITIES", "Capability", &pools.capabilities.items, 3)?;
    table(&mut out, "EXTENSIONS", "Extension", &pools.extensions.items, 2)?;
    table(&mut out, "KINDS", "(Run, Category)", &kinds, 3)?;
    table(&mut out, "IMPORT_NAMES", "Run", &imports, 6)?;
    table(&mut out, "EXTENSION_NAMES", "Run", &extension_names, 6)?;
    table(&mut out, "GENERATORS", "(u16, Run, Run)", &generators, 3)?;
    table(&mut out, "SPELLINGS", "(Run, u16)", &spellings, 6)?;
    table(&mut out, "BY_OPCODE", "u16", &by_opcode, 40)?;
    table(&mut out, "BY_VALUE", "u16", &by_value, 40)?;
    table(&mut out, "BY_NAME", "u16", &by_name, 40)?;
    let lines: Vec<_> = pools.text.items.chunks(100).map(<[String]>::concat).collect();
    writeln!(out, "pub(crate) static TEXT: &str = \"\\\n{}\";", lines.join("\\\n"))?;
    Ok(out)
}

fn table(out: &mut String, name: &str, element: &str, rows: &[impl Display], per_line: usize) -> Result<()> {
    writeln!(out, "pub(crate) static {name}: [{element}; {}] = [", rows.len())?;
    for line in rows.chunks(per_line) {
        writeln!(out, "    {},", line.iter().map(ToString::to_string).collect::<Vec<_>>().join(", "))?;
    }
    Ok(writeln!(out, "];\n")?)
}
