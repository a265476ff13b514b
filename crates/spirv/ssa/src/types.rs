//! Asking about types, constants and imports.

use spiracle_grammar::{ExtInstSet, Op, StorageClass};

use crate::{Global, Globals, Operand, Type, string_of};

impl Globals {
    /// The scalar type of a vector, with the number of its lanes. Any other type is its own one lane.
    pub fn lanes(&self, ty: Type) -> (Type, u32) {
        let declaration = self.get(ty);
        match (declaration.op, declaration.global(0), declaration.literal(1)) {
            (Op::TypeVector, Some(scalar), Some(count)) => (Type(scalar), count),
            _ => (ty, 1),
        }
    }

    /// The storage class of a pointer, typed or not.
    pub fn storage_class(&self, pointer: Type) -> Option<StorageClass> {
        let pointer = self.get(pointer);
        matches!(pointer.op, Op::TypePointer | Op::TypeUntypedPointerKHR).then(|| pointer.literal(0))?
    }

    pub fn pointee(&self, pointer: Type) -> Option<Type> {
        let pointer = self.get(pointer);
        pointer.global(1).filter(|_| pointer.op == Op::TypePointer).map(Type)
    }

    /// The type inside any number of arrays.
    pub fn without_arrays(&self, mut ty: Type) -> Type {
        loop {
            let outer = self.get(ty);
            match (outer.op, outer.global(0)) {
                (Op::TypeArray | Op::TypeRuntimeArray, Some(element)) => ty = Type(element),
                _ => return ty,
            }
        }
    }

    /// The bits of a scalar constant that cannot be specialized.
    pub fn constant_bits(&self, constant: Global) -> Option<u64> {
        let constant = self.get(constant);
        let word = |at| u64::from(constant.literal::<u32>(at).unwrap_or(0));
        let is_scalar = |ty| matches!(self.get(ty).op, Op::TypeBool | Op::TypeInt | Op::TypeFloat);
        match constant.op {
            Op::ConstantTrue => Some(1),
            Op::ConstantFalse => Some(0),
            Op::ConstantNull if constant.ty.is_some_and(is_scalar) => Some(0),
            Op::Constant if constant.operands.len() <= 2 => Some(word(0) | word(1) << 32),
            _ => None,
        }
    }

    /// [`Self::constant_bits`] for an operand of any kind.
    #[inline]
    pub fn constant_bits_of(&self, operand: Operand) -> Option<u64> {
        self.constant_bits(operand.as_global()?)
    }

    /// The name in an `OpExtInstImport`.
    pub fn import_name(&self, import: Global) -> String {
        String::from_utf8_lossy(&string_of(self.get(import).operands)).into_owned()
    }

    pub fn is_debug_import(&self, import: Global) -> bool {
        self.extended_set(import).is_some_and(ExtInstSet::is_debug_info)
    }

    /// The extended set that `import` stands for, if the grammar knows it.
    pub fn extended_set(&self, import: Global) -> Option<ExtInstSet> {
        // Passes ask for each extended instruction, so this allocates nothing. No known name is longer.
        let mut bytes = [0; 64];
        for (chunk, operand) in bytes.chunks_exact_mut(4).zip(self.get(import).operands) {
            chunk.copy_from_slice(&operand.as_literal::<u32>()?.to_le_bytes());
        }
        let name = bytes.split(|&byte| byte == 0).next()?;
        ExtInstSet::from_import_name(str::from_utf8(name).ok()?)
    }
}
