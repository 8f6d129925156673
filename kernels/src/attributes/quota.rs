//! Choosing the points that must change category to bring each category's share within a band.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::geometry::{Attributes, Numbers, Plane, identity};
use crate::memory::Buffer;
use crate::meter::Meter;
use crate::sort::sort_by;
use crate::{Exec, Result, ensure};

/// The shares of the points that one category may hold.
#[derive(Clone, Copy, Debug)]
pub struct Band {
    /// The lowest.
    pub min: f64,
    /// The highest.
    pub max: f64,
}

/// The bands, and what each point brings to them.
#[derive(Clone, Copy, Debug)]
pub struct Quota<'a> {
    /// One band for each category.
    pub bands: &'a [Band],
    /// Each point's category, once floored.
    pub categories: Numbers<'a>,
    /// 0 leaves a point out altogether.
    pub included: Numbers<'a>,
    /// 0 counts a point but never moves it.
    pub eligible: Numbers<'a>,
    /// Lower values move first.
    pub priorities: Numbers<'a>,
}

/// The outcome of a [`Quota`].
#[derive(Debug)]
pub struct Rebalanced {
    /// The category that each point should join, or -1, as i32.
    pub targets: Plane,
    /// How many categories are still outside their band.
    pub unmet: usize,
}

impl Quota<'_> {
    /// Moves points one at a time, or returns `None` if no point is included.
    pub fn rebalance(&self, exec: &Exec, points: &Attributes) -> Result<Option<Rebalanced>> {
        let counts = self.counts(points.len())?;
        let Some(mut counts) = Some(counts).filter(|counts| counts.total > 0) else {
            return Ok(None);
        };
        identity::sources(points)?;
        let mut targets = Plane::uniform(-1);
        let gaps = Gaps::of(&counts);
        if counts.is_feasible() && gaps.next_move(&counts).is_some() {
            targets = self.play(exec, points, &mut counts, gaps)?.into();
        }
        let is_unmet = |(share, band): &(f64, &Band)| *share > band.max || *share < band.min;
        Ok(Some(Rebalanced { targets, unmet: counts.shares().filter(is_unmet).count() }))
    }

    fn category(&self, point: usize) -> usize {
        self.categories.get(point) as usize
    }

    fn counts(&self, len: usize) -> Result<CategoryCounts<'_>> {
        let mut counts = vec![0; self.bands.len()];
        for point in (0..len).filter(|&point| self.included.get(point) != 0.0) {
            let (category, last) = (self.categories.get(point).floor(), counts.len() - 1);
            ensure!(
                (0.0..=last as f64).contains(&category),
                "point {point} is in category {category}, but \"min\" and \"max\" cover 0 to {last}"
            );
            counts[category as usize] += 1;
        }
        Ok(CategoryCounts { bands: self.bands, total: counts.iter().sum(), points: counts })
    }

    /// The points that may move, by priority and then in canonical order.
    fn queue(&self, exec: &Exec, points: &Attributes) -> Result<Buffer<u32>> {
        let canonical = &*identity::canonical_order(exec, points)?;
        let mut ranks = exec.select(canonical.len(), |rank| {
            let point = canonical[rank] as usize;
            self.included.get(point) != 0.0 && self.eligible.get(point) != 0.0
        })?;
        if self.priorities.as_constant().is_none() {
            // Adding zero makes -0 tie with 0.
            let priority = |rank: usize| self.priorities.get(canonical[rank] as usize) + 0.0;
            let priorities = &*exec.collect(canonical.len(), priority)?;
            sort_by(exec, &mut ranks, |&a, &b| {
                priorities[a as usize].total_cmp(&priorities[b as usize]).then(a.cmp(&b))
            })?;
        }
        ranks.iter_mut().for_each(|rank| *rank = canonical[*rank as usize]);
        Ok(ranks)
    }

    fn play(
        &self,
        exec: &Exec,
        points: &Attributes,
        counts: &mut CategoryCounts,
        mut gaps: Gaps,
    ) -> Result<Buffer<i32>> {
        let queue = &*self.queue(exec, points)?;
        exec.admit_bytes(size_of_val(queue) as f64)?;
        let mut members = vec![BinaryHeap::new(); self.bands.len()];
        for (&point, place) in queue.iter().zip(0_u32..) {
            members[self.category(point as usize)].push(Reverse(place));
        }
        let mut targets = exec.filled(points.len(), -1)?;
        Meter::work(exec, "moves between categories").run(|tally| {
            for _ in 0..counts.total {
                let Some((donor, receiver)) = gaps.next_move(counts) else { break };
                let Some(first) = members[donor].pop() else { break };
                members[receiver].push(first);
                counts.points[donor] -= 1;
                counts.points[receiver] += 1;
                [donor, receiver].into_iter().for_each(|category| gaps.update(counts, category));
                let point = queue[first.0 as usize] as usize;
                targets[point] =
                    if receiver == self.category(point) { -1 } else { receiver as i32 };
                tally.add(1)?;
            }
            Ok(targets)
        })
    }
}

/// How many points each category holds. Shares are compared in f64, rounding and all, as the graph
/// format defines them so.
struct CategoryCounts<'a> {
    bands: &'a [Band],
    points: Vec<usize>,
    total: usize,
}

impl CategoryCounts<'_> {
    fn share(&self, count: usize) -> f64 {
        count as f64 / self.total as f64
    }

    fn shares(&self) -> impl Iterator<Item = (f64, &Band)> {
        self.points.iter().map(|&count| self.share(count)).zip(self.bands)
    }

    /// Whether some whole counts meet every band.
    fn is_feasible(&self) -> bool {
        // A product is at most one off the count that division asks for.
        let around = |share: f64| {
            let guess = (share * self.total as f64) as usize;
            guess.saturating_sub(1)..=self.total.min(guess + 2)
        };
        let (mut fewest, mut most) = (0, 0);
        for band in self.bands {
            let low = around(band.min).find(|&count| self.share(count) >= band.min);
            let high = around(band.max).rfind(|&count| self.share(count) <= band.max);
            let Some((low, high)) = low.zip(high).filter(|(low, high)| low <= high) else {
                return false;
            };
            (fewest, most) = (fewest + low, most + high);
        }
        (fewest..=most).contains(&self.total)
    }
}

/// How far a share is from its band in one direction, and the category whose share it is.
type Gap = (f64, usize);

/// A tournament among the categories, which finds the first that is furthest over its maximum, under
/// its minimum, over its minimum and under its maximum. Node `k` plays off nodes `2k` and `2k + 1`.
struct Gaps(Vec<[Gap; 4]>);

impl Gaps {
    fn of(counts: &CategoryCounts) -> Self {
        let leaves = counts.bands.len().next_power_of_two();
        let mut gaps = Self(vec![[(f64::NEG_INFINITY, 0); 4]; 2 * leaves]);
        (0..counts.bands.len()).for_each(|category| gaps.update(counts, category));
        gaps
    }

    fn update(&mut self, counts: &CategoryCounts, category: usize) {
        let (share, Band { min, max }) =
            (counts.share(counts.points[category]), counts.bands[category]);
        let mut node = self.0.len() / 2 + category;
        self.0[node] =
            [share - max, min - share, share - min, max - share].map(|gap| (gap, category));
        while node > 1 {
            node /= 2;
            let (left, right) = (self.0[2 * node], self.0[2 * node + 1]);
            self.0[node] =
                std::array::from_fn(|k| if right[k].0 > left[k].0 { right[k] } else { left[k] });
        }
    }

    /// The category that gives a point, and the one that takes it. They differ, as one that is
    /// outside its band has no room in the other direction.
    fn next_move(&self, counts: &CategoryCounts) -> Option<(usize, usize)> {
        let [excess, shortfall, spare, room] = self.0[1];
        let outside = |(gap, category): Gap| (gap > 0.0).then_some(category);
        let has_room = |(gap, category): Gap| (gap >= counts.share(1)).then_some(category);
        let (donor, receiver) = (outside(excess), outside(shortfall));
        donor.or(receiver)?;
        donor.or_else(|| has_room(spare)).zip(receiver.or_else(|| has_room(room)))
    }
}
