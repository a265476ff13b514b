//! Constants as attributes. One that no attribute can spell gets a symbol instead.

use spiracle_binary::{Id, Instruction, Module, operands};
use spiracle_dialect::types::SpirvType;
use spiracle_dialect::{Spirv, constants, key};
use spiracle_grammar::{Category, Op as Opcode, OpClass, class_of};
use spiracle_ir::verify::Checked;
use spiracle_ir::{Attr, AttrData, Type, truncate};
use spiracle_support::{HashMap, HashSet};

use super::Importer;

/// How many scalars a constant may have and still be spelled out at every use.
const MOST_SPELLED_SCALARS: usize = 1 << 16;

/// A constant that an attribute can spell.
#[derive(Clone, Copy)]
pub(super) struct Plain {
    pub value: Attr,
    pub ty: Type,
    scalars: usize,
}

#[derive(Default)]
pub(super) struct Table {
    plain: HashMap<Id, Option<Plain>>,
    /// The operations that only functions use, and that are spelled out there.
    pub operations: HashSet<Id>,
    /// The ids that code and that declarations use, found only if some constant asks.
    used_by_code: Option<HashSet<Id>>,
    used_by_declarations: Option<HashSet<Id>>,
}

fn is_constant(opcode: Opcode) -> bool {
    matches!(
        opcode,
        Opcode::ConstantTrue
            | Opcode::ConstantFalse
            | Opcode::Constant
            | Opcode::ConstantComposite
            | Opcode::ConstantNull
            | Opcode::ConstantCompositeReplicateEXT
            | Opcode::Undef
    )
}

/// Calls `visit` with each id after the result.
pub(super) fn for_each_id(module: &Module, instruction: Instruction<'_>, mut visit: impl FnMut(Id)) {
    let _ = operands::walk(instruction, module, |operand| {
        if operand.kind.category() == Category::Id {
            visit(Id(operand.words[0]));
        }
    });
}

impl Table {
    /// Whether the value has no module-level op unless something asks for its symbol.
    pub fn is_inlined(&self, definition: Instruction<'_>) -> bool {
        is_constant(definition.op()) || definition.result().is_some_and(|id| self.operations.contains(&id))
    }
}

impl<'a> Importer<'a> {
    pub(super) fn is_used_by_code(&mut self, id: Id) -> bool {
        let module = self.module;
        let code = self.tables.code_start..self.module.instruction_count();
        let find = || {
            let mut used = HashSet::default();
            for instruction in module.instructions_in(code) {
                for_each_id(module, instruction, |id| _ = used.insert(id));
            }
            used
        };
        self.tables.edit().constants.used_by_code.get_or_insert_with(find).contains(&id)
    }

    /// A decorated constant that no code uses, such as `WorkgroupSize`, as an entry of the module's
    /// attributes. That keeps the text readable by MLIR, which has no op for it.
    pub(super) fn decorated_constant(
        &mut self,
        definition: Instruction<'a>,
        id: Id,
    ) -> Checked<Option<Attr>> {
        let has_symbol = self.tables.debug.name(id).is_some()
            || self.is_used_by_code(id)
            || self.is_used_by_declarations(id);
        let Some(Plain { value, ty, .. }) = self.spell(definition)?.filter(|_| !has_symbol) else {
            return Ok(None);
        };
        let mut entries = self.decoration_attrs(Some(id))?;
        entries.extend([(self.ir.name(key::VALUE), value), (self.ir.name(key::TYPE), self.ir.type_attr(ty))]);
        Ok(Some(self.ir.dictionary_attr(&entries)))
    }

    fn is_used_by_declarations(&mut self, id: Id) -> bool {
        let module = self.module;
        let end = self.tables.code_start;
        let find = || {
            let mut used = HashSet::default();
            for instruction in module.instructions_in(0..end) {
                // To name or decorate an id is not to use it.
                let mut is_target =
                    instruction.op() == Opcode::Name || class_of(instruction.op()) == OpClass::Annotation;
                for_each_id(module, instruction, |id| {
                    if !is_target {
                        used.insert(id);
                    }
                    is_target = false;
                });
            }
            used
        };
        self.tables.edit().constants.used_by_declarations.get_or_insert_with(find).contains(&id)
    }

    /// The value of a plain constant of the 32-bit unsigned type, which is how export writes numbers.
    pub(super) fn word_constant(&self, id: u32) -> Option<u32> {
        let constant = self.module.definition(Id(id))?;
        let ty = self.module.type_of(Id(id))?;
        let is_word = ty.op() == Opcode::TypeInt
            && ty.inputs() == [32, 0]
            && !self.tables.decorations.has_any(ty.result()?);
        let is_plain = matches!(constant.op(), Opcode::Constant | Opcode::ConstantNull)
            && !self.tables.decorations.has_any(Id(id));
        (is_word && is_plain).then(|| constant.input(0))
    }

    pub(super) fn plain(&mut self, id: Id) -> Checked<Option<Plain>> {
        if let Some(&known) = self.tables.constants.plain.get(&id) {
            return Ok(known);
        }
        let definition = self.definition(id)?;
        if !is_constant(definition.op()) || self.tables.decorations.has_any(id) {
            return Ok(None);
        }
        self.may_declare(id)?;
        let plain = self.nested(|this| this.spell(definition))?;
        self.tables.edit().constants.plain.insert(id, plain);
        Ok(plain)
    }

    fn spell(&mut self, definition: Instruction<'a>) -> Checked<Option<Plain>> {
        if !is_constant(definition.op()) {
            return Ok(None);
        }
        let ty = self.result_type(definition)?;
        let value = match definition.op() {
            Opcode::ConstantNull if self.is_dense(ty) => Some(self.ir.dense_attr(ty, &[0])),
            Opcode::ConstantComposite => return self.spell_composite(definition, ty),
            Opcode::ConstantCompositeReplicateEXT | Opcode::Undef => None,
            _ => self.scalar(definition, ty),
        };
        Ok(value.map(|value| Plain { value, ty, scalars: 1 }))
    }

    /// The value of a scalar constant, or the default of a specialization constant.
    pub(super) fn scalar(&mut self, definition: Instruction<'a>, ty: Type) -> Option<Attr> {
        let width = self.ir.bit_width(ty)?;
        let bits = match (definition.op(), definition.inputs(), width) {
            (Opcode::ConstantNull, ..) | (Opcode::ConstantFalse | Opcode::SpecConstantFalse, _, 1) => 0,
            (Opcode::ConstantTrue | Opcode::SpecConstantTrue, _, 1) => 1,
            (_, &[low], 8..=32) => truncate(low.into(), width),
            (_, &[low, high], 64) => u64::from(high) << 32 | u64::from(low),
            _ => return None,
        };
        Some(self.ir.scalar_attr(ty, bits))
    }

    fn is_dense(&self, ty: Type) -> bool {
        self.ir.is_scalar(self.ir.element_or_self(ty)) && self.ir.element_count(ty).is_some()
    }

    fn spell_composite(&mut self, definition: Instruction<'a>, ty: Type) -> Checked<Option<Plain>> {
        let parts = definition
            .inputs()
            .iter()
            .map(|&part| self.plain(Id(part)))
            .collect::<Checked<Option<Vec<_>>>>()?;
        let Some(parts) = parts else { return Ok(None) };
        let mut scalars = parts.iter().map(|part| part.scalars).sum::<usize>().max(1);
        let value = if self.is_dense(ty) {
            let Some(elements) = self.dense_elements(ty, &parts) else { return Ok(None) };
            scalars = elements.len();
            self.ir.dense_attr(ty, &elements)
        } else {
            let fits = (0..).zip(&parts).all(|(index, part)| self.ir.part_type(ty, index) == Some(part.ty));
            if !fits || self.ir.part_count(ty) != Some(parts.len() as u32) || self.ir.as_shaped(ty).is_some()
            {
                return Ok(None);
            }
            self.ir.array_attr(&parts.iter().map(|part| part.value).collect::<Vec<_>>())
        };
        Ok((scalars <= MOST_SPELLED_SCALARS).then_some(Plain { value, ty, scalars }))
    }

    /// The scalars of a vector, cooperative matrix or tensor, if its parts are what export would write.
    fn dense_elements(&self, ty: Type, parts: &[Plain]) -> Option<Vec<u64>> {
        let ir = &*self.ir;
        let (shape, element) = ir.as_shaped(ty)?;
        let is_cooperative = matches!(ir.spirv_type(ty), Some(SpirvType::CooperativeMatrix { .. }));
        let (&count, inner) = if is_cooperative { (&1, &[][..]) } else { shape.split_first()? };
        let is_splat = parts.windows(2).all(|pair| pair[0].value == pair[1].value)
            && parts.iter().all(|part| part.scalars == 1);
        let each = if is_splat { 1 } else { ir.element_count(ty)? as usize / parts.len().max(1) };
        if parts.len() as i64 != count || (!is_splat && ir.element_count(ty)? > MOST_SPELLED_SCALARS as u64) {
            return None;
        }
        let mut elements = Vec::new();
        for part in parts {
            match *ir.attr_data(part.value) {
                AttrData::Int { bits, .. } | AttrData::Float { bits, .. }
                    if inner.is_empty() && part.ty == element =>
                {
                    elements.push(bits)
                }
                AttrData::Dense { elements: ref run, .. }
                    if ir.as_shaped(part.ty) == Some((inner, element)) =>
                {
                    elements.extend(run.iter().cycle().take(each));
                }
                _ => return None,
            }
        }
        if is_splat {
            elements.truncate(1);
        }
        Some(elements)
    }

    /// The innermost value of a constant that repeats one part.
    pub(super) fn replicated(&mut self, definition: Instruction<'a>, ty: Type) -> Checked<Option<Attr>> {
        let mut inner = definition;
        while inner.op() == Opcode::ConstantCompositeReplicateEXT {
            let part = self.definition(inner.input(0))?;
            if part.index() >= inner.index()
                || inner.result().is_some_and(|id| self.tables.decorations.has_any(id))
            {
                return Ok(None);
            }
            inner = part;
        }
        let plain = inner.result().map_or(Ok(None), |id| self.plain(id))?;
        Ok(plain
            .filter(|plain| constants::replicated_part(self.ir, plain.value, ty) == Some(plain.ty))
            .map(|plain| plain.value))
    }
}
