//! Squares and cubes: the cells of `xz` and `xyz` levels.

use std::ops::Range;

use glam::DVec3;

use super::{Coord, refusal};
use crate::Result;

/// Below this, a coordinate and its centre are exact in f64.
pub(super) const FARTHEST_CELL: f64 = (1_u64 << 51) as f64;

/// Space cut into half-open boxes, with a corner at the origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Grid {
    pub size: f64,
    /// Whether Y is cut too.
    pub spatial: bool,
}

impl Grid {
    /// The cell at these places on X, Y and Z.
    pub fn coord(self, [x, y, z]: [i64; 3]) -> Coord {
        if self.spatial { [x, y, z].into() } else { [x, z].into() }
    }

    /// The reverse of [`coord`](Self::coord).
    pub fn places(self, coord: Coord) -> [i64; 3] {
        [coord[0], if self.spatial { coord[1] } else { 0 }, coord[coord.len() - 1]]
    }

    fn cuts(self, axis: usize) -> bool {
        axis != 1 || self.spatial
    }

    fn centre(self, place: i64) -> f64 {
        (place as f64 + 0.5) * self.size
    }

    /// A cell's low and high corners. Neighbours get the very same number for the face they share.
    pub fn bounds(self, coord: Coord) -> [DVec3; 2] {
        let places = self.places(coord);
        [(0.0, f64::NEG_INFINITY), (1.0, f64::INFINITY)].map(|(side, open)| {
            let face = |axis: usize| (places[axis] as f64 + side) * self.size;
            [0, 1, 2].map(|axis| if self.cuts(axis) { face(axis) } else { open }).into()
        })
    }

    /// The cell of `parent` that holds this cell's centre.
    pub fn parent_of(self, coord: Coord, parent: Self) -> Coord {
        parent.coord(self.places(coord).map(|place| match self.size == parent.size {
            true => place,
            false => (self.centre(place) / parent.size).floor() as i64,
        }))
    }

    /// The squared distance from a viewpoint to a cell's centre.
    pub fn rank(self, coord: Coord, viewpoint: DVec3) -> f64 {
        let places = self.places(coord);
        let [x, y, z] = [0, 1, 2].map(|axis| self.centre(places[axis]) - viewpoint[axis]);
        if self.spatial { x * x + y * y + z * z } else { x * x + z * z }
    }

    /// Refuses a position whose cells could not be told apart.
    pub fn check_within_reach(self, position: DVec3) -> Result<()> {
        let too_far = |&axis: &usize| {
            let cells = (position[axis] / self.size).abs();
            self.cuts(axis) && (cells.is_nan() || cells > FARTHEST_CELL)
        };
        (0..3).find(too_far).map_or(Ok(()), |axis| {
            let (name, at) = (["X", "Y", "Z"][axis], position[axis]);
            Err(refusal(format!("{name} is {at:e}, over the limit of 2^51 cells from the origin")))
        })
    }

    /// The cells whose centres are within `radius`, with their ranks.
    pub fn wanted(self, viewpoint: DVec3, radius: f64) -> Vec<(f64, Coord)> {
        let candidates = self.block(|axis| {
            let first = ((viewpoint[axis] - radius) / self.size - 0.5).ceil();
            let last = ((viewpoint[axis] + radius) / self.size - 0.5).floor();
            first as i64..last as i64 + 1
        });
        let ranked = candidates.map(|coord| (self.rank(coord, viewpoint), coord));
        ranked.filter(|&(rank, _)| rank <= radius * radius).collect()
    }

    /// The cells that overlap the half-open box from `min` to `max`.
    pub fn overlapping(self, min: DVec3, max: DVec3) -> Result<impl Iterator<Item = Coord>> {
        self.check_within_reach(min)?;
        self.check_within_reach(max)?;
        Ok(self.block(move |axis| match min[axis] < max[axis] {
            true => self.owner(min[axis])..self.owner(max[axis].next_down()) + 1,
            false => 0..0,
        }))
    }

    /// The place whose faces enclose `position`. The quotient alone can be one out.
    fn owner(self, position: f64) -> i64 {
        let guess = (position / self.size).floor();
        let above = position >= (guess + 1.0) * self.size;
        guess as i64 + i64::from(above) - i64::from(position < guess * self.size)
    }

    /// Every cell of a block, with Z outermost and X innermost.
    pub fn block<F: Fn(usize) -> Range<i64>>(
        self,
        range: F,
    ) -> impl Iterator<Item = Coord> + use<F> {
        let [xs, ys, zs] = [0, 1, 2].map(|axis| if self.cuts(axis) { range(axis) } else { 0..1 });
        let zs = if xs.is_empty() || ys.is_empty() { 0..0 } else { zs };
        let rows = zs.flat_map(move |z| ys.clone().map(move |y| (y, z)));
        rows.flat_map(move |(y, z)| xs.clone().map(move |x| self.coord([x, y, z])))
    }
}
