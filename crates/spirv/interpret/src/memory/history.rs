//! The accesses to shared memory that a later one could race with.
//!
//! Of any number of accesses that nothing orders, the first and the last are enough: whoever comes next
//! is a stranger to one of them. Since atomics do not race with each other, one never takes the place of a
//! plain access. A page has a cell for each word until something touches less than a word.
//!
//! Keeping only two never invents a race, but can hide one with an access between them. That takes a first
//! and a last that are both harmless to the newcomer: its own, ordered by a fence or a subgroup barrier, or
//! atomic as it is.

use std::ops::Range;

use super::clock::Settled;
use super::{Clock, Domain, PAGE, Stamp};
use crate::lanes::Lanes;

const WORD: usize = 4;

#[derive(Clone, Copy, Default)]
struct Cell {
    writes: [Stamp; 2],
    reads: [Stamp; 2],
}

impl Cell {
    fn is_written(&self) -> bool {
        self.writes[0] != Stamp::NONE
    }

    fn is_touched(&self) -> bool {
        self.is_written() || self.reads[0] != Stamp::NONE
    }
}

#[derive(Default)]
struct Page {
    /// There are none while it is untouched.
    cells: Box<[Cell]>,
}

impl Page {
    fn cell(&self, offset: usize) -> Option<&Cell> {
        self.cells.get(offset * self.cells.len() / PAGE)
    }
}

/// The accesses of one step to one scalar each.
#[derive(Clone, Copy)]
pub struct Accesses<'a> {
    pub clock: &'a Clock,
    pub domain: Domain,
    /// That of lane 0.
    pub stamp: Stamp,
    pub lanes: Lanes,
    /// By lane, and before `offset` is added.
    pub positions: &'a [usize],
    pub offset: usize,
    /// For writes, the bits that each lane changes.
    pub changed: Option<&'a [u64]>,
}

/// An earlier access that races with that of a lane.
pub struct Conflict {
    pub lane: usize,
    pub earlier: Stamp,
    pub is_write: bool,
    /// The position of the first byte that they share.
    pub position: usize,
}

pub struct History {
    pages: Vec<Page>,
    /// The bytes that it has allocated.
    pub cost: u64,
}

impl History {
    pub fn new(size: usize) -> Self {
        Self { pages: (0..size.div_ceil(PAGE)).map(|_| Page::default()).collect(), cost: 0 }
    }

    /// Adds accesses of `N` bytes, and returns the first conflict.
    #[inline]
    pub fn add<const N: usize>(&mut self, accesses: &Accesses<'_>) -> Option<Conflict> {
        let mut conflict = None;
        let settled = accesses.clock.settled(accesses.domain);
        for mut run in accesses.lanes.runs() {
            while !run.is_empty() {
                let positions = &accesses.positions[run.clone()];
                let stamp = accesses.stamp.of_lane(run.start);
                let offset = accesses.offset;
                let added = match (accesses.changed, accesses.domain) {
                    _ if stamp.is_atomic() => 0,
                    (None, Domain::Workgroup) => {
                        self.add_harmless::<N, false>(positions, offset, stamp, settled.without_start())
                    }
                    (None, Domain::Global) => {
                        self.add_harmless::<N, false>(positions, offset, stamp, settled)
                    }
                    (Some(_), _) => self.add_harmless::<N, true>(positions, offset, stamp, settled),
                };
                if added == 0 {
                    conflict = conflict.or(self.add_any(accesses, run.start, N));
                }
                run.start += added.max(1);
            }
        }
        conflict
    }

    /// The common case: adds plain, aligned accesses to one page while they cannot race, and counts them.
    #[inline(always)]
    fn add_harmless<const N: usize, const WRITES: bool>(
        &mut self,
        positions: &[usize],
        offset: usize,
        first: Stamp,
        settled: Settled,
    ) -> usize {
        let width = N.min(WORD);
        let number = (positions[0] + offset) / PAGE;
        let cells = &mut self.pages[number].cells[..];
        if cells.len() != PAGE / width {
            return 0;
        }
        let shift = offset.wrapping_sub(number * PAGE);
        for (count, position) in positions.iter().enumerate() {
            let within = position.wrapping_add(shift);
            if within & !(PAGE - N) != 0 {
                return count;
            }
            let current = first.of_lane(count);
            let are_harmless =
                |stamps: [Stamp; 2]| stamps.into_iter().all(|stamp| settled.covers(stamp, current));
            for cell in &mut cells[(within & (PAGE - N)) / width..][..N / width] {
                if !are_harmless(cell.writes) || (WRITES && !are_harmless(cell.reads)) {
                    return count;
                }
                record_plain(if WRITES { &mut cell.writes } else { &mut cell.reads }, current, settled);
            }
        }
        positions.len()
    }

    #[inline(never)]
    fn add_any(&mut self, accesses: &Accesses<'_>, lane: usize, length: usize) -> Option<Conflict> {
        let Accesses { clock, domain, .. } = *accesses;
        let start = accesses.positions[lane] + accesses.offset;
        let current = accesses.stamp.of_lane(lane);
        let racing = |stamps: [Stamp; 2]| {
            let may_race = |earlier: &Stamp| !(earlier.is_atomic() && current.is_atomic());
            stamps
                .into_iter()
                .filter(may_race)
                .find(|&earlier| !clock.happens_before(earlier, current, domain))
        };
        let record = if current.is_atomic() { record_atomic } else { record_plain };
        let mut conflict = None;
        let mut position = start;
        while position < start + length {
            let (cell, width) = self.cell(position, 1 << (start | length | WORD).trailing_zeros());
            let found = |is_write| move |earlier| Conflict { lane, earlier, is_write, position };
            let with_write = racing(cell.writes).map(found(true));
            if let Some(changed) = accesses.changed {
                // Writes of one value are no race.
                let changed = changed[lane] >> (8 * (position - start)) << (64 - 8 * width);
                let with_write = with_write.filter(|_| changed != 0 || current.is_atomic());
                conflict = conflict.or(with_write).or(racing(cell.reads).map(found(false)));
                record(&mut cell.writes, current, clock.settled(domain));
            } else {
                conflict = conflict.or(with_write);
                record(&mut cell.reads, current, clock.settled(domain));
            }
            position += width;
        }
        conflict
    }

    /// The cell at a position and the bytes that it stands for, which are at most `widest`.
    fn cell(&mut self, position: usize, widest: usize) -> (&mut Cell, usize) {
        let page = &mut self.pages[position / PAGE];
        let needed = PAGE >> widest.trailing_zeros();
        if page.cells.len() < needed {
            self.cost += ((needed - page.cells.len()) * size_of::<Cell>()) as u64;
            let repeats = needed.checked_div(page.cells.len());
            page.cells = match repeats {
                Some(repeats) => {
                    page.cells.iter().flat_map(|&cell| std::iter::repeat_n(cell, repeats)).collect()
                }
                None => vec![Cell::default(); needed].into(),
            };
        }
        let count = page.cells.len();
        (&mut page.cells[position % PAGE * count / PAGE], PAGE >> count.trailing_zeros())
    }

    pub fn has_any(&self, mut positions: Range<usize>) -> bool {
        positions
            .any(|position| self.pages[position / PAGE].cell(position % PAGE).is_some_and(Cell::is_touched))
    }

    /// Whether one of these has a write to a byte that another has any access to.
    pub fn overlap(histories: &[&Self]) -> bool {
        let page_count = histories.first().map_or(0, |history| history.pages.len());
        (0..page_count).any(|number| {
            let all = histories.iter().map(|history| &history.pages[number]);
            let pages: Vec<&Page> = all.filter(|page| !page.cells.is_empty()).collect();
            let finest = pages.iter().map(|page| page.cells.len()).max().unwrap_or(1);
            let is_contested = |offset| {
                let cells = pages.iter().filter_map(|page| page.cell(offset));
                cells.clone().any(Cell::is_written) && cells.filter(|cell| cell.is_touched()).count() > 1
            };
            pages.len() > 1 && (0..PAGE).step_by(PAGE / finest).any(is_contested)
        })
    }
}

/// Adds an access to the first and the last of its kind.
#[inline(always)]
fn record_plain(stamps: &mut [Stamp; 2], current: Stamp, settled: Settled) {
    stamps[usize::from(!settled.covers(stamps[0], current))] = current;
}

fn record_atomic(stamps: &mut [Stamp; 2], current: Stamp, settled: Settled) {
    let gives_way = |earlier: Stamp| earlier.is_atomic() || settled.is_past(earlier);
    let [first, last] = *stamps;
    let has_stranger = !settled.covers(first, current);
    if gives_way(first) && !has_stranger {
        stamps[0] = current;
    } else if gives_way(last) && (has_stranger || settled.covers(last, current)) {
        stamps[1] = current;
    }
}
