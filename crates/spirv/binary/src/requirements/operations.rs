//! What an operation needs because of its operands' types and values, which the grammar cannot state.

use spiracle_grammar::{
    AccessQualifier, Capability as C, CooperativeMatrixLayout, Decoration, Dim, ExecutionModel, ExtInstSet,
    Extension, GlslOp, ImageFormat, ImageOperands, MemoryModel, Op, OpClass, OpenClOp, OperandKind as Kind,
    StorageClass, Version,
};
use spiracle_rules::types::Shape;
use spiracle_rules::{Requirement, instructions};

use super::needs::Scan;
use crate::{Instruction, operands};

const AMD_HALF_FLOAT: Requirement = Requirement::extension(&[Extension::SPV_AMD_gpu_shader_half_float]);

impl<'m> Scan<'m> {
    pub(super) fn by_operand_types(
        &self,
        instruction: Instruction<'m>,
        class: OpClass,
    ) -> Option<Requirement> {
        let module = self.module;
        let op = instruction.op();
        let input_type = |at| module.type_of(instruction.input(at));
        let result_type = || module.definition(instruction.result_type()?);
        let when = |condition: bool, requirement| condition.then_some(requirement);
        let has_half_result =
            || matches!(self.result_scalar(instruction), Some(Shape::Float { width: 16, .. }));
        let since = Requirement::version;
        match op {
            _ if class == OpClass::Atomic => {
                let value = if op == Op::AtomicStore { input_type(3) } else { result_type() };
                Some(instructions::atomic(op, self.shape(value?.result()?)))
            }
            _ if class == OpClass::Derivative => when(has_half_result(), AMD_HALF_FLOAT),
            Op::ExtInst
                if instruction.input::<OpenClOp>(1) == OpenClOp::printf
                    && self.memory_model == MemoryModel::OpenCL =>
            {
                let is_constant = input_type(2)?.input::<StorageClass>(0) == StorageClass::UniformConstant;
                let is_printf = module.imported_set(instruction.input(0)) == Some(ExtInstSet::OpenCl);
                when(
                    is_printf && !is_constant,
                    Requirement::extension(&[Extension::SPV_EXT_relaxed_printf_string_address_space]),
                )
            }
            Op::ExtInst => {
                let interpolates = module.imported_set(instruction.input(0)) == Some(ExtInstSet::Glsl)
                    && (GlslOp::InterpolateAtCentroid..=GlslOp::InterpolateAtOffset)
                        .contains(&instruction.input(1));
                when(interpolates && has_half_result(), AMD_HALF_FLOAT)
            }
            Op::CooperativeMatrixLoadKHR | Op::CooperativeMatrixStoreKHR => {
                let layout = instruction.input(if op == Op::CooperativeMatrixLoadKHR { 1 } else { 2 });
                Some(Requirement::of_value(CooperativeMatrixLayout(self.constant(layout)?)))
            }
            Op::ControlBarrier => {
                use ExecutionModel as M;
                let has_barriers = |stage: &M| {
                    matches!(
                        *stage,
                        M::GLCompute | M::Kernel | M::TessellationControl | M::TaskNV | M::MeshNV
                    )
                };
                when(!self.stages.is_empty() && !self.stages.iter().any(has_barriers), since(Version::V1_3))
            }
            Op::Bitcast => {
                let sides = [result_type()?.op(), input_type(0)?.op()];
                let splits_address =
                    since(Version::V1_5).or_extension(&[Extension::SPV_KHR_physical_storage_buffer]);
                when(sides.contains(&Op::TypePointer) && sides.contains(&Op::TypeVector), splits_address)
            }
            Op::TypeVector => {
                let holds_pointers = module.definition(instruction.input(0))?.op() == Op::TypePointer;
                when(holds_pointers, Requirement::any_of(&[C::MaskedGatherScatterINTEL]))
            }
            Op::Decorate if instruction.input::<Decoration>(1) == Decoration::FPRoundingMode => {
                let is_arithmetic =
                    matches!(module.definition(instruction.input(0))?.op(), Op::FDiv | Op::ExtInst);
                when(
                    is_arithmetic && self.memory_model == MemoryModel::OpenCL,
                    Requirement::any_of(&[C::RoundedDivideSqrtINTEL]),
                )
            }
            Op::Dot | Op::SDot | Op::UDot | Op::SUDot | Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat => {
                let factor = input_type(0)?;
                Some(instructions::dot_product(self.shape(factor.result()?), self.shape(factor.input(0))))
            }
            _ if (Op::GroupNonUniformIAdd..=Op::GroupNonUniformLogicalXor).contains(&op) => {
                Some(instructions::non_uniform_arithmetic(instruction.input(1)))
            }
            Op::GroupNonUniformBroadcast | Op::GroupNonUniformQuadBroadcast => {
                let lane = module.definition(instruction.input(2))?.entry()?;
                when(lane.class != OpClass::ConstantCreation, since(Version::V1_5))
            }
            Op::Select => {
                let is_composite = matches!(
                    result_type()?.op(),
                    Op::TypeVector | Op::TypeMatrix | Op::TypeArray | Op::TypeStruct
                );
                when(is_composite && input_type(0)?.op() == Op::TypeBool, since(Version::V1_4))
            }
            Op::CopyMemory | Op::CopyMemorySized => {
                let mut masks = 0;
                operands::walk(instruction, module, |operand| {
                    masks += u32::from(operand.kind == Kind::MemoryAccess)
                })
                .ok()?;
                when(masks > 1, since(Version::V1_4))
            }
            Op::Decorate if instruction.input::<Decoration>(1) == Decoration::NonWritable => {
                let variable =
                    module.definition(instruction.input(0)).filter(|target| target.op() == Op::Variable)?;
                when(
                    matches!(variable.input(0), StorageClass::Function | StorageClass::Private),
                    since(Version::V1_4),
                )
            }
            Op::SpecConstantOp => {
                let is_shader = self.memory_model != MemoryModel::OpenCL;
                let unsigned_conversion =
                    since(Version::V1_4).or_extension(&[Extension::SPV_AMD_gpu_shader_int16]);
                when(is_shader && instruction.input::<Op>(0) == Op::UConvert, unsigned_conversion)
            }
            Op::ExtInstImport => when(
                instruction.string(0).0.starts_with("NonSemantic."),
                since(Version::V1_6).or_extension(&[Extension::SPV_KHR_non_semantic_info]),
            ),
            Op::TypeImage if self.memory_model == MemoryModel::OpenCL => {
                let is_read_write = instruction.input::<AccessQualifier>(7) == AccessQualifier::ReadWrite;
                Some(Requirement::any_of(if is_read_write { &[C::ImageReadWrite] } else { &[C::ImageBasic] }))
            }
            Op::ImageRead | Op::ImageSparseRead | Op::ImageWrite
                if self.memory_model != MemoryModel::OpenCL =>
            {
                let Shape::Image(image) = self.shape(input_type(0)?.result()?) else { return None };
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
            _ if self.memory_model == MemoryModel::OpenCL => return None,
            Op::ImageGather | Op::ImageSparseGather => &[C::ImageGatherBiasLodAMD],
            Op::ImageRead | Op::ImageSparseRead | Op::ImageWrite => &[C::ImageReadWriteLodAMD],
            _ => return None,
        };
        Some(Requirement::any_of(capability))
    }

    /// The scalar of which an instruction's result is made.
    fn result_scalar(&self, instruction: Instruction<'m>) -> Option<Shape> {
        let ty = self.module.definition(instruction.result_type()?)?;
        Some(self.shape(if ty.op() == Op::TypeVector { ty.input(0) } else { ty.result()? }))
    }
}
