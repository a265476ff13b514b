//! Declares a variable for each resource that the marks name, and deals the bindings that they leave open.

use spiracle_grammar::{Capability, Dim, Op, StorageClass};
use spiracle_ssa::{Attached, Function, Global, Globals, Inst, Instruction, Module, Operand, Type, Value};
use spiracle_support::{Diagnostic, HashMap, HashSet};

use crate::descriptors::{bound_at, has_divergent_values};
use crate::memory::constant_string;
use crate::rewrite::{Imports, Result, unsupported};
use crate::{MARKS, Mark};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Binding {
    At(u32),
    /// Resources take the free bindings of their set in this order.
    Next(u32),
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Resource {
    set: u32,
    binding: Binding,
    /// The type of a handle of it.
    ty: Type,
    /// It is an array unless this is 1. With none, the array has no bound.
    count: Option<u32>,
    name: String,
}

/// One mark.
struct Request {
    function: usize,
    inst: Inst,
    resource: Resource,
    index: Value,
}

pub(super) struct Bound {
    pub variables: Vec<Global>,
    /// For the arrays that are indexed by what is not a constant. No instruction shows the need.
    pub capabilities: Vec<Capability>,
}

pub(super) fn declare(module: &mut Module) -> Result<Bound, Diagnostic> {
    let marks = Imports::named(module, MARKS);
    let mut requests = Vec::new();
    for (number, function) in module.functions.iter().enumerate() {
        for inst in function.insts() {
            let found = read(&module.globals, function, &marks, inst)
                .map_err(|why| unsupported(&module.globals, function.get(inst).attached, why))?;
            requests.extend(found.map(|(resource, index)| Request {
                function: number,
                inst,
                resource,
                index,
            }));
        }
    }
    let bindings = deal(&requests);
    let is_divergent: Vec<bool> =
        module.functions.iter().map(|function| has_divergent_values(&module.globals, function)).collect();
    let mut variables: HashMap<Resource, Global> = HashMap::default();
    let mut bound = Bound { variables: Vec::new(), capabilities: Vec::new() };
    for Request { function, inst, resource, index } in requests {
        let globals = &mut module.globals;
        let variable = *variables.entry(resource.clone()).or_insert_with(|| {
            bound.variables.push(resource.variable(globals, bindings[&(resource.set, resource.binding)]));
            bound.variables[bound.variables.len() - 1]
        });
        if resource.count != Some(1) && matches!(index, Value::Local(_)) {
            let [dynamic, non_uniform] = resource.indexing(globals);
            for capability in [dynamic].into_iter().chain(is_divergent[function].then_some(non_uniform)) {
                if !bound.capabilities.contains(&capability) {
                    bound.capabilities.push(capability);
                }
            }
        }
        // A handle counts as a pointer to its variable, so the chain may have the handle's type.
        let operands: &[Operand] =
            if resource.count == Some(1) { &[variable.into()] } else { &[variable.into(), index.into()] };
        let op = if resource.count == Some(1) { Op::Bitcast } else { Op::AccessChain };
        let function = &mut module.functions[function];
        let attached = function.get(inst).attached.place();
        function.set(inst, Instruction { op, ty: Some(resource.ty), operands, attached });
    }
    module.declarations.extend(&bound.variables);
    Ok(bound)
}

/// The resource that an instruction asks for, with its index.
fn read(
    globals: &Globals,
    function: &Function,
    marks: &Imports,
    inst: Inst,
) -> Result<Option<(Resource, Value)>> {
    let instruction = function.get(inst);
    let (Some(mark), Some(ty)) = (Mark::of(instruction, marks), instruction.ty) else {
        return Ok(None);
    };
    let word = |at, what| {
        let bits = instruction.global(at).and_then(|constant| globals.constant_bits(constant));
        bits.map(|bits| bits as u32).ok_or_else(|| format!("the {what} of a resource must be a constant"))
    };
    let binding = match mark {
        Mark::Resource | Mark::Counter => Binding::At(word(3, "binding")?),
        Mark::ImplicitResource | Mark::ImplicitCounter => Binding::Next(word(3, "binding")?),
        _ => return Ok(None),
    };
    let set = word(2, "set")?;
    if matches!(mark, Mark::Counter | Mark::ImplicitCounter) {
        let is_resource = |&inst: &Inst| {
            matches!(Mark::of(function.get(inst), marks), Some(Mark::Resource | Mark::ImplicitResource))
        };
        let counted = instruction.operands.get(4).and_then(|it| it.as_inst()).filter(is_resource);
        let counted = counted.map(|counted| read(globals, function, marks, counted)).transpose()?.flatten();
        let (Resource { count, name, .. }, index) =
            counted.ok_or("a counter must be made from one known resource")?;
        return Ok(Some((Resource { set, binding, ty, count, name: format!("{name}.counter") }, index)));
    }
    let name =
        instruction.value(6).and_then(|name| constant_string(globals, function, name)).unwrap_or_default();
    let count = Some(word(4, "length")?).filter(|&count| count as i32 > 0);
    let index = instruction.value(5).ok_or("a resource has no index")?;
    Ok(Some((Resource { set, binding, ty, count, name: String::from_utf8_lossy(&name).into_owned() }, index)))
}

/// By set and by what was asked for, the binding.
fn deal(requests: &[Request]) -> HashMap<(u32, Binding), u32> {
    let mut asked: Vec<(u32, Binding)> =
        requests.iter().map(|it| (it.resource.set, it.resource.binding)).collect();
    asked.sort_unstable();
    asked.dedup();
    let mut taken = HashSet::default();
    let mut lowest: HashMap<u32, u32> = HashMap::default();
    let binding = |&(set, wanted): &(u32, Binding)| match wanted {
        Binding::At(binding) => {
            taken.insert((set, binding));
            binding
        }
        Binding::Next(_) => {
            let next = lowest.entry(set).or_default();
            while !taken.insert((set, *next)) {
                *next += 1;
            }
            *next
        }
    };
    asked.iter().copied().zip(asked.iter().map(binding)).collect()
}

impl Resource {
    fn variable(&self, globals: &mut Globals, binding: u32) -> Global {
        let class = globals.storage_class(self.ty).unwrap_or(StorageClass::UniformConstant);
        let one = globals.pointee(self.ty).unwrap_or(self.ty);
        let held = if self.count == Some(1) { one } else { globals.array_type(one, self.count, None) };
        let names = if self.name.is_empty() { Default::default() } else { globals.names_of(&self.name) };
        let attached = Attached { names, ..bound_at(globals, self.set, binding) };
        globals.variable(class, held, attached)
    }

    /// What it takes to choose one by an index that all invocations agree on, and by any index.
    fn indexing(&self, globals: &Globals) -> [Capability; 2] {
        use Capability as C;
        let image = globals.get(self.ty);
        let is_buffer = image.literal(1) == Some(Dim::Buffer);
        match (globals.storage_class(self.ty), image.literal(5) == Some(2u32), is_buffer) {
            (Some(StorageClass::Uniform), ..) => {
                [C::UniformBufferArrayDynamicIndexing, C::UniformBufferArrayNonUniformIndexing]
            }
            (Some(_), ..) => [C::StorageBufferArrayDynamicIndexing, C::StorageBufferArrayNonUniformIndexing],
            (None, true, true) => {
                [C::StorageTexelBufferArrayDynamicIndexing, C::StorageTexelBufferArrayNonUniformIndexing]
            }
            (None, true, false) => {
                [C::StorageImageArrayDynamicIndexing, C::StorageImageArrayNonUniformIndexing]
            }
            (None, false, true) => {
                [C::UniformTexelBufferArrayDynamicIndexing, C::UniformTexelBufferArrayNonUniformIndexing]
            }
            (None, false, false) => {
                [C::SampledImageArrayDynamicIndexing, C::SampledImageArrayNonUniformIndexing]
            }
        }
    }
}
