//! The variables outside functions that no client sees: those of one invocation, and those of a work-group.
//!
//! One that is never read loses its stores. A private one that only an entry point uses becomes that function's.

use cranelift_entity::SecondaryMap;
use spiracle_grammar::{Op, ShaderDebugOp, StorageClass};
use spiracle_ssa::{Global, Inst, Instruction, Module, Value};
use spiracle_support::{HashMap, HashSet};

use super::Access;
use crate::body::{DESCRIBED, can_be_declared, table};
use crate::dead::forget_in_debug_info;
use crate::memory::is_chain;
use crate::types::points_to_block;
use crate::{Body, Target, for_each_body};

/// What a function does with a variable, from the least to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Usage {
    Writes,
    Reads,
    /// It needs the pointer, with its type.
    Escapes,
}

#[derive(Clone, Copy)]
struct Users {
    usage: Usage,
    /// The head of the first, and whether there are others.
    first: Global,
    is_shared: bool,
}

/// The function must be an entry point, which nothing may call, since the variable must last the invocation.
pub fn localize_privates(module: &mut Module, target: &Target) -> bool {
    simplify_variables(module, target, &[StorageClass::Private])
}

/// [`localize_privates`], which also looks for work-group memory that nothing reads.
pub(crate) fn simplify_hidden_variables(module: &mut Module, target: &Target) -> bool {
    simplify_variables(module, target, &[StorageClass::Private, StorageClass::Workgroup])
}

fn simplify_variables(module: &mut Module, target: &Target, classes: &[StorageClass]) -> bool {
    let users = find_users(module, target, classes);
    let entry_points: HashSet<Global> = module.entry_points.iter().map(|entry| entry.function).collect();
    let mut moved: HashMap<Global, Vec<Global>> = HashMap::default();
    let (mut gone, mut unread) = (HashSet::default(), HashSet::default());
    for &variable in &module.declarations {
        let is_private = || module.globals.get(variable).literal(0) == Some(StorageClass::Private);
        match users.get(&variable) {
            Some(Users { usage: Usage::Writes, .. }) => _ = unread.insert(variable),
            Some(&Users { usage: Usage::Reads, first, is_shared: false })
                if is_private() && entry_points.contains(&first) =>
            {
                moved.entry(first).or_default().push(variable);
                gone.insert(variable);
            }
            _ => {}
        }
    }
    if gone.is_empty() && unread.is_empty() {
        return false;
    }
    let dropped = for_each_body(module, target, |body| {
        if let Some(privates) = moved.get(&body.function.head) {
            body.adopt(privates);
        }
        !unread.is_empty() && body.drop_stores(&unread)
    });
    module.declarations.retain(|global| !gone.contains(global));
    module.entry_points.iter_mut().for_each(|entry| entry.interface.retain(|global| !gone.contains(global)));
    forget_in_debug_info(module, target, |_, global| gone.contains(&global));
    !gone.is_empty() || dropped.contains(&true)
}

fn find_users(module: &mut Module, target: &Target, classes: &[StorageClass]) -> HashMap<Global, Users> {
    let globals = &module.globals;
    let is_hidden = |&global: &Global| {
        let variable = globals.get(global);
        variable.op == Op::Variable
            && variable.literal(0).is_some_and(|class| classes.contains(&class))
            // The blocks of a work-group all lie in the same memory.
            && !variable.ty.is_some_and(|ty| points_to_block(globals, ty))
            && globals.linkage(variable).is_none()
            && !target.is_guarded(global)
    };
    let hidden: Vec<Global> = module.declarations.iter().copied().filter(is_hidden).collect();
    let mut users: HashMap<Global, Users> = HashMap::default();
    if hidden.is_empty() {
        return users;
    }
    let mut is_watched: SecondaryMap<Global, bool> = table(globals.count());
    hidden.into_iter().for_each(|variable| is_watched[variable] = true);
    for declaration in module.declarations.iter().chain(&module.epilogue).map(|&global| globals.get(global)) {
        if target.debug_set(declaration).is_none() {
            declaration.globals().for_each(|named| is_watched[named] = false);
        }
    }
    let uses = module
        .map_functions(|globals, function| Some(Body::new(target, globals, function)?.uses_of(&is_watched)));
    for (function, uses) in module.functions.iter().zip(uses) {
        for (variable, usage) in uses.into_iter().flatten() {
            let known =
                users.entry(variable).or_insert(Users { usage, first: function.head, is_shared: false });
            known.usage = known.usage.max(usage);
            known.is_shared |= known.first != function.head;
        }
    }
    users
}

impl Body<'_> {
    /// Blocks must come after those that dominate them, as in a valid module.
    fn uses_of(&self, is_watched: &SecondaryMap<Global, bool>) -> Vec<(Global, Usage)> {
        let mut owners: SecondaryMap<Inst, Option<Global>> = self.table_of_insts();
        let mut uses = Vec::new();
        let phis = self.function.order.iter().flat_map(|&block| self.phis(block));
        for user in self.function.insts().chain(phis) {
            for (at, operand) in self.get(user).operands.iter().enumerate() {
                let variable = match operand.as_value() {
                    Some(Value::Global(global)) => is_watched[global].then_some(global),
                    Some(Value::Local(pointer)) => owners[pointer],
                    None => None,
                };
                let Some(variable) = variable.filter(|_| !self.is_debug(user)) else { continue };
                let usage = match self.access(user, at) {
                    Access::Chain => {
                        owners[user] = Some(variable);
                        continue;
                    }
                    Access::Store => Usage::Writes,
                    Access::Load => Usage::Reads,
                    Access::Remark | Access::Escape => Usage::Escapes,
                };
                if uses.last() != Some(&(variable, usage)) {
                    uses.push((variable, usage));
                }
            }
        }
        uses
    }

    fn drop_stores(&mut self, unread: &HashSet<Global>) -> bool {
        let is_dead = |&inst: &Inst| {
            let root = (self.get(inst).op == Op::Store).then(|| self.free_root(inst)).flatten();
            matches!(root, Some(Value::Global(variable)) if unread.contains(&variable))
        };
        let stores: Vec<Inst> = self.function.insts().filter(is_dead).collect();
        stores.iter().for_each(|&store| self.respell(store, Op::Nop, &[]));
        !stores.is_empty() && self.remove_dead_code()
    }

    fn adopt(&mut self, privates: &[Global]) {
        self.layout();
        let mut locals = HashMap::default();
        for &private in privates {
            let variable @ Instruction { ty, mut attached, .. } = self.globals.get(private);
            let Some(pointee) = ty.and_then(|ty| self.globals.pointee(ty)) else { continue };
            let local = self.make_variable(pointee, variable.global(1));
            attached.source = Default::default();
            *self.function.attached_mut(local) = attached;
            locals.insert(private, local);
        }
        for inst in self.function.insts().collect::<Vec<_>>() {
            for operand in self.function.operands_mut(inst) {
                if let Some(&local) = operand.as_global().and_then(|global| locals.get(&global)) {
                    *operand = local.into();
                }
            }
        }
        self.declare(privates.iter().filter_map(|private| locals.get(private).copied()));
        self.follow_storage_classes();
    }

    /// Mends what depended on the storage class of a pointer that was replaced.
    pub(super) fn follow_storage_classes(&mut self) {
        for inst in self.function.insts().collect::<Vec<_>>() {
            if is_chain(self.get(inst).op) {
                self.follow_storage_class(inst);
            }
        }
        let target = self.target;
        self.function.retain(|function, inst| {
            let remark = function.get(inst);
            target.debug_op(remark) != Some(ShaderDebugOp::DebugDeclare)
                || remark.value(DESCRIBED).is_none_or(|declared| can_be_declared(function, declared))
        });
    }

    /// Gives a pointer that is made from another the storage class of that one. Says whether it had another.
    pub(crate) fn follow_storage_class(&mut self, inst: Inst) -> bool {
        let instruction = self.get(inst);
        let class = instruction.value(0).and_then(|base| self.storage_class(base));
        let (Some(class), Some(pointee)) = (class, instruction.ty.and_then(|ty| self.globals.pointee(ty)))
        else {
            return false;
        };
        let differs = self.storage_class(inst.into()) != Some(class);
        if differs {
            let ty = self.globals.pointer_type(class, pointee);
            self.function.set_type(inst, ty);
        }
        differs
    }
}
