//! The size of each entry point's workgroups, which a module can give in three ways.

use spiracle_binary::Id;
use spiracle_grammar::{BuiltIn, Decoration, ExecutionMode, Op};

use crate::{EntryPoint, Model, Stages};

/// One dimension of a workgroup.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Literal(u32),
    /// It may be a specialization constant.
    Constant(Id),
}

impl Model<'_> {
    /// For each entry point, its size if the module sets one. The built-in constant overrides the modes.
    pub fn workgroup_sizes(&self) -> impl Iterator<Item = Option<[Extent; 3]>> {
        let built_in = self.built_in_workgroup_size();
        self.entry_points.iter().map(move |entry_point| {
            let has_workgroups = Stages::of(entry_point.model).any(Stages::WORKGROUP | Stages::KERNEL);
            built_in.filter(|_| has_workgroups).or_else(|| self.local_size(entry_point))
        })
    }

    fn built_in_workgroup_size(&self) -> Option<[Extent; 3]> {
        let sizes = self
            .decorations
            .of_kind(Decoration::BuiltIn)
            .filter(|row| row.value::<BuiltIn>() == BuiltIn::WorkgroupSize);
        sizes.filter_map(|row| self.module.definition(row.target)).find_map(|size| {
            let positions = match size.op() {
                Op::ConstantComposite | Op::SpecConstantComposite => [0, 1, 2],
                Op::ConstantCompositeReplicateEXT | Op::SpecConstantCompositeReplicateEXT => [0; 3],
                _ => return None,
            };
            Some(positions.map(|at| Extent::Constant(size.input(at))))
        })
    }

    fn local_size(&self, entry_point: &EntryPoint<'_>) -> Option<[Extent; 3]> {
        let mode = |mode| self.mode(entry_point.function, mode);
        let of_ids =
            mode(ExecutionMode::LocalSizeId).map(|mode| [2, 3, 4].map(|at| Extent::Constant(mode.input(at))));
        of_ids.or_else(|| {
            mode(ExecutionMode::LocalSize).map(|mode| [2, 3, 4].map(|at| Extent::Literal(mode.input(at))))
        })
    }
}
