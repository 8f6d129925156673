//! Which points rule out an edge, and finding the edges that none does among very many neighbours.
//!
//! A near neighbour vetoes everything beyond a plane. So a search from the nearest outward soon has
//! a few that between them rule out every other box of a tree, whatever the radius.

use std::cell::RefCell;
use std::ops::ControlFlow;

use arrayvec::ArrayVec;
use glam::DVec3;

use super::Proximity;
use crate::Result;
use crate::meter::Tally;
use crate::spatial::{Aabb, Bvh, Search, Steps};

/// The most neighbours that boxes are tested against.
const WITNESSES: usize = 64;
/// Far more than rounding can change a sum of squared distances, as a share of the largest.
const ROUNDING: f64 = 1e-13;

/// A point found around another, with the squared distance between them.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Neighbour {
    pub squared: f64,
    pub position: DVec3,
}

impl Neighbour {
    /// Sorts the nearest first, and those on one spot together.
    #[inline]
    pub fn key(&self) -> (u64, [u64; 3]) {
        (self.squared.to_bits(), self.position.to_array().map(f64::to_bits))
    }
}

impl Proximity {
    /// Whether `witness` rules out the edge to `end` from the point that both were found around.
    #[inline(always)]
    pub(super) fn vetoes(self, witness: &Neighbour, end: &Neighbour) -> bool {
        let beyond = (witness.position - end.position).length_squared();
        match self {
            Self::Radius => false,
            Self::RelativeNeighborhood => (witness.squared < end.squared) & (beyond < end.squared),
            Self::Gabriel => (beyond != 0.0) & (witness.squared + beyond <= end.squared),
        }
    }
}

/// The search around one point.
pub(super) struct VetoSearch<'a> {
    /// Its items are the slots of `search`.
    pub tree: &'a Bvh,
    pub search: &'a Search<'a>,
    pub rule: Proximity,
    pub centre: DVec3,
}

impl VetoSearch<'_> {
    /// Lists the slots and squared distances of some points, among which are all within `radius` that
    /// nothing vetoes. Returns the steps that it took.
    pub fn candidates(&self, radius: f64, listed: &mut Vec<(usize, f64)>) -> usize {
        let witnesses = RefCell::new(ArrayVec::<Neighbour, WITNESSES>::new());
        let floor = |_, bounds: &Aabb| {
            let squared = bounds.distance_squared(self.centre);
            (!self.vetoes_all(&witnesses.borrow(), bounds, squared)).then_some(squared)
        };
        let mut steps = Steps::UNLIMITED;
        self.tree.cheapest(radius * radius, &mut steps, floor, |slot| {
            let (found, mut witnesses) = (self.neighbour(slot as usize), witnesses.borrow_mut());
            if witnesses.iter().any(|witness| self.rule.vetoes(witness, &found)) {
                return None;
            }
            listed.push((slot as usize, found.squared));
            let place = witnesses.partition_point(|witness| witness.squared <= found.squared);
            if found.squared != 0.0 && place < WITNESSES && !witnesses.contains(&found) {
                witnesses.truncate(WITNESSES - 1);
                witnesses.insert(place, found);
            }
            None
        });
        steps.taken
    }

    /// Removes those of `ends` that any point of the cloud vetoes.
    pub fn drop_vetoed(&self, ends: &mut Vec<(usize, f64)>, tests: &mut Tally) -> Result<()> {
        ends.sort_unstable_by_key(|&(slot, _)| self.neighbour(slot).key());
        let (mut kept, mut previous) = (0, None);
        for place in 0..ends.len() {
            let end = self.neighbour(ends[place].0);
            let is_vetoed = match previous.filter(|&(other, _)| other == end) {
                Some((_, same)) => same,
                None => end.squared != 0.0 && self.is_vetoed(&end, tests)?,
            };
            (ends[kept], previous) = (ends[place], Some((end, is_vetoed)));
            kept += usize::from(!is_vetoed);
        }
        ends.truncate(kept);
        Ok(())
    }

    fn neighbour(&self, slot: usize) -> Neighbour {
        let position = self.search.position(slot);
        Neighbour { squared: (position - self.centre).length_squared(), position }
    }

    /// Whether one witness surely vetoes every point of a box, which is `squared` away.
    fn vetoes_all(&self, witnesses: &[Neighbour], bounds: &Aabb, squared: f64) -> bool {
        let (low, high) = (bounds.min - self.centre, bounds.max - self.centre);
        let rounding = ROUNDING * bounds.furthest_squared(self.centre);
        let share = if self.rule == Proximity::Gabriel { 1.0 } else { 0.5 };
        witnesses.iter().take_while(|witness| witness.squared < squared).any(|witness| {
            let toward = witness.position - self.centre;
            (low * toward).min(high * toward).element_sum() > share * witness.squared + rounding
        })
    }

    fn is_vetoed(&self, end: &Neighbour, tests: &mut Tally) -> Result<bool> {
        let (middle, mut steps) = ((self.centre + end.position) * 0.5, 0);
        let enters = |_, bounds: &Aabb| {
            steps += 1;
            match self.rule {
                Proximity::Gabriel => {
                    bounds.distance_squared(middle) <= end.squared * (0.25 + ROUNDING)
                }
                _ => [self.centre, end.position]
                    .iter()
                    .all(|&p| bounds.distance_squared(p) < end.squared),
            }
        };
        let search = self.tree.visit(enters, |slot| {
            let witness = self.neighbour(slot as usize);
            match witness.squared != 0.0 && self.rule.vetoes(&witness, end) {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        });
        tests.add(steps).map(|()| search.is_break())
    }
}
