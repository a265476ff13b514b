//! Variables that outlive a launch. Each is a buffer of words that the host fills once.

use std::fmt::Write;

use spiracle_grammar::{ClspvReflectionOp as Clspv, Decoration, Op, StorageClass};
use spiracle_ssa::{Attached, Global, Module};
use spiracle_support::{Diagnostic, HashMap};

use super::PROGRAM_SCOPE;
use super::record::Record;
use crate::descriptors::{bound_at, constant_cast};
use crate::memory::{Layouts, Variables, is_constant};
use crate::rewrite::unsupported;

/// The digits of this many bytes fill one `OpString`.
const MOST_RECORDED_BYTES: usize = 131_000;

pub(super) fn declare(
    module: &mut Module,
    variables: &mut Variables,
    record: &mut Record,
    first_binding: u32,
) -> Result<(), Diagnostic> {
    let globals = &module.globals;
    let is_written = |&global: &Global| {
        let definition = globals.get(global);
        definition.op == Op::Variable
            && definition.literal(0) == Some(StorageClass::CrossWorkgroup)
            && !(is_constant(globals, global) && definition.global(1).is_some())
    };
    let written: Vec<Global> = module.declarations.iter().copied().filter(is_written).collect();
    let mut layouts = Layouts::default();
    let mut casts = HashMap::default();
    for (old, binding) in written.into_iter().zip(first_binding..) {
        let globals = &mut module.globals;
        let definition = globals.get(old);
        let (Some(ty), initializer, place) = (definition.ty, definition.global(1), definition.attached)
        else {
            continue;
        };
        let size = globals.pointee(ty).map_or(0, |pointee| layouts.of(globals, pointee).size);
        let words = u32::try_from(size.div_ceil(4).max(1)).ok().filter(|&words| words < 1 << 28);
        let words = words.ok_or_else(|| unsupported(globals, place, "a variable has 1 GiB or more"))?;
        let mut bytes = Vec::new();
        if let Some(initializer) =
            initializer.filter(|&it| !matches!(globals.get(it).op, Op::ConstantNull | Op::Undef))
        {
            bytes.resize(size as usize, 0);
            variables
                .write(globals, &mut layouts, initializer, &mut bytes)
                .map_err(|why| unsupported(globals, place, why))?;
        }
        // The host fills the rest with zeros.
        let recorded = bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
        if recorded > MOST_RECORDED_BYTES {
            return Err(unsupported(
                globals,
                place,
                format!(
                    "on Vulkan, a variable that is written can start with at most {MOST_RECORDED_BYTES} bytes of data"
                ),
            ));
        }
        let digits = bytes[..recorded].iter().fold(String::new(), |mut digits, byte| {
            _ = write!(digits, "{byte:02x}");
            digits
        });
        let data = globals.string(digits.as_bytes());
        record.add(
            globals,
            Clspv::ProgramScopeVariablesStorageBuffer,
            &[],
            &[PROGRAM_SCOPE, binding],
            Some(data),
        );

        let word = globals.int_type(32);
        let array = globals.array_type(word, Some(words), Some(4));
        let block = globals.laid_out_struct_type(&[(array, 0)], true);
        let attached = Attached { names: place.names, ..bound_at(globals, PROGRAM_SCOPE, binding) };
        // An atomic of another type goes through another variable at this binding.
        let decorations = [Decoration::Coherent, Decoration::Aliased]
            .into_iter()
            .fold(attached.decorations, |list, kind| globals.with_decoration(list, kind, &[]));
        let new = globals.variable(StorageClass::StorageBuffer, block, Attached { decorations, ..attached });
        variables.rename(old, new);
        casts.insert(old, constant_cast(globals, ty, new));
        module.declarations.push(new);
    }
    if !casts.is_empty() {
        module.replace_globals(|global| casts.get(&global).copied().unwrap_or(global));
    }
    Ok(())
}
