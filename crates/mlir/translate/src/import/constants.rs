//! Module-level values, as a function sees them.
//!
//! A function cannot use a value from outside, so each use gets an op of its own: a constant spelled
//! out, or a reference to a symbol. A constant that no attribute can spell gets a symbol too.

use smallvec::SmallVec;
use spiracle_binary::{Id, Instruction, Module, operands};
use spiracle_dialect::types::SpirvType;
use spiracle_dialect::{Code, Pseudo, Spirv, constants, is_usable_in_spec_constant, key};
use spiracle_grammar::{Category, Op as Opcode, OpClass, class_of};
use spiracle_ir::verify::Checked;
use spiracle_ir::{Attr, AttrData, Location, Op, OpKind, PlainOp, Type, Value, truncate};
use spiracle_support::{HashMap, HashSet};

use super::{ById, Importer};

/// How many scalars a constant may have and still be spelled out at every use.
const MOST_SPELLED_SCALARS: usize = 1 << 16;
/// The same, for the operations in a specialization constant expression.
const MOST_SPELLED_OPERATIONS: usize = 16;

/// A constant that an attribute can spell.
#[derive(Clone, Copy)]
pub(super) struct Plain {
    pub value: Attr,
    pub ty: Type,
    scalars: usize,
}

/// The op that each use of a module-level value gets.
#[derive(Clone, Copy)]
struct Use {
    kind: OpKind,
    attributes: Attr,
    ty: Type,
    location: Location,
}

pub(super) struct Table {
    plain: HashMap<Id, Option<Plain>>,
    /// By id, an index into `uses`.
    use_indices: ById<u32>,
    uses: Vec<Use>,
    /// The operations that only functions use, and that are spelled out there.
    operations: HashSet<Id>,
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
fn for_each_id(module: &Module, instruction: Instruction<'_>, mut visit: impl FnMut(Id)) {
    let _ = operands::walk(instruction, module, |operand| {
        if operand.kind.category() == Category::Id {
            visit(Id(operand.words[0]));
        }
    });
}

impl Table {
    pub fn new(module: &Module) -> Self {
        Self {
            plain: HashMap::default(),
            use_indices: ById::new(module),
            uses: Vec::new(),
            operations: HashSet::default(),
            used_by_code: None,
            used_by_declarations: None,
        }
    }

    /// Whether the value has no module-level op unless something asks for its symbol.
    pub fn is_inlined(&self, definition: Instruction<'_>) -> bool {
        is_constant(definition.op()) || definition.result().is_some_and(|id| self.operations.contains(&id))
    }
}

impl<'a> Importer<'a> {
    fn is_used_by_code(&mut self, id: Id) -> bool {
        let (module, code) = (self.module, self.tables.code_start..self.module.instruction_count());
        let find = || {
            let mut used = HashSet::default();
            module
                .instructions_in(code)
                .for_each(|instruction| for_each_id(module, instruction, |id| _ = used.insert(id)));
            used
        };
        self.tables.edit().constants.used_by_code.get_or_insert_with(find).contains(&id)
    }

    /// Chooses the operations to spell out in functions, as MLIR has them. Export merges equal ones and
    /// drops unused ones, so those keep a module-level op.
    pub(super) fn choose_inlined_operations(
        &mut self,
        declarations: impl DoubleEndedIterator<Item = Instruction<'a>> + Clone,
    ) {
        let is_operation = |opcode| matches!(opcode, Opcode::SpecConstantOp | Opcode::GraphConstantARM);
        let (mut sizes, mut seen) = (HashMap::default(), HashSet::default());
        for operation in declarations.clone().filter(|instruction| is_operation(instruction.op())) {
            let (Some(id), mut size) = (operation.result(), 1) else { continue };
            for_each_id(self.module, operation, |operand| size += sizes.get(&operand).unwrap_or(&0));
            let has_op =
                operation.op() != Opcode::SpecConstantOp || is_usable_in_spec_constant(operation.input(0));
            let is_first = seen.insert((operation.op(), operation.result_type(), operation.inputs()));
            if has_op && is_first && size <= MOST_SPELLED_OPERATIONS && !self.tables.decorations.has_any(id) {
                sizes.insert(id, size);
            }
        }
        if sizes.is_empty() {
            return;
        }
        let (mut in_operations, mut in_declarations) = (HashSet::default(), HashSet::default());
        for instruction in declarations.rev().filter(|instruction| instruction.op() != Opcode::Name) {
            let inlined =
                instruction.result().filter(|id| sizes.contains_key(id) && !in_declarations.contains(id));
            let inlined = inlined.filter(|&id| in_operations.contains(&id) || self.is_used_by_code(id));
            self.tables.edit().constants.operations.extend(inlined);
            let users = if inlined.is_some() { &mut in_operations } else { &mut in_declarations };
            for_each_id(self.module, instruction, |id| _ = users.insert(id));
        }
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
        let (module, end) = (self.module, self.tables.code_start);
        let find = || {
            let mut used = HashSet::default();
            for instruction in module.instructions_in(0..end) {
                let mut is_target =
                    instruction.op() == Opcode::Name || class_of(instruction.op()) == OpClass::Annotation;
                for_each_id(module, instruction, |id| {
                    used.extend((!std::mem::take(&mut is_target)).then_some(id))
                });
            }
            used
        };
        self.tables.edit().constants.used_by_declarations.get_or_insert_with(find).contains(&id)
    }

    /// The value of a plain constant of the 32-bit unsigned type, which is how export writes numbers.
    pub(super) fn word_constant(&self, id: u32) -> Option<u32> {
        let (constant, ty) = (self.module.definition(Id(id))?, self.module.type_of(Id(id))?);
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
        elements.truncate(if is_splat { 1 } else { elements.len() });
        Some(elements)
    }

    /// The innermost value of a constant that repeats one part.
    fn replicated(&mut self, definition: Instruction<'a>, ty: Type) -> Checked<Option<Attr>> {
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

    /// Adds the op that stands for a module-level value to the current block.
    pub(super) fn materialize(&mut self, id: Id, definition: Instruction<'a>) -> Checked<Value> {
        if self.tables.constants.operations.contains(&id)
            && let Some(value) = self.spell_operation(id, definition)?
        {
            return Ok(value);
        }
        self.may_declare(id)?;
        let prepared = self.prepare_use(id, definition)?;
        let table = &mut self.tables.edit().constants;
        table.use_indices.set(id, table.uses.len() as u32);
        table.uses.push(prepared);
        // Every later use is the same op, and is not checked again.
        let op = self.append_use(prepared);
        self.check(op).map_err(|error| self.error(error.message))?;
        Ok(self.ir.result(op))
    }

    /// [`Self::materialize`] for a value that has been used before.
    #[inline]
    pub(super) fn use_again(&mut self, id: Id) -> Option<Value> {
        let op =
            self.append_use(self.tables.constants.uses[self.tables.constants.use_indices.get(id)? as usize]);
        Some(self.ir.result(op))
    }

    fn append_use(&mut self, Use { kind, attributes, ty, location }: Use) -> Op {
        self.append_plain(PlainOp { kind, location, operands: &[], result_types: &[ty], attributes })
    }

    fn prepare_use(&mut self, id: Id, definition: Instruction<'a>) -> Checked<Use> {
        let ty = self.result_type(definition)?;
        let is_spellable = ty != Type::NONE && !self.tables.decorations.has_any(id);
        let spelled = match definition.op() {
            Opcode::Undef if is_spellable => Some((Opcode::Undef, None)),
            opcode @ Opcode::ConstantCompositeReplicateEXT => {
                self.replicated(definition, ty)?.map(|value| (opcode, Some(value)))
            }
            _ => self.plain(id)?.map(|plain| (Opcode::Constant, Some(plain.value))),
        };
        let (code, entry, location) = match spelled {
            Some((opcode, value)) => (Code::Core(opcode), (key::VALUE, value), self.name_location(id)),
            None => {
                let name = self.symbol(id)?;
                let is_variable = self
                    .tables
                    .symbols
                    .ops
                    .get(name)
                    .is_some_and(|op| self.ir.code(op) == Pseudo::GlobalVariable.into());
                let (code, attribute) = if is_variable {
                    (Pseudo::AddressOf, key::VARIABLE)
                } else {
                    (Pseudo::ReferenceOf, key::SPEC_CONSTANT)
                };
                (code.into(), (attribute, Some(self.ir.symbol_attr(name))), Location::default())
            }
        };
        Ok(Use { kind: self.state(code, location).kind, attributes: self.dictionary([entry]), ty, location })
    }

    /// `spirv.SpecConstantOperation` or `spirv.ARM.GraphConstant`, if MLIR takes this one.
    fn spell_operation(&mut self, id: Id, definition: Instruction<'a>) -> Checked<Option<Value>> {
        let (location, mark) = (self.name_location(id), self.mark());
        if definition.op() == Opcode::GraphConstantARM {
            let op = self.named_op(definition.op().into(), definition, definition.inputs(), location)?;
            return Ok(op.filter(|&op| self.ir.results(op).len() == 1).map(|op| self.ir.result(op)));
        }
        let code = Code::Core(definition.input(0));
        let inner = self
            .nested(|this| this.named_op(code, definition, definition.inputs_from(1), Location::default()))?;
        let is_constant = |&operand: &Value| {
            let source = self.ir.defining_op(operand).map(|op| self.ir.code(op));
            matches!(
                source,
                Some(
                    Code::Core(Opcode::Constant | Opcode::SpecConstantOp) | Code::Pseudo(Pseudo::ReferenceOf)
                )
            )
        };
        let Some(inner) = inner.filter(|&inner| self.ir.operands(inner).iter().all(is_constant)) else {
            self.rewind(mark);
            return Ok(None);
        };
        let ((region, block), mut yielding) =
            (self.ir.new_body(), self.state(Pseudo::Yield, Location::default()));
        yielding.operands.push(self.ir.result(inner));
        let yielding = self.ir.create(&yielding);
        self.ir.detach(inner);
        [inner, yielding].into_iter().for_each(|op| self.ir.append(block, op));
        let mut state = self.state(Opcode::SpecConstantOp, location);
        (state.regions, state.result_types) =
            (SmallVec::from_slice(&[region]), SmallVec::from_slice(&[self.ir.result_type(inner)]));
        let op = self.append(&state);
        Ok(Some(self.ir.result(op)))
    }
}
