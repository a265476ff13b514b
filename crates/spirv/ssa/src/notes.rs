//! Decorations, names and source lines: the instructions that describe another one.
//!
//! A list of notes is interned as one global. It is thus copied and compared as a handle, and the
//! globals that it mentions are found and replaced like any other operand.

use spiracle_binary::{decode_string, encode_string};
use spiracle_grammar::{Decoration, LinkageType, Op, ShaderDebugOp};
use spiracle_support::{Place, Position};

use crate::{Attached, Global, Globals, Instruction, Operand};

/// The opcode of the global that holds a list. Groups are applied on reading, which frees this one.
pub(crate) const LIST: Op = Op::GroupDecorate;

/// A list of notes. The default is the empty one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Notes(pub(crate) Option<Global>);

impl Notes {
    pub fn is_empty(self) -> bool {
        self.0.is_none()
    }
}

/// An instruction such as `OpDecorate` or `OpName`, without its target. The operands of a debug
/// instruction start with its result type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Note<'a> {
    pub op: Op,
    pub operands: &'a [Operand],
}

impl<'a> Note<'a> {
    fn is_on_member(self) -> bool {
        matches!(
            self.op,
            Op::MemberDecorate | Op::MemberDecorateString | Op::MemberDecorateIdEXT | Op::MemberName
        )
    }

    /// The member of a struct that it is about.
    pub fn member(self) -> Option<u32> {
        self.operands.first().filter(|_| self.is_on_member())?.as_literal()
    }

    /// The kind and the parameters of a decoration.
    pub fn decoration(self) -> Option<(Decoration, &'a [Operand])> {
        let (kind, parameters) = self.operands.get(usize::from(self.is_on_member())..)?.split_first()?;
        Some((kind.as_literal()?, parameters))
    }

    /// Which debug instruction it is.
    pub fn debug_op(self) -> Option<ShaderDebugOp> {
        self.operands.get(2).filter(|_| self.op == Op::ExtInst)?.as_literal()
    }

    /// In a list, each note follows a word with its opcode and its length.
    #[inline]
    pub(crate) fn encode(self, list: &mut Vec<Operand>) {
        list.push(Operand::Literal((self.operands.len() as u32) << 16 | self.op.0));
        list.extend_from_slice(self.operands);
    }
}

/// A place in the program that a module was compiled from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourceLine {
    /// The `OpString` with the file's name.
    pub file: Global,
    pub line: u32,
    pub column: u32,
}

impl Globals {
    #[inline]
    pub fn notes(&self, notes: Notes) -> impl Iterator<Item = Note<'_>> + Clone {
        let mut rest = notes.0.map_or(&[][..], |list| self.get(list).operands);
        std::iter::from_fn(move || {
            let (head, after) = rest.split_first()?;
            let head: u32 = head.as_literal()?;
            let operands;
            (operands, rest) = after.split_at((head >> 16) as usize);
            Some(Note { op: Op(head & 0xffff), operands })
        })
    }

    /// The list of notes that [`Note::encode`] wrote.
    pub(crate) fn list(&mut self, encoded: &[Operand]) -> Notes {
        Notes((!encoded.is_empty()).then(|| self.intern(Instruction::new(LIST, None, encoded))))
    }

    /// The list of these notes, in this order.
    pub fn notes_of<'a>(&mut self, notes: impl IntoIterator<Item = Note<'a>>) -> Notes {
        let mut encoded = Vec::new();
        notes.into_iter().for_each(|note| note.encode(&mut encoded));
        self.list(&encoded)
    }

    /// The notes that `keep` accepts.
    pub fn filter_notes(&mut self, notes: Notes, keep: impl Fn(Note<'_>) -> bool) -> Notes {
        let mut encoded = Vec::new();
        self.notes(notes).filter(|&note| keep(note)).for_each(|note| note.encode(&mut encoded));
        self.list(&encoded)
    }

    /// `notes` with those that `keep` accepts, and with `added`. Decorations stay sorted, so that equal
    /// sets are one list.
    fn edited(&mut self, notes: Notes, keep: impl Fn(Note<'_>) -> bool, added: Option<Note<'_>>) -> Notes {
        let mut kept: Vec<_> = self.notes(notes).filter(|&note| keep(note)).chain(added).collect();
        kept.sort_by_key(|note| (note.member(), note.decoration().map(|(kind, _)| kind)));
        let mut encoded = Vec::new();
        kept.into_iter().for_each(|note| note.encode(&mut encoded));
        self.list(&encoded)
    }

    /// The parameters of a decoration on the target itself.
    pub fn decoration(&self, decorations: Notes, kind: Decoration) -> Option<&[Operand]> {
        let mut own =
            self.notes(decorations).filter(|note| !note.is_on_member()).filter_map(Note::decoration);
        own.find(|found| found.0 == kind).map(|found| found.1)
    }

    #[inline]
    pub fn has_decoration(&self, decorations: Notes, kind: Decoration) -> bool {
        !decorations.is_empty() && self.decoration(decorations, kind).is_some()
    }

    /// The first parameter of a decoration on the target itself, as a number or an enumerant.
    pub fn decoration_literal<T: From<u32>>(&self, decorations: Notes, kind: Decoration) -> Option<T> {
        self.decoration(decorations, kind)?.first()?.as_literal()
    }

    /// Sets a decoration whose parameters are literals, on the target itself.
    pub fn with_decoration(&mut self, decorations: Notes, kind: Decoration, parameters: &[Operand]) -> Notes {
        let operands = [&[Operand::literal(kind)], parameters].concat();
        let added = Note { op: Op::Decorate, operands: &operands };
        self.edited(decorations, |note| !is_own(note, kind), Some(added))
    }

    /// Adds a decoration whose parameters are literals to a member of a struct.
    pub fn with_member_decoration(
        &mut self,
        decorations: Notes,
        member: u32,
        kind: Decoration,
        parameters: &[Operand],
    ) -> Notes {
        let operands = [&[Operand::Literal(member), Operand::literal(kind)], parameters].concat();
        self.edited(decorations, |_| true, Some(Note { op: Op::MemberDecorate, operands: &operands }))
    }

    /// The kind of linkage that the decorations of a function or a variable give it.
    pub fn linkage(&self, definition: Instruction<'_>) -> Option<LinkageType> {
        self.decoration(definition.attached.decorations, Decoration::LinkageAttributes)?.last()?.as_literal()
    }

    /// Keeps some kinds of decoration, on the target and on its members.
    pub fn filter_decorations(&mut self, decorations: Notes, keep: impl Fn(Decoration) -> bool) -> Notes {
        self.edited(decorations, |note| note.decoration().is_some_and(|(kind, _)| keep(kind)), None)
    }

    /// The names of a struct's members, in order.
    pub fn member_names(&mut self, names: &[&str]) -> Notes {
        let mut encoded = Vec::new();
        for (member, name) in (0..).zip(names) {
            let operands: Vec<_> =
                [Operand::Literal(member)].into_iter().chain(string_operands(name.as_bytes())).collect();
            Note { op: Op::MemberName, operands: &operands }.encode(&mut encoded);
        }
        self.list(&encoded)
    }

    /// The `Offset` of each member of a struct.
    pub(crate) fn member_offsets(&mut self, offsets: impl Iterator<Item = u32>) -> Notes {
        let mut encoded = Vec::new();
        for (member, offset) in (0..).zip(offsets) {
            let operands = [member, Decoration::Offset.0, offset].map(Operand::Literal);
            Note { op: Op::MemberDecorate, operands: &operands }.encode(&mut encoded);
        }
        self.list(&encoded)
    }

    /// Removes a decoration from the target itself.
    pub fn without_decoration(&mut self, decorations: Notes, kind: Decoration) -> Notes {
        self.edited(decorations, |note| !is_own(note, kind), None)
    }

    /// The text of the first `OpName`.
    pub fn name(&self, names: Notes) -> Option<String> {
        let name = self.notes(names).find(|note| note.op == Op::Name)?;
        Some(String::from_utf8_lossy(&string_of(name.operands)).into_owned())
    }

    /// The names of what has no members.
    pub fn names_of(&mut self, name: &str) -> Notes {
        let operands: Vec<_> = string_operands(name.as_bytes()).collect();
        self.notes_of([Note { op: Op::Name, operands: &operands }])
    }

    /// The notes that put an instruction at a line.
    pub fn source_at(&mut self, SourceLine { file, line, column }: SourceLine) -> Notes {
        let operands = [file.into(), Operand::Literal(line), Operand::Literal(column)];
        self.notes_of([Note { op: Op::Line, operands: &operands }])
    }

    /// The line that an `OpLine` gives, or else a `DebugLine`.
    pub fn source_line(&self, source: Notes) -> Option<SourceLine> {
        self.notes(source).find_map(|note| match *note.operands {
            [file, line, column] if note.op == Op::Line => Some(SourceLine {
                file: file.as_global()?,
                line: line.as_literal()?,
                column: column.as_literal()?,
            }),
            [_, _, _, source, line, _, column, _] if note.debug_op() == Some(ShaderDebugOp::DebugLine) => {
                let number = |operand: Operand| Some(self.constant_bits(operand.as_global()?)? as u32);
                let file = self.get(source.as_global()?).global(2)?;
                Some(SourceLine { file, line: number(line)?, column: number(column)? })
            }
            _ => None,
        })
    }

    /// The line that an instruction's debug information gives, or else its place in the text that was compiled.
    pub fn place_of(&self, attached: Attached) -> Place {
        match self.source_line(attached.source) {
            Some(SourceLine { file, line: line @ 1.., column }) => {
                let file = string_of(self.get(file).operands);
                Place::Source(String::from_utf8_lossy(&file).into(), Position { line, column })
            }
            _ => attached.origin.into(),
        }
    }
}

fn is_own(note: Note<'_>, kind: Decoration) -> bool {
    !note.is_on_member() && note.decoration().is_some_and(|found| found.0 == kind)
}

/// The bytes of the literal string at the start of `operands`.
pub fn string_of(operands: &[Operand]) -> Vec<u8> {
    decode_string(&operands.iter().map_while(|operand| operand.as_literal()).collect::<Vec<u32>>())
}

/// A literal string as operands.
pub fn string_operands(text: &[u8]) -> impl Iterator<Item = Operand> {
    encode_string(text).map(Operand::Literal)
}
