//! The rules that relate distant parts of a module to each other.

mod block_layout;
mod built_in_table;
mod built_ins;
mod declarations;
mod decorations;
mod entry_points;
mod graphs;
mod interfaces;
mod locations;
mod resources;
mod source_lines;
mod variable_pointers;

use spiracle_binary::Id;

use crate::Context;
use crate::fault::Faults;

/// The rules that can run while the functions are being checked.
pub fn check_declarations(cx: &Context<'_>, faults: &mut Faults) {
    declarations::check(cx, faults);
    entry_points::check(cx, faults);
    decorations::check(cx, faults);
    resources::check(cx, faults);
    block_layout::check(cx, faults);
}

/// `uses` holds, for each function, the globals that it uses.
pub fn check_uses(cx: &Context<'_>, uses: &[Vec<Id>], faults: &mut Faults) {
    interfaces::check(cx, uses, faults);
    locations::check(cx, faults);
    built_ins::check(cx, uses, faults);
    variable_pointers::check(cx, faults);
    source_lines::check(cx, faults);
    graphs::check(cx, faults);
}
