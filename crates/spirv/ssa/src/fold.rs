//! Between globals and the evaluator: the shapes of types, and the components of constants.

use spiracle_evaluate::{Accuracy, Conversion, Float, Format, Opcode, Operation, Shape};
use spiracle_grammar::{Capability, Decoration, Op};

use crate::{Global, Globals, Instruction, Operand, Type};

impl Globals {
    /// The shape of a scalar, a vector or a matrix whose format the evaluator has.
    pub fn shape(&self, ty: Type) -> Option<Shape> {
        let declaration = self.get(ty);
        match declaration.op {
            Op::TypeVector | Op::TypeMatrix => {
                let part = self.shape(Type(declaration.global(0)?))?;
                Some(part.format.vector(part.count * declaration.literal::<u32>(1)? as usize))
            }
            op => Format::declared(op, declaration.literal(0).unwrap_or(1), declaration.literal(1))
                .map(Format::scalar),
        }
    }

    /// The constant that `instruction` gives, if its operands are constants that cannot be specialized, and
    /// its result is defined and at least as accurate as `least`.
    ///
    /// A module may use a narrow type only to store it, and then cannot have constants of it. The
    /// `capabilities` that it declares tell.
    pub fn fold(
        &mut self,
        instruction: Instruction<'_>,
        least: Accuracy,
        capabilities: &[Capability],
    ) -> Option<Global> {
        let mut shapes = Vec::new();
        let mut operands = Vec::new();
        for operand in
            instruction.arguments().iter().filter(|operand| !matches!(operand, Operand::Literal(_)))
        {
            let constant = operand.as_global()?;
            shapes.push(self.shape(self.get(constant).ty?)?);
            operands.push(self.components(constant)?);
        }

        let ty = instruction.ty?;
        let results: Vec<Shape> = match self.get(ty).op {
            Op::TypeStruct => {
                self.parts(ty).into_iter().map(|member| self.shape(member)).collect::<Option<_>>()?
            }
            _ => vec![self.shape(ty)?],
        };
        let operation = self.operation(instruction, &shapes, &results)?;
        if operation.accuracy() < least
            || !results.iter().all(|shape| has_constants(shape.format, capabilities))
        {
            return None;
        }
        let mut components = vec![0; operation.result_count()];
        operation.apply(&operands.iter().map(Vec::as_slice).collect::<Vec<_>>(), &mut components).ok()?;
        self.constant_of(ty, &mut components.into_iter())
    }

    /// What `instruction` does to values of these shapes, as its decorations have it.
    pub fn operation(
        &self,
        instruction: Instruction<'_>,
        operands: &[Shape],
        results: &[Shape],
    ) -> Option<Operation> {
        let opcode = match instruction.op {
            Op::ExtInst => {
                Opcode::extended(self.extended_set(instruction.global(0)?)?, instruction.literal(1)?)?
            }
            op => op.into(),
        };
        Operation::decorated(opcode, operands, results, self.conversion(instruction))
    }

    /// The decorations that change what a conversion gives.
    pub fn conversion(&self, instruction: Instruction<'_>) -> Conversion {
        let decorations = instruction.attached.decorations;
        Conversion {
            rounding: self.decoration_literal(decorations, Decoration::FPRoundingMode),
            saturates: self.has_decoration(decorations, Decoration::SaturatedConversion),
        }
    }

    /// The bits of each scalar of a constant that has a [shape](Self::shape) and cannot be specialized.
    pub fn components(&self, constant: Global) -> Option<Vec<u64>> {
        let definition = self.get(constant);
        let shape = self.shape(definition.ty?)?;
        match definition.op {
            Op::ConstantNull => Some(vec![0; shape.count]),
            Op::ConstantComposite | Op::ConstantCompositeReplicateEXT => {
                let mut components = Vec::with_capacity(shape.count);
                for part in definition.operands {
                    components.extend(self.components(part.as_global()?)?);
                }
                Some(components.into_iter().cycle().take(shape.count).collect())
            }
            _ => Some(vec![self.constant_bits(constant)? & shape.format.mask()]),
        }
    }

    /// Interns a constant of `ty`, and takes the bits of its scalars from `components`.
    pub fn constant_of(&mut self, ty: Type, components: &mut impl Iterator<Item = u64>) -> Option<Global> {
        let declaration = self.get(ty);
        let (op, operands) = match declaration.op {
            Op::TypeBool if components.next()? == 0 => (Op::ConstantFalse, Vec::new()),
            Op::TypeBool => (Op::ConstantTrue, Vec::new()),
            Op::TypeInt | Op::TypeFloat => {
                let format = self.shape(ty)?.format;
                let is_signed = declaration.op == Op::TypeInt && declaration.literal(1) == Some(1u32);
                // The words of a signed integer are filled with its sign.
                let bits = components.next()?;
                let bits = if is_signed { format.signed(bits) as u64 } else { bits };
                let words = (0..format.width().div_ceil(32)).map(|word| (bits >> (32 * word)) as u32);
                (Op::Constant, words.map(Operand::Literal).collect())
            }
            Op::TypeVector | Op::TypeMatrix | Op::TypeStruct => {
                let parts = self.parts(ty).into_iter().map(|part| self.constant_of(part, components));
                (Op::ConstantComposite, parts.map(|part| part.map(Operand::from)).collect::<Option<_>>()?)
            }
            _ => return None,
        };
        Some(self.intern(Instruction::new(op, Some(ty), &operands)))
    }

    /// The type of each constituent of a vector, a matrix or a struct.
    fn parts(&self, ty: Type) -> Vec<Type> {
        let declaration = self.get(ty);
        let named = declaration.globals().map(Type);
        match declaration.literal::<u32>(1) {
            Some(count) => named.flat_map(|part| std::iter::repeat_n(part, count as usize)).collect(),
            None => named.collect(),
        }
    }
}

fn has_constants(format: Format, capabilities: &[Capability]) -> bool {
    match format {
        Format::Int(8) => capabilities.contains(&Capability::Int8),
        Format::Int(16) => capabilities.contains(&Capability::Int16),
        Format::Float(Float::F16) => capabilities.contains(&Capability::Float16),
        _ => true,
    }
}
