//! Turns vectors of 8 and 16 lanes into arrays of vectors of four.
//!
//! The instructions that look into one are rewritten first. Then its type is changed in place, so phis,
//! calls and structs need nothing.

use spiracle_grammar::Op;
use spiracle_ssa::evaluate::Format;
use spiracle_ssa::{Function, Globals, Inst, Instruction, Module, Operand, Type, Value};
use spiracle_support::Diagnostic;

use crate::rewrite::{Change, Old, Result, rewrite};
use crate::term::{Code, Term, WORD};

const PART: u32 = 4;

fn is_wide(globals: &Globals, ty: Type) -> bool {
    globals.lanes(ty).1 > PART
}

pub(crate) fn split_wide(module: &mut Module) -> Result<(), Diagnostic> {
    if !module.globals.handles().any(|global| is_wide(&module.globals, Type(global))) {
        return Ok(());
    }
    let job =
        |globals: &mut Globals, function: &mut Function| rewrite(globals, function, looks_into_wide, expand);
    module.map_functions(job).into_iter().collect::<Result<(), _>>()?;

    for global in module.globals.handles() {
        let Instruction { op, ty, operands, attached } = module.globals.get(global);
        let is_composite = matches!(op, Op::ConstantComposite | Op::SpecConstantComposite);
        let Some(wide) = ty.filter(|&ty| is_composite && is_wide(&module.globals, ty)) else { continue };
        let lanes = operands.to_vec();
        let part = Some(part_type(&mut module.globals, wide));
        let parts: Vec<Operand> = lanes
            .chunks(PART as usize)
            .map(|lanes| module.globals.intern(Instruction::new(op, part, lanes)).into())
            .collect();
        module.set(global, Instruction { op, ty, operands: &parts, attached });
    }
    for ty in module.globals.handles().map(Type) {
        if is_wide(&module.globals, ty) {
            let count = module.globals.lanes(ty).1 / PART;
            let operands =
                [part_type(&mut module.globals, ty).into(), module.globals.word_constant(count).into()];
            module.set(ty.0, Instruction::new(Op::TypeArray, None, &operands));
        }
    }
    Ok(())
}

fn part_type(globals: &mut Globals, ty: Type) -> Type {
    let (scalar, lanes) = globals.lanes(ty);
    globals.vector_type(scalar, lanes.min(PART))
}

fn looks_into_wide(globals: &Globals, function: &Function, inst: Inst) -> bool {
    let instruction = function.get(inst);
    let mut types = instruction
        .operands
        .iter()
        .filter_map(|it| function.type_of(it.as_value()?, globals))
        .chain(instruction.ty);
    match instruction.op {
        Op::Phi | Op::Load | Op::Store | Op::FunctionCall | Op::ReturnValue | Op::CopyObject | Op::Undef => {
            false
        }
        Op::CompositeExtract | Op::CompositeInsert => true,
        Op::CompositeConstruct => instruction.ty.is_some_and(|ty| is_wide(globals, ty)),
        _ => types.any(|ty| is_wide(globals, ty)),
    }
}

/// The vectors of at most four lanes that a term consists of.
fn parts(whole: Term<'_>) -> Vec<Term<'_>> {
    let builder = &mut *whole.code.borrow_mut();
    let count = builder.globals.lanes(whole.ty).1 / PART;
    if count < 2 {
        return vec![whole];
    }
    let ty = part_type(builder.globals, whole.ty);
    // Whatever builds one has been rewritten by now, as it comes before its uses.
    let built = Operand::from(builder.function.resolve(whole.value))
        .as_inst()
        .filter(|&inst| builder.function.get(inst).op == Op::CompositeConstruct);
    let part = |index: u32| {
        built
            .and_then(|inst| builder.function.get(inst).value(index as usize))
            .unwrap_or_else(|| builder.extract(ty, whole.value, index))
    };
    (0..count).map(part).map(|value| Term { value, ty, ..whole }).collect()
}

fn lanes(whole: Term<'_>) -> Vec<Term<'_>> {
    parts(whole).into_iter().flat_map(Term::lanes).collect()
}

fn from_parts<'c>(code: &'c Code<'c>, ty: Type, parts: &[Value]) -> Value {
    if let [only] = *parts { only } else { code.apply(Op::CompositeConstruct, ty, parts) }
}

fn from_lanes<'c>(code: &'c Code<'c>, ty: Type, lanes: &[Term<'c>]) -> Change {
    let parts: Vec<Value> = lanes.chunks(PART as usize).map(|lanes| Term::join(lanes).value).collect();
    Change::Replace(from_parts(code, ty, &parts))
}

fn expand(old: &Old<'_>) -> Result<Change> {
    let code = old.code;
    let ty = old.result_type()?;
    let types = old.operands.iter().filter_map(|operand| operand.as_value()).map(|value| code.type_of(value));
    let mut lengths = types.chain([ty]).map(|ty| code.lanes(ty).1);
    if let Some(length) = lengths.find(|&length| length > PART && !length.is_multiple_of(PART)) {
        return Err(format!(
            "on Vulkan, a vector of more than {PART} lanes must have a multiple of {PART}, not {length}"
        ));
    }
    Ok(match old.op {
        Op::CompositeExtract => reindex(old, 0)?,
        Op::CompositeInsert => reindex(old, 1)?,
        Op::CompositeConstruct => {
            let given: Vec<Term<'_>> =
                (0..old.operands.len()).map(|at| old.term(at)).collect::<Result<_>>()?;
            from_lanes(code, ty, &given.into_iter().flat_map(lanes).collect::<Vec<_>>())
        }
        Op::VectorShuffle => {
            let both = [lanes(old.term(0)?), lanes(old.term(1)?)].concat();
            let choose =
                |at| *old.literal::<u32>(at).and_then(|lane| both.get(lane as usize)).unwrap_or(&both[0]);
            from_lanes(code, ty, &(2..old.operands.len()).map(choose).collect::<Vec<_>>())
        }
        Op::VectorExtractDynamic => {
            let index = old.term(1)?.convert_unsigned(WORD);
            let each = lanes(old.term(0)?).into_iter().zip(0u32..);
            let chosen = each.reduce(|(chosen, _), (lane, at)| (chosen.unless(index.equals(at), lane), at));
            chosen.ok_or_else(|| old.malformed())?.0.into()
        }
        Op::VectorInsertDynamic => {
            let index = old.term(2)?.convert_unsigned(WORD);
            let new = old.term(1)?;
            let each = lanes(old.term(0)?)
                .into_iter()
                .zip(0u32..)
                .map(|(lane, at)| lane.unless(index.equals(at), new));
            from_lanes(code, ty, &each.collect::<Vec<_>>())
        }
        Op::Any | Op::All => {
            let join = if old.op == Op::Any { Op::LogicalOr } else { Op::LogicalAnd };
            let joined = parts(old.term(0)?).into_iter().reduce(|all, part| all.binary(join, part));
            old.again(old.op, &[joined.ok_or_else(|| old.malformed())?.value.into()]).into()
        }
        Op::Dot => {
            let products =
                lanes(old.term(0)?).into_iter().zip(lanes(old.term(1)?)).map(|(left, right)| left * right);
            products.reduce(|sum, product| sum + product).ok_or_else(|| old.malformed())?.into()
        }
        Op::Bitcast => {
            let format = code.shape(ty).ok_or_else(|| old.malformed())?.format;
            match old.term(0)? {
                from if from.width() == format.width() => part_by_part(old)?,
                from => from_lanes(code, ty, &regroup(lanes(from), format)),
            }
        }
        _ => part_by_part(old)?,
    })
}

/// The index of a lane becomes that of a part, and that of a lane in it.
fn reindex(old: &Old<'_>, composite: usize) -> Result<Change> {
    let whole = old.value(composite)?;
    let builder = &mut *old.code.borrow_mut();
    let mut ty = builder.type_of(whole);
    let Some((&Operand::Literal(last), path)) = old.operands[composite + 1..].split_last() else {
        return Ok(Change::Keep);
    };
    for index in path.iter().filter_map(|index| index.as_literal::<u32>()) {
        let outer = builder.globals.get(ty);
        ty = outer.global(if outer.op == Op::TypeStruct { index as usize } else { 0 }).map_or(ty, Type);
    }
    if is_wide(builder.globals, ty) {
        let operands =
            [&old.operands[..old.operands.len() - 1], &[last / PART, last % PART].map(Operand::Literal)]
                .concat();
        builder.function.set(
            old.inst,
            Instruction { op: old.op, ty: old.ty, operands: &operands, attached: old.attached },
        );
    }
    Ok(Change::Keep)
}

/// The same bits in lanes of another width, by casts of at most four lanes.
fn regroup(mut lanes: Vec<Term<'_>>, format: Format) -> Vec<Term<'_>> {
    let code = lanes[0].code;
    while lanes[0].width() != format.width() {
        let width = format.width().clamp(lanes[0].width() / PART, lanes[0].width() * PART);
        let scalar = Term::scalar(code, Format::Int(width as u8), 0);
        let ty = code.vector_type(scalar.ty, (lanes[0].width() / width).max(1));
        let cast = |group: &[Term<'_>]| {
            let joined = Term::join(group).value;
            code.apply(Op::Bitcast, ty, &[joined])
        };
        let values: Vec<Value> = lanes.chunks((width / lanes[0].width()).max(1) as usize).map(cast).collect();
        lanes = values.into_iter().flat_map(|value| Term { value, ty, ..scalar }.lanes()).collect();
    }
    lanes.into_iter().map(|lane| lane.cast(format)).collect()
}

/// An operation on each lane by itself. Its result may be a struct of two vectors.
fn part_by_part(old: &Old<'_>) -> Result<Change> {
    let code = old.code;
    let ty = old.result_type()?;
    let split = |operand: &Operand| match operand.as_value().and_then(|value| Term::of(code, value)) {
        Some(term) => parts(term).into_iter().map(|part| part.value.into()).collect(),
        None => vec![*operand],
    };
    let operands: Vec<Vec<Operand>> = old.operands.iter().map(split).collect();
    let builder = &mut *code.borrow_mut();
    let is_struct = builder.globals.get(ty).op == Op::TypeStruct;
    let members: Vec<Type> =
        if is_struct { builder.globals.get(ty).globals().map(Type).collect() } else { vec![ty] };
    let narrow: Vec<Type> = members.iter().map(|&member| part_type(builder.globals, member)).collect();
    let result = if is_struct { builder.globals.struct_type(&narrow) } else { narrow[0] };
    let results: Vec<Value> = (0..operands.iter().map(Vec::len).max().unwrap_or(1))
        .map(|part| {
            let inst = builder.push(
                old.op,
                Some(result),
                &operands.iter().map(|parts| parts[part % parts.len()]).collect::<Vec<_>>(),
            );
            *builder.function.attached_mut(inst) = old.attached;
            inst.into()
        })
        .collect();
    let whole: Vec<Value> = match is_struct {
        false => results,
        true => (0..)
            .zip(members.iter().zip(narrow))
            .map(|(index, (&member, part))| {
                let parts: Vec<Value> =
                    results.iter().map(|&both| builder.extract(part, both, index)).collect();
                builder.apply(Op::CompositeConstruct, member, &parts)
            })
            .collect(),
    };
    Ok(Change::Replace(builder.apply(Op::CompositeConstruct, ty, &whole)))
}
