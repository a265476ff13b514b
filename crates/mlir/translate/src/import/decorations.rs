//! Decorations as attributes, in the forms that [`spiracle_dialect::decorations`] describes.

use smallvec::SmallVec;
use spiracle_binary::operands::Operand;
use spiracle_binary::{Id, decode_string};
use spiracle_dialect::attributes::{Record, RecordKind};
use spiracle_dialect::types::Decorated;
use spiracle_dialect::{decorations, enums};
use spiracle_grammar::{Category, Enumerant, Op as Opcode, OperandKind as Kind};
use spiracle_ir::verify::Checked;
use spiracle_ir::{Attr, NamedAttr, Type};
use spiracle_model::Model;
use spiracle_support::{Diagnostic, HashSet, limits};

use super::{ById, Importer, refusal};

/// One decoration on one id or member.
pub(super) type Applied<'a> = spiracle_model::Decorated<'a>;

/// The model's decorations, by their targets.
pub(super) struct Table<'a> {
    rows: ById<&'a [Applied<'a>]>,
}

impl<'a> Table<'a> {
    /// Refuses those that the dialect has no place for.
    pub fn new(model: &'a Model<'a>) -> Checked<Self> {
        let module = model.module;
        if let Some(index) = model.decorations.overflow {
            let limit = limits::GROUP_DECORATIONS;
            let message = format!("decoration groups expand to more than the limit of {limit} decorations");
            return Err(Diagnostic::error(module.place(index), message).into());
        }
        let mut rows = ById::new(module);
        for own in model.decorations.all().chunk_by(|one, next| one.target == next.target) {
            rows.set(own[0].target, own);
        }
        for row in model.decorations.all() {
            let complaint = match model.op_of(row.target) {
                Opcode::Nop => "is not defined",
                Opcode::Label | Opcode::String | Opcode::ExtInstImport => {
                    "has no place for a decoration in the dialect"
                }
                Opcode::TypeStruct | Opcode::DecorationGroup => continue,
                _ if row.member.is_some() => "is not a struct",
                _ => continue,
            };
            return Err(refusal(
                module,
                row.index,
                format_args!("%{} {complaint}", module.original_id(row.target)),
            ));
        }
        Ok(Self { rows })
    }

    #[inline]
    pub fn has_any(&self, id: Id) -> bool {
        self.rows.get(id).is_some()
    }

    /// Those of `id` and its members, with any repeats.
    #[inline]
    pub fn rows(&self, id: Id) -> &'a [Applied<'a>] {
        self.rows.get(id).unwrap_or_default()
    }

    /// Those of `id` and its members, each once, ordered by member and then by decoration.
    pub fn of(&self, id: Id) -> SmallVec<[Applied<'a>; 4]> {
        let mut all = SmallVec::<[_; 4]>::from_slice(self.rows(id));
        if all.windows(2).any(|pair| (pair[0].member, pair[0].kind) == (pair[1].member, pair[1].kind)) {
            let mut seen = HashSet::default();
            all.retain(|one| seen.insert((one.member, one.kind, one.parameters)));
        }
        all
    }
}

/// The parameters of a decoration, which have been seen to match the grammar.
pub(super) fn parameters(applied: Applied<'_>) -> impl Iterator<Item = Operand<'_>> {
    let specs = applied.kind.entry().map_or(&[][..], |entry| entry.operands());
    let mut at = 0;
    specs.iter().chain(specs.last().into_iter().cycle()).map_while(move |spec| {
        let rest = applied.parameters.get(at..).filter(|rest| !rest.is_empty())?;
        let length = if spec.kind == Kind::LiteralString { decode_string(rest).len() / 4 + 1 } else { 1 };
        at += length;
        Some(Operand { kind: spec.kind, at: at - length, words: rest.get(..length)? })
    })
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
        let Some(id) = id.filter(|&id| self.tables.decorations.has_any(id)) else {
            return Ok(SmallVec::new());
        };
        let decorated = self.decorated(&self.tables.decorations.of(id), Holder::Op)?;
        let named = decorated.into_iter().map(|Decorated { decoration, value }| {
            let name = self.decoration_names.entry(decoration);
            (*name.or_insert_with(|| self.ir.name(&decorations::attribute_name(decoration))), value)
        });
        Ok(named.collect())
    }

    pub(super) fn type_decorations(&mut self, applied: &[Applied<'a>]) -> Checked<Box<[Decorated]>> {
        self.decorated(applied, Holder::Type).map(Vec::into_boxed_slice)
    }

    fn decorated(&mut self, applied: &[Applied<'a>], holder: Holder) -> Checked<Vec<Decorated>> {
        let one_kind = |same: &[Applied<'a>]| {
            let decoration = same[0].kind;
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
        applied.chunk_by(|one, next| one.kind == next.kind).map(one_kind).collect()
    }

    fn parameter_attrs(&mut self, applied: Applied<'a>, holder: Holder) -> Checked<SmallVec<[Attr; 4]>> {
        let holder = if RecordKind::of_decoration(applied.kind).is_some() { Holder::Op } else { holder };
        parameters(applied).map(|operand| self.parameter_attr(operand, holder)).collect()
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

    /// Declares the ids that the decorations inside functions name.
    pub(super) fn declare_decoration_operands(&mut self) -> Checked {
        for &applied in self.model.decorations.all() {
            if !applied.parameters.is_empty()
                && self.model.def(applied.target).index.0 >= self.tables.code_start
            {
                self.at = applied.index;
                for parameter in parameters(applied).filter(|one| one.kind.category() == Category::Id) {
                    self.id_operand(Id(parameter.words[0]), None)?;
                    self.global_reference(Id(parameter.words[0]))?;
                }
            }
        }
        Ok(())
    }

    fn global_reference(&mut self, id: Id) -> Checked<Attr> {
        if spiracle_grammar::is_type(self.definition(id)?.op()) {
            self.ty(id).map(|ty| self.ir.type_attr(ty))
        } else {
            self.symbol(id).map(|name| self.ir.symbol_attr(name))
        }
    }
}
