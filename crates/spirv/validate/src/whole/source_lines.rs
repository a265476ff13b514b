//! The lines and columns in debug information must be within the source text that it holds.

use spiracle_binary::{Id, decode_string};
use spiracle_grammar::{Entry, ExtInstSet, Op, ShaderDebugOp as D};
use spiracle_support::HashMap;

use crate::fault::{Check, Faults};
use crate::{Context, Inst};

/// By `DebugSource`, the last column of each line of its text.
type Sources = HashMap<Id, Vec<u64>>;

pub fn check(cx: &Context<'_>, faults: &mut Faults) {
    let mut imports = cx.declarations().take_while(|instruction| instruction.op() != Op::MemoryModel);
    let has_lines = |set| matches!(set, Some(ExtInstSet::ShaderDebug | ExtInstSet::OpenClDebug));
    if !imports.any(|import| has_lines(import.result().and_then(|id| cx.module.imported_set(id)))) {
        return;
    }
    let (mut sources, mut last) = (Sources::default(), Id(0));
    for instruction in cx.module.instructions().filter(|&instruction| has_lines(cx.extended_set(instruction)))
    {
        let op = instruction.input(1);
        let i = Inst::new(cx, instruction, None).inner(Op::ExtInst, 2);
        if op == D::DebugSource {
            last = i.id();
        }
        if !matches!(op, D::DebugSource | D::DebugSourceContinued) {
            faults.at(instruction.index(), position(&i, op, &sources));
        } else if let Some(text) = cx.defined_by(i.input(usize::from(op == D::DebugSource)), Op::String) {
            let (lines, text) = (sources.entry(last).or_default(), decode_string(text.inputs()));
            let mut continued = lines.pop();
            let pieces = text.split(|&byte| byte == b'\n');
            lines.extend(pieces.map(|piece| continued.take().unwrap_or(1) + piece.len() as u64));
        }
    }
}

fn position(i: &Inst<'_>, op: D, sources: &Sources) -> Check {
    let specs = i.cx.extended_entry(i.raw).map_or(&[][..], Entry::operands);
    let operand = |wanted| specs.iter().position(|spec| spec.name().trim_matches('\'') == wanted);
    let number = |name| match i.cx.extended_set(i.raw) {
        Some(ExtInstSet::ShaderDebug) => i.constant(operand(name)?),
        _ => i.inputs.get(operand(name)?).map(|&literal| literal.into()),
    };
    let Some(source) = operand("Source") else { return Ok(()) };
    let names = match op {
        D::DebugLine => [("Line Start", "Column Start"), ("Line End", "Column End")],
        _ => [("Line", "Column"); 2],
    };
    let [Some(start), Some(end)] = names.map(|(line, column)| number(line).zip(number(column))) else {
        return Ok(());
    };
    ensure!(start <= end, "it ends, at line {} and column {}, before it starts", end.0, end.1);
    // A declaration may have the line 0, which is none.
    forbid!(start.0 == 0 && op == D::DebugLine, "lines are counted from 1");
    let Some(lines) = sources.get(&i.input::<Id>(source)).filter(|_| start.0 != 0) else { return Ok(()) };
    for (line, column) in [start, end] {
        let Some(&last) = lines.get((line as usize).wrapping_sub(1)) else {
            fail!("the source has the lines 1 to {}, and no line {line}", lines.len());
        };
        ensure!(column <= last, "line {line} of the source ends at column {last}, before column {column}");
    }
    Ok(())
}
