//! What an operation needs because of its operands' types and values, which the grammar cannot state.

use spiracle_binary::{Instruction, operands};
use spiracle_grammar::{
    AccessQualifier, Capability as C, CooperativeMatrixLayout, Decoration, Dim, ExtInstSet, Extension,
    GlslOp, ImageFormat, ImageOperands, MemoryModel, Op, OpClass, OpenClOp, OperandKind as Kind,
    StorageClass, Version, is_non_semantic_import,
};
use spiracle_rules::types::Shape;
use spiracle_rules::{Requirement, instructions};

use super::needs::Scan;
use crate::Stages;
use crate::want::FLOATS;

const AMD_HALF_FLOAT: Requirement = Requirement::extension(&[Extension::SPV_AMD_gpu_shader_half_float]);

impl<'m> Scan<'m> {
    pub(super) fn by_operand_types(
        &self,
        instruction: Instruction<'m>,
        class: OpClass,
    ) -> Option<Requirement> {
        let model = self.model;
        let op = instruction.op();
        let input_type = |at| model.type_of(instruction.input(at));
        let result_type = || model.ty(instruction.result_type().unwrap_or_default());
        let when = |condition: bool, requirement| condition.then_some(requirement);
        let has_half_result = || result_type().is(FLOATS.bits(16));
        let since = Requirement::version;
        match op {
            _ if class == OpClass::Atomic => {
                let value = if op == Op::AtomicStore { input_type(3) } else { result_type() };
                Some(instructions::atomic(op, self.shape(value)))
            }
            _ if class == OpClass::Derivative => when(has_half_result(), AMD_HALF_FLOAT),
            Op::ExtInst
                if instruction.input::<OpenClOp>(1) == OpenClOp::printf
                    && self.model.memory_model == MemoryModel::OpenCL =>
            {
                let is_constant = input_type(2).input::<StorageClass>(0) == StorageClass::UniformConstant;
                let is_printf = model.extended_set(instruction) == Some(ExtInstSet::OpenCl);
                when(
                    is_printf && !is_constant,
                    Requirement::extension(&[Extension::SPV_EXT_relaxed_printf_string_address_space]),
                )
            }
            Op::ExtInst => {
                let interpolates = model.extended_set(instruction) == Some(ExtInstSet::Glsl)
                    && (GlslOp::InterpolateAtCentroid..=GlslOp::InterpolateAtOffset)
                        .contains(&instruction.input(1));
                when(interpolates && has_half_result(), AMD_HALF_FLOAT)
            }
            Op::CooperativeMatrixLoadKHR | Op::CooperativeMatrixStoreKHR => {
                let layout = instruction.input(if op == Op::CooperativeMatrixLoadKHR { 1 } else { 2 });
                Some(Requirement::of_value(CooperativeMatrixLayout(model.constant_word(layout)?)))
            }
            Op::ControlBarrier => {
                when(self.stages.outside(Stages::OLD_BARRIERS).is_some(), since(Version::V1_3))
            }
            Op::Bitcast => {
                let sides = [result_type().op, input_type(0).op];
                let splits_address =
                    since(Version::V1_5).or_extension(&[Extension::SPV_KHR_physical_storage_buffer]);
                when(sides.contains(&Op::TypePointer) && sides.contains(&Op::TypeVector), splits_address)
            }
            Op::TypeVector => {
                let holds_pointers = model.op_of(instruction.input(0)) == Op::TypePointer;
                when(holds_pointers, Requirement::any_of(&[C::MaskedGatherScatterINTEL]))
            }
            Op::Decorate if instruction.input::<Decoration>(1) == Decoration::FPRoundingMode => {
                let is_arithmetic = matches!(model.op_of(instruction.input(0)), Op::FDiv | Op::ExtInst);
                when(
                    is_arithmetic && self.model.memory_model == MemoryModel::OpenCL,
                    Requirement::any_of(&[C::RoundedDivideSqrtINTEL]),
                )
            }
            Op::Dot | Op::SDot | Op::UDot | Op::SUDot | Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat => {
                let factor = input_type(0);
                Some(instructions::dot_product(self.shape(factor), self.shape(factor.element())))
            }
            _ if (Op::GroupNonUniformIAdd..=Op::GroupNonUniformLogicalXor).contains(&op) => {
                Some(instructions::non_uniform_arithmetic(instruction.input(1)))
            }
            Op::GroupNonUniformBroadcast | Op::GroupNonUniformQuadBroadcast => {
                when(!model.is_constant(instruction.input(2)), since(Version::V1_5))
            }
            Op::Select => {
                let is_composite = matches!(
                    result_type().op,
                    Op::TypeVector | Op::TypeMatrix | Op::TypeArray | Op::TypeStruct
                );
                when(is_composite && input_type(0).op == Op::TypeBool, since(Version::V1_4))
            }
            Op::CopyMemory | Op::CopyMemorySized => {
                let mut masks = 0;
                operands::walk(instruction, model.module, |operand| {
                    masks += u32::from(operand.kind == Kind::MemoryAccess)
                })
                .ok()?;
                when(masks > 1, since(Version::V1_4))
            }
            Op::Decorate if instruction.input::<Decoration>(1) == Decoration::NonWritable => {
                let variable = model.defined_by(instruction.input(0), Op::Variable)?;
                when(
                    matches!(variable.input(0), StorageClass::Function | StorageClass::Private),
                    since(Version::V1_4),
                )
            }
            Op::SpecConstantOp => {
                let is_shader = self.model.memory_model != MemoryModel::OpenCL;
                let unsigned_conversion =
                    since(Version::V1_4).or_extension(&[Extension::SPV_AMD_gpu_shader_int16]);
                when(is_shader && instruction.input::<Op>(0) == Op::UConvert, unsigned_conversion)
            }
            Op::ExtInstImport => when(
                is_non_semantic_import(&instruction.string(0).0),
                since(Version::V1_6).or_extension(&[Extension::SPV_KHR_non_semantic_info]),
            ),
            Op::TypeImage if self.model.memory_model == MemoryModel::OpenCL => {
                let is_read_write = instruction.input::<AccessQualifier>(7) == AccessQualifier::ReadWrite;
                Some(Requirement::any_of(if is_read_write { &[C::ImageReadWrite] } else { &[C::ImageBasic] }))
            }
            Op::ImageRead | Op::ImageSparseRead | Op::ImageWrite
                if self.model.memory_model != MemoryModel::OpenCL =>
            {
                let Shape::Image(image) = self.shape(input_type(0)) else { return None };
                let capability: &[C] = if op == Op::ImageWrite {
                    &[C::StorageImageWriteWithoutFormat]
                } else {
                    &[C::StorageImageReadWithoutFormat]
                };
                when(
                    image.format == ImageFormat::Unknown && image.dim != Dim::SubpassData,
                    Requirement::any_of(capability),
                )
            }
            _ => None,
        }
    }

    /// Gathers, reads and writes take a level of detail only by extension.
    pub(super) fn by_image_operands(&self, op: Op, mask: ImageOperands) -> Option<Requirement> {
        let capability: &[C] = match op {
            _ if !mask.intersects(ImageOperands::Lod | ImageOperands::Bias) => return None,
            _ if self.model.memory_model == MemoryModel::OpenCL => return None,
            Op::ImageGather | Op::ImageSparseGather => &[C::ImageGatherBiasLodAMD],
            Op::ImageRead | Op::ImageSparseRead | Op::ImageWrite => &[C::ImageReadWriteLodAMD],
            _ => return None,
        };
        Some(Requirement::any_of(capability))
    }
}
