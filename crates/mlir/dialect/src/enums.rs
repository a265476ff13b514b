//! The dialect's enumerations. Most are the grammar's, with a few names that MLIR spells its own way.

use spiracle_grammar::{Category, OperandKind};
use spiracle_ir::parse::{Parsed, Parser};
use spiracle_ir::{Enum, Enumeration};
use spiracle_support::suggest;

/// An operand kind of the grammar.
struct Spelled {
    kind: OperandKind,
    mnemonic: &'static str,
    renamed: &'static [(u32, &'static str)],
}

/// An enumeration that only MLIR has. Its values count from zero.
struct Listed {
    mnemonic: &'static str,
    names: &'static [&'static str],
}

macro_rules! enumerations {
    ($($constant:ident $mnemonic:literal = $kind:ident [$($entry:tt)*];)*) => {
        $(pub static $constant: Enum = {
            static DATA: enumerations!(@type $kind) = enumerations!(@data concat!("spirv.", $mnemonic), $kind [$($entry)*]);
            Enum(&DATA)
        };)*
        static ALL: &[(&Enum, Option<OperandKind>)] = &[$((&$constant, enumerations!(@kind $kind))),*];
    };
    (@kind Listed) => { None };
    (@kind $kind:ident) => { Some(OperandKind::$kind) };
    (@type Listed) => { Listed };
    (@type $kind:ident) => { Spelled };
    (@data $mnemonic:expr, Listed [$($name:ident)*]) => {
        Listed { mnemonic: $mnemonic, names: &[$(stringify!($name)),*] }
    };
    (@data $mnemonic:expr, $kind:ident [$($name:ident = $grammar:ident),*]) => {
        Spelled {
            kind: OperandKind::$kind,
            mnemonic: $mnemonic,
            renamed: &[$((spiracle_grammar::$kind::$grammar.0, stringify!($name))),*],
        }
    };
}

enumerations! {
    ADDRESSING_MODEL "addressing_model" = AddressingModel [];
    BUILT_IN "built_in" = BuiltIn [];
    CAPABILITY "capability" = Capability [
        ComputeDerivativeGroupQuadsNV = ComputeDerivativeGroupQuadsKHR,
        ComputeDerivativeGroupLinearNV = ComputeDerivativeGroupLinearKHR,
        GroupNonUniformPartitionedNV = GroupNonUniformPartitionedEXT,
        LongConstantCompositeINTEL = LongCompositesINTEL,
        OptNoneINTEL = OptNoneEXT,
        SplitBarrierINTEL = SplitBarrierEXT,
        StorageUniform16 = UniformAndStorageBuffer16BitAccess,
        StorageTensorArrayDynamicIndexingEXT = StorageTensorArrayDynamicIndexingARM,
        StorageTensorArrayNonUniformIndexingEXT = StorageTensorArrayNonUniformIndexingARM,
        Bfloat16ConversionINTEL = BFloat16ConversionINTEL
    ];
    DECORATION "decoration" = Decoration [];
    DIM "dim" = Dim [Dim1D = Dim1D, Dim2D = Dim2D, Dim3D = Dim3D];
    EXECUTION_MODE "execution_mode" = ExecutionMode [
        DerivativeGroupQuadsNV = DerivativeGroupQuadsKHR, DerivativeGroupLinearNV = DerivativeGroupLinearKHR
    ];
    EXECUTION_MODEL "execution_model" = ExecutionModel [];
    FAST_MATH_MODE "fastmath_mode" = FPFastMathMode [AllowContractFastINTEL = AllowContract, AllowReassocINTEL = AllowReassoc];
    FUNCTION_CONTROL "function_control" = FunctionControl [OptNoneINTEL = OptNoneEXT];
    GROUP_OPERATION "group_operation" = GroupOperation [
        PartitionedReduceNV = PartitionedReduceEXT,
        PartitionedInclusiveScanNV = PartitionedInclusiveScanEXT,
        PartitionedExclusiveScanNV = PartitionedExclusiveScanEXT
    ];
    IMAGE_FORMAT "image_format" = ImageFormat [];
    IMAGE_OPERANDS "image_operands" = ImageOperands [];
    LINKAGE_TYPE "linkage_type" = LinkageType [];
    LOAD_CACHE_CONTROL "load_cache_control" = LoadCacheControl [
        Uncached = UncachedINTEL, Cached = CachedINTEL, Streaming = StreamingINTEL,
        InvalidateAfterR = InvalidateAfterReadINTEL, ConstCached = ConstCachedINTEL
    ];
    LOOP_CONTROL "loop_control" = LoopControl [];
    MATRIX_LAYOUT "coop_matrix_layout_khr" = CooperativeMatrixLayout [RowMajor = RowMajorKHR, ColumnMajor = ColumnMajorKHR];
    MATRIX_OPERANDS "cooperative_matrix_operands_khr" = CooperativeMatrixOperands [
        None = NoneKHR, ASigned = MatrixASignedComponentsKHR, BSigned = MatrixBSignedComponentsKHR,
        CSigned = MatrixCSignedComponentsKHR, ResultSigned = MatrixResultSignedComponentsKHR,
        AccSat = SaturatingAccumulationKHR
    ];
    MATRIX_USE "coop_matrix_use_khr" = CooperativeMatrixUse [MatrixA = MatrixAKHR, MatrixB = MatrixBKHR, MatrixAcc = MatrixAccumulatorKHR];
    MEMORY_ACCESS "memory_access" = MemoryAccess [];
    MEMORY_MODEL "memory_model" = MemoryModel [];
    MEMORY_SEMANTICS "memory_semantics" = MemorySemantics [None = Relaxed];
    PACKED_FORMAT "packed_vector_format" = PackedVectorFormat [];
    PARAMETER_ATTRIBUTE "function_parameter_attribute" = FunctionParameterAttribute [];
    ROUNDING_MODE "fp_rounding_mode" = FPRoundingMode [];
    SCOPE "scope" = Scope [];
    SELECTION_CONTROL "selection_control" = SelectionControl [];
    STORAGE_CLASS "storage_class" = StorageClass [];
    STORE_CACHE_CONTROL "store_cache_control" = StoreCacheControl [
        Uncached = UncachedINTEL, WriteThrough = WriteThroughINTEL, WriteBack = WriteBackINTEL, Streaming = StreamingINTEL
    ];

    IMAGE_ARRAYED "image_arrayed_info" = Listed [NonArrayed Arrayed];
    IMAGE_DEPTH "image_depth_info" = Listed [NoDepth IsDepth DepthUnknown];
    IMAGE_SAMPLER_USE "image_sampler_use_info" = Listed [SamplerUnknown NeedSampler NoSampler];
    IMAGE_SAMPLING "image_sampling_info" = Listed [SingleSampled MultiSampled];
    QUAD_DIRECTION "quad_swap_direction" = Listed [Horizontal Vertical Diagonal];
    CLIENT_API "client_api" = Listed [Unknown Metal OpenCL Vulkan WebGPU];
    DEVICE_TYPE "device_type" = Listed [Unknown CPU DiscreteGPU IntegratedGPU Other];
    VENDOR "vendor" = Listed [Unknown AMD Apple ARM Broadcom Imagination Intel NVIDIA Qualcomm SwiftShader];
}

impl Enumeration for Spelled {
    fn mnemonic(&self) -> &'static str {
        self.mnemonic
    }

    fn is_mask(&self) -> bool {
        self.kind.category() == Category::BitEnum
    }

    fn value_of(&self, name: &str) -> Option<u32> {
        let renamed = || self.renamed.iter().find(|row| row.1 == name).map(|row| row.0);
        self.kind.namespace().named(name).map(|entry| entry.value).or_else(renamed)
    }

    fn name_of(&self, value: u32) -> Option<&'static str> {
        let name = self.kind.namespace().get(value)?.name();
        if name.ends_with("ALTERA") {
            // MLIR still has the names that these had at Intel.
            let older = self
                .kind
                .namespace()
                .spellings()
                .find(|(alias, entry)| entry.value == value && alias.ends_with("INTEL"));
            return Some(older.map_or(name, |(alias, _)| alias));
        }
        Some(self.renamed.iter().find(|row| row.0 == value).map_or(name, |row| row.1))
    }

    fn names(&self) -> Vec<&'static str> {
        self.kind.namespace().entries().iter().filter_map(|entry| self.name_of(entry.value)).collect()
    }

    fn titles(&self) -> (String, String) {
        (format!("::mlir::spirv::{}", self.kind.name()), format!("SPIRV_{}Attr", self.kind.name()))
    }
}

impl Enumeration for Listed {
    fn mnemonic(&self) -> &'static str {
        self.mnemonic
    }

    fn is_mask(&self) -> bool {
        false
    }

    fn value_of(&self, name: &str) -> Option<u32> {
        self.names.iter().position(|&other| other == name).map(|index| index as u32)
    }

    fn name_of(&self, value: u32) -> Option<&'static str> {
        self.names.get(value as usize).copied()
    }

    fn names(&self) -> Vec<&'static str> {
        self.names.to_vec()
    }

    fn titles(&self) -> (String, String) {
        (self.mnemonic.to_owned(), format!("#{}", self.mnemonic))
    }
}

/// The enumeration of `#spirv.mnemonic<...>`.
pub(crate) fn by_mnemonic(mnemonic: &str) -> Option<Enum> {
    ALL.iter().map(|row| *row.0).find(|enumeration| short_name(*enumeration) == mnemonic)
}

/// The grammar's kind for an enumeration, unless only MLIR has it.
pub fn operand_kind(enumeration: Enum) -> Option<OperandKind> {
    ALL.iter().find(|row| *row.0 == enumeration)?.1
}

fn short_name(enumeration: Enum) -> &'static str {
    &enumeration.0.mnemonic()["spirv.".len()..]
}

fn hint(enumeration: Enum, name: &str) -> String {
    suggest::did_you_mean(name, enumeration.0.names())
}

/// A bare name, as in a type.
pub(crate) fn keyword<T: From<u32>>(parser: &mut Parser<'_>, enumeration: Enum) -> Parsed<T> {
    keyword_or(
        parser,
        enumeration,
        format_args!("invalid {} attribute specification", short_name(enumeration)),
    )
}

/// Like [`keyword`], with the words that come before an unknown name in the error.
pub(crate) fn keyword_or<T: From<u32>>(
    parser: &mut Parser<'_>,
    enumeration: Enum,
    complaint: impl std::fmt::Display,
) -> Parsed<T> {
    let start = parser.offset();
    let name = parser.word()?;
    let unknown = || parser.op_error(start, format_args!("{complaint}: {name}{}", hint(enumeration, name)));
    enumeration.parse(name).map(T::from).ok_or_else(unknown)
}

/// A name in quotes, as in `spirv.Load "Function"`.
pub(crate) fn quoted<T: From<u32>>(parser: &mut Parser<'_>, enumeration: Enum) -> Parsed<T> {
    let start = parser.offset();
    if parser.peek() != b'"' {
        // A dictionary here is rather the body that follows.
        if parser.peek() != b'{' {
            parser.attribute()?;
        }
        return Err(parser.op_error(
            start,
            format_args!("expected {} attribute specified as string", short_name(enumeration)),
        ));
    }
    let name = parser.string()?;
    enumeration.parse(&name).map(T::from).ok_or_else(|| {
        let kind = short_name(enumeration);
        let hint = hint(enumeration, &name);
        parser.op_error(start, format_args!("invalid {kind} attribute specification: \"{name}\"{hint}"))
    })
}

/// A value's name in the dialect.
pub fn spell(enumeration: Enum, value: impl Into<u32>) -> String {
    enumeration.spell(value.into()).into_owned()
}
