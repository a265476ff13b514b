//! Finds the pointers that are really images, samplers, events, queues or pipes.
//!
//! Before LLVM 17 these were pointers. Their kinds survive in the mangled names of builtins and in
//! the metadata of kernels, and spread from there through everything that moves a value.

use cranelift_entity::{EntityRef, SecondaryMap};
use spiracle_llvm::{Body, CastOp, Global, GlobalData, Local, Module, Op, Type, Value};

use crate::Program;
use crate::builtins::{self, handle_type};

pub(super) fn recover(program: &mut Program) {
    let module = &mut program.module;
    // Each function has a node for its result, then one for each local.
    let (mut first_node, mut count) = (SecondaryMap::<Global, usize>::new(), 0);
    let mut seeds = Vec::new();
    for global in module.globals.keys() {
        let Some(function) = module.globals[global].function() else { continue };
        first_node[global] = count;
        let signature = function.signature.clone();
        // A struct that is passed by value is a pointer too, and may be called `pipe_state_t`.
        let structs: Vec<bool> =
            function.parameter_attributes.iter().map(|it| it.pointee.is_some()).collect();
        let locals = function.body.as_ref().map_or(signature.parameters.len(), |body| body.locals().len());
        let types = std::iter::once(signature.result).chain(signature.parameters);
        for (at, (ty, name)) in types.zip(declared_handles(module, global)).enumerate() {
            let is_struct = at > 0 && structs[at - 1];
            if let Some(name) = name.filter(|_| module.types.is_pointer(ty) && !is_struct) {
                seeds.extend(handle_type(&mut module.types, &name).map(|handle| (count + at, handle)));
            }
        }
        count += 1 + locals;
    }
    if seeds.is_empty() {
        return;
    }
    let mut classes = Classes { parents: (0..count).collect(), handles: vec![None; count] };
    seeds.into_iter().for_each(|(node, handle)| classes.handles[node] = Some(handle));
    for (global, data) in module.globals.iter() {
        if let Some(body) = data.body() {
            classes.join_moves(module, &first_node, global, body);
        }
    }
    for (global, data) in module.globals.iter_mut() {
        classes.retype(data, first_node[global]);
    }
}

/// The OpenCL names of the handles that a function declares, for its result and then its parameters.
fn declared_handles(module: &Module, global: Global) -> Vec<Option<String>> {
    let (data, metadata) = (&module.globals[global], &module.metadata);
    let strings = |kind| {
        let list =
            metadata.attached(data.origin.attachments, kind).map_or(&[][..], |list| metadata.members(list));
        list.iter().map(|member| member.and_then(|member| metadata.string(member)).unwrap_or_default())
    };
    let kinds = strings("kernel_arg_base_type")
        .zip(strings("kernel_arg_access_qual"))
        .zip(strings("kernel_arg_type_qual"));
    let from_metadata = kinds.map(|((ty, access), qualifiers)| {
        let access = match access {
            "write_only" => "wo",
            "read_write" => "rw",
            _ => "ro",
        };
        match ty.strip_suffix("_t") {
            _ if qualifiers.contains("pipe") => Some(format!("pipe_{access}")),
            Some(image) if image.starts_with("image") => Some(format!("{image}_{access}")),
            name => name.map(str::to_owned),
        }
    });
    let listed: Vec<_> = std::iter::once(None).chain(from_metadata).collect();
    if listed.len() > 1 { listed } else { builtins::handle_names(data) }
}

/// Values that must be of one kind, as a disjoint-set forest. A variable that holds a pointer has
/// a node too, which stands for its contents.
struct Classes {
    parents: Vec<usize>,
    handles: Vec<Option<Type>>,
}

impl Classes {
    fn root(&mut self, mut node: usize) -> usize {
        while self.parents[node] != node {
            self.parents[node] = self.parents[self.parents[node]];
            node = self.parents[node];
        }
        node
    }

    /// Two different kinds stay apart, and lowering reports where they meet.
    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        if self.handles[a].is_none() || self.handles[b].is_none() || self.handles[a] == self.handles[b] {
            self.parents[a] = b;
            self.handles[b] = self.handles[b].or(self.handles[a]);
        }
    }

    fn join_moves(
        &mut self,
        module: &Module,
        first_node: &SecondaryMap<Global, usize>,
        global: Global,
        body: &Body,
    ) {
        let node = |local: Local| first_node[global] + 1 + local.index();
        let is_variable = |local: Local| matches!(body[local].op, Op::Alloca(_));
        let pointer = |value: Value| {
            value.as_local().filter(|&it| module.types.is_pointer(body[it].ty) && !is_variable(it)).map(node)
        };
        let contents = |address: Value| {
            let is_cast =
                |local: Local| matches!(body[local].op, Op::Cast(CastOp::AddrSpaceCast | CastOp::Bitcast));
            let casts = std::iter::successors(address.as_local(), |&it| {
                is_cast(it).then(|| body.operands(it)[0].as_local())?
            });
            casts
                .take(3)
                .find(|&it| matches!(body[it].op, Op::Alloca(ty) if module.types.is_pointer(ty)))
                .map(node)
        };
        for local in body.locals() {
            let (operands, result) = (body.operands(local), pointer(local.into()));
            let mut join = |a: Option<usize>, b: Option<usize>| a.zip(b).map(|(a, b)| self.join(a, b));
            match body[local].op {
                Op::Load(_) => _ = join(result, contents(operands[0])),
                Op::Store(_) => _ = join(pointer(operands[1]), contents(operands[0])),
                Op::Phi | Op::Select | Op::Freeze | Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast) => {
                    operands.iter().for_each(|&operand| _ = join(result, pointer(operand)));
                }
                Op::Return => {
                    _ = join(Some(first_node[global]), operands.first().and_then(|&it| pointer(it)))
                }
                Op::Call => {
                    let Some(callee) = module.global_at(operands[0]) else { continue };
                    let Some(function) = module.globals[callee].function() else { continue };
                    let arguments = operands[1..].iter().take(function.signature.parameters.len());
                    for (at, value) in
                        std::iter::once(result).chain(arguments.map(|&it| pointer(it))).enumerate()
                    {
                        join(value, Some(first_node[callee] + at));
                    }
                }
                _ => {}
            }
        }
    }

    fn retype(&mut self, global: &mut GlobalData, first_node: usize) {
        let Some(function) = global.function_mut() else { return };
        let mut retype = |at: usize, ty: &mut Type| {
            let root = self.root(first_node + at);
            *ty = self.handles[root].unwrap_or(*ty);
        };
        let signature = &mut function.signature;
        for (at, ty) in std::iter::once(&mut signature.result).chain(&mut signature.parameters).enumerate() {
            retype(at, ty);
        }
        let Some(body) = &mut function.body else { return };
        for local in body.locals() {
            let instruction = &mut body[local];
            retype(
                1 + local.index(),
                if let Op::Alloca(ty) = &mut instruction.op { ty } else { &mut instruction.ty },
            );
        }
    }
}
