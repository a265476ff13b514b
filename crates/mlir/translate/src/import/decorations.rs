//! Decorations as attributes, in the forms that [`spiracle_dialect::decorations`] describes.

use smallvec::SmallVec;
use spiracle_binary::operands::{self, Operand};
use spiracle_binary::{Id, Instruction, Module, decode_string};
use spiracle_dialect::attributes::{Record, RecordKind};
use spiracle_dialect::types::Decorated;
use spiracle_dialect::{decorations, enums};
use spiracle_grammar::{Category, Decoration, Op as Opcode, OperandKind as Kind};
use spiracle_ir::verify::Checked;
use spiracle_ir::{Attr, Name, NamedAttr, Type};
use spiracle_support::{Diagnostic, Graph, HashMap, HashSet, limits};

use super::Importer;

/// One decoration on one id or member.
#[derive(Clone, Copy)]
pub(super) struct Applied<'a> {
    target: Id,
    pub member: Option<u32>,
    pub decoration: Decoration,
    /// The instruction that gives it, to the target or to a group.
    pub instruction: Instruction<'a>,
}

impl<'a> Applied<'a> {
    fn first_parameter(self) -> usize {
        if is_on_member(self.instruction.op()) { 3 } else { 2 }
    }

    pub fn parameters(self) -> &'a [u32] {
        self.instruction.inputs_from(self.first_parameter())
    }
}

fn is_on_member(opcode: Opcode) -> bool {
    matches!(opcode, Opcode::MemberDecorate | Opcode::MemberDecorateString | Opcode::MemberDecorateIdEXT)
}

/// Whether the instruction is wholly in the [`Table`].
pub(super) fn is_tabled(opcode: Opcode) -> bool {
    is_on_member(opcode)
        || matches!(opcode, Opcode::Decorate | Opcode::DecorateId | Opcode::DecorateString)
        || matches!(opcode, Opcode::DecorationGroup | Opcode::GroupDecorate | Opcode::GroupMemberDecorate)
}

pub(super) struct Table<'a> {
    applied: Vec<Applied<'a>>,
    /// From an id to its indices in `applied`.
    by_target: Graph,
    attribute_names: HashMap<Decoration, Name>,
}

impl<'a> Table<'a> {
    pub fn new(module: &'a Module, notable: &[Instruction<'a>]) -> Result<Self, Diagnostic> {
        let annotations = notable.iter().copied().filter(|instruction| is_tabled(instruction.op()));
        let (mut applied, mut groups, mut expanded) = (Vec::new(), HashMap::<_, Vec<_>>::default(), 0);
        for instruction in annotations.filter(|instruction| instruction.op() != Opcode::DecorationGroup) {
            let error = |message| Diagnostic::error(module.place(instruction.index()), message);
            let (opcode, first, start) = (instruction.op(), instruction.input(0), applied.len());
            if matches!(opcode, Opcode::GroupDecorate | Opcode::GroupMemberDecorate) {
                let group: &[Applied<'_>] = groups.get(&first).map_or(&[], Vec::as_slice);
                for listed in
                    instruction.inputs_from(1).chunks(if opcode == Opcode::GroupDecorate { 1 } else { 2 })
                {
                    expanded += group.len();
                    if expanded > limits::GROUP_DECORATIONS {
                        let limit = limits::GROUP_DECORATIONS;
                        return Err(error(format!(
                            "decoration groups expand to more than the limit of {limit} decorations"
                        )));
                    }
                    applied.extend(group.iter().map(|&one| Applied {
                        target: Id(listed[0]),
                        member: listed.get(1).copied(),
                        ..one
                    }));
                }
            } else {
                let member = is_on_member(opcode).then(|| instruction.input(1));
                let one = Applied {
                    target: first,
                    member,
                    decoration: instruction.input(1 + member.iter().len()),
                    instruction,
                };
                match module.definition(first).map(Instruction::op) {
                    Some(Opcode::DecorationGroup) => groups.entry(first).or_default().push(one),
                    _ => applied.push(one),
                }
            }
            for one in &applied[start..] {
                let complaint = match module.definition(one.target).map(Instruction::op) {
                    None => "is not defined",
                    Some(Opcode::Label | Opcode::String | Opcode::ExtInstImport) => {
                        "has no place for a decoration in the dialect"
                    }
                    Some(Opcode::TypeStruct) => continue,
                    Some(_) if one.member.is_some() => "is not a struct",
                    Some(_) => continue,
                };
                return Err(error(format!(
                    "cannot import {opcode}: %{} {complaint}",
                    module.original_id(one.target)
                )));
            }
        }
        let by_target =
            Graph::new(module.id_count(), (0..).zip(&applied).map(|(index, one)| (one.target.0, index)));
        Ok(Self { applied, by_target, attribute_names: HashMap::default() })
    }

    /// `id` must be defined.
    #[inline]
    pub fn has_any(&self, id: Id) -> bool {
        !self.by_target.successors(id.0).is_empty()
    }

    /// Those of `id` and its members, each once, ordered by member and then by decoration.
    pub fn of(&self, id: Id) -> SmallVec<[Applied<'a>; 4]> {
        let mut all: SmallVec<[_; 4]> =
            self.by_target.successors(id.0).iter().map(|&index| self.applied[index as usize]).collect();
        if all.len() > 1 {
            let mut seen = HashSet::default();
            all.retain(|one| seen.insert((one.member, one.decoration, one.parameters())));
            all.sort_by_key(|one| (one.member, one.decoration));
        }
        all
    }
}

/// What holds a decoration, which decides how its operands are spelled.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Holder {
    Op,
    /// Numbers and enumerants are all plain numbers, as in `BuiltIn=0`.
    Type,
}

impl<'a> Importer<'a> {
    /// The attributes for the decorations of `id`.
    #[inline]
    pub(super) fn decoration_attrs(&mut self, id: Option<Id>) -> Checked<SmallVec<[NamedAttr; 3]>> {
        let Some(id) = id.filter(|&id| self.decorations.has_any(id)) else { return Ok(SmallVec::new()) };
        let decorated = self.decorated(&self.decorations.of(id), Holder::Op)?;
        let named = decorated.into_iter().map(|Decorated { decoration, value }| {
            let name = self.decorations.attribute_names.entry(decoration);
            (*name.or_insert_with(|| self.ir.name(&decorations::attribute_name(decoration))), value)
        });
        Ok(named.collect())
    }

    pub(super) fn type_decorations(&mut self, applied: &[Applied<'a>]) -> Checked<Box<[Decorated]>> {
        self.decorated(applied, Holder::Type).map(Vec::into_boxed_slice)
    }

    fn decorated(&mut self, applied: &[Applied<'a>], holder: Holder) -> Checked<Vec<Decorated>> {
        let one_kind = |same: &[Applied<'a>]| {
            let decoration = same[0].decoration;
            let lists =
                same.iter().map(|&one| self.parameter_attrs(one, holder)).collect::<Checked<Vec<_>>>()?;
            let value = match (RecordKind::of_decoration(decoration), &lists[..]) {
                (Some(RecordKind::Linkage), [_, _, ..]) => {
                    return Err(self.id_error(same[0].target, "has two linkages"));
                }
                (Some(kind), _) => {
                    let records = lists
                        .iter()
                        .map(|list| Record { kind, fields: list.iter().copied().map(Some).collect() });
                    let records: Vec<_> = records.map(|record| self.ir.make_dialect_attr(record)).collect();
                    if kind == RecordKind::Linkage { records[0] } else { self.ir.array_attr(&records) }
                }
                (None, [list]) if list.len() < 2 => list.first().copied().unwrap_or(Attr::UNIT),
                (None, [list]) => self.ir.array_attr(list),
                (None, _) => {
                    let lists: Vec<_> = lists.iter().map(|list| self.ir.array_attr(list)).collect();
                    self.ir.array_attr(&lists)
                }
            };
            Ok(Decorated { decoration, value })
        };
        applied.chunk_by(|one, next| one.decoration == next.decoration).map(one_kind).collect()
    }

    fn parameter_attrs(&mut self, applied: Applied<'a>, holder: Holder) -> Checked<SmallVec<[Attr; 4]>> {
        let holder =
            if RecordKind::of_decoration(applied.decoration).is_some() { Holder::Op } else { holder };
        let operands = self.operands(applied.instruction);
        let parameters = operands.into_iter().filter(|operand| operand.at >= applied.first_parameter());
        parameters.map(|operand| self.parameter_attr(operand, holder)).collect()
    }

    fn parameter_attr(&mut self, Operand { kind, words, .. }: Operand<'_>, holder: Holder) -> Checked<Attr> {
        let word = words[0];
        let enumeration = match kind {
            Kind::LiteralString => return Ok(self.ir.string_attr(decode_string(words))),
            Kind::LiteralFloat => return Ok(self.ir.scalar_attr(Type::F32, word.into())),
            _ if kind.category() == Category::Id => return self.global_reference(Id(word)),
            _ if holder == Holder::Type => return Ok(self.ir.int_attr(Type::I64, word.into())),
            _ if kind.category() == Category::Literal => return Ok(self.ir.int_attr(Type::I32, word.into())),
            Kind::FPFastMathMode => enums::FAST_MATH_MODE,
            Kind::FPRoundingMode => enums::ROUNDING_MODE,
            Kind::LinkageType => enums::LINKAGE_TYPE,
            Kind::LoadCacheControl => enums::LOAD_CACHE_CONTROL,
            Kind::StoreCacheControl => enums::STORE_CACHE_CONTROL,
            _ => {
                let mut name = String::new();
                // Writing to a string cannot fail.
                let _ = kind.namespace().spell(word, &mut name);
                return Ok(self.ir.string_attr(name));
            }
        };
        Ok(self.ir.enum_attr(enumeration, word))
    }

    fn global_reference(&mut self, id: Id) -> Checked<Attr> {
        if spiracle_grammar::is_type(self.definition(id)?.op()) {
            self.ty(id).map(|ty| self.ir.type_attr(ty))
        } else {
            self.symbol(id).map(|name| self.ir.symbol_attr(name))
        }
    }

    /// Every instruction has been seen to match the grammar.
    pub(super) fn operands(&self, instruction: Instruction<'a>) -> SmallVec<[Operand<'a>; 8]> {
        let mut found = SmallVec::new();
        let _ = operands::walk(instruction, self.module, |operand| found.push(operand));
        found
    }
}
