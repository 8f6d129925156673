//! The nearest few points to each point of an evenly spread cloud, a [`RowPacket`] at a time.

use std::ops::Range;

use super::row_packet::RowPacket;
use super::{PointIndex, Search};
use crate::geometry::Vectors;
use crate::isa::one_group_at_a_time;
use crate::isa::{Isa, LANES};
use crate::{Exec, Result};

/// The most points that a shortlist picks.
const LONGEST: usize = 24;
/// The most points that a packet is compared with. Their numbers take the low bits of their keys.
const CANDIDATES: usize = 1 << 10;
const NUMBER: u32 = CANDIDATES as u32 - 1;
/// Keys that differ by more than this are in the same order as their distances are in f64.
const CLEAR_LEAD: u32 = 2 * (NUMBER + 1);

/// A grid in which the `wanted` nearest points are nearly always within a cell's width, unless they
/// are too many or the cloud is too uneven.
pub(super) fn grid_for<'a>(
    exec: &Exec,
    positions: Vectors<'a>,
    len: usize,
    wanted: usize,
) -> Result<Option<PointIndex<'a>>> {
    if !(1..=LONGEST).contains(&wanted) {
        return Ok(None);
    }
    // A disc covers about three cells, and should hold three deviations more than are wanted.
    PointIndex::even(exec, positions, len, wanted as f64 / 3.0 + (wanted as f64).sqrt())
}

pub(super) struct Shortlist<'s, 'a> {
    search: &'s Search<'a>,
    isa: Isa,
    wanted: usize,
    /// How far a packet looks at first.
    usual_reach: f64,
    /// The latest packet, and how far it looked.
    slots: Range<usize>,
    reach: f64,
    /// The slot of each candidate, and its key in each lane: a squared distance, and its number.
    candidates: Vec<u32>,
    keys: Vec<[u32; LANES]>,
    /// The least keys of each lane, ascending, unless the candidates were too many.
    least: Vec<[u32; LANES]>,
}

#[allow(clippy::needless_range_loop)]
impl<'s, 'a> Shortlist<'s, 'a> {
    /// For searches of the index from [`grid_for`], none of whose radii should be above `widest`.
    pub fn new(isa: Isa, search: &'s Search<'a>, wanted: usize, widest: f64) -> Self {
        let width = search.cells().map_or(0.0, |cells| 1.0 / f64::from(cells.sides[2].scale));
        let room = CANDIDATES.min(search.points().len());
        Self {
            search,
            isa,
            wanted,
            usual_reach: (0.999 * width).min(if widest > 0.0 { widest } else { f64::INFINITY }),
            slots: 0..0,
            reach: 0.0,
            candidates: vec![0; room],
            keys: vec![[0; LANES]; room],
            least: Vec::new(),
        }
    }

    /// The slots of the nearest points within `radius` of a slot, itself included, if f32 can tell
    /// which they are. It is quickest if the slots ascend.
    #[inline]
    pub fn around(&mut self, slot: usize, radius: f64) -> Option<impl Iterator<Item = usize>> {
        if !self.slots.contains(&slot) {
            self.load(slot, self.usual_reach);
        }
        let mut count = self.count(slot, radius)?;
        if !self.has_seen(slot, radius, count) {
            self.load(slot, 2.0 * self.usual_reach);
            count = self.count(slot, radius).filter(|&count| self.has_seen(slot, radius, count))?;
        }
        let (lane, candidates) = (slot - self.slots.start, &self.candidates);
        let keys = self.least[..count].iter().map(move |keys| keys[lane]);
        Some(keys.map(|key| candidates[(key & NUMBER) as usize] as usize))
    }

    /// How many of the least keys are wanted, if the next one is clearly not.
    #[inline]
    fn count(&self, slot: usize, radius: f64) -> Option<usize> {
        let (lane, edge) = (slot - self.slots.start, key_of(radius));
        let (least, key) = (self.least.get(..self.wanted)?, |rank: usize| self.least[rank][lane]);
        let count = match leads(least.last()?[lane], edge) {
            true => self.wanted,
            false => least.iter().filter(|keys| leads(keys[lane], edge)).count(),
        };
        leads(if count == self.wanted { key(count - 1) } else { edge }, key(count)).then_some(count)
    }

    /// Whether no point beyond the packet's reach could be wanted.
    #[inline]
    fn has_seen(&self, slot: usize, radius: f64, count: usize) -> bool {
        let furthest = || self.least[count - 1][slot - self.slots.start];
        radius <= self.reach || count == self.wanted && leads(furthest(), key_of(self.reach))
    }

    /// Turns to the packet that starts at a slot.
    fn load(&mut self, slot: usize, reach: f64) {
        let Self { search, wanted, candidates, keys, least, .. } = self;
        least.clear();
        (self.slots, self.reach) = (slot..slot + 1, reach);
        let Some(packet) = RowPacket::first_of(search, slot..search.points().len()) else { return };
        let (candidates, keys) = (&mut candidates[..], &mut keys[..]);
        self.slots = packet.slots.clone();
        let rows = packet.rows(reach);
        if rows.clone().map(|run| run.len()).sum::<usize>() > keys.len() {
            return;
        }
        least.resize(*wanted + 1, [u32::MAX; LANES]);
        self.isa.run(
            #[inline(always)]
            || {
                let mut count = 0;
                packet.measure(
                    rows,
                    #[inline(always)]
                    |slot, squared| {
                        let mut key = [0; LANES];
                        for lane in 0..LANES {
                            key[lane] = squared[lane].to_bits() & !NUMBER | count as u32;
                        }
                        (candidates[count], keys[count]) = (slot as u32, key);
                        count += 1;
                    },
                );
                select_least(&keys[..count], least);
            },
        );
    }
}

/// Writes the least of each lane's keys, which all differ, for as long as there are any.
#[inline(always)]
#[allow(clippy::needless_range_loop)]
fn select_least(keys: &[[u32; LANES]], least: &mut [[u32; LANES]]) {
    let mut floor = [0_u32; LANES];
    for least in least.iter_mut().take(keys.len()) {
        // A key below the floor wraps round, and so is passed over.
        let mut rise = [u32::MAX; LANES];
        for keys in keys {
            for lane in 0..LANES {
                rise[lane] = rise[lane].min(keys[lane].wrapping_sub(floor[lane]));
            }
            one_group_at_a_time();
        }
        let rise = std::hint::black_box(rise);
        for lane in 0..LANES {
            least[lane] = floor[lane].wrapping_add(rise[lane]);
            floor[lane] = least[lane].wrapping_add(1);
        }
    }
}

#[inline]
fn key_of(distance: f64) -> u32 {
    ((distance * distance) as f32).to_bits()
}

#[inline]
fn leads(key: u32, other: u32) -> bool {
    key.saturating_add(CLEAR_LEAD) < other
}
