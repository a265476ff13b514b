//! Images and samplers.

use spiracle_grammar::{Dim, ImageOperands, Op, Version};
use spiracle_llvm::{Type, TypeData};

use super::demangle::Kind;
use super::instruction::Arguments;
use super::{Argument, Call};
use crate::lower::{Lowerer, Typed};

/// What the type of an image says of its shape.
struct Shape {
    dimensions: u32,
    is_arrayed: bool,
    /// Buffers and multisampled images have no levels of detail.
    has_levels: bool,
    is_multisampled: bool,
}

impl Lowerer {
    /// The first argument, which must be an image.
    fn image(&mut self, call: &Call) -> Option<(Argument, Shape)> {
        let image = self.value(call.arguments[0]);
        let TypeData::Target(target) = &self.program.module.types[image.ty] else { return None };
        let &[dim, _, arrayed, multisampled, ..] = &target.integers[..] else { return None };
        let dimensions = match Dim(dim) {
            Dim::Dim1D | Dim::Buffer => 1,
            Dim::Dim3D => 3,
            _ => 2,
        };
        let (is_arrayed, is_multisampled) = (arrayed == 1, multisampled == 1);
        let has_levels = Dim(dim) != Dim::Buffer && !is_multisampled;
        Some((Argument::Computed(image), Shape { dimensions, is_arrayed, has_levels, is_multisampled }))
    }

    /// The sampler at `at`, which may be given by its `CLK_*` flags.
    pub(super) fn sampler(&mut self, call: &Call, at: usize) -> Typed {
        let ty = self.handle("sampler");
        if self.program.module.types.int_bits(self.declared_type(call.arguments[at])).is_none() {
            return Typed { id: self.value_as(call.arguments[at], ty), ty };
        }
        let Some(flags) = self.known(Argument::Source(call.arguments[at])) else {
            return self.refuse_call(call, "needs the flags of its sampler to be a constant");
        };
        let is_normalized = flags & 1;
        let addressing = flags >> 1 & 7;
        let is_linear = flags >> 5 & 1;
        let type_id = Some(self.type_id(ty));
        let id = self.builder.declare(Op::ConstantSampler, type_id, &[addressing, is_normalized, is_linear]);
        Typed { id, ty }
    }

    /// The image operand that gives the signedness of integer texels, where SPIR-V can say it.
    fn extension(&self, texel: Option<Kind>) -> ImageOperands {
        match texel.filter(|_| self.program.target.max_version >= Version::V1_4) {
            Some(Kind::Unsigned) => ImageOperands::ZeroExtend,
            Some(Kind::Signed) => ImageOperands::SignExtend,
            _ => ImageOperands(0),
        }
    }

    /// The mask of image operands for a function whose name ends in the kind of its texels.
    fn image_operands(&self, mask: ImageOperands, call: &Call) -> Option<Argument> {
        let name = self.callee_name(call);
        let kinds = [("ui", Kind::Unsigned), ("i", Kind::Signed)];
        let mask =
            mask | self.extension(kinds.into_iter().find(|row| name.ends_with(row.0)).map(|row| row.1));
        (mask.0 != 0).then_some(Argument::Number(mask.0))
    }

    /// A `__spirv_` function that reads texels of the kind `result`, or writes its third argument.
    pub(super) fn texel_instruction(
        &mut self,
        op: Op,
        result: Option<Kind>,
        mut arguments: Arguments,
        call: &Call,
    ) -> Typed {
        let (texel, mask_at) = match op {
            Op::ImageWrite => (call.numbers[2].map(|number| number.kind), 3),
            _ => (result, 2),
        };
        let extension = self.extension(texel).0;
        let either = ImageOperands::ZeroExtend.0 | ImageOperands::SignExtend.0;
        match arguments.get(mask_at).map(|&mask| self.known(mask)) {
            Some(Some(mask)) if mask & either == 0 => arguments[mask_at] = Argument::Number(mask | extension),
            None if extension != 0 && arguments.len() == mask_at => {
                arguments.push(Argument::Number(extension))
            }
            _ => {}
        }
        if op == Op::ImageSampleExplicitLod {
            self.sample(call.result, arguments)
        } else {
            self.write(op, call.result, arguments)
        }
    }

    /// A depth is sampled as the first of four components.
    fn sample(&mut self, result: Type, arguments: Arguments) -> Typed {
        let lane = self.types().scalar(result);
        let ty = self.types().vector(lane, 4);
        let texel = self.write(Op::ImageSampleExplicitLod, ty, arguments);
        if lane == result { self.extract(texel, 0) } else { texel }
    }

    /// `(image, coordinate)`, `(image, coordinate, sample)`, or `(image, sampler, coordinate)` and then
    /// a level of detail or two gradients.
    pub(super) fn read_image(&mut self, call: &Call) -> Typed {
        let Some((image, shape)) = self.image(call) else { return self.refuse_call(call, "needs an image") };
        let mut arguments: Arguments = call.sources().collect();
        if arguments.len() == 2 || shape.is_multisampled {
            let mask = if arguments.len() > 2 { ImageOperands::Sample } else { ImageOperands(0) };
            arguments.insert_many(2, self.image_operands(mask, call));
            return self.write(Op::ImageRead, call.result, arguments);
        }
        let sampler = Argument::Computed(self.sampler(call, 1));
        arguments.remove(0);
        arguments[0] = Argument::Computed(self.write(Op::SampledImage, Type::VOID, [image, sampler]));
        if arguments.len() == 2 {
            arguments.push(Argument::Computed(Typed { id: self.number(Type::FLOAT, 0), ty: Type::FLOAT }));
        }
        // OpenCL pads the gradients of three dimensions to four.
        for gradient in
            arguments[2..].iter_mut().filter(|_| call.arguments.len() == 5 && shape.dimensions == 3)
        {
            let (padded, ty) = (self.evaluate(*gradient).id.0, self.types().vector(Type::FLOAT, 3));
            *gradient = Argument::Computed(self.op(Op::VectorShuffle, ty, &[padded, padded, 0, 1, 2]));
        }
        let mask = if arguments.len() == 3 { ImageOperands::Lod } else { ImageOperands::Grad };
        arguments.insert_many(2, self.image_operands(mask, call));
        self.sample(call.result, arguments)
    }

    /// `(image, coordinate, texel)` or `(image, coordinate, level, texel)`.
    pub(super) fn write_image(&mut self, call: &Call) -> Typed {
        let mut arguments: Arguments = call.sources().collect();
        let level =
            (arguments.len() == 4).then(|| arguments.remove(2)).filter(|&level| self.known(level) != Some(0));
        arguments.extend(
            self.image_operands(if level.is_some() { ImageOperands::Lod } else { ImageOperands(0) }, call),
        );
        self.write(Op::ImageWrite, Type::VOID, arguments.into_iter().chain(level))
    }

    /// One component of the size, where any past the end means the number of layers; or all dimensions.
    pub(super) fn image_size(&mut self, component: Option<u32>, call: &Call) -> Typed {
        let Some((image, shape)) = self.image(call) else { return self.refuse_call(call, "needs an image") };
        let count = shape.dimensions + u32::from(shape.is_arrayed);
        let ty = if count == 1 { Type::I32 } else { self.types().vector(Type::I32, count) };
        let size = match shape.has_levels {
            true => self.write(Op::ImageQuerySizeLod, ty, [image, Argument::Number(0)]),
            false => self.write(Op::ImageQuerySize, ty, [image]),
        };
        let Some(component) = component else {
            let lanes = (0..self.types().lanes(call.result).unwrap_or(0)).map(|lane| lane.min(count));
            let inputs: Vec<u32> = [size.id.0, self.null(ty).0].into_iter().chain(lanes).collect();
            return self.op(Op::VectorShuffle, call.result, &inputs);
        };
        let length = self.extract(size, component.min(count - 1));
        self.resize(length, call.result, false)
    }

    /// OpenCL's constants for a format or an order are SPIR-V's, from `first` on.
    pub(super) fn image_property(&mut self, op: Op, first: u32, call: &Call) -> Typed {
        let property = self.write(op, call.result, call.sources());
        self.write(Op::IAdd, call.result, [Argument::Computed(property), Argument::Number(first)])
    }
}
