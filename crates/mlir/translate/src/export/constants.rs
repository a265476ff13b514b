//! Constants, and the other values that a function names but the module declares.

use spiracle_binary::Id;
use spiracle_dialect::types::SpirvType;
use spiracle_dialect::{Code, Pseudo, Spirv, constants, key};
use spiracle_grammar::Op as Opcode;
use spiracle_ir::verify::Checked;
use spiracle_ir::{Attr, AttrData, Op, Signedness, Type, sign_extend};

use super::{Exporter, Words};

/// An instruction's words, less its opcode, type and result.
const MOST_CONSTITUENTS: u64 = 0xffff - 3;

/// A splat of this many parts is hardly longer than its text.
const LONGEST_VECTOR: u64 = 16;

/// Whether the op is written only once its result is used.
#[inline]
pub(super) fn is_written_on_use(code: Code) -> bool {
    matches!(
        code,
        Code::Core(Opcode::Constant | Opcode::Undef | Opcode::ConstantCompositeReplicateEXT)
            | Code::Pseudo(Pseudo::AddressOf | Pseudo::ReferenceOf)
    )
}

/// A declaration with a type: its opcode, and its operands after the result.
type Declaration = (Opcode, Words);

impl Exporter<'_> {
    /// The result of an op that [`is_written_on_use`].
    pub(super) fn result_of(&mut self, op: Op) -> Checked<Id> {
        match self.ir.code(op) {
            Code::Pseudo(Pseudo::AddressOf) => self.referenced(op, key::VARIABLE),
            Code::Pseudo(_) => self.referenced(op, key::SPEC_CONSTANT),
            code => self.constant_op(op, code, self.ir.result_type(op)),
        }
    }

    /// The result of an op that the text has in a body and the binary has among its declarations.
    pub(super) fn operation(&mut self, op: Op, declaration: Declaration) -> Checked<Id> {
        let ir = self.ir;
        let ty = ir.result_type(op);
        let is_decorated = ir.attributes(op).len() > ir.def(op).map_or(0, |row| row.form.attributes.len());
        let id = if is_decorated { self.distinct(ty, declaration)? } else { self.shared(ty, declaration)? };
        self.name_shared(id, ir.location(op))?;
        self.decorate_op(op, id).map(|()| id)
    }

    fn constant_op(&mut self, op: Op, code: Code, ty: Type) -> Checked<Id> {
        let ir = self.ir;
        let value = ir.attr(op, key::VALUE);
        let is_decorated = ir.attributes(op).len() > usize::from(value.is_some());
        let is_plain = code == Opcode::Constant.into();
        let declaration = |this: &mut Self| match value {
            None => Ok((Opcode::Undef, Words::new())),
            Some(value) if is_plain => this.constant_instruction(value, ty),
            Some(value) => this.replicated(value, ty),
        };
        let id = match (value, self.constants.get(&(ir.dictionary(op), ty))) {
            (Some(value), _) if is_plain && !is_decorated => self.constant(value, ty)?,
            (_, Some(&id)) => id,
            _ if is_decorated => {
                let declaration = declaration(self)?;
                let id = self.distinct(ty, declaration)?;
                self.constants.insert((ir.dictionary(op), ty), id);
                self.decorate_op(op, id)?;
                id
            }
            _ => {
                let declaration = declaration(self)?;
                self.shared(ty, declaration)?
            }
        };
        self.name_shared(id, ir.location(op))?;
        Ok(id)
    }

    /// Writes the constants that are in the module only for the sake of their decorations.
    pub(super) fn decorated_constants(&mut self, module: Op) -> Checked {
        let ir = self.ir;
        for &entry in ir.array_of(module, key::DECORATED_CONSTANTS) {
            let parts =
                ir.entry(entry, key::VALUE).zip(ir.entry(entry, key::TYPE).and_then(|ty| ir.as_type(ty)));
            let (value, ty) =
                parts.ok_or_else(|| self.error("each decorated constant needs a 'value' and a 'type'"))?;
            constants::check(ir, value, ty)
                .map_err(|why| self.error(format_args!("a decorated constant {why}")))?;
            let declaration = self.constant_instruction(value, ty)?;
            let id = self.distinct(ty, declaration)?;
            self.decorate_from(entry, Some(id), |name| name == key::VALUE || name == key::TYPE)?;
        }
        Ok(())
    }

    pub(super) fn shared(&mut self, ty: Type, (opcode, operands): Declaration) -> Checked<Id> {
        self.ty(ty).map(|ty| self.builder.declare(opcode, Some(ty), &operands))
    }

    pub(super) fn distinct(&mut self, ty: Type, (opcode, operands): Declaration) -> Checked<Id> {
        self.ty(ty).map(|ty| self.builder.declare_distinct(opcode, Some(ty), &operands))
    }

    pub(super) fn word_constant(&mut self, word: u32) -> Checked<Id> {
        self.ty(Type::I32).map(|ty| self.builder.declare(Opcode::Constant, Some(ty), &[word]))
    }

    /// `value` is a constant of type `ty`, as [`constants::check`] has it.
    pub(super) fn constant(&mut self, value: Attr, ty: Type) -> Checked<Id> {
        if let Some(&id) = self.constants.get(&(value, ty)) {
            return Ok(id);
        }
        let declaration = self.constant_instruction(value, ty)?;
        let id = self.shared(ty, declaration)?;
        self.constants.insert((value, ty), id);
        Ok(id)
    }

    pub(super) fn constant_instruction(&mut self, value: Attr, ty: Type) -> Checked<Declaration> {
        let ir = self.ir;
        // This refuses a type that SPIR-V lacks, or one too deep, before its parts are visited.
        self.ty(ty)?;
        match ir.attr_data(value) {
            &(AttrData::Int { bits, .. } | AttrData::Float { bits, .. }) => self.dense(ty, &[bits]),
            AttrData::Dense { elements, .. } if !elements.is_empty() => self.dense(ty, elements),
            AttrData::Array(parts) if ir.part_count(ty) != Some(parts.len() as u32) => Err(
                self.error(format_args!("has {} elements, which do not fill '{}'", parts.len(), ir.show(ty)))
            ),
            AttrData::Array(parts) => {
                let part = |(index, &part)| {
                    Ok(self.constant(part, ir.part_type(ty, index).unwrap_or(Type::NONE))?.0)
                };
                Ok((Opcode::ConstantComposite, (0..).zip(parts).map(part).collect::<Checked<_>>()?))
            }
            _ => Err(self.error(format_args!("cannot serialize attribute: {}", ir.show_attr(value)))),
        }
    }

    /// `elements` are the bits of every scalar in `ty`, or of one that fills it.
    fn dense(&mut self, ty: Type, elements: &[u64]) -> Checked<Declaration> {
        let ir = self.ir;
        let count = match ir.spirv_type(ty) {
            Some(SpirvType::Tensor { shape, element }) => return self.tensor(shape, *element, elements),
            Some(SpirvType::CooperativeMatrix { .. }) => 1,
            _ => ir.part_count(ty).unwrap_or(0),
        };
        let Some(part) = ir.part_type(ty, 0) else { return self.scalar(ty, elements[0]) };
        self.composite(count.into(), elements, |this, elements| this.dense_id(part, elements))
    }

    fn dense_id(&mut self, ty: Type, elements: &[u64]) -> Checked<Id> {
        self.dense(ty, elements).and_then(|declaration| self.shared(ty, declaration))
    }

    fn scalar(&self, ty: Type, bits: u64) -> Checked<Declaration> {
        let extended = match self.ir.as_int(ty) {
            Some((width, Signedness::Signed)) => sign_extend(bits, width) as u64,
            _ => bits,
        };
        let words = [extended as u32, (extended >> 32) as u32];
        match self.ir.bit_width(ty) {
            Some(1) => {
                Ok((if bits == 0 { Opcode::ConstantFalse } else { Opcode::ConstantTrue }, Words::new()))
            }
            Some(width @ ..=64) => {
                Ok((Opcode::Constant, Words::from_slice(&words[..width.div_ceil(32) as usize])))
            }
            _ => Err(self.error(format_args!("cannot serialize a constant of type '{}'", self.ir.show(ty)))),
        }
    }

    fn composite(
        &mut self,
        count: u64,
        elements: &[u64],
        mut part: impl FnMut(&mut Self, &[u64]) -> Checked<Id>,
    ) -> Checked<Declaration> {
        let parts = match elements {
            [0] if count > MOST_CONSTITUENTS => return Ok((Opcode::ConstantNull, Words::new())),
            _ if count > MOST_CONSTITUENTS => {
                let limit = MOST_CONSTITUENTS;
                return Err(self.error(format_args!(
                    "a constant of {count} parts is more than the {limit} that SPIR-V allows"
                )));
            }
            [_] => {
                if count > LONGEST_VECTOR {
                    self.ir.expand_by(4 * count as usize).map_err(|overspent| self.error(overspent))?;
                }
                Words::from_elem(part(self, elements)?.0, count as usize)
            }
            _ => {
                let runs = elements.chunks(elements.len().div_ceil(count.max(1) as usize));
                runs.map(|run| Ok(part(self, run)?.0)).collect::<Checked<_>>()?
            }
        };
        Ok((Opcode::ConstantComposite, parts))
    }

    /// The parts of a tensor are tensors of one dimension less.
    fn tensor(&mut self, shape: &[i64], element: Type, elements: &[u64]) -> Checked<Declaration> {
        let Some((count, inner)) = shape.split_first().filter(|_| elements != [0]) else {
            return Ok((Opcode::ConstantNull, Words::new()));
        };
        self.composite(*count as u64, elements, |this, elements| match inner {
            [] => this.dense_id(element, elements),
            _ => {
                let (opcode, parts) = this.nested(|this| this.tensor(inner, element, elements))?;
                let operands = this.tensor_operands(inner, element)?;
                let ty = this.builder.declare(Opcode::TypeTensorARM, None, &operands);
                Ok(this.builder.declare(opcode, Some(ty), &parts))
            }
        })
    }

    /// The instruction repeats one part, so a value from deeper inside takes one at each level.
    fn replicated(&mut self, value: Attr, ty: Type) -> Checked<Declaration> {
        let ir = self.ir;
        let part = self.ir.part_type(ty, 0).unwrap_or(Type::NONE);
        self.ty(ty)?;
        let is_zero =
            matches!(ir.attr_data(value), AttrData::Int { bits: 0, .. } | AttrData::Float { bits: 0, .. });
        let id = match constants::check(ir, value, part) {
            _ if is_zero && matches!(ir.spirv_type(ty), Some(SpirvType::Tensor { .. })) => {
                return Ok((Opcode::ConstantNull, Words::new()));
            }
            Ok(()) => self.constant(value, part)?,
            Err(_) => self.replicated(value, part).and_then(|inner| self.shared(part, inner))?,
        };
        Ok((Opcode::ConstantCompositeReplicateEXT, Words::from_slice(&[id.0])))
    }
}
