//! A cloud sorted for radius searches.

use std::ops::Range;

use glam::DVec3;

use super::bvh::Walk;
use super::cells::Cells;
use super::effort::{mean_exceeds, sample};
use super::grid::{Grid, Rows};
use super::sieve::{Coordinates, Sieve, set_bits};
use super::{Aabb, Bvh};
use crate::geometry::{Numbers, Vectors};
use crate::isa::LANES;
use crate::memory::Buffer;
use crate::{Exec, Fault, MORSEL, Result};

/// With more points than this in the average point's cell, a tree is quicker than a grid.
const CROWDED: f64 = 48.0;
/// A cloud is not evenly spread if the average point's cell has this many times its share.
const UNEVEN: f64 = 4.0;
/// How many searches are tried to estimate the work of all of them.
const SAMPLES: usize = 1024;
/// What a refusal calls the steps of radius searches.
pub(super) const PAIRS: &str = "pairs of points to compare";

/// The finite points of a cloud, in an order that keeps near ones together. A point's place in that
/// order is its *slot*.
#[derive(Debug)]
pub struct PointIndex<'a> {
    layout: Layout,
    coordinates: [Buffer<f32>; 3],
    /// The positions as given, if f32 cannot hold them.
    exact: Option<Vectors<'a>>,
}

#[derive(Debug)]
pub(super) enum Layout {
    Grid(Grid, Buffer<u32>),
    Tree(Bvh),
}

impl<'a> PointIndex<'a> {
    /// Sorts `len` points for searches of radius `reach` or more. Any radius gives right answers;
    /// if they vary, pass the least, or 0. To search in a plane, make one axis constant.
    pub fn new(exec: &Exec, positions: Vectors<'a>, len: usize, reach: f64) -> Result<Self> {
        let (grid, points) = Grid::sort(exec, positions, len, len, reach)?;
        if !grid.cells.widened || grid.crowding <= CROWDED {
            return Self::of(exec, positions, Layout::Grid(grid, points));
        }
        drop((grid, points));
        Self::tree(exec, positions, len)
    }

    /// Sorts `len` points into a grid with about so many `each` cell, if they are f32 and spread evenly.
    pub(super) fn even(
        exec: &Exec,
        positions: Vectors<'a>,
        len: usize,
        each: f64,
    ) -> Result<Option<Self>> {
        if !fits_f32(positions) {
            return Ok(None);
        }
        let (grid, points) = Grid::sort(exec, positions, len, (len as f64 / each) as usize, 0.0)?;
        let is_even = grid.crowding <= UNEVEN * each;
        is_even.then(|| Self::of(exec, positions, Layout::Grid(grid, points))).transpose()
    }

    /// Sorts `len` points into a tree, however evenly they are spread.
    pub(super) fn tree(exec: &Exec, positions: Vectors<'a>, len: usize) -> Result<Self> {
        Self::of(exec, positions, Layout::Tree(point_tree(exec, positions, len, LANES)?))
    }

    fn of(exec: &Exec, positions: Vectors<'a>, layout: Layout) -> Result<Self> {
        let exact = (!fits_f32(positions)).then_some(positions);
        Ok(Self { exact, ..Self::rounded(exec, positions, layout)? })
    }

    /// An index of the positions as f32 has them, which borrows nothing.
    pub(super) fn rounded(exec: &Exec, positions: Vectors, layout: Layout) -> Result<Self> {
        let [x, y, z] = positions.0.map(|numbers| gather(exec, numbers, layout.points()));
        Ok(Self { layout, coordinates: [x?, y?, z?], exact: None })
    }

    /// The means of searching, to be made once outside a loop.
    pub fn search(&self) -> Search<'_> {
        Search {
            layout: &self.layout,
            starts: if let Layout::Grid(grid, _) = &self.layout { &grid.starts } else { &[] },
            points: self.layout.points(),
            axes: self.coordinates.each_ref().map(|values| Coordinates::new(values)),
            exact: self.exact.as_ref(),
        }
    }
}

impl Layout {
    fn points(&self) -> &[u32] {
        match self {
            Self::Grid(_, points) => points,
            Self::Tree(tree) => tree.items(),
        }
    }
}

/// A tree over the finite points.
pub(super) fn point_tree(exec: &Exec, positions: Vectors, len: usize, leaf: usize) -> Result<Bvh> {
    Bvh::with_leaves_of(exec, leaf, len, |point| {
        Some(positions.get(point)).filter(|position| position.is_finite()).map(Aabb::at)
    })
}

/// The finite points in an order that keeps a series of searches around them within the cache.
pub fn coherent_order(exec: &Exec, positions: Vectors, len: usize) -> Result<Buffer<u32>> {
    Ok(Grid::sort(exec, positions, len, len / LANES, 0.0)?.1)
}

/// Whether every coordinate is known to be an f32.
pub(super) fn fits_f32(positions: Vectors) -> bool {
    positions.0.iter().all(|numbers| match *numbers {
        Numbers::Constant(value) => f64::from(value as f32) == value,
        Numbers::F32(_) => true,
        Numbers::I32(_) | Numbers::U32(_) => false,
    })
}

/// One coordinate of the listed points, laid out as [`Coordinates`] reads it.
fn gather(exec: &Exec, numbers: Numbers, points: &[u32]) -> Result<Buffer<f32>> {
    if let Some(value) = numbers.as_constant() {
        return exec.filled(LANES, value as f32);
    }
    let mut values = exec.buffer(points.len() + LANES)?;
    let (sorted, padding) = values.split_at_mut(points.len());
    padding.fill(f32::INFINITY);
    exec.workers.chunks(sorted, MORSEL, |start, part| {
        numbers.gather(&points[start..], part);
        Ok::<_, Fault>(())
    })?;
    Ok(values)
}

/// Searches a [`PointIndex`]. Searching around each slot in turn is much kinder to the cache than
/// around each point, and the searches use the vector lanes of the `Isa::run` that they are in.
#[derive(Clone, Copy, Debug)]
pub struct Search<'a> {
    layout: &'a Layout,
    pub(super) starts: &'a [u32],
    points: &'a [u32],
    pub(super) axes: [Coordinates<'a>; 3],
    exact: Option<&'a Vectors<'a>>,
}

impl<'a> Search<'a> {
    /// The point in each slot. Points that are not finite have none.
    #[inline(always)]
    pub fn points(&self) -> &'a [u32] {
        self.points
    }

    /// The position of the point in a slot.
    #[inline(always)]
    pub fn position(&self, slot: usize) -> DVec3 {
        let [x, y, z] = self.axes;
        match self.exact {
            Some(positions) => positions.get(self.points[slot] as usize),
            None => DVec3::new(x.get(slot).into(), y.get(slot).into(), z.get(slot).into()),
        }
    }

    /// Visits the slot and squared distance of every point with `squared <= radius * radius`, by
    /// ascending slot. A centre that is not finite, or a negative or NaN radius, finds nothing.
    /// Returns how many points it compared.
    #[inline(always)]
    pub fn within(&self, centre: DVec3, radius: f64, mut visit: impl FnMut(usize, f64)) -> usize {
        let never = |slot, squared| {
            visit(slot, squared);
            false
        };
        self.any_within(centre, radius, never).1
    }

    /// Whether any of the points [`within`](Self::within) a radius passes a test, and how many were
    /// compared to find out.
    #[inline(always)]
    pub(crate) fn any_within(
        &self,
        centre: DVec3,
        radius: f64,
        mut passes: impl FnMut(usize, f64) -> bool,
    ) -> (bool, usize) {
        let mut compared = 0;
        if !(centre.is_finite() && radius >= 0.0) {
            return (false, compared);
        }
        let faithful = self.exact.is_none() && centre.as_vec3().as_dvec3() == centre;
        let sieve = Sieve::new(centre, radius, faithful);
        for run in self.runs(centre, radius) {
            for (start, lanes) in windows(run.clone()) {
                for lane in set_bits(sieve.sift(&self.axes, start).1 & lanes) {
                    let squared = (self.position(start + lane) - centre).length_squared();
                    if squared <= radius * radius && passes(start + lane, squared) {
                        return (true, compared + start + lane + 1 - run.start);
                    }
                }
            }
            compared += run.end - run.start;
        }
        (false, compared)
    }

    /// The steps that a search of `radius` around a slot takes: points compared, and empty rows.
    pub(crate) fn steps(&self, slot: usize, radius: f64) -> usize {
        match radius > 0.0 {
            true => self.runs(self.position(slot), radius).map(|run| run.len().max(1)).sum(),
            false => 0,
        }
    }

    /// Whether searches of `radius(slot)` around the slots take more than `most` steps on average.
    pub(crate) fn are_wide(&self, most: usize, radius: impl Fn(usize) -> f64) -> Result<bool> {
        let len = self.points.len();
        Ok(len > most && mean_exceeds(len, most, |slot| Ok(self.steps(slot, radius(slot))))?)
    }

    /// Refuses if `steps(slot)` over all the slots comes to more than the limits allow. A large
    /// cloud is judged by a fixed sample.
    pub(crate) fn admit_searches(
        &self,
        exec: &Exec,
        mut steps: impl FnMut(usize) -> usize,
    ) -> Result<()> {
        let len = self.points.len();
        if (len as u64).pow(2) <= exec.limits.work() {
            return Ok(());
        }
        let mut pairs = 0.0;
        for (slot, share) in sample(len, len.div_ceil(SAMPLES)) {
            exec.check()?;
            pairs += steps(slot) as f64 * share as f64;
            exec.admit_work(pairs, PAIRS)?;
        }
        Ok(())
    }

    /// The grid, if that is how the points are sorted and f32 holds them.
    #[inline(always)]
    pub(super) fn grid(&self) -> Option<&'a Grid> {
        if let (Layout::Grid(grid, _), None) = (self.layout, self.exact) {
            Some(grid)
        } else {
            None
        }
    }

    /// The cells of the [`grid`](Self::grid).
    #[inline(always)]
    pub(super) fn cells(&self) -> Option<&'a Cells> {
        self.grid().map(|grid| &grid.cells)
    }

    /// The x and z of each slot, if only those vary. Level ground is common enough for loops of its own.
    #[inline(always)]
    pub(super) fn level(&self) -> Option<[&'a [f32]; 2]> {
        let [x, y, z] = self.axes;
        let (xs, zs) = x.varying().zip(z.varying()).filter(|_| y.varying().is_none())?;
        Some([xs, &zs[..xs.len()]])
    }

    /// Brings near what searches around some slots will read.
    pub(super) fn warm(&self, slots: Range<usize>) {
        let Some(cells) = self.cells().filter(|_| !slots.is_empty()) else { return };
        let cell = |slot| cells.number(cells.places(self.position(slot))) as usize;
        touch(self.starts[cell(slots.start)..cell(slots.end - 1)].iter().step_by(LANES).copied());
        for values in self.axes.iter().filter_map(|axis| axis.varying()) {
            touch(values[slots.clone()].iter().step_by(LANES).map(|value| value.to_bits()));
        }
    }

    /// The tree over the points, if that is how they are sorted.
    pub(super) fn tree(&self) -> Option<&'a Bvh> {
        if let Layout::Tree(tree) = self.layout { Some(tree) } else { None }
    }

    /// A search of `radius` (not negative) around the point in a slot.
    #[inline(always)]
    pub(super) fn probe(&self, slot: usize, radius: f64) -> Probe<'_, 'a> {
        let centre = self.position(slot);
        let sieve = Sieve::new(centre, radius, self.exact.is_none());
        Probe { search: self, centre, radius, sieve }
    }

    /// Ascending runs of slots that hold every point within `radius` (not negative) of `centre`.
    #[inline(always)]
    pub(super) fn runs(&self, centre: DVec3, radius: f64) -> Runs<'a> {
        let radius = with_slack(radius);
        match self.layout {
            Layout::Grid(grid, _) => {
                Runs::Grid(Rows::over(&grid.cells, self.starts, Aabb::at(centre).grown(radius)))
            }
            Layout::Tree(tree) => Runs::Tree(tree.walk(), centre, radius * radius),
        }
    }
}

/// Reads some words only to have them in the cache. Unlike prefetches, a burst of loads is not dropped.
#[inline]
pub(super) fn touch(words: impl Iterator<Item = u32>) {
    std::hint::black_box(words.fold(0, |all, word| all ^ word));
}

/// A radius so much larger that rounding a distance cannot bring in a point from outside it.
#[inline(always)]
pub(super) fn with_slack(radius: f64) -> f64 {
    radius * (1.0 + 1e-12) + 1e-150
}

/// One search, for kernels that take its results a window at a time.
pub(super) struct Probe<'s, 'a> {
    search: &'s Search<'a>,
    centre: DVec3,
    radius: f64,
    sieve: Sieve,
}

impl<'a> Probe<'_, 'a> {
    #[inline(always)]
    pub fn runs(&self) -> Runs<'a> {
        self.search.runs(self.centre, self.radius)
    }

    /// Which of a window's `lanes` are inside. `settles` is given the centre and a position that is
    /// too near the surface for f32 to tell.
    #[inline(always)]
    pub fn inside(&self, start: usize, lanes: u32, settles: impl Fn(DVec3, DVec3) -> bool) -> u32 {
        let (mut inside, possible) = self.sieve.sift(&self.search.axes, start);
        for lane in set_bits(possible & !inside & lanes) {
            inside |= u32::from(settles(self.centre, self.search.position(start + lane))) << lane;
        }
        inside & lanes
    }

    /// Which of a window's `lanes` are strictly nearer than the radius.
    #[inline(always)]
    pub fn closer(&self, start: usize, lanes: u32) -> u32 {
        self.inside(start, lanes, |a, b| (b - a).length_squared() < self.radius * self.radius)
    }
}

/// The runs of slots that a search looks through.
#[derive(Clone)]
pub(super) enum Runs<'a> {
    Grid(Rows<'a>),
    /// With the centre and the squared radius.
    Tree(Walk<'a>, DVec3, f64),
}

impl Iterator for Runs<'_> {
    type Item = Range<usize>;

    #[inline(always)]
    fn next(&mut self) -> Option<Range<usize>> {
        match self {
            Self::Grid(rows) => rows.next(),
            Self::Tree(walk, centre, squared) => walk.next(
                |_, bounds| bounds.distance_squared(*centre) <= *squared,
                |bounds| bounds.furthest_squared(*centre) <= *squared,
            ),
        }
    }
}

/// The first slot of each window over a run, and a bit for each of its lanes that is in the run.
#[inline(always)]
pub(super) fn windows(mut run: Range<usize>) -> impl Iterator<Item = (usize, u32)> {
    std::iter::from_fn(move || {
        let (start, lanes) = (run.start, run.len().min(LANES));
        run.start += LANES;
        (lanes > 0).then_some((start, (1 << lanes) - 1))
    })
}
