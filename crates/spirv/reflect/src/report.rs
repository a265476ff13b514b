//! The interface of a module. Enumerants are spelled as in the SPIR-V specification, and a name is `None`
//! where the module has no debug name.

/// Plain data that may gain fields and variants, and that the program can write as JSON.
macro_rules! data {
    ($($item:item)*) => {
        $(
            #[derive(Clone, Debug, PartialEq)]
            #[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "snake_case"))]
            #[non_exhaustive]
            $item
        )*
    };
}

data! {
    /// All that is known of a module's interface.
    pub struct Reflection {
        /// In the module's order.
        pub entry_points: Vec<EntryPoint>,
        /// The descriptors, by set and then by binding.
        pub bindings: Vec<Binding>,
        /// The blocks of push constants.
        pub push_constants: Vec<PushConstants>,
        /// By id.
        pub specialization_constants: Vec<SpecializationConstant>,
        /// The descriptors that a host fills on behalf of a module's kernels.
        pub supplied: Vec<Supplied>,
        /// Every struct that a [`Base::Struct`] refers to.
        pub structs: Vec<Struct>,
    }

    /// A shader or a kernel.
    pub struct EntryPoint {
        /// The name that a client asks for.
        pub name: String,
        /// The execution model, such as `GLCompute`.
        pub stage: &'static str,
        /// The size of a workgroup, if the module sets it.
        pub workgroup_size: Option<[Count; 3]>,
        /// The arguments of a kernel.
        pub arguments: Vec<Argument>,
        /// The inputs of the stage, built-ins included.
        pub inputs: Vec<StageVariable>,
        /// Its outputs.
        pub outputs: Vec<StageVariable>,
    }

    /// A length or an extent.
    pub struct Count {
        /// Its value, or its default. A runtime array has none, nor has an expression that is undefined or computes on vectors.
        pub value: Option<u64>,
        /// Whether specialization may change it.
        pub is_specialized: bool,
        /// The id of the specialization constant that it is.
        pub specialization_id: Option<u32>,
    }

    /// An argument of a kernel.
    pub struct Argument {
        /// Its name.
        pub name: Option<String>,
        /// Its type. That of a struct passed by value is the struct.
        #[cfg_attr(feature = "serde", serde(rename = "type"))]
        pub ty: Type,
        /// How a pointer or an image is declared to be used.
        pub access: Option<Access>,
        /// Where a kernel that was compiled for Vulkan takes it. The type of a value is then its bytes.
        pub passing: Option<Passing>,
    }

    /// How an argument reaches a kernel on Vulkan.
    #[cfg_attr(feature = "serde", serde(tag = "kind"))]
    pub enum Passing {
        /// A value or a buffer device address in the push constants.
        #[non_exhaustive]
        Pushed {
            /// In bytes.
            offset: u32,
        },
        /// The same in a storage buffer or a uniform one.
        #[non_exhaustive]
        Buffered {
            /// Its descriptor set.
            set: u32,
            /// Its binding.
            binding: u32,
            /// In bytes.
            offset: u32,
        },
        /// Local memory, of which only the size is given.
        #[non_exhaustive]
        Sized {
            /// The constant to set to its number of elements.
            specialization_id: u32,
            /// The bytes of an element: 1 in a kernel that Spiracle compiled.
            element_size: u32,
        },
        /// An image, a sampler or a buffer.
        #[non_exhaustive]
        Descriptor {
            /// Its descriptor set.
            set: u32,
            /// Its binding.
            binding: u32,
        },
    }

    /// A descriptor that is no argument, and that the host must fill all the same.
    pub struct Supplied {
        /// Its descriptor set.
        pub set: u32,
        /// Its binding.
        pub binding: u32,
        /// What to put there.
        pub content: Content,
    }

    /// What a [`Supplied`] descriptor holds.
    #[cfg_attr(feature = "serde", serde(tag = "kind"))]
    pub enum Content {
        /// A constant sampler.
        #[non_exhaustive]
        Sampler {
            /// The `CLK_*` flags of OpenCL C.
            flags: u32,
        },
        /// A buffer for variables or constants at program scope.
        #[non_exhaustive]
        Bytes {
            /// Its first bytes, in hexadecimal digits. The others are zero.
            hex: String,
        },
    }

    /// An input or an output of a stage.
    pub struct StageVariable {
        /// Its name.
        pub name: Option<String>,
        /// Its type. The members of a block have locations and built-ins of their own.
        #[cfg_attr(feature = "serde", serde(rename = "type"))]
        pub ty: Type,
        /// Its first location.
        pub location: Option<u32>,
        /// Its first component within that.
        pub component: Option<u32>,
        /// The index of a fragment output in dual-source blending.
        pub index: Option<u32>,
        /// The built-in that it is.
        pub built_in: Option<&'static str>,
    }

    /// A descriptor, or an array of them.
    pub struct Binding {
        /// The name of the variable.
        pub name: Option<String>,
        /// The descriptor set.
        pub set: u32,
        /// The binding in that set.
        pub binding: u32,
        /// The kind of descriptor.
        pub kind: DescriptorKind,
        /// How many descriptors there are.
        pub count: Count,
        /// How it is declared to be used.
        pub access: Access,
        /// The type of the variable, with the arrays of descriptors.
        #[cfg_attr(feature = "serde", serde(rename = "type"))]
        pub ty: Type,
        /// The index of an input attachment.
        pub input_attachment_index: Option<u32>,
        /// The positions of the entry points that use it.
        pub entry_points: Vec<usize>,
    }

    /// The descriptor types of Vulkan.
    #[derive(Copy, Eq)]
    pub enum DescriptorKind {
        /// A sampler alone.
        Sampler,
        /// An image with its sampler.
        CombinedImageSampler,
        /// An image to sample.
        SampledImage,
        /// An image to read and write.
        StorageImage,
        /// A buffer of texels to fetch.
        UniformTexelBuffer,
        /// A buffer of texels to read and write.
        StorageTexelBuffer,
        /// A block to read.
        UniformBuffer,
        /// A block to read and write.
        StorageBuffer,
        /// An attachment of an earlier subpass.
        InputAttachment,
        /// A scene to trace rays in.
        AccelerationStructure,
        /// A tensor.
        Tensor,
        /// Something that Vulkan has no descriptor for, such as an atomic counter of OpenGL.
        Other,
    }

    /// What the declaration of a resource allows.
    #[derive(Copy, Eq)]
    pub enum Access {
        /// Only its size may be asked.
        None,
        /// It is only read.
        Read,
        /// It is only written.
        Write,
        /// It may be read and written.
        ReadWrite,
    }

    /// A block of push constants.
    pub struct PushConstants {
        /// The name of the variable.
        pub name: Option<String>,
        /// The block.
        #[cfg_attr(feature = "serde", serde(rename = "type"))]
        pub ty: Type,
        /// The positions of the entry points that use it.
        pub entry_points: Vec<usize>,
    }

    /// A constant that a client may set when it makes a pipeline.
    pub struct SpecializationConstant {
        /// Its name.
        pub name: Option<String>,
        /// The id to set it by.
        pub id: u32,
        /// Its type.
        #[cfg_attr(feature = "serde", serde(rename = "type"))]
        pub ty: Type,
        /// Its value if it is not set.
        pub default: Scalar,
    }

    /// The value of a constant.
    #[derive(Copy)]
    #[cfg_attr(feature = "serde", serde(untagged))]
    pub enum Scalar {
        /// A boolean.
        Bool(bool),
        /// A signed integer.
        Signed(i64),
        /// An unsigned integer, or the bits of a float of fewer than 16.
        Unsigned(u64),
        /// A float of any other width.
        Float(f64),
    }

    /// A type: something, in any number of arrays.
    pub struct Type {
        /// What is inside the arrays, vectors and matrices.
        pub base: Base,
        /// The components of a vector, or of a matrix's column; otherwise 1.
        pub components: u32,
        /// The columns of a matrix; otherwise 1.
        pub columns: u32,
        /// The arrays, from the outermost in.
        pub arrays: Vec<Array>,
    }

    /// One dimension of an array.
    pub struct Array {
        /// The number of elements.
        pub length: Count,
        /// The bytes from one element to the next, where the layout is explicit.
        pub stride: Option<u64>,
    }

    /// A type that is no array, vector or matrix.
    #[cfg_attr(feature = "serde", serde(tag = "kind"))]
    pub enum Base {
        /// A boolean.
        Bool,
        /// An integer.
        Int {
            /// Its width.
            bits: u32,
            /// Whether it is declared signed. A kernel's never is.
            is_signed: bool,
        },
        /// A float.
        Float {
            /// Its width.
            bits: u32,
            /// Its encoding, unless that is IEEE 754.
            encoding: Option<&'static str>,
        },
        /// A struct.
        Struct {
            /// Its position in [`Reflection::structs`].
            index: usize,
        },
        /// A pointer.
        Pointer {
            /// The memory that it points into.
            storage_class: &'static str,
            /// What it points to, if it is typed.
            pointee: Option<Box<Type>>,
        },
        /// An image, with a sampler or without.
        Image(Image),
        /// Any other.
        Opaque {
            /// The opcode that declares it, such as `OpTypeSampler`.
            opcode: &'static str,
        },
    }

    /// The declaration of an image.
    pub struct Image {
        /// Such as `2D` or `Cube`.
        pub dimension: &'static str,
        /// Whether it has layers.
        pub is_arrayed: bool,
        /// Whether it has several samples for each texel.
        pub is_multisampled: bool,
        /// Whether it is declared to hold depths.
        pub is_depth: bool,
        /// Its format, or `Unknown`.
        pub format: &'static str,
        /// The type of a texel's components.
        pub texel: Box<Base>,
    }

    /// A block, or a struct within one.
    pub struct Struct {
        /// The name of the type.
        pub name: Option<String>,
        /// The bytes up to the end of its last member, where the layout is explicit. A runtime array counts as empty.
        pub size: Option<u64>,
        /// In their order of declaration.
        pub members: Vec<Member>,
    }

    /// A member of a struct.
    pub struct Member {
        /// Its name.
        pub name: Option<String>,
        /// Its type, with the strides of its arrays.
        #[cfg_attr(feature = "serde", serde(rename = "type"))]
        pub ty: Type,
        /// Its offset in bytes, where the layout is explicit.
        pub offset: Option<u64>,
        /// Its bytes, with the padding of its last element or column.
        pub size: Option<u64>,
        /// The bytes from one column of a matrix to the next, or from one row.
        pub matrix_stride: Option<u64>,
        /// Whether a matrix lies row by row.
        pub is_row_major: bool,
        /// Its first location, in an input or output block.
        pub location: Option<u32>,
        /// The built-in that it is.
        pub built_in: Option<&'static str>,
    }
}

impl Count {
    pub(crate) fn fixed(value: u32) -> Self {
        Self { value: Some(value.into()), is_specialized: false, specialization_id: None }
    }
}
