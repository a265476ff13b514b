//! From functions in the SSA form to a [`Program`].

mod atomics;
mod escapes;
mod extended;
mod flow;
mod groups;
mod images;
mod matrices;
mod memory;
mod order;
mod values;
mod variables;

use std::ops::Range;
use std::sync::Arc;

use cranelift_entity::{PrimaryMap, SecondaryMap};
use spiracle_evaluate::{Format, Operation};
use spiracle_grammar::{Op, OpClass, class_of};
use spiracle_ssa::{Attached, Function, Global, Globals, Inst, Instruction, Operand, Value};
use spiracle_support::{HashMap, HashSet, Place};

use self::escapes::Escapes;
use crate::built_ins::Grid;
use crate::declarations::{Declarations, Ty};
use crate::interface::is_commentary;
use crate::memory::{Address, RegionId, Regions};
use crate::program::{
    Compute, Edge, EdgeId, MAX_SITES, Move, Pc, Program, Reg, Site, SiteData, Span, Step, Typed,
};
use crate::{Fallible, Interface, Launch, OrInvalid, ensure, unsupported};

const MAX_REGISTERS: u64 = 1 << 24;

/// What a value has become: the registers that hold it.
#[derive(Clone, Copy)]
struct Bound {
    span: Span,
    ty: Ty,
    target: Target,
}

/// What is known of a pointer besides its type.
#[derive(Clone, Copy, Default)]
struct Target {
    /// Its pointee, where that has a layout of its own.
    pointee: Option<Ty>,
    /// The variable or the argument that it came from.
    root: Option<RegionId>,
    is_in_struct: bool,
    /// The pointer has no value: its span is that of the pointee, which lives in registers.
    is_promoted: bool,
}

/// How to call a function.
struct Callee {
    start: Pc,
    parameters: Vec<Span>,
    result: Span,
}

struct Decoder<'a, 'm> {
    declarations: &'a mut Declarations<'m>,
    globals: &'m Globals,
    grid: Grid,
    is_kernel: bool,
    checks: bool,
    max_memory: u64,
    /// What that leaves for more variables.
    memory_left: u64,
    escapes: Escapes,

    steps: PrimaryMap<Pc, (Step, Site)>,
    edges: PrimaryMap<EdgeId, Edge>,
    sites: PrimaryMap<Site, SiteData>,
    register_count: usize,
    constants: Vec<(Span, Arc<[u64]>)>,
    undefined: Vec<(Span, Site)>,
    regions: Regions,
    zeroed: Vec<RegionId>,
    reads_global_atomics: bool,

    bound_globals: HashMap<Global, Bound>,
    numbers: HashMap<u64, Reg>,
    callees: HashMap<Global, Callee>,
    /// Each region of global memory that is not read-only, after a root that leads to it.
    writable: Vec<(RegionId, RegionId)>,
    /// The roots of the pointers that global memory is written through. `None` is any.
    written: HashSet<Option<RegionId>>,

    function: &'m Function,
    locals: SecondaryMap<Inst, Option<Bound>>,
    /// That of the instruction that is being decoded.
    site: Site,
}

pub fn decode<'a>(interface: &'a mut Interface<'_>, launch: &Launch) -> Fallible<Program<'a>> {
    let is_kernel = interface.is_kernel();
    let (regions, regions_by_slot) = variables::resource_regions(interface, launch);
    let Interface { module, entry, expected, declarations, reach, grid, .. } = interface;
    let mut decoder = Decoder {
        escapes: Escapes::new(module, reach, declarations),
        declarations,
        globals: &module.globals,
        grid: *grid,
        is_kernel,
        checks: launch.checks,
        max_memory: launch.max_memory,
        memory_left: launch.max_memory.min(Address::REGION_STRIDE / 2),
        steps: PrimaryMap::new(),
        edges: PrimaryMap::new(),
        sites: PrimaryMap::new(),
        register_count: Reg::FIRST_FREE.0,
        constants: Vec::new(),
        undefined: Vec::new(),
        regions,
        zeroed: Vec::new(),
        reads_global_atomics: false,
        bound_globals: HashMap::default(),
        numbers: HashMap::default(),
        callees: HashMap::default(),
        writable: Vec::new(),
        written: HashSet::default(),
        function: reach.entry(),
        locals: SecondaryMap::new(),
        site: Site::default(),
    };
    let arguments = decoder.resources(expected, launch, &regions_by_slot)?;
    decoder.place_variables(&reach.variables)?;
    for &function in &reach.functions {
        let given = (function.head == entry.function).then_some(&arguments[..]);
        decoder.function(function, given)?;
    }
    let start = decoder.steps.next_key();
    decoder.initialize_variables(&reach.variables)?;
    decoder.emit(Step::Call(decoder.callees[&entry.function].start));
    decoder.emit(Step::Return);
    decoder.settle_regions()?;

    Ok(Program {
        declarations: decoder.declarations,
        grid: *grid,
        steps: decoder.steps,
        edges: decoder.edges,
        sites: decoder.sites,
        start,
        register_count: decoder.register_count,
        constants: decoder.constants,
        undefined: decoder.undefined,
        regions: decoder.regions,
        zeroed: decoder.zeroed,
        is_kernel,
        reads_global_atomics: decoder.reads_global_atomics,
        checks: launch.checks,
        max_steps: launch.max_steps,
        max_memory: launch.max_memory,
    })
}

impl Decoder<'_, '_> {
    /// Anything but a phi or a terminator.
    fn instruction(&mut self, inst: Inst) -> Fallible {
        let instruction = self.function.get(inst);
        if is_commentary(self.globals, instruction) {
            return Ok(());
        }
        self.locals[inst] = match (instruction.op, class_of(instruction.op)) {
            (Op::FunctionCall, _) => self.call(instruction),
            (Op::ExtInst, _) => self.extended(instruction),
            (Op::Variable | Op::UntypedVariableKHR, _) => self.local_variable(inst).map(Some),
            (Op::ImageTexelPointer, _) | (_, OpClass::Image) => self.image(instruction),
            (
                Op::CooperativeMatrixLoadKHR
                | Op::CooperativeMatrixStoreKHR
                | Op::CooperativeMatrixMulAddKHR
                | Op::CooperativeMatrixLengthKHR,
                _,
            ) => self.matrix(instruction),
            (_, OpClass::Memory) => self.memory(inst),
            (_, OpClass::Atomic) => self.atomic(inst),
            (_, OpClass::Barrier | OpClass::Group | OpClass::NonUniform) => self.group(instruction),
            _ => self.pure(instruction).map(Some),
        }?;
        Ok(())
    }

    /// Does `work` on behalf of an instruction, which its steps and its errors then point at.
    fn at<T>(
        &mut self,
        instruction: Instruction<'_>,
        work: impl FnOnce(&mut Self) -> Fallible<T>,
    ) -> Fallible<T> {
        self.site = self.new_site(instruction.op, instruction.attached)?;
        work(self).map_err(|mut error| {
            if error.place == Place::Whole {
                error.place = self.globals.place_of(instruction.attached);
            }
            error
        })
    }

    fn new_site(&mut self, op: Op, attached: Attached) -> Fallible<Site> {
        if self.sites.len() == MAX_SITES {
            return Err(unsupported(format_args!("an entry point of over {MAX_SITES} instructions")));
        }
        Ok(self.sites.push(SiteData { op, attached, function: self.function.head }))
    }

    fn emit(&mut self, step: Step) {
        self.steps.push((step, self.site));
    }

    fn registers(&mut self, count: u64) -> Fallible<Span> {
        if count.saturating_add(self.register_count as u64) > MAX_REGISTERS {
            return Err(unsupported(format_args!("values with over {MAX_REGISTERS} scalars in all")));
        }
        let span = Span { first: Reg(self.register_count), count: count as usize };
        self.register_count += span.count;
        Ok(span)
    }

    /// New registers for a value of a type.
    fn fresh(&mut self, ty: Ty) -> Fallible<Bound> {
        Ok(Bound { span: self.registers(self.declarations[ty].components)?, ty, target: Target::default() })
    }

    fn result_type(&mut self, instruction: Instruction<'_>) -> Fallible<Ty> {
        self.declarations.layout(instruction.ty.or_invalid()?)
    }

    /// New registers for an instruction's result.
    fn result(&mut self, instruction: Instruction<'_>) -> Fallible<Bound> {
        let ty = self.result_type(instruction)?;
        self.fresh(ty)
    }

    /// The same, for a result that has this many components.
    fn result_of(&mut self, count: usize, instruction: Instruction<'_>) -> Fallible<Bound> {
        let result = self.result(instruction)?;
        ensure(result.span.count == count)?;
        Ok(result)
    }

    /// An instruction's result as registers that already hold it.
    fn alias(&mut self, span: Span, instruction: Instruction<'_>) -> Fallible<Bound> {
        let ty = self.result_type(instruction)?;
        ensure(self.declarations[ty].components == span.count as u64)?;
        Ok(Bound { span, ty, target: Target::default() })
    }

    fn constant(&mut self, components: Arc<[u64]>) -> Fallible<Span> {
        let span = self.registers(components.len() as u64)?;
        self.constants.push((span, components));
        Ok(span)
    }

    /// A register that holds a number.
    fn number(&mut self, number: u64) -> Fallible<Typed> {
        if !self.numbers.contains_key(&number) {
            let span = self.constant([number].into())?;
            self.numbers.insert(number, span.first);
        }
        Ok(Typed { span: self.numbers[&number].into(), format: Format::Int(64) })
    }

    fn undefined(&mut self, ty: Ty) -> Fallible<Bound> {
        let bound = self.fresh(ty)?;
        // OpenCL C stores a vector of three as one of four, whose last component is undefined.
        if !(self.is_kernel && self.globals.get(self.declarations[ty].declared).op == Op::TypeVector) {
            self.undefined.push((bound.span, self.site));
        }
        Ok(bound)
    }

    fn value(&mut self, operand: Operand) -> Fallible<Bound> {
        match self.function.resolve(operand.as_value().or_invalid()?) {
            Value::Local(inst) => self.locals[inst].or_invalid(),
            Value::Global(global) => {
                if let Some(&known) = self.bound_globals.get(&global) {
                    return Ok(known);
                }
                let ty = self.declarations.type_of(global)?;
                let bound = if self.globals.get(global).op == Op::Undef {
                    self.undefined(ty)?
                } else {
                    let components = self.declarations.constant(global)?;
                    Bound { span: self.constant(components)?, ty, target: Target::default() }
                };
                self.bound_globals.insert(global, bound);
                Ok(bound)
            }
        }
    }

    fn operand(&mut self, instruction: Instruction<'_>, at: usize) -> Fallible<Bound> {
        self.value(*instruction.operands.get(at).or_invalid()?)
    }

    /// The values among some operands.
    fn values(&mut self, operands: &[Operand]) -> Fallible<Vec<Bound>> {
        operands.iter().filter(|operand| operand.as_value().is_some()).map(|&one| self.value(one)).collect()
    }

    fn typed(&self, bound: Bound) -> Typed {
        Typed { span: bound.span, format: self.declarations.shape(bound.ty).format }
    }

    fn typed_operand(&mut self, instruction: Instruction<'_>, at: usize) -> Fallible<Typed> {
        self.operand(instruction, at).map(|bound| self.typed(bound))
    }

    fn scalar(&mut self, instruction: Instruction<'_>, at: usize) -> Fallible<Reg> {
        let span = self.operand(instruction, at)?.span;
        ensure(span.count == 1)?;
        Ok(span.first)
    }

    /// An operand that must be a scalar constant.
    fn known<T: From<u32>>(&mut self, instruction: Instruction<'_>, at: usize) -> Fallible<T> {
        let constant = instruction.value(at).map(|value| self.function.resolve(value));
        let Some(Value::Global(constant)) = constant else {
            return Err(unsupported(format_args!("{} where operand {at} is no constant", instruction.op)));
        };
        Ok((self.declarations.number(constant)? as u32).into())
    }

    fn move_of(from: Span, to: Span) -> Fallible<Move> {
        ensure(from.count == to.count)?;
        Ok(Move { from, to: to.first })
    }

    fn emit_move(&mut self, from: Span, to: Span) -> Fallible {
        self.emit(Step::Move(vec![Self::move_of(from, to)?]));
        Ok(())
    }

    /// Emits an operation, and returns its new registers.
    fn compute(
        &mut self,
        operation: Operation,
        operands: &[Typed],
        bitwise_operands: Range<usize>,
    ) -> Fallible<Span> {
        let result = self.registers(operation.result_count() as u64)?;
        self.emit(Step::Compute(Compute { operation, operands: operands.into(), result, bitwise_operands }));
        Ok(result)
    }

    /// Emits a core operation that is part of another instruction.
    fn apply(&mut self, op: Op, operands: &[Typed], format: Format) -> Fallible<Typed> {
        let shapes: Vec<_> = operands.iter().map(|operand| operand.shape()).collect();
        let operation = Operation::new(op, &shapes, &[format.vector(shapes[0].count)]).or_invalid()?;
        Ok(Typed { span: self.compute(operation, operands, 0..0)?, format })
    }
}
