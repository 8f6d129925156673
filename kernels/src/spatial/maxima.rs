//! The points that no rival outranks.
//!
//! Where one radius reaches few points, each row of the grid is swept. Where radii vary and reach many,
//! listing every conflict would cost their square. A point needs only one rival to lose, and a tree
//! that knows the best rank and the widest radius below each node leads straight to one.

use std::cell::Cell;

use bytemuck::{Pod, Zeroable};

use super::row_packet::RowPacket;
use super::sieve::set_bits;
use super::{Aabb, Bvh, PairDistance, Search, Steps};
use crate::groups::Groups;
use crate::memory::Buffer;
use crate::meter::Meter;
use crate::{Exec, Fault, MORSEL, Result};

/// With more points than this in the average point's cell, a sweep compares too many pairs.
const SWEPT: f64 = 16.0;

/// The slots that outrank all that are closer than `radius`, ascending, if the index suits a sweep.
/// It must have been made for that radius. Rank is by lower key, then lower point.
pub(super) fn unbeaten_by_rows(
    exec: &Exec,
    meter: &Meter,
    search: &Search,
    keys: &[u32],
    radius: f64,
) -> Result<Option<Buffer<u32>>> {
    if !search.grid().is_some_and(|grid| grid.crowding <= SWEPT && radius.is_finite()) {
        return Ok(None);
    }
    let rank = |slot: usize| (keys[slot], search.points()[slot]);
    let is_beaten: &(dyn Fn(usize) -> bool + Sync) = &|slot| {
        let beats = |other, squared| squared < radius * radius && rank(other) < rank(slot);
        search.any_within(search.position(slot), radius, beats).0
    };
    let winners = exec.workers.morsels(search.points().len(), MORSEL, |mut slots| {
        meter.run(|tally| tally.add(slots.len()))?;
        let mut winners = Vec::new();
        exec.isa.run(
            #[inline(always)]
            || {
                while let Some(packet) = RowPacket::first_of(search, slots.clone()) {
                    let (possible, sure) = packet.lowest(radius, keys);
                    for lane in set_bits(possible) {
                        if sure >> lane & 1 != 0 || !is_beaten(slots.start + lane) {
                            winners.push((slots.start + lane) as u32);
                        }
                    }
                    slots.start = packet.slots.end;
                }
            },
        );
        Ok::<_, Fault>(winners)
    })?;
    exec.concat(&winners).map(Some)
}

/// The most that the points below a node can do to another.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Dominance {
    rank: u64,
    radius: f64,
}

impl Dominance {
    const NONE: Self = Self { rank: u64::MAX, radius: 0.0 };

    fn union(self, other: Self) -> Self {
        Self { rank: self.rank.min(other.rank), radius: self.radius.max(other.radius) }
    }

    fn beats(self, other: Self, pairs: PairDistance, squared: f64) -> bool {
        let radius = pairs.of(self.radius, other.radius);
        self.rank < other.rank && squared < radius * radius
    }
}

/// Those of the `entrants` that conflict with none of the `rivals` of a lower `rank`. All are slots.
pub(super) fn unbeaten_by_trees(
    exec: &Exec,
    meter: &Meter,
    search: &Search,
    [entrants, rivals]: [&[u32]; 2],
    pairs: PairDistance,
    radius: impl Fn(usize) -> f64 + Sync,
    rank: impl Fn(usize) -> u64 + Sync,
) -> Result<Buffer<u32>> {
    let dominance = |slot: usize| {
        let radius = radius(slot);
        Dominance { rank: rank(slot), radius: if radius > 0.0 { radius } else { 0.0 } }
    };
    // Radii within a factor of four share a tree, so that no rank is paired with a far wider one.
    let classes = Groups::by_key(exec, rivals.len(), |place| {
        (dominance(rivals[place] as usize).radius.to_bits() >> 53) as u32
    })?;
    let trees = (0..classes.len()).rev().map(|class| {
        let places = classes.members(class);
        let slot = |item: usize| rivals[places[item] as usize] as usize;
        let bounds = |item: usize| Some(Aabb::at(search.position(slot(item))));
        let tree = Bvh::new(exec, places.len(), bounds)?;
        let own = |&item: &u32| dominance(slot(item as usize));
        let dominances = tree.summarise(exec, |items| {
            items.iter().map(own).fold(Dominance::NONE, Dominance::union)
        })?;
        Ok((places, tree, dominances))
    });
    let trees = trees.collect::<Result<Vec<_>>>()?;

    let mut lost = exec.buffer::<u8>(entrants.len())?;
    exec.workers.chunks(&mut lost, MORSEL / 16, |start, part| {
        meter.run(|tally| {
            for (lost, &slot) in part.iter_mut().zip(&entrants[start..]) {
                let (centre, own) = (search.position(slot as usize), dominance(slot as usize));
                let (is_beaten, mut steps) = (Cell::new(false), Steps::UNLIMITED);
                for (places, tree, dominances) in trees.iter().take_while(|_| !is_beaten.get()) {
                    let floor = |node: usize, bounds: &Aabb| {
                        let squared = bounds.distance_squared(centre);
                        (!is_beaten.get() && dominances[node].beats(own, pairs, squared))
                            .then_some(squared)
                    };
                    tree.cheapest(f64::INFINITY, &mut steps, floor, |item| {
                        let other = rivals[places[item as usize] as usize] as usize;
                        let squared = (search.position(other) - centre).length_squared();
                        let beats = dominance(other).beats(own, pairs, squared);
                        is_beaten.set(is_beaten.get() || beats);
                        None
                    });
                }
                *lost = is_beaten.get().into();
                tally.add(steps.taken)?;
            }
            Ok(())
        })
    })?;
    let lost = &*lost;
    those(exec, entrants, |place| lost[place] == 0)
}

/// The `slots` whose places in that list pass `keep`.
pub(super) fn those(
    exec: &Exec,
    slots: &[u32],
    keep: impl Fn(usize) -> bool + Sync,
) -> Result<Buffer<u32>> {
    let mut kept = exec.select(slots.len(), keep)?;
    kept.iter_mut().for_each(|place| *place = slots[*place as usize]);
    Ok(kept)
}
