//! Makes pointers logical, or buffer device addresses.
//!
//! Every pointer becomes a number, so arithmetic, casts, comparisons and pointers in memory need nothing more.
//! Each access is then traced to the variables that it may reach, and to an offset in them as a sum of indices.
//! From the sum comes an access chain, and the numbers that nothing needs any more are swept away.
//!
//! | file | what it does |
//! |---|---|
//! | [`tidy`], [`copies`], [`casts`], [`pool`] | prepare a function |
//! | [`pointers`], [`offsets`] | find where each pointer may point |
//! | [`layout`], [`objects`] | choose the type of each variable |
//! | [`lower`], [`carriers`], [`constants`] | turn pointers into numbers |
//! | [`accesses`], [`transfer`], [`position`], [`bits`], [`texels`] | write the accesses |
//!
//! A function that takes or loads pointers has been inlined, so each one that is left is a closed world.

mod accesses;
mod bits;
mod carriers;
mod casts;
mod constants;
mod copies;
mod layout;
mod lower;
mod objects;
mod offsets;
mod pointers;
mod pool;
mod position;
mod texels;
mod tidy;
mod transfer;

use spiracle_grammar::{Op, StorageClass};
use spiracle_ssa::{Function, Module, Operand};
use spiracle_support::Diagnostic;

pub(crate) use carriers::is_pointer;
pub(crate) use casts::{element, pointing_to};
pub(crate) use constants::{Variables, constant_string, is_constant};
pub(crate) use copies::expand_copy;
pub use layout::ADDRESSED_AS;
pub(crate) use layout::{Layout, Layouts};
pub(crate) use objects::specialized;
pub use texels::TEXEL_BYTES;
pub(crate) use tidy::use_access_chains;

use crate::Source;

/// Numbers the module's variables, and finds those whose addresses are handed round.
pub(crate) fn survey(module: &mut Module, source: Source) -> Variables {
    let leaks = module.map_functions(|globals, function| {
        let has_data = |inst| {
            let instruction = function.get(inst);
            let is_made =
                !matches!(instruction.op, Op::Variable | Op::Bitcast) && !offsets::is_chain(instruction.op);
            is_made && instruction.ty.is_some_and(|ty| is_pointer(globals, ty))
                || matches!(instruction.op, Op::Store | Op::ConvertPtrToU)
        };
        if !function.insts().any(has_data) {
            return Vec::new();
        }
        let mut pointers = pointers::Pointers::new(globals, function);
        pool::pool_leaked(globals, function, &mut pointers);
        // Only a table outlives the kernel that names it.
        let is_table = |&global: &_| {
            is_constant(globals, global) && globals.get(global).literal(0) != Some(StorageClass::Input)
        };
        let leaked = pointers.leaked.iter().filter_map(|&object| Operand::from(object).as_global());
        leaked.filter(|global| is_table(global) && globals.get(*global).global(1).is_some()).collect()
    });
    let mut variables = Variables::of(module, source);
    for leaked in leaks.into_iter().flatten() {
        if !variables.leaked.contains(&leaked) {
            variables.leaked.push(leaked);
        }
    }
    variables
}

pub(crate) fn lower(module: &mut Module, variables: &Variables) -> Result<(), Diagnostic> {
    let job = |globals: &mut _, function: &mut Function| {
        if function.order.is_empty() { Ok(()) } else { lower::lower(globals, function, variables) }
    };
    module.map_functions(job).into_iter().collect()
}
