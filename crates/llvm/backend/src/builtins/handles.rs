//! Images, samplers, events, queues and pipes, by the names that mangling and metadata give them.

use spiracle_grammar::Dim;
use spiracle_llvm::{GlobalData, TargetType, Type, TypeData, Types};

use super::demangle::{Parameter, Passed, demangle};

/// The names of the handles that a function takes and returns: the result's, then the parameters'.
pub(crate) fn handle_names(global: &GlobalData) -> Vec<Option<String>> {
    let mangled = demangle(&global.name);
    let mut names = if super::classify(global).is_some() { implied_by(mangled.name) } else { vec![None] };
    if super::has_result_first(global) {
        names.push(None);
    }
    names.extend(mangled.parameters.iter().map(handle_name));
    names.into_iter().map(|name| name.map(str::to_owned)).collect()
}

/// The handles of a builtin that no mangling spells: its result, and the first parameters if it has a plain name.
fn implied_by(name: &str) -> Vec<Option<&'static str>> {
    let is_pipe = name.starts_with("__") && name.contains("_pipe");
    let result = match name {
        "__translate_sampler_initializer" => Some("sampler"),
        "async_work_group_copy" | "async_work_group_strided_copy" => Some("event"),
        "create_user_event" => Some("clkevent"),
        "get_default_queue" => Some("queue"),
        "__spirv_CreatePipeFromPipeStorage_read" => Some("pipe_ro"),
        "__spirv_CreatePipeFromPipeStorage_write" => Some("pipe_wo"),
        _ => (is_pipe && name.contains("reserve")).then_some("reserveid"),
    };
    let mut names = vec![result];
    if is_pipe {
        names.push(Some(if name.contains("write") || name.ends_with("_wo") { "pipe_wo" } else { "pipe_ro" }));
        names.push((name.contains("commit") || name.ends_with("_4")).then_some("reserveid"));
    } else if name.starts_with("__enqueue_kernel") {
        names.push(Some("queue"));
    }
    names
}

/// SPIR-V's own names are mangled as pointers. For an event, that may as well be a list of them.
fn handle_name<'a>(parameter: &Parameter<'a>) -> Option<&'a str> {
    let name = parameter.name?;
    match parameter.passed {
        Passed::Value => name.strip_prefix("ocl_"),
        _ => (name.starts_with("__spirv_") && !name.ends_with("Event")).then_some(name),
    }
}

/// The type of a handle, by a name such as `sampler`, `image2d_array_ro` or `__spirv_Pipe__1`.
pub(crate) fn handle_type(types: &mut Types, name: &str) -> Option<Type> {
    let (kind, texel, integers) =
        name.strip_prefix("__spirv_").map_or_else(|| opencl_type(name), spirv_type)?;
    let target = TargetType { name: format!("spirv.{kind}").into(), types: Vec::from_iter(texel), integers };
    Some(types.intern(TypeData::Target(Box::new(target))))
}

/// The name of an `OpType` instruction without that prefix, and its operands.
type Declaration<'a> = (&'a str, Option<Type>, Vec<u32>);

fn opencl_type(name: &str) -> Option<Declaration<'static>> {
    let access =
        || ["_ro", "_wo", "_rw"].iter().position(|suffix| name.ends_with(suffix)).unwrap_or(0) as u32;
    Some(match name {
        "sampler" => ("Sampler", None, vec![]),
        "event" => ("Event", None, vec![]),
        "clkevent" | "clk_event" => ("DeviceEvent", None, vec![]),
        "queue" => ("Queue", None, vec![]),
        "reserveid" | "reserve_id" => ("ReserveId", None, vec![]),
        _ if name.starts_with("pipe_") => ("Pipe", None, vec![access()]),
        _ => {
            let dimensions =
                ["image1d", "image2d", "image3d"].iter().position(|prefix| name.starts_with(prefix))? as u32;
            let dim = if name.contains("buffer") { Dim::Buffer.0 } else { dimensions };
            let [depth, arrayed, multisampled] =
                ["depth", "array", "msaa"].map(|word| u32::from(name.contains(word)));
            ("Image", Some(Type::VOID), vec![dim, depth, arrayed, multisampled, 0, 0, access()])
        }
    })
}

/// `Image__void_1_0_0_0_0_0_2`
fn spirv_type(name: &str) -> Option<Declaration<'_>> {
    let mut words = name.split('_').filter(|word| !word.is_empty());
    let kind = words.next()?;
    let texel = match kind {
        "Image" | "SampledImage" => Some(match words.next()? {
            "void" => Type::VOID,
            "half" => Type::HALF,
            "float" => Type::FLOAT,
            "int" | "uint" => Type::I32,
            _ => return None,
        }),
        "Sampler" | "Pipe" | "PipeStorage" | "Queue" | "ReserveId" => None,
        _ => return None,
    };
    Some((kind, texel, words.map(|word| word.parse().ok()).collect::<Option<_>>()?))
}
