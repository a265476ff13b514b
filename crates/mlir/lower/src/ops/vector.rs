//! The ops of `vector` that make and rearrange vectors. Nearly all only pick lanes.

use spiracle_kernels::vector::{POISON_INDEX, POSITION};

use super::Rule::{self, Library, Whole};
use crate::prelude::*;
use crate::shapes::{lane_at, picked, positions, shifted};

pub fn rule(name: &str) -> Option<Rule> {
    Some(Whole(match name {
        "fma" => return Some(Library(OpenClOp::fma)),
        "shape_cast" | "from_elements" | "to_elements" => {
            |l| l.result_shape().map(|_| l.joined(l.ir.operands(l.op)))
        }
        "broadcast" => broadcast,
        "transpose" => transpose,
        "extract_strided_slice" => extract_slice,
        "insert_strided_slice" => insert_slice,
        "extract" => extract,
        "insert" => insert,
        "shuffle" => shuffle,
        "interleave" => |l| {
            l.result_shape()?;
            Ok(l.operand(0).iter().zip(l.operand(1).iter()).flat_map(|(&even, &odd)| [even, odd]).collect())
        },
        "deinterleave" => |l| {
            let lanes = l.operand(0);
            Ok([0, 1].iter().flat_map(|&first| lanes[first..].iter().step_by(2).copied()).collect())
        },
        "bitcast" => |l| l.reinterpret(),
        "step" => |l| Ok((0..l.result_shape()?[0]).map(|lane| l.emit.index(lane)).collect()),
        "constant_mask" => |l| {
            let sizes = l.ir.integers_of(l.op, "mask_dim_sizes");
            mask(l, &sizes.into_iter().map(|size| l.emit.index(size)).collect::<Lanes>())
        },
        "create_mask" => |l| mask(l, &l.group("sizes")),
        "type_cast" => super::views::regroup,
        _ => return None,
    }))
}

/// For each position of the result, the lane of the first operand that `source` names.
fn pick(l: &Lowering<'_>, source: impl Fn(&[i64]) -> usize) -> Checked<Lanes> {
    let lanes = l.operand(0);
    Ok(positions(l.result_shape()?).map(|position| lanes[source(&position)]).collect())
}

fn broadcast(l: &mut Lowering<'_>) -> Checked<Lanes> {
    let from = l.operand_shape(0)?;
    pick(l, |position| {
        let inner = position[position.len() - from.len()..].iter().zip(from);
        lane_at(from, inner.map(|(&index, &extent)| index.min(extent - 1)))
    })
}

fn transpose(l: &mut Lowering<'_>) -> Checked<Lanes> {
    let from = l.operand_shape(0)?;
    let mut inverse = vec![0; from.len()];
    for (at, dim) in l.ir.integers_of(l.op, "permutation").into_iter().enumerate() {
        inverse[dim as usize] = at;
    }
    pick(l, |position| lane_at(from, picked(position, &inverse)))
}

fn extract_slice(l: &mut Lowering<'_>) -> Checked<Lanes> {
    let from = l.operand_shape(0)?;
    let mut offsets = l.ir.integers_of(l.op, "offsets");
    offsets.resize(from.len(), 0);
    pick(l, |position| lane_at(from, shifted(position, &offsets)))
}

fn insert_slice(l: &mut Lowering<'_>) -> Checked<Lanes> {
    let (from, to) = (l.operand_shape(0)?, l.result_shape()?);
    let offsets = l.ir.integers_of(l.op, "offsets");
    let mut lanes = l.operand(1).to_vec();
    let padded = [&vec![1; to.len() - from.len()], from].concat();
    for (position, &lane) in positions(&padded).zip(l.operand(0).iter()) {
        lanes[lane_at(to, shifted(&position, &offsets))] = lane;
    }
    Ok(lanes)
}

/// Which of the equal parts of a vector the op's position names, and how many there are.
fn part(l: &Lowering<'_>, shape: &[i64]) -> (Value, usize) {
    let emit = l.emit;
    let position = l.mixed(POSITION);
    let number = position
        .iter()
        .zip(shape)
        .fold(emit.index(0), |outer, (&index, &extent)| emit.add(emit.mul(outer, emit.index(extent)), index));
    (number, shape[..position.len()].iter().product::<i64>() as usize)
}

/// A position that is out of bounds gives poison, and so any lanes.
fn extract(l: &mut Lowering<'_>) -> Checked<Lanes> {
    let emit = l.emit;
    let lanes = l.operand(0);
    let (wanted, count) = part(l, l.operand_shape(0)?);
    let length = lanes.len() / count;
    if let Some(number) = emit.known(wanted) {
        return Ok(lanes[number as usize % count * length..][..length].to_vec());
    }
    let mut result = lanes[..length].to_vec();
    for (number, part) in (0..).zip(lanes.chunks(length)).skip(1) {
        replace_if(emit, emit.equals(wanted, number), &mut result, part);
    }
    Ok(result)
}

fn insert(l: &mut Lowering<'_>) -> Checked<Lanes> {
    let emit = l.emit;
    let new = l.operand(0);
    let (wanted, count) = part(l, l.result_shape()?);
    let mut lanes = l.operand(1).to_vec();
    if let Some(number) = emit.known(wanted) {
        lanes[number as usize % count * new.len()..][..new.len()].copy_from_slice(&new);
        return Ok(lanes);
    }
    for (number, part) in (0..).zip(lanes.chunks_mut(new.len())) {
        replace_if(emit, emit.equals(wanted, number), part, &new);
    }
    Ok(lanes)
}

fn replace_if(emit: &Emitter, condition: Value, lanes: &mut [Value], new: &[Value]) {
    for (lane, &new) in lanes.iter_mut().zip(new) {
        *lane = emit.select(condition, new, *lane);
    }
}

fn shuffle(l: &mut Lowering<'_>) -> Checked<Lanes> {
    let lanes = l.joined(l.ir.operands(l.op));
    let row = l.result_shape()?.iter().skip(1).product::<i64>() as usize;
    let rows =
        l.ir.integers_of(l.op, "mask")
            .into_iter()
            .map(|index| if index == POISON_INDEX { 0 } else { index as usize });
    Ok(rows.flat_map(|index| &lanes[index * row..][..row]).copied().collect())
}

/// True where each index is below its size.
fn mask(l: &Lowering<'_>, sizes: &[Value]) -> Checked<Lanes> {
    let emit = l.emit;
    let is_inside = |position: Vec<i64>| {
        sizes.iter().enumerate().fold(emit.boolean(true), |so_far, (dim, &size)| {
            let index = emit.index(position.get(dim).copied().unwrap_or(0));
            emit.both(so_far, emit.compare(Opcode::SLessThan, index, size))
        })
    };
    Ok(positions(l.result_shape()?).map(is_inside).collect())
}

impl Lowering<'_> {
    /// The bits of the operand as the result's lanes. The first lane has the lowest bits.
    pub fn reinterpret(&self) -> Checked<Lanes> {
        let emit = self.emit;
        let (from, to) = (self.operand_number(0)?, self.result_number()?);
        let lanes = self.operand(0);
        let count = self.lane_count(self.ir.result_type(self.op))?;
        let (old, new) = (from.width() as usize, to.width() as usize);
        if lanes.len() * old != count * new {
            return self.refuse("changes the number of bits, as `index` has fewer on this target");
        }
        // The parts are put together in whole words, where an `i1` is no bool and nothing spills.
        let [old_register, new_register] =
            [from, to].map(|number| number.width().max(32).next_power_of_two());
        let bits: Lanes = lanes.iter().map(|&lane| emit.to_bits(from, lane)).collect();
        let assemble = |start: usize| {
            let mut sum = emit.constant(Number::Int(new_register), 0);
            for (source, &part) in (start / old..).zip(&bits[start / old..(start + new).div_ceil(old)]) {
                let part = emit.shift_right(part, start.saturating_sub(source * old) as u32);
                let part = emit.resize(part, old_register, new_register, false);
                let part = emit.shift_left(part, (source * old).saturating_sub(start) as u32);
                sum = emit.whole(IntOp::Or, sum, part);
            }
            let has_more = !new.is_multiple_of(old) && to.width() < new_register;
            emit.of_bits(to, if has_more { emit.mask(sum, ir::truncate(u64::MAX, to.width())) } else { sum })
        };
        Ok((0..count).map(|lane| assemble(lane * new)).collect())
    }
}
