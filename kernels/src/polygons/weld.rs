//! Making one vertex of corners that nearly coincide.

use std::hash::BuildHasher;

use glam::DVec2;
use rustc_hash::FxBuildHasher;

use crate::memory::prefetch;

/// Ends a bucket's list.
const NONE: u32 = u32::MAX;
/// A cell's side, in tolerances. It is wide so that most searches look in one cell.
const CELL: f64 = 16.0;
/// Shifts the cells, so that round numbers are not on their borders.
const SHIFT: f64 = 0.381_966;
/// Up to this many vertices are quicker to scan than to hash.
const FEW: usize = 32;
/// Up to this many buckets stay in the cache.
const CACHED: usize = 1 << 14;
/// How many welds early a read from memory is started.
const AHEAD: usize = 8;

/// Vertices, no two of which are within the tolerance of each other.
pub(super) struct Vertices {
    pub positions: Vec<DVec2>,
    /// It may be lowered, but never raised.
    pub tolerance: f64,
    per_cell: f64,
    /// The newest vertex in each bucket of cells, unless the vertices are few.
    newest: Vec<u32>,
    /// For each vertex, the one before it in its bucket.
    older: Vec<u32>,
}

impl Vertices {
    /// No vertices yet, and room for some.
    pub fn new(tolerance: f64, room: usize) -> Self {
        let (positions, per_cell) = (Vec::new(), 1.0 / (CELL * tolerance));
        let mut vertices =
            Self { positions, tolerance, per_cell, newest: Vec::new(), older: Vec::new() };
        vertices.reserve(room);
        vertices
    }

    /// Makes room for so many more.
    pub fn reserve(&mut self, more: usize) {
        self.positions.reserve(more);
        let room = self.positions.len() + more;
        if room > FEW && 2 * room > self.newest.len() {
            self.newest = vec![NONE; (2 * room).next_power_of_two()];
            self.older = Vec::with_capacity(room);
        }
    }

    /// The nearest vertex within the tolerance, the oldest on a tie, or else a new one.
    pub fn weld(&mut self, position: DVec2) -> u32 {
        self.reserve(1);
        if !self.newest.is_empty() {
            self.file();
        }
        let mut best = (self.tolerance * self.tolerance, NONE);
        let mut offer = |vertex: u32| {
            let found = (self.positions[vertex as usize].distance_squared(position), vertex);
            best = if found < best { found } else { best };
        };
        if self.newest.is_empty() {
            (0..self.positions.len() as u32).for_each(offer);
        } else {
            let [low, high] = [-self.tolerance, self.tolerance].map(|by| self.cell(position + by));
            for cell in (low[0]..=high[0]).flat_map(|u| (low[1]..=high[1]).map(move |v| [u, v])) {
                let mut vertex = self.newest[self.bucket(cell)];
                while vertex != NONE {
                    offer(vertex);
                    vertex = self.older[vertex as usize];
                }
            }
        }
        if best.1 == NONE { self.add(position) } else { best.1 }
    }

    /// Welds each position in turn, while the buckets of later ones are fetched.
    pub fn weld_each(
        &mut self,
        positions: impl Iterator<Item = DVec2> + Clone,
    ) -> impl Iterator<Item = u32> {
        let [mut near, mut far] = [AHEAD, 2 * AHEAD].map(|ahead| positions.clone().skip(ahead));
        positions.map(move |position| {
            if self.newest.len() > CACHED {
                let newest = |position| &self.newest[self.bucket(self.cell(position))];
                far.next().map(newest).into_iter().for_each(prefetch);
                let vertex = *near.next().map_or(&NONE, newest) as usize;
                self.positions.get(vertex).into_iter().for_each(prefetch);
                self.older.get(vertex).into_iter().for_each(prefetch);
            }
            self.weld(position)
        })
    }

    fn add(&mut self, position: DVec2) -> u32 {
        // Adding 0 makes one of the two zeros, so that positions can be sorted by their bits.
        self.positions.push(position + 0.0);
        self.positions.len() as u32 - 1
    }

    /// Puts the new vertices in their buckets.
    fn file(&mut self) {
        for vertex in self.older.len()..self.positions.len() {
            let bucket = self.bucket(self.cell(self.positions[vertex]));
            self.older.push(std::mem::replace(&mut self.newest[bucket], vertex as u32));
        }
    }

    fn bucket(&self, cell: [i64; 2]) -> usize {
        let hash = FxBuildHasher.hash_one((cell[0], cell[1]));
        // A second round keeps cells on a lattice from crowding a few buckets.
        FxBuildHasher.hash_one(hash) as usize & (self.newest.len() - 1)
    }

    fn cell(&self, position: DVec2) -> [i64; 2] {
        (position * self.per_cell + SHIFT).to_array().map(|place| place as i64)
    }
}
