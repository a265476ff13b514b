//! Reads everything outside function bodies.

use cranelift_entity::EntityRef;
use spiracle_binary::{self as flat, Id, InstructionIndex, Section, decode_string};
use spiracle_grammar::{Category, Enumerant, Op, OpClass, class_of};
use spiracle_model::{DebugNames, Decorated, Model};
use spiracle_support::{Diagnostic, Place};

use super::source::Source;
use super::{Decoder, Doubts, Ids, Read, Slot};
use crate::merge_equal::has_no_identity;
use crate::module::Opaque;
use crate::{Attached, EntryPoint, Function, Global, Globals, Instruction, Module, Note, Notes, Operand};

/// Fills in all of `module` but the bodies of its functions.
pub(super) fn read<'m>(
    model: &'m Model<'m>,
    module: &mut Module,
    opaque: &mut Opaque,
) -> Read<(Ids<'m>, Doubts)> {
    if !model.preamble().any(|setting| setting.op() == Op::MemoryModel) {
        return Err(Box::new(Diagnostic::error(Place::Whole, "the module has no OpMemoryModel")));
    }
    // Anything may refer forward to a global, so each has its handle before any is read.
    let mut ids = Ids { model, slots: vec![Slot::default(); model.module.id_count()] };
    for id in outside_bodies(model).filter_map(flat::Instruction::result) {
        ids.slots[id.index()].global = Some(module.globals.add(Instruction::new(Op::Nop, None, &[])));
    }
    let mut doubts = attach_notes(&mut ids, module)?;

    let mut reader = Reader {
        decoder: Decoder::new(&ids, None),
        module,
        opaque,
        source: Source::default(),
        section: Section::Capabilities,
    };
    outside_bodies(model).try_for_each(|instruction| reader.instruction(instruction))?;
    doubts.include(reader.decoder.doubts);
    Ok((ids, doubts))
}

/// The instructions outside functions, and the first of each function.
fn outside_bodies<'m>(model: &'m Model<'m>) -> impl Iterator<Item = flat::Instruction<'m>> {
    let mut heads = model.functions.iter().map(|function| InstructionIndex(function.range.start)).peekable();
    let mut others = model.declarations().peekable();
    std::iter::from_fn(move || {
        let next_other = others.peek().map(|other| other.index());
        let head = heads.next_if(|&head| next_other.is_none_or(|other| head < other));
        head.map(|head| model.module.instruction(head)).or_else(|| others.next())
    })
}

/// Interns the decorations and the names of each id.
fn attach_notes(ids: &mut Ids<'_>, module: &mut Module) -> Read<Doubts> {
    let model = ids.model;
    let mut decoder = Decoder::new(ids, None);
    let mut found: Vec<(Id, InstructionIndex, Slot)> = Vec::new();
    let (mut list, mut operands) = (Vec::new(), Vec::new());
    for rows in model.decorations.all().chunk_by(|one, next| one.target == next.target) {
        list.clear();
        // A group may repeat what its target already has.
        let is_repeat = |one: &Decorated<'_>, next: &Decorated<'_>| {
            (one.member, one.kind, one.parameters) == (next.member, next.kind, next.parameters)
        };
        for row in rows.chunk_by(is_repeat).map(|repeats| &repeats[0]) {
            decoder.decoration(row, &mut operands, &mut module.globals)?;
            Note { op: row.form, operands: &operands }.encode(&mut list);
        }
        let decorations = module.globals.list(&list);
        found.push((rows[0].target, rows[0].index, Slot { decorations, ..Slot::default() }));
    }
    for rows in DebugNames::new(model).all().chunk_by(|one, next| one.input::<Id>(0) == next.input(0)) {
        list.clear();
        for name in rows {
            operands.clear();
            operands.extend(name.inputs_from(1).iter().copied().map(Operand::Literal));
            Note { op: name.op(), operands: &operands }.encode(&mut list);
        }
        let names = module.globals.list(&list);
        found.push((rows[0].input(0), rows[0].index(), Slot { names, ..Slot::default() }));
    }

    let mut doubts = decoder.doubts;
    for (target, index, Slot { decorations, names, .. }) in found {
        if !model.def(target).exists() {
            doubts.undefined.get_or_insert((index, target));
            let number = [Operand::Literal(model.module.original_id(target))];
            let attached = Attached { decorations, names, ..Attached::default() };
            let foreign = Instruction { attached, ..Instruction::new(Op::Nop, None, &number) };
            module.declarations.push(module.globals.add(foreign));
        } else if names.is_empty() {
            ids.slots[target.index()].decorations = decorations;
        } else {
            ids.slots[target.index()].names = names;
        }
    }
    Ok(doubts)
}

impl Decoder<'_> {
    /// The operands of a decoration after its target. A row from a group has no instruction to decode.
    fn decoration(
        &mut self,
        row: &Decorated<'_>,
        operands: &mut Vec<Operand>,
        globals: &mut Globals,
    ) -> Read {
        operands.clear();
        operands.extend(row.member.into_iter().chain([row.kind.0]).map(Operand::Literal));
        if row.parameters.is_empty() {
            return Ok(());
        }
        let entry = row.kind.entry();
        self.doubts.has_unknown_words |= entry.is_none();
        let specs = entry.map_or(&[][..], |entry| entry.operands());
        let user = self.ids.model.module.instruction(row.index);
        for (at, &word) in row.parameters.iter().enumerate() {
            let is_id =
                specs.get(at).or(specs.last()).is_some_and(|spec| spec.kind.category() == Category::Id);
            operands.push(if is_id {
                self.global(user, Id(word), globals)?.into()
            } else {
                Operand::Literal(word)
            });
        }
        Ok(())
    }
}

struct Reader<'a> {
    decoder: Decoder<'a>,
    module: &'a mut Module,
    opaque: &'a mut Opaque,
    source: Source,
    /// The section that the instructions so far have come to.
    section: Section,
}

impl Reader<'_> {
    fn instruction(&mut self, flat: flat::Instruction<'_>) -> Read {
        let op = flat.op();
        let model = self.decoder.ids.model;
        self.section = self.section.max(match Section::of(op) {
            Some(section) => section,
            None if op == Op::Function => Section::Functions,
            None if op.entry().is_none() => self.section,
            None => Section::Declarations,
        });
        let is_note = matches!(op, Op::Name | Op::MemberName) || class_of(op) == OpClass::Annotation;
        match op {
            _ if is_note && self.section >= Section::Functions => {
                return Err(self.decoder.error(flat, "it must come before the first function"));
            }
            // Its decorations are applied, so it is written only if a non-semantic instruction names it.
            Op::DecorationGroup => {
                let group = self.global(flat)?;
                self.module.attached_mut(group).decorations = Notes::default();
            }
            _ if is_note => {}
            Op::Nop | Op::MemoryModel => {}
            Op::Capability => self.module.capabilities.push(flat.input(0)),
            Op::Extension => self.module.extensions.push(flat.string(0).0),
            Op::EntryPoint => self.entry_point(flat)?,
            Op::Line | Op::NoLine => self.source.update(flat, &mut self.decoder, &mut self.module.globals)?,
            Op::ExecutionMode | Op::ExecutionModeId => {
                let mode = self.global(flat)?;
                self.module.modes.push(mode);
            }
            Op::Function => {
                let head = self.global(flat)?;
                self.module.functions.push(Function::new(head));
                let function = flat.result().and_then(|id| model.function_number(id));
                if function.is_some_and(|function| model.functions[function].block_count() > 0) {
                    self.source = Source::default();
                }
            }
            _ => self.declaration(flat)?,
        }
        Ok(())
    }

    fn declaration(&mut self, flat: flat::Instruction<'_>) -> Read {
        let op = flat.op();
        let global = self.global(flat)?;
        if Section::of(op) == Some(Section::Declarations) && self.refers_forward(flat) {
            return Err(self.decoder.error(flat, "it uses an id before its definition"));
        }
        if self.section >= Section::Functions {
            self.module.epilogue.push(global);
            return Ok(());
        }
        if op.entry().is_none() {
            self.opaque.sections.insert(global, self.section);
        } else if has_no_identity(op) {
            self.module.globals.offer(global);
        }
        self.module.declarations.push(global);
        Ok(())
    }

    /// With its parts in order, a walk through a type or a constant can come round only through a pointer.
    fn refers_forward(&self, flat: flat::Instruction<'_>) -> bool {
        let model = self.decoder.ids.model;
        let is_later = |id: Id| {
            let def = model.def(id);
            let is_announced = model.forward_pointers.contains(&id)
                && matches!(def.op(), Op::TypePointer | Op::TypeUntypedPointerKHR);
            def.exists() && def.index >= flat.index() && def.op() != Op::Function && !is_announced
        };
        let operands = self.decoder.operands.iter().zip(flat.inputs());
        let ids = operands.filter(|(operand, _)| operand.as_global().is_some()).map(|(_, &word)| Id(word));
        ids.chain(flat.result_type()).any(is_later)
    }

    fn global(&mut self, flat: flat::Instruction<'_>) -> Read<Global> {
        let globals = &mut self.module.globals;
        let source = self.source.notes(globals);
        let reserved = flat.result().and_then(|id| self.decoder.ids.slot(id).global);
        let instruction = self.decoder.decode(flat, source, globals)?;
        let Some(reserved) = reserved else { return Ok(globals.add(instruction)) };
        globals.arena_mut().set(reserved.index(), instruction);
        Ok(reserved)
    }

    fn entry_point(&mut self, flat: flat::Instruction<'_>) -> Read {
        let globals = &mut self.module.globals;
        let function = self.decoder.global(flat, flat.input(1), globals)?;
        let listed = flat.string(2).1.iter().map(|&id| self.decoder.global(flat, Id(id), globals));
        let interface = listed.collect::<Read<_>>()?;
        self.module.entry_points.push(EntryPoint {
            model: flat.input(0),
            function,
            name: decode_string(flat.inputs_from(2)),
            interface,
            origin: self.decoder.ids.model.module.origin(flat.index()),
        });
        Ok(())
    }
}
