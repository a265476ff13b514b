//! Constants, and the expressions in the initializers of variables.

use spiracle_binary::Id;
use spiracle_grammar::Op;
use spiracle_llvm::{Constant, ConstantData, Instruction, Type, TypeData, Value};

use super::{Lowerer, Typed};

impl Lowerer {
    /// An integer, or the bits of a float, in every lane of `ty`.
    pub fn number(&mut self, ty: Type, value: i64) -> Id {
        let module = &mut self.program.module;
        if module.types.scalar_bits(ty).is_none() {
            return self.refuse(format!("`{}` is not a number", self.program.module.types.display(ty))).id;
        }
        let constant = module.constants.signed(&module.types, ty, value);
        self.constant(constant).id
    }

    /// All zeros. The handles that have no null get an undefined value.
    pub fn null(&mut self, ty: Type) -> Id {
        let op = if self.has_null(ty) { Op::ConstantNull } else { Op::Undef };
        let type_id = self.type_id(ty);
        self.builder.declare(op, Some(type_id), &[])
    }

    fn has_null(&mut self, ty: Type) -> bool {
        let TypeData::Target(target) = &self.program.module.types[ty] else { return true };
        !(target.name.contains("Image") || matches!(&*target.name, "spirv.Sampler" | "spirv.Pipe"))
    }

    /// A constant as the operand of an instruction.
    #[inline]
    pub(super) fn constant_operand(&mut self, constant: Constant) -> Typed {
        let constants = &self.program.module.constants;
        match constants[constant] {
            // Each use of `OpUndef` may see another value, so it would thaw a `freeze`.
            ConstantData::Undefined if self.function.has_freeze => {
                let ty = constants.type_of(constant);
                Typed { id: self.null(ty), ty }
            }
            ConstantData::Global(global) => self.address(global, constants.type_of(constant)),
            _ => self.constant(constant),
        }
    }

    #[inline]
    fn constant(&mut self, constant: Constant) -> Typed {
        if self.constants[constant] == Typed::VOID {
            self.constants[constant] = self.declare_constant(constant);
        }
        self.constants[constant]
    }

    /// A constant outside any function, converted to `ty`.
    pub(super) fn initializer(&mut self, constant: Constant, ty: Type) -> Id {
        let was_in_constant = std::mem::replace(&mut self.is_in_constant, true);
        let mut value = Typed { id: self.value_as(constant.into(), ty), ty };
        // A variable is not a constant, though what is computed from it is.
        if self.types().is_pointer(ty)
            && self.program.module.global_at(constant.into()).is_some()
            && !self.late_constants.contains(&value.id)
        {
            value = self.op(Op::Bitcast, ty, &[value.id]);
        }
        self.is_in_constant = was_in_constant;
        value.id
    }

    #[cold]
    fn declare_constant(&mut self, constant: Constant) -> Typed {
        let ty = self.program.module.constants.type_of(constant);
        let type_id = Some(self.type_id(ty));
        let id = match self.program.module.constants[constant].clone() {
            ConstantData::Bits(bits) if ty == Type::I1 => self.builder.declare(
                if bits == 0 { Op::ConstantFalse } else { Op::ConstantTrue },
                type_id,
                &[],
            ),
            ConstantData::Bits(bits) => self.builder.declare(Op::Constant, type_id, &self.literal(ty, bits)),
            ConstantData::Undefined => self.builder.declare(Op::Undef, type_id, &[]),
            ConstantData::Members(members) if !members.is_empty() => {
                let member = |&member: &Constant| {
                    let ty = self.program.module.constants.type_of(member);
                    let is_undefined = self.program.module.constants[member] == ConstantData::Undefined;
                    if is_undefined { self.null(ty) } else { self.initializer(member, ty) }
                };
                let members: Vec<Id> = members.iter().map(member).collect();
                self.composite_constant(ty, &members)
            }
            ConstantData::Zero | ConstantData::Members(_) => self.null(ty),
            ConstantData::Expression(op, flags, parts) => {
                let operands: Vec<Value> = parts.iter().map(|&part| part.into()).collect();
                return self.operation(&Instruction { flags, ..Instruction::new(op, ty) }, &operands);
            }
            _ => return self.refuse("this constant has no value in SPIR-V"),
        };
        Typed { id, ty }
    }

    pub fn composite_constant(&mut self, ty: Type, members: &[Id]) -> Id {
        let is_late = members.iter().any(|member| self.late_constants.contains(member));
        let (op, type_id) =
            (if is_late { Op::SpecConstantComposite } else { Op::ConstantComposite }, self.type_id(ty));
        let id = self.builder.declare(
            op,
            Some(type_id),
            &members.iter().map(|member| member.0).collect::<Vec<_>>(),
        );
        self.late_constants.extend(is_late.then_some(id));
        id
    }

    /// The words of a literal number of type `ty`.
    pub fn literal(&self, ty: Type, bits: u64) -> smallvec::SmallVec<[u32; 2]> {
        [bits as u32, (bits >> 32) as u32]
            .into_iter()
            .take(self.program.lane_bits(ty).div_ceil(32) as usize)
            .collect()
    }
}
