//! Recovers what each pointer points to, from its uses.
//!
//! This is only a preference. Lowering casts a pointer wherever a use disagrees with it, so a poor
//! guess costs a cast and never a wrong result.

use cranelift_entity::{EntityRef, SecondaryMap};
use spiracle_llvm::{Body, CastOp, Global, Local, Module, Op, Type, TypeData, Types, Value};
use spiracle_support::HashSet;

use crate::reach;

/// How many levels of pointers to pointers are told apart.
const DEPTH: usize = 3;

/// A pointer into `space`. One to bytes is the same type as one to nothing in particular.
pub(crate) fn pointer_to(types: &mut Types, space: u32, pointee: Type) -> Type {
    types.intern(TypeData::Pointer { space, pointee: (pointee != Type::I8).then_some(pointee) })
}

/// What a pointer type points to, if that is known.
pub(crate) fn pointee(types: &Types, ty: Type) -> Option<Type> {
    if let TypeData::Pointer { pointee, .. } = types[ty] { pointee } else { None }
}

/// `ty` pointing to `pointee`, if it is a pointer and there is one.
pub(crate) fn refined(types: &mut Types, ty: Type, pointee: Option<Type>) -> Type {
    match (&types[ty], pointee) {
        (&TypeData::Pointer { space, .. }, Some(pointee)) => pointer_to(types, space, pointee),
        _ => ty,
    }
}

/// Refines the pointer types in signatures, and those of instructions and variables in bodies.
///
/// Nothing depends on a function that nothing refers to, such as a kernel. Those are returned instead, for
/// the thread that lowers one to [`refine`] it.
pub(crate) fn recover(module: &mut Module, in_initializers: &[(Global, Global)]) -> HashSet<Global> {
    let is_function = |global: &Global| module.globals[*global].function().is_some();
    let references = module.map_bodies(|_, body| {
        let globals = body.all_operands().iter().filter_map(|&operand| module.global_at(operand));
        let mut functions: Vec<Global> = globals.filter(is_function).collect();
        functions.sort_unstable();
        functions.dedup();
        functions
    });
    let in_bodies = references.iter().flat_map(|(user, used)| used.iter().map(move |&used| (*user, used)));
    let edges = in_bodies.chain(in_initializers.iter().copied());
    let referenced: HashSet<Global> = edges.clone().map(|(_, used)| used).collect();
    let defined = references.iter().map(|(function, _)| *function);
    let unreferenced: HashSet<Global> = defined.filter(|function| !referenced.contains(function)).collect();
    // Callees go first, so that a pointer that is only passed on learns from them.
    for global in reach::postorder(module, edges, (0..module.globals.len()).map(Global::new)) {
        if !unreferenced.contains(&global) {
            let mut body = module.globals[global].take_body();
            refine(module, global, body.as_mut());
            if let Some(body) = body {
                module.globals[global].set_body(body);
            }
        }
    }
    unreferenced
}

/// Refines one function, whose body is out of the module.
pub(crate) fn refine(module: &mut Module, global: Global, body: Option<&mut Body>) {
    let Some(function) = module.globals[global].function() else { return };
    let mut signature = function.signature.clone();
    let declared: Vec<_> =
        function.parameter_attributes.iter().map(|attributes| attributes.pointee).collect();
    let mut wanted = SecondaryMap::new();
    if let Some(body) = body {
        wanted = refine_body(module, body);
        if module.types.is_pointer(signature.result) {
            let result = returned_pointee(module, body);
            signature.result = refined(&mut module.types, signature.result, result);
        }
    }
    for (at, (ty, declared)) in signature.parameters.iter_mut().zip(declared).enumerate() {
        *ty = refined(&mut module.types, *ty, declared.or(wanted[Local::new(at)]));
    }
    if let Some(function) = module.globals[global].function_mut() {
        function.signature = signature;
    }
}

/// Goes backward, so that each value has heard from its uses, and the first use has the last word.
fn refine_body(module: &mut Module, body: &mut Body) -> SecondaryMap<Local, Option<Type>> {
    let mut wanted = SecondaryMap::<Local, Option<Type>>::with_capacity(body.locals().len());
    for local in body.locals().rev() {
        let own = wanted[local];
        if own.is_some() && std::iter::successors(own, |&ty| pointee(&module.types, ty)).count() <= DEPTH {
            let instruction = &mut body[local];
            match &mut instruction.op {
                Op::Alloca(ty) => {
                    *ty = own.filter(|&own| holds_same_pointer(&module.types, own, *ty)).unwrap_or(*ty)
                }
                _ => instruction.ty = refined(&mut module.types, instruction.ty, own),
            }
        }
        let operands = body.operands(local);
        let content = |address: Value| pointee(&module.types, wanted[address.as_local()?]?);
        let stored_pointee = if matches!(body[local].op, Op::Store(_)) { content(operands[0]) } else { None };
        let mut want = |value: Value, ty: Option<Type>| {
            if let (Some(local), Some(ty)) = (value.as_local(), ty) {
                // Bytes and bare pointers say little, and give way to any other use.
                let is_vague =
                    ty == Type::I8 || matches!(module.types[ty], TypeData::Pointer { pointee: None, .. });
                wanted[local] = if is_vague { wanted[local].or(Some(ty)) } else { Some(ty) };
            }
        };
        match body[local].op {
            Op::Load(_) => want(operands[0], Some(body[local].ty)),
            Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg(..) => {
                want(operands[0], Some(body.type_of(&module.constants, operands[1])));
                want(operands[1], stored_pointee);
            }
            Op::GetElementPtr(source) => want(operands[0], Some(source)),
            Op::Phi | Op::Select | Op::Freeze | Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast) => {
                operands.iter().for_each(|&operand| want(operand, own));
            }
            Op::Call => {
                let callee =
                    module.global_at(operands[0]).and_then(|callee| module.globals[callee].function());
                let parameters = callee.map_or(&[][..], |callee| &callee.signature.parameters);
                operands[1..]
                    .iter()
                    .zip(parameters)
                    .for_each(|(&argument, &ty)| want(argument, pointee(&module.types, ty)));
            }
            _ => {}
        }
    }
    wanted
}

/// Whether both are pointers into one address space.
pub(crate) fn holds_same_pointer(types: &Types, a: Type, b: Type) -> bool {
    types.is_pointer(a) && types.is_pointer(b) && types.space(a) == types.space(b)
}

fn returned_pointee(module: &Module, body: &Body) -> Option<Type> {
    let mut returns = body.locals().filter(|&local| body[local].op == Op::Return);
    returns.find_map(|exit| {
        let returned = body.operands(exit).first()?.as_local()?;
        match body[returned].op {
            Op::GetElementPtr(source) => module.indexed_type(source, body.operands(returned).get(2..)?),
            _ => pointee(&module.types, body[returned].ty),
        }
    })
}
