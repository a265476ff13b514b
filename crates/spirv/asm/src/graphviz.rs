//! Control flow as a Graphviz graph.

use std::fmt::Write;

use spiracle_binary::Module;
use spiracle_model::{Cfg, DebugNames, Model};
use spiracle_support::{Diagnostic, HashMap, Place, suggest};

use crate::Names;
use crate::blocks::{self, Edge};

/// A graph with a cluster for each function, or only for those named `wanted`. Merge edges are
/// dashed and continue edges dotted.
///
/// A function goes by its entry point's name, its `OpName` or its name in `names`.
pub fn control_flow_graph(
    module: &Module,
    names: &Names,
    wanted: Option<&str>,
) -> Result<String, Diagnostic> {
    let model = Model::new(module);
    let debug_names = DebugNames::new(&model);
    let entry_names: HashMap<_, _> =
        model.entry_points.iter().rev().map(|one| (one.function, &one.name)).collect();
    let name = |id| format!("%{}", names.get(module, id));
    let title = |id| {
        let of_entry = entry_names.get(&id).filter(|name| !name.is_empty()).map(|&name| name.clone());
        of_entry.or_else(|| debug_names.get(id, None)).unwrap_or_else(|| name(id))
    };

    let mut functions: Vec<_> =
        model.functions.iter().filter(|function| function.block_count() > 0).collect();
    if let Some(wanted) = wanted {
        let known: Vec<_> = functions.iter().map(|function| title(function.id)).collect();
        let bare = wanted.trim_start_matches('%');
        functions.retain(|function| title(function.id) == wanted || names.get(module, function.id) == bare);
        if functions.is_empty() {
            let hint = suggest::did_you_mean(wanted, known.iter().map(String::as_str));
            return Err(Diagnostic::error(
                Place::Whole,
                format!("no function with a body is named `{wanted}`{hint}"),
            ));
        }
    }

    let mut out = String::from("digraph {\n  node [shape=box];\n");
    for function in functions {
        let _ = writeln!(out, "  subgraph cluster_{} {{", module.original_id(function.id));
        let _ = writeln!(out, "    label={};", quoted(&title(function.id)));
        let cfg = Cfg::new(&model, function);
        for (number, block) in (0..).zip(&cfg.blocks) {
            let from = module.original_id(block.label);
            let _ = writeln!(out, "    {from} [label={}];", quoted(&title(block.label)));
            for (edge, target) in blocks::edges(&cfg, number) {
                let look = match edge {
                    Edge::Merge => " [style=dashed, label=merge]",
                    Edge::Continue => " [style=dotted, label=continue]",
                    Edge::Inward | Edge::Onward => "",
                };
                let _ = writeln!(out, "    {from} -> {}{look};", module.original_id(cfg.label(target)));
            }
        }
        out += "  }\n";
    }
    Ok(out + "}\n")
}

/// A label that Graphviz shows as it is. It would otherwise expand `\N` and `&amp;`.
fn quoted(text: &str) -> String {
    let escaped = text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace('\n', "\\n");
    format!("\"{}\"", escaped.replace(char::is_control, "\u{fffd}"))
}
