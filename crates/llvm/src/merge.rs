//! Moves what was added to a copy of a module's tables back into the module.

use cranelift_entity::EntityRef;

use crate::{Attachments, Body, Constant, ConstantData, Module, Op, Type, TypeData};

/// How long each table was when it was copied.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    types: usize,
    constants: usize,
    globals: usize,
    nodes: usize,
    links: usize,
}

impl Extent {
    pub fn of(module: &Module) -> Self {
        Self {
            types: module.types.handles().len(),
            constants: module.constants.handles().len(),
            globals: module.globals.len(),
            nodes: module.metadata.nodes.len(),
            links: module.metadata.links.len(),
        }
    }
}

/// For each handle of the copy, that of the original.
pub(crate) struct Renumbering {
    types: Vec<Type>,
    constants: Vec<Constant>,
    links: Vec<Attachments>,
}

impl Renumbering {
    /// Gives nothing if the copy has gained more than types, constants and attachments.
    pub fn merge(module: &mut Module, copy: &Module, shared: Extent) -> Option<Self> {
        if (copy.globals.len(), copy.metadata.nodes.len()) != (shared.globals, shared.nodes) {
            return None;
        }
        let mut this = Self {
            types: copy.types.handles().take(shared.types).collect(),
            constants: copy.constants.handles().take(shared.constants).collect(),
            links: module.metadata.merge_links(&copy.metadata, shared.links),
        };
        for ty in copy.types.handles().skip(shared.types) {
            let mut data = copy.types[ty].clone();
            let (one, many) = match &mut data {
                TypeData::Vector { element, .. } | TypeData::Array { element, .. } => (Some(element), None),
                TypeData::Struct(body) => (None, Some(&mut body.members)),
                TypeData::Function(signature) => {
                    (Some(&mut signature.result), Some(&mut signature.parameters))
                }
                TypeData::Target(target) => (None, Some(&mut target.types)),
                _ => (None, None),
            };
            one.into_iter()
                .chain(many.into_iter().flatten())
                .for_each(|part| *part = this.types[part.index()]);
            this.types.push(module.types.intern(data));
        }
        for constant in copy.constants.handles().skip(shared.constants) {
            let mut data = copy.constants[constant].clone();
            if let ConstantData::Expression(op, ..) = &mut data {
                this.op(op);
            }
            if let ConstantData::Members(parts) | ConstantData::Expression(_, _, parts) = &mut data {
                parts.iter_mut().for_each(|part| *part = this.constants[part.index()]);
            }
            this.constants
                .push(module.constants.intern(this.types[copy.constants.type_of(constant).index()], data));
        }
        Some(this)
    }

    fn op(&self, op: &mut Op) {
        if let Op::Alloca(ty) | Op::GetElementPtr(ty) = op {
            *ty = self.types[ty.index()];
        }
    }

    pub fn apply(&self, body: &mut Body) {
        for local in body.locals() {
            let instruction = &mut body[local];
            instruction.ty = self.types[instruction.ty.index()];
            self.op(&mut instruction.op);
            instruction.origin.attachments = instruction.origin.attachments.renumbered(&self.links);
        }
        for operand in body.all_operands_mut() {
            if let Some(constant) = operand.as_constant() {
                *operand = self.constants[constant.index()].into();
            }
        }
    }
}
