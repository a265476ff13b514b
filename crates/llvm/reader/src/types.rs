//! Interned types: equal types have equal handles, and a named struct equals only itself.

use cranelift_entity::{PrimaryMap, entity_impl};
use spiracle_support::{HashMap, limits};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Type(u32);
entity_impl!(Type, "type");

impl Type {
    pub const VOID: Self = Self(0);
    pub const LABEL: Self = Self(1);
    pub const METADATA: Self = Self(2);
    pub const I1: Self = Self(3);
    pub const I8: Self = Self(4);
    pub const I16: Self = Self(5);
    pub const I32: Self = Self(6);
    pub const I64: Self = Self(7);
    pub const HALF: Self = Self(8);
    pub const FLOAT: Self = Self(9);
    pub const DOUBLE: Self = Self(10);
}

keywords! {
    FloatKind {
        Half = "half", BFloat = "bfloat", Float = "float", Double = "double",
        X86Fp80 = "x86_fp80", Fp128 = "fp128", PpcFp128 = "ppc_fp128",
    }
}

impl FloatKind {
    pub fn bits(self) -> u32 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Float => 32,
            Self::Double => 64,
            Self::X86Fp80 => 80,
            Self::Fp128 | Self::PpcFp128 => 128,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeData {
    Void,
    Label,
    Metadata,
    Token,
    Int(u32),
    Float(FloatKind),
    /// The readers leave `pointee` empty. It is there for consumers that recover one.
    Pointer {
        space: u32,
        pointee: Option<Type>,
    },
    Vector {
        element: Type,
        length: u32,
    },
    Array {
        element: Type,
        length: u64,
    },
    Struct(Box<StructType>),
    Function(Box<Signature>),
    Target(Box<TargetType>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct StructType {
    pub name: Option<Box<str>>,
    pub members: Vec<Type>,
    pub packed: bool,
    pub opaque: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub result: Type,
    pub parameters: Vec<Type>,
    pub variadic: bool,
}

/// A type such as `target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TargetType {
    pub name: Box<str>,
    pub types: Vec<Type>,
    pub integers: Vec<u32>,
}

/// The types of a module. The parts of a type always have lower handles than the type itself,
/// except in a named struct that was used before its definition.
#[derive(Clone, Debug)]
pub struct Types {
    data: PrimaryMap<Type, TypeData>,
    interned: HashMap<TypeData, Type>,
}

impl Default for Types {
    fn default() -> Self {
        let mut types = Self { data: PrimaryMap::new(), interned: HashMap::default() };
        let integers = [1, 8, 16, 32, 64].map(TypeData::Int);
        let floats = [FloatKind::Half, FloatKind::Float, FloatKind::Double].map(TypeData::Float);
        for data in
            [TypeData::Void, TypeData::Label, TypeData::Metadata].into_iter().chain(integers).chain(floats)
        {
            types.intern(data);
        }
        types
    }
}

impl std::ops::Index<Type> for Types {
    type Output = TypeData;

    #[inline]
    fn index(&self, ty: Type) -> &TypeData {
        &self.data[ty]
    }
}

impl Types {
    pub fn intern(&mut self, data: TypeData) -> Type {
        *self.interned.entry(data).or_insert_with_key(|data| self.data.push(data.clone()))
    }

    /// Interns a type that a file describes, unless it is malformed or over a limit.
    pub(crate) fn try_intern(&mut self, data: TypeData) -> Result<Type, String> {
        match data {
            TypeData::Int(bits) if !(1..=limits::INTEGER_BITS).contains(&bits) => {
                Err(format!("an integer type must have 1 to {} bits", limits::INTEGER_BITS))
            }
            TypeData::Vector { length, .. } if !(1..=limits::VECTOR_LANES).contains(&length) => {
                Err(format!("a vector type must have 1 to {} elements", limits::VECTOR_LANES))
            }
            TypeData::Vector { element, .. }
                if !matches!(
                    self[element],
                    TypeData::Int(_) | TypeData::Float(_) | TypeData::Pointer { .. }
                ) =>
            {
                Err(format!("a vector cannot hold `{}`", self.display(element)))
            }
            _ => Ok(self.intern(data)),
        }
    }

    pub(crate) fn named_struct(&mut self, name: Box<str>) -> Type {
        let opaque = StructType { name: Some(name), opaque: true, ..StructType::default() };
        self.data.push(TypeData::Struct(Box::new(opaque)))
    }

    pub(crate) fn define_struct(&mut self, ty: Type, members: Vec<Type>, packed: bool) {
        if let TypeData::Struct(body) = &mut self.data[ty] {
            (body.members, body.packed, body.opaque) = (members, packed, false);
        }
    }

    pub fn handles(&self) -> impl DoubleEndedIterator<Item = Type> + ExactSizeIterator + Clone + use<> {
        (0..self.data.len() as u32).map(Type)
    }

    pub fn int(&mut self, bits: u32) -> Type {
        self.intern(TypeData::Int(bits))
    }

    pub fn pointer(&mut self, space: u32) -> Type {
        self.intern(TypeData::Pointer { space, pointee: None })
    }

    pub fn vector(&mut self, element: Type, length: u32) -> Type {
        self.intern(TypeData::Vector { element, length })
    }

    pub fn array(&mut self, element: Type, length: u64) -> Type {
        self.intern(TypeData::Array { element, length })
    }

    pub fn tuple(&mut self, members: Vec<Type>, packed: bool) -> Type {
        self.intern(TypeData::Struct(Box::new(StructType { members, packed, ..StructType::default() })))
    }

    /// `element`, in as many lanes as `shape` has.
    pub fn shaped_like(&mut self, shape: Type, element: Type) -> Type {
        self.lanes(shape).map_or(element, |length| self.vector(element, length))
    }

    /// `ty` with the length of `shape`, if that is a vector and `ty` has something to put in one.
    pub(crate) fn lanes_like(&mut self, shape: Type, ty: Type) -> Type {
        let vector = self.lanes(shape).map(|length| TypeData::Vector { element: self.scalar(ty), length });
        vector.and_then(|vector| self.try_intern(vector).ok()).unwrap_or(ty)
    }

    /// The length of a vector type.
    #[inline]
    pub fn lanes(&self, ty: Type) -> Option<u32> {
        if let TypeData::Vector { length, .. } = self[ty] { Some(length) } else { None }
    }

    /// The element of a vector type, and any other type itself.
    #[inline]
    pub fn scalar(&self, ty: Type) -> Type {
        if let TypeData::Vector { element, .. } = self[ty] { element } else { ty }
    }

    /// The width of an integer, or of each lane of an integer vector.
    #[inline]
    pub fn int_bits(&self, ty: Type) -> Option<u32> {
        if let TypeData::Int(bits) = self[self.scalar(ty)] { Some(bits) } else { None }
    }

    #[inline]
    pub fn float_kind(&self, ty: Type) -> Option<FloatKind> {
        if let TypeData::Float(kind) = self[self.scalar(ty)] { Some(kind) } else { None }
    }

    /// The address space of a pointer, or of each lane of a vector of pointers.
    #[inline]
    pub fn space(&self, ty: Type) -> Option<u32> {
        if let TypeData::Pointer { space, .. } = self[self.scalar(ty)] { Some(space) } else { None }
    }

    #[inline]
    pub fn is_pointer(&self, ty: Type) -> bool {
        matches!(self[ty], TypeData::Pointer { .. })
    }

    pub fn is_aggregate(&self, ty: Type) -> bool {
        matches!(self[ty], TypeData::Struct(_) | TypeData::Array { .. })
    }

    /// The width of a number, or of each lane of a vector of numbers.
    pub fn scalar_bits(&self, ty: Type) -> Option<u32> {
        self.int_bits(ty).or_else(|| self.float_kind(ty).map(FloatKind::bits))
    }

    /// How many members a struct, an array or a vector has.
    pub fn member_count(&self, ty: Type) -> Option<u64> {
        match &self[ty] {
            TypeData::Vector { length, .. } => Some(u64::from(*length)),
            TypeData::Array { length, .. } => Some(*length),
            TypeData::Struct(body) => Some(body.members.len() as u64),
            _ => None,
        }
    }

    /// The type that `index` selects. As in an address, it may lie past the end of an array or vector.
    pub fn member(&self, ty: Type, index: u64) -> Option<Type> {
        match &self[ty] {
            TypeData::Vector { element, .. } | TypeData::Array { element, .. } => Some(*element),
            TypeData::Struct(body) => body.members.get(usize::try_from(index).ok()?).copied(),
            _ => None,
        }
    }

    /// The type that the indices of an `extractvalue` select.
    pub fn nested_member(&self, ty: Type, indices: impl IntoIterator<Item = u32>) -> Option<Type> {
        indices.into_iter().map(u64::from).try_fold(ty, |ty, index| {
            self.member(ty, index).filter(|_| self.is_aggregate(ty) && Some(index) < self.member_count(ty))
        })
    }

    /// The types that `ty` is directly made of.
    pub fn parts(&self, ty: Type) -> impl Iterator<Item = Type> + Clone {
        let (one, many): (_, &[Type]) = match &self[ty] {
            TypeData::Vector { element, .. } | TypeData::Array { element, .. } => (Some(*element), &[]),
            TypeData::Struct(body) => (None, &body.members),
            TypeData::Function(signature) => (Some(signature.result), &signature.parameters),
            TypeData::Target(target) => (None, &target.types),
            _ => (None, &[]),
        };
        one.into_iter().chain(many.iter().copied())
    }

    /// The type as LLVM writes it, for messages. A very long one is cut short.
    pub fn display(&self, ty: Type) -> String {
        let mut text = String::new();
        self.write(ty, &mut text);
        text
    }

    fn write(&self, ty: Type, text: &mut String) {
        let mut enclose = |open: &str, parts: &[Type], close: &str| {
            text.push_str(open);
            for (at, &part) in parts.iter().enumerate() {
                text.push_str(if at == 0 { "" } else { ", " });
                if text.len() > 100 {
                    text.push_str("...");
                    break;
                }
                self.write(part, text);
            }
            text.push_str(close);
        };
        match &self[ty] {
            TypeData::Void => text.push_str("void"),
            TypeData::Label => text.push_str("label"),
            TypeData::Metadata => text.push_str("metadata"),
            TypeData::Token => text.push_str("token"),
            TypeData::Int(bits) => text.push_str(&format!("i{bits}")),
            TypeData::Float(kind) => text.push_str(kind.keyword()),
            TypeData::Pointer { space: 0, .. } => text.push_str("ptr"),
            TypeData::Pointer { space, .. } => text.push_str(&format!("ptr addrspace({space})")),
            TypeData::Vector { element, length } => enclose(&format!("<{length} x "), &[*element], ">"),
            TypeData::Array { element, length } => enclose(&format!("[{length} x "), &[*element], "]"),
            TypeData::Struct(body) => match &body.name {
                Some(name) => text.push_str(&format!("%{name}")),
                None if body.packed => enclose("<{ ", &body.members, " }>"),
                None => enclose("{ ", &body.members, " }"),
            },
            TypeData::Function(signature) => {
                enclose("function (", &signature.parameters, ")");
            }
            TypeData::Target(target) => text.push_str(&format!("target(\"{}\")", target.name)),
        }
    }
}
