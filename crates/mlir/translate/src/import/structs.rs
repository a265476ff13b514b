//! Structs. One gets an identifier if it has names, leads back to itself, or must stay apart from a twin.

use spiracle_binary::{Id, Instruction};
use spiracle_dialect::Spirv;
use spiracle_dialect::types::{Member, SpirvType, Struct};
use spiracle_grammar::{Decoration, Op as Opcode};
use spiracle_ir::verify::Checked;
use spiracle_ir::{Attr, Ir, Name, Type};

use super::Importer;
use super::symbols::Namer;
use crate::blocks::Buffers;

#[derive(Default)]
pub(super) struct Table {
    identifiers: Namer,
    /// Those that are waiting for their members.
    open: Vec<Id>,
    finished: Vec<Type>,
}

impl Table {
    /// Whether export would add a `Block` that the module does not have.
    pub fn lacks_a_block(&self, ir: &Ir, buffers: &Buffers) -> bool {
        self.finished.iter().any(|&ty| ir.as_struct(ty).is_some_and(|body| buffers.lacks_block(ir, ty, body)))
    }
}

impl<'a> Importer<'a> {
    /// An array of the interface structs that nothing has asked for, if there are any.
    pub(super) fn unused_blocks(&mut self) -> Checked<Option<Attr>> {
        let mut unused = Vec::new();
        for declaration in self
            .module
            .instructions_in(0..self.tables.code_start)
            .filter(|one| one.op() == Opcode::TypeStruct)
        {
            let is_block = |id| {
                self.tables
                    .decorations
                    .of(id)
                    .iter()
                    .any(|one| matches!(one.kind, Decoration::Block | Decoration::BufferBlock))
            };
            if let Some(id) =
                declaration.result().filter(|&id| self.tables.types.get(id).is_none() && is_block(id))
            {
                self.at = declaration.index();
                unused.push(self.ty(id).map(|ty| self.ir.type_attr(ty))?);
            }
        }
        Ok((!unused.is_empty()).then(|| self.ir.array_attr(&unused)))
    }

    pub(super) fn structure(&mut self, declaration: Instruction<'a>, id: Id) -> Checked<Type> {
        // A struct that is met again inside itself needs an identifier to be referred to.
        if self.tables.structs.open.contains(&id) {
            return Ok(self.named_struct(id));
        }
        self.tables.edit().structs.open.push(id);
        let body = self
            .struct_body(declaration, id)
            .map(|body| self.ir.make_dialect_type(SpirvType::Struct(body)))?;
        self.tables.edit().structs.open.pop();
        let has_names = self.tables.debug.name(id).is_some() || self.tables.debug.has_member_names(id);
        let named = self
            .tables
            .types
            .get(id)
            .or_else(|| (has_names || self.is_twin(declaration, body)).then(|| self.named_struct(id)));
        if let Some(named) = named {
            self.ir.set_type_body(named, body);
        }
        self.tables.edit().structs.finished.push(named.unwrap_or(body));
        Ok(named.unwrap_or(body))
    }

    /// MLIR reads only a bare word as an identifier, and one identifier has one body in an [`Ir`].
    fn named_struct(&mut self, id: Id) -> Type {
        let wanted = match self.tables.debug.name(id) {
            Some(name) => self.as_word(name),
            None => self.made_up_name("struct", id),
        };
        loop {
            let identifier = self.tables.edit().structs.identifiers.claim(self.ir, wanted);
            let named = self.ir.make_dialect_type(SpirvType::Named(identifier));
            if self.ir.type_body(named).is_none() {
                return named;
            }
        }
    }

    fn as_word(&mut self, name: Name) -> Name {
        let text = self.ir.text(name);
        let start = if text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') {
            ""
        } else {
            "_"
        };
        let word = start.to_owned()
            + &text.replace(|letter: char| !letter.is_ascii_alphanumeric() && !"_$.".contains(letter), "_");
        self.ir.name(&word)
    }

    fn struct_body(&mut self, declaration: Instruction<'a>, id: Id) -> Checked<Struct> {
        let applied = self.tables.decorations.of(id);
        let count = declaration.inputs().len();
        let of = |member| {
            &applied[applied.partition_point(|one| one.member < member)
                ..applied.partition_point(|one| one.member <= member)]
        };
        if applied.last().and_then(|last| last.member).is_some_and(|member| member as usize >= count) {
            return Err(self.id_error(id, "has a decoration on a member that it lacks"));
        }
        // The short form of offsets needs exactly one on every member.
        let offsets = |member| of(Some(member)).iter().filter(|one| one.kind == Decoration::Offset);
        let has_offsets = (0..count as u32).all(|member| offsets(member).count() == 1);
        let mut members = Vec::new();
        for (member, &ty) in (0..).zip(declaration.inputs()) {
            let offset = offsets(member).next().filter(|_| has_offsets).map(|one| one.parameters[0]);
            let others = of(Some(member)).iter().filter(|one| !has_offsets || one.kind != Decoration::Offset);
            let decorations = self.type_decorations(&others.copied().collect::<Vec<_>>())?;
            // Only a pointer may come later, so that no struct holds itself.
            let part = self.definition(Id(ty))?;
            if part.index() >= declaration.index()
                && !matches!(part.op(), Opcode::TypePointer | Opcode::TypeUntypedPointerKHR)
            {
                return Err(self.id_error(Id(ty), "is used before it is declared"));
            }
            members.push(Member { ty: self.ty(Id(ty))?, offset, decorations });
        }
        Ok(Struct { members: members.into(), decorations: self.type_decorations(of(None))? })
    }
}
