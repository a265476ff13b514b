//! What the instructions of NonSemantic.ClspvReflection say of how a kernel for Vulkan is called.
//!
//! Reflection reads them from the flat module, and the interpreter from the SSA form. Each gives its
//! [`Operands`], so that only this file knows which operand means what.

use spiracle_grammar::ClspvReflectionOp as Clspv;

/// `CL_KERNEL_ARG_ADDRESS_GLOBAL`. As an argument's address qualifier, it tells a pointer from a number.
pub const GLOBAL_ADDRESS: u32 = 0x119B;

/// The operands of an extended instruction, counted from after its set and its number.
pub trait Operands: Sized {
    /// The value of an integer constant.
    fn word(&self, at: usize) -> Option<u32>;
    /// The text of an `OpString`.
    fn text(&self, at: usize) -> Option<String>;
    /// The operands of another extended instruction.
    fn sibling(&self, at: usize) -> Option<Self>;
}

/// What one instruction asks of the host.
pub enum Request {
    /// An argument of the kernel that the instruction's first operand names.
    Argument(Argument),
    /// A constant sampler, with the `CLK_*` flags of OpenCL C.
    Sampler { at: Descriptor, flags: u32 },
    /// A buffer that starts with these bytes, in hexadecimal digits.
    Data { at: Descriptor, hex: String },
    /// The number of dimensions, in a specialization constant.
    Dimensions { id: u32 },
    /// It only informs, or asks for an offset of the whole launch, which is 0.
    Nothing,
    /// Something else, which Spiracle's own kernels never ask for.
    Other,
}

#[derive(Clone, Copy)]
pub struct Descriptor {
    pub set: u32,
    pub binding: u32,
}

pub struct Argument {
    pub ordinal: u32,
    pub name: Option<String>,
    pub passed: Passed,
}

#[derive(Clone, Copy)]
pub enum Passed {
    /// A value or a device address, in a buffer or else in the push constants.
    Bytes {
        buffer: Option<Descriptor>,
        offset: u32,
        size: u32,
        is_address: bool,
    },
    /// Local memory, whose number of elements is a specialization constant.
    Local {
        id: u32,
        element_size: u32,
    },
    Buffer(Descriptor),
    Image(Descriptor),
    Sampler(Descriptor),
}

impl Request {
    /// There is none if the operands do not suit the instruction.
    pub fn read(op: Clspv, operands: &impl Operands) -> Option<Self> {
        let word = |at| operands.word(at);
        let descriptor = |at| Some(Descriptor { set: word(at)?, binding: word(at + 1)? });
        // An argument has its kernel, its ordinal, its place, and then perhaps an `ArgumentInfo`.
        let argument = |passed, info_at| {
            let name = operands.sibling(info_at).and_then(|info| info.text(0));
            Some(Self::Argument(Argument { ordinal: word(1)?, name, passed }))
        };
        let bytes = |buffer, at: usize| {
            let qualifier = operands.sibling(at + 2).and_then(|info| info.word(2));
            let is_address = matches!(op, Clspv::ArgumentPointerPushConstant | Clspv::ArgumentPointerUniform)
                || qualifier == Some(GLOBAL_ADDRESS);
            argument(Passed::Bytes { buffer, offset: word(at)?, size: word(at + 1)?, is_address }, at + 2)
        };
        match op {
            Clspv::ArgumentPodPushConstant | Clspv::ArgumentPointerPushConstant => bytes(None, 2),
            Clspv::ArgumentPodStorageBuffer | Clspv::ArgumentPodUniform | Clspv::ArgumentPointerUniform => {
                bytes(Some(descriptor(2)?), 4)
            }
            Clspv::ArgumentWorkgroup => argument(Passed::Local { id: word(2)?, element_size: word(3)? }, 4),
            Clspv::ArgumentStorageBuffer | Clspv::ArgumentUniform => {
                argument(Passed::Buffer(descriptor(2)?), 4)
            }
            Clspv::ArgumentSampledImage
            | Clspv::ArgumentStorageImage
            | Clspv::ArgumentUniformTexelBuffer
            | Clspv::ArgumentStorageTexelBuffer => argument(Passed::Image(descriptor(2)?), 4),
            Clspv::ArgumentSampler => argument(Passed::Sampler(descriptor(2)?), 4),
            Clspv::LiteralSampler => Some(Self::Sampler { at: descriptor(0)?, flags: word(2)? }),
            Clspv::ProgramScopeVariablesStorageBuffer
            | Clspv::ConstantDataStorageBuffer
            | Clspv::ConstantDataUniform => Some(Self::Data { at: descriptor(0)?, hex: operands.text(2)? }),
            Clspv::SpecConstantWorkDim => Some(Self::Dimensions { id: word(0)? }),
            Clspv::Kernel
            | Clspv::ArgumentInfo
            | Clspv::PrintfInfo
            | Clspv::PropertyRequiredWorkgroupSize
            | Clspv::SpecConstantWorkgroupSize
            | Clspv::WorkgroupVariableSize
            | Clspv::SpecConstantGlobalOffset
            | Clspv::PushConstantGlobalOffset
            | Clspv::PushConstantRegionOffset
            | Clspv::PushConstantRegionGroupOffset => Some(Self::Nothing),
            _ => Some(Self::Other),
        }
    }
}
