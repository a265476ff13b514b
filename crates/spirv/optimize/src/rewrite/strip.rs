//! Removes what a driver does not need.

use spiracle_grammar::{Decoration, Extension, Op, is_non_semantic_import};
use spiracle_ssa::{Attached, Global, Globals, Module, Note, Notes};

use super::edit_attached;

/// Names, lines, source text and debug information. A string that something else uses stays.
pub(super) fn strip_debug(module: &mut Module) {
    let globals = &module.globals;
    module.declarations.retain(|&global| {
        let op = globals.get(global).op;
        !matches!(
            op,
            Op::String | Op::Source | Op::SourceContinued | Op::SourceExtension | Op::ModuleProcessed
        )
    });
    remove_sets(module, Globals::is_debug_import);
    edit_attached(module, |_, attached| Attached {
        names: Notes::default(),
        source: Notes::default(),
        ..attached
    });
}

/// The non-semantic instructions, and the decorations that are only for reflection.
pub(super) fn strip_non_semantic(module: &mut Module) {
    let sets = remove_sets(module, is_non_semantic);
    edit_attached(module, |globals, attached| {
        let is_for_reflection = |kind| {
            matches!(kind, Decoration::UserSemantic | Decoration::UserTypeGOOGLE | Decoration::CounterBuffer)
        };
        let is_of_set = |note: Note<'_>| {
            note.op == Op::ExtInst && sets.iter().any(|&set| note.operands.contains(&set.into()))
        };
        let decorations = globals.filter_decorations(attached.decorations, |kind| !is_for_reflection(kind));
        Attached {
            decorations,
            source: globals.filter_notes(attached.source, |note| !is_of_set(note)),
            ..attached
        }
    });
    let globals = &module.globals;
    let mut notes = module
        .declarations
        .iter()
        .flat_map(|&global| globals.notes(globals.get(global).attached.decorations));
    let has_strings = notes.any(|note| matches!(note.op, Op::DecorateString | Op::MemberDecorateString));
    drop(notes);
    remove_extension(module, Extension::SPV_GOOGLE_hlsl_functionality1);
    remove_extension(module, Extension::SPV_GOOGLE_user_type);
    if !has_strings {
        remove_extension(module, Extension::SPV_GOOGLE_decorate_string);
    }
}

fn is_non_semantic(globals: &Globals, import: Global) -> bool {
    is_non_semantic_import(&globals.import_name(import))
}

fn remove_extension(module: &mut Module, extension: Extension) {
    module.extensions.retain(|name| name != extension.name());
}

/// [`Module::remove_sets`], and their extension goes with the last non-semantic one.
fn remove_sets(module: &mut Module, is_unwanted: fn(&Globals, Global) -> bool) -> Vec<Global> {
    let sets = module.remove_sets(is_unwanted);
    let globals = &module.globals;
    let needs_extension =
        |&global: &Global| globals.get(global).op == Op::ExtInstImport && is_non_semantic(globals, global);
    if !module.declarations.iter().any(needs_extension) {
        remove_extension(module, Extension::SPV_KHR_non_semantic_info);
    }
    sets
}
