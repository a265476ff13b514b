//! Entry points: their sizes, arguments, inputs and outputs.

use spiracle_binary::Id;
use spiracle_grammar::{
    AccessQualifier, BuiltIn, Decoration, FunctionParameterAttribute as Attribute, Op, StorageClass,
};
use spiracle_model::{self as model, Extent};
use spiracle_support::HashMap;

use crate::report::{Access, Argument, Count, EntryPoint, StageVariable};
use crate::types::{Types, spelled};

/// `used` holds the variables of each entry point, and `recorded` the arguments of the functions that have no
/// parameters for them.
pub fn of(types: &mut Types<'_>, used: &[Vec<Id>], recorded: &HashMap<Id, Vec<Argument>>) -> Vec<EntryPoint> {
    let model = types.model;
    let describe = |((entry, used), size): ((&model::EntryPoint<'_>, &Vec<Id>), Option<[Extent; 3]>)| {
        let mut variables: Vec<Id> = entry.interface().chain(used.iter().copied()).collect();
        variables.sort_by_key(|&variable| model.def(variable).index);
        variables.dedup();
        EntryPoint {
            name: entry.name.clone(),
            stage: spelled(entry.model),
            workgroup_size: size.map(|size| size.map(|extent| count(types, extent))),
            arguments: recorded.get(&entry.function).cloned().unwrap_or_else(|| {
                model.parameters(entry.function).map(|parameter| argument(types, parameter)).collect()
            }),
            inputs: stage_variables(types, &variables, StorageClass::Input),
            outputs: stage_variables(types, &variables, StorageClass::Output),
        }
    };
    model.entry_points.iter().zip(used).zip(model.workgroup_sizes()).map(describe).collect()
}

fn count(types: &Types<'_>, extent: Extent) -> Count {
    match extent {
        Extent::Literal(value) => Count::fixed(value),
        Extent::Constant(constant) => types.count(constant),
    }
}

fn argument(types: &mut Types<'_>, parameter: Id) -> Argument {
    let model = types.model;
    let has = |attribute: Attribute| {
        let own = model.decorations.within(parameter).iter();
        own.filter(|row| row.kind == Decoration::FuncParamAttr)
            .any(|row| row.value::<Attribute>() == attribute)
    };
    let declared = model.type_of(parameter);
    let ty = if has(Attribute::ByVal) && declared.pointee().exists() { declared.pointee() } else { declared };
    let qualified = |at: usize| match ty.inputs.get(at).copied().map(AccessQualifier) {
        Some(AccessQualifier::ReadOnly) => Access::Read,
        Some(AccessQualifier::WriteOnly) => Access::Write,
        _ => Access::ReadWrite,
    };
    let access = match (ty.op, ty.storage_class()) {
        (Op::TypeImage, _) => Some(qualified(7)),
        (Op::TypePipe, _) => Some(qualified(0)),
        (_, None) => None,
        _ if has(Attribute::NoReadWrite) => Some(Access::None),
        (_, Some(class)) if class == StorageClass::UniformConstant || has(Attribute::NoWrite) => {
            Some(Access::Read)
        }
        _ => Some(Access::ReadWrite),
    };
    Argument { name: types.names.get(parameter, None), ty: types.describe(ty), access, passing: None }
}

/// Those with a location come first, in its order.
fn stage_variables(types: &mut Types<'_>, variables: &[Id], class: StorageClass) -> Vec<StageVariable> {
    let model = types.model;
    let describe = |&variable: &Id| {
        let decoration = |kind| model.decorations.value::<u32>(variable, kind);
        StageVariable {
            name: types.names.get(variable, None),
            ty: types.describe(model.data_type(variable)),
            location: decoration(Decoration::Location),
            component: decoration(Decoration::Component),
            index: decoration(Decoration::Index),
            built_in: decoration(Decoration::BuiltIn).map(|built_in| spelled(BuiltIn(built_in))),
        }
    };
    let of_class =
        variables.iter().filter(|&&variable| model.type_of(variable).storage_class() == Some(class));
    let mut described: Vec<_> = of_class.map(describe).collect();
    described.sort_by_key(|variable| (variable.location.is_none(), variable.location, variable.component));
    described
}
