//! Pointers into the texels of an image, as HLSL's typed buffers have them.
//!
//! The texel is read into a variable, which is accessed as any other and then written back.

use spiracle_grammar::{ImageFormat, Op, StorageClass};
use spiracle_ssa::{Type, Value};

use super::layout::{Layout, Layouts};
use super::position::Position;
use super::transfer::{Cargo, Inside, Mover, Place, mark_divergent};
use crate::rewrite::Result;
use crate::term::{Term, WORD};

/// How far apart the addresses of two texels are. It has room for four lanes of any width.
pub const TEXEL_BYTES: u32 = 32;

const SAMPLED_TYPE: usize = 0;
const SAMPLED: usize = 5;
const FORMAT: usize = 6;

pub(super) struct Texel<'c> {
    /// A pointer to the image's descriptor.
    descriptor: Value,
    image: Type,
    index: Term<'c>,
    position: Position<'c>,
    is_divergent: bool,
}

/// How many lanes a store must cover to leave none as it was.
fn channels(format: ImageFormat) -> u64 {
    use ImageFormat as F;
    match format {
        F::R8 | F::R8Snorm | F::R8i | F::R8ui | F::R16 | F::R16Snorm | F::R16i | F::R16ui | F::R16f => 1,
        F::R32i | F::R32ui | F::R32f | F::R64i | F::R64ui => 1,
        F::Rg8 | F::Rg8Snorm | F::Rg8i | F::Rg8ui | F::Rg16 | F::Rg16Snorm | F::Rg16i | F::Rg16ui => 2,
        F::Rg16f | F::Rg32i | F::Rg32ui | F::Rg32f => 2,
        _ => 4,
    }
}

impl<'c> Texel<'c> {
    pub fn new(descriptor: Value, inside: &Inside<'c>) -> Self {
        let (index, position) = inside.position.divide(TEXEL_BYTES.into());
        Self { descriptor, image: inside.layout.ty, index, position, is_divergent: inside.is_divergent }
    }

    fn lane_type(&self) -> Type {
        self.index.code.borrow().globals.get(self.image).global(SAMPLED_TYPE).map_or(self.index.ty, Type)
    }

    pub fn pointer(&self) -> Value {
        let lane = self.lane_type();
        let sample = Term::scalar(self.index.code, WORD, 0);
        let builder = &mut *self.index.code.borrow_mut();
        let ty = builder.globals.pointer_type(StorageClass::Image, lane);
        builder.apply(Op::ImageTexelPointer, ty, &[self.descriptor, self.index.value, sample.value])
    }

    pub fn transfer(
        self,
        mover: &mut Mover<'_, 'c>,
        layouts: &mut Layouts,
        wanted: &Layout,
        stored: Option<Value>,
    ) -> Result<Option<Value>> {
        let code = self.index.code;
        let lane = self.lane_type();
        let (image, ty, inside) = {
            let builder = &mut *code.borrow_mut();
            let declaration = builder.globals.get(self.image);
            let read =
                if declaration.literal(SAMPLED) == Some(1u32) { Op::ImageFetch } else { Op::ImageRead };
            let channels = channels(declaration.literal(FORMAT).unwrap_or_default());
            let covers = self.position.known() == Some(0)
                && wanted.extent >= channels * layouts.of(builder.globals, lane).size;
            let ty = builder.globals.vector_type(lane, 4);
            let image = builder.apply(Op::Load, self.image, &[self.descriptor]);
            if self.is_divergent {
                mark_divergent(builder, image);
            }
            let first = match stored.is_some() && covers {
                true => builder.globals.null(ty).into(),
                false => builder.apply(read, ty, &[image, self.index.value]),
            };
            let variable = builder.variable(ty);
            builder.effect(Op::Store, &[variable.into(), first.into()]);
            let layout = layouts.of(builder.globals, ty);
            (
                image,
                ty,
                Inside {
                    path: vec![variable.into()],
                    class: StorageClass::Function,
                    layout,
                    position: self.position,
                    is_divergent: false,
                },
            )
        };
        let variable = inside.path[0];
        let loaded = mover.transfer(Place::Inside(inside), Cargo::Typed(wanted), stored)?;
        if stored.is_some() {
            let builder = &mut *code.borrow_mut();
            let texel = builder.apply(Op::Load, ty, &[variable]);
            builder.effect(Op::ImageWrite, &[image.into(), self.index.value.into(), texel.into()]);
        }
        Ok(loaded)
    }
}
