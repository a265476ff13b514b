//! One instruction cannot list the elements of a very long array, but a struct of several shorter ones has
//! the same bytes. Each use of a variable casts its address as it needs, so only the variable changes.

use spiracle_llvm::{Constant, ConstantData, Definition, Module, TypeData};
use spiracle_support::HashMap;

/// The words of an instruction, less its opcode, its type and its result. An array that fits keeps its type,
/// which another module may import.
const LONGEST: usize = u16::MAX as usize - 3;

pub(super) fn split(module: &mut Module) {
    if module.constants.handles().all(|constant| module.constants.parts(constant).len() <= LONGEST) {
        return;
    }
    let mut known = HashMap::default();
    for global in module.globals.keys() {
        let Some(mut variable) = module.globals[global].variable() else { continue };
        let Some(initializer) = variable.initializer else { continue };
        let initializer = shortened(module, initializer, &mut known);
        variable.initializer = Some(initializer);
        variable.ty = module.constants.type_of(initializer);
        module.globals[global].definition = Definition::Variable(variable);
    }
}

/// A constant with the bytes of `constant`, and no long array at any depth.
fn shortened(module: &mut Module, constant: Constant, known: &mut HashMap<Constant, Constant>) -> Constant {
    let ConstantData::Members(members) = &module.constants[constant] else { return constant };
    if let Some(&short) = known.get(&constant) {
        return short;
    }
    let members = members.to_vec();
    let parts: Vec<Constant> = members.iter().map(|&member| shortened(module, member, known)).collect();
    let short = match module.types[module.constants.type_of(constant)] {
        TypeData::Struct(ref body) if parts != members => {
            let is_packed = body.packed;
            tuple(module, parts, is_packed)
        }
        // Its elements may no longer have one type.
        TypeData::Array { .. } if parts != members => tuple(module, parts, false),
        TypeData::Array { element, .. } if members.len() > LONGEST => {
            let array = |run: &[Constant]| {
                let ty = module.types.array(element, run.len() as u64);
                module.constants.intern(ty, ConstantData::Members(run.into()))
            };
            let runs = members.chunks(LONGEST).map(array).collect();
            tuple(module, runs, false)
        }
        _ => constant,
    };
    known.insert(constant, short);
    short
}

fn tuple(module: &mut Module, members: Vec<Constant>, is_packed: bool) -> Constant {
    let types = members.iter().map(|&member| module.constants.type_of(member)).collect();
    let ty = module.types.tuple(types, is_packed);
    module.constants.intern(ty, ConstantData::Members(members.into()))
}
