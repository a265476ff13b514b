//! The state of one kernel's translation, and the step from one op to the next.

use std::cell::Cell;
use std::fmt::Display;
use std::rc::Rc;

use spiracle_binary::Origin;
use spiracle_ir::{Location, OpKind, SymbolTable};
use spiracle_kernels::MixedList;
use spiracle_ssa::{Attached, Global, SourceLine};
use spiracle_support::{ErrorKind, limits};

use crate::kernel::BlockSize;
use crate::launches::Launch;
use crate::memory::Buffers;
use crate::module::Leftovers;
use crate::ops::{self, Rule};
use crate::prelude::*;
use crate::survey::Survey;
use crate::{Options, hints};

/// What a kernel's translation only reads.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub symbols: &'a SymbolTable,
    pub survey: &'a Survey,
    pub options: Options<'a>,
    /// In all the modules that will be linked.
    pub kernel_count: usize,
}

pub struct Lowering<'a> {
    pub ir: &'a Ir,
    pub emit: &'a Emitter,
    pub context: Context<'a>,
    pub leftovers: &'a mut Leftovers,
    pub launch: Launch,
    pub block_size: BlockSize,
    /// The op that is being translated.
    pub op: Op,
    /// The lanes of each value so far, in the function that the op is in.
    pub values: HashMap<ir::Value, Rc<[Value]>>,
    pub buffers: Buffers,
    /// The lanes and the shape of the mask around the op, until the op takes them.
    pub mask: Option<(Rc<[Value]>, &'a [i64])>,
    /// The functions that are being inlined.
    pub callers: Vec<Op>,
    /// How many regions and calls are around the op.
    pub depth: usize,
    rules: HashMap<OpKind, Option<Rule>>,
    /// The file of the last location, with its `OpString`. Nearly every op is in the same one.
    file: Cell<Option<(&'a str, Global)>>,
}

impl<'a> Lowering<'a> {
    pub fn new(
        ir: &'a Ir,
        emit: &'a Emitter,
        context: Context<'a>,
        kernel: Op,
        leftovers: &'a mut Leftovers,
    ) -> Self {
        Self {
            ir,
            emit,
            context,
            leftovers,
            launch: context.options.launches.of_kernel(ir, kernel),
            block_size: BlockSize::Queried,
            op: kernel,
            values: HashMap::default(),
            buffers: Buffers::default(),
            mask: None,
            callers: Vec::new(),
            depth: 0,
            rules: HashMap::default(),
            file: Cell::default(),
        }
    }

    /// An error at the op.
    pub fn refuse<T>(&self, message: impl Display) -> Checked<T> {
        Err(self.ir.op_error(self.op, message).of_kind(ErrorKind::Unsupported).into())
    }

    /// Fails unless the target allows what `subject` needs.
    pub fn need(&self, capability: Capability, subject: impl Display) -> Checked {
        if self.emit.target.allows(capability) {
            return Ok(());
        }
        let message =
            format!("needs the capability {capability} for {subject}, but the target does not allow it");
        Err(self.ir.op_error(self.op, message).of_kind(ErrorKind::Target).into())
    }

    /// Makes `op` the one that errors and new instructions point at.
    pub fn enter(&mut self, op: Op) {
        self.op = op;
        self.emit.place.set(self.place_of(self.ir.location(op)));
    }

    pub fn place_of(&self, location: Location) -> Attached {
        let given = self.ir.source_line(location).map(|(file, position)| (self.ir.text(file), position));
        let in_text = || {
            let (file, lines) = self.context.options.source?;
            Some((file, lines.position(location.offset()?)))
        };
        let source = given.or_else(in_text).map(|(file, position)| {
            let line =
                SourceLine { file: self.file_string(file), line: position.line, column: position.column };
            self.emit.globals(|globals| globals.source_at(line))
        });
        let origin = location.offset().map(Origin::at).unwrap_or_default();
        Attached { source: source.unwrap_or_default(), origin, ..Attached::default() }
    }

    fn file_string(&self, name: &'a str) -> Global {
        if let Some((last, string)) = self.file.get()
            && last == name
        {
            return string;
        }
        let string = self.emit.globals(|globals| globals.string(name.as_bytes()));
        self.file.set(Some((name, string)));
        string
    }

    /// Translates an op that is no terminator.
    pub fn lower(&mut self, op: Op) -> Checked {
        let ir = self.ir;
        self.enter(op);
        let rule =
            *self.rules.entry(ir.kind(op)).or_insert_with(|| ir.def(op).and_then(|def| ops::rule(def.name)));
        let Some(rule) = rule else { return self.refuse_op() };
        let lanes = rule.apply(self)?;
        self.op = op;
        self.spend(1 + lanes.len())?;
        self.define(ir.results(op), &lanes)
    }

    pub fn refuse_op<T>(&self) -> Checked<T> {
        match hints::advice(self.ir.op_name(self.op)) {
            Some(advice) => self.refuse(format_args!("cannot be lowered to SPIR-V; {advice}")),
            None => self.refuse("cannot be lowered to SPIR-V"),
        }
    }

    /// Counts work against the module's limit.
    pub fn spend(&mut self, work: usize) -> Checked {
        self.leftovers.spent = self.leftovers.spent.saturating_add(work);
        self.check_size()
    }

    /// Fails if the work so far and the function's instructions are past the limit.
    pub fn check_size(&self) -> Checked {
        const LIMIT: usize = limits::KERNEL_EXPANSION;
        if self.leftovers.spent.saturating_add(self.emit.instruction_count()) > LIMIT {
            return self
                .refuse(format_args!("takes the module past the limit of {LIMIT} lanes and instructions"));
        }
        Ok(())
    }

    /// Shares out `lanes` among `values`.
    pub fn define(
        &mut self,
        values: impl ExactSizeIterator<Item = ir::Value>,
        mut lanes: &[Value],
    ) -> Checked {
        let last = values.len().saturating_sub(1);
        for (position, value) in values.enumerate() {
            let ty = self.ir.type_of(value);
            let own;
            (own, lanes) = lanes.split_at(if position == last { lanes.len() } else { self.width_of(ty)? });
            let own = match self.is_memory(ty) {
                true => self.with_static_parts(own, ty).into(),
                false => own.into(),
            };
            self.values.insert(value, own);
        }
        Ok(())
    }

    /// How many lanes a value of any type has.
    pub fn width_of(&self, ty: ir::Type) -> Checked<usize> {
        if self.is_memory(ty) { Ok(self.view_width(ty)) } else { self.lane_count(ty) }
    }

    /// Verification has shown that each value is defined before it is used.
    pub fn lanes(&self, value: ir::Value) -> Rc<[Value]> {
        self.values[&value].clone()
    }

    pub fn operand(&self, index: usize) -> Rc<[Value]> {
        self.lanes(self.ir.operands(self.op)[index])
    }

    pub fn scalar(&self, index: usize) -> Value {
        self.operand(index)[0]
    }

    /// The lanes of several values, one after another.
    pub fn joined(&self, values: &[ir::Value]) -> Lanes {
        values.iter().flat_map(|value| self.values[value].iter().copied()).collect()
    }

    /// The lanes of a group of operands.
    pub fn group(&self, name: &str) -> Lanes {
        self.joined(self.ir.operand_group(self.op, name))
    }

    /// The indices in one of the op's lists.
    pub fn mixed(&self, list: MixedList) -> Lanes {
        self.emit.mixed_indices(&self.ir.integers_of(self.op, list.constants), &self.group(list.operands))
    }

    /// An attribute that verification has shown to be there.
    pub fn keyword<K: Keyword>(&self, name: &str) -> K {
        K::of(self.ir, self.op, name).unwrap_or(K::ALL[0].0)
    }
}
