//! Computes the math of OpenCL.std with what Vulkan has.
//!
//! [`table`] has a row for each instruction. A long formula becomes one scalar function for the module.

mod angles;
mod conversions;
mod exact;
mod exponential;
mod geometric;
mod integers;
mod pair;
mod special;
mod table;
mod trigonometric;

use spiracle_grammar::{ExtInstSet, Op, OpenClOp};
use spiracle_ssa::evaluate::{Conversion, Float, Format};
use spiracle_ssa::{Attached, Builder, Function, Global, Globals, Inst, Instruction, Module, Type, Value};
use spiracle_support::HashMap;

pub(crate) use conversions::half_bits;
use table::{Formula, Row};

use crate::rewrite::{Change, Imports, Old, rewrite};
use crate::term::{Code, Term, WORD, scalar_type};

/// How close the results must be.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Precision {
    /// Near what OpenCL demands.
    OpenCl,
    /// What a device computes itself, as in a shading language.
    Device,
}

/// Which result of an instruction a function computes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    Returned,
    Stored,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Helper {
    op: OpenClOp,
    part: Part,
    is_double: bool,
    precision: Precision,
}

impl Helper {
    fn row(self) -> Option<Row> {
        match self.part {
            Part::Returned => table::result_of(self.op, self.is_double, self.precision),
            Part::Stored => table::stored_by(self.op),
        }
    }

    /// The format that its function takes an operand in.
    fn parameter(self, operand: Format) -> Format {
        match operand {
            Format::Float(_) => Format::Float(if self.is_double { Float::F64 } else { Float::F32 }),
            _ => WORD,
        }
    }
}

/// Replaces each instruction of OpenCL.std that computes a value, each core instruction on numbers that
/// Vulkan lacks, and each conversion that rounds or saturates. The shuffles, the loads and stores, and
/// `printf` stay. The module's import of the set goes if nothing else needs it.
pub fn expand_math(module: &mut Module) {
    expand_math_with(module, Precision::OpenCl);
}

pub(crate) fn expand_math_with(module: &mut Module, precision: Precision) {
    let imports = Imports::of(module, ExtInstSet::OpenCl);
    module.declarations.retain(|&global| !imports.contains(global));
    let helpers = add_helpers(module, &imports, precision);
    module.map_functions(|globals, function| {
        let is_wanted = |globals: &Globals, function: &Function, inst: Inst| {
            let instruction = function.get(inst);
            match instruction.op {
                Op::BitCount | Op::BitReverse => {
                    operand_format(globals, function, instruction, 0) != Some(WORD)
                }
                Op::ExtInst => imports.number_of(instruction).is_some(),
                op if conversions::is_conversion(op) => {
                    conversions::always_saturates(op) || !instruction.attached.decorations.is_empty()
                }
                op => table::of_core(op).is_some(),
            }
        };
        // Nothing is refused here: what has no formula stays, for the validator to report.
        _ = rewrite(globals, function, is_wanted, |old| {
            Ok(expand(old, &helpers, precision).map_or(Change::Keep, Change::Replace))
        });
    });
}

fn operand_format(
    globals: &Globals,
    function: &Function,
    instruction: Instruction<'_>,
    at: usize,
) -> Option<Format> {
    Some(globals.shape(function.type_of(instruction.value(at)?, globals)?)?.format)
}

/// Makes the functions that the module will call, in the order of their first uses.
fn add_helpers(module: &mut Module, imports: &Imports, precision: Precision) -> HashMap<Helper, Global> {
    let mut heads = HashMap::default();
    let mut made = Vec::new();
    for function in &module.functions {
        for instruction in function.insts().map(|inst| function.get(inst)) {
            let Some(op) = imports.number_of(instruction).map(OpenClOp) else { continue };
            let formats = (2..instruction.operands.len())
                .map_while(|at| operand_format(&module.globals, function, instruction, at));
            let formats: Vec<Format> = formats.collect();
            for part in [Part::Returned, Part::Stored] {
                let helper = Helper {
                    op,
                    part,
                    precision,
                    is_double: formats.first() == Some(&Format::Float(Float::F64)),
                };
                if let Some(Row::Called(formula)) = helper.row()
                    && !heads.contains_key(&helper)
                    && let Some(function) = helper_function(&mut module.globals, helper, formula, &formats)
                {
                    heads.insert(helper, function.head);
                    made.push(function);
                }
            }
        }
    }
    module.functions.append(&mut made);
    heads
}

fn helper_function(
    globals: &mut Globals,
    helper: Helper,
    formula: Formula,
    formats: &[Format],
) -> Option<Function> {
    // The formula decides the result's type, so the head comes last.
    let mut function = Function::new(globals.void_type().into());
    let code = Code::new(Builder::at_new_entry(globals, &mut function));
    let parameter = |&format: &Format| {
        let ty = scalar_type(&mut code.borrow_mut(), helper.parameter(format));
        let value = code.borrow_mut().parameter(ty);
        Term::of(&code, value)
    };
    let parameters: Vec<Term<'_>> = formats.iter().map(parameter).collect::<Option<_>>()?;
    let result = formula(padded(&parameters)?);
    code.effect(Op::ReturnValue, &[result.value.into()]);

    let types: Vec<Type> = parameters.iter().map(|parameter| parameter.ty).collect();
    let result = result.ty;
    let name = ExtInstSet::OpenCl.namespace().get(helper.op.0)?.name();
    let part = if helper.part == Part::Stored { ".stored" } else { "" };
    let names = globals.names_of(&format!("{name}{part}.f{}", if helper.is_double { 64 } else { 32 }));
    function.head = globals.function_head(result, &types, Attached { names, ..Attached::default() });
    Some(function)
}

fn padded<'c>(operands: &[Term<'c>]) -> Option<[Term<'c>; 3]> {
    let last = operands.last()?;
    Some(std::array::from_fn(|at| *operands.get(at).unwrap_or(last)))
}

/// Returns the value that stands for the instruction, unless that stays as it is.
fn expand<'c>(old: &Old<'c>, helpers: &HashMap<Helper, Global>, precision: Precision) -> Option<Value> {
    let Old { code, op, ref operands, .. } = *old;
    let ty = old.ty?;
    let values =
        operands.iter().skip(if op == Op::ExtInst { 2 } else { 0 }).filter_map(|operand| operand.as_value());
    let terms: Vec<Term<'c>> =
        values.map_while(|value| Term::of(code, value)).map(|term| term.cast(term.format)).collect();
    let format = code.shape(ty)?.format;
    let first = *terms.first()?;

    let result = if op == Op::ExtInst {
        let op = operands.get(1)?.as_literal()?;
        let helper =
            |part| Helper { op, part, precision, is_double: first.format == Format::Float(Float::F64) };
        let result = compute(helper(Part::Returned), &terms, helpers)?;
        if let Some(stored) = compute(helper(Part::Stored), &terms, helpers) {
            let pointer = operands.last()?.as_value()?;
            let pointer_type = code.type_of(pointer);
            let pointee = code.pointee(pointer_type).unwrap_or(stored.ty);
            let stored = as_type(stored, pointee)?;
            code.effect(Op::Store, &[pointer.into(), stored.into()]);
        }
        result
    } else if let Some(formula) = table::of_core(op) {
        formula(padded(&terms)?)
    } else {
        let instruction = Instruction { op, ty: old.ty, operands, attached: old.attached };
        let conversion = code.borrow().globals.conversion(instruction);
        if conversion == Conversion::default() && !conversions::always_saturates(op) {
            return None;
        }
        conversions::convert(op, first, format, conversion)
    };
    as_type(result, ty)
}

/// A formula may count in words, work on halves as floats, and drop the sign of an integer type.
fn as_type(term: Term<'_>, ty: Type) -> Option<Value> {
    let format = term.code.shape(ty)?.format;
    let sized = if format.width() == term.width() { term } else { term.convert_unsigned(format) };
    Some(if sized.ty == ty { sized.value } else { term.code.apply(Op::Bitcast, ty, &[sized.value]) })
}

fn compute<'c>(helper: Helper, operands: &[Term<'c>], helpers: &HashMap<Helper, Global>) -> Option<Term<'c>> {
    let row = helper.row()?;
    let first = *operands.first()?;
    let operands: Vec<Term<'c>> = operands.iter().map(|operand| operand.spread(first)).collect();
    Some(match row {
        Row::Glsl(op) => first.glsl(op, &operands[1..]),
        Row::Inline(formula) => formula(padded(&operands)?),
        Row::Called(_) => {
            let head = *helpers.get(&helper)?;
            let ty = first.code.borrow().globals.get(head).ty?;
            let lanes: Vec<Vec<Term<'c>>> = operands
                .iter()
                .map(|operand| operand.convert(helper.parameter(operand.format)).lanes())
                .collect();
            let call = |lane: usize| {
                let arguments = lanes.iter().filter_map(|lanes| Some(lanes.get(lane)?.value));
                let values: Vec<Value> = [head.into()].into_iter().chain(arguments).collect();
                let result = first.code.apply(Op::FunctionCall, ty, &values);
                Term::of(first.code, result)
            };
            Term::join(&(0..lanes[0].len()).map(call).collect::<Option<Vec<_>>>()?)
        }
    })
}
