//! `printf` as a debug printf, which a validation layer or a debugger prints.
//!
//! That takes only numbers of 32 and 64 bits, so strings go into the format and vectors are taken apart.

use spiracle_grammar::{ExtInstSet, Op};
use spiracle_ssa::{Operand, Value};

use crate::memory::constant_string;
use crate::rewrite::{Change, Old, Result};
use crate::term::{LONG, SINGLE, Term, WORD};

const DEBUG_PRINTF: u32 = 1;
const CONVERSIONS: &[u8] = b"diouxXfFeEgGaAcsp%";

pub(super) fn expand(old: &Old<'_>) -> Result<Change> {
    let string = |at| {
        let builder = old.code.borrow();
        constant_string(builder.globals, builder.function, old.value(at)?)
            .ok_or("on Vulkan, the strings of `printf` must be constants".to_owned())
    };
    let source = string(2)?;
    let mut format = Vec::new();
    let mut numbers: Vec<Value> = Vec::new();
    let mut next = 3;
    let mut rest = &source[..];
    while let Some(percent) = rest.iter().position(|&byte| byte == b'%') {
        format.extend(&rest[..percent]);
        rest = &rest[percent + 1..];
        let end = rest
            .iter()
            .position(|byte| CONVERSIONS.contains(byte))
            .ok_or("the format of `printf` ends in the middle of a conversion")?;
        let conversion = rest[end];
        let layout: Vec<u8> = rest[..end].iter().copied().take_while(|byte| !b"vhl".contains(byte)).collect();
        let narrowed = [(&b"hh"[..], 8), (b"h", 16)]
            .into_iter()
            .find(|(length, _)| rest[..end].ends_with(length))
            .map(|row| row.1);
        rest = &rest[end + 1..];
        if conversion == b'%' {
            format.extend(b"%%");
            continue;
        }
        if next >= old.operands.len() {
            return Err("`printf` has fewer arguments than its format".to_owned());
        }
        match (conversion, old.constant(next)) {
            (b's', _) => format.extend(as_text(&string(next)?, &layout)),
            (b'c', Some(letter)) => format.extend(as_text(&[letter as u8], &layout)),
            _ => {
                for (at, lane) in argument(old, next)?.lanes().into_iter().enumerate() {
                    let number = promoted(lane, conversion, narrowed);
                    format.extend(if at == 0 { &b"%"[..] } else { b",%" });
                    format.extend(&layout);
                    format.extend((number.width() == 64).then_some(b'l'));
                    format.push(if conversion == b'p' { b'x' } else { conversion });
                    numbers.push(number.value);
                }
            }
        }
        next += 1;
    }
    format.extend(rest);

    {
        let builder = &mut *old.code.borrow_mut();
        let void = builder.globals.void_type();
        numbers.insert(0, builder.globals.string(&format).into());
        builder.extended(ExtInstSet::DebugPrintf, DEBUG_PRINTF, void, &numbers);
    }
    Ok(Term::scalar(old.code, WORD, 0).into())
}

/// A number, or a pointer as one. A float that C made a double is a float again.
fn argument<'c>(old: &Old<'c>, at: usize) -> Result<Term<'c>> {
    let value = old.value(at)?;
    let narrow = Operand::from(value).as_inst().and_then(|inst| {
        let builder = old.code.borrow();
        let widening = builder.function.get(inst);
        widening.value(0).filter(|_| widening.op == Op::FConvert)
    });
    Ok(match Term::of(old.code, value) {
        Some(term) => narrow
            .and_then(|narrow| Term::of(old.code, narrow))
            .filter(|narrow| narrow.width() < term.width())
            .unwrap_or(term),
        None => {
            let like = Term::scalar(old.code, LONG, 0);
            like.with(old.code.apply(Op::ConvertPtrToU, like.ty, &[value]))
        }
    })
}

/// `narrowed` is the width that the format gives an integer.
fn promoted(number: Term<'_>, conversion: u8, narrowed: Option<u32>) -> Term<'_> {
    let is_signed = matches!(conversion, b'd' | b'i');
    match (number.width(), narrowed) {
        (16, _) if number.is_float() => number.convert(SINGLE),
        (8 | 16, _) if is_signed => number.convert(WORD),
        (8 | 16, _) => number.convert_unsigned(WORD),
        (32, Some(width)) if is_signed => (number << (32 - width)).shift_right_signed(32 - width),
        (32, Some(width)) if !number.is_float() => number & ((1u32 << width) - 1),
        _ => number,
    }
}

/// Text as it would be printed with a width and a precision such as `-8.3`.
fn as_text(text: &[u8], layout: &[u8]) -> Vec<u8> {
    let layout = String::from_utf8_lossy(layout);
    let (width, precision) = layout
        .split_once('.')
        .map_or((&*layout, None), |(width, precision)| (width, Some(precision.parse().unwrap_or(0))));
    let text = &text[..precision.map_or(text.len(), |most: usize| most.min(text.len()))];
    let padding = vec![
        b' ';
        usize::from(width.trim_start_matches(['-', '+', ' ', '#']).parse::<u16>().unwrap_or(0))
            .saturating_sub(text.len())
    ];
    let padded = if width.contains('-') { [text, &padding] } else { [&padding, text] }.concat();
    padded.into_iter().flat_map(|byte| std::iter::repeat_n(byte, if byte == b'%' { 2 } else { 1 })).collect()
}
