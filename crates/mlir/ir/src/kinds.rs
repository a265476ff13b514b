//! The op names in use. A row is prepared the first time that its name is, so start-up builds nothing.

use cranelift_entity::entity_impl;

use crate::template::Plan;
use crate::{Dialect, Ir, Op, OpDef, Traits};

/// An op name, registered or not.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct OpKind(u32);
entity_impl!(OpKind, "kind");

pub(crate) struct KindData {
    name: Box<str>,
    pub def: Option<&'static OpDef>,
    pub plan: Plan,
}

impl PartialEq for KindData {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Ir {
    pub fn dialect(&self, name: &str) -> Option<&'static Dialect> {
        self.context.dialects.iter().copied().find(|dialect| dialect.name == name)
    }

    /// The dialect whose prefix `name` has.
    pub fn dialect_of(&self, name: &str) -> Option<&'static Dialect> {
        self.dialect(name.split_once('.')?.0)
    }

    #[inline]
    pub fn op_kind(&mut self, name: &str) -> OpKind {
        self.context
            .kinds
            .find(name, |kind| *kind.name == *name)
            .unwrap_or_else(|hash| self.register(name, hash))
    }

    #[cold]
    fn register(&mut self, name: &str, hash: u32) -> OpKind {
        let def = self.dialect_of(name).and_then(|dialect| dialect.rows().find(|def| def.name == name));
        let plan = def.map(|def| Plan::new(self, def.form)).unwrap_or_default();
        self.context.kinds.insert(hash, KindData { name: name.into(), def, plan }.into())
    }

    #[inline]
    pub fn kind_def(&self, kind: OpKind) -> Option<&'static OpDef> {
        self.context.kinds[kind].def
    }

    /// The kinds in use.
    pub fn kinds(&self) -> impl Iterator<Item = OpKind> {
        self.context.kinds.iter().map(|(kind, _)| kind)
    }

    pub fn kind_name(&self, kind: OpKind) -> &str {
        &self.context.kinds[kind].name
    }

    /// The op's row, unless it is unregistered.
    #[inline]
    pub fn def(&self, op: Op) -> Option<&'static OpDef> {
        self.kind_def(self.kind(op))
    }

    #[inline]
    pub fn op_name(&self, op: Op) -> &str {
        self.kind_name(self.kind(op))
    }

    /// Whether the op has any of `traits`.
    #[inline]
    pub fn has_trait(&self, op: Op, traits: Traits) -> bool {
        self.def(op).is_some_and(|def| def.traits.has(traits))
    }
}
