//! What the inputs say about themselves: versions, models, capabilities and extensions.

use spiracle_grammar::{AddressingModel, MemoryModel, Op};
use spiracle_ssa::{Global, Module};
use spiracle_support::{HashSet, Place};

use crate::{Error, Input};

/// An empty module whose settings suit every one of `inputs`, of which there is at least one.
pub fn merged(inputs: &[Input]) -> Result<Module, Error> {
    let first = &inputs[0];
    let mut merged = Module::new(first.module.version, first.module.addressing, first.module.memory_model);
    let mut capabilities = HashSet::default();
    let mut extensions = HashSet::default();
    for (index, Input { module, .. }) in inputs.iter().enumerate() {
        if let Some(obstacle) = obstacle(module) {
            return Err(Error::new(index, Place::Whole, format!("cannot link a module with {obstacle}")));
        }
        let addressing = wider(merged.addressing, module.addressing, ADDRESSING_MODELS);
        let Some(models) = addressing.zip(wider(merged.memory_model, module.memory_model, MEMORY_MODELS))
        else {
            let message = format!(
                "cannot link a {} {} module to {}, which is {} {}",
                module.addressing,
                module.memory_model,
                first.name,
                first.module.addressing,
                first.module.memory_model
            );
            return Err(Error::new(index, Place::Whole, message));
        };
        (merged.addressing, merged.memory_model) = models;
        merged.version = merged.version.max(module.version);
        merged.capabilities.extend(module.capabilities.iter().filter(|&&one| capabilities.insert(one)));
        merged.extensions.extend(module.extensions.iter().filter(|&one| extensions.insert(one)).cloned());
    }
    Ok(merged)
}

// A module of the first model of a pair means the same under the second.
const ADDRESSING_MODELS: [AddressingModel; 2] =
    [AddressingModel::Logical, AddressingModel::PhysicalStorageBuffer64];
const MEMORY_MODELS: [MemoryModel; 2] = [MemoryModel::Simple, MemoryModel::GLSL450];

fn wider<T: Copy + Eq>(one: T, other: T, pair: [T; 2]) -> Option<T> {
    if one == other { Some(one) } else { (pair.contains(&one) && pair.contains(&other)).then_some(pair[1]) }
}

fn obstacle(module: &Module) -> Option<&'static str> {
    let is_continuation = |&declaration: &Global| {
        matches!(
            module.globals.get(declaration).op,
            Op::TypeStructContinuedINTEL
                | Op::ConstantCompositeContinuedINTEL
                | Op::SpecConstantCompositeContinuedINTEL
        )
    };
    if module.is_opaque() {
        Some("an unknown opcode or enumerant, as the ids among its operands cannot be told from numbers")
    } else if module.declarations.iter().any(is_continuation) {
        Some("a type or constant that is continued over several instructions")
    } else {
        None
    }
}
