//! The parts of an op, looked up once. The loops that visit every op use this.

use crate::operations::OpData;
use crate::{Attr, Block, Ir, Location, Op, OpDef, OpKind, Region, Successor, Traits, Value};

#[derive(Clone, Copy)]
pub struct View<'a> {
    pub op: Op,
    /// Its row, unless it is unregistered.
    pub def: Option<&'static OpDef>,
    /// All operands, those passed to successors included.
    pub operands: &'a [Value],
    ir: &'a Ir,
    data: &'a OpData,
}

impl Ir {
    #[inline(always)]
    pub fn view(&self, op: Op) -> View<'_> {
        let data = &self.ops[op];
        let operands = self.operand_pool.run(data.first_operand, data.operand_count as usize);
        View { op, def: self.kind_def(data.kind), operands, ir: self, data }
    }

    #[inline]
    pub fn views(&self, block: Block) -> Views<'_> {
        Views { ir: self, next: self.first_op(block) }
    }
}

/// The ops of a block.
pub struct Views<'a> {
    ir: &'a Ir,
    next: Option<Op>,
}

impl<'a> Iterator for Views<'a> {
    type Item = View<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<View<'a>> {
        let view = self.ir.view(self.next?);
        self.next = view.data.links.next.expand();
        Some(view)
    }
}

impl<'a> View<'a> {
    #[inline]
    pub fn kind(&self) -> OpKind {
        self.data.kind
    }

    #[inline]
    pub fn dictionary(&self) -> Attr {
        self.data.attributes
    }

    /// Whether the op has any of `traits`.
    #[inline]
    pub fn has_trait(&self, traits: Traits) -> bool {
        self.def.is_some_and(|def| def.traits.has(traits))
    }

    #[inline]
    pub fn results(&self) -> impl ExactSizeIterator<Item = Value> + Clone + use<> {
        self.data.results()
    }

    #[inline]
    pub fn location(&self) -> Location {
        self.ir.location_of(self.data)
    }

    #[inline]
    pub fn regions(&self) -> &'a [Region] {
        self.ir.extra_of(self.data).map_or(&[], |extra| &extra.regions)
    }

    #[inline]
    pub fn successors(&self) -> &'a [Successor] {
        self.ir.extra_of(self.data).map_or(&[], |extra| &extra.successors)
    }

    /// Whether it has neither regions nor successors.
    #[inline]
    pub fn is_plain(&self) -> bool {
        self.ir
            .extra_of(self.data)
            .is_none_or(|extra| extra.regions.is_empty() && extra.successors.is_empty())
    }
}
