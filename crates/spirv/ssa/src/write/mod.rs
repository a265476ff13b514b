//! From the SSA form to a flat module.
//!
//! First the globals to write are found, and each gets its id. Every function then gets a range of
//! ids of its own, so that all can be written at once.

mod functions;
mod placement;
mod source;

use cranelift_entity::EntityRef;
use spiracle_binary::{self as flat, Header, Id, Origin, Section, Stream};
use spiracle_grammar::Op;
use spiracle_support::{Diagnostic, parallel};

use crate::{Attached, Global, Globals, Module, Operand};
use functions::Survey;
use placement::{Placement, Placer};
use source::Source;

impl Module {
    /// It fails only if an instruction has more words than SPIR-V allows.
    pub fn write(&self) -> Result<flat::Module, Diagnostic> {
        let size = self.inst_count();
        let mut placer = Placer::new(self);
        let surveys =
            parallel::map(&self.functions, size, || (), |_, function| Survey::new(function, &placer));
        surveys.iter().flat_map(|survey| &survey.unplaced).for_each(|&global| placer.place(global));
        let placement = placer.finish();

        let mut next_id = placement.next_id;
        let mut jobs = Vec::with_capacity(surveys.len());
        for (function, survey) in self.functions.iter().zip(surveys) {
            jobs.push((function, next_id));
            next_id = next_id.saturating_add(survey.new_ids);
        }
        let ids = Ids { globals: &self.globals, ids: &placement.ids };
        let write_function =
            |_: &mut (), &(function, first_id): &_| functions::write(function, ids, first_id);
        let written = parallel::map(&jobs, size, || (), write_function);

        let mut sections = Sections::default();
        self.write_settings(ids, &mut sections);
        self.write_globals(&placement, ids, &mut sections);
        let (mut prototypes, mut bodies) = (Vec::new(), Vec::new());
        for (function, mut written) in self.functions.iter().zip(written) {
            sections.notes.append(&mut written.notes);
            if function.order.is_empty() { &mut prototypes } else { &mut bodies }.push(written.code);
        }
        let header = Header { generator: self.generator, ..Header::new(self.version, next_id) };
        Stream::into_module(header, sections.in_order(prototypes, bodies))
    }

    fn write_settings(&self, ids: Ids<'_>, sections: &mut Sections) {
        let nowhere = Origin::default();
        for &capability in &self.capabilities {
            sections.get(Section::Capabilities).begin(Op::Capability, nowhere).word(capability);
        }
        for extension in &self.extensions {
            sections.get(Section::Extensions).begin(Op::Extension, nowhere).string(extension);
        }
        let models = [self.addressing.0, self.memory_model.0];
        sections.get(Section::MemoryModel).begin(Op::MemoryModel, nowhere).words(&models);
        for entry in &self.entry_points {
            let mut written = sections.get(Section::EntryPoints).begin(Op::EntryPoint, entry.origin);
            written.word(entry.model).word(ids.of(entry.function)).string(&entry.name);
            for &variable in &entry.interface {
                written.word(ids.of(variable));
            }
        }
    }

    fn write_globals(&self, placement: &Placement, ids: Ids<'_>, sections: &mut Sections) {
        for (globals, last_section) in
            [(&placement.declarations, Section::Declarations), (&placement.epilogue, Section::Graphs)]
        {
            let mut source = Source::default();
            for &global in globals {
                let instruction = self.globals.get(global);
                sections.notes.write(ids.of(global), instruction.attached, ids);
                if instruction.op == Op::Nop {
                    continue;
                }
                let recorded = || self.opaque.as_ref()?.sections.get(&global).copied();
                let section =
                    Section::of(instruction.op).or_else(recorded).filter(|_| last_section != Section::Graphs);
                let section = section.unwrap_or(last_section);
                let stream = sections.get(section);
                if section == last_section {
                    source.write_lines(instruction.attached, ids, stream);
                }
                let mut written = stream.begin(instruction.op, instruction.attached.origin);
                written.words(instruction.ty.map(|ty| ids.of(ty.0)).as_slice());
                written.words(instruction.has_result().then_some(ids.of(global)).as_slice());
                for &operand in instruction.operands {
                    written.word(ids.word(operand));
                }
            }
            // Each function starts with no line in force.
            source.write_lines(Attached::default(), ids, sections.get(last_section));
        }
    }
}

/// The ids of the globals.
#[derive(Clone, Copy)]
struct Ids<'a> {
    globals: &'a Globals,
    ids: &'a [Id],
}

impl Ids<'_> {
    #[inline]
    fn of(self, global: Global) -> Id {
        self.ids[global.index()]
    }

    /// An operand outside functions. No id is 0, so the validator finds a stray local one.
    #[inline]
    fn word(self, operand: Operand) -> u32 {
        operand.as_global().map(|global| self.of(global).0).or(operand.as_literal()).unwrap_or(0)
    }
}

/// The instructions that notes become.
#[derive(Default)]
struct NoteStreams {
    names: Stream,
    decorations: Stream,
}

impl NoteStreams {
    #[inline]
    fn write(&mut self, target: Id, attached: Attached, ids: Ids<'_>) {
        if !(attached.names.is_empty() && attached.decorations.is_empty()) {
            self.write_some(target, attached, ids);
        }
    }

    fn write_some(&mut self, target: Id, attached: Attached, ids: Ids<'_>) {
        for (notes, stream) in
            [(attached.names, &mut self.names), (attached.decorations, &mut self.decorations)]
        {
            for note in ids.globals.notes(notes) {
                let mut written = stream.begin(note.op, attached.origin);
                written.word(target);
                for &operand in note.operands {
                    written.word(ids.word(operand));
                }
            }
        }
    }

    fn append(&mut self, other: &mut Self) {
        self.names.append(&mut other.names);
        self.decorations.append(&mut other.decorations);
    }
}

#[derive(Default)]
struct Sections {
    streams: [Stream; Section::Graphs as usize + 1],
    notes: NoteStreams,
}

impl Sections {
    fn get(&mut self, section: Section) -> &mut Stream {
        &mut self.streams[section as usize]
    }

    fn in_order(mut self, prototypes: Vec<Stream>, bodies: Vec<Stream>) -> Vec<Stream> {
        let NoteStreams { mut names, mut decorations } = std::mem::take(&mut self.notes);
        // Alias scopes are declared among the annotations, ahead of the decorations that use them.
        self.get(Section::Names).append(&mut names);
        self.get(Section::Annotations).append(&mut decorations);
        let mut streams = Vec::from(self.streams);
        let epilogue = streams.pop();
        streams.into_iter().chain(prototypes).chain(bodies).chain(epilogue).collect()
    }
}
