//! Writes the inside of one function or graph, knowing nothing of the others.
//!
//! So functions are written side by side. Each numbers its ids by itself, and lists what it needs of the
//! module. The module then takes the functions in order, and so deals the ids that one thread would.

mod block_order;
mod code;
mod control_flow;
mod instructions;

pub(super) use code::{Body, Ids, Need, Request, Step};
use code::{Local, Word};
use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
pub(super) use instructions::Recipes;
use spiracle_binary::Origin;
use spiracle_dialect::generic::Operand;
use spiracle_dialect::{Pseudo, Spirv, key};
use spiracle_grammar::{ExtInstSet, Op as Opcode};
use spiracle_ir::verify::Checked;
use spiracle_ir::{Attr, Block, Ir, Location, Name, Op, OpKind, SideTable, Type, Value, View};
use spiracle_support::{HashMap, Position};

use super::constants::is_written_on_use;
use super::debug::Lines;
use super::origin_of;

/// What tells apart the needs that a function may have many times.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Repeated {
    Result(OpKind, Attr, Type, PackedOption<Attr>),
    Number(u32),
    File(Option<Name>),
}

/// Room for more than these is given back, as clearing it would slow each later function.
const USUAL_NEEDS: usize = 256;

/// The operands of an `OpLine`.
type Line = (Local, Position);

/// One thread's writer, for one function after another.
pub(super) struct Writer<'a> {
    ir: &'a Ir,
    lines: &'a Lines<'a>,
    body: Body,
    /// The op that errors and origins point at.
    op: Op,
    values: SideTable<Value, Local>,
    blocks: SideTable<Block, control_flow::Target>,
    types: SecondaryMap<Type, Local>,
    /// Those that are set in `types`.
    used_types: Vec<Type>,
    sets: Vec<(ExtInstSet, Local)>,
    repeated: HashMap<Repeated, Local>,
    first_label: Local,
    /// The block that the code ends in.
    label: Local,
    /// The line in force at the end of the code.
    line: Option<Line>,
    /// The edges whose values are not yet in their phis.
    edges: Vec<control_flow::Edge<'a>>,
    /// The operands of the instruction that is being put together.
    operands: Vec<Word>,
    has_variables: bool,
    recipes: &'a Recipes,
    /// By dictionary, a kind of op whose row claims all of it.
    undecorated: SecondaryMap<Attr, Option<OpKind>>,
}

impl<'a> Writer<'a> {
    pub fn new(ir: &'a Ir, lines: &'a Lines<'a>, recipes: &'a Recipes, module: Op) -> Self {
        Self {
            ir,
            lines,
            body: Body::default(),
            op: module,
            values: SideTable::default(),
            blocks: SideTable::default(),
            types: SecondaryMap::new(),
            used_types: Vec::new(),
            sets: Vec::new(),
            repeated: HashMap::default(),
            first_label: Local::NONE,
            label: Local::NONE,
            line: None,
            edges: Vec::new(),
            operands: Vec::new(),
            has_variables: false,
            recipes,
            undecorated: SecondaryMap::new(),
        }
    }

    /// `body` has no code and no steps.
    pub fn write(&mut self, op: Op, body: &mut Body) {
        std::mem::swap(&mut self.body, body);
        self.body.id_count = 0;
        self.used_types.drain(..).for_each(|ty| self.types[ty] = Local::NONE);
        self.values.start_over();
        self.blocks.start_over();
        self.sets.clear();
        self.repeated.clear();
        self.repeated.shrink_to(USUAL_NEEDS);
        self.edges.clear();
        self.line = None;
        self.has_variables = false;
        self.op = op;
        let is_graph = self.ir.code(op) == Opcode::GraphARM.into();
        self.body.error = if is_graph { self.graph(op) } else { self.function(op) }.err();
        std::mem::swap(&mut self.body, body);
    }

    fn function(&mut self, op: Op) -> Checked {
        let (inputs, _) = self.ir.signature(op).unwrap_or_default();
        for (index, &ty) in inputs.iter().enumerate() {
            let operands = [self.ty(ty).into(), self.parameter(op, index).into()];
            self.body.start.push(Opcode::FunctionParameter, self.origin(), &operands)?;
        }
        if self.ir.body(op).is_none() {
            return Ok(());
        }
        self.first_label = self.fresh_id();
        self.label = self.first_label;
        self.body.start.push(Opcode::Label, self.origin(), &[self.label.into()])?;
        self.region(op)?;
        self.fill_phis();
        Ok(())
    }

    fn parameter(&mut self, function: Op, index: usize) -> Local {
        let id = self.need(Need::Parameter(index));
        if let Some(entry) = self.ir.body(function) {
            *self.values.at(self.ir.arguments(entry)[index]) = id;
        }
        id
    }

    /// A graph is one run of instructions, between its inputs and its outputs.
    fn graph(&mut self, op: Op) -> Checked {
        let ir = self.ir;
        let [entry] = *ir.blocks(ir.regions(op)[0]) else {
            return Err(ir.op_error(op, "must have exactly one block"));
        };
        self.first_label = Local::NONE;
        self.label = Local::NONE;
        let (inputs, _) = ir.signature(op).unwrap_or_default();
        let is_explicit = ir.attr(op, key::EXPLICIT_PORTS).is_some();
        for (index, &ty) in inputs.iter().enumerate().filter(|_| !is_explicit) {
            let operands = [self.ty(ty), self.parameter(op, index), self.number(index as u32)];
            self.emit(Opcode::GraphInputARM, &operands.map(Word::from))?;
        }
        for view in ir.views(entry) {
            let inner = view.op;
            self.op = inner;
            if is_explicit && ir.operands(inner).iter().any(|&operand| ir.defining_op(operand).is_none()) {
                return Err(
                    ir.error(inner, "a graph with explicit ports reads its inputs with OpGraphInputARM")
                );
            } else if ir.code(inner) != Pseudo::GraphOutputs.into() {
                self.instruction(&view)?;
                continue;
            }
            for (index, &output) in (0..).zip(ir.operands(inner)) {
                let operands = [self.value(output), self.number(index)];
                self.emit(Opcode::GraphSetOutputARM, &operands.map(Word::from))?;
            }
            self.emit(Opcode::GraphEndARM, &[])?;
        }
        if self.has_variables { Err(ir.op_error(op, "cannot hold variables")) } else { Ok(()) }
    }

    #[inline]
    fn origin(&self) -> Origin {
        origin_of(self.ir.location(self.op))
    }

    /// Adds an instruction to the current block.
    fn emit(&mut self, opcode: Opcode, operands: &[Word]) -> Checked {
        self.body.rest.push(opcode, self.origin(), operands)
    }

    #[inline]
    fn fresh_id(&mut self) -> Local {
        self.body.id_count += 1;
        Local(self.body.id_count)
    }

    fn request(&mut self, request: Request) {
        self.body.steps.push(Step { ids_before: self.body.id_count, op: self.op, request });
    }

    fn need(&mut self, need: Need) -> Local {
        self.request(Request::Need(need));
        self.fresh_id()
    }

    fn need_once(&mut self, key: Repeated, need: Need) -> Local {
        let next = Local(self.body.id_count + 1);
        let id = *self.repeated.entry(key).or_insert(next);
        if id == next { self.need(need) } else { id }
    }

    #[inline]
    fn ty(&mut self, ty: Type) -> Local {
        let known = self.types.get(ty).copied().filter(|&id| id != Local::NONE);
        known.unwrap_or_else(|| self.new_type(ty))
    }

    #[inline(never)]
    fn new_type(&mut self, ty: Type) -> Local {
        self.types[ty] = self.need(Need::Operand(Operand::Type(ty)));
        self.used_types.push(ty);
        self.types[ty]
    }

    fn number(&mut self, number: u32) -> Local {
        self.need_once(Repeated::Number(number), Need::Number(number))
    }

    fn set(&mut self, set: ExtInstSet) -> Local {
        let known = self.sets.iter().find(|known| known.0 == set).map(|known| known.1);
        known.unwrap_or_else(|| {
            let id = self.need(Need::Set(set));
            self.sets.push((set, id));
            id
        })
    }

    #[inline]
    fn value(&mut self, value: Value) -> Local {
        match self.values.get(value) {
            Local::NONE => self.new_value(value),
            id => id,
        }
    }

    #[inline(never)]
    fn new_value(&mut self, value: Value) -> Local {
        let ir = self.ir;
        let ty = ir.type_of(value);
        *self.values.at(value) = match ir.defining_op(value).filter(|&op| is_written_on_use(ir.code(op))) {
            Some(op) => {
                let user = std::mem::replace(&mut self.op, op);
                let key = Repeated::Result(ir.kind(op), ir.dictionary(op), ty, ir.location(op).attr().into());
                let id = self.need_once(key, Need::Result);
                self.op = user;
                id
            }
            // Blocks come after their dominators, so only code that never runs gets here.
            None => self.need(Need::Undefined(ty)),
        };
        self.values.get(value)
    }

    #[inline]
    fn name(&mut self, id: Local, location: Location) {
        if self.ir.source_name(location).is_some() {
            self.request(Request::Name(id, location));
        }
    }

    /// Asks for the decorations of the current op, if it has any attribute that its row does not claim.
    #[inline]
    fn decorate(&mut self, op: &View<'_>, result: Option<Local>) {
        let dictionary = op.dictionary();
        if dictionary != Attr::EMPTY_DICTIONARY && self.undecorated[dictionary] != Some(op.kind()) {
            self.decorate_if_unclaimed(op, result);
        }
    }

    #[inline(never)]
    fn decorate_if_unclaimed(&mut self, op: &View<'_>, result: Option<Local>) {
        let dictionary = op.dictionary();
        let claimed = op.def.map_or(&[][..], |row| row.form.attributes);
        let is_claimed = |name| claimed.iter().any(|spec| spec.name == self.ir.text(name));
        if self.ir.entries(dictionary).iter().all(|entry| is_claimed(entry.0)) {
            self.undecorated[dictionary] = Some(op.kind());
        } else {
            self.request(Request::Decorate(result));
        }
    }

    #[inline]
    fn line_of(&mut self, location: Location) -> Option<Line> {
        let (file, position) = self.lines.of(self.ir, location)?;
        Some((self.need_once(Repeated::File(file), Need::File(file)), position))
    }

    /// Makes `line` that of the instructions that follow.
    #[inline]
    fn set_line(&mut self, line: Option<Line>) -> Checked {
        if std::mem::replace(&mut self.line, line) == line {
            return Ok(());
        }
        match line {
            Some(line) => self.emit(Opcode::Line, &line_operands(line)),
            None => self.emit(Opcode::NoLine, &[]),
        }
    }
}

fn line_operands((file, position): Line) -> [Word; 3] {
    [file.into(), position.line.into(), position.column.into()]
}
