//! Types, with everything that depends on their parts worked out once, at their declaration.

use std::fmt;
use std::ops::Deref;

use spiracle_binary::{Id, Instruction};
use spiracle_grammar::{Capability, Decoration, FPEncoding, Op, StorageClass};
use spiracle_support::HashSet;

use crate::bit_set::bit_set;
use crate::want::{Forms, Scalars, Want};
use crate::{Model, Role};

bit_set! {
    /// What a type is or contains, at any depth.
    Holds(u32) {
        BOOL = 0,
        /// An 8-bit integer in a module without `Int8`.
        STORED_8_BIT = 1,
        /// A 16-bit number in a module without `Int16` or `Float16`, as fits.
        STORED_16_BIT = 2,
        BFLOAT16 = 3,
        FLOAT8 = 4,
        /// `Float4EXT` or `Float6EXT`.
        SUB_BYTE_FLOAT = 5,
        /// The 8-bit formats of OCP microscaling.
        SCALE_FLOAT = 6,
        MATRIX = 7,
        RUNTIME_ARRAY = 8,
        COOPERATIVE_MATRIX = 9,
        /// An `OpTypeVectorIdEXT`.
        ID_VECTOR = 10,
        LONG_VECTOR = 11,
        SPECIALIZED_VECTOR = 12,
        /// A logical pointer into a class that never has variable pointers.
        FIXED_POINTER = 13,
        STORAGE_BUFFER_POINTER = 14,
        WORKGROUP_POINTER = 15,
        PHYSICAL_POINTER = 16,
        /// An image, sampler or sampled image.
        TEXTURE = 17,
        /// Anything that a descriptor heap holds.
        DESCRIPTOR = 18,
        /// An opaque type that is not a descriptor.
        OTHER_OPAQUE = 19,
        /// A struct decorated `Block` or `BufferBlock`.
        BLOCK = 20,
        /// A struct with built-in members.
        BUILT_IN = 21,
        /// A type that `OpConstantNull` cannot have.
        NO_NULL = 22,
        /// A decoration of explicit layout.
        LAYOUT = 23,
        SAMPLED_IMAGE = 24,
    }
}

impl Holds {
    pub const STORAGE_ONLY: Self = Self::STORED_8_BIT.or(Self::STORED_16_BIT);
    pub const LOGICAL_POINTER: Self =
        Self::FIXED_POINTER.or(Self::STORAGE_BUFFER_POINTER).or(Self::WORKGROUP_POINTER);
    pub const MICROSCALING: Self = Self::SUB_BYTE_FLOAT.or(Self::SCALE_FLOAT);
}

#[derive(Clone, Debug, Default)]
pub struct TypeInfo<'m> {
    /// Zero for what is not a type.
    pub id: Id,
    pub op: Op,
    pub inputs: &'m [u32],
    pub(crate) form: Forms,
    /// The kind, width and encoding are those of a number, or of the numbers in a vector or matrix.
    pub(crate) scalar: Scalars,
    pub width: u32,
    pub encoding: Option<FPEncoding>,
    /// The components of a vector, columns of a matrix or elements of an array; 1 for a scalar; 0 if unknown.
    pub length: u32,
    pub holds: Holds,
    /// How many structs are nested here.
    pub struct_depth: u32,
    /// The size in bytes of the largest scalar within.
    pub largest_scalar: u32,
    /// The scalar of a vector or matrix, or else the type itself.
    pub(crate) component: Id,
    /// The type inside all of its arrays.
    pub(crate) innermost: Id,
    pub(crate) value_role: Role,
}

impl<'m> TypeInfo<'m> {
    pub(crate) fn new(model: &Model<'m>, instruction: Instruction<'m>) -> Self {
        let (id, op) = (instruction.result().unwrap_or_default(), instruction.op());
        let mut ty =
            Self { id, op, inputs: instruction.inputs(), component: id, innermost: id, ..Self::default() };
        let count = || model.constant(instruction.input(1)).map_or(0, |n| n.try_into().unwrap_or(u32::MAX));
        match op {
            Op::TypeBool | Op::TypeInt | Op::TypeFloat => ty.describe_scalar(model, instruction),
            Op::TypeVector => ty.describe_aggregate(model, Forms::VECTOR, instruction.input(1)),
            Op::TypeVectorIdEXT => ty.describe_aggregate(model, Forms::VECTOR, count()),
            Op::TypeMatrix => ty.describe_aggregate(model, Forms::MATRIX, instruction.input(1)),
            Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV => {
                ty.describe_aggregate(model, Forms::COOPERATIVE, 0);
            }
            Op::TypeArray | Op::TypeRuntimeArray | Op::TypeNodePayloadArrayAMDX => {
                ty.include(model, instruction.input(0));
                (ty.length, ty.innermost) = (count(), model.ty(instruction.input(0)).innermost);
            }
            Op::TypeStruct => {
                ty.inputs.iter().for_each(|&member| ty.include(model, Id(member)));
                ty.struct_depth += 1;
            }
            Op::TypeTensorARM => ty.include(model, instruction.input(0)),
            Op::TypePointer | Op::TypeUntypedPointerKHR => ty.largest_scalar = model.pointer_width() / 8,
            _ => {}
        }
        ty.holds |= ty.own_holds(model);
        if ty.is_array() || ty.is_struct() {
            use Decoration as D;
            let is_layout = |kind| {
                matches!(
                    kind,
                    D::Block
                        | D::BufferBlock
                        | D::Offset
                        | D::OffsetIdEXT
                        | D::ArrayStride
                        | D::ArrayStrideIdEXT
                        | D::MatrixStride
                )
            };
            ty.holds |=
                Holds::LAYOUT.when(model.decorations.within(id).iter().any(|row| is_layout(row.kind)));
        }
        ty
    }

    fn describe_scalar(&mut self, model: &Model<'_>, instruction: Instruction<'_>) {
        (self.form, self.length, self.width) = (Forms::SCALAR, 1, instruction.input(0));
        self.largest_scalar = self.width / 8;
        self.scalar = match (self.op, instruction.inputs().get(1)) {
            (Op::TypeBool, _) => Scalars::BOOL,
            (Op::TypeInt, Some(0)) => Scalars::UNSIGNED,
            (Op::TypeInt, _) => Scalars::SIGNED,
            (_, encoding) => {
                self.encoding = encoding.map(|&word| word.into());
                Scalars::FLOAT
            }
        };
        self.holds = match (self.op, self.width, self.encoding) {
            (Op::TypeBool, ..) => Holds::BOOL,
            (Op::TypeInt, 8, _) => Holds::STORED_8_BIT.when(!model.has(Capability::Int8)),
            (Op::TypeInt, 16, _) => Holds::STORED_16_BIT.when(!model.has(Capability::Int16)),
            (_, 16, None) => Holds::STORED_16_BIT.when(!model.has(Capability::Float16)),
            (_, _, None) => Holds::NONE,
            (_, _, Some(FPEncoding::BFloat16KHR)) => Holds::BFLOAT16,
            (_, _, Some(FPEncoding::Float8E4M3EXT | FPEncoding::Float8E5M2EXT)) => Holds::FLOAT8,
            (_, 8, _) => Holds::SCALE_FLOAT,
            _ => Holds::SUB_BYTE_FLOAT,
        };
    }

    fn describe_aggregate(&mut self, model: &Model<'_>, form: Forms, length: u32) {
        let element = model.ty(self.input(0));
        (self.form, self.length) = (form, length);
        self.component = if form == Forms::MATRIX { element.element().id } else { self.input(0) };
        (self.scalar, self.width, self.encoding) = (element.scalar, element.width, element.encoding);
        self.include(model, element.id);
    }

    fn include(&mut self, model: &Model<'_>, part: Id) {
        let ty = model.ty(part);
        self.holds |= ty.holds;
        self.struct_depth = self.struct_depth.max(ty.struct_depth);
        self.largest_scalar = self.largest_scalar.max(ty.largest_scalar);
        // Only a forward pointer may be declared later.
        if !ty.exists() {
            self.holds |= Holds::PHYSICAL_POINTER;
            self.largest_scalar = self.largest_scalar.max(model.pointer_width() / 8);
        }
    }

    fn own_holds(&self, model: &Model<'_>) -> Holds {
        let long = Holds::LONG_VECTOR.when(self.length > 4);
        match self.op {
            Op::TypeBool | Op::TypeInt | Op::TypeFloat | Op::TypeArray => Holds::NONE,
            Op::TypeEvent | Op::TypeDeviceEvent | Op::TypeReserveId | Op::TypeQueue => Holds::OTHER_OPAQUE,
            Op::TypeVector => long,
            Op::TypeVectorIdEXT => Holds::ID_VECTOR | long | Holds::SPECIALIZED_VECTOR.when(self.length == 0),
            Op::TypeMatrix => Holds::MATRIX,
            Op::TypeRuntimeArray => Holds::RUNTIME_ARRAY | Holds::NO_NULL,
            Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV => Holds::COOPERATIVE_MATRIX,
            Op::TypeStruct => {
                let has = |kind| model.decorations.has_within(self.id, kind);
                Holds::BLOCK.when(has(Decoration::Block) || has(Decoration::BufferBlock))
                    | Holds::BUILT_IN.when(has(Decoration::BuiltIn))
            }
            Op::TypePointer | Op::TypeUntypedPointerKHR => match self.input(0) {
                StorageClass::PhysicalStorageBuffer => Holds::PHYSICAL_POINTER | Holds::NO_NULL,
                StorageClass::StorageBuffer => Holds::STORAGE_BUFFER_POINTER,
                StorageClass::Workgroup => Holds::WORKGROUP_POINTER,
                _ => Holds::FIXED_POINTER,
            },
            Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage => {
                Holds::TEXTURE
                    | Holds::DESCRIPTOR
                    | Holds::NO_NULL
                    | Holds::SAMPLED_IMAGE.when(self.op == Op::TypeSampledImage)
            }
            Op::TypeAccelerationStructureKHR | Op::TypeBufferEXT => Holds::DESCRIPTOR | Holds::NO_NULL,
            Op::TypeTensorARM => Holds::DESCRIPTOR | Holds::NO_NULL.when(self.inputs.len() < 3),
            Op::TypeOpaque
            | Op::TypePipe
            | Op::TypePipeStorage
            | Op::TypeNamedBarrier
            | Op::TypeRayQueryKHR
            | Op::TypeHitObjectNV
            | Op::TypeHitObjectEXT => Holds::OTHER_OPAQUE | Holds::NO_NULL,
            _ => Holds::NO_NULL,
        }
    }

    #[inline]
    pub fn exists(&self) -> bool {
        self.op != Op::Nop
    }

    /// A word after the result; zero if it is missing.
    #[inline]
    pub fn input<T: From<u32>>(&self, at: usize) -> T {
        self.inputs.get(at).copied().unwrap_or(0).into()
    }

    /// The storage class of a pointer, typed or not.
    #[inline]
    pub fn storage_class(&self) -> Option<StorageClass> {
        self.is_pointer().then(|| self.input(0))
    }

    #[inline]
    pub fn is_pointer(&self) -> bool {
        matches!(self.op, Op::TypePointer | Op::TypeUntypedPointerKHR)
    }

    #[inline]
    pub fn is_untyped_pointer(&self) -> bool {
        self.op == Op::TypeUntypedPointerKHR
    }

    #[inline]
    pub fn is_void(&self) -> bool {
        self.op == Op::TypeVoid
    }

    #[inline]
    pub fn is_struct(&self) -> bool {
        self.op == Op::TypeStruct
    }

    /// Whether it is an array, with a length or without.
    #[inline]
    pub fn is_array(&self) -> bool {
        matches!(self.op, Op::TypeArray | Op::TypeRuntimeArray)
    }

    #[inline]
    pub fn is_scalar(&self) -> bool {
        self.form == Forms::SCALAR
    }

    #[inline]
    pub fn is_vector(&self) -> bool {
        self.form == Forms::VECTOR
    }

    #[inline]
    pub fn is_cooperative_matrix(&self) -> bool {
        self.form == Forms::COOPERATIVE
    }

    pub fn is_composite(&self) -> bool {
        self.is_struct()
            || self.is_array()
            || self.form.any(Forms::VECTOR | Forms::MATRIX | Forms::COOPERATIVE)
    }

    /// Whether its length is `length`, or is not known until specialization.
    #[inline]
    pub fn may_have_length(&self, length: u32) -> bool {
        self.length == length || self.length == 0 || length == 0
    }
}

/// A type, or the absence of one.
#[derive(Clone, Copy)]
pub struct Ty<'c> {
    model: &'c Model<'c>,
    info: &'c TypeInfo<'c>,
}

impl<'c> Ty<'c> {
    #[inline]
    pub(crate) fn new(model: &'c Model<'c>, info: &'c TypeInfo<'c>) -> Self {
        Self { model, info }
    }

    /// Whether the type has the shape that `want` describes.
    #[inline(always)]
    pub fn is(self, want: Want) -> bool {
        want.admits(self)
    }

    /// The type that an operand of the declaration names.
    #[inline]
    pub fn part(self, at: usize) -> Self {
        self.model.ty(self.input(at))
    }

    /// The types that the declaration names, from the operand `first` on.
    pub fn parts(self, first: usize) -> impl ExactSizeIterator<Item = Self> + Clone {
        self.info.inputs.get(first..).unwrap_or_default().iter().map(move |&part| self.model.ty(Id(part)))
    }

    /// The members of a struct. Any other type has none.
    pub fn members(self) -> impl ExactSizeIterator<Item = Self> + Clone {
        self.parts(if self.is_struct() { 0 } else { usize::MAX })
    }

    /// The element of an array, the column of a matrix or the component of a vector.
    #[inline]
    pub fn element(self) -> Self {
        let has_one = self.is_array()
            || self.form.any(Forms::VECTOR | Forms::MATRIX | Forms::COOPERATIVE)
            || matches!(self.op, Op::TypeNodePayloadArrayAMDX | Op::TypeTensorARM);
        self.model.ty(if has_one { self.input(0) } else { Id(0) })
    }

    /// The scalar of a vector or matrix. Any other type is its own component.
    #[inline]
    pub fn component(self) -> Self {
        self.model.ty(self.info.component)
    }

    #[inline]
    pub fn pointee(self) -> Self {
        self.model.ty(if self.op == Op::TypePointer { self.input(1) } else { Id(0) })
    }

    /// The element of an array, or the type itself.
    pub fn without_array(self) -> Self {
        if self.is_array() { self.part(0) } else { self }
    }

    /// The type inside any number of arrays.
    pub fn without_arrays(self) -> Self {
        self.model.ty(self.innermost)
    }

    pub fn has(self, decoration: Decoration) -> bool {
        self.model.decorations.has(self.id, decoration)
    }

    /// Whether it is decorated `Block` or `BufferBlock`.
    pub fn is_block(self) -> bool {
        self.holds.any(Holds::BLOCK) && (self.has(Decoration::Block) || self.has(Decoration::BufferBlock))
    }

    /// Whether two aggregates have the same structure, and `agree` accepts each pair of differing ones.
    pub fn matches_logically(self, other: Self, agree: impl Fn(Self, Self) -> bool) -> bool {
        let (mut pending, mut seen) = (vec![(self, other)], HashSet::default());
        while let Some((a, b)) = pending.pop() {
            if a == b || !seen.insert((a.id, b.id)) {
                continue;
            }
            let same_length = || a.input::<Id>(1) == b.input(1) || a.length != 0 && a.length == b.length;
            match a.op {
                _ if a.op != b.op || !agree(a, b) => return false,
                Op::TypeArray if same_length() => pending.push((a.element(), b.element())),
                Op::TypeStruct if a.inputs.len() == b.inputs.len() => {
                    pending.extend(a.members().zip(b.members()));
                }
                _ => return false,
            }
        }
        true
    }
}

/// A value for each type, worked out from those of its parts.
#[derive(Default)]
pub struct ByType<T>(Vec<T>);

impl<T: Copy + Default> ByType<T> {
    pub fn new(model: &Model<'_>, derive: impl Fn(&Self, Ty<'_>) -> T) -> Self {
        let mut table = Self::default();
        model.types().for_each(|ty| table.push(derive(&table, ty)));
        table
    }

    /// Adds the value of the next type in [`Model::types`].
    pub fn push(&mut self, value: T) {
        self.0.push(value);
    }

    /// The default stands in for a forward pointer that is not reached yet.
    pub fn get(&self, ty: Ty<'_>) -> T {
        let row = ty.model.def(ty.id).number as usize;
        self.0.get(row.wrapping_sub(1)).copied().unwrap_or_default()
    }
}

impl<'c> Deref for Ty<'c> {
    type Target = TypeInfo<'c>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        self.info
    }
}

impl PartialEq for Ty<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.info, other.info)
    }
}

/// Spells out numbers and vectors, as `f32` or `vec3<u32>`, and gives the id of anything else.
impl fmt::Display for Ty<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.op, self.encoding) {
            (Op::Nop, _) => f.write_str("missing"),
            (Op::TypeVoid, _) => f.write_str("void"),
            (Op::TypeBool, _) => f.write_str("bool"),
            (Op::TypeInt, _) if self.scalar == Scalars::SIGNED => write!(f, "i{}", self.width),
            (Op::TypeInt, _) => write!(f, "u{}", self.width),
            (Op::TypeFloat, None) => write!(f, "f{}", self.width),
            (Op::TypeFloat, Some(encoding)) => write!(f, "{encoding}"),
            (Op::TypeVector, _) if self.element().is_scalar() => {
                write!(f, "vec{}<{}>", self.length, self.element())
            }
            (op, _) => write!(f, "{} ({op})", self.id),
        }
    }
}
