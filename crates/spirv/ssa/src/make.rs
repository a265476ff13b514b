//! Making the types, constants and variables that new code needs.

use spiracle_evaluate::Format;
use spiracle_grammar::{Decoration, ExtInstSet, FunctionControl, Op, StorageClass};

use crate::{Attached, Global, Globals, Instruction, Notes, Operand, Type, string_operands};

impl Globals {
    pub fn intern_type(&mut self, op: Op, operands: &[Operand]) -> Type {
        Type(self.intern(Instruction::new(op, None, operands)))
    }

    pub fn void_type(&mut self) -> Type {
        self.intern_type(Op::TypeVoid, &[])
    }

    pub fn bool_type(&mut self) -> Type {
        self.intern_type(Op::TypeBool, &[])
    }

    /// One with no sign, which is the only kind that kernels have.
    pub fn int_type(&mut self, width: u32) -> Type {
        self.intern_type(Op::TypeInt, &[Operand::Literal(width), Operand::Literal(0)])
    }

    pub fn float_type(&mut self, width: u32) -> Type {
        self.intern_type(Op::TypeFloat, &[Operand::Literal(width)])
    }

    /// One lane gives the scalar itself.
    pub fn vector_type(&mut self, scalar: Type, lanes: u32) -> Type {
        match lanes {
            1 => scalar,
            _ => self.intern_type(Op::TypeVector, &[scalar.into(), Operand::Literal(lanes)]),
        }
    }

    pub fn pointer_type(&mut self, class: StorageClass, pointee: Type) -> Type {
        self.intern_type(Op::TypePointer, &[Operand::literal(class), pointee.into()])
    }

    /// With no length it is a runtime array. Only one in a buffer has a stride.
    pub fn array_type(&mut self, element: Type, length: Option<u32>, stride: Option<u32>) -> Type {
        let decorations = stride.map_or(Notes::default(), |stride| {
            self.with_decoration(Notes::default(), Decoration::ArrayStride, &[Operand::Literal(stride)])
        });
        let (op, operands) = match length {
            Some(length) => (Op::TypeArray, vec![element.into(), self.word_constant(length).into()]),
            None => (Op::TypeRuntimeArray, vec![element.into()]),
        };
        self.decorated_type(op, &operands, decorations)
    }

    /// One with no layout.
    pub fn struct_type(&mut self, members: &[Type]) -> Type {
        let operands: Vec<Operand> = members.iter().map(|&member| member.into()).collect();
        self.intern_type(Op::TypeStruct, &operands)
    }

    /// A struct of members at these offsets. The outermost one of a buffer is a `Block`.
    pub fn laid_out_struct_type(&mut self, members: &[(Type, u32)], is_block: bool) -> Type {
        let mut decorations = self.member_offsets(members.iter().map(|&(_, offset)| offset));
        if is_block {
            decorations = self.with_decoration(decorations, Decoration::Block, &[]);
        }
        let operands: Vec<Operand> = members.iter().map(|&(member, _)| member.into()).collect();
        self.decorated_type(Op::TypeStruct, &operands, decorations)
    }

    pub fn decorated_type(&mut self, op: Op, operands: &[Operand], decorations: Notes) -> Type {
        let attached = Attached { decorations, ..Attached::default() };
        Type(self.intern(Instruction { op, ty: None, operands, attached }))
    }

    /// The `OpFunction` of a new function.
    pub fn function_head(&mut self, result: Type, parameters: &[Type], attached: Attached) -> Global {
        let parts: Vec<Operand> = [result].iter().chain(parameters).map(|&part| part.into()).collect();
        let signature = self.intern_type(Op::TypeFunction, &parts);
        let operands = [Operand::literal(FunctionControl::None), signature.into()];
        self.add(Instruction { op: Op::Function, ty: Some(result), operands: &operands, attached })
    }

    /// `scalar`, or a vector of it with as many lanes as `like`.
    pub fn with_lanes_of(&mut self, scalar: Type, like: Type) -> Type {
        let (_, lanes) = self.lanes(like);
        self.vector_type(scalar, lanes)
    }

    /// A scalar or a vector with these bits in each lane. Any other type gives its null.
    pub fn splat(&mut self, ty: Type, bits: u64) -> Global {
        let mask = self.shape(ty).map_or(0, |shape| shape.format.mask());
        self.constant_of(ty, &mut std::iter::repeat(bits & mask)).unwrap_or_else(|| self.null(ty))
    }

    /// A scalar or a vector of floats, with the nearest to `number` in each lane.
    pub fn float_constant(&mut self, ty: Type, number: f64) -> Global {
        match self.shape(ty).map(|shape| shape.format) {
            Some(Format::Float(float)) => self.splat(ty, float.encode(number)),
            _ => self.null(ty),
        }
    }

    /// A constant of 32 bits with no sign, such as an index or a scope.
    pub fn word_constant(&mut self, word: impl Into<u32>) -> Global {
        let ty = self.int_type(32);
        self.intern(Instruction::new(Op::Constant, Some(ty), &[Operand::literal(word)]))
    }

    pub fn null(&mut self, ty: Type) -> Global {
        self.intern(Instruction::new(Op::ConstantNull, Some(ty), &[]))
    }

    pub fn undefined(&mut self, ty: Type) -> Global {
        self.intern(Instruction::new(Op::Undef, Some(ty), &[]))
    }

    /// An `OpString`.
    pub fn string(&mut self, text: &[u8]) -> Global {
        self.intern(Instruction::new(Op::String, None, &string_operands(text).collect::<Vec<_>>()))
    }

    /// The `OpExtInstImport` of a set.
    pub fn import(&mut self, set: ExtInstSet) -> Global {
        let name: Vec<_> = string_operands(set.import_name().as_bytes()).collect();
        self.intern(Instruction::new(Op::ExtInstImport, None, &name))
    }

    /// A new variable outside functions, with no initializer.
    pub fn variable(&mut self, class: StorageClass, pointee: Type, attached: Attached) -> Global {
        let ty = Some(self.pointer_type(class, pointee));
        self.add(Instruction { op: Op::Variable, ty, operands: &[Operand::literal(class)], attached })
    }

    /// A list of decorations whose parameters are literals.
    pub fn decorations(&mut self, rows: &[(Decoration, &[u32])]) -> Notes {
        rows.iter().fold(Notes::default(), |notes, &(kind, words)| {
            let parameters: Vec<_> = words.iter().copied().map(Operand::Literal).collect();
            self.with_decoration(notes, kind, &parameters)
        })
    }
}
