//! A whole module as text: the header, the order and indentation of lines, and comments.

use std::ops::Range;

use spiracle_binary::operands::{self, Malformed};
use spiracle_binary::{Id, Instruction, Module};
use spiracle_grammar::{Op, OpClass};
use spiracle_model::{Cfg, Model};
use spiracle_support::{Diagnostic, HashMap, parallel};

use crate::print::{Colour, OPCODE_COLUMN, Printer, Unprintable};
use crate::{Names, blocks};

/// How many instructions one thread prints at a time.
const PIECE: u32 = 4096;
const COMMENT_COLUMN: usize = 50;

/// How to [`disassemble`]. The default is that of `spirv-dis`.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Style {
    /// Show ids as numbers, not friendly names.
    pub raw_ids: bool,
    /// Leave out the comments that show the header.
    pub no_header: bool,
    /// Do not line up the opcodes.
    pub no_indent: bool,
    /// Indent blocks by their depth in structured control flow.
    pub nested_indent: bool,
    /// Print blocks in the order of structured control flow.
    pub reorder_blocks: bool,
    /// Show each instruction's byte offset.
    pub offsets: bool,
    /// Add section headings, and show decorations beside what they decorate.
    pub comments: bool,
    /// Colour the text for a terminal.
    pub colour: bool,
    /// Print an instruction that the grammar does not know as `OpUnknown`, instead of failing.
    pub unknown_opcodes: bool,
}

/// Consecutive instructions, and their depth if they are a block.
#[derive(Clone)]
struct Stretch {
    instructions: Range<u32>,
    depth: Option<usize>,
}

/// The text of a module.
pub fn disassemble(module: &Module, style: Style) -> Result<Vec<u8>, Diagnostic> {
    let mut text = Vec::new();
    disassemble_into(module, style, &mut |piece| text.extend_from_slice(piece))?;
    Ok(text)
}

/// Hands the text to `sink` piece by piece. An error may come after some pieces.
pub fn disassemble_into(
    module: &Module,
    style: Style,
    sink: &mut (dyn FnMut(&[u8]) + Send),
) -> Result<(), Diagnostic> {
    let names = if style.raw_ids { Names::numeric(module) } else { Names::friendly(module) };
    let count = module.instruction_count();
    let flat = |instructions| vec![Stretch { instructions, depth: None }];
    let pieces: Vec<_> = if style.nested_indent || style.reorder_blocks {
        vec![by_block(module, style)]
    } else if style.comments || style.offsets {
        // A comment's column depends on the lines before it.
        vec![flat(0..count)]
    } else {
        (0..count).step_by(PIECE as usize).map(|start| flat(start..count.min(start + PIECE))).collect()
    };
    let print = |piece: &Vec<Stretch>, out: &mut Vec<u8>| -> Result<(), Diagnostic> {
        let printer = Printer { module, names: &names, coloured: style.colour, out: std::mem::take(out) };
        let mut listing = Listing { printer, style, comments: Comments::default() };
        piece.iter().try_for_each(|stretch| listing.stretch(stretch))?;
        *out = listing.printer.out;
        Ok(())
    };
    if !style.no_header {
        sink(header(module).as_bytes());
    }
    parallel::stream(&pieces, count as usize, print, sink)
}

fn header(module: &Module) -> String {
    let header = module.header();
    let (tool, revision) = ((header.generator >> 16) as u16, header.generator as u16);
    let generator = match spiracle_grammar::generator(tool) {
        Some((vendor, "")) => vendor.to_owned(),
        Some((vendor, tool)) => format!("{vendor} {tool}"),
        None => format!("Unknown({tool})"),
    };
    format!(
        "; SPIR-V\n; Version: {}\n; Generator: {generator}; {revision}\n; Bound: {}\n; Schema: {}\n",
        module.version(),
        header.bound,
        header.schema
    )
}

fn by_block(module: &Module, style: Style) -> Vec<Stretch> {
    let (mut stretches, mut done) = (Vec::new(), 0);
    let model = Model::new(module);
    for function in model.functions.iter().filter(|function| function.block_count() > 0) {
        let cfg = Cfg::new(&model, function);
        let mut order = blocks::structured_order(&cfg);
        if !style.reorder_blocks {
            order.sort_unstable();
        }
        stretches.push(Stretch { instructions: done..cfg.blocks[0].start.0, depth: None });
        for (block, depth) in order {
            let instructions = cfg.blocks[block].instructions();
            done = done.max(instructions.end);
            stretches.push(Stretch { instructions, depth: style.nested_indent.then_some(depth) });
        }
    }
    stretches.push(Stretch { instructions: done..module.instruction_count(), depth: None });
    stretches
}

struct Listing<'m> {
    printer: Printer<'m>,
    style: Style,
    comments: Comments,
}

#[derive(Default)]
struct Comments {
    headings_shown: Vec<&'static str>,
    /// By id, the text of its decorations so far, each after a space.
    decorations: HashMap<Id, Vec<Vec<u8>>>,
    /// Where the comment of the last line started, if it had one.
    last_column: usize,
}

impl Listing<'_> {
    fn stretch(&mut self, stretch: &Stretch) -> Result<(), Diagnostic> {
        let module = self.printer.module;
        self.printer.out.reserve(64 * stretch.instructions.len());
        for instruction in module.instructions_in(stretch.instructions.clone()) {
            if self.style.comments {
                self.heading(instruction);
            }
            let mut nesting = 0;
            if let Some(depth) = stretch.depth {
                let is_label = instruction.op() == Op::Label;
                self.printer.text(if is_label { "\n" } else { "" });
                nesting = 2 * (depth + usize::from(!is_label));
            }
            self.line(instruction, nesting)?;
        }
        Ok(())
    }

    fn margin(&self) -> usize {
        if self.style.no_indent { 0 } else { OPCODE_COLUMN }
    }

    #[inline]
    fn line(&mut self, instruction: Instruction<'_>, nesting: usize) -> Result<(), Diagnostic> {
        let start = self.printer.out.len();
        self.printer.result(instruction, self.margin());
        if nesting > 0 {
            self.printer.spaces(nesting);
        }
        if let Err(problem) = self.printer.operation(instruction) {
            self.printer.out.truncate(start);
            self.unprintable(instruction, problem)?;
        } else if self.style.comments || self.style.offsets {
            self.comment(instruction, start);
        }
        self.printer.out.push(b'\n');
        Ok(())
    }

    #[cold]
    fn unprintable(&mut self, instruction: Instruction<'_>, problem: Unprintable) -> Result<(), Diagnostic> {
        use Malformed::{UnknownEnumerant, UnknownExtendedInstruction, UnknownOpcode};
        let why = match problem {
            Unprintable::Malformed(
                UnknownOpcode(_) | UnknownEnumerant(..) | UnknownExtendedInstruction(..),
            ) if self.style.unknown_opcodes => {
                self.printer.spaces(self.margin());
                self.printer.unknown(instruction);
                self.comments.last_column = 0;
                self.printer.text("  ; note: ID bound may be incorrect after reassembly");
                return Ok(());
            }
            Unprintable::Malformed(malformed) => malformed.to_string(),
            Unprintable::UntypedLiteral => "the literal's type is not an integer or float type".into(),
            Unprintable::LiteralSize => "the literal does not have the size of its type".into(),
        };
        let context = instruction.entry().map(|entry| format!("in {}, ", entry.name())).unwrap_or_default();
        Err(Diagnostic::error(self.printer.module.place(instruction.index()), context + &why))
    }

    fn heading(&mut self, instruction: Instruction<'_>) {
        let heading = match (instruction.op(), instruction.entry().map(|entry| entry.class)) {
            (Op::Function, _) => {
                self.printer.text(if self.style.nested_indent { "\n" } else { "" });
                let name =
                    self.printer.names.get(self.printer.module, instruction.result().unwrap_or_default());
                return self.heading_line(&format!("Function {name}"));
            }
            (Op::DecorationGroup | Op::TypeForwardPointer, _) => return,
            (_, Some(OpClass::Debug)) => "Debug Information",
            (_, Some(OpClass::Annotation)) => "Annotations",
            (_, Some(OpClass::TypeDeclaration)) => "Types, variables and constants",
            _ => return,
        };
        if !self.comments.headings_shown.contains(&heading) {
            self.comments.headings_shown.push(heading);
            self.heading_line(heading);
        }
    }

    fn heading_line(&mut self, heading: &str) {
        self.printer.text(&format!("\n{:1$}; {heading}\n", "", self.margin()));
    }

    /// Appends the comment, if any, to the line that begins at `start`.
    fn comment(&mut self, instruction: Instruction<'_>, start: usize) {
        let module = self.printer.module;
        let mut aside = Printer { out: Vec::new(), ..self.printer };
        let mut remarks = Vec::new();
        if self.style.offsets {
            aside.text(" ");
            aside.colour(Colour::OFFSET);
            aside.text(&format!("{:#010x}", 4 * u64::from(module.offset(instruction.index()))));
            aside.colour(Colour::PLAIN);
            remarks.push(std::mem::take(&mut aside.out));
        }
        match instruction.op() {
            _ if !self.style.comments => {}
            Op::Name => {
                remarks.push(format!(" id %{}", module.original_id(instruction.input(0))).into_bytes())
            }
            Op::Decorate => {
                // The line itself was printed, so this cannot fail.
                let _ = operands::walk(instruction, module, |operand| {
                    if operand.at > 0 {
                        let _ = aside.operand(instruction, operand);
                    }
                });
                self.comments.decorations.entry(instruction.input(0)).or_default().push(aside.out);
            }
            _ => remarks.extend(
                instruction
                    .result()
                    .and_then(|id| self.comments.decorations.remove(&id))
                    .into_iter()
                    .flatten(),
            ),
        }
        if remarks.is_empty() {
            self.comments.last_column = 0;
            return;
        }
        let width = visible_width(&self.printer.out[start..]);
        let column = (width + 2).max(self.comments.last_column).max(COMMENT_COLUMN).next_multiple_of(4);
        self.comments.last_column = column.min(256);
        self.printer.spaces(column - width);
        self.printer.text(";");
        self.printer.out.extend(remarks.join(&b','));
    }
}

/// The length of a line without its colour codes.
fn visible_width(line: &[u8]) -> usize {
    let mut parts = line.split(|&byte| byte == 0x1b);
    let after_code = |part: &[u8]| part.iter().skip_while(|&&byte| byte != b'm').skip(1).count();
    parts.next().map_or(0, <[u8]>::len) + parts.map(after_code).sum::<usize>()
}
