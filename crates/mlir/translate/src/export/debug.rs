//! Names, lines and sources, from locations.

use spiracle_binary::{Id, Origin, Section, Stream};
use spiracle_dialect::attributes::TargetEnv;
use spiracle_dialect::types::SpirvType;
use spiracle_dialect::{Spirv, key};
use spiracle_grammar::{Enumerant, Extension, Op as Opcode, SourceLanguage};
use spiracle_ir::verify::Checked;
use spiracle_ir::{Attr, AttrData, Ir, Location, Name, Op, Type};
use spiracle_support::{HashMap, HashSet, LineIndex, Position};

use super::{Exporter, SourceFile};
use crate::debug::{detail, is_made_up};

/// The operands of an `OpLine`.
pub(super) type LineWords = [u32; 3];

/// How much source text surely fits in one instruction.
const SOURCE_PIECE_BYTES: usize = 4 * (0xffff - 5);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum TypeKey {
    Type(Type),
    Struct(Name),
}

/// Finds the lines of ops.
pub(super) struct Lines<'a> {
    /// The input's name and lines, if an op with no line of its own is to get its place there.
    input: Option<(&'a str, LineIndex)>,
}

impl<'a> Lines<'a> {
    pub fn new(source: Option<SourceFile<'a>>) -> Self {
        Self { input: source.map(|file| (file.name, LineIndex::new(file.text))) }
    }

    /// With the name of the file, unless that is the input.
    #[inline]
    pub fn of(&self, ir: &Ir, location: Location) -> Option<(Option<Name>, Position)> {
        match (ir.source_line(location), &self.input) {
            (Some((file, position)), _) => Some((Some(file), position)),
            (None, Some((_, lines))) => Some((None, lines.position(location.offset()?))),
            (None, None) => None,
        }
    }
}

#[derive(Default)]
pub(super) struct State {
    /// Each type's entry in the module's details.
    types: HashMap<TypeKey, Attr>,
    /// The shared ids that have their one name.
    named: HashSet<Id>,
}

/// Writes an instruction that stands apart from any run of code, under a line of its own.
pub(super) fn write_with_line(
    stream: &mut Stream,
    origin: Origin,
    line: Option<LineWords>,
    opcode: Opcode,
    operands: &[u32],
) {
    if let Some(line) = line {
        stream.begin(Opcode::Line, origin).words(&line);
    }
    stream.begin(opcode, origin).words(operands);
    if line.is_some() {
        stream.begin(Opcode::NoLine, origin);
    }
}

impl<'a> Exporter<'a> {
    pub(super) fn line_of(&mut self, op: Op) -> Checked<Option<LineWords>> {
        let Some((file, position)) = self.lines.of(self.ir, self.ir.location(op)) else { return Ok(None) };
        Ok(Some([self.file(file)?.0, position.line, position.column]))
    }

    /// The string for a file that [`Lines::of`] has given.
    pub(super) fn file(&mut self, name: Option<Name>) -> Checked<Id> {
        let input = self.lines.input.as_ref().map_or("", |(name, _)| name);
        let text = self.literal(name.map_or(input, |name| self.ir.text(name)))?;
        Ok(self.builder.string(text))
    }

    pub(super) fn write_name(&mut self, id: Id, name: &(impl AsRef<[u8]> + ?Sized)) -> Checked {
        let name = self.literal(name)?;
        if !name.is_empty() {
            self.builder.name(id, name);
        }
        Ok(())
    }

    #[inline]
    pub(super) fn name(&mut self, id: Id, location: Location) -> Checked {
        self.ir.source_name(location).map_or(Ok(()), |name| self.write_name(id, self.ir.text(name)))
    }

    /// For an id that many ops may stand for.
    #[inline]
    pub(super) fn name_shared(&mut self, id: Id, location: Location) -> Checked {
        let is_named = self.ir.source_name(location).is_some();
        if is_named && self.debug.named.insert(id) { self.name(id, location) } else { Ok(()) }
    }

    pub(super) fn name_symbol(&mut self, id: Id, op: Op) -> Checked {
        let ir = self.ir;
        let own = || ir.symbol_name(op).filter(|&name| !is_made_up(ir.text(name)));
        ir.source_name(ir.location(op)).or_else(own).map_or(Ok(()), |name| self.write_name(id, ir.text(name)))
    }

    pub(super) fn name_type(&mut self, ty: Type, id: Id) -> Checked {
        let ir = self.ir;
        let (key, own) = match ir.spirv_type(ty) {
            Some(&SpirvType::Named(name)) => {
                (TypeKey::Struct(name), Some(ir.text(name)).filter(|name| !is_made_up(name)))
            }
            _ => (TypeKey::Type(ty), None),
        };
        let entry = self.debug.types.get(&key).copied();
        if let Some(name) = self.detail_text(entry, detail::NAME).or(own.map(str::as_bytes)) {
            self.write_name(id, name)?;
        }
        let members = ir.as_struct(ty).map_or(0, |body| body.members.len() as u32);
        for (index, &name) in (0..members).zip(self.detail_list(entry, detail::MEMBERS)) {
            if let name @ [_, ..] = self.literal(ir.as_bytes(name).unwrap_or_default())? {
                self.builder.emit(Section::Names, Opcode::MemberName).word(id).word(index).string(name);
            }
        }
        Ok(())
    }

    pub(super) fn detail_list(&self, details: Option<Attr>, name: &str) -> &'a [Attr] {
        let ir = self.ir;
        details.and_then(|details| ir.as_array(ir.entry(details, name)?)).unwrap_or_default()
    }

    fn detail_text(&self, details: Option<Attr>, name: &str) -> Option<&'a [u8]> {
        self.ir.as_bytes(self.ir.entry(details?, name)?)
    }

    pub(super) fn module_details(&mut self, module: Op) -> Checked {
        let ir = self.ir;
        if self.lines.input.is_some() {
            let env = ir.attr(module, key::TARGET_ENV).and_then(|env| ir.dialect_attr::<TargetEnv>(env));
            let needed = Extension::SPV_KHR_non_semantic_info;
            if !env.is_some_and(|env| env.vce.extensions.contains(&needed)) {
                return Err(self.error(format_args!("{needed} extension not available")));
            }
        }
        let details = ir.location_metadata(ir.location(module));
        self.detail_list(details, detail::SOURCES).iter().try_for_each(|&source| self.source(source))?;
        for (name, section, opcode) in [
            (detail::SOURCE_EXTENSIONS, Section::Sources, Opcode::SourceExtension),
            (detail::PROCESSES, Section::Processes, Opcode::ModuleProcessed),
        ] {
            for text in self.detail_list(details, name).iter().filter_map(|&text| ir.as_bytes(text)) {
                let text = self.literal(text)?;
                self.builder.emit(section, opcode).string(text);
            }
        }
        for &entry in self.detail_list(details, detail::TYPES) {
            match ir.entry(entry, detail::TYPE).map(|key| ir.attr_data(key)) {
                Some(&AttrData::Type(ty)) => self.debug.types.insert(TypeKey::Type(ty), entry),
                Some(&AttrData::String(name)) => self.debug.types.insert(TypeKey::Struct(name), entry),
                _ => continue,
            };
        }
        Ok(())
    }

    fn source(&mut self, source: Attr) -> Checked {
        let ir = self.ir;
        let [language, file, text] =
            [detail::LANGUAGE, detail::FILE, detail::TEXT].map(|name| self.detail_text(Some(source), name));
        let language = language
            .and_then(|name| SourceLanguage::NAMESPACE.named_bytes(name))
            .map_or(0, |entry| entry.value);
        let version =
            ir.entry(source, detail::VERSION).and_then(|version| ir.int_value(version)).unwrap_or(0);
        let file = file.or(text.map(|_| &[][..]));
        let mut rest = self.literal(text.unwrap_or_default())?;
        let file = file.map(|file| self.literal(file).map(|file| self.builder.string(file))).transpose()?;
        let mut instruction = self.builder.emit(Section::Sources, Opcode::Source);
        instruction.word(language).word(version as u32).words(file.as_slice());
        if text.is_some() {
            instruction.string(take_piece(&mut rest));
        }
        drop(instruction);
        while !rest.is_empty() {
            self.builder.emit(Section::Sources, Opcode::SourceContinued).string(take_piece(&mut rest));
        }
        Ok(())
    }
}

/// As much of `text` as one instruction holds, cut between characters.
fn take_piece<'t>(text: &mut &'t [u8]) -> &'t [u8] {
    let starts_character = |&at: &usize| text.get(at).is_none_or(|byte| byte & 0xc0 != 0x80);
    let cut =
        (SOURCE_PIECE_BYTES - 3..=SOURCE_PIECE_BYTES).rfind(starts_character).unwrap_or(SOURCE_PIECE_BYTES);
    let piece;
    (piece, *text) = text.split_at(cut.min(text.len()));
    piece
}
