//! MLIR's text may leave out the `Block` decoration of a buffer's struct. Export then adds it.

use spiracle_dialect::types::{SpirvType, Struct};
use spiracle_dialect::{Code, Pseudo, Spirv};
use spiracle_grammar::{Decoration, StorageClass};
use spiracle_ir::{Ir, Op, Type};
use spiracle_support::HashSet;

/// The structs that the buffer variables of one module hold.
pub(crate) struct Buffers(HashSet<Type>);

impl Buffers {
    pub fn of(ir: &Ir, module: Op) -> Self {
        use StorageClass as Class;
        let variables = ir.children(module).filter(|&op| ir.code(op) == Code::Pseudo(Pseudo::GlobalVariable));
        let held = variables.filter_map(|op| ir.as_pointer(ir.symbol_type(op)?)).filter(|(_, storage)| {
            matches!(*storage, Class::Uniform | Class::StorageBuffer | Class::PushConstant)
        });
        let descriptors = held.map(|(pointee, _)| match ir.spirv_type(pointee) {
            Some(
                &(SpirvType::Array { element, stride: 0, .. }
                | SpirvType::RuntimeArray { element, stride: 0 }),
            ) => element,
            _ => pointee,
        });
        Self(descriptors.collect())
    }

    /// Whether the struct `ty` must be a block and does not say so. One that ends in a runtime array
    /// must, even if only a physical pointer leads to it.
    pub fn lacks_block(&self, ir: &Ir, ty: Type, body: &Struct) -> bool {
        let Some(last) = body.members.last() else { return false };
        let is_unsized =
            last.offset.is_some() && matches!(ir.spirv_type(last.ty), Some(SpirvType::RuntimeArray { .. }));
        (is_unsized || self.0.contains(&ty))
            && !body.has(Decoration::Block)
            && !body.has(Decoration::BufferBlock)
    }
}
