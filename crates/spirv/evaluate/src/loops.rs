//! The loops over lanes. A row hands its arithmetic to one of them as a closure, which the compiler
//! inlines, so a whole batch costs one indirect call.

use std::array;

use crate::format::sign_extend;
use crate::outcome::{Checked, Outcome};
use crate::{Conversion, Float, Format, Shape, Undefined};

pub struct Batch<'a> {
    pub lanes: usize,
    pub operands: &'a [&'a [u64]],
    pub results: &'a mut [u64],
    pub report: &'a mut dyn FnMut(usize, Undefined),
}

/// A `dyn Fn` would hold a second copy of each loop, for `FnOnce`.
pub trait Loop: Send + Sync {
    fn run(&self, batch: Batch<'_>);
}

impl<F: Fn(Batch<'_>) + Send + Sync> Loop for F {
    fn run(&self, batch: Batch<'_>) {
        self(batch);
    }
}

pub struct Row {
    pub body: Box<dyn Loop>,
    /// Then the loop wants operands that are as long as the results.
    pub is_per_component: bool,
}

/// What a closure needs to become part of a row.
pub trait Shared: Copy + Send + Sync + 'static {}

impl<T: Copy + Send + Sync + 'static> Shared for T {}

/// The shapes that a row is wanted for. Its methods make a row, if the shapes suit their loop.
pub struct Signature<'a> {
    pub operands: &'a [Shape],
    pub results: &'a [Shape],
    /// The first operand.
    pub first: Shape,
    /// The first result.
    pub result: Shape,
    pub conversion: Conversion,
}

impl Signature<'_> {
    /// The format of the operands, if all are floats of one kind.
    pub fn float(&self) -> Option<Float> {
        let format = self.first.format;
        format.as_float().filter(|_| self.operands.iter().all(|shape| shape.format == format))
    }

    /// Whether the operands and the results have these numbers of components.
    pub fn has_counts(&self, operands: &[usize], results: &[usize]) -> bool {
        let has =
            |shapes: &[Shape], counts: &[usize]| shapes.iter().map(|s| s.count).eq(counts.iter().copied());
        has(self.operands, operands) && has(self.results, results)
    }

    fn per_component<const N: usize>(&self, row: impl Fn([u64; N]) -> Checked<u64> + Shared) -> Option<Row> {
        let fits = |shape: &Shape| shape.count == self.result.count || shape.count == 1;
        if self.operands.len() != N || self.results.len() != 1 || !self.operands.iter().all(fits) {
            return None;
        }
        let run = move |Batch { operands, results, report, .. }: Batch<'_>| {
            // With the captures in locals and one length for all slices, the loop can be vectorized.
            let row = row;
            let operands: [&[u64]; N] = gather(|at| &operands[at][..results.len()]);
            for (position, result) in results.iter_mut().enumerate() {
                let outcome = row(gather(|at| operands[at][position]));
                *result = outcome.value;
                if let Some(why) = outcome.undefined {
                    report(position, why);
                }
            }
        };
        Some(Row { body: Box::new(run), is_per_component: true })
    }

    /// Each component from the bits of the operands, whatever their formats.
    pub fn bits<const N: usize, R: Outcome>(&self, row: impl Fn([u64; N]) -> R + Shared) -> Option<Row> {
        let format = self.result.format;
        self.per_component(move |operands| row(operands).encoded(format))
    }

    /// Each component from signed integers as wide as the first.
    pub fn signed<const N: usize, R: Outcome>(&self, row: impl Fn([i64; N]) -> R + Shared) -> Option<Row> {
        let width = self.first.format.width();
        self.bits(move |operands: [u64; N]| row(gather(|at| sign_extend(operands[at], width))))
    }

    /// Each component from floats of one format.
    pub fn floats<const N: usize, R: Outcome>(&self, row: impl Fn([f64; N]) -> R + Shared) -> Option<Row> {
        const F32: Format = Format::Float(Float::F32);
        match (self.float()?, self.result.format) {
            // The common format has a loop to itself, in which the compiler drops the way through `f64`.
            (Float::F32, F32 | Format::Bool) => self.per_component(move |operands: [u64; N]| {
                row(gather(|at| Float::F32.decode(operands[at]))).encoded(F32)
            }),
            (float, _) => self.bits(move |operands: [u64; N]| row(gather(|at| float.decode(operands[at])))),
        }
    }

    /// Each component from a float and a signed integer.
    pub fn float_and_int<R: Outcome>(&self, row: impl Fn(f64, i64) -> R + Shared) -> Option<Row> {
        let float = self.first.format.as_float()?;
        let int = self.operands.get(1)?.format;
        self.bits(move |[x, n]| row(float.decode(x), int.signed(n)))
    }

    /// Each component of two results.
    pub fn pairs<const N: usize, A: Outcome, B: Outcome>(
        &self,
        row: impl Fn([u64; N]) -> (A, B) + Shared,
    ) -> Option<Row> {
        let count = self.result.count;
        let second = self.results.get(1)?.format;
        self.whole([count; N], &[count, count], move |operands, out| {
            for component in 0..count {
                let pair = row(operands.map(|operand| operand.bits(component)));
                out.set(component, pair.0);
                out.set_bits(count + component, pair.1.encoded(second));
            }
        })
    }

    /// All of a lane's results from all of its operands, which have these numbers of components.
    pub fn whole<const N: usize>(
        &self,
        operand_counts: [usize; N],
        result_counts: &[usize],
        row: impl Fn([Vector<'_>; N], &mut Output<'_>) + Shared,
    ) -> Option<Row> {
        if !self.has_counts(&operand_counts, result_counts) {
            return None;
        }
        let shapes: [Shape; N] = self.operands.try_into().ok()?;
        let format = self.result.format;
        let run = move |Batch { lanes, operands, results, report }: Batch<'_>| {
            let mut out = Output { results, report, format, lanes, lane: 0 };
            for lane in 0..lanes {
                out.lane = lane;
                row(
                    array::from_fn(|at| Vector { words: operands[at], shape: shapes[at], lanes, lane }),
                    &mut out,
                );
            }
        };
        Some(Row { body: Box::new(run), is_per_component: false })
    }
}

/// [`array::from_fn`], but inlined even in a build with no link-time optimization.
#[inline(always)]
fn gather<const N: usize, T: Copy + Default>(item: impl Fn(usize) -> T) -> [T; N] {
    let mut items = [T::default(); N];
    let mut at = 0;
    while at < N {
        items[at] = item(at);
        at += 1;
    }
    items
}

/// One lane of an operand.
#[derive(Clone, Copy)]
pub struct Vector<'a> {
    words: &'a [u64],
    shape: Shape,
    lanes: usize,
    lane: usize,
}

impl Vector<'_> {
    #[inline(always)]
    pub fn bits(self, component: usize) -> u64 {
        self.words[component * self.lanes + self.lane]
    }

    #[inline(always)]
    pub fn float(self, component: usize) -> f64 {
        self.shape.format.as_float().map_or(f64::NAN, |float| float.decode(self.bits(component)))
    }

    #[inline(always)]
    pub fn all_bits(self) -> impl Iterator<Item = u64> + Clone {
        (0..self.shape.count).map(move |component| self.bits(component))
    }

    #[inline(always)]
    pub fn floats(self) -> impl Iterator<Item = f64> + Clone {
        (0..self.shape.count).map(move |component| self.float(component))
    }
}

/// One lane of the results.
pub struct Output<'a> {
    results: &'a mut [u64],
    report: &'a mut dyn FnMut(usize, Undefined),
    /// That of the first result.
    format: Format,
    lanes: usize,
    lane: usize,
}

impl Output<'_> {
    #[inline(always)]
    fn set_bits(&mut self, component: usize, outcome: Checked<u64>) {
        let position = component * self.lanes + self.lane;
        self.results[position] = outcome.value;
        if let Some(why) = outcome.undefined {
            (self.report)(position, why);
        }
    }

    #[inline(always)]
    pub fn set(&mut self, component: usize, outcome: impl Outcome) {
        self.set_bits(component, outcome.encoded(self.format));
    }

    #[inline(always)]
    pub fn set_all(&mut self, outcomes: impl Iterator<Item = impl Outcome>) {
        for (component, outcome) in outcomes.enumerate() {
            self.set(component, outcome);
        }
    }
}
