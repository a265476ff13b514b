//! Names, lines and sources, into locations.

use std::collections::BTreeMap;

use spiracle_binary::{Id, Instruction, decode_string};
use spiracle_dialect::Spirv;
use spiracle_dialect::types::SpirvType;
use spiracle_grammar::{Op as Opcode, SourceLanguage};
use spiracle_ir::verify::Checked;
use spiracle_ir::{Attr, Ir, Location, Name, Type};
use spiracle_model::{DebugNames, Model};
use spiracle_support::{HashMap, Position};

use super::{ById, Importer};
use crate::debug::{DebugInfo, Line, detail, is_made_up};

pub(super) struct Table {
    names: ById<Name>,
    member_names: HashMap<Id, BTreeMap<u32, Name>>,
    /// The module's details on types, in the order of their import.
    types: Vec<Attr>,
}

impl Table {
    pub fn new(ir: &mut Ir, model: &Model<'_>) -> Self {
        let mut names = ById::new(model.module);
        let mut member_names = HashMap::<_, BTreeMap<_, _>>::default();
        for instruction in DebugNames::new(model).all() {
            let mut name = |at| {
                Some(instruction.string(at).0).filter(|name| !name.is_empty()).map(|name| ir.name(&name))
            };
            match instruction.op() {
                Opcode::Name => names.set(instruction.input(0), name(1)),
                Opcode::MemberName => {
                    let members = member_names.entry(instruction.input(0)).or_default();
                    members.extend(name(2).map(|name| (instruction.input(1), name)));
                }
                _ => {}
            }
        }
        Self { names, member_names, types: Vec::new() }
    }

    #[inline]
    pub fn name(&self, id: Id) -> Option<Name> {
        self.names.get(id)
    }

    pub fn has_member_names(&self, id: Id) -> bool {
        self.member_names.get(&id).is_some_and(|names| !names.is_empty())
    }
}

impl Importer<'_> {
    /// The line in force, and the name of `id`.
    #[inline]
    pub(super) fn location(&mut self, id: Option<Id>) -> Location {
        DebugInfo { name: id.and_then(|id| self.tables.debug.name(id)), line: self.line, details: None }
            .location(self.ir)
    }

    /// The name of `id` alone.
    #[inline]
    pub(super) fn name_location(&mut self, id: Id) -> Location {
        DebugInfo { name: self.tables.debug.name(id), ..DebugInfo::default() }.location(self.ir)
    }

    /// The line in force, and the name of `id` if its symbol is not that name.
    pub(super) fn symbol_info(&mut self, id: Id) -> DebugInfo {
        let symbol = self.symbol_name(id);
        let name =
            self.tables.debug.name(id).filter(|&name| name != symbol || is_made_up(self.ir.text(name)));
        DebugInfo { name, line: self.line, details: None }
    }

    /// Follows `OpLine` and `OpNoLine`.
    pub(super) fn track_line(&mut self, instruction: Instruction<'_>) -> Checked {
        self.line = None;
        if let [file, line, column] = *instruction.inputs() {
            if !self.files.contains_key(&Id(file)) {
                let name = String::from_utf8_lossy(&self.string(Id(file))?).into_owned();
                self.files.insert(Id(file), self.ir.name(&name));
            }
            self.line = Some(Line { file: self.files[&Id(file)], position: Position { line, column } });
        }
        Ok(())
    }

    fn string(&self, id: Id) -> Checked<Vec<u8>> {
        let string = Some(self.definition(id)?).filter(|string| string.op() == Opcode::String);
        Ok(decode_string(string.ok_or_else(|| self.id_error(id, "is not an OpString"))?.inputs()))
    }

    fn name_attr(&mut self, name: Option<Name>) -> Attr {
        let text = name.map(|name| self.ir.text(name).to_owned());
        self.ir.string_attr(text.unwrap_or_default())
    }

    fn names_attr(&mut self, names: Vec<Option<Name>>) -> Option<Attr> {
        let is_wanted = names.iter().any(Option::is_some);
        let names: Vec<_> = names.into_iter().map(|name| self.name_attr(name)).collect();
        is_wanted.then(|| self.ir.array_attr(&names))
    }

    /// The details of a function that has no block arguments to carry the names of its parameters.
    pub(super) fn parameter_details(&mut self, parameters: &[Id]) -> Option<Attr> {
        let names = self.names_attr(parameters.iter().map(|&id| self.tables.debug.name(id)).collect())?;
        Some(self.dictionary([(detail::PARAMETERS, Some(names))]))
    }

    /// Notes the names of a type that its text does not give.
    pub(super) fn keep_type_names(&mut self, declaration: Instruction<'_>, id: Id, ty: Type) {
        let identifier =
            if let Some(&SpirvType::Named(name)) = self.ir.spirv_type(ty) { Some(name) } else { None };
        let name = self
            .tables
            .debug
            .name(id)
            .filter(|&name| Some(name) != identifier || is_made_up(self.ir.text(name)));
        let members = self.tables.debug.member_names.get(&id).filter(|_| identifier.is_some()).map(|names| {
            (0..declaration.inputs().len() as u32).map(|index| names.get(&index).copied()).collect()
        });
        let name = name.map(|_| self.name_attr(name));
        let members = members.and_then(|names| self.names_attr(names));
        if name.or(members).is_some() {
            let key = if identifier.is_some() { self.name_attr(identifier) } else { self.ir.type_attr(ty) };
            let entry = self.dictionary([
                (detail::TYPE, Some(key)),
                (detail::NAME, name),
                (detail::MEMBERS, members),
            ]);
            self.tables.edit().debug.types.push(entry);
        }
    }

    pub(super) fn module_location(&mut self) -> Checked<Location> {
        let (mut sources, mut extensions, mut processes) = (Vec::new(), Vec::new(), Vec::new());
        let mut preamble = self.model.preamble().peekable();
        while let Some(instruction) = preamble.next() {
            self.at = instruction.index();
            match instruction.op() {
                Opcode::Source | Opcode::SourceContinued => {
                    let mut text = Vec::new();
                    if instruction.op() == Opcode::SourceContinued {
                        text = decode_string(instruction.inputs());
                    }
                    while let Some(more) = preamble.next_if(|next| next.op() == Opcode::SourceContinued) {
                        text.extend(decode_string(more.inputs()));
                    }
                    sources.push(self.source(instruction, text)?);
                }
                Opcode::SourceExtension => {
                    extensions.push(self.ir.string_attr(decode_string(instruction.inputs())))
                }
                Opcode::ModuleProcessed => {
                    processes.push(self.ir.string_attr(decode_string(instruction.inputs())))
                }
                _ => {}
            }
        }
        let types = std::mem::take(&mut self.tables.edit().debug.types);
        let lists = [
            (detail::SOURCES, sources),
            (detail::SOURCE_EXTENSIONS, extensions),
            (detail::PROCESSES, processes),
            (detail::TYPES, types),
        ];
        let entries = lists.map(|(name, list)| (name, (!list.is_empty()).then(|| self.ir.array_attr(&list))));
        let details = Some(self.dictionary(entries)).filter(|&details| details != Attr::EMPTY_DICTIONARY);
        Ok(DebugInfo { details, ..DebugInfo::default() }.location(self.ir))
    }

    fn source(&mut self, instruction: Instruction<'_>, continued: Vec<u8>) -> Checked<Attr> {
        let operands = if instruction.op() == Opcode::Source { instruction.inputs() } else { &[0, 0] };
        let file = operands.get(2).map(|&file| self.string(Id(file))).transpose()?;
        let text = [decode_string(operands.get(3..).unwrap_or_default()), continued].concat();
        let entries = [
            (detail::LANGUAGE, Some(self.ir.string_attr(SourceLanguage(operands[0]).to_string()))),
            (detail::VERSION, Some(self.ir.int_attr(Type::I64, operands[1].into()))),
            (detail::FILE, file.map(|file| self.ir.string_attr(file))),
            (detail::TEXT, (operands.len() > 3 || !text.is_empty()).then(|| self.ir.string_attr(text))),
        ];
        Ok(self.dictionary(entries))
    }
}
